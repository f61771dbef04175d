//! The symmetries of a space: those that keep its steps, their costs and its goal.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Space, Step, numbered};
use crate::group::{Automorphisms, Perm, Point};
use crate::puzzle::{Case, Guard};

/// The most symmetries that are used, and the most together with the merging group. Past these,
/// trying each one on a state costs more than it saves.
pub(crate) const SYMMETRIES: usize = 256;
const SYMMETRIES_AND_MERGES: usize = 2048;

/// Tries the `declared` symmetries of the whole puzzle first, and then searches for more.
pub(super) fn symmetries(space: &Space, declared: &[Perm]) -> Vec<Perm> {
    let compaction = &space.compaction;
    let piece_of = space.pieces().flat_map(|piece| piece.clone().map(|_| piece.start));
    let partitions = [numbered(piece_of), space.colours.clone(), space.reach.shape_colours.clone()];
    let goals: FxHashSet<_> = space.goals.iter().map(|goal| space.labels(goal)).collect();
    let steps: FxHashSet<&Step> = space.steps.iter().collect();
    let accept = |by: &Perm| {
        space.steps.iter().all(|step| steps.contains(&mirrored(step, by)))
            && space.subgroup.iter().all(|subgroup| subgroup.is_normalised_by(by))
            && space.goals.iter().all(|goal| goals.contains(&space.labels(&goal.conjugate(by))))
    };
    // A declared symmetry may swap a kept sticker for a dropped one, so it is tried through what it
    // makes of each step on the whole puzzle.
    let on_whole = space.script.steps.iter().map(|step| &step.case.perm);
    let on_whole = on_whole.chain(&space.script.merging);
    let whole: &FxHashMap<Perm, &Perm> =
        &on_whole.filter_map(|perm| Some((compaction.try_perm(perm)?, perm))).collect();
    let hint = |by| move |perm: &Perm| compaction.try_perm(&whole.get(perm)?.conjugate(by));

    let list = space.steps.iter().map(|step| (&step.case.perm, step.cost));
    let list = list.chain(space.merges[1..].iter().map(|merge| (merge, u64::MAX)));
    let limit = SYMMETRIES.min(SYMMETRIES_AND_MERGES / space.merges.len());
    let found =
        Automorphisms::new(list, &partitions, &accept).find(declared.iter().map(hint), limit);

    // A merging element that leaves the goal as it looks already does what conjugating by it would.
    // Symmetries that differ by one would only make every image twice.
    let solved = space.labels(&space.merges[0]);
    let inner = space.merges.iter().filter(|merge| space.labels(merge) == solved).collect_vec();
    let action = |by: Perm| space.reach.group.generators().map(|g| g.conjugate(&by)).collect_vec();
    if inner.len() == 1 || space.reach.paths().len() > 1 {
        return found;
    }
    found
        .into_iter()
        .unique_by(|by| inner.iter().map(|merge| action(merge.then(by))).min())
        .collect()
}

/// A step with both its places and the stickers that its guard names renamed.
fn mirrored(step: &Step, by: &Perm) -> Step {
    let Case { guard, perm } = step.case.conjugate(by);
    let renamed = |stickers: &[Point]| stickers.iter().map(|&s| by.images()[s as usize]).collect();
    let demands = guard.demands().iter().map(|(place, allowed)| (*place, renamed(allowed)));
    Step { case: Case { guard: Guard::new(demands), perm }, ..*step }
}
