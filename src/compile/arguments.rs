//! Reading what a caller writes about a compiled puzzle: a metric, a list of moves, a sequence.
//! Each is a source of its own, so that a mistake in it is shown in place.

use itertools::Itertools;

use super::metrics;
use super::moves::check_work;
use super::notation::Notation;
use crate::diagnostic::{Mistakes, Source};
use crate::error::Result;
use crate::puzzle::{Puzzle, Sequence, TurnSet};
use crate::syntax::{parse_list, parse_sequence};

impl Puzzle {
    /// The turns of a metric (the first by default), over its own moves or over the list `moves`,
    /// written as on the command line: `U,R,F2`.
    pub(crate) fn turn_set(&self, metric: Option<&str>, moves: Option<&str>) -> Result<TurnSet> {
        let mut mistakes = Mistakes::default();
        let names = self.metrics.iter().map(|metric| metric.name.as_str()).collect_vec();
        let index = match metric {
            Some(name) => {
                mistakes.keep(metrics::find(&Source::new("--metric", name).whole(), &names))
            }
            None => Some(0),
        };
        let listed = moves.and_then(|text| {
            let words = mistakes.keep(parse_list(&Source::new("--moves", text)))?;
            Notation::of(&self.moves).list(&words, &mut mistakes)
        });
        let metric = &self.metrics[mistakes.finish(index)?];
        Ok(self.price(metric, listed.as_ref().unwrap_or(&metric.listed))?)
    }

    /// A sequence as a person would type or paste it.
    pub(crate) fn read_sequence(&self, text: &str) -> Result<Sequence> {
        let written = parse_sequence(&Source::new("sequence", text))?;
        let mut mistakes = Mistakes::default();
        let sequence = Notation::of(&self.moves).proper_sequence(&written, &mut mistakes);
        let sequence = mistakes.finish(sequence)?;
        check_work(sequence.products(), self.colours.len(), &written.span.part(0..0))?;
        Ok(sequence)
    }
}
