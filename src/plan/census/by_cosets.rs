//! Finishing the first depths of a huge space by cosets, where that is quicker than sorting.
//!
//! The counts are the same either way, and so is the depth at which a budget runs out.

use super::{KEY_NANOSECONDS, Sizes};
use crate::error::{ErrorKind, Result};
use crate::search::{Census, Cosets, Levels, Shard, SortedCensus};

/// Planning the cosets takes a few milliseconds, so a sort that is about as quick is left alone.
const WORTH_PLANNING: f64 = 3e7;

impl<'a> Sizes<'a> {
    /// The quicker way to finish what `census` has begun, if there is one.
    pub(super) fn cosets(&self, census: &SortedCensus) -> Result<Option<Cosets<'a>>> {
        let (levels, depth) = (census.levels(), self.last_depth(census.levels()));
        let sorting = levels.forecast(depth) / census.reduction() * KEY_NANOSECONDS;
        if self.next_level(levels).is_none() || !census.can_go_on() || sorting < WORTH_PLANNING {
            return Ok(None);
        }
        // Cosets count no census to its end, and so have no farthest positions to give.
        if levels.forecast(depth) >= levels.forecast(u64::MAX) {
            return Ok(None);
        }
        Ok(self.cosets_to(depth)?.filter(|cosets| cosets.nanoseconds() < sorting))
    }

    fn cosets_to(&self, depth: u64) -> Result<Option<Cosets<'a>>> {
        let symmetry = self.inversion || self.symmetries.len() > 1;
        let planned = Cosets::new(self.space, (depth, 1), symmetry, self.resources);
        Ok(unless_too_large(planned)?.and_then(|cosets| cosets.ok()))
    }

    /// All the levels that are wanted, unless they are left to the sorting engine after all.
    pub(super) fn run_cosets(&self, cosets: Cosets, mut levels: Levels) -> Result<Option<Levels>> {
        let (mut cosets, mut counts) = (Some(cosets), Vec::new());
        while let Some(next) = self.next_level(&levels) {
            let last = self.last_depth(&levels);
            // Growth slows with depth, so a budget can reach further than it first seemed to.
            if counts.len() as u64 <= next {
                let planned = cosets.take().map_or_else(|| self.cosets_to(last), |it| Ok(Some(it)));
                let counted = planned?.map(|cosets| unless_too_large(cosets.count(Shard::WHOLE)));
                let Some(counted) = counted.transpose()?.flatten() else { return Ok(None) };
                counts = counted.counts;
            }
            let is_last = levels.after_next().is_none_or(|after| after > last);
            levels.record(next, counts[next as usize] / self.space.merges.len() as u128);
            if is_last {
                break;
            }
        }
        Ok(levels.next().is_some().then_some(levels))
    }
}

fn unless_too_large<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::TooLarge => Ok(None),
        result => result.map(Some),
    }
}
