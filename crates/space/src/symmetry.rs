//! The symmetries of a space: those that keep its steps, their costs and its goal.

use std::cell::OnceCell;

use indexmap::IndexSet;
use itertools::Itertools;
use puzzlec_group::{Automorphisms, Perm, Point, closure};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::pieces::by_piece;
use super::shapes::ShapeGuard;
use super::{Space, Step, are_reversible, numbered};
use crate::question::{Case, Guard};

/// The most symmetries that are used, and the most together with the merging group. Past these,
/// trying each one on a state costs more than it saves.
pub const SYMMETRIES: usize = 256;
const SYMMETRIES_AND_MERGES: usize = 2048;
/// The latter limit where guards leave merging to the engines. A few merging elements keep the
/// solved shape, and each is then a symmetry too. A grid gains by them all, since it tries them
/// once for a row.
const GUARDED_SYMMETRIES_AND_MERGES: usize = 10_000;

/// Tries the declared symmetries of the whole puzzle first, and then searches for more. The space's
/// steps have the costs of `priced`, and its stickers have these `colours`.
pub(super) fn symmetries(space: &Space, priced: &[Step], colours: &[Point]) -> Vec<Perm> {
    let Space { compaction, declared, .. } = space;
    let partitions =
        [by_piece(space.pieces()), colours.to_vec(), space.reach.shape_colours.clone()];
    let goals: FxHashSet<_> = space.goals.iter().map(|goal| space.labels(goal)).collect();
    let steps: FxHashSet<&Step> = priced.iter().collect();
    let legal = OnceCell::new();
    let accept = |by: &Perm| {
        (priced.iter().all(|step| steps.contains(&conjugated(step, by)))
            || space.is_guarded() && legal.get_or_init(|| LegalSteps::new(space)).are_kept_by(by))
            && space.subgroup.iter().all(|subgroup| subgroup.is_normalised_by(by))
            && space.goals.iter().all(|goal| goals.contains(&space.labels(&goal.conjugate(by))))
    };
    if space.is_guarded() && space.merges.len() > 1 {
        return with_merges(space, &partitions, &accept);
    }
    // A declared symmetry may swap a kept sticker for a dropped one, so it is tried through what it
    // makes of each step on the whole puzzle.
    let on_whole = space.lift.steps.iter().map(|step| &step.case.perm);
    let on_whole = on_whole.chain(&space.lift.merging);
    let whole: &FxHashMap<Perm, &Perm> =
        &on_whole.filter_map(|perm| Some((compaction.try_perm(perm)?, perm))).collect();
    let hint = |by| move |perm: &Perm| compaction.try_perm(&whole.get(perm)?.conjugate(by));

    let list = search_order(space, priced).into_iter().map(|step| (&step.case.perm, step.cost));
    let list = list.chain(space.merges[1..].iter().map(|merge| (merge, u64::MAX)));
    let limit = SYMMETRIES.min(SYMMETRIES_AND_MERGES / space.merges.len());
    let found =
        Automorphisms::new(list, &partitions, &accept).find_from(declared.iter().map(hint), limit);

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

/// The steps, in the order in which their images are to be chosen. Slides each move so few stickers
/// that a choice for one says nothing of most others, so each is taken next to those before it.
fn search_order<'a>(space: &Space, steps: &'a [Step]) -> Vec<&'a Step> {
    let moved = |step: &Step| step.case.perm.cycles().concat();
    let mut left = steps.iter().collect_vec();
    if !space.is_guarded() || left.iter().any(|step| 4 * moved(step).len() > space.degree()) {
        return left;
    }
    let (mut order, mut met) = (Vec::new(), vec![false; space.degree()]);
    while !left.is_empty() {
        let touches = |step: &&Step| moved(step).iter().any(|&sticker| met[sticker]);
        let (next, rest): (Vec<_>, _) = left.iter().copied().partition(touches);
        let start = order.len();
        (order, left) = match next.is_empty() {
            true => ([order, rest[..1].to_vec()].concat(), rest[1..].to_vec()),
            false => ([order, next].concat(), rest),
        };
        order[start..].iter().flat_map(|step| moved(step)).for_each(|sticker| met[sticker] = true);
    }
    order
}

/// The symmetries of the turns as they are written and of the merging group, each followed by those
/// merging elements that make it keep the rest. A search among all the steps would be far longer.
fn with_merges(
    space: &Space,
    partitions: &[Vec<Point>],
    accept: &dyn Fn(&Perm) -> bool,
) -> Vec<Perm> {
    let turns = space.lift.turns.iter().map(|(step, _)| step);
    let turns =
        turns.filter_map(|step| Some((space.compaction.try_perm(&step.case.perm)?, step.cost)));
    let turns = turns.filter(|(perm, _)| !perm.is_identity()).collect_vec();
    let merges = space.merges[1..].iter().map(|merge| (merge, u64::MAX));
    let list = merges.chain(turns.iter().map(|(perm, cost)| (perm, *cost)));
    let rough = Automorphisms::new(list, &partitions[..1], &|_| true).find(SYMMETRIES);

    let limit = SYMMETRIES.min(GUARDED_SYMMETRIES_AND_MERGES / space.merges.len());
    let candidates =
        rough.iter().cartesian_product(&space.merges).map(|(by, merge)| by.then(merge));
    subgroup(space, candidates, limit, |by| {
        let keeps = |labels: &Vec<Point>| numbered(by.carry(labels)) == numbered(labels);
        partitions.iter().all(keeps) && accept(by)
    })
}

impl Space {
    /// The symmetries that it would have, and whether it would be reversible, with its costs rounded
    /// down to whole `unit`s. It must have no guards.
    pub fn symmetries_rounded(&self, unit: u64) -> (Vec<Perm>, bool) {
        let steps = self.rounded(unit);
        let costs = |steps: &[Step]| steps.iter().map(|step| step.cost).unique().count();
        if costs(&steps) == costs(&self.steps) {
            return (self.symmetries.clone(), self.is_reversible());
        }
        (symmetries(self, &steps, &self.colours), are_reversible(&steps))
    }

    /// The symmetries of its steps alone, with their costs rounded in that way. They need not keep the
    /// goal, which must be [one pattern](Self::is_one_pattern).
    pub fn symmetries_of_steps(&self, unit: u64) -> Vec<Perm> {
        debug_assert!(self.is_one_pattern());
        symmetries(self, &self.rounded(unit), &vec![0; self.degree()])
    }

    fn rounded(&self, unit: u64) -> Vec<Step> {
        debug_assert!(!self.is_guarded());
        self.steps.iter().map(|step| Step { cost: step.cost / unit, ..step.clone() }).collect()
    }

    /// A subgroup of `symmetries` that is small enough to be tried on every state.
    pub fn few_of(&self, symmetries: &[Perm]) -> Vec<Perm> {
        let limit = (SYMMETRIES_AND_MERGES / self.merges.len()).max(1);
        if symmetries.len() <= limit {
            return symmetries.to_vec();
        }
        subgroup(self, symmetries.iter().cloned(), limit, |_| true)
    }
}

/// The group of those candidates that are accepted, as long as it stays within `limit`.
fn subgroup(
    space: &Space,
    candidates: impl Iterator<Item = Perm>,
    limit: usize,
    accept: impl Fn(&Perm) -> bool,
) -> Vec<Perm> {
    let (mut generators, mut group) = (Vec::new(), IndexSet::from_iter([space.merges[0].clone()]));
    for by in candidates {
        if !group.contains(&by) && accept(&by) {
            generators.push(by);
            match closure(space.degree(), &generators, limit) {
                Some(larger) => group = larger,
                None => drop(generators.pop()),
            }
        }
    }
    group.into_iter().collect()
}

/// The permutations and costs of the steps that each shape allows. Two guards can be written
/// differently and still agree in every shape that occurs, as "no corner ends here" does with its
/// reflection.
struct LegalSteps<'a> {
    colours: &'a [Point],
    effects: IndexSet<(Perm, u64), FxBuildHasher>,
    /// For each shape: a path to it, and the numbers of its effects, ascending.
    shapes: FxHashMap<Vec<Point>, (&'a Perm, Vec<usize>)>,
}

impl<'a> LegalSteps<'a> {
    fn new(space: &'a Space) -> Self {
        let (colours, mut effects) = (&space.reach.shape_colours[..], IndexSet::default());
        let step = |Step { case, cost }: &Step| {
            (
                ShapeGuard::new(&case.guard, colours),
                effects.insert_full((case.perm.clone(), *cost)).0,
            )
        };
        let steps = space.steps.iter().map(step).collect_vec();
        let shape = |path: &'a Perm| {
            let shape = path.carry(colours);
            let legal = steps.iter().filter(|(guard, _)| guard.allows(&shape));
            let legal = legal.map(|&(_, effect)| effect).sorted().collect();
            (shape, (path, legal))
        };
        Self { shapes: space.reach.paths().map(shape).collect(), colours, effects }
    }

    /// Whether the symmetry `by` keeps them. It must take shape colours to shape colours.
    fn are_kept_by(&self, by: &Perm) -> bool {
        let image =
            |(perm, cost): &(Perm, u64)| self.effects.get_index_of(&(perm.conjugate(by), *cost));
        let images = self.effects.iter().map(image).collect_vec();
        self.shapes.values().all(|(path, legal)| {
            let images = legal.iter().map(|&effect| images[effect]).sorted();
            let image = self.shapes.get(&path.conjugate(by).carry(self.colours));
            image.is_some_and(|(_, legal)| images.eq(legal.iter().copied().map(Some)))
        })
    }
}

/// A step with both its places and the stickers that its guard names renamed.
fn conjugated(step: &Step, by: &Perm) -> Step {
    let Case { guard, perm } = step.case.conjugate(by);
    let renamed = |stickers: &[Point]| stickers.iter().map(|&s| by.images()[s as usize]).collect();
    let demands = guard.demands().iter().map(|(place, allowed)| (*place, renamed(allowed)));
    Step { case: Case { guard: Guard::new(demands), perm }, ..*step }
}
