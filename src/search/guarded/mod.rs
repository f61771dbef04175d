//! Searching where turns have guards, along the arrows of a [`ShapeGraph`](crate::space::ShapeGraph).
//!
//! The search of a group keeps a state as facts, and reads its tables through symmetries and the
//! inverse. With guards there is no inverse, and a table must know the shape. So a state here is a
//! shape and a few coordinates with move tables, and a pruning table has a cell for each shape and
//! each value of some coordinates.
//!
//! Three searches share those tables: iterative deepening for the shortest solutions, a beam for a
//! short one, and words in the root's group for what the beam leaves unsolved.

mod aim;
mod automaton;
mod beam;
mod bounds;
mod coordinate;
mod deepening;
mod fill;
mod layout;
mod loops;
mod search;
mod shorten;

pub(crate) use aim::Aim;
pub(crate) use automaton::{Automaton, Strictness};
pub(crate) use bounds::Bounds;
pub(crate) use deepening::Found;
pub(crate) use layout::Layout;
pub(crate) use loops::LoopWords;
pub(crate) use search::Search;
pub(crate) use shorten::shortened;

/// A sequence of arrows, by number.
pub(crate) type Word = Vec<u32>;
