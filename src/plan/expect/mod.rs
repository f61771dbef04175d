//! Checks `expect` lines. Each is put as an ordinary question, which never sees the expected value.

mod values;

use std::sync::Arc;

use num_bigint::BigUint;
use num_traits::{ToPrimitive, Zero};
use puzzlec_base::{Diagnostic, Progress, Result};

use super::analysis::{Analysis, AnalyzeOptions, Reach};
use crate::expr::{Number, Value};
use crate::puzzle::{Claim, Cost, Puzzle, Run, SOLVED, Table, Turn};

/// What an `expect` line states, or what was found in its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Figure {
    Count(BigUint),
    Distance(Cost),
    /// The first rows of a table.
    Counts(Vec<BigUint>),
    /// A number, with the decimal places that it is rounded to, unless it is exact.
    Number(Number, Option<usize>),
    /// Some values of a study, with their counts.
    Values(Vec<(Value, BigUint)>),
}

#[derive(Clone, Debug)]
pub(crate) struct Comparison {
    pub expected: Figure,
    pub found: Figure,
}

impl Puzzle {
    /// Works out the figure that a claim states. Only the resources of `options` are used.
    pub(crate) fn compare(
        &self,
        claim: &Claim,
        options: &AnalyzeOptions,
        progress: &dyn Progress,
    ) -> Result<Comparison> {
        let ask = |run: Option<&Run>, reach| {
            let question = AnalyzeOptions {
                studies: vec![run.map_or(SOLVED, |run| &run.study).to_owned()],
                metric: run.map(|run| run.metric.clone()),
                moves: run.and_then(|run| run.moves.clone()),
                reach,
                threads: options.threads,
                memory: options.memory,
                no_symmetry: options.no_symmetry,
                ..AnalyzeOptions::default()
            };
            self.analyze(&question, progress)
        };
        let sizes = |run| ask(run, Reach::Depth(0.0));
        let known = |size: BigUint| match size.is_zero() && self.given.is_some() {
            true => Err(Diagnostic::new("this size is not given, or has over 10,000 digits")),
            false => Ok(Figure::Count(size)),
        };
        let (expected, found) = match claim {
            Claim::Value(run, claim) => return self.compare_value(run, claim, options, progress),
            Claim::Positions(n) => (Figure::Count(n.clone()), known(sizes(None)?.positions)?),
            Claim::GroupOrder(n) => (Figure::Count(n.clone()), known(sizes(None)?.group_order)?),
            Claim::Order { sequence, order } => {
                let blocked = || Diagnostic::new("this sequence is blocked when it is repeated");
                self.play(sequence)?;
                let found = self.order_of(sequence).ok_or_else(blocked)?;
                (Figure::Count(order.clone()), Figure::Count(found))
            }
            Claim::Cases(run, cases) => {
                let found = if self.needs_table(run) {
                    table(run, ask)?.cases.clone()
                } else {
                    sizes(Some(run))?.studies.swap_remove(0).total
                };
                (Figure::Count(cases.clone()), known(found)?)
            }
            Claim::Counts(run, counts) => {
                let found = if self.needs_table(run) {
                    table(run, ask)?.counts.iter().take(counts.len()).cloned().collect()
                } else {
                    let turns = self.turn_set(Some(&run.metric), run.moves.as_deref())?.turns;
                    let scale = Turn::denominator(&turns);
                    let count_to = |depth| ask(Some(run), Reach::Depth(depth));
                    first_counts(counts.len(), 1.0 / scale as f64, count_to)?
                };
                (Figure::Counts(counts.clone()), Figure::Counts(found))
            }
            Claim::CountingBound(run, bound) => {
                let found = sizes(Some(run))?.studies[0].lower_bound;
                (Figure::Distance(*bound), Figure::Distance(found))
            }
            Claim::GodsNumber(run, number) => {
                (Figure::Distance(*number), Figure::Distance(table(run, ask)?.gods_number))
            }
        };
        Ok(Comparison { expected, found })
    }

    /// Whether some line needs `run` counted to the end. The first rows of `solved` do not, since
    /// its end is so often out of reach.
    fn needs_table(&self, run: &Arc<Run>) -> bool {
        self.expectations.iter().any(|line| match &line.claim {
            Claim::Counts(other, _) => Arc::ptr_eq(run, other) && run.study != SOLVED,
            Claim::GodsNumber(other, _) => Arc::ptr_eq(run, other),
            _ => false,
        })
    }
}

/// The whole table of `run`, counted by the first line that asks for it.
fn table(run: &Run, ask: impl Fn(Option<&Run>, Reach) -> Result<Analysis>) -> Result<&Table> {
    if let Some(table) = run.table.get() {
        return Ok(table);
    }
    let study = ask(Some(run), Reach::Complete)?.studies.swap_remove(0);
    let table =
        Table { counts: study.counts(), gods_number: study.lower_bound, cases: study.total };
    Ok(run.table.get_or_init(|| table))
}

/// The first `wanted` rows of a table whose distances are multiples of `unit`, or all if it has
/// fewer. Fractional costs can skip multiples, so the depth of the last row is approached from below.
fn first_counts(
    wanted: usize,
    unit: f64,
    count_to: impl Fn(f64) -> Result<Analysis>,
) -> Result<Vec<BigUint>> {
    // Halfway between two multiples, where no rounding can drop a row.
    let mut depth = (wanted.max(1) as f64 - 0.5) * unit;
    loop {
        let study = count_to(depth)?.studies.swap_remove(0);
        match study.next.as_ref().and_then(|(next, _)| next.to_f64()) {
            Some(next) if study.rows.len() < wanted => {
                depth = next.max(depth) + ((wanted - study.rows.len()) as f64 - 0.5) * unit;
            }
            _ => return Ok(study.counts().into_iter().take(wanted).collect()),
        }
    }
}
