//! Views of a space: the projections that a grid's rows may show. They are coarser colourings,
//! which hide some pieces' places, their twists, or both. The patterns of a view are the rows of a
//! grid.

use std::cmp::Reverse;

use itertools::Itertools;
use puzzlec_group::{Perm, Point, orbits};

use crate::{Space, numbered};

/// The part of a piece's state that a view hides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Hidden {
    Twist,
    /// Which piece is which. The twist in each place still shows.
    Identity,
    Both,
}

/// The hidden part of each kind of piece.
pub(super) type View = Vec<Option<Hidden>>;

/// The kinds of piece in a space. Alike pieces are of one kind.
pub(super) struct Kinds<'a> {
    space: &'a Space,
    /// For each sticker: its piece's kind, and how far round the piece it is from the kind's first
    /// colour.
    stickers: Vec<(usize, usize)>,
    /// For each kind: its piece orbit, and after how many stickers its colours repeat.
    kinds: Vec<(usize, usize)>,
}

impl<'a> Kinds<'a> {
    pub fn new(space: &'a Space) -> Self {
        let mut of_colour = vec![None; space.degree()];
        let mut kinds = Vec::new();
        for (orbit, pieces) in space.piece_orbits.iter().enumerate() {
            for piece in pieces {
                let colours = &space.colours[piece.clone()];
                if of_colour[colours[0] as usize].is_none() {
                    let period = colours.iter().unique().count();
                    for (phase, &colour) in colours[..period].iter().enumerate() {
                        of_colour[colour as usize] = Some((kinds.len(), phase));
                    }
                    kinds.push((orbit, period));
                }
            }
        }
        let stickers = space.colours.iter().filter_map(|&colour| of_colour[colour as usize]);
        Self { space, stickers: stickers.collect(), kinds }
    }

    /// The view that hides nothing.
    pub fn open_view(&self) -> View {
        vec![None; self.kinds.len()]
    }

    /// A view's colours. They always show the shape, so that a row decides every guard.
    pub fn colours(&self, view: &View) -> Vec<Point> {
        let colour = |&(kind, phase): &(usize, usize)| {
            let (orbit, period) = self.kinds[kind];
            match view[kind] {
                None => (orbit, Some(kind), period, phase),
                Some(Hidden::Twist) => (orbit, Some(kind), 1, 0),
                Some(Hidden::Identity) => (orbit, None, period, phase),
                Some(Hidden::Both) => (orbit, None, 1, 0),
            }
        };
        numbered(self.stickers.iter().map(colour).zip(&self.space.reach.shape_colours))
    }

    /// Orders in which to show all kinds: forwards and backwards, with conjugates together.
    pub fn orders(&self, symmetries: &[Perm]) -> [Vec<usize>; 2] {
        let orbit = orbits(self.stickers.len(), symmetries);
        let stickers = (0..self.stickers.len()).sorted_by_key(|&sticker| orbit[sticker]);
        let forwards = stickers.map(|sticker| self.stickers[sticker].0).unique().collect_vec();
        [forwards.iter().rev().copied().collect(), forwards]
    }

    /// The view that hides all but some kinds.
    pub fn showing(&self, kinds: &[usize]) -> View {
        let mut view = vec![Some(Hidden::Both); self.kinds.len()];
        kinds.iter().for_each(|&kind| view[kind] = None);
        view
    }

    /// The views that hide something of all the pieces of one piece orbit.
    pub fn plain_views(&self) -> Vec<View> {
        let hiding = |orbit: usize, hidden: Hidden| {
            self.kinds.iter().map(|&(on, _)| (on == orbit).then_some(hidden)).collect()
        };
        let ways = |orbit| self.ways_to_hide(orbit).iter().map(move |&it| hiding(orbit, it));
        (0..self.space.piece_orbits.len()).flat_map(ways).collect()
    }

    /// The ways in which a piece orbit's pieces can be hidden.
    pub fn ways_to_hide(&self, orbit: usize) -> &'static [Hidden] {
        let twists = self.kinds.iter().any(|&(on, period)| on == orbit && period > 1);
        if twists { &[Hidden::Twist, Hidden::Identity, Hidden::Both] } else { &[Hidden::Both] }
    }

    /// The [`symmetric_sets`] of a piece orbit's kinds.
    pub fn symmetric_sets(
        &self,
        orbit: usize,
        symmetries: &[Perm],
        most: usize,
    ) -> Vec<Vec<usize>> {
        let members = self.kinds.iter().positions(|&(on, _)| on == orbit).collect_vec();
        let mut a_sticker = vec![0; self.kinds.len()];
        self.stickers.iter().enumerate().for_each(|(at, &(kind, _))| a_sticker[kind] = at);
        let on_members = |symmetry: &Perm| {
            let image = |&kind: &usize| {
                members.binary_search(&self.stickers[symmetry.image(a_sticker[kind])].0).ok()
            };
            let images: Vec<usize> = members.iter().map(image).collect::<Option<_>>()?;
            Some(Perm::from_fn(images.len(), |at| images[at]))
        };
        let actions = symmetries.iter().filter_map(on_members).unique().collect_vec();
        let sets = symmetric_sets(members.len(), &actions, most).into_iter();
        sets.map(|set| set.iter().map(|&at| members[at]).collect()).collect()
    }
}

/// Sets of the numbers below `count`, one of each size up to `most` and then all of them, each
/// chosen so that many of `actions` keep it.
pub fn symmetric_sets(count: usize, actions: &[Perm], most: usize) -> Vec<Vec<usize>> {
    // Any union of orbits of a subgroup is kept by that subgroup, and two generators reach
    // most subgroups.
    let singles = actions.iter().unique_by(|a| orbits(count, [*a])).collect_vec();
    let pairs = singles.iter().cartesian_product(singles.iter().take(16));
    let partitions = pairs.map(|(a, b)| orbits(count, [*a, *b])).unique();
    let unions = partitions.flat_map(|orbit| {
        let parts = (0..count).into_group_map_by(|&at| orbit[at]).into_values();
        let parts = parts.sorted_by_key(|part| (Reverse(part.len()), part[0])).collect_vec();
        (1..=most.min(count)).filter_map(move |size| filled(&parts, size))
    });
    let self_symmetries = |set: &Vec<usize>| {
        actions.iter().filter(|a| set.iter().all(|&at| set.contains(&a.image(at)))).count()
    };
    let unions = unions.chain([(0..count).collect()]).unique();
    let ranked = unions.sorted_by_cached_key(|set| (set.len(), Reverse(self_symmetries(set))));
    ranked.dedup_by(|a, b| a.len() == b.len()).collect()
}

/// A union of `size` points, taking each part that still fits.
fn filled(parts: &[Vec<usize>], size: usize) -> Option<Vec<usize>> {
    let mut union = Vec::new();
    for part in parts {
        if union.len() + part.len() <= size {
            union.extend(part);
        }
    }
    union.sort_unstable();
    (union.len() == size).then_some(union)
}
