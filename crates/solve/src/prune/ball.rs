//! How slowly a pattern's ball grows from the goal.
//!
//! Two tables of one size can differ fivefold. If many short sequences give the same pattern, each
//! depth holds fewer patterns, and so the typical pattern lies deeper. That lead is made in the
//! first few steps and kept from then on, so the states near the goal are enough to measure it.

use itertools::Itertools;
use puzzlec_group::Point;
use rustc_hash::FxHashSet;

use crate::problem::{CubieIndex, Problem, sum};

/// The most states, and the most cubie indices in all of them.
const STATES: usize = 5000;
const CUBIES: usize = 1 << 18;

/// The states within a few steps of a goal.
pub(super) struct Ball<'a> {
    problem: &'a Problem,
    /// End to end, the nearest first.
    states: Vec<CubieIndex>,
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
        Self { problem, states }
    }

    /// The key of each state's pattern. Keys of different seeds add up to one of all their patterns.
    pub fn keys(&self, colours: &[Point], seed: u64) -> impl Iterator<Item = u64> {
        let cubies = &self.problem.cubies;
        let terms = cubies.terms(colours, seed);
        self.states.chunks(cubies.width()).map(move |state| sum(&terms, state.iter().copied()))
    }
}

/// The logarithm of how many states share one pattern, from their [keys](Ball::keys).
pub(super) fn lead(keys: impl Iterator<Item = u64>) -> f64 {
    let mut keys = keys.collect_vec();
    let states = keys.len();
    keys.sort_unstable();
    keys.dedup();
    (states.max(1) as f64 / keys.len().max(1) as f64).ln()
}
