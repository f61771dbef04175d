//! From a position and a goal to a spot in a graph of shapes.
//!
//! The first graph holds all that the turns make of the solved puzzle. A position that is not in it,
//! and looks like none that is, becomes the root of another.

use std::sync::OnceLock;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::ladder::Ladder;
use crate::error::Result;
use crate::group::{Perm, Point, Stabiliser};
use crate::plan::setting::Setting;
use crate::puzzle::{Condition, Question};
use crate::search::Resources;
use crate::search::guarded::{Aim, Grammar, LoopWords, Search, Strictness};
use crate::space::{ShapeGraph, Spelled, Spot};

/// Graphs and goals whose tables are kept in memory between positions.
const KEPT: usize = 256;

pub(super) struct Atlas {
    question: Question,
    pub charts: Vec<Chart>,
}

pub(super) struct Chart {
    pub graph: ShapeGraph,
    /// `None` for a goal that holds nowhere in the graph.
    routes: IndexMap<Condition, Option<Route>, FxBuildHasher>,
    /// For each pattern that a goal looks at, the members that keep it.
    lookalikes: FxHashMap<Vec<Point>, Stabiliser>,
    /// One for each [`Strictness`].
    grammars: [OnceLock<Grammar>; 2],
}

/// The way to one goal.
pub(super) struct Route {
    pub aim: Aim,
    pub ladder: Ladder,
    pub loops: Option<LoopWords>,
}

/// A position, as it is put in a graph.
pub(super) struct Entry {
    pub chart: usize,
    route: usize,
    pub spot: Spot,
    /// A spot that looks the same to the goal, and whose member is the group's.
    pub lookalike: Spot,
}

impl Atlas {
    pub fn new(question: Question) -> Self {
        Self { question, charts: Vec::new() }
    }

    /// `None` if the turns cannot take the position to the goal. `free` is what free moves make.
    pub fn enter(
        &mut self,
        (setting, free): (&Setting, &Spelled),
        position: &Perm,
        goal: &Condition,
    ) -> Result<Option<Entry>> {
        for at in 0.. {
            if at == self.charts.len() {
                let root = if at == 0 { &setting.rotations[0] } else { position };
                let graph = ShapeGraph::new(&self.question, root.clone(), setting.pieces().memory)?;
                let (routes, lookalikes, grammars) = Default::default();
                self.charts.push(Chart { graph, routes, lookalikes, grammars });
            }
            let chart = &mut self.charts[at];
            if let Some(spot) = chart.graph.locate(position)
                && let Some(member) = chart.lookalike(setting, &spot.member, goal)?
            {
                let lookalike = Spot { member, ..spot };
                let route = chart.open((setting, free), goal)?;
                return Ok(route.map(|route| Entry { chart: at, route, spot, lookalike }));
            }
        }
        unreachable!("a position is in the graph whose root it is")
    }

    pub fn graph(&self, entry: &Entry) -> &ShapeGraph {
        &self.charts[entry.chart].graph
    }

    pub fn route(&mut self, entry: &Entry) -> (&ShapeGraph, &mut Route) {
        let Chart { graph, routes, .. } = &mut self.charts[entry.chart];
        (graph, routes[entry.route].as_mut().expect("an entry's goal can be reached"))
    }

    pub fn search<'a>(
        &'a self,
        entry: &'a Entry,
        strictness: Strictness,
        resources: Resources<'a>,
    ) -> Search<'a> {
        let Chart { graph, routes, grammars, .. } = &self.charts[entry.chart];
        let route = routes[entry.route].as_ref().expect("an entry's goal can be reached");
        let grammar = grammars[strictness as usize].get_or_init(|| Grammar::new(graph, strictness));
        Search::new(
            (graph, grammar),
            (&route.aim, &route.ladder.bounds),
            &entry.lookalike,
            resources,
        )
    }

    /// Drops what has piled up. Entries made so far mean nothing after this.
    pub fn tidy(&mut self) {
        if self.charts.iter().map(|chart| chart.routes.len() + KEPT / 32).sum::<usize>() > KEPT {
            self.charts.clear();
        }
    }

    pub fn bytes(&self) -> u64 {
        let routes = self.charts.iter().flat_map(|chart| chart.routes.values().flatten());
        routes.map(|route| route.ladder.bounds.bytes()).sum()
    }
}

impl Chart {
    /// A member of the group that the goal cannot tell from `perm`.
    fn lookalike(
        &mut self,
        setting: &Setting,
        perm: &Perm,
        goal: &Condition,
    ) -> Result<Option<Perm>> {
        if self.graph.group.contains(perm) {
            return Ok(Some(perm.clone()));
        }
        let (pieces, lens) = (setting.pieces(), setting.lens_from(&self.graph.root, goal)?);
        if !lens.subgroups.is_empty() {
            return Ok(None);
        }
        if !self.lookalikes.contains_key(&lens.colours) {
            let keeping = pieces.check(Stabiliser::new(&self.graph.group, &lens.colours))?;
            self.lookalikes.insert(lens.colours.clone(), keeping);
        }
        pieces.check(self.lookalikes[&lens.colours].transporter(&perm.carry(&lens.colours)))
    }

    fn open(
        &mut self,
        (setting, free): (&Setting, &Spelled),
        goal: &Condition,
    ) -> Result<Option<usize>> {
        if let Some((at, _, route)) = self.routes.get_full(goal) {
            return Ok(route.as_ref().map(|_| at));
        }
        let lens = setting.lens_from(&self.graph.root, goal)?;
        let spots = setting.spots_meeting((&self.graph, free.keys()), goal, &lens)?;
        let route = (!spots.is_empty()).then(|| Route {
            aim: Aim::new(&self.graph, lens, spots),
            ladder: Ladder::default(),
            loops: None,
        });
        let at = route.as_ref().map(|_| self.routes.len());
        self.routes.insert(goal.clone(), route);
        Ok(at)
    }
}
