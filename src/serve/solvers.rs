//! Solvers that wait for their next position with their tables in memory.
//!
//! A solver borrows its puzzle, so each lives on a thread of its own, where it takes the positions
//! that it is sent for one long batch.

use std::ops::ControlFlow;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError, RwLock};
use std::thread;

use super::jobs::Job;
use super::lock;
use super::puzzles::Loaded;
use crate::error::Error;
use crate::plan::{Answer, Entry, Refusal, SolveOptions};
use crate::progress::Progress;

/// Each may hold as much memory as one job.
const MOST_IDLE: usize = 2;

/// Those that are idle, the most lately used last.
#[derive(Default)]
pub(super) struct Solvers(Mutex<Vec<Solver>>);

/// Dropping it ends its thread.
struct Solver {
    loaded: Arc<Loaded>,
    options: SolveOptions,
    relay: Arc<Relay>,
    entries: Sender<Entry>,
    answers: Receiver<Result<Answer, Refusal>>,
}

/// Hands a solver's progress to the job that it is working for.
struct Relay(RwLock<Arc<Job>>);

impl Relay {
    fn with<T>(&self, action: impl FnOnce(&Job) -> T) -> T {
        action(&self.0.read().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Progress for Relay {
    fn stage(&self, name: &str, steps: u64) {
        self.with(|job| job.stage(name, steps));
    }

    fn advance(&self, steps: u64) {
        self.with(|job| job.advance(steps));
    }

    fn cancelled(&self) -> bool {
        self.with(Job::cancelled)
    }
}

impl Solvers {
    /// Lets idle solvers go, the least lately used first, until at most `kept` are left.
    pub fn shed(&self, kept: usize) {
        let mut idle = lock(&self.0);
        let surplus = idle.len().saturating_sub(kept);
        idle.drain(..surplus);
    }

    pub fn solve(
        &self,
        (loaded, options): (&Arc<Loaded>, SolveOptions),
        entry: Entry,
        job: &Arc<Job>,
    ) -> Result<Answer, Refusal> {
        let fits = |solver: &mut Solver| {
            Arc::ptr_eq(&solver.loaded, loaded)
                && (solver.options.optimal, &solver.options.metric)
                    == (options.optimal, &options.metric)
        };
        let warm = lock(&self.0).extract_if(.., fits).next();
        let solver = warm.unwrap_or_else(|| Solver::new(loaded.clone(), options, job.clone()));
        *solver.relay.0.write().unwrap_or_else(PoisonError::into_inner) = job.clone();
        // A solver that could not start has stopped listening, and its answer says why.
        let _ = solver.entries.send(entry);
        let answer =
            solver.answers.recv().map_err(|_| Error::internal("a solver has stopped"))??;
        lock(&self.0).push(solver);
        self.shed(MOST_IDLE);
        Ok(answer)
    }
}

impl Solver {
    fn new(loaded: Arc<Loaded>, options: SolveOptions, job: Arc<Job>) -> Self {
        let relay = Arc::new(Relay(RwLock::new(job)));
        let ((entries, inbox), (outbox, answers)) = (mpsc::channel(), mpsc::channel());
        let solver = Self {
            loaded: loaded.clone(),
            options: options.clone(),
            relay: relay.clone(),
            entries,
            answers,
        };
        thread::spawn(move || {
            let batches = inbox.into_iter().map(|entry| vec![entry]);
            let ended = loaded.puzzle.solve_each(batches, &options, &*relay, |_, answer| {
                outbox.send(answer).map_or(ControlFlow::Break(()), ControlFlow::Continue)
            });
            ended.or_else(|error| outbox.send(Err(error.into())))
        });
        solver
    }
}
