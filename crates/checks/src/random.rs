//! Random small questions, with twists, alike pieces, odd costs, guards and symmetries.

use std::ops::Range;

use itertools::Itertools;
use petgraph::unionfind::UnionFind;
use puzzlec_group::{Perm, Point, Random};
use puzzlec_space::question::{Case, Cost, Guard, Power, Question, Target, Turn};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

use super::plain::elements;

/// A question, and what each base of its powers does.
pub fn question(seed: u64) -> Option<(Question, Vec<Perm>)> {
    question_of(seed, 0.2)
}

/// The same, with this chance of having guards.
pub fn question_of(seed: u64, guarded: f64) -> Option<(Question, Vec<Perm>)> {
    let random = &mut Random::seed_from_u64(seed);
    let mut orbits: Vec<Vec<Range<usize>>> = Vec::new();
    let mut degree = 0;
    for _ in 0..random.random_range(1..=3) {
        let (pieces, twist) = (random.random_range(1..=8), *[1, 1, 1, 2, 2, 3, 4].choose(random)?);
        orbits.push((0..pieces).map(|at| degree + at * twist..degree + (at + 1) * twist).collect());
        degree += pieces * twist;
    }
    let pieces = orbits.concat();
    let spins = (0..random.random_range(0..=2)).map(|_| shuffle(&orbits, random)).collect_vec();
    let spun = elements(degree, &spins, 24)?;

    let colours = colours(&orbits, random);
    let guarded = random.random_bool(guarded);
    let mut cases = Vec::new();
    for _ in 0..random.random_range(1..=3) {
        let colour = *colours.choose(random)?;
        let allowed = (0..degree as Point)
            .filter(|&s| (colours[s as usize] == colour) ^ !seed.is_multiple_of(3));
        let demand = (random.random_range(0..degree) as Point, allowed.collect());
        let guard = Guard::new((guarded && random.random_bool(0.7)).then_some(demand));
        let case = Case { guard, perm: shuffle(&orbits, random) };
        let costs = [(1, 1), (1, 1), (2, 1), (3, 2), (0, 1), (1, 3), (7, 1)];
        let (cost, parts) = if seed.is_multiple_of(2) { (1, 1) } else { *costs.choose(random)? };
        let backs = (guarded || random.random_bool(0.8)).then(|| case.inverse());
        let images = if random.random_bool(0.85) { &spun[..] } else { &spun[..1] };
        for (case, by) in [case].into_iter().chain(backs).cartesian_product(images) {
            cases.push((case.conjugate(by), Cost::new(cost, parts)));
        }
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
        turn((Case::unguarded(perm.unwrap_or_else(|| shuffle(&orbits, random))), Cost::ZERO))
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
    let rotations = spins.iter().filter(|_| !cosets && !seed.is_multiple_of(5)).cloned();
    let rotations = rotations.collect();
    let question = Question {
        pieces,
        goals: None,
        target,
        turns,
        free: Vec::from_iter(free),
        rotations,
        symmetries: spins,
    };
    Some((question, bases))
}

/// A few cycles of one length on each orbit, with twists.
fn shuffle(orbits: &[Vec<Range<usize>>], random: &mut Random) -> Perm {
    let mut images = (0..orbits.concat().last().unwrap().end).collect_vec();
    let length = random.random_range(1..=4);
    for orbit in orbits {
        let mut pieces = orbit.clone();
        pieces.shuffle(random);
        for cycle in pieces.chunks_exact(length).take(random.random_range(1..=3)) {
            let twisting = random.random_bool(0.4);
            for (from, to) in cycle.iter().zip(cycle.iter().cycle().skip(1)) {
                let twist = if twisting { random.random_range(0..from.len()) } else { 0 };
                for at in 0..from.len() {
                    images[from.start + at] = to.start + (at + twist) % to.len();
                }
            }
        }
    }
    Perm::from_fn(images.len(), |sticker| images[sticker])
}

fn colours(orbits: &[Vec<Range<usize>>], random: &mut Random) -> Vec<Point> {
    let mut alike = UnionFind::<Point>::new(orbits.concat().last().unwrap().end);
    let likeness = *[0, 0, 1, 3, 6].choose(random).unwrap();
    for orbit in orbits {
        for _ in 0..random.random_range(0..=likeness) {
            let (a, b) = (orbit.choose(random).unwrap(), orbit.choose(random).unwrap());
            let twist = random.random_range(0..a.len());
            for at in 0..a.len() {
                alike.union((a.start + at) as Point, (b.start + (at + twist) % b.len()) as Point);
            }
        }
    }
    alike.into_labeling()
}
