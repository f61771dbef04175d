//! Permutation groups. Plain mathematics: nothing here knows what a puzzle is.

mod perm;

pub(crate) use perm::{Perm, Point, closure};
