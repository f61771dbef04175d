//! From a position and a goal to a spot in a graph of shapes.
//!
//! The first graph holds all that the turns make of the solved puzzle. A position that is not in it,
//! and looks like none that is, becomes the root of another.

use std::sync::OnceLock;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::tables::Tables;
use crate::error::Result;
use crate::group::Perm;
use crate::plan::setting::Setting;
use crate::puzzle::{Condition, Question};
use crate::search::Resources;
use crate::search::guarded::{Aim, Automaton, LoopWords, Search, Strictness};
use crate::space::{Lookalikes, ShapeGraph, Spelled, Spot};

/// Graphs and goals whose tables are kept in memory between positions.
const KEPT: usize = 256;

pub(super) struct Targets {
    question: Question,
    pub components: Vec<Component>,
}

pub(super) struct Component {
    pub graph: ShapeGraph,
    /// `None` for a goal that holds nowhere in the graph.
    by_goal: IndexMap<Condition, Option<Target>, FxBuildHasher>,
    lookalikes: Lookalikes,
    /// One for each [`Strictness`].
    automata: [OnceLock<Automaton>; 2],
}

/// The way to one goal.
pub(super) struct Target {
    pub aim: Aim,
    pub tables: Tables,
    pub loops: Option<LoopWords>,
}

/// A position, as it is put in a graph.
pub(super) struct Start {
    pub component: usize,
    target: usize,
    pub spot: Spot,
    /// A spot that looks the same to the goal, and whose member is the group's.
    pub lookalike: Spot,
}

impl Targets {
    pub fn new(question: Question) -> Self {
        Self { question, components: Vec::new() }
    }

    /// `None` if the turns cannot take the position to the goal. `free` is what free moves make.
    pub fn enter(
        &mut self,
        (setting, free): (&Setting, &Spelled),
        position: &Perm,
        goal: &Condition,
    ) -> Result<Option<Start>> {
        for at in 0.. {
            if at == self.components.len() {
                let root = if at == 0 { setting.identity() } else { position };
                let graph = ShapeGraph::new(&self.question, root.clone(), setting.pieces().memory)?;
                let (by_goal, lookalikes, automata) = Default::default();
                self.components.push(Component { graph, by_goal, lookalikes, automata });
            }
            let component = &mut self.components[at];
            if let Some(spot) = component.graph.locate(position)
                && let Some(member) = component.lookalike(setting, &spot.member, goal)?
            {
                let lookalike = Spot { member, ..spot };
                let target = component.open((setting, free), goal)?;
                return Ok(target.map(|target| Start { component: at, target, spot, lookalike }));
            }
        }
        unreachable!("a position is in the graph whose root it is")
    }

    pub fn graph(&self, start: &Start) -> &ShapeGraph {
        &self.components[start.component].graph
    }

    pub fn target(&mut self, start: &Start) -> (&ShapeGraph, &mut Target) {
        let Component { graph, by_goal, .. } = &mut self.components[start.component];
        (graph, by_goal[start.target].as_mut().expect("a start's goal can be reached"))
    }

    pub fn search<'a>(
        &'a self,
        start: &'a Start,
        strictness: Strictness,
        resources: Resources<'a>,
    ) -> Search<'a> {
        let Component { graph, by_goal, automata, .. } = &self.components[start.component];
        let target = by_goal[start.target].as_ref().expect("a start's goal can be reached");
        let automaton =
            automata[strictness as usize].get_or_init(|| Automaton::new(graph, strictness));
        Search::new(
            (graph, automaton),
            (&target.aim, &target.tables.bounds),
            &start.lookalike,
            resources,
        )
    }

    /// Drops what has piled up. Starts made so far mean nothing after this.
    pub fn tidy(&mut self) {
        if self
            .components
            .iter()
            .map(|component| component.by_goal.len() + KEPT / 32)
            .sum::<usize>()
            > KEPT
        {
            self.components.clear();
        }
    }

    pub fn bytes(&self) -> u64 {
        let by_goal =
            self.components.iter().flat_map(|component| component.by_goal.values().flatten());
        by_goal.map(|target| target.tables.bounds.bytes()).sum()
    }
}

impl Component {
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
        self.lookalikes.find((pieces, &self.graph.group), &lens.colours, &perm.carry(&lens.colours))
    }

    fn open(
        &mut self,
        (setting, free): (&Setting, &Spelled),
        goal: &Condition,
    ) -> Result<Option<usize>> {
        if let Some((at, _, target)) = self.by_goal.get_full(goal) {
            return Ok(target.as_ref().map(|_| at));
        }
        let lens = setting.lens_from(&self.graph.root, goal)?;
        let spots = setting.spots_meeting((&self.graph, free.keys()), goal, &lens)?;
        let target = (!spots.is_empty()).then(|| Target {
            aim: Aim::new(&self.graph, lens, spots),
            tables: Tables::default(),
            loops: None,
        });
        let at = target.as_ref().map(|_| self.by_goal.len());
        self.by_goal.insert(goal.clone(), target);
        Ok(at)
    }
}
