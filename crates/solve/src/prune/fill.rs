//! Filling a pruning table by breadth-first search.
//!
//! A cell holds a small *code*: 0 while it has not been reached, 1 for any distance up to a *base*,
//! and one more for each distance beyond. When the codes run out, the two lowest are joined and the
//! base rises. Two bits are then enough, since nearly all cells lie at three or four distances, and
//! the others have [`fallback`] values.
//!
//! A step takes a whole row to one other row. So a thread takes a few rows, and pulls the new level
//! into them from each neighbouring row. Pulling also fills each cell of a row that is its own
//! conjugate, with no special case. A thin level is listed, and is pulled cell by cell. A thick one
//! is pulled in [bulk](super::kernels).

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use fearless_simd::Simd as Token;
use itertools::Itertools;
use puzzlec_base::error::{Error, Result};
use puzzlec_space::estimates::search::{LISTED_CELL, bulk_line};
use puzzlec_space::table::Table;
use puzzlec_space::{Resources, with_token};
use rayon::prelude::*;

use super::fallback;
use super::index::{Index, MoveTables};
use super::kernels::{Bulk, LANES, Vector, low_bits, matching, pick, place, vectors};
use super::layout::Layout;
use super::pattern::solved_states;
use crate::problem::Problem;

/// The base stops rising once this share of the patterns has been reached.
const BLURRED: f64 = 0.35;
/// Cells that a thread takes at a time.
const BATCH: usize = 1 << 18;

/// The bytes that the lists of thin levels may take, beside cells of so many.
pub(super) fn list_bytes(cell_bytes: f64) -> f64 {
    (cell_bytes / 64.0).max(f64::from(2 << 20))
}

/// About the share of the patterns that one more level will have reached, from the last two shares. As
/// among random hits, the logarithm of the share that is left grows by a factor, which slowly falls.
fn next_share(shares: [f64; 2]) -> f64 {
    let [before, now] = shares.map(|share| -(-share).ln_1p());
    if before == 0.0 { 0.0 } else { -(-now * (now / before).powf(0.85)).exp_m1() }
}

pub(super) struct Filled {
    /// The cells, and then their fallback values.
    pub cells: Table<u64>,
    /// The distance that each code stands for: at least that for code 0, and at most for code 1.
    pub bounds: Vec<u32>,
    /// Whether that is the distance of every pattern.
    pub exact: bool,
}

/// Fills a table. It may take `spare` bytes more than it needs, to be quicker.
pub(super) fn fill(
    problem: &Problem,
    index: &Index,
    move_tables: &MoveTables,
    layout: &Layout,
    spare: u64,
    resources: Resources,
) -> Result<Filled> {
    let bits = layout.bits;
    let words = index.words(bits);
    let mut cells = Table::zeroed(words + fallback::words(words))?;
    let (codes, fallbacks) = cells.shared().split_at(words);
    let scale = problem.scale.unit;
    let inverted = |table: &[u16], size: usize| {
        let mut inverse = vec![0; table.len()];
        for (at, &value) in table.iter().enumerate() {
            inverse[at / size * size + value as usize] = (at % size) as u16;
        }
        inverse
    };
    let inverses = |at: usize| {
        let column = &index.columns[at];
        [&column.conjugated, &move_tables.columns[at]].map(|table| inverted(table, column.size))
    };
    let filler = Filler {
        problem,
        index,
        move_tables,
        costs: problem.costs.iter().map(|cost| (cost / scale) as usize).collect(),
        inverses: [0, 1].map(inverses),
        cells: codes,
        fallbacks,
        words: index.row_cells() * bits / 64,
        line_words: index.line * bits / 64,
        unseen: (0..index.classes).map(|_| AtomicU32::new(index.row_patterns())).collect(),
        layout,
        spare,
        resources,
    };
    let (base, last, ended) = match bits {
        2 => filler.run::<2>(),
        4 => filler.run::<4>(),
        _ => filler.run::<8>(),
    }?;
    let distance = |code| match code {
        0 => last + 1,
        code => base + code - 1,
    };
    let bounds = (0..1 << bits).map(|code| distance(code) as u32 * scale).collect();
    Ok(Filled { cells, bounds, exact: ended && base == 0 && scale == 1 })
}

struct Filler<'a> {
    problem: &'a Problem,
    index: &'a Index,
    move_tables: &'a MoveTables,
    costs: Vec<usize>,
    /// For each column, the inverses of its maps: for the symmetries, and for the steps.
    inverses: [[Vec<u16>; 2]; 2],
    cells: &'a [AtomicU64],
    fallbacks: &'a [AtomicU64],
    /// Words in a row, and in one line of it.
    words: usize,
    line_words: usize,
    /// For each row, how many of its cells have not been reached.
    unseen: Vec<AtomicU32>,
    layout: &'a Layout,
    spare: u64,
    resources: Resources<'a>,
}

/// The cells at one distance.
#[derive(Default)]
struct Level {
    count: u64,
    list: Option<List>,
    /// If it has no list, it may have a bit for each cell. That is quicker to read than the codes.
    plane: Option<Table<Vector>>,
}

struct List {
    /// Where each row's cells start, and where the last row's end.
    starts: Vec<u32>,
    /// Each cell's outer value times 65,536, plus its inner one.
    cells: Vec<AtomicU32>,
}

impl List {
    #[inline(always)]
    fn row(&self, row: usize) -> &[AtomicU32] {
        &self.cells[self.starts[row] as usize..self.starts[row + 1] as usize]
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.cells[..])
    }
}

impl Filler<'_> {
    /// Returns the base, the last distance that was filled, and whether none lie beyond it.
    fn run<const BITS: usize>(&self) -> Result<(usize, usize, bool)> {
        let (rows, [outer, inner]) = (self.index.classes, &self.index.columns);
        let all = rows as u64 * u64::from(self.index.row_patterns());
        let reach = self.costs.iter().copied().max().unwrap_or(0).max(1);
        let placed = inner.conjugated.iter().map(|&cell| place::<BITS>(cell)).collect_vec();
        let threads = rayon::current_num_threads().min((rows * outer.size).div_ceil(LANES));
        let mut bulks = (0..threads).map(|_| Bulk::new(inner.size)).collect_vec();
        // The last level is at the front, and a step draws on the one that its cost names.
        let (mut levels, mut base, mut totals) = (VecDeque::new(), 0, Vec::new());
        loop {
            let (distance, before) = (totals.len(), self.unseen.iter().map(|it| it.load(Relaxed)));
            let (code, before) = ((distance - base + 1) as u64, before.collect_vec());
            if distance == 0 {
                self.mark_goals::<BITS>();
            }
            levels.push_front(Level::default());
            let mut steps = (0..self.costs.len()).collect_vec();
            // Steps that cost nothing at this scale may lead on within a level.
            loop {
                self.pull::<BITS>(&steps, &levels, (distance, code), &placed, &mut bulks)?;
                let old = std::mem::take(&mut levels[0]).count;
                levels[0] = self.survey::<BITS>(code, &before, &levels)?;
                steps.retain(|&step| self.costs[step] == 0);
                if steps.is_empty() || levels[0].count == old {
                    break;
                }
            }
            totals.push(levels[0].count);
            let ended = totals.iter().rev().take(reach).all(|&count| count == 0)
                || totals.iter().sum::<u64>() == all;
            let spent = code == (1 << BITS) - 1;
            let patterns = all as f64 * self.layout.density;
            let share = |levels: &[u64]| (levels.iter().sum::<u64>() as f64 / patterns).min(1.0);
            let shares = [share(&totals[..distance]), share(&totals)];
            if ended || next_share(shares) > self.layout.filled || spent && shares[1] > BLURRED {
                return Ok((base, distance, ended));
            }
            let unused = levels.drain(levels.len().min(reach)..).find_map(|it: Level| it.plane);
            levels[0].plane = self.plane::<BITS>(code, &levels, unused)?;
            if spent {
                self.raise_base::<BITS>(base)?;
                base += 1;
            }
        }
    }

    fn mark_goals<const BITS: usize>(&self) {
        let terms = self.index.terms(&self.problem.cubies);
        for goal in &solved_states(self.problem, &self.index.colours()) {
            let state = self.problem.cubies.state(goal);
            let cell = self.index.number(self.index.find(&terms, state.into_iter()));
            let bit = 1 << (cell * BITS % 64);
            if self.cells[cell * BITS / 64].fetch_or(bit, Relaxed) & bit == 0 {
                self.unseen[cell / self.index.row_cells()].fetch_sub(1, Relaxed);
            }
        }
    }

    #[inline(always)]
    fn row(&self, row: usize) -> &[AtomicU64] {
        &self.cells[row * self.words..][..self.words]
    }

    /// A line, by its number in the whole table.
    #[inline(always)]
    fn line(&self, line: usize) -> &[AtomicU64] {
        &self.cells[line * self.line_words..][..self.line_words]
    }

    /// Does `work` on all the rows, on all threads.
    fn share_rows(&self, work: impl Fn(Range<usize>) + Sync) -> Result<()> {
        let threads = &mut vec![(); rayon::current_num_threads()];
        let batch = (BATCH / self.index.row_cells()).clamp(1, 1024);
        self.resources.share(threads, self.index.classes, batch, |_, rows| work(rows))
    }

    fn raise_base<const BITS: usize>(&self, base: usize) -> Result<()> {
        self.share_rows(|rows| {
            let whole = self.index.row_patterns();
            let reached = rows.filter(|&row| self.unseen[row].load(Relaxed) != whole);
            for row in reached {
                for (word, at) in self.row(row).iter().zip(row * self.words..) {
                    let (codes, low) = (word.load(Relaxed), low_bits::<BITS>());
                    if matching::<BITS>(codes, 1) != 0 {
                        fallback::note(self.fallbacks, at, base);
                    }
                    word.store(codes - (low ^ matching::<BITS>(codes & !low, 0)), Relaxed);
                }
            }
        })
    }

    /// The level of the cells that were reached since `before`, which hold `code`. It is listed if
    /// that saves time, and if the lists of `others` leave room.
    fn survey<const BITS: usize>(
        &self,
        code: u64,
        before: &[u32],
        others: &VecDeque<Level>,
    ) -> Result<Level> {
        let new = || before.iter().zip(&self.unseen).map(|(old, now)| old - now.load(Relaxed));
        let (count, [outer, inner]) = (new().map(u64::from).sum(), &self.index.columns);
        let (rows, symmetries) =
            (LANES as f64 / outer.size as f64, self.move_tables.symmetries.len() as f64);
        let in_bulk = (before.len() * outer.size) as f64
            * bulk_line(inner.size as f64, BITS, rows, symmetries);
        let lists: usize = others.iter().flat_map(|level| &level.list).map(List::bytes).sum();
        let fits = (lists as u64 + 4 * count) as f64 <= list_bytes(size_of_val(self.cells) as f64);
        if count == 0
            || count as f64 * LISTED_CELL > in_bulk
            || !fits
            || count > u64::from(u32::MAX)
        {
            return Ok(Level { count, ..Level::default() });
        }
        let starts = [0].into_iter().chain(new()).scan(0, |end, count| {
            *end += count;
            Some(*end)
        });
        let cells = (0..count).map(|_| AtomicU32::new(0)).collect();
        let list = List { starts: starts.collect(), cells };
        self.share_rows(|rows| {
            for row in rows.filter(|&row| !list.row(row).is_empty()) {
                let mut places = list.row(row).iter();
                for (at, word) in self.row(row).iter().enumerate() {
                    let mut hits = matching::<BITS>(word.load(Relaxed), code);
                    while hits != 0 {
                        let (value, word) = (at / self.line_words, at % self.line_words);
                        let cell = (64 * word + hits.trailing_zeros() as usize) / BITS;
                        let place = places.next().expect("the row's cells were counted");
                        place.store((value << 16 | cell) as u32, Relaxed);
                        hits &= hits - 1;
                    }
                }
            }
        })?;
        Ok(Level { count, list: Some(list), plane: None })
    }

    /// The plane of the newest of `levels`, which holds `code`, if it is thick and there is room.
    fn plane<const BITS: usize>(
        &self,
        code: u64,
        levels: &VecDeque<Level>,
        unused: Option<Table<Vector>>,
    ) -> Result<Option<Table<Vector>>> {
        let (length, lines) =
            (vectors(self.index.columns[1].size), self.cells.len() / self.line_words);
        let planes = 1 + levels.iter().filter(|level| level.plane.is_some()).count();
        let fits = (planes * lines * length * size_of::<Vector>()) as u64 <= self.spare;
        // Codes of two bits are read about as quickly.
        if BITS == 2 || !fits || levels[0].list.is_some() || levels[0].count == 0 {
            return Ok(None);
        }
        let mut plane = unused.map_or_else(|| Table::zeroed(lines * length), Ok)?;
        let batch = BATCH.div_ceil(self.index.line);
        plane.par_chunks_mut(batch * length).enumerate().try_for_each(|(at, part)| {
            with_token!(self.resources.simd, token => token.vectorize(
                #[inline(always)]
                || for (line, picked) in (at * batch..).zip(part.chunks_exact_mut(length)) {
                    pick::<BITS>(token, self.line(line), code, picked.iter_mut());
                },
            ));
            Error::unless_cancelled(self.resources.progress)
        })?;
        Ok(Some(plane))
    }

    /// Gives `code` to the unseen cells from which one of `steps` leads to its level.
    fn pull<const BITS: usize>(
        &self,
        steps: &[usize],
        levels: &VecDeque<Level>,
        (distance, code): (usize, u64),
        placed: &[u16],
        bulks: &mut [Bulk],
    ) -> Result<()> {
        let (mut thin, mut thick) = (Vec::new(), Vec::new());
        for &step in steps {
            match levels.get(self.costs[step]) {
                Some(Level { list: Some(list), .. }) => thin.push((step, list)),
                Some(Level { count: 1.., plane, .. }) => thick.push((step, plane.as_deref())),
                _ => {}
            }
        }
        let (rows, lines) = (self.index.classes, self.cells.len() / self.line_words);
        let work = rows * usize::from(!thin.is_empty()) + lines * usize::from(!thick.is_empty());
        self.resources.progress.stage(&format!("pruning table, depth {distance}"), work as u64);
        if !thin.is_empty() {
            self.share_rows(|rows| rows.for_each(|row| self.pull_lists::<BITS>(row, &thin, code)))?;
        }
        if thick.is_empty() {
            return Ok(());
        }
        let batch = (BATCH / self.index.line).clamp(1, 1024).next_multiple_of(LANES);
        self.resources.share(bulks, lines, batch, |bulk, lines| {
            with_token!(self.resources.simd, token => token.vectorize(
                #[inline(always)]
                || self.pull_in_bulk::<BITS>(token, lines, &thick, code, placed, bulk),
            ));
        })
    }

    /// The row that a step leads to, and the symmetry that follows it.
    #[inline(always)]
    fn sym_move(&self, row: usize, step: usize) -> (usize, usize) {
        let sym_move = self.move_tables.rows[row * self.costs.len() + step] as usize;
        (sym_move >> 8, sym_move & 255)
    }

    fn pull_lists<const BITS: usize>(&self, row: usize, steps: &[(usize, &List)], code: u64) {
        let (words, mut marked) = (self.row(row), 0);
        for &(step, list) in steps {
            let (source, symmetry) = self.sym_move(row, step);
            let back = |column: usize, value: u32| {
                let size = self.index.columns[column].size;
                let [unconjugated, undone] = &self.inverses[column];
                let moved = unconjugated[symmetry * size + value as usize];
                undone[step * size + moved as usize] as usize
            };
            for cell in list.row(source).iter().map(|cell| cell.load(Relaxed)) {
                let bit = (back(0, cell >> 16) * self.index.line + back(1, cell & 0xffff)) * BITS;
                // One thread has each row, so this needs no atomic change.
                let (word, shift) = (&words[bit / 64], bit % 64);
                let old = word.load(Relaxed);
                let new = u64::from(old >> shift & ((1 << BITS) - 1) == 0);
                word.store(old | (new * code) << shift, Relaxed);
                marked += new as u32;
            }
        }
        self.unseen[row].store(self.unseen[row].load(Relaxed) - marked, Relaxed);
    }

    /// `placed` is the inner column's table of symmetries, with the [`place`] of each value.
    #[inline(always)]
    fn pull_in_bulk<const BITS: usize>(
        &self,
        token: impl Token,
        lines: Range<usize>,
        steps: &[(usize, Option<&[Vector]>)],
        code: u64,
        placed: &[u16],
        bulk: &mut Bulk,
    ) {
        let ([outer, inner], [outer_moves, inner_moves]) =
            (&self.index.columns, &self.move_tables.columns);
        let open = lines.map(|line| (line / outer.size, line % outer.size));
        let open = open.filter(|&(row, _)| self.unseen[row].load(Relaxed) > 0).collect_vec();
        let (mut sources, mut maps, mut ends) = (Vec::new(), Vec::new(), Vec::new());
        for targets in open.chunks(LANES) {
            sources.clear();
            maps.clear();
            ends.clear();
            for &(step, _) in steps {
                let (mut lanes, first) = ([0u64; 256], maps.len());
                for (lane, &(row, value)) in targets.iter().enumerate() {
                    let (source, symmetry) = self.sym_move(row, step);
                    let moved = outer_moves[step * outer.size + value] as usize;
                    let value = outer.conjugated[symmetry * outer.size + moved] as usize;
                    sources.push(source * outer.size + value);
                    lanes[symmetry] |= 1 << lane;
                }
                let all = placed.chunks_exact(inner.size).zip(lanes.iter().copied());
                maps.extend(all.filter(|&(_, lanes)| lanes != 0));
                ends.push(first..maps.len());
            }
            for (at, (&(step, plane), own)) in steps.iter().zip(&ends).enumerate() {
                let from = code - self.costs[step] as u64;
                let sources = (&sources[at * targets.len()..], targets.len());
                match plane {
                    Some(plane) => bulk.load_picked(token, sources, plane),
                    None => bulk.load::<BITS>(token, sources, |line| self.line(line), from),
                }
                bulk.carry(&inner_moves[step * inner.size..][..inner.size], &maps[own.clone()]);
            }
            let lines = targets.iter().map(|&(row, value)| self.line(row * outer.size + value));
            bulk.mark::<BITS>(token, lines, code, |lane, count| {
                self.unseen[targets[lane].0].fetch_sub(count, Relaxed);
            });
        }
    }
}
