//! What `solve`, `analyze` and `algs` take from other tools' files: cases with their settings, and goals.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;

use super::{output, progress};
use crate::compile::{Content, Form, Run, Settings};
use crate::diagnostic::{Diagnostic, Source};
use crate::error::{Error, Result};
use crate::plan::{Entry, ScrambleOptions, SolveOptions, read_source};
use crate::puzzle::{Puzzle, limits};

/// An input whose kind is still in doubt after so many bytes is a plain list.
const HEAD_BYTES: usize = 1 << 20;

pub(super) enum Input {
    /// A position on each line, with its name for messages.
    List(String, Box<dyn Read + Send>),
    Cases(Arc<Source>),
}

impl Input {
    /// Reads only as far as it takes to tell the kind, so that a list is still answered line by line.
    pub fn open(path: &Path, puzzle: &Puzzle) -> Result<Self> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "standard input".into() } else { path.display().to_string() };
        let quoted = if is_stdin { name.clone() } else { format!("`{name}`") };
        let read = || {
            let mut source: Box<dyn Read + Send> =
                if is_stdin { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
            let (head, has_cases) = peek(&mut source, puzzle)?;
            let source = Cursor::new(head).chain(source);
            if !has_cases {
                return Ok(Self::List(quoted.clone(), Box::new(source)));
            }
            let source = read_source(&name, source, limits::CASES_BYTES)?;
            if source.text.len() > limits::CASES_BYTES {
                let limit = limits::CASES_BYTES >> 20;
                return Err(io::Error::other(format!(
                    "the limit for this kind of file is {limit} MiB"
                )));
            }
            Ok(Self::Cases(source))
        };
        read().map_err(|cause| Diagnostic::new(format!("cannot read {quoted}: {cause}")).into())
    }
}

/// The first bytes of an input, and whether they open a scramble file or a KPattern.
fn peek(source: &mut impl Read, puzzle: &Puzzle) -> io::Result<(Vec<u8>, bool)> {
    let (mut head, mut chunk) = (Vec::new(), vec![0; 1 << 14]);
    loop {
        let count = source.read(&mut chunk)?;
        head.extend(&chunk[..count]);
        let is_all = count == 0 || head.len() >= HEAD_BYTES;
        let (text, ..) = encoding_rs::UTF_8.decode(&head);
        let whole_lines = if is_all { text.len() } else { text.rfind(['\n', '\r']).unwrap_or(0) };
        if let Some(verdict) = puzzle.opens_cases(&text[..whole_lines]).or(is_all.then_some(false))
        {
            return Ok((head, verdict));
        }
    }
}

/// Each run of a file's cases, with the options that its settings and the command line come to.
pub(super) fn runs(
    puzzle: &Puzzle,
    source: &Arc<Source>,
    flags: &SolveOptions,
) -> Result<Vec<(SolveOptions, Vec<Entry>)>> {
    let mut notes = Vec::new();
    let run = |Run { settings, cases }| {
        let options = options(puzzle, &settings, flags, &mut notes)?;
        let count = cases.iter().filter(|case| matches!(case.content, Content::Random)).count();
        let mut random = random_scrambles(puzzle, count, &options)?.into_iter();
        let entries = cases.into_iter().map(|case| {
            let (text, form) = match case.content {
                Content::Rows(text) => (text, Form::Rows),
                Content::Moves(text) => (text, Form::Scramble),
                Content::Random => (random.next().expect("one for each"), Form::Scramble),
            };
            Entry { text, form: Some(form), line: Some(case.line), name: Some(case.name) }
        });
        Ok((options, entries.collect()))
    };
    let runs = puzzle.read_cases(source)?.into_iter().map(run).collect::<Result<Vec<_>>>()?;
    notes.extend(runs.is_empty().then(|| "The input has no positions.".into()));
    notes.iter().unique().for_each(|note| output::note(&format!("{note}\n")));
    Ok(runs)
}

/// A flag outranks the file's setting, and a note says so.
fn options(
    puzzle: &Puzzle,
    settings: &Settings,
    flags: &SolveOptions,
    notes: &mut Vec<String>,
) -> Result<SolveOptions> {
    let mut options = flags.clone();
    let mut overruled = |flag: &str, setting: &str| {
        notes.push(format!("`{flag}` takes the place of the file's `{setting}`."));
    };
    match (&flags.metric, settings.metric) {
        (Some(_), Some(metric)) => overruled("--metric", &metric.to_uppercase()),
        (None, Some(metric)) => options.metric = Some(metric.into()),
        _ => {}
    }
    let slack = Some(settings.slack).filter(|&slack| slack > 0);
    for (option, setting, names) in [
        (&mut options.max_length, settings.max_depth, ("--max-length", "MaxDepth")),
        (&mut options.slack, slack, ("--slack", "Slack")),
    ] {
        match (option.is_some(), setting) {
            (true, Some(_)) => overruled(names.0, names.1),
            (false, Some(length)) => *option = Some(length as f64),
            _ => {}
        }
    }
    if slack.is_some() {
        notes.push(
            "With `Slack`, solutions that go on after they meet the goal are left out.".into(),
        );
    }
    if !settings.barred.is_empty() {
        let turns = puzzle.turn_set(options.metric.as_deref(), options.moves.as_deref())?;
        let is_allowed = |text: &&String| {
            let listed = puzzle.read_list("--moves", text).unwrap_or_default();
            listed.iter().all(|it| !settings.barred.contains(&puzzle.moves[it.power.base].name))
        };
        let allowed = Some(turns.listed.iter().filter(is_allowed).join(","));
        let none_left =
            || Error::from(Diagnostic::new("`MoveLimits` leaves no move to solve with"));
        options.moves = Some(allowed.filter(|list| !list.is_empty()).ok_or_else(none_left)?);
    }
    Ok(options)
}

fn random_scrambles(puzzle: &Puzzle, count: usize, solving: &SolveOptions) -> Result<Vec<String>> {
    if count == 0 {
        return Ok(Vec::new());
    }
    let SolveOptions { metric, moves, threads, memory, cache, .. } = solving.clone();
    let seed = RandomState::new().hash_one(());
    let options = ScrambleOptions {
        count,
        seed,
        metric,
        moves,
        threads,
        memory,
        cache,
        ..Default::default()
    };
    progress::watch(|progress| puzzle.scramble(&options, progress))
}

/// Makes goals of those flags' values that are KPattern files.
pub(super) fn adopt_goals(puzzle: &mut Puzzle, values: &[&Option<String>]) -> Result<()> {
    for text in values.iter().copied().flatten() {
        // No goal's name has a slash, and none ends so.
        if text.to_ascii_lowercase().ends_with(".json")
            || text.contains('/') && Path::new(text).exists()
        {
            let source =
                File::open(text).and_then(|file| read_source(text, file, limits::FILE_BYTES));
            let source = source
                .map_err(|cause| Diagnostic::new(format!("cannot read `{text}`: {cause}")))?;
            puzzle.adopt_pattern(&source)?;
        }
    }
    Ok(())
}
