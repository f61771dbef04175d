//! IDA* along the edges of a graph of shapes: one walk, and one pass on all threads.

use std::collections::VecDeque;
use std::ops::{ControlFlow, RangeInclusive};

use itertools::Itertools;
use puzzlec_base::error::Result;

use super::Word;
use super::search::{Node, Nodes, Search};
use crate::pass::{Findings, Found, Hit, Pass, Visitor};

/// Look-ups from which a pass is split into openings, and the openings for each thread.
const WORTH_SHARING: f64 = 5e4;
const OPENINGS: usize = 256;
/// Look-ups that are reported at a time.
const REPORTED: u64 = 256;

/// One thread's stack, and what its walks have learnt.
pub struct Stack {
    plies: Vec<Nodes>,
    /// Look-ups so far.
    pub work: u64,
    /// The least that a solution may cost through any node that has been cut off.
    beyond: u32,
}

impl Default for Stack {
    fn default() -> Self {
        Self { plies: vec![Nodes::default(); 2], work: 0, beyond: u32::MAX }
    }
}

/// A word, and the node that it leads to.
type Opening = (Word, Nodes);

impl Search<'_> {
    /// The solutions that cost from `least` to `most`, none of which goes on from the goal.
    pub fn pass(&self, pass: Pass) -> Result<Found> {
        let is_long = !pass.alone && pass.forecast >= WORTH_SHARING;
        let threads = if is_long { rayon::current_num_threads() } else { 1 };
        let mut stacks = (0..threads).map(|_| Stack::default()).collect_vec();
        let count = if is_long { OPENINGS * threads } else { 1 };
        let openings = self.openings(count, pass.most, &mut stacks[0].beyond);
        if is_long {
            let name = format!("depth {}", self.graph.unit * u64::from(pass.most));
            self.resources.progress.stage(&name, openings.len() as u64);
        }
        let findings = Findings::new(pass, self.resources);
        self.resources.share(&mut stacks, openings.len(), 1, |stack, at| {
            let Some(most) = findings.most() else { return };
            let mut collector = Collector { findings: &findings, most, unchecked: 0 };
            let _ = self.descend(&openings[at.start], 0, pass.least..=most, stack, &mut collector);
            findings.count(collector.unchecked);
        })?;
        findings.finish(stacks.iter().map(|stack| stack.beyond).fold(u32::MAX, u32::min))
    }

    /// Shows `visitor` each solution whose cost is among `costs`, as one of the `root`.
    pub fn walk(
        &self,
        root: usize,
        costs: RangeInclusive<u32>,
        stack: &mut Stack,
        visitor: &mut dyn Visitor,
    ) -> ControlFlow<()> {
        self.descend(&(Word::new(), self.root()), root, costs, stack, visitor)
    }

    /// About `count` openings, with one of which every solution starts.
    fn openings(&self, count: usize, most: u32, beyond: &mut u32) -> Vec<Opening> {
        let (mut open, mut ended) = (VecDeque::from([(Word::new(), self.root())]), Vec::new());
        let mut children = Nodes::default();
        for _ in 1..count {
            let is_short = open.len() < count;
            let Some((word, own)) = open.pop_front_if(|_| is_short) else { break };
            let node = own.nodes[0];
            if self.is_at_goal(&node, &word) {
                ended.push((word, own));
                continue;
            }
            self.expand(&node, self.values(&own, &node), most, beyond, &mut children);
            for child in &children.nodes {
                let mut own = Nodes::default();
                own.push(*child, self.values(&children, child));
                open.push_back(([&word[..], &[child.edge]].concat(), own));
            }
        }
        ended.into_iter().chain(open).collect()
    }

    #[inline]
    fn is_at_goal(&self, node: &Node, word: &[u32]) -> bool {
        node.bound == 0 && self.is_goal(word)
    }

    /// Searches all below an opening, depth first.
    fn descend(
        &self,
        (opening, own): &Opening,
        root: usize,
        costs: RangeInclusive<u32>,
        Stack { plies, work, beyond }: &mut Stack,
        visitor: &mut dyn Visitor,
    ) -> ControlFlow<()> {
        let (mut word, mut depth, mut reported, most) = (opening.clone(), 0, *work, *costs.end());
        plies[0].clone_from(own);
        loop {
            let Some(node) = plies[depth].nodes.pop() else {
                let Some(above) = depth.checked_sub(1) else { break };
                depth = above;
                continue;
            };
            if depth > 0 {
                word.truncate(opening.len() + depth - 1);
                word.push(node.edge);
            }
            if self.is_at_goal(&node, &word) {
                if costs.contains(&node.cost) {
                    let word = word.iter().map(|&edge| edge as usize).collect_vec();
                    visitor.hit(Hit { root, word: &word, unspent: most - node.cost })?;
                }
                continue;
            }
            depth += 1;
            if plies.len() == depth {
                plies.push(Nodes::default());
            }
            let (above, below) = plies.split_at_mut(depth);
            let values = self.values(&above[depth - 1], &node);
            *work += self.expand(&node, values, most, beyond, &mut below[0]);
            if *work - reported >= REPORTED {
                visitor.worked(*work - std::mem::replace(&mut reported, *work))?;
            }
        }
        visitor.worked(*work - reported + 1)
    }
}

struct Collector<'a> {
    findings: &'a Findings<'a>,
    most: u32,
    unchecked: u64,
}

impl Visitor for Collector<'_> {
    fn hit(&mut self, hit: Hit) -> ControlFlow<()> {
        self.findings.bound_by(self.most - hit.unspent, [hit.word.to_vec()])
    }

    fn worked(&mut self, work: u64) -> ControlFlow<()> {
        self.unchecked += work;
        self.findings.check(&mut self.unchecked)
    }
}
