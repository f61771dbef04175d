//! Solving positions: from what is asked to the searches that answer it.

mod atlas;
mod chase;
mod course;
mod descent;
mod flights;
mod guarded;
mod hunt;
mod job;
mod ladder;
mod last_resort;
mod methods;
mod niss;
mod referee;
mod request;
mod scene;
mod scribe;

pub(crate) use request::{Detour, Effort, Listing, Means, Outcome, Solution, Stage, Task};

use std::ops::ControlFlow;
use std::time::Duration;

use self::flights::GroupSolver;
use self::guarded::GuardedSolver;
use self::ladder::Workshop;
use super::machine;
use super::setting::Setting;
use crate::error::Result;
use crate::progress::Progress;
use crate::puzzle::{Frame, Puzzle, TurnSet};
use crate::search::Resources;
use crate::simd::Simd;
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
        let workshop = Workshop {
            resources: Resources { memory, simd: Simd::detect(), progress },
            store: means.cache.map(Store::new),
            prepare: means.prepare,
            repeatable: means.repeatable,
            warned: false.into(),
        };
        // A method's phases can bring in moves that the question leaves out.
        Ok(if turns.is_guarded() || puzzle.is_guarded() && !puzzle.methods.is_empty() {
            Self::Guarded(Box::new(GuardedSolver::new(setting, turns, workshop)?))
        } else {
            Self::Group(Box::new(GroupSolver::new(setting, (turns, !means.no_symmetry), workshop)?))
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
        let (workshop, stocking, working) = match self {
            Self::Group(solver) => (&solver.workshop, solver.stocking, solver.working),
            Self::Guarded(solver) => (&solver.workshop, solver.stocking, solver.working),
        };
        if workshop.prepare || working >= Duration::from_secs(1) {
            let [search, tables] =
                [working.saturating_sub(stocking), stocking].map(|time| time.as_secs_f64());
            let note = format!("Searching took {search:.3} s, and tables {tables:.3} s.");
            workshop.resources.progress.note(&note);
        }
    }
}
