//! The processes that share a census.

use std::fmt::Debug;
use std::ops::Range;
use std::panic::RefUnwindSafe;

use itertools::Itertools;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Some *ranks*, which all make the same calls in the same order. A rank that fails just ends, and
/// whatever started the communicator ends the others.
pub trait Communicator: Debug + Send + Sync + RefUnwindSafe {
    fn rank(&self) -> usize;

    fn size(&self) -> usize;

    /// Sends each rank its words, and returns those that each has sent to this one.
    fn exchange(&self, outgoing: Vec<Vec<u64>>) -> Vec<Vec<u64>>;
}

impl dyn Communicator + '_ {
    /// Every rank's `own`, in the order of the ranks.
    pub fn gather<T: Serialize + DeserializeOwned>(&self, own: T) -> Vec<T> {
        if self.size() == 1 {
            return vec![own];
        }
        let mut text = serde_json::to_vec(&own).expect("plain data is JSON");
        text.resize(text.len().next_multiple_of(8), b' ');
        let incoming = self.exchange(vec![bytemuck::pod_collect_to_vec(&text); self.size()]);
        let read = |words: &Vec<u64>| serde_json::from_slice(bytemuck::cast_slice(words));
        incoming.iter().map(read).try_collect().expect("every rank runs the same program")
    }

    pub fn any(&self, own: bool) -> bool {
        self.gather(own).contains(&true)
    }

    /// The result of `job`, which only the first rank runs.
    pub fn first_rank<T: Serialize + DeserializeOwned + Default, E>(
        &self,
        job: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let own = if self.rank() == 0 { job()? } else { T::default() };
        Ok(self.gather(own).swap_remove(0))
    }
}

/// Divides `range` evenly into `parts`, and returns the one numbered `part`.
pub fn part_of(range: Range<usize>, part: usize, parts: usize) -> Range<usize> {
    debug_assert!(part < parts);
    let start = |part: usize| range.start + (range.len() * part).div_ceil(parts);
    start(part)..start(part + 1)
}

/// A communicator of one.
#[derive(Debug)]
pub struct SingleProcess;

impl Communicator for SingleProcess {
    fn rank(&self) -> usize {
        0
    }

    fn size(&self) -> usize {
        1
    }

    fn exchange(&self, outgoing: Vec<Vec<u64>>) -> Vec<Vec<u64>> {
        outgoing
    }
}
