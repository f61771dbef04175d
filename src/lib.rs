//! A compiler for permutation puzzles.
//!
//! Get a [`Puzzle`] from a file or a shipped definition with [`Puzzle::load`], or from text with
//! [`Puzzle::parse`]. [`Puzzle::analyze`] then counts its positions by their distance from solved,
//! and [`Puzzle::solve`] solves one of them.
//!
//! ```
//! use puzzlec::{AnalyzeOptions, Puzzle, Silent};
//!
//! let mut options = AnalyzeOptions::default();
//! options.metric = Some("qtm".into());
//! let analysis = Puzzle::load("222")?.analyze(&options, &Silent)?;
//! assert_eq!(analysis.positions().to_string(), "3674160");
//!
//! let study = &analysis.studies()[0];
//! assert!(study.is_complete());
//! assert_eq!(study.upper_bound(), Some(14.0));
//! assert_eq!(study.counts()[14], 276u32.into());
//! # Ok::<(), puzzlec::Error>(())
//! ```

#[doc(hidden)]
pub mod cli;
mod compile;
mod convert;
mod cycles;
mod diagnostic;
mod error;
mod expr;
#[cfg(test)]
mod fuzz;
mod group;
mod plan;
mod progress;
mod puzzle;
mod report;
mod search;
mod serve;
mod simd;
mod space;
mod store;
mod syntax;
mod table;
mod units;

pub use error::{Error, ErrorKind};
pub use plan::{
    Analysis, AnalyzeOptions, Answer, Reach, ScrambleOptions, SolveOptions, Study, ValueStudy,
};
pub use progress::{Progress, Silent};
pub use puzzle::Puzzle;
