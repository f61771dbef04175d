//! What is said of every study, whether it was counted or estimated.

use serde_json::{Value, json};

use super::distribution;
use super::estimate::Estimate;
use crate::plan::{Analysis, Study};
use crate::report::document::{Document, Fact};
use crate::report::{number, strings};

pub(super) fn describe(analysis: &Analysis, study: &Study, document: &mut Document) {
    let estimate = Estimate::of(study);
    let subject = if is_built_in(study) { "Distance from" } else { "Study" };
    let kind = if estimate.is_some() { ": an estimate" } else { "" };
    let title = match study.name.strip_prefix("phase").filter(|_| analysis.method.is_some()) {
        Some(number) => format!("Phase{number}"),
        None => format!("{subject} {}", study.name),
    };
    document.heading(&format!("{title}{kind}"));

    // What the report's own heading has said is not said again.
    let all_positions = is_built_in(study) && study.total == analysis.positions;
    let setting = [
        (study.moves != analysis.moves).then(|| Fact::new("Moves", study.moves.join(" "))),
        (study.metric != analysis.metric).then(|| Fact::new("Metric", &study.metric)),
        (!all_positions).then(|| Fact::new("Cases", number::size(&study.total))),
        estimate.as_ref().map(|estimate| Fact::new("Sample", estimate.sample())),
    ];
    document.facts(setting.into_iter().flatten());
    match estimate {
        Some(estimate) => estimate.describe(document),
        None => distribution::describe(study, document),
    }
}

fn is_built_in(study: &Study) -> bool {
    study.whole_puzzle && study.name == "solved"
}

pub(super) fn json(study: &Study) -> Value {
    let estimate = Estimate::of(study);
    let distances: Value = study.rows.iter().map(|row| number::json_cost(&row.0)).collect();
    let mut object = json!({
        "name": study.name,
        "kind": kind(study),
        "metric": study.metric,
        "moves": study.moves,
        "total": number::digits(&study.total),
        "complete": study.complete,
        "distances": distances,
    });
    match estimate {
        Some(estimate) => estimate.add_json(&mut object),
        None => distribution::add_json(study, &mut object),
    }
    let lower = distribution::farthest(study).map(number::json_cost);
    object["gods_number"] =
        json!({ "lower": lower, "upper": lower.as_ref().filter(|_| study.complete) });
    if study.complete {
        object["antipodes"] = json!(study.antipodes);
    }
    object
}

fn kind(study: &Study) -> &'static str {
    if study.sample.is_some() { "estimate" } else { "distance" }
}

pub(super) const COLUMNS: [&str; 13] = [
    "puzzle",
    "metric",
    "study",
    "distance",
    "count",
    "share",
    "cumulative_share",
    "complete",
    "kind",
    "moves",
    "total",
    "unsolvable",
    "mean",
];

/// A record for each distance, in the order of [`COLUMNS`] and then of an estimate's own columns.
pub(super) fn records(puzzle: &str, study: &Study) -> Vec<Vec<String>> {
    let estimate = Estimate::of(study);
    let exact = |count: String| if estimate.is_some() { String::new() } else { count };
    let mean = estimate.as_ref().map_or_else(|| study.mean(), Estimate::mean);
    let whole = distribution::counted(study);
    let mut rows: Vec<_> = distribution::cumulative(&study.rows).map(Some).collect();
    if rows.is_empty() {
        // A study in which nothing can be solved must not vanish from the file.
        rows.push(None);
    }
    let record = |row: Option<distribution::Row>| {
        let figures = row.as_ref().map(|(distance, count, sum)| {
            let [share, cumulative] = [count, sum].map(|part| number::fraction(part, &whole));
            [number::cost(distance), exact(count.to_string()), share, cumulative]
        });
        let mut record = strings([puzzle, &study.metric, &study.name]);
        record.extend(figures.unwrap_or_default());
        record.extend([
            study.complete.to_string(),
            kind(study).into(),
            study.moves.join(" "),
            number::digits(&study.total).unwrap_or_default(),
            exact(study.unsolvable.to_string()),
            mean.map(|mean| mean.to_string()).unwrap_or_default(),
        ]);
        record.extend(estimate.iter().flat_map(|e| e.cells(row.as_ref().map(|row| row.1))));
        record
    };
    rows.into_iter().map(record).collect()
}
