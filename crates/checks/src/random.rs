//! Random small questions, with twists, alike pieces, odd costs, guards and symmetries.
//!
//! A seed fixes a question. If a check fails on it, proptest shrinks it by leaving out its *parts*:
//! moves, cycles, twists, guards and so on. Those are still drawn, so the rest stays as it was.

use std::collections::HashMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use itertools::Itertools;
use petgraph::unionfind::UnionFind;
use proptest::strategy::Strategy;
use proptest::test_runner::{Config, TestError, TestRunner};
use puzzlec_group::{Perm, Point, Random};
use puzzlec_space::question::{Case, Cost, Guard, Power, Question, Target, Turn};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::plain::elements;

/// A random question, and what each base of its powers does.
pub struct Puzzle {
    pub seed: u64,
    pub question: Question,
    pub bases: Vec<Perm>,
}

/// The features that a checked puzzle had. `None` if it did not suit the check.
pub type Features = Option<Vec<&'static str>>;

/// Checks the puzzles of the first `seeds`, of which a share is `guarded`, and counts their features.
pub fn check_all(
    seeds: u64,
    guarded: f64,
    check: impl Fn(&Puzzle) -> Features + Sync,
) -> HashMap<&'static str, usize> {
    let features = |seed| {
        let check = || check(&puzzle(seed, guarded, &mut || true)?);
        catch_unwind(AssertUnwindSafe(check)).map_err(|_| seed)
    };
    match (0..seeds).into_par_iter().map(features).collect::<Result<Vec<_>, _>>() {
        Ok(features) => features.into_iter().flatten().flatten().counts(),
        Err(seed) => {
            let (reason, Puzzle { question, .. }) = shrunk(seed, guarded, check);
            panic!("seed {seed}: {reason}\nIt shrinks to:\n{}", described(&question))
        }
    }
}

/// The number of seeds that `PUZZLEC_SEEDS` asks for, or else the `usual` one.
pub fn seeds(usual: u64) -> u64 {
    std::env::var("PUZZLEC_SEEDS").map_or(usual, |seeds| seeds.parse().unwrap())
}

/// A small part of a seed's puzzle on which `check` still fails, and why it does.
fn shrunk(seed: u64, guarded: f64, check: impl Fn(&Puzzle) -> Features) -> (String, Puzzle) {
    let mut parts = 0;
    puzzle(seed, guarded, &mut || {
        parts += 1;
        true
    });
    let with = |kept: Vec<bool>| {
        let mut kept = kept.into_iter();
        puzzle(seed, guarded, &mut || kept.next().unwrap_or(true))
    };
    let mut runner = TestRunner::new(Config { failure_persistence: None, ..Config::default() });
    // Each is true, and shrinks to false.
    let all = vec![proptest::bool::weighted(1.0); parts].new_tree(&mut runner).unwrap();
    let test = |kept| {
        with(kept).as_ref().and_then(&check);
        Ok(())
    };
    match runner.run_one(all, test) {
        Err(TestError::Fail(reason, kept)) => (reason.to_string(), with(kept).unwrap()),
        _ => panic!("seed {seed} failed once, and then passed"),
    }
}

fn described(question: &Question) -> String {
    let Question { pieces, target, turns, free, rotations, symmetries, .. } = question;
    let turns = turns.iter().chain(free).format_with("\n", |Turn { cases, cost, .. }, f| {
        f(&format_args!("turn {:?}, cost {cost}, {:?}", cases[0].perm.cycles(), cases[0].guard))
    });
    let [rotations, symmetries] =
        [rotations, symmetries].map(|all| all.iter().map(Perm::cycles).collect_vec());
    let free = free.len();
    format!(
        "pieces {pieces:?}\n{target:?}\n{turns}\nthe last {free} are free\nrotations {rotations:?}\nsymmetries {symmetries:?}"
    )
}

/// Says, for each part of a puzzle in turn, whether to keep it.
type Keep<'a> = &'a mut dyn FnMut() -> bool;

fn puzzle(seed: u64, guarded: f64, keep: Keep) -> Option<Puzzle> {
    let random = &mut Random::seed_from_u64(seed);
    let mut orbits: Vec<Vec<Range<usize>>> = Vec::new();
    let mut degree = 0;
    for _ in 0..random.random_range(1..=3) {
        let (pieces, twist) = (random.random_range(1..=8), *[1, 1, 1, 2, 2, 3, 4].choose(random)?);
        orbits.push((0..pieces).map(|at| degree + at * twist..degree + (at + 1) * twist).collect());
        degree += pieces * twist;
    }
    let pieces = orbits.concat();
    let spins =
        (0..random.random_range(0..=2)).map(|_| shuffle(&orbits, random, keep)).collect_vec();
    let spun = elements(degree, &spins, 24)?;

    let colours = colours(&orbits, random, keep);
    let guarded = random.random_bool(guarded);
    let mut cases = Vec::new();
    for _ in 0..random.random_range(1..=3) {
        let colour = *colours.choose(random)?;
        let allowed = (0..degree as Point)
            .filter(|&s| (colours[s as usize] == colour) ^ !seed.is_multiple_of(3));
        let demand = (random.random_range(0..degree) as Point, allowed.collect());
        let guard = Guard::new((guarded && random.random_bool(0.7) && keep()).then_some(demand));
        let case = Case { guard, perm: shuffle(&orbits, random, keep) };
        let costs = [(1, 1), (1, 1), (2, 1), (3, 2), (0, 1), (1, 3), (7, 1)];
        let (cost, parts) = if seed.is_multiple_of(2) { (1, 1) } else { *costs.choose(random)? };
        let cost = if keep() { Cost::new(cost, parts) } else { Cost::ONE };
        let backs = (guarded || random.random_bool(0.8)).then(|| case.inverse());
        let images = if random.random_bool(0.85) { spun.len() } else { 1 };
        let images = &spun[..if keep() { images } else { 0 }];
        for (case, by) in [case].into_iter().chain(backs).cartesian_product(images) {
            cases.push((case.conjugate(by), cost));
        }
    }

    if cases.is_empty() {
        return None;
    }

    let mut bases = Vec::new();
    let mut name = |perm: &Perm| {
        bases.push(perm.clone());
        Power { base: bases.len() - 1, amount: 1 }
    };
    let mut turn = |(case, cost): (Case, Cost)| Turn {
        powers: vec![name(&case.perm)],
        cases: vec![case],
        cost,
    };
    let turns = cases.into_iter().unique().map(&mut turn).collect_vec();
    let free = random.random_bool(0.2).then(|| {
        let perm = spins.first().filter(|_| random.random()).cloned();
        turn((Case::unguarded(perm.unwrap_or_else(|| shuffle(&orbits, random, keep))), Cost::ZERO))
    });
    let cosets = !guarded && free.is_none() && random.random_bool(0.2);
    let target = if cosets {
        let mut word = || {
            let factors = (0..3).map(|_| &turns.choose(random).unwrap().cases[0].perm);
            factors.fold(Perm::identity(degree), |product, perm| product.then(perm))
        };
        Target::Subgroup((0..1 + seed % 2).map(|_| word()).collect())
    } else {
        Target::Pattern(colours)
    };
    let rotations = spins.iter().filter(|_| !cosets && !seed.is_multiple_of(5) && keep()).cloned();
    let rotations = rotations.collect();
    let question = Question {
        pieces,
        goals: None,
        target,
        turns,
        free: Vec::from_iter(free.filter(|_| keep())),
        rotations,
        symmetries: spins,
    };
    Some(Puzzle { seed, question, bases })
}

/// A few cycles of one length on each orbit, with twists.
fn shuffle(orbits: &[Vec<Range<usize>>], random: &mut Random, keep: Keep) -> Perm {
    let mut images = (0..orbits.concat().last().unwrap().end).collect_vec();
    let length = random.random_range(1..=4);
    for orbit in orbits {
        let mut pieces = orbit.clone();
        pieces.shuffle(random);
        for cycle in pieces.chunks_exact(length).take(random.random_range(1..=3)) {
            let (twisting, moves, twists) = (random.random_bool(0.4), keep(), keep());
            for (from, to) in cycle.iter().zip(cycle.iter().cycle().skip(1)) {
                let twist = if twisting { random.random_range(0..from.len()) } else { 0 };
                let (to, twist) = (if moves { to } else { from }, if twists { twist } else { 0 });
                for at in 0..from.len() {
                    images[from.start + at] = to.start + (at + twist) % to.len();
                }
            }
        }
    }
    Perm::from_fn(images.len(), |sticker| images[sticker])
}

fn colours(orbits: &[Vec<Range<usize>>], random: &mut Random, keep: Keep) -> Vec<Point> {
    let mut alike = UnionFind::<Point>::new(orbits.concat().last().unwrap().end);
    let likeness = *[0, 0, 1, 3, 6].choose(random).unwrap();
    for orbit in orbits {
        for _ in 0..random.random_range(0..=likeness) {
            let (a, b) = (orbit.choose(random).unwrap(), orbit.choose(random).unwrap());
            let twist = random.random_range(0..a.len());
            if !keep() {
                continue;
            }
            for at in 0..a.len() {
                alike.union((a.start + at) as Point, (b.start + (at + twist) % b.len()) as Point);
            }
        }
    }
    alike.into_labeling()
}

#[test]
fn a_failing_puzzle_shrinks_to_the_parts_that_make_it_fail() {
    let is_costly = |turn: &Turn| turn.cost > Cost::ONE;
    let check = |puzzle: &Puzzle| {
        assert!(!puzzle.question.turns.iter().any(is_costly), "a costly turn");
        None
    };
    let is_large = |puzzle: &Puzzle| {
        let turns = &puzzle.question.turns;
        turns.len() > 4 && turns.iter().any(is_costly) && turns.iter().any(Turn::is_guarded)
    };
    let large = (0..).filter_map(|seed| puzzle(seed, 1.0, &mut || true)).find(is_large).unwrap();
    let (reason, Puzzle { question, .. }) = shrunk(large.seed, 1.0, check);
    assert!(reason.contains("a costly turn"), "{reason}");
    let [turn] = &question.turns[..] else { panic!("{}", described(&question)) };
    assert!(is_costly(turn) && !turn.is_guarded() && turn.perm().is_identity());
}
