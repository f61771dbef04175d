//! A goal on a graph of shapes.

use petgraph::algo::dijkstra;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashSet;

use crate::group::Point;
use crate::space::{Lens, ShapeGraph, Spot};

pub(crate) struct Aim {
    /// What the goal sees of a member. A sticker is named by its place in the root.
    pub lens: Lens,
    /// One for each different way to meet the goal. There are some.
    pub spots: Vec<Spot>,
    /// For each shape, the distance to the nearest in which the goal can hold.
    pub(super) by_shape: Vec<u32>,
    names: FxHashSet<(u32, Vec<Point>)>,
}

impl Aim {
    pub fn new(graph: &ShapeGraph, lens: Lens, spots: Vec<Spot>) -> Self {
        let beyond = graph.shapes() as u32;
        let back = graph.all_arrows().map(|(from, arrow)| {
            let arrow = graph.arrows[arrow as usize];
            (arrow.to, from, u64::from(arrow.cost))
        });
        let back = back.chain(spots.iter().map(|spot| (beyond, spot.shape, 0)));
        let back = DiGraph::<(), u64>::from_edges(back);
        let distances = dijkstra(&back, beyond.into(), None, |edge| *edge.weight());
        let distance =
            |shape: u32| distances[&petgraph::graph::NodeIndex::from(shape)].min(1 << 30);
        Self {
            by_shape: (0..beyond).map(|shape| distance(shape) as u32).collect(),
            names: spots.iter().map(|spot| (spot.shape, lens.name(&spot.member))).collect(),
            lens,
            spots,
        }
    }

    pub fn is_met(&self, spot: &Spot) -> bool {
        self.names.contains(&(spot.shape, self.lens.name(&spot.member)))
    }
}
