//! Breadth-first search with delayed duplicate detection, for the first depths of a huge space.
//!
//! A level is a sorted list of keys, one for each class under symmetry and inversion. The children
//! of earlier levels are dealt into buckets small enough to sort in cache, and each bucket is then
//! rid of repeats and of what earlier levels hold. When the children do not all fit in memory, they
//! are made several times over, and each pass keeps a different range of buckets. The last level
//! asked for is counted without being stored.

use std::ops::Range;
use std::sync::Mutex;

use itertools::Itertools;
use puzzlec_base::{Error, Result};
use puzzlec_group::Perm;
use puzzlec_space::simd::prefetch;
use puzzlec_space::table::Table;
use puzzlec_space::{Fixing, Packing, Scratch, Space, SymmetryClasses, with_constant};

use super::levels::add_fixing;
use super::sorted_level::{SortedKeys, Sorter, bucket_of};
use super::{Census, Levels, Resources};

/// The most passes over one level. More would trade too much time for memory.
const PASSES: f64 = 16.0;
/// The words that a bucket should hold, and the most buckets in one pass.
const BUCKET_WORDS: usize = 1 << 14;
const BUCKETS: usize = 1 << 12;
/// Words that a thread gathers for a bucket before it takes the bucket's lock.
const GATHER: usize = 32;
/// Parents that a thread takes on at a time.
const BATCH: usize = 512;
/// The steps that it tries before it deals the children.
const CHILDREN: usize = 256;
/// The share of the memory that is planned for. The rest is for misjudged sizes.
const PLANNED: f64 = 0.8;

pub struct SortedCensus<'a> {
    space: &'a Space,
    packing: Packing<'a>,
    /// How many classes of the space most keys stand for.
    reduction: f64,
    /// The classes to count too, and the weight from which a key is known not to be symmetric.
    classes: Option<(&'a SymmetryClasses, u64)>,
    inversion: bool,
    levels: Levels,
    /// For each level, its keys: one set, and one more for each round of steps that cost nothing.
    stored: Vec<Vec<SortedKeys>>,
    lookback: u64,
    /// Whether the last level is stored whole.
    whole: bool,
    /// The bytes in use.
    bytes: f64,
    /// Children kept for each parent and step, when that was last measured.
    children_per_move: f64,
    resources: Resources<'a>,
}

/// Keys of a level or of a round in it, with the steps to take from them.
type Parents<'a> = Vec<(&'a [u64], &'a [usize])>;

impl<'a> SortedCensus<'a> {
    pub fn new(
        space: &'a Space,
        symmetries: &[Perm],
        inversion: bool,
        resources: Resources<'a>,
    ) -> Result<Self> {
        let symmetries = &space.few_of(symmetries);
        let bytes = Packing::bytes(space, symmetries.len()) as f64;
        if bytes > resources.memory as f64 {
            return Err(Error::too_large("the move tables need about", bytes, resources.memory));
        }
        Ok(Self {
            space,
            packing: Packing::new(space, symmetries, inversion),
            reduction: (symmetries.len() << usize::from(inversion)) as f64,
            classes: None,
            inversion,
            levels: Levels::new(space),
            stored: Vec::new(),
            lookback: space.lookback(),
            whole: true,
            bytes,
            children_per_move: 1.0,
            resources,
        })
    }

    /// Has each level note what fixes its states. It may use only the classes' own symmetries.
    pub fn count_classes(&mut self, classes: &'a SymmetryClasses) {
        let full = self.reduction as u64;
        let are_keys =
            classes.are_those_of(full as usize >> usize::from(self.inversion), self.inversion);
        self.classes = Some((classes, if are_keys { full } else { u64::MAX }));
    }

    /// The weight of a key. What fixes its states is added to `fixing`.
    #[inline]
    fn weigh(&self, key: &[u64], fixing: &mut Fixing) -> u64 {
        let weight = self.packing.weight(key);
        if let Some((classes, _)) = self.classes.filter(|&(_, full)| weight < full) {
            add_fixing(fixing, classes.fixing(self.space, &self.packing.state(key)), weight);
        }
        weight
    }

    pub fn reduction(&self) -> f64 {
        self.reduction
    }

    /// Whether every level so far was kept.
    pub fn can_go_on(&self) -> bool {
        self.whole
    }

    /// An estimate of the least memory in which the census can end at `depth`, and of the memory
    /// in which it needs only one pass.
    pub fn need(&self, depth: u64) -> (f64, f64) {
        let key_bytes = (8 * self.packing.width()) as f64 / self.reduction;
        let kept = depth.checked_sub(self.space.costs().first().copied().unwrap_or(0));
        let kept = kept.map_or(0.0, |kept| self.levels.forecast(kept));
        let stored = self.bytes + (kept - self.levels.reached()).max(0.0) * key_bytes;
        let children = self.levels.children(depth) * self.children_per_move * key_bytes;
        ((stored + children / PASSES) / PLANNED, (stored + children) / PLANNED)
    }

    /// An estimate of the time on one core for the level at `depth`, and those before it.
    pub fn nanoseconds(&self, depth: u64) -> f64 {
        let before = self.levels.forecast(depth.saturating_sub(self.space.max_cost()));
        let tries = self.levels.children(depth).max(before * self.space.steps.len() as f64);
        tries / self.reduction * self.packing.nanoseconds()
    }

    /// Counts the next level. Unless it is `kept`, no level can follow it.
    pub fn advance(&mut self, kept: bool) -> Result<()> {
        let distance = self.levels.next().expect("the census is not complete");
        let steps =
            |cost| self.space.steps.iter().positions(|step| step.cost == cost).collect_vec();
        let free_steps = steps(0);
        self.whole = kept;
        let kept = kept || !free_steps.is_empty();
        let (mut rounds, mut count) = (Vec::<SortedKeys>::new(), 0);
        let feeding =
            self.levels.feeding(distance).map(|(level, cost)| (level, steps(cost))).collect_vec();
        loop {
            let round = match rounds.last() {
                None if distance == 0 => self.goals(),
                None => {
                    let sets = feeding.iter().flat_map(|(level, steps)| {
                        self.stored[*level].iter().map(move |set| (set, steps))
                    });
                    self.children(self.batches(sets), distance, &[], kept)?
                }
                Some(last) => {
                    self.children(self.batches([(last, &free_steps)]), distance, &rounds, kept)?
                }
            };
            count += round.count;
            if self.classes.is_some() {
                add_fixing(self.levels.fixing.entry(distance).or_default(), round.fixing, 1);
            }
            self.bytes +=
                (8 * round.keys.words() + size_of::<Vec<u64>>() * round.keys.buckets.len()) as f64;
            self.children_per_move = round.children_per_move;
            rounds.push(round.keys);
            if free_steps.is_empty() || round.count == 0 {
                break;
            }
        }
        self.levels.record(distance, count);
        self.stored.resize_with(self.levels.counts.len(), || std::mem::take(&mut rounds));
        Ok(())
    }

    fn goals(&self) -> Round {
        let keys = self
            .space
            .goals
            .iter()
            .map(|goal| self.packing.key(goal))
            .sorted()
            .dedup()
            .collect_vec();
        let mut fixing = Fixing::default();
        let count = keys.iter().map(|key| u128::from(self.weigh(key, &mut fixing))).sum();
        Round {
            fixing,
            keys: SortedKeys { bits: 0, buckets: vec![keys.concat()] },
            count,
            children_per_move: 1.0,
        }
    }

    fn batches<'k>(
        &self,
        sets: impl IntoIterator<Item = (&'k SortedKeys, &'k Vec<usize>)>,
    ) -> Parents<'k> {
        let size = BATCH * self.packing.width();
        let batches = sets.into_iter().flat_map(|(set, steps)| {
            set.buckets
                .iter()
                .flat_map(move |keys| keys.chunks(size))
                .map(move |keys| (keys, &steps[..]))
        });
        batches.collect()
    }

    /// The new classes among the children of `parents`.
    fn children(
        &self,
        parents: Parents,
        distance: u64,
        rounds: &[SortedKeys],
        kept: bool,
    ) -> Result<Round> {
        let Resources { memory, progress, .. } = self.resources;
        let width = self.packing.width();
        let tried: usize = parents.iter().map(|(keys, steps)| keys.len() * steps.len()).sum();
        let expected = tried as f64 * self.children_per_move * 1.04;
        // What is kept is at most all children, and at most the classes that are left.
        let left = (self.levels.forecast(u64::MAX) - self.levels.reached()) / self.reduction * 1.25;
        let keeping = if kept { 8.0 * expected.min(left * width as f64) } else { 0.0 };
        let room = memory as f64 * PLANNED - self.bytes - keeping;
        let passes = (8.0 * expected / room).ceil().max(1.0);
        if room <= 0.0 || passes > 2.0 * PASSES {
            let need = (self.bytes + keeping + 8.0 * expected / PASSES) / PLANNED;
            let what = format!("counting depth {} needs about", self.space.unit * distance);
            return Err(Error::too_large(&what, need, memory));
        }
        let passes = passes as usize;
        let wanted = (expected as usize / BUCKET_WORDS).min(BUCKETS * passes).max(8 * (passes - 1));
        let bits = wanted.next_power_of_two().ilog2();
        let each_pass = (1usize << bits).div_ceil(passes);
        let capacity = ((expected as usize >> bits) + GATHER).next_multiple_of(width);
        let mut arena = Table::zeroed(each_pass * capacity)?;

        let near = self.levels.counts.partition_point(|&(at, _)| distance - at > self.lookback);
        let known = self.stored[near..].iter().flatten().chain(rounds).collect_vec();
        let mut round = Round {
            keys: SortedKeys { bits, buckets: Vec::new() },
            count: 0,
            fixing: Fixing::default(),
            children_per_move: 0.0,
        };
        let steps = passes * parents.len() + (1 << bits);
        progress.stage(&format!("depth {}", self.space.unit * distance), steps as u64);
        for first in (0..1 << bits).step_by(each_pass) {
            let range = first..(first + each_pass).min(1 << bits);
            let bucket = |room| {
                Mutex::new(Bucket { room, used: 0, spill: Vec::new(), count: 0, fixing: [0; 2] })
            };
            let buckets = arena.chunks_mut(capacity).take(range.len()).map(bucket).collect_vec();
            self.deal(&parents, &buckets, range, bits)?;
            round.children_per_move +=
                buckets.iter().map(|b| lock(b).words() as f64 / tried.max(1) as f64).sum::<f64>();
            let sorters = self.resources.workers(Sorter::BYTES * capacity / width);
            let sorters = &mut (0..sorters).map(|_| Sorter::default()).collect_vec();
            self.resources.share(sorters, buckets.len(), 1, |sorter, at| {
                let known = known.iter().map(|set| set.within(first + at.start, bits, width));
                let (mut bucket, mut count, mut new) = (lock(&buckets[at.start]), 0, Vec::new());
                let (keys, mut fixing) = (bucket.keys(), Fixing::default());
                // Even a level that is not kept leaves a key in each bucket, to be an antipode.
                new.reserve(if kept { keys.len() } else { width });
                sorter.deduplicate(keys, width, bits, known, |key| {
                    count += self.weigh(key, &mut fixing);
                    if kept || new.is_empty() {
                        new.extend_from_slice(key);
                    }
                });
                new.shrink_to_fit();
                (bucket.spill, bucket.count, bucket.fixing) = (new, count, fixing);
            })?;
            for mut bucket in buckets.iter().map(lock) {
                round.count += u128::from(bucket.count);
                add_fixing(&mut round.fixing, bucket.fixing, 1);
                round.keys.buckets.push(std::mem::take(&mut bucket.spill));
            }
        }
        Ok(round)
    }

    /// Deals those children of `parents` that belong in `range` into its `buckets`.
    fn deal(
        &self,
        parents: &Parents,
        buckets: &[Mutex<Bucket>],
        range: Range<usize>,
        bits: u32,
    ) -> Result<()> {
        let width = self.packing.width();
        let capacity = GATHER.next_multiple_of(width);
        let expander = |_| Expander {
            scratch: self.packing.scratch(),
            children: Vec::new(),
            buffers: vec![0; capacity * buckets.len()],
            used: vec![0; buckets.len()],
        };
        let workers = self.resources.workers(8 * capacity * buckets.len()).min(parents.len());
        let mut expanders = (0..workers).map(expander).collect_vec();
        self.resources.share(&mut expanders, parents.len(), 1, |expander, batch| {
            let (keys, steps) = parents[batch.start];
            for keys in keys.chunks((CHILDREN / steps.len().max(1)).max(1) * width) {
                expander.children.clear();
                let Expander { scratch, children, .. } = expander;
                self.packing.children(self.resources.simd, scratch, keys, steps, children);
                with_constant!(width in 1, 2, 3, 4 => expander.deal(width, buckets, range.start, bits));
            }
        })?;
        for Expander { buffers, used, .. } in expanders {
            for ((buffer, used), bucket) in buffers.chunks(capacity).zip(used).zip(buckets) {
                lock(bucket).extend(&buffer[..used]);
            }
        }
        Ok(())
    }
}

impl Census for SortedCensus<'_> {
    fn levels(&self) -> &Levels {
        &self.levels
    }

    fn may_be_at(&self, state: &Perm, distance: u64) -> bool {
        let key = self.packing.key(state);
        let level = self.levels.index_of(distance);
        level.is_some_and(|level| self.stored[level].iter().any(|set| set.contains(&key)))
    }

    fn farthest(&self, count: usize) -> Vec<Perm> {
        let buckets = self.stored.last().into_iter().flatten().flat_map(|set| &set.buckets);
        let keys = buckets.flat_map(|keys| keys.chunks(self.packing.width()));
        keys.take(count).map(|key| self.packing.state(key)).collect()
    }
}

/// The new classes that one round of steps reaches.
struct Round {
    keys: SortedKeys,
    count: u128,
    fixing: Fixing,
    children_per_move: f64,
}

/// One thread's scratch for making children.
struct Expander {
    scratch: Scratch,
    children: Vec<u64>,
    /// A few keys for each bucket, and how many words of each buffer they fill.
    buffers: Vec<u64>,
    used: Vec<usize>,
}

impl Expander {
    /// Deals its children into those `buckets`, out of `2^bits`, that follow the `first`.
    #[inline(always)]
    fn deal(&mut self, width: usize, buckets: &[Mutex<Bucket>], first: usize, bits: u32) {
        let (buffers, capacity) = (&mut self.buffers[..], GATHER.next_multiple_of(width));
        for child in self.children.chunks_exact(width) {
            let at = bucket_of(child, bits).wrapping_sub(first);
            let Some(used) = self.used.get_mut(at) else { continue };
            let buffer = &mut buffers[at * capacity..][..capacity];
            buffer[*used..][..width].copy_from_slice(child);
            *used += width;
            if *used == capacity {
                lock(&buckets[at]).extend(buffer);
                *used = 0;
            }
        }
    }
}

/// Children on their way to be sorted.
struct Bucket<'a> {
    room: &'a mut [u64],
    used: usize,
    /// The keys that did not fit in `room`. After sorting, the new keys.
    spill: Vec<u64>,
    /// After sorting, the classes that the new keys stand for.
    count: u64,
    fixing: Fixing,
}

impl Bucket<'_> {
    fn extend(&mut self, keys: &[u64]) {
        match self.room.get_mut(self.used..self.used + keys.len()) {
            Some(room) => {
                room.copy_from_slice(keys);
                self.used += keys.len();
                // Giving up the lock waits for every write, so the next must not miss the cache.
                let next = self.room.as_ptr().wrapping_add(self.used);
                (1..=GATHER / 8).for_each(|line| prefetch(next.wrapping_add(8 * line)));
            }
            None => self.spill.extend(keys),
        }
    }

    fn words(&self) -> usize {
        self.used + self.spill.len()
    }

    /// All the keys, in one piece.
    fn keys(&mut self) -> &[u64] {
        if self.spill.is_empty() {
            return &self.room[..self.used];
        }
        self.spill.extend(&self.room[..self.used]);
        &self.spill
    }
}

fn lock<'a, 'b>(bucket: &'a Mutex<Bucket<'b>>) -> std::sync::MutexGuard<'a, Bucket<'b>> {
    bucket.lock().expect("no thread panics while it holds a bucket")
}
