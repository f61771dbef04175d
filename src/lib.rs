//! A compiler for permutation puzzles.

mod diagnostic;
mod error;
mod group;
mod plan;
mod progress;
mod puzzle;

pub use error::{Error, ErrorKind};
pub use plan::{Analysis, AnalyzeOptions, Reach, Study};
pub use progress::{Progress, Silent};
pub use puzzle::Puzzle;
