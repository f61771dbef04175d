//! Guards: where a move may be made.

use itertools::Itertools;
use petgraph::algo::maximum_matching;
use petgraph::graph::UnGraph;
use puzzlec_group::{Perm, Point};
use rustc_hash::{FxHashMap, FxHashSet};

/// One branch of a guarded move: its permutation, in the positions that its guard allows.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Case {
    pub perm: Perm,
    pub guard: Guard,
}

impl Case {
    /// A case that always applies.
    pub fn unguarded(perm: Perm) -> Self {
        Self { guard: Guard::default(), perm }
    }

    /// The case that undoes this one, in just the positions that this one leads to.
    pub fn inverse(&self) -> Self {
        Self { guard: self.guard.carried_by(&self.perm), perm: self.perm.inverse() }
    }

    /// The same case, on a puzzle that has first been turned by `by`.
    pub fn conjugate(&self, by: &Perm) -> Self {
        Self { guard: self.guard.carried_by(by), perm: self.perm.conjugate(by) }
    }
}

/// A condition on a position: each of some places holds one of the stickers allowed there.
/// The empty guard always holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Guard(Vec<(Point, Vec<Point>)>);

impl Guard {
    pub fn new(demands: impl IntoIterator<Item = (Point, Vec<Point>)>) -> Self {
        let mut demands: Vec<_> = demands.into_iter().collect();
        demands.iter_mut().for_each(|(_, allowed)| allowed.sort_unstable());
        demands.sort_unstable();
        Self(demands)
    }

    /// Each place that the guard looks at, with the stickers that it allows there.
    pub fn demands(&self) -> &[(Point, Vec<Point>)] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the guard holds after `position` has been done to the solved puzzle.
    #[inline]
    pub fn allows(&self, position: &Perm) -> bool {
        self.0.iter().all(|(place, allowed)| {
            allowed.iter().any(|&sticker| position.images()[sticker as usize] == *place)
        })
    }

    pub fn carried_by(&self, perm: &Perm) -> Self {
        let carried = |place: Point| perm.images()[place as usize];
        Self::new(self.0.iter().map(|(place, allowed)| (carried(*place), allowed.clone())))
    }
}

impl Guard {
    /// The guard that holds where both do. `None` if no arrangement of the stickers meets it.
    pub fn and(&self, other: &Self) -> Option<Self> {
        if self.is_empty() || other.is_empty() {
            return Some(if self.is_empty() { other } else { self }.clone());
        }
        let clash = |(a, b): (&Demand, &Demand)| a.0 != b.0 && a.1.len() == 1 && a.1 == b.1;
        // Most pairs of cases want one piece in two places, which is quickly seen.
        if self.demands().iter().take(4).cartesian_product(other.demands()).any(clash) {
            return None;
        }
        Self::all([self.demands(), other.demands()].concat())
    }

    /// The guard with all these demands, of which several may be about one place. `None` if no
    /// arrangement of the stickers meets it.
    pub fn all(demands: Vec<Demand>) -> Option<Self> {
        let mut all = Self::new(demands);
        all.0.dedup_by(|(place, more), (same, allowed)| {
            let is_same = place == same;
            if is_same {
                allowed.retain(|sticker| more.binary_search(sticker).is_ok());
            }
            is_same
        });
        all.is_possible().then_some(all)
    }

    /// Whether each place can be given a sticker of its own. One that allows as many stickers as
    /// there are places can always be served last.
    fn is_possible(&self) -> bool {
        let tight = self.0.iter().map(|(_, allowed)| allowed).filter(|it| it.len() < self.0.len());
        // Giving each the first that is left nearly always works.
        let mut taken = FxHashSet::default();
        if tight.clone().all(|allowed| allowed.iter().any(|&sticker| taken.insert(sticker))) {
            return true;
        }
        let (mut graph, mut nodes) = (UnGraph::<(), ()>::default(), FxHashMap::default());
        for allowed in tight.clone() {
            let place = graph.add_node(());
            for sticker in allowed {
                let sticker = *nodes.entry(sticker).or_insert_with(|| graph.add_node(()));
                graph.add_edge(place, sticker, ());
            }
        }
        maximum_matching(&graph).len() == tight.count()
    }
}

type Demand = (Point, Vec<Point>);
