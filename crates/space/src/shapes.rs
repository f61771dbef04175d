//! Shapes: what guards can tell apart, and the group of the ways back to a shape.

use std::ops::Range;

use indexmap::IndexSet;
use itertools::Itertools;
use petgraph::graph::DiGraph;
use puzzlec_group::{Budget, Chain, Intractable, Perm, Point};
use rustc_hash::FxBuildHasher;

use super::marked_colours;
use super::obstacle::Obstacle;
use crate::question::{Case, Guard};

/// The number of loops that are gathered before the group takes them in.
const PENDING: usize = 1 << 14;

/// A colouring of the stickers that shows all that any guard asks. A shape is a pattern of it.
pub fn shape_colours<'a>(
    pieces: &[Range<usize>],
    cases: impl IntoIterator<Item = &'a Case>,
) -> Vec<Point> {
    let demands = cases.into_iter().flat_map(|case| case.guard.demands());
    marked_colours(pieces, demands.map(|(_, allowed)| allowed))
}

/// A guard, as a question about a shape: for each of some places, whether it allows each colour.
pub(super) struct ShapeGuard(Vec<(usize, Vec<bool>)>);

impl ShapeGuard {
    pub fn new(guard: &Guard, colours: &[Point]) -> Self {
        let count = colours.iter().max().map_or(0, |&last| last as usize + 1);
        let demand = |(place, stickers): &(Point, Vec<Point>)| {
            let mut allowed = vec![false; count];
            stickers.iter().for_each(|&sticker| allowed[colours[sticker as usize] as usize] = true);
            (*place as usize, allowed)
        };
        Self(guard.demands().iter().map(demand).collect())
    }

    pub fn allows(&self, shape: &[Point]) -> bool {
        self.0.iter().all(|(place, allowed)| allowed[shape[*place] as usize])
    }
}

/// The findings of a walk through all the shapes: its edges, and the loop that each closes, which
/// is a Schreier generator.
pub(super) struct Survey<'a> {
    edges: Vec<(u32, u32)>,
    loops: IndexSet<Perm, FxBuildHasher>,
    /// The group of the earlier loops, once there have been too many to keep.
    group: Chain,
    budget: Budget<'a>,
}

impl<'a> Survey<'a> {
    pub fn new(degree: usize, budget: Budget<'a>) -> Self {
        let group = Chain::trivial(0..degree);
        Self { edges: Vec::new(), loops: IndexSet::default(), group, budget }
    }

    /// Records an edge. `made` is the path to the shape `from` and then a move, and `path` is the
    /// path to the shape `to`.
    pub fn record(
        &mut self,
        from: usize,
        to: usize,
        made: &Perm,
        path: &Perm,
    ) -> Result<(), Intractable> {
        self.edges.push((from as u32, to as u32));
        self.loops.insert(made.then(&path.inverse()));
        if from > 0 && self.loops.len() >= PENDING {
            let generators = self.generators();
            if generators.len() > self.group.generators().count() {
                self.group = Chain::within(made.degree(), &generators, self.budget)?;
            }
        }
        Ok(())
    }

    /// Refuses a walk that has outgrown the memory, now that it holds `perms` permutations or
    /// shapes.
    pub fn check_size(&self, perms: usize) -> Result<(), Intractable> {
        let each = 2 * self.group.degree() + 32;
        self.budget.check(((perms + 2 * self.loops.len()) * each + 24 * self.edges.len()) as u64)
    }

    /// Generators of the group of the first shape.
    pub fn finish(mut self) -> Result<Vec<Perm>, Obstacle> {
        if petgraph::algo::kosaraju_scc(&DiGraph::<(), ()>::from_edges(&self.edges)).len() > 1 {
            return Err(Obstacle::NoWayBack);
        }
        Ok(self.generators())
    }

    /// Takes the loops out, and gives the group's generators with those that it lacks.
    fn generators(&mut self) -> Vec<Perm> {
        let new = self.loops.drain(..).filter(|member| !self.group.contains(member));
        self.group.generators().cloned().chain(new).collect_vec()
    }
}
