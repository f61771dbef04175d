//! Numbers kept as products of powers, so that their size costs nothing.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use num_bigint::BigUint;
use num_traits::{One, ToPrimitive, Zero};

use super::enclosure::Enclosure;
use crate::puzzle::limits;

/// The primes that a factorial can have.
static PRIMES: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let is_prime = |n: &u32| (2..=n.isqrt()).all(|divisor| !n.is_multiple_of(divisor));
    (2..=limits::FACTORIAL).filter(is_prime).collect()
});

/// Each factor's exponent. The factors are small primes, and what is left when those are taken out.
#[derive(Clone, Debug, Default)]
pub(crate) struct Factored(BTreeMap<BigUint, i128>);

impl Factored {
    /// Multiplies by a power of `base`, which must be above 0.
    pub fn multiply(&mut self, base: &BigUint, exponent: i128) {
        let mut rest = base.clone();
        for &prime in PRIMES.iter() {
            while (&rest % prime).is_zero() {
                rest /= prime;
                *self.0.entry(prime.into()).or_default() += exponent;
            }
        }
        if !rest.is_one() {
            *self.0.entry(rest).or_default() += exponent;
        }
    }

    /// Multiplies by a power of `top!`, by Legendre's formula.
    pub fn multiply_by_factorial(&mut self, top: u32, exponent: i128) {
        for &prime in PRIMES.iter().take_while(|&&prime| prime <= top) {
            let multiples = std::iter::successors(Some(top / prime), |count| Some(count / prime));
            let times: u32 = multiples.take_while(|&count| count > 0).sum();
            *self.0.entry(prime.into()).or_default() += exponent * i128::from(times);
        }
    }

    /// A divisor that has not cancelled. The other methods are for numbers that have none.
    pub fn divisor(&self) -> Option<&BigUint> {
        self.0.iter().find_map(|(factor, &exponent)| (exponent < 0).then_some(factor))
    }

    pub fn log10(&self) -> f64 {
        self.0.iter().fold(0.0, |sum, (factor, &exponent)| sum + exponent as f64 * log10(factor))
    }

    /// The number itself, unless it has more digits than a count may.
    pub fn exact(&self) -> Option<BigUint> {
        let digits = limits::COUNT_DIGITS as u32;
        let powers = self.0.iter().map(|(factor, &exponent)| factor.pow(exponent as u32));
        let number = (self.log10() < f64::from(digits + 1)).then(|| powers.product());
        number.filter(|number| *number < BigUint::from(10u8).pow(digits))
    }

    pub(super) fn enclosure(&self) -> Enclosure {
        self.0.iter().fold(Enclosure::of(1u8), |product, (factor, &exponent)| {
            &product * &Enclosure::of(factor.clone()).pow(exponent as u64)
        })
    }
}

pub(crate) fn log10(n: &BigUint) -> f64 {
    let dropped = n.bits().saturating_sub(64);
    let leading = (n >> dropped).to_f64().expect("at most 64 bits");
    leading.log10() + dropped as f64 * std::f64::consts::LOG10_2
}
