//! Studies side by side, a line for each.

use num_traits::Zero;

use super::distribution;
use super::estimate::Estimate;
use crate::plan::Study;
use crate::report::document::{Column, Table};
use crate::report::number;

pub(crate) const COLUMNS: [(&str, Column); 5] = [
    ("Study", Column::Words),
    ("Metric", Column::Words),
    ("Cases", Column::Numbers),
    ("Mean", Column::Numbers),
    ("Worst case", Column::Numbers),
];

/// The study's cells under [`COLUMNS`].
pub(crate) fn cells(study: &Study) -> [String; 5] {
    let mean = match Estimate::of(study) {
        Some(estimate) => estimate.mean().map(|mean| format!("about {mean:.2}")),
        None => study.exact_mean().map(|mean| number::ratio(&mean, 2)),
    };
    let bound = if study.complete { "" } else { "at least " };
    let worst = distribution::farthest(study).map(|cost| format!("{bound}{}", number::cost(cost)));
    let [mean, worst] = [mean, worst].map(|figure| figure.unwrap_or("–".into()));
    [study.name.clone(), study.metric.clone(), number::brief(&study.total), mean, worst]
}

pub(crate) fn table(studies: &[Study]) -> Table {
    let row = |study: &Study| {
        let caveats = [
            study.sample.map(|_| "estimate"),
            (!study.complete && study.sample.is_none()).then_some("incomplete"),
            (!study.unsolvable.is_zero()).then_some("has unsolvable cases"),
        ];
        let caveats: Vec<_> = caveats.into_iter().flatten().collect();
        cells(study).into_iter().chain([caveats.join(", ")]).collect()
    };
    Table {
        columns: COLUMNS.into_iter().chain([("", Column::Words)]).collect(),
        rows: studies.iter().map(row).collect(),
    }
}
