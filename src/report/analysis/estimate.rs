//! One study's table, as a sample estimates it. Nothing here may be read as an exact count.

use num_bigint::BigUint;
use num_traits::{ToPrimitive, Zero};
use serde::Serialize;

use super::distribution::{self, Row};
use super::interval::{self, Interval};
use crate::plan::{Sample, Study};
use crate::report::document::{Column, Document, Fact, Table};
use crate::report::json::{self, Numeral};
use crate::report::number;

/// The columns that CSV gains for an estimate.
pub(crate) const COLUMNS: [&str; 8] = [
    "sample_size",
    "seed",
    "sample_count",
    "sample_unsolvable",
    "share_low",
    "share_high",
    "mean_low",
    "mean_high",
];

/// The longest bar, in characters. It leaves room for the intervals in 80 columns.
const BAR_WIDTH: usize = 20;

pub(crate) struct Estimate<'a> {
    study: &'a Study,
    sample: Sample,
    /// Each distance, with the times that the sample met it.
    seen: Vec<(f64, f64)>,
}

#[derive(Serialize)]
pub(super) struct Record {
    sample: Drawn,
    shares: Vec<f64>,
    intervals: Vec<[f64; 2]>,
    unsolvable_share: f64,
    unsolvable_interval: [f64; 2],
}

#[derive(Serialize)]
struct Drawn {
    size: Numeral,
    seed: Numeral,
    counts: Vec<String>,
    unsolvable: String,
}

impl<'a> Estimate<'a> {
    /// The study as an estimate, or `None` if it was counted.
    pub fn of(study: &'a Study) -> Option<Self> {
        let sample = study.sample?;
        let seen = study.rows.iter().map(|(cost, count)| (number::float(cost), float(count)));
        Some(Self { study, sample, seen: seen.collect() })
    }

    /// `10,000 random cases, seed 0`.
    pub fn sample(&self) -> String {
        let Sample { size, seed } = self.sample;
        format!("{}, seed {seed}", number::several(size, "random case"))
    }

    pub fn share(&self, count: &BigUint) -> f64 {
        float(count) / self.sample.size as f64
    }

    pub fn interval(&self, count: &BigUint) -> Interval {
        interval::wilson(float(count), self.sample.size as f64)
    }

    /// The mean of the solvable cases in the sample.
    pub fn mean(&self) -> Option<f64> {
        interval::mean(&self.seen)
    }

    pub fn mean_interval(&self) -> Option<Interval> {
        interval::student(&self.seen)
    }

    /// `23.10% to 24.77%`.
    pub fn range(&self, count: &BigUint) -> String {
        let Interval { low, high } = self.interval(count);
        format!("{} to {}", number::float_percent(low), number::float_percent(high))
    }

    pub fn describe(&self, document: &mut Document) {
        let study = self.study;
        let mut facts = Vec::new();
        if let Some(farthest) = distribution::farthest(study) {
            document.table(self.table());
            let spread = match self.mean_interval() {
                Some(Interval { low, high }) => format!("95% interval {low:.4} to {high:.4}"),
                None => "too few distances were seen for an interval".into(),
            };
            let mean = self.mean().map(|mean| format!("about {mean:.2} ({spread})"));
            let at_least = format!("at least {}", number::cost(farthest));
            facts.extend([
                Fact::list("Mean", mean),
                Fact::new(distribution::farthest_label(study), at_least),
            ]);
        }
        if !study.unsolvable.is_zero() {
            let (seen, range) = (number::count(&study.unsolvable), self.range(&study.unsolvable));
            let share = number::percent(&study.unsolvable, &self.sample.size.into());
            let text = format!("{seen} of the sample: about {share} (95% interval {range})");
            facts.push(Fact::new("Unsolvable", text));
        }
        document.facts(facts);
        document.note(vec![
            "These are estimates from a sample, which can miss the hardest cases.".into(),
        ]);
    }

    fn table(&self) -> Table {
        let (size, largest) = (self.sample.size.into(), distribution::largest(self.study));
        let row = |(distance, count, sum): Row| {
            vec![
                number::cost(distance),
                number::count(count),
                number::percent(count, &size),
                self.range(count),
                number::percent(&sum, &size),
                distribution::bar(count, &largest, distribution::linear, BAR_WIDTH),
            ]
        };
        let numbers = ["Depth", "Sampled", "Share", "95% interval", "Cumulative"];
        let numbers = numbers.into_iter().map(|name| (name, Column::Numbers));
        Table {
            columns: numbers.chain([("", Column::Bars)]).collect(),
            rows: distribution::cumulative(&self.study.rows).map(row).collect(),
        }
    }

    pub(super) fn record(&self) -> Record {
        let Study { rows, unsolvable, .. } = self.study;
        let [size, seed] = [self.sample.size, self.sample.seed].map(|n| json::integer(&n.into()));
        let counts = rows.iter().map(|(_, count)| count.to_string()).collect();
        Record {
            sample: Drawn { size, seed, counts, unsolvable: unsolvable.to_string() },
            shares: rows.iter().map(|(_, count)| self.share(count)).collect(),
            intervals: rows.iter().map(|(_, count)| self.interval(count).ends()).collect(),
            unsolvable_share: self.share(unsolvable),
            unsolvable_interval: self.interval(unsolvable).ends(),
        }
    }

    /// The cells under [`COLUMNS`], for the row that has this count.
    pub fn cells(&self, count: Option<&BigUint>) -> [String; 8] {
        let ends = |interval: Option<Interval>| {
            interval.map(|it| it.ends().map(|end| end.to_string())).unwrap_or_default()
        };
        let [share_low, share_high] = ends(count.map(|count| self.interval(count)));
        let [mean_low, mean_high] = ends(self.mean_interval());
        [
            self.sample.size.to_string(),
            self.sample.seed.to_string(),
            count.map(BigUint::to_string).unwrap_or_default(),
            self.study.unsolvable.to_string(),
            share_low,
            share_high,
            mean_low,
            mean_high,
        ]
    }
}

fn float(count: &BigUint) -> f64 {
    count.to_f64().expect("every integer has a nearest float")
}
