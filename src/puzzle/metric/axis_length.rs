//! The cheapest way to make a move from the turns of its own axis.
//!
//! A large cube has too many turns for a search of all short sequences to reach `3Rw` in single
//! slices. But the layers of an axis commute, so a sequence of them is just an amount for each layer.
//! Those are settled one at a time, always for the sticker that the fewest open layers move.
//! With slices or outer blocks, that leaves next to no choice.

use std::cmp::Reverse;

use itertools::Itertools;
use puzzlec_group::Perm;
use rustc_hash::FxHashMap;

use crate::puzzle::{Cost, Turn};

/// The stickers that one search may look at.
const WORK: usize = 1 << 24;
/// The most layers of an axis, and the most positions of one layer that are priced.
const LAYERS: usize = 64;
const AMOUNTS: usize = 64;

/// The turns that are powers of one move.
struct Layer {
    stickers: Vec<usize>,
    /// The inverse of each position that those turns make, with its least cost. The identity is first.
    undoings: Vec<(Cost, Perm)>,
}

struct Search {
    layers: Vec<Layer>,
    is_open: Vec<bool>,
    /// For each sticker, how many open layers move it.
    movers: Vec<usize>,
    best: Option<Cost>,
    work: usize,
}

/// The least cost found of `turns` that commute with `perm` and make it, but for one of `rotations`.
/// `known` is a cost to beat.
pub(super) fn along_axis(
    perm: &Perm,
    turns: &[&Turn],
    rotations: &[Perm],
    known: Option<Cost>,
) -> Option<Cost> {
    let own = turns.iter().filter(|turn| turn.powers.len() == 1 && turn.perm().commutes_with(perm));
    let by_move = own.copied().into_group_map_by(|turn| turn.powers[0].base);
    // A half turn can also commute with half turns of other axes. Its own has more that do.
    let by_move = by_move.into_iter().sorted_by_key(|(base, turns)| (Reverse(turns.len()), *base));
    let (mut layers, mut taken) = (Vec::new(), Vec::<&Perm>::new());
    for (_, turns) in by_move.take(LAYERS) {
        let perms = turns.iter().map(|turn| turn.perm());
        if perms.clone().all(|own| taken.iter().all(|other| own.commutes_with(other))) {
            taken.extend(perms);
            layers.push(Layer::new(perm.degree(), &turns));
        }
    }
    let mut movers = vec![0; perm.degree()];
    layers.iter().flat_map(|layer| &layer.stickers).for_each(|&sticker| movers[sticker] += 1);
    let mut search =
        Search { is_open: vec![true; layers.len()], layers, movers, best: known, work: 0 };
    rotations.iter().for_each(|rotation| search.settle(&perm.then(rotation), Cost::ZERO));
    search.best
}

impl Layer {
    fn new(degree: usize, turns: &[&Turn]) -> Self {
        let mut costs = FxHashMap::default();
        let mut open = vec![(Cost::ZERO, Perm::identity(degree))];
        while let Some(at) = open.iter().position_min().filter(|_| costs.len() < AMOUNTS) {
            let (cost, perm) = open.swap_remove(at);
            costs.entry(perm).or_insert_with_key(|perm| {
                open.extend(turns.iter().map(|turn| (cost + turn.cost, perm.then(turn.perm()))));
                cost
            });
        }
        let moves =
            |&sticker: &usize| turns.iter().any(|turn| turn.perm().image(sticker) != sticker);
        let undoings = costs.into_iter().map(|(perm, cost)| (cost, perm.inverse()));
        Self {
            stickers: (0..degree).filter(moves).collect(),
            undoings: undoings.sorted().collect(),
        }
    }
}

impl Search {
    /// Tries the amounts of the open layers that could make `left`, when the cost so far is `spent`.
    fn settle(&mut self, left: &Perm, spent: Cost) {
        self.work += left.degree();
        if self.work > WORK || self.best.is_some_and(|best| best <= spent) {
            return;
        }
        if left.is_identity() {
            return self.best = Some(spent);
        }
        // A sticker that is home, and that only one open layer moves, settles that layer too.
        let telling = (0..left.degree()).filter(|&at| left.image(at) != at || self.movers[at] == 1);
        let sticker = telling.min_by_key(|&at| self.movers[at]).expect("some sticker is wrong");
        let moves_it = |&at: &usize| {
            self.is_open[at] && self.layers[at].stickers.binary_search(&sticker).is_ok()
        };
        let Some(at) = (0..self.layers.len()).find(moves_it) else { return };
        self.is_open[at] = false;
        self.layers[at].stickers.iter().for_each(|&sticker| self.movers[sticker] -= 1);
        for amount in 0..self.layers[at].undoings.len() {
            let (cost, undoing) = &self.layers[at].undoings[amount];
            self.settle(&left.then(undoing), spent + cost);
        }
        self.layers[at].stickers.iter().for_each(|&sticker| self.movers[sticker] += 1);
        self.is_open[at] = true;
    }
}
