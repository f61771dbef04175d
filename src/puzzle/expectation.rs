//! What a definition claims about itself in its `expect` lines.

use std::sync::{Arc, OnceLock};

use num_bigint::BigUint;
use puzzlec_base::Span;

use super::Cost;
use crate::expr::{Number, Value};

/// One `expect` line. Its names are known to exist; `puzzlec test` checks its value.
#[derive(Clone, Debug)]
pub struct Expectation {
    /// The whole line.
    pub(crate) span: Span,
    pub(crate) claim: Claim,
}

/// `sequence` is as `Puzzle::apply` takes it.
#[derive(Clone, Debug)]
pub(crate) enum Claim {
    Positions(BigUint),
    GroupOrder(BigUint),
    Order {
        sequence: super::Sequence,
        order: BigUint,
    },
    /// The first rows of a study's table.
    Counts(Arc<Run>, Vec<BigUint>),
    GodsNumber(Arc<Run>, Cost),
    /// The lower bound on God's number that is proven with no search.
    CountingBound(Arc<Run>, Cost),
    /// How many cases a study has.
    Cases(Arc<Run>, BigUint),
    Value(Arc<ValueRun>, ValueClaim),
}

/// A claim about a study of a value.
#[derive(Clone, Debug)]
pub(crate) enum ValueClaim {
    Cases(BigUint),
    Mean(Stated),
    Deviation(Stated),
    /// The counts of some of the values.
    Counts(Vec<(Value, BigUint)>),
}

#[derive(Clone, Debug)]
pub(crate) struct Stated {
    pub number: Number,
    /// The decimal places that it is rounded to. `None` if it is meant exactly.
    pub places: Option<usize>,
}

/// A study of a value, and its table once a line has asked for that.
#[derive(Debug)]
pub(crate) struct ValueRun {
    pub study: String,
    pub rows: OnceLock<Vec<(Value, BigUint)>>,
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
