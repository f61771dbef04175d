//! The decoder against the plain census and a plain listing, on random puzzles whose turns commute.

use std::collections::BTreeSet;

use itertools::Itertools;
use puzzlec_base::progress::Silent;
use puzzlec_group::{Perm, Point, Random};
use puzzlec_solve::abelian::Decoder;
use puzzlec_solve::pass::{End, Pass};
use puzzlec_solve::problem::{Problem, Symmetry, Word};
use puzzlec_space::question::{Case, Cost, Power, Question, Target, Turn};
use puzzlec_space::{Resources, Space};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::plain::Plain;
use super::solving::{SEQUENCES, plain_solutions};
use super::{MEMORY, random};

/// Rings of beads, and turns that each advance some of them.
fn rings(random: &mut Random) -> Question {
    let sizes = [&[2][..], &[3], &[4], &[5], &[12], &[2, 4, 8], &[2, 3, 6, 9]];
    let sizes = sizes.choose(random).unwrap();
    let sizes = (0..random.random_range(1..=7)).map(|_| *sizes.choose(random).unwrap());
    let sizes: Vec<usize> = sizes.collect();
    let beads =
        sizes.iter().enumerate().flat_map(|(ring, &size)| (0..size).map(move |at| (ring, at)));
    let beads = beads.collect_vec();
    let advance = |random: &mut Random| {
        let by = sizes.iter().map(|&size| random.random_range(0..size)).collect_vec();
        Perm::from_fn(beads.len(), |bead| {
            let (ring, at) = beads[bead];
            bead - at + (at + by[ring]) % sizes[ring]
        })
    };
    let (mut turns, is_even) = (Vec::new(), random.random_bool(0.6));
    for base in 0..random.random_range(1..=9) {
        let perm = advance(random);
        let amounts = [vec![1], vec![1, -1], vec![1, 2], (1..72).collect(), (1..72).collect()];
        let mut cost = || Cost::from_integer(if is_even { 1 } else { random.random_range(1..=3) });
        let costs = [cost(), cost()];
        turns.extend(amounts.choose(random).unwrap().iter().map(|&amount| Turn {
            powers: vec![Power { base, amount }],
            cases: vec![Case::unguarded(perm.power(amount))],
            cost: costs[usize::from(amount < 0)],
        }));
    }
    turns.retain(|turn| !turn.perm().is_identity());
    let turns = turns.into_iter().unique_by(|turn| turn.perm().clone()).collect_vec();
    let target = match (random.random_range(0..4), turns.first()) {
        (0, Some(turn)) => Target::Subgroup(vec![turn.perm().power(2)]),
        (1, _) => {
            Target::Pattern(beads.iter().map(|&(ring, at)| (2 * ring + at % 2) as Point).collect())
        }
        _ => Target::Pattern((0..beads.len() as Point).collect()),
    };
    let free = turns.last().filter(|_| random.random_bool(0.1));
    Question {
        pieces: (0..beads.len()).map(|bead| bead..bead + 1).collect(),
        goals: None,
        target,
        free: Vec::from_iter(free.map(|turn| Turn { cost: Cost::ZERO, ..turn.clone() })),
        turns,
        rotations: Vec::new(),
        symmetries: Vec::new(),
    }
}

/// Checks one random question, and returns the features that it had.
fn check(seed: u64) -> random::Features {
    let random = &mut Random::seed_from_u64(seed);
    let question = &Some(rings(random)).filter(|question| !question.turns.is_empty())?;
    let (plain, resources) = (Plain::new(question, 3000)?, Resources::new(MEMORY, &Silent));
    let problem =
        &Problem::new(Space::new(question, MEMORY).unwrap(), Symmetry::OfGoal, MEMORY).unwrap();
    let (space, mut features) = (&problem.space, Vec::new());
    let decoder = Decoder::new(problem, resources);
    assert!(decoder.is_some() || problem.steps.is_empty(), "seed {seed}");
    for _ in 0..6 {
        let turn = |made: Perm, _| made.then(question.turns.choose(random).unwrap().perm());
        let position = (0..30).fold(Perm::identity(question.degree()), turn);
        let distance = (plain.distance(&position)? / space.unit).to_integer() as u32;
        let (state, decoder) = (space.state_of(&position), decoder.as_ref()?);
        let run = |cost, lists| {
            let (least, most, enough) = (cost, cost, if lists { usize::MAX } else { 1 });
            let pass = Pass {
                least,
                most,
                enough,
                lists,
                forecast: 1.0,
                pause: u64::MAX,
                deadline: None,
                alone: true,
            };
            decoder.pass(problem, &state, pass, resources).unwrap()
        };
        for cost in 0..distance {
            let found = run(cost, false);
            assert!(found.words.is_empty(), "seed {seed}");
            assert!((cost + 1..=distance).map(End::Complete).contains(&found.end), "seed {seed}");
        }
        let word = &run(distance, false).words[0];
        let made = space.unwind(&position, word).iter().fold(position, |made, it| made.then(it));
        assert_eq!(plain.distance(&made), Some(Cost::ZERO), "seed {seed}");
        assert_eq!(word.iter().map(|&step| problem.costs[step]).sum::<u32>(), distance);

        let listed = run(distance, true).words;
        if (problem.steps.len() as f64).powi((distance / problem.cheapest) as i32) <= SEQUENCES {
            let mut all = Vec::new();
            plain_solutions(problem, &state, distance, &mut Word::new(), &mut all);
            let all: BTreeSet<Word> =
                all.iter().filter_map(|word| problem.automaton.canonical(word)).collect();
            assert_eq!(listed, Vec::from_iter(all), "seed {seed}");
        }
        let has = [
            ("two primes", problem.steps.iter().any(|step| step.order() % 6u8 == 0u8.into())),
            ("several solutions", listed.len() > 1),
            ("uneven costs", problem.max_cost > 1),
            ("one-way turns", !space.is_reversible()),
            ("alike pieces", space.states != space.group().order()),
            ("cosets", space.subgroup().is_some()),
            ("free moves", !question.free.is_empty()),
        ];
        features.extend(has.iter().filter(|(_, has)| *has && distance >= 3).map(|(name, _)| *name));
    }
    Some(features)
}

#[test]
fn the_decoder_agrees_with_plain_searches_on_random_abelian_puzzles() {
    let features = (0..random::seeds(1500)).into_par_iter().filter_map(check);
    let tried = features.flatten_iter().collect::<Vec<_>>().into_iter().counts();
    assert!(
        tried.len() == 7 && tried.values().all(|&times| times >= 5),
        "too few cases: {tried:?}"
    );
}
