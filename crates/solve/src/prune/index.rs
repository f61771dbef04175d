//! The index of a pruning table: a sym-coordinate and two raw coordinates.
//!
//! A table looks at three patterns at once. The first picks a *row*, and is reduced by symmetry:
//! its key gives a class, and the symmetry that leads to the class's chosen member. The other two
//! are *columns*: each key gives a value, which that same symmetry then maps to another.

use puzzlec_base::progress::Progress;
use puzzlec_group::{Perm, Point};

use super::layout::Layout;
use super::lister::{Lister, whole};
use super::pattern::{Colours, joined};
use super::perfect::PerfectMap;
use crate::problem::{CubieEncoding, CubieIndex, Problem};

/// The row's key in two halves, and the key of each column.
pub type Keys = [u32; 4];

/// Seeds that are tried. Each fails with a chance of under a half.
const SEEDS: u64 = 40;

pub struct Index {
    pub(super) patterns: [Vec<Point>; 3],
    pub(super) seed: u64,
    /// For each row's key: its class times 256, plus a symmetry.
    pub(super) rows: PerfectMap,
    pub(super) classes: usize,
    /// The outer column, and the inner one, whose neighbouring values are neighbouring cells.
    pub(super) columns: [Column; 2],
    /// The inner column's values, rounded up to whole words of cells.
    pub(super) line: usize,
}

/// A cell, as it is reached from some state.
#[derive(Clone, Copy)]
pub struct Cell {
    /// A class times 256, plus the symmetry that takes the cell's own state to that one.
    pub(super) row: u32,
    /// The value of each column.
    pub(super) values: [u16; 2],
}

pub(super) struct Column {
    pub size: usize,
    pub values: PerfectMap,
    /// For each symmetry, what it makes of each value.
    pub conjugated: Vec<u16>,
}

/// The move tables of the three coordinates. Filling a table needs them, and so does a guide.
pub(super) struct MoveTables {
    /// For each class and step, an entry as in [`Index::rows`].
    pub rows: Vec<u32>,
    /// For each column and step, what it makes of each value.
    pub columns: [Vec<u16>; 2],
    /// The symmetries that take each class's representative to the others.
    pub symmetries: Vec<Perm>,
}

impl MoveTables {
    pub fn bytes(&self) -> u64 {
        let columns = self.columns.iter().map(|column| size_of_val(&column[..]));
        (size_of_val(&self.rows[..]) + columns.sum::<usize>()) as u64
    }
}

impl Index {
    /// The index of a layout. `None` if the patterns cannot be keyed, or if `progress` cancels it.
    pub(super) fn new(
        problem: &Problem,
        layout: &Layout,
        progress: &dyn Progress,
    ) -> Option<(Self, MoveTables)> {
        debug_assert!(layout.symmetries.len() <= 256, "a row has a byte for its symmetry");
        let patterns = layout.patterns.clone().map(|pattern| pattern.colours.to_vec());
        (0..SEEDS).find_map(|seed| {
            let keys = keys(&problem.cubies, &patterns, seed);
            let lister = |at: usize, key: fn(&Keys) -> [u32; 2]| Lister {
                problem,
                terms: keys.iter().map(key).collect(),
                pattern: &layout.patterns[at],
                symmetries: &layout.symmetries,
                progress,
            };
            let (outer, outer_moves) = lister(1, |keys| [0, keys[2]]).column()?;
            let (inner, inner_moves) = lister(2, |keys| [0, keys[3]]).column()?;
            let (rows, classes, row_moves) = lister(0, |keys| [keys[0], keys[1]]).rows()?;
            let line = inner.size.next_multiple_of(64 / layout.bits);
            let index = Self {
                patterns: patterns.clone(),
                seed,
                rows,
                classes,
                columns: [outer, inner],
                line,
            };
            Some((
                index,
                MoveTables {
                    rows: row_moves,
                    columns: [outer_moves, inner_moves],
                    symmetries: layout.symmetries.clone(),
                },
            ))
        })
    }

    /// The terms whose sum is a state's [`Keys`].
    pub(super) fn terms(&self, cubies: &CubieEncoding) -> Vec<Keys> {
        keys(cubies, &self.patterns, self.seed)
    }

    /// The colouring that shows all that it sees.
    pub(super) fn colours(&self) -> Colours {
        joined(self.patterns.iter().map(Vec::as_slice))
    }

    pub(super) fn row_cells(&self) -> usize {
        self.columns[0].size * self.line
    }

    /// The words that cells of so many bits take.
    pub(super) fn words(&self, bits: usize) -> usize {
        self.classes * self.row_cells() * bits / 64
    }

    /// The cells of a row that are not padding.
    pub(super) fn row_patterns(&self) -> u32 {
        (self.columns[0].size * self.columns[1].size) as u32
    }

    pub(super) fn bytes(&self) -> usize {
        let column = |column: &Column| column.values.bytes() + size_of_val(&column.conjugated[..]);
        self.rows.bytes() + self.columns.iter().map(column).sum::<usize>()
    }

    /// What [`row_place`](Self::row_place) will read.
    #[inline(always)]
    pub fn pilot_place(&self, keys: &Keys) -> *const u16 {
        self.rows.pilots.as_ptr().wrapping_add(self.rows.bucket(row_key(keys)))
    }

    /// The row's entry, which [`cell`](Self::cell) needs.
    #[inline(always)]
    pub fn row_place(&self, keys: &Keys) -> &u32 {
        &self.rows.values[self.rows.place(row_key(keys))]
    }

    /// The value of one column for each of `keys`. If it has only 0, `values` is left as it is.
    #[inline(always)]
    pub fn values(&self, column: usize, keys: &[Keys], values: &mut [u16]) {
        let Column { size, values: map, .. } = &self.columns[column];
        for (value, keys) in values.iter_mut().zip(keys).take_while(|_| *size > 1) {
            *value = map.get(column_key(keys, column)) as u16;
        }
    }

    /// The cell of a row's entry, and of each column's value before the row's symmetry.
    #[inline(always)]
    pub fn cell(&self, row: u32, [a, b]: [u16; 2]) -> Cell {
        let ([outer, inner], symmetry) = (&self.columns, row as usize & 255);
        let values = [
            outer.conjugated[symmetry * outer.size + usize::from(a)],
            inner.conjugated[symmetry * inner.size + usize::from(b)],
        ];
        Cell { row, values }
    }

    /// The cell of a state, from the terms of some view.
    pub(super) fn find(&self, terms: &[Keys], state: impl Iterator<Item = CubieIndex>) -> Cell {
        let keys = total(terms, state);
        let value = |at: usize| self.columns[at].values.get(column_key(&keys, at)) as u16;
        let cell = self.cell(*self.row_place(&keys), [value(0), value(1)]);
        debug_assert!(self.number(cell) < self.classes * self.row_cells());
        cell
    }

    /// The index of a cell in the table.
    #[inline(always)]
    pub fn number(&self, Cell { row, values: [outer, inner] }: Cell) -> usize {
        ((row as usize >> 8) * self.columns[0].size + outer as usize) * self.line + inner as usize
    }
}

#[inline(always)]
fn row_key(keys: &Keys) -> u64 {
    whole([keys[0], keys[1]])
}

#[inline(always)]
fn column_key(keys: &Keys, column: usize) -> u64 {
    whole([0, keys[2 + column]])
}

/// Adds keys part by part.
#[inline(always)]
pub fn add<const N: usize>(mut sum: [u32; N], term: &[u32; N]) -> [u32; N] {
    for at in 0..N {
        sum[at] = sum[at].wrapping_add(term[at]);
    }
    sum
}

#[inline(always)]
pub(super) fn total<const N: usize>(
    terms: &[[u32; N]],
    state: impl Iterator<Item = CubieIndex>,
) -> [u32; N] {
    state.fold([0; N], |keys, cubie| add(keys, &terms[cubie as usize]))
}

fn keys(cubies: &CubieEncoding, patterns: &[Vec<Point>; 3], seed: u64) -> Vec<Keys> {
    let [row, outer, inner] =
        [0, 1, 2].map(|at| cubies.sparse_terms(&patterns[at], 3 * seed + at as u64));
    let terms = itertools::izip!(row, outer, inner);
    terms
        .map(|(row, outer, inner)| [row as u32, (row >> 32) as u32, outer as u32, inner as u32])
        .collect()
}
