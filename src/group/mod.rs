//! Permutation groups. Plain mathematics: nothing here knows what a puzzle is.

mod automorphism;
mod backtrack;
mod bound;
mod burnside;
mod chain;
mod constituents;
mod draw;
mod giants;
mod intersection;
mod orbits;
mod patterns;
mod perm;
mod powers;
mod quotient;
#[cfg(test)]
mod tests;
mod words;

pub(crate) use automorphism::Automorphisms;
pub(crate) use backtrack::Stabiliser;
use burnside::count_fixed;
pub(crate) use chain::Chain;
pub(crate) use constituents::abridged;
pub(crate) use draw::{below, pick};
pub(crate) use orbits::{Track, least_of_classes, numbered, orbits, tracks};
pub(crate) use patterns::Patterns;
pub(crate) use perm::{Perm, Point, closure};
pub(crate) use powers::Powers;
pub(crate) use quotient::Group;
pub(crate) use words::Words;

use rand::SeedableRng;

use crate::progress::{Progress, Silent};

/// A computation was given up, so that it neither hangs nor exhausts the memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Intractable {
    /// A stabiliser chain outgrew the bytes allowed. It had reached this many.
    Memory(u64),
    /// A search among patterns ran past its fixed number of steps.
    Search,
    Cancelled,
}

/// What building a stabiliser chain may take.
#[derive(Clone, Copy)]
pub(crate) struct Budget<'a> {
    pub memory: u64,
    /// It is asked whether to stop.
    pub progress: &'a dyn Progress,
}

impl Budget<'_> {
    /// So many bytes, and any time.
    pub fn of(memory: u64) -> Self {
        Self { memory, progress: &Silent }
    }

    pub fn check(self, bytes: u64) -> Result<(), Intractable> {
        match (bytes > self.memory, self.progress.cancelled()) {
            (true, _) => Err(Intractable::Memory(bytes)),
            (_, true) => Err(Intractable::Cancelled),
            _ => Ok(()),
        }
    }
}

/// Random numbers that are the same on every machine.
pub(crate) type Random = rand::rngs::Xoshiro256PlusPlus;

/// Randomness here only steers a computation, so a fixed seed makes every run alike.
pub(crate) fn random() -> Random {
    Random::seed_from_u64(0)
}

/// Scatters the bits of a number (the finaliser of SplitMix64).
#[inline]
pub(crate) fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}
