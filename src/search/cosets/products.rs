//! Making and counting the products that fall in one coset.

use std::ops::Range;

use itertools::Itertools;

use super::ball::Places;
use super::classes::Class;
use super::gather::{Line, PAGE, Page, Pick, hash_line};
use super::halves::{Arrival, Near, Run, Words};
use super::heap::{Heap, Outcome, Overflow, PASSES, PRODUCT_BYTES, Piles, Product};
use super::view::View;
use crate::error::{Error, Result};
use crate::group::Perm;
use crate::search::Resources;
use crate::simd::{Simd, prefetch};
use crate::space::Space;

/// How many meetings ahead the near states are fetched, and how many lines of the cache.
const AHEAD: usize = 6;
const FETCHED: usize = 6;

/// A coset, with the halves that its states are made of. The states agree in their coarse colours,
/// so they are told apart by the shade at each place.
pub(super) struct Coset<'a> {
    places: &'a Places,
    view: &'a View,
    near: &'a Near,
    words: &'a Words,
    /// The coarse colour at each sticker.
    colours: Vec<Page>,
    depth: u64,
    weight: u64,
    /// The merges that keep the coset, but for the identity.
    keepers: Vec<&'a Perm>,
}

/// A family of words, and the near states that it takes into the coset.
pub(super) struct Meeting {
    words: Range<u32>,
    run: Run,
}

/// One thread's room, and its share of the result.
pub(super) struct Bench {
    heap: Heap,
    meetings: Vec<Meeting>,
    pub counts: Vec<u128>,
}

impl<'a> Coset<'a> {
    pub fn new(
        space: &'a Space,
        (places, view): (&'a Places, &'a View),
        (near, words): (&'a Near, &'a Words),
        (class, depth): (&Class, u16),
    ) -> Self {
        let mut bytes = class.member.carry(&view.tints);
        let keeps = |merge: &&Perm| {
            (0..bytes.len()).all(|sticker| bytes[merge.image(sticker)] == bytes[sticker])
        };
        let keepers = space.merges[1..].iter().filter(keeps).collect();
        bytes.resize(bytes.len().next_multiple_of(PAGE), 0);
        let colours = bytes.as_chunks().0.to_vec();
        Self {
            places,
            view,
            near,
            words,
            colours,
            depth: depth.into(),
            weight: class.cosets,
            keepers,
        }
    }

    /// Finds the near states of each family, and returns at least the number of products.
    #[inline(always)]
    fn meet(&self, simd: Simd, meetings: &mut Vec<Meeting>) -> usize {
        let Self { view, near, words, .. } = self;
        let (mut coset, mut products) = (view.blank_coset(), 0);
        meetings.clear();
        for (family, picks) in words.families.iter().zip(words.back.chunks_exact(coset.len())) {
            for ((line, pick), span) in coset.iter_mut().zip(picks).zip(&view.coset.spans) {
                *line = pick.line(simd, &self.colours[span.clone()]);
            }
            let Some(number) = near.cosets.find(&coset) else { continue };
            let run = near.runs[number as usize];
            // The empty word is the first of all.
            let inner = if family.start == 0 { run.all - run.rim } else { 0 };
            products += family.len() * run.rim as usize + inner as usize;
            if run.rim + inner > 0 {
                meetings.push(Meeting { words: family.clone(), run });
            }
        }
        products
    }

    /// Adds to `counts` the products that belong in these piles. It is much quicker where the
    /// `pages` of a state and the `spans` of a product's lines are constants.
    #[inline(always)]
    fn count(
        &self,
        (simd, pages, spans): (Simd, usize, &[Range<usize>]),
        (meetings, mut piles): (&[Meeting], Piles),
        counts: &mut [u64],
    ) -> Outcome {
        let (states, words, lines) = (&self.near.states[..], self.words, spans.len());
        for (at, &Meeting { words: ref family, run }) in meetings.iter().enumerate() {
            if let Some(Meeting { run, words: next }) = meetings.get(at + AHEAD) {
                let first = run.start as usize * (pages + 1);
                for line in 0..FETCHED {
                    prefetch(&states[(first + 4 * line).min(states.len() - 1)]);
                }
                prefetch(&words.picks[next.start as usize * lines]);
            }
            for word in family.clone() {
                let (cost, barred) =
                    (words.all[word as usize].cost, words.all[word as usize].barred);
                let picks = &words.picks[word as usize * lines..][..lines];
                let starts = if cost == 0 { run.all } else { run.rim } as usize;
                let starts = &states[run.start as usize * (pages + 1)..][..starts * (pages + 1)];
                for (state, shades) in (run.start..).zip(starts.chunks_exact(pages + 1)) {
                    let Arrival { lasts, distance } = bytemuck::cast(shades[pages]);
                    let Some(count) = counts.get_mut((distance + cost) as usize) else { break };
                    let mut hash = 0;
                    for (pick, span) in picks.iter().zip(spans) {
                        hash = hash_line(hash, pick.line(simd, &shades[span.clone()]));
                    }
                    let product = Product { hash: hash as u32, state, word };
                    let (added, full) = piles.add(product, barred.allows(lasts));
                    *count += u64::from(added);
                    if let Some(pile) = full {
                        self.make_room(simd, (&mut piles, pile), counts)?;
                    }
                }
            }
        }
        self.sift_all(simd, &mut piles, counts);
        Ok(())
    }

    /// A state near the goal comes very many times, and so can fill a pile.
    #[cold]
    fn make_room(
        &self,
        simd: Simd,
        (piles, pile): (&mut Piles, usize),
        counts: &mut [u64],
    ) -> Outcome {
        piles.sift(pile, |old, new| self.absorbs(simd, (old, new), counts));
        if piles.has_room(pile) { Ok(()) } else { Err(Overflow) }
    }

    #[inline(never)]
    fn sift_all(&self, simd: Simd, piles: &mut Piles, counts: &mut [u64]) {
        for pile in 0..piles.len() {
            let distinct = piles.sift(pile, |old, new| self.absorbs(simd, (old, new), counts));
            for &product in distinct.iter().take_while(|_| !self.keepers.is_empty()) {
                let (shades, picks, distance) = self.halves(product);
                counts[distance] += self.fixing(shades, picks);
            }
        }
    }

    /// If two products are the same state, leaves the nearer in `old` and uncounts the other.
    #[inline(never)]
    fn absorbs(&self, simd: Simd, (old, new): (&mut Product, Product), counts: &mut [u64]) -> bool {
        let (first, second) = (self.halves(*old), self.halves(new));
        let same = simd.run(
            #[inline(always)]
            |simd| {
                let mut same = true;
                for (at, span) in self.view.product.spans.iter().enumerate() {
                    let line: Line = first.1[at].line(simd, &first.0[span.clone()]);
                    same &= line == second.1[at].line(simd, &second.0[span.clone()]);
                }
                same
            },
        );
        if same {
            counts[first.2.max(second.2)] -= 1;
            *old = if second.2 < first.2 { new } else { *old };
        }
        same
    }

    /// A product's near state, the picks of its word, and its distance.
    #[inline(always)]
    fn halves(&self, Product { state, word, .. }: Product) -> (&[Page], &[Pick], usize) {
        let ((shades, distance), lines) = (self.near.state(state), self.view.product.lines());
        let picks = &self.words.picks[word as usize * lines..][..lines];
        (shades, picks, (distance + self.words.all[word as usize].cost) as usize)
    }

    /// How many of the keepers leave a product as it is. By Burnside's lemma, summing the merges
    /// that fix each state counts every class once for each merge.
    fn fixing(&self, shades: &[Page], picks: &[Pick]) -> u64 {
        let shade = |sticker: usize| {
            let (place, twist) = self.places.split(sticker);
            shades.as_flattened()[self.places.turned(self.view.product.source(picks, place), twist)]
        };
        let fixes = |merge: &&&Perm| {
            self.places.stickers.iter().all(|it| shade(it.start) == shade(merge.image(it.start)))
        };
        self.keepers.iter().filter(fixes).count() as u64
    }
}

impl Bench {
    pub fn new(depth: u16) -> Self {
        let counts = vec![0; usize::from(depth) + 1];
        Self { heap: Heap::default(), meetings: Vec::new(), counts }
    }

    /// Gives back the memory of the last coset's products.
    pub fn release(&mut self) {
        self.heap = Heap::default();
    }

    /// Counts a coset, with `room` bytes for its products.
    pub fn count(&mut self, coset: &Coset, room: f64, resources: Resources) -> Result<()> {
        let products = resources.simd.run(
            #[inline(always)]
            |simd| coset.meet(simd, &mut self.meetings),
        );
        let mut passes = Heap::passes(products, room);
        if passes > PASSES {
            let least = PRODUCT_BYTES * products as f64 / PASSES as f64 + f64::from(1 << 20);
            let need = resources.memory as f64 - room + least;
            return Err(Error::too_large("each share needs about", need, resources.memory));
        }
        self.heap.prepare(products, passes)?;
        let (pages, spans) = (coset.near.pages, &coset.view.product.spans[..]);
        let mut pass = 0;
        while pass < passes && products > 0 {
            let work = (&self.meetings[..], self.heap.piles((pass, passes)));
            let mut counts = vec![0; coset.depth as usize + 1];
            let one = std::slice::from_ref;
            let outcome = resources.simd.run(
                #[inline(always)]
                |simd| match (spans.len(), pages) {
                    (1, 2) => coset.count((simd, 2, one(&(0..2))), work, &mut counts),
                    (1, 3) => coset.count((simd, 3, one(&(0..3))), work, &mut counts),
                    (1, 4) => coset.count((simd, 4, one(&(0..4))), work, &mut counts),
                    _ => coset.count((simd, pages, spans), work, &mut counts),
                },
            );
            if outcome.is_ok() {
                for (sum, count) in self.counts.iter_mut().zip_eq(counts) {
                    *sum += u128::from(count) * u128::from(coset.weight);
                }
            }
            // After an overflow, this pass and those still to come are each cut in two.
            (pass, passes) =
                if outcome.is_ok() { (pass + 1, passes) } else { (2 * pass, 2 * passes) };
            Error::unless_cancelled(resources.progress)?;
        }
        Ok(())
    }
}
