//! One task's surroundings, and the replay that turns moves into a solution of it.

use super::goal_test::GoalTest;
use super::listing::stops_sooner;
use super::request::Solution;
use super::targets::Targets;
use super::turn_writer::TurnWriter;
use crate::error::{Error, Result};
use crate::group::Perm;
use crate::search::Resources;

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
            ..Solution::default()
        }))
    }

    /// The solution that some moves make once they are cancelled, if they meet the goal.
    pub fn replayed(&self, moves: impl IntoIterator<Item = Perm>) -> Option<Solution> {
        let mut moves = self.writer.cancelled(moves);
        let made = then(self.position, &moves);
        let (ending, alternative) = self.ending(&made)?;
        moves.push(ending.clone());
        let (moves, length) = self.writer.write(&moves);
        Some(Solution { moves, length, alternative, ..Solution::default() })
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
    Error::internal("a solution does not solve its position")
}

fn then(start: &Perm, moves: &[Perm]) -> Perm {
    moves.iter().fold(start.clone(), |made, next| made.then(next))
}
