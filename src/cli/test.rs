//! The `test` command.

use clap::{Args, ValueHint};
use puzzlec::{Format, Puzzle, Render, Verdict, Verdicts};
use puzzlec_base::inert;

use super::args::{Output, Parameters, Resources};
use super::{Stop, gravest, output, progress, show};

#[derive(Debug, Args)]
pub(super) struct Test {
    /// Definition files, or names of shipped definitions
    #[arg(required = true, value_name = "PUZZLE", value_hint = ValueHint::FilePath)]
    puzzles: Vec<String>,
    #[command(flatten)]
    parameters: Parameters,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    resources: Resources,
}

pub(super) fn run(args: &Test) -> Result<(), Stop> {
    let as_text = args.output.format == Format::Text;
    args.resources.enforce();
    let options = args.resources.options();
    // The exit code is the verdict, so a reader that leaves early must not turn it into a pass.
    let mut written = Ok(());
    let mut verdicts = Verdicts::default();
    let mut record = |verdict: Verdict| {
        if as_text && written.is_ok() {
            written = output::print(&verdict.line());
        }
        verdict.failure.iter().for_each(show);
        verdicts.0.push(verdict);
    };
    for file in &args.puzzles {
        match Puzzle::load_with(file, &args.parameters.settings()) {
            Err(error) => record(Verdict::not_loaded(file, error)),
            Ok(puzzle) => {
                if puzzle.expectations().is_empty() {
                    output::note(&format!("{} has no `expect` lines.\n", inert(file)));
                }
                for line in puzzle.expectations() {
                    let tested =
                        progress::watch(|sink| Ok::<_, Stop>(puzzle.test(line, &options, sink)));
                    record(tested?);
                }
            }
        }
    }
    let ending =
        if as_text { verdicts.tally() + "\n" } else { verdicts.styled(args.output.format) };
    let written = written.and_then(|()| output::print(&ending));

    let kinds = verdicts.0.iter().filter_map(|verdict| Some(verdict.failure.as_ref()?.kind()));
    match gravest(kinds) {
        Some(kind) => Err(Stop::Reported(kind)),
        None => Ok(written?),
    }
}
