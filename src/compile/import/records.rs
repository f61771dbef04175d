//! The positions in a JSON file: KPatterns, a timer's export, or what puzzlec itself prints.
//!
//! A *record* is a value at the top, or in an array there. It is walked as text and never built,
//! since an export may be a hundred times the size of any position in it.

use std::iter::{empty, once};

use itertools::{Either, Itertools};
use puzzlec_base::{Diagnostic, Source, Span, diagnostic::Result};
use serde::de::IgnoredAny;

use super::HEADINGS;
use super::json::{self, inside, string};
use super::scrambles::Content;
use crate::puzzle::Puzzle;

/// No export has its scrambles deeper in.
const DEPTH: usize = 12;

/// Where a position is written, what it is called, and the position.
type Found = (Span, Option<String>, Content);
type Finds = Box<dyn Iterator<Item = Result<Found>> + Send>;

impl Puzzle {
    /// The positions of a text that is known to be JSON.
    pub(super) fn records(&self, whole: Span) -> impl Iterator<Item = Result<Found>> + Send {
        let records = json::values(whole).flat_map(|value| match value.text().starts_with('[') {
            true => Either::Left(inside(&value)),
            false => Either::Right(once(value)),
        });
        let found = (1usize..).zip(records).flat_map(|(number, record)| {
            if !self.is_pattern(&record) {
                return texts(record);
            }
            let rows = Content::Rows(record.text().to_owned());
            Box::new(once(Ok((record, Some(format!("pattern {number}")), rows))))
        });
        // A solve that was timed without a scramble has an empty one.
        found.filter_ok(|(.., content)| !content.text().trim().is_empty())
    }

    /// Whether it is meant as a KPattern, even of another puzzle, or is a KPuzzle in place of one.
    fn is_pattern(&self, record: &Span) -> bool {
        members(record).any(|(key, value)| {
            ["patternData", "orbits"].contains(&&*key)
                || self.orbits.iter().any(|orbit| orbit.name == key) && !is_text(&value)
                || members(&value).any(|(key, _)| key == "pieces")
        })
    }
}

fn members(value: &Span) -> impl Iterator<Item = (String, Span)> + Send + use<> {
    let is_object = value.text().starts_with('{');
    let pairs = inside(value).take_while(move |_| is_object).tuples();
    pairs.filter_map(|(key, value)| Some((string(&key)?, value)))
}

fn is_text(value: &Span) -> bool {
    value.text().starts_with('"')
}

fn text(value: Span) -> Finds {
    Box::new(string(&value).map(|text| Ok((value, None, Content::Text(text)))).into_iter())
}

/// The positions of a record that is no KPattern.
fn texts(record: Span) -> Finds {
    let session = |(key, solves): (String, Span)| {
        Some((key.strip_prefix("session")?.parse::<u32>().ok()?, solves))
    };
    let mut sessions = members(&record).filter_map(session).peekable();
    if sessions.peek().is_some() {
        return Box::new(sessions.flat_map(|(number, solves)| cstimer(number, solves)));
    }
    let headed = |heading: &str| {
        members(&record).find(|(key, value)| key.eq_ignore_ascii_case(heading) && is_text(value))
    };
    if let Some((_, value)) = HEADINGS.into_iter().find_map(headed) {
        return text(value);
    }
    let mut found = scrambles(record.clone(), true, DEPTH).peekable();
    if found.peek().is_some() {
        return Box::new(found);
    }
    Box::new(once(Err(Diagnostic::new("this JSON has no position")
        .label(&record.part(0..1), "it is no KPattern or csTimer session, and has no `scramble`")
        .hint("export the solves as CSV, or write one scramble on each line"))))
}

/// The strings in a value that are under a key such as `scramble` or `extraScrambles`.
/// `is_wanted` says that the value itself is.
fn scrambles(value: Span, is_wanted: bool, depth: usize) -> Finds {
    let Some(depth) = depth.checked_sub(1) else { return Box::new(empty()) };
    if value.text().starts_with('[') {
        return Box::new(inside(&value).flat_map(move |item| scrambles(item, is_wanted, depth)));
    } else if is_wanted && is_text(&value) {
        return text(value);
    }
    Box::new(members(&value).flat_map(move |(key, value)| {
        let key = key.to_lowercase();
        scrambles(value, key == "scramble" || key.ends_with("scrambles"), depth)
    }))
}

/// A session of csTimer. Each solve is its times, its scramble and more. Older versions put the
/// JSON of a session in a string.
fn cstimer(session: u32, solves: Span) -> Finds {
    let inner = string(&solves).map(|text| {
        let whole = json::checked::<IgnoredAny>(&Source::new(format!("session{session}"), text))?;
        Ok(json::values(whole.clone()).next().unwrap_or(whole))
    });
    let (place, solves) = match inner {
        Some(Ok(inner)) => (Some(solves), inner),
        Some(Err(mistake)) => return Box::new(once(Err(mistake))),
        None => (None, solves),
    };
    Box::new((1usize..).zip(inside(&solves)).map(move |(number, solve)| {
        let scramble = inside(&solve).nth(1).filter(|_| solve.text().starts_with('['));
        let scramble = scramble.as_ref().and_then(string).ok_or_else(|| {
            Diagnostic::new("this is not a solve as csTimer writes them")
                .label(&solve.part(0..1), "expected its times, and then its scramble")
                .hint("export the session as CSV")
        })?;
        let name = format!("session {session}, solve {number}");
        Ok((place.clone().unwrap_or(solve), Some(name), Content::Text(scramble)))
    }))
}
