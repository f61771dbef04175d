//! A goal on a graph of shapes.

use petgraph::algo::dijkstra;
use petgraph::graph::DiGraph;
use puzzlec_group::Point;
use puzzlec_space::{Projection, ShapeGraph, ShapeState};
use rustc_hash::FxHashSet;

pub struct GoalSet {
    /// The goal's projection of a member. A sticker is named by its place in the root.
    pub projection: Projection,
    /// A state for each different way to meet the goal. There is at least one.
    pub states: Vec<ShapeState>,
    /// For each shape, the distance to the nearest in which the goal can hold.
    pub(super) by_shape: Vec<u32>,
    names: FxHashSet<(u32, Vec<Point>)>,
}

impl GoalSet {
    pub fn new(graph: &ShapeGraph, projection: Projection, states: Vec<ShapeState>) -> Self {
        let beyond = graph.shapes() as u32;
        let back = graph.all_edges().map(|(from, edge)| {
            let edge = graph.edges[edge as usize];
            (edge.to, from, u64::from(edge.cost))
        });
        let back = back.chain(states.iter().map(|state| (beyond, state.shape, 0)));
        let back = DiGraph::<(), u64>::from_edges(back);
        let distances = dijkstra(&back, beyond.into(), None, |edge| *edge.weight());
        let distance =
            |shape: u32| distances[&petgraph::graph::NodeIndex::from(shape)].min(1 << 30);
        Self {
            by_shape: (0..beyond).map(|shape| distance(shape) as u32).collect(),
            names: states
                .iter()
                .map(|state| (state.shape, projection.name(&state.member)))
                .collect(),
            projection,
            states,
        }
    }

    pub fn is_met(&self, state: &ShapeState) -> bool {
        self.names.contains(&(state.shape, self.projection.name(&state.member)))
    }
}
