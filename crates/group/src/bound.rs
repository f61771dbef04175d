//! An upper bound on a group's order, which for most puzzles is the order.

use itertools::Itertools;
use num_bigint::BigUint;

use super::constituents::{Constituents, with_invariants};
use super::{Chain, Perm, PieceOrbit};

/// All that has even parity and no total twist on every piece orbit, times the combinations of
/// parities and twists that the generators reach.
pub(super) fn order_bound(degree: usize, generators: &[Perm]) -> BigUint {
    let parts = Constituents::new(degree, generators);
    let on_invariants = |generator: &Perm| {
        let invariants = parts
            .piece_orbits
            .iter()
            .flat_map(|piece_orbit| parts.invariants(piece_orbit, generator));
        with_invariants(Vec::new(), invariants.filter(|&(size, _)| size > 1))
    };
    let invariants = generators.iter().map(on_invariants).unique().collect_vec();
    let combinations =
        Chain::by_schreier(invariants.first().map_or(0, Perm::degree), invariants).order();
    parts.piece_orbits.iter().map(PieceOrbit::neutral_order).product::<BigUint>() * combinations
}
