//! A question: moves, costs and a goal, with every name left behind.

use std::ops::Range;

use super::{Frame, MoveKind, Power, Puzzle, Turn, TurnSet};
use crate::group::{Perm, Point};

/// How far is each position from a goal?
#[derive(Clone, Debug)]
pub(crate) struct Question {
    /// Each piece's stickers.
    pub pieces: Vec<Range<usize>>,
    pub target: Target,
    pub turns: Vec<Turn>,
    /// Turns that cost nothing and join positions into one. They have no guards.
    pub free: Vec<Turn>,
    /// Rotations that are free: the goal holds however they leave the puzzle.
    pub rotations: Vec<(Power, Perm)>,
    /// Declared rotations and mirrors. They need not keep the question.
    pub symmetries: Vec<Perm>,
}

/// What counts as solved, which also says what tells positions apart.
#[derive(Clone, Debug)]
pub(crate) enum Target {
    /// Every place shows its own colour. Positions are the patterns of colours.
    Pattern(Vec<Point>),
    /// The position lies in the group that these generate. Positions are that group's cosets.
    #[cfg_attr(not(test), expect(dead_code, reason = "the language cannot yet state such a goal"))]
    Subgroup(Vec<Perm>),
}

impl Question {
    pub fn degree(&self) -> usize {
        self.pieces.last().map_or(0, |piece| piece.end)
    }
}

impl Puzzle {
    /// The question of solving the whole puzzle with `turns`.
    pub(crate) fn question(&self, turns: &TurnSet) -> Question {
        let pieces = self.orbits.iter().flat_map(|orbit| {
            let first = move |piece| orbit.first_sticker + piece * orbit.twist;
            (0..orbit.pieces.len()).map(move |piece| first(piece)..first(piece + 1))
        });
        let declared = |kind| {
            let of_kind = self.moves.iter().enumerate().filter(move |(_, m)| m.kind == kind);
            of_kind.map(|(base, m)| (Power { base, amount: 1 }, m.cases[0].perm.clone()))
        };
        let symmetries = declared(MoveKind::Rotation).chain(declared(MoveKind::Mirror));
        Question {
            pieces: pieces.collect(),
            target: Target::Pattern(self.colours.clone()),
            turns: turns.turns.clone(),
            free: turns.free.clone(),
            rotations: declared(MoveKind::Rotation)
                .filter(|_| self.frame != Frame::Fixed)
                .collect(),
            symmetries: symmetries.map(|(_, perm)| perm).collect(),
        }
    }
}
