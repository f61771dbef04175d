//! The order in which each child is looked up in the views of a large table.
//!
//! Every look-up there misses the cache, so a child should fail its first. What the parent read
//! says which view is likeliest to cut it off. A step changes a bound on its own side by little, so
//! a view in which the parent had nothing to spare comes first, and one with room to spare comes
//! late. A view of the other side gives a new bound altogether, unless the step is idle there: that
//! one can only say what it said of the parent, and comes last.

use crate::problem::Problem;
use crate::prune::Probe;

/// A set of views.
pub(super) type Views = u8;

/// The views that a child has yet to be looked up in: four sets, the likeliest in the lowest bits.
#[derive(Clone, Copy)]
pub(super) struct Queue(u32);

impl Queue {
    #[inline(always)]
    pub fn first(self) -> usize {
        (self.0.trailing_zeros() % Views::BITS) as usize
    }

    #[inline(always)]
    pub fn pop(&mut self) {
        self.0 &= self.0.wrapping_sub(1);
    }
}

pub(super) struct Ranking {
    /// How many probes it orders. They are the first ones.
    pub views: usize,
    /// For each move: the views of its own side, the other ones, and those where it is idle.
    moves: Vec<[Views; 3]>,
}

impl Ranking {
    pub fn new(problem: &Problem, probes: &[Probe]) -> Self {
        let views = probes.iter().take_while(|probe| probe.shares_large_table(&probes[0])).count();
        let views = if views > Views::BITS as usize { 0 } else { views };
        let set = |has: &dyn Fn(&Probe) -> bool| -> Views {
            probes[..views].iter().zip(0..).map(|(probe, at)| Views::from(has(probe)) << at).sum()
        };
        let sets = |move_index: usize| {
            let Some((end, step)) = problem.step_of(move_index) else {
                return [0, set(&|_| true), 0];
            };
            let own = set(&|probe| probe.side == [1, -1][end]);
            let idle = set(&|probe| step < 64 && probe.closes[end] >> step & 1 == 1);
            [own, set(&|_| true) & !own & !idle, idle]
        };
        Self { views, moves: (0..problem.moves).map(sets).collect() }
    }

    /// The queue of a child, whose parent had nothing to spare in the `tight` views.
    #[inline(always)]
    pub fn queue(&self, move_index: usize, tight: Views) -> Queue {
        let [own, other, idle] = self.moves[move_index];
        Queue(u32::from_le_bytes([own & tight, other, own & !tight, idle]))
    }
}
