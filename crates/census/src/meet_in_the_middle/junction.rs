//! Move pruning at the junction of two halves: which words need not follow which states.
//!
//! Most repeated products come from the two turns that meet where a state is joined to a word: they
//! cancel, merge or commute. A product is left out if those two can be done more cheaply, since it
//! then comes at a smaller distance too. It is also left out if they can be traded for two of the
//! same costs with an earlier first one. Of all ways to split a shortest path, the one whose state
//! can end in the earliest step passes both tests, so no state is lost.
//!
//! Sets of steps are bit masks. Steps past the 48th are in no set, and rule nothing out.

use itertools::iproduct;
use puzzlec_group::Perm;
use puzzlec_space::Space;
use rustc_hash::FxHashMap;

pub(super) type Steps = u64;

/// The steps that a set can hold. The other bits of its word are left for a distance.
pub(super) const KNOWN: usize = 48;

/// The set of one step.
pub(super) fn only(step: usize) -> Steps {
    if step < KNOWN { 1 << step } else { 0 }
}

/// The steps that are not to come just after one.
#[derive(Clone, Copy, Default)]
struct Barred {
    cheaper: Steps,
    earlier: Steps,
}

/// The steps that are barred after each step.
pub(super) struct Junctions(Vec<Barred>);

impl Junctions {
    pub fn new(space: &Space) -> Self {
        // Under guards, two ways to do one thing need not both be open.
        let known = if space.is_guarded() { 0 } else { KNOWN };
        let steps = &space.steps[..space.steps.len().min(known)];
        let pairs = || iproduct!(steps.iter().enumerate(), steps.iter().enumerate());
        let mut cheapest = FxHashMap::from_iter([(Perm::identity(space.degree()), 0)]);
        let singles = steps.iter().map(|step| (step.case.perm.clone(), step.cost));
        let doubles =
            pairs().map(|((_, a), (_, b))| (a.case.perm.then(&b.case.perm), a.cost + b.cost));
        for (perm, cost) in singles.chain(doubles) {
            let least = cheapest.entry(perm).or_insert(cost);
            *least = cost.min(*least);
        }
        let (mut barred, mut earliest) =
            (vec![Barred::default(); steps.len()], FxHashMap::default());
        for ((first, a), (second, b)) in pairs() {
            let both = a.case.perm.then(&b.case.perm);
            if cheapest[&both] < a.cost + b.cost {
                barred[first].cheaper |= only(second);
            } else if *earliest.entry((both, a.cost)).or_insert(first) < first {
                barred[first].earlier |= only(second);
            }
        }
        Self(barred)
    }

    /// The steps with which no word may begin, after a state whose shortest paths can end in any of
    /// `lasts`.
    pub fn after(&self, lasts: Steps) -> Steps {
        let known = self.0.get(lasts.trailing_zeros() as usize);
        let (mut barred, mut left) = (known.map_or(0, |earliest| earliest.earlier), lasts);
        while let Some(last) = self.0.get(left.trailing_zeros() as usize) {
            (barred, left) = (barred | last.cheaper, left & (left - 1));
        }
        barred
    }
}
