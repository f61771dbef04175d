//! One pass of iterative deepening along the arrows, on all threads.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};

use itertools::Itertools;

use super::Word;
use super::search::{Node, Nodes, Search};
use crate::error::{Error, Result};
use crate::search::ida::Pass;

/// Look-ups from which a pass is split into openings, and the openings for each thread.
const WORTH_SHARING: f64 = 5e4;
const OPENINGS: usize = 256;
/// Look-ups between two readings of the clock.
const BETWEEN_CHECKS: u64 = 4096;

pub(crate) struct Found {
    pub words: Vec<Word>,
    pub work: u64,
    /// Whether the pass ran to its end, or found all that it was asked for.
    pub complete: bool,
    /// If it ran to its end: no other solution costs less than this, but those below the pass.
    pub beyond: u32,
}

/// What the threads of a pass share.
struct Shared<'a> {
    search: &'a Search<'a>,
    pass: Pass,
    allowance: u64,
    /// It falls with each solution, where only the cheapest is wanted.
    most: AtomicU32,
    words: Mutex<Vec<Word>>,
    work: AtomicU64,
    beyond: AtomicU32,
    content: AtomicBool,
    stopped: AtomicBool,
}

impl Search<'_> {
    /// The solutions that cost from `least` to `most`, none of which goes on from the goal. If one is
    /// `enough`, it is the cheapest. The pass is given up after `allowance` look-ups.
    pub fn pass(&self, pass: Pass, allowance: u64) -> Result<Found> {
        let shared = Shared {
            search: self,
            pass,
            allowance,
            most: pass.most.into(),
            words: Mutex::default(),
            work: 0.into(),
            beyond: u32::MAX.into(),
            content: false.into(),
            stopped: false.into(),
        };
        let is_long = !pass.alone && pass.forecast >= WORTH_SHARING;
        let threads = if is_long { rayon::current_num_threads() } else { 1 };
        let openings = shared.openings(if is_long { OPENINGS * threads } else { 1 });
        let mut plies = (0..threads).map(|_| Vec::new()).collect_vec();
        self.resources.share(&mut plies, (openings.len(), 1), |plies, at| {
            shared.walk(&openings[at.start], plies)
        })?;
        Error::unless_cancelled(self.resources.progress)?;
        let Shared { words, work, beyond, content, stopped, .. } = shared;
        Ok(Found {
            words: words.into_inner().expect("no holder of the lock panics"),
            work: work.into_inner(),
            complete: content.into_inner() || !stopped.into_inner(),
            beyond: beyond.into_inner(),
        })
    }
}

impl Shared<'_> {
    /// About so many words, each with its node, that every solution not yet reported starts with.
    fn openings(&self, count: usize) -> VecDeque<(Word, Nodes)> {
        let (search, mut beyond) = (self.search, u32::MAX);
        let (mut openings, mut children) =
            (VecDeque::from([(Word::new(), search.root())]), Nodes::default());
        for _ in 1..count {
            let is_short = openings.len() < count;
            let Some((word, own)) = openings.pop_front_if(|_| is_short) else { break };
            let node = &own.nodes[0];
            if !self.reports(node, &word) {
                search.expand(
                    (node, search.values(&own, node)),
                    (self.pass.most, &mut beyond),
                    &mut children,
                );
                for child in &children.nodes {
                    let mut own = Nodes::default();
                    own.push(*child, search.values(&children, child));
                    openings.push_back(([&word[..], &[child.arrow]].concat(), own));
                }
            }
        }
        self.beyond.fetch_min(beyond, Relaxed);
        if count > 1 {
            let name = format!("depth {}", search.graph.unit * u64::from(self.pass.most));
            search.resources.progress.stage(&name, openings.len() as u64);
        }
        openings
    }

    /// Whether a node is at the goal. If so, its word is kept if the pass wants it.
    #[inline]
    fn reports(&self, node: &Node, word: &[u32]) -> bool {
        if node.bound > 0 || !self.search.is_goal(word) {
            return false;
        }
        let mut words = self.words.lock().expect("no holder of the lock panics");
        if (self.pass.least..=self.most.load(Relaxed)).contains(&node.cost) {
            let one_will_do = self.pass.enough == 1;
            if one_will_do {
                words.clear();
                self.most.store(node.cost.saturating_sub(1), Relaxed);
            }
            words.push(word.to_vec());
            if words.len() >= self.pass.enough && (!one_will_do || node.cost == self.pass.least) {
                self.content.store(true, Relaxed);
                self.stopped.store(true, Relaxed);
            }
        }
        true
    }

    /// Searches all below an opening, depth first.
    fn walk(&self, (opening, own): &(Word, Nodes), plies: &mut Vec<Nodes>) {
        let (search, mut word) = (self.search, opening.clone());
        let (mut depth, mut work, mut beyond) = (0, 0, u32::MAX);
        plies.resize_with(plies.len().max(2), Nodes::default);
        plies[0].clone_from(own);
        while !self.stopped.load(Relaxed) {
            let Some(node) = plies[depth].nodes.pop() else {
                let Some(above) = depth.checked_sub(1) else { break };
                depth = above;
                continue;
            };
            if depth > 0 {
                word.truncate(opening.len() + depth - 1);
                word.push(node.arrow);
            }
            if self.reports(&node, &word) {
                continue;
            }
            depth += 1;
            if plies.len() == depth {
                plies.push(Nodes::default());
            }
            let (above, below) = plies.split_at_mut(depth);
            let parent = (&node, search.values(&above[depth - 1], &node));
            work += search.expand(parent, (self.most.load(Relaxed), &mut beyond), &mut below[0]);
            if work >= BETWEEN_CHECKS {
                self.worked(std::mem::take(&mut work));
            }
        }
        self.work.fetch_add(work, Relaxed);
        self.beyond.fetch_min(beyond, Relaxed);
    }

    fn worked(&self, work: u64) {
        let is_spent = self.work.fetch_add(work, Relaxed) + work > self.allowance;
        if is_spent || self.search.resources.must_stop(self.pass.deadline) {
            self.stopped.store(true, Relaxed);
        }
    }
}
