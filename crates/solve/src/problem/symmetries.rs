//! The symmetries that pruning tables may use.
//!
//! A table sees only part of a state, so it can use more than the goal has. A goal that leaves three
//! corners free has next to no symmetry, and its states have no inverses. But it solves all the edges,
//! so a table of edges has every symmetry of the moves, and inversion too.

use itertools::Itertools;
use puzzlec_group::{Perm, Point};
use puzzlec_space::Space;

/// Which symmetries are wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Symmetry {
    None,
    OfGoal,
    /// Also those of the moves that do not keep the goal. They take another search to find.
    OfMoves,
}

pub struct Symmetries {
    /// They keep the costs at some scale. The identity is first, and then come those that keep the
    /// goal.
    pub all: Vec<Perm>,
    pub of_goal: usize,
    /// Whether a state is as far from the goal as its inverse, at that scale.
    pub inversion: bool,
    /// Otherwise, for each piece orbit, whether that holds of what the state does there.
    inverted_orbits: Vec<bool>,
}

impl Symmetries {
    /// Those that keep the costs when they are rounded down to whole `unit`s.
    pub(super) fn new(space: &Space, unit: u32, wanted: Symmetry) -> Self {
        let (mut all, is_reversible) = space.symmetries_rounded(unit.into());
        all.truncate(if wanted == Symmetry::None { 1 } else { all.len() });
        let (of_goal, is_partial) = (all.len(), space.is_one_pattern() && !space.is_group());
        if is_partial && wanted == Symmetry::OfMoves {
            let wider = space.symmetries_of_steps(unit.into());
            let action = |by: &&Perm| {
                space.steps.iter().map(|step| step.case.perm.conjugate(by)).collect_vec()
            };
            let both = all.iter().chain(&wider).unique_by(action).cloned().collect_vec();
            // Where a limit ended either search, the two need not make a group.
            if both.len() == wider.len() && both.starts_with(&all) {
                all = both;
            }
        }
        let inverts = |orbit: &Vec<_>| {
            let colours = orbit.iter().cloned().flatten().map(|at: usize| space.colours()[at]);
            is_partial && is_reversible && { colours }.all_unique()
        };
        Self {
            all,
            of_goal,
            inversion: is_reversible && space.is_group(),
            inverted_orbits: space.piece_orbits().iter().map(inverts).collect(),
        }
    }

    /// The most look-ups that they make of one.
    pub(super) fn worth(&self) -> usize {
        self.all.len() << u8::from(self.inversion || self.inverted_orbits.contains(&true))
    }

    /// In how many ways a table that sees `colours` bounds a state's distance, through the symmetry
    /// `at`: not at all, by the state, or by its inverse too.
    pub fn sides(&self, space: &Space, colours: &[Point], at: usize) -> usize {
        let seen = |sticker: usize| colours[self.all[at].image(sticker)];
        if at >= self.of_goal {
            let mut shown = vec![None; colours.len()];
            let mut goal = space.colours().iter().enumerate();
            if !goal.all(|(at, &it)| *shown[it as usize].get_or_insert(seen(at)) == seen(at)) {
                return 0;
            }
        }
        let mut orbits = space.piece_orbits().iter().zip(&self.inverted_orbits);
        let inverts = self.inversion
            || orbits
                .all(|(orbit, &is)| is || orbit.iter().cloned().flatten().map(seen).all_equal());
        1 + usize::from(inverts)
    }
}
