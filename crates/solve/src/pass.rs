//! One pass of iterative deepening: what either kernel is asked, and how it reports.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};

use puzzlec_base::Instant;
use puzzlec_base::error::{Error, Result};
use puzzlec_space::Resources;

use super::problem::Word;

/// One pass: the solutions that cost from `least` to `most`.
#[derive(Clone, Copy)]
pub struct Pass {
    pub least: u32,
    pub most: u32,
    /// The number of solutions at which the pass ends.
    pub enough: usize,
    /// Unless it lists, any one of the cheapest solutions will do. So once it has a solution, it may look
    /// only for cheaper ones.
    pub lists: bool,
    /// The look-ups that it is expected to take.
    pub forecast: f64,
    /// The look-ups after which it may pause, unless a solution bounds it. The same pass, asked for again, then goes on from there.
    pub pause: u64,
    pub deadline: Option<Instant>,
    /// Whether it runs on one thread, and so finds the same first solution in every run.
    pub alone: bool,
}

pub struct Found {
    /// Canonical words, each once.
    pub words: Vec<Word>,
    pub work: u64,
    pub end: End,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    /// It ran to its end. No solution that is costlier than the pass costs less than this.
    Complete(u32),
    Paused,
    /// It had enough solutions, or no more time.
    Stopped,
}

/// The start of a search, but for the state.
#[derive(Clone, Copy)]
pub struct Root {
    /// The cost that a solution may have.
    pub left: u32,
    /// A state of the automaton.
    pub after: u32,
}

/// A solution: its root, its steps, and the cost that it leaves unspent.
pub struct Hit<'a> {
    pub root: usize,
    pub word: &'a [usize],
    pub unspent: u32,
}

/// The receiver of a search's solutions and work.
pub trait Visitor {
    fn hit(&mut self, hit: Hit) -> ControlFlow<()>;

    /// Called after each batch, with the look-ups that it took.
    fn worked(&mut self, work: u64) -> ControlFlow<()>;

    /// A node under this root has passed every probe.
    fn passed(&mut self, _root: usize) {}
}

/// The solutions and work of all the threads of a pass.
pub struct Findings<'a> {
    pass: Pass,
    resources: Resources<'a>,
    words: Mutex<BTreeSet<Word>>,
    /// The least cost of a solution so far, unless the pass lists.
    cheapest: AtomicU32,
    work: AtomicU64,
    stopped: AtomicBool,
}

impl<'a> Findings<'a> {
    pub fn new(pass: Pass, resources: Resources<'a>) -> Self {
        let (words, work, stopped) = Default::default();
        Self { pass, resources, words, cheapest: u32::MAX.into(), work, stopped }
    }

    /// Whether the pass is for solutions of this cost.
    pub fn covers(&self, cost: u32) -> bool {
        (self.pass.least..=self.pass.most).contains(&cost)
    }

    /// The greatest cost that is still wanted. `None` if there is no more to search.
    pub fn most(&self) -> Option<u32> {
        let most = self.cheapest.load(Relaxed).checked_sub(1)?.min(self.pass.most);
        (most >= self.pass.least && !self.is_stopped()).then_some(most)
    }

    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Relaxed)
    }

    pub fn may_pause(&self) -> bool {
        self.work.load(Relaxed) >= self.pass.pause && self.cheapest.load(Relaxed) == u32::MAX
    }

    pub fn add(&self, found: impl IntoIterator<Item = Word>) -> ControlFlow<()> {
        let mut words = self.words.lock().expect("no holder of the lock panics");
        words.extend(found);
        self.stop_if(words.len() >= self.pass.enough)
    }

    /// As [`add`](Self::add), for solutions of this `cost`, which bounds the rest of the pass.
    pub fn bound_by(&self, cost: u32, found: impl IntoIterator<Item = Word>) -> ControlFlow<()> {
        if !self.pass.lists {
            self.cheapest.fetch_min(cost, Relaxed);
        }
        self.add(found)?;
        self.stop_if(self.is_settled())
    }

    /// Whether it has a solution that nothing in the pass could beat.
    fn is_settled(&self) -> bool {
        self.cheapest.load(Relaxed) <= self.pass.least
    }

    /// Takes a thread's `unchecked` look-ups once there are enough to be worth reading the clock.
    pub fn check(&self, unchecked: &mut u64) -> ControlFlow<()> {
        const BETWEEN_CHECKS: u64 = 4096;
        if *unchecked < BETWEEN_CHECKS {
            return ControlFlow::Continue(());
        }
        self.count(std::mem::take(unchecked));
        self.stop_if(self.is_stopped() || self.resources.must_stop(self.pass.deadline))
    }

    pub fn count(&self, work: u64) {
        self.work.fetch_add(work, Relaxed);
    }

    fn stop_if(&self, stop: bool) -> ControlFlow<()> {
        if !stop {
            return ControlFlow::Continue(());
        }
        self.stopped.store(true, Relaxed);
        ControlFlow::Break(())
    }

    pub fn finish(self, beyond: u32) -> Result<Found> {
        Error::unless_cancelled(self.resources.progress)?;
        let is_cut_short = self.is_stopped() && !self.is_settled();
        let (end, work) = (
            if is_cut_short { End::Stopped } else { End::Complete(beyond) },
            self.work.into_inner(),
        );
        let words = self.words.into_inner().expect("no holder of the lock panics");
        Ok(Found { words: words.into_iter().collect(), work, end })
    }
}
