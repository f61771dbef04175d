//! The `convert` command.

use clap::Args;

use super::args::Definition;
use super::{Stop, output};
use crate::convert::{Request, Target};
use crate::report::inert;

#[derive(Debug, Args)]
pub(super) struct Convert {
    #[command(flatten)]
    puzzle: Definition,
    /// The format to write
    #[arg(long, value_enum, value_name = "FORMAT", ignore_case = true)]
    to: Target,
    /// Write the moves of this metric [default: the first; for puz, every metric]
    #[arg(long, value_name = "NAME")]
    metric: Option<String>,
    /// Write these moves in place of the metric's own, as in U,R,F2
    #[arg(long, value_name = "LIST")]
    moves: Option<String>,
    /// Write the rotations in a tws or kpuzzle file too, which changes what other tools count
    #[arg(long)]
    rotations: bool,
}

pub(super) fn run(args: &Convert) -> Result<(), Stop> {
    let converted = args.puzzle.load()?.convert(&Request {
        target: args.to,
        metric: args.metric.as_deref(),
        moves: args.moves.as_deref(),
        rotations: args.rotations,
    })?;
    converted.notes.iter().for_each(|note| output::note(&format!("{}\n", inert(note))));
    Ok(output::print(&converted.text)?)
}
