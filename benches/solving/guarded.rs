//! Solving where moves have guards. The tables are made afresh, and are part of the time.

use std::io;

use crate::run::{numbers_after, puzzlec, run};

/// The antipode of the 4x3 sliding puzzle, and the first ten twists of that of Square-1.
const ELEVEN: &str =
    "D R D R U2 L2 D R D L U R2 D L2 U R3 D L2 U R2 U L3 D R3 U L3 D R2 U L D2 L U2 R3";
const TEN_TWISTS: &str =
    "/ (0,-3) / (0,-1) / (1,0) / (-4,-4) / (0,-5) / (0,-4) / (-5,2) / (-4,0) / (-5,-2) /";
const FIFTEEN: &str = "sliding --set width=4 --set height=4";

enum Cases {
    One(&'static str),
    Random(usize),
}

/// Each row's name, puzzle, flags and cases.
const ROWS: [(&str, &str, &str, Cases); 8] = [
    ("4x3 sliding, an antipode", "sliding --set width=4", " --optimal", Cases::One(ELEVEN)),
    ("15-puzzle, optimal", FIFTEEN, " --optimal", Cases::Random(20)),
    ("15-puzzle, no flag", FIFTEEN, "", Cases::Random(20)),
    ("24-puzzle, no flag", "sliding --set width=5 --set height=5", "", Cases::Random(20)),
    ("99-puzzle, no flag", "sliding --set width=10 --set height=10", "", Cases::Random(1)),
    ("Square-1, ten twists", "square1", " --optimal", Cases::One(TEN_TWISTS)),
    ("Square-1, optimal", "square1", " --optimal", Cases::Random(5)),
    ("Square-1, no flag", "square1", "", Cases::Random(20)),
];

pub fn compare(filter: &str) -> io::Result<()> {
    println!("\n| With guards | Cases | Mean length | Time |\n|---|--:|--:|--:|");
    for (name, puzzle, flags, cases) in ROWS {
        if !format!("guards: {name}").contains(filter) {
            continue;
        }
        let lines: Vec<String> = match cases {
            Cases::One(scramble) => vec![scramble.to_owned()],
            Cases::Random(count) => {
                let args = format!("scramble {puzzle} --count {count} --seed 1");
                run(&mut puzzlec(args.split(' ')), &[])?.output.lines().map(str::to_owned).collect()
            }
        };
        let args = format!("solve {puzzle}{flags} --threads 1 --format json --input -");
        let cache = tempfile::tempdir()?;
        let printed = run(puzzlec(args.split(' ')).env("PUZZLEC_CACHE", cache.path()), &lines)?;
        let lengths = printed.output.lines();
        let lengths = lengths.filter_map(|line| numbers_after(line, "\"length\":").next());
        let mean = lengths.sum::<f64>() / lines.len() as f64;
        println!("| {name} | {} | {mean:.1} | {:.1} s |", lines.len(), printed.seconds);
    }
    Ok(())
}
