//! Resolving the names that `notation { … }` lines give to moves.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use puzzlec_base::{Diagnostic, Mistakes, Span, mistake};

use super::Notation;
use crate::compile::scope::Scope;
use crate::puzzle::{Move, MoveKind, Name, Phrases, Power, Sequence, limits};
use crate::syntax::Naming;
use crate::syntax::tree::Motion;

/// The names in force. The `implied` ones give way to the definition's moves, and to its names.
pub(super) fn resolve(
    scope: &Scope,
    implied: &[Naming],
    derivations: &HashMap<String, Sequence>,
    notation: &mut Notation,
    mistakes: &mut Mistakes,
) -> Vec<Name> {
    let mut names = IndexMap::<&str, (Name, &Span)>::new();
    for naming in implied {
        let mut own =
            scope.moves.iter().filter(|(_, (_, it))| !matches!(it.body, Some(Motion::Cut(_))));
        if own.all(|(declared, _)| !naming.clashes_with(declared))
            && let Some(name) = name(naming, notation, &mut Mistakes::default())
        {
            names.insert(naming.name.text(), (name, &naming.name));
        }
    }
    if let Some(surplus) = scope.names.get(limits::PHRASES) {
        let mistake = Diagnostic::new("the notation has too many names");
        let hint = format!("the limit is {}", limits::PHRASES);
        mistakes.add(mistake.label(&surplus.name, "one too many").hint(hint));
    }
    for naming in scope.names.iter().take(limits::PHRASES) {
        let Some(name) = name(naming, notation, mistakes) else { continue };
        // A file may replace a name of one that it uses.
        if let Some((_, first)) = names.insert(naming.name.text(), (name, &naming.name))
            && Arc::ptr_eq(&first.source, &naming.name.source)
        {
            mistakes.add(
                Diagnostic::new("this notation is declared twice")
                    .repeated("declared", &naming.name, first)
                    .hint("a name can have only one meaning"),
            );
        }
    }

    let all = Phrases::new(Vec::new(), names.values().map(|(name, _)| name.clone()).collect());
    let has_name = |base: usize| {
        let (own, kind) = notation.declared[base];
        kind != MoveKind::Mirror && all.name_of(base, own).is_some()
    };
    for (text, (_, place)) in &names {
        let Some(base) = scope.moves.get_index_of(*text) else { continue };
        let is_defined = || {
            let definition = derivations.get(*text).and_then(Sequence::as_conjugate);
            definition.is_some_and(|(setup, inner)| {
                inner.amount.abs() == 1 && setup.iter().chain([&inner]).all(|it| has_name(it.base))
            })
        };
        let is_turn = |it: &Move| it.kind != MoveKind::Mirror && !it.is_idle();
        if notation.moves[base].is_some_and(is_turn) && !has_name(base) && !is_defined() {
            mistakes.add(
                mistake!("this leaves no way to write the move `{text}`")
                    .label(place, "this takes its name")
                    .hint("give the move another name, in a `notation { … }` line without `read`"),
            );
        }
    }
    all.names
}

/// A name with its moves written out, each by its shortest amount.
pub(super) fn name(
    naming: &Naming,
    notation: &mut Notation,
    mistakes: &mut Mistakes,
) -> Option<Name> {
    let Naming { name, moves, is_written } = naming;
    let sequence = notation.sequence(&moves.value, mistakes)?;
    let mut refuse = |message: &str, hint: String| {
        mistakes.add(Diagnostic::new(message).label(&moves.span, "in these moves").hint(hint));
        None
    };
    let Some(powers) = sequence.unrolled(limits::NAME_CHARS) else {
        let hint = format!("the limit is {} moves", limits::NAME_CHARS);
        return refuse("this notation is too long", hint);
    };
    if powers.iter().any(|power| notation.declared[power.base].1 == MoveKind::Mirror) {
        let hint =
            format!("declare a move, like `move Other = {}`, and name that", moves.span.text());
        return refuse("a name cannot stand for a mirror", hint);
    }
    let shortest =
        |power: Power| power.shortest(notation.moves[power.base].and_then(|it| it.period()));
    let powers = powers.into_iter().map(shortest).collect_vec();
    Some(Name { text: name.text().to_owned(), powers, is_written: *is_written })
}
