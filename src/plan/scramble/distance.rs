//! Keeping only the positions that are proven to be far enough from the goal.

use std::ops::ControlFlow;
use std::sync::Arc;

use itertools::Itertools;
use num_traits::ToPrimitive;
use puzzlec_base::error::Result;
use puzzlec_base::progress::Progress;
use puzzlec_group::Perm;
use puzzlec_solve::{Effort, Listing, Outcome, Solver, Task};

use crate::plan::solve::as_cost;
use crate::plan::solver::{MethodChoice, SolverLimits};
use crate::puzzle::{Condition, Puzzle, StudySpec, Turn};

pub(super) struct MinDistance<'a> {
    solver: Solver<'a>,
    goal: Arc<[Condition]>,
    /// The search for a solution that is too short.
    effort: Effort,
}

impl<'a> MinDistance<'a> {
    /// `None` if every position is at `least` so far.
    pub fn new(
        puzzle: &'a Puzzle,
        StudySpec { goal, frame, turns, .. }: &StudySpec,
        least: f64,
        limits: &SolverLimits,
    ) -> Result<Option<Self>> {
        as_cost(least, turns)?;
        // Every length is a whole number of these.
        let unit = Turn::unit(&turns.turns).to_f64().expect("a cost is a small fraction");
        let too_short = ((least / unit - 1e-3).ceil() - 1.0) * unit;
        if too_short < 0.0 {
            return Ok(None);
        }
        let max_length = Some(as_cost(too_short, turns)?);
        Ok(Some(Self {
            solver: limits.solver(puzzle, frame, turns, MethodChoice::None)?,
            goal: puzzle.alternatives(goal, frame).into_iter().map(|(_, it)| it).collect(),
            effort: Effort::Optimal(Listing { max_length, count: Some(1), ..Listing::default() }),
        }))
    }

    /// For each position, whether it is far enough.
    pub fn holds(&mut self, positions: Vec<Perm>, progress: &dyn Progress) -> Result<Vec<bool>> {
        let tasks = positions.into_iter().map(|it| Task::new(it, self.goal.clone())).collect_vec();
        let mut verdicts = Vec::new();
        self.solver.solve(&tasks, &self.effort, progress, &mut |_, outcome| {
            verdicts.push(outcome.map(|it| matches!(it, Outcome::TooLong | Outcome::Unreachable)));
            ControlFlow::Continue(())
        })?;
        verdicts.into_iter().collect()
    }
}
