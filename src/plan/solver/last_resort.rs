//! A solution for any position that has one, through a stabiliser chain. It is long, but quick.

use itertools::Itertools;
use num_traits::ToPrimitive;

use super::goal_test::GoalTest;
use super::targets::{Start, Targets};
use crate::diagnostic::Diagnostic;
use crate::error::{Error, ErrorKind, Result};
use crate::group::{Perm, Words};
use crate::plan::setting::Setting;
use crate::puzzle::Turn;
use crate::space::Lens;

/// The most repeats of a one-way turn that may stand for its inverse.
const REPEATS: usize = 10_000;

/// Tables of words for one target.
pub(super) struct LastResort {
    words: Words,
    /// For each generator, a turn and how often it is made.
    spellings: Vec<(Perm, usize)>,
    /// A member that meets the goal, undone.
    undo_goal: Perm,
}

impl LastResort {
    pub fn new(setting: &Setting, targets: &Targets, target: usize) -> Result<Self> {
        let (goal, _) = targets.by_goal.get_index(target).expect("a start has its target");
        let turns = targets.turns.all().map(Turn::perm);
        let forwards = turns.clone().map(|turn| Some((turn.clone(), (turn.clone(), 1))));
        let backwards =
            turns.map(|turn| Some((turn.inverse(), (turn.clone(), turn.order().to_usize()? - 1))));
        let all: Vec<_> = forwards.chain(backwards).collect::<Option<_>>().ok_or_else(too_hard)?;
        let (generators, spellings): (Vec<_>, Vec<_>) =
            all.into_iter().unique_by(|(perm, _)| perm.clone()).unzip();
        if spellings.iter().any(|&(_, times)| times > REPEATS) {
            return Err(too_hard());
        }
        let at_home =
            GoalTest::new(setting, std::slice::from_ref(goal))?.met(setting.identity()).is_some();
        let met = if at_home {
            Some(setting.identity().clone())
        } else {
            setting.witness(goal, &targets.group)?
        };
        let lens = Lens::new(setting.pieces(), &[goal])?;
        let group = targets.group.rebased(lens.kinds(setting.pieces()).into_iter().flatten());
        let words = Words::new(&group, generators, |perm| at_home && lens.ignores(perm));
        Ok(Self {
            words: words.ok_or_else(too_hard)?,
            spellings,
            undo_goal: met.ok_or_else(too_hard)?.inverse(),
        })
    }

    pub fn solve(&self, targets: &Targets, start: &Start) -> Vec<Perm> {
        let (word, back) = (
            self.words.write(&self.undo_goal.then(&start.member)),
            targets.symmetries[start.by].inverse(),
        );
        let moves = self.words.inverse(&word).map(|at| &self.spellings[at]);
        moves.flat_map(|(turn, times)| std::iter::repeat_n(turn.conjugate(&back), *times)).collect()
    }
}

pub(super) fn too_hard() -> Error {
    let mistake = Diagnostic::new("no solution was found in good time, though there is one");
    Error::new(
        ErrorKind::TooLarge,
        mistake.hint("declare a `method`, or search on with `--optimal`"),
    )
}
