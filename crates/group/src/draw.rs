//! Random choices with exact weights of any size.

use std::borrow::Borrow;

use num_bigint::BigUint;
use rand::RngExt;

use super::Random;

/// A uniform number under `bound`, which must be above 0.
pub fn below(bound: &BigUint, random: &mut Random) -> BigUint {
    assert!(bound.bits() > 0, "there is nothing to draw from");
    let words = bound.bits().div_ceil(32);
    loop {
        let digits = (0..words).map(|_| random.random()).collect();
        let number = BigUint::new(digits) >> (32 * words - bound.bits());
        if number < *bound {
            return number;
        }
    }
}

/// An index, drawn in proportion to the weights.
pub fn pick<W: Borrow<BigUint>>(
    weights: impl IntoIterator<Item = W>,
    random: &mut Random,
) -> usize {
    let mut sum = BigUint::ZERO;
    let ends = weights.into_iter().map(|weight| {
        sum += weight.borrow();
        sum.clone()
    });
    let ends: Vec<BigUint> = ends.collect();
    let ticket = below(&sum, random);
    ends.partition_point(|end| *end <= ticket)
}
