//! The searches along a graph of shapes, against the plain census of random guarded questions.

use std::ops::ControlFlow;

use itertools::Itertools;
use puzzlec_base::progress::Silent;
use puzzlec_census::Resources;
use puzzlec_group::{Perm, Random};
use puzzlec_solve::pass::{End, Hit, Pass, Visitor};
use puzzlec_solve::shapes::{
    Automaton, GoalSet, Layout, LoopWords, Search, ShapeTables, Stack, Strictness, shortened,
};
use puzzlec_space::question::{Cost, Question, Target};
use puzzlec_space::simd::Simd;
use puzzlec_space::{Pieces, Projection, ShapeGraph, ShapeState, numbered, shape_colours};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::plain::{Plain, elements};
use super::random::{Features, Puzzle};
use super::{MEMORY, random};

/// Look-ups that one pass may take.
const ALLOWANCE: u64 = 100_000;

/// Ends a walk after this many look-ups.
struct Allowance(u64);

impl Visitor for Allowance {
    fn hit(&mut self, _: Hit) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    fn worked(&mut self, work: u64) -> ControlFlow<()> {
        self.0 = self.0.saturating_sub(work);
        if self.0 > 0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}

/// The goal of a graph, from a list of all its positions. Those that only merging reaches are
/// tested as they are held where the plain census has them.
fn goal_set(question: &Question, graph: &ShapeGraph, plain: &Plain) -> Option<GoalSet> {
    let Target::Pattern(colours) = &question.target else { return None };
    let generators = graph.group.generators().cloned().collect_vec();
    let members = elements(question.degree(), &generators, 3000)?;
    let states = (0..graph.shapes() as u32).cartesian_product(members);
    let states = states.map(|(shape, member)| ShapeState { shape, member });
    let states = states.filter(|state| distance(graph, plain, state) == Some(Cost::ZERO));
    let shapes = shape_colours(&question.pieces, question.turns.iter().flat_map(|t| &t.cases));
    let projection =
        Projection { colours: numbered(colours.iter().zip(shapes)), subgroups: Vec::new() };
    Some(GoalSet::new(graph, projection, states.collect()))
}

fn distance(graph: &ShapeGraph, plain: &Plain, state: &ShapeState) -> Option<Cost> {
    let position = graph.position(state);
    graph.merges.iter().filter_map(|merge| plain.distance(&position.then(merge))).min()
}

/// Checks one random question, and returns the features that it had.
fn check(&Puzzle { seed, ref question, .. }: &Puzzle) -> Features {
    if question.turns.iter().any(|turn| turn.cost == Cost::ZERO) {
        return None;
    }
    let (plain, identity) = (Plain::new(question, 6000)?, Perm::identity(question.degree()));
    let orbit = &vec![0; question.degree()];
    let pieces = Pieces { all: &question.pieces, orbit, memory: MEMORY, progress: &Silent };
    let graph = &ShapeGraph::new(question, identity.clone(), pieces).unwrap();
    // A rotation that merges and is not reached would give the goal more grips than the census has.
    if graph.merges.iter().any(|merge| plain.distance(merge).is_none()) {
        return None;
    }
    let (goal_set, random) =
        (&goal_set(question, graph, &plain)?, &mut Random::seed_from_u64(seed));
    let resources = Resources { memory: MEMORY, simd: Simd::detect(), progress: &Silent };
    let layout =
        Layout::new(graph, pieces, goal_set, graph.shapes() * [1, 10, 60, 5000].choose(random)?);
    let pruning = &ShapeTables::new(graph, goal_set, &layout, None, resources).unwrap()?;
    let strictness = *[Strictness::Shortest, Strictness::Listing].choose(random)?;
    let (automaton, loops) = (&Automaton::new(graph, strictness), seed.is_multiple_of(8));
    let loops = loops
        .then(|| LoopWords::new(graph, pieces, goal_set, &layout).expect("the group is small"));

    let mut features = Vec::new();
    for _ in 0..4 {
        let turn = |made: Perm, _| {
            let turns = question.turns.iter().chain(&question.free);
            let legal = turns.filter_map(|turn| turn.case_in(&made)).collect_vec();
            legal.choose(random).map_or(made.clone(), |case| made.then(&case.perm))
        };
        let position = (0..[3, 40][seed as usize / 3 % 2]).fold(identity.clone(), turn);
        let least = (plain.distance(&position)? / graph.unit).to_integer() as u32;
        let start = &graph.locate(&position).expect("the turns make it");
        let cost_if_solving = |word: &[u32]| {
            let end = graph.after(start, word);
            assert_eq!(distance(graph, &plain, &end), Some(Cost::ZERO));
            word.iter().map(|&edge| graph.edges[edge as usize].cost).sum::<u32>()
        };
        let search = Search::new(graph, automaton, goal_set, pruning, start, resources);
        let bound = pruning.bound(goal_set, start);
        assert!(bound <= least);

        // A long forecast splits the search into openings.
        let forecast = *[1.0, 1e6].choose(random)?;
        let (low, most) = (random.random_range(0..=least), least + random.random_range(0..3));
        if search.walk(0, low..=most, &mut Stack::default(), &mut Allowance(ALLOWANCE)).is_break() {
            continue;
        }
        let pass = Pass {
            least: low,
            most,
            enough: usize::MAX,
            lists: true,
            forecast,
            pause: u64::MAX,
            deadline: None,
            alone: false,
        };
        let costs = |pass| {
            let edges = |word: &Vec<usize>| word.iter().map(|&edge| edge as u32).collect_vec();
            search
                .pass(pass)
                .unwrap()
                .words
                .iter()
                .map(|it| cost_if_solving(&edges(it)))
                .collect_vec()
        };
        let found = costs(pass);
        assert!(found.contains(&least) && found.iter().all(|&cost| cost <= most));
        assert_eq!(costs(Pass { least, most: least, enough: 1, ..pass })[0], least);
        assert_eq!(costs(Pass { lists: false, ..pass }).iter().min(), Some(&least));
        if let Some(most) = least.checked_sub(1) {
            let short = search.pass(Pass { least: 0, most, ..pass }).unwrap();
            assert!(short.words.is_empty() && short.end == End::Complete(least));
        }
        let beam = search.beam(8, u32::MAX, None).0;
        assert!(beam.iter().all(|word| cost_if_solving(word) >= least));
        if let Some(loops) = &loops {
            let word = loops.solve(graph, start);
            assert!(cost_if_solving(&word) >= least);
            let short = shortened(graph, &graph.trail(start, &word));
            assert!(short.len() <= word.len() + 1 || graph.max_cost() > 1);
            for (from, to) in short.iter().tuple_windows() {
                let mut edges = graph.edges_from(from.shape);
                assert!(edges.any(|at| graph.least(graph.follow(from, at)) == *to));
            }
            assert!(goal_set.is_met(&short[short.len() - 1]));
        }
        let has = [
            ("a weak table", bound < least && layout.cells() > 0),
            ("a beam", beam.is_some()),
            ("loops", loops.is_some() && !graph.group.is_trivial()),
            ("uneven costs", graph.max_cost() > 1),
            ("free moves", !question.free.is_empty()),
            ("self-symmetries", graph.edges.iter().any(|edge| edge.step.is_none())),
            ("merged rotations", graph.merges.len() > 1 && question.free.is_empty()),
            ("several goals", goal_set.states.len() > 1),
        ];
        let is_real = least >= 3 && graph.shapes() > 1;
        features.extend(has.iter().filter(|(_, has)| *has && is_real).map(|(name, _)| *name));
    }
    Some(features)
}

#[test]
fn guarded_searches_agree_with_the_plain_census_on_random_puzzles() {
    let tried = random::check_all(random::seeds(1500), 1.0, check);
    assert!(
        tried.len() == 8 && tried.values().all(|&times| times >= 5),
        "too few cases: {tried:?}"
    );
}
