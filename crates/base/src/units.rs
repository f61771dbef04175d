//! Lengths, sizes and times as people read them, the same in every message, plan and report.

use bytesize::ByteSize;
use num_rational::Ratio;
use num_traits::ToPrimitive;

/// An exact length, as near as a decimal can give it.
pub fn float(length: &Ratio<u64>) -> f64 {
    length.to_f64().expect("a ratio of integers is a number")
}

/// `1.5 GiB`, or `2.0e30 bytes` for an estimate that is past every unit.
pub fn bytes(count: f64) -> String {
    match count < u64::MAX as f64 {
        true => ByteSize(count as u64).to_string(),
        false => format!("{:.1e} bytes", count.min(f64::MAX)),
    }
}

/// Memory is sold in binary units, so `4G` and `4GB` are both 4 GiB.
pub fn read_bytes(text: &str) -> Option<u64> {
    let text = text.trim().to_ascii_lowercase();
    let short = text.strip_suffix("ib").or(text.strip_suffix(['b', 'i'])).unwrap_or(&text);
    let unit = if short.ends_with(['k', 'm', 'g', 't', 'p']) { "ib" } else { "b" };
    format!("{short}{unit}").parse().ok().map(|ByteSize(bytes)| bytes)
}

/// `0.4 seconds`, `12 minutes` or `3e7 years`.
pub fn duration(nanoseconds: f64) -> String {
    let units = [("years", 3.15e16), ("days", 8.64e13), ("hours", 3.6e12), ("minutes", 6e10)];
    let (name, size) =
        units.into_iter().find(|(_, size)| nanoseconds >= 2.0 * size).unwrap_or(("seconds", 1e9));
    match nanoseconds / size {
        count if count >= 1e6 => format!("{count:.0e} {name}"),
        count if count >= 2.0 => format!("{count:.0} {name}"),
        count => format!("{count:.1} {name}"),
    }
}
