//! The rules for what a user types, beyond those for a definition.
//!
//! Typed text comes from timers, sheets and other tools, and means what it means there. So the
//! names of the `notation` lines come first, a mirror is no move, and what could be one of those
//! tools' names is refused, and not split. A definition is free of all this, and so keeps its
//! meaning whatever notation it inherits.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use itertools::Itertools;
use puzzlec_base::{Diagnostic, Span, excerpt, mistake, suggest};

use super::{Meaning, Named, Notation, Place, amount};
use crate::puzzle::{Move, MoveKind, Power, Puzzle, Sequence, Term};

/// The letters of directions, by axis, in the order in which the name of a place has them.
const AXES: [&str; 3] = ["UD", "FB", "RL"];

pub(super) struct Typed<'a> {
    puzzle: &'a Puzzle,
    names: HashMap<&'a str, Named<'a>>,
    /// The first move that the text called by its declared name, though it is written otherwise.
    as_declared: Option<Span>,
    /// The unknown words so far.
    unknown: HashSet<String>,
}

impl<'a> Notation<'a> {
    /// The notation in which a user writes about a compiled puzzle.
    pub fn typed(puzzle: &'a Puzzle) -> Self {
        let mut notation = Self::of(&puzzle.moves);
        let one = |power| Named::Move(Meaning { power, wider_than: None });
        let mirrors = puzzle.moves.iter().filter(|it| it.kind == MoveKind::Mirror).collect_vec();
        let mut names = HashMap::new();
        for (base, declared) in puzzle.moves.iter().enumerate() {
            for (alias, amount) in &declared.other_names.aliases {
                if mirrors.iter().any(|mirror| mirror.name == *alias) {
                    names.insert(alias.as_str(), one(Power { base, amount: *amount }));
                }
            }
        }
        for name in &puzzle.phrases.names {
            names.insert(&name.text, name.single().map_or(Named::Moves(&name.powers), one));
            notation.longest = notation.longest.max(name.text.len());
        }
        notation.typed = Some(Typed { puzzle, names, as_declared: None, unknown: HashSet::new() });
        notation
    }

    /// What a user means by `name`, where that is not its `declared` meaning. A list is of declared
    /// moves, so there a name of the notation only stands in where those give nothing to list.
    pub(super) fn typed_name(
        &self,
        name: &str,
        declared: Option<Meaning>,
        place: Place,
    ) -> Option<Named<'a>> {
        let named = *self.typed.as_ref()?.names.get(name)?;
        let is_no_turn = |meaning: Meaning| {
            let declared = self.moves[meaning.power.base];
            place == Place::List
                && declared.is_some_and(|it| it.kind == MoveKind::Mirror || it.is_idle())
        };
        let fits = matches!(named, Named::Move(_)) && declared.is_none_or(is_no_turn);
        (place == Place::Sequence || fits).then_some(named)
    }

    /// Whether a word such as `x2` is how some turn is written.
    pub fn is_usual(&self, word: &Span) -> bool {
        let Some((bytes, named)) = self.name_at(word.text(), Place::Sequence) else { return false };
        let written = amount(&word.part(bytes..word.text().len()));
        match (named, written) {
            _ if bytes == word.text().len() => true,
            (Named::Move(meaning), Ok((times @ 2.., _))) => {
                let period = self.moves[meaning.power.base].and_then(Move::period);
                period.is_none_or(|period| times <= period / 2)
            }
            _ => false,
        }
    }

    /// The turn that a repeat stands for, if that is how the turn is written: `(A2)3` where `A23`
    /// would be hard to read. It then costs one turn, as it did in the solution that it came from.
    pub(super) fn as_one_turn(&self, inner: &Sequence, times: i64) -> Option<Power> {
        let [Term::Power(once @ Power { amount: 1 | -1, .. })] = inner.0[..] else { return None };
        let written = self.typed.as_ref()?.puzzle.spell(&[once.times(times)]);
        (times.abs() > 1 && written.starts_with('(') && !written.ends_with(')'))
            .then_some(once.times(times))
    }

    /// Takes note of an unknown word, and tells whether the user has been told of it.
    pub(super) fn is_reported(&mut self, word: &Span) -> bool {
        self.typed.as_mut().is_some_and(|typed| !typed.unknown.insert(word.text().to_owned()))
    }

    /// The names to offer for an unknown one.
    pub(super) fn known_names(&self) -> Vec<&'a str> {
        let Some(Typed { puzzle, .. }) = self.typed else {
            return self.declared.iter().map(|&(name, _)| name).collect();
        };
        let given = puzzle.phrases.names.iter().filter(|it| it.is_written).map(|it| &*it.text);
        let moves = self.declared.iter().filter(|(_, kind)| *kind != MoveKind::Mirror);
        given.chain(moves.map(|&(name, _)| name)).unique().collect()
    }

    /// The hint for `M` where there is no middle layer.
    pub(super) fn inner_layers(&self, unknown: &str) -> Option<String> {
        let small = unknown.to_lowercase();
        let is_slice = self.typed.is_some() && matches!(unknown, "M" | "E" | "S");
        let (_, Named::Move(Meaning { power, .. })) = self.name_at(&small, Place::Sequence)? else {
            return None;
        };
        let (name, kind) = self.declared[power.base];
        let prime = if power.amount < 0 { "'" } else { "" };
        (is_slice && kind == MoveKind::Move).then(|| {
            format!(
                "there is no middle layer; all the inner layers are `{small}` or `{name}{prime}`"
            )
        })
    }

    /// Checks a name of a typed sequence.
    pub(super) fn check_typed(&mut self, name: &Span, named: Named) -> Result<(), Diagnostic> {
        let (Some(typed), Named::Move(Meaning { power, .. })) = (&mut self.typed, named) else {
            return Ok(());
        };
        let (puzzle, text) = (typed.puzzle, name.text());
        let meant = &puzzle.moves[power.base];
        if meant.kind == MoveKind::Mirror {
            return Err(mistake!("`{text}` is a mirror, and no move")
                .label(name, "no hand can do this to a puzzle")
                .hint(format!(
                    "a definition can use it to make a move: `move Other = [{text}: …]`"
                )));
        }
        if !puzzle.fallbacks.is_empty() && meant.is_idle() {
            return Err(mistake!("`{text}` turns nothing of this puzzle")
                .label(name, "this would be dropped"));
        }
        // A name that the notation takes from one move and gives to another has two meanings in a
        // text that has begun in the declared names.
        let Some((written, _)) = puzzle.phrases.name_of(power.base, &meant.name) else {
            return Ok(());
        };
        let is_taken = |it: &Move| it.name == written && it.kind != MoveKind::Mirror;
        if written == meant.name || !puzzle.moves.iter().any(is_taken) {
            return Ok(());
        }
        match &typed.as_declared {
            None if text == meant.name => typed.as_declared = Some(name.clone()),
            Some(first) if text == written => {
                return Err(mistake!("`{text}` has two meanings here")
                    .label(
                        name,
                        format!("this is `{}`, or the move declared as `{text}`", meant.name),
                    )
                    .label(first, "this is in the other notation")
                    .hint("keep to one notation"));
            }
            _ => {}
        }
        Ok(())
    }

    /// Checks that the `names` which a typed word was split into are not one name elsewhere.
    pub(super) fn check_split(
        &self,
        word: &Span,
        names: &[Range<usize>],
    ) -> Result<(), Diagnostic> {
        let Some(Typed { puzzle, .. }) = self.typed else { return Ok(()) };
        for run in names.chunk_by(|a, b| a.end == b.start).filter(|run| run.len() > 1) {
            let span = word.part(run[0].start..run[run.len() - 1].end);
            let (text, is_whole) = (span.text(), run.len() == names.len());
            if is_whole && is_variant(text) || is_place(text, is_whole) && names_places(puzzle) {
                let apart = run.iter().map(|name| &word.text()[name.clone()]).join(" ");
                let known = suggest("", "moves", self.known_names());
                return Err(mistake!("there is no move named `{}`", excerpt(text))
                    .label(&span, "other notations have this for one move")
                    .hint(format!("write `{apart}` if that is meant; {known}")));
            }
        }
        Ok(())
    }
}

fn axis(letter: char) -> Option<usize> {
    AXES.iter().position(|axis| axis.contains(letter))
}

/// Whether it is a face with a mark, as in `Rr` for a wide turn or `Rs` for a slice turn.
fn is_variant(text: &str) -> bool {
    text.chars().collect_tuple().is_some_and(|(face, mark)| {
        axis(face).is_some() && (mark == face.to_ascii_lowercase() || "mes".contains(mark))
    })
}

/// Whether it could name a face or a corner by its directions, as `UL` and `DBR` do. Inside a longer
/// word, two letters are taken for moves that are run together.
fn is_place(text: &str, is_whole: bool) -> bool {
    let stem = text.strip_suffix(['w', 'v']).unwrap_or(text);
    let stem = if stem.contains(char::is_uppercase) { stem.into() } else { stem.to_uppercase() };
    let Some(axes) = stem.chars().map(axis).collect::<Option<Vec<_>>>() else { return false };
    match axes.len() {
        _ if !axes.iter().all_unique() => false,
        2 => is_whole && axes.is_sorted(),
        _ => is_whole || axes.is_sorted(),
    }
}

/// Whether the puzzle is of a kind whose moves get such names. One whose faces each have a letter,
/// and turn by it, is not.
fn names_places(puzzle: &Puzzle) -> bool {
    let turns = puzzle.moves.iter().filter(|it| it.kind == MoveKind::Move);
    let Some(solid) = &puzzle.solid else {
        return turns.clone().any(|it| it.name.chars().filter_map(axis).count() > 1);
    };
    let turns_face = |(face, name): (usize, &&str)| {
        let turn = turns.clone().find(|it| it.name.trim_end_matches('2') == *name)?;
        Some(puzzle.orbits.iter().all(|orbit| {
            let mut rim =
                orbit.pieces.iter().positions(|it| it.faces.len() > 1 && it.faces.contains(&face));
            rim.all(|piece| turn.carried[orbit.sticker(piece, 0)])
        }))
    };
    let named = solid.faces.iter().enumerate().filter_map(turns_face).collect_vec();
    solid.faces.iter().any(|face| face.len() > 1) || named.is_empty() || named.contains(&false)
}
