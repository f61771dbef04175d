//! One task's surroundings, and the replay that turns moves into a solution of it.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::goal_test::GoalTest;
use super::request::{Detour, Solution};
use super::targets::Targets;
use super::turn_writer::TurnWriter;
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::group::Perm;
use crate::search::Resources;

/// Moves, in all the ways of stopping a solution early, that are looked at. Only very long
/// solutions, or those whose turns mostly commute, have more.
const SHORTCUTS: usize = 1 << 17;

/// What a search for one task reads.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub position: &'a Perm,
    pub goal_test: &'a GoalTest,
    pub targets: &'a Targets,
    pub writer: &'a TurnWriter,
    pub resources: Resources<'a>,
    /// Whether the answer must not depend on threads.
    pub repeatable: bool,
}

impl<'a> Context<'a> {
    /// The solution that an optimal search has found. `None` if it `may_overshoot`, and does meet
    /// the goal before its end.
    pub fn listed(
        &self,
        [moves, on_inverse]: [Vec<Perm>; 2],
        may_overshoot: bool,
    ) -> Result<Option<Solution>> {
        let (mut moves, on_inverse) = (self.writer.ordered(moves), self.writer.ordered(on_inverse));
        let inverse = self.position.inverse();
        let start = then(&inverse, &on_inverse).inverse();
        let (ending, alternative) = self.ending(&then(&start, &moves)).ok_or_else(failed_replay)?;
        let meets = |made: &Perm| self.ending(made).is_some();
        let meets_after = |made: &Perm| meets(&then(&made.inverse(), &moves));
        if may_overshoot
            && (stops_sooner(&start, &moves, &meets, &|_, _| true)
                || stops_sooner(&inverse, &on_inverse, &meets_after, &|_, _| true))
        {
            return Ok(None);
        }
        moves.push(ending.clone());
        let [(moves, length), (on_inverse, more)] =
            [moves, on_inverse].map(|side| self.writer.write(&side));
        Ok(Some(Solution {
            moves,
            on_inverse,
            length: length + more,
            alternative,
            phases: Vec::new(),
            detour: Detour::default(),
        }))
    }

    /// The solution that some moves make once they are cancelled, if they meet the goal.
    pub fn replayed(&self, moves: impl IntoIterator<Item = Perm>) -> Option<Solution> {
        let mut moves = self.writer.cancelled(moves);
        let made = then(self.position, &moves);
        let (ending, alternative) = self.ending(&made)?;
        moves.push(ending.clone());
        let (moves, length) = self.writer.write(&moves);
        Some(Solution {
            moves,
            on_inverse: Vec::new(),
            length,
            alternative,
            phases: Vec::new(),
            detour: Detour::default(),
        })
    }

    /// A free move after which the goal holds, and the alternative that does.
    fn ending(&self, position: &Perm) -> Option<(&'a Perm, usize)> {
        self.writer
            .free
            .keys()
            .find_map(|free| Some((free, self.goal_test.met(&position.then(free))?)))
    }
}

pub(super) fn failed_replay() -> Error {
    let fault = Diagnostic::new("a solution failed its replay, so no answer can be trusted");
    fault.hint("this is a fault in puzzlec").into()
}

/// Whether the goal is met before the end, in any order of the moves that commute. A move, given by
/// its index, is made only in a position that `allows` it.
pub(super) fn stops_sooner(
    start: &Perm,
    moves: &[Perm],
    meets: &dyn Fn(&Perm) -> bool,
    allows: &dyn Fn(&Perm, usize) -> bool,
) -> bool {
    let mut seen = FxHashSet::default();
    let mut pending = vec![(start.clone(), (0..moves.len()).collect_vec())];
    while let Some((made, left)) = pending.pop().filter(|_| seen.len() * moves.len() < SHORTCUTS) {
        if !left.is_empty() && meets(&made) {
            return true;
        }
        for (at, &next) in left.iter().enumerate() {
            let rest = || [&left[..at], &left[at + 1..]].concat();
            let passes = |&other: &usize| {
                moves[other] != moves[next] && moves[other].commutes_with(&moves[next])
            };
            if left[..at].iter().all(passes) && allows(&made, next) && seen.insert(rest()) {
                pending.push((made.then(&moves[next]), rest()));
            }
        }
    }
    false
}

fn then(start: &Perm, moves: &[Perm]) -> Perm {
    moves.iter().fold(start.clone(), |made, next| made.then(next))
}
