//! Which method a solver follows, and the ways of putting a position to it.

use bytesize::ByteSize;
use itertools::Itertools;
use num_bigint::BigUint;
use num_traits::ToPrimitive;
use rustc_hash::FxHashMap;

use super::goal_test::GoalTest;
use super::multiphase::Variant;
use super::phases::{PhasePlan, PhaseSpec};
use super::request::Task;
use super::subgroup_chain::subgroup_chain;
use super::targets::Targets;
use super::turn_writer::TurnWriter;
use crate::diagnostic::Diagnostic;
use crate::error::{Error, ErrorKind, Result};
use crate::group::Perm;
use crate::plan::phases::{phase_size, phase_title};
use crate::plan::setting::Setting;
use crate::puzzle::{Condition, Goal, Method, Metric, TurnSet};

/// A phase with more cases than this, for each byte of its tables and each symmetry, takes too long.
const CASES_FOR_A_BYTE: f64 = 1e5;

pub(super) struct Methods<'a> {
    turns: &'a TurnSet,
    reduces: bool,
    memory: u64,
    named: Option<&'a Method>,
    /// `None` until a task needs phases, and then `Some(None)` if no method suits.
    plan: Option<Option<PhasePlan>>,
    /// The last stop of the method that is named, or else of the definition's first.
    end: Option<Option<Condition>>,
    /// For each target, the symmetries that take its goal to the last stop: one for each axis.
    axes: FxHashMap<usize, Vec<Perm>>,
}

impl<'a> Methods<'a> {
    pub fn new(turns: &'a TurnSet, reduces: bool, memory: u64) -> Self {
        Self {
            turns,
            reduces,
            memory,
            named: None,
            plan: None,
            end: None,
            axes: FxHashMap::default(),
        }
    }

    pub fn plan(&self) -> Option<&PhasePlan> {
        self.plan.as_ref()?.as_ref()
    }

    pub fn plan_mut(&mut self) -> Option<&mut PhasePlan> {
        self.plan.as_mut()?.as_mut()
    }

    pub fn forget_targets(&mut self) {
        self.axes.clear();
    }

    /// Follows this method from now on.
    pub fn choose(
        &mut self,
        setting: &Setting,
        writer: &TurnWriter,
        method: &'a Method,
    ) -> Result<()> {
        if self.named.is_none_or(|named| named.name != method.name) {
            let plan = Some(Some(self.lay_out(setting, writer, method)?));
            *self = Self {
                named: Some(method),
                plan,
                ..Self::new(self.turns, self.reduces, self.memory)
            };
        }
        Ok(())
    }

    fn lay_out(
        &self,
        setting: &Setting,
        writer: &TurnWriter,
        method: &Method,
    ) -> Result<PhasePlan> {
        let puzzle = setting.puzzle;
        puzzle.check_method(method)?;
        let phase = |(at, stop): (usize, &Goal)| {
            let name = stop.span.on_one_line();
            Ok(PhaseSpec {
                turns: puzzle.phase_turns(method, at, self.turns)?,
                stop: setting.framed(stop),
                name,
            })
        };
        let phases = method.phases.iter().enumerate().map(phase).collect::<Result<_>>()?;
        let plan = PhasePlan::new(setting, writer, phases, self.reduces)?;
        for (at, (phase, stop)) in plan.phases.iter().zip(&method.phases).enumerate() {
            let problem = &phase.target().problem;
            let need = |cases: &BigUint| {
                cases.to_f64().unwrap_or(f64::MAX)
                    / CASES_FOR_A_BYTE
                    / problem.symmetries.len() as f64
            };
            let mut cases = problem.space.positions();
            // A problem has all that its moves reach, which can be far more than the last stop leaves.
            if need(&cases) > self.memory as f64 && at > 0 {
                cases = phase_size(setting, &puzzle.phase_inquiry(method, at, self.turns)?)
                    .unwrap_or(cases);
            }
            if need(&cases) > self.memory as f64 {
                let (title, limit) = (phase_title(method, at, Some(cases)), ByteSize(self.memory));
                let mistake = Diagnostic::new(format!(
                    "{title} is too large to search with {limit} of tables"
                ))
                .label(&stop.span, "the phase that ends here")
                .hint("add a stop, or allow more with `--memory`");
                return Err(Error::new(ErrorKind::TooLarge, mistake));
            }
        }
        Ok(plan)
    }

    /// A method of its own for a task's first goal that can be reached, if it can find one.
    fn find(
        &self,
        setting: &Setting,
        writer: &TurnWriter,
        targets: &mut Targets,
        task: &Task,
    ) -> Option<PhasePlan> {
        let start = task
            .alternatives
            .iter()
            .find_map(|goal| targets.enter(setting, &task.position, goal).ok()?)?;
        let (goal, _) = targets.by_goal.get_index(start.target)?;
        GoalTest::new(setting, std::slice::from_ref(goal)).ok()?.met(setting.identity())?;
        let specs = subgroup_chain(setting, writer, &targets.turns, goal).ok()??;
        PhasePlan::new(setting, writer, specs, self.reduces).ok()
    }

    /// Whether a method is sure to be at hand: it is named, or its moves are the metric's own.
    pub fn is_ready_for(&mut self, setting: &Setting, alternatives: &[Condition]) -> bool {
        let own = |metric: &Metric| metric.lists(self.turns);
        (self.named.is_some() || setting.puzzle.metrics.iter().any(own))
            && self.is_declared_for(setting, alternatives)
    }

    /// Whether the definition has a method for this goal.
    fn is_declared_for(&mut self, setting: &Setting, alternatives: &[Condition]) -> bool {
        let method = self.named.or(setting.puzzle.methods.first());
        let end = self.end.get_or_insert_with(|| Some(setting.framed(method?.phases.last()?)));
        self.named.is_some() || end.as_slice() == alternatives
    }

    /// The ways to put a task to the method. There are none if no method leads to its goal.
    pub fn variants(
        &mut self,
        (setting, writer): (&Setting, &TurnWriter),
        targets: &mut Targets,
        task: &Task,
        named: bool,
    ) -> Result<Vec<Variant>> {
        if self.plan.is_none() {
            let first = setting
                .puzzle
                .methods
                .first()
                .filter(|_| self.is_declared_for(setting, &task.alternatives));
            let declared = first.and_then(|method| self.lay_out(setting, writer, method).ok());
            self.plan = Some(declared.or_else(|| self.find(setting, writer, targets, task)));
        }
        let Some(Some(plan)) = &self.plan else { return Ok(Vec::new()) };
        let (first, last) = (&plan.stops[0], &plan.stops[plan.stops.len() - 1]);
        let goals = if named {
            vec![Condition::any(task.alternatives.to_vec())]
        } else {
            task.alternatives.to_vec()
        };
        let mut variants = Vec::new();
        for goal in &goals {
            let Some(start) = targets.enter(setting, &task.position, goal)? else { continue };
            let (goal, target) =
                targets.by_goal.get_index(start.target).expect("a start has its target");
            let axes = self.axes.entry(start.target).or_insert_with(|| {
                let axes = |symmetries: &[Perm]| {
                    let leading = symmetries.iter().filter(|by| goal.mapped(by, by) == *last);
                    let axis = |by: &&Perm| first.mapped(&by.inverse(), &by.inverse());
                    leading.unique_by(axis).cloned().collect_vec()
                };
                match axes(&targets.symmetries) {
                    declared if declared.len() != 1 => declared,
                    declared => {
                        axes(&[declared, setting.colour_symmetries(&targets.turns)].concat())
                    }
                }
            });
            for by in &*axes {
                let (member, by) =
                    (start.member.conjugate(by), targets.symmetries[start.by].then(by));
                let inverse = target.problem.invertible.then(|| Variant {
                    start: member.inverse(),
                    by: by.clone(),
                    inverse: true,
                });
                variants.push(Variant { start: member, by, inverse: false });
                variants.extend(inverse);
            }
        }
        match self.named.filter(|_| named && variants.is_empty()) {
            Some(method) => Err(leads_elsewhere(method)),
            None => Ok(variants),
        }
    }
}

pub(super) fn leads_elsewhere(method: &Method) -> Error {
    let stop = &method.phases.last().expect("a method has a stop").span;
    Diagnostic::new("this method does not lead to the goal from this position")
        .label(stop, "it ends here")
        .hint("leave out `--method` or `--goal`")
        .into()
}
