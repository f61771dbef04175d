//! Pieces as ksolve+, twsearch and cubing.js number them: a label and a twist in each slot.
//!
//! Twist `t` in a slot means that the piece's reference sticker is `t` steps round from the slot's.

use itertools::Itertools;
use puzzlec_group::Point;

use super::{Orbit, Puzzle};

/// What a slot shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mark {
    /// Counted from 0. Pieces with one label and one period are alike.
    pub label: i64,
    /// Below `period`.
    pub twist: usize,
    /// The amount of twist that cannot be seen. It divides the orbit's twist.
    pub period: usize,
}

/// The colour of a sticker: its piece's label and period, and how far round the piece it is.
pub(crate) type Shade = (i64, usize, usize);

impl Mark {
    /// What the slot shows `step` stickers round from its first.
    pub fn shade(self, step: usize) -> Shade {
        (self.label, self.period, (step + self.period - self.twist) % self.period)
    }
}

impl Orbit {
    /// What each of its stickers shows when its slots show `marks`.
    pub(crate) fn shades(&self, marks: &[Mark]) -> Vec<Shade> {
        marks.iter().flat_map(|mark| (0..self.twist).map(|step| mark.shade(step))).collect()
    }

    /// The solved orbit, with labels that count up in the order in which they first come.
    pub(crate) fn numbered(&self, colours: &[Point]) -> Vec<Mark> {
        let mut labels = indexmap::IndexSet::new();
        let mark = |piece: usize| {
            let own = &colours[self.stickers_of(piece)];
            let twist = own.iter().position_min().expect("a piece has a sticker");
            let label = labels.insert_full(own[twist]).0 as i64;
            Mark { label, twist, period: own.iter().unique().count() }
        };
        (0..self.pieces.len()).map(mark).collect()
    }
}

impl Puzzle {
    /// A solved orbit: as its file numbers it if it is imported, or else as `convert` would.
    pub(crate) fn marks(&self, orbit: &Orbit) -> Vec<Mark> {
        self.numberings.get(&orbit.name).cloned().unwrap_or_else(|| orbit.numbered(&self.colours))
    }
}
