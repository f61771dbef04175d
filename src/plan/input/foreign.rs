//! Other tools' files of cases, with their settings.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Cursor, Read};
use std::sync::Arc;

use itertools::Itertools;
use puzzlec_base::{Diagnostic, Error, Progress, Result, Source, mistake, option};

use super::Text;
use super::batches::{Batch, Room};
use crate::compile::{Settings, Unreadable};
use crate::plan::load::read_source;
use crate::plan::{ScrambleOptions, SolveOptions};
use crate::puzzle::{PLAIN, Puzzle};

/// An input whose kind is still in doubt after this many bytes is a plain list.
const HEAD_BYTES: usize = 64 << 10;

/// How files start that hold scrambles and are not text, and what each is.
const PACKED: [(&str, &str); 4] = [
    ("PK\u{3}\u{4}", "a workbook or a zip archive"),
    ("SQLite format 3", "an SQLite database"),
    ("%PDF", "a PDF"),
    ("{\\rtf", "rich text"),
];

pub(super) enum Contents {
    /// A position on each line.
    List(Text),
    Cases(Arc<Source>),
}

impl Contents {
    /// Reads only as far as it takes to tell the kind, so that a list is still answered line by line.
    pub fn of(input: Text, puzzle: &Puzzle, room: Room) -> Result<Self> {
        let Text { name, quoted, mut source, is_file } = input;
        let unreadable = |cause| super::unreadable(&quoted, &cause);
        let (head, has_cases) = peek(&mut source, puzzle).map_err(unreadable)?;
        let (text, ..) = encoding_rs::UTF_8.decode(&head);
        let packed = PACKED.iter().find(|(start, _)| text.starts_with(start));
        // A stray NUL further on spoils only its own line.
        let is_binary = text.lines().next().is_some_and(|first| first.contains('\0'));
        if let Some(what) = packed.map(|(_, what)| *what).or(is_binary.then_some("not text")) {
            let hint = "export the scrambles as CSV, or save them as plain text in UTF-8";
            return Err(mistake!("{quoted} is {what}").hint(hint).into());
        }
        let source = Cursor::new(head).chain(source);
        if !has_cases {
            return Ok(Self::List(Text { name, quoted, source: Box::new(source), is_file }));
        }
        let source = read_source(&name, source, room.file_bytes()).map_err(unreadable)?;
        if source.text.len() > room.file_bytes() {
            return Err(room.long_file(&quoted));
        }
        Ok(Self::Cases(source))
    }
}

/// The first bytes of an input, and whether they open a scramble file or JSON.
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

/// The cases of a file. A mistake in its outline is found before any is solved.
pub(super) fn batches<'a>(
    puzzle: &'a Puzzle,
    source: &Arc<Source>,
    room: Room,
) -> Result<impl Iterator<Item = Batch> + Send + use<'a>> {
    let cases = || puzzle.read_cases(source, room.position_bytes());
    let flaw = cases()?.find_map(|case| case.err());
    match flaw {
        Some(Unreadable::Mistake(mistake)) => Err(mistake.into()),
        Some(Unreadable::TooLong(line)) => Err(room.long_position(line)),
        None => Ok(Batch::all(cases()?.flatten(), source.text.len(), room)),
    }
}

/// What a file's settings and the caller's options come to. An option outranks a setting, and a note says so.
pub(super) fn options(
    puzzle: &Puzzle,
    settings: &Settings,
    asked: &SolveOptions,
    notes: &mut Vec<String>,
) -> Result<SolveOptions> {
    let mut options = asked.clone();
    let mut overruled = |field: &str, setting: &str| {
        notes.push(format!("`{}` takes the place of the file's `{setting}`.", option(field)));
    };
    match (&asked.metric, settings.metric) {
        (Some(_), Some(metric)) => overruled("metric", &metric.to_uppercase()),
        (None, Some(metric)) => options.metric = Some(metric.into()),
        _ => {}
    }
    let slack = Some(settings.slack).filter(|&slack| slack > 0);
    for (value, setting, names) in [
        (&mut options.max_length, settings.max_depth, ("max_length", "MaxDepth")),
        (&mut options.slack, slack, ("slack", "Slack")),
    ] {
        match (value.is_some(), setting) {
            (true, Some(_)) => overruled(names.0, names.1),
            (false, Some(length)) => *value = Some(length as f64),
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
            let listed = puzzle.read_list(&option("moves"), text).unwrap_or_default();
            listed.iter().all(|it| !settings.barred.contains(&puzzle.moves[it.power.base].name))
        };
        let allowed = Some(turns.listed.iter().filter(is_allowed).join(","));
        let none_left =
            || Error::from(Diagnostic::new("`MoveLimits` leaves no move to solve with"));
        options.moves = Some(allowed.filter(|list| !list.is_empty()).ok_or_else(none_left)?);
    }
    Ok(options)
}

/// Gives each random case of a batch its scramble.
pub(super) fn draw(
    puzzle: &Puzzle,
    batch: &mut Batch,
    solving: &SolveOptions,
    progress: &dyn Progress,
) -> Result<()> {
    let count = batch.random.len();
    if count == 0 {
        return Ok(());
    }
    let SolveOptions { metric, moves, threads, memory, cache, .. } = solving.clone();
    let seed = RandomState::new().hash_one(());
    let options = ScrambleOptions {
        count,
        seed,
        style: Some(PLAIN.into()),
        metric,
        moves,
        threads,
        memory,
        cache,
        ..Default::default()
    };
    for (at, scramble) in batch.random.drain(..).zip(puzzle.scramble(&options, progress)?) {
        batch.entries[at].text = scramble;
    }
    Ok(())
}
