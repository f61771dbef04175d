//! What a definition claims about itself in its `expect` lines.

use std::sync::{Arc, OnceLock};

use num_bigint::BigUint;

use super::Cost;
use crate::diagnostic::Span;

/// One `expect` line. Its names are known to exist; `puzzlec test` checks its value.
#[derive(Clone, Debug)]
pub(crate) struct Expectation {
    /// The whole line.
    pub span: Span,
    pub claim: Claim,
}

/// `sequence` is as `Puzzle::apply` takes it.
#[derive(Clone, Debug)]
pub(crate) enum Claim {
    Positions(BigUint),
    GroupOrder(BigUint),
    Order {
        sequence: String,
        order: BigUint,
    },
    /// The first rows of a study's table.
    Counts(Arc<Run>, Vec<BigUint>),
    GodsNumber(Arc<Run>, Cost),
    /// How many cases a study has.
    Cases(Arc<Run>, BigUint),
}

/// A study in one metric over one list of moves, named as the command line would name them. All
/// the lines that ask about it share it, so that its table is counted once.
#[derive(Debug)]
pub(crate) struct Run {
    pub study: String,
    pub metric: String,
    pub moves: Option<String>,
    pub table: OnceLock<Table>,
}

/// What a run finds when it is counted to the end.
#[derive(Debug)]
pub(crate) struct Table {
    pub cases: BigUint,
    pub counts: Vec<BigUint>,
    pub gods_number: Cost,
}
