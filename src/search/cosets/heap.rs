//! Ridding one coset's products of repeats.
//!
//! A key is a few 32-bit words, with a distance in the low bits of the first. Keys are dealt by a
//! hash into piles that fit the cache, and each pile is then sifted through a small hash table.
//! When the piles do not all fit in memory, the products are made once for each range of piles.

use crate::error::Result;
use crate::simd::prefetch;
use crate::table::Table;

/// The most passes over one coset.
pub(super) const PASSES: usize = 64;
/// The room in a pile, for each key that it is expected to get.
pub(super) const SLACK: f64 = 1.125;
/// The keys that a pile should hold, and the most piles in one pass.
const PILE: usize = 1 << 13;
const PILES: usize = 1 << 10;
/// The most bytes of the sifting table, for each key of a pile.
const SLOT_BYTES: usize = 16;
/// An odd number whose multiples have evenly spread top bits.
const SPREAD: u64 = 0xd6e8_feb8_6659_fd93;

#[derive(Default)]
pub(super) struct Heap {
    keys: Option<Table<u32>>,
    /// Where each pile's keys end.
    ends: Vec<usize>,
    /// The words of room in a pile.
    stride: usize,
    /// For each slot of the sifting table: where its key ends in the pile, or 0.
    slots: Vec<u32>,
}

/// The piles of one pass.
pub(super) struct Piles<'a> {
    keys: &'a mut [u32],
    ends: &'a mut [usize],
    stride: usize,
    slots: &'a mut Vec<u32>,
    /// The bits of a key's first word that are its distance.
    distance: u32,
    /// The number of the first pile, and of the piles of all passes.
    first: usize,
    all: u64,
}

/// A pile has more distinct keys than room.
pub(super) struct Overflow;

pub(super) type Outcome<T = ()> = std::result::Result<T, Overflow>;

impl Heap {
    /// The fewest passes in which so many keys fit `room` bytes.
    pub fn passes(keys: usize, width: usize, room: f64) -> usize {
        let fits = |&passes: &usize| {
            let (piles, each) = Self::shape(keys, passes);
            (each * (4 * width * piles + SLOT_BYTES)) as f64 <= room
        };
        (1..=PASSES).find(fits).unwrap_or(PASSES + 1)
    }

    /// The piles of a pass, and the keys that each can hold.
    fn shape(keys: usize, passes: usize) -> (usize, usize) {
        let piles = (keys / passes / PILE).clamp(1, PILES);
        (piles, (keys as f64 * SLACK) as usize / passes / piles + 64)
    }

    /// Makes room for one of so many passes.
    pub fn prepare(&mut self, keys: usize, width: usize, passes: usize) -> Result<()> {
        let (piles, each) = Self::shape(keys, passes);
        self.stride = each * width;
        self.ends.resize(piles, 0);
        if self.keys.as_ref().is_none_or(|keys| keys.len() < piles * self.stride) {
            self.keys = None;
            self.keys = Some(Table::zeroed(piles * self.stride)?);
        }
        Ok(())
    }

    /// Empty piles for one of the passes.
    pub fn piles(&mut self, (pass, passes): (usize, usize), distance: u32) -> Piles<'_> {
        let Self { keys, ends, stride, slots } = self;
        ends.iter_mut().enumerate().for_each(|(pile, end)| *end = pile * *stride);
        let (first, all) = (pass * ends.len(), (passes * ends.len()) as u64);
        let keys = keys.as_deref_mut().unwrap_or_default();
        Piles { keys, ends, stride: *stride, slots, distance, first, all }
    }
}

impl Piles<'_> {
    /// Adds a key, if its `hash` belongs to this pass. The hash must not depend on the distance.
    #[inline(always)]
    pub fn add(&mut self, hash: u32, width: usize, word: impl Fn(usize) -> u32) -> Outcome {
        let pile = (((u64::from(hash) * self.all) >> 32) as usize).wrapping_sub(self.first);
        let Some(end) = self.ends.get_mut(pile) else { return Ok(()) };
        for (at, room) in self.keys[*end..][..width].iter_mut().enumerate() {
            *room = word(at);
        }
        *end += width;
        if let Some(ahead) = self.keys.get(*end + 32) {
            prefetch(ahead);
        }
        if *end == (pile + 1) * self.stride { self.make_room(pile, width) } else { Ok(()) }
    }

    /// A state near the goal comes very many times, and so can fill a pile.
    #[cold]
    fn make_room(&mut self, pile: usize, width: usize) -> Outcome {
        let kept = self.sift(pile, width).len();
        self.ends[pile] = pile * self.stride + kept;
        if kept + self.stride / 32 < self.stride { Ok(()) } else { Err(Overflow) }
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// A pile's distinct keys, each with its least distance.
    #[inline(always)]
    pub fn sift(&mut self, pile: usize, width: usize) -> &[u32] {
        let keys = &mut self.keys[pile * self.stride..self.ends[pile]];
        let bits = (2 * keys.len() / width + 2).next_power_of_two().ilog2();
        self.slots.clear();
        self.slots.resize(1 << bits, 0);
        let (slots, state) = (&mut self.slots[..], !self.distance);
        let mut kept = 0;
        for start in (0..keys.len()).step_by(width) {
            let key = &keys[start..][..width];
            let mix = |hash: u64, word: u32| {
                (hash.rotate_left(26) ^ u64::from(word)).wrapping_mul(SPREAD)
            };
            let hash = key[1..].iter().fold(mix(0, key[0] & state), |hash, &word| mix(hash, word));
            let mut slot = (hash >> (64 - bits)) as usize;
            loop {
                let Some(old) = (slots[slot] as usize).checked_sub(width) else {
                    (0..width).for_each(|at| keys[kept + at] = keys[start + at]);
                    kept += width;
                    slots[slot] = kept as u32;
                    break;
                };
                let differ = |bits, at| bits | (keys[old + at] ^ keys[start + at]);
                if (1..width).fold((keys[old] ^ keys[start]) & state, differ) == 0 {
                    keys[old] = keys[old].min(keys[start]);
                    break;
                }
                slot = (slot + 1) & (slots.len() - 1);
            }
        }
        &keys[..kept]
    }
}
