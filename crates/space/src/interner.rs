//! An interner: a numbering of short lists, all of one length, in the order in which they come.
//!
//! It is a hash table with open addressing, written out here so that a look-up can be started some
//! time before its answer is needed.

use bytemuck::Pod;
use puzzlec_base::Result;
use puzzlec_group::{Point, mix};

use crate::simd::prefetch;
use crate::table::Table;

pub struct Interner<T = Point> {
    width: usize,
    entries: Table<T>,
    /// 0 where empty. Otherwise an entry's hash, over one more than its number.
    slots: Table<u64>,
    /// A hash is a sum with these factors, which has no chain of products to wait for.
    factors: Vec<u32>,
    capacity: usize,
    len: usize,
}

impl Interner {
    /// The hash of whatever tells an entry from the others, which is no longer than the entry.
    #[inline(always)]
    pub fn hash(&self, points: impl Iterator<Item = Point>) -> u32 {
        let terms = points.zip(&self.factors).map(|(it, factor)| factor.wrapping_mul(it.into()));
        mix(terms.fold(0, u32::wrapping_add).into()) as u32
    }

    /// As [`insert_by`](Self::insert_by), with the hash of the whole entry.
    #[inline]
    pub fn insert(&mut self, entry: &[Point]) -> Result<(usize, bool)> {
        self.insert_by(self.hash(entry.iter().copied()), entry)
    }
}

impl<T: Pod + PartialEq> Interner<T> {
    /// About the bytes of an entry with `width` items.
    pub fn entry_bytes(width: usize) -> usize {
        size_of::<T>() * width + 18
    }

    pub fn with_capacity(width: usize, capacity: usize) -> Result<Self> {
        Ok(Self {
            width,
            entries: Table::zeroed((capacity * width).max(1))?,
            slots: Table::zeroed(2 * capacity + 1)?,
            factors: (0..width as u64).map(|at| mix(at) as u32 | 1).collect(),
            capacity,
            len: 0,
        })
    }

    #[expect(clippy::len_without_is_empty, reason = "nothing asks")]
    pub fn len(&self) -> usize {
        self.len
    }

    /// The bytes that its unused capacity takes already, since those slots are spread among the
    /// others.
    pub fn spare_bytes(&self) -> usize {
        2 * size_of::<u64>() * (self.capacity - self.len)
    }

    #[inline(always)]
    pub fn get(&self, number: usize) -> &[T] {
        &self.entries[number * self.width..][..self.width]
    }

    #[inline(always)]
    fn home(&self, hash: u32) -> usize {
        ((u128::from(hash) * self.slots.len() as u128) >> 32) as usize
    }

    /// Prefetches the slot that [`find`](Self::find) will read first.
    #[inline(always)]
    pub fn prefetch(&self, hash: u32) {
        prefetch(&self.slots[self.home(hash)]);
    }

    /// The number of the first entry with this hash that `is_it`.
    #[inline(always)]
    pub fn find(&self, hash: u32, mut is_it: impl FnMut(&[T]) -> bool) -> Option<usize> {
        let (slots, mut at) = (&self.slots[..], self.home(hash));
        while slots[at] != 0 {
            let number = slots[at] as u32 as usize - 1;
            if (slots[at] >> 32) as u32 == hash && is_it(self.get(number)) {
                return Some(number);
            }
            at = if at + 1 == slots.len() { 0 } else { at + 1 };
        }
        None
    }

    /// The entry's number, and whether it is new.
    #[inline]
    pub fn insert_by(&mut self, hash: u32, entry: &[T]) -> Result<(usize, bool)> {
        match self.find(hash, |known| known == entry) {
            Some(number) => Ok((number, false)),
            None => Ok((self.push(hash, entry)?, true)),
        }
    }

    /// Makes room for `capacity` entries in all.
    pub fn reserve(&mut self, capacity: usize) -> Result<()> {
        if capacity > self.capacity {
            let old = std::mem::replace(self, Self::with_capacity(self.width, capacity)?);
            let used = old.len * old.width;
            old.entries.drain(|start, entries| {
                let count = entries.len().min(used.saturating_sub(start));
                self.entries[start..][..count].copy_from_slice(&entries[..count]);
            });
            // Slots are nearly in order of their hashes, so the new ones fill as the old ones go.
            old.slots.drain(|_, slots| {
                slots.iter().filter(|&&slot| slot != 0).for_each(|&slot| self.place(slot));
            });
            self.len = old.len;
        }
        Ok(())
    }

    /// Gives the next number to an entry that is not there yet.
    pub fn push(&mut self, hash: u32, entry: &[T]) -> Result<usize> {
        debug_assert!(self.len < u32::MAX as usize, "a slot has 32 bits for the number");
        if self.len == self.capacity {
            self.reserve(self.len + (self.len / 4).max(self.len.min(1 << 16)).max(1))?;
        }
        self.entries[self.len * self.width..][..self.width].copy_from_slice(entry);
        self.len += 1;
        self.place(u64::from(hash) << 32 | self.len as u64);
        Ok(self.len - 1)
    }

    fn place(&mut self, slot: u64) {
        let home = self.home((slot >> 32) as u32);
        let (before, after) = self.slots.split_at_mut(home);
        let empty = after.iter_mut().chain(before).find(|slot| **slot == 0);
        *empty.expect("half of the slots are empty") = slot;
    }
}
