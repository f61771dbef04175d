//! The notation that is implied by the names of moves.

use puzzlec_base::{Mistakes, Source, Span};

use crate::puzzle::{is_in_name, limits};
use crate::syntax::tree::Statement;
use crate::syntax::{PhraseStep, Phrasing, parse_file};

/// What a move's name may have in twsearch or ksolve+, and a sequence has no other use for.
const SIGNS: [char; 11] = ['+', '-', '/', '~', '^', '!', '$', '%', '&', '@', '='];

/// The pins of a Clock, which older scrambles end with. They turn nothing.
const PINS: [&str; 4] = ["UR", "DR", "DL", "UL"];

/// A name such as `/` or `R+` is no word of a sequence, so it and its powers are made phrases.
pub(super) fn for_signs<'a>(names: impl Iterator<Item = &'a Span>) -> Vec<Statement> {
    let has_signs = |name: &&Span| {
        let family = name.text().trim_start_matches(|c: char| c.is_ascii_digit());
        let is_layered = family != name.text() && family.starts_with('-');
        family[usize::from(is_layered)..].contains(SIGNS)
            && family.chars().all(|c| is_in_name(c) || SIGNS.contains(&c))
            && name.text().len() < limits::NAME_CHARS / 2
    };
    let phrases = |name: &'a Span| {
        [("", ""), ("", "'"), ("<n>", ""), ("<n>", "'")].map(|(hole, prime)| {
            let number = (!hole.is_empty()).then(|| name.spelled(hole));
            let word = name.spelled(&format!("{}{prime}", name.text()));
            Statement::Notation(Phrasing {
                patterns: vec![name.spelled(&format!("{}{hole}{prime}", name.text()))],
                steps: vec![PhraseStep { word: Some(word), number, amount: 1 }],
                mode: None,
            })
        })
    };
    names.filter(has_signs).flat_map(phrases).take(limits::PHRASES).collect()
}

/// The `notation` lines for a KPuzzle with these keys: `UR3+` is `UR_PLUS_` three times.
pub(super) fn for_keys(names: &[&str], mistakes: &mut Mistakes) -> Vec<Statement> {
    let mut lines = Vec::new();
    if names.contains(&"_SLASH_") {
        lines.push(r#""/" = _SLASH_"#.to_owned());
    }
    if names.contains(&"U_SQ_") && names.contains(&"D_SQ_") {
        lines.push(r#""(<a>,<b>)" "<a>,<b>" = U_SQ_<a> D_SQ_<b>"#.to_owned());
    }
    for name in names {
        let family = |ending| {
            let is_word = |it: &&str| !it.is_empty() && it.bytes().all(|b| b.is_ascii_alphabetic());
            name.strip_suffix(ending).filter(is_word)
        };
        if let Some(family) = family("_PLUS_") {
            lines.push(format!(r#""{family}<n>+" = {name}<n>"#));
            lines.push(format!(r#""{family}<n>-" = {name}<n>'"#));
            if PINS.contains(&family) && !names.contains(&family) {
                lines.push(format!(r#""{family}" = nothing"#));
            }
        } else if let Some(family) = family("_PLUSPLUS_") {
            lines.push(format!(r#""{family}++" = {name}"#));
            lines.push(format!(r#""{family}--" = {name}'"#));
        }
    }
    let text: String = lines.iter().map(|line| format!("notation {line}\n")).collect();
    parse_file(&Source::new("the notation of cubing.js", text), mistakes)
}
