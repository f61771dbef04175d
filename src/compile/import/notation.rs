//! The notation that cubing.js hides in the names of moves: `UR3+` is the key `UR_PLUS_` three times.

use crate::diagnostic::{Mistakes, Source};
use crate::syntax::parse_file;
use crate::syntax::tree::Statement;

/// The pins of a Clock, which older scrambles end with. They turn nothing.
const PINS: [&str; 4] = ["UR", "DR", "DL", "UL"];

/// The `notation` lines for a KPuzzle that has moves of these names.
pub(super) fn implied_by(names: &[&str], mistakes: &mut Mistakes) -> Vec<Statement> {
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
