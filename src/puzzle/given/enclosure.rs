//! Interval arithmetic on numbers that are not negative.
//!
//! The ends are binary floats with a 64-bit exponent, so a number of a billion digits takes a few
//! words. `dashu-float` rounds each operation correctly in the direction that the type names: the
//! low end down and the high end up. The true value so never leaves its enclosure.

use std::ops::{Add, Div, Mul};

use dashu_float::FBig;
use dashu_float::round::Round;
use dashu_float::round::mode::{Down, Up};
use num_bigint::BigUint;

/// The precision of each end.
pub(super) const BITS: usize = 256;

#[derive(Clone, Debug)]
pub(super) struct Enclosure {
    low: FBig<Down>,
    high: FBig<Up>,
}

impl Enclosure {
    pub fn of(whole: impl Into<BigUint>) -> Self {
        fn rounded<R: Round>(whole: &BigUint) -> FBig<R> {
            let exact: FBig<R> = format!("{whole:b}").parse().expect("these are binary digits");
            exact.with_precision(BITS).value()
        }
        let whole = whole.into();
        Self { low: rounded(&whole), high: rounded(&whole) }
    }

    pub fn pow(&self, exponent: u64) -> Self {
        // Squaring by hand keeps to operations that are rounded once.
        (0..u64::BITS - exponent.leading_zeros()).rev().fold(Self::of(1u8), |power, bit| {
            let square = &power * &power;
            if exponent >> bit & 1 == 1 { &square * self } else { square }
        })
    }

    /// The natural logarithm, or 0 where that is more.
    pub fn ln(&self) -> Self {
        let Self { low, high } = self.max(&Self::of(1u8));
        Self { low: low.ln(), high: high.ln() }
    }

    /// The difference, or 0 where that is more.
    pub fn less(&self, other: &Self) -> Self {
        let (most, least) = other.crossed();
        Self { low: &self.low - most, high: &self.high - least }.max(&Self::of(0u8))
    }

    pub fn max(&self, other: &Self) -> Self {
        Self {
            low: (&self.low).max(&other.low).clone(),
            high: (&self.high).max(&other.high).clone(),
        }
    }

    /// Whether every value in it is less than every value in `other`.
    pub fn is_below(&self, other: &Self) -> bool {
        self.crossed().0 < other.low
    }

    /// The low end, rounded up to a whole number and cut off at `limit`.
    pub fn least_ceiling(&self, limit: u64) -> u64 {
        let low = (&self.low).min(&Self::of(limit).low).ceil();
        low.to_int().value().try_into().expect("it is from 0 to the limit")
    }

    /// The high end and the low end, ready to go into the opposite ends of a result.
    fn crossed(&self) -> (FBig<Down>, FBig<Up>) {
        (self.high.clone().with_rounding(), self.low.clone().with_rounding())
    }
}

impl Add for &Enclosure {
    type Output = Enclosure;

    fn add(self, other: Self) -> Enclosure {
        Enclosure { low: &self.low + &other.low, high: &self.high + &other.high }
    }
}

impl Mul for &Enclosure {
    type Output = Enclosure;

    fn mul(self, other: Self) -> Enclosure {
        Enclosure { low: &self.low * &other.low, high: &self.high * &other.high }
    }
}

impl Div for &Enclosure {
    type Output = Enclosure;

    /// The divisor must be above 0.
    fn div(self, other: Self) -> Enclosure {
        let (most, least) = other.crossed();
        Enclosure { low: &self.low / most, high: &self.high / least }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether `value` has `exact` strictly inside, and is narrower than a part in 10^60.
    fn encloses(value: &Enclosure, exact: BigUint) -> bool {
        let margin = &exact / BigUint::from(10u8).pow(60);
        let whole = |end: String| end.parse::<BigUint>().unwrap();
        let low = whole(value.low.floor().to_int().value().to_string());
        let high = whole(value.high.ceil().to_int().value().to_string());
        low < exact && exact < high && high - low < margin
    }

    #[test]
    fn results_are_rounded_outwards() {
        let power = |base: u8, exponent| BigUint::from(base).pow(exponent);
        let [a, b] = [(3u8, 1000), (7, 400)].map(|(base, times)| Enclosure::of(base).pow(times));
        assert!(encloses(&Enclosure::of(power(3, 1000)), power(3, 1000)));
        assert!(encloses(&(&a * &b), power(3, 1000) * power(7, 400)));
        assert!(encloses(&(&a + &b), power(3, 1000) + power(7, 400)));
        assert!(encloses(&a.less(&b), power(3, 1000) - power(7, 400)));
        assert!(encloses(&(&Enclosure::of(power(21, 400)) / &b), power(3, 400)));
        let ratio = &a.ln() / &Enclosure::of(3u8).ln();
        assert!(encloses(&(&ratio * &b), power(7, 400) * 1000u32));
        assert_eq!(ratio.least_ceiling(u64::MAX), 1000);
    }
}
