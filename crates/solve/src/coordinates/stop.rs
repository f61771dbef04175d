//! A stop as a product of two groups: whatever some moves can take to the next stop.
//!
//! The next stop does not tell some pieces apart. Let `N` be the group that exchanges those, and `H`
//! the group of the moves. The stop is then `N·H`: the positions that look like a member of `H`. It
//! need not be a group, nor lie in the stop before it.
//!
//! Where `H` can arrange an orbit freely, exchanging its pieces changes nothing either. So `N` grows
//! from the last stop to the first, and each phase sees only what the later ones cannot mend. It
//! grows by even, untwisted permutations alone, and parities and total twists stay in view.

use std::ops::Range;

use itertools::Itertools;
use puzzlec_base::Result;
use puzzlec_group::{
    Group, Patterns, Perm, PieceOrbit, Point, ProductReplacement, numbered, orbits, piece_orbits,
    with_invariants,
};
use puzzlec_space::{Pieces, alike_pieces};

use super::invariants::Invariants;

/// Random positions on which a property of the stop is tried. What they decide only steers the
/// search, since every solution is replayed.
const SAMPLES: usize = 16;

pub(crate) struct Stop {
    /// Generators of `H` and of `N`.
    pub members: Vec<Perm>,
    pub unseen: Vec<Perm>,
    invariants: Invariants,
    /// The colours that the next stop sees, and then a label for each value of each invariant.
    labels: Vec<Point>,
    patterns: Patterns,
    samples: Vec<Perm>,
}

impl Stop {
    /// The stop of `members`, before one that leaves `unseen` open.
    pub fn new(pieces: Pieces, members: Vec<Perm>, unseen: &[Perm]) -> Result<Self> {
        let (degree, invariants) =
            (pieces.orbit.len(), Invariants::new(pieces.all, &members, unseen));
        let identity = Perm::identity(degree);
        let all = members.iter().chain([&identity]).filter_map(|it| extended(&invariants, it));
        let all = all.collect_vec();
        let group = pieces.check(Group::new(all[0].degree(), all, pieces.budget()))?;
        let labels = numbered(orbits(degree, unseen).into_iter().chain(degree..group.degree()));
        let patterns = pieces.check(Patterns::new(&group, &labels))?;

        let [mut lefts, mut rights] =
            [unseen, &members].map(|it| ProductReplacement::new(degree, it.to_vec()));
        let samples = (0..SAMPLES).map(|_| lefts.draw().then(&rights.draw())).collect();
        let mut stop =
            Self { unseen: unseen.to_vec(), members, invariants, labels, patterns, samples };
        for orbit in piece_orbits(pieces.all, &[unseen, &stop.members].concat()) {
            let is_seen = !orbit.points.iter().map(|&it| stop.labels[it]).all_equal();
            for free in neutral(pieces.all, &orbit).into_iter().filter(|_| is_seen) {
                let mut draws = ProductReplacement::new(degree, free.clone());
                if free.iter().all(|it| stop.contains(it))
                    && (0..SAMPLES).all(|_| stop.contains(&draws.draw()))
                {
                    stop.unseen.extend(free);
                }
            }
        }
        Ok(stop)
    }

    /// It sees the parities of whole orbits, and not of one colour within an orbit. So it may accept
    /// a position that a later phase then finds no way from.
    pub fn contains(&self, position: &Perm) -> bool {
        extended(&self.invariants, position).is_some_and(|position| {
            matches!(self.patterns.transporter(&position.carry(&self.labels)), Ok(Some(_)))
        })
    }

    /// Whether `image` takes the stop to itself.
    pub fn is_kept_by(&self, image: impl Fn(&Perm) -> Perm) -> bool {
        self.samples.iter().all(|position| self.contains(&image(position)))
    }

    /// Whether doing `premove` before a position leaves it in the stop.
    pub fn ignores(&self, premove: &Perm) -> bool {
        self.is_kept_by(|position| premove.then(position))
    }

    pub fn is_group(&self) -> bool {
        self.members.iter().all(|member| self.ignores(member))
    }

    pub fn samples(&self) -> &[Perm] {
        &self.samples
    }
}

/// A position, with rings of further points that turn as its invariants do.
fn extended(invariants: &Invariants, position: &Perm) -> Option<Perm> {
    let moduli = invariants.parts.iter().map(|part| part.modulus);
    let images = position.images().iter().map(|&image| image.into()).collect();
    Some(with_invariants(images, moduli.zip(invariants.of(position)?)))
}

/// Generators of all that keeps a colouring: exchanges of alike pieces, and twists that do not show.
pub(crate) fn alike(pieces: &[Range<usize>], colours: &[Point]) -> Vec<Perm> {
    let mut generators = Vec::new();
    for kind in alike_pieces(pieces, colours) {
        let colour = colours[kind[0].start];
        let showing =
            |piece: &Range<usize>| piece.clone().filter(|&it| colours[it] == colour).collect_vec();
        let firsts = kind.iter().filter_map(|piece| showing(piece).first().copied()).collect_vec();
        let twist = showing(&kind[0]).into_iter().take(2).collect_vec();
        let cycles = [&firsts[..], &firsts[..firsts.len().min(2)], &twist];
        let cycles = cycles.into_iter().filter(|cycle| cycle.len() > 1).unique();
        generators.extend(cycles.map(|cycle| match cycle == twist {
            true => moving(pieces, [(cycle[0], cycle[1])]),
            false => moving(pieces, cycle.iter().copied().circular_tuple_windows()),
        }));
    }
    generators
}

/// Generators of the twists of an orbit that add up to nothing, and of its even permutations.
fn neutral(pieces: &[Range<usize>], orbit: &PieceOrbit) -> [Vec<Perm>; 2] {
    let blocks = orbit.points.chunks(orbit.twist).collect_vec();
    let twists = blocks[1..].iter().filter(|_| orbit.twist > 1);
    let twists = twists.map(|it| moving(pieces, [(blocks[0][0], blocks[0][1]), (it[1], it[0])]));
    let firsts = blocks.iter().map(|block| block[0]).collect_vec();
    let cycles = [firsts.get(..3), firsts.get(1 - firsts.len() % 2..).filter(|it| it.len() > 2)];
    let cycle = |it: &[usize]| moving(pieces, it.iter().copied().circular_tuple_windows());
    [twists.collect(), cycles.into_iter().flatten().map(cycle).collect()]
}

/// The permutation that takes some stickers to places, each with the rest of its piece.
fn moving(pieces: &[Range<usize>], trips: impl IntoIterator<Item = (usize, usize)>) -> Perm {
    let mut images = (0..pieces.last().map_or(0, |piece| piece.end)).collect_vec();
    let round = |sticker: usize| {
        let piece = &pieces[pieces.partition_point(|piece| piece.end <= sticker)];
        (sticker..piece.end).chain(piece.start..sticker)
    };
    for (sticker, place) in trips.into_iter().flat_map(|(from, to)| round(from).zip(round(to))) {
        images[sticker] = place;
    }
    Perm::from_images(&images)
}
