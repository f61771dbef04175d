//! The planner, and the public operations built on it.

mod accessors;
mod algs;
mod alternatives;
mod analysis;
mod analyze;
mod analyze_method;
mod apply;
mod cases;
mod census;
mod conditioned;
mod expect;
mod expect_value;
mod given;
mod goal_tables;
mod guarded_draw;
mod guarded_goals;
mod guarded_study;
mod inquiries;
mod load;
mod look_up;
pub(crate) mod machine;
mod memo;
mod phases;
mod random_states;
mod reduction;
mod region;
mod scale;
mod scrambles;
mod setting;
mod shard;
mod solve;
mod solver;
mod study;
#[cfg(test)]
mod tests;
mod value_study;
mod values;
mod whole_table;
mod writer;

pub(crate) use algs::{Algorithm, AlgorithmSet, AlgsOptions, SetCase, Verdict};
pub use analysis::{Analysis, AnalyzeOptions, Reach, Study};
pub(crate) use analysis::{Explanation, MethodBound, Sample};
pub(crate) use apply::Applied;
pub(crate) use conditioned::Chance;
pub(crate) use expect::{Comparison, Figure};
pub(crate) use load::{Shipped, read_source, shipped};
pub(crate) use machine::safe_memory;
pub(crate) use memo::{Memo, OrbitMemo};
pub use random_states::ScrambleOptions;
pub(crate) use shard::Merger;
#[cfg(test)]
pub(crate) use solve::Reader;
pub use solve::{Answer, SolveOptions};
pub(crate) use solve::{Entry, Refusal, Written};
pub(crate) use value_study::Moments;
pub use value_study::ValueStudy;
