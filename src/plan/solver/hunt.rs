//! The optimal search for one task: all its alternatives, deepened together a pass at a time.

use std::time::Instant;

use itertools::Itertools;

use super::atlas::{Atlas, Entry};
use super::job::Site;
use super::request::{Listing, Solution};
use super::scene::Scene;
use crate::diagnostic::Diagnostic;
use crate::error::{Error, ErrorKind, Result};
use crate::puzzle::Cost;
use crate::search::ida::{Deepening, Pass};

/// The most solutions that are listed.
pub(super) const SOLUTIONS: usize = 1_000_000;
/// Turns beyond the shortest solution that are searched for the sake of a count. A small puzzle
/// may have no more solutions at all.
const EXTRA_TURNS: u32 = 40;
pub(super) struct Hunt {
    legs: Vec<Leg>,
    /// All cheaper solutions have been found. Costs are in the scribe's unit.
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
struct Leg {
    entry: Entry,
    deepening: Deepening,
    /// The effort of its last pass, and the cost that this went up to.
    last: (f64, u32),
}

impl Hunt {
    pub fn new(atlas: &Atlas, entries: Vec<Entry>, most: u32) -> Self {
        let leg = |entry: Entry| {
            let board = &atlas.routes[entry.route].board;
            Leg {
                deepening: Deepening::new(board, board.space.state_of(&entry.member)),
                entry,
                last: (0.0, 0),
            }
        };
        Self {
            legs: entries.into_iter().map(leg).collect(),
            least: 0,
            most,
            span: 1,
            found: vec![],
            work: 0,
            last_work: 0,
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.legs.iter().map(|leg| &leg.entry)
    }

    pub fn is_over(&self) -> bool {
        self.least > self.most
    }

    /// The route of each leg, and the effort that its next pass is expected to take.
    pub fn forecasts<'a>(&'a self, atlas: &'a Atlas) -> impl Iterator<Item = (usize, f64)> {
        self.legs
            .iter()
            .map(|leg| (leg.entry.route, leg.forecast(atlas, self.least + self.span - 1)))
    }

    /// The look-ups that the next pass is expected to take.
    pub fn forecast(&self, atlas: &Atlas) -> f64 {
        self.forecasts(atlas)
            .map(|(route, effort)| effort / atlas.routes[route].ladder.strength())
            .sum()
    }

    /// Makes one pass, and adds the effort of each route to `spent`. If the deadline cuts it short,
    /// `least` stays as it was.
    pub fn pass(
        &mut self,
        scene: Scene,
        listing: &Listing,
        deadline: Option<Instant>,
        spent: &mut Vec<(Site, f64)>,
    ) -> Result<()> {
        let Scene { atlas, scribe, .. } = scene;
        let bound = |leg: &Leg| {
            let route = &atlas.routes[leg.entry.route];
            leg.deepening.bound(&route.board, &route.ladder.probes, self.least)
        };
        let bounds = self.legs.iter().map(bound).collect_vec();
        self.least = bounds.iter().copied().min().filter(|_| !listing.niss).unwrap_or(self.least);
        if self.is_over() {
            return Ok(());
        }
        let (least, most) = (self.least, self.most.min(self.least + self.span - 1));
        let one_will_do = listing.count == Some(1) && !listing.exhaustive && least == most;
        let enough = if one_will_do { 1 } else { SOLUTIONS + 1 };
        let may_overshoot = listing.count != Some(1) && (least < most || !self.found.is_empty());
        let (mut found, mut work, mut complete) = (Vec::new(), 0, true);
        for (leg, bound) in self.legs.iter_mut().zip(bounds) {
            let route = &atlas.routes[leg.entry.route];
            let forecast = leg.forecast(atlas, most) / route.ladder.strength();
            let pass = Pass { least, most, enough, forecast, deadline, alone: scene.repeatable };
            let mut own_work = 0;
            if bound <= most && found.len() < enough {
                let harvest = leg.deepening.run(
                    (&route.board, &route.ladder.probes),
                    pass,
                    scene.resources,
                )?;
                check_count(self.found.len() + found.len() + harvest.words.len())?;
                for word in &harvest.words {
                    found.extend(
                        scene.listed(
                            [atlas.turns_of(&leg.entry, word), Vec::new()],
                            may_overshoot,
                        )?,
                    );
                }
                (own_work, complete) = (harvest.work, complete && harvest.complete);
            }
            if listing.niss && found.len() < enough {
                let harvest = super::niss::pass(scene, &leg.entry, pass)?;
                check_count(self.found.len() + found.len() + harvest.solutions.len())?;
                for sides in harvest.solutions {
                    found.extend(scene.listed(sides.into(), may_overshoot)?);
                }
                (own_work, complete) = (own_work + harvest.work, complete && harvest.complete);
            }
            if own_work > 0 {
                leg.last = (own_work as f64 * route.ladder.strength(), most);
                spent.push((Site::Route(leg.entry.route), leg.last.0));
                work += own_work;
            }
        }
        self.found.extend(found.into_iter().sorted_by_cached_key(Solution::order).dedup());

        let boards = || self.legs.iter().map(|leg| &atlas.routes[leg.entry.route].board);
        let dearest = boards().map(|board| board.dearest).max().unwrap_or(1);
        // With fine costs, a pass for each would repeat nearly all the work of the last. So would a
        // pass for each turn, where sequences do not branch.
        let widest = if boards().all(|board| board.branching <= 1) { 1 << 20 } else { dearest };
        self.span = if work < 3 * self.last_work { (2 * self.span).min(widest) } else { self.span };
        (self.work, self.last_work) = (self.work + work, work.max(1));
        let enough = one_will_do && !self.found.is_empty();
        if complete || enough {
            self.least = most + 1;
            narrow((&mut self.found, &mut self.most), listing, scribe.unit, dearest);
        }
        Ok(())
    }
}

/// Lowers the greatest cost to what the solutions so far leave wanted.
pub(super) fn narrow(
    (found, most): (&mut Vec<Solution>, &mut u32),
    listing: &Listing,
    unit: Cost,
    dearest: u32,
) {
    let Some(first) = found.first().map(|first| units(first.length, unit)) else { return };
    let slack =
        listing.slack.map_or(EXTRA_TURNS.saturating_mul(dearest), |slack| units(slack, unit));
    let last = listing.count.and_then(|count| found.get(count.checked_sub(1)?));
    let last = last.map_or(u32::MAX, |last| units(last.length, unit));
    // Every sequence starts with the empty one.
    let slack = if first == 0 { 0 } else { slack };
    *most = first.saturating_add(slack).min(last).min(*most);
    found.retain(|solution| units(solution.length, unit) <= *most);
}

impl Leg {
    fn forecast(&self, atlas: &Atlas, most: u32) -> f64 {
        let board = &atlas.routes[self.entry.route].board;
        let deeper =
            board.possible_length(self.deepening.state(), most).saturating_sub(self.last.1);
        self.last.0
            * (board.branching.max(2) as f64)
                .powf((f64::from(deeper) / f64::from(board.cheapest)).min(2.0))
    }
}

pub(super) fn check_count(solutions: usize) -> Result<()> {
    if solutions <= SOLUTIONS {
        return Ok(());
    }
    let mistake = Diagnostic::new(format!("there are more than {SOLUTIONS} solutions to list"));
    Err(Error::new(ErrorKind::TooLarge, mistake.hint("ask for less slack, or for fewer moves")))
}

/// How many whole units a cost is, kept well within a `u32`.
pub(super) fn units(cost: Cost, unit: Cost) -> u32 {
    let wide = |a: &u64, b: &u64| u128::from(*a) * u128::from(*b);
    (wide(cost.numer(), unit.denom()) / wide(cost.denom(), unit.numer())).min(1 << 30) as u32
}
