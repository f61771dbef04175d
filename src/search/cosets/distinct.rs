//! A set of rows of one width, numbered as they come and stored end to end.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

use crate::group::Point;

pub(super) struct Distinct {
    width: usize,
    rows: Vec<Point>,
    numbers: HashTable<u32>,
}

impl Distinct {
    pub fn new(width: usize) -> Self {
        Self { width, rows: Vec::new(), numbers: HashTable::new() }
    }

    /// The most bytes that a row of this width takes, while the table of numbers is doubling.
    pub fn row_bytes(width: usize) -> f64 {
        (size_of::<Point>() * width + 18) as f64
    }

    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    #[inline]
    pub fn row(&self, number: usize) -> &[Point] {
        &self.rows[number * self.width..][..self.width]
    }

    #[inline]
    pub fn find(&self, row: &[Point]) -> Option<u32> {
        let is_it = |&number: &u32| self.row(number as usize) == row;
        self.numbers.find(FxBuildHasher.hash_one(row), is_it).copied()
    }

    /// The row's number, and whether it is new.
    pub fn insert(&mut self, row: &[Point]) -> (u32, bool) {
        let next = u32::try_from(self.len()).expect("callers bound their rows");
        let stored = |&number: &u32| &self.rows[number as usize * self.width..][..self.width];
        let hash = |row: &[Point]| FxBuildHasher.hash_one(row);
        match self.numbers.entry(hash(row), |it| stored(it) == row, |it| hash(stored(it))) {
            Entry::Occupied(known) => (*known.get(), false),
            Entry::Vacant(place) => {
                place.insert(next);
                self.rows.extend_from_slice(row);
                (next, true)
            }
        }
    }
}
