//! The symmetries of the whole puzzle that keep a set of turns.
//!
//! They let goals that are images of each other share a table. The symmetries that shrink one table
//! are its space's, which finds them among the stickers that it keeps.

use itertools::Itertools;
use puzzlec_group::{Automorphisms, Perm, Point, closure, numbered};
use rustc_hash::FxHashMap;

use super::FramedPuzzle;
use crate::pieces::by_piece;
use crate::question::{Cost, TurnSet};
use crate::symmetry::SYMMETRIES;

impl FramedPuzzle<'_> {
    /// A group of accepted symmetries, the identity first, that keep the turns and the free
    /// rotations. The declared ones serve if there are any. A free move may become its inverse.
    pub fn symmetries(&self, turns: &TurnSet, accept: &dyn Fn(&Perm) -> bool) -> Vec<Perm> {
        let question = self.whole_question(turns);
        let paid = turns.turns.iter().map(|turn| (turn.perm(), Some(turn.cost)));
        let costs: FxHashMap<&Perm, _> =
            paid.chain(turns.free.iter().map(|turn| (turn.perm(), None))).collect();
        let keeps_question = |by: &Perm| {
            let free = |perm: &Perm| costs.get(perm).or(costs.get(&perm.inverse())) == Some(&None);
            let keeps = |(perm, cost): (&&Perm, &Option<Cost>)| match (perm.conjugate(by), cost) {
                (image, None) => free(&image),
                (image, cost) => costs.get(&image) == Some(cost),
            };
            costs.iter().all(keeps) && self.keeps_rotations(&question.rotations, by) && accept(by)
        };
        match closure(question.degree(), &question.symmetries, SYMMETRIES) {
            Some(declared) if declared.len() > 1 => {
                // Goals are compared as written, so the symmetries that pass need not be all of
                // their group.
                let passing = declared.into_iter().filter(keeps_question).collect_vec();
                closure(question.degree(), &passing, SYMMETRIES).into_iter().flatten().collect()
            }
            _ => search(turns, &[by_piece(&self.whole.pieces)], &keeps_question),
        }
    }

    /// The identity, and the declared symmetries that keep the free rotations and take each turn or
    /// free move to one of the same cost.
    pub fn declared_symmetries(&self, turns: &TurnSet) -> Vec<Perm> {
        let costs: FxHashMap<&Perm, Cost> =
            turns.all().map(|turn| (turn.perm(), turn.cost)).collect();
        let declared = &self.whole.symmetries;
        let free = declared.iter().filter(|it| self.rotations.contains(it)).cloned().collect_vec();
        let keeps = |by: &Perm| {
            costs.iter().all(|(perm, cost)| costs.get(&perm.conjugate(by)) == Some(cost))
                && self.keeps_rotations(&free, by)
        };
        let candidates =
            closure(self.identity().degree(), declared, SYMMETRIES).unwrap_or_default();
        let others = candidates.into_iter().skip(1).filter(keeps);
        [self.identity().clone()].into_iter().chain(others).collect()
    }

    /// The symmetries of the turns and the puzzle's colours, whether or not they are declared.
    pub fn colour_symmetries(&self, turns: &TurnSet) -> Vec<Perm> {
        search(turns, &[by_piece(&self.whole.pieces), self.colours().to_vec()], &|_| true)
    }

    /// Whether `by` takes each of these free rotations to a free rotation.
    fn keeps_rotations(&self, rotations: &[Perm], by: &Perm) -> bool {
        rotations.iter().all(|rotation| self.rotations.contains(&rotation.conjugate(by)))
    }
}

/// The accepted symmetries that keep the turns, their costs and some partitions of the stickers.
fn search(turns: &TurnSet, partitions: &[Vec<Point>], accept: &dyn Fn(&Perm) -> bool) -> Vec<Perm> {
    let kinds = numbered(turns.all().map(|turn| turn.cost));
    let list = turns.all().zip(kinds).map(|(turn, kind)| (turn.perm(), kind.into()));
    Automorphisms::new(list, partitions, accept).find(SYMMETRIES)
}
