//! Writing a trail through a graph of shapes as the metric's turns.
//!
//! This is also the replay. Each turn is made on the position as it was given, and only where its
//! own guard allows it, with nothing that the search used.

use itertools::Itertools;

use crate::diagnostic::Diagnostic;
use crate::error::Result;
use crate::group::Perm;
use crate::plan::setting::Setting;
use crate::plan::solver::context::failed_replay;
use crate::plan::solver::goal_test::GoalTest;
use crate::plan::solver::listing::stops_sooner;
use crate::plan::solver::request::Solution;
use crate::plan::solver::turn_writer::spelled_free;
use crate::puzzle::{Case, Condition, Cost, Turn, TurnSet};
use crate::space::{ShapeGraph, Spelled, Spot};

pub(super) struct TurnWriter {
    /// Turns that cost nothing are among the free ones here.
    pub turns: TurnSet,
    /// All that free moves make, the identity first.
    pub free: Spelled,
    /// The greatest cost that divides those of all the turns.
    pub unit: Cost,
    /// What the definition requires wherever a sequence stops.
    required: GoalTest,
}

/// A solution, and how it went.
pub(super) struct Replay {
    pub solution: Solution,
    /// The position before each free move and each turn, and last the one that meets the goal.
    pub positions: Vec<Perm>,
    /// The index of each turn, and `None` for each free move.
    turns: Vec<Option<usize>>,
}

impl TurnWriter {
    pub fn new(setting: &Setting, turns: &TurnSet) -> Result<Self> {
        let puzzle = setting.puzzle;
        let (declared, turns) = (turns.free.len(), turns.with_costless_free());
        if let Some(turn) = turns.free.iter().find(|turn| turn.is_guarded()) {
            let name = puzzle.spell(&turn.powers);
            let message = format!(
                "the solver cannot use `{name}`, which costs nothing and is blocked at times"
            );
            return Err(Diagnostic::new(message).hint("give it a small cost").into());
        }
        let free = spelled_free(puzzle, &turns, declared)?;
        let required = GoalTest::new(setting, &[Condition::all(puzzle.requirements.clone())])?;
        Ok(Self { unit: Turn::unit(&turns.turns), free, turns, required })
    }

    /// The turns that take `position` along a trail, and then any free move that the goal needs.
    pub fn replay(
        &self,
        (position, goal_test): (&Perm, &GoalTest),
        (graph, trail): (&ShapeGraph, &[Spot]),
    ) -> Result<Replay> {
        let mut replay = Replay {
            solution: Solution::default(),
            positions: vec![position.clone()],
            turns: Vec::new(),
        };
        for wanted in trail.iter().map(|spot| graph.position(spot)) {
            let is_there = |made: &Perm| graph.merges.contains(&made.inverse_then(&wanted));
            if is_there(replay.end()) {
                continue;
            }
            let ways = self.free.iter().flat_map(|(free, word)| {
                let held = replay.end().then(free);
                let turns = self.turns.turns.iter().enumerate();
                let arrives = turns.filter_map(move |(at, turn)| {
                    let made = held.then(&turn.case_in(&held)?.perm);
                    is_there(&made).then_some((turn.cost, word.len(), at, made))
                });
                arrives.map(move |way| (way, free))
            });
            let way = ways.min_by_key(|((cost, length, ..), _)| (*cost, *length));
            let ((cost, _, turn, made), free) = way.ok_or_else(failed_replay)?;
            self.make_free(&mut replay, free);
            replay.solution.moves.extend(&self.turns.turns[turn].powers);
            replay.solution.length += cost;
            replay.positions.push(made);
            replay.turns.push(Some(turn));
        }
        let (ending, alternative) =
            self.ending(replay.end(), goal_test).ok_or_else(failed_replay)?;
        self.make_free(&mut replay, ending);
        replay.solution.alternative = alternative;
        Ok(replay)
    }

    fn make_free(&self, replay: &mut Replay, free: &Perm) {
        if !free.is_identity() {
            replay.solution.moves.extend(&self.free[free]);
            replay.positions.push(replay.end().then(free));
            replay.turns.push(None);
        }
    }

    /// A legal free move after which the goal holds, and the alternative that does.
    fn ending(&self, position: &Perm, goal_test: &GoalTest) -> Option<(&Perm, usize)> {
        self.free.keys().find_map(|free| {
            let end = position.then(free);
            let alternative = goal_test.met(&end)?;
            self.required.rotation(0, &end)?.is_identity().then_some((free, alternative))
        })
    }

    /// Whether the goal is met before the last turn, in any legal order of those that commute.
    pub fn overshoots(&self, replay: &Replay, goal_test: &GoalTest) -> bool {
        let last = replay.turns.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        let moves = replay.moves().take(last).collect_vec();
        let allows = |made: &Perm, at: usize| {
            let case = replay.turns[at].map(|turn| self.turns.turns[turn].case_in(made));
            case.is_none_or(|case| case.is_some_and(|Case { perm, .. }| *perm == moves[at]))
        };
        let meets = |made: &Perm| self.ending(made, goal_test).is_some();
        stops_sooner(&replay.positions[0], &moves, &meets, &allows)
    }
}

impl Replay {
    pub fn end(&self) -> &Perm {
        &self.positions[self.turns.len()]
    }

    fn moves(&self) -> impl Iterator<Item = Perm> {
        self.positions.iter().tuple_windows().map(|(before, after)| before.inverse_then(after))
    }

    /// The same for two solutions that differ only in the order of commuting turns.
    pub fn name(&self) -> Vec<Perm> {
        let mut sorted: Vec<Perm> = Vec::new();
        for next in self.moves() {
            let passed = sorted.iter().rev().take_while(|other| other.commutes_with(&next)).count();
            let place = (sorted.len() - passed..sorted.len()).find(|&at| sorted[at] > next);
            sorted.insert(place.unwrap_or(sorted.len()), next);
        }
        sorted
    }
}
