//! The `apply` command.

use clap::Args;
use puzzlec::ApplyOptions;

use super::args::{Definition, Output};
use super::{Stop, print};

#[derive(Debug, Args)]
pub(super) struct Apply {
    #[command(flatten)]
    puzzle: Definition,
    /// The moves, in one argument or several: "R U R' U'"
    #[arg(required = true)]
    sequence: Vec<String>,
    /// Measure its length with these moves in place of each metric's own, as in U,M
    #[arg(long, value_name = "LIST")]
    moves: Option<String>,
    /// Read moves in parentheses as made on the inverse scramble
    #[arg(long)]
    niss: bool,
    #[command(flatten)]
    output: Output,
}

pub(super) fn run(args: &Apply) -> Result<(), Stop> {
    let options = with!(ApplyOptions::default(), [moves, niss] from args);
    print(&args.puzzle.load()?.apply(&args.sequence.join(" "), &options)?, &args.output)
}
