//! What every part of [puzzlec](https://docs.rs/puzzlec) shares: errors, diagnostics and progress.
//!
//! This crate has no stable interface of its own. Use `puzzlec`.

pub mod diagnostic;
pub mod error;
pub mod key;
pub mod option;
pub mod progress;
pub mod units;

pub use diagnostic::*;
pub use error::{Error, ErrorKind, Result};
pub use key::Key;
pub use option::{option, spell_options};
pub use progress::{Clock, Progress, Silent};
