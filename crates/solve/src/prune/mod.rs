//! Pruning tables, or pattern databases: admissible heuristics that are derived from the group.

mod ball;
mod candidates;
mod fallback;
mod fill;
mod guide;
mod index;
mod kernels;
mod layout;
mod lister;
mod pattern;
mod perfect;
mod probe;
mod table;

pub(super) use guide::Guide;
pub(super) use index::{Cell, Keys, add};
pub use layout::{Budget, Layout, Planner};
pub use probe::Probe;
pub(super) use probe::Reader;
pub use table::PruningTable;
