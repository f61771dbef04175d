//! What a search may use, and sharing a stage of its work among threads.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::simd::Simd;
use crate::space::Building;
use crate::team::Team;

/// What a search may use.
#[derive(Clone, Copy)]
pub(crate) struct Resources<'a> {
    pub memory: u64,
    pub simd: Simd,
    pub progress: &'a dyn Progress,
}

impl<'a> Resources<'a> {
    /// With the best instructions that this machine has.
    pub fn new(memory: u64, progress: &'a dyn Progress) -> Self {
        Self { memory, simd: Simd::detect(), progress }
    }

    /// Whether a search must stop, for its caller or for the clock.
    pub fn must_stop(&self, deadline: Option<Instant>) -> bool {
        self.progress.cancelled() || deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// All of these, for building a grid that keeps its links.
    pub fn building(self, team: &'a dyn Team) -> Building<'a> {
        let Self { memory, simd, progress } = self;
        Building { memory, row_bytes: 0, keeps_links: true, team, simd, progress }
    }

    /// How many threads can each have `bytes` of their own, within a sixteenth of the memory.
    pub(super) fn workers(&self, bytes: usize) -> usize {
        rayon::current_num_threads().min((self.memory / 16) as usize / bytes.max(1)).max(1)
    }

    /// Does `work` on all of `0..items`, at most `batch` at a time, with one thread on each of
    /// `benches`. Each item is one step of the current stage.
    pub(super) fn share<B: Send>(
        &self,
        benches: &mut [B],
        (items, batch): (usize, usize),
        work: impl Fn(&mut B, Range<usize>) + Sync,
    ) -> Result<()> {
        let next = AtomicUsize::new(0);
        let busy = benches.len().min(items.div_ceil(batch));
        benches[..busy].par_iter_mut().with_max_len(1).try_for_each(|bench| {
            loop {
                let start = next.fetch_add(batch, Relaxed);
                if start >= items {
                    return Ok(());
                }
                let end = items.min(start + batch);
                work(bench, start..end);
                self.progress.advance((end - start) as u64);
                Error::unless_cancelled(self.progress)?;
            }
        })
    }
}
