//! Iterative deepening for one position (Korf, 1985), on all threads.
//!
//! A long pass is split by its first few steps. Those *openings* under which the last pass found
//! the most nodes go first, since a solution is likelier there. If symmetries fix the position, one
//! opening of each class is enough.

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use itertools::Itertools;

use super::automaton::{Automaton, Word};
use super::facts::Fact;
use super::problem::Problem;
use super::walk::{Hit, Root, Visitor, Walker};
use crate::error::{Error, Result};
use crate::group::Perm;
use crate::search::Resources;
use crate::search::prune::Probe;

/// The most openings, and the look-ups that a pass must be expected to take for each.
const OPENINGS: usize = 50_000;
const WORK_FOR_AN_OPENING: f64 = 6.0;
/// Look-ups that a thread takes on at a time: a few milliseconds.
const SHARE: f64 = 1e5;

pub(crate) struct Deepening {
    state: Perm,
    facts: Vec<Fact>,
    /// What each symmetry that fixes the state does to the steps, the identity left out.
    symmetries: Vec<Vec<usize>>,
    openings: Vec<Opening>,
    /// How many openings the next longer ones would be, before symmetry.
    finer: usize,
}

struct Opening {
    word: Word,
    cost: u32,
    after: u32,
    passed: AtomicU32,
}

/// One pass: the solutions that cost from `least` to `most`.
#[derive(Clone, Copy)]
pub(crate) struct Pass {
    pub least: u32,
    pub most: u32,
    /// The pass ends once it has found so many.
    pub enough: usize,
    /// The look-ups that it is expected to take.
    pub forecast: f64,
    pub deadline: Option<Instant>,
    /// Whether it runs on one thread, and so finds the same first solution in every run.
    pub alone: bool,
}

pub(crate) struct Found {
    /// Canonical words, each once.
    pub words: Vec<Word>,
    pub work: u64,
    /// Whether the pass ran to its end.
    pub complete: bool,
}

impl Deepening {
    pub fn new(problem: &Problem, state: Perm) -> Self {
        let (facts, symmetries) = (problem.facts.state(&state), problem.symmetries_of(&state));
        let root =
            Opening { word: Word::new(), cost: 0, after: Automaton::START, passed: 0.into() };
        Self { state, facts, symmetries, openings: vec![root], finer: problem.steps.len() }
    }

    pub fn state(&self) -> &Perm {
        &self.state
    }

    /// The least cost, from `least` up, that the probes leave possible.
    pub fn bound(&self, problem: &Problem, probes: &[Probe], least: u32) -> u32 {
        problem.possible_length(&self.state, Probe::best_bound(probes, &self.facts, least))
    }

    /// Passes must come in order of cost.
    pub fn run(
        &mut self,
        (problem, probes): (&Problem, &[Probe]),
        pass: Pass,
        resources: Resources,
    ) -> Result<Found> {
        self.split(problem, pass);
        let shared = Shared {
            problem,
            pass,
            resources,
            symmetries: &self.symmetries,
            words: Mutex::default(),
            work: 0.into(),
            stopped: false.into(),
        };
        let share = (SHARE * self.openings.len() as f64 / pass.forecast).clamp(1.0, OPENINGS as f64)
            as usize;
        let threads = if pass.alone { 1 } else { rayon::current_num_threads() }
            .min(self.openings.len().div_ceil(share));
        let mut walkers =
            (0..threads).map(|_| Walker::new(problem, probes, resources.simd)).collect_vec();
        if self.openings.len() > share {
            let name = format!("depth {}", problem.space.unit * u64::from(pass.most));
            resources.progress.stage(&name, self.openings.len() as u64);
        }
        resources.share(&mut walkers, (self.openings.len(), share), |walker, range| {
            if shared.stopped.load(Relaxed) {
                return;
            }
            for Opening { word, cost, after, .. } in &self.openings[range.clone()] {
                let root = Root { left: pass.most - cost, after: *after };
                walker.add_root(root, problem.then_all(&self.facts, word));
            }
            let mut collector =
                Collector { shared: &shared, openings: &self.openings[range], unchecked: 0 };
            if walker.walk(pass.most - pass.least, &mut collector).is_break() {
                shared.stopped.store(true, Relaxed);
            }
            shared.work.fetch_add(collector.unchecked, Relaxed);
        })?;
        Error::unless_cancelled(resources.progress)?;
        let words = shared.words.into_inner().expect("no holder of the lock panics");
        let result = Found {
            words: words.into_iter().collect(),
            work: shared.work.into_inner(),
            complete: !shared.stopped.into_inner(),
        };
        self.openings.sort_by_cached_key(|opening| {
            let width = problem.automaton.width(opening.after) as u64;
            std::cmp::Reverse(64 * u64::from(opening.passed.swap(0, Relaxed)) / width.max(1))
        });
        Ok(result)
    }

    /// Makes the openings as long as the pass repays. They stay cheaper than any of its solutions.
    fn split(&mut self, problem: &Problem, pass: Pass) {
        let most = OPENINGS.min((pass.forecast / WORK_FOR_AN_OPENING) as usize);
        let fits =
            |length: usize| u64::from(problem.dearest) * (length as u64) < u64::from(pass.least);
        let old = self.openings.first().map_or(0, |opening| opening.word.len());
        if self.finer > most || !fits(old + 1) {
            return;
        }
        let mut words = vec![(Word::new(), Automaton::START)];
        loop {
            self.finer = words.iter().map(|(_, after)| problem.automaton.width(*after)).sum();
            let length = words[0].0.len();
            // Where steps hardly branch, longer openings share out nothing more.
            if self.finer > most || !fits(length + 1) || self.finer <= words.len() {
                break;
            }
            let mut longer = Vec::with_capacity(self.finer);
            for (word, after) in &words {
                let next = problem.automaton.successors(*after);
                longer.extend(next.map(|(step, after)| ([&word[..], &[step]].concat(), after)));
            }
            words = longer;
        }
        let class = |(word, _): &(Word, u32)| images(problem, &self.symmetries, word).min();
        let words = if self.symmetries.is_empty() {
            words
        } else {
            words.into_iter().unique_by(class).collect()
        };
        let opening = |(word, after): (Word, u32)| Opening {
            cost: word.iter().map(|&step| problem.costs[step]).sum(),
            after: word
                .last()
                .filter(|_| !self.symmetries.is_empty())
                .map_or(after, |&last| problem.automaton.loosely_after(last)),
            passed: 0.into(),
            word,
        };
        self.openings = words.into_iter().map(opening).collect();
    }
}

/// The canonical forms of a word and of its images.
fn images(
    problem: &Problem,
    symmetries: &[Vec<usize>],
    word: &[usize],
) -> impl Iterator<Item = Word> {
    let images = symmetries.iter().map(|image| word.iter().map(|&step| image[step]).collect_vec());
    [word.to_vec()].into_iter().chain(images).filter_map(|word| problem.automaton.canonical(&word))
}

struct Shared<'a> {
    problem: &'a Problem,
    pass: Pass,
    resources: Resources<'a>,
    symmetries: &'a [Vec<usize>],
    words: Mutex<std::collections::BTreeSet<Word>>,
    work: AtomicU64,
    stopped: AtomicBool,
}

struct Collector<'a> {
    shared: &'a Shared<'a>,
    openings: &'a [Opening],
    /// Look-ups since the clock was read.
    unchecked: u64,
}

impl Visitor for Collector<'_> {
    fn hit(&mut self, hit: Hit) -> ControlFlow<()> {
        let Shared { problem, symmetries, words, pass, .. } = self.shared;
        let word = [&self.openings[hit.root].word, hit.word].concat();
        let mut words = words.lock().expect("no holder of the lock panics");
        words.extend(images(problem, symmetries, &word));
        if words.len() >= pass.enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn worked(&mut self, work: u64) -> ControlFlow<()> {
        const BETWEEN_CHECKS: u64 = 4096;
        self.unchecked += work;
        if self.unchecked < BETWEEN_CHECKS {
            return ControlFlow::Continue(());
        }
        let Shared { pass, resources, stopped, work, .. } = self.shared;
        work.fetch_add(std::mem::take(&mut self.unchecked), Relaxed);
        if stopped.load(Relaxed) || resources.must_stop(pass.deadline) {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }

    fn passed(&mut self, root: usize) {
        // One thread has each opening, so this needs no atomic addition.
        let passed = &self.openings[root].passed;
        passed.store(passed.load(Relaxed).saturating_add(1), Relaxed);
    }
}
