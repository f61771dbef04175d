//! The searcher for any number of shapes: IDA* and beam search on a [`ShapeGraph`].

use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use num_traits::ToPrimitive;
use puzzlec_base::Instant;
use puzzlec_base::error::Result;
use puzzlec_group::Perm;
use puzzlec_space::estimates::search::CHECK;
use puzzlec_space::estimates::shapes::{ENTRY, FILL};
use puzzlec_space::question::{Condition, Turn, TurnSet};
use puzzlec_space::{FramedPuzzle, Resources, ShapeGraph, ShapeState, Spelled, spelled_free};

use super::growth::{Action, Tables, Upgrade, sizes, strength};
use super::{AnyWalker, Origin, Profile, Searcher};
use crate::call::Call;
use crate::pass::{Found, Pass, Root, Visitor};
use crate::problem::CubieIndex;
use crate::shapes::{Automaton, GoalSet, Layout, Search, ShapeTables, Stack, Strictness};
use crate::store::{Entry, Key};

/// The most cells of one table: at first, and where a beam is to use it.
const SMALL: u64 = 1 << 16;
const FOR_A_BEAM: u64 = 1 << 21;
/// Smaller tables are made more quickly than they are read.
const WORTH_STORING: usize = 1 << 18;

/// A graph of shapes, with what the searches for all its goals share.
pub(crate) struct Shapes {
    pub graph: ShapeGraph,
    turns: Vec<Turn>,
    /// The group of the free moves, the identity first.
    free: Spelled,
    /// The automaton for each [`Strictness`].
    automata: [OnceLock<Automaton>; 2],
}

impl Shapes {
    /// The graph of all that `turns` make of `root`. None of them may cost nothing, unless it is
    /// free.
    pub fn new(puzzle: &FramedPuzzle, turns: &TurnSet, root: Perm) -> Result<Self> {
        Ok(Self {
            free: spelled_free(root.degree(), turns, 0)?,
            graph: ShapeGraph::new(&puzzle.whole_question(turns), root, puzzle.pieces())?,
            turns: turns.turns.clone(),
            automata: Default::default(),
        })
    }

    /// The free moves and turns that take `position` along a trail, but for merging elements.
    pub fn turns(&self, position: &Perm, trail: &[ShapeState]) -> Vec<Perm> {
        let (mut made, mut moves) = (position.clone(), Vec::new());
        // Whether a turn does what is `needed`. Nearly all differ from it at the first few
        // stickers.
        let does = |turn: &Perm, needed: &Perm| {
            let agree = |merge: &Perm| {
                (0..turn.degree()).all(|at| merge.image(turn.image(at)) == needed.image(at))
            };
            self.graph.merges.iter().any(agree)
        };
        for wanted in trail.iter().map(|state| self.graph.position(state)) {
            if self.graph.merges.contains(&made.inverse_then(&wanted)) {
                continue;
            }
            let ways = self.free.iter().flat_map(|(free, word)| {
                let held = made.then(free);
                let needed = held.inverse_then(&wanted);
                self.turns.iter().filter_map(move |turn| {
                    let perm = &turn.case_in(&held)?.perm;
                    does(perm, &needed).then_some(((turn.cost, word.len()), free, perm))
                })
            });
            let (_, free, turn) =
                ways.min_by_key(|way| way.0).expect("every edge comes from a turn");
            made = made.then(free).then(turn);
            moves.extend([free, turn].into_iter().filter(|perm| !perm.is_identity()).cloned());
        }
        moves
    }
}

pub(crate) struct ShapeSearcher {
    pub shapes: Arc<Shapes>,
    pub goal_set: GoalSet,
    pub layout: Layout,
    pruning: ShapeTables,
    profile: Profile,
    title: String,
    /// The greatest budget that it has got tables for, or 0.
    budget: u64,
    family: Option<Key>,
    stored: Vec<Entry>,
    planned: Vec<(u64, Layout)>,
}

impl ShapeSearcher {
    /// A searcher for `goal`. `None` if that holds nowhere in the graph.
    pub fn new(
        puzzle: &FramedPuzzle,
        shapes: Arc<Shapes>,
        goal: &Condition,
        title: String,
    ) -> Result<Option<Self>> {
        let graph = &shapes.graph;
        let projection = puzzle.projection_from(&graph.root, goal)?;
        let states = puzzle.shape_states_meeting(graph, shapes.free.keys(), goal, &projection)?;
        if states.is_empty() {
            return Ok(None);
        }
        let cheapest = graph.steps.iter().map(|step| step.cost as u32).min().unwrap_or(1);
        let profile = Profile {
            unit: graph.unit,
            cheapest,
            max_cost: graph.max_cost(),
            branching: graph.branching(),
            states: (graph.group.order() * graph.shapes()).to_f64().unwrap_or(f64::INFINITY),
            is_quick: false,
            pauses: false,
            typical_cost: cheapest.into(),
        };
        let goal_set = GoalSet::new(graph, projection, states);
        let (layout, pruning, budget, family, stored, planned) = Default::default();
        Ok(Some(Self {
            shapes,
            goal_set,
            layout,
            pruning,
            profile,
            title,
            budget,
            family,
            stored,
            planned,
        }))
    }

    /// The state of a position that the graph holds.
    pub fn locate(&self, position: &Perm) -> ShapeState {
        self.shapes.graph.locate(position).expect("the position is in its graph")
    }

    /// The position after a word, but for a merging element.
    pub fn after(&self, position: &Perm, word: &[usize]) -> Perm {
        let graph = &self.shapes.graph;
        let follow = |state, &edge: &usize| graph.follow(&state, edge as u32);
        graph.position(&word.iter().fold(self.locate(position), follow))
    }

    pub fn search<'s>(
        &'s self,
        start: &'s ShapeState,
        strictness: Strictness,
        resources: Resources<'s>,
    ) -> Search<'s> {
        let Shapes { graph, automata, .. } = &*self.shapes;
        let automaton =
            automata[strictness as usize].get_or_init(|| Automaton::new(graph, strictness));
        Search::new(graph, automaton, &self.goal_set, &self.pruning, start, resources)
    }

    /// Gets tables that are large enough to guide a beam.
    pub fn prepare_beam(&mut self, room: u64, call: Call) -> Result<()> {
        self.get(FOR_A_BEAM, room, call)
    }

    fn get(&mut self, budget: u64, room: u64, call: Call) -> Result<()> {
        if self.budget >= budget {
            return Ok(());
        }
        let room = if call.config.repeatable { call.planning_memory() / 8 } else { room };
        let family = *self
            .family
            .get_or_insert_with(|| ShapeTables::family(&self.shapes.graph, &self.goal_set));
        self.stored = call.entries(family);
        if let Some(layout) = self.plan(budget, room, call)? {
            self.make(layout, room, call)?;
        }
        self.budget = budget;
        Ok(())
    }

    /// A layout within `budget` cells. `None` if no tables that fit are much larger than those at
    /// hand.
    fn plan(&self, budget: u64, room: u64, call: Call) -> Result<Option<Layout>> {
        let halves = std::iter::successors(Some(budget), |cells| Some(cells / 2));
        let layout = (halves.take_while(|&cells| cells > 0).filter(|&cells| cells <= room))
            .map(|cells| {
                Layout::new(
                    &self.shapes.graph,
                    call.puzzle.pieces(),
                    &self.goal_set,
                    cells as usize,
                )
            })
            .take_while(|layout| self.is_larger(layout))
            .find(|layout| layout.bytes() <= room);
        call.unless_cancelled().map(|()| layout)
    }

    fn is_larger(&self, layout: &Layout) -> bool {
        2 * layout.cells() > 3 * self.layout.cells()
    }

    fn entry(&self, layout: &Layout) -> Option<Entry> {
        let name = (!self.stored.is_empty()).then(|| Key::of(layout))?;
        self.stored.iter().find(|entry| entry.name == name).copied()
    }

    fn make(&mut self, layout: Layout, room: u64, call: Call) -> Result<()> {
        if self.pruning.bytes() + layout.bytes() > room {
            (self.pruning, self.layout) = Default::default();
        }
        let (began, stored) =
            (Instant::now(), self.entry(&layout).and_then(|entry| call.load(entry)));
        let is_new = stored.is_none() && layout.cells() >= WORTH_STORING;
        if let Some(pruning) =
            ShapeTables::new(&self.shapes.graph, &self.goal_set, &layout, stored, call.resources)?
        {
            if let Some(family) = self.family.filter(|_| is_new) {
                let title = format!("{}: {}", self.title, layout.shape());
                call.keep(family, Key::of(&layout), &title, &pruning.sections(), began);
            }
            (self.pruning, self.layout) = (pruning, layout);
        }
        Ok(())
    }

    /// Nanoseconds for each cell of a table, to make it or to read it.
    fn pace(&self, is_stored: bool) -> f64 {
        if is_stored { CHECK } else { FILL * self.profile.branching }
    }
}

fn decode(state: &[CubieIndex]) -> ShapeState {
    ShapeState {
        shape: state[0],
        member: Perm::from_fn(state.len() - 1, |at| state[at + 1] as usize),
    }
}

fn size(layout: &Layout) -> f64 {
    layout.sizes().max().unwrap_or(0).max(SMALL as usize) as f64
}

impl Searcher for ShapeSearcher {
    fn profile(&self) -> Profile {
        self.profile
    }

    fn encode(&self, position: &Perm) -> Vec<CubieIndex> {
        let ShapeState { shape, member } = self.locate(position);
        [shape].into_iter().chain(member.images().iter().map(|&at| at.into())).collect()
    }

    fn bound(&self, state: &[CubieIndex]) -> u32 {
        self.pruning.bound(&self.goal_set, &decode(state))
    }

    fn origin(&self, position: &Perm) -> Origin {
        Origin { state: self.encode(position), deepening: None }
    }

    fn pass(&self, origin: &mut Origin, pass: Pass, resources: Resources) -> Result<Found> {
        let strictness = if pass.lists { Strictness::Listing } else { Strictness::Shortest };
        self.search(&decode(&origin.state), strictness, resources).pass(pass)
    }

    fn walker<'s>(&'s self, resources: Resources<'s>) -> AnyWalker<'s> {
        AnyWalker::Shapes(ShapeWalker {
            searcher: self,
            resources,
            roots: Vec::new(),
            stack: Stack::default(),
        })
    }

    fn cost(&self, word: &[usize]) -> u32 {
        word.iter().map(|&edge| self.shapes.graph.edges[edge].cost).sum()
    }

    fn turns(&self, position: &Perm, word: &[usize]) -> Vec<Perm> {
        let word = word.iter().map(|&edge| edge as u32).collect_vec();
        self.shapes.turns(position, &self.shapes.graph.trail(&self.locate(position), &word))
    }
}

impl Tables for ShapeSearcher {
    fn size(&self) -> Option<f64> {
        (self.budget > 0).then(|| size(&self.layout))
    }

    fn bytes(&self) -> (u64, u64) {
        let goals = 2 * self.goal_set.states.len() * (2 * self.shapes.graph.root.degree() + 32);
        (self.pruning.bytes(), goals as u64)
    }

    fn steps(&self) -> usize {
        self.profile.branching as usize
    }

    /// Repeatable tables cannot grow when some job first needs a beam, since others would see that.
    fn start(&mut self, room: u64, call: Call) -> Result<()> {
        self.get(if call.config.repeatable { FOR_A_BEAM } else { SMALL }, room, call)
    }

    fn budgets(&self, room: u64) -> Vec<(u64, f64)> {
        // A table fills about half of its budget, and there are about as many as now.
        let tables = self.layout.sizes().count().max(1) as f64;
        let making = |bytes: u64| {
            let is_stored = self.stored.iter().any(|entry| 4 * entry.bytes > bytes);
            self.pace(is_stored) * (tables * bytes as f64 / 2.0).min(self.profile.states)
        };
        let sizes = sizes(FOR_A_BEAM, room).filter(|&bytes| bytes > self.budget);
        sizes.map(|bytes| (bytes, making(bytes))).collect()
    }

    fn upgrades(&self, room: u64) -> Vec<Upgrade> {
        let planned = self.planned.iter().map(|(_, layout)| layout).enumerate();
        let useful = planned.filter(|(_, layout)| self.is_larger(layout) && layout.bytes() <= room);
        let upgrade = |(at, layout): (usize, &Layout)| Upgrade {
            action: Action::Make(at),
            nanoseconds: self.pace(self.entry(layout).is_some()) * layout.cells() as f64
                + ENTRY * layout.entries() as f64,
            speed_up: strength(size(layout) / size(&self.layout)),
        };
        useful.map(upgrade).collect()
    }

    fn upgrade(&mut self, action: Action, room: u64, call: Call) -> Result<()> {
        match action {
            Action::Plan(budget) => {
                let layout = self.plan(budget, room, call)?;
                self.planned.extend(layout.map(|layout| (budget, layout)));
            }
            Action::Make(at) => {
                let (budget, layout) = self.planned.swap_remove(at);
                self.make(layout, room, call)?;
                self.budget = self.budget.max(budget);
            }
            Action::Read(_) | Action::Unmap => unreachable!("it offers no such upgrade"),
        }
        Ok(())
    }
}

/// One thread's search from many roots.
pub(crate) struct ShapeWalker<'a> {
    searcher: &'a ShapeSearcher,
    resources: Resources<'a>,
    /// The roots, each with the cost that a solution may have.
    roots: Vec<(u32, ShapeState)>,
    stack: Stack,
}

impl ShapeWalker<'_> {
    pub(super) fn add_root(&mut self, root: Root, state: impl Iterator<Item = CubieIndex>) {
        self.roots.push((root.left, decode(&state.collect_vec())));
    }

    pub(super) fn walk(&mut self, window: u32, visitor: &mut dyn Visitor) -> ControlFlow<()> {
        for (root, (left, start)) in std::mem::take(&mut self.roots).into_iter().enumerate() {
            let search = self.searcher.search(&start, Strictness::Shortest, self.resources);
            search.walk(root, left.saturating_sub(window)..=left, &mut self.stack, visitor)?;
        }
        ControlFlow::Continue(())
    }

    pub(super) fn hopeful(&mut self) -> Vec<usize> {
        let ShapeSearcher { pruning, goal_set, .. } = self.searcher;
        self.stack.work += self.roots.len() as u64;
        self.roots
            .drain(..)
            .positions(|(left, start)| pruning.bound(goal_set, &start) <= left)
            .collect()
    }

    pub(super) fn work(&self) -> u64 {
        self.stack.work
    }
}
