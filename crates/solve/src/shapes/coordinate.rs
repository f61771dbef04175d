//! Coordinates: the places of a few pieces as a small number, with a table for each element. Or
//! else what a few cannot show: the parity of many, or the coset of a subgroup.

use indexmap::IndexMap;
use itertools::Itertools;
use puzzlec_group::{Perm, Point, mix};
use puzzlec_space::{Projection, ShapeGraph};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// The most values of a coordinate.
pub(super) const VALUES: usize = 1 << 16;

/// Stickers that look alike, and are followed as a set. They are on pieces of one kind.
pub(super) type Feature = Vec<Point>;

pub(super) struct Coordinate {
    pub size: usize,
    /// For each element, where its table starts in `moves`. The first table changes nothing.
    pub offsets: Vec<u32>,
    pub moves: Vec<u16>,
    reading: Reading,
}

enum Reading {
    Places(Placings),
    /// The stickers of each piece.
    Parity(Vec<Feature>),
    Cosets(Projection, Cosets),
}

/// A member for each thing that a projection tells apart, by its name.
type Cosets = IndexMap<Vec<Point>, Perm, FxBuildHasher>;

/// The placings of some features, numbered. A placing's key is a sum of random terms, as wide as a
/// stored table's name, so that two never share one.
pub(super) struct Placings {
    stickers: Vec<Point>,
    /// For each of those stickers and each place, its term.
    terms: Vec<Vec<u128>>,
    values: FxHashMap<u128, u16>,
    /// For each value, the places of the stickers.
    places: Vec<Point>,
}

impl Coordinate {
    /// The coordinate of `features`, which stay `within` some places. `None` if it has too many
    /// values.
    pub fn new(graph: &ShapeGraph, features: &[Feature], within: &[Point]) -> Option<Self> {
        let (actions, kinds) = graph.actions(within);
        let mut moves = vec![Vec::new(); actions.len()];
        let record = |action: usize, value| moves[action].push(value);
        let placings = Placings::list(features, &actions, VALUES, record)?;
        let size = placings.count();
        debug_assert!(u32::try_from(actions.len() * size).is_ok());
        let offsets = kinds.iter().map(|&kind| kind * size as u32).collect();
        Some(Self { size, offsets, moves: moves.concat(), reading: Reading::Places(placings) })
    }

    /// The parity of some pieces, which only trade places among themselves.
    pub fn parity(graph: &ShapeGraph, pieces: &[Feature]) -> Self {
        let offsets = graph.elements.iter().map(|element| 2 * u32::from(parity(pieces, element)));
        let reading = Reading::Parity(pieces.to_vec());
        Self { size: 2, offsets: offsets.collect(), moves: vec![0, 1, 1, 0], reading }
    }

    /// The coordinate of all that a projection tells apart, if that is at `most` so many things.
    pub fn cosets(graph: &ShapeGraph, projection: &Projection, most: usize) -> Option<Self> {
        let cosets = cosets(graph, projection, most)?;
        let moved = graph.elements.iter().cartesian_product(cosets.values());
        let moves = moved
            .map(|(element, member)| cosets.get_index_of(&projection.name(&member.then(element))));
        let (moves, size) =
            (moves.map(|value| Some(value? as u16)).collect::<Option<_>>()?, cosets.len());
        let offsets = (0..graph.elements.len()).map(|element| (element * size) as u32).collect();
        Some(Self { size, offsets, moves, reading: Reading::Cosets(projection.clone(), cosets) })
    }

    /// The value of a member of the group.
    pub fn value(&self, member: &Perm) -> u16 {
        match &self.reading {
            Reading::Places(placings) => placings.value(member),
            Reading::Parity(pieces) => parity(pieces, member),
            Reading::Cosets(projection, cosets) => {
                cosets.get_index_of(&projection.name(member)).expect("all are listed") as u16
            }
        }
    }

    /// The places, at a value, of the stickers that it follows.
    pub fn places(&self, value: usize) -> &[Point] {
        if let Reading::Places(placings) = &self.reading { placings.places(value) } else { &[] }
    }

    /// The image of a value under an element.
    #[inline(always)]
    pub fn after(&self, value: u16, element: u32) -> u16 {
        self.moves[self.offsets[element as usize] as usize + value as usize]
    }

    pub fn bytes(&self) -> usize {
        2 * (self.moves.len() + self.size * self.places(0).len()) + 48 * self.size
    }
}

/// All that a projection tells apart in a graph's group, unless there are more than `most`.
pub(super) fn cosets(graph: &ShapeGraph, projection: &Projection, most: usize) -> Option<Cosets> {
    let named = |member: Perm| (projection.name(&member), member);
    let (mut cosets, mut next) = (Cosets::from_iter([named(graph.elements[0].clone())]), 0);
    while let Some((_, member)) = cosets.get_index(next).filter(|_| cosets.len() <= most) {
        let images = graph.group.generators().map(|by| named(member.then(by))).collect_vec();
        cosets.extend(images);
        next += 1;
    }
    (cosets.len() <= most).then_some(cosets)
}

/// 1 if a member permutes some pieces oddly.
pub(super) fn parity(pieces: &[Feature], member: &Perm) -> u16 {
    let places = pieces.iter().map(|piece| member.images()[piece[0] as usize]);
    places.array_combinations().filter(|[a, b]| a > b).count() as u16 % 2
}

impl Placings {
    /// All that `actions` make of the features, unless there are more than `most`. For each value
    /// in turn, `record` is told what each action makes of it.
    pub fn list(
        features: &[Feature],
        actions: &[&Perm],
        most: usize,
        mut record: impl FnMut(usize, u16),
    ) -> Option<Self> {
        let degree = actions[0].degree() as u64;
        let terms = features.iter().zip(1u64..).flat_map(|(feature, mark)| {
            let term = |place| {
                let [low, high] = [0u64, 1].map(|half| mix(mark << 20 | place << 1 | half));
                u128::from(high) << 64 | u128::from(low)
            };
            std::iter::repeat_n((0..degree).map(term).collect_vec(), feature.len())
        });
        let stickers = features.concat();
        let mut placings = Self {
            terms: terms.collect(),
            values: FxHashMap::default(),
            places: stickers.clone(),
            stickers,
        };
        placings.values.insert(placings.key(placings.stickers.iter().copied()), 0);
        let (mut next, mut places) = (0, Vec::new());
        while next < placings.count() {
            places.clear();
            places.extend(placings.places(next));
            for (at, action) in actions.iter().enumerate() {
                let moved = places.iter().map(|&place: &Point| action.images()[place as usize]);
                let (key, count) = (placings.key(moved.clone()), placings.count());
                let value = *placings.values.entry(key).or_insert(count as u16);
                if placings.count() > count {
                    placings.places.extend(moved);
                }
                record(at, value);
            }
            if placings.count() > most {
                return None;
            }
            next += 1;
        }
        Some(placings)
    }

    pub fn count(&self) -> usize {
        self.values.len()
    }

    fn places(&self, value: usize) -> &[Point] {
        &self.places[value * self.stickers.len()..][..self.stickers.len()]
    }

    fn value(&self, member: &Perm) -> u16 {
        self.values[&self.key(self.stickers.iter().map(|&s| member.images()[s as usize]))]
    }

    #[inline]
    fn key(&self, places: impl Iterator<Item = Point>) -> u128 {
        places
            .zip(&self.terms)
            .fold(0, |key, (place, terms)| key.wrapping_add(terms[place as usize]))
    }
}
