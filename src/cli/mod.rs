//! The `puzzlec` command: the only part of the crate that prints or exits.

mod algs;
mod args;
mod cache;
mod cases;
mod chart;
mod convert;
mod draw;
mod entries;
mod interrupt;
mod memo;
mod merge;
#[cfg(feature = "mpi")]
mod mpi;
mod output;
mod position;
mod progress;
mod ranks;
mod scramble;
mod serve;
mod solve;

use std::io;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::diagnostic::Diagnostic;
use crate::error::{Error, ErrorKind};
use crate::plan::{Analysis, AnalyzeOptions, shipped};
use crate::progress::Silent;
use crate::puzzle::Expectation;
use crate::report::{AppliedReport, Format, Report, Verdict, Verdicts, diagnostic, inert, plot};
use args::{Cli, Command};

/// Runs the command line that the process was given. A wrong one exits with 2, inside clap.
pub fn main() -> ExitCode {
    interrupt::watch();
    match run(Cli::parse().command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Stop::Reported(kind)) => exit_code(kind),
        Err(Stop::Failed(error)) => {
            show(&error);
            exit_code(error.kind())
        }
        // The reader has all that it wants, as with `| head`.
        Err(Stop::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(Stop::Output(error)) => {
            show(&Diagnostic::new(format!("cannot write the output: {error}")).into());
            let full = error.kind() == io::ErrorKind::StorageFull;
            exit_code(if full { ErrorKind::TooLarge } else { ErrorKind::Input })
        }
    }
}

/// Why a command did not succeed.
enum Stop {
    Failed(Error),
    /// It failed, and has already shown why.
    Reported(ErrorKind),
    Output(io::Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

fn exit_code(kind: ErrorKind) -> ExitCode {
    ExitCode::from(match kind {
        ErrorKind::Input => 1,
        ErrorKind::NoSolution => 3,
        ErrorKind::TooLarge => 4,
        // What a shell reports for Ctrl-C.
        ErrorKind::Cancelled => 130,
    })
}

fn show(error: &Error) {
    output::note(&diagnostic::render(error.diagnostics()));
}

fn print(report: &impl Report, output: &args::Output) -> Result<(), Stop> {
    Ok(output::print(&report.render(output.format))?)
}

fn run(command: Command) -> Result<(), Stop> {
    match command {
        Command::Analyze(args) => {
            ranks::join(args.options(), |it, speaks| analyze(&args, it, speaks))
        }
        Command::Merge(args) => args.run(),
        Command::Solve(args) => args.run(),
        Command::Algs(args) => algs::run(&args),
        Command::Scramble(args) => scramble::run(&args),
        Command::Memo(args) => memo::run(args),
        Command::Apply(args) => apply(&args),
        Command::Convert(args) => convert::run(&args),
        Command::Draw(args) => draw::run(&args),
        Command::Serve(args) => serve::run(&args),
        Command::Check(args) => check(&args),
        Command::Test(args) => test(&args),
        Command::List(output) => print(&shipped(), &output),
        Command::Cache(args) => cache::run(&args),
        Command::Completions { shell } => completions(shell),
    }
}

/// Of several ranks, only one `speaks`.
fn analyze(args: &args::Analyze, options: &AnalyzeOptions, speaks: bool) -> Result<(), Stop> {
    let mut puzzle = args.puzzle.load_or_given()?;
    if args.plot.is_some() {
        puzzle.check_built("`--plot`").map_err(Error::from)?;
    }
    cases::adopt_goals(&mut puzzle, &[&options.goal, &options.from])?;
    if args.explain {
        let plan = puzzle.explain(options)?;
        return if speaks { print(&plan, &args.output) } else { Ok(()) };
    }
    if !speaks {
        return Ok(puzzle.analyze(options, &Silent).map(drop)?);
    }
    if options.shard.is_some() {
        let share = progress::watch(|progress| puzzle.share(options, progress))?;
        return Ok(output::print(&share.to_text())?);
    }
    args.plot.as_deref().map_or(Ok(()), |path| chart::check("chart", path))?;
    let analysis = progress::watch(|progress| puzzle.analyze(options, progress))?;
    present(&analysis, &args.output, args.plot.as_deref())
}

fn present(analysis: &Analysis, output: &args::Output, chart: Option<&Path>) -> Result<(), Stop> {
    // A closed pipe must not cost the chart, nor a full disk the table.
    let printed = print(analysis, output);
    if let Some(path) = chart {
        chart::write("chart", path, &plot(analysis))?;
    }
    printed
}

fn apply(args: &args::Apply) -> Result<(), Stop> {
    let puzzle = args.puzzle.load()?;
    let applied = puzzle.apply_with(&args.sequence.join(" "), args.moves.as_deref())?;
    print(&AppliedReport { puzzle: &puzzle, applied: &applied }, &args.output)
}

fn check(args: &args::Check) -> Result<(), Stop> {
    let puzzle = args.puzzle.load_or_given()?;
    puzzle.check_methods()?;
    print(&puzzle, &args.output)
}

fn test(args: &args::Test) -> Result<(), Stop> {
    let as_text = args.output.format == Format::Text;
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
        match args.parameters.load(file) {
            Err(error) => record(Verdict::not_loaded(file, error)),
            Ok(puzzle) => {
                if puzzle.expectations.is_empty() {
                    output::note(&format!("{} has no `expect` lines.\n", inert(file)));
                }
                for Expectation { span, claim } in &puzzle.expectations {
                    let outcome = progress::watch(|sink| puzzle.compare(claim, &options, sink));
                    record(Verdict::new(span, outcome));
                }
            }
        }
    }
    let ending =
        if as_text { verdicts.tally() + "\n" } else { verdicts.render(args.output.format) };
    let written = written.and_then(|()| output::print(&ending));

    // A wrong figure matters more than one that was too large to check.
    let kinds = verdicts.0.iter().filter_map(|verdict| Some(verdict.failure.as_ref()?.kind()));
    match kinds.min_by_key(|&kind| kind != ErrorKind::Input) {
        Some(kind) => Err(Stop::Reported(kind)),
        None => Ok(written?),
    }
}

fn completions(shell: clap_complete::Shell) -> Result<(), Stop> {
    // clap_complete panics if a write fails, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "puzzlec", &mut script);
    Ok(output::print(&String::from_utf8_lossy(&script))?)
}
