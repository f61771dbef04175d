//! Blocked moves.
//!
//! A move is a list of *cases*, each a permutation and the *guard* under which it applies. [`cases`]
//! is their arithmetic, [`blocking`] adds bandages and requirements to a turn's guards, [`overlap`]
//! finds cases that apply at once, and [`play`] follows a sequence from position to position.

pub(super) mod blocking;
pub(super) mod cases;
pub(super) mod overlap;
mod play;

use crate::group::{Perm, Point};

/// What a move does in the positions that its guard allows.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Case {
    pub perm: Perm,
    pub guard: Guard,
}

impl Case {
    /// A case that always applies.
    pub fn unguarded(perm: Perm) -> Self {
        Self { guard: Guard::default(), perm }
    }

    /// The case that undoes this one, in just the positions that this one leads to.
    pub fn inverse(&self) -> Self {
        Self { guard: self.guard.carried_by(&self.perm), perm: self.perm.inverse() }
    }

    /// The same case, on a puzzle that has first been turned by `by`.
    pub fn conjugate(&self, by: &Perm) -> Self {
        Self { guard: self.guard.carried_by(by), perm: self.perm.conjugate(by) }
    }
}

/// A condition on a position: each of some places holds one of the stickers allowed there.
/// The empty guard always holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Guard(Vec<(Point, Vec<Point>)>);

impl Guard {
    pub fn new(demands: impl IntoIterator<Item = (Point, Vec<Point>)>) -> Self {
        let mut demands: Vec<_> = demands.into_iter().collect();
        demands.iter_mut().for_each(|(_, allowed)| allowed.sort_unstable());
        demands.sort_unstable();
        Self(demands)
    }

    /// Each place that the guard looks at, with the stickers that it allows there.
    pub fn demands(&self) -> &[(Point, Vec<Point>)] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the guard holds after `position` has been done to the solved puzzle.
    pub fn allows(&self, position: &Perm) -> bool {
        self.0.iter().all(|(place, allowed)| {
            allowed.iter().any(|&sticker| position.images()[sticker as usize] == *place)
        })
    }

    pub(super) fn carried_by(&self, perm: &Perm) -> Self {
        let carried = |place: Point| perm.images()[place as usize];
        Self::new(self.0.iter().map(|(place, allowed)| (carried(*place), allowed.clone())))
    }
}
