//! Choosing the pattern databases of a graph of shapes, additive or not: which pieces each follows.
//!
//! A table takes neighbouring pieces, one by one, for as long as it fits. The next starts from a
//! piece that none has yet. Where every turn moves just one piece that matters, as a slide does, no
//! two tables share a piece, each is charged only for the turns that move its own, and their bounds
//! add up (Korf and Felner, 2002). Otherwise each also follows the parity of all the pieces, since
//! guards often make that costly to change. A subgroup with few cosets gets one table of those.

use std::ops::Range;

use itertools::Itertools;
use petgraph::algo::dijkstra;
use petgraph::graphmap::UnGraphMap;
use puzzlec_group::{Perm, Point, orbits, random};
use puzzlec_space::{Pieces, ShapeGraph, kinds, numbered};
use rustc_hash::FxHashMap;

use super::coordinate::{Feature, Placings, VALUES, cosets, parity};
use super::goal_set::GoalSet;

/// The most coordinates of a table.
const COORDINATES: usize = 3;
/// Pieces in a row that may fail to fit before a table is taken to be full.
const MISSES: usize = 3;
/// Random members that stand in for the whole group while coordinates are sized.
const GENERATORS: usize = 6;
/// Placings that are listed as quickly as they are counted.
const LISTED: usize = 1 << 12;
/// The entries that a coordinate's move tables may have however small the pruning table, and at
/// most.
const ENTRIES: (usize, usize) = (1 << 16, 1 << 25);

/// A set of tables. With none, the shape alone gives a bound.
#[derive(Clone, Default, Hash)]
pub struct Layout {
    /// Each table's coordinates, the largest last. Neighbours on the puzzle are neighbours here.
    pub(super) tables: Vec<Vec<CoordinatePlan>>,
    /// If the tables' bounds add up: for each edge, the places in the root's shape of the piece
    /// whose table pays for it.
    pub(super) payers: Option<Vec<Vec<Point>>>,
    shapes: usize,
}

/// A coordinate, before it is made.
#[derive(Clone, Default, Hash)]
pub(super) struct CoordinatePlan {
    pub features: Vec<Feature>,
    /// The places that they can reach.
    pub within: Vec<Point>,
    pub kind: Kind,
    pub size: usize,
    entries: usize,
}

/// What a coordinate tells.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    #[default]
    Places,
    /// Only the parity of the features, which are whole pieces.
    Parity,
    /// All that the goal looks at. It has no features.
    Cosets,
}

struct Planner<'a> {
    graph: &'a ShapeGraph,
    /// Once its progress cancels the work, nothing fits.
    pieces: Pieces<'a>,
    orbit: Vec<usize>,
    generators: Vec<Perm>,
    features: Vec<Feature>,
    /// For each pair of features: the steps between their pieces, and how many steps move both.
    apart: Vec<Vec<(usize, usize)>>,
    /// The cells of a table for each shape, and the entries of a coordinate's move tables.
    cells: usize,
    entries: usize,
    actions: FxHashMap<Vec<Point>, usize>,
}

impl Layout {
    /// Tables of at most `cells` each, which together see all that they can of the goal.
    pub fn new(graph: &ShapeGraph, pieces: Pieces, goal_set: &GoalSet, cells: usize) -> Self {
        let (projection, shapes) = (&goal_set.projection, graph.shapes());
        let most = (cells / shapes).min(ENTRIES.0 / graph.elements.len());
        let is_subgroup = !projection.subgroups.is_empty();
        if let Some(cosets) = is_subgroup.then(|| cosets(graph, projection, most)).flatten() {
            let (size, entries) = (cosets.len(), cosets.len() * graph.elements.len());
            let part = CoordinatePlan { kind: Kind::Cosets, size, entries, ..Default::default() };
            return Self { tables: vec![vec![part]], payers: None, shapes };
        }
        let mut planner = Planner::new(graph, pieces, goal_set, cells);
        let mut unseen = (0..planner.features.len()).collect_vec();
        let (whole, taken) = planner.table(&unseen, true);
        if taken.len() == unseen.len() {
            let tables = Vec::from_iter(Some(whole).filter(|table| !table.is_empty()));
            return Self { tables, payers: None, shapes };
        }
        let (mut tables, payers) = (Vec::new(), planner.payers(pieces, goal_set));
        let parity = planner.parity(pieces).filter(|_| payers.is_none());
        planner.cells /= parity.as_ref().map_or(1, |parity| parity.size);
        while let Some(&seed) = unseen.first() {
            let (table, taken) = planner.table(&unseen, payers.is_none());
            let new = taken.iter().filter(|feature| unseen.contains(feature));
            let farthest = new.map(|&feature| planner.apart[0][feature].0).max();
            tables.extend(farthest.map(|far| (far, parity.iter().cloned().chain(table).collect())));
            unseen.retain(|feature| *feature != seed && !taken.contains(feature));
        }
        let tables = tables.into_iter().sorted_by_key(|&(far, _)| far).map(|(_, table)| table);
        Self { tables: tables.collect(), payers, shapes }
    }

    /// The stickers that the tables follow, table by table.
    pub fn stickers(&self) -> impl Iterator<Item = usize> {
        let parts = self.tables.iter().flatten().filter(|part| part.kind == Kind::Places);
        parts.flat_map(|part| part.features.concat()).map(usize::from)
    }

    /// The cells of each table, at a byte each.
    pub fn sizes(&self) -> impl Iterator<Item = usize> {
        let cells =
            |table: &Vec<CoordinatePlan>| table.iter().map(|part| part.size).product::<usize>();
        self.tables.iter().map(move |table| cells(table) * self.shapes)
    }

    pub fn cells(&self) -> usize {
        self.sizes().sum()
    }

    /// The entries of all the move tables.
    pub fn entries(&self) -> usize {
        self.tables.iter().flatten().map(|part| part.entries).sum()
    }

    /// An estimate of the memory that making the tables takes.
    pub fn bytes(&self) -> u64 {
        let values: usize = self.tables.iter().flatten().map(|part| part.size).sum();
        (self.cells() + 4 * self.entries() + 128 * values) as u64
    }

    /// A description, such as "3 additive tables for 16 shapes".
    pub fn shape(&self) -> String {
        let (count, kind) =
            (self.tables.len(), if self.payers.is_some() { " additive" } else { "" });
        let plural = if count == 1 { "" } else { "s" };
        format!("{count}{kind} table{plural} for {} shapes", self.shapes)
    }
}

impl<'a> Planner<'a> {
    fn new(graph: &'a ShapeGraph, pieces: Pieces<'a>, goal_set: &GoalSet, cells: usize) -> Self {
        let mut random = random();
        let mut planner = Self {
            graph,
            pieces,
            orbit: orbits(graph.root.degree(), graph.group.generators()),
            generators: (0..GENERATORS).map(|_| graph.group.random_element(&mut random)).collect(),
            features: Vec::new(),
            apart: Vec::new(),
            cells: cells / graph.shapes(),
            entries: (cells / 2).clamp(ENTRIES.0, ENTRIES.1),
            actions: FxHashMap::default(),
        };
        let colours = numbered(goal_set.projection.colours.iter().zip(&planner.orbit));
        for kind in kinds(pieces.all, &colours) {
            let marked = kind.iter().filter(|&&sticker| colours[sticker] == colours[kind[0]]);
            let feature: Feature = marked.map(|&sticker| sticker as Point).collect();
            let most = if feature.len() == 1 { colours.len() } else { VALUES };
            let Some(size) = planner.count(std::slice::from_ref(&feature), most) else {
                continue;
            };
            // A piece that is fused to an earlier one says nothing more.
            let implies = |earlier: &Feature| {
                planner.orbit[earlier[0] as usize] != planner.orbit[feature[0] as usize]
                    && planner.count(std::slice::from_ref(earlier), size) == Some(size)
                    && planner.count(&[earlier.clone(), feature.clone()], size).is_some()
            };
            if size > 1 && !planner.features.iter().any(implies) {
                planner.features.push(feature);
            }
        }
        planner.apart = planner.distances();
        planner
    }

    fn count(&self, features: &[Feature], most: usize) -> Option<usize> {
        (!self.pieces.progress.cancelled()).then_some(())?;
        // The placings of distinct pieces are the cosets of a stabiliser that takes no search.
        if most > LISTED && features.iter().all(|feature| feature.len() == 1) {
            let mut marks = vec![0; self.orbit.len()];
            features.iter().zip(1..).for_each(|(it, mark)| marks[usize::from(it[0])] = mark);
            let keeping = self.pieces.stabiliser(&self.graph.group, &marks).ok()?;
            let count = self.graph.group.index(keeping.subgroup()).round() as usize;
            return (count <= most).then_some(count);
        }
        let generators = self.generators.iter().collect_vec();
        Placings::list(features, &generators, most, |_, _| {}).map(|placings| placings.count())
    }

    fn distances(&self) -> Vec<Vec<(usize, usize)>> {
        let mut together = UnGraphMap::<usize, usize>::new();
        for step in self.graph.used_steps() {
            let moves =
                |feature: &Feature| step.case.perm.images()[feature[0] as usize] != feature[0];
            let moved = self.features.iter().positions(moves).collect_vec();
            for [&a, &b] in moved.iter().array_combinations() {
                let both = together.edge_weight(a, b).map_or(1, |both| both + 1);
                together.add_edge(a, b, both);
            }
        }
        let count = self.features.len();
        let row = |from: usize| {
            let steps = dijkstra(&together, from, None, |_| 1);
            let apart = |to| {
                let both = together.edge_weight(from, to).copied().unwrap_or(0);
                (steps.get(&to).copied().unwrap_or(count), both)
            };
            (0..count).map(apart).collect()
        };
        (0..count).map(row).collect()
    }

    /// The parity of the orbits in which each piece is a feature of its own, if it can change.
    fn parity(&self, pieces: Pieces) -> Option<CoordinatePlan> {
        let is_feature = |piece: &&Range<usize>| {
            self.features.iter().any(|feature| feature.iter().all(|&at| piece.contains(&at.into())))
        };
        let orbits =
            pieces.all.iter().into_group_map_by(|piece| self.orbit[(*piece).clone()].iter().min());
        let distinct = orbits.into_values().filter(|orbit| orbit.iter().all(is_feature)).flatten();
        let features = distinct.map(|piece| piece.clone().map(|at| at as Point).collect_vec());
        let features = features.sorted().collect_vec();
        let changes = self.graph.group.generators().any(|member| parity(&features, member) == 1);
        changes.then(|| CoordinatePlan {
            features,
            kind: Kind::Parity,
            size: 2,
            ..CoordinatePlan::default()
        })
    }

    /// For each edge, the piece whose table pays for it. `None` if some edge moves several pieces
    /// whose places the goal looks at.
    fn payers(&self, pieces: Pieces, goal_set: &GoalSet) -> Option<Vec<Vec<Point>>> {
        let (graph, colours) = (self.graph, &goal_set.projection.colours);
        let mut varies = vec![false; colours.len()];
        for (sticker, &least) in self.orbit.iter().enumerate() {
            varies[least] |= colours[sticker] != colours[least];
        }
        let payer = |(from, edge): (u32, u32)| {
            let Some(step) = graph.edges[edge as usize].step else { return Some(Vec::new()) };
            let (path, turn) = (graph.path(from), &graph.steps[step as usize].case.perm);
            let mut moved = pieces.all.iter().filter(|piece| {
                let place = path.image(piece.start);
                varies[self.orbit[piece.start]] && turn.image(place) != place
            });
            let piece = moved.by_ref().at_most_one().ok()?;
            Some(piece.cloned().into_iter().flatten().map(|sticker| sticker as Point).collect())
        };
        graph.all_edges().map(payer).collect()
    }

    /// A table that starts from the first of the `unseen` features, and the features that it takes.
    /// If it `shares`, it fills up with those that others have.
    fn table(&mut self, unseen: &[usize], shares: bool) -> (Vec<CoordinatePlan>, Vec<usize>) {
        let mut left =
            (0..self.features.len()).filter(|at| shares || unseen.contains(at)).collect_vec();
        // A piece with two places, such as the middle of a Square-1, is cheap to add and tells
        // much.
        let has_two = |&at: &usize| self.count(&self.features[at..=at], 2).is_some();
        let small = left.iter().copied().rfind(has_two).filter(|_| shares);
        let orbit =
            self.features.iter().map(|feature| self.orbit[feature[0] as usize]).collect_vec();
        let (mut parts, mut taken, mut misses) = (Vec::new(), Vec::<usize>::new(), 0);
        while let Some(at) = left.iter().position_min_by_key(|&next| {
            let apart = taken.iter().map(|&other| self.apart[other][next]);
            let (steps, both) =
                apart.fold((0, 0), |sum, (steps, both)| (sum.0 + steps, sum.1 + both));
            let first = (next != unseen[0], Some(next) != small);
            (first, !unseen.contains(&next), orbit[next] != orbit[unseen[0]], steps, !both)
        }) && misses <= MISSES
        {
            let next = left.remove(at);
            if self.add(&mut parts, next) {
                taken.push(next);
            } else if taken.is_empty() {
                break;
            } else {
                misses += 1;
            }
        }
        parts.sort_by_key(|part| part.size);
        (parts, taken)
    }

    /// Adds a feature to the coordinate where it takes the fewest cells, if it fits in any.
    fn add(&mut self, parts: &mut Vec<CoordinatePlan>, feature: usize) -> bool {
        let (cells, feature) =
            (parts.iter().map(|p| p.size).product::<usize>(), self.features[feature].clone());
        let empty = CoordinatePlan { size: 1, ..CoordinatePlan::default() };
        let mut best: Option<(usize, usize, CoordinatePlan)> = None;
        for (at, part) in parts.iter().chain([&empty]).take(COORDINATES).enumerate() {
            let features = [&part.features[..], std::slice::from_ref(&feature)].concat();
            let orbits = features.iter().map(|f| self.orbit[f[0] as usize]).collect_vec();
            let within = self.orbit.iter().positions(|orbit| orbits.contains(orbit));
            let within = within.map(|place| place as Point).collect_vec();
            let actions = self.actions.entry(within.clone());
            let actions = *actions.or_insert_with(|| self.graph.actions(&within).0.len());
            let others = cells / part.size;
            let room = best.as_ref().map_or(self.cells, |(cells, ..)| cells - 1) / others;
            // Pieces of another orbit gain nothing by sharing a coordinate, and need more tables.
            let shares =
                part.within.is_empty() || part.within == within || parts.len() == COORDINATES;
            let most = if shares { VALUES.min(self.entries / actions) } else { part.size };
            if let Some(size) = self.count(&features, room.min(most)) {
                let part = CoordinatePlan {
                    features,
                    within,
                    kind: Kind::Places,
                    size,
                    entries: size * actions,
                };
                best = Some((others * size, at, part));
            }
        }
        best.map(|(_, at, part)| parts.splice(at..parts.len().min(at + 1), [part]).count())
            .is_some()
    }
}
