//! Listing the cosets, in classes that have the same counts.

use std::collections::VecDeque;

use itertools::{Itertools, chain};
use puzzlec_base::{Error, Result};
use puzzlec_group::{Perm, Point};
use puzzlec_space::Space;
use puzzlec_space::interner::Interner;
use twox_hash::XxHash3_128;

use super::ball::Places;
use super::gather::{Line, hash_lines};
use super::view::View;
use crate::{Resources, Shard};

pub(super) struct Class {
    /// A state in one of its cosets.
    pub member: Perm,
    pub cosets: u64,
}

/// An estimate of the bytes that [`list`] takes.
pub(super) fn bytes(space: &Space, view: &View) -> f64 {
    view.cosets * Interner::<Line>::entry_bytes(view.coset.lines()) as f64
        + view.classes * (2 * space.degree() + 2 * size_of::<Class>()) as f64
}

/// The classes that fall to `shard`, and a hash of them all. They are met nearest first, which is
/// about largest first, so dealing them in turn gives even shares.
pub(super) fn list(
    space: &Space,
    places: &Places,
    view: &View,
    shard: Shard,
    resources: Resources,
) -> Result<(Vec<Class>, u128)> {
    let firsts = places.stickers.iter().map(|piece| piece.start).collect_vec();
    let unmerges = space.merges.iter().map(Perm::inverse).collect_vec();
    // Each symmetry undone, and the tint that it gives each sticker.
    let tinted = |by: &Perm| (by.inverse(), by.inverse().carry(&view.tints));
    let symmetries = view.symmetries.iter().map(tinted).collect_vec();
    let mut hasher = XxHash3_128::new();
    let mut hash = |points: &[Point]| points.iter().for_each(|it| hasher.write(&it.to_le_bytes()));
    hash(&view.colours);

    let mut coset = view.blank_coset();
    let mut seen = Interner::with_capacity(coset.len(), view.cosets as usize)?;
    let (mut own, mut found) = (Vec::new(), 0);
    let (mut met, mut waiting) = (space.goals.clone(), VecDeque::new());
    loop {
        for member in met.drain(..) {
            let (before, back) = (seen.len(), member.inverse());
            // An image is read off the state's inverse, which says what is at each sticker.
            'images: for undone in chain!([&back], view.inversion.then_some(&member)) {
                for (unturn, tints) in &symmetries {
                    for unmerge in &unmerges {
                        let at = |place: usize| unturn.image(unmerge.image(firsts[place]));
                        view.coset.fill(&mut coset, |place| tints[undone.image(at(place))]);
                        match seen.insert_by(hash_lines(&coset), &coset)?.1 {
                            false if seen.len() == before => break 'images,
                            // Its merges came with it.
                            false if std::ptr::eq(unmerge, &unmerges[0]) => break,
                            _ => {}
                        }
                    }
                }
            }
            let cosets = (seen.len() - before) as u64;
            if cosets == 0 {
                continue;
            }
            let colour = |&place: &usize| view.colours[back.image(firsts[place])];
            hash(&view.watched.iter().map(colour).collect_vec());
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
