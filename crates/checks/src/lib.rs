//! Every engine, in every configuration, against the plain one, on random puzzles.

#![cfg(test)]

mod abelian;
mod bucketed;
mod guarded;
mod keys;
mod meet_in_the_middle;
mod plain;
mod proving;
mod published;
mod random;
mod solving;

use puzzlec_base::progress::Silent;
use puzzlec_census::{Census, GridCensus, Resources, SortedCensus, antipodes};
use puzzlec_group::Perm;
use puzzlec_space::question::{Cost, Power};
use puzzlec_space::simd::Simd;
use puzzlec_space::{Layout, Space};

use self::plain::Plain;
use self::random::{Features, Puzzle};

const MEMORY: u64 = 1 << 30;

/// Runs each engine to the end, with and without symmetry, on both instruction sets.
fn each_census(space: &Space, layouts: usize, mut check: impl FnMut(&dyn Census, String)) {
    for (symmetries, inversion, simd) in [
        (&space.symmetries[..], space.allows_inversion(), Simd::detect()),
        (&space.symmetries[..], false, Simd::PORTABLE),
        (&space.symmetries[..1], false, Simd::detect()),
    ] {
        let resources = Resources { memory: MEMORY, simd, progress: &Silent };
        let candidates = Layout::search(space, symmetries, 0.0);
        assert!(!candidates.is_empty());
        for layout in candidates.iter().step_by(candidates.len().div_ceil(layouts)) {
            let census = GridCensus::run(
                space,
                layout,
                GridCensus::planes(space, layout, MEMORY),
                symmetries,
                u64::MAX,
                resources,
            )
            .unwrap();
            check(&census, format!("{:?}, {simd:?}", layout.colours()));
        }
        let mut census = SortedCensus::new(space, symmetries, inversion, resources).unwrap();
        while census.levels().next().is_some() {
            census.advance(true).unwrap();
        }
        check(&census, format!("sorted, {} symmetries, {inversion}, {simd:?}", symmetries.len()));
    }
}

fn counts(space: &Space, census: &dyn Census) -> Vec<(Cost, u128)> {
    let row = |&(at, count): &(u64, u128)| (space.unit * at, count / space.copies as u128);
    census.levels().counts.iter().map(row).collect()
}

/// Checks one random question, and returns the features that it had.
fn check(Puzzle { question, bases, .. }: &Puzzle) -> Features {
    let plain = Plain::new(question, 6000)?;
    let space = Space::new(question, MEMORY).unwrap();
    let total: u128 = plain.counts.iter().map(|(_, count)| count).sum();
    let diameter = plain.counts.last()?.0;
    assert_eq!(space.positions(), total.into());
    assert!(space.unit * space.counting_bound() <= diameter);
    each_census(&space, 4, |census, engine| {
        assert_eq!(counts(&space, census), plain.counts, "{engine}");
        let found = antipodes(&space, census, 2);
        assert!(!found.is_empty(), "{engine}");
        for (start, sequence) in found {
            let turn =
                |state: Perm, power: &Power| state.then(&bases[power.base].power(power.amount));
            let state = sequence.iter().fold(start, turn);
            assert_eq!(plain.distance(&state), Some(diameter), "{engine}");
        }
    });
    let features = [
        ("symmetry", space.symmetries.len() > 2),
        ("inversion", space.allows_inversion()),
        ("merging", space.merges.len() > 1),
        ("fixed positions", &space.classes * space.merges.len() != space.states),
        ("copies", space.copies > 1),
        ("several goals", space.goals.len() > space.merges.len()),
        ("guards", space.steps.iter().any(|step| !step.case.guard.is_empty())),
        ("cosets", matches!(question.target, puzzlec_space::question::Target::Subgroup(_))),
        ("free moves", !question.free.is_empty()),
        ("zero costs", space.costs().contains(&0)),
        ("fractions", !space.unit.is_integer()),
        ("one-way turns", !space.is_reversible()),
    ];
    Some(features.iter().filter(|(_, has)| *has && total >= 20).map(|(name, _)| *name).collect())
}

#[test]
fn engines_agree_with_the_plain_census_on_random_puzzles() {
    let tried = random::check_all(random::seeds(4000), 0.2, check);
    assert!(
        tried.len() == 12 && tried.values().all(|&times| times >= 5),
        "too few cases: {tried:?}"
    );
}

/// It is short enough to run under an emulator, for another processor's vector instructions.
#[test]
fn the_vector_kernels_of_every_engine_agree_with_plain_ones() {
    for check in [check, meet_in_the_middle::check, proving::check, solving::check] {
        assert!(!random::check_all(random::seeds(100), 0.0, check).is_empty());
    }
}
