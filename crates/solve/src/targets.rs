//! From a position and a goal to a state of a searcher, and from its words back to turns.
//!
//! A searcher holds only what the moves reach from its root, which is at first the solved puzzle.
//!
//! With one shape, any other position is a *root* followed by a member of the moves' group: a
//! rotation, where a scramble leaves the puzzle held another way, or else some position that meets
//! the goal. Renaming the stickers by the root gives a goal for that member. Most often it is the
//! same goal again, or a conjugate of one that has its tables.
//!
//! Guards name stickers, and so allow no renaming. A position that is in no graph so far, and looks
//! like none that is, becomes the root of another.

use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use itertools::Itertools;
use puzzlec_base::error::Result;
use puzzlec_group::{Chain, Perm, Point, numbered};
use puzzlec_space::question::{self, Condition, Cost, Question, TurnSet};
use puzzlec_space::{GoalTest, Lookalikes, Pieces, Resources, Space};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::call::Call;
use super::problem::{Problem, Symmetry};
use super::searcher::{GroupSearcher, Growing, Searcher, ShapeSearcher, Shapes};
use super::word_tables::WordTables;

/// The states past which a search repays looking for the symmetries that its goal lacks.
const MANY_STATES: u64 = 10_000_000_000;

/// The searchers of one set of turns.
pub(super) struct Targets {
    /// The turns, with those that cost nothing among the free ones.
    pub turns: TurnSet,
    /// The group of the turns, unless they have guards.
    pub group: Option<Chain>,
    /// The declared symmetries that keep the turns, the identity first.
    pub symmetries: Vec<Perm>,
    /// The targets, by the index of a graph and a goal.
    pub all: IndexMap<(usize, Condition), Target, FxBuildHasher>,
    graphs: Vec<Arc<Shapes>>,
    /// The root of the first graph.
    root: Perm,
    /// For each goal, and each rotation or graph, the target and the symmetry that leads there.
    known: FxHashMap<Condition, FxHashMap<usize, Option<(usize, usize)>>>,
    /// The look-alikes of the group, or of each graph.
    lookalikes: FxHashMap<usize, Lookalikes>,
    fine: bool,
}

/// The way to one goal.
#[derive(Default)]
pub(super) struct Target {
    pub group: Option<Growing<GroupSearcher>>,
    /// The searcher on a graph. With one shape, it is there only once a beam has needed it.
    pub shapes: Option<Growing<ShapeSearcher>>,
    pub words: WordTables,
    /// A length that most positions need.
    pub median: OnceLock<Cost>,
}

impl Target {
    /// The faster of its searchers.
    pub fn searcher(&self) -> &Growing<dyn Searcher> {
        match &self.group {
            Some(group) => group,
            None => self.shapes.as_ref().expect("a target has a searcher"),
        }
    }

    pub fn searcher_mut(&mut self, for_beam: bool) -> &mut Growing<dyn Searcher> {
        match &mut self.group {
            Some(group) if !for_beam => group,
            _ => self.shapes.as_mut().expect("a target has a searcher"),
        }
    }
}

/// A position, as it is put to a target.
#[derive(Clone)]
pub(super) struct Start {
    pub target: usize,
    /// A position that the moves make of the root, and that the same words solve.
    pub position: Perm,
    /// The symmetry that takes the position's turns to the target's.
    pub by: usize,
    /// The position's root, if that is a rotation and no alike pieces were swapped.
    pub rotation: Option<usize>,
}

impl Targets {
    /// No targets yet. `fine` asks for tables that are exact near the goal.
    pub fn new(call: Call, turns: &TurnSet, root: Perm, fine: bool) -> Result<Self> {
        let (puzzle, turns) = (call.puzzle, turns.with_costless_free());
        let is_group = !turns.is_guarded() && puzzle.required == Condition::ALWAYS;
        let group = is_group.then(|| puzzle.moves(&turns)).transpose()?;
        let symmetries = match is_group {
            true => puzzle.declared_symmetries(&turns),
            false => vec![puzzle.identity().clone()],
        };
        let (all, graphs, known, lookalikes) = Default::default();
        Ok(Self { turns, group, symmetries, all, graphs, root, known, lookalikes, fine })
    }

    pub fn searcher(&self, start: &Start) -> &Growing<dyn Searcher> {
        self.all[start.target].searcher()
    }

    /// The index of a start's graph, and its goal.
    pub fn goal_of(&self, start: &Start) -> &(usize, Condition) {
        self.all.get_index(start.target).expect("a start has its target").0
    }

    pub fn root(&self, graph: usize) -> &Perm {
        self.graphs.get(graph).map_or(&self.root, |shapes| &shapes.graph.root)
    }

    /// Whether the turns make a position of the first root.
    pub fn reach(&self, position: &Perm) -> bool {
        if let Some(group) = &self.group {
            return group.contains(position);
        }
        let graph = &self.graphs[0].graph;
        graph.locate(position).is_some_and(|state| graph.group.contains(&state.member))
    }

    /// The start of a search from `position`. `None` if the turns cannot take it to the goal.
    pub fn enter(
        &mut self,
        call: Call,
        position: &Perm,
        goal: &Condition,
    ) -> Result<Option<Start>> {
        let (Some(group), puzzle) = (&self.group, call.puzzle) else {
            return self.enter_graph(call, position, goal);
        };
        let rooted = |rotation: &Perm| rotation.inverse_then(position);
        let exact = puzzle.rotations.iter().position(|rotation| group.contains(&rooted(rotation)));
        let found = match exact {
            Some(at) => Some((at, rooted(&puzzle.rotations[at]))),
            None => match puzzle.solved_pattern(goal)? {
                Some(colours) => lookalike(
                    call,
                    group,
                    self.lookalikes.entry(0).or_default(),
                    position,
                    &colours,
                )?,
                None => return self.enter_beyond(call, position, goal),
            },
        };
        let Some((at, member)) = found else { return Ok(None) };
        let rotation = &puzzle.rotations[at];
        let place =
            self.remembered(goal, at, |it| it.target_for(call, goal.mapped(rotation, rotation)))?;
        Ok(place.map(|(target, by)| self.start(target, by, &member, exact)))
    }

    fn start(&self, target: usize, by: usize, position: &Perm, rotation: Option<usize>) -> Start {
        Start { target, position: position.conjugate(&self.symmetries[by]), by, rotation }
    }

    fn remembered(
        &mut self,
        goal: &Condition,
        root: usize,
        find: impl FnOnce(&mut Self) -> Result<Option<(usize, usize)>>,
    ) -> Result<Option<(usize, usize)>> {
        if let Some(&place) = self.known.get(goal).and_then(|known| known.get(&root)) {
            return Ok(place);
        }
        let place = find(self)?;
        Ok(*self.known.entry(goal.clone()).or_default().entry(root).or_insert(place))
    }

    /// Roots a position that the moves cannot make at one that meets the goal.
    fn enter_beyond(
        &mut self,
        call: Call,
        position: &Perm,
        goal: &Condition,
    ) -> Result<Option<Start>> {
        let (puzzle, identity) = (call.puzzle, call.puzzle.identity());
        let group = self.group.as_ref().expect("there is one shape");
        let Some(solving) = puzzle.witness(&goal.mapped(position, identity), group)? else {
            return Ok(None);
        };
        let root = position.then(&solving);
        let goal_test = GoalTest::new(puzzle, std::slice::from_ref(goal))?;
        let held = goal_test.rotation(0, &root).unwrap_or(identity);
        let place = self.target_for(call, goal.mapped(&root, &held.inverse()))?;
        Ok(place.map(|(target, by)| self.start(target, by, &solving.inverse(), None)))
    }

    fn enter_graph(
        &mut self,
        call: Call,
        position: &Perm,
        goal: &Condition,
    ) -> Result<Option<Start>> {
        for at in 0.. {
            let shapes = self.graph(call, at, position)?;
            let (graph, pieces) = (&shapes.graph, call.puzzle.pieces());
            let Some(mut state) = graph.locate(position) else { continue };
            let merge = graph.position(&state).inverse_then(position);
            if !graph.group.contains(&state.member) {
                let projection = call.puzzle.projection_from(&graph.root, goal)?;
                if !projection.subgroups.is_empty() {
                    continue;
                }
                let (known, shown) = (
                    self.lookalikes.entry(at).or_default(),
                    state.member.carry(&projection.colours),
                );
                let Some(member) = known.find(pieces, &graph.group, &projection.colours, &shown)?
                else {
                    continue;
                };
                state.member = member;
            }
            let place =
                self.remembered(goal, at, |it| Ok(it.open(call, at, goal.clone())?.zip(Some(0))))?;
            return Ok(place.map(|(target, by)| {
                self.start(target, by, &graph.position(&state).then(&merge), None)
            }));
        }
        unreachable!("a position is in the graph whose root it is")
    }

    /// A graph by its index. If that is the next, and not the first, it is made from `root`.
    fn graph(&mut self, call: Call, at: usize, root: &Perm) -> Result<Arc<Shapes>> {
        if at == self.graphs.len() {
            let root = if at == 0 { &self.root } else { root };
            self.graphs.push(Arc::new(Shapes::new(call.puzzle, &self.turns, root.clone())?));
        }
        Ok(self.graphs[at].clone())
    }

    /// The target to a goal or to its image, and the symmetry that makes that image.
    fn target_for(&mut self, call: Call, goal: Condition) -> Result<Option<(usize, usize)>> {
        let tried = if self.all.is_empty() { 0 } else { self.symmetries.len() };
        let image = |(at, by): (usize, &Perm)| {
            Some((self.all.get_index_of(&(0, goal.mapped(by, by)))?, at))
        };
        match self.symmetries[..tried].iter().enumerate().find_map(image) {
            Some(place) => Ok(Some(place)),
            None => Ok(self.open(call, 0, goal)?.zip(Some(0))),
        }
    }

    /// The target to just this goal. `None` if the turns cannot reach it from the graph's root.
    pub fn open(&mut self, call: Call, graph: usize, goal: Condition) -> Result<Option<usize>> {
        let key = (graph, goal);
        if let Some(target) = self.all.get_index_of(&key) {
            return Ok(Some(target));
        }
        let target = match &self.group {
            Some(group) => {
                let group = self.group_searcher(call, group, &key.1)?;
                group.map(|it| Target { group: Some(Growing::new(it)), ..Target::default() })
            }
            None => {
                let shapes = self.shape_searcher(call, graph, &key.1)?;
                shapes.map(|it| Target { shapes: Some(it), ..Target::default() })
            }
        };
        Ok(target.map(|target| self.all.insert_full(key, target).0))
    }

    fn group_searcher(
        &self,
        call: Call,
        group: &Chain,
        goal: &Condition,
    ) -> Result<Option<GroupSearcher>> {
        let (puzzle, pattern) = (call.puzzle, call.puzzle.solved_pattern(goal)?);
        let kind = if pattern == Some(numbered(puzzle.colours())) { "solved" } else { "a goal" };
        let question = match pattern.map(question::Target::Pattern) {
            Some(target) => Question { target, ..puzzle.whole_question(&self.turns) },
            None => puzzle.for_search().question(&self.turns, goal, group)?,
        };
        if question.goals.as_ref().is_some_and(Vec::is_empty) {
            return Ok(None);
        }
        let Pieces { memory, progress, .. } = puzzle.pieces();
        let space = Space::watched(&question, memory, progress)?;
        let symmetry = match space.states > MANY_STATES.into() {
            _ if call.config.no_symmetry => Symmetry::None,
            true => Symmetry::OfMoves,
            false => Symmetry::OfGoal,
        };
        let problem = Problem::new(space, symmetry, memory)?;
        let title = format!("{} to {kind}", title(call, &self.turns));
        Ok(Some(GroupSearcher::new(
            problem,
            title,
            self.fine,
            Resources { memory, ..call.resources },
        )))
    }

    fn shape_searcher(
        &mut self,
        call: Call,
        graph: usize,
        goal: &Condition,
    ) -> Result<Option<Growing<ShapeSearcher>>> {
        let shapes = self.graph(call, graph, call.puzzle.identity())?;
        Ok(ShapeSearcher::new(call.puzzle, shapes, goal, title(call, &self.turns))?
            .map(Growing::new))
    }

    /// The searcher that a start's beam runs on.
    pub fn for_beam(&mut self, call: Call, start: &Start) -> Result<&mut ShapeSearcher> {
        if self.all[start.target].shapes.is_none() {
            let (graph, goal) = self.goal_of(start).clone();
            self.all[start.target].shapes = self.shape_searcher(call, graph, &goal)?;
        }
        Ok(self.all[start.target].shapes.as_mut().expect("a start's goal can be reached"))
    }

    /// Moves that solve a start, as they are made on the position that it stands for.
    pub fn restored(&self, start: &Start, mut moves: Vec<Perm>) -> Vec<Perm> {
        let back = self.symmetries[start.by].inverse();
        moves.iter_mut().for_each(|made| *made = made.conjugate(&back));
        moves
    }

    /// The free moves and turns that a word of a start's searcher stands for.
    pub fn turns_of(&self, start: &Start, word: &[usize]) -> Vec<Perm> {
        self.restored(start, self.searcher(start).turns(&start.position, word))
    }

    /// Whether graphs have piled up.
    pub fn is_crowded(&self) -> bool {
        self.graphs.len() > 32
    }

    /// Drops every target. Starts made so far mean nothing after this.
    pub fn forget(&mut self) {
        self.graphs.truncate(1);
        (self.all, self.known, self.lookalikes) = Default::default();
    }

    /// The bytes of its tables, and of all else.
    pub fn bytes(&self) -> (u64, u64) {
        let graphs = self.graphs.iter().map(|shapes| shapes.graph.bytes());
        let own = (0, graphs.chain(self.group.iter().map(Chain::bytes)).sum());
        let searchers = self.all.values().flat_map(|Target { group, shapes, .. }| {
            let group = group.iter().map(|it| it as &Growing<dyn Searcher>);
            group.chain(shapes.iter().map(|it| it as _))
        });
        searchers.map(|it| it.bytes()).fold(own, |sum, own| (sum.0 + own.0, sum.1 + own.1))
    }
}

/// The start of the titles of the tables for some turns.
pub(super) fn title(call: Call, TurnSet { metric, listed, .. }: &TurnSet) -> String {
    format!("{}, {metric} <{}>", call.definition.title(), listed.join(" "))
}

/// A rotation and a member that together show the same colours as the position.
fn lookalike(
    call: Call,
    group: &Chain,
    known: &mut Lookalikes,
    position: &Perm,
    colours: &[Point],
) -> Result<Option<(usize, Perm)>> {
    let (pieces, shown) = (call.puzzle.pieces(), position.carry(colours));
    for (at, rotation) in
        call.puzzle.rotations.iter().enumerate().filter(|_| !colours.iter().all_unique())
    {
        if let Some(member) = known.find(pieces, group, &rotation.carry(colours), &shown)? {
            return Ok(Some((at, member)));
        }
    }
    Ok(None)
}
