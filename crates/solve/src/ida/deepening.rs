//! Iterative deepening for one position (Korf, 1985), on all threads.
//!
//! A long pass is split by its first few steps. Those *openings* under which the last pass found
//! the most nodes go first, since a solution is likelier there. If symmetries fix the position, one
//! opening of each class is enough.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};

use itertools::Itertools;
use puzzlec_base::error::Result;
use puzzlec_group::Perm;
use puzzlec_space::Resources;

use super::walk::Walker;
use crate::pass::{End, Findings, Found, Hit, Pass, Root, Visitor};
use crate::problem::CubieIndex;
use crate::problem::Problem;
use crate::problem::{Automaton, Word};
use crate::prune::Probe;

/// The most openings, and the look-ups that a pass must be expected to take for each.
const OPENINGS: usize = 50_000;
const WORK_FOR_AN_OPENING: f64 = 400.0;
/// Look-ups that a thread takes on at a time: a few milliseconds.
const SHARE: f64 = 1e5;

pub struct Deepening {
    state: Perm,
    cubies: Vec<CubieIndex>,
    /// The permutation of the steps by each symmetry that fixes the state, the identity left out.
    symmetries: Vec<Vec<usize>>,
    openings: Vec<Opening>,
    /// How many openings the next longer ones would be, before symmetry.
    finer: usize,
    /// The openings that a paused pass has been through.
    done: usize,
}

struct Opening {
    word: Word,
    cost: u32,
    after: u32,
    passed: AtomicU32,
}

impl Deepening {
    pub fn new(problem: &Problem, state: Perm) -> Self {
        let (cubies, symmetries) = (problem.cubies.state(&state), problem.symmetries_of(&state));
        let root =
            Opening { word: Word::new(), cost: 0, after: Automaton::START, passed: 0.into() };
        Self {
            state,
            cubies,
            symmetries,
            openings: vec![root],
            finer: problem.steps.len(),
            done: 0,
        }
    }

    pub fn state(&self) -> &Perm {
        &self.state
    }

    /// Makes one pass. Passes must come in order of cost, and one that pauses must come again next.
    pub fn run(
        &mut self,
        problem: &Problem,
        probes: &[Probe],
        pass: Pass,
        resources: Resources,
    ) -> Result<Found> {
        let mut done = std::mem::take(&mut self.done);
        if done == 0 {
            self.split(problem, pass);
        }
        let findings = Findings::new(pass, resources);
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
        let paused_at = AtomicUsize::new(usize::MAX);
        let search = |walker: &mut Walker, range: Range<usize>, done: usize| {
            let Some(most) = findings.most() else { return };
            let range = range.start.max(done)..range.end;
            if range.is_empty() {
                return;
            } else if findings.may_pause() {
                paused_at.fetch_min(range.start, Relaxed);
                return;
            }
            for Opening { word, cost, after, .. } in &self.openings[range.clone()] {
                let root = Root { left: most - cost, after: *after };
                walker.add_root(root, problem.then_all(&self.cubies, word));
            }
            let (symmetries, openings) = (&self.symmetries[..], &self.openings[range]);
            let mut collector =
                Collector { findings: &findings, problem, symmetries, openings, unchecked: 0 };
            let _ = walker.walk(most - pass.least, &mut collector);
            findings.count(collector.unchecked);
        };
        let count = self.openings.len();
        // One thread may find a solution while another pauses, and the pass then goes on.
        while done < count && findings.most().is_some() {
            resources.share(&mut walkers, count, share, |it, range| search(it, range, done))?;
            done = paused_at.swap(usize::MAX, Relaxed);
            if done < count && findings.may_pause() && !findings.is_stopped() {
                self.done = done;
                return Ok(Found { end: End::Paused, ..findings.finish(pass.least)? });
            }
        }
        self.openings.sort_by_cached_key(|opening| {
            let width = problem.automaton.width(opening.after) as u64;
            std::cmp::Reverse(64 * u64::from(opening.passed.swap(0, Relaxed)) / width.max(1))
        });
        findings.finish(pass.most + 1)
    }

    /// Makes the openings as long as the pass repays. They stay cheaper than any of its solutions.
    fn split(&mut self, problem: &Problem, pass: Pass) {
        let most = OPENINGS.min((pass.forecast / WORK_FOR_AN_OPENING) as usize);
        let fits =
            |length: usize| u64::from(problem.max_cost) * (length as u64) < u64::from(pass.least);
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

struct Collector<'a> {
    findings: &'a Findings<'a>,
    problem: &'a Problem,
    symmetries: &'a [Vec<usize>],
    openings: &'a [Opening],
    /// Look-ups since the clock was read.
    unchecked: u64,
}

impl Visitor for Collector<'_> {
    fn hit(&mut self, hit: Hit) -> ControlFlow<()> {
        let word = [&self.openings[hit.root].word, hit.word].concat();
        let cost = word.iter().map(|&step| self.problem.costs[step]).sum();
        debug_assert!(self.findings.covers(cost));
        self.findings.bound_by(cost, images(self.problem, self.symmetries, &word))
    }

    fn worked(&mut self, work: u64) -> ControlFlow<()> {
        self.unchecked += work;
        self.findings.check(&mut self.unchecked)
    }

    fn passed(&mut self, root: usize) {
        // One thread has each opening, so this needs no atomic addition.
        let passed = &self.openings[root].passed;
        passed.store(passed.load(Relaxed).saturating_add(1), Relaxed);
    }
}
