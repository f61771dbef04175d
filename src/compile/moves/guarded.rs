//! Moves that are written as guarded cases.

use std::collections::HashMap;

use itertools::Itertools;
use puzzlec_base::{Diagnostic, Mistakes, Span, all, mistake};

use super::cycles;
use crate::compile::pieces::Pieces;
use crate::puzzle::{Case, Cases, Guard, Move, MoveKind, limits};
use crate::syntax::tree::GuardedCase;

/// For each move with `when`, by its name: the guards that each written case comes to.
pub(in crate::compile) type Guards = HashMap<String, Vec<Vec<Guard>>>;

/// A move that is written as cases. In a draft, which has no `guards`, all of them always apply.
pub(super) fn declared(
    kind: MoveKind,
    name: &Span,
    written: &[GuardedCase],
    guards: Option<&[Vec<Guard>]>,
    pieces: &Pieces,
    mistakes: &mut Mistakes,
) -> Option<Move> {
    if kind != MoveKind::Move {
        mistakes.add(
            Diagnostic::new("a rotation or a mirror cannot have a guard")
                .label(&written[0].when.span, "nothing blocks turning the whole puzzle")
                .hint("declare it as a `move`"),
        );
        return None;
    }
    let count = guards.map_or(written.len(), |guards| guards.iter().map(Vec::len).sum());
    if count.max(written.len()) > limits::cases(pieces.stickers()) {
        mistakes.add(Cases::too_many(name.text(), pieces.stickers()).label(name, "declared here"));
        return None;
    }
    let effects =
        all(written.iter().map(|it| cycles::evaluate(kind, &it.cycles, pieces, mistakes)))?;
    let carries = |sticker: usize| effects.iter().any(|(_, named)| named[sticker]);
    let carried = (0..pieces.stickers()).map(carries).collect();
    let perms = effects.into_iter().map(|(perm, _)| perm);
    let cases = match guards {
        None => perms.take(1).map(Case::unguarded).collect_vec(),
        Some(guards) => {
            let each = perms.zip(guards).flat_map(|(perm, guards)| {
                guards.iter().map(move |guard| Case { guard: guard.clone(), perm: perm.clone() })
            });
            each.collect()
        }
    };
    mistakes.keep(with_cases(Move::new(name.text(), kind, cases, carried), name))
}

pub(super) fn with_cases(declared: Move, name: &Span) -> Result<Move, Diagnostic> {
    if !declared.cases.is_empty() {
        return Ok(declared);
    }
    Err(mistake!("the move `{}` is always blocked", declared.name)
        .label(name, "no position meets its guards"))
}
