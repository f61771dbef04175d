//! Parities and total twists: what a position shows beyond any pattern of colours.

use std::ops::Range;

use itertools::Itertools;
use num_integer::Integer;
use puzzlec_group::{Perm, PieceOrbit, Point, piece_orbits};

use super::ranking::is_odd;

/// Some invariants of a group. Each is a homomorphism to a cyclic group.
#[derive(Clone)]
pub(super) struct Invariants {
    pub parts: Vec<Invariant>,
    /// For each sticker, its piece orbit and its index there.
    sites: Vec<Option<(usize, usize)>>,
}

#[derive(Clone)]
pub(super) struct Invariant {
    orbit: PieceOrbit,
    number: usize,
    is_parity: bool,
    pub modulus: usize,
}

impl Invariants {
    /// The invariants of the group of `generators` and `unseen` that the first change and the second
    /// do not.
    pub fn new(pieces: &[Range<usize>], generators: &[Perm], unseen: &[Perm]) -> Self {
        let orbits = piece_orbits(pieces, &[generators, unseen].concat());
        let mut all =
            Self { parts: vec![], sites: vec![None; pieces.last().map_or(0, |it| it.end)] };
        for (number, orbit) in orbits.into_iter().enumerate() {
            orbit
                .points
                .iter()
                .enumerate()
                .for_each(|(at, &it)| all.sites[it] = Some((number, at)));
            let parities = if orbit.blocks() <= u128::BITS as usize { 2 } else { 1 };
            for (is_parity, modulus) in
                [(true, parities), (false, orbit.twist)].into_iter().filter(|it| it.1 > 1)
            {
                let mut part = Invariant { orbit: orbit.clone(), number, is_parity, modulus };
                let of = |part: &Invariant, perm: &Perm| {
                    all.value(part, part.followed().map(|it| perm.image(it))).unwrap_or(0)
                };
                part.modulus = unseen.iter().fold(modulus, |left, it| left.gcd(&of(&part, it)));
                if generators.iter().any(|perm| of(&part, perm) > 0) {
                    all.parts.push(part);
                }
            }
        }
        all
    }

    /// The stickers whose places decide them.
    pub fn followed(&self) -> impl Iterator<Item = Point> {
        self.parts.iter().flat_map(Invariant::followed).map(|sticker| sticker as Point)
    }

    /// Their values, from the places of the followed stickers. `None` where one has left its orbit.
    pub fn values(
        &self,
        mut places: impl Iterator<Item = usize>,
    ) -> impl Iterator<Item = Option<usize>> {
        self.parts.iter().map(move |it| self.value(it, places.by_ref().take(it.orbit.blocks())))
    }

    pub fn of(&self, position: &Perm) -> Option<Vec<usize>> {
        self.values(self.followed().map(|it| position.image(it.into()))).collect()
    }

    fn value(&self, part: &Invariant, places: impl Iterator<Item = usize>) -> Option<usize> {
        let indices = places.map(|place| self.sites[place].filter(|it| it.0 == part.number));
        let (indices, twist) = (indices.map(|site| Some(site?.1)), part.orbit.twist);
        if !part.is_parity {
            return Some(indices.sum::<Option<usize>>()? % part.modulus);
        }
        let slots = indices.map(|at| at.map(|at| (at / twist) as u8).ok_or(()));
        Some(usize::from(slots.process_results(|slots| is_odd(slots)).ok()?) % part.modulus)
    }
}

impl Invariant {
    fn followed(&self) -> impl Iterator<Item = usize> {
        self.orbit.points.iter().copied().step_by(self.orbit.twist)
    }
}

/// Invariants up to those of a subgroup.
pub(super) struct Quotient {
    pub invariants: Invariants,
    /// For each vector of values, as a number in mixed radix, the least of its coset.
    least: Vec<usize>,
}

impl Quotient {
    /// Of many invariants it takes only the first.
    pub fn new(mut invariants: Invariants, subgroup: &[Perm]) -> Self {
        const VECTORS: usize = 1 << 12;
        let mut vectors = 1usize;
        invariants.parts.retain(|part| {
            vectors = vectors.saturating_mul(part.modulus);
            vectors <= VECTORS
        });
        let mut whole = Self::listed(invariants, subgroup);
        let mut units = whole.strides().into_iter();
        whole.invariants.parts.retain(|_| units.next().is_some_and(|unit| whole.least[unit] > 0));
        Self::listed(whole.invariants, subgroup)
    }

    fn strides(&self) -> Vec<usize> {
        let moduli = self.invariants.parts.iter().map(|part| part.modulus);
        moduli.scan(1, |next, it| Some(std::mem::replace(next, *next * it))).collect()
    }

    fn listed(invariants: Invariants, subgroup: &[Perm]) -> Self {
        let size = invariants.parts.iter().map(|part| part.modulus).product();
        let mut quotient = Self { invariants, least: Vec::new() };
        let (strides, parts) = (quotient.strides(), &quotient.invariants.parts);
        let shift = |by: Vec<usize>| {
            let digits = || itertools::izip!(parts, &strides, &by);
            let sum =
                |at| digits().map(|(it, unit, by)| (at / unit + by) % it.modulus * unit).sum();
            Perm::from_fn(size, sum)
        };
        let shifts = subgroup.iter().filter_map(|member| quotient.invariants.of(member)).unique();
        quotient.least = puzzlec_group::orbits(size, &shifts.map(shift).collect_vec());
        quotient
    }

    /// A number for the coset.
    pub fn class(&self, places: impl Iterator<Item = usize>) -> Option<usize> {
        let digits = self.invariants.values(places).zip(&self.invariants.parts);
        let (mut vector, mut unit) = (0, 1);
        for (value, part) in digits {
            (vector, unit) = (vector + value? * unit, unit * part.modulus);
        }
        Some(self.least[vector])
    }
}
