//! Groups that move blocks of points about and shift them cyclically, as moves do with pieces.
//!
//! On each orbit of `n` blocks of `k` points, such a group lies in the wreath product of the cyclic
//! group of order `k` with the symmetric group on `n`. That product has two invariants, parity and
//! total twist. Most puzzles reach everything that these allow, so the bound that they give is
//! usually the exact order.

use std::ops::Range;

use itertools::Itertools;
use num_bigint::BigUint;
use petgraph::unionfind::UnionFind;

use super::{Chain, Perm};

/// An orbit of blocks. Of each block it keeps just the points that one point can reach: they tell
/// all that happens to the block.
#[derive(Clone, Debug)]
pub(crate) struct Track {
    /// The points, block by block, each block in cyclic order.
    pub points: Vec<usize>,
    /// Points kept of each block.
    pub twist: usize,
}

impl Track {
    pub fn blocks(&self) -> usize {
        self.points.len() / self.twist
    }

    /// The parity of an element on the blocks, and the sum of its twists.
    fn invariants(&self, element: &Perm) -> (usize, usize) {
        let landing = |block: usize| {
            let image = element.image(self.points[block * self.twist]);
            self.points.partition_point(|&point| point < image)
        };
        let on_blocks = Perm::from_fn(self.blocks(), |block| landing(block) / self.twist);
        let swaps: usize = on_blocks.cycles().iter().map(|cycle| cycle.len() - 1).sum();
        (swaps % 2, (0..self.blocks()).map(landing).sum::<usize>() % self.twist)
    }
}

/// Names each point's orbit by its least point.
pub(crate) fn orbits<'a>(
    degree: usize,
    generators: impl IntoIterator<Item = &'a Perm>,
) -> Vec<usize> {
    let mut joined = UnionFind::new(degree);
    for generator in generators {
        for point in 0..degree {
            joined.union(point, generator.image(point));
        }
    }
    let mut least = vec![None; degree];
    (0..degree).map(|point| *least[joined.find_mut(point)].get_or_insert(point)).collect()
}

/// The tracks on which `generators` do anything.
pub(crate) fn tracks(blocks: &[Range<usize>], generators: &[Perm]) -> Vec<Track> {
    let degree = blocks.last().map_or(0, |block| block.end);
    let orbit = orbits(degree, generators);
    let mut members = (0..degree).into_group_map_by(|&point| orbit[point]);
    // A track's least orbit is the one through the first point of its first block.
    let track = |block: &Range<usize>| {
        let points = members.remove(&block.start).filter(|points| points.len() > 1)?;
        Some(Track { twist: points.partition_point(|&point| point < block.end), points })
    };
    blocks.iter().filter_map(track).collect()
}

/// An upper bound on the order: all that has even parity and no total twist on every track, times
/// the combinations of parities and twists that the generators reach.
pub(super) fn order_bound(blocks: &[Range<usize>], generators: &[Perm]) -> BigUint {
    let tracks = tracks(blocks, generators);
    let neutral = |track: &Track| -> BigUint {
        let even_orders: BigUint = (3..=track.blocks()).product();
        even_orders * BigUint::from(track.twist).pow(track.blocks() as u32 - 1)
    };
    // Each invariant becomes a dial, which a generator turns.
    let on_dials = |generator: &Perm| {
        let mut images = Vec::new();
        for track in &tracks {
            let (parity, twist) = track.invariants(generator);
            let dials = [(track.blocks().min(2), parity), (track.twist, twist)];
            for (size, turn) in dials.into_iter().filter(|&(size, _)| size > 1) {
                let start = images.len();
                images.extend((0..size).map(|mark| start + (mark + turn) % size));
            }
        }
        Perm::from_fn(images.len(), |point| images[point])
    };
    let dials: Vec<Perm> = generators.iter().map(on_dials).collect();
    let combinations = Chain::by_schreier(dials.first().map_or(0, Perm::degree), dials).order();
    tracks.iter().map(neutral).product::<BigUint>() * combinations
}
