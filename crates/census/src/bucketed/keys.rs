//! Delayed duplicate detection on sorted keys, for the first depths of a space too large to number.
//!
//! The children of a level are made once, and sent to the ranks that own them. A rank partitions
//! them by radix into *parts* that fit in its memory, on its segment store if there are several.
//! Then it takes each part in turn, and rids each of its buckets of duplicates and of what the
//! known sets hold.

use std::ops::Range;
use std::sync::Mutex;

use itertools::Itertools;
use puzzlec_base::Error;
use puzzlec_group::Perm;
use puzzlec_space::communicator::part_of;
use puzzlec_space::{Packing, Scratch, Space};

use super::bucket_store::{BucketStore, Fault, OWNED_BITS, Outbox, Result, Set, Share, owner};
use super::{Buckets, Numbering, Round};
use crate::sorted_level::{Sorter, bucket_of, covering, in_bucket};
use crate::store::fingerprint;
use crate::store::{Extent, SegmentStore};

/// The most words that a bucket's children should come to.
const BUCKET_WORDS: u64 = 1 << 16;
/// Parents whose children are sent together.
const BATCH: usize = 256;
/// The fewest and the most words that are gathered for a part before they are put away.
const PARTITION_BUFFER_WORDS: Range<u64> = 256..1 << 17;
/// A part may take this share of the memory. It is held twice, in lists that grow by doubling.
const PART_SHARE: u64 = 5;

pub struct Keys<'a> {
    space: &'a Space,
    packing: Packing<'a>,
    /// Bytes for the work on one level.
    memory: u64,
    /// Children for each parent and step, when that was last measured.
    children_per_move: Mutex<f64>,
}

/// The children that one thread has received. For each part: words not yet put away, and the
/// extents that have been.
type PartitionBuffers = Vec<(Vec<u64>, Vec<Extent>)>;

/// One thread's scratch for sorting, and its share of the new set.
#[derive(Default)]
struct SortScratch {
    /// The keys that it has read of the part in hand, by bucket.
    partitioned: Vec<Vec<u64>>,
    words: Vec<u64>,
    sorter: Sorter,
    /// For each known set, the buckets that were read last, and their keys.
    known: Vec<(Range<usize>, Vec<u64>)>,
    share: Share,
}

impl<'a> Keys<'a> {
    pub fn new(space: &'a Space, packing: Packing<'a>, memory: u64) -> Self {
        Self { space, packing, memory, children_per_move: Mutex::new(1.0) }
    }

    pub fn numbering(&self) -> Numbering {
        let steps = self.space.steps.iter().cycle().take(1024);
        let walk = steps.scan(self.space.goals[0].clone(), |state, step| {
            if step.case.guard.allows(state) {
                state.append(&step.case.perm);
            }
            Some(self.packing.key(state))
        });
        Numbering::Keys { check: fingerprint(&walk.collect_vec()) }
    }

    fn steps(&self, cost: u64) -> Vec<usize> {
        self.space.steps.iter().positions(|step| step.cost == cost).collect()
    }

    /// Sends the children of some keys, each to the rank that owns it.
    fn send(
        &self,
        (scratch, outboxes): &mut (Scratch, Vec<Vec<u64>>),
        keys: &[u64],
        steps: &[usize],
        store: &BucketStore,
        outbox: Outbox,
    ) -> Result<()> {
        let (width, ranks, mut children) = (self.packing.width(), outboxes.len(), Vec::new());
        for parents in keys.chunks(BATCH * width) {
            for parent in parents.chunks(width) {
                children.clear();
                self.packing.children(store.resources.simd, scratch, parent, steps, &mut children);
                for child in children.chunks_exact(width) {
                    outboxes[owner(bucket_of(child, OWNED_BITS), ranks, OWNED_BITS)].extend(child);
                }
            }
            let mut outboxes = outboxes.iter_mut().enumerate();
            outboxes.try_for_each(|(rank, words)| outbox(rank, words).map(|()| words.clear()))?;
        }
        Ok(())
    }

    /// Puts a round's children on `scratch`, and returns the extents of each part.
    fn partition(
        &self,
        round: &Round,
        store: &BucketStore,
        scratch: &SegmentStore,
        bits: u32,
        parts: usize,
    ) -> Result<Vec<Vec<Extent>>> {
        let (width, own, ranks) =
            (self.packing.width(), store.own(bits), store.communicator.size());
        let workers =
            store.resources.workers(8 * (BUCKET_WORDS as usize).min(self.memory as usize / 256));
        let capacity = self.memory / 8 / 8 / (workers * parts) as u64;
        let capacity =
            capacity.clamp(PARTITION_BUFFER_WORDS.start, PARTITION_BUFFER_WORDS.end) as usize;
        let segment = store.written(scratch.segment(SCRATCH, store.communicator.rank()))?;
        let receive = |buffers: &mut PartitionBuffers, keys: &[u64]| {
            for key in keys.chunks_exact(width) {
                let (words, extents) =
                    &mut buffers[(bucket_of(key, bits) - own.start) * parts / own.len()];
                words.extend(key);
                if words.len() + width > capacity {
                    extents.push(store.written(segment.put(words))?);
                    words.clear();
                }
            }
            Ok(())
        };
        let scratch = |_| {
            let buffers: PartitionBuffers = vec![Default::default(); parts];
            (Vec::new(), (self.packing.scratch(), vec![Vec::new(); ranks]), buffers)
        };
        let mut scratches = (0..workers).map(scratch).collect_vec();
        if round.sources.is_empty() {
            let keys = self.space.goals.iter().map(|goal| self.packing.key(goal));
            let keys = keys.filter(|key| own.contains(&bucket_of(key, bits)));
            receive(&mut scratches[0].2, &keys.concat())?;
        }
        for &(set, cost) in &round.sources {
            let steps = self.steps(cost);
            let send = |sender: &mut _, keys: &[u64], outbox: Outbox| {
                self.send(sender, keys, &steps, store, outbox)
            };
            store.stream(set, steps.len() as u64, &mut scratches, send, receive)?;
        }
        let mut all = vec![Vec::new(); parts];
        for (.., buffers) in scratches {
            for ((words, extents), all) in buffers.into_iter().zip(&mut all) {
                all.extend(extents);
                all.push(store.written(segment.put(&words))?);
            }
        }
        Ok(all)
    }

    /// The new keys of one bucket, from the children that each thread has `partitioned` into it.
    fn deduplicate<'k>(
        &self,
        sorting: &mut SortScratch,
        bucket: usize,
        bits: u32,
        partitioned: impl Iterator<Item = &'k Vec<u64>>,
        round: &Round,
        store: &BucketStore,
    ) -> Result<Vec<u64>> {
        let (width, keys) = (self.packing.width(), partitioned.flatten().copied().collect_vec());
        let mut new = Vec::new();
        if keys.is_empty() {
            return Ok(new);
        }
        sorting.known.resize_with(round.known.len(), Default::default);
        for (set, (held, words)) in round.known.iter().zip(&mut sorting.known) {
            let wanted = covering(set.bits, bucket, bits);
            if *held != wanted {
                words.clear();
                for (&bucket, _) in set.extents.range(wanted.clone()) {
                    store.read(set, bucket, &mut sorting.words)?;
                    words.extend(&sorting.words);
                }
                *held = wanted;
            }
        }
        let known = sorting.known.iter().map(|(_, words)| in_bucket(words, bucket, bits, width));
        sorting.sorter.deduplicate(&keys, width, bits, known, |key| {
            sorting.share.classes += u128::from(self.packing.weight(key));
            new.extend_from_slice(key);
        });
        Ok(new)
    }
}

const SCRATCH: &str = "children";

impl Buckets for Keys<'_> {
    fn reach(&self, round: &Round, store: &BucketStore) -> Result<Share> {
        let mut children_per_move =
            self.children_per_move.lock().expect("one thread makes the levels");
        let steps_from = |(set, cost): &(&Set, u64)| set.bytes() * self.steps(*cost).len() as u64;
        let tried: u64 = round.sources.iter().map(steps_from).sum();
        let (expected, width) =
            ((tried as f64 * *children_per_move * 1.1) as u64, self.packing.width());
        let bucket_bytes = (8 * BUCKET_WORDS).min(self.memory / 64).max(1 << 12);
        let bits = expected.div_ceil(bucket_bytes).next_power_of_two().ilog2().max(OWNED_BITS);
        let own_bytes = expected / store.communicator.size() as u64;
        let parts = own_bytes.div_ceil((self.memory / PART_SHARE).max(1)).max(1) as usize;
        if parts > 1 && store.segments.folder().is_none() {
            let what = format!("counting {} needs about", round.stage);
            return Err(
                Error::too_large(&what, (own_bytes * PART_SHARE) as f64, self.memory).into()
            );
        }
        let held = SegmentStore::in_memory(self.memory);
        let scratch = if parts == 1 { &held } else { &store.segments };
        store.resources.progress.stage(&round.stage, store.stream_steps(round) as u64);
        let partitioned = self.partition(round, store, scratch, bits, parts)?;
        let own_made: u64 = partitioned.iter().flatten().map(Extent::bytes).sum();
        let made: u64 = store.communicator.gather(own_made).iter().sum();
        // A small level says little of the next.
        *children_per_move = if tried > 1 << 16 { made as f64 / tried as f64 } else { 1.0 };

        let own = store.own(bits);
        let steps = own.len() + partitioned.iter().map(Vec::len).sum::<usize>();
        store.resources.progress.stage(&format!("{}, sorting", round.stage), steps as u64);
        let workers = store.resources.workers(6 * bucket_bytes as usize);
        let mut sortings = (0..workers).map(|_| SortScratch::default()).collect_vec();
        let segment = store.segment(&round.name)?;
        for (part, extents) in partitioned.iter().enumerate() {
            let buckets = part_of(own.clone(), part, parts);
            sortings.iter_mut().for_each(|it| it.partitioned = vec![Vec::new(); buckets.len()]);
            store.each(&mut sortings, extents.len(), 1, |sorting, at| {
                let SortScratch { words, partitioned, .. } = sorting;
                scratch.get(SCRATCH, &extents[at], words).ok_or(Fault::Damaged(round.distance))?;
                for key in words.chunks_exact(width) {
                    partitioned[bucket_of(key, bits) - buckets.start].extend(key);
                }
                Ok(())
            })?;
            let partitioned =
                sortings.iter_mut().map(|it| std::mem::take(&mut it.partitioned)).collect_vec();
            store.each(&mut sortings, buckets.len(), 8, |sorting, at| {
                let (bucket, lists) = (buckets.start + at, partitioned.iter().map(|it| &it[at]));
                let new = self.deduplicate(sorting, bucket, bits, lists, round, store)?;
                if !new.is_empty() {
                    sorting.share.extents.push((bucket, store.written(segment.put(&new))?));
                }
                Ok(())
            })?;
        }
        scratch.remove(SCRATCH, [store.communicator.rank()]);
        store.written(segment.finish())?;
        Ok(Share::sum(bits, sortings.into_iter().map(|sorting| sorting.share)))
    }

    fn bucket_of(&self, state: &Perm, bits: u32) -> usize {
        bucket_of(&self.packing.key(state), bits)
    }

    fn contains(&self, bucket: &[u64], state: &Perm) -> bool {
        bucket.chunks_exact(self.packing.width()).contains(&&self.packing.key(state)[..])
    }

    fn states(&self, bucket: &[u64], count: usize) -> Vec<Perm> {
        let keys = bucket.chunks_exact(self.packing.width());
        keys.take(count).map(|key| self.packing.state(key)).collect()
    }

    fn next_bytes(&self, bytes: u64) -> u64 {
        let children_per_move = self.children_per_move.lock().map_or(1.0, |it| *it);
        (2.0 * bytes as f64 * self.space.steps.len() as f64 * children_per_move) as u64
    }
}
