//! A ball: all that is within some cost of a start, by breadth-first search.
//!
//! A member is a *row*: for each place that holds a piece, the sticker that is on the place's first
//! sticker. In a ball of states, the least sticker of each colour stands for them all.

use std::ops::Range;

use itertools::Itertools;
use puzzlec_base::{Error, Result};
use puzzlec_group::{Perm, Point};
use puzzlec_space::Space;
use puzzlec_space::interner::Interner;
use puzzlec_space::question::Case;
use rustc_hash::FxHashMap;

use super::junction::{Steps, only};
use crate::Resources;

/// The most entries in the table of stickers turned round their pieces.
const TURNED: usize = 1 << 22;
/// The most members of a ball, so that 32 bits number them.
const MEMBERS: usize = 1 << 31;

/// The members whose slots are prefetched together.
const BLOCK: usize = 32;

/// The places of a space.
pub(super) struct Places {
    pub stickers: Vec<Range<usize>>,
    /// For each sticker, its place.
    pub place_of: Vec<usize>,
    /// For each sticker, its place and where its twist's part of `turned` starts.
    pub turns: Vec<(usize, usize)>,
    /// For each twist and then each sticker, the sticker that much further round its piece.
    turned: Vec<Point>,
}

impl Places {
    pub fn new(space: &Space) -> Option<Self> {
        let stickers = space.piece_orbits().concat();
        let place_of = (0..).zip(&stickers).flat_map(|(at, it)| it.clone().map(move |_| at));
        let place_of = place_of.collect_vec();
        let twists = stickers.iter().map(Range::len).max()?;
        let turned = |(twist, sticker): (usize, usize)| {
            let piece: &Range<usize> = &stickers[place_of[sticker]];
            (piece.start + (sticker - piece.start + twist) % piece.len()) as Point
        };
        let pairs = (0..twists).cartesian_product(0..place_of.len());
        let turned = (twists * place_of.len() <= TURNED).then(|| pairs.map(turned).collect())?;
        let turn =
            |(at, &place): (usize, &usize)| (place, (at - stickers[place].start) * place_of.len());
        let turns = place_of.iter().enumerate().map(turn).collect();
        Some(Self { stickers, place_of, turns, turned })
    }

    /// A sticker's place, and how far round that it is.
    pub fn split(&self, sticker: usize) -> (usize, usize) {
        let place = self.place_of[sticker];
        (place, sticker - self.stickers[place].start)
    }

    #[inline]
    pub fn turned(&self, sticker: usize, twist: usize) -> usize {
        self.turned[twist * self.place_of.len() + sticker].into()
    }

    /// For each twist and then each sticker, what `f` makes of the sticker that much further round.
    pub fn each_turned<T>(&self, f: impl Fn(usize) -> T) -> Vec<T> {
        self.turned.iter().map(|&sticker| f(sticker.into())).collect()
    }
}

/// A step as it acts on rows.
struct RowStep {
    case: Case,
    cost: u64,
    /// Each place that changes, with the turn of the sticker that it takes.
    changes: Vec<(usize, (usize, usize))>,
}

pub(super) struct Ball {
    rows: Interner<Point>,
    /// For each member, the steps in which its shortest paths end.
    pub lasts: Vec<Steps>,
    /// Each distance that has members, with their numbers.
    pub levels: Vec<(u16, Range<usize>)>,
    radius: u16,
    steps: Vec<RowStep>,
    /// For each twist and sticker, the sticker that stands for it in a row, and that a guard sees.
    standing: Vec<Point>,
    seen: Vec<Point>,
}

impl Ball {
    /// The goals, to be grown into the states near them.
    pub fn of_states(places: &Places, space: &Space) -> Result<Self> {
        let mut least = FxHashMap::default();
        let standing = (0..).zip(space.colours()).map(|(at, it)| *least.entry(it).or_insert(at));
        let steps = space.steps.iter().map(|step| (step.case.clone(), step.cost));
        Self::new(places, &space.goals, steps, standing.collect(), Perm::identity(space.degree()))
    }

    /// The empty word, to be grown into the words that can end at `state`. Each is walked
    /// backwards, so its row says where the word takes each place.
    pub fn of_words(places: &Places, space: &Space, state: &Perm) -> Result<Self> {
        let start = Perm::identity(space.degree());
        let steps = space.steps.iter().map(|step| (step.case.inverse(), step.cost));
        let standing = start.images().into();
        Self::new(places, &[start], steps, standing, state.inverse())
    }

    fn new(
        places: &Places,
        starts: &[Perm],
        steps: impl Iterator<Item = (Case, u64)>,
        standing: Vec<Point>,
        seen: Perm,
    ) -> Result<Self> {
        let firsts = || places.stickers.iter().map(|piece| piece.start);
        let mut rows = Interner::with_capacity(places.stickers.len(), 1 << 10)?;
        for back in starts.iter().map(Perm::inverse) {
            rows.insert(&firsts().map(|first| standing[back.image(first)]).collect_vec())?;
        }
        let on_rows = |(case, cost): (Case, u64)| {
            let back = case.perm.inverse();
            let sources = firsts().map(|first| places.turns[back.image(first)]).enumerate();
            RowStep { changes: sources.filter(|&(to, from)| from != (to, 0)).collect(), case, cost }
        };
        let steps = steps.map(on_rows).collect();
        Ok(Self {
            levels: vec![(0, 0..rows.len())],
            lasts: vec![0; rows.len()],
            rows,
            radius: 0,
            steps,
            standing: places.each_turned(|sticker| standing[sticker]),
            seen: places.each_turned(|sticker| seen.images()[sticker]),
        })
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn row(&self, number: usize) -> &[Point] {
        self.rows.get(number)
    }

    /// Each member's number and distance, nearest first.
    pub fn members(&self) -> impl DoubleEndedIterator<Item = (usize, u16)> {
        self.levels.iter().flat_map(|(at, numbers)| numbers.clone().map(|number| (number, *at)))
    }

    pub fn bytes(&self) -> f64 {
        self.len() as f64 * self.member_bytes()
    }

    /// The bytes, with those set aside for members that did not come.
    pub fn held(&self) -> f64 {
        self.bytes() + self.rows.spare_bytes() as f64
    }

    fn member_bytes(&self) -> f64 {
        (<Interner>::entry_bytes(self.row(0).len()) + size_of::<Steps>()) as f64
    }

    /// An estimate of the bytes at `radius`, if growth goes on as over the last span of the
    /// greatest cost.
    pub fn forecast(&self, radius: u16) -> f64 {
        let max_cost = self.steps.iter().map(|step| step.cost).max().unwrap_or(1);
        let earlier = |(at, _): &&(u16, _)| u64::from(*at) + max_cost <= u64::from(self.radius);
        let before = self.levels.iter().rfind(earlier).map_or(self.len(), |(_, it)| it.end);
        let spans = f64::from(radius - self.radius) / max_cost as f64;
        self.bytes() * (self.len() as f64 / before as f64).powf(spans)
    }

    /// Takes a step from `row` into `next`, and returns its cost, unless its guard forbids it.
    #[inline]
    pub fn step(
        &self,
        places: &Places,
        row: &[Point],
        step: usize,
        next: &mut [Point],
    ) -> Option<u64> {
        let RowStep { case, cost, changes } = &self.steps[step];
        let holds = |(at, allowed): &(Point, Vec<Point>)| {
            let (place, table) = places.turns[usize::from(*at)];
            allowed.binary_search(&self.seen[table + usize::from(row[place])]).is_ok()
        };
        case.guard.demands().iter().all(holds).then(|| {
            next.copy_from_slice(row);
            for &(to, (from, table)) in changes {
                next[to] = self.standing[table + usize::from(row[from])];
            }
            *cost
        })
    }

    /// Adds the levels up to `radius`. Other things have `taken` some bytes of the memory.
    pub fn grow(
        &mut self,
        places: &Places,
        radius: u16,
        taken: f64,
        resources: Resources,
    ) -> Result<()> {
        let (mut block, mut hashes) = (vec![self.row(0).to_vec(); BLOCK], Vec::new());
        let row_bytes = self.member_bytes();
        let most = (((resources.memory as f64 - taken) / row_bytes) as usize).min(MEMBERS);
        while self.radius < radius {
            let (distance, start) = (self.radius + 1, self.len());
            let expected = (self.forecast(distance) / row_bytes) as usize;
            self.rows.reserve(expected.min(most))?;
            for step in 0..self.steps.len() {
                let from = u64::from(distance).checked_sub(self.steps[step].cost);
                let level = self.levels.binary_search_by_key(&from, |(at, _)| Some((*at).into()));
                let parents = level.map_or(0..0, |level| self.levels[level].1.clone());
                for first in parents.clone().step_by(BLOCK) {
                    hashes.clear();
                    for parent in first..parents.end.min(first + BLOCK) {
                        let next = &mut block[hashes.len()];
                        if self.step(places, self.row(parent), step, next).is_some() {
                            hashes.push(self.rows.hash(next.iter().copied()));
                        }
                    }
                    hashes.iter().for_each(|&hash| self.rows.prefetch(hash));
                    for (next, &hash) in block.iter().zip(&hashes) {
                        match self.rows.insert_by(hash, next)? {
                            (_, true) => self.lasts.push(only(step)),
                            (old, _) if old >= start => self.lasts[old] |= only(step),
                            _ => {}
                        }
                    }
                    if self.len() > most {
                        let all = self.bytes() * self.steps.len() as f64 / (step + 1) as f64;
                        let what = "each share needs about";
                        return Err(Error::too_large(what, taken + all, resources.memory));
                    }
                }
                Error::unless_cancelled(resources.progress)?;
            }
            self.levels.extend((start < self.len()).then_some((distance, start..self.len())));
            self.radius = distance;
        }
        Ok(())
    }
}
