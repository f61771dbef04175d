//! Evaluating moves, rotations and mirrors, each after those that it is defined by.

pub(super) mod cycles;
mod effect;
mod faces;
mod guarded;
pub(super) mod symmetries;

use std::collections::HashMap;

use puzzlec_base::{Diagnostic, Mistakes, Span, excerpt, mistake};

use super::dependencies::in_order;
use super::geometry::Geometry;
use super::notation::Notation;
use super::pieces::Pieces;
use super::scope::Scope;
use crate::puzzle::{Move, MoveKind, Sequence, limits};
use crate::syntax::tree::{self, Declaration, Motion};
use effect::Effect;
pub(super) use effect::Resolved;
pub(super) use guarded::Guards;

/// By name, the sequences that define moves.
type Derivations = HashMap<String, Sequence>;

/// The moves in the order of the scope, with `None` for each that has or needs a mistake.
pub(super) fn evaluate(
    scope: &Scope,
    geometry: Option<&Geometry>,
    pieces: &Pieces,
    guards: &Guards,
    notation: &mut Notation,
    mistakes: &mut Mistakes,
) -> Option<(Vec<Option<Move>>, Derivations)> {
    let limit = limits::permutations(limits::MOVES, pieces.stickers());
    if let Some((_, (_, declared))) = scope.moves.get_index(limit) {
        mistakes.add(
            Diagnostic::new("the puzzle has too many moves")
                .label(&declared.name, "one too many")
                .hint(format!("the limit for a puzzle of this size is {limit}")),
        );
        return None;
    }

    let (mut sequences, mut needs, mut products) = (Vec::new(), Vec::new(), 0);
    for (_, Declaration { name, body }) in scope.moves.values() {
        let sequence = match body {
            Some(Motion::Sequence(terms)) if are_cycles(&terms.value, pieces, notation) => {
                mistakes.add(needs_braces(name, &terms.span));
                None
            }
            Some(Motion::Sequence(terms)) => notation.sequence(&terms.value, mistakes),
            _ => None,
        };
        products += sequence.as_ref().map_or(0, Sequence::products);
        mistakes.keep(check_work(products, pieces.stickers(), name))?;
        needs.push((name, sequence.iter().flat_map(Sequence::written).map(|it| it.base).collect()));
        sequences.push(sequence);
    }

    let mut moves = vec![None; needs.len()];
    let hint = "write one move of the loop with its cycles, in `{ … }`";
    for index in in_order(&needs, hint, mistakes) {
        let (kind, Declaration { name, body: Some(body) }) = &scope.moves[index] else { continue };
        moves[index] = match body {
            Motion::Cut(number) => geometry.map(|geometry| geometry.make(*number, pieces)),
            Motion::Guarded(cases) => {
                let own = guards.get(name.text()).map(Vec::as_slice);
                guarded::declared(*kind, name, cases, own, pieces, mistakes)
            }
            Motion::Cycles(groups) => {
                let reflects = *kind == MoveKind::Mirror;
                let effect = cycles::evaluate(*kind, groups, pieces, mistakes);
                let effect = effect.map(|(perm, idle)| Effect { perm, idle, reflects });
                effect.and_then(|effect| mistakes.keep(effect.into_move(*kind, name)))
            }
            Motion::Faces(written) => {
                let idle = vec![true; pieces.stickers()];
                let effect = faces::evaluate(*kind, written, pieces, geometry, mistakes);
                let effect = effect.map(|(perm, reflects)| Effect { perm, idle, reflects });
                effect.and_then(|effect| mistakes.keep(effect.into_move(*kind, name)))
            }
            Motion::Sequence(_) => {
                let of = |base: usize| moves[base].as_ref();
                let sequence = sequences[index]
                    .as_ref()
                    .and_then(|it| Resolved::new(it, &of, pieces.stickers()));
                sequence.and_then(|it| mistakes.keep(it.into_move(*kind, name)))
            }
        };
    }
    let derived =
        scope.moves.keys().zip(sequences).filter_map(|(name, it)| Some((name.clone(), it?)));
    Some((moves, derived.collect()))
}

/// Whether this is no sequence, and would be cycles of pieces if it stood in braces.
fn are_cycles(terms: &[tree::Term], pieces: &Pieces, notation: &mut Notation) -> bool {
    let is_piece =
        |term: &tree::Term| matches!(term, tree::Term::Word(word) if pieces.has(word.text()));
    let is_cycle =
        |term: &tree::Term| matches!(term, tree::Term::Repeat(all, 1) if all.iter().all(is_piece));
    terms.last().is_some_and(is_cycle)
        && terms.iter().all(|term| is_piece(term) || is_cycle(term))
        && notation.sequence(terms, &mut Mistakes::default()).is_none()
}

fn needs_braces(name: &Span, cycles: &Span) -> Diagnostic {
    mistake!("the cycles of `{}` belong in braces", name.text())
        .label(cycles, "after `=` comes a sequence of moves, and these are pieces")
        .hint(format!("write `{} {{ {} }}`", name.text(), excerpt(&cycles.on_one_line())))
}

pub(super) fn check_work(products: usize, stickers: usize, span: &Span) -> Result<(), Diagnostic> {
    let limit = limits::SEQUENCE_WORK / stickers.max(1);
    if products <= limit {
        return Ok(());
    }
    Err(Diagnostic::new("there are too many moves to work through")
        .label(span, format!("the limit for a puzzle of this size is about {limit}"))
        .hint("write what repeats with a count, like `(R U)1000`"))
}
