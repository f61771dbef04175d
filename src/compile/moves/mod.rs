//! Evaluating moves, rotations and mirrors, each after those that it is defined by.

pub(super) mod cycles;
mod faces;
pub(super) mod guards;
pub(super) mod symmetries;

use std::borrow::Borrow;
use std::collections::HashMap;

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::loops;
use super::notation::Notation;
use super::pieces::Pieces;
use super::scope::Scope;
use crate::diagnostic::{Diagnostic, Mistakes, Span, excerpt};
use crate::group::Perm;
use crate::puzzle::{Algebra, Case, Move, MoveKind, Power, Sequence, Term, limits};
use crate::syntax::tree::{self, Motion};
use guards::Guards;

/// By name, the sequences that define moves.
type Derivations = HashMap<String, Sequence>;

/// The moves in the order of the scope, with `None` for each that has or needs a mistake.
pub(super) fn evaluate(
    scope: &Scope,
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

    let mut needs = DiGraphMap::<usize, ()>::new();
    let mut sequences = Vec::new();
    let mut products = 0;
    for (index, (_, declared)) in scope.moves.values().enumerate() {
        let sequence = match &declared.body {
            Some(Motion::Sequence(terms)) if are_cycles(&terms.value, pieces, notation) => {
                let (name, cycles) = (declared.name.text(), excerpt(&terms.span.on_one_line()));
                mistakes.add(
                    Diagnostic::new(format!("the cycles of `{name}` belong in braces"))
                        .label(
                            &terms.span,
                            "after `=` comes a sequence of moves, and these are pieces",
                        )
                        .hint(format!("write `{name} {{ {cycles} }}`")),
                );
                None
            }
            Some(Motion::Sequence(terms)) => notation.sequence(&terms.value, mistakes),
            _ => None,
        };
        products += sequence.as_ref().map_or(0, Sequence::products);
        mistakes.keep(check_work(products, pieces.stickers(), &declared.name))?;
        needs.add_node(index);
        needs.extend(sequence.iter().flat_map(Sequence::written).map(|used| (index, used.base)));
        sequences.push(sequence);
    }

    let mut moves = vec![None; scope.moves.len()];
    for component in kosaraju_scc(&needs) {
        let index = component[0];
        if loops::is_loop(&needs, &component) {
            let mistake = loops::circular(&needs, &component, |index| &scope.moves[index].1.name);
            mistakes.add(mistake.hint("write one move of the loop with its cycles, in `{ … }`"));
            continue;
        }
        let (kind, declared) = &scope.moves[index];
        if let Some(Motion::Guarded(cases)) = &declared.body {
            let own = guards.get(declared.name.text()).map(Vec::as_slice);
            moves[index] = guards::declared(*kind, &declared.name, cases, own, pieces, mistakes);
            continue;
        }
        let geometry = scope.geometry.as_ref();
        let effect = match &declared.body {
            Some(Motion::Cut(number)) => {
                moves[index] = geometry.map(|geometry| geometry.make(*number, pieces));
                continue;
            }
            Some(Motion::Cycles(groups)) => {
                cycles::evaluate(*kind, groups, pieces, mistakes).map(|(perm, named)| Effect {
                    perm,
                    idle: named,
                    reflects: *kind == MoveKind::Mirror,
                })
            }
            Some(Motion::Faces(written)) => {
                faces::evaluate(*kind, written, (pieces, geometry), mistakes).map(
                    |(perm, reflects)| Effect { idle: vec![true; perm.degree()], perm, reflects },
                )
            }
            _ if needs.neighbors(index).any(|needed| moves[needed].is_none()) => None,
            _ => sequences[index].as_ref().map(|sequence| {
                sequence.evaluate(&mut Effects { moves: &moves, stickers: pieces.stickers() })
            }),
        };
        let made = effect.and_then(|e| mistakes.keep(e.into_move(*kind, &declared.name)));
        // Another name for a turn is the same turn in space.
        let spin = match sequences[index].as_ref().map(|sequence| &sequence.0[..]) {
            Some([Term::Power(power)]) => moves[power.base]
                .as_ref()
                .and_then(|base: &Move| Some(base.spin.as_ref()?.times(power.amount))),
            _ => None,
        };
        moves[index] = made.map(|made| Move { spin, ..made });
        if let Some(sequence) =
            sequences[index].as_ref().filter(|it| guards::is_guarded(it, &moves))
        {
            let unguarded = moves[index].take();
            let derived = unguarded.map(|it| guards::derived(it, &declared.name, sequence, &moves));
            moves[index] = derived.and_then(|it| mistakes.keep(it));
        }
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

/// What a sequence does, unless one of its moves has a mistake. That is `None` if a guard blocks it.
pub(super) fn perform(
    sequence: &Sequence,
    moves: &[Option<&Move>],
    stickers: usize,
) -> Option<Option<Perm>> {
    let is_sound = sequence.written().iter().all(|power| moves[power.base].is_some());
    is_sound.then(|| match guards::is_guarded(sequence, moves) {
        true => guards::from_solved(sequence, moves, stickers),
        false => Some(sequence.evaluate(&mut Effects { moves, stickers }).perm),
    })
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

/// What a definition comes to.
#[derive(Clone)]
struct Effect {
    perm: Perm,
    /// For each sticker that ends where it began, whether it is carried all the same, as a face
    /// turn carries its centre. Two carryings cancel: `R L' x'` turns no centre of R or L.
    idle: Vec<bool>,
    reflects: bool,
}

impl Effect {
    fn into_move(self, kind: MoveKind, name: &Span) -> Result<Move, Diagnostic> {
        let text = name.text();
        let (message, hint) = match (kind, self.reflects) {
            (MoveKind::Move, true) => (
                format!("the move `{text}` leaves the puzzle reflected"),
                "use a mirror in pairs: `[m: R]` is the mirror image of `R`",
            ),
            (MoveKind::Rotation, true) => (
                format!("the rotation `{text}` is a reflection"),
                "declare it as a `mirror`, or check its faces",
            ),
            (MoveKind::Mirror, false) => (
                format!("the mirror `{text}` is not a reflection"),
                "declare it as a `rotation`, or check its faces",
            ),
            _ => {
                let carried = self.idle.iter().enumerate().map(|(sticker, &idle)| {
                    idle || kind != MoveKind::Move || self.perm.image(sticker) != sticker
                });
                let carried = carried.collect();
                let cases = vec![Case::unguarded(self.perm)];
                return Ok(Move::new(text, kind, cases, carried));
            }
        };
        let label =
            if self.reflects { "turns clockwise into anticlockwise" } else { "keeps clockwise" };
        Err(Diagnostic::new(message).label(name, format!("this {label}")).hint(hint))
    }
}

struct Effects<'a, M> {
    moves: &'a [Option<M>],
    stickers: usize,
}

impl<M: Borrow<Move>> Algebra for Effects<'_, M> {
    type Value = Effect;

    fn identity(&mut self) -> Effect {
        let perm = Perm::identity(self.stickers);
        Effect { perm, idle: vec![false; self.stickers], reflects: false }
    }

    fn power(&mut self, power: Power) -> Effect {
        let base = self.moves[power.base].as_ref().expect("what is needed is evaluated first");
        let base: &Move = base.borrow();
        let perm = base.perm().power(power.amount);
        let idle = (0..self.stickers).map(|s| base.carried[s] && perm.image(s) == s).collect();
        Effect { perm, idle, reflects: base.kind == MoveKind::Mirror && power.amount % 2 != 0 }
    }

    fn then(&mut self, mut first: Effect, next: &Effect) -> Effect {
        for (sticker, idle) in first.idle.iter_mut().enumerate() {
            *idle ^= next.idle[first.perm.image(sticker)];
        }
        first.perm.append(&next.perm);
        first.reflects ^= next.reflects;
        first
    }

    fn inverse(&mut self, effect: &Effect) -> Effect {
        let idle = effect.perm.carry(&effect.idle);
        Effect { perm: effect.perm.inverse(), idle, reflects: effect.reflects }
    }
}
