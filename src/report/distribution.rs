//! One study's table of positions by distance.

use num_bigint::BigUint;
use num_traits::{ToPrimitive, Zero};
use serde_json::{Value, json};

use super::document::{Column, Document, Fact, Table};
use super::number;
use crate::plan::Study;
use crate::puzzle::Cost;

/// The longest bar, in characters. With it the 3x3x3's table fits 80 columns.
const BAR_WIDTH: usize = 30;

/// Each distance with its count, and the count up to and including it.
fn cumulative(study: &Study) -> impl Iterator<Item = (&Cost, &BigUint, BigUint)> {
    study.rows.iter().scan(BigUint::zero(), |sum, (distance, count)| {
        *sum += count;
        Some((distance, count, sum.clone()))
    })
}

pub(super) fn describe(study: &Study, document: &mut Document) {
    document.heading(&format!("Distance from {}", study.name));
    document.table(table(study));
    let gods_number = number::cost(&study.lower_bound);
    if let Some(mean) = study.exact_mean() {
        let mean = number::fixed(mean.numer().magnitude(), mean.denom().magnitude(), 4);
        document.facts([
            Fact::new("Mean", mean),
            Fact::new("God's number", gods_number),
            Fact::list("Antipodes", study.antipodes.iter().cloned()),
        ]);
    } else {
        document.facts([Fact::new("God's number", format!("at least {gods_number}"))]);
        document.note(where_it_stopped(study));
    }
}

fn where_it_stopped(study: &Study) -> Vec<String> {
    let last = study.rows.last().map(|(distance, _)| number::cost(distance));
    let stopped = last.map(|last| format!("The table is incomplete: it stops at depth {last}."));
    let next = study.next.as_ref().map(|(distance, bytes)| {
        let (depth, bytes) = (number::cost(distance), number::bytes(bytes));
        format!("Depth {depth} would need about {bytes} of memory. Count it with --depth {depth}.")
    });
    stopped.into_iter().chain(next).collect()
}

fn table(study: &Study) -> Table {
    let largest = study.rows.iter().map(|(_, count)| count).max().cloned().unwrap_or_default();
    // The first depths grow geometrically, so on a linear scale only the last would show.
    let (scale, length): (_, fn(&BigUint, &BigUint) -> f64) =
        if study.complete { ("", linear) } else { ("Count, on a log scale", logarithmic) };
    let row = |(distance, count, sum): (&Cost, &BigUint, BigUint)| {
        vec![
            number::cost(distance),
            number::count(count),
            number::percent(count, &study.total),
            number::percent(&sum, &study.total),
            if count.is_zero() { String::new() } else { bar(length(count, &largest)) },
        ]
    };
    let numbers = ["Depth", "Count", "Share", "Cumulative"].map(|name| (name, Column::Numbers));
    Table {
        columns: numbers.into_iter().chain([(scale, Column::Bars)]).collect(),
        rows: cumulative(study).map(row).collect(),
    }
}

fn linear(count: &BigUint, largest: &BigUint) -> f64 {
    f64::from(((count << 16u32) / largest).to_u32().expect("at most the largest")) / 65536.0
}

fn logarithmic(count: &BigUint, largest: &BigUint) -> f64 {
    number::log10(&(count + 1u32)) / number::log10(&(largest + 1u32))
}

/// A bar of this share of the full width, and never too thin to see.
fn bar(share: f64) -> String {
    const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let eighths = ((share * (8 * BAR_WIDTH) as f64).round() as usize).max(1);
    "█".repeat(eighths / 8) + EIGHTHS[eighths % 8]
}

pub(super) fn json(study: &Study) -> Value {
    let distances: Value = study.rows.iter().map(|row| number::json_cost(&row.0)).collect();
    let counts: Value = study.rows.iter().map(|row| row.1.to_string()).collect();
    let lower = number::json_cost(&study.lower_bound);
    let mut object = json!({
        "name": study.name,
        "kind": "distance",
        "total": number::digits(&study.total),
        "complete": study.complete,
        "distances": distances,
        "counts": counts,
        "mean": study.mean(),
        "gods_number": { "lower": lower, "upper": study.complete.then_some(&lower) },
    });
    if study.complete {
        object["antipodes"] = json!(study.antipodes);
    }
    object
}

pub(super) const COLUMNS: [&str; 6] =
    ["study", "distance", "count", "share", "cumulative_share", "complete"];

/// A record for each distance, in the order of [`COLUMNS`].
pub(super) fn records(study: &Study) -> impl Iterator<Item = [String; 6]> {
    cumulative(study).map(|(distance, count, sum)| {
        [
            study.name.clone(),
            number::cost(distance),
            count.to_string(),
            number::fraction(count, &study.total),
            number::fraction(&sum, &study.total),
            study.complete.to_string(),
        ]
    })
}
