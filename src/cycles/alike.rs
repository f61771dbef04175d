//! Counting a piece orbit's positions by how many slots look wrong, where pieces are alike.
//!
//! Call a piece *right* if it shows the colours of the slot that it is in. If a kind of piece has `a`
//! slots and `b` pieces, each right in `s` of its twists, then `j` of them can be put right in
//! `C(a,j) C(b,j) j! s^j` ways. Multiplying those polynomials and placing the other pieces freely
//! counts a position once for each `j` of its right pieces. Inclusion and exclusion then gives those
//! with exactly `k` right (Kaplansky and Riordan's problem of the rooks).

use itertools::{Itertools, iproduct};
use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::Zero;
use puzzlec_group::{PieceOrbit, Point, Random, pick};
use rand::seq::IndexedRandom;

use super::coupling::Invariants;

pub(super) struct Looks {
    /// Each setting of the invariants and number of wrong slots, with the positions that have them. Alike
    /// pieces are told apart in these counts.
    pub counts: Vec<(Invariants, usize, BigUint)>,
    /// The colour of each point of the piece orbit.
    colours: Vec<Point>,
    twists: usize,
    /// The pieces of each kind, and in how many of its twists one of them is right.
    kinds: Vec<(Vec<usize>, usize)>,
}

impl Looks {
    pub fn new(piece_orbit: &PieceOrbit, colours: &[Point]) -> Self {
        let colours = piece_orbit.points.iter().map(|&point| colours[point]).collect_vec();
        let mut pieces = colours.chunks(piece_orbit.twist).enumerate().collect_vec();
        pieces.sort_by_key(|(_, colours)| colours.iter().min());
        let kinds = pieces.chunk_by(|a, b| b.1.contains(&a.1[0])).map(|kind| {
            let right = piece_orbit.twist / kind[0].1.iter().unique().count();
            (kind.iter().map(|&(piece, _)| piece).collect(), right)
        });
        let kinds = kinds.collect();
        let mut looks = Self { counts: Vec::new(), colours, twists: piece_orbit.twist, kinds };
        looks.counts = looks.count();
        looks
    }

    pub fn solved(&self, invariants: Invariants) -> BigUint {
        let solved = self.counts.iter().find(|entry| (entry.0, entry.1) == (invariants, 0));
        solved.map_or(BigUint::ZERO, |(.., count)| count.clone())
    }

    fn sizes(&self) -> Vec<usize> {
        self.kinds.iter().map(|(pieces, _)| pieces.len()).collect()
    }

    /// For each `j`, the ways to fill the slots with `j` pieces marked as right. `slots` and
    /// `pieces` say how many there are of each kind.
    fn marked(&self, slots: &[usize], pieces: &[usize]) -> Vec<BigInt> {
        let size: usize = slots.iter().sum();
        let mut rooks = vec![BigInt::ZERO; size + 1];
        rooks[0] = 1.into();
        for ((&a, &b), (_, right)) in slots.iter().zip(pieces).zip(&self.kinds) {
            let (before, mut ways) = (rooks.clone(), BigInt::from(1));
            for j in 1..=a.min(b) {
                ways = ways * ((a + 1 - j) * (b + 1 - j) * right) / j;
                rooks[j..].iter_mut().zip(&before).for_each(|(sum, other)| *sum += other * &ways);
            }
        }
        let mut free = BigInt::from(1);
        for (unmarked, ways) in rooks.iter_mut().rev().enumerate().skip(1) {
            free *= unmarked * self.twists;
            *ways *= &free;
        }
        rooks
    }

    fn count(&self) -> Vec<(Invariants, usize, BigUint)> {
        let sizes = self.sizes();
        let (marked, size) = (self.marked(&sizes, &sizes), sizes.iter().sum::<usize>());
        // Swapping two alike pieces or two unmarked ones changes only the parity, and twisting an
        // unmarked piece only the twist. Where neither can be done, the marked pieces set the invariants.
        let can_swap = |j| j + 2 <= size || sizes.iter().any(|&alike| alike > 1);
        let hidden = self.kinds.iter().fold(0, |step, (_, right)| step.gcd(&(self.twists / right)));
        let share = |invariants: Invariants, j: usize| {
            let (parities, step) =
                (if can_swap(j) { 2 } else { 1 }, if j < size { 1 } else { hidden });
            let occurs =
                usize::from(invariants.is_odd) < parities && invariants.twist.is_multiple_of(step);
            if occurs { &marked[j] / (parities * self.twists / step) } else { BigInt::ZERO }
        };
        let settings = iproduct!([false, true], 0..self.twists);
        let counts =
            settings.map(|(is_odd, twist)| Invariants { is_odd, twist }).flat_map(|invariants| {
                let marked = (0..=size).map(|j| share(invariants, j)).collect_vec();
                (0..=size).map(move |right| (invariants, size - right, exactly(right, &marked)))
            });
        counts.filter(|(.., count)| !count.is_zero()).collect()
    }

    /// Draws uniformly among the positions with these invariants and this number of wrong slots.
    /// Gives, for each piece, the index of the point at which its first point lands.
    pub fn deal(
        &self,
        invariants: Invariants,
        misplaced: usize,
        random: &mut Random,
    ) -> Vec<usize> {
        // The invariants have few settings, and none that occurs is much rarer than the others.
        let mut tries = std::iter::repeat_with(|| self.deal_any_invariants(misplaced, random));
        tries
            .find(|landings| Invariants::of(landings, self.twists) == invariants)
            .expect("it never ends")
    }

    /// Fills the slots in turn, weighing each choice by the ways in which the rest can follow.
    fn deal_any_invariants(&self, misplaced: usize, random: &mut Random) -> Vec<usize> {
        let (mut slots, mut pieces) = (self.sizes(), self.sizes());
        let mut landings = vec![None; slots.iter().sum()];
        let mut right_to_come = landings.len() - misplaced;
        for (own, &slot) in
            self.kinds.iter().enumerate().flat_map(|(k, kind)| iproduct!([k], &kind.0))
        {
            slots[own] -= 1;
            let wrong = (0..pieces.len()).map(|kind| (kind, false));
            let choices = wrong.chain((right_to_come > 0).then_some((own, true)));
            let choices = choices.filter(|&(kind, _)| pieces[kind] > 0).collect_vec();
            let weight = |&(kind, is_right): &(usize, bool)| {
                let right = if kind == own { self.kinds[own].1 } else { 0 };
                let twists = if is_right { right } else { self.twists - right };
                let mut rest = pieces.clone();
                rest[kind] -= 1;
                let to_come = right_to_come - usize::from(is_right);
                exactly(to_come, &self.marked(&slots, &rest)) * (pieces[kind] * twists)
            };
            let (kind, is_right) = choices[pick(choices.iter().map(weight), random)];
            pieces[kind] -= 1;
            right_to_come -= usize::from(is_right);

            let unplaced = self.kinds[kind].0.iter().filter(|&&piece| landings[piece].is_none());
            let ways = iproduct!(unplaced.copied(), slot * self.twists..(slot + 1) * self.twists);
            let fits = |&(piece, point): &(usize, usize)| {
                (self.colours[piece * self.twists] == self.colours[point]) == is_right
            };
            let ways = ways.filter(fits).collect_vec();
            let &(piece, point) = ways.choose(random).expect("the choice had some weight");
            landings[piece] = Some(point);
        }
        landings.into_iter().flatten().collect()
    }
}

/// The positions with exactly `right` pieces right, from those with each number marked.
fn exactly(right: usize, marked: &[BigInt]) -> BigUint {
    let (mut sum, mut factor) = (BigInt::ZERO, BigInt::from(1));
    for (j, ways) in marked.iter().enumerate().skip(right) {
        sum += ways * &factor;
        factor = -factor * (j + 1) / (j + 1 - right);
    }
    sum.to_biguint().expect("a count is not negative")
}
