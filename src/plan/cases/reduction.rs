//! Reducing a tally by symmetry.
//!
//! A few kinds of piece are placed first, such as the four middle edges, and one placement of each
//! class is kept under the symmetries that keep those kinds together. The other symmetries take them
//! to their *conjugate sets*: the other two slices. A case is then scored only if no conjugate set is
//! placed in a lower class, which saves as much again as there are sets.

use indexmap::IndexSet;
use itertools::Itertools;
use puzzlec_base::Result;
use puzzlec_census::{CONJUGATE_SETS, ConjugateSet};
use puzzlec_group::{Perm, Point};
use puzzlec_space::{CosetEnumerator, PatternKey, Projection, symmetric_sets};

use crate::plan::framed::FramedDefinition;
use crate::puzzle::Condition;

/// The most kinds that are placed first, and the most placements of them.
const KINDS: usize = 6;
const PLACEMENTS: f64 = 200_000.0;

/// The colour of a sticker that is not among those placed first.
const UNPLACED: Point = Point::MAX;

pub(super) struct Reduction {
    /// One placement of each class, with the size of the class.
    pub starts: Vec<(Perm, u64)>,
    /// The kinds placed first, and then their conjugate sets. Empty if there are too many.
    pub conjugate_sets: Vec<ConjugateSet>,
    /// The transversals that the starts have been through.
    pub transversals: usize,
}

/// Adds the first transversals to an empty `enumerator`. The `symmetries` keep the projection, and its `kinds`.
pub(super) fn reduce(
    framed: &FramedDefinition,
    enumerator: &mut CosetEnumerator,
    projection: &Projection,
    kinds: &[Vec<usize>],
    symmetries: &[Perm],
) -> Result<Reduction> {
    let (pieces, group) = (framed.pieces(), enumerator.rest().clone());
    let moves =
        |kind: &&Vec<usize>| group.generators().any(|g| kind.iter().any(|&s| g.image(s) != s));
    let moving = kinds.iter().filter(moves).collect_vec();
    let on_kinds = |by: &Perm| {
        let image =
            |at: usize| moving.iter().position(|kind| kind.contains(&by.image(moving[at][0])));
        Perm::from_fn(moving.len(), |at| image(at).expect("symmetries keep the projection"))
    };
    let actions = symmetries.iter().map(on_kinds).collect_vec();
    let colouring = |set: &[usize]| {
        let mut colours = vec![UNPLACED; group.degree()];
        set.iter().for_each(|&at| moving[at].iter().for_each(|&s| colours[s] = at as Point));
        colours
    };
    let image = |set: &[usize], action: &Perm| {
        set.iter().map(|&at| action.image(at)).sorted().collect_vec()
    };

    let most = PLACEMENTS.min(pieces.memory as f64 / 4.0 / (4 * group.degree() + 300) as f64);
    let (mut best, mut best_gain) = (Vec::new(), 1.0);
    for set in
        symmetric_sets(moving.len(), &actions, KINDS).into_iter().filter(|_| actions.len() > 1)
    {
        let keeping = pieces.stabiliser(&group, &colouring(&set))?;
        let placements = group.index(keeping.subgroup());
        // Placements that a symmetry keeps are about the square root of all.
        let order = actions.iter().filter(|action| image(&set, action) == set).count() as f64;
        let gain = placements / (placements / order + placements.sqrt());
        if placements <= most && gain > best_gain {
            (best, best_gain) = (set, gain);
        }
    }
    best.iter().try_for_each(|&at| enumerator.add_places(moving[at]))?;
    let transversals = enumerator.transversals.len();
    let all = framed.list(enumerator, &Condition::ALWAYS, projection, 1, |_| true)?;

    let colours = colouring(&best);
    let by_set = symmetries.iter().zip(&actions).map(|(by, action)| (image(&best, action), by));
    let keeping = by_set.clone().filter(|(set, _)| *set == best).map(|(_, by)| by).collect_vec();
    let (mut classes, mut class_of, mut starts) = (IndexSet::new(), Vec::new(), Vec::new());
    for placement in &all {
        let (class, new) = classes.insert_full(placement.carry(&colours));
        if new {
            classes.extend(keeping.iter().map(|by| placement.conjugate(by).carry(&colours)));
            starts.push((placement.clone(), (classes.len() - class) as u64));
            class_of.resize(classes.len(), starts.len() as u32);
        }
    }
    let conjugate_set = |(_, by): (_, &Perm)| {
        let carried = by.carry(&colours);
        let key = PatternKey::new(pieces, &group, &carried)?;
        let class = |placement: &Perm| {
            let image = placement.conjugate(by);
            let at = classes.get_index_of(&placement.carry(&colours))?;
            Some((key.of(|sticker| image.image(sticker)), class_of[at]))
        };
        let classes = all.iter().map(class).collect::<Option<_>>()?;
        Some(ConjugateSet { classes, key, colours: carried })
    };
    let sets = by_set.unique_by(|(set, _)| set.clone()).collect_vec();
    let conjugate_sets = (2..=CONJUGATE_SETS)
        .contains(&sets.len())
        .then(|| sets.into_iter().map(conjugate_set).collect());
    let conjugate_sets: Vec<ConjugateSet> = conjugate_sets.flatten().unwrap_or_default();
    // The sooner a conjugate set is placed, the more it cuts off. The last can wait.
    for set in conjugate_sets.iter().dropping_back(1) {
        let mut its_kinds = moving.iter().filter(|kind| set.colours[kind[0]] != UNPLACED);
        its_kinds.try_for_each(|kind| enumerator.add_places(kind))?;
    }
    Ok(Reduction { starts, conjugate_sets, transversals })
}
