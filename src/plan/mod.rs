//! The planner, and the public operations built on it.

mod analysis;
mod analyze;
mod apply;
mod load;

pub use analysis::{Analysis, AnalyzeOptions, Reach, Study};
pub(crate) use apply::Applied;
pub(crate) use load::{Shipped, shipped};
