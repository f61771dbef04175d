//! Orbits of points, and of blocks of points that a group moves about and shifts cyclically, as
//! moves do with pieces.

use std::hash::Hash;
use std::ops::Range;

use indexmap::IndexSet;
use itertools::Itertools;
use num_bigint::BigUint;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxBuildHasher;

use super::{Perm, Point};

/// An orbit of blocks. Of each block it keeps just the points that one point can reach: they tell
/// all that happens to the block.
#[derive(Clone, Debug)]
pub struct PieceOrbit {
    /// The points, block by block, each block in cyclic order.
    pub points: Vec<usize>,
    /// Points kept of each block.
    pub twist: usize,
}

impl PieceOrbit {
    pub fn blocks(&self) -> usize {
        self.points.len() / self.twist
    }

    pub(super) fn pieces(&self) -> impl Iterator<Item = &[usize]> {
        self.points.chunks(self.twist)
    }

    /// How many permutations of the blocks are even and have no total twist.
    pub fn neutral_order(&self) -> BigUint {
        let even: BigUint = (3..=self.blocks()).product();
        even * BigUint::from(self.twist).pow(self.blocks() as u32 - 1)
    }
}

/// Names each point's orbit by its least point.
pub fn orbits<'a>(degree: usize, generators: impl IntoIterator<Item = &'a Perm>) -> Vec<usize> {
    let mut joined = UnionFind::new(degree);
    for generator in generators {
        for point in 0..degree {
            joined.union(point, generator.image(point));
        }
    }
    least_of_classes(&joined.into_labeling())
}

/// Numbers the distinct items in the order in which they first come.
pub fn numbered<T: Hash + Eq>(items: impl IntoIterator<Item = T>) -> Vec<Point> {
    let mut seen = IndexSet::<T, FxBuildHasher>::default();
    let numbers = items.into_iter().map(|item| seen.insert_full(item).0 as Point).collect();
    debug_assert!(seen.len() <= 1 << Point::BITS, "the numbers are points");
    numbers
}

/// For each point, the least that has its class. Classes are numbers below that of the points.
pub fn least_of_classes(classes: &[usize]) -> Vec<usize> {
    let mut least = vec![None; classes.len()];
    classes.iter().enumerate().map(|(point, &class)| *least[class].get_or_insert(point)).collect()
}

/// The piece orbits on which `generators` do anything.
pub fn piece_orbits(blocks: &[Range<usize>], generators: &[Perm]) -> Vec<PieceOrbit> {
    let degree = blocks.last().map_or(0, |block| block.end);
    let orbit = orbits(degree, generators);
    let mut members = (0..degree).into_group_map_by(|&point| orbit[point]);
    // A piece orbit's least orbit is the one through the first point of its first block.
    let piece_orbit = |block: &Range<usize>| {
        let points = members.remove(&block.start).filter(|points| points.len() > 1)?;
        Some(PieceOrbit { twist: points.partition_point(|&point| point < block.end), points })
    };
    blocks.iter().filter_map(piece_orbit).collect()
}
