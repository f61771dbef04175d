//! All that some moves reach from the solved puzzle.
//!
//! With guards there is no single group. A *shape* is what the guards can tell apart. The
//! sequences that return to the solved shape form a group, and everything reachable is one of its
//! members followed by a fixed path to a shape. Without guards there is just one shape.

use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use num_bigint::BigUint;
use petgraph::graph::DiGraph;
use rand::RngExt;
use rustc_hash::FxBuildHasher;

use super::marked_colours;
use super::obstacle::Obstacle;
use crate::group::{Budget, Group, Perm, Point, Random};
use crate::puzzle::Case;

pub(super) struct Reach {
    /// A colouring of the stickers that shows all that any guard asks.
    pub shape_colours: Vec<Point>,
    /// Each shape's pattern of those colours, with a path to it.
    shapes: IndexMap<Vec<Point>, Perm, FxBuildHasher>,
    /// The group of the solved shape.
    pub group: Group,
}

impl Reach {
    pub fn new(pieces: &[Range<usize>], cases: &[Case], budget: Budget) -> Result<Self, Obstacle> {
        let demands = cases.iter().flat_map(|case| case.guard.demands());
        let shape_colours = marked_colours(pieces, demands.map(|(_, allowed)| allowed));
        let degree = shape_colours.len();
        let mut shapes = IndexMap::from_iter([(shape_colours.clone(), Perm::identity(degree))]);
        let mut loops = IndexSet::<Perm, FxBuildHasher>::default();
        let mut arrows = Vec::new();
        let mut from = 0;
        while let Some(path) = shapes.get_index(from).map(|(_, path): (_, &Perm)| path.clone()) {
            for case in cases.iter().filter(|case| case.guard.allows(&path)) {
                let next = path.then(&case.perm);
                let entry = shapes.entry(next.carry(&shape_colours));
                arrows.push((from as u32, entry.index() as u32));
                loops.insert(next.then(&entry.or_insert_with(|| next.clone()).inverse()));
            }
            let bytes = 2 * (shapes.len() + loops.len()) * (2 * degree + 32) + 24 * arrows.len();
            budget.check(bytes as u64)?;
            from += 1;
        }
        if petgraph::algo::kosaraju_scc(&DiGraph::<(), ()>::from_edges(arrows)).len() > 1 {
            return Err(Obstacle::NoWayBack);
        }
        let group = Group::new(degree, loops.into_iter().collect_vec(), budget)?;
        Ok(Self { shape_colours, shapes, group })
    }

    /// A path to each shape.
    pub fn paths(&self) -> impl ExactSizeIterator<Item = &Perm> {
        self.shapes.values()
    }

    pub fn size(&self) -> BigUint {
        self.group.order() * self.shapes.len()
    }

    /// The path to the shape that `state` has, if that shape is reachable.
    pub fn path_to(&self, state: &Perm) -> Option<&Perm> {
        self.shapes.get(&state.carry(&self.shape_colours))
    }

    pub fn contains(&self, state: &Perm) -> bool {
        self.path_to(state).is_some_and(|path| self.group.contains(&state.then(&path.inverse())))
    }

    /// A reachable permutation, drawn uniformly.
    pub fn random_state(&self, random: &mut Random) -> Perm {
        let path = &self.shapes[random.random_range(0..self.shapes.len())];
        self.group.chain().random_element(random).then(path)
    }
}
