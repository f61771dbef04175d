//! A study as the chart sees it: points, and words about them.

use itertools::Itertools;
use num_traits::Zero;

use crate::plan::{Analysis, Study};
use crate::report::analysis::estimate::Estimate;
use crate::report::analysis::interval::Interval;
use crate::report::analysis::{distribution, overview};
use crate::report::number;

pub(super) struct Series {
    /// The study's row of the legend.
    pub cells: [String; 5],
    /// Sentences that stand for the picture.
    pub summary: Vec<String>,
    /// Whether the study has only the first depths of a count.
    pub is_partial: bool,
    pub points: Vec<Point>,
    /// What a reader must know before trusting the picture.
    pub caveats: Vec<String>,
}

pub(super) struct Point {
    /// The point's place across the chart.
    pub distance: f64,
    /// The logarithm of the share, which itself can be too small for a float. `None` for no cases.
    pub log_share: Option<f64>,
    pub interval: Option<Interval>,
    /// `51.16%`.
    pub percent: String,
    /// `fixed, distance 6: 51.16%`.
    pub tip: String,
}

impl Point {
    pub fn share(&self) -> f64 {
        self.log_share.map_or(0.0, |log| 10f64.powf(log))
    }

    /// The greatest share that is drawn for the point.
    pub fn top(&self) -> f64 {
        self.interval.map_or(self.share(), |interval| interval.high)
    }
}

impl Series {
    pub fn of_distances(analysis: &Analysis, study: &Study) -> Self {
        let (cells, points) = (overview::cells(study), points(study));
        let is_partial = !study.complete && study.sample.is_none();
        let [name, metric, cases, mean, worst] = &cells;
        let mut summary = vec![format!("{name} ({metric}): {cases} cases")];
        let peak = points.iter().max_by(|a, b| a.share().total_cmp(&b.share()));
        if let Some(Point { distance, percent, .. }) = peak.filter(|_| !is_partial) {
            summary.push(format!("Mean {mean}, worst case {worst}"));
            summary.push(format!("The commonest distance is {distance}, with {percent}"));
        }
        Self { cells, summary, is_partial, points, caveats: caveats(analysis, study) }
    }

    /// What a screen reader says in place of the picture.
    pub fn description(&self) -> String {
        self.summary.iter().chain(&self.caveats).map(|sentence| format!("{sentence}.")).join(" ")
    }
}

fn points(study: &Study) -> Vec<Point> {
    let (whole, estimate) = (distribution::counted(study), Estimate::of(study));
    let point = |(distance, count, _): distribution::Row| {
        let percent = number::percent(count, &whole);
        let figure = match &estimate {
            Some(estimate) => format!("about {percent} ({})", estimate.range(count)),
            None => percent,
        };
        Point {
            distance: number::float(distance),
            log_share: (!count.is_zero()).then(|| number::log10(count) - number::log10(&whole)),
            interval: estimate.as_ref().map(|estimate| estimate.interval(count)),
            tip: format!("{}, distance {}: {figure}", study.name, number::cost(distance)),
            percent: number::plain_percent(count, &whole),
        }
    };
    distribution::cumulative(&study.rows).map(point).collect()
}

fn caveats(analysis: &Analysis, study: &Study) -> Vec<String> {
    let mut caveats = Vec::new();
    if let Some(estimate) = Estimate::of(study) {
        caveats.push(format!("An estimate from {}", estimate.sample()));
        if let Some(Interval { low, high }) = estimate.mean_interval() {
            caveats.push(format!("The mean's 95% interval is {low:.3} to {high:.3}"));
        }
    } else if !study.complete
        && let Some((last, _, sum)) = distribution::cumulative(&study.rows).last()
    {
        let (last, share) = (number::cost(last), number::percent(&sum, &study.total));
        caveats
            .push(format!("Incomplete: counted to distance {last}, which is {share} of the cases"));
    }
    if !study.unsolvable.is_zero() {
        let share = number::percent(&study.unsolvable, &distribution::counted(study));
        let whole = if study.sample.is_some() { "sample" } else { "cases" };
        caveats.push(format!("The moves cannot solve {share} of the {whole}"));
    }
    if study.moves != analysis.moves {
        caveats.push(format!("Moves {}", study.moves.join(" ")));
    }
    caveats
}
