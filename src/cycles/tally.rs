//! Summing an orbit's cycle types by the figures that expressions need of them.

use std::ops::ControlFlow::{Break, Continue};

use indexmap::IndexMap;
use num_bigint::BigUint;
use puzzlec_base::{Diagnostic, Error, ErrorKind, Progress, Result, Span};
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::limits;
use super::types::Types;
use crate::expr::{Evaluator, NodeId, Outcome, Program};

/// All that is remembered of some positions.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Row {
    /// The class of one orbit's invariants, or the path of several orbits'.
    pub class: usize,
    pub outcomes: Vec<Outcome>,
}

/// Rows and their counts, in the order in which they were first met.
pub(super) type Tally = IndexMap<Row, BigUint, FxBuildHasher>;

/// The figures that one study needs, and where that study is.
#[derive(Clone)]
pub(super) struct Probe<'a> {
    pub nodes: Vec<NodeId>,
    pub span: &'a Span,
}

impl Probe<'_> {
    /// Works out the figures for the evaluator's current position.
    #[inline]
    pub fn read(&self, evaluator: &mut Evaluator, class: usize, row: &mut Row) {
        row.class = class;
        row.outcomes.clear();
        row.outcomes.extend(self.nodes.iter().map(|&node| evaluator.outcome(node)));
    }

    /// Adds to the count of a row, and returns the row's index.
    #[inline]
    pub fn add(
        &self,
        tally: &mut Tally,
        row: &Row,
        count: &BigUint,
        of: &Program,
    ) -> Result<usize> {
        if let Some((index, _, sum)) = tally.get_full_mut(row) {
            *sum += count;
            return Ok(index);
        }
        let mut faults = row.outcomes.iter().filter_map(|outcome| outcome.as_ref().err());
        if let Some(fault) = faults.find(|fault| fault.is_runaway()) {
            return Err(fault.describe(of).into());
        }
        if tally.len() == limits::ROWS {
            return Err(self.too_varied(format!("{} different figures", limits::ROWS)));
        }
        Ok(tally.insert_full(row.clone(), count.clone()).0)
    }

    pub fn too_varied(&self, limit: String) -> Error {
        let mistake = Diagnostic::new("this tells too many kinds of position apart")
            .label(self.span, format!("it needs more than {limit}"))
            .hint("boil each orbit down to a few figures first, and then join those");
        Error::new(ErrorKind::TooLarge, mistake)
    }
}

impl Types<'_> {
    /// A tally for each probe, in one pass. It is the same on any number of threads.
    pub fn tally<'p>(
        &self,
        probes: &[Probe],
        program: &'p Program,
        progress: &dyn Progress,
    ) -> Result<Vec<Tally>> {
        let fresh = || Ok((Evaluator::new(program), vec![Tally::default(); probes.len()]));
        let work = |state: Result<(Evaluator<'p>, Vec<Tally>)>, job| {
            let (mut evaluator, mut tallies) = state?;
            self.tally_job(job, probes, program, &mut evaluator, &mut tallies, progress)?;
            Ok((evaluator, tallies))
        };
        let merge = |mut first: Vec<Tally>, second: Vec<Tally>| {
            for ((probe, sums), more) in probes.iter().zip(&mut first).zip(second) {
                more.iter().try_for_each(|(row, n)| probe.add(sums, row, n, program).map(drop))?;
            }
            Ok(first)
        };
        let shares = (0..self.jobs.len()).into_par_iter().fold(fresh, work);
        let shares = shares.map(|share| share.map(|(_, tallies)| tallies));
        shares.reduce_with(|first, second| merge(first?, second?)).expect("there is a job")
    }

    pub fn tally_job(
        &self,
        job: usize,
        probes: &[Probe],
        program: &Program,
        evaluator: &mut Evaluator,
        tallies: &mut [Tally],
        progress: &dyn Progress,
    ) -> Result<()> {
        Error::unless_cancelled(progress)?;
        let mut row = Row::default();
        let stopped = self.each(job, |leaf, class, shape| {
            evaluator.show(self.orbit, shape);
            for (probe, tally) in probes.iter().zip(&mut *tallies) {
                probe.read(evaluator, class, &mut row);
                if let Err(error) = probe.add(tally, &row, &leaf.count, program) {
                    return Break(error);
                }
            }
            Continue(())
        });
        progress.advance(1);
        stopped.break_value().map_or(Ok(()), Err)
    }
}
