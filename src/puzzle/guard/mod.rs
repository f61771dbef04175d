//! Blocked moves.
//!
//! A move is a list of *cases*, each a permutation and the *guard* under which it applies. [`cases`]
//! is their arithmetic, [`blocking`] adds bandages and requirements to a turn's guards, [`overlap`]
//! finds cases that apply at once, and [`play`] follows a sequence from position to position.

pub(super) mod blocking;
pub(super) mod cases;
pub(super) mod overlap;
mod play;
