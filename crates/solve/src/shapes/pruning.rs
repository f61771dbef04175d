//! The pruning tables, or pattern databases, of a graph of shapes: making them, or reading them
//! from the store.

use std::ops::Range;

use itertools::Itertools;
use puzzlec_base::error::Result;
use puzzlec_space::Resources;
use puzzlec_space::table::Table;
use puzzlec_space::{ShapeGraph, ShapeState};
use rayon::prelude::*;

use super::coordinate::Coordinate;
use super::fill::{fill, scale};
use super::goal_set::GoalSet;
use super::layout::{CoordinatePlan, Kind, Layout};
use crate::store::{Key, Stored};

/// The version of stored tables. It changes with anything that alters what they mean.
const FORMAT: u32 = 2;

/// A set of pruning tables. With none, the shape alone gives a bound.
#[derive(Default)]
pub struct ShapeTables {
    pub(super) coordinates: Vec<Coordinate>,
    /// The coordinates of each table.
    pub(super) tables: Vec<Range<usize>>,
    cells: Cells,
    /// Whether the tables' bounds add up.
    pub(super) additive: bool,
    pub(super) scale: u32,
}

enum Cells {
    Own(Vec<Table<u8>>),
    Mapped(Stored),
}

impl Default for Cells {
    fn default() -> Self {
        Self::Own(Vec::new())
    }
}

impl ShapeTables {
    /// A key that two goals share if the same layout gives them the same tables.
    pub fn family(graph: &ShapeGraph, goal_set: &GoalSet) -> Key {
        let sources = graph.all_edges().collect_vec();
        let subgroups = goal_set.projection.subgroups.iter().map(|(members, _)| members);
        let goal = (&goal_set.states, subgroups.collect_vec());
        Key::of(&("guarded", FORMAT, sources, &graph.edges, &graph.elements, goal))
    }

    /// Makes the tables, unless they are `stored`. `None` if the layout has misjudged a coordinate.
    pub fn new(
        graph: &ShapeGraph,
        goal_set: &GoalSet,
        layout: &Layout,
        stored: Option<Stored>,
        resources: Resources,
    ) -> Result<Option<Self>> {
        let make = |part: &CoordinatePlan| match part.kind {
            Kind::Parity => Some(Coordinate::parity(graph, &part.features)),
            Kind::Cosets => Coordinate::cosets(graph, &goal_set.projection, part.size),
            Kind::Places => Coordinate::new(graph, &part.features, &part.within)
                .filter(|made| made.size == part.size),
        };
        let Some(coordinates) = layout.tables.par_iter().flatten().map(make).collect() else {
            return Ok(None);
        };
        let ends = layout.tables.iter().scan(0, |end, table| {
            *end += table.len();
            Some(*end - table.len()..*end)
        });
        let (additive, scale) = (layout.payers.is_some(), scale(graph));
        let mut pruning =
            Self { coordinates, tables: ends.collect(), additive, scale, ..Self::default() };
        let filled = |table: &Range<usize>| {
            let coordinates = &pruning.coordinates[table.clone()];
            let goals = goal_set.states.iter().map(|state| cell(coordinates, state));
            fill(graph, coordinates, layout.payers.as_deref(), goals, resources)
        };
        pruning.cells = match stored {
            Some(stored) => Cells::Mapped(stored),
            None => Cells::Own(pruning.tables.iter().map(filled).collect::<Result<_>>()?),
        };
        Ok(Some(pruning))
    }

    /// Each table's cells, which are the sections of their file.
    pub fn sections(&self) -> Vec<&[u8]> {
        match &self.cells {
            Cells::Own(tables) => tables.iter().map(|table| &table[..]).collect(),
            Cells::Mapped(stored) => (0..stored.sections()).map(|at| stored.section(at)).collect(),
        }
    }

    /// A lower bound on the cost of a solution.
    pub fn bound(&self, goal_set: &GoalSet, start: &ShapeState) -> u32 {
        self.bound_by(&self.sections(), start).max(goal_set.by_shape[start.shape as usize])
    }

    /// The bound from the first few tables, whose `cells` these are.
    pub(super) fn bound_by(&self, cells: &[&[u8]], start: &ShapeState) -> u32 {
        let each = self.tables.iter().zip(cells);
        let each = each.map(|(table, cells)| cells[cell(&self.coordinates[table.clone()], start)]);
        let each = each.map(|distance| u32::from(distance) * self.scale);
        if self.additive { each.sum() } else { each.max().unwrap_or(0) }
    }

    pub fn bytes(&self) -> u64 {
        let cells = self.sections().into_iter().map(<[u8]>::len);
        cells.chain(self.coordinates.iter().map(Coordinate::bytes)).sum::<usize>() as u64
    }
}

pub(super) fn cell(coordinates: &[Coordinate], state: &ShapeState) -> usize {
    let digit = |cell, of: &Coordinate| cell * of.size + of.value(&state.member) as usize;
    coordinates.iter().fold(state.shape as usize, digit)
}
