//! The least state of each stored row of a grid, and the way back from a state to its row.
//!
//! There can be tens of millions, and each link of each row looks one up. So they lie end to end
//! under a flat hash table on huge pages, whose slots can be fetched before they are needed.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::error::Result;
use crate::group::{Perm, Point, mix};
use crate::simd::prefetch;
use crate::table::Table;

pub(super) struct RowIndex {
    degree: usize,
    states: Table<Point>,
    /// 0 where empty. Otherwise the high half of a state's hash, over one more than its row.
    slots: Table<u64>,
    rows: usize,
}

const HIGH: u64 = !0 << 32;

impl RowIndex {
    /// What a row takes, at most.
    pub fn row_bytes(degree: usize) -> usize {
        2 * degree + 24
    }

    pub fn with_capacity(degree: usize, rows: usize) -> Result<Self> {
        let states = Table::zeroed((rows * degree).max(1))?;
        Ok(Self { degree, states, slots: Table::zeroed(2 * rows + 1)?, rows: 0 })
    }

    pub fn len(&self) -> usize {
        self.rows
    }

    pub fn state(&self, row: usize) -> Perm {
        let images = self.images(row);
        Perm::from_fn(self.degree, |point| images[point].into())
    }

    fn images(&self, row: usize) -> &[Point] {
        &self.states[row * self.degree..][..self.degree]
    }

    /// A state's hash, and the first slot that it may be in.
    fn home(&self, images: &[Point]) -> (u64, usize) {
        let hash = mix(FxBuildHasher.hash_one(images));
        (hash, ((u128::from(hash << 32) * self.slots.len() as u128) >> 64) as usize)
    }

    /// Starts to fetch what [`find`](Self::find) will read first.
    pub fn expect(&self, state: &Perm) {
        prefetch(&self.slots[self.home(state.images()).1]);
    }

    pub fn find(&self, state: &Perm) -> Option<usize> {
        self.probe(state.images()).ok()
    }

    /// The row, or else the empty slot for it and its hash.
    fn probe(&self, images: &[Point]) -> std::result::Result<usize, (usize, u64)> {
        let (hash, mut at) = self.home(images);
        loop {
            match self.slots[at] {
                0 => return Err((at, hash)),
                slot if slot & HIGH == hash & HIGH
                    && self.images(slot as u32 as usize - 1) == images =>
                {
                    return Ok(slot as u32 as usize - 1);
                }
                _ => at = if at + 1 == self.slots.len() { 0 } else { at + 1 },
            }
        }
    }

    /// The row of a state, which is the next one if the state is new.
    pub fn insert(&mut self, images: &[Point]) -> Result<usize> {
        if 2 * self.rows + 1 == self.slots.len() {
            let mut larger = Self::with_capacity(self.degree, self.rows + self.rows / 4 + 1)?;
            (0..self.rows).try_for_each(|row| larger.insert(self.images(row)).map(drop))?;
            *self = larger;
        }
        Ok(self.probe(images).unwrap_or_else(|(slot, hash)| {
            self.states[self.rows * self.degree..][..self.degree].copy_from_slice(images);
            self.rows += 1;
            self.slots[slot] = hash & HIGH | self.rows as u64;
            self.rows - 1
        }))
    }
}
