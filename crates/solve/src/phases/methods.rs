//! Which method a solver follows, and the ways of putting a position to it.

use std::fmt::Display;

use itertools::Itertools;
use puzzlec_base::{Result, option};
use puzzlec_group::{Perm, numbered};
use puzzlec_space::question::{Condition, TurnSet};
use puzzlec_space::{GoalTest, Projection};
use rustc_hash::FxHashMap;

use super::early::{DEEPENED, Early};
use super::plan::PhasePlan;
use super::pool::Entry;
use super::rounds::Rounds;
use super::variants::Variant;
use crate::call::Call;
use crate::finder::Finder;
use crate::replay::TurnWriter;
use crate::request::{MethodSummary, PhaseVariant, Task};
use crate::searcher::{Growing, Tables};
use crate::targets::{Start, Targets};

/// A phase with more cases than this, for each byte of its tables and each symmetry, takes too
/// long.
const CASES_FOR_A_BYTE: f64 = 1e5;

pub(crate) struct Methods {
    /// The question's turns, as they are declared.
    turns: TurnSet,
    /// For each graph in which a task has needed phases: the plan, unless no method suits.
    plans: FxHashMap<usize, Option<PhasePlan>>,
    /// For each target, the symmetries that take its goal to the last stop: one for each axis.
    axes: FxHashMap<usize, Vec<Perm>>,
    /// Whether a lack of plans may be for lack of time.
    was_hurried: bool,
}

impl Methods {
    pub fn new(turns: &TurnSet) -> Self {
        Self {
            turns: turns.clone(),
            plans: FxHashMap::default(),
            axes: FxHashMap::default(),
            was_hurried: false,
        }
    }

    pub fn plan_of(&self, search: Option<&Rounds>) -> Option<&PhasePlan> {
        self.plans.get(&search?.graph)?.as_ref()
    }

    pub fn searcher(&mut self, graph: usize, phase: usize) -> &mut Growing<dyn Tables> {
        let plan = self.plans.get_mut(&graph).and_then(Option::as_mut);
        plan.expect("a search in phases has its plan").tables_mut(phase)
    }

    /// The most bytes for the tables of one phase. After early phases, larger ones hardly pay.
    pub fn room(&self, graph: usize) -> u64 {
        let mut plan = self.plans.get(&graph).into_iter().flatten();
        if plan.any(PhasePlan::has_pools) { 640 << 20 } else { u64::MAX }
    }

    /// If the first tables of a plan would keep a user waiting, the number of its phases whose tables
    /// are quick enough together.
    pub fn quick_phases(&self, call: Call, graph: usize) -> Option<usize> {
        /// Nanoseconds on one core: for all the tables, and for some of them.
        const PATIENCE: [f64; 2] = [6e9, 4e9];
        let plan = self.plans.get(&graph)?.as_ref()?;
        let times = plan.early.phases.iter().map(|phase| phase.searcher.first_time(call));
        let times =
            times.chain(plan.beam.iter().map(|it| it.first_time(call))).scan(0.0, |sum, own| {
                *sum += own;
                Some(*sum)
            });
        let times = times.collect_vec();
        (*times.last()? > PATIENCE[0]).then(|| 1 + times.partition_point(|&it| it < PATIENCE[1]))
    }

    /// For every phase, the bytes of its tables and of all else.
    pub fn bytes(&self) -> impl Iterator<Item = (u64, u64)> {
        self.plans.values().flatten().flat_map(|plan| {
            let early = plan.early.phases.iter().map(|phase| phase.searcher.bytes());
            let later = plan.phases.iter().map(|phase| phase.targets.bytes());
            early.chain(later).chain(plan.beam.iter().map(|it| it.bytes()))
        })
    }

    pub fn forget_targets(&mut self) {
        self.axes.clear();
        self.plans.retain(|&graph, _| graph == 0);
    }

    /// Refuses a chosen method that cannot be followed, even if no position turns out to need it.
    pub fn check_chosen(
        &mut self,
        call: Call,
        writer: &TurnWriter,
        targets: &Targets,
    ) -> Result<()> {
        if call.has_chosen_method() && !self.plans.contains_key(&0) {
            self.plans.insert(0, Some(self.lay_out(call, writer, targets, 0, None)?));
        }
        Ok(())
    }

    /// Whether a method is sure to be at hand.
    pub fn is_ready_for(call: Call, alternatives: &[Condition]) -> bool {
        declared(call, alternatives).is_some_and(|method| method.is_chosen || method.has_its_turns)
    }

    /// With a `nearer` goal, the last phase ends there if it is one that is deepened.
    fn lay_out(
        &self,
        call: Call,
        writer: &TurnWriter,
        targets: &Targets,
        graph: usize,
        nearer: Option<&Condition>,
    ) -> Result<PhasePlan> {
        let mut phases = call.definition.phases(&self.turns)?;
        let early = Early::new(call, writer, &phases, &targets.symmetries, DEEPENED)?;
        if let Some((last, goal)) = phases.last_mut().zip(nearer)
            && early.phases.is_empty()
            && !early.is_large
        {
            (last.stop, last.name) = (goal.clone(), "the goal".into());
        }
        let plan = PhasePlan::new(call, writer, phases, early, targets.root(graph))?;
        for (at, phase) in (plan.early.phases.len()..).zip(&plan.phases) {
            let Some(problem) = phase.problem().filter(|_| plan.beam.is_none()) else { continue };
            let most = CASES_FOR_A_BYTE
                * problem.symmetries.of_goal as f64
                * call.planning_memory() as f64;
            call.definition.limit_phase(&self.turns, at, problem.space.positions(), most)?;
        }
        Ok(plan)
    }

    /// The definition's method if it suits, or else one of its own.
    fn choose(
        &self,
        call: Call,
        writer: &TurnWriter,
        targets: &Targets,
        task: &Task,
        start: &Start,
        is_hurried: bool,
    ) -> Result<Option<PhasePlan>> {
        let (graph, goal) = targets.goal_of(start);
        let whole = solved_instead(call, targets, start)?;
        let ends = whole.as_ref().map_or(&task.alternatives[..], std::slice::from_ref);
        if let Some(method) = declared(call, ends) {
            match self.lay_out(call, writer, targets, *graph, whole.as_ref().and(Some(goal))) {
                Err(cause) if !method.is_chosen => {
                    call.unless_cancelled()?;
                    note_unused(call, method, &cause);
                }
                plan => return plan.map(Some),
            }
        }
        let goal = whole.as_ref().unwrap_or(goal);
        let plan =
            Finder::new(call, writer, targets, goal).and_then(|it| it.plan(is_hurried).ok()?);
        call.unless_cancelled().map(|()| plan)
    }

    /// A search in phases for solutions that cost at `most`. `None` if no method leads to the goal.
    pub fn search(
        &mut self,
        call: Call,
        writer: &TurnWriter,
        targets: &mut Targets,
        task: &Task,
        most: u32,
        is_hurried: bool,
    ) -> Result<Option<Rounds>> {
        let goals = match call.has_chosen_method() {
            true => vec![Condition::any(task.alternatives.to_vec())],
            false => task.alternatives.to_vec(),
        };
        let starts = goals.iter().map(|goal| targets.enter(call, &task.position, goal));
        let mut starts: Vec<Start> = starts.flatten_ok().collect::<Result<_>>()?;
        let graph = starts.first().map_or(0, |start| targets.goal_of(start).0);
        if !is_hurried && std::mem::take(&mut self.was_hurried) {
            self.plans.retain(|_, plan| plan.is_some());
        }
        if let Some(start) = starts.first().filter(|_| !self.plans.contains_key(&graph)) {
            self.was_hurried |= is_hurried;
            self.plans.insert(graph, self.choose(call, writer, targets, task, start, is_hurried)?);
        }
        let Some(Some(plan)) = self.plans.get(&graph) else { return Ok(None) };
        let whole = starts.first().map(|start| solved_instead(call, targets, start)).transpose()?;
        if let Some(whole) = whole.flatten().filter(|it| plan.stops.last() == Some(it)) {
            starts = Vec::from_iter(targets.enter(call, &task.position, &whole)?);
        }
        let mut variants = Vec::new();
        for start in starts.iter().filter(|start| targets.goal_of(start).0 == graph) {
            let axes =
                self.axes.entry(start.target).or_insert_with(|| axes(call, targets, plan, start));
            let is_invertible = targets.all[start.target]
                .group
                .as_ref()
                .is_some_and(|it| it.problem.space.allows_inversion());
            // Early phases have variants of their own.
            let most = if plan.early.has_variants() { 1 } else { usize::MAX };
            let sides = [false, true].into_iter().take(1 + usize::from(is_invertible));
            for (by, inverse) in axes.iter().cartesian_product(sides).take(most) {
                let (member, by) =
                    (start.position.conjugate(by), targets.symmetries[start.by].then(by));
                // Mapping a stop is slow, and no two axes have the same one.
                let turned = match start.by == 0 && axes[0].is_identity() {
                    true => !by.is_identity(),
                    false => plan.stops[0].mapped(&by.inverse(), &by.inverse()) != plan.stops[0],
                };
                let how = PhaseVariant { inverse, turned };
                let variant = Variant::new(by, call.puzzle.identity().clone(), how);
                variants
                    .push(Entry::first(if inverse { member.inverse() } else { member }, variant));
            }
        }
        if variants.is_empty() && call.has_chosen_method() {
            return Err(call.definition.leads_elsewhere());
        }
        Ok((!variants.is_empty()).then(|| Rounds::new(call, variants, graph, plan, most)))
    }
}

/// The solved puzzle, if that meets a goal which looks at every piece and has no method of its own,
/// as "all but any three corners". Such a goal is nearly as far, so the puzzle's method serves it.
fn solved_instead(call: Call, targets: &Targets, start: &Start) -> Result<Option<Condition>> {
    let (puzzle, goal) = (call.puzzle, &targets.goal_of(start).1);
    let is_near = targets.group.is_some()
        && !goal.is_subgroup()
        && declared(call, std::slice::from_ref(goal)).is_none()
        && Projection::new(puzzle.pieces(), &[goal])?.colours == numbered(puzzle.colours())
        && GoalTest::new(puzzle, std::slice::from_ref(goal))?.met(puzzle.identity()).is_some();
    Ok(is_near.then(|| call.definition.solved()))
}

/// Says why an answer is not that of the declared method, if one leads to this goal.
pub(crate) fn note_no_answer(call: Call, alternatives: &[Condition], is_late: bool) {
    let late = || format!("the time ran out; `{}` makes its tables ahead", option("prepare"));
    if let Some(method) = declared(call, alternatives) {
        note_unused(call, method, &if is_late { late() } else { "it found no solution".into() });
    }
}

fn note_unused(call: Call, method: &MethodSummary, cause: &dyn Display) {
    call.resources.progress.note(&format!("The method `{}` is not used: {cause}.", method.name));
}

/// The configured method, if it is chosen or ends at this goal.
fn declared<'c>(call: Call<'c>, alternatives: &[Condition]) -> Option<&'c MethodSummary> {
    call.config
        .method
        .as_ref()
        .filter(|it| it.is_chosen || std::slice::from_ref(&it.end) == alternatives)
}

/// The symmetries that take a start's goal to the last stop: one for each axis of the first.
fn axes(call: Call, targets: &Targets, plan: &PhasePlan, start: &Start) -> Vec<Perm> {
    let (goal, first, last) =
        (&targets.goal_of(start).1, &plan.stops[0], &plan.stops[plan.stops.len() - 1]);
    let axes = |symmetries: &[Perm]| {
        let leading = symmetries.iter().filter(|by| goal.mapped(by, by) == *last);
        leading.unique_by(|by| first.mapped(&by.inverse(), &by.inverse())).cloned().collect_vec()
    };
    match axes(&targets.symmetries) {
        declared if declared.len() != 1 || targets.group.is_none() => declared,
        declared => axes(&[declared, call.puzzle.colour_symmetries(&targets.turns)].concat()),
    }
}
