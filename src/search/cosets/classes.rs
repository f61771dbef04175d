//! Listing the cosets, in classes that have the same counts.

use std::collections::VecDeque;

use itertools::{Itertools, chain};
use twox_hash::XxHash3_128;

use super::distinct::Distinct;
use super::view::View;
use crate::error::{Error, Result};
use crate::group::{Perm, Point, closure};
use crate::search::{Resources, Shard};
use crate::space::Space;

/// The largest group that is listed in looking for a few generators of it.
const LISTED: usize = 4096;

pub(super) struct Class {
    /// A state in one of its cosets.
    pub member: Perm,
    pub cosets: u64,
}

/// An estimate of the bytes that [`list`] takes.
pub(super) fn bytes(space: &Space, view: &View) -> f64 {
    view.cosets * Distinct::row_bytes(view.watched.len())
        + view.classes * (2 * space.degree() + 2 * size_of::<Class>()) as f64
}

/// The classes that fall to `shard`, and a hash of them all. They are met nearest first, which is
/// about largest first, so dealing them in turn gives even shares.
pub(super) fn list(
    space: &Space,
    view: &View,
    shard: Shard,
    resources: Resources,
) -> Result<(Vec<Class>, u128)> {
    let (symmetries, merges) = (generators(&view.symmetries), generators(&space.merges));
    let places = space.tracks().concat();
    let coset_of = |state: &Perm| {
        let colours = state.carry(&view.colours);
        view.watched.iter().map(|&place| colours[places[place].start]).collect_vec()
    };
    let mut hasher = XxHash3_128::new();
    let mut hash = |points: &[Point]| points.iter().for_each(|it| hasher.write(&it.to_le_bytes()));
    hash(&view.colours);

    let mut seen = Distinct::new(view.watched.len());
    let (mut own, mut found) = (Vec::new(), 0);
    let (mut met, mut waiting) = (space.goals.clone(), VecDeque::new());
    loop {
        for member in met.drain(..) {
            let (before, coset) = (seen.len(), coset_of(&member));
            if !seen.insert(&coset).1 {
                continue;
            }
            let mut images = vec![member.clone()];
            while let Some(state) = images.pop() {
                let further = chain!(
                    symmetries.iter().map(|by| state.conjugate(by)),
                    merges.iter().map(|merge| state.then(merge)),
                    view.inversion.then(|| state.inverse())
                );
                images.extend(further.filter(|image| seen.insert(&coset_of(image)).1));
            }
            let cosets = (seen.len() - before) as u64;
            hash(&coset);
            hash(&[cosets as Point]);
            own.extend(shard.has(found).then(|| Class { member: member.clone(), cosets }));
            waiting.push_back(member);
            found += 1;
        }
        let Some(member) = waiting.pop_front() else { break };
        for state in chain!(view.inversion.then(|| member.inverse()), [member]) {
            let allowed = space.steps.iter().filter(|step| step.case.guard.allows(&state));
            met.extend(allowed.map(|step| state.then(&step.case.perm)));
        }
        Error::unless_cancelled(resources.progress)?;
    }
    Ok((own, hasher.finish_128()))
}

/// Enough of `members`, the identity first, to generate them all.
fn generators(members: &[Perm]) -> Vec<Perm> {
    let (mut chosen, mut made) = (Vec::new(), None);
    for member in &members[1..] {
        if !made.as_ref().is_some_and(|made: &indexmap::IndexSet<_, _>| made.contains(member)) {
            chosen.push(member.clone());
            made = closure(member.degree(), &chosen, LISTED).or(made);
        }
    }
    chosen
}
