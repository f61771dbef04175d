//! Sorted sets of keys, and sorting a bucket of them.
//!
//! A key is a few words, the first of them evenly spread. So a key's top bits pick its bucket, and
//! the next ones very nearly its place there.

use std::cmp::Ordering;
use std::ops::Range;

/// Distinct keys in order, in `2^bits` buckets.
#[derive(Default)]
pub(super) struct SortedKeys {
    pub bits: u32,
    pub buckets: Vec<Vec<u64>>,
}

/// The bucket of a key, out of `2^bits`.
#[inline(always)]
pub(super) fn bucket_of(key: &[u64], bits: u32) -> usize {
    (key[0] >> 1 >> (63 - bits)) as usize
}

impl SortedKeys {
    pub fn words(&self) -> usize {
        self.buckets.iter().map(Vec::len).sum()
    }

    pub fn contains(&self, key: &[u64]) -> bool {
        self.buckets.get(bucket_of(key, self.bits)).is_some_and(|keys| {
            let at = partition_point(keys, key.len(), |other| other < key);
            keys[at..].starts_with(key)
        })
    }

    /// The keys that would be in one of `2^bits` buckets, in order.
    pub fn within(&self, bucket: usize, bits: u32, width: usize) -> impl Iterator<Item = &[u64]> {
        let own = covering(self.bits, bucket, bits);
        let buckets = self.buckets[own.start.min(self.buckets.len())..].iter().take(own.len());
        buckets.flat_map(move |keys| in_bucket(keys, bucket, bits, width))
    }
}

/// The buckets, out of `2^own_bits`, that hold the keys of one bucket out of `2^bits`.
pub(super) fn covering(own_bits: u32, bucket: usize, bits: u32) -> Range<usize> {
    match own_bits.checked_sub(bits) {
        Some(finer) => bucket << finer..(bucket + 1) << finer,
        None => bucket >> (bits - own_bits)..(bucket >> (bits - own_bits)) + 1,
    }
}

/// The sorted `keys` that are in one of `2^bits` buckets.
pub(super) fn in_bucket(
    keys: &[u64],
    bucket: usize,
    bits: u32,
    width: usize,
) -> impl Iterator<Item = &[u64]> {
    let start = partition_point(keys, width, |key| bucket_of(key, bits) < bucket);
    let end = partition_point(keys, width, |key| bucket_of(key, bits) <= bucket);
    keys[start..end].chunks_exact(width)
}

/// The first word of the first key for which `before` is false.
fn partition_point(keys: &[u64], width: usize, before: impl Fn(&[u64]) -> bool) -> usize {
    let (mut low, mut high) = (0, keys.len() / width);
    while low < high {
        let middle = (low + high) / 2;
        if before(&keys[middle * width..][..width]) { low = middle + 1 } else { high = middle }
    }
    low * width
}

/// One thread's scratch for sorting.
#[derive(Default)]
pub(super) struct Sorter {
    ends: Vec<u32>,
    /// Each key's first word and its index, in order.
    order: Vec<(u64, u32)>,
}

impl Sorter {
    /// Bytes that sorting takes for each key.
    pub const BYTES: usize = 24;

    /// Calls `keep` with each distinct key of a bucket that is not among `known`, in order.
    pub fn deduplicate<'a>(
        &mut self,
        keys: &[u64],
        width: usize,
        bits: u32,
        known: impl Iterator<Item = impl Iterator<Item = &'a [u64]>>,
        mut keep: impl FnMut(&[u64]),
    ) {
        let key = |index: u32| &keys[index as usize * width..][..width];
        self.sort(keys, width, bits);
        debug_assert!(self.order.is_sorted_by_key(|entry| entry.0), "the keys are of one bucket");
        self.order.dedup_by(|a, b| a.0 == b.0 && key(a.1).iter().eq(key(b.1)));
        for known in known {
            let mut at = 0;
            for old in known {
                let compare = |&(first, index): &(u64, u32)| match index {
                    u32::MAX => Ordering::Less,
                    _ => first.cmp(&old[0]).then_with(|| key(index).cmp(old)),
                };
                while self.order.get(at).is_some_and(|entry| compare(entry).is_lt()) {
                    at += 1;
                }
                if let Some(entry) = self.order.get_mut(at).filter(|entry| compare(entry).is_eq()) {
                    entry.1 = u32::MAX;
                }
            }
        }
        self.order.iter().filter(|entry| entry.1 != u32::MAX).for_each(|entry| keep(key(entry.1)));
    }

    /// A counting sort into about as many slots as keys, and then an insertion sort.
    fn sort(&mut self, keys: &[u64], width: usize, bits: u32) {
        let count = keys.len() / width;
        debug_assert!(count < u32::MAX as usize, "the greatest index marks a known key");
        let slots = count.next_power_of_two();
        let slot = |key: &[u64]| bucket_of(&[key[0] << bits], slots.ilog2());
        self.ends.clear();
        self.ends.resize(slots, 0);
        keys.chunks_exact(width).for_each(|key| self.ends[slot(key)] += 1);
        self.ends.iter_mut().fold(0, |start, end| start + std::mem::replace(end, start));
        self.order.resize(count, (0, 0));
        for (key, index) in keys.chunks_exact(width).zip(0..) {
            let end = &mut self.ends[slot(key)];
            self.order[*end as usize] = (key[0], index);
            *end += 1;
        }
        let key = |index: u32| &keys[index as usize * width..][..width];
        for next in 1..count {
            let (entry, mut at) = (self.order[next], next);
            let after = |(first, index): (u64, u32)| {
                first > entry.0 || first == entry.0 && key(index) > key(entry.1)
            };
            while at > 0 && after(self.order[at - 1]) {
                self.order[at] = self.order[at - 1];
                at -= 1;
            }
            self.order[at] = entry;
        }
    }
}
