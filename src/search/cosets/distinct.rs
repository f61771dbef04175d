//! A set of rows of one width, numbered as they come and stored end to end.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

use super::gather::{Line, hash_line};
use crate::group::Point;

/// What rows are made of.
pub(super) trait Item: Copy {
    fn hash(row: &[Self]) -> u64;
    fn same(a: &[Self], b: &[Self]) -> bool;
}

impl Item for Point {
    #[inline]
    fn hash(row: &[Self]) -> u64 {
        FxBuildHasher.hash_one(row)
    }

    #[inline]
    fn same(a: &[Self], b: &[Self]) -> bool {
        a == b
    }
}

impl Item for Line {
    #[inline(always)]
    fn hash(row: &[Self]) -> u64 {
        row.iter().copied().fold(0, hash_line)
    }

    /// Rows are a line or two, so a call to `memcmp` would cost more than comparing them.
    #[inline(always)]
    fn same(a: &[Self], b: &[Self]) -> bool {
        a.iter().zip(b).all(|(a, b)| a == b)
    }
}

pub(super) struct Distinct<T> {
    width: usize,
    rows: Vec<T>,
    numbers: HashTable<u32>,
}

impl<T: Item> Distinct<T> {
    pub fn new(width: usize) -> Self {
        Self::with_capacity(width, 0)
    }

    pub fn with_capacity(width: usize, rows: usize) -> Self {
        let numbers = HashTable::with_capacity(rows);
        Self { width, rows: Vec::with_capacity(rows * width), numbers }
    }

    /// The most bytes that a row of this width takes, while the table of numbers is doubling.
    pub fn row_bytes(width: usize) -> f64 {
        (size_of::<T>() * width + 18) as f64
    }

    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    /// Makes room for so many more rows, which saves hashing them all again and again.
    pub fn reserve(&mut self, more: usize) {
        let stored = |&number: &u32| &self.rows[number as usize * self.width..][..self.width];
        self.numbers.reserve(more, |number| T::hash(stored(number)));
    }

    #[inline(always)]
    pub fn row(&self, number: usize) -> &[T] {
        &self.rows[number * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn find(&self, row: &[T]) -> Option<u32> {
        let is_it = |&number: &u32| T::same(row, self.row(number as usize));
        self.numbers.find(T::hash(row), is_it).copied()
    }

    /// The row's number, and whether it is new.
    pub fn insert(&mut self, row: &[T]) -> (u32, bool) {
        let next = u32::try_from(self.len()).expect("callers bound their rows");
        let stored = |&number: &u32| &self.rows[number as usize * self.width..][..self.width];
        let is_it = |number: &u32| T::same(stored(number), row);
        match self.numbers.entry(T::hash(row), is_it, |number| T::hash(stored(number))) {
            Entry::Occupied(known) => (*known.get(), false),
            Entry::Vacant(place) => {
                place.insert(next);
                self.rows.extend_from_slice(row);
                (next, true)
            }
        }
    }
}
