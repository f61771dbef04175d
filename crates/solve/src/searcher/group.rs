//! The searcher for one shape: IDA* on a [`Problem`], under tables that use symmetry and the
//! inverse. Where its steps commute, a [`Decoder`] may do without both.

use std::sync::Arc;

use itertools::Itertools;
use num_traits::ToPrimitive;
use puzzlec_base::Instant;
use puzzlec_base::error::Result;
use puzzlec_group::Perm;
use puzzlec_space::Resources;
use puzzlec_space::estimates::search::{CHECK, MAKE, UNMAP, slowness};

use super::growth::{Action, FEW_STEPS, Tables, Upgrade, sizes, strength};
use super::{AnyWalker, Origin, Profile, Searcher};
use crate::abelian::Decoder;
use crate::call::Call;
use crate::ida::{Deepening, Walker};
use crate::pass::{Found, Pass};
use crate::problem::{CubieIndex, Problem};
use crate::prune::{Budget, Layout, Planner, Probe, PruningTable};
use crate::store::{Entry, Key};

/// The size of a small table, and how many there may be.
const SMALL: u64 = 1 << 20;
const SMALL_TABLES: usize = 12;
/// The most bytes for the views of one table, and the same where the memory must make no
/// difference.
const VIEWS: [u64; 2] = [32 << 20, 2 << 20];
/// The size of the first table after the small ones.
const FIRST_LARGE: u64 = 10 << 20;
/// The least merit that a table must add to be made.
const LEAST_GAIN: f64 = 0.6;
/// The nanoseconds past which the time to make a table counts twice. One hard task can inflate a
/// forecast severalfold, and waiting for more evidence costs less than a large table that is not needed.
const LONG: f64 = 2.5e9;
/// The bytes that a file may hold besides its table.
const PACKING: u64 = 1 << 16;
/// About how many times longer a decoder's pass takes than the last.
const DECODING_GROWTH: f64 = 4.0;

pub(crate) struct GroupSearcher {
    pub problem: Problem,
    /// The views of all the tables, the strongest table's first.
    pub probes: Vec<Probe>,
    /// What makes the passes in place of IDA*, which then gets no tables.
    pub decoder: Option<Decoder>,
    profile: Profile,
    title: String,
    /// Whether tables must be exact near the goal, as listing all its solutions needs.
    fine: bool,
    small: Vec<Arc<PruningTable>>,
    /// The large tables, the smallest first.
    large: Vec<Arc<PruningTable>>,
    /// Stored tables that are not yet read, and the layouts that are not yet tried. Each has the
    /// bytes that it was planned for, and the best for those comes first.
    stored: Vec<Entry>,
    planned: Vec<(u64, Layout)>,
    /// The family of the large tables, once all the small ones are there.
    family: Option<Key>,
    /// The bytes that the views of each table may take.
    views: u64,
}

impl GroupSearcher {
    pub fn new(problem: Problem, title: String, fine: bool, resources: Resources) -> Self {
        let decoder = (!fine).then(|| Decoder::if_faster(&problem, resources)).flatten();
        let profile = Profile {
            unit: problem.space.unit,
            cheapest: problem.cheapest,
            max_cost: problem.max_cost,
            branching: if decoder.is_some() { DECODING_GROWTH } else { problem.branching as f64 },
            is_quick: decoder.as_ref().is_some_and(|it| it.is_quick),
            typical_cost: typical_cost(&problem),
            pauses: decoder.is_none(),
            states: problem.space.states.to_f64().unwrap_or(f64::INFINITY),
        };
        let (probes, small, large, stored, planned, family, views) = Default::default();
        Self {
            problem,
            probes,
            decoder,
            profile,
            title,
            fine,
            small,
            large,
            stored,
            planned,
            family,
            views,
        }
    }

    fn all(&self) -> impl Iterator<Item = &Arc<PruningTable>> {
        self.large.iter().rev().chain(&self.small)
    }

    fn bits(&self) -> usize {
        self.problem.scale.bits(self.fine)
    }

    /// The bytes of `room` that the small tables and the views leave.
    fn large_room(&self, room: u64) -> u64 {
        let small = self.small.iter().map(|table| table.bytes());
        room.saturating_sub(small.chain(self.probes.iter().map(Probe::bytes)).sum())
    }

    /// Whether a better table is possible. Only a guided one beats one that tells all states apart.
    fn can_improve(&self) -> bool {
        let whole = self.all().find(|table| self.problem.is_whole(table.patterns));
        self.decoder.is_none() && whole.is_none_or(|table| self.fine && !table.is_guided())
    }

    fn make(
        &self,
        layout: &Layout,
        family: Key,
        name: Key,
        room: u64,
        call: Call,
    ) -> Result<Option<PruningTable>> {
        let began = Instant::now();
        let table = PruningTable::build(&self.problem, layout, room, call.resources)?;
        let title = format!("{}: {}", self.title, layout.shape());
        Ok(table.inspect(|table| table.save(|all| call.keep(family, name, &title, all, began))))
    }

    /// Lets large tables go, the largest first, until the rest fit in `room`.
    fn shed(&mut self, room: u64) {
        while self.large.iter().map(|table| table.bytes()).sum::<u64>() > room {
            self.large.pop();
            self.renew_probes();
        }
    }

    fn renew_probes(&mut self) {
        // An exact distance leaves the other tables nothing to say.
        let exact = self.all().position(|table| table.exact);
        let tables = self.all().skip(exact.unwrap_or(0)).take(exact.map_or(usize::MAX, |_| 1));
        self.probes =
            tables.flat_map(|table| Probe::all(&self.problem, table, self.views)).collect();
    }
}

impl Searcher for GroupSearcher {
    fn profile(&self) -> Profile {
        self.profile
    }

    fn encode(&self, position: &Perm) -> Vec<CubieIndex> {
        let Problem { space, cubies, .. } = &self.problem;
        cubies.listing(space.kept(&space.regripped(position))).collect()
    }

    fn bound(&self, state: &[CubieIndex]) -> u32 {
        Probe::best_bound(&self.probes, state, 0)
    }

    fn origin(&self, position: &Perm) -> Origin {
        let deepening = Deepening::new(&self.problem, self.problem.space.state_of(position));
        Origin { state: self.encode(position), deepening: Some(deepening) }
    }

    fn possible_cost(&self, origin: &Origin, cost: u32) -> u32 {
        origin.deepening.as_ref().map_or(cost, |it| self.problem.possible_length(it.state(), cost))
    }

    fn pass(&self, origin: &mut Origin, pass: Pass, resources: Resources) -> Result<Found> {
        let deepening = origin.deepening.as_mut().expect("the origin is this searcher's");
        match &self.decoder {
            Some(decoder) => decoder.pass(&self.problem, deepening.state(), pass, resources),
            None => deepening.run(&self.problem, &self.probes, pass, resources),
        }
    }

    fn walker<'s>(&'s self, resources: Resources<'s>) -> AnyWalker<'s> {
        AnyWalker::Group(Walker::new(&self.problem, &self.probes, resources.simd))
    }

    fn cost(&self, word: &[usize]) -> u32 {
        word.iter().map(|&step| self.problem.costs[step]).sum()
    }

    fn turns(&self, position: &Perm, word: &[usize]) -> Vec<Perm> {
        self.problem.space.unwind(position, word)
    }
}

impl Tables for GroupSearcher {
    fn size(&self) -> Option<f64> {
        (self.family.is_some() || self.decoder.is_some())
            .then(|| self.large.last().map_or(0, |table| table.bytes()).max(SMALL) as f64)
    }

    fn bytes(&self) -> (u64, u64) {
        let tables = self.all().map(|table| table.bytes());
        let rest = self.problem.bytes() + self.decoder.as_ref().map_or(0, Decoder::bytes);
        (tables.chain(self.probes.iter().map(Probe::bytes)).sum(), rest)
    }

    fn steps(&self) -> usize {
        self.problem.steps.len()
    }

    /// If it is cancelled, it goes on next time from the tables that it has.
    fn start(&mut self, room: u64, call: Call) -> Result<()> {
        let repeatable = call.config.repeatable;
        self.views = if repeatable { VIEWS[1] } else { (room / 64).clamp(1 << 20, VIEWS[0]) };
        let room = if repeatable { 1 << 30 } else { room };
        // With many steps they shrink, so that making them takes no longer.
        let most = SMALL / self.steps().div_ceil(FEW_STEPS).next_power_of_two().min(64) as u64;
        // The size goes down by halves, so that runs with about the same memory share their tables.
        let bytes = (room / 128).next_power_of_two().max(room.min(1 << 16) / 2).min(most);
        let (family, planner) =
            (PruningTable::family(&self.problem), Planner::new(&self.problem, call.clock));
        let (budget, own) =
            (Budget { bytes, room: 32 * bytes, bits: 8 }, Key::of(&(family, bytes)));
        let stored = call.entries(own);
        while self.small.len() < SMALL_TABLES && (self.small.len() as u64 + 1) * bytes <= room {
            let name = Key::of(&self.small.len());
            let mut table = stored.iter().find(|it| it.name == name).and_then(|&it| read(it, call));
            if table.is_none() {
                let seen = self.small.iter().map(|table| table.colours()).collect_vec();
                let layout = match seen.is_empty() {
                    true => planner.best(budget).into_iter().next(),
                    false => planner.completing(&seen, budget),
                };
                call.unless_cancelled()?;
                let Some(layout) = layout else { break };
                table = self.make(&layout, own, name, 2 * bytes, call)?;
            }
            let Some(table) = table else { break };
            self.small.push(Arc::new(table));
        }
        let family = Key::of(&(family, self.bits()));
        (self.family, self.stored) = (Some(family), call.entries(family));
        self.renew_probes();
        Ok(())
    }

    fn budgets(&self, room: u64) -> Vec<(u64, f64)> {
        let whole =
            self.profile.states * self.bits() as f64 / 8.0 / self.problem.symmetries.of_goal as f64;
        let sizes = sizes(FIRST_LARGE, self.large_room(room)).filter(|_| self.can_improve());
        sizes.map(|bytes| (bytes, MAKE * whole.min(bytes as f64))).collect()
    }

    fn upgrades(&self, room: u64) -> Vec<Upgrade> {
        let (size, room) = (self.size().unwrap_or(0.0), self.large_room(room));
        let mapped = self.large.last().filter(|table| table.is_mapped());
        let unmap =
            Upgrade { action: Action::Unmap, nanoseconds: UNMAP * size, speed_up: 1.0 / 0.6 };
        let mut upgrades = Vec::from_iter(mapped.map(|_| unmap));
        if !self.can_improve() {
            return upgrades;
        }
        for (at, entry) in self.stored.iter().enumerate() {
            let bytes = entry.bytes as f64;
            if entry.bytes <= room + PACKING && bytes > 1.2 * size {
                let (nanoseconds, speed_up) = (CHECK * bytes, strength(bytes / size));
                upgrades.push(Upgrade { action: Action::Read(at), nanoseconds, speed_up });
            }
        }
        let merit = self.all().map(|table| table.merit).fold(0.0, f64::max);
        let planned = self.planned.iter().enumerate().chunk_by(|(_, (bytes, _))| *bytes);
        for (_, layouts) in &planned {
            let layouts = layouts.map(|(at, (_, layout))| (at, layout)).collect_vec();
            let (_, best) = layouts[0];
            // A file that has been cut short is too small to be read, and is made again.
            let is_stored = |layout: &Layout| {
                let mut large =
                    self.stored.iter().filter(|it| it.bytes as f64 > layout.bytes / 1.5);
                large.any(|it| it.name == layout.name())
            };
            if is_stored(best) {
                continue;
            }
            // The others are of use only for being quicker to make.
            for (at, layout) in layouts {
                let gain = layout.merit - merit;
                if (LEAST_GAIN..=best.merit - merit).contains(&gain)
                    && layout.bytes <= room as f64
                    && !is_stored(layout)
                {
                    let speed_up = strength(gain.exp()) * slowness(size) / slowness(layout.bytes);
                    let nanoseconds = layout.nanoseconds + (layout.nanoseconds - LONG).max(0.0);
                    upgrades.push(Upgrade { action: Action::Make(at), nanoseconds, speed_up });
                }
            }
        }
        upgrades
    }

    fn upgrade(&mut self, action: Action, room: u64, call: Call) -> Result<()> {
        let room = self.large_room(room);
        let table = match action {
            Action::Plan(bytes) => {
                let budget = Budget { bytes, room, bits: self.bits() };
                let layouts = Planner::new(&self.problem, call.clock).best(budget);
                let layouts = layouts.into_iter().map(|layout| (bytes, layout));
                return call.unless_cancelled().map(|()| self.planned.extend(layouts));
            }
            Action::Read(at) => {
                let entry = self.stored.swap_remove(at);
                self.shed(room.saturating_sub(entry.bytes));
                read(entry, call)
            }
            Action::Make(at) => {
                let layout = self.planned.remove(at).1;
                // Making a table can take twice its size.
                self.shed(room.saturating_sub(2 * layout.bytes as u64 + (64 << 20)));
                let family = self.family.expect("the small tables come first");
                self.make(&layout, family, layout.name(), room, call)?
            }
            Action::Unmap => {
                let mapped = self.large.pop().expect("there is a mapped table");
                self.renew_probes();
                Arc::into_inner(mapped).expect("only the probes shared it").unmapped(call.clock)?
            }
        };
        if let Some(table) = table {
            self.shed(if table.exact { 0 } else { room.saturating_sub(table.bytes()) });
            self.large.push(Arc::new(table));
            self.renew_probes();
        }
        Ok(())
    }
}

/// The cost by which the number of sequences grows as many times as steps may follow one.
fn typical_cost(problem: &Problem) -> f64 {
    let branching = (problem.branching as f64).max(2.0);
    let (mut low, mut high) = (f64::from(problem.cheapest), f64::from(problem.max_cost));
    while high - low > low / 100.0 {
        let middle = (low + high) / 2.0;
        let shares =
            problem.costs.iter().map(|&cost| branching.powf(1.0 - f64::from(cost) / middle));
        if shares.sum::<f64>() < problem.costs.len() as f64 { low = middle } else { high = middle }
    }
    low
}

fn read(entry: Entry, call: Call) -> Option<PruningTable> {
    PruningTable::open(call.load(entry)?)
}
