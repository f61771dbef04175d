//! IDA* on coordinates: listing solutions inside a guided table, where no state is ever built.
//!
//! Such a table has a cell for every state, and move tables that lead from cell to cell. So a node
//! is only a [`Cell`], and a child costs a few small reads and one large one. As in the general
//! walk, the children of many nodes are listed together, so that the large reads are prefetched.

use std::ops::ControlFlow;

use super::retain::retain;
use crate::pass::{Hit, Root, Visitor};
use crate::problem::Problem;
use crate::problem::Word;
use crate::prune::{Cell, Guide, Reader};

/// Children in a batch.
const BATCH: usize = 256;
/// Children that take as long as one look-up of the general walk.
const CHILDREN_IN_A_LOOK_UP: usize = 3;

#[derive(Clone, Copy)]
struct Node {
    cell: Cell,
    /// The cell's index in the table. Once that is read, the steps that are worth trying.
    next: u64,
    step: u32,
    /// The parent's index in the ply above. For a root, its own number.
    parent: u32,
    left: u32,
    after: u32,
}

/// The nodes of one batch, and how many of them have been expanded.
#[derive(Default)]
struct Ply {
    nodes: Vec<Node>,
    done: usize,
}

pub(super) struct GuidedWalk<'a> {
    problem: &'a Problem,
    reader: Reader<'a>,
    guide: &'a Guide,
    plies: Vec<Ply>,
    goals: Vec<Node>,
    word: Word,
}

impl<'a> GuidedWalk<'a> {
    /// A walk in the table of `reader`. `None` if that has no guide.
    pub fn new(problem: &'a Problem, reader: Reader<'a>) -> Option<Self> {
        let (guide, plies) = (reader.guide?, vec![Ply::default()]);
        Some(Self { problem, reader, guide, plies, goals: Vec::new(), word: Word::new() })
    }

    /// As [`Walker::walk`](super::Walker::walk). It adds its look-ups to `work`.
    #[inline(always)]
    pub fn walk(
        &mut self,
        roots: impl Iterator<Item = (Root, Cell)>,
        window: u32,
        leaves: bool,
        work: &mut u64,
        visitor: &mut dyn Visitor,
    ) -> ControlFlow<()> {
        let root = |((Root { left, after }, cell), parent)| Node {
            cell,
            next: self.reader.index.number(cell) as u64,
            step: 0,
            parent,
            left,
            after,
        };
        self.plies[0] = Ply { nodes: roots.zip(0..).map(root).collect(), done: 0 };
        let mut depth = 0;
        loop {
            let look_ups = (self.plies[depth].nodes.len() / CHILDREN_IN_A_LOOK_UP + 1) as u64;
            *work += look_ups;
            self.prune(depth, window, leaves && depth == 0);
            self.report(depth, visitor)?;
            visitor.worked(look_ups)?;
            let unfinished = |ply: &Ply| ply.done < ply.nodes.len();
            let Some(above) = self.plies[..=depth].iter().rposition(unfinished) else {
                return ControlFlow::Continue(());
            };
            depth = above + 1;
            self.expand(depth);
        }
    }

    /// Fills a ply with the children of the next nodes of the one above.
    #[inline(always)]
    fn expand(&mut self, depth: usize) {
        if self.plies.len() == depth {
            self.plies.push(Ply::default());
        }
        let (problem, reader, guide) = (self.problem, self.reader, self.guide);
        let (above, below) = self.plies.split_at_mut(depth);
        let (ply, mut children) = (&mut above[depth - 1], std::mem::take(&mut below[0].nodes));
        children.clear();
        while let Some(&node) = ply.nodes.get(ply.done).filter(|_| children.len() < BATCH) {
            let (mut steps, parent) = (node.next, ply.done as u32);
            ply.done += 1;
            while steps != 0 {
                let step = steps.trailing_zeros();
                steps &= steps - 1;
                let Some(left) = node.left.checked_sub(problem.costs[step as usize]) else {
                    continue;
                };
                let cell = guide.after(reader.index, node.cell, step as usize);
                let (number, after) =
                    (reader.index.number(cell), problem.automaton.next(node.after, step as usize));
                children.push(Node { cell, next: number as u64, step, parent, left, after });
            }
        }
        reader.prefetch(children.iter().map(|child| child.next as usize));
        below[0] = Ply { nodes: children, done: 0 };
    }

    /// Keeps the nodes of a new ply that can reach the goal, and sets apart those that end there.
    #[inline(always)]
    fn prune(&mut self, depth: usize, window: u32, leaves: bool) {
        let Self { problem, reader, guide, ref mut goals, ref mut plies, .. } = *self;
        retain(
            &mut plies[depth].nodes,
            #[inline(always)]
            |_, node| {
                node.next = reader.read(node.next as usize).into();
                reader.bound(node.next as u32) <= node.left
            },
        );
        goals.clear();
        retain(
            &mut plies[depth].nodes,
            #[inline(always)]
            |_, node| {
                let distance = reader.bound(node.next as u32);
                if distance == 0 && node.left <= window {
                    goals.push(*node);
                }
                let spare = 0u64.wrapping_sub(u64::from(distance < node.left));
                let steps = guide.closer(node.cell, node.next as u32) | spare;
                node.next = problem.automaton.allowed(node.after)[0] & steps;
                guide.prefetch(node.cell);
                (node.next != 0) & (leaves | (distance > 0))
            },
        );
    }

    fn report(&mut self, depth: usize, visitor: &mut dyn Visitor) -> ControlFlow<()> {
        self.word.resize(depth, 0);
        for goal in &self.goals {
            let mut node = goal;
            for (step, ply) in self.word.iter_mut().zip(&self.plies).rev() {
                (*step, node) = (node.step as usize, &ply.nodes[node.parent as usize]);
            }
            visitor.hit(Hit {
                root: node.parent as usize,
                word: &self.word,
                unspent: goal.left,
            })?;
        }
        ControlFlow::Continue(())
    }
}
