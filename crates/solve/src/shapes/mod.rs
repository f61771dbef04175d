//! IDA* and beam search along the edges of a [`ShapeGraph`](puzzlec_space::ShapeGraph).
//!
//! The search of a group keeps a state as cubie indices, and reads its tables through symmetries
//! and the inverse. With guards there is no inverse, and a table must know the shape. So a state
//! here is a shape and a few coordinates with move tables, and a pruning table has a cell for each
//! shape and each value of some coordinates.
//!
//! Three searches share those tables: iterative deepening for the shortest solutions, a beam for a
//! short one, and words in the root's group for what the beam leaves unsolved.

mod automaton;
mod beam;
mod coordinate;
mod deepening;
mod fill;
mod goal_set;
mod layout;
mod loops;
mod pruning;
mod search;
mod shorten;

pub use automaton::{Automaton, Strictness};
pub use deepening::Stack;
pub use goal_set::GoalSet;
pub use layout::Layout;
pub use loops::LoopWords;
pub use pruning::ShapeTables;
pub use search::Search;
pub use shorten::shortened;

/// A sequence of edges, by number.
pub type Word = Vec<u32>;
