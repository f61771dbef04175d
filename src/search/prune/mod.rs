//! Pruning tables: lower bounds on the distance to a goal, derived from the group.

mod candidates;
mod fill;
mod guide;
mod index;
mod kernels;
mod layout;
mod pattern;
mod perfect;
mod probe;
mod table;

pub(super) use index::{Keys, add};
pub(crate) use layout::{Budget, Layout, Planner};
pub(crate) use probe::Probe;
pub(crate) use table::PruningTable;
