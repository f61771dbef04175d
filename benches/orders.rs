//! Times the sizes and counting bounds of large puzzles, and prints a Markdown table.
//!
//! ```sh
//! cargo bench --bench orders -- [FILTER]
//! ```
//!
//! Each run compiles the definition, finds the group's order and the number of positions, and
//! proves the bound. A filter keeps the rows whose name contains it.

mod timing;

use std::io;
use std::process::ExitCode;

use timing::{print_header, print_row, puzzlec};

/// A name, the puzzle's arguments, and its bound.
const TASKS: [(&str, &str, u64); 7] = [
    ("7x7x7 (target 1 s)", "cubes/nxn --set n=7", 99),
    ("Gigaminx (target 1 s)", "minxes/gigaminx", 152),
    ("Teraminx (target 10 s)", "minxes/teraminx", 299),
    ("4x4x4 btm (target 10 s)", "cubes/nxn --set n=4 --metric btm", 29),
    ("20x20x20 (target 10 s)", "cubes/nxn --set n=20", 690),
    ("50x50x50 (target 10 s)", "cubes/nxn --set n=50", 3720),
    ("10000x10000x10000 (target 10 s)", "cubes/nxn --set n=10000", 79_634_546),
];

fn main() -> ExitCode {
    timing::run(time)
}

fn time(filter: &str) -> io::Result<()> {
    print_header("peer");
    for (name, puzzle, bound) in TASKS.into_iter().filter(|(name, ..)| name.contains(filter)) {
        let measure =
            puzzlec(&format!("analyze {puzzle} --depth 0"), &format!("at least {bound}"))?;
        print_row(name, measure, None);
    }
    Ok(())
}
