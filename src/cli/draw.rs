//! The `draw` command.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::args::{Definition, svg_path};
use super::{Stop, file, foreign, output};
use crate::plan::{AnalyzeOptions, Entry};
use crate::puzzle::SOLVED;
use crate::report::Picture;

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
    foreign::adopt_goals(&mut puzzle, &[&args.goal])?;
    let Entry { text, form, .. } = args.position.entry();
    let puzzle = puzzle.best_reader(|it| it.read_position(&text, form).is_err());
    let position = puzzle.read_position(&text, form).map_err(|refusal| refusal.error)?;
    let step = AnalyzeOptions {
        studies: vec![args.study.clone().unwrap_or(SOLVED.into())],
        goal: args.goal.clone(),
        ..AnalyzeOptions::default()
    };
    // A study of a value has no goal, and so ignores nothing.
    let is_step = args.goal.is_some() || args.study.is_some();
    let specs = if is_step { puzzle.specs(&step)? } else { Vec::new() };
    let seen = specs.first().map(|spec| puzzle.seen_in(spec));
    let svg = Picture::new(puzzle).svg(puzzle, &position, seen.as_deref());
    match &args.output {
        Some(path) => Ok(file::write("picture", path, &svg)?),
        None => Ok(output::print(&svg)?),
    }
}
