//! Deriving a phase's coordinates from its stop.
//!
//! Each orbit of the phase is split into the orbits of the stop. What the stop asks of one of those
//! is of three sorts. Its pieces must fill it, which is a set of places. If the stop allows them only
//! a few arrangements, each kind of them has its own set. And if it allows many, but moves them in
//! step with another orbit, as the outer turns of a big cube do with the two wings of each edge, then
//! the permutation of one orbit relative to the other must be the identity. Parities and total
//! twists make one more coordinate.

use std::ops::Range;

use itertools::Itertools;
use num_integer::binomial;
use puzzlec_group::{Perm, PieceOrbit, Point, equivariant, numbered, orbits, piece_orbits};

use super::coordinate::{Coordinate, Feature, LISTED, is_odd_order, orbit, set_key};
use super::invariants::{Invariants, Quotient};
use super::ranking::{Relatives, Slots, Subsets};

/// The most arrangements of an orbit that count as few.
const FEW: usize = 2000;
/// The most values of a ranked set.
const RANKED: u64 = 1 << 26;

/// The groups of a phase, by their generators.
pub(super) struct Groups<'a> {
    pub pieces: &'a [Range<usize>],
    pub steps: &'a [Perm],
    /// All that a position may be made of. The others keep its orbits.
    pub reach: &'a [Perm],
    /// The two factors of the stop.
    pub unseen: &'a [Perm],
    pub members: &'a [Perm],
}

/// An orbit of the stop, within the `whole` orbit of the phase.
struct Part<'a> {
    points: Vec<usize>,
    whole: &'a [usize],
    has_few: bool,
}

impl Groups<'_> {
    /// The coordinates. `None` if a large part of what the stop asks has none.
    pub fn coordinates(&self) -> Option<Vec<Coordinate>> {
        let degree = self.steps[0].degree();
        let mut colours = orbits(degree, self.unseen);
        let within = orbits(degree, self.unseen.iter().chain(self.members));
        let (all, mut parts) = (piece_orbits(self.pieces, self.reach), Vec::new());
        for whole in &all {
            for (_, points) in &whole
                .points
                .iter()
                .copied()
                .sorted_by_key(|&it| within[it])
                .chunk_by(|&it| within[it])
            {
                parts.extend(self.part(points.collect(), &whole.points, &colours));
            }
        }
        // An orbit that already moves in step with another adds nothing.
        let generators = [self.reach, self.members].concat();
        let is_shadow = |&at: &usize| {
            let follows = |it: &Part| {
                let map = partners(self.members, &it.points, &parts[at].points);
                map.is_some_and(|map| equivariant(&generators, it.points[0], map[0]).is_some())
            };
            parts[..at].iter().any(follows)
        };
        let (shadows, mut coordinates) =
            ((0..parts.len()).filter(is_shadow).collect_vec(), Vec::new());
        let mut is_tied = vec![false; parts.len()];
        for [a, b] in (0..parts.len()).array_combinations() {
            let (own, other) = (&parts[a], &parts[b]);
            let Some(partners) = partners(self.members, &own.points, &other.points) else {
                continue;
            };
            (is_tied[a], is_tied[b]) = (true, true);
            if !shadows.contains(&a) && !shadows.contains(&b) {
                coordinates.push(self.pairs(own, other, &partners)?);
            }
        }
        for (part, is_tied) in parts.iter().zip(is_tied) {
            (is_tied || part.has_few).then_some(())?;
            part.points.iter().filter(|_| is_tied).for_each(|&it| colours[it] = part.points[0]);
        }
        for orbit in &all {
            coordinates.extend(self.sets(orbit, &colours)?);
        }
        let invariants = Invariants::new(self.pieces, self.reach, self.unseen);
        let quotient = Quotient::new(invariants, self.members);
        let followed = quotient.invariants.followed().collect();
        coordinates.push(Coordinate::new(followed, Feature::Invariants(quotient), self.steps)?);
        // A phase with nothing to do keeps one coordinate, and has one state.
        let mut is_needed = coordinates.iter().all(|coordinate| coordinate.size == 1);
        coordinates.retain(|coordinate| coordinate.size > 1 || std::mem::take(&mut is_needed));
        Some(coordinates)
    }

    /// An orbit of the stop, if that allows it many arrangements or every even one.
    fn part<'a>(
        &self,
        points: Vec<usize>,
        whole: &'a [usize],
        colours: &[usize],
    ) -> Option<Part<'a>> {
        let start = points.iter().map(|&point| point as Point).collect_vec();
        let shown =
            |(place, point): (&Point, &usize)| colours[*point] << Point::BITS | *place as usize;
        let key = |places: &[Point]| set_key(places.iter().zip(&points).map(shown));
        let patterns = orbit(&start, self.members, key, FEW).map(|orbit| orbit.keys.len());
        let even = (3..=points.len()).fold(1, usize::saturating_mul);
        let is_part = patterns.is_none_or(|patterns| patterns >= even.max(3));
        is_part.then_some(Part { points, whole, has_few: patterns.is_some() })
    }

    /// The places of one part's stickers, each with that of its partner in another.
    fn pairs(&self, own: &Part, other: &Part, partners: &[usize]) -> Option<Coordinate> {
        let slots = [(&own.points[..], own.whole), (partners, other.whole)].map(|(first, all)| {
            let places = first.iter().chain(all).copied().unique().collect_vec();
            Slots::new(self.steps[0].degree(), &places, 1)
        });
        let count = Some(own.whole.len()).filter(|&it| it == other.whole.len() && it <= 16)?;
        let relatives = Relatives::new(slots, count, partners.len(), self.steps)?;
        let followed = own.points.iter().interleave(partners).map(|&it| it as Point).collect();
        Coordinate::new(followed, Feature::Pairs(relatives), self.steps)
    }

    /// A set of places for each kind of piece in an orbit.
    fn sets(&self, orbit: &PieceOrbit, colours: &[usize]) -> Option<Vec<Coordinate>> {
        let blocks = orbit.points.chunks(orbit.twist).collect_vec();
        // The stickers of a piece that have its least colour say all that is seen of it.
        let marks = |block: &[usize]| block.iter().copied().min_set_by_key(|&it| colours[it]);
        let kind = numbered(blocks.iter().map(|block| colours[marks(block)[0]]));
        let kinds =
            kind.into_iter().zip(&blocks).map(|(kind, it)| (kind, marks(it))).into_group_map();
        let kinds = kinds.into_values().sorted_by_key(|kind| (kind.len(), kind[0][0]));
        let mut kinds = kinds.collect_vec();
        // The places of the commonest kind follow from the rest, and its twists are best read by slot.
        let last = kinds.pop()?;
        if last[0].len() < orbit.twist {
            let is_oriented = kinds.iter().all(|kind| kind[0].len() == last[0].len());
            let all = [kinds.concat(), last.clone()].concat();
            kinds.push(if is_oriented { all } else { last });
        }
        let set = |kind: Vec<Vec<usize>>| {
            let (count, chosen) = (blocks.len(), kind.len());
            let is_ranked = kind[0].len() == orbit.twist
                && count <= Subsets::MOST_SLOTS
                && (LISTED as u64 + 1..=RANKED).contains(&binomial(count as u64, chosen as u64));
            let slots = || Slots::new(colours.len(), &orbit.points, orbit.twist);
            let subsets = is_ranked.then(|| Subsets::new(slots(), count, chosen, self.steps));
            let followed = kind.concat().into_iter().map(|it| it as Point).collect_vec();
            // The stop may allow a few pieces only their even arrangements.
            let is_even = |member: &Perm| {
                let places = kind.iter().map(|piece| member.image(piece[0]));
                places.clone().all(|it| followed.contains(&(it as Point))) && !is_odd_order(places)
            };
            let is_signed =
                (2..count).contains(&chosen) && self.members.iter().chain(self.unseen).all(is_even);
            let signed =
                || Coordinate::new(followed.clone(), Feature::Signed(kind[0].len()), self.steps);
            let signed = (is_signed && !is_ranked).then(signed).flatten();
            signed.or_else(|| Coordinate::new(followed, Feature::Set(subsets), self.steps))
        };
        kinds.into_iter().map(set).collect()
    }
}

/// For each of `own`, the sticker of `others` that `generators` move in step with it.
fn partners(generators: &[Perm], own: &[usize], others: &[usize]) -> Option<Vec<usize>> {
    others.iter().filter(|_| own.len() == others.len()).find_map(|&other| {
        let images = equivariant(generators, own[0], other)?;
        own.iter()
            .map(|&it| images[it])
            .collect::<Option<Vec<_>>>()
            .filter(|it| it.iter().all_unique())
    })
}
