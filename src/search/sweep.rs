//! Filling the levels of a grid, row by row.
//!
//! While the last level is thin, each row lists its states there once, and pushes them along every
//! step into the row where that step leads. Once fewer states are unseen than that, each row lists
//! its unseen states instead, and crosses one off as soon as a step takes it to the last level.
//! Either way the inner loop touches one row and two tables, which stay in cache.
//!
//! Tags repeat, so a level's tag also selects some much older states. Their neighbours are all
//! seen already, so they do no harm.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};

use itertools::Itertools;

use super::planes::{self, Bits, List};
use super::{Levels, Resources};
use crate::error::Result;
use crate::simd::Simd;
use crate::space::{COLUMNS, Grid, Link, Space};

/// About how many states a thread takes on at a time.
const BATCH: usize = 1 << 15;

/// A last level of up to so many cells is remembered whole.
const FEW_CELLS: u64 = 1000;

/// A row and a column.
pub(super) type Cell = (usize, usize);

/// What a row takes besides its planes.
pub(super) const ROW_BYTES: usize = size_of::<Row>();

/// A row while the census runs.
struct Row<'a> {
    /// Its planes, and the least column that has the row's latest distance.
    planes: Mutex<(&'a mut [u64], usize)>,
    unseen: AtomicU32,
    /// One more than the latest distance that any of its states has.
    beyond: AtomicU64,
    /// If merging keeps the row: one column of each class, so that a class counts once.
    counted: Option<Box<[u64]>>,
}

/// One thread's room, and its share of the level's totals.
struct Bench {
    bits: Box<Bits>,
    other: Box<Bits>,
    list: Box<List>,
    bytes: Box<[u8; COLUMNS]>,
    classes: u128,
    cells: u64,
}

/// Tags the states up to `depth` in a table of so many `planes`, all zero. Returns their counts,
/// and some cells of the last level.
pub(super) fn sweep(
    space: &Space,
    grid: &Grid,
    (table, planes): (&mut [u64], usize),
    depth: u64,
    resources: Resources,
) -> Result<(Levels, Vec<Cell>)> {
    let words = planes::words(grid.columns());
    let row = |(index, planes)| Row {
        planes: Mutex::new((planes, 0)),
        unseen: AtomicU32::new(grid.columns() as u32),
        beyond: AtomicU64::new(0),
        counted: counted_columns(grid, index),
    };
    let rows = table.chunks_mut(planes * words).enumerate().map(row).collect_vec();
    let sweep = Sweep { grid, rows: &rows, words, tags: (1 << planes) - 1 };
    let (levels, last_unseen) = sweep.all_levels(space, depth, resources)?;
    let last = levels.counts.last().map_or(0, |&(distance, _)| distance);
    let witnesses = rows.iter().enumerate().filter(|(_, row)| row.may_have(last));
    let witnesses = witnesses.map(|(index, row)| (index, row.lock().1)).take(FEW_CELLS as usize);
    let farthest = last_unseen.unwrap_or_else(|| witnesses.collect());
    Ok((levels, farthest))
}

pub(super) fn counted_columns(grid: &Grid, row: usize) -> Option<Box<[u64]>> {
    let merges = grid.keepers(row).iter().filter(|link| link.map.is_direct());
    let merges = merges.map(|link| grid.tables(link.map)[1]).collect_vec();
    (!merges.is_empty()).then(|| {
        let mut bits = vec![0; planes::words(grid.columns())];
        for column in (0..grid.columns()).filter(|&c| merges.iter().all(|map| map[c] as usize >= c))
        {
            bits[column / 64] |= 1 << (column % 64);
        }
        bits.into()
    })
}

impl<'a> Row<'a> {
    fn lock(&self) -> MutexGuard<'_, (&'a mut [u64], usize)> {
        self.planes.lock().expect("no thread panics while it holds a row")
    }

    fn may_have(&self, distance: u64) -> bool {
        self.beyond.load(Relaxed) > distance
    }
}

/// The work of filling levels.
struct Sweep<'a, 'b> {
    grid: &'a Grid<'a>,
    rows: &'a [Row<'b>],
    words: usize,
    /// How many tags there are besides 0.
    tags: u64,
}

/// What one pass over the rows does to each.
#[derive(Clone, Copy)]
enum Pass<'a> {
    /// Pushes states along the steps of these costs.
    Forward(&'a [u64]),
    /// Looks from unseen states along the steps of these costs.
    Backward(&'a [u64]),
    /// Adds the mirror images that lie in the same row.
    Mirror,
}

impl Sweep<'_, '_> {
    /// Also returns what was unseen before the last level, if that was little.
    fn all_levels(
        &self,
        space: &Space,
        depth: u64,
        resources: Resources,
    ) -> Result<(Levels, Option<Vec<Cell>>)> {
        let bench = |_| Bench {
            bits: bytemuck::zeroed_box(),
            other: bytemuck::zeroed_box(),
            list: bytemuck::zeroed_box(),
            bytes: bytemuck::zeroed_box(),
            classes: 0,
            cells: 0,
        };
        let benches = &mut (0..resources.workers(4 * self.grid.columns())).map(bench).collect_vec();
        let (reversible, has_free_steps) = (space.is_reversible(), space.costs().contains(&0));
        let cells = |benches: &[Bench]| benches.iter().map(|bench| bench.cells).sum::<u64>();
        let mut unseen = (self.rows.len() * self.grid.columns()) as u64;
        let (mut levels, mut level_cells) = (Levels::new(space), Vec::new());
        let mut last_unseen = None;
        while let Some(distance) = levels.next().filter(|&distance| distance <= depth) {
            let pass = |benches: &mut [Bench], pass| self.pass(benches, pass, distance, resources);
            let (feeders, costs): (Vec<usize>, Vec<u64>) = levels.feeding(distance).unzip();
            let frontier = feeders.iter().map(|&level| level_cells[level]).max().unwrap_or(0);
            let stage = format!("depth {}", space.unit * distance);
            resources.progress.stage(&stage, self.rows.len() as u64);
            if unseen <= FEW_CELLS {
                last_unseen = Some(self.unseen_cells(&mut benches[0]));
            }
            if distance == 0 {
                self.mark_goals(space, &mut benches[0]);
                pass(benches, Pass::Mirror)?;
            } else if reversible && unseen < frontier * 3 / 2 {
                pass(benches, Pass::Backward(&costs))?;
            } else {
                pass(benches, Pass::Forward(&costs))?;
                pass(benches, Pass::Mirror)?;
            }
            let mut closed = 0;
            while has_free_steps && cells(benches) > closed {
                closed = cells(benches);
                resources.progress.stage(&stage, self.rows.len() as u64);
                pass(benches, Pass::Forward(&[0]))?;
                pass(benches, Pass::Mirror)?;
            }
            levels.record(distance, benches.iter().map(|bench| bench.classes).sum());
            level_cells.resize(levels.counts.len(), cells(benches));
            unseen -= cells(benches);
            benches.iter_mut().for_each(|bench| (bench.classes, bench.cells) = (0, 0));
        }
        Ok((levels, last_unseen))
    }

    fn unseen_cells(&self, bench: &mut Bench) -> Vec<Cell> {
        let mut cells = Vec::new();
        for row in self.rows.iter().positions(|row| row.unseen.load(Relaxed) > 0) {
            let columns = self.list_unseen(row, &mut bench.bits, &mut bench.list);
            cells.extend(columns.iter().map(|&column| (row, column as usize)));
        }
        cells
    }

    /// Selects and lists a row's unseen states.
    #[inline(always)]
    fn list_unseen<'l>(&self, row: usize, bits: &mut Bits, list: &'l mut List) -> &'l mut [u16] {
        let (whole, spare) = (self.grid.columns() / 64, self.grid.columns() % 64);
        planes::select(self.rows[row].lock().0, 0, &mut bits[..self.words]);
        for (word, keep) in bits[whole..self.words].iter_mut().zip([(1 << spare) - 1, 0, 0, 0]) {
            *word &= keep;
        }
        planes::list(&bits[..self.words], list)
    }

    fn mark_goals(&self, space: &Space, bench: &mut Bench) {
        for (row, column) in space.goals.iter().map(|goal| self.grid.locate(goal)) {
            bench.bits.fill(0);
            bench.bits[column / 64] = 1 << (column % 64);
            self.mark(row, 0, &mut bench.bits, (&mut bench.classes, &mut bench.cells));
        }
    }

    fn pass(
        &self,
        benches: &mut [Bench],
        pass: Pass,
        distance: u64,
        resources: Resources,
    ) -> Result<()> {
        // Mirroring is a small share of the work, and is left out of the progress.
        let quiet = Resources { progress: &crate::progress::Silent, ..resources };
        let resources = if matches!(pass, Pass::Mirror) { quiet } else { resources };
        let batch = BATCH.div_ceil(self.grid.columns());
        resources.share(benches, (self.rows.len(), batch), |bench, rows| {
            resources.simd.run(
                #[inline(always)]
                |simd| {
                    for row in rows {
                        match pass {
                            Pass::Forward(costs) => {
                                for &cost in costs {
                                    self.push(
                                        simd,
                                        bench,
                                        row,
                                        self.grid.steps(row),
                                        cost,
                                        distance,
                                    );
                                }
                            }
                            Pass::Backward(costs) => self.pull(simd, bench, row, costs, distance),
                            Pass::Mirror => {
                                self.push(simd, bench, row, self.grid.keepers(row), 0, distance)
                            }
                        }
                    }
                },
            );
        })
    }

    /// Follows those of `links` that have `cost`, from the row's states that so reach `distance`.
    #[inline(always)]
    fn push(
        &self,
        simd: Simd,
        bench: &mut Bench,
        row: usize,
        links: &[Link],
        cost: u64,
        distance: u64,
    ) {
        let Bench { bits, list, bytes, classes, cells, .. } = bench;
        if links.is_empty() || !self.select(row, distance - cost, bits) {
            return;
        }
        let columns = planes::list(&bits[..self.words], list);
        for link in links.iter().filter(|link| u64::from(link.cost) == cost) {
            if self.rows[link.row as usize].unseen.load(Relaxed) > 0 {
                let [mirror, shuffle] = self.grid.tables(link.map);
                if link.map.is_direct() {
                    let images = columns.iter().map(|&c| shuffle[c as usize]);
                    planes::scatter(simd, images, (bits, self.words), bytes);
                } else {
                    let images = columns.iter().map(|&c| shuffle[mirror[c as usize] as usize]);
                    planes::scatter(simd, images, (bits, self.words), bytes);
                }
                self.mark(link.row as usize, distance, bits, (classes, cells));
            }
        }
    }

    /// Finds the row's unseen states that have a step of one of `costs` to the level so far back.
    #[inline(always)]
    fn pull(&self, simd: Simd, bench: &mut Bench, row: usize, costs: &[u64], distance: u64) {
        let Bench { bits, other, list, bytes, classes, cells } = bench;
        if self.rows[row].unseen.load(Relaxed) == 0 {
            return;
        }
        let mut missing = self.list_unseen(row, bits, list);
        for link in self.grid.steps(row) {
            let cost = u64::from(link.cost);
            if !missing.is_empty()
                && costs.contains(&cost)
                && self.select(link.row as usize, distance - cost, other)
            {
                let [mirror, shuffle] = self.grid.tables(link.map);
                missing = if link.map.is_direct() {
                    planes::keep_misses(missing, |c| shuffle[c as usize], other)
                } else {
                    planes::keep_misses(missing, |c| shuffle[mirror[c as usize] as usize], other)
                };
            }
        }
        planes::scatter(simd, missing.iter().copied(), (other, self.words), bytes);
        bits[..self.words].iter_mut().zip(&other[..]).for_each(|(bits, missing)| *bits &= !missing);
        self.mark(row, distance, bits, (classes, cells));
    }

    /// Selects a row's states at `distance`, unless it has none.
    #[inline(always)]
    fn select(&self, row: usize, distance: u64, bits: &mut Bits) -> bool {
        let some = self.rows[row].may_have(distance);
        if some {
            planes::select(
                self.rows[row].lock().0,
                distance % self.tags + 1,
                &mut bits[..self.words],
            );
        }
        some
    }

    /// Puts the unseen ones of `bits` at `distance`, and counts them.
    #[inline(always)]
    fn mark(
        &self,
        index: usize,
        distance: u64,
        bits: &mut Bits,
        (classes, cells): (&mut u128, &mut u64),
    ) {
        let (row, bits) = (&self.rows[index], &mut bits[..self.words]);
        let (planes, least) = &mut *row.lock();
        planes::mark(planes, distance % self.tags + 1, bits);
        let Some(word) = bits.iter().position(|&word| word != 0) else { return };
        let first = word * 64 + bits[word].trailing_zeros() as usize;
        *least = if row.may_have(distance) { first.min(*least) } else { first };
        let new = planes::count(bits.iter().copied());
        // The lock is held, so nothing else writes these.
        row.beyond.store(distance + 1, Relaxed);
        row.unseen.store(row.unseen.load(Relaxed) - new as u32, Relaxed);
        let counted = match &row.counted {
            Some(counted) => planes::count(bits.iter().zip(counted).map(|(a, b)| a & b)),
            None => new,
        };
        *classes += u128::from(counted * self.grid.weight(index));
        *cells += new;
    }
}
