//! A goal's pruning tables, which grow with the work.
//!
//! A search starts with no table. It then gets a few small ones that together see every piece, and
//! after that ever larger ones. The next is made, or read from the store, when the work done and
//! foreseen would have been less by more than the table costs. So an easy case never waits for a
//! large one.
//!
//! Work falls nearly in proportion to a table's size. It is therefore kept as *effort*: look-ups
//! times the [strength](Tables::strength) of the tables that they were made in.

use std::sync::Arc;
use std::time::Instant;

use itertools::Itertools;
use num_traits::ToPrimitive;

use super::table_source::TableSource;
use crate::error::Result;
use crate::search::ida::Problem;
use crate::search::prune::{Budget, Layout, Planner, Probe, PruningTable};
use crate::store::{Entry, Key};

/// Nanoseconds for a look-up, and for each byte of a table to make it, to check it, and to copy it.
pub(super) const LOOK_UP: f64 = 60.0;
const MAKE: f64 = 30.0;
const CHECK: f64 = 0.3;
const COPY: f64 = 2.0;
/// Nanoseconds of search that justify the small tables, and that planning another one takes.
const FIRST_TABLES: f64 = 2e6;
const PLANNING: f64 = 4e7;
/// The size of a table that would be as good as none.
const BARE: f64 = 16.0;
/// The size of a small table, and how many there may be.
const SMALL: u64 = 1 << 20;
const SMALL_TABLES: usize = 12;
/// The size of the next table. Each after it is four times the last.
const FIRST_LARGE: u64 = 10 << 20;
/// What a file may hold besides its table.
const PACKING: u64 = 1 << 16;

pub(super) struct Tables {
    /// The strongest table's first.
    pub probes: Vec<Probe>,
    /// Effort that has been spent.
    pub spent: f64,
    title: String,
    /// Whether tables must be exact near the goal, as listing all its solutions needs.
    fine: bool,
    small: Option<Vec<Arc<PruningTable>>>,
    /// The smallest first.
    large: Vec<Arc<PruningTable>>,
    /// Stored tables that are not yet read, and layouts that are not yet tried, by their budgets.
    stored: Vec<Entry>,
    planned: Vec<(u64, Vec<Layout>)>,
    family: Option<Key>,
}

enum Upgrade {
    Read(usize),
    Plan(u64),
    Make(usize),
    Copy,
}

impl Tables {
    pub fn new(title: String, fine: bool) -> Self {
        let (probes, large, stored, planned) = Default::default();
        Self { probes, spent: 0.0, title, fine, small: None, large, stored, planned, family: None }
    }

    fn all(&self) -> impl Iterator<Item = &Arc<PruningTable>> {
        self.large.iter().rev().chain(self.small.iter().flatten())
    }

    pub fn bytes(&self) -> u64 {
        self.all().map(|table| table.bytes()).sum()
    }

    fn size(&self) -> f64 {
        match (self.large.last(), &self.small) {
            (Some(table), _) => table.bytes().max(SMALL) as f64,
            (None, Some(_)) => SMALL as f64,
            (None, None) => BARE,
        }
    }

    /// The effort that one look-up stands for.
    pub fn strength(&self) -> f64 {
        strength(self.size())
    }

    /// Whether it has not even the small tables.
    pub fn is_bare(&self) -> bool {
        self.small.is_none()
    }

    /// The effort that justifies the small tables.
    pub fn first_effort() -> f64 {
        strength(BARE) * FIRST_TABLES / LOOK_UP
    }

    /// Gets the tables that suit so much effort, within `room` bytes for them all.
    pub fn grow(
        &mut self,
        problem: &Problem,
        effort: f64,
        room: u64,
        source: &TableSource,
    ) -> Result<()> {
        if self.small.is_none() {
            if !source.repeatable && effort < Self::first_effort() {
                return Ok(());
            }
            self.start(problem, room, source)?;
        }
        let small: u64 = self.small.iter().flatten().map(|table| table.bytes()).sum();
        let room = room.saturating_sub(small);
        while let Some(upgrade) =
            self.next_upgrade(problem, effort, room).filter(|_| !source.repeatable)
        {
            match upgrade {
                Upgrade::Plan(bytes) => {
                    let budget = Budget { bytes, room, bits: self.bits(problem) };
                    self.planned.push((bytes, Planner::new(problem).best(budget)));
                }
                Upgrade::Read(at) => {
                    let entry = self.stored.swap_remove(at);
                    if let Some(table) = read(&entry, source) {
                        self.adopt(problem, table, room);
                    }
                }
                Upgrade::Make(at) => {
                    let layout = self.planned[at].1.remove(0);
                    // Making a table can take twice its size.
                    self.shed(problem, room.saturating_sub(2 * layout.bytes as u64 + (64 << 20)));
                    let family = self.family.expect("the small tables come first");
                    if let Some(table) =
                        self.make(problem, (&layout, family, layout.name()), room, source)?
                    {
                        self.adopt(problem, table, room);
                    }
                }
                Upgrade::Copy => {
                    let copy = self.large.pop().expect("there is a table to copy").copied()?;
                    self.adopt(problem, copy, room);
                }
            }
        }
        Ok(())
    }

    fn bits(&self, problem: &Problem) -> usize {
        match problem.dearest {
            1 if !self.fine => 2,
            ..=2 => 4,
            _ => 8,
        }
    }

    /// Gets the small tables.
    fn start(&mut self, problem: &Problem, room: u64, source: &TableSource) -> Result<()> {
        let room = if source.repeatable { 1 << 30 } else { room };
        // The size goes down by halves, so that runs with about the same memory share their tables.
        let bytes = SMALL.min((room / 128).next_power_of_two()).max(room.min(1 << 16) / 2);
        let (family, planner) = (PruningTable::family(problem), Planner::new(problem));
        let (budget, own) =
            (Budget { bytes, room: 32 * bytes, bits: 8 }, Key::of(&(family, bytes)));
        let entries =
            |family| source.store.as_ref().map_or(Vec::new(), |store| store.entries(family));
        let (stored, mut small) = (entries(own), Vec::<Arc<PruningTable>>::new());
        while small.len() < SMALL_TABLES && (small.len() as u64 + 1) * bytes <= room {
            let name = Key::of(&small.len());
            let mut table = stored
                .iter()
                .find(|entry| entry.name == name)
                .and_then(|entry| read(entry, source));
            if table.is_none() {
                let seen = small.iter().map(|table| table.colours()).collect_vec();
                let layout = if seen.is_empty() {
                    planner.best(budget).into_iter().next()
                } else {
                    planner.completing(&seen, budget)
                };
                let Some(layout) = layout else { break };
                table = self.make(problem, (&layout, own, name), 2 * bytes, source)?;
            }
            let Some(table) = table else { break };
            small.push(Arc::new(table));
        }
        let family = Key::of(&(family, self.bits(problem)));
        (self.small, self.family, self.stored) = (Some(small), Some(family), entries(family));
        self.renew_probes(problem);
        Ok(())
    }

    /// The step that saves the most time, if any does.
    fn next_upgrade(&self, problem: &Problem, effort: f64, room: u64) -> Option<Upgrade> {
        let searching = |bytes: f64| effort / strength(bytes) * LOOK_UP;
        let (size, merit) = (self.size(), self.all().map(|table| table.merit).fold(0.0, f64::max));
        let mapped = self.large.last().is_some_and(|table| table.is_mapped());
        let mut upgrades =
            Vec::from_iter(mapped.then(|| (COPY * size + 0.6 * searching(size), Upgrade::Copy)));
        // Only a guided table is better than one that tells all states apart.
        let whole = self.all().find(|table| problem.is_whole(table.patterns));
        if whole.is_none_or(|table| self.fine && !table.is_guided()) {
            for (at, entry) in
                self.stored.iter().enumerate().filter(|(_, entry)| entry.bytes <= room + PACKING)
            {
                let bytes = entry.bytes as f64;
                upgrades.extend(
                    (bytes > 1.2 * size)
                        .then(|| (CHECK * bytes + searching(bytes), Upgrade::Read(at))),
                );
            }
            for (at, (_, layouts)) in self.planned.iter().enumerate() {
                // A file that has been cut short is too small to be read, and is made again.
                let is_stored = |layout: &Layout, entry: &Entry| {
                    entry.name == layout.name() && entry.bytes as f64 > layout.bytes / 1.5
                };
                let unstored =
                    |layout: &&Layout| !self.stored.iter().any(|entry| is_stored(layout, entry));
                if let Some(layout) = layouts
                    .first()
                    .filter(|r| r.merit > merit + 0.5 && r.bytes <= room as f64)
                    .filter(unstored)
                {
                    let gain = strength((layout.merit - merit).exp());
                    upgrades.push((layout.nanoseconds + searching(size) / gain, Upgrade::Make(at)));
                }
            }
            let states = problem.space.states.to_f64().unwrap_or(f64::INFINITY);
            let whole = states * self.bits(problem) as f64 / 8.0 / problem.symmetries.len() as f64;
            let budgets = std::iter::successors(Some(FIRST_LARGE), |bytes| {
                bytes.checked_mul(4).filter(|_| *bytes < room)
            });
            for bytes in
                budgets.map(|bytes| bytes.min(room)).filter(|&bytes| bytes as f64 > 2.0 * size)
            {
                let making = PLANNING + MAKE * whole.min(bytes as f64);
                let unplanned =
                    self.planned.iter().all(|(planned, _)| planned.abs_diff(bytes) > bytes / 8);
                upgrades.extend(
                    unplanned.then(|| (making + searching(bytes as f64), Upgrade::Plan(bytes))),
                );
            }
        }
        let (time, upgrade) = upgrades.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
        (time < searching(size)).then_some(upgrade)
    }

    fn make(
        &self,
        problem: &Problem,
        (layout, family, name): (&Layout, Key, Key),
        room: u64,
        source: &TableSource,
    ) -> Result<Option<PruningTable>> {
        let began = Instant::now();
        let Some(table) = PruningTable::build(problem, layout, room, source.resources)? else {
            return Ok(None);
        };
        let title = format!("{}: {}", self.title, layout.shape());
        source.note_made(&title, table.bytes(), began);
        table.save(|sections| source.keep((family, name), &title, sections));
        Ok(Some(table))
    }

    fn adopt(&mut self, problem: &Problem, table: PruningTable, room: u64) {
        self.shed(problem, if table.exact { 0 } else { room.saturating_sub(table.bytes()) });
        self.large.push(Arc::new(table));
        self.renew_probes(problem);
    }

    /// Lets large tables go, the largest first, until the rest fit in `room`.
    fn shed(&mut self, problem: &Problem, room: u64) {
        while self.large.iter().map(|table| table.bytes()).sum::<u64>() > room {
            self.large.pop();
            self.renew_probes(problem);
        }
    }

    fn renew_probes(&mut self, problem: &Problem) {
        // An exact distance leaves the other tables nothing to say.
        let exact = self.all().position(|table| table.exact);
        let tables = self.all().skip(exact.unwrap_or(0)).take(exact.map_or(usize::MAX, |_| 1));
        self.probes = tables.flat_map(|table| Probe::all(problem, table)).collect();
    }
}

fn strength(bytes: f64) -> f64 {
    bytes.powf(0.85)
}

fn read(entry: &Entry, source: &TableSource) -> Option<PruningTable> {
    PruningTable::open(source.load(entry)?)
}
