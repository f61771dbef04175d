//! What can go wrong in evaluating an expression whose types are right.

use std::sync::Arc;

use super::{NodeId, Number};

/// A cause, and the node at which it arose.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Fault(pub(super) Arc<(NodeId, Cause)>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Cause {
    DivisionByZero,
    NotWhole(Number),
    TooLarge,
    /// The square root of this number is asked for.
    NegativeRoot(Number),
    Irrational(Number),
    /// The least or the greatest of no values.
    Empty,
    /// A rule made a cycle of this length.
    Length(Number),
    /// The rule with this index never ends.
    Endless(usize),
    NegativeWeight(Number),
    /// The weights of a split have this sum.
    Weights(Number),
    OutOfSteps,
}

impl Fault {
    #[cold]
    pub(super) fn new(node: NodeId, cause: Cause) -> Self {
        Self(Arc::new((node, cause)))
    }

    /// Whether finding it took so long that no more positions should be tried.
    pub fn is_runaway(&self) -> bool {
        matches!(self.0.1, Cause::Endless(_) | Cause::OutOfSteps | Cause::TooLarge)
    }
}
