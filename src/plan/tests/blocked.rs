//! Random definitions with `when`, `fuse` and `require`, against a plain search that plays moves.

use std::collections::{HashMap, VecDeque};

use itertools::Itertools;
use num_bigint::BigUint;
use puzzlec_group::{Perm, Point, Random};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

use crate::puzzle::{Power, Puzzle, Sequence, Term};
use crate::{AnalyzeOptions, Reach, Silent};

const PIECES: [&str; 5] = ["a", "b", "c", "d", "e"];

fn random_definition(random: &mut Random) -> String {
    let twist = random.random_range(1..=2);
    let some = |random: &mut Random, least: usize| {
        let mut pieces = PIECES;
        pieces.shuffle(random);
        pieces[..random.random_range(least..=least + 1)].join(" ")
    };
    let guard = |random: &mut Random| match random.random_range(0..3) {
        0 => format!("{} at {}", PIECES.choose(random).unwrap(), PIECES.choose(random).unwrap()),
        1 => format!("count(stickers({}) showing {}) >= 1", some(random, 2), some(random, 2)),
        _ => format!("among({})", some(random, 1)),
    };
    let mut text = format!("orbit o twist {twist} {{ a b c d e }}\n");
    for name in ["A", "B", "C"] {
        let cycle = |random: &mut Random| {
            format!("({})+{}", some(random, 2), random.random_range(0..twist))
        };
        text += &match random.random_range(0..4) {
            0 => format!("move {name} {{ {} }} when {}\n", cycle(random), guard(random)),
            1 => {
                let (when, first, second) = (guard(random), cycle(random), cycle(random));
                format!(
                    "move {name} {{ {first} }} when {when}\nmove {name} {{ {second} }} when !({when})\n"
                )
            }
            _ => format!("move {name} {{ {} }}\n", cycle(random)),
        };
    }
    if random.random() {
        text += &format!("fuse {}\n", some(random, 2));
    }
    if random.random() {
        text += &format!("require !({})\n", guard(random));
    }
    text + "metric htm = powers <A B C>\nmetric qtm = steps <A B C>\n"
}

/// Each position that turns of these amounts reach, with its distance.
fn distances(puzzle: &Puzzle, amounts: &[i64], goals: Vec<Perm>) -> HashMap<Perm, usize> {
    let mut found: HashMap<Perm, usize> = goals.iter().map(|goal| (goal.clone(), 0)).collect();
    let mut queue = VecDeque::from(goals);
    while let Some(position) = queue.pop_front() {
        for (base, &amount) in (0..3).cartesian_product(amounts) {
            let turn = Sequence(vec![Term::Power(Power { base, amount })]);
            if let Ok(next) = puzzle.play_from(position.clone(), &turn)
                && !found.contains_key(&next)
            {
                found.insert(next.clone(), found[&position] + 1);
                queue.push_back(next);
            }
        }
    }
    found
}

fn table(distances: impl Iterator<Item = usize>) -> Vec<BigUint> {
    distances.counts().into_iter().sorted().map(|(_, count)| count.into()).collect()
}

#[test]
fn a_census_with_blocked_moves_agrees_with_playing_them() {
    let mut compared = 0;
    for seed in 0..200 {
        let text = random_definition(&mut Random::seed_from_u64(seed));
        let Ok(puzzle) = Puzzle::parse("random", &text) else { continue };
        let has_when = puzzle.moves.iter().any(|declared| declared.is_guarded());
        let (metric, amounts) = match has_when {
            true => ("qtm", vec![1, -1]),
            false => ("htm", (1..6).collect()),
        };
        let options = AnalyzeOptions {
            metric: Some(metric.into()),
            reach: Reach::Complete,
            ..Default::default()
        };
        let analysis = match puzzle.analyze(&options, &Silent) {
            Err(error) if error.to_string().contains("both apply") => continue,
            result => result.unwrap_or_else(|error| panic!("{text}{error}")),
        };
        let solved = Perm::identity(puzzle.colours.len());
        let reached = distances(&puzzle, &amounts, vec![solved]);
        assert_eq!(analysis.studies()[0].counts(), table(reached.values().copied()), "{text}");

        // From `a` solved to `b` solved, with every piece told apart.
        let text = text + "study step { from solved(a)  goal solved(b)  cases o }";
        let twist = puzzle.orbits[0].twist;
        let is_home = |position: &Perm, piece: usize| {
            position.images()[piece * twist] == (piece * twist) as Point
        };
        let goals = reached.keys().filter(|position| is_home(position, 1)).cloned().collect();
        let to_goal = distances(&puzzle, &amounts, goals);
        let cases = reached.keys().filter(|position| is_home(position, 0));
        let options = AnalyzeOptions { studies: vec!["step".into()], ..options };
        let analysis = Puzzle::parse("random", &text).unwrap().analyze(&options, &Silent);
        let mut counts =
            analysis.unwrap_or_else(|error| panic!("{text}\n{error}")).studies()[0].counts();
        counts.retain(|count| *count > BigUint::ZERO);
        assert_eq!(counts, table(cases.map(|case| to_goal[case])), "{text}");
        compared += usize::from(puzzle.is_guarded() && reached.len() > 1);
    }
    assert!(compared > 50, "only {compared} definitions were compared");
}
