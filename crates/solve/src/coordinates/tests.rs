//! The coordinates and their tables against plain permutations.

use std::collections::HashMap;

use itertools::Itertools;
use puzzlec_base::Silent;
use puzzlec_group::{Perm, Point, ProductReplacement, closure};
use puzzlec_space::{Pieces, Resources};

use super::Stop;
use super::coordinate::{Coordinate, Feature};
use super::ranking::{Relatives, Slots, Subsets};
use super::stop::alike;
use super::table::{DistanceTable, Layout};

/// The permutation of `degree` points with these cycles.
fn cycles(degree: usize, cycles: &[&[usize]]) -> Perm {
    let trips = cycles.iter().flat_map(|it| it.iter().copied().circular_tuple_windows());
    let images: HashMap<usize, usize> = trips.collect();
    Perm::from_fn(degree, |point| images.get(&point).copied().unwrap_or(point))
}

/// Steps on two rings of `count` points. Unless `even`, one is odd on the first ring alone.
fn ring_steps(count: usize, even: bool) -> Vec<Perm> {
    let [first, second] = [0, count].map(|start| (start..start + count).collect_vec());
    let short = &first[..if even { 3 } else { 2 }];
    let steps = [&[&first[..], &second][..], &[short], &[&second[1..4]]];
    let steps = steps.map(|it| cycles(2 * count, it));
    steps.iter().flat_map(|step| [step.clone(), step.inverse()]).unique().collect()
}

fn pairs(count: usize, chosen: usize, steps: &[Perm]) -> Coordinate {
    let slots = [0, count].map(|it| Slots::new(2 * count, &(it..it + count).collect_vec(), 1));
    let relatives = Relatives::new(slots, count, chosen, steps).unwrap();
    let followed = (0..chosen).flat_map(|it| [it as Point, (it + count) as Point]).collect();
    Coordinate::new(followed, Feature::Pairs(relatives), steps).unwrap()
}

#[test]
fn ranked_coordinates_move_as_their_pieces_do() {
    let (even, odd) = (ring_steps(12, true), ring_steps(12, false));
    let round = [cycles(24, &[&(0..24).collect_vec()]), cycles(24, &[&[0, 7]])];
    let subsets = Subsets::new(Slots::new(24, &(0..24).collect_vec(), 1), 24, 8, &round);
    let set = Coordinate::new((3..11).collect(), Feature::Set(Some(subsets)), &round).unwrap();
    for (coordinate, steps, size) in [
        (pairs(12, 12, &even), &even[..], 239_500_800),
        (pairs(12, 12, &odd), &odd, 479_001_600),
        (pairs(12, 4, &odd), &odd, 495 * 11_880),
        (set, &round, 735_471),
    ] {
        assert_eq!(coordinate.size, size);
        let (mut draws, mut keys) = (ProductReplacement::new(24, steps.to_vec()), HashMap::new());
        let value = |position: &Perm| coordinate.encode(|it| position.image(it)).unwrap();
        for position in (0..3000).map(|_| draws.draw()) {
            let mut row = vec![0; steps.len()];
            coordinate.successors(value(&position), 0, &mut row);
            assert_eq!(row, steps.iter().map(|step| value(&position.then(step))).collect_vec());
            // Two positions share a value only if they share the feature.
            let key =
                coordinate.key(coordinate.followed.iter().map(|&it| position.image(it.into())));
            assert!((value(&position) as usize) < size);
            assert_eq!(*keys.entry(value(&position)).or_insert(key), key);
        }
    }
}

#[test]
fn a_table_has_the_distances_of_a_plain_search() {
    let steps = ring_steps(5, true);
    let set = Coordinate::new(vec![0, 1], Feature::Set(None), &steps).unwrap();
    let all = [pairs(5, 5, &steps), set];
    let state = |it: &Perm| all.each_ref().map(|own| own.encode(|at| it.image(at)).unwrap());

    let mut level = vec![Perm::identity(10)];
    let mut distances = HashMap::from([(state(&level[0]), 0)]);
    for distance in 1..30 {
        let next = level.iter().cartesian_product(&steps).map(|(it, step)| it.then(step));
        let next = next.filter(|it| !distances.contains_key(&state(it))).unique_by(state);
        level = next.collect();
        distances.extend(level.iter().map(|it| (state(it), distance)));
    }
    assert_eq!(distances.len(), 60 * 10);

    let goals = [state(&Perm::identity(10)).to_vec()];
    for expanded in [600, 20] {
        let layout = Layout { coordinates: vec![0, 1], cells: 600, expanded };
        let filled = layout.fill(&all, &goals, steps.len(), Resources::new(1 << 20, &Silent));
        let table = DistanceTable::new(layout, &all, filled.unwrap());
        let beyond = table.distances[0];
        assert_eq!(distances.values().all(|&it| it < beyond), expanded == 600);
        for (state, &distance) in &distances {
            assert_eq!(table.distances[table.code(table.cell(state))], beyond.min(distance));
        }
    }
}

/// Seven pieces, of which two are alike, and two stops that are not nested.
#[test]
fn a_stop_is_what_its_moves_take_to_the_next() {
    let all = (0..7).map(|at| at..at + 1).collect_vec();
    let pieces = Pieces { all: &all, orbit: &[0; 7], memory: 1 << 24, progress: &Silent };
    let unseen = alike(&all, &[0, 0, 1, 2, 3, 4, 5]);
    let later = vec![cycles(7, &[&[2, 3, 4]]), cycles(7, &[&[2, 3]]), cycles(7, &[&[5, 6]])];
    let earlier = vec![cycles(7, &[&[1, 2], &[4, 5]])];
    let next = Stop::new(pieces, later.clone(), &unseen).unwrap();
    let stop = Stop::new(pieces, earlier.clone(), &next.unseen).unwrap();

    let group = |generators: &[Perm]| closure(7, generators, 5040).unwrap();
    let product = |left: &[Perm], right: &[Perm]| {
        left.iter().cartesian_product(&group(right)).map(|(a, b)| a.then(b)).collect_vec()
    };
    let in_next = product(&group(&unseen).into_iter().collect_vec(), &later);
    let in_stop = product(&in_next, &earlier);
    let every = (0..7).permutations(7).map(|images| Perm::from_images(&images)).collect_vec();
    assert!(every.iter().all(|it| next.contains(it) == in_next.contains(it)));
    // It may leave out some of those, but has every order of the three that the next stop does not see.
    let held = every.iter().filter(|it| stop.contains(it)).collect_vec();
    assert!(held.iter().all(|it| in_stop.contains(it)));
    assert_eq!(held.len(), 2 * 6 * 2);
}
