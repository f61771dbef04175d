//! The buckets of a breadth-first search on disk: reading, writing, and exchange among ranks.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use itertools::Itertools;
use puzzlec_base::Error;
use puzzlec_space::communicator::Communicator;
use serde::{Deserialize, Serialize};

use super::Round;
use crate::Resources;
use crate::store::work::unwritable;
use crate::store::{Extent, SegmentStore, SegmentWriter, file_name};

/// Ranks own whole multiples of a `2^-OWNED_BITS` share, however finely a set is divided.
pub(super) const OWNED_BITS: u32 = 10;
/// The share of the memory, and the most bytes, that one rank sends in one exchange.
const OUTBOX_SHARE: u64 = 32;
const OUTBOX_BYTES: u64 = 32 << 20;

pub(super) type Result<T> = std::result::Result<T, Fault>;

pub enum Fault {
    /// The level stored for this distance does not read back. All ranks are told.
    Damaged(u64),
    Failed(Error),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// Some states, in `2^bits` buckets.
#[derive(Clone, Deserialize, Serialize)]
pub struct Set {
    pub(super) name: String,
    pub(super) distance: u64,
    pub(super) bits: u32,
    /// The buckets that are not empty.
    #[serde(rename = "parcels")]
    pub(super) extents: BTreeMap<usize, Extent>,
    /// How many ranks wrote it, each to a file of its own.
    writers: usize,
}

impl Set {
    pub(super) fn bytes(&self) -> u64 {
        self.extents.values().map(Extent::bytes).sum()
    }

    pub(super) fn files(&self) -> Vec<String> {
        (0..self.writers).map(|rank| file_name(&self.name, rank)).collect()
    }
}

/// One rank's buckets of a new set, and the classes in them.
#[derive(Default, Deserialize, Serialize)]
pub struct Share {
    pub(super) bits: u32,
    pub(super) extents: Vec<(usize, Extent)>,
    pub(super) classes: u128,
}

impl Share {
    pub(super) fn sum(bits: u32, shares: impl Iterator<Item = Self>) -> Self {
        shares.fold(Self { bits, ..Self::default() }, |mut sum, share| {
            sum.extents.extend(share.extents);
            Self { classes: sum.classes + share.classes, ..sum }
        })
    }
}

/// One thread's scratch for a bucket, for sending, and for receiving.
pub(super) type Worker<S, R> = (Vec<u64>, S, R);

/// Takes words for a rank.
pub(super) type Outbox<'a> = &'a mut dyn FnMut(usize, &[u64]) -> Result<()>;

pub struct BucketStore<'a> {
    pub(super) segments: SegmentStore,
    pub(super) communicator: &'a dyn Communicator,
    pub(super) resources: Resources<'a>,
    /// Bytes of states that have gone to other ranks.
    pub(super) sent: AtomicU64,
}

/// The buckets that `rank` owns, out of `2^bits` among `ranks`.
pub(super) fn owned(rank: usize, ranks: usize, bits: u32) -> Range<usize> {
    let coarse = bits.min(OWNED_BITS);
    let start = |rank: usize| (rank << coarse).div_ceil(ranks) << (bits - coarse);
    start(rank)..start(rank + 1)
}

#[inline]
pub(super) fn owner(bucket: usize, ranks: usize, bits: u32) -> usize {
    let coarse = bits.min(OWNED_BITS);
    ((bucket >> (bits - coarse)) * ranks) >> coarse
}

impl BucketStore<'_> {
    pub(super) fn own(&self, bits: u32) -> Range<usize> {
        owned(self.communicator.rank(), self.communicator.size(), bits)
    }

    pub(super) fn read(&self, set: &Set, bucket: usize, words: &mut Vec<u64>) -> Result<()> {
        debug_assert!(bucket < 1 << set.bits);
        words.clear();
        let Some(extent) = set.extents.get(&bucket) else { return Ok(()) };
        self.segments.get(&set.name, extent, words).ok_or(Fault::Damaged(set.distance))
    }

    pub(super) fn segment(&self, name: &str) -> Result<SegmentWriter<'_>> {
        self.written(self.segments.segment(name, self.communicator.rank()))
    }

    pub(super) fn written<T>(&self, result: io::Result<T>) -> Result<T> {
        let folder = self.segments.folder().unwrap_or(Path::new(""));
        Ok(result.map_err(|cause| unwritable(folder, &cause))?)
    }

    pub(super) fn remove(&self, set: &Set) {
        self.segments.remove(&set.name, 0..set.writers);
    }

    /// The set that the ranks' shares make, and its classes.
    pub(super) fn join(&self, round: &Round, own: Share) -> (Set, u128) {
        let (bits, shares) = (own.bits, self.communicator.gather(own));
        let classes = shares.iter().map(|share| share.classes).sum();
        let extents = shares.into_iter().flat_map(|share| share.extents).collect();
        let (name, writers) = (round.name.clone(), self.communicator.size());
        (Set { name, distance: round.distance, bits, extents, writers }, classes)
    }

    /// The `answer` that the owner of a bucket gives for its words, on every rank. `None` if it is
    /// damaged.
    pub(super) fn ask(
        &self,
        set: &Set,
        bucket: usize,
        answer: impl Fn(Vec<u64>) -> Vec<u64>,
    ) -> Option<Vec<u64>> {
        let (owner, mut words) = (owner(bucket, self.communicator.size(), set.bits), Vec::new());
        debug_assert!(owned(owner, self.communicator.size(), set.bits).contains(&bucket));
        let is_read =
            owner == self.communicator.rank() && self.read(set, bucket, &mut words).is_ok();
        self.communicator.gather(is_read.then(|| answer(words))).swap_remove(owner)
    }

    /// Does `work` on `0..items`, `batch` at a time, with a thread on each of `scratches`. Then the
    /// ranks wait for each other, and all learn of damage that any has met.
    pub(super) fn each<B: Send>(
        &self,
        scratches: &mut [B],
        items: usize,
        batch: usize,
        work: impl Fn(&mut B, usize) -> Result<()> + Sync,
    ) -> Result<()> {
        self.each_with(self.resources, scratches, items, batch, work)
    }

    fn each_with<B: Send>(
        &self,
        resources: Resources,
        scratches: &mut [B],
        items: usize,
        batch: usize,
        work: impl Fn(&mut B, usize) -> Result<()> + Sync,
    ) -> Result<()> {
        let first = OnceLock::new();
        resources.share(scratches, items, batch, |scratch, mut range| {
            if let Some(Err(fault)) =
                first.get().is_none().then(|| range.try_for_each(|it| work(scratch, it)))
            {
                first.get_or_init(|| fault);
            }
        })?;
        let damaged = match first.into_inner() {
            Some(Fault::Damaged(distance)) => Some(distance),
            Some(failed) => return Err(failed),
            None => None,
        };
        let least = self.communicator.gather(damaged).into_iter().flatten().min();
        least.map_or(Ok(()), |distance| Err(Fault::Damaged(distance)))
    }

    /// How many steps of progress [`stream`](Self::stream) makes.
    pub(super) fn stream_steps(&self, round: &Round) -> usize {
        round.sources.iter().map(|(set, _)| set.extents.range(self.own(set.bits)).count()).sum()
    }

    /// Reads this rank's buckets of a set in order. `send` turns each into messages of about
    /// `growth` times its size, and `receive` is given each message on the rank that it is for.
    pub(super) fn stream<S: Send, R: Send>(
        &self,
        set: &Set,
        growth: u64,
        scratches: &mut [Worker<S, R>],
        send: impl Fn(&mut S, &[u64], Outbox) -> Result<()> + Sync,
        receive: impl Fn(&mut R, &[u64]) -> Result<()> + Sync,
    ) -> Result<()> {
        let ranks = self.communicator.size();
        let budget = (self.resources.memory / OUTBOX_SHARE).min(OUTBOX_BYTES) / growth.max(1);
        let budget = if ranks == 1 { u64::MAX } else { budget };
        let batches = |rank| batches(set.extents.range(owned(rank, ranks, set.bits)), budget);
        let (own, most) =
            (batches(self.communicator.rank()), (0..ranks).map(|it| batches(it).len()).max());
        let quiet = Resources { progress: &puzzlec_base::Silent, ..self.resources };
        for index in 0..most.unwrap_or(0) {
            let buckets = own.get(index).map_or(&[][..], Vec::as_slice);
            // Each message is its length and then its words.
            let outgoing = (0..ranks).map(|_| Mutex::new(Vec::new())).collect_vec();
            self.each(scratches, buckets.len(), 1, |(words, sender, receiver), at| {
                self.read(set, buckets[at], words)?;
                send(sender, words, &mut |rank, outbox| {
                    if rank == self.communicator.rank() {
                        return receive(receiver, outbox);
                    }
                    let mut outboxes =
                        outgoing[rank].lock().expect("no thread panics while it sends");
                    outboxes.push(outbox.len() as u64);
                    outboxes.extend_from_slice(outbox);
                    Ok(())
                })
            })?;
            let outgoing = outgoing.into_iter().filter_map(|outboxes| outboxes.into_inner().ok());
            let outgoing = outgoing.collect_vec();
            let words = outgoing.iter().map(Vec::len).sum::<usize>();
            self.sent.fetch_add(8 * words as u64, Relaxed);
            let incoming = self.communicator.exchange(outgoing);
            let outboxes = incoming.iter().flat_map(|words| outboxes(words)).collect_vec();
            self.each_with(quiet, scratches, outboxes.len(), 1, |(.., receiver), at| {
                receive(receiver, outboxes[at])
            })?;
        }
        Ok(())
    }
}

/// Runs of buckets, each of one bucket or of at most `budget` bytes.
fn batches<'a>(
    extents: impl Iterator<Item = (&'a usize, &'a Extent)>,
    budget: u64,
) -> Vec<Vec<usize>> {
    let (mut batches, mut bytes) = (Vec::<Vec<usize>>::new(), 0);
    for (&bucket, extent) in extents {
        bytes += extent.bytes();
        match batches.last_mut().filter(|_| bytes <= budget) {
            Some(batch) => batch.push(bucket),
            None => {
                batches.push(vec![bucket]);
                bytes = extent.bytes();
            }
        }
    }
    batches
}

fn outboxes(mut words: &[u64]) -> impl Iterator<Item = &[u64]> {
    std::iter::from_fn(move || {
        let length = *words.split_off_first()?;
        words.split_off(..length as usize)
    })
}
