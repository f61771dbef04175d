//! A compiler for permutation puzzles.

#[doc(hidden)]
pub mod cli;
mod compile;
mod diagnostic;
mod error;
mod group;
mod plan;
mod progress;
mod puzzle;
mod report;
mod search;
mod simd;
mod space;
mod syntax;
mod table;

pub use error::{Error, ErrorKind};
pub use plan::{Analysis, AnalyzeOptions, Reach, Study};
pub use progress::{Progress, Silent};
pub use puzzle::Puzzle;
