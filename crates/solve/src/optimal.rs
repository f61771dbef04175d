//! Optimal solving by iterative deepening for one task: all its alternatives together, a pass at a
//! time.
//!
//! The last pass ends at its first solution, which often lies under one of the first openings. So a long
//! pass pauses after those, and at ever longer intervals, and the tables grow with only the next part in view.

use itertools::Itertools;
use puzzlec_base::Instant;
use puzzlec_base::error::Result;

use super::context::{Context, Given};
use super::listing::{check_count, most_solutions, narrow};
use super::pass::{End, Pass};
use super::replay::CHOICES;
use super::request::{Effort, Listing, Solution};
use super::searcher::Origin;
use super::targets::{Start, Targets};

/// The look-ups from which a pass pauses, and the share of it that comes before the first pause.
const LONG_PASS: f64 = 1e6;
const FIRST_PART: f64 = 1.0 / 32.0;
/// By how much a pass should outgrow the last, where costs are fine enough to choose.
const GROWTH: f64 = 8.0;
/// The work from one pause to the next, over all the pass's work before it.
const NEXT_PART: f64 = 3.0;

pub(super) struct OptimalSearch {
    alternatives: Vec<Alternative>,
    /// All cheaper solutions have been found. Costs are in the writer's unit.
    pub least: u32,
    /// No costlier solution is wanted.
    pub most: u32,
    /// The costs that the next pass covers.
    span: u32,
    pub found: Vec<Solution>,
    /// Look-ups in all, and in the last pass.
    pub work: u64,
    last_work: u64,
    /// Whether a pass may pause, and the effort that a paused one has taken.
    may_pause: bool,
    paused: f64,
}

/// One alternative that can be reached.
struct Alternative {
    start: Start,
    origin: Origin,
    /// The effort of its last pass, and the cost that this went up to.
    last: (f64, u32),
}

impl OptimalSearch {
    pub fn new(
        targets: &Targets,
        starts: Vec<Start>,
        most: u32,
        given: &Given,
        effort: &Effort,
    ) -> Self {
        let pauses = matches!(&starts[..], [start] if targets.searcher(start).profile().pauses);
        // A pass that wants one solution pauses only while it has none, so there is none to keep.
        let may_pause = pauses
            && given.variety.is_none()
            && matches!(effort, Effort::Optimal(it) if wants_one(it) && !it.niss);
        let alternative = |start: Start| Alternative {
            origin: targets.searcher(&start).origin(&start.position),
            start,
            last: (0.0, 0),
        };
        let alternatives = starts.into_iter().map(alternative).collect();
        Self {
            alternatives,
            least: 0,
            most,
            span: 1,
            found: vec![],
            work: 0,
            last_work: 0,
            may_pause,
            paused: 0.0,
        }
    }

    pub fn starts(&self) -> impl Iterator<Item = &Start> + Clone {
        self.alternatives.iter().map(|alternative| &alternative.start)
    }

    pub fn is_over(&self) -> bool {
        self.least > self.most
    }

    /// The start of each alternative, and the effort that its next pass is expected to take.
    pub fn forecasts<'a>(&'a self, targets: &'a Targets) -> impl Iterator<Item = (&'a Start, f64)> {
        let most = self.least.saturating_add(self.span - 1).min(self.most);
        self.alternatives.iter().map(move |it| {
            let whole = it.forecast(targets, most);
            (&it.start, self.part(targets, whole).unwrap_or(whole))
        })
    }

    /// The effort after which the next pass pauses, or this one again, if it does. Its `whole` effort is forecast.
    fn part(&self, targets: &Targets, whole: f64) -> Option<f64> {
        let strength = targets.searcher(&self.alternatives[0].start).strength();
        match self.paused > 0.0 {
            true => Some(whole.min(NEXT_PART * self.paused)),
            false => (self.may_pause && whole > LONG_PASS * strength).then_some(FIRST_PART * whole),
        }
    }

    /// The look-ups that the next pass is expected to take.
    pub fn forecast(&self, targets: &Targets) -> f64 {
        self.forecasts(targets)
            .map(|(start, effort)| effort / targets.searcher(start).strength())
            .sum()
    }

    /// Makes one pass, and returns each target's look-ups. If the deadline cuts it short, `least`
    /// stays as it was.
    pub fn pass(
        &mut self,
        context: Context,
        listing: &Listing,
        deadline: Option<Instant>,
    ) -> Result<Vec<(usize, u64)>> {
        let Context { call, given, targets, writer } = context;
        let bound = |Alternative { start, origin, .. }: &Alternative| {
            let searcher = targets.searcher(start);
            searcher.possible_cost(origin, searcher.bound(&origin.state).max(self.least))
        };
        let bounds = self.alternatives.iter().map(bound).collect_vec();
        // A pass that has paused goes on, whatever new tables say.
        let is_new = !listing.niss && self.paused == 0.0;
        self.least = bounds.iter().copied().min().filter(|_| is_new).unwrap_or(self.least);
        if self.is_over() {
            return Ok(Vec::new());
        }
        let (least, most) = (self.least, self.most.min(self.least + self.span - 1));
        let wants_one = wants_one(listing);
        let (one_will_do, memory) = (wants_one && least == most, call.config.memory);
        let choices = given.variety.as_ref().map_or(1, |_| CHOICES);
        let enough = if one_will_do { choices } else { most_solutions(memory) + 1 };
        let may_overshoot = listing.count != Some(1) && (least < most || !self.found.is_empty());
        let filters = [may_overshoot, listing.one_ending && !wants_one];
        let (mut found, mut spent, mut complete, mut beyond) =
            (Vec::new(), Vec::new(), true, u32::MAX);
        let part = self.part(targets, self.alternatives[0].forecast(targets, most));
        let before = std::mem::take(&mut self.paused);
        for (alternative, bound) in self.alternatives.iter_mut().zip(bounds) {
            let searcher = targets.searcher(&alternative.start);
            let forecast = alternative.forecast(targets, most) / searcher.strength();
            let pass = Pass {
                least,
                most,
                enough,
                lists: !wants_one || choices > 1,
                forecast,
                pause: part.map_or(u64::MAX, |part| (part / searcher.strength()) as u64),
                deadline,
                alone: call.config.repeatable || listing.alone,
            };
            let (Alternative { start, origin, last }, mut work, mut next) = (alternative, 0, bound);
            if (bound <= most || before > 0.0) && found.len() < enough {
                let result = searcher.pass(origin, pass, call.resources)?;
                check_count(self.found.len() + found.len() + result.words.len(), memory)?;
                for word in &result.words {
                    found.extend(context.listed(
                        targets.turns_of(start, word),
                        Vec::new(),
                        filters,
                    )?);
                }
                work = result.work;
                match result.end {
                    End::Complete(beyond) => next = beyond,
                    End::Stopped => complete = false,
                    End::Paused => {
                        self.paused = before + work as f64 * searcher.strength();
                        self.work += work;
                        return Ok(vec![(start.target, work)]);
                    }
                }
            }
            if listing.niss && found.len() < enough {
                let result = super::niss::pass(context, start, pass)?;
                check_count(self.found.len() + found.len() + result.solutions.len(), memory)?;
                for (moves, on_inverse) in result.solutions {
                    found.extend(context.listed(moves, on_inverse, filters)?);
                }
                (work, complete, next) = (work + result.work, complete && result.complete, 0);
            }
            beyond = beyond.min(next);
            if work > 0 {
                *last = (before + work as f64 * searcher.strength(), most);
                spent.push((start.target, work));
            }
        }
        found.sort_by_cached_key(|(solution, _)| solution.order());
        let mut names = rustc_hash::FxHashSet::default();
        found.retain(|(_, name)| name.is_none_or(|name| names.insert(name)));
        self.found.extend(found.into_iter().map(|(solution, _)| solution).dedup());

        let profiles = self.starts().map(|start| targets.searcher(start).profile()).collect_vec();
        let max_cost = profiles.iter().map(|profile| profile.max_cost).max().unwrap_or(1);
        // With fine costs, a pass for each would repeat nearly all the work of the last. So would a
        // pass for each turn, where sequences do not branch.
        let widest = if profiles.iter().all(|it| it.branching <= 1.0) { 1 << 20 } else { max_cost };
        let work = spent.iter().map(|(_, work)| work).sum::<u64>();
        let hardly_grew = before == 0.0 && work < 3 * self.last_work;
        let usual = profiles.iter().map(|it| it.typical_cost * GROWTH.log(it.branching.max(2.0)));
        let usual = (usual.fold(f64::INFINITY, f64::min) as u32).max(1);
        let span = if hardly_grew { 2 * self.span } else { self.span / 2 };
        self.span = span.max(usual).min(widest);
        (self.work, self.last_work) = (self.work + work, work.max(1));
        if complete || one_will_do && !self.found.is_empty() {
            self.least = if complete { beyond.clamp(most + 1, self.most + 1) } else { most + 1 };
            narrow(&mut self.found, &mut self.most, listing, writer.unit, max_cost);
            if let Some(variety) = given.variety.as_ref().filter(|_| !self.found.is_empty()) {
                let chosen = variety.choose(self.found.len());
                self.found.swap(0, chosen);
            }
        }
        Ok(spent)
    }
}

fn wants_one(listing: &Listing) -> bool {
    listing.count == Some(1) && !listing.exhaustive
}

impl Alternative {
    fn forecast(&self, targets: &Targets, most: u32) -> f64 {
        let searcher = targets.searcher(&self.start);
        let (profile, (effort, reached)) = (searcher.profile(), self.last);
        let deeper = searcher.possible_cost(&self.origin, most).saturating_sub(reached);
        effort
            * profile.branching.max(2.0).powf((f64::from(deeper) / profile.typical_cost).min(2.0))
    }
}
