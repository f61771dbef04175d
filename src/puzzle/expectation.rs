//! What a definition claims about itself in its `expect` lines.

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

/// `metric` and `moves` are as `Puzzle::turn_set` takes them, and `sequence` as `Puzzle::apply`.
#[derive(Clone, Debug)]
pub(crate) enum Claim {
    Positions(BigUint),
    GroupOrder(BigUint),
    Order {
        sequence: String,
        order: BigUint,
    },
    /// The first rows of a study's table.
    Counts {
        study: String,
        metric: String,
        moves: Option<String>,
        counts: Vec<BigUint>,
    },
    GodsNumber {
        metric: String,
        moves: Option<String>,
        number: Cost,
    },
}
