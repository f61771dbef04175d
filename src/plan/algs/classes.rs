//! A step's cases, merged where one algorithm serves them all.
//!
//! An adjustment before the algorithm is done *after* the position, which makes another case. One
//! after the algorithm can be told as well *before* the position, as a renaming of its stickers,
//! provided that the renaming keeps the adjusted goal. So a class is a double coset: all the cases
//! among `renaming · position · adjustment`.

use indexmap::IndexMap;
use itertools::{Itertools, iproduct};
use num_integer::Integer;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::diagnostic::{Diagnostic, grouped};
use crate::error::{Error, ErrorKind, Result};
use crate::group::{Perm, Point, closure, random};
use crate::plan::setting::{LISTING_STEPS, Region, Setting, contradiction};
use crate::puzzle::{Condition, Inquiry, limits};
use crate::space::{Lens, Pieces, Spelled, Tower, Walk, merging_group};

/// The most cases of a set, once they are merged.
const CLASSES: usize = 20_000;
/// The most cases before they are merged, and the bytes that they or one floor of them may take.
const CASES: usize = 1_000_000;
const MEMORY: u64 = 1 << 30;
/// Tries for one random case.
const TRIES: usize = 10_000;

/// Cases that differ only by adjustments.
pub(super) struct Class {
    pub position: Perm,
    pub size: usize,
}

type Listed = IndexMap<Vec<Point>, Perm, FxBuildHasher>;

/// `goal` is the step's, with the adjustments after it.
pub(super) fn classes(
    (setting, inquiry): (&Setting, &Inquiry),
    (lens, goal): (&Lens, &Condition),
    (pre, post): (&Spelled, &Spelled),
) -> Result<Vec<Class>> {
    let renamings = renamings(setting, goal, (pre, post))?;
    let question = setting.puzzle.question(&inquiry.turns, &inquiry.frame);
    let mut regrips = merging_group(&question, setting.pieces().memory)?;
    regrips.retain(|by| pre.keys().all(|turn| pre.contains_key(&turn.conjugate(by))));
    let most = CLASSES.saturating_mul(renamings.len() * pre.len() * regrips.len()).min(CASES);
    let cases = list(setting, inquiry, lens, most)?;

    let mut taken = vec![false; cases.len()];
    let mut classes = Vec::new();
    for (index, position) in cases.values().enumerate() {
        if taken[index] {
            continue;
        }
        let mut size = 0;
        for (renaming, adjustment, regrip) in iproduct!(&renamings, pre.keys(), &regrips) {
            let name = lens.name(&renaming.then(position).then(adjustment).then(regrip));
            if let Some(at) = cases.get_index_of(&name).filter(|&at| !taken[at]) {
                taken[at] = true;
                size += 1;
            }
        }
        classes.push(Class { position: position.clone(), size });
        if classes.len() > CLASSES {
            return Err(too_many(inquiry));
        }
    }
    // A case is listed once in each grip that keeps the step's start, and is still one case.
    let keeps_cases = |by: &&Perm| {
        let is_case = |class: &Class| cases.contains_key(&lens.name(&class.position.then(by)));
        setting.rotations.contains(by) && classes.iter().all(is_case)
    };
    let grips = regrips.iter().filter(keeps_cases).count();
    let copies = classes.iter().fold(grips, |copies, class| copies.gcd(&class.size));
    classes.iter_mut().for_each(|class| class.size /= copies);
    Ok(classes)
}

/// The renamings of the stickers that leave every algorithm for the goal as good as it was.
fn renamings(
    setting: &Setting,
    goal: &Condition,
    (pre, post): (&Spelled, &Spelled),
) -> Result<Vec<Perm>> {
    let identity = setting.identity();
    // A rotation before the algorithm is undone after it by the free rotation of the goal.
    let rotations = pre.keys().filter(|by| setting.rotations.contains(by));
    let generators = post.keys().chain(rotations).cloned().collect_vec();
    let candidates = closure(identity.degree(), &generators, limits::ROTATIONS);
    let candidates = candidates.map_or_else(|| post.keys().cloned().collect(), Vec::from_iter);
    let mut kept = Vec::new();
    for renaming in candidates {
        let renamed = goal.mapped(&renaming, identity);
        let strays = || {
            let outside = Condition::Not(Box::new(setting.in_any_grip(goal)));
            Region::new(setting, setting.positions()?, &Condition::all([renamed.clone(), outside]))
        };
        if renamed == *goal || strays()?.is_empty() {
            kept.push(renaming);
        }
    }
    Ok(kept)
}

/// A position of each case, by what the lens sees of it.
fn list(setting: &Setting, inquiry: &Inquiry, lens: &Lens, most: usize) -> Result<Listed> {
    let (pieces, identity) = (Pieces { memory: MEMORY, ..setting.pieces() }, setting.identity());
    let most = most.min(MEMORY as usize / (4 * identity.degree() * (1 + lens.subgroups.len())));
    let (group, from) = match &inquiry.from {
        Some(from) => (setting.positions()?.clone(), setting.framed(from)),
        None => (setting.moves(&inquiry.turns)?, Condition::ALWAYS),
    };
    let region = Region::new(setting, &group, &from)?;
    // Among so many draws from `most` cases, the chance that no two are the same is under e^-50.
    let (draws, mut random) = (10 * most.isqrt() + 10, random());
    let names = (0..draws).map_while(|_| Some(lens.name(&region.draw(&mut random, TRIES)?)));
    let mut seen = FxHashSet::default();
    if names.take_while(|name| seen.insert(name.clone())).count() == draws {
        return Err(too_many(inquiry));
    }
    let mut cases = Listed::default();
    for envelope in &region.envelopes {
        let (condition, open) = (&envelope.condition, &envelope.open);
        let mut tower = Tower::new(pieces, open.clone());
        tower.add_lens(&Lens::new(pieces, &[condition])?).and_then(|()| tower.add_lens(lens))?;
        for start in &envelope.starts {
            let below = condition.mapped(identity, &start.inverse());
            let walk = tower.walk(tower.floors.len(), (&below, lens), LISTING_STEPS, |member| {
                let position = member.then(start);
                cases.entry(lens.name(&position)).or_insert(position);
                cases.len() <= most
            });
            if walk != Walk::Done {
                return Err(too_many(inquiry));
            }
        }
    }
    match &inquiry.from {
        Some(from) if cases.is_empty() => Err(contradiction(from).into()),
        _ => Ok(cases),
    }
}

fn too_many(inquiry: &Inquiry) -> Error {
    let [classes, cases] = [CLASSES, CASES].map(|limit| grouped(&limit.to_string()));
    let mut mistake =
        Diagnostic::new("this step has too many cases for an algorithm set").hint(format!(
            "the limit is {classes}, and {cases} before they are merged: start from more with \
             `--from`, or merge cases with `--adjust`"
        ));
    if let Some(from) = &inquiry.from {
        mistake = mistake.label(&from.span, "the cases are where this holds");
    }
    Error::new(ErrorKind::Input, mistake)
}
