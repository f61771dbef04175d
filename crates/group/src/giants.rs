//! Giants: the piece orbits on which a group can do anything even and untwisted, and nothing elsewhere.
//!
//! On a piece orbit of `n` pieces with `k` twists, let `N` be all even permutations with no total twist.
//! The piece orbit is a giant if the group contains `N`, acting on no other piece orbit. Three kinds of member
//! prove that. They are looked for at random, so bad luck can cost time but never a wrong answer.
//!
//! 1. One with a cycle of prime length `p`, where `n/2 < p < n - 2`. The pieces are then permuted
//!    primitively, and by Jordan's theorem in every even way.
//! 2. Some that leave the pieces in place, with twists whose differences have no factor in common
//!    with `k`. Their commutators with even permutations give every twist of total 0. So on its own
//!    piece orbit the group contains `N`.
//! 3. For each other piece orbit, one that is the identity there and moves pieces here. The members that
//!    are the identity there form a normal subgroup, so here they do all of `N`. Since `N` is its own
//!    commutator subgroup, so do the commutators of all those subgroups, which move nothing else.
//!
//! Each is a power of a random member, and can be read off that member's cycles.

use itertools::Itertools;
use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::{ToPrimitive, Zero};

use super::constituents::{Constituents, Cycle};
use super::perm::lcm;
use super::{Perm, PieceOrbit};

/// The fewest pieces for which there is a prime as in the first step.
const FEWEST_PIECES: usize = 8;
/// Random members that are tried. At least one in twenty has a prime cycle of the right length.
const SAMPLES: usize = 500;

/// Whether each piece orbit was proven a giant, from the group's `members`.
pub(super) fn giants(parts: &Constituents, members: impl Iterator<Item = Perm>) -> Vec<bool> {
    let piece_orbits = &parts.piece_orbits;
    let proof = |(at, orbit): (usize, &PieceOrbit)| {
        (orbit.blocks() >= FEWEST_PIECES).then(|| Proof {
            is_alternating: false,
            twist_step: orbit.twist,
            tied_to: (0..piece_orbits.len()).filter(|&other| other != at).collect(),
        })
    };
    let mut proofs = piece_orbits.iter().enumerate().map(proof).collect_vec();
    for member in members.take(SAMPLES) {
        if proofs.iter().flatten().all(Proof::is_done) {
            break;
        }
        let cycles = piece_orbits.iter().map(|orbit| parts.cycles(orbit, &member)).collect_vec();
        let order = |(orbit, cycles): (&PieceOrbit, &Vec<Cycle>)| {
            lcm(cycles.iter().map(|c| c.length * orbit.twist / orbit.twist.gcd(&c.twist)).collect())
        };
        let orders = piece_orbits.iter().zip(&cycles).map(order).collect_vec();
        for (at, proof) in proofs.iter_mut().enumerate() {
            if let Some(proof) = proof.as_mut().filter(|proof| !proof.is_done()) {
                proof.learn(&piece_orbits[at], &cycles[at], &orders);
            }
        }
    }
    proofs.iter().map(|proof| proof.as_ref().is_some_and(Proof::is_done)).collect()
}

/// How far the three steps have come on one piece orbit.
struct Proof {
    is_alternating: bool,
    /// The common divisor of the piece orbit's twist and the differences seen.
    twist_step: usize,
    /// The piece orbits that may yet decide where this one's pieces go.
    tied_to: Vec<usize>,
}

impl Proof {
    fn is_done(&self) -> bool {
        self.is_alternating && self.twist_step == 1 && self.tied_to.is_empty()
    }

    /// Takes in a member with these `cycles` here, and these `orders` on all the piece orbits.
    fn learn(&mut self, orbit: &PieceOrbit, cycles: &[Cycle], orders: &[BigUint]) {
        let pieces = orbit.blocks();
        let is_witness = |p: usize| {
            pieces < 2 * p && p + 2 < pieces && (2..=p.isqrt()).all(|d| !p.is_multiple_of(d))
        };
        self.is_alternating |= cycles.iter().any(|cycle| is_witness(cycle.length));

        let period = lcm(cycles.iter().map(|cycle| cycle.length).collect());
        let twists = cycles.iter().map(|cycle| {
            let twist = &period / cycle.length * cycle.twist % orbit.twist;
            twist.to_usize().expect("it is less than the orbit's twist")
        });
        let differences = twists.tuple_windows().map(|(a, b)| a.abs_diff(b));
        self.twist_step = differences.fold(self.twist_step, |step, next| step.gcd(&next));

        self.tied_to.retain(|&other| (&orders[other] % &period).is_zero());
    }
}
