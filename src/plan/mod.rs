//! The planner, and the public operations built on it.

mod algs;
mod analysis;
mod analyze;
mod apply;
mod cases;
mod census;
mod expect;
mod load;
pub(crate) mod machine;
mod memo;
mod phases;
mod playback;
mod scramble;
mod setting;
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
pub use solve::{Answer, SolveOptions};
pub(crate) use solve::{Entry, Refusal, Written};
