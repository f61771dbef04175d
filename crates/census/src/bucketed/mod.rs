//! External-memory breadth-first search with delayed duplicate detection, on disk or among ranks.
//!
//! The states are divided into *buckets*. A level is written once, bucket by bucket, and is then
//! only read. To make the next one, the levels that feed it are streamed past as many of its
//! buckets as memory holds, and what the last few levels have is struck out. No older state can be
//! next to a new one, so nothing else is remembered.
//!
//! That one layout serves three ends. The levels in a folder are a checkpoint. The same reads and
//! writes, all sequential, take a space to disk. And each rank of a [`Communicator`] owns a range
//! of the buckets, which any other number of ranks can divide anew.
//!
//! A level that turns out damaged or missing is made again from those before it.

mod bucket_store;
mod keys;
mod manifest;
mod rows;
mod stored_row;

pub use keys::Keys;
pub use manifest::{Manifest, Numbering};
pub use rows::Rows;

use std::sync::Mutex;

use itertools::Itertools;
use puzzlec_base::{Diagnostic, Error, Result};
use puzzlec_group::Perm;
use puzzlec_space::Space;
use puzzlec_space::communicator::Communicator;

use self::bucket_store::{BucketStore, Fault, Set, Share};
use self::manifest::Level;
use super::{Census, Levels, Resources};
use crate::store::SegmentStore;

/// How often one level may be made again before its disk is given up on.
const REMAKES: usize = 3;

/// A way to put states in buckets, and to take steps from them.
pub trait Buckets: Sync {
    /// This rank's share of the states that a round reaches.
    fn reach(&self, round: &Round, store: &BucketStore) -> std::result::Result<Share, Fault>;

    /// The bucket of a state, out of `2^bits`.
    fn bucket_of(&self, state: &Perm, bits: u32) -> usize;

    fn contains(&self, bucket: &[u64], state: &Perm) -> bool;

    /// The first states of a bucket.
    fn states(&self, bucket: &[u64], count: usize) -> Vec<Perm>;

    /// An upper estimate of the bytes of the level after one of `bytes`.
    fn next_bytes(&self, bytes: u64) -> u64;
}

/// One step from some sets. A level takes one round, and more if some steps cost nothing.
pub struct Round<'a> {
    /// The name of its files, and that of its stage of progress.
    name: String,
    stage: String,
    distance: u64,
    /// Sets, each with the cost of the steps to take from it. With none, the goals are reached.
    sources: Vec<(&'a Set, u64)>,
    /// All the states that a step can reach and that are not new.
    known: Vec<&'a Set>,
}

pub struct BucketedCensus<'a> {
    space: &'a Space,
    buckets: Box<dyn Buckets + 'a>,
    store: BucketStore<'a>,
    manifest: Manifest,
    levels: Levels,
    /// The level for each of the counts in `levels`.
    stored: Vec<Level>,
    lookback: u64,
    /// Whether old levels are worth their room, since the farthest states will be written out.
    keeps_old: bool,
    /// A level that a look-up found damaged.
    damaged: Mutex<Option<u64>>,
}

impl<'a> BucketedCensus<'a> {
    /// A census whose levels go to `segments`, which is in the manifest's folder if that has one.
    pub fn new(
        space: &'a Space,
        buckets: Box<dyn Buckets + 'a>,
        manifest: Manifest,
        segments: SegmentStore,
        communicator: &'a dyn Communicator,
        resources: Resources<'a>,
    ) -> Self {
        Self {
            space,
            buckets,
            store: BucketStore { segments, communicator, resources, sent: 0.into() },
            manifest,
            levels: Levels::new(space),
            stored: Vec::new(),
            lookback: space.lookback(),
            keeps_old: true,
            damaged: Mutex::new(None),
        }
    }

    /// From now on, levels are removed once no repair of a needed one would read them.
    pub fn drop_old_levels(&mut self) {
        self.keeps_old = false;
    }

    /// Counts the next level, or takes it from the folder.
    pub fn advance(&mut self) -> Result<()> {
        let distance = self.levels.next().expect("the census is not complete");
        let level = match self.manifest.find(distance, self.store.communicator)? {
            Some(level) => level,
            None => {
                self.make_room(distance)?;
                self.make_with_repairs(distance)?
            }
        };
        self.levels.record(distance, level.classes);
        self.stored.extend(Some(level).filter(|level| level.classes > 0));
        Ok(())
    }

    /// The bytes of states that all the ranks have sent each other.
    pub fn bytes_sent(&mut self) -> u64 {
        self.store.communicator.gather(*self.store.sent.get_mut()).iter().sum()
    }

    /// Whether every level is still stored, so that a way back from the last can be found.
    pub fn has_all_levels(&self) -> bool {
        self.stored.iter().all(|level| !level.is_dropped)
    }

    /// Runs `look` on the levels, and again after a repair if one that it read was damaged.
    pub fn look<T>(&mut self, look: impl Fn(&Self) -> T) -> Result<T> {
        for _ in 0..=REMAKES * self.stored.len() {
            let found = look(self);
            let Some(distance) = self.damaged.get_mut().ok().and_then(Option::take) else {
                return Ok(found);
            };
            self.tell_damage(distance);
            let level = self.make_with_repairs(distance)?;
            self.replace(level);
        }
        Err(self.unreliable())
    }

    fn make_with_repairs(&mut self, distance: u64) -> Result<Level> {
        let (mut wanted, mut remade) = (vec![distance], Vec::new());
        loop {
            let last = *wanted.last().expect("the level that was asked for is made last");
            match self.make(last) {
                Ok(level) if last == distance => return Ok(level),
                Ok(level) => {
                    self.replace(level);
                    wanted.pop();
                }
                Err(Fault::Failed(error)) => return Err(error),
                Err(Fault::Damaged(needed)) => {
                    remade.push(needed);
                    if remade.iter().filter(|&&it| it == needed).count() > REMAKES {
                        return Err(self.unreliable());
                    }
                    self.tell_damage(needed);
                    wanted.extend(Some(needed).filter(|&needed| needed != last));
                }
            }
        }
    }

    fn make(&self, distance: u64) -> std::result::Result<Level, Fault> {
        let earlier = self.stored.iter().filter(|level| level.distance < distance);
        let near = earlier.filter(|level| distance - level.distance <= self.lookback);
        let has_free_steps = self.space.costs().contains(&0);
        let mut level = Level { distance, classes: 0, rounds: Vec::new(), is_dropped: false };
        loop {
            let feeding = self.levels.feeding(distance).flat_map(|(index, cost)| {
                self.stored[index].rounds.iter().map(move |set| (set, cost))
            });
            let round = Round {
                name: self.manifest.round_name(distance, level.rounds.len()),
                stage: format!("depth {}", self.space.unit * distance),
                distance,
                sources: level.rounds.last().map_or_else(|| feeding.collect(), |it| vec![(it, 0)]),
                known: near.clone().flat_map(|it| &it.rounds).chain(&level.rounds).collect(),
            };
            let (set, classes) = self.store.join(&round, self.buckets.reach(&round, &self.store)?);
            level.classes += classes;
            level.rounds.push(set);
            if !has_free_steps || classes == 0 {
                break;
            }
        }
        self.manifest.enter(&level, self.store.communicator)?;
        Ok(level)
    }

    fn replace(&mut self, level: Level) {
        let index = self.levels.index_of(level.distance).expect("it was counted before");
        assert_eq!(self.stored[index].classes, level.classes, "a level was counted in two ways");
        self.stored[index] = level;
    }

    /// Old levels only serve to write out the farthest states, so they go when room is short. Those
    /// from which a needed level could be repaired are the last to go.
    fn make_room(&mut self, distance: u64) -> Result<()> {
        let last = self.stored.last().into_iter().flat_map(|level| &level.rounds);
        let mut need = self.buckets.next_bytes(last.map(Set::bytes).sum());
        if self.manifest.folder().is_none() {
            need /= self.store.communicator.size() as u64;
        }
        for (times, kept) in [(2, self.lookback.saturating_mul(2)), (1, self.lookback)] {
            let is_short = self.store.segments.room() < need.saturating_mul(times);
            if !self.store.communicator.any(is_short || times == 2 && !self.keeps_old) {
                return Ok(());
            }
            let old = self.stored.iter_mut().filter(|it| distance - it.distance > kept);
            for level in old.filter(|level| !level.is_dropped) {
                level.is_dropped = true;
                self.manifest.enter(level, self.store.communicator)?;
                level.rounds.iter().for_each(|set| self.store.remove(set));
            }
        }
        // A disk says for itself when it is full.
        let is_full = self.manifest.folder().is_none() && self.store.segments.room() < need / 4;
        if self.store.communicator.any(is_full) {
            let what = format!("counting depth {} needs over", self.space.unit * distance);
            let memory = self.store.resources.memory;
            return Err(Error::too_large(&what, (memory + need) as f64, memory));
        }
        Ok(())
    }

    fn tell_damage(&self, distance: u64) {
        let depth = self.space.unit * distance;
        let note = format!("The stored depth {depth} is damaged or gone, and is counted again.");
        self.store.resources.progress.note(&note);
    }

    fn unreliable(&self) -> Error {
        Diagnostic::new("what is written to the work folder does not read back the same")
            .hint("check its disk, and that every rank sees the same folder")
            .into()
    }

    /// The `answer` that the owner of a bucket gives for its words. `None` if it is damaged.
    fn ask(
        &self,
        set: &Set,
        bucket: usize,
        answer: impl Fn(Vec<u64>) -> Vec<u64>,
    ) -> Option<Vec<u64>> {
        let mut damaged = self.damaged.lock().ok().filter(|damaged| damaged.is_none())?;
        let found = self.store.ask(set, bucket, answer);
        *damaged = found.is_none().then_some(set.distance);
        found
    }
}

/// With a communicator, every rank must ask the same in the same order.
impl Census for BucketedCensus<'_> {
    fn levels(&self) -> &Levels {
        &self.levels
    }

    fn may_be_at(&self, state: &Perm, distance: u64) -> bool {
        let level = self.levels.index_of(distance).map(|index| &self.stored[index]);
        level.into_iter().flat_map(|level| &level.rounds).any(|set| {
            let contains = |words: Vec<u64>| vec![self.buckets.contains(&words, state).into()];
            self.ask(set, self.buckets.bucket_of(state, set.bits), contains) == Some(vec![1])
        })
    }

    fn farthest(&self, count: usize) -> Vec<Perm> {
        let sets = self.stored.last().into_iter().flat_map(|level| &level.rounds);
        let filled = sets.flat_map(|set| set.extents.keys().map(move |&bucket| (set, bucket)));
        let words = filled.map_while(|(set, bucket)| self.ask(set, bucket, |words| words));
        words.flat_map(|words| self.buckets.states(&words, count)).take(count).collect_vec()
    }
}
