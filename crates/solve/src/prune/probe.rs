//! Symmetric and dual look-ups: the ways of looking a state up in a pruning table.
//!
//! A state is as far from the goal as its conjugates are, and often as its inverse is. So one table
//! gives a bound for each different *view* that these make of its pattern.
//!
//! A bound can say more than a number (Rokicki's nxopt). Suppose that it leaves no step to
//! spare. A solution cannot then end with a step that leaves the solved pattern as it is, because
//! the pattern would have been solved sooner. A view of the inverse says the same of the first
//! step.

use std::sync::Arc;

use itertools::Itertools;
use puzzlec_space::simd::prefetch;

use super::fallback;
use super::guide::Guide;
use super::index::{Cell, Index, Keys};
use super::pattern::{View, views};
use super::table::PruningTable;
use crate::problem::{CubieIndex, Problem};

/// Bytes of a table that stays in the cache.
const CACHE: u64 = 4 << 20;
/// The fewest pieces that are worth leaving out of a sum, and the most moves for which the others are
/// listed.
const UNSEEN: usize = 12;
const MOVES: usize = 256;

pub struct Probe {
    table: Arc<PruningTable>,
    /// The terms whose sum is the keys of the state's image.
    pub terms: Vec<Keys>,
    /// For each move, the parts of a state that have terms after it, if those are few. The state is
    /// listed by piece, and then again by slot.
    pub seen: Vec<u32>,
    /// The first steps and the last steps that a bound rules out if it leaves nothing to spare.
    pub closes: [u64; 2],
    /// 1 for a view of the state, and -1 for one of its inverse.
    pub side: i32,
}

/// A table, borrowed for a run of look-ups.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub index: &'a Index,
    pub guide: Option<&'a Guide>,
    cells: &'a [u64],
    fallbacks: &'a [u64],
    bits: usize,
    bounds: &'a [u32],
}

impl Probe {
    /// As many views of a table as fit in `bytes`, and at least one. Each is followed by that of
    /// the inverse, if there is one.
    pub fn all(problem: &Problem, table: &Arc<PruningTable>, bytes: u64) -> Vec<Self> {
        let (cubies, own) = (&problem.cubies, table.index.terms(&problem.cubies));
        let mut probes = Vec::new();
        // An exact table says the same in every view, and its guide is for the first alone.
        let most =
            if table.exact { 1 } else { (bytes as usize / 2 / size_of_val(&own[..])).max(1) };
        for View { by, inverts, idle, .. } in
            views(problem, &table.colours()).into_iter().take(most)
        {
            let term = |sticker, place| own[cubies.of(by.image(sticker), by.image(place)) as usize];
            probes.push(Self::new(
                problem,
                table,
                cubies.table(term),
                [0, if problem.two_ended { idle } else { 0 }],
                1,
            ));
            if inverts && !problem.is_whole(table.patterns) {
                let terms = cubies.table(|sticker, place| term(place, sticker));
                probes.push(Self::new(problem, table, terms, [idle, 0], -1));
            }
        }
        probes
    }

    fn new(
        problem: &Problem,
        table: &Arc<PruningTable>,
        terms: Vec<Keys>,
        closes: [u64; 2],
        side: i32,
    ) -> Self {
        // A view of the state sees some pieces, and one of the inverse sees some slots.
        let (cubies, by) = (&problem.cubies, usize::from(side < 0));
        let (sees, mut seen) = (cubies.seen(by, |cubie| terms[cubie] != [0; 4]), Vec::new());
        let unseen = sees.iter().filter(|&&is| !is).count();
        if unseen >= UNSEEN.max(sees.len() / 2) && problem.moves <= MOVES {
            let solved = cubies.listing(|sticker| sticker).take(sees.len()).collect_vec();
            for move_index in 0..problem.moves {
                let parts =
                    problem.then(&solved, move_index).positions(|it| sees[cubies.numbers(it)[by]]);
                seen.extend(parts.map(|at| (by * cubies.width() + at) as u32));
            }
        }
        Self { table: table.clone(), terms, seen, closes, side }
    }

    pub fn bytes(&self) -> u64 {
        (size_of_val(&self.terms[..]) + size_of_val(&self.seen[..])) as u64
    }

    pub fn reader(&self) -> Reader<'_> {
        let table = &*self.table;
        let (cells, fallbacks) = table.cells().split_at(table.index.words(table.bits));
        Reader {
            index: &table.index,
            guide: table.guide.as_deref(),
            cells,
            fallbacks,
            bits: table.bits,
            bounds: &table.bounds,
        }
    }

    /// Whether both are views of one table that is too large for the processor's cache.
    pub fn shares_large_table(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.table, &other.table) && self.table.bytes() > CACHE
    }

    /// The greatest bound that it can give.
    pub fn ceiling(&self) -> u32 {
        self.table.bounds[0]
    }

    /// The greatest bound that any of `probes` gives, or `least` if that is more.
    pub fn best_bound(probes: &[Self], state: &[CubieIndex], least: u32) -> u32 {
        probes.iter().fold(least, |best, probe| {
            if probe.ceiling() > best { best.max(probe.bound(state)) } else { best }
        })
    }

    fn bound(&self, state: &[CubieIndex]) -> u32 {
        let reader = self.reader();
        reader.bound_with_fallback(reader.index.number(self.cell(state.iter().copied())))
    }

    pub fn cell(&self, state: impl Iterator<Item = CubieIndex>) -> Cell {
        self.table.index.find(&self.terms, state)
    }
}

impl Reader<'_> {
    /// Prefetches some cells. It is quickest for many at once.
    #[inline(always)]
    pub fn prefetch(&self, cells: impl Iterator<Item = usize>) {
        cells.for_each(|cell| prefetch(self.cells.as_ptr().wrapping_add(cell * self.bits / 64)));
    }

    #[inline(always)]
    pub fn read(&self, cell: usize) -> u32 {
        (self.cells[cell * self.bits / 64] >> (cell * self.bits % 64)) as u32
            & ((1 << self.bits) - 1)
    }

    /// The greatest distance that its lowest code stands for.
    #[inline(always)]
    pub fn base(&self) -> u32 {
        self.bounds[1]
    }

    /// The least distance that a cell can have.
    #[inline(always)]
    pub fn bound_with_fallback(&self, cell: usize) -> u32 {
        let read = self.read(cell);
        if self.base() == 0 {
            return self.bound(read);
        }
        // The other codes read the first block's value, which costs less than a branch.
        let word = usize::from(read == 1) * (cell * self.bits / 64);
        let least =
            fallback::read(self.fallbacks, word).saturating_mul(self.bounds[2] - self.base());
        if read == 1 { least.min(self.base()) } else { self.bound(read) }
    }

    /// The least distance that what was read stands for.
    #[inline(always)]
    pub fn bound(&self, read: u32) -> u32 {
        let code = read as usize & (self.bounds.len() - 1);
        self.bounds[code] * u32::from(code != 1)
    }
}
