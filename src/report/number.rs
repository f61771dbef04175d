//! Numbers as people read them. Rounding is done on integers, so that it holds at any size.

use num_bigint::BigUint;
use num_rational::BigRational;
use num_traits::{One, Signed, Zero};
use puzzlec_base::grouped;

use crate::puzzle::Cost;
pub(super) use crate::puzzle::log10;
pub(super) use puzzlec_base::units::float;

/// A count with more digits is given only roughly.
const MAX_DIGITS: usize = 10_000;

/// The count in decimal, unless it is too long to be of use.
pub(super) fn digits(n: &BigUint) -> Option<String> {
    // The test on bits spares a vast number its slow conversion.
    (n.bits() <= 4 * MAX_DIGITS as u64).then(|| n.to_string()).filter(|s| s.len() <= MAX_DIGITS)
}

/// `3,674,160`.
pub(super) fn count(n: &BigUint) -> String {
    digits(n).map_or_else(|| format!("about {}", roughly(n)), |digits| grouped(&digits))
}

/// A count, with its magnitude if it is too long to take in.
pub(super) fn size(n: &BigUint) -> String {
    match digits(n) {
        Some(digits) if digits.len() > 21 => format!("{} (about {})", count(n), roughly(n)),
        _ => count(n),
    }
}

/// A count that fits a narrow column: `980,995,276,800` or `about 4.3e19`.
pub(super) fn brief(n: &BigUint) -> String {
    if *n < ten_to(15) { count(n) } else { format!("about {}", roughly(n)) }
}

/// `4.3e19`.
fn roughly(n: &BigUint) -> String {
    scientific(n, &BigUint::one(), 2, rounded)
}

/// `1 turn`, `12 turns`.
pub(super) fn several(n: impl Into<BigUint>, noun: &str) -> String {
    let n = n.into();
    format!("{} {noun}{}", count(&n), if n.is_one() { "" } else { "s" })
}

/// `about 8.5e387749802`, for a count that is known by its logarithm.
pub(super) fn from_log10(log: f64) -> String {
    // Past this, a float has too few digits left for the leading figures.
    if log >= 1e12 {
        return format!("about 10^({log:.6e})");
    }
    let tenths = (10f64.powf(log.fract()) * 10.0).round();
    let (tenths, exponent) = if tenths < 100.0 { (tenths, log) } else { (10.0, log + 1.0) };
    format!("about {:.1}e{}", tenths / 10.0, exponent.floor())
}

/// `51.38%` or `2.3e-18%`. Only none is 0%, and only all is 100%.
pub(super) fn percent(part: &BigUint, whole: &BigUint) -> String {
    if part.is_zero() {
        "0%".into()
    } else if part * 10_000u32 < *whole {
        format!("{}%", scientific(&(part * 100u32), whole, 2, rounded))
    } else {
        match fixed(&(part * 100u32), whole, 2) {
            all if all == "100.00" && part < whole => ">99.99%".into(),
            share => format!("{share}%"),
        }
    }
}

/// As [`percent`], but `<0.01%` in place of an exponent.
pub(super) fn plain_percent(part: &BigUint, whole: &BigUint) -> String {
    let is_tiny = !part.is_zero() && part * 10_000u32 < *whole;
    if is_tiny { "<0.01%".into() } else { percent(part, whole) }
}

/// A share of 1, written as [`percent`] writes it.
pub(super) fn float_percent(share: f64) -> String {
    let share = BigRational::from_float(share).expect("a share is finite");
    percent(share.numer().magnitude(), share.denom().magnitude())
}

/// A share of 1 for a spreadsheet. It is cut short, not rounded, so that only all is 1.
pub(super) fn fraction(part: &BigUint, whole: &BigUint) -> String {
    if part.is_zero() {
        "0".into()
    } else if part == whole {
        "1".into()
    } else {
        scientific(part, whole, 9, |n, d| n / d)
    }
}

/// A ratio that is not negative, rounded to `places` decimals.
pub(super) fn ratio(ratio: &BigRational, places: usize) -> String {
    fixed(ratio.numer().magnitude(), ratio.denom().magnitude(), places)
}

/// Any ratio, rounded to `places` decimals.
pub(super) fn signed(number: &BigRational, places: usize) -> String {
    format!("{}{}", if number.is_negative() { "-" } else { "" }, ratio(number, places))
}

/// `0.011229 (1 in 89.1)` or `2.31e-20 (1 in 4.33e19)`.
pub(super) fn probability(part: &BigUint, whole: &BigUint) -> String {
    if part.is_zero() || part == whole {
        return fraction(part, whole);
    }
    let [share, odds] = match part * 10_000u32 < *whole {
        true => [scientific(part, whole, 3, rounded), scientific(whole, part, 3, rounded)],
        false => [fixed(part, whole, 6), fixed(whole, part, 1)],
    };
    format!("{share} (1 in {odds})")
}

/// `n / d`, rounded to `places` decimals.
fn fixed(n: &BigUint, d: &BigUint, places: usize) -> String {
    let scaled = rounded(&(n * ten_to(places as i64)), d).to_string();
    let scaled = format!("{scaled:0>width$}", width = places + 1);
    let (whole, decimals) = scaled.split_at(scaled.len() - places);
    format!("{whole}.{decimals}")
}

fn rounded(n: &BigUint, d: &BigUint) -> BigUint {
    (n * 2u32 + d) / (d * 2u32)
}

/// Ten to the power, or 1 if the power is negative.
fn ten_to(power: i64) -> BigUint {
    BigUint::from(10u32).pow(power.max(0) as u32)
}

/// The positive `n / d` to `figures` significant figures.
fn scientific(
    n: &BigUint,
    d: &BigUint,
    figures: usize,
    divide: fn(&BigUint, &BigUint) -> BigUint,
) -> String {
    // Start below the true exponent, and go up until the mantissa is short enough.
    let mut exponent = (log10(n) - log10(d)).floor() as i64 - 1;
    loop {
        let shift = figures as i64 - 1 - exponent;
        let mantissa = divide(&(n * ten_to(shift)), &(d * ten_to(-shift))).to_string();
        if mantissa.len() <= figures {
            return format!("{}.{}e{exponent}", &mantissa[..1], &mantissa[1..]);
        }
        exponent += 1;
    }
}

/// `7` or `2.5`.
pub(super) fn cost(cost: &Cost) -> String {
    if cost.is_integer() { cost.to_string() } else { float(cost).to_string() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn share(part: u128, whole: u128) -> String {
        percent(&part.into(), &whole.into())
    }

    #[test]
    fn counts_are_grouped_in_threes() {
        let grouped = [0u64, 999, 1000, 3_674_160].map(|n| count(&n.into()));
        assert_eq!(grouped, ["0", "999", "1,000", "3,674,160"]);
    }

    #[test]
    fn only_none_is_zero_and_only_all_is_a_hundred() {
        assert_eq!(share(0, 7), "0%");
        assert_eq!(share(1, 43_252_003_274_489_856_000), "2.3e-18%");
        assert_eq!(share(996, 100_000_000), "1.0e-3%");
        assert_eq!(share(1, 10_000), "0.01%");
        assert_eq!(share(2, 3), "66.67%");
        assert_eq!(share(999_999, 1_000_000), ">99.99%");
        assert_eq!(share(7, 7), "100.00%");
        assert_eq!(fraction(&(ten_to(30) - 1u32), &ten_to(30)), "9.99999999e-1");
    }

    #[test]
    fn shares_outlast_floating_point() {
        assert_eq!(percent(&3u32.into(), &ten_to(500)), "3.0e-498%");
    }

    #[test]
    fn counts_are_exact_up_to_ten_thousand_digits() {
        assert_eq!(digits(&(ten_to(10_000) - 1u32)), Some("9".repeat(10_000)));
        assert_eq!(digits(&ten_to(10_000)), None);
        assert_eq!(size(&(ten_to(10_000) * 25u32)), "about 2.5e10001");
        assert!((log10(&ten_to(12_345)) - 12_345.0).abs() < 1e-9);
    }
}
