//! Making and counting the products that fall in one coset.

use itertools::Itertools;

use super::ball::Places;
use super::classes::Class;
use super::halves::{LANES, Near, Run, Words};
use super::heap::{Heap, Outcome, PASSES, Piles, SLACK};
use super::view::View;
use crate::error::{Error, Result};
use crate::group::{Perm, Point};
use crate::search::Resources;
use crate::simd::prefetch;
use crate::space::Space;

/// How many words ahead the near states are fetched.
const AHEAD: usize = 8;
/// A word that takes no near state into the coset.
const NO_RUN: u32 = u32::MAX;

/// A coset, and how its states are packed. They agree in their coarse colours, so a key holds only
/// the shade at each place.
pub(super) struct Coset<'a> {
    space: &'a Space,
    places: &'a Places,
    view: &'a View,
    /// The coarse colour at each sticker.
    colours: Vec<Point>,
    /// For each word of a key: its places, each with its shift.
    fields: Vec<Vec<(usize, u32)>>,
    /// The bits of the first word that hold the distance.
    distance: u32,
    depth: u16,
    weight: u64,
    /// The merges that keep the coset, but for the identity.
    keepers: Vec<&'a Perm>,
}

/// One thread's room, and its share of the result.
pub(super) struct Bench {
    heap: Heap,
    /// For each word, the run of near states that it takes into the coset.
    runs: Vec<u32>,
    pub counts: Vec<u128>,
}

impl<'a> Coset<'a> {
    pub fn new(
        space: &'a Space,
        (places, view): (&'a Places, &'a View),
        class: &Class,
        depth: u16,
    ) -> Self {
        let colours = class.member.carry(&view.colours);
        let distance_bits = depth.ilog2() + 1;
        let (mut fields, mut word, mut used) = (Vec::new(), Vec::new(), distance_bits);
        for (place, piece) in places.stickers.iter().enumerate() {
            let shades = view.palettes[usize::from(colours[piece.start])].len();
            let bits = shades.next_power_of_two().ilog2();
            if used + bits > u32::BITS {
                fields.push(std::mem::take(&mut word));
                used = 0;
            }
            word.extend((bits > 0).then_some((place, used)));
            used += bits;
        }
        fields.push(word);
        let keepers = space.merges[1..].iter().filter(|it| it.carry(&colours) == colours).collect();
        let distance = (1 << distance_bits) - 1;
        Self {
            space,
            places,
            view,
            colours,
            fields,
            distance,
            depth,
            weight: class.cosets,
            keepers,
        }
    }

    /// Finds each word's run, and returns at least the number of products.
    fn find_runs(&self, (near, words): (&Near, &Words), runs: &mut Vec<u32>) -> usize {
        let width = self.view.watched.len();
        let (mut coset, mut run, mut products) = (vec![0; width], None, 0);
        runs.clear();
        runs.reserve_exact(words.costs.len());
        for (word, &cost) in words.costs.iter().enumerate() {
            let mut changed = 0;
            for (colour, &at) in coset.iter_mut().zip(&words.ahead[word * width..]) {
                changed |= std::mem::replace(colour, self.colours[usize::from(at)]) ^ *colour;
            }
            if changed != 0 || word == 0 {
                run = near.cosets.find(&coset);
            }
            runs.push(run.unwrap_or(NO_RUN));
            products += run.map_or(0, |run| starts(near.runs[run as usize], cost));
        }
        products
    }

    /// Adds to `counts` the products that belong in these piles. A constant `width` makes this much
    /// quicker.
    #[inline(always)]
    fn count(
        &self,
        (near, words, runs): (&Near, &Words, &[u32]),
        (mut piles, width): (Piles, usize),
        counts: &mut [u64],
    ) -> Outcome {
        let (degree, places) = (self.colours.len(), self.places.stickers.len());
        let keys = &mut vec![[0; LANES]; width][..width];
        for (word, (&run, &cost)) in runs.iter().zip(&words.costs).enumerate() {
            if let Some(&[last, next]) = runs.get(word + AHEAD..word + AHEAD + 2)
                && let Some(next) = near.runs.get(next as usize).filter(|_| next != last)
            {
                let shades =
                    &near.shades[next.start as usize * degree..][..next.all as usize * degree];
                shades.iter().step_by(64).take(32).for_each(prefetch);
                prefetch(&near.distances[next.start as usize]);
            }
            let Some(&run) = near.runs.get(run as usize) else { continue };
            let (start, all) = (run.start as usize, run.all as usize);
            let mut distances = &near.distances[start..][..starts(run, cost)];
            let left = self.depth - cost;
            if cost > 0 && distances.last().is_some_and(|&last| last > left) {
                distances = &distances[..distances.partition_point(|&distance| distance <= left)];
            }
            let behind = &words.behind[word * places..][..places];
            for (block, distances) in distances.chunks(LANES).enumerate() {
                let shades = &near.shades[start * degree + block * LANES..];
                let mut hashes = [0u32; LANES];
                for (key, fields) in keys.iter_mut().zip(&self.fields) {
                    let mut bits = [0u32; LANES];
                    for &(place, shift) in fields {
                        let line = &shades[usize::from(behind[place]) * all..][..LANES];
                        for lane in 0..LANES {
                            bits[lane] |= u32::from(line[lane]) << shift;
                        }
                    }
                    for lane in 0..LANES {
                        let hash = hashes[lane] ^ bits[lane];
                        let hash = (hash ^ hash >> 16).wrapping_mul(0x7feb_352d);
                        hashes[lane] = (hash ^ hash >> 15).wrapping_mul(0x846c_a68b);
                    }
                    *key = bits;
                }
                for (lane, &distance) in (0..LANES).zip(distances) {
                    let distance = u32::from(distance + cost);
                    let word = |at: usize| keys[at][lane] | if at == 0 { distance } else { 0 };
                    piles.add(hashes[lane], width, word)?;
                }
            }
        }
        for pile in 0..piles.len() {
            for key in piles.sift(pile, width).chunks_exact(width) {
                let fixing = if self.keepers.is_empty() { 0 } else { self.fixing(key) };
                counts[(key[0] & self.distance) as usize] += 1 + fixing;
            }
        }
        Ok(())
    }

    /// How many of the keepers leave a state as it is. By Burnside's lemma, summing the merges
    /// that fix each state counts every class once for each merge.
    #[cold]
    fn fixing(&self, key: &[u32]) -> u64 {
        let palette = |place: usize| {
            &self.view.palettes[usize::from(self.colours[self.places.stickers[place].start])]
        };
        let mut row = (0..self.places.stickers.len()).map(|place| palette(place)[0]).collect_vec();
        for (word, fields) in key.iter().zip(&self.fields) {
            for &(place, shift) in fields {
                let mask = palette(place).len().next_power_of_two() - 1;
                row[place] = palette(place)[(word >> shift) as usize & mask];
            }
        }
        let colour = |at| self.space.colours()[usize::from(self.places.at(&row, at))];
        let fixes = |merge: &&&Perm| {
            self.places.stickers.iter().all(|it| colour(it.start) == colour(merge.image(it.start)))
        };
        self.keepers.iter().filter(fixes).count() as u64
    }
}

/// How many states of a run a word starts from: all for the empty word, and else those on the rim.
#[inline(always)]
fn starts(run: Run, cost: u16) -> usize {
    (if cost == 0 { run.all } else { run.rim }) as usize
}

impl Bench {
    pub fn new(depth: u16) -> Self {
        Self { heap: Heap::default(), runs: Vec::new(), counts: vec![0; usize::from(depth) + 1] }
    }

    /// Gives back the memory of the last coset's products.
    pub fn release(&mut self) {
        self.heap = Heap::default();
    }

    /// Counts a coset, with `room` bytes for its products.
    pub fn count(
        &mut self,
        coset: &Coset,
        (near, words): (&Near, &Words),
        room: f64,
        resources: Resources,
    ) -> Result<()> {
        let (products, width) =
            (coset.find_runs((near, words), &mut self.runs), coset.fields.len());
        let mut passes = Heap::passes(products, width, room);
        if passes > PASSES {
            let least = SLACK * (4 * width * products) as f64 / PASSES as f64 + f64::from(1 << 20);
            let need = resources.memory as f64 - room + least;
            return Err(Error::too_large("each share needs about", need, resources.memory));
        }
        self.heap.prepare(products, width, passes)?;
        let (halves, mut counts) = ((near, words, &self.runs[..]), vec![0; self.counts.len()]);
        let mut pass = 0;
        while pass < passes && products > 0 {
            let piles = self.heap.piles((pass, passes), coset.distance);
            let outcome = resources.simd.run(
                #[inline(always)]
                |_| match width {
                    2 => coset.count(halves, (piles, 2), &mut counts),
                    3 => coset.count(halves, (piles, 3), &mut counts),
                    4 => coset.count(halves, (piles, 4), &mut counts),
                    _ => coset.count(halves, (piles, width), &mut counts),
                },
            );
            // After an overflow, this pass and those still to come are each cut in two.
            (pass, passes) =
                if outcome.is_ok() { (pass + 1, passes) } else { (2 * pass, 2 * passes) };
            Error::unless_cancelled(resources.progress)?;
        }
        for (sum, count) in self.counts.iter_mut().zip(counts) {
            *sum += u128::from(count) * u128::from(coset.weight);
        }
        Ok(())
    }
}
