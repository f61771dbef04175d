//! The `draw` command.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use puzzlec::DrawOptions;

use super::args::{Definition, load_goals, svg_path};
use super::{Stop, file, output};

#[derive(Debug, Args)]
pub(super) struct Draw {
    #[command(flatten)]
    puzzle: Definition,
    #[command(flatten)]
    position: super::position::Position,
    /// Leave grey what this goal ignores: its name, or an expression such as "solved(DF DR DB DL)"
    #[arg(long, value_name = "GOAL")]
    goal: Option<String>,
    /// Leave grey what this study ignores
    #[arg(long, value_name = "NAME")]
    study: Option<String>,
    /// Write to this file, and not to standard output
    #[arg(long, short, value_name = "FILE.svg", value_parser = svg_path, value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,
}

pub(super) fn run(args: &Draw) -> Result<(), Stop> {
    let mut puzzle = args.puzzle.load()?;
    load_goals(&mut puzzle, &[&args.goal])?;
    let options = with!(DrawOptions::default(), [goal, study] from args);
    let svg = puzzle.state(args.position.entry())?.draw(&options)?;
    match &args.output {
        Some(path) => Ok(file::write("picture", path, &svg)?),
        None => Ok(output::print(&svg)?),
    }
}
