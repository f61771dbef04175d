//! Small groups of moves or rotations, each element with a short way to write it.

use indexmap::IndexMap;
use itertools::Itertools;
use puzzlec_base::{Diagnostic, Result};
use puzzlec_group::{Perm, closure};
use rustc_hash::FxBuildHasher;

use crate::question::{Power, TurnSet};

/// The most elements in a group of rotations and free moves.
pub(super) const GRIPS: usize = 10_000;

/// A small group, each element with a way to write it.
pub type Spelled = IndexMap<Perm, Vec<Power>, FxBuildHasher>;

/// The group of `generators`, spelled in their words. `None` if it has more than [`GRIPS`]
/// elements.
pub fn spelled_closure(degree: usize, generators: &[(Vec<Power>, &Perm)]) -> Option<Spelled> {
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

/// The group of the free turns. The first `declared` are free in any power.
pub fn spelled_free(degree: usize, turns: &TurnSet, declared: usize) -> Result<Spelled> {
    let too_many = || {
        let mistake =
            Diagnostic::new("the turns that cost nothing make too many positions to list");
        mistake.hint("give some of them a small cost")
    };
    // The free turns are spelled by their numbers first, so that a run of one can be told.
    let numbered = turns.free.iter().enumerate();
    let numbered = numbered.map(|(base, turn)| (vec![Power { base, amount: 1 }], turn.perm()));
    let mut free = spelled_closure(degree, &numbered.collect_vec()).ok_or_else(too_many)?;
    let written = |&Power { base, amount }: &Power| match &turns.free[base].powers[..] {
        [power] if base < declared => vec![power.times(amount)],
        powers => powers.repeat(amount as usize),
    };
    free.values_mut().for_each(|word| *word = word.iter().flat_map(written).collect());
    Ok(free)
}
