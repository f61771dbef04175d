//! The planner, and the public operations built on it.

mod accessors;
mod analysis;
mod analyze;
mod apply;
mod census;
mod expect;
mod inquiries;
mod load;
mod machine;

pub use analysis::{Analysis, AnalyzeOptions, Reach, Study};
pub(crate) use analysis::{Explanation, Sample};
pub(crate) use apply::Applied;
pub(crate) use expect::{Comparison, Figure};
pub(crate) use load::{Shipped, shipped};
