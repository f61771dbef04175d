//! The optimal search against the plain census and a plain listing, under many kinds of table.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;
use puzzlec_base::progress::Silent;
use puzzlec_census::Resources;
use puzzlec_group::{Perm, Random};
use puzzlec_solve::ida::Deepening;
use puzzlec_solve::pass::{End, Pass};
use puzzlec_solve::problem::{Problem, Symmetries, Symmetry, Word};
use puzzlec_solve::prune::{Budget, Layout, Planner, Probe, PruningTable};
use puzzlec_space::Space;
use puzzlec_space::question::{Case, Cost, Power, Question, Target, Turn};
use puzzlec_space::simd::Simd;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::plain::Plain;
use super::random::{Features, Puzzle};
use super::{MEMORY, random};

/// Sequences that the plain listing may try.
pub const SEQUENCES: f64 = 2e4;

/// What tables may use only where the goal leaves some pieces free.
const OF_PARTS: [&str; 2] = ["symmetries that the goal lacks", "the inverse of a part"];

/// Every sequence of steps that costs `left` and first meets the goal at its end.
pub fn plain_solutions(
    problem: &Problem,
    state: &Perm,
    left: u32,
    word: &mut Word,
    found: &mut Vec<Word>,
) {
    let space = &problem.space;
    if space.goals.iter().any(|goal| space.labels(goal) == space.labels(state)) {
        return found.extend((left == 0).then(|| word.clone()));
    }
    for (step, &cost) in problem.costs.iter().enumerate().filter(|&(_, &cost)| cost <= left) {
        word.push(step);
        plain_solutions(problem, &state.then(&problem.steps[step]), left - cost, word, found);
        word.pop();
    }
}

/// Checks one random question, and returns the features that it had.
pub fn check(&Puzzle { seed, ref question, .. }: &Puzzle) -> Features {
    let turns =
        question.turns.iter().chain(&question.free).map(|turn| &turn.cases[0]).collect_vec();
    if turns.iter().any(|case| !case.guard.is_empty())
        || question.turns.iter().any(|turn| turn.cost == Cost::ZERO)
    {
        return None;
    }
    let plain = Plain::new(question, 6000)?;
    let random = &mut Random::seed_from_u64(seed);
    let symmetry = if seed.is_multiple_of(7) { Symmetry::None } else { Symmetry::OfMoves };
    let problem = &Problem::new(Space::new(question, MEMORY).unwrap(), symmetry, MEMORY).unwrap();
    let simd = if seed.is_multiple_of(3) { Simd::PORTABLE } else { Simd::detect() };
    let resources = Resources { memory: MEMORY, simd, progress: &Silent };
    let bits = if problem.max_cost > 2 { 8 } else { *[2, 4, 8].choose(random)? };
    let budget = Budget { bytes: *[300, 1000, 100_000].choose(random)?, room: MEMORY, bits };
    let layouts = Planner::new(problem, &puzzlec_base::progress::Silent).best(budget);
    let build = |layout| {
        Arc::new(PruningTable::build(problem, layout, MEMORY, resources).unwrap().unwrap())
    };
    let is_folded = |layout: &&Layout| layout.shape().contains("/2");
    let folded = layouts.iter().find(is_folded);
    let tables =
        folded.into_iter().chain(layouts.sample(random, 2)).take(2).map(build).collect_vec();
    let probes = tables.iter().flat_map(|table| Probe::all(problem, table, u64::MAX)).collect_vec();

    let mut features = Vec::new();
    for _ in 0..6 {
        let turn = |made: Perm, _| made.then(&turns.choose(random).unwrap().perm);
        let position =
            (0..[2, 5, 40][seed as usize % 3]).fold(Perm::identity(question.degree()), turn);
        let distance = (plain.distance(&position)? / problem.space.unit).to_integer() as u32;
        let state = problem.space.state_of(&position);
        let mut deepening = Deepening::new(problem, state.clone());
        let bound = problem
            .possible_length(&state, Probe::best_bound(&probes, &problem.cubies.state(&state), 0));
        assert!(bound <= distance);
        assert!(bound == distance || !tables.iter().any(|table| table.exact));
        let sequences =
            |depth: u32| (problem.steps.len() as f64).powi((depth / problem.cheapest) as i32);
        if sequences(distance - bound) > SEQUENCES {
            continue;
        }
        // A long forecast splits the search into openings.
        let forecast = *[1.0, 1e4, 1e6].choose(random)?;
        let (pause, mut pauses) = (*[1, u64::MAX].choose(random)?, 0);
        let least = random.random_range(0..=distance);
        let mut run = |least, most, enough| {
            let pass = Pass {
                least,
                most,
                enough,
                lists: true,
                forecast,
                pause,
                deadline: None,
                alone: false,
            };
            let mut words = BTreeSet::new();
            loop {
                let found = deepening.run(problem, &probes, pass, resources).unwrap();
                words.extend(found.words);
                if found.end != End::Paused {
                    return Vec::from_iter(words);
                }
                pauses += 1;
            }
        };
        assert!(distance == 0 || run(least.min(distance - 1), distance - 1, 1).is_empty());
        let listed = sequences(distance) <= SEQUENCES;
        let words = run(distance, distance, if listed { usize::MAX } else { 1 });
        let word = words.first().expect("there is a solution");
        let made = problem
            .space
            .unwind(&position, word)
            .iter()
            .fold(position, |made, turn| made.then(turn));
        assert_eq!(plain.distance(&made), Some(Cost::ZERO));
        if listed {
            let mut all = Vec::new();
            plain_solutions(problem, &state, distance, &mut Word::new(), &mut all);
            let all: BTreeSet<Word> =
                all.iter().filter_map(|word| problem.automaton.canonical(word)).collect();
            assert_eq!(words, Vec::from_iter(all));
        }
        // A pass over several costs ends with a cheapest solution, whichever it meets first.
        let most = distance + problem.max_cost;
        let cost = |word: &Word| word.iter().map(|&step| problem.costs[step]).sum::<u32>();
        let bounded = (sequences(most - bound) <= SEQUENCES).then(|| {
            let (enough, lists, deadline) = (usize::MAX, false, None);
            let pass = Pass { least, most, enough, lists, forecast, pause, deadline, alone: false };
            let mut deepening = Deepening::new(problem, state.clone());
            let mut passes = std::iter::repeat_with(|| {
                deepening.run(problem, &probes, pass, resources).unwrap()
            });
            let found = passes.find(|it| it.end != End::Paused || !it.words.is_empty()).unwrap();
            assert!(matches!(found.end, End::Complete(_)));
            found.words.iter().map(cost).collect_vec()
        });
        assert!(bounded.iter().all(|costs| costs.iter().min() == Some(&distance)));
        let Symmetries { all, of_goal, inversion, .. } = &problem.symmetries;
        let falls_back = |probe: &[Probe]| {
            let bound = Probe::best_bound(probe, &problem.cubies.state(&state), 0);
            (1..=probe[0].reader().base()).contains(&bound)
        };
        let has = [
            ("a folded table", folded.is_some()),
            ("a fallback value", probes.chunks(1).any(falls_back)),
            ("a costlier solution first", bounded.is_some_and(|costs| !costs.iter().all_equal())),
            (OF_PARTS[0], all.len() > *of_goal && probes.len() > tables.len()),
            (OF_PARTS[1], !inversion && probes.iter().any(|probe| probe.side < 0)),
            ("two ends", problem.two_ended && probes.len() > 1),
            ("a symmetric position", forecast > 1.0 && !problem.symmetries_of(&state).is_empty()),
            ("a pause", pauses > 0),
            ("a weak table", bound < distance && !probes.is_empty()),
            ("several solutions", words.len() > 1),
            ("uneven costs", problem.max_cost > 1),
            ("cosets", problem.space.subgroup().is_some()),
            ("free moves", !question.free.is_empty()),
            ("several goals", problem.space.goals.len() > 1),
        ];
        features.extend(has.iter().filter(|(_, has)| *has && distance >= 3).map(|(name, _)| *name));
    }
    Some(features)
}

#[test]
fn the_optimal_search_agrees_with_plain_ones_on_random_puzzles() {
    let mut tried = random::check_all(random::seeds(3000), 0.2, check);
    tried.retain(|name, _| !OF_PARTS.contains(name));
    assert!(
        tried.len() == 12 && tried.values().all(|&times| times >= 5),
        "too few cases: {tried:?}"
    );
}

#[test]
fn so_it_does_where_tables_round_the_costs_to_more_symmetric_ones() {
    let uneven = |Puzzle { seed, question, bases }: &Puzzle| {
        let dearer = |(at, turn): (u64, &Turn)| Turn {
            cost: Cost::new(40 + (at + seed) % 3 / 2 * 7, 40),
            ..turn.clone()
        };
        let turns = (0..).zip(&question.turns).map(dearer).collect();
        let question = Question { turns, ..question.clone() };
        let puzzle = Puzzle { seed: *seed, question, bases: bases.clone() };
        check(&puzzle).filter(|features| !features.is_empty())?;
        let space = Space::new(&puzzle.question, MEMORY).unwrap();
        let Problem { space, symmetries, .. } =
            Problem::new(space, Symmetry::OfGoal, MEMORY).unwrap();
        let gains = [
            ("symmetries", symmetries.all.len() > space.symmetries.len()),
            ("inversion", symmetries.inversion && !space.allows_inversion()),
        ];
        Some(gains.iter().filter(|(_, has)| *has).map(|(name, _)| *name).collect())
    };
    let tried = random::check_all(random::seeds(1500), 0.0, uneven);
    assert!(tried.len() == 2 && tried.values().all(|&times| times >= 5), "too few: {tried:?}");
}

/// The question with three more pieces that turns of their own swap, and with a goal that tells all
/// but two of those apart. Two of its own pieces may be `alike` too.
fn with_free_pieces(question: &Question, alike: Option<usize>) -> Option<Question> {
    let degree = question.degree();
    let wider =
        |perm: &Perm| Perm::from_fn(degree + 3, |at| if at < degree { perm.image(at) } else { at });
    let mut turns = question.turns.clone();
    turns.iter_mut().for_each(|turn| turn.cases[0].perm = wider(turn.perm()));
    for [a, b] in (degree..degree + 3).array_combinations() {
        let swap = Perm::from_fn(degree + 3, |at| if at == a || at == b { a + b - at } else { at });
        let powers = vec![Power { base: turns.len(), amount: 1 }];
        turns.push(Turn { powers, cases: vec![Case::unguarded(swap)], cost: Cost::ONE });
    }
    let mut colours = (0..degree as u16 + 2).chain([degree as u16]).collect_vec();
    if let Some(first) = alike {
        let [a, b] = question.pieces.get(first..)?.first_chunk()?.clone();
        (a.len() == b.len()).then(|| colours.copy_within(a, b.start))?;
    }
    Some(Question {
        pieces: question
            .pieces
            .iter()
            .cloned()
            .chain((degree..degree + 3).map(|at| at..at + 1))
            .collect(),
        target: Target::Pattern(colours),
        turns,
        goals: None,
        free: Vec::new(),
        rotations: Vec::new(),
        symmetries: question.symmetries.iter().map(wider).collect(),
    })
}

#[test]
fn so_it_does_where_tables_have_symmetries_that_the_goal_lacks() {
    let partial = |&Puzzle { seed, ref question, .. }: &Puzzle| {
        let question = with_free_pieces(question, (seed % 5 < 3).then_some(seed as usize % 5))?;
        check(&Puzzle { seed, question, bases: Vec::new() })
    };
    let tried = random::check_all(random::seeds(1200), 0.0, partial);
    assert!(OF_PARTS.iter().all(|name| tried.get(name) >= Some(&5)), "too few: {tried:?}");
}
