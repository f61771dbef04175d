//! The tables of words that Minkwitz's method reads, each made when it is first needed.

use std::sync::{Arc, Mutex};

use itertools::Itertools;
use num_traits::ToPrimitive;
use puzzlec_base::diagnostic::Diagnostic;
use puzzlec_base::error::{Error, ErrorKind, Result};
use puzzlec_base::option::option;
use puzzlec_group::{Chain, Intractable, Perm, Words};
use puzzlec_space::question::{Condition, Turn, TurnSet};
use puzzlec_space::{FramedPuzzle, GoalTest, Projection};

use super::shapes::LoopWords;

/// The most repeats of a one-way turn that may stand for its inverse.
const REPEATS: usize = 10_000;

/// A target's tables of words. The first job that needs them makes them.
#[derive(Default)]
pub(super) struct WordTables {
    pub turns: Mutex<Option<Arc<TurnWords>>>,
    pub loops: Mutex<Option<Arc<LoopWords>>>,
}

pub(super) fn cached<T>(
    kept: &Mutex<Option<Arc<T>>>,
    make: impl FnOnce() -> Result<T>,
) -> Result<Arc<T>> {
    let mut kept = kept.lock().expect("no holder of the lock panics");
    let made = kept.take().map_or_else(|| make().map(Arc::new), Ok)?;
    Ok(kept.insert(made).clone())
}

/// Tables of words in the turns themselves.
pub(super) struct TurnWords {
    words: Words,
    /// For each generator, a turn and how often it is made.
    spellings: Vec<(Perm, usize)>,
    /// A member that meets the goal, undone.
    undo_goal: Perm,
}

impl TurnWords {
    pub fn new(
        puzzle: &FramedPuzzle,
        turns: &TurnSet,
        group: &Chain,
        goal: &Condition,
    ) -> Result<Self> {
        let turns = turns.all().map(Turn::perm);
        let forwards = turns.clone().map(|turn| (turn.clone(), (turn.clone(), 1)));
        let repeats = |turn: &Perm| turn.order().to_usize().map_or(usize::MAX, |order| order - 1);
        let backwards = turns.map(|turn| (turn.inverse(), (turn.clone(), repeats(turn))));
        let (generators, spellings): (Vec<_>, Vec<_>) =
            forwards.chain(backwards).unique_by(|(perm, _)| perm.clone()).unzip();
        if spellings.iter().any(|&(_, times)| times > REPEATS) {
            return Err(too_long());
        }
        let (pieces, identity) = (puzzle.pieces(), puzzle.identity());
        let at_home = GoalTest::new(puzzle, std::slice::from_ref(goal))?.met(identity).is_some();
        let met = if at_home { Some(identity.clone()) } else { puzzle.witness(goal, group)? };
        let projection = Projection::new(pieces, &[goal])?;
        let (base, negligible) =
            (projection.kinds(pieces).concat(), |it: &Perm| at_home && projection.ignores(it));
        let words = match Words::new(group, base, generators, negligible, pieces.budget()) {
            Err(Intractable::Search) => return Err(too_long()),
            words => pieces.check(words)?,
        };
        Ok(Self { words, spellings, undo_goal: met.ok_or_else(too_long)?.inverse() })
    }

    pub fn solve(&self, member: &Perm) -> Vec<Perm> {
        let word = self.words.undoing(&self.undo_goal.then(member)).into_iter();
        let runs = word.map(|at| &self.spellings[at]);
        runs.flat_map(|(turn, times)| std::iter::repeat_n(turn.clone(), *times)).collect()
    }
}

pub(super) fn too_long() -> Error {
    let mistake =
        Diagnostic::new("there is a solution, but none was found of a length that can be written");
    Error::new(
        ErrorKind::TooLarge,
        mistake.hint(format!("declare a `method`, or search on with `{}`", option("optimal"))),
    )
}
