//! Reading paths back from the goals of a beam search, the shortest first.
//!
//! Many paths reach one state of a phase, and each leaves the next phase another position. A
//! depth-first search from the goals lists them. Within the states that the beam has seen, their
//! layers are a perfect bound, so it hardly ever strays.

use itertools::Itertools;

use super::CoordinateSearcher;
use super::beam::{Explored, Starts};
use super::score::hash;

/// How much longer than the shortest the paths may be.
const SLACK: u32 = 4;
/// States that may be expanded for each path that is wanted.
const STATES_FOR_A_PATH: usize = 4;

/// A start, and the steps that take it to the stop.
pub(crate) struct Path {
    pub start: usize,
    pub word: Vec<u8>,
}

struct Listing<'a> {
    searcher: &'a CoordinateSearcher,
    explored: &'a Explored,
    starts: &'a Starts,
    paths: Vec<Path>,
    wanted: usize,
    expanded: usize,
    /// The steps from the state in hand to the goal, the last first.
    word: Vec<u8>,
}

impl CoordinateSearcher {
    /// About as many paths as are `wanted`, and the number of states that were expanded.
    pub(super) fn paths(
        &self,
        explored: &Explored,
        starts: &Starts,
        wanted: usize,
    ) -> (Vec<Path>, usize) {
        let (paths, word, expanded) = Default::default();
        let mut listing =
            Listing { searcher: self, explored, starts, paths, wanted, expanded, word };
        let totals = explored.goals.first().map_or(0..0, |goal| goal.0..goal.0 + SLACK + 1);
        for total in totals {
            for (_, goal) in explored.goals.iter().take_while(|goal| goal.0 <= total) {
                listing.visit(goal, hash(goal), total, 0);
            }
        }
        (listing.paths, listing.expanded)
    }
}

impl Listing<'_> {
    /// Lists the paths that are at `state` in this `layer`, and do not come by a `barred` step.
    fn visit(&mut self, state: &[u32], own: u64, layer: u32, mut barred: u128) {
        let Self { searcher, explored, wanted, .. } = *self;
        let is_spent = self.expanded > STATES_FOR_A_PATH * wanted && !self.paths.is_empty();
        if self.paths.len() >= wanted || is_spent {
            return;
        }
        for &start in explored.starts.get(&own).into_iter().flatten() {
            if self.starts.layers[start] == layer {
                self.paths.push(Path { start, word: self.word.iter().rev().copied().collect() });
            }
        }
        if layer <= explored.first {
            return;
        }
        let steps = searcher.steps.len();
        let mut rows = vec![0; (steps + 1) * state.len()];
        let (rows, before) = rows.split_at_mut(steps * state.len());
        let hashes = &mut [0; super::STEPS][..steps];
        searcher.successors(state, rows, hashes);
        self.expanded += 1;
        let values = |step: usize| rows[searcher.inverses[step]..].iter().step_by(steps).copied();
        // A path that ends with a move of the next phase is only a shorter one, gone on.
        if self.word.is_empty() {
            let stays = |&step: &usize| searcher.rate(&values(step).collect_vec(), &[])[0].1 == 0;
            barred = (0..steps).filter(stays).map(|step| 1 << step).sum();
        }
        for step in 0..steps {
            if barred >> step & 1 == 1 {
                continue;
            }
            let hash = hashes[searcher.inverses[step]];
            if explored.layers.get(&hash).is_some_and(|&first| first < layer) {
                before.iter_mut().zip(values(step)).for_each(|(to, value)| *to = value);
                self.word.push(step as u8);
                // Steps that commute come in the first order that the beam has seen: a sleep set.
                let asleep = searcher.merges[step] | barred & searcher.commutes[step];
                self.visit(before, hash, layer - 1, asleep);
                self.word.pop();
                barred |= 1 << step;
            }
        }
    }
}
