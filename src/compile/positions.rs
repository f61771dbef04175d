//! Reading a position: a scramble, cycles of pieces, or facelets.
//!
//! Spaces between moves are optional, so `UUUUUUUUURRR…` and `(UF UR UB)` are scrambles too. Nobody
//! means them so, and [`Puzzle::form_of`] goes by what a person would see. It must also recognise
//! facelets and cycles that have a slip, or they would be solved as scrambles without a word.

use std::ops::Range;

use itertools::Itertools;

use super::cycles;
use super::pieces::Pieces;
use crate::diagnostic::{Diagnostic, Mistakes, Source, excerpt};
use crate::error::Result;
use crate::group::Perm;
use crate::puzzle::{Face, FaceNames, Facelet, MoveKind, Puzzle, Sequence, Term};
use crate::syntax::{outside_comments, parse_cycles};

const UNKNOWN: &str = "?";

/// A way to write a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Scramble,
    Cycles,
    Facelets,
    /// Labels and twists, as other tools write them.
    Rows,
}

impl Puzzle {
    /// How `text` is meant. `layout` is the puzzle's facelets, if it has any.
    pub(crate) fn form_of(&self, text: &str, layout: Option<&[Facelet]>) -> Form {
        if layout.is_some_and(|layout| self.looks_like_facelets(text, layout.len())) {
            Form::Facelets
        } else if text.contains('(') && self.looks_like_cycles(text) && !self.is_phrased(text) {
            Form::Cycles
        } else {
            Form::Scramble
        }
    }

    fn looks_like_facelets(&self, text: &str, total: usize) -> bool {
        let names = FaceNames::of(self.solid.as_ref());
        let marks = marks(text, names);
        let written = || marks.iter().map(|bytes| &text[bytes.clone()]);
        if !written().all(|mark| mark == UNKNOWN || mark.chars().all(char::is_alphabetic)) {
            return false;
        }
        let is_face = |mark: &&str| face_named(mark, names).is_some();
        let (faces, unknown) = (written().filter(is_face), written().filter(|&m| m == UNKNOWN));
        let fitting = faces.clone().count() + unknown.clone().count();
        let is_run_together =
            marks.iter().tuple_windows().any(|(a, b, c)| a.end == b.start && b.end == c.start);
        if unknown.count() > 0 {
            return 2 * fitting > marks.len();
        } else if is_run_together {
            return marks.len() == total || 2 * fitting >= total.max(marks.len());
        }
        // Spaced letters are moves, unless there are about as many of each as a face has.
        let share = total / names.0.len();
        let counts = faces.map(str::to_uppercase).counts();
        fitting == total && counts.len() == names.0.len()
            || fitting + share >= total.max(marks.len())
                && counts.values().all(|&count| count <= share + 1)
    }

    /// Whether it is a sequence that opens in the definition's own notation, as `(1,2)` may.
    fn is_phrased(&self, text: &str) -> bool {
        self.phrases.longest(text.trim_start()).is_some() && self.read_sequence(text).is_ok()
    }

    fn looks_like_cycles(&self, text: &str) -> bool {
        let Ok(groups) = parse_cycles(&Source::new("--cycles", text)) else { return false };
        let pieces = Pieces::of(self);
        let mut labels = groups.iter().filter_map(|group| Some(group.orbit.as_ref()?.text()));
        let is_move = |name: &str| self.moves.iter().any(|declared| declared.name == name);
        if labels.clone().next().is_some() {
            // Outside brackets, a scramble has moves where cycles have the names of orbits.
            return labels.any(|label| pieces.is_orbit(label) && !is_move(label));
        }
        let cycles = groups.iter().flat_map(|group| &group.cycles);
        let entries = cycles.clone().flat_map(|cycle| &cycle.stickers).collect_vec();
        let only_pieces = entries.iter().filter(|entry| {
            let name = entry.piece.span.text();
            !entry.piece.indices.is_empty() || pieces.has(name) && !is_move(name)
        });
        cycles.clone().any(|cycle| cycle.twist.is_some())
            || entries.iter().any(|entry| entry.twist.is_some())
            || 2 * only_pieces.count() >= entries.len().max(1)
                && (entries.len() > cycles.count() || self.read_sequence(text).is_err())
    }

    /// Whether a line is words, such as a column's heading, and no attempt at a position.
    pub(crate) fn is_title(&self, text: &str) -> bool {
        let has_word = text
            .chars()
            .tuple_windows()
            .any(|(a, b, c)| a.is_alphabetic() && b.is_alphabetic() && c.is_alphabetic());
        let words = text.split_whitespace().take(100).collect_vec();
        let moves = || words.iter().filter(|word| self.read_sequence(word).is_ok()).count();
        has_word
            && !text.contains(['\'', '[', '?'])
            && self.form_of(text, self.facelet_layout().as_deref()) == Form::Scramble
            && self.read_sequence(text).is_err()
            && 2 * moves() < words.len()
    }

    /// The position that a scramble makes. With `niss`, brackets that take no amount hold moves on
    /// the inverse: they are joined, inverted and done last.
    pub(crate) fn read_scramble(&self, text: &str, niss: bool) -> Result<Perm> {
        if !niss {
            return Ok(self.play(&self.read_sequence(text)?)?);
        }
        let (mut normal, mut inverse) = (Vec::new(), Vec::new());
        for term in self.read_sequence(&text.replace("^(", " ("))?.0 {
            match term {
                Term::Repeat(inner, 1) => inverse.extend(inner.0),
                term => normal.push(term),
            }
        }
        normal.push(Term::Repeat(Sequence(inverse), -1));
        Ok(self.play(&Sequence(normal))?)
    }

    /// The position that some cycles make, written as in a move.
    pub(crate) fn read_cycles(&self, text: &str) -> Result<Perm> {
        let groups = parse_cycles(&Source::new("--cycles", text))?;
        let mut mistakes = Mistakes::default();
        let read = cycles::evaluate(MoveKind::Move, &groups, &Pieces::of(self), &mut mistakes);
        Ok(mistakes.finish(read)?.0)
    }

    /// The colour of each of `total` facelets, or `None` for a `?`.
    pub(crate) fn read_facelets(&self, text: &str, total: usize) -> Result<Vec<Option<Face>>> {
        let (names, source) = (FaceNames::of(self.solid.as_ref()), Source::new("facelets", text));
        let order = self.solid.iter().flat_map(|solid| &solid.facelet_order);
        let order = order.map(|&face| names.0[face]).join(" ");
        let colour = |bytes: Range<usize>| match &text[bytes.clone()] {
            UNKNOWN => Ok(None),
            mark => face_named(mark, names).map(Some).ok_or_else(|| {
                Diagnostic::new(format!("`{}` is not a face", excerpt(mark)))
                    .label(&source.span(bytes), "expected a face, or `?`")
                    .hint(format!("name each colour by the face that it belongs on: {order}"))
            }),
        };
        let colours: Vec<_> = marks(text, names).into_iter().map(colour).try_collect()?;
        if colours.len() != total {
            let message =
                format!("the puzzle has {total} facelets, and this gives {}", colours.len());
            let spaced = if names.are_letters() { "" } else { ", with spaces between them" };
            let hint = format!("write the faces {order}, each by rows{spaced}");
            return Err(Diagnostic::new(message).hint(hint).into());
        }
        Ok(colours)
    }
}

fn face_named(mark: &str, names: FaceNames) -> Option<Face> {
    names.0.iter().position(|face| face.eq_ignore_ascii_case(mark))
}

/// Where each facelet is written in `text`.
fn marks(text: &str, names: FaceNames) -> Vec<Range<usize>> {
    let is_gap = |c: char| c.is_whitespace() || matches!(c, ',' | '\u{200B}' | '\u{FEFF}');
    let chars = outside_comments(text).filter(|&(_, c)| !is_gap(c));
    let are_words = !names.are_letters();
    let join = |a: Range<usize>, b: Range<usize>| {
        let is_letter = |bytes: &Range<usize>| !text[bytes.clone()].starts_with(UNKNOWN);
        let joins = are_words && a.end == b.start && is_letter(&a) && is_letter(&b);
        if joins { Ok(a.start..b.end) } else { Err((a, b)) }
    };
    chars.map(|(at, c)| at..at + c.len_utf8()).coalesce(join).collect()
}
