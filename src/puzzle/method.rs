//! Methods: the chains of goals that a solver passes through.

use super::Listed;

#[derive(Clone, Debug)]
pub(crate) struct Method {
    pub name: String,
    /// The goal of each phase, in order.
    pub phases: Vec<Goal>,
}

/// A set of positions to reach.
#[derive(Clone, Debug)]
pub(crate) enum Goal {
    Solved,
    /// Everything that these moves reach from solved.
    Subgroup(Vec<Listed>),
}
