//! Reading what a caller writes about a compiled puzzle: arguments, sequences, positions, and lists
//! of those.

mod arguments;
mod lists;
mod pasted;
mod positions;
mod schemes;

pub(crate) use lists::{Item, List};
pub(crate) use positions::{Colouring, Form};
