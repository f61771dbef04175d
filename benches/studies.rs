//! Times the cross study beside a program written for the cross alone, and prints a Markdown table.
//!
//! ```sh
//! CROSS_BASELINE=path/to/program cargo bench --bench studies -- [FILTER]
//! ```
//!
//! The baseline is run as `PROGRAM UDFBRL htm`, and prints the colour-neutral counts in plain
//! digits. Without the variable, puzzlec is timed alone. A filter keeps the rows whose name
//! contains it.

mod timing;

use std::process::{Command, ExitCode};
use std::{env, io};

use timing::{best, print_header, print_row, puzzlec};

struct Task {
    study: &'static str,
    threads: usize,
    /// The largest of Lars Vandenbergh's counts, which shows that the whole task was done.
    shows: &'static str,
    /// The baseline's arguments. It has one thread, so only such a task is a fair match.
    baseline: Option<&'static str>,
}

const TASKS: [Task; 4] = [
    Task { study: "fixed", threads: 2, shows: "97,254", baseline: None },
    Task { study: "opposite", threads: 2, shows: "2,311,536,662", baseline: None },
    Task { study: "neutral", threads: 2, shows: "543,580,917,185", baseline: None },
    Task { study: "neutral", threads: 1, shows: "543,580,917,185", baseline: Some("UDFBRL htm") },
];

fn main() -> ExitCode {
    timing::run(compare)
}

fn compare(filter: &str) -> io::Result<()> {
    let program = env::var_os("CROSS_BASELINE");
    print_header("Baseline");
    for Task { study, threads, shows, baseline } in TASKS {
        let name = format!("`{study}`, {threads} thread{}", if threads == 1 { "" } else { "s" });
        if !name.contains(filter) {
            continue;
        }
        let args = format!("analyze studies/cross --study {study} --threads {threads}");
        let ours = puzzlec(&args, shows)?;
        let theirs = program.as_ref().zip(baseline).map(|(program, args)| {
            best(Command::new(program).args(args.split(' ')), &shows.replace(',', ""), None)
        });
        print_row(&name, ours, theirs.transpose()?);
    }
    Ok(())
}
