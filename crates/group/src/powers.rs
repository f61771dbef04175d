//! Whether one permutation is a power of another, without listing the powers.
//!
//! A power shifts each cycle along itself by the same exponent. So a candidate must shift every
//! cycle by some amount, and those amounts must fit one exponent. By the Chinese remainder theorem
//! they do when any two agree modulo the common divisor of their cycles' lengths.

use std::collections::BTreeMap;

use itertools::Itertools;
use num_integer::Integer;

use super::Perm;

/// All the powers of one permutation.
pub struct Powers<'a> {
    base: &'a Perm,
    cycles: Vec<Vec<usize>>,
}

impl<'a> Powers<'a> {
    pub fn of(base: &'a Perm) -> Self {
        Self { base, cycles: base.cycles() }
    }

    pub fn contains(&self, perm: &Perm) -> bool {
        self.contains_map(|point| perm.image(point))
    }

    /// As [`contains`](Self::contains). Most candidates are refused after a few calls of `image`.
    pub fn contains_map(&self, image: impl Fn(usize) -> usize) -> bool {
        let mut shifts = BTreeMap::new();
        for cycle in &self.cycles {
            let target = image(cycle[0]);
            let Some(shift) = cycle.iter().position(|&point| point == target) else { return false };
            let shifted = |i: usize| image(cycle[i]) == cycle[(i + shift) % cycle.len()];
            if *shifts.entry(cycle.len()).or_insert(shift) != shift
                || !(1..cycle.len()).all(shifted)
            {
                return false;
            }
        }
        let agree = |[(m, a), (n, b)]: [(&usize, &usize); 2]| a % m.gcd(n) == b % m.gcd(n);
        shifts.iter().array_combinations().all(agree)
            && (0..self.base.degree()).all(|p| self.base.image(p) != p || image(p) == p)
    }

    /// Whether the base commutes with `other`, in time that grows only with what the base moves.
    pub fn commutes_with(&self, other: &Perm) -> bool {
        let agrees =
            |&p: &usize| other.image(self.base.image(p)) == self.base.image(other.image(p));
        self.cycles.iter().flatten().all(agrees)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_list_of_the_powers() {
        let base = Perm::from_fn(7, |point| [1, 2, 3, 0, 5, 4, 6][point]);
        let listed = (0..4).map(|exponent| base.power(exponent)).collect_vec();
        let powers = Powers::of(&base);
        for images in (0..7).permutations(7) {
            let perm = Perm::from_fn(7, |point| images[point]);
            assert_eq!(powers.contains(&perm), listed.contains(&perm), "{perm:?}");
            assert_eq!(powers.commutes_with(&perm), base.commutes_with(&perm), "{perm:?}");
        }
    }
}
