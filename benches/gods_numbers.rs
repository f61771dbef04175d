//! Times the rows of `puzzles/gods-numbers.tsv` that are recomputed, and prints a Markdown table.
//!
//! ```sh
//! cargo bench --bench gods_numbers -- [FILTER]
//! ```
//!
//! Each row is run once. Those of over 10^9 positions run only if the filter is their whole id.

#[path = "../tests/suite/gods_numbers/rows.rs"]
#[expect(dead_code, reason = "only some columns are needed")]
mod rows;
#[expect(dead_code, reason = "there is no peer, and no task is repeated")]
mod timing;

use std::io;
use std::process::{Command, ExitCode};

use rows::{Status, rows};
use timing::{Measure, measure};

fn main() -> ExitCode {
    timing::run(time_rows)
}

fn time_rows(filter: &str) -> io::Result<()> {
    println!("| Row | s | MiB |\n|---|--:|--:|");
    let mut small = Vec::new();
    for row in rows().iter().filter(|row| row.status == Status::Recomputed) {
        if row.id == filter || row.id.contains(filter) && row.log10_positions() < 9.0 {
            let mut command = Command::new(env!("CARGO_BIN_EXE_puzzlec"));
            let run = measure(command.arg("analyze").args(row.args.split(' ')), "100.00%", None)?;
            println!("| {} | {} |", row.id, timing::cells(run));
            small.extend(Some(run).filter(|_| !row.is_big()));
        }
    }
    let (rows, peaks) = (small.len(), small.iter().map(|run| run.peak_bytes));
    let wall = small.iter().map(|run| run.wall).sum();
    let all = Measure { wall, peak_bytes: peaks.max().unwrap_or(0) };
    println!("| All {rows} of under 10^8 positions | {} |", timing::cells(all));
    Ok(())
}
