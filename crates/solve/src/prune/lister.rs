//! Listing what the steps make of one pattern, breadth first from the goal.
//!
//! Patterns are known by their keys, which are random sums. The listing finds as many as the group
//! says there are only if no two collide, so that count proves the numbering right.

use itertools::Itertools;
use puzzlec_base::progress::Progress;
use puzzlec_group::Perm;
use puzzlec_space::simd::prefetch;

use super::index::{Column, add, total};
use super::pattern::Pattern;
use super::perfect::PerfectMap;
use crate::problem::{CubieIndex, Problem};

/// Keys that are looked up together.
const BLOCK: usize = 128;

/// The lower and the upper half of a key, which are summed apart.
type Halves = [u32; 2];

pub(super) struct Lister<'a> {
    pub problem: &'a Problem,
    /// The terms whose sum is a state's key, which is random in its upper half.
    pub terms: Vec<Halves>,
    pub pattern: &'a Pattern,
    pub symmetries: &'a [Perm],
    pub progress: &'a dyn Progress,
}

/// The classes of patterns under some symmetries.
struct Listing {
    /// For each key: its class times 256, plus the symmetry that gives it.
    entries: Entries,
    classes: usize,
    /// A state of each class, with only the `width` pieces that the pattern sees.
    states: Vec<CubieIndex>,
    width: usize,
    /// For each class and step, the entry that it leads to.
    moves: Vec<u32>,
}

impl Lister<'_> {
    /// The column and its move table. `None` if keys collide, or if it is cancelled.
    pub fn column(&self) -> Option<(Column, Vec<u16>)> {
        let cubies = &self.problem.cubies;
        let folded = |by: &Perm| {
            cubies.table(|sticker, place| self.terms[cubies.of(by.image(sticker), place) as usize])
        };
        let alike = self.pattern.fold.iter().map(folded).chain([self.terms.clone()]).collect_vec();
        let images = self.symmetries.iter().map(|by| self.conjugated(&by.inverse())).collect_vec();
        let Listing { entries, classes: size, states, width, moves } =
            self.list(&alike, &images)?;
        debug_assert!(size <= 1 << u16::BITS);
        let values = PerfectMap::new(entries.all().map(|(key, entry)| (key, entry >> 8)))?;
        let mut conjugated = Vec::with_capacity(size * images.len());
        for terms in &images {
            let keys = (0..size).map(|at| sum(terms, &states[at * width..][..width]));
            conjugated.extend(keys.map(|key| values.get(key) as u16));
        }
        let steps = self.problem.steps.len();
        let by_step = (0..steps).flat_map(|step| moves[step..].iter().step_by(steps));
        let by_step = by_step.map(|&entry| (entry >> 8) as u16).collect();
        Some((Column { size, values, conjugated }, by_step))
    }

    /// The map of the rows, the number of classes, and their move table.
    pub fn rows(&self) -> Option<(PerfectMap, usize, Vec<u32>)> {
        let images = self.symmetries.iter().map(|by| self.conjugated(by)).collect_vec();
        let Listing { entries, classes, moves, .. } = self.list(&images, &[])?;
        Some((PerfectMap::new(entries.all())?, classes, moves))
    }

    /// Terms for the key of a state's image under a symmetry.
    fn conjugated(&self, by: &Perm) -> Vec<Halves> {
        self.problem.cubies.conjugated(by).iter().map(|&cubie| self.terms[cubie as usize]).collect()
    }

    /// Lists the classes. The terms that are `alike` give the keys of one class, and its state also has
    /// the pieces that the `others` need.
    fn list(&self, alike: &[Vec<Halves>], others: &[Vec<Halves>]) -> Option<Listing> {
        let Problem { cubies, move_table, moves, steps, space, .. } = self.problem;
        // A symmetry may exchange the colour that has no terms with one that has.
        let seen = cubies.seen(0, |cubie| alike.iter().chain(others).any(|it| it[cubie] != [0; 2]));
        let (width, steps) = (seen.iter().filter(|&&is| is).count(), steps.len());
        let size = self.pattern.count as usize;
        let mut listing = Listing {
            entries: Entries::new(size),
            classes: 0,
            states: Vec::new(),
            width,
            moves: Vec::with_capacity(size / alike.len() * steps),
        };
        for goal in &space.goals {
            let state = cubies.state(goal).into_iter().zip(&seen).filter(|(_, is)| **is);
            let state = state.map(|(cubie, _)| cubie).collect_vec();
            if listing.entries.get(sum(&self.terms, &state)).is_none() {
                listing.add(&state, alike)?;
            }
        }
        let (mut done, mut keys, mut next) = (0, Vec::new(), Vec::new());
        while done < listing.classes && steps > 0 {
            let block = done..listing.classes.min(done + BLOCK.div_ceil(steps));
            keys.clear();
            keys.resize(block.len() * steps, [0; 2]);
            for (class, keys) in block.clone().zip(keys.chunks_exact_mut(steps)) {
                for &cubie in &listing.states[class * width..][..width] {
                    for (key, &moved) in keys.iter_mut().zip(&move_table[cubie as usize * moves..])
                    {
                        *key = add(*key, &self.terms[moved as usize]);
                    }
                }
            }
            keys.iter().for_each(|&key| listing.entries.prefetch(whole(key)));
            for (class, keys) in block.clone().zip(keys.chunks_exact(steps)) {
                for (step, &key) in keys.iter().enumerate() {
                    let entry = listing.entries.get(whole(key)).or_else(|| {
                        next.clear();
                        next.extend(
                            self.problem.then(&listing.states[class * width..][..width], step),
                        );
                        listing.add(&next, alike)
                    })?;
                    listing.moves.push(entry);
                }
            }
            if self.progress.cancelled() {
                return None;
            }
            done = block.end;
        }
        (listing.entries.missing == 0).then_some(listing)
    }
}

impl Listing {
    /// Adds the class of a state, and returns its entry. `None` if there are too many patterns.
    fn add(&mut self, state: &[CubieIndex], alike: &[Vec<Halves>]) -> Option<u32> {
        debug_assert!(self.classes < 1 << 24);
        let (entry, mut keys) = ((self.classes as u32) << 8, [0; 8]);
        for (first, terms) in (entry..).step_by(keys.len()).zip(alike.chunks(keys.len())) {
            keys.iter_mut().zip(terms).for_each(|(key, terms)| *key = sum(terms, state));
            let keys = &keys[..terms.len()];
            keys.iter().for_each(|&key| self.entries.prefetch(key));
            keys.iter()
                .zip(first..)
                .try_for_each(|(&key, entry)| self.entries.offer(key, entry))?;
        }
        self.states.extend(state);
        self.classes += 1;
        Some(entry)
    }
}

#[inline(always)]
pub(super) fn whole([low, high]: Halves) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

#[inline(always)]
fn sum(terms: &[Halves], state: &[CubieIndex]) -> u64 {
    whole(total(terms, state.iter().copied()))
}

/// A hash table by linear probing, for a known number of keys. It is written here because its reads
/// must be prefetched.
struct Entries {
    /// Each key, and its entry plus one. That is 0 in an empty slot.
    slots: Vec<(u64, u32)>,
    missing: usize,
}

impl Entries {
    fn new(size: usize) -> Self {
        Self { slots: vec![(0, 0); size + size * 3 / 4 + 1], missing: size }
    }

    #[inline(always)]
    fn home(&self, key: u64) -> usize {
        (((key >> 32) * self.slots.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    fn prefetch(&self, key: u64) {
        prefetch(self.slots.as_ptr().wrapping_add(self.home(key)));
    }

    /// The slot that has a key, or else the one where it belongs.
    #[inline(always)]
    fn slot(&self, key: u64) -> usize {
        let mut at = self.home(key);
        while (self.slots[at].0 != key) & (self.slots[at].1 != 0) {
            at = if at + 1 == self.slots.len() { 0 } else { at + 1 };
        }
        at
    }

    #[inline(always)]
    fn get(&self, key: u64) -> Option<u32> {
        self.slots[self.slot(key)].1.checked_sub(1)
    }

    /// Gives a key its entry, unless it has one. `None` if there is no room.
    fn offer(&mut self, key: u64, entry: u32) -> Option<()> {
        let at = self.slot(key);
        if self.slots[at].1 == 0 {
            self.missing = self.missing.checked_sub(1)?;
            self.slots[at] = (key, entry + 1);
        }
        Some(())
    }

    fn all(self) -> impl Iterator<Item = (u64, u32)> {
        self.slots.into_iter().filter_map(|(key, entry)| Some((key, entry.checked_sub(1)?)))
    }
}
