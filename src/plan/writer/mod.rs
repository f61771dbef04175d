//! Writing positions as short sequences that make them from solved.
//!
//! A solution of a position's inverse makes that position, and keeps to one-way turns. But where
//! pieces are alike it may swap the wrong ones, and where turns have guards it may not be legal. There
//! the position itself is solved, with each turn reversed, and the solution is read backwards.

mod cases;

pub(super) use cases::{Route, sequences};

use std::ops::ControlFlow;
use std::sync::Arc;

use itertools::Itertools;
use puzzlec_base::error::Result;
use puzzlec_base::progress::Progress;
use puzzlec_group::{Chain, Perm, Point};
use puzzlec_solve::{Effort, Outcome, Solver, Task};
use puzzlec_space::{Spelled, shape_colours};

use super::framed::FramedDefinition;
use super::solver::{MethodChoice, SolverLimits};
use crate::puzzle::{Case, Condition, Frame, Power, Puzzle, Sequence, Turn, TurnSet, undone};

pub(super) struct Writer<'a> {
    pub puzzle: &'a Puzzle,
    method: MethodChoice<'a>,
    frame: Frame,
    turns: TurnSet,
    solved: Arc<[Condition]>,
    backwards: bool,
    /// The rotations in which a solution that is read backwards may end.
    grips: Spelled,
}

impl<'a> Writer<'a> {
    /// `group` is that of the `turns`. Unless `keep_grip`, a sequence may leave the puzzle held in
    /// another way, where that makes no difference to a solver.
    pub fn new(
        framed: &FramedDefinition<'a>,
        turns: &TurnSet,
        group: &Chain,
        keep_grip: bool,
    ) -> Self {
        let puzzle = framed.puzzle;
        let backwards = !puzzle.colours.iter().all_unique();
        let mut grips = framed.rotations[1..].iter().filter(|by| group.contains(by));
        let changes = |by: &Perm| !turns.is_closed_under(|turn| turn.conjugate(by));
        let reverses = backwards && !turns.is_closed_under(Perm::inverse);
        let fixed = match backwards {
            true => {
                let is_plain = !keep_grip && !reverses && turns.free.is_empty();
                !is_plain || framed.rotations.iter().any(changes)
            }
            false => grips.any(|by| keep_grip || changes(by)),
        };

        // A method's phases would be given the turns as they are declared, and not reversed.
        let (method, turns) = match reverses {
            true => (MethodChoice::None, reversed(turns)),
            false => (MethodChoice::First, turns.clone()),
        };
        let everything = (0..puzzle.colours.len()).map(|sticker| sticker as Point).collect_vec();
        Self {
            frame: if fixed { Frame::Fixed } else { puzzle.frame.clone() },
            solved: [puzzle.solved_condition(&everything)].into(),
            grips: puzzle.spelled_rotations(backwards && !fixed && puzzle.frame != Frame::Fixed),
            puzzle,
            method,
            turns,
            backwards,
        }
    }

    /// A writer for turns with guards. Its sequences make what `colours` and the guards tell apart.
    pub fn guarded(puzzle: &'a Puzzle, turns: &TurnSet, colours: &[Point]) -> Self {
        let shapes =
            shape_colours(&puzzle.pieces(), turns.turns.iter().flat_map(|turn| &turn.cases));
        let alike = (0..colours.len()).map(|at| ((colours[at], shapes[at]), at as Point));
        let at_home = |stickers: Vec<Point>| {
            let (least, most) = (stickers.len(), stickers.len());
            Condition::Count { places: stickers.clone(), stickers, least, most }
        };
        Self {
            puzzle,
            method: MethodChoice::First,
            frame: Frame::Fixed,
            turns: reversed(turns),
            solved: [Condition::all(alike.into_group_map().into_values().map(at_home))].into(),
            backwards: true,
            grips: puzzle.spelled_rotations(false),
        }
    }

    pub fn solver(&self, limits: SolverLimits) -> Result<Solver<'a>> {
        // A method finds other sequences without its symmetries, and a seed must give one list.
        let limits = SolverLimits { repeatable: true, no_symmetry: false, ..limits };
        limits.solver(self.puzzle, &self.frame, &self.turns, self.method)
    }

    /// Hands `reader` each position's sequence in order, or `None` if the turns cannot make it.
    /// For a position that has a seed, it is any of the sequences that are as good.
    pub fn write(
        &self,
        solver: &mut Solver,
        positions: &[Perm],
        seeds: &[u64],
        progress: &dyn Progress,
        mut reader: impl FnMut(Option<Vec<Power>>) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        let task = |(at, position): (usize, &Perm)| {
            let position = if self.backwards { position.clone() } else { position.inverse() };
            Task { seed: seeds.get(at).copied(), ..Task::new(position, self.solved.clone()) }
        };
        let tasks = positions.iter().enumerate().map(task).collect_vec();
        let effort = Effort::Short { max_length: None, time: None };
        let mut flow = Ok(ControlFlow::Continue(()));
        solver.solve(&tasks, &effort, progress, &mut |at, outcome| {
            flow = outcome.map(|outcome| match outcome {
                Outcome::Solved { solutions, .. } if self.backwards => {
                    reader(Some(self.read_backwards(&positions[at], &solutions[0].moves)))
                }
                Outcome::Solved { mut solutions, .. } => reader(Some(solutions.remove(0).moves)),
                _ => reader(None),
            });
            *flow.as_ref().unwrap_or(&ControlFlow::Break(()))
        })?;
        flow
    }

    /// Undone, a solution makes its position from the grip that it ends in. So its moves are turned
    /// to start from the usual one.
    fn read_backwards(&self, position: &Perm, solution: &[Power]) -> Vec<Power> {
        let (puzzle, moves) = (self.puzzle, undone(solution));
        if self.grips.len() == 1 {
            return moves;
        }
        let end = position.then(&puzzle.perform(&Sequence::of(solution)));
        let by = self.grips.keys().find(|by| end.then(by).carry(&puzzle.colours) == puzzle.colours);
        let by = by.expect("a solution ends solved in some grip");
        let turned = |power: Power| {
            let perm = puzzle.perm_of(power).conjugate(by);
            let turn = self.turns.turns.iter().find(|turn| *turn.perm() == perm);
            let known = turn.map(|turn| &turn.powers).or(self.grips.get(&perm)).cloned();
            let setup = &self.grips[by];
            known.unwrap_or_else(|| [undone(setup), vec![power], setup.clone()].concat())
        };
        moves.into_iter().flat_map(turned).collect()
    }
}

fn reversed(turns: &TurnSet) -> TurnSet {
    let reverse = |turn: &Turn| Turn {
        powers: undone(&turn.powers),
        cases: turn.cases.iter().map(Case::inverse).collect(),
        cost: turn.cost,
    };
    TurnSet { turns: turns.turns.iter().map(reverse).collect(), ..turns.clone() }
}
