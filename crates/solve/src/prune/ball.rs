//! How slowly a pattern's ball grows from the goal.
//!
//! Two tables of one size can differ fivefold. If many short sequences give the same pattern, each
//! depth holds fewer patterns, and so the typical pattern lies deeper. That lead is made in the
//! first few steps and kept from then on, so the states near the goal are enough to measure it.

use std::cell::RefCell;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::pattern::{Colours, Pattern};
use crate::problem::{CubieIndex, Problem, sum};

/// The most states, and the most cubie indices in all of them.
const STATES: usize = 5000;
const CUBIES: usize = 1 << 18;

/// The states within a few steps of a goal.
pub(super) struct Ball<'a> {
    problem: &'a Problem,
    /// End to end, the nearest first.
    states: Vec<CubieIndex>,
    /// The key of each state's pattern, for the colourings that have been measured.
    keys: RefCell<FxHashMap<Colours, Rc<[u64]>>>,
}

impl<'a> Ball<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let (cubies, width) = (&problem.cubies, problem.cubies.width());
        let goal = problem.space.goals.iter().take(1);
        let mut states = goal.flat_map(|goal| cubies.state(goal)).collect_vec();
        let mut seen = FxHashSet::from_iter([problem.key(states.iter().copied())]);
        let (most, mut done) = (STATES.min(CUBIES / width), 0);
        // Part of a depth would favour the patterns that the first steps leave alone.
        while (1..=most * width).contains(&((states.len() - done) * problem.branching.max(1))) {
            let depth = states[done..].to_vec();
            done = states.len();
            for (state, step) in depth.chunks(width).cartesian_product(0..problem.steps.len()) {
                if seen.insert(problem.key(problem.then(state, step))) {
                    states.extend(problem.then(state, step));
                }
            }
            if seen.len() > most {
                break;
            }
        }
        Self { problem, states, keys: RefCell::default() }
    }

    /// For each state, the key of its pattern.
    pub fn keys(&self, Pattern { colours, .. }: &Pattern) -> Rc<[u64]> {
        let (mut known, cubies) = (self.keys.borrow_mut(), &self.problem.cubies);
        let seed = known.len() as u64;
        let keys = known.entry(colours.clone()).or_insert_with(|| {
            let terms = cubies.terms(colours, seed);
            self.states.chunks(cubies.width()).map(|it| sum(&terms, it.iter().copied())).collect()
        });
        keys.clone()
    }
}

/// The logarithm of how many of the `nearest` states share one pattern, from the [keys](Ball::keys) of its
/// three parts.
pub(super) fn lead([a, b, c]: [&[u64]; 3], nearest: usize) -> f64 {
    let keys = itertools::izip!(a, b, c).map(|(a, b, c)| a.wrapping_add(*b).wrapping_add(*c));
    let mut keys = keys.take(nearest).collect_vec();
    let states = keys.len();
    keys.sort_unstable();
    keys.dedup();
    (states.max(1) as f64 / keys.len().max(1) as f64).ln()
}
