//! Solving positions: from what is asked to the searches that answer it.
//!
//! There are two solvers. Both take a [`request`], get their tables from a [`table_source`], keep to
//! the rules of a [`listing`], and replay each solution against a [`goal_test`].
//!
//! The one for turns with guards is in [`guarded`]. The other is in [`group`], and the rest of this
//! folder is its parts. [`targets`] puts a position on a problem. A [`job`] then shares its work
//! between the [`optimal`] search and the [`multiphase`] one, which follows one of the [`methods`],
//! and falls back on the [`last_resort`]. The [`turn_writer`] spells what is found.

mod context;
mod goal_test;
mod group;
mod guarded;
mod handover;
mod job;
mod last_resort;
mod listing;
mod methods;
mod multiphase;
mod niss;
mod optimal;
mod phases;
mod request;
mod subgroup_chain;
mod table_source;
mod tables;
mod targets;
mod trail;
mod turn_writer;

pub(crate) use request::{Detour, Effort, Listing, Means, Outcome, Solution, Stage, Task};

use std::ops::ControlFlow;
use std::time::Duration;

use self::group::GroupSolver;
use self::guarded::GuardedSolver;
use self::table_source::TableSource;
use super::machine;
use super::setting::Setting;
use crate::error::Result;
use crate::progress::Progress;
use crate::puzzle::{Frame, Puzzle, TurnSet};
use crate::search::Resources;
use crate::store::Store;

/// The most memory that tables take unless the caller allows more.
const DEFAULT_MEMORY: u64 = 3 << 30;

/// Solves positions of one puzzle with one set of turns, and keeps its tables between them. It runs
/// on the current pool of threads.
pub(crate) enum Solver<'a> {
    Group(Box<GroupSolver<'a>>),
    Guarded(Box<GuardedSolver<'a>>),
}

impl<'a> Solver<'a> {
    pub fn new(
        (puzzle, frame, turns): (&'a Puzzle, &'a Frame, &'a TurnSet),
        means: Means,
        progress: &'a dyn Progress,
    ) -> Result<Self> {
        let memory = means.memory.unwrap_or_else(|| machine::safe_memory().min(DEFAULT_MEMORY));
        let setting = Setting::new(puzzle, frame, memory.max(64 << 20));
        let source = TableSource {
            resources: Resources::new(memory, progress),
            store: means.cache.map(Store::new),
            prepare: means.prepare,
            repeatable: means.repeatable,
            warned: false.into(),
        };
        // A method's phases can bring in moves that the question leaves out.
        Ok(if turns.is_guarded() || puzzle.is_guarded() && !puzzle.methods.is_empty() {
            Self::Guarded(Box::new(GuardedSolver::new(setting, turns, source)?))
        } else {
            Self::Group(Box::new(GroupSolver::new(setting, (turns, !means.no_symmetry), source)?))
        })
    }

    /// Hands each task's index and outcome to `answer`, in order and as soon as it is known.
    pub fn solve(
        &mut self,
        tasks: &[Task],
        effort: &Effort<'a>,
        answer: &mut dyn FnMut(usize, Result<Outcome>) -> ControlFlow<()>,
    ) -> Result<()> {
        match self {
            Self::Group(solver) => solver.solve(tasks, effort, answer),
            Self::Guarded(solver) => solver.solve(tasks, effort, answer),
        }
    }

    /// Says how the time was spent, if there was much of it or the tables were asked for.
    pub fn note_times(&self) {
        let (source, table_time, total_time) = match self {
            Self::Group(solver) => (&solver.source, solver.table_time, solver.total_time),
            Self::Guarded(solver) => (&solver.source, solver.table_time, solver.total_time),
        };
        if source.prepare || total_time >= Duration::from_secs(1) {
            let [search, tables] =
                [total_time.saturating_sub(table_time), table_time].map(|time| time.as_secs_f64());
            let note = format!("Searching took {search:.3} s, and tables {tables:.3} s.");
            source.resources.progress.note(&note);
        }
    }
}
