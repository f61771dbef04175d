//! A question: moves, costs and a goal, with every name left behind.

use std::ops::Range;

use super::{Frame, MoveKind, Puzzle, Turn, TurnSet};
use crate::group::{Perm, Point};

/// How far is each position from a goal?
#[derive(Clone, Debug)]
pub(crate) struct Question {
    /// Each piece's stickers.
    pub pieces: Vec<Range<usize>>,
    pub target: Target,
    /// A position for each state that meets the goal, in any free rotation, all made by the moves.
    /// `None` when the target itself is the goal.
    pub goals: Option<Vec<Perm>>,
    pub turns: Vec<Turn>,
    /// Turns that cost nothing and join positions into one. They have no guards.
    pub free: Vec<Turn>,
    /// Rotations that are free: the goal holds however they leave the puzzle.
    pub rotations: Vec<Perm>,
    /// Declared rotations and mirrors. They need not keep the question.
    pub symmetries: Vec<Perm>,
}

/// What tells positions apart, and so what counts as solved.
#[derive(Clone, Debug)]
pub(crate) enum Target {
    /// Every place shows its own colour. Positions are the patterns of colours.
    Pattern(Vec<Point>),
    /// The position lies in the group that these generate. Positions are that group's cosets.
    Subgroup(Vec<Perm>),
}

impl Question {
    pub fn degree(&self) -> usize {
        self.pieces.last().map_or(0, |piece| piece.end)
    }
}

impl Puzzle {
    /// Each piece's stickers.
    pub(crate) fn pieces(&self) -> Vec<Range<usize>> {
        let orbits = self.orbits.iter();
        orbits
            .flat_map(|orbit| (0..orbit.pieces.len()).map(|piece| orbit.stickers_of(piece)))
            .collect()
    }

    /// Each orbit's name, pieces and twist.
    pub(crate) fn orbit_sizes(&self) -> Vec<(String, usize, usize)> {
        self.orbits.iter().map(|it| (it.name.clone(), it.pieces.len(), it.twist)).collect()
    }

    /// The question of solving the whole puzzle with `turns`.
    pub(crate) fn question(&self, turns: &TurnSet, frame: &Frame) -> Question {
        let rotations = self.motions(MoveKind::Rotation);
        Question {
            pieces: self.pieces(),
            target: Target::Pattern(self.colours.clone()),
            goals: None,
            turns: turns.turns.clone(),
            free: turns.free.clone(),
            symmetries: [rotations.clone(), self.motions(MoveKind::Mirror)].concat(),
            rotations: if *frame == Frame::Fixed { Vec::new() } else { rotations },
        }
    }
}
