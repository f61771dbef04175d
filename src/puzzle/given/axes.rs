//! The counting bound from a formula for the axes, at distances too great to count up to.
//!
//! With `a` axes of which no two commute, each counted by `P(z)`, let `F = (a - 1)(P - 1)`. Then
//! `1 / (1 - F) = Σ u(n) z^n`, and `a / (a - 1) · u(n)` canonical sequences have a cost `n` above 0.
//!
//! Take `r` just under the root of `F(r) = 1`, and let `v(n) = u(n) r^n`. Each `v(n)` is a sum of
//! earlier ones with the weights `F_k r^k`, which add up to less than 1. So no `v(n)` exceeds 1. The
//! weights fall off fast, and past some *window* all of them together are a negligible `t`. So a
//! `v(n)` exceeds the greatest in the window before it by at most `t`.
//!
//! Two windows are therefore worked out, by when `v` has all but settled. The greatest `v` of the
//! second, with `t` for each further step, bounds all later ones. The count up to distance `d` is
//! then under a constant times `r^-d`, and logarithms give the least `d` at which that is enough.

use std::fmt;

use itertools::Itertools;
use num_bigint::{BigInt, BigUint};

use super::Factored;
use super::enclosure::{BITS, Enclosure};

/// The window, in the cost of a layer's dearest position. Then `t` is under `0.7^24 / 24!`.
const WINDOW: usize = 24;
/// The greatest distance that is proven.
const FARTHEST: u64 = 1 << 53;

/// Some axes, each of independent layers.
#[derive(Clone, Debug)]
pub(crate) struct Axes {
    /// The number of axes, at least 2.
    pub count: u64,
    /// A layer's positions by their cost, starting with 1.
    pub layer: Vec<u64>,
    pub layers: u64,
}

impl Axes {
    /// A distance that no canonical sequences of less cost are enough for. It is the greatest such,
    /// unless their count comes within rounding of `positions`, or grows slowly or in fits.
    pub fn counting_bound(&self, positions: &Factored) -> u64 {
        let (positions, one) = (positions.enclosure(), Enclosure::of(1u8));
        let (root, others) = (self.under_root(), Enclosure::of(self.count - 1));
        let window = WINDOW * (self.layer.len() - 1);
        let weight = |(cost, count)| &(&others * &Enclosure::of(count)) * &root.pow(cost);
        let weights = (1..).zip(self.axis(window).into_iter().skip(1)).map(weight).collect_vec();
        let tail = weights.iter().fold(one.clone(), |rest, weight| rest.less(weight));
        let first_turns = &Enclosure::of(self.count) / &others;

        // From here on each value stands for an upper bound, so only its high end matters.
        let (mut scaled, mut counted) = (vec![one.clone()], one.clone());
        for distance in 1..=2 * window as u64 {
            if !counted.is_below(&positions) {
                return distance - 1;
            }
            let terms = weights.iter().zip(scaled.iter().rev());
            let next = terms.fold(tail.clone(), |sum, (weight, v)| &sum + &(weight * v));
            counted = &counted + &(&(&first_turns * &next) / &root.pow(distance));
            scaled.push(next);
        }
        let reached = 2 * window as u64;
        if !counted.is_below(&positions) {
            return reached;
        }
        let greatest = scaled[window + 1..].iter().fold(Enclosure::of(0u8), |a, b| a.max(b));
        let later = &greatest + &(&tail * &Enclosure::of(FARTHEST));
        let constant = &(&first_turns * &later) / &one.less(&root);
        let distance = &(&positions.less(&counted) / &constant).ln() / &(&one / &root).ln();
        distance.least_ceiling(FARTHEST).max(reached + 1)
    }

    /// A number from 0 to 1 at which `F` is certainly less than 1, and only just.
    fn under_root(&self) -> Enclosure {
        let (one, two) = (Enclosure::of(1u8), Enclosure::of(2u8));
        let at_root = &Enclosure::of(self.count) / &Enclosure::of(self.count - 1);
        let is_under = |z: &Enclosure| {
            let counts = self.layer.iter().rev().map(|&count| Enclosure::of(count));
            let layer = counts.fold(Enclosure::of(0u8), |sum, count| &(&sum * z) + &count);
            // The first test keeps the power from overflowing.
            (&layer.less(&one) * &Enclosure::of(self.layers)).is_below(&two)
                && layer.pow(self.layers).is_below(&at_root)
        };
        // The root is above 2^-190, and is found a bit at a time, so that nothing is rounded.
        let (mut root, mut bit) = (Enclosure::of(0u8), one.clone());
        for _ in 0..BITS - 16 {
            bit = &bit / &two;
            let more = &root + &bit;
            root = if is_under(&more) { more } else { root };
        }
        root
    }

    /// The positions of one axis by their cost, up to `max_cost`. A power `P = L^m` satisfies
    /// `L P' = m L' P`, which gives each coefficient from those before.
    fn axis(&self, max_cost: usize) -> Vec<BigUint> {
        let mut counts = vec![BigInt::from(1)];
        for cost in 1..=max_cost {
            let terms = (1usize..).zip(&self.layer[1..]).zip(counts.iter().rev());
            let term =
                |((own, &ways), rest)| (BigInt::from(self.layers + 1) * own - cost) * ways * rest;
            counts.push(terms.map(term).sum::<BigInt>() / cost);
        }
        counts.into_iter().map(|count| count.into_parts().1).collect()
    }
}

impl fmt::Display for Axes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} axes of [{}]^{}", self.count, self.layer.iter().join(" "), self.layers)
    }
}
