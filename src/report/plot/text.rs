//! Words in a chart. SVG neither wraps nor clips them, so they are shortened to fit.

use svg::node::element::{Text, Title};
use unicode_width::UnicodeWidthChar;

use super::px;
use crate::report::escape;

pub(super) const SIZE: f64 = 13.0;
pub(super) const SMALL: f64 = 11.0;

pub(super) fn at(x: f64, y: f64, words: &str) -> Text {
    Text::new(escape::xml(words)).set("x", px(x)).set("y", px(y))
}

/// Text no wider than `room`. If it loses its middle, a pointer over it shows the whole.
pub(super) fn fitted(x: f64, y: f64, words: &str, size: f64, room: f64) -> Text {
    if width(words, size) <= room {
        return at(x, y, words).set("font-size", size);
    }
    // Long names often differ only at their ends.
    let room = room / size - ems('…');
    let head: String = within(words.chars(), room * 0.6).into_iter().collect();
    let tail: String = within(words.chars().rev(), room * 0.4).into_iter().rev().collect();
    at(x, y, &format!("{head}…{tail}")).set("font-size", size).add(Title::new(escape::xml(words)))
}

fn within(chars: impl Iterator<Item = char>, mut room: f64) -> Vec<char> {
    let fits = |&c: &char| {
        room -= ems(c);
        room >= 0.0
    };
    chars.take_while(fits).collect()
}

/// The width of `words`. The font is the reader's, so it is a generous guess.
pub(super) fn width(words: &str, size: f64) -> f64 {
    words.chars().map(ems).sum::<f64>() * size
}

fn ems(c: char) -> f64 {
    match c {
        ' ' | '.' | ',' | ':' | '\'' | '(' | ')' | '|' | 'i' | 'j' | 'l' | 'f' | 't' | 'r' => 0.36,
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '…' => 1.0,
        'A'..='Z' | '&' => 0.76,
        _ if c.is_ascii() => 0.6,
        _ => 0.8 * c.width().unwrap_or(1).max(1) as f64,
    }
}
