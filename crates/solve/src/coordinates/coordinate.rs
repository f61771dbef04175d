//! A coordinate: a number for one feature of a position, on which the steps act.

use std::hash::Hash;

use indexmap::IndexSet;
use itertools::Itertools;
use puzzlec_group::{Perm, Point, mix};
use rustc_hash::FxBuildHasher;

use super::invariants::Quotient;
use super::ranking::{Relatives, Subsets};

/// The most values of a coordinate that has a move table.
pub(super) const LISTED: usize = 1 << 16;

/// What is read from the places of some stickers.
pub(super) enum Feature {
    /// The set of those places. It is ranked if it is too large to list.
    Set(Option<Subsets>),
    /// That set, and the parity of the order of every so many of them.
    Signed(usize),
    /// The set of the pairs of places of each sticker and the next, its partner.
    Pairs(Relatives),
    Invariants(Quotient),
}

pub(super) struct Coordinate {
    pub followed: Vec<Point>,
    pub feature: Feature,
    pub size: usize,
    /// The key of each value, and the move table. Both are empty if the values are ranked.
    keys: IndexSet<u64, FxBuildHasher>,
    moves: Vec<u32>,
    steps: usize,
}

impl Coordinate {
    /// `None` if it is not ranked, and has too many values to list.
    pub fn new(followed: Vec<Point>, feature: Feature, steps: &[Perm]) -> Option<Self> {
        let size = match &feature {
            Feature::Set(Some(subsets)) => subsets.size(),
            Feature::Pairs(relatives) => relatives.size(),
            _ => 0,
        };
        let (keys, moves) = Default::default();
        let ranked = Self { followed, feature, size, keys, moves, steps: steps.len() };
        if size > LISTED {
            return Some(ranked);
        }
        let key = |places: &[Point]| ranked.key(places.iter().map(|&place| place.into()));
        let Orbit { keys, moves } = orbit(&ranked.followed, steps, key, LISTED)?;
        Some(Self { size: keys.len(), keys, moves, ..ranked })
    }

    /// A hash of the feature, from the places of the followed stickers.
    pub fn key(&self, places: impl Iterator<Item = usize>) -> u64 {
        match &self.feature {
            Feature::Set(_) => set_key(places),
            Feature::Signed(each) => {
                let places = places.collect_vec();
                set_key(places.iter().copied())
                    ^ u64::from(is_odd_order(places.into_iter().step_by(*each)))
            }
            Feature::Pairs(_) => set_key(places.tuples().map(|(a, b)| a << Point::BITS | b)),
            Feature::Invariants(quotient) => quotient.class(places).map_or(!0, |it| it as u64),
        }
    }

    /// Its value where each sticker is at its `place`. `None` if the steps make no such value.
    pub fn encode(&self, place: impl Fn(usize) -> usize) -> Option<u32> {
        self.value(self.followed.iter().map(|&sticker| place(sticker.into())))
    }

    /// The same, from the places of the followed stickers.
    pub fn value(&self, places: impl Iterator<Item = usize>) -> Option<u32> {
        match &self.feature {
            Feature::Set(Some(subsets)) if self.keys.is_empty() => subsets.encode(places),
            Feature::Pairs(relatives) if self.keys.is_empty() => relatives.encode(places),
            _ => self.keys.get_index_of(&self.key(places)).map(|value| value as u32),
        }
    }

    /// Writes what the steps from `first` on make of a value.
    #[inline(always)]
    pub fn successors(&self, value: u32, first: usize, out: &mut [u32]) {
        match &self.feature {
            Feature::Set(Some(it)) if self.keys.is_empty() => it.successors(value, first, out),
            Feature::Pairs(it) if self.keys.is_empty() => it.successors(value, first, out),
            _ => {
                out.copy_from_slice(&self.moves[value as usize * self.steps + first..][..out.len()])
            }
        }
    }

    pub fn bytes(&self) -> u64 {
        (size_of_val(&self.moves[..]) + 32 * self.keys.len()) as u64
    }
}

/// Whether a list has an odd number of inversions.
pub(super) fn is_odd_order(list: impl Iterator<Item: Ord + Clone> + Clone) -> bool {
    list.array_combinations().filter(|[a, b]| a > b).count() % 2 == 1
}

pub(super) fn set_key(items: impl Iterator<Item = usize>) -> u64 {
    items.map(|item| mix(item as u64)).fold(0, u64::wrapping_add)
}

/// The keys of an orbit, and for each and each generator the index of its image.
pub(super) struct Orbit<K> {
    pub keys: IndexSet<K, FxBuildHasher>,
    pub moves: Vec<u32>,
}

/// What `generators` make of some places, as far as `key` tells them apart. `None` past `most`.
pub(super) fn orbit<K: Hash + Eq>(
    start: &[Point],
    generators: &[Perm],
    key: impl Fn(&[Point]) -> K,
    most: usize,
) -> Option<Orbit<K>> {
    let mut orbit = Orbit { keys: IndexSet::from_iter([key(start)]), moves: Vec::new() };
    let (mut places, mut next, mut done) = (start.to_vec(), start.to_vec(), 0);
    while done < orbit.keys.len() {
        for images in generators.iter().map(Perm::images) {
            let from = &places[done * start.len()..];
            next.iter_mut().zip(from).for_each(|(to, &from)| *to = images[usize::from(from)]);
            let (index, is_new) = orbit.keys.insert_full(key(&next));
            places.extend(&next[..if is_new { next.len() } else { 0 }]);
            orbit.moves.push(index as u32);
        }
        done += 1;
        if orbit.keys.len() > most {
            return None;
        }
    }
    Some(orbit)
}

/// The values that some coordinates have together in the group of `members`, unless there are over
/// `most`. Those that the steps cannot make are left out.
pub(super) fn joint_values(
    coordinates: &[&Coordinate],
    members: &[Perm],
    most: usize,
) -> Option<Vec<Vec<u32>>> {
    let start = coordinates.iter().flat_map(|it| it.followed.iter().copied()).collect_vec();
    let key = |mut places: &[Point]| {
        let read = |coordinate: &&Coordinate| {
            let own;
            (own, places) = places.split_at(coordinate.followed.len());
            let own = own.iter().map(|&place| usize::from(place));
            coordinate.value(own.clone()).ok_or_else(|| coordinate.key(own))
        };
        coordinates.iter().map(read).collect_vec()
    };
    let keys = orbit(&start, members, key, most)?.keys;
    Some(keys.into_iter().filter_map(|values| values.into_iter().try_collect().ok()).collect())
}
