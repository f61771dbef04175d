//! Minkwitz's method: a solution for any position that has one, from words in a stabiliser chain.
//!
//! With guards the group is that of the loops from one shape, and its words are very long. So beams
//! first solve as many pieces as they can. Where there is a graph, the solution is then shortened.

use std::sync::{Arc, Mutex};

use itertools::Itertools;
use num_traits::ToPrimitive;
use puzzlec_base::diagnostic::Diagnostic;
use puzzlec_base::error::{Error, ErrorKind, Result};
use puzzlec_group::{Chain, Intractable, Perm, Words};
use puzzlec_space::question::{Condition, Turn, TurnSet};
use puzzlec_space::{FramedPuzzle, GoalTest, Projection, ShapeState};

use super::call::Call;
use super::searcher::ShapeSearcher;
use super::shapes::{LoopWords, Strictness, shortened};
use super::targets::{Start, Target, Targets};

/// The most repeats of a one-way turn that may stand for its inverse.
const REPEATS: usize = 10_000;
/// Look-ups that the beams for a few more pieces may take.
const STAGE_LOOK_UPS: u64 = 3_000_000;

/// A target's tables of words. The first job that needs them makes them.
#[derive(Default)]
pub(super) struct WordTables {
    turns: Mutex<Option<Arc<TurnWords>>>,
    loops: Mutex<Option<Arc<LoopWords>>>,
}

/// Free moves and turns that solve a start, as they are made on the position that it stands for.
pub(super) fn last_resort(call: Call, targets: &Targets, start: &Start) -> Result<Vec<Perm>> {
    let Target { shapes, words, .. } = &targets.all[start.target];
    let trail = match (&targets.group, shapes) {
        (Some(group), _) => {
            let make =
                || TurnWords::new(call.puzzle, &targets.turns, group, &targets.goal_of(start).1);
            let moves = cached(&words.turns, make)?.solve(&start.position);
            let Some(searcher) = shapes else { return Ok(targets.restored(start, moves)) };
            let mut made = start.position.clone();
            let passed = moves.iter().map(|turn| {
                made.append(turn);
                searcher.locate(&made)
            });
            [searcher.locate(&start.position)].into_iter().chain(passed).collect()
        }
        (None, shapes) => {
            by_stages(call, shapes.as_ref().expect("a target has a searcher"), words, start)?
        }
    };
    let shapes = &shapes.as_ref().expect("a trail has its graph").shapes;
    Ok(targets.restored(start, shapes.turns(&start.position, &shortened(&shapes.graph, &trail))))
}

fn by_stages(
    call: Call,
    searcher: &ShapeSearcher,
    words: &WordTables,
    start: &Start,
) -> Result<Vec<ShapeState>> {
    let (ShapeSearcher { shapes, goal_set, layout, .. }, shape_state) =
        (searcher, searcher.locate(&start.position));
    let mut word = searcher
        .search(&shape_state, Strictness::Shortest, call.resources)
        .by_stages(STAGE_LOOK_UPS);
    call.unless_cancelled()?;
    let (graph, end) = (&shapes.graph, shapes.graph.after(&shape_state, &word));
    if !goal_set.is_met(&end) {
        let make = || {
            let loops = LoopWords::new(graph, call.puzzle.pieces(), goal_set, layout);
            call.unless_cancelled().and(loops.ok_or_else(too_long))
        };
        word.extend(cached(&words.loops, make)?.solve(graph, &end));
    }
    Ok(graph.trail(&shape_state, &word))
}

fn cached<T>(kept: &Mutex<Option<Arc<T>>>, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
    let mut kept = kept.lock().expect("no holder of the lock panics");
    let made = kept.take().map_or_else(|| make().map(Arc::new), Ok)?;
    Ok(kept.insert(made).clone())
}

/// Tables of words in the turns themselves.
struct TurnWords {
    words: Words,
    /// For each generator, a turn and how often it is made.
    spellings: Vec<(Perm, usize)>,
    /// A member that meets the goal, undone.
    undo_goal: Perm,
}

impl TurnWords {
    fn new(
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

    fn solve(&self, member: &Perm) -> Vec<Perm> {
        let word = self.words.undoing(&self.undo_goal.then(member)).into_iter();
        let runs = word.map(|at| &self.spellings[at]);
        runs.flat_map(|(turn, times)| std::iter::repeat_n(turn.clone(), *times)).collect()
    }
}

fn too_long() -> Error {
    let mistake =
        Diagnostic::new("there is a solution, but none was found of a length that can be written");
    Error::new(
        ErrorKind::TooLarge,
        mistake.hint("declare a `method`, or search on with `--optimal`"),
    )
}
