//! The optimal search for one task: all its alternatives, deepened together a pass at a time.

use std::time::Instant;

use itertools::Itertools;

use super::GuardedSolver;
use super::targets::Start;
use super::turn_writer::Replay;
use crate::error::Result;
use crate::group::Perm;
use crate::plan::solver::goal_test::GoalTest;
use crate::plan::solver::listing::{CUT_SHORT, SOLUTIONS, check_count, narrow};
use crate::plan::solver::optimal::{most_units, units};
use crate::plan::solver::request::{Listing, Outcome, Solution};
use crate::puzzle::Cost;
use crate::search::guarded::{Found, Strictness};
use crate::search::ida::Pass;
use crate::store::Key;

pub(super) struct OptimalSearch<'t> {
    pub position: &'t Perm,
    pub goal_test: &'t GoalTest,
    /// One for each alternative that can be reached.
    pub starts: &'t [Start],
    pub deadline: Option<Instant>,
    /// No dearer solution is wanted. Costs are in the turn writer's unit.
    pub most: u32,
    /// The shortest so far, where one is wanted.
    pub best: Option<Replay>,
    /// The list so far, where several are.
    found: Vec<Solution>,
    /// All cheaper solutions have been found.
    least: u32,
    /// The costs that the next pass covers, and the look-ups that the last took.
    span: u32,
    last_work: u64,
    unit: Cost,
}

impl<'t> OptimalSearch<'t> {
    pub fn new(
        (position, goal_test): (&'t Perm, &'t GoalTest),
        starts: &'t [Start],
        (max_length, unit): (Option<Cost>, Cost),
        deadline: Option<Instant>,
    ) -> Self {
        let most = most_units(max_length, unit);
        let (best, found) = (None, Vec::new());
        Self {
            position,
            goal_test,
            starts,
            deadline,
            most,
            best,
            found,
            least: 0,
            span: 1,
            last_work: 0,
            unit,
        }
    }

    /// Takes a solution, if it is shorter than any so far.
    pub fn offer(&mut self, replay: Replay) {
        let length = units(replay.solution.length, self.unit);
        if length <= self.most {
            self.most = length.saturating_sub(1);
            self.least = self.least.max(u32::from(length == 0));
            self.best = Some(replay);
        }
    }

    pub fn is_over(&self) -> bool {
        self.least > self.most
    }

    pub fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// What there is to say, once it is over or has been given up.
    pub fn outcome(&mut self) -> Outcome {
        let (at_least, is_over) = (self.unit * u64::from(self.least), self.is_over());
        let solutions =
            self.best.take().map_or(std::mem::take(&mut self.found), |best| vec![best.solution]);
        match solutions.first() {
            Some(first) => {
                Outcome::Solved { shortest: is_over || first.length <= at_least, solutions }
            }
            None if is_over => Outcome::TooLong,
            None => Outcome::OutOfTime { at_least },
        }
    }
}

impl GuardedSolver<'_> {
    /// Searches on for one shortest solution, for at most so many look-ups.
    pub(super) fn find_shortest(
        &mut self,
        optimal: &mut OptimalSearch,
        mut allowance: u64,
    ) -> Result<()> {
        while !optimal.is_over() {
            let (most, before) = (optimal.least.saturating_add(optimal.span - 1), allowance);
            let (mut beyond, mut dearest) = (u32::MAX, 1);
            for start in optimal.starts {
                if optimal.is_over() {
                    return Ok(());
                }
                let result =
                    self.pass(optimal, start, (most.min(optimal.most), 1), &mut allowance)?;
                for word in &result.words {
                    optimal.offer(self.replay(optimal, start, word)?);
                }
                if !result.complete {
                    return Ok(());
                }
                (beyond, dearest) =
                    (beyond.min(result.beyond), self.targets.graph(start).dearest());
            }
            // With fine costs, a pass for each would repeat nearly all the work of the last.
            let work = before - allowance;
            if work < 2 * optimal.last_work {
                optimal.span = (2 * optimal.span).min(dearest);
            }
            optimal.last_work = work;
            optimal.least = optimal.least.max(beyond.min(optimal.most + 1));
        }
        Ok(())
    }

    /// Lists solutions, a length at a time.
    pub(super) fn list(&mut self, optimal: &mut OptimalSearch, listing: &Listing) -> Result<()> {
        let mut complete = true;
        while complete && !optimal.is_over() {
            let (mut found, mut beyond, mut dearest) = (Vec::new(), u32::MAX, 1);
            let mut allowance = u64::MAX;
            for start in optimal.starts {
                let result =
                    self.pass(optimal, start, (optimal.least, SOLUTIONS + 1), &mut allowance)?;
                check_count(optimal.found.len() + found.len() + result.words.len())?;
                for word in &result.words {
                    let replay = self.replay(optimal, start, word)?;
                    if optimal.found.is_empty()
                        || !self.writer.overshoots(&replay, optimal.goal_test)
                    {
                        found.push((Key::of(&replay.name()), replay.solution));
                    }
                }
                complete &= result.complete;
                (beyond, dearest) =
                    (beyond.min(result.beyond), self.targets.graph(start).dearest());
            }
            let found = found.into_iter().sorted_by_cached_key(|(_, solution)| solution.order());
            optimal.found.extend(found.unique_by(|(name, _)| *name).map(|(_, solution)| solution));
            if complete {
                (optimal.least, optimal.last_work) = (beyond, u64::MAX - allowance);
                narrow((&mut optimal.found, &mut optimal.most), listing, optimal.unit, dearest);
            } else if !optimal.found.is_empty() {
                self.source.resources.progress.note(CUT_SHORT);
            }
        }
        Ok(())
    }

    /// One pass for one alternative, up to the cost `most`. It starts again whenever it has paid for
    /// better tables, and takes its look-ups from the allowance.
    fn pass(
        &mut self,
        optimal: &mut OptimalSearch,
        start: &Start,
        (most, enough): (u32, usize),
        allowance: &mut u64,
    ) -> Result<Found> {
        let strictness = if enough == 1 { Strictness::Shortest } else { Strictness::Listing };
        let mut forecast = 4.0 * optimal.last_work as f64;
        loop {
            self.grow_tables(optimal, start, 0)?;
            let (least, deadline, alone) =
                (optimal.least, optimal.deadline, self.source.repeatable);
            let pass = Pass { least, most, enough, forecast, deadline, alone };
            let own = self.targets.target(start).1.tables.allowance().min(*allowance);
            let search = self.targets.search(start, strictness, self.source.resources);
            let mut result = match search.bound() {
                beyond if beyond > most => {
                    Found { words: Vec::new(), work: 0, complete: true, beyond }
                }
                _ if optimal.is_late() => {
                    Found { words: Vec::new(), work: 0, complete: false, beyond: 0 }
                }
                _ => search.pass(pass, own)?,
            };
            result.beyond = result.beyond.max(most + 1);
            self.targets.target(start).1.tables.spent += result.work;
            *allowance = allowance.saturating_sub(result.work);
            forecast = forecast.max(result.work as f64);
            if result.complete || *allowance == 0 || optimal.is_late() {
                return Ok(result);
            }
        }
    }
}
