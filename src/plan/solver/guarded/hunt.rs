//! The optimal search for one task: all its alternatives, deepened together a pass at a time.

use std::time::Instant;

use itertools::Itertools;

use super::GuardedSolver;
use super::atlas::Entry;
use super::scribe::Replay;
use crate::error::Result;
use crate::group::Perm;
use crate::plan::solver::goal_test::GoalTest;
use crate::plan::solver::optimal::{SOLUTIONS, check_count, narrow, units};
use crate::plan::solver::request::{Listing, Outcome, Solution};
use crate::puzzle::Cost;
use crate::search::guarded::{Harvest, Strictness};
use crate::search::ida::Pass;
use crate::store::Key;

pub(super) struct Hunt<'t> {
    pub position: &'t Perm,
    pub goal_test: &'t GoalTest,
    /// One for each alternative that can be reached.
    pub entries: &'t [Entry],
    pub deadline: Option<Instant>,
    /// No dearer solution is wanted. Costs are in the scribe's unit.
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

impl<'t> Hunt<'t> {
    pub fn new(
        (position, goal_test): (&'t Perm, &'t GoalTest),
        entries: &'t [Entry],
        (max_length, unit): (Option<Cost>, Cost),
        deadline: Option<Instant>,
    ) -> Self {
        let most = max_length.map_or(1 << 30, |most| units(most, unit));
        let (best, found) = (None, Vec::new());
        Self {
            position,
            goal_test,
            entries,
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
    pub(super) fn find_shortest(&mut self, hunt: &mut Hunt, mut allowance: u64) -> Result<()> {
        while !hunt.is_over() {
            let (most, before) = (hunt.least.saturating_add(hunt.span - 1), allowance);
            let (mut beyond, mut dearest) = (u32::MAX, 1);
            for entry in hunt.entries {
                if hunt.is_over() {
                    return Ok(());
                }
                let harvest = self.pass(hunt, entry, (most.min(hunt.most), 1), &mut allowance)?;
                for word in &harvest.words {
                    hunt.offer(self.replay(hunt, entry, word)?);
                }
                if !harvest.complete {
                    return Ok(());
                }
                (beyond, dearest) = (beyond.min(harvest.beyond), self.atlas.graph(entry).dearest());
            }
            // With fine costs, a pass for each would repeat nearly all the work of the last.
            let work = before - allowance;
            if work < 2 * hunt.last_work {
                hunt.span = (2 * hunt.span).min(dearest);
            }
            hunt.last_work = work;
            hunt.least = hunt.least.max(beyond.min(hunt.most + 1));
        }
        Ok(())
    }

    /// Lists solutions, a length at a time.
    pub(super) fn list(&mut self, hunt: &mut Hunt, listing: &Listing) -> Result<()> {
        let mut complete = true;
        while complete && !hunt.is_over() {
            let (mut found, mut beyond, mut dearest) = (Vec::new(), u32::MAX, 1);
            let mut allowance = u64::MAX;
            for entry in hunt.entries {
                let harvest =
                    self.pass(hunt, entry, (hunt.least, SOLUTIONS + 1), &mut allowance)?;
                check_count(hunt.found.len() + found.len() + harvest.words.len())?;
                for word in &harvest.words {
                    let replay = self.replay(hunt, entry, word)?;
                    if hunt.found.is_empty() || !self.scribe.overshoots(&replay, hunt.goal_test) {
                        found.push((Key::of(&replay.name()), replay.solution));
                    }
                }
                complete &= harvest.complete;
                (beyond, dearest) = (beyond.min(harvest.beyond), self.atlas.graph(entry).dearest());
            }
            let found = found.into_iter().sorted_by_cached_key(|(_, solution)| solution.order());
            hunt.found.extend(found.unique_by(|(name, _)| *name).map(|(_, solution)| solution));
            if complete {
                (hunt.least, hunt.last_work) = (beyond, u64::MAX - allowance);
                narrow((&mut hunt.found, &mut hunt.most), listing, hunt.unit, dearest);
            } else if !hunt.found.is_empty() {
                self.source
                    .resources
                    .progress
                    .note("The time ran out, so there may be more solutions.");
            }
        }
        Ok(())
    }

    /// One pass for one alternative, up to the cost `most`. It starts again whenever it has paid for
    /// better tables, and takes its look-ups from the allowance.
    fn pass(
        &mut self,
        hunt: &mut Hunt,
        entry: &Entry,
        (most, enough): (u32, usize),
        allowance: &mut u64,
    ) -> Result<Harvest> {
        let strictness = if enough == 1 { Strictness::Shortest } else { Strictness::Listing };
        let mut forecast = 4.0 * hunt.last_work as f64;
        loop {
            self.stock(hunt, entry, 0)?;
            let (least, deadline, alone) = (hunt.least, hunt.deadline, self.source.repeatable);
            let pass = Pass { least, most, enough, forecast, deadline, alone };
            let own = self.atlas.route(entry).1.ladder.allowance().min(*allowance);
            let search = self.atlas.search(entry, strictness, self.source.resources);
            let mut harvest = match search.bound() {
                beyond if beyond > most => {
                    Harvest { words: Vec::new(), work: 0, complete: true, beyond }
                }
                _ if hunt.is_late() => {
                    Harvest { words: Vec::new(), work: 0, complete: false, beyond: 0 }
                }
                _ => search.pass(pass, own)?,
            };
            harvest.beyond = harvest.beyond.max(most + 1);
            self.atlas.route(entry).1.ladder.spent += harvest.work;
            *allowance = allowance.saturating_sub(harvest.work);
            forecast = forecast.max(harvest.work as f64);
            if harvest.complete || *allowance == 0 || hunt.is_late() {
                return Ok(harvest);
            }
        }
    }
}
