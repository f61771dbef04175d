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
use puzzlec_space::shape_colours;

use super::framed::FramedDefinition;
use super::solver::{MethodChoice, SolverLimits};
use crate::puzzle::{Case, Condition, Frame, Power, Puzzle, Turn, TurnSet, undone};

pub(super) struct Writer<'a> {
    pub puzzle: &'a Puzzle,
    method: MethodChoice<'a>,
    frame: Frame,
    turns: TurnSet,
    solved: Arc<[Condition]>,
    backwards: bool,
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
        let fixed = backwards
            || grips.any(|by| keep_grip || !turns.is_closed_under(|turn| turn.conjugate(by)));
        let reverses = backwards && !turns.is_closed_under(Perm::inverse);

        // A method's phases would be given the turns as they are declared, and not reversed.
        let (method, turns) = match reverses {
            true => (MethodChoice::None, reversed(turns)),
            false => (MethodChoice::First, turns.clone()),
        };
        let everything = (0..puzzle.colours.len()).map(|sticker| sticker as Point).collect_vec();
        Self {
            frame: if fixed { Frame::Fixed } else { puzzle.frame.clone() },
            solved: [puzzle.solved_condition(&everything)].into(),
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
        }
    }

    pub fn solver(&self, limits: SolverLimits) -> Result<Solver<'a>> {
        // A method finds other sequences without its symmetries, and a seed must give one list.
        let limits = SolverLimits { repeatable: true, no_symmetry: false, ..limits };
        limits.solver(self.puzzle, &self.frame, &self.turns, self.method)
    }

    /// Hands `reader` each position's sequence in order, or `None` if the turns cannot make it.
    /// With a seed, it is any of the sequences that are as good. Each position takes the next seed.
    pub fn write(
        &self,
        solver: &mut Solver,
        positions: &[Perm],
        seed: Option<u64>,
        progress: &dyn Progress,
        mut reader: impl FnMut(Option<Vec<Power>>) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        let task = |(position, at): (&Perm, u64)| {
            let position = if self.backwards { position.clone() } else { position.inverse() };
            let seed = seed.map(|seed| seed.wrapping_add(at));
            Task { seed, ..Task::new(position, self.solved.clone()) }
        };
        let tasks = positions.iter().zip(0..).map(task).collect_vec();
        let effort = Effort::Short { max_length: None, time: None };
        let mut flow = Ok(ControlFlow::Continue(()));
        solver.solve(&tasks, &effort, progress, &mut |_, outcome| {
            flow = outcome.map(|outcome| match outcome {
                Outcome::Solved { solutions, .. } if self.backwards => {
                    reader(Some(undone(&solutions[0].moves)))
                }
                Outcome::Solved { mut solutions, .. } => reader(Some(solutions.remove(0).moves)),
                _ => reader(None),
            });
            *flow.as_ref().unwrap_or(&ControlFlow::Break(()))
        })?;
        flow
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
