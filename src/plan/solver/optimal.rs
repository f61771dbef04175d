//! The optimal search for one task: all its alternatives, deepened together a pass at a time.

use std::time::Instant;

use itertools::Itertools;

use super::context::Context;
use super::job::Site;
use super::listing::{SOLUTIONS, check_count, narrow};
use super::request::{Listing, Solution};
use super::targets::{Start, Targets};
use crate::error::Result;
use crate::puzzle::Cost;
use crate::search::ida::{Deepening, Pass};

/// The greatest cost that is searched, in units.
const MOST_UNITS: u32 = 1 << 30;

pub(super) struct OptimalSearch {
    alternatives: Vec<Alternative>,
    /// All cheaper solutions have been found. Costs are in the writer's unit.
    pub least: u32,
    /// No dearer solution is wanted.
    pub most: u32,
    /// The costs that the next pass covers.
    span: u32,
    pub found: Vec<Solution>,
    /// Look-ups in all, and in the last pass.
    pub work: u64,
    last_work: u64,
}

/// One alternative that can be reached.
struct Alternative {
    start: Start,
    deepening: Deepening,
    /// The effort of its last pass, and the cost that this went up to.
    last: (f64, u32),
}

impl OptimalSearch {
    pub fn new(targets: &Targets, starts: Vec<Start>, most: u32) -> Self {
        let alternative = |start: Start| {
            let problem = &targets.by_goal[start.target].problem;
            Alternative {
                deepening: Deepening::new(problem, problem.space.state_of(&start.member)),
                start,
                last: (0.0, 0),
            }
        };
        Self {
            alternatives: starts.into_iter().map(alternative).collect(),
            least: 0,
            most,
            span: 1,
            found: vec![],
            work: 0,
            last_work: 0,
        }
    }

    pub fn starts(&self) -> impl Iterator<Item = &Start> {
        self.alternatives.iter().map(|alternative| &alternative.start)
    }

    pub fn is_over(&self) -> bool {
        self.least > self.most
    }

    /// The target of each alternative, and the effort that its next pass is expected to take.
    pub fn forecasts<'a>(&'a self, targets: &'a Targets) -> impl Iterator<Item = (usize, f64)> {
        self.alternatives.iter().map(|alternative| {
            (alternative.start.target, alternative.forecast(targets, self.least + self.span - 1))
        })
    }

    /// The look-ups that the next pass is expected to take.
    pub fn forecast(&self, targets: &Targets) -> f64 {
        self.forecasts(targets)
            .map(|(target, effort)| effort / targets.by_goal[target].tables.strength())
            .sum()
    }

    /// Makes one pass, and adds the effort of each target to `spent`. If the deadline cuts it short,
    /// `least` stays as it was.
    pub fn pass(
        &mut self,
        context: Context,
        listing: &Listing,
        deadline: Option<Instant>,
        spent: &mut Vec<(Site, f64)>,
    ) -> Result<()> {
        let Context { targets, writer, .. } = context;
        let bound = |alternative: &Alternative| {
            let target = &targets.by_goal[alternative.start.target];
            alternative.deepening.bound(&target.problem, &target.tables.probes, self.least)
        };
        let bounds = self.alternatives.iter().map(bound).collect_vec();
        self.least = bounds.iter().copied().min().filter(|_| !listing.niss).unwrap_or(self.least);
        if self.is_over() {
            return Ok(());
        }
        let (least, most) = (self.least, self.most.min(self.least + self.span - 1));
        let one_will_do = listing.count == Some(1) && !listing.exhaustive && least == most;
        let enough = if one_will_do { 1 } else { SOLUTIONS + 1 };
        let may_overshoot = listing.count != Some(1) && (least < most || !self.found.is_empty());
        let (mut found, mut work, mut complete) = (Vec::new(), 0, true);
        for (alternative, bound) in self.alternatives.iter_mut().zip(bounds) {
            let target = &targets.by_goal[alternative.start.target];
            let forecast = alternative.forecast(targets, most) / target.tables.strength();
            let pass = Pass { least, most, enough, forecast, deadline, alone: context.repeatable };
            let mut own_work = 0;
            if bound <= most && found.len() < enough {
                let result = alternative.deepening.run(
                    (&target.problem, &target.tables.probes),
                    pass,
                    context.resources,
                )?;
                check_count(self.found.len() + found.len() + result.words.len())?;
                for word in &result.words {
                    found.extend(context.listed(
                        [targets.turns_of(&alternative.start, word), Vec::new()],
                        may_overshoot,
                    )?);
                }
                (own_work, complete) = (result.work, complete && result.complete);
            }
            if listing.niss && found.len() < enough {
                let result = super::niss::pass(context, &alternative.start, pass)?;
                check_count(self.found.len() + found.len() + result.solutions.len())?;
                for sides in result.solutions {
                    found.extend(context.listed(sides.into(), may_overshoot)?);
                }
                (own_work, complete) = (own_work + result.work, complete && result.complete);
            }
            if own_work > 0 {
                alternative.last = (own_work as f64 * target.tables.strength(), most);
                spent.push((Site::Target(alternative.start.target), alternative.last.0));
                work += own_work;
            }
        }
        self.found.extend(found.into_iter().sorted_by_cached_key(Solution::order).dedup());

        let problems = || {
            self.alternatives
                .iter()
                .map(|alternative| &targets.by_goal[alternative.start.target].problem)
        };
        let dearest = problems().map(|problem| problem.dearest).max().unwrap_or(1);
        // With fine costs, a pass for each would repeat nearly all the work of the last. So would a
        // pass for each turn, where sequences do not branch.
        let widest =
            if problems().all(|problem| problem.branching <= 1) { 1 << 20 } else { dearest };
        self.span = if work < 3 * self.last_work { (2 * self.span).min(widest) } else { self.span };
        (self.work, self.last_work) = (self.work + work, work.max(1));
        let enough = one_will_do && !self.found.is_empty();
        if complete || enough {
            self.least = most + 1;
            narrow((&mut self.found, &mut self.most), listing, writer.unit, dearest);
        }
        Ok(())
    }
}

impl Alternative {
    fn forecast(&self, targets: &Targets, most: u32) -> f64 {
        let problem = &targets.by_goal[self.start.target].problem;
        let deeper =
            problem.possible_length(self.deepening.state(), most).saturating_sub(self.last.1);
        self.last.0
            * (problem.branching.max(2) as f64)
                .powf((f64::from(deeper) / f64::from(problem.cheapest)).min(2.0))
    }
}

/// The greatest cost that a search with this greatest length wants.
pub(super) fn most_units(max_length: Option<Cost>, unit: Cost) -> u32 {
    max_length.map_or(MOST_UNITS, |most| units(most, unit))
}

/// How many whole units a cost is, kept well within a `u32`.
pub(super) fn units(cost: Cost, unit: Cost) -> u32 {
    let wide = |a: &u64, b: &u64| u128::from(*a) * u128::from(*b);
    (wide(cost.numer(), unit.denom()) / wide(cost.denom(), unit.numer())).min(MOST_UNITS.into())
        as u32
}
