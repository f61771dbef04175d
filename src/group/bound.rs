//! An upper bound on a group's order, which for most puzzles is the order.

use itertools::Itertools;
use num_bigint::BigUint;

use super::constituents::{Constituents, with_dials};
use super::{Chain, Perm, Track};

/// All that has even parity and no total twist on every track, times the combinations of parities
/// and twists that the generators reach.
pub(super) fn order_bound(degree: usize, generators: &[Perm]) -> BigUint {
    let parts = Constituents::new(degree, generators);
    let on_dials = |generator: &Perm| {
        let dials = parts.tracks.iter().flat_map(|track| parts.dials(track, generator));
        with_dials(Vec::new(), dials.filter(|&(size, _)| size > 1))
    };
    let dials = generators.iter().map(on_dials).unique().collect_vec();
    let combinations = Chain::by_schreier(dials.first().map_or(0, Perm::degree), dials).order();
    parts.tracks.iter().map(Track::neutral_order).product::<BigUint>() * combinations
}
