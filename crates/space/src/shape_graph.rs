//! A groupoid: guarded turns as a graph of shapes, whose edges are labelled with the members of one
//! group.
//!
//! Fix a *root* position, and a path from it to each shape. A position is then the root, a member
//! of the root's group, and the path to its shape. A turn leads along an *edge* to another shape,
//! and multiplies the member by an *element* that depends on the edge alone. So a search asks no
//! guard, and all that works for patterns in a group works within each shape. Paths are chosen to
//! keep the pieces in their order, so that there are few elements: 19 for the 15-puzzle.
//!
//! Shapes that a merging element joins are one, so Square-1 has 170 when its layers turn freely. A
//! merging element that keeps a shape is an edge too, a *self-symmetry*, and costs nothing.

use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use puzzlec_base::Error;
use puzzlec_group::{Budget, Chain, Perm, Point};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::lower::{priced_turns, rotations};
use super::move_lift::MoveLift;
use super::obstacle::Obstacle;
use super::shapes::{ShapeGuard, Survey, shape_colours};
use super::{Pieces, Step};
use crate::question::{Case, Cost, Question};

pub struct ShapeGraph {
    pub root: Perm,
    /// The group of the root's shape.
    pub group: Chain,
    /// The merging group, the identity first. Positions that differ by one of these at the end are
    /// one.
    pub merges: IndexSet<Perm, FxBuildHasher>,
    /// The turns, from wherever free moves lead.
    pub steps: Vec<Step>,
    /// The metric's cost of an edge of cost 1: the greatest that divides the costs of all the
    /// turns.
    pub unit: Cost,
    /// The elements that label edges, the identity first.
    pub elements: Vec<Perm>,
    /// Each shape's edges and then its self-symmetries, shape after shape.
    pub edges: Vec<Edge>,
    /// Where each shape's edges start, then its self-symmetries, and last where all end.
    starts: Vec<u32>,
    paths: Vec<Perm>,
    colours: Vec<Point>,
    /// For each pattern of those colours: its shape, and the merging element that leads from there.
    patterns: FxHashMap<Vec<Point>, (u32, u32)>,
}

#[derive(Clone, Copy, Debug, Hash)]
pub struct Edge {
    pub to: u32,
    pub cost: u32,
    pub element: u32,
    /// The step that it makes, unless it is a self-symmetry.
    pub step: Option<u32>,
}

/// A position in the graph. It is one that the turns make of the root if the member is the group's.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ShapeState {
    pub shape: u32,
    pub member: Perm,
}

/// An edge before the paths are settled: a step, the shape that it ends at, and the merging
/// element that leads from that shape to where it ends.
type Draft = (u32, (u32, u32));

impl ShapeGraph {
    /// The graph of all that a question's turns make of `root`. No turn may cost nothing, unless it
    /// is free.
    pub fn new(question: &Question, root: Perm, pieces: Pieces) -> Result<Self, Error> {
        Self::survey(question, root, pieces.budget()).map_err(|why| why.into_error(pieces.memory))
    }

    fn survey(question: &Question, root: Perm, budget: Budget) -> Result<Self, Obstacle> {
        let (degree, (unit, turns)) = (question.degree(), priced_turns(question));
        let colours = shape_colours(&question.pieces, turns.iter().map(|(step, _)| &step.case));
        // A rotation that no product of the moves makes would only enlarge the group.
        let mut made = rotations(question)?;
        if made.len() > 1 {
            let all = question.turns.iter().chain(&question.free).flat_map(|turn| &turn.cases);
            let all =
                Chain::within(degree, &all.map(|case| case.perm.clone()).collect_vec(), budget)?;
            made.retain(|rotation| all.contains(rotation));
        }
        let MoveLift { walks: steps, merging: merges, .. } =
            MoveLift::new(question, turns, made.iter())?;
        let guard = |Step { case: Case { guard, .. }, .. }: &Step| ShapeGuard::new(guard, &colours);
        let guards = steps.iter().map(guard).collect_vec();
        let mut graph = Self {
            group: Chain::trivial(0..degree),
            elements: Vec::new(),
            edges: Vec::new(),
            starts: vec![0],
            paths: Vec::new(),
            patterns: FxHashMap::default(),
            root,
            unit,
            merges,
            steps,
            colours,
        };

        let (mut survey, mut drafts) = (Survey::new(degree, budget), Vec::new());
        graph.reach(&Perm::identity(degree));
        while let Some(path) = graph.paths.get(drafts.len()).cloned() {
            let (from, pattern) = (drafts.len(), graph.pattern(&path));
            let keeping = graph.merges.iter().positions(|merge| merge.carry(&pattern) == pattern);
            let self_symmetries = keeping.skip(1).collect_vec();
            for &self_symmetry in &self_symmetries {
                survey.record(from, from, &path.then(&graph.merges[self_symmetry]), &path)?;
            }
            let mut edges = Vec::<Draft>::new();
            for step in guards.iter().positions(|guard| guard.allows(&pattern)) {
                let made = path.then(&graph.steps[step].case.perm);
                let (to, merge) = graph.reach(&made);
                let end = graph.paths[to as usize].then(&graph.merges[merge as usize]);
                survey.record(from, to as usize, &made, &end)?;
                edges.push((step as u32, (to, merge)));
            }
            survey.check_size(graph.paths.len() + graph.patterns.len())?;
            drafts.push((edges, self_symmetries));
        }
        graph.group = Chain::within(degree, &survey.finish()?, budget)?;
        graph.label(&drafts, budget)?;
        Ok(graph)
    }

    fn pattern(&self, path: &Perm) -> Vec<Point> {
        path.carry(&self.root.carry(&self.colours))
    }

    /// The entry in `patterns` for where a path ends, which is a new shape if there is none.
    fn reach(&mut self, path: &Perm) -> (u32, u32) {
        let pattern = self.pattern(path);
        self.patterns.get(&pattern).copied().unwrap_or_else(|| {
            let shape = self.paths.len() as u32;
            for (merge, at) in self.merges.iter().zip(0..) {
                self.patterns.entry(merge.carry(&pattern)).or_insert((shape, at));
            }
            self.paths.push(path.clone());
            (shape, 0)
        })
    }

    /// Settles the paths and gives the edges their elements. Of edges that do the same but for a
    /// self-symmetry, the cheapest is kept.
    fn label(
        &mut self,
        drafts: &[(Vec<Draft>, Vec<usize>)],
        budget: Budget,
    ) -> Result<(), Obstacle> {
        for path in &mut self.paths[1..] {
            budget.check(0)?;
            *path = self.group.least_in_coset(path.clone());
        }
        let mut elements = IndexSet::<_, FxBuildHasher>::default();
        elements.insert(self.paths[0].clone());
        for (from, (edges, self_symmetries)) in drafts.iter().enumerate() {
            budget.check(0)?;
            let mut distinct = IndexMap::<_, (u64, u32), FxBuildHasher>::default();
            for &(step, (to, merge)) in edges {
                let Step { case, cost } = &self.steps[step as usize];
                let made = self.paths[from].then(&case.perm);
                let made = made.then(&self.merges[merge as usize].inverse());
                let back = self.paths[to as usize].inverse();
                let kept = drafts[to as usize].1.iter().chain([&0]);
                let element = kept.map(|&it| made.then(&self.merges[it]).then(&back)).min();
                let element = element.expect("the identity keeps every shape");
                let best = distinct.entry((to, element)).or_insert((*cost, step));
                *best = (*cost, step).min(*best);
            }
            let mut edge = |to, element, cost: u64, step| {
                debug_assert!(u32::try_from(cost).is_ok());
                let element = elements.insert_full(element).0 as u32;
                self.edges.push(Edge { to, cost: cost as u32, element, step });
                self.edges.len() as u32
            };
            let mut end = self.starts[2 * from];
            for ((to, element), (cost, step)) in distinct {
                end = edge(to, element, cost, Some(step));
            }
            self.starts.push(end);
            for &self_symmetry in self_symmetries {
                let element = self.merges[self_symmetry].conjugate(&self.paths[from].inverse());
                end = edge(from as u32, element, 0, None);
            }
            self.starts.push(end);
        }
        debug_assert!(elements.iter().all(|element| self.group.contains(element)));
        self.elements = elements.into_iter().collect();
        Ok(())
    }

    /// An estimate of its size.
    pub fn bytes(&self) -> u64 {
        let perms = self.paths.len() + self.patterns.len() + self.elements.len() + self.steps.len();
        (perms * (2 * self.root.degree() + 32) + size_of_val(&self.edges[..])) as u64
            + self.group.bytes()
    }

    pub fn shapes(&self) -> usize {
        self.paths.len()
    }

    /// The permutation that takes the root to a shape.
    pub fn path(&self, shape: u32) -> &Perm {
        &self.paths[shape as usize]
    }

    /// The numbers of the edges from a shape, without its self-symmetries.
    pub fn edges_from(&self, shape: u32) -> Range<u32> {
        self.starts[2 * shape as usize]..self.starts[2 * shape as usize + 1]
    }

    /// The numbers of a shape's self-symmetries.
    pub fn self_symmetries(&self, shape: u32) -> Range<u32> {
        self.starts[2 * shape as usize + 1]..self.starts[2 * shape as usize + 2]
    }

    /// Each edge and self-symmetry by its number, with the shape that it leaves.
    pub fn all_edges(&self) -> impl Iterator<Item = (u32, u32)> {
        (0..self.shapes() as u32).flat_map(|from| {
            (self.edges_from(from).start..self.self_symmetries(from).end)
                .map(move |edge| (from, edge))
        })
    }

    /// The mean number of edges from a shape.
    pub fn branching(&self) -> f64 {
        let edges = self.edges.iter().filter(|edge| edge.step.is_some()).count();
        edges as f64 / self.shapes() as f64
    }

    /// The greatest cost of a step, or 1 if there is none.
    pub fn max_cost(&self) -> u32 {
        self.steps.iter().map(|step| step.cost as u32).max().unwrap_or(1)
    }

    /// The state of a position, up to merging. `None` if the graph lacks its shape.
    pub fn locate(&self, position: &Perm) -> Option<ShapeState> {
        let &(shape, merge) = self.patterns.get(&position.carry(&self.colours))?;
        let back = self.path(shape).then(&self.merges[merge as usize]).inverse();
        Some(ShapeState { shape, member: self.root.inverse_then(position).then(&back) })
    }

    pub fn position(&self, state: &ShapeState) -> Perm {
        self.root.then(&state.member).then(self.path(state.shape))
    }

    /// The state to which an edge leads from one in the shape that it leaves.
    pub fn follow(&self, state: &ShapeState, edge: u32) -> ShapeState {
        let Edge { to, element, .. } = self.edges[edge as usize];
        ShapeState { shape: to, member: state.member.then(&self.elements[element as usize]) }
    }

    /// The state to which a word leads.
    pub fn after(&self, start: &ShapeState, word: &[u32]) -> ShapeState {
        word.iter().fold(start.clone(), |state, &edge| self.follow(&state, edge))
    }

    /// The states along a word, with `start` first.
    pub fn trail(&self, start: &ShapeState, word: &[u32]) -> Vec<ShapeState> {
        let mut trail = vec![start.clone()];
        word.iter().for_each(|&edge| trail.push(self.follow(&trail[trail.len() - 1], edge)));
        trail
    }

    /// The least of the states that self-symmetries join to this one.
    pub fn least(&self, state: ShapeState) -> ShapeState {
        let kept = self.self_symmetries(state.shape).map(|it| self.follow(&state, it).member).min();
        ShapeState { member: kept.into_iter().fold(state.member, Perm::min), ..state }
    }

    /// The elements that differ on some places: one of each kind, and each element's kind.
    pub fn actions(&self, places: &[Point]) -> (Vec<&Perm>, Vec<u32>) {
        let (mut kinds, mut actions) = (IndexSet::<_, FxBuildHasher>::default(), Vec::new());
        let kind = |element| {
            let images = places.iter().map(|&place| Perm::images(element)[place as usize]);
            let (kind, is_new) = kinds.insert_full(images.collect_vec());
            actions.extend(is_new.then_some(element));
            kind as u32
        };
        let kinds = self.elements.iter().map(kind).collect();
        (actions, kinds)
    }

    /// The steps that some shape allows.
    pub fn used_steps(&self) -> impl Iterator<Item = &Step> {
        let used: FxHashSet<u32> = self.edges.iter().filter_map(|edge| edge.step).collect();
        self.steps.iter().zip(0..).filter(move |(_, at)| used.contains(at)).map(|(step, _)| step)
    }
}
