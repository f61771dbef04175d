//! The compiled model of a puzzle.
//!
//! A puzzle is a set of stickers, a colour for each, and permutations of them. Stickers are
//! numbered orbit by orbit and piece by piece. A piece's stickers are consecutive and in twist
//! order, its reference sticker first, so a move or rotation only ever shifts them cyclically.

mod expectation;
mod method;
mod metric;
mod turn;

pub(crate) use expectation::{Claim, Expectation};
pub(crate) use method::{Goal, Method};
pub(crate) use metric::{Listed, Metric, Rule};
pub(crate) use turn::{Case, Cost, Guard, Power, Turn, TurnSet};

use crate::error::Result;
use crate::group::Point;

/// A compiled definition.
#[derive(Clone, Debug)]
pub struct Puzzle {
    pub(crate) name: String,
    pub(crate) orbits: Vec<Orbit>,
    /// The colour of each sticker, named by the least sticker that it is alike with. When two
    /// stickers are alike, so are the next ones round their pieces.
    pub(crate) colours: Vec<Point>,
    /// Moves, rotations and mirrors, as declared. They share one set of names.
    pub(crate) moves: Vec<Move>,
    pub(crate) frame: Frame,
    /// Never empty. The first is the default.
    pub(crate) metrics: Vec<Metric>,
    pub(crate) methods: Vec<Method>,
    pub(crate) expectations: Vec<Expectation>,
}

/// Pieces of one kind.
#[derive(Clone, Debug)]
pub(crate) struct Orbit {
    pub name: String,
    /// Stickers on each piece.
    pub twist: usize,
    /// Piece `i` has the stickers from `first_sticker + i * twist`.
    pub first_sticker: usize,
    pub pieces: Vec<Piece>,
}

#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub name: String,
}

/// A named permutation of the stickers.
#[derive(Clone, Debug)]
pub(crate) struct Move {
    pub name: String,
    pub kind: MoveKind,
    /// At most one case applies in any position. Rotations and mirrors have one, unguarded.
    pub cases: Vec<Case>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MoveKind {
    Move,
    Rotation,
    Mirror,
}

/// What says how the puzzle is held.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Frame {
    /// Every declared rotation is free. The frame's pieces, if any, are given by their stickers.
    Pieces(Vec<Point>),
    /// No rotation is free.
    Fixed,
}

impl Puzzle {
    /// The turns of a metric (the first by default), over its own moves or over the list `moves`,
    /// written as on the command line: `U,R,F2`.
    pub(crate) fn turn_set(&self, _metric: Option<&str>, _moves: Option<&str>) -> Result<TurnSet> {
        todo!()
    }

    /// A sequence in the notation that `apply` reads, each amount in its shortest form.
    pub(crate) fn spell(&self, _powers: &[Power]) -> String {
        todo!()
    }
}
