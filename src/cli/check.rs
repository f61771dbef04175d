//! The `check` command.

use clap::Args;
use puzzlec::Puzzle;
use puzzlec_base::inert;

use super::args::{Definition, Output};
use super::{Stop, output, print};

#[derive(Debug, Args)]
pub(super) struct Check {
    #[command(flatten)]
    puzzle: Definition,
    #[command(flatten)]
    output: Output,
}

pub(super) fn run(args: &Check) -> Result<(), Stop> {
    let Definition { puzzle, parameters } = &args.puzzle;
    let (puzzle, unusable) = Puzzle::load_checked(puzzle, &parameters.settings())?;
    for (method, reason) in unusable {
        let note = format!("The inherited method `{method}` cannot be used here: {reason}.");
        output::note(&(inert(&note) + "\n"));
    }
    print(&puzzle, &args.output)
}
