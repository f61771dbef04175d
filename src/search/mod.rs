//! The engines. They see a [`Space`](crate::space::Space) or a graph of shapes, and never a puzzle.
//!
//! A *census* counts a space's states by their distance from the goal:
//!
//! - [`GridCensus`] keeps a few bits for every state of the space.
//! - [`SortedCensus`] keeps only the states that it has reached.
//! - The census in [`bucketed`] has both forms, and keeps its levels on disk or among ranks.
//! - [`Cosets`] counts the first depths of a huge space one coset at a time, and keeps no level.
//!
//! A [`Tally`] searches nothing. It counts a large space by looking its cases up in small ones, and
//! [`sample`] does so for cases that are drawn at random.
//!
//! One position is solved by [`ida`] with the tables of [`prune`], or else by [`guarded`].

mod antipodes;
pub(crate) mod bucketed;
mod column_list;
mod cosets;
mod grid_census;
pub(crate) mod guarded;
pub(crate) mod ida;
mod levels;
mod planes;
pub(crate) mod prune;
mod resources;
mod sampling;
mod shard;
mod sorted_census;
mod sorted_level;
mod sweep;
mod tally;
#[cfg(test)]
mod tests;

pub(crate) use antipodes::{antipodes, routes};
pub(crate) use cosets::Cosets;
pub(crate) use grid_census::GridCensus;
pub(crate) use levels::Levels;
pub(crate) use resources::Resources;
pub(crate) use sampling::sample;
pub(crate) use shard::Shard;
pub(crate) use sorted_census::SortedCensus;
pub(crate) use tally::{Part, RIVALS, Rank, Rival, TALLY_COLUMNS, Tally};

use crate::group::Perm;

/// What a census remembers of the levels that it has counted.
pub(crate) trait Census {
    fn levels(&self) -> &Levels;

    /// Whether a state may be at a counted distance. It is never wrongly false.
    fn may_be_at(&self, state: &Perm, distance: u64) -> bool;

    /// Up to `count` states of the last level that has any, the same ones on any number of threads.
    fn farthest(&self, count: usize) -> Vec<Perm>;
}
