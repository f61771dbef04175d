//! Reading on after a syntax error.

use super::tree::{Declaration, Statement};
use crate::diagnostic::{Span, nearest};
use crate::puzzle::MoveKind;

/// The words that open a statement.
pub(super) const KEYWORDS: [&str; 12] = [
    "puzzle", "use", "solid", "orbit", "frame", "alike", "move", "rotation", "mirror", "metric",
    "method", "expect",
];

/// The name that `text` starts with, which may be empty.
pub(super) fn first_word(text: &str) -> &str {
    let end = text.find(|c: char| !c.is_alphanumeric() && c != '_');
    &text[..end.unwrap_or(text.len())]
}

pub(super) fn is_keyword(word: &str) -> bool {
    KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(word))
}

/// The start of `rest`, up to the next line that looks like the start of a statement.
pub(super) fn broken_statement(rest: &Span) -> Span {
    let text = rest.text();
    let opens_statement = |&start: &usize| {
        let line = &text[start..];
        // A misspelt keyword counts only at the margin, where a piece's name is unlikely.
        is_keyword(first_word(line.trim_start_matches([' ', '\t', '\u{A0}'])))
            || nearest(first_word(line), KEYWORDS).is_some()
    };
    let end = text.match_indices(['\n', '\r']).map(|(at, _)| at + 1).find(opens_statement);
    rest.part(0..end.unwrap_or(text.len()))
}

/// What a broken statement was meant to declare, as far as its first two words tell.
pub(super) fn remains(broken: &Span) -> Option<Statement> {
    fn bodiless<T>(name: Span) -> Declaration<T> {
        Declaration { name, body: None }
    }
    let text = broken.text();
    let keyword = broken.part(0..first_word(text).len());
    let after = text[keyword.bytes.len()..].trim_start();
    let start = text.len() - after.len();
    let name = broken.part(start..start + first_word(after).len());
    Some(match nearest(keyword.text(), KEYWORDS)? {
        "use" => Statement::Lost,
        "solid" => Statement::Solid(bodiless(keyword)),
        "puzzle" | "frame" | "alike" | "method" | "expect" => return None,
        _ if name.bytes.is_empty() => Statement::Lost,
        "orbit" => Statement::Orbit(bodiless(name)),
        "metric" => Statement::Metric(bodiless(name)),
        "rotation" => Statement::Move(MoveKind::Rotation, bodiless(name)),
        "mirror" => Statement::Move(MoveKind::Mirror, bodiless(name)),
        _ => Statement::Move(MoveKind::Move, bodiless(name)),
    })
}
