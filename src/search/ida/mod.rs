//! Searching for the solutions of one position, by iterative deepening under pruning tables.

mod automaton;
mod deepening;
mod facts;
mod guided;
mod look_up;
mod problem;
mod ranking;
mod schedule;
mod sieve;
mod walk;

pub(crate) use automaton::{Automaton, Word};
pub(crate) use deepening::{Deepening, Pass};
pub(crate) use facts::{Fact, Facts};
pub(crate) use problem::Problem;
pub(crate) use walk::{Hit, Root, Visitor, Walker};
