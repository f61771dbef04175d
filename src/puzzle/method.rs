//! Methods: the chains of goals that a solver passes through.

use super::Goal;

#[derive(Clone, Debug)]
pub(crate) struct Method {
    pub name: String,
    /// The goal of each phase, in order.
    pub phases: Vec<Goal>,
}
