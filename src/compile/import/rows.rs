//! Rows of numbers: what every one of these formats gives for the slots of a set.

use indexmap::IndexMap;
use puzzlec_base::{Diagnostic, Span, excerpt, mistake};

use super::commands::{Command, Keyword};
use crate::puzzle::limits;

/// The size of an orbit, which ksolve+ and twsearch call a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shape {
    pub slots: usize,
    pub twist: usize,
}

pub(super) type Shapes = IndexMap<String, Shape>;

/// The rows of one set in a block. Each has an entry for every slot.
pub(super) struct Rows {
    /// An index into the shapes.
    pub set: usize,
    pub name: Span,
    pub pieces: Vec<Span>,
    pub twists: Option<Vec<Span>>,
}

/// A set's index, where a block names it, and the entries under that.
type Section<'a> = (usize, &'a Span, Vec<Span>);

pub(super) fn integer(word: &Span) -> Result<i64, Diagnostic> {
    let text = word.text();
    // Programs that write JSON may give a whole number a point.
    let number = text
        .strip_suffix(".0")
        .unwrap_or(text)
        .parse()
        .ok()
        .filter(|_| text.len() <= limits::INTEGER_DIGITS);
    number.ok_or_else(|| {
        mistake!("expected a whole number, and found `{}`", excerpt(text))
            .label(word, format!("not a number of at most {} digits", limits::INTEGER_DIGITS))
    })
}

/// A number from `least` to `most`. `what` is its meaning, such as "a twist of `EDGES`".
pub(super) fn bounded(
    word: &Span,
    least: usize,
    most: usize,
    what: impl FnOnce() -> String,
) -> Result<usize, Diagnostic> {
    let number = integer(word)?;
    usize::try_from(number).ok().filter(|number| (least..=most).contains(number)).ok_or_else(|| {
        mistake!("{} cannot be {number}", what()).label(word, format!("expected {least} to {most}"))
    })
}

/// A twist of any size or sign, modulo `orientations`.
pub(super) fn modulo(word: &Span, orientations: usize) -> Result<usize, Diagnostic> {
    Ok(integer(word)?.rem_euclid(orientations as i64) as usize)
}

/// For each slot, the slot that its piece comes from. `row` counts slots from `first`.
pub(super) fn permutation(
    row: &[Span],
    first: usize,
    set: &Span,
) -> Result<Vec<usize>, Diagnostic> {
    let mut named = vec![None; row.len()];
    let source = |word| {
        let what = || format!("a slot of `{}`", set.text());
        let number = bounded(word, first, first + row.len() - 1, what).map_err(|mistake| {
            mistake.hint(format!("this kind of move counts slots from {first}"))
        })?;
        match named[number - first].replace(word) {
            None => Ok(number - first),
            Some(earlier) => Err(mistake!("the slot {number} of `{}` is used twice", set.text())
                .repeated("used", word, earlier)
                .hint("a move names each slot once, even where the pieces are alike")),
        }
    };
    row.iter().map(source).collect()
}

pub(super) fn find_set(name: &Span, shapes: &Shapes, noun: &str) -> Result<usize, Diagnostic> {
    shapes.get_index_of(name.text()).ok_or_else(|| {
        Diagnostic::unknown(name, noun, &Vec::from_iter(shapes.keys().map(String::as_str)))
    })
}

/// Each set that a block names. ksolve+ lets a row run over lines.
pub(super) fn sections<'a>(
    block: &'a Command,
    shapes: &Shapes,
) -> Result<Vec<Section<'a>>, Diagnostic> {
    let is_entry = |text: &str| text.starts_with(|c: char| c.is_ascii_digit() || "?-".contains(c));
    let mut sections: IndexMap<usize, (&Span, Vec<Span>)> = IndexMap::new();
    for word in block.words() {
        if is_entry(word.text()) {
            let (_, (_, entries)) = sections.last_mut().ok_or_else(|| {
                Diagnostic::new("these numbers belong to no set")
                    .label(word, "expected the name of a set before this")
            })?;
            entries.push(word.clone());
            continue;
        }
        let set = find_set(word, shapes, "set").map_err(|unknown| {
            if Keyword::named(word.text()).is_some() { block.unclosed(word) } else { unknown }
        })?;
        if let Some((earlier, _)) = sections.insert(set, (word, Vec::new())) {
            return Err(mistake!("the set `{}` is given twice", word.text())
                .repeated("given", word, earlier));
        }
    }
    Ok(sections.into_iter().map(|(set, (name, entries))| (set, name, entries)).collect())
}

/// The rows of a block that gives a position or a move.
pub(super) fn body(block: &Command, shapes: &Shapes) -> Result<Vec<Rows>, Diagnostic> {
    let rows = |(set, name, mut pieces): (usize, &Span, Vec<Span>)| {
        let slots = shapes[set].slots;
        if pieces.len() != slots && pieces.len() != 2 * slots {
            let message =
                format!("`{}` has {slots} slots, and {} numbers here", name.text(), pieces.len());
            return Err(Diagnostic::new(message)
                .label(name, format!("expected {slots} or {} numbers after this", 2 * slots))
                .hint("write a row of pieces, and then perhaps a row of twists"));
        }
        let twists = Some(pieces.split_off(slots)).filter(|twists| !twists.is_empty());
        Ok(Rows { set, name: name.clone(), pieces, twists })
    };
    sections(block, shapes)?.into_iter().map(rows).collect()
}
