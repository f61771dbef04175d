//! Solving positions where turns have guards.
//!
//! Positions are taken one at a time, and share their tables. A long pass of the optimal search, and
//! the making of a table, use all threads.

mod optimal;
mod short;
mod tables;
mod targets;
#[cfg(test)]
mod tests;
mod turn_writer;

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;

use self::optimal::OptimalSearch;
use self::short::Ending;
use self::tables::Site;
use self::targets::{Start, Targets};
use self::turn_writer::{Replay, TurnWriter};
use super::DEFAULT_MEMORY;
use super::goal_test::{GoalTest, GoalTests};
use super::request::{Effort, Listing, Outcome, Task};
use super::table_source::TableSource;
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::group::Perm;
use crate::plan::setting::Setting;
use crate::puzzle::{Condition, TurnSet};

pub(crate) struct GuardedSolver<'a> {
    setting: Setting<'a>,
    writer: TurnWriter,
    targets: Targets,
    pub(super) source: TableSource<'a>,
    goal_tests: GoalTests,
    /// The bytes that its tables may take, and what they are called in the store.
    memory: u64,
    title: String,
    /// Time spent on tables, and in all.
    pub(super) table_time: Duration,
    pub(super) total_time: Duration,
}

impl<'a> GuardedSolver<'a> {
    pub(super) fn new(
        setting: Setting<'a>,
        turns: &TurnSet,
        source: TableSource<'a>,
    ) -> Result<Self> {
        let writer = TurnWriter::new(&setting, turns)?;
        Ok(Self {
            targets: Targets::new(setting.whole_question(&writer.turns)),
            title: format!(
                "{}, {} <{}>",
                setting.puzzle.name,
                turns.metric,
                turns.listed.join(" ")
            ),
            memory: if source.repeatable { DEFAULT_MEMORY / 8 } else { source.resources.memory },
            goal_tests: GoalTests::default(),
            table_time: Duration::ZERO,
            total_time: Duration::ZERO,
            setting,
            writer,
            source,
        })
    }

    pub(super) fn solve(
        &mut self,
        tasks: &[Task],
        effort: &Effort,
        answer: &mut dyn FnMut(usize, Result<Outcome>) -> ControlFlow<()>,
    ) -> Result<()> {
        if matches!(effort, Effort::Optimal(Listing { niss: true, .. })) {
            let mistake =
                Diagnostic::new("`--niss` cannot be used with moves that are blocked at times");
            return Err(mistake
                .hint("what is legal on the inverse need not be so on the scramble")
                .into());
        }
        for (at, task) in tasks.iter().enumerate() {
            self.targets.tidy();
            self.goal_tests.tidy();
            let began = Instant::now();
            let outcome = self.outcome(task, effort);
            self.total_time += began.elapsed();
            Error::unless_cancelled(self.source.resources.progress)?;
            if answer(at, outcome).is_break() {
                break;
            }
        }
        Ok(())
    }

    fn outcome(&mut self, task: &Task, effort: &Effort) -> Result<Outcome> {
        let (starts, goal_test) = self.enter(&task.position, &task.alternatives)?;
        if starts.is_empty() {
            return Ok(Outcome::Unreachable);
        }
        let (max_length, time) = (effort.max_length(), effort.time());
        let deadline = time.and_then(|time| Instant::now().checked_add(time));
        let limits = (max_length, self.writer.unit);
        let optimal =
            &mut OptimalSearch::new((&task.position, &goal_test), &starts, limits, deadline);
        if self.source.prepare {
            starts.iter().try_for_each(|start| self.grow_tables(optimal, start, usize::MAX))?;
        }
        match effort {
            Effort::Optimal(Listing { count: Some(1), exhaustive: false, .. }) => {
                self.find_shortest(optimal, u64::MAX)?
            }
            Effort::Optimal(listing) => self.list(optimal, listing)?,
            Effort::Short { method, .. } => {
                let declared = self.setting.puzzle.methods.first().filter(|method| {
                    let end = method.phases.last().map(|stop| self.setting.framed(stop));
                    end.as_slice() == &task.alternatives[..]
                });
                let ending = match (max_length, time) {
                    (Some(_), _) => Ending::Length,
                    (None, Some(_)) => Ending::Time,
                    (None, None) => Ending::Content,
                };
                self.find_short(
                    optimal,
                    method.or(declared).map(|own| (own, method.is_some())),
                    ending,
                )?
            }
        }
        Ok(optimal.outcome())
    }

    /// A start for each alternative that can be reached, and the judge of them all.
    fn enter(
        &mut self,
        position: &Perm,
        goals: &Arc<[Condition]>,
    ) -> Result<(Vec<Start>, Arc<GoalTest>)> {
        let goal_test = self.goal_tests.get(&self.setting, goals)?;
        let enter = |goal| self.targets.enter((&self.setting, &self.writer.free), position, goal);
        let starts = goals.iter().map(enter).flatten_ok().collect::<Result<_>>()?;
        Ok((starts, goal_test))
    }

    /// Gets the tables that a target has paid for, and at least so many tiers. The task's clock stops.
    fn grow_tables(
        &mut self,
        optimal: &mut OptimalSearch,
        start: &Start,
        tiers: usize,
    ) -> Result<()> {
        let (began, taken) = (Instant::now(), self.targets.bytes());
        let (graph, target) = self.targets.target(start);
        let room = (self.memory + target.tables.bounds.bytes()).saturating_sub(taken);
        let site = Site {
            graph,
            aim: &target.aim,
            pieces: self.setting.pieces(),
            room,
            title: &self.title,
        };
        target.tables.grow(site, tiers, &self.source)?;
        let took = began.elapsed();
        self.table_time += took;
        optimal.deadline = optimal.deadline.map(|deadline| deadline + took);
        Ok(())
    }

    fn replay(&self, optimal: &OptimalSearch, start: &Start, word: &[u32]) -> Result<Replay> {
        let graph = self.targets.graph(start);
        self.writer
            .replay((optimal.position, optimal.goal_test), (graph, &graph.trail(&start.spot, word)))
    }
}
