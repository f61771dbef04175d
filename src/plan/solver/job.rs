//! One task on its way to an answer: which search goes next, and when it is done.
//!
//! A short solution is sought from both sides. Phases bring the length down, while the optimal
//! search raises the bound from below, with a share of the work that grows as the run gets long.
//! When the two meet, the solution is proven shortest.

use std::time::{Duration, Instant};

use super::context::Context;
use super::listing::CUT_SHORT;
use super::multiphase::{Limits, MultiPhase};
use super::optimal::{OptimalSearch, units};
use super::phases::PhasePlan;
use super::request::{Effort, Listing, Outcome, Solution};
use super::tables::{LOOK_UP, Tables};
use super::targets::Targets;
use crate::error::Result;

/// Look-ups that one optimal pass may take before phases start: with a method when the caller has
/// set a length or a time; with a method otherwise; with no method; and with no method, where the
/// states are few enough that any might be solved.
const GLANCE: f64 = 4e3;
const LOOK: f64 = 2e5;
const LONG_LOOK: f64 = 2e6;
const STARE: f64 = 2e7;
const FEW_STATES: u64 = 100_000_000_000_000;
/// Look-ups that phases take by default, and between two reviews of the tables.
const CONTENT: u64 = 400_000;
const PAUSE: u64 = 1 << 20;
/// Look-ups after which the optimal search gets as many as the phases.
const LONG_RUN: u64 = 15_000_000;
/// Look-ups after which a method that has found nothing is given up. A named one gets far more.
const PATIENCE: u64 = 30_000_000;

/// Whose tables some effort is spent in: one of the question's own targets, or a phase.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Site {
    Target(usize),
    Phase(usize),
}

/// What a job cannot get for itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    Phases,
    LastResort,
}

pub(super) struct Job {
    pub optimal: OptimalSearch,
    pub multiphase: Option<MultiPhase>,
    /// The shortest solution that phases or the last resort have found, within the greatest length.
    pub best: Option<Solution>,
    /// What it is waiting for, and what it has been offered.
    pub need: Option<Need>,
    pub offered: Vec<Need>,
    time_left: Option<Duration>,
    /// Whether the time ran out before there was any solution.
    overdue: bool,
    /// Effort since the tables were last reviewed.
    pub spent: Vec<(Site, f64)>,
    /// Whether a method is at hand from the start.
    has_method: bool,
    is_small: bool,
}

impl Job {
    pub fn new(
        optimal: OptimalSearch,
        targets: &Targets,
        effort: &Effort,
        has_method: bool,
    ) -> Self {
        let is_small = optimal
            .starts()
            .all(|start| targets.by_goal[start.target].problem.space.states <= FEW_STATES.into());
        Self {
            is_small,
            optimal,
            multiphase: None,
            best: None,
            need: None,
            offered: vec![],
            time_left: effort.time(),
            overdue: false,
            spent: vec![],
            has_method,
        }
    }

    /// The effort that its optimal search is about to spend.
    pub fn forecasts(&self, context: Context, effort: &Effort) -> Vec<(Site, f64)> {
        let time = self.time_left.map_or(f64::INFINITY, |time| time.as_secs_f64() * 1e9 / LOOK_UP);
        let most = self.allowance(effort).min(time);
        let by_goal = self.optimal.forecasts(context.targets).map(|(target, forecast)| {
            let tables = &context.targets.by_goal[target].tables;
            let allowed = most * tables.strength();
            let effort = match tables.is_bare() {
                // Even a glance is worth the small tables.
                true if forecast > allowed => Tables::first_effort(),
                false if self.only_glances(effort) => 0.0,
                _ => forecast.min(allowed),
            };
            (Site::Target(target), effort)
        });
        by_goal.collect()
    }

    /// Whether the optimal search has only a fixed share, which larger tables would not shorten.
    fn only_glances(&self, effort: &Effort) -> bool {
        let Effort::Short { max_length, .. } = effort else { return false };
        let proves = self.phase_work() > LONG_RUN && (self.best.is_some() || max_length.is_some());
        (self.has_method || self.multiphase.is_some())
            && !proves
            && !self.offered.contains(&Need::LastResort)
    }

    fn phase_work(&self) -> u64 {
        self.multiphase.as_ref().map_or(0, |multiphase| multiphase.work)
    }

    /// The look-ups that an optimal pass may take.
    fn allowance(&self, effort: &Effort) -> f64 {
        let Effort::Short { max_length, time, .. } = effort else { return f64::INFINITY };
        let opening = match (self.has_method, max_length.is_some() || time.is_some()) {
            _ if self.offered.contains(&Need::LastResort) => f64::INFINITY,
            _ if self.overdue => 0.0,
            (true, true) => GLANCE,
            (true, false) => LOOK,
            (false, _) if self.is_small => STARE,
            (false, _) => LONG_LOOK,
        };
        opening + self.phase_work() as f64 / if self.only_glances(effort) { 64.0 } else { 1.0 }
    }

    /// Takes a solution from the last resort.
    pub fn offer(&mut self, solution: Option<Solution>, context: Context) {
        let length = |solution: &Solution| units(solution.length, context.writer.unit);
        if let Some(solution) = solution.filter(|solution| length(solution) <= self.optimal.most) {
            self.optimal.most = length(&solution).saturating_sub(1);
            self.best = Some(solution);
        }
    }

    /// Works until the tables should be reviewed. Returns the outcome once there is one.
    pub fn advance(
        &mut self,
        context: Context,
        plan: Option<&PhasePlan>,
        effort: &Effort,
    ) -> Result<Option<Outcome>> {
        if let Some(outcome) = self.outcome(context, effort) {
            return Ok(Some(outcome));
        }
        let began = Instant::now();
        let deadline = self.time_left.and_then(|time| began.checked_add(time));
        match effort {
            Effort::Optimal(listing) => {
                self.optimal.pass(context, listing, deadline, &mut self.spent)?
            }
            _ if self.may_deepen(context, effort) => {
                let one = Listing { count: Some(1), ..Listing::default() };
                self.optimal.pass(context, &one, deadline, &mut self.spent)?;
                if self.only_glances(effort) && !self.is_bare(context) {
                    self.spent.clear();
                }
            }
            _ => match plan.filter(|plan| self.may_follow_phases(plan, effort)) {
                Some(plan) => self.follow_phases(context, plan, effort, deadline),
                None => {
                    self.need = [Need::Phases, Need::LastResort]
                        .into_iter()
                        .find(|need| !self.offered.contains(need))
                }
            },
        }
        self.time_left = self.time_left.map(|time| time.saturating_sub(began.elapsed()));
        Ok(self.outcome(context, effort))
    }

    fn is_bare(&self, context: Context) -> bool {
        self.optimal.starts().any(|start| context.targets.by_goal[start.target].tables.is_bare())
    }

    fn may_deepen(&self, context: Context, effort: &Effort) -> bool {
        let allowance = self.allowance(effort);
        // Where passes hardly grow, it is their sum that must be kept down.
        self.is_bare(context)
            || self.optimal.forecast(context.targets) <= allowance
                && self.optimal.work as f64 <= 4.0 * allowance + LOOK
    }

    fn may_follow_phases(&self, plan: &PhasePlan, effort: &Effort) -> bool {
        let patience = match effort {
            Effort::Short { method: None, max_length: None, .. } => PATIENCE,
            Effort::Short { max_length: None, .. } => 50 * PATIENCE,
            _ => u64::MAX,
        };
        self.multiphase.as_ref().is_some_and(|multiphase| !multiphase.is_over(plan))
            && (self.best.is_some() || self.phase_work() < patience)
    }

    fn follow_phases(
        &mut self,
        context: Context,
        plan: &PhasePlan,
        effort: &Effort,
        deadline: Option<Instant>,
    ) {
        let content = match effort {
            Effort::Short { max_length: None, time: None, .. } => CONTENT,
            Effort::Short { max_length: None, .. } if !self.overdue => u64::MAX,
            _ => 0,
        };
        let Some(multiphase) = &mut self.multiphase else { return };
        let work = multiphase.run(
            context,
            plan,
            Limits { pause: PAUSE.max(2 * multiphase.work), content, deadline },
        );
        for (at, (work, phase)) in work.into_iter().zip(&plan.phases).enumerate() {
            self.spent.push((Site::Phase(at), work as f64 * phase.target().tables.strength()));
        }
        let best = multiphase.best.clone();
        self.offer(best, context);
    }

    fn outcome(&mut self, context: Context, effort: &Effort) -> Option<Outcome> {
        let out_of_time = self.time_left.is_some_and(|time| time.is_zero());
        let solved = |solutions, shortest| Some(Outcome::Solved { solutions, shortest });
        let at_least = context.writer.unit * u64::from(self.optimal.least);
        if self.optimal.is_over() || out_of_time && !self.optimal.found.is_empty() {
            let found =
                Some(std::mem::take(&mut self.optimal.found)).filter(|found| !found.is_empty());
            let Some(solutions) = found.or(self.best.take().map(|best| vec![best])) else {
                return Some(Outcome::TooLong);
            };
            if !self.optimal.is_over() {
                context.resources.progress.note(CUT_SHORT);
            }
            let shortest = solutions[0].length <= at_least;
            return solved(solutions, shortest);
        }
        let Effort::Short { max_length, time, .. } = effort else {
            return out_of_time.then_some(Outcome::OutOfTime { at_least });
        };
        let content = self.offered.contains(&Need::LastResort)
            || self.multiphase.as_ref().is_some_and(|multiphase| multiphase.work >= CONTENT);
        if self.best.is_some()
            && (out_of_time || self.overdue || max_length.is_some() || time.is_none() && content)
        {
            return solved(Vec::from_iter(self.best.take()), false);
        }
        // With no length to keep to, there is always an answer, however short the time.
        if out_of_time && max_length.is_none() {
            self.time_left = None;
            self.overdue = true;
        }
        (out_of_time && !self.overdue).then_some(Outcome::OutOfTime { at_least })
    }
}
