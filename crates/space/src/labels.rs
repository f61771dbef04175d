//! States written with one label for each place that holds a piece: what its first sticker shows.
//!
//! Any step or symmetry then takes each new label from one old label, through a small table.

use std::ops::Range;

use itertools::Itertools;
use puzzlec_group::{Perm, Point};
use rustc_hash::FxHashMap;

use super::Space;

/// Labels count from 0 on each piece orbit.
pub(super) type Label = u16;

pub(super) struct Labels<'a> {
    space: &'a Space,
    pub places: Vec<Place>,
    /// For each sticker, the index of its piece.
    piece_of: Vec<usize>,
    /// For each sticker, its label.
    pub label_of: Vec<Label>,
    /// For each piece orbit and label, a sticker with that label.
    stickers: Vec<Vec<usize>>,
    /// The small tables, end to end.
    pub tables: Vec<Label>,
    /// Where the table starts for a renaming, a piece orbit and a twist.
    starts: FxHashMap<(usize, usize, usize), u32>,
}

pub(super) struct Place {
    pub stickers: Range<usize>,
    piece_orbit: usize,
    /// The number of labels that the place can have.
    pub labels: usize,
}

/// The source of one place's new label: `tables[table + old[from]]`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Source {
    pub from: u32,
    pub table: u32,
}

impl Source {
    #[inline(always)]
    pub fn label(self, old: &[Label], tables: &[Label]) -> Label {
        tables[self.table as usize + old[self.from as usize] as usize]
    }
}

/// A place that a step gives a new label.
#[derive(Clone, Copy, Debug)]
pub(super) struct Change {
    pub to: u32,
    pub source: Source,
}

impl<'a> Labels<'a> {
    pub fn new(space: &'a Space) -> Self {
        let (mut places, mut piece_of, mut label_of) = (Vec::new(), Vec::new(), Vec::new());
        let mut stickers = Vec::new();
        for (piece_orbit, pieces) in space.piece_orbits.iter().enumerate() {
            // A coset is written as its least member, in which all stickers are distinct.
            let ink =
                |&s: &usize| if space.subgroup.is_some() { s as Point } else { space.colours[s] };
            let all = || pieces.iter().cloned().flatten();
            label_of.extend(super::numbered(all().map(|sticker| ink(&sticker))));
            let distinct = all().unique_by(ink).collect_vec();
            for piece in pieces {
                piece_of.extend(piece.clone().map(|_| places.len()));
                places.push(Place { stickers: piece.clone(), piece_orbit, labels: distinct.len() });
            }
            stickers.push(distinct);
        }
        Self {
            space,
            places,
            piece_of,
            label_of,
            stickers,
            tables: vec![],
            starts: FxHashMap::default(),
        }
    }

    /// Each place's source when stickers are moved by `moving` and renamed by the symmetry
    /// `renaming`. `number` identifies that symmetry, and is 0 for the identity.
    pub fn sources(&mut self, moving: &Perm, number: usize, renaming: &Perm) -> Vec<Source> {
        let (back, places) = (moving.inverse(), self.places.len());
        let source = |place: usize| {
            let sticker = back.image(self.places[place].stickers.start);
            let from = self.piece_of[sticker];
            let (piece_orbit, twist) =
                (self.places[from].piece_orbit, sticker - self.places[from].stickers.start);
            if !self.starts.contains_key(&(number, piece_orbit, twist)) {
                let renamed = |&s: &usize| self.label_of[renaming.image(self.turned(s, twist))];
                let table = self.stickers[piece_orbit].iter().map(renamed).collect_vec();
                self.starts.insert((number, piece_orbit, twist), self.tables.len() as u32);
                self.tables.extend(table);
            }
            Source { from: from as u32, table: self.starts[&(number, piece_orbit, twist)] }
        };
        (0..places).map(source).collect()
    }

    /// The changes that a step makes to the places that it moves.
    pub fn changes(&mut self, step: &Perm) -> Vec<Change> {
        let sources = self.sources(step, 0, &Perm::identity(step.degree()));
        let moved = |change: &Change| {
            let first = self.places[change.to as usize].stickers.start;
            step.image(first) != first
        };
        (0..).zip(sources).map(|(to, source)| Change { to, source }).filter(moved).collect()
    }

    /// The labels that a place has when it holds one of `stickers` at its sticker `at`.
    pub fn showing(&self, at: usize, stickers: &[Point]) -> (usize, Vec<bool>) {
        let place = &self.places[self.piece_of[at]];
        let shows =
            |&s: &usize| stickers.contains(&(self.turned(s, at - place.stickers.start) as Point));
        (self.piece_of[at], self.stickers[place.piece_orbit].iter().map(shows).collect())
    }

    /// The colour that a label shows, which is the same for all members of a coset.
    pub fn colour(&self, place: usize, label: Label) -> Point {
        self.space.colours[self.sticker(place, label)]
    }

    /// The place and label that a `label` at `place` gives the inverse state, if all stickers are
    /// distinct.
    pub fn inverted(&self, place: usize, label: Label) -> (usize, Label) {
        let sticker = self.sticker(place, label);
        let (home, stickers) = (self.piece_of[sticker], &self.places[place].stickers);
        let twist = sticker - self.places[home].stickers.start;
        (home, self.label_of[self.turned(stickers.start, stickers.len() - twist)])
    }

    pub fn of_state(&self, state: &Perm) -> Vec<Label> {
        let least = self.space.subgroup.as_ref().map(|group| group.least_in_coset(state.clone()));
        let at = least.as_ref().unwrap_or(state).inverse();
        self.places.iter().map(|place| self.label_of[at.image(place.stickers.start)]).collect()
    }

    /// A permutation with these labels. It need not be one that the moves make.
    pub fn state(&self, labels: &[Label]) -> Perm {
        let all = 0..self.label_of.len();
        let ink = |sticker: usize| {
            (self.places[self.piece_of[sticker]].piece_orbit, self.label_of[sticker])
        };
        let mut unused = all.rev().into_group_map_by(|&sticker| ink(sticker));
        let occupant = |at: usize| {
            let place = self.piece_of[at];
            let first = self.sticker(place, labels[place]);
            let like = self.turned(first, at - self.places[place].stickers.start);
            unused.get_mut(&ink(like)).and_then(Vec::pop).expect("labels keep their counts")
        };
        Perm::from_fn(self.label_of.len(), occupant).inverse()
    }

    /// A sticker with this label.
    pub fn sticker(&self, place: usize, label: Label) -> usize {
        self.stickers[self.places[place].piece_orbit][label as usize]
    }

    /// The sticker `by` further round its piece.
    pub fn turned(&self, sticker: usize, by: usize) -> usize {
        let piece = &self.places[self.piece_of[sticker]].stickers;
        piece.start + (sticker - piece.start + by) % piece.len()
    }
}
