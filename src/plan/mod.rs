//! The planner, and the public operations built on it.

mod analysis;
mod analyze;

pub use analysis::{Analysis, AnalyzeOptions, Reach, Study};
