//! Times reading definitions and lists at two sizes, and prints a Markdown table.
//!
//! ```sh
//! cargo bench --bench reading -- [FILTER]
//! ```
//!
//! A filter keeps the rows whose name contains it. The second size is ten times the first, which
//! is itself far above the usual, so that reading is most of the run.

#[expect(dead_code, reason = "this table has a header of its own")]
mod timing;

use std::path::Path;
use std::process::ExitCode;
use std::{env, fs, io};

use timing::{print_row, puzzlec};

const SIZES: [usize; 2] = [2_000, 20_000];

/// A command that reads the file `in`, and what its output shows when it has read it all.
type Command = (&'static str, &'static str);

const COMPILE: Command = ("apply in ()", "Solved      yes");
const CUBES: Command = ("solve 222 --input in", "proven shortest");

/// What there are so many of, the command, and the text of the file.
type Task = (&'static str, Command, fn(usize) -> String);

const TASKS: [Task; 9] = [
    ("pieces in a move", COMPILE, |count| {
        let swaps = lines(count / 2, |n| format!("(p{} p{})", 2 * n, 2 * n + 1));
        format!("orbit p {{ {} }}\nmove A {{ {swaps} }}", lines(count, |n| format!("p{n}")))
    }),
    ("moves in a sequence", COMPILE, |count| {
        pocket(format!("move A = {}", "R U ".repeat(count / 2)))
    }),
    ("goals", COMPILE, |count| pocket(lines(count, |n| format!("goal g{n} = solved(UFR)")))),
    ("formulas", COMPILE, |count| pocket(lines(count, |n| format!("let f{n} = {n} + 1")))),
    ("rounds of a loop", COMPILE, |count| {
        pocket(format!("for n in 0..{count} {{ expect order(R{{n % 2 * 2 + 1}}) 4 }}"))
    }),
    ("numbered scrambles", CUBES, |count| lines(count, |n| format!("{n}. R U’ F2 // easy"))),
    ("rows of a timer's table", CUBES, |count| {
        "No.;Time;Scramble\n".to_owned() + &lines(count, |n| format!("{n};1.23;R U' F2"))
    }),
    ("positions as colours", CUBES, |count| {
        lines(count, |_| "WGWG RRRR GYGY YBYB OOOO WBWB".into())
    }),
    ("turns of one Clock scramble", ("solve clock --moves UR --input in", "Length"), |count| {
        "UR5+ y2 ALL0- y2 ".repeat(count / 4)
    }),
];

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|n| line(n) + "\n").collect()
}

fn pocket(more: String) -> String {
    format!("use \"222\"\n{more}")
}

fn main() -> ExitCode {
    timing::run(time)
}

fn time(filter: &str) -> io::Result<()> {
    env::set_current_dir(Path::new(env!("CARGO_TARGET_TMPDIR")))?;
    println!("| Input | s | MiB | Ten times as many, s | MiB | Times as long |");
    println!("|---|--:|--:|--:|--:|--:|");
    for (name, (args, shows), text) in TASKS.into_iter().filter(|task| task.0.contains(filter)) {
        let [small, large] = SIZES.map(|size| {
            fs::write("in", text(size))?;
            puzzlec(args, shows)
        });
        print_row(&format!("{} {name}", SIZES[0]), small?, Some(large?));
    }
    Ok(())
}
