//! Small groups of moves or rotations, each element with a short way to write it.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::group::{Perm, closure};
use crate::puzzle::Power;

/// The most elements in a group of rotations and free moves.
pub(super) const GRIPS: usize = 10_000;

/// A small group, each element with a way to write it.
pub(crate) type Spelled = IndexMap<Perm, Vec<Power>, FxBuildHasher>;

/// `None` if it has more than [`GRIPS`] elements.
pub(crate) fn spelled_closure(
    degree: usize,
    generators: &[(Vec<Power>, &Perm)],
) -> Option<Spelled> {
    let perms = generators.iter().map(|(_, perm)| (*perm).clone()).collect_vec();
    let mut spelled = Spelled::default();
    for element in closure(degree, &perms, GRIPS)? {
        let via = |(word, perm): &(Vec<Power>, &Perm)| {
            let before = spelled.get(&element.then(&perm.inverse()))?;
            Some(joined(before.iter().chain(word).copied()))
        };
        let word = generators.iter().filter_map(via).min_by_key(Vec::len).unwrap_or_default();
        spelled.insert(element, word);
    }
    Some(spelled)
}

/// Writes neighbouring powers of one move as one.
fn joined(powers: impl Iterator<Item = Power>) -> Vec<Power> {
    let join = |a: Power, b: Power| {
        if a.base == b.base { Ok(Power { amount: a.amount + b.amount, ..a }) } else { Err((a, b)) }
    };
    powers.coalesce(join).collect()
}
