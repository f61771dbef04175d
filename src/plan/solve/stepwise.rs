//! Solving by a method as a person would: each phase in turn, as shortly as it can be done.

use std::ops::ControlFlow;
use std::sync::Arc;

use itertools::Itertools;

use crate::error::Result;
use crate::group::Perm;
use crate::plan::setting::Setting;
use crate::plan::solver::{Effort, Listing, Means, Outcome, Solution, Solver, Stage, Task};
use crate::progress::Progress;
use crate::puzzle::{Condition, Cost, Goal, GoalKind, Method, Power, Sequence, TurnSet};
use crate::space::{Judge, Lens, Spelled};

pub(super) struct Stepwise<'a> {
    setting: &'a Setting<'a>,
    phases: Vec<Phase<'a>>,
    grips: Spelled,
}

struct Phase<'a> {
    stop: &'a Goal,
    alternatives: Arc<[Condition]>,
    solver: Solver<'a>,
}

impl<'a> Stepwise<'a> {
    /// `turns` are those of each phase. The phases share the memory evenly.
    pub fn new(
        setting: &'a Setting<'a>,
        (method, turns): (&'a Method, &'a [TurnSet]),
        means: Means,
        progress: &'a dyn Progress,
    ) -> Result<Self> {
        let puzzle = setting.puzzle;
        puzzle.check_method(method)?;
        let means = Means { memory: Some(setting.pieces().memory / turns.len() as u64), ..means };
        let phase = |(stop, turns)| {
            let alternatives = puzzle.alternatives(stop, &puzzle.frame);
            Ok(Phase {
                stop,
                alternatives: alternatives.into_iter().map(|(_, condition)| condition).collect(),
                solver: Solver::new((puzzle, &puzzle.frame, turns), means.clone(), progress)?,
            })
        };
        let phases = method.phases.iter().zip(turns).map(phase).collect::<Result<_>>()?;
        Ok(Self { setting, phases, grips: setting.grips() })
    }

    /// The phases' solutions end to end. Nothing is cancelled between them.
    pub fn solve(&mut self, task: &Task) -> Result<Outcome> {
        // With the last length searched to its end, every run takes the same way.
        let listing = Listing {
            count: Some(1),
            slack: Some(Cost::ZERO),
            exhaustive: true,
            ..Listing::default()
        };
        let (effort, mut position) = (Effort::Optimal(listing), task.position.clone());
        let (mut stages, mut last, count) = (Vec::new(), None, self.phases.len());
        for at in 0..count {
            let mut moves = self.regrip(at, &position)?;
            position = self.setting.puzzle.play_from(position, &Sequence::of(&moves))?;
            let Phase { stop, alternatives, solver } = &mut self.phases[at];
            let alternatives = if at + 1 == count { &task.alternatives } else { &*alternatives };
            let step = Task { position: position.clone(), alternatives: alternatives.clone() };
            let mut outcome = None;
            solver.solve(&[step], &effort, &mut |_, found| {
                outcome = Some(found);
                ControlFlow::Continue(())
            })?;
            let solution = match outcome.expect("every task is answered")? {
                Outcome::Solved { mut solutions, .. } => solutions.swap_remove(0),
                failure => return Ok(failure),
            };
            position = self.setting.puzzle.play_from(position, &Sequence::of(&solution.moves))?;
            moves.extend(&solution.moves);
            stages.push(Stage { goal: stop.span.on_one_line(), moves, length: solution.length });
            last = Some(solution);
        }
        let solution = Solution {
            moves: stages.iter().flat_map(|stage| &stage.moves).copied().collect_vec(),
            length: stages.iter().map(|stage| stage.length).sum(),
            phases: stages,
            ..last.expect("a method has a phase")
        };
        Ok(Outcome::Solved { solutions: vec![solution], shortest: count == 1 })
    }

    /// The rotation that a phase starts with. After a subgroup, its moves work in only some grips.
    fn regrip(&self, phase: usize, position: &Perm) -> Result<Vec<Power>> {
        let before = self.phases[..phase].last().map(|phase| phase.stop);
        let Some(stop) = before.filter(|stop| matches!(stop.kind, GoalKind::Subgroup(_))) else {
            return Ok(Vec::new());
        };
        let met = self.setting.framed(stop);
        let lens = Lens::new(self.setting.pieces(), &[&met])?;
        let judge = Judge::exact(&lens);
        let grip = self.grips.iter().find(|(by, _)| judge.holds(&met, &position.then(by)));
        Ok(grip.map(|(_, written)| written.clone()).unwrap_or_default())
    }
}
