//! Solving positions where turns have guards.
//!
//! Positions are taken one at a time, and share their tables. A long pass of the optimal search, and
//! the making of a table, use all threads.

mod atlas;
mod hunt;
mod ladder;
mod scribe;
mod short;
#[cfg(test)]
mod tests;

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use self::atlas::{Atlas, Entry};
use self::hunt::Hunt;
use self::ladder::Site;
use self::scribe::{Replay, Scribe};
use self::short::Ending;
use super::DEFAULT_MEMORY;
use super::goal_test::GoalTest;
use super::request::{Effort, Listing, Outcome, Task};
use super::table_source::TableSource;
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::group::Perm;
use crate::plan::setting::Setting;
use crate::puzzle::{Condition, TurnSet};

/// Goals whose goal_tests are kept between positions.
const REFEREES: usize = 256;

pub(crate) struct GuardedSolver<'a> {
    setting: Setting<'a>,
    scribe: Scribe,
    atlas: Atlas,
    pub(super) source: TableSource<'a>,
    goal_tests: FxHashMap<Arc<[Condition]>, Arc<GoalTest>>,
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
        let scribe = Scribe::new(&setting, turns)?;
        Ok(Self {
            atlas: Atlas::new(setting.whole_question(&scribe.turns)),
            title: format!(
                "{}, {} <{}>",
                setting.puzzle.name,
                turns.metric,
                turns.listed.join(" ")
            ),
            memory: if source.repeatable { DEFAULT_MEMORY / 8 } else { source.resources.memory },
            goal_tests: FxHashMap::default(),
            table_time: Duration::ZERO,
            total_time: Duration::ZERO,
            setting,
            scribe,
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
            self.atlas.tidy();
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
        let (entries, goal_test) = self.enter(&task.position, &task.alternatives)?;
        if entries.is_empty() {
            return Ok(Outcome::Unreachable);
        }
        let (Effort::Optimal(Listing { max_length, time, .. })
        | Effort::Short { max_length, time, .. }) = effort;
        let deadline = time.and_then(|time| Instant::now().checked_add(time));
        let limits = (*max_length, self.scribe.unit);
        let hunt = &mut Hunt::new((&task.position, &goal_test), &entries, limits, deadline);
        if self.source.prepare {
            entries.iter().try_for_each(|entry| self.stock(hunt, entry, usize::MAX))?;
        }
        match effort {
            Effort::Optimal(Listing { count: Some(1), exhaustive: false, .. }) => {
                self.find_shortest(hunt, u64::MAX)?
            }
            Effort::Optimal(listing) => self.list(hunt, listing)?,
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
                    hunt,
                    method.or(declared).map(|own| (own, method.is_some())),
                    ending,
                )?
            }
        }
        Ok(hunt.outcome())
    }

    /// An entry for each alternative that can be reached, and the judge of them all.
    fn enter(
        &mut self,
        position: &Perm,
        goals: &Arc<[Condition]>,
    ) -> Result<(Vec<Entry>, Arc<GoalTest>)> {
        if !self.goal_tests.contains_key(goals) {
            if self.goal_tests.len() > REFEREES {
                self.goal_tests.clear();
            }
            self.goal_tests.insert(goals.clone(), Arc::new(GoalTest::new(&self.setting, goals)?));
        }
        let enter = |goal| self.atlas.enter((&self.setting, &self.scribe.free), position, goal);
        let entries = goals.iter().map(enter).flatten_ok().collect::<Result<_>>()?;
        Ok((entries, self.goal_tests[goals].clone()))
    }

    /// Gets the tables that a route has paid for, and at least so many rungs. The task's clock stops.
    fn stock(&mut self, hunt: &mut Hunt, entry: &Entry, rungs: usize) -> Result<()> {
        let (began, taken) = (Instant::now(), self.atlas.bytes());
        let (graph, route) = self.atlas.route(entry);
        let room = (self.memory + route.ladder.bounds.bytes()).saturating_sub(taken);
        let site = Site {
            graph,
            aim: &route.aim,
            pieces: self.setting.pieces(),
            room,
            title: &self.title,
        };
        route.ladder.climb(site, rungs, &self.source)?;
        let took = began.elapsed();
        self.table_time += took;
        hunt.deadline = hunt.deadline.map(|deadline| deadline + took);
        Ok(())
    }

    fn replay(&self, hunt: &Hunt, entry: &Entry, word: &[u32]) -> Result<Replay> {
        let graph = self.atlas.graph(entry);
        self.scribe
            .replay((hunt.position, hunt.goal_test), (graph, &graph.trail(&entry.spot, word)))
    }
}
