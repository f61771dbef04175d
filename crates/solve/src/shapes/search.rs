//! The search for one position: its nodes, and the children that the tables leave of each.

use itertools::Itertools;
use puzzlec_space::Resources;
use puzzlec_space::simd::prefetch;
use puzzlec_space::{ShapeGraph, ShapeState};

use super::automaton::Automaton;
use super::coordinate::Coordinate;
use super::goal_set::GoalSet;
use super::pruning::ShapeTables;

/// All that the search for one position reads.
pub struct Search<'a> {
    pub(super) graph: &'a ShapeGraph,
    pub(super) resources: Resources<'a>,
    automaton: &'a Automaton,
    pub(super) goal_set: &'a GoalSet,
    pruning: &'a ShapeTables,
    /// The cells of the tables that it reads. With only the first few, its goal is to solve those.
    cells: Vec<&'a [u8]>,
    /// The start, whose member is the group's.
    pub(super) start: &'a ShapeState,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    /// The last edge, and the automaton's state after it.
    pub edge: u32,
    after: u32,
    pub shape: u32,
    element: u32,
    pub cost: u32,
    /// A lower bound on the cost that is left.
    pub bound: u32,
    /// The sum of all that the tables say, which is no bound unless they are additive.
    pub guess: u32,
    /// The index of its first coordinate among its [`Nodes`].
    first: u32,
}

/// Some nodes, and their coordinates.
#[derive(Clone, Default)]
pub(super) struct Nodes {
    pub nodes: Vec<Node>,
    values: Vec<u16>,
    cells: Vec<usize>,
}

impl Nodes {
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.values.clear();
    }

    pub fn push(&mut self, node: Node, values: &[u16]) {
        self.nodes.push(Node { first: self.values.len() as u32, ..node });
        self.values.extend(values);
    }
}

impl<'a> Search<'a> {
    pub fn new(
        graph: &'a ShapeGraph,
        automaton: &'a Automaton,
        goal_set: &'a GoalSet,
        pruning: &'a ShapeTables,
        start: &'a ShapeState,
        resources: Resources<'a>,
    ) -> Self {
        Self { graph, automaton, goal_set, pruning, cells: pruning.sections(), start, resources }
    }

    /// The search from another `start` that reads only the first `tables`.
    pub(super) fn stage(&self, tables: usize, start: &'a ShapeState) -> Self {
        Self { cells: self.cells[..tables].to_vec(), start, ..*self }
    }

    /// How many tables it reads.
    pub(super) fn tables(&self) -> usize {
        self.cells.len()
    }

    fn is_whole(&self) -> bool {
        self.tables() == self.pruning.tables.len()
    }

    /// The coordinates of the tables that it reads.
    #[inline(always)]
    fn coordinates(&self) -> &[Coordinate] {
        let end = self.pruning.tables[..self.tables()].last().map_or(0, |table| table.end);
        &self.pruning.coordinates[..end]
    }

    #[inline(always)]
    fn shape_bound(&self, shape: u32) -> u32 {
        if self.is_whole() { self.goal_set.by_shape[shape as usize] } else { 0 }
    }

    /// The node of the empty word.
    pub(super) fn root(&self) -> Nodes {
        let (coordinates, shape) = (self.coordinates(), self.start.shape);
        let bound = self.pruning.bound_by(&self.cells, self.start).max(self.shape_bound(shape));
        let values = coordinates.iter().map(|of| of.value(&self.start.member));
        let mut root = Nodes::default();
        root.push(Node { after: shape, shape, bound, ..Node::default() }, &values.collect_vec());
        root
    }

    /// The coordinates of a node.
    #[inline(always)]
    pub(super) fn values<'b>(&self, children: &'b Nodes, node: &Node) -> &'b [u16] {
        &children.values[node.first as usize..][..self.coordinates().len()]
    }

    /// Whether a word that the tables leave no bound on meets the goal.
    pub(super) fn is_goal(&self, word: &[u32]) -> bool {
        !self.is_whole() || self.goal_set.is_met(&self.graph.after(self.start, word))
    }

    /// Makes `children` those of a node through which a solution may cost at `most`. Returns the
    /// look-ups that this took, and lowers `beyond` to the least that any other may cost.
    #[inline]
    pub(super) fn expand(
        &self,
        parent: &Node,
        values: &[u16],
        most: u32,
        beyond: &mut u32,
        children: &mut Nodes,
    ) -> u64 {
        let ShapeTables { tables, additive, scale, .. } = self.pruning;
        let (coordinates, tables) = (self.coordinates(), &tables[..self.tables()]);
        let (Nodes { nodes, values: made, cells }, width) = (children, coordinates.len());
        let mut fits = |node: &Node| {
            let least = node.cost.saturating_add(node.bound);
            *beyond = (*beyond).min(if least > most { least } else { u32::MAX });
            least <= most
        };
        let successors = self.automaton.successors(parent.after);
        nodes.clear();
        for &(edge, after) in successors {
            let made = &self.graph.edges[edge as usize];
            let (shape, element, cost) = (made.to, made.element, parent.cost + made.cost);
            let (bound, first) = (self.shape_bound(shape), (nodes.len() * width) as u32);
            let node = Node { edge, after, shape, element, cost, bound, guess: 0, first };
            if fits(&node) {
                nodes.push(node);
            }
        }
        made.resize(made.len().max(nodes.len() * width), 0);

        // All the reads of a batch are asked for before any is needed.
        let (batch, mut reads) = (if *additive { tables.len().max(1) } else { 1 }, 0);
        for (tables, contents) in tables.chunks(batch).zip(self.cells.chunks(batch)) {
            cells.clear();
            for node in nodes.iter() {
                for (table, contents) in tables.iter().zip(contents) {
                    let mut cell = node.shape as usize;
                    for at in table.clone() {
                        let value = coordinates[at].after(values[at], node.element);
                        made[node.first as usize + at] = value;
                        cell = cell * coordinates[at].size + value as usize;
                    }
                    prefetch(&contents[cell]);
                    cells.push(cell);
                }
            }
            reads += cells.len();
            let mut cells = cells.iter();
            nodes.retain_mut(|node| {
                let read =
                    contents.iter().zip(cells.by_ref()).map(|(all, &cell)| u32::from(all[cell]));
                let distance = read.sum::<u32>() * scale;
                (node.bound, node.guess) = (node.bound.max(distance), node.guess + distance);
                fits(node)
            });
        }
        (1 + (successors.len() + reads) / 2) as u64
    }
}
