//! The command line's grammar. The doc comments here are the `--help` text.

use std::path::PathBuf;

use bytesize::ByteSize;
use clap::builder::RangedU64ValueParser;
use clap::{Args, Parser, Subcommand, ValueHint};

use crate::error::Error;
use crate::plan::{AnalyzeOptions, Reach};
use crate::puzzle::Puzzle;
use crate::report::Format;
use crate::search::Shard;
use crate::store;

/// A compiler for permutation puzzles: God's number and distance tables from a readable definition
#[derive(Debug, Parser)]
#[command(name = "puzzlec", version, max_term_width = 100, after_help = EXAMPLES)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

const EXAMPLES: &str = "\
Examples:
  puzzlec analyze 222
  puzzlec analyze 333 --moves U,R --metric qtm
  puzzlec analyze 333 --goal \"solved(DF DR DB DL)\"
  puzzlec solve 333 \"R U R' F2 D\" --optimal
  puzzlec apply 333 \"[R, U]\"
  puzzlec serve megaminx
  puzzlec check mine.puz";

#[derive(Debug, Subcommand)]
pub(super) enum Command {
    /// Count a puzzle's positions by their distance from solved, or from another goal
    Analyze(Box<Analyze>),
    /// Join the shares of `analyze --shard` into its result
    Merge(super::merge::Merge),
    /// Solve a scramble, or a position given by its facelets or cycles
    Solve(Box<super::solve::Solve>),
    /// List the cases of a step, with the best algorithms for each
    Algs(Box<super::algs::Algs>),
    /// Make scrambles of uniformly random positions
    Scramble(Box<super::scramble::Scramble>),
    /// Trace a scramble for blindfold solving, and count its algs
    Memo(super::memo::Memo),
    /// Show what a sequence of moves does
    Apply(Apply),
    /// Write a definition as .puz, for twsearch, or as KPuzzle JSON
    Convert(super::convert::Convert),
    /// Draw a position as SVG
    Draw(super::draw::Draw),
    /// Play and solve a puzzle in a browser
    Serve(super::serve::Serve),
    /// Compile a definition and summarise it
    Check(Check),
    /// Check the `expect` lines of definitions
    Test(Test),
    /// List the shipped definitions
    List(Output),
    /// List the stored tables, or clear them
    Cache(super::cache::Cache),
    /// Write a completion script for a shell
    Completions {
        /// The shell that will read the script
        shell: clap_complete::Shell,
    },
}

#[derive(Debug, Args)]
pub(super) struct Analyze {
    #[command(flatten)]
    pub puzzle: Definition,
    /// The metric [default: the definition's first]
    #[arg(long, value_name = "NAME")]
    metric: Option<String>,
    /// Use these moves in place of the metric's own, as in U,R,F2
    #[arg(long, value_name = "LIST")]
    moves: Option<String>,
    /// Study this goal: its name, an expression such as "solved(DF DR DB DL)", or a KPattern file
    #[arg(long, value_name = "GOAL")]
    goal: Option<String>,
    /// Count only the cases in which this goal holds
    #[arg(long, value_name = "GOAL")]
    from: Option<String>,
    /// Run only this study; may be repeated. `solved` is built in
    #[arg(long = "study", value_name = "NAME")]
    studies: Vec<String>,
    /// Count positions by this expression over their cycles, such as "edges.misplaced"
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    #[arg(conflicts_with_all = ["goal", "from", "method", "sample", "depth", "complete"])]
    value: Option<String>,
    /// In studies of values, count only the positions that meet this condition
    #[arg(long = "where", value_name = "EXPR", allow_hyphen_values = true)]
    condition: Option<String>,
    /// Count each phase of this method, to the end unless --depth is given
    #[arg(long, value_name = "NAME", conflicts_with_all = ["goal", "from", "studies"])]
    method: Option<String>,
    /// Count to this distance [default: as far as a fixed budget allows]
    #[arg(long, value_name = "N", value_parser = depth, allow_negative_numbers = true)]
    depth: Option<f64>,
    /// Count to the end, however long it takes
    #[arg(long, conflicts_with = "depth")]
    complete: bool,
    /// Estimate from this many random cases instead of counting, as in 10000 or 1e6
    #[arg(long, value_name = "N", value_parser = sample_size, allow_negative_numbers = true)]
    #[arg(conflicts_with_all = ["depth", "complete"])]
    sample: Option<u64>,
    /// Picks the sample: one seed always gives one result [default: 0]
    #[arg(long, value_name = "S", requires = "sample", allow_negative_numbers = true)]
    seed: Option<u64>,
    /// List up to this many of the hardest cases, at most 1000 [default: all if few, or else 3]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(0..=1000))]
    #[arg(conflicts_with = "sample")]
    hardest: Option<usize>,
    /// Keep each level in this folder: the same command then resumes, and may outgrow the memory
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, conflicts_with = "shard")]
    work: Option<PathBuf>,
    /// Print the plan, and stop before counting
    #[arg(long)]
    pub explain: bool,
    /// Also draw the tables as a chart, in this file
    #[arg(long, value_name = "FILE.svg", value_parser = svg_path, value_hint = ValueHint::FilePath)]
    #[arg(conflicts_with = "explain")]
    pub plot: Option<PathBuf>,
    /// Do only this share of the work, as in 3/16, and print it for `merge`
    #[arg(long, value_name = "I/N", value_parser = shard, conflicts_with = "plot")]
    shard: Option<Shard>,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    resources: Resources,
}

#[derive(Debug, Args)]
pub(super) struct Apply {
    #[command(flatten)]
    pub puzzle: Definition,
    /// The moves, in one argument or several: "R U R' U'"
    #[arg(required = true)]
    pub sequence: Vec<String>,
    /// Measure its length with these moves in place of each metric's own, as in U,M
    #[arg(long, value_name = "LIST")]
    pub moves: Option<String>,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Debug, Args)]
pub(super) struct Check {
    #[command(flatten)]
    pub puzzle: Definition,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Debug, Args)]
pub(super) struct Test {
    /// Definition files, or names of shipped definitions
    #[arg(required = true, value_name = "PUZZLE", value_hint = ValueHint::FilePath)]
    pub puzzles: Vec<String>,
    #[command(flatten)]
    pub parameters: Parameters,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub resources: Resources,
}

#[derive(Debug, Args)]
pub(super) struct Definition {
    /// A .puz, ksolve, twsearch or KPuzzle file, or the name of a shipped definition
    #[arg(value_hint = ValueHint::FilePath)]
    puzzle: String,
    #[command(flatten)]
    parameters: Parameters,
}

impl Definition {
    /// The puzzle, for a command that needs its pieces and moves.
    pub fn load(&self) -> Result<Puzzle, Error> {
        let puzzle = self.load_or_given()?;
        puzzle.check_built("this command")?;
        Ok(puzzle)
    }

    /// The puzzle, even if it is only given by formulas.
    pub fn load_or_given(&self) -> Result<Puzzle, Error> {
        self.parameters.load(&self.puzzle)
    }
}

#[derive(Debug, Args)]
pub(super) struct Parameters {
    /// Set a parameter of the definition, as in width=4; may be repeated
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = setting, value_delimiter = ',')]
    pub settings: Vec<(String, String)>,
}

impl Parameters {
    pub fn load(&self, puzzle: &str) -> Result<Puzzle, Error> {
        let settings: Vec<_> =
            self.settings.iter().map(|(name, value)| (&**name, &**value)).collect();
        Puzzle::load_with(puzzle, &settings)
    }
}

#[derive(Debug, Args)]
pub(super) struct Output {
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Resources (these change no count and no optimal length)")]
pub(super) struct Resources {
    /// Threads to use, from 1 to 1024 [default: one for each core]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=1024))]
    threads: Option<usize>,
    /// Memory that tables may take, as in 4G or 256M [default: a safe share of what is free]
    #[arg(long, value_name = "SIZE", value_parser = memory)]
    memory: Option<u64>,
    /// Work without reducing by symmetry
    #[arg(long)]
    no_symmetry: bool,
}

#[derive(Debug, Args)]
pub(super) struct Storage {
    /// Neither read nor store tables on disk
    #[arg(long)]
    no_cache: bool,
}

impl Storage {
    pub fn folder(&self) -> Option<PathBuf> {
        store::default_folder().filter(|_| !self.no_cache)
    }
}

impl Resources {
    pub fn options(&self) -> AnalyzeOptions {
        let &Self { threads, memory, no_symmetry } = self;
        AnalyzeOptions { threads, memory, no_symmetry, ..AnalyzeOptions::default() }
    }
}

impl Analyze {
    pub fn options(&self) -> AnalyzeOptions {
        let reach = match self.depth {
            Some(depth) => Reach::Depth(depth),
            None if self.complete => Reach::Complete,
            None => Reach::Budget,
        };
        AnalyzeOptions {
            metric: self.metric.clone(),
            moves: self.moves.clone(),
            studies: self.studies.clone(),
            goal: self.goal.clone(),
            from: self.from.clone(),
            value: self.value.clone(),
            condition: self.condition.clone(),
            method: self.method.clone(),
            sample: self.sample,
            shard: self.shard,
            seed: self.seed.unwrap_or_default(),
            hardest: self.hardest,
            work: self.work.clone(),
            reach,
            ..self.resources.options()
        }
    }
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("a parameter is set like width=4")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

fn depth(text: &str) -> Result<f64, &'static str> {
    let depth = text.parse().ok().filter(|depth: &f64| depth.is_finite() && *depth >= 0.0);
    depth.ok_or("a depth is a number, 0 or more, such as 9 or 4.5")
}

fn shard(text: &str) -> Result<Shard, String> {
    let read = |(i, n): (&str, &str)| Shard::new(i.trim().parse().ok()?, n.trim().parse().ok()?);
    let most = Shard::MOST;
    let wrong =
        || format!("a share is written I/N, with I from 1 to N and N at most {most}, as in 3/16");
    text.split_once('/').and_then(read).ok_or_else(wrong)
}

/// Read without floating point, so that `1.5e0` is refused and a large size keeps every digit.
fn sample_size(text: &str) -> Result<u64, &'static str> {
    let read = || {
        let text = text.replace('_', "");
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
        let (whole, decimals) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let decimals = decimals.trim_end_matches('0');
        let zeros = exponent.parse::<u32>().ok()?.checked_sub(decimals.len().try_into().ok()?)?;
        format!("{whole}{decimals}").parse::<u64>().ok()?.checked_mul(10u64.checked_pow(zeros)?)
    };
    read()
        .filter(|&size| size > 0)
        .ok_or("a sample's size is a whole number from 1 to 1e19, such as 5000, 1_000_000 or 1e6")
}

/// The ending is required so that a slip such as `--plot cube.puz` cannot overwrite a definition.
pub(super) fn svg_path(text: &str) -> Result<PathBuf, &'static str> {
    let is_svg = text.to_ascii_lowercase().ends_with(".svg");
    is_svg.then(|| text.into()).ok_or("the picture is SVG, so its file's name must end in .svg")
}

/// Memory is sold in binary units, so `4G` and `4GB` are both 4 GiB.
fn memory(text: &str) -> Result<u64, &'static str> {
    let text = text.trim().to_ascii_lowercase();
    let short = text.strip_suffix("ib").or(text.strip_suffix(['b', 'i'])).unwrap_or(&text);
    let unit = if short.ends_with(['k', 'm', 'g', 't', 'p']) { "ib" } else { "b" };
    let size = format!("{short}{unit}").parse().ok().map(|ByteSize(bytes)| bytes);
    size.filter(|&bytes| bytes > 0)
        .ok_or("a size is a number above 0 and a unit, such as 4G or 256M")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_samples_size_is_whole_however_it_is_written() {
        for million in ["1000000", "1_000_000", "1e6", "1E6", "0.1e7", "10.00e5"] {
            assert_eq!(sample_size(million), Ok(1_000_000), "{million}");
        }
        assert_eq!(sample_size("2.5e3"), Ok(2500));
        assert_eq!(sample_size("9007199254740993"), Ok((1 << 53) + 1));
        for wrong in ["", "0", "0e5", "-1", "1.5", "1.25e1", "1e-3", "1e20", "e6", "1e", "inf"] {
            assert!(sample_size(wrong).is_err(), "{wrong}");
        }
    }

    #[test]
    fn sizes_are_binary_in_any_case() {
        assert_eq!(memory("4G"), Ok(4 << 30));
        assert_eq!(memory("256m"), Ok(256 << 20));
        assert_eq!(memory("1.5GiB"), Ok(3 << 29));
        assert_eq!(memory("2 kb"), Ok(2048));
        assert_eq!(memory("1000"), Ok(1000));
        for wrong in ["", "G", "0", "-1G", "4X", "4GG", "nan", "1.2.3M"] {
            assert!(memory(wrong).is_err(), "{wrong}");
        }
    }
}
