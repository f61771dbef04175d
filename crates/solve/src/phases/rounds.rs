//! One task's search in phases: ever wider runs through the early phases, each followed by the rest.
//!
//! A run's time is nearly in proportion to its width. So a few narrow ones give a first answer and
//! the rate, and the last is as wide as the time allows. A method with no early phases has one run,
//! which goes on for as long as it may.

use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;
use rayon::prelude::*;

use super::multiphase::{Limits, MultiPhase};
use super::plan::PhasePlan;
use super::pool::{Entry, Pools};
use crate::call::Call;
use crate::context::Context;
use crate::replay::MOST_UNITS;
use crate::request::Solution;

/// The width of the first beam: with little time, and with much or no limit.
const FIRST: [usize; 2] = [256, 4096];
/// The bytes that a run takes for each unit of its width, at most.
const RUN_BYTES: u64 = 4000;
/// The share of the time that is left which the last run is meant to take.
const AIM: f64 = 0.85;

pub(crate) struct Rounds {
    /// The graph whose plan it follows.
    pub graph: usize,
    /// The variants of the position.
    firsts: Vec<Arc<Entry>>,
    /// The searches of the later phases, which share the last pool.
    searches: Vec<MultiPhase>,
    /// The width of the last run, and the greatest that fits the memory.
    width: usize,
    widest: usize,
    /// How many times as wide each early phase has had to be.
    factors: Vec<usize>,
    /// The time that the last run has taken, and the work at which it has had its share.
    time: Duration,
    due: u64,
    /// No costlier solution is wanted, in the writer's unit.
    most: u32,
    pub best: Option<Solution>,
    pub work: u64,
}

impl Rounds {
    pub(super) fn new(
        call: Call,
        firsts: Vec<Arc<Entry>>,
        graph: usize,
        plan: &PhasePlan,
        most: u32,
    ) -> Self {
        let firsts = firsts.into_iter().unique_by(|it| it.position.clone()).collect_vec();
        let jobs = if call.config.repeatable { 2 } else { rayon::current_num_threads() as u64 };
        let (mut searches, mut widest) = (Vec::new(), 0);
        match plan.has_pools() {
            false => searches.push(MultiPhase::new(
                firsts.iter().map(|it| (it.clone(), 0)).collect(),
                plan,
                most,
            )),
            true => widest = FIRST[0].max((call.planning_memory() / 2 / jobs / RUN_BYTES) as usize),
        }
        let (width, time, due, best, work) = Default::default();
        let factors = vec![1; plan.early.phases.len()];
        Self { graph, firsts, searches, width, widest, factors, time, due, most, best, work }
    }

    /// Whether nothing is left to try.
    pub fn is_over(&self, plan: &PhasePlan) -> bool {
        self.is_spent(plan) && self.width >= self.widest
            || self.best.as_ref().is_some_and(|best| best.length == 0.into())
    }

    fn is_spent(&self, plan: &PhasePlan) -> bool {
        self.searches.iter().all(|search| search.is_over(plan))
    }

    /// Searches on, and returns the look-ups that each phase took.
    pub fn run(&mut self, context: Context, plan: &PhasePlan, limits: Limits) -> Vec<u64> {
        let (began, mut work) = (Instant::now(), vec![0; plan.early.phases.len()]);
        if let Some(width) = self.next_width(plan, limits.deadline) {
            let pool;
            (pool, work) = Pools {
                call: context.call,
                plan,
                width,
                widest: self.widest,
                deadline: limits.deadline,
            }
            .run(&self.firsts, &mut self.factors);
            // Without a clock the answer must not depend on the threads.
            let threads =
                limits.deadline.map_or(1, |_| rayon::current_num_threads()).min(pool.len());
            let share = |first: usize| pool[first..].iter().step_by(threads).cloned().collect();
            self.searches =
                (0..threads).map(|it| MultiPhase::new(share(it), plan, self.most)).collect();
            let early: u64 = work.iter().sum();
            self.work += early;
            (self.width, self.time, self.due) = (width, Duration::ZERO, self.work + early / 2);
        }
        let Limits { pause, content, deadline } = match self.work < self.due {
            true if limits.content == 0 => Limits { pause: self.due, ..limits },
            true => Limits { pause: self.due, content: self.due, ..limits },
            false => limits,
        };
        let (done, count, most) = (self.work, self.searches.len() as u64, self.most);
        let run = |search: &mut MultiPhase| {
            let before = search.work;
            let share =
                |limit: u64| before.saturating_add(limit.saturating_sub(done).div_ceil(count));
            search.most = most;
            let work = search.run(
                context,
                plan,
                Limits { pause: share(pause), content: share(content), deadline },
            );
            (work, search.work - before)
        };
        let early = work.len();
        work.resize(early + plan.phases.len(), 0);
        for (each, all) in self.searches.par_iter_mut().map(run).collect::<Vec<_>>() {
            work[early..].iter_mut().zip(each).for_each(|(sum, own)| *sum += own);
            self.work += all;
        }
        for MultiPhase { best, most, .. } in &self.searches {
            if best
                .as_ref()
                .is_some_and(|it| self.best.as_ref().is_none_or(|own| it.length < own.length))
            {
                (self.most, self.best) = (*most, best.clone());
            }
        }
        self.time += began.elapsed();
        work
    }

    /// The width of the next run through the early phases, if one is due.
    fn next_width(&self, plan: &PhasePlan, deadline: Option<Instant>) -> Option<usize> {
        let Self { width, widest, .. } = *self;
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        if width == 0 {
            let first = left.map_or(usize::MAX, |left| left.as_millis() as usize / 8);
            return (widest > 0).then_some(first.clamp(FIRST[0], FIRST[1]).min(widest));
        }
        let times = left.map_or(f64::INFINITY, |left| AIM * left.div_duration_f64(self.time));
        let is_last = self.best.is_some() && times < 32.0;
        let next = widest.min(if is_last { (times * width as f64) as usize } else { 4 * width });
        let is_due = self.most < MOST_UNITS && self.work >= self.due && next > width;
        (is_due || self.is_spent(plan) && width < widest).then_some(next.max(width + 1))
    }
}
