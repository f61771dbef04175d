//! Checks `expect` lines. Each is put as an ordinary question, which never sees the expected value.

use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::ToPrimitive;

use super::analysis::{Analysis, AnalyzeOptions, Reach};
use crate::diagnostic::Diagnostic;
use crate::error::Result;
use crate::progress::Progress;
use crate::puzzle::{Claim, Cost, Puzzle};

/// The study that every puzzle has.
const SOLVED: &str = "solved";

/// What an `expect` line states, or what was found in its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Figure {
    Count(BigUint),
    Distance(Cost),
    /// The first rows of a table.
    Counts(Vec<BigUint>),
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
        let ask = |metric: Option<&String>, moves: &Option<String>, reach| {
            let (metric, moves) = (metric.cloned(), moves.clone());
            self.analyze(&AnalyzeOptions { metric, moves, reach, ..options.clone() }, progress)
        };
        let sizes = || ask(None, &None, Reach::Depth(0.0));
        let (expected, found) = match claim {
            Claim::Positions(n) => (Figure::Count(n.clone()), Figure::Count(sizes()?.positions)),
            Claim::GroupOrder(n) => (Figure::Count(n.clone()), Figure::Count(sizes()?.group_order)),
            Claim::Order { sequence, order } => {
                (Figure::Count(order.clone()), Figure::Count(self.apply(sequence)?.order))
            }
            Claim::Counts { study, metric, moves, counts } => {
                self.require_study(study)?;
                let turns = self.turn_set(Some(metric), moves.as_deref())?.turns;
                let scale = turns.iter().fold(1, |scale, turn| turn.cost.denom().lcm(&scale));
                let count_to = |depth| ask(Some(metric), moves, Reach::Depth(depth));
                let found = first_counts(counts.len(), 1.0 / scale as f64, count_to)?;
                (Figure::Counts(counts.clone()), Figure::Counts(found))
            }
            Claim::GodsNumber { metric, moves, number } => {
                let analysis = ask(Some(metric), moves, Reach::Complete)?;
                (Figure::Distance(*number), Figure::Distance(analysis.studies[0].lower_bound))
            }
        };
        Ok(Comparison { expected, found })
    }

    /// Fails unless the puzzle has a study of this name.
    pub(crate) fn require_study(&self, name: &str) -> Result<()> {
        if name == SOLVED {
            return Ok(());
        }
        let unknown = Diagnostic::new(format!("{} has no study `{name}`", self.name));
        Err(unknown.hint(format!("its only study is `{SOLVED}`")).into())
    }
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
