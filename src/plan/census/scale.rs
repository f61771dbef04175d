//! From the levels of a census to the rows of a study.

use num_bigint::BigUint;
use num_traits::{FromPrimitive, ToPrimitive};
use puzzlec_census::Levels;
use puzzlec_space::{Packing, Space};
use serde::{Deserialize, Serialize};
use serde_with::{As, DisplayFromStr as Text};

use crate::plan::analysis::Study;
use crate::puzzle::Cost;

/// What it takes to read a space's levels. A share stores it, under these names.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scale {
    /// What a distance of 1 costs in the metric.
    #[serde(with = "As::<Text>")]
    pub unit: Cost,
    /// The classes that are one position.
    pub copies: usize,
    /// Classes that one key stands for, and its bytes, were symmetry on.
    pub reduction: usize,
    pub key_bytes: usize,
}

impl Scale {
    pub fn of(space: &Space) -> Self {
        Self {
            unit: space.unit,
            copies: space.copies,
            reduction: space.symmetries.len() << usize::from(space.allows_inversion()),
            key_bytes: 8 * Packing::width_for(space),
        }
    }

    /// The last distance within a depth in the metric.
    pub fn distance(&self, depth: f64) -> u64 {
        // The nudge keeps a depth such as 0.3, which a float only comes close to.
        (depth / self.unit.to_f64().unwrap_or(1.0) + 1e-9) as u64
    }

    /// An estimate of what all keys to `depth` take, were symmetry on.
    pub fn stored_bytes(&self, levels: &Levels, depth: u64) -> f64 {
        (levels.forecast(depth) / self.reduction as f64 * self.key_bytes as f64).min(f64::MAX)
    }

    /// Fills in all of `study` but its total. `depth` is the one that was asked for, if any, and
    /// `counting_bound` is asked for only if the levels are incomplete.
    pub fn fill(
        &self,
        study: &mut Study,
        levels: &Levels,
        depth: Option<u64>,
        counting_bound: impl FnOnce() -> u64,
    ) {
        let next = levels.next();
        let farthest = levels.counts.last().map_or(0, |&(distance, _)| distance);
        let need = |next| BigUint::from_f64(self.stored_bytes(levels, next).ceil());
        study.complete = next.is_none();
        study.lower_bound = self.unit * next.map_or(farthest, |next| next.max(counting_bound()));
        study.next = next.map(|next| (self.unit * next, need(next)));
        let row =
            |&(at, count): &(u64, u128)| (self.unit * at, (count / self.copies as u128).into());
        let last = match (next, depth) {
            (Some(next), Some(depth)) => depth.min(next - 1),
            _ => levels.counted.unwrap_or(0),
        };
        let whole_to = self.unit.is_integer().then(|| self.unit * last);
        study.set_rows(levels.counts.iter().map(row).collect(), whole_to);
    }
}
