//! The operations, and the choice of an engine for each.
//!
//! Each operation is a method of `Puzzle`, in the module of its name: [`load`], [`analyze`],
//! [`solve`], [`scramble`], [`algs`], [`apply`], [`memo`], [`playback`], [`expect`] and [`shard`].
//! They share the other modules:
//!
//! - [`framed`] turns goals and turns into groups, projections and questions.
//! - [`analysis`] has what `analyze` is asked and what it answers, and [`phases`] a method's steps.
//! - [`census`] chooses how a space is counted, and [`whole_table`] counts one for look-ups.
//! - [`cases`] lays out a study's cases.
//! - [`solver`] sets up the search for solutions, and [`writer`] finds sequences that make a position.

mod algs;
mod analysis;
mod analyze;
mod apply;
mod cases;
mod census;
mod expect;
mod framed;
mod load;
pub(crate) mod machine;
mod memo;
mod phases;
mod playback;
mod scramble;
mod shard;
mod solve;
mod solver;
#[cfg(test)]
mod tests;
mod whole_table;
mod writer;

pub(crate) use algs::{Algorithm, AlgorithmSet, AlgsOptions, SetCase, Verdict};
pub use analysis::{Analysis, AnalyzeOptions, Reach, Study, ValueStudy};
pub(crate) use analysis::{Explanation, MethodBound, Moments, Sample};
pub(crate) use apply::Applied;
pub(crate) use expect::{Comparison, Figure};
pub(crate) use load::{Shipped, read_source, shipped, shipped_source};
pub(crate) use machine::safe_memory;
pub(crate) use memo::{Memo, OrbitMemo};
pub(crate) use scramble::Chance;
pub use scramble::ScrambleOptions;
pub(crate) use shard::Merger;
#[cfg(test)]
pub(crate) use solve::Reader;
pub use solve::{Answer, SolveOptions, Solver};
pub(crate) use solve::{Entry, Fault, Refusal, Written};
