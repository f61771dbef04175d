//! Times solving beside other solvers, on one thread, and prints Markdown tables.
//!
//! ```sh
//! SCRAMBLES=folder VCUBE=path/to/vc-optimal cargo bench --bench solving -- [FILTER]
//! ```
//!
//! The book's page on speed lists the variables and what each row measures. A row whose peer is not
//! given is timed for puzzlec alone. A filter keeps the rows whose name contains it.

mod guarded;
mod optimal;
mod run;
mod two_phase;

use std::process::ExitCode;
use std::{env, io};

fn main() -> ExitCode {
    // Only `cargo bench` passes this flag.
    if !env::args().any(|arg| arg == "--bench") {
        return ExitCode::SUCCESS;
    }
    let filter = env::args().skip(1).find(|arg| !arg.starts_with('-')).unwrap_or_default();
    let compare = || -> io::Result<()> {
        optimal::compare(&filter)?;
        two_phase::compare(&filter)?;
        guarded::compare(&filter)
    };
    compare()
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
