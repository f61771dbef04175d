//! A goal's pruning tables, which grow with the work.
//!
//! A search starts with no table. It then gets a few small ones that together see every piece, and
//! after that ever larger ones. The next is made, or read from the store, when the work done and
//! foreseen would have been less by more than the table costs. So an easy case never waits for a
//! large one.
//!
//! Work falls nearly in proportion to a table's size. It is therefore kept as *effort*: look-ups
//! times the [strength](Ladder::strength) of the tables that they were made in.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use bytesize::ByteSize;
use itertools::Itertools;
use num_traits::ToPrimitive;

use crate::error::Result;
use crate::search::Resources;
use crate::search::ida::Board;
use crate::search::prune::{Budget, Cook, Probe, PruningTable, Recipe};
use crate::store::{Entry, Key, Store, Stored};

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
const FIRST_RUNG: u64 = 10 << 20;
/// What a file may hold besides its table.
const PACKING: u64 = 1 << 16;
/// Making a table is worth a note from this size up.
const NOTEWORTHY: u64 = 1 << 24;

/// What all the ladders of a solver share.
pub(super) struct Workshop<'a> {
    pub resources: Resources<'a>,
    pub store: Option<Store>,
    pub prepare: bool,
    /// Whether only the small tables are used, whatever the memory.
    pub repeatable: bool,
    pub warned: AtomicBool,
}

impl Workshop<'_> {
    /// Says that a table has been made since it `began`, if it is a large one.
    pub fn note_made(&self, title: &str, bytes: u64, began: Instant) {
        if bytes >= NOTEWORTHY {
            let (size, seconds) = (ByteSize(bytes), began.elapsed().as_secs_f64());
            let note = format!("Made a table of {size} in {seconds:.1} s ({title}).");
            self.resources.progress.note(&note);
        }
    }

    /// Puts a table in the store, if there is one.
    pub fn keep(&self, (family, name): (Key, Key), title: &str, sections: &[&[u8]]) {
        if let Some(store) = &self.store
            && let Err(cause) = store.save(family, name, title, sections)
            && !self.warned.swap(true, Relaxed)
        {
            let folder = store.folder().display();
            self.resources.progress.note(&format!(
                "Cannot store a table in {folder}: {cause}. It will be made again next time."
            ));
        }
    }

    /// A stored table, unless it is damaged.
    pub fn load(&self, entry: &Entry) -> Option<Stored> {
        let stored = self.store.as_ref()?.load(entry).inspect_err(|damage| {
            let note = format!("The stored table {} is not used: {damage}.", entry.path.display());
            self.resources.progress.note(&note);
        });
        stored.ok()
    }
}

pub(super) struct Ladder {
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
    /// Stored tables that are not yet read, and recipes that are not yet tried, by their budgets.
    stored: Vec<Entry>,
    planned: Vec<(u64, Vec<Recipe>)>,
    family: Option<Key>,
}

enum Rung {
    Read(usize),
    Plan(u64),
    Make(usize),
    Copy,
}

impl Ladder {
    pub fn new(title: String, fine: bool) -> Self {
        let (probes, large, stored, planned) = Default::default();
        Self { probes, spent: 0.0, title, fine, small: None, large, stored, planned, family: None }
    }

    fn tables(&self) -> impl Iterator<Item = &Arc<PruningTable>> {
        self.large.iter().rev().chain(self.small.iter().flatten())
    }

    pub fn bytes(&self) -> u64 {
        self.tables().map(|table| table.bytes()).sum()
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

    /// The effort for which a bare ladder gets the small tables.
    pub fn first_effort() -> f64 {
        strength(BARE) * FIRST_TABLES / LOOK_UP
    }

    /// Gets the tables that suit so much effort, within `room` bytes for all of this ladder's.
    pub fn climb(
        &mut self,
        board: &Board,
        effort: f64,
        room: u64,
        workshop: &Workshop,
    ) -> Result<()> {
        if self.small.is_none() {
            if !workshop.repeatable && effort < Self::first_effort() {
                return Ok(());
            }
            self.start(board, room, workshop)?;
        }
        let small: u64 = self.small.iter().flatten().map(|table| table.bytes()).sum();
        let room = room.saturating_sub(small);
        while let Some(rung) = self.next_rung(board, effort, room).filter(|_| !workshop.repeatable)
        {
            match rung {
                Rung::Plan(bytes) => {
                    let budget = Budget { bytes, room, bits: self.bits(board) };
                    self.planned.push((bytes, Cook::new(board).best(budget)));
                }
                Rung::Read(at) => {
                    let entry = self.stored.swap_remove(at);
                    if let Some(table) = read(&entry, workshop) {
                        self.adopt(board, table, room);
                    }
                }
                Rung::Make(at) => {
                    let recipe = self.planned[at].1.remove(0);
                    // Making a table can take twice its size.
                    self.shed(board, room.saturating_sub(2 * recipe.bytes as u64 + (64 << 20)));
                    let family = self.family.expect("the small tables come first");
                    if let Some(table) =
                        self.make(board, (&recipe, family, recipe.name()), room, workshop)?
                    {
                        self.adopt(board, table, room);
                    }
                }
                Rung::Copy => {
                    let copy = self.large.pop().expect("there is a table to copy").copied()?;
                    self.adopt(board, copy, room);
                }
            }
        }
        Ok(())
    }

    fn bits(&self, board: &Board) -> usize {
        match board.dearest {
            1 if !self.fine => 2,
            ..=2 => 4,
            _ => 8,
        }
    }

    /// Gets the small tables.
    fn start(&mut self, board: &Board, room: u64, workshop: &Workshop) -> Result<()> {
        let room = if workshop.repeatable { 1 << 30 } else { room };
        // The size goes down by halves, so that runs with about the same memory share their tables.
        let bytes = SMALL.min((room / 128).next_power_of_two()).max(room.min(1 << 16) / 2);
        let (family, cook) = (PruningTable::family(board), Cook::new(board));
        let (budget, own) =
            (Budget { bytes, room: 32 * bytes, bits: 8 }, Key::of(&(family, bytes)));
        let entries =
            |family| workshop.store.as_ref().map_or(Vec::new(), |store| store.entries(family));
        let (stored, mut small) = (entries(own), Vec::<Arc<PruningTable>>::new());
        while small.len() < SMALL_TABLES && (small.len() as u64 + 1) * bytes <= room {
            let name = Key::of(&small.len());
            let mut table = stored
                .iter()
                .find(|entry| entry.name == name)
                .and_then(|entry| read(entry, workshop));
            if table.is_none() {
                let seen = small.iter().map(|table| table.colours()).collect_vec();
                let recipe = if seen.is_empty() {
                    cook.best(budget).into_iter().next()
                } else {
                    cook.completing(&seen, budget)
                };
                let Some(recipe) = recipe else { break };
                table = self.make(board, (&recipe, own, name), 2 * bytes, workshop)?;
            }
            let Some(table) = table else { break };
            small.push(Arc::new(table));
        }
        let family = Key::of(&(family, self.bits(board)));
        (self.small, self.family, self.stored) = (Some(small), Some(family), entries(family));
        self.renew_probes(board);
        Ok(())
    }

    /// The step that saves the most time, if any does.
    fn next_rung(&self, board: &Board, effort: f64, room: u64) -> Option<Rung> {
        let searching = |bytes: f64| effort / strength(bytes) * LOOK_UP;
        let (size, merit) =
            (self.size(), self.tables().map(|table| table.merit).fold(0.0, f64::max));
        let mapped = self.large.last().is_some_and(|table| table.is_mapped());
        let mut rungs =
            Vec::from_iter(mapped.then(|| (COPY * size + 0.6 * searching(size), Rung::Copy)));
        // Only a guided table is better than one that tells all states apart.
        let whole = self.tables().find(|table| board.is_whole(table.patterns));
        if whole.is_none_or(|table| self.fine && !table.is_guided()) {
            for (at, entry) in
                self.stored.iter().enumerate().filter(|(_, entry)| entry.bytes <= room + PACKING)
            {
                let bytes = entry.bytes as f64;
                rungs.extend(
                    (bytes > 1.2 * size)
                        .then(|| (CHECK * bytes + searching(bytes), Rung::Read(at))),
                );
            }
            for (at, (_, recipes)) in self.planned.iter().enumerate() {
                // A file that has been cut short is too small to be read, and is made again.
                let is_stored = |recipe: &Recipe, entry: &Entry| {
                    entry.name == recipe.name() && entry.bytes as f64 > recipe.bytes / 1.5
                };
                let unstored =
                    |recipe: &&Recipe| !self.stored.iter().any(|entry| is_stored(recipe, entry));
                if let Some(recipe) = recipes
                    .first()
                    .filter(|r| r.merit > merit + 0.5 && r.bytes <= room as f64)
                    .filter(unstored)
                {
                    let gain = strength((recipe.merit - merit).exp());
                    rungs.push((recipe.nanoseconds + searching(size) / gain, Rung::Make(at)));
                }
            }
            let states = board.space.states.to_f64().unwrap_or(f64::INFINITY);
            let whole = states * self.bits(board) as f64 / 8.0 / board.symmetries.len() as f64;
            let budgets = std::iter::successors(Some(FIRST_RUNG), |bytes| {
                bytes.checked_mul(4).filter(|_| *bytes < room)
            });
            for bytes in
                budgets.map(|bytes| bytes.min(room)).filter(|&bytes| bytes as f64 > 2.0 * size)
            {
                let making = PLANNING + MAKE * whole.min(bytes as f64);
                let unplanned =
                    self.planned.iter().all(|(planned, _)| planned.abs_diff(bytes) > bytes / 8);
                rungs.extend(
                    unplanned.then(|| (making + searching(bytes as f64), Rung::Plan(bytes))),
                );
            }
        }
        let (time, rung) = rungs.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
        (time < searching(size)).then_some(rung)
    }

    fn make(
        &self,
        board: &Board,
        (recipe, family, name): (&Recipe, Key, Key),
        room: u64,
        workshop: &Workshop,
    ) -> Result<Option<PruningTable>> {
        let began = Instant::now();
        let Some(table) = PruningTable::build(board, recipe, room, workshop.resources)? else {
            return Ok(None);
        };
        let title = format!("{}: {}", self.title, recipe.shape());
        workshop.note_made(&title, table.bytes(), began);
        table.save(|sections| workshop.keep((family, name), &title, sections));
        Ok(Some(table))
    }

    fn adopt(&mut self, board: &Board, table: PruningTable, room: u64) {
        self.shed(board, if table.exact { 0 } else { room.saturating_sub(table.bytes()) });
        self.large.push(Arc::new(table));
        self.renew_probes(board);
    }

    /// Lets large tables go, the largest first, until the rest fit in `room`.
    fn shed(&mut self, board: &Board, room: u64) {
        while self.large.iter().map(|table| table.bytes()).sum::<u64>() > room {
            self.large.pop();
            self.renew_probes(board);
        }
    }

    fn renew_probes(&mut self, board: &Board) {
        // An exact distance leaves the other tables nothing to say.
        let exact = self.tables().position(|table| table.exact);
        let tables = self.tables().skip(exact.unwrap_or(0)).take(exact.map_or(usize::MAX, |_| 1));
        self.probes = tables.flat_map(|table| Probe::all(board, table)).collect();
    }
}

fn strength(bytes: f64) -> f64 {
    bytes.powf(0.85)
}

fn read(entry: &Entry, workshop: &Workshop) -> Option<PruningTable> {
    PruningTable::open(workshop.load(entry)?)
}
