//! Making and counting the products that fall in one coset.

use std::hint::select_unpredictable;
use std::ops::Range;

use bytemuck::Zeroable;
use itertools::izip;

use super::ball::Places;
use super::classes::Class;
use super::gather::{PAGE, Page, Pick, hash_line};
use super::halves::{Arrival, Near, Run, Word, Words};
use super::heap::{Absorbs, Heap, Outcome, Overflow, PASSES, PRODUCT_BYTES, Piles, Product};
use super::view::View;
use crate::error::{Error, Result};
use crate::group::Perm;
use crate::search::Resources;
use crate::simd::{Simd, prefetch};
use crate::space::Space;

/// How many meetings ahead the near states are fetched, and how many lines of the cache.
const AHEAD: usize = 6;
const FETCHED: usize = 6;
/// The products that are made before any is dealt.
const TRAY: usize = 256;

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

    /// Hands all products to `deal`, a few at a time, and counts the wanted ones by distance. It is
    /// much quicker where the `pages` of a state and the `spans` of a product's lines are constants.
    #[inline(always)]
    fn make(
        &self,
        (simd, pages, spans): (Simd, usize, &[Range<usize>]),
        (meetings, counts): (&[Meeting], &mut [u64]),
        deal: &mut dyn FnMut(&[Product]) -> Outcome,
    ) -> Outcome {
        let (states, words, lines) = (&self.near.states[..], self.words, spans.len());
        let (mut tray, mut filled) = ([Product::zeroed(); TRAY], 0);
        // Distances seldom change from one product to the next.
        let (mut last, mut streak) = (0, 0);
        for (at, &Meeting { words: ref family, run }) in meetings.iter().enumerate() {
            if let Some(Meeting { run, words: next }) = meetings.get(at + AHEAD) {
                let first = run.start as usize * (pages + 1);
                for line in 0..FETCHED {
                    prefetch(&states[(first + 4 * line).min(states.len() - 1)]);
                }
                prefetch(&words.picks[next.start as usize * lines]);
            }
            for word in family.clone() {
                let Word { cost, barred } = words.all[word as usize];
                let picks = &words.picks[word as usize * lines..][..lines];
                let starts = if cost == 0 { run.all } else { run.rim } as usize;
                let starts = &states[run.start as usize * (pages + 1)..][..starts * (pages + 1)];
                for (state, shades) in (run.start..).zip(starts.chunks_exact(pages + 1)) {
                    let Arrival { lasts, distance } = bytemuck::cast(shades[pages]);
                    if distance + cost != last {
                        if distance + cost > self.depth {
                            break;
                        }
                        counts[last as usize] += streak;
                        (last, streak) = (distance + cost, 0);
                    }
                    let mut hash = 0;
                    for (pick, span) in picks.iter().zip(spans) {
                        hash = hash_line(hash, pick.line(simd, &shades[span.clone()]));
                    }
                    let wanted = barred.allows(lasts);
                    streak += u64::from(wanted);
                    let word = select_unpredictable(wanted, word, Product::SKIPPED);
                    tray[filled % TRAY] = Product { hash: hash as u32, state, word };
                    filled += 1;
                    if filled % TRAY == 0 {
                        deal(&tray)?;
                    }
                }
            }
        }
        counts[last as usize] += streak;
        deal(&tray[..filled % TRAY])
    }

    /// One pass. Returns the products at each distance in all passes, and what this pass's repeats
    /// and merges change in that.
    fn count(
        &self,
        simd: Simd,
        meetings: &[Meeting],
        mut piles: Piles,
    ) -> Outcome<(Vec<u64>, Vec<i64>)> {
        let distances = self.depth as usize + 1;
        let (mut made, mut change) = (vec![0; distances], vec![0; distances]);
        let (pages, spans) = (self.near.pages, &self.view.product.spans[..]);
        let (work, one) = ((meetings, &mut made[..]), std::slice::from_ref);
        let deal = &mut |tray: &[Product]| piles.deal(tray, &mut self.absorbs(simd, &mut change));
        simd.run(
            #[inline(always)]
            |simd| match (spans.len(), pages) {
                (1, 2) => self.make((simd, 2, one(&(0..2))), work, deal),
                (1, 3) => self.make((simd, 3, one(&(0..3))), work, deal),
                (1, 4) => self.make((simd, 4, one(&(0..4))), work, deal),
                _ => self.make((simd, pages, spans), work, deal),
            },
        )?;
        for pile in 0..piles.len() {
            let distinct = piles.sift(pile, &mut self.absorbs(simd, &mut change));
            for &product in distinct.iter().take_while(|_| !self.keepers.is_empty()) {
                let (shades, picks, distance) = self.halves(product);
                change[distance] += self.fixing(shades, picks) as i64;
            }
        }
        Ok((made, change))
    }

    /// If two products are the same state, leaves the nearer in `old` and uncounts the other.
    fn absorbs(&self, simd: Simd, change: &mut [i64]) -> impl Absorbs {
        move |old: &mut Product, new: Product| {
            let (first, second) = (self.halves(*old), self.halves(new));
            let same = simd.run(
                #[inline(always)]
                |simd| {
                    let mut same = true;
                    for (at, span) in self.view.product.spans.iter().enumerate() {
                        let line = first.1[at].line(simd, &first.0[span.clone()]);
                        same &= line == second.1[at].line(simd, &second.0[span.clone()]);
                    }
                    same
                },
            );
            if same {
                change[first.2.max(second.2)] -= 1;
                *old = if second.2 < first.2 { new } else { *old };
            }
            same
        }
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
        let (mut pass, mut counts) = (0, vec![0; self.counts.len()]);
        while pass < passes && products > 0 {
            match coset.count(resources.simd, &self.meetings, self.heap.piles((pass, passes))) {
                Ok((made, change)) => {
                    pass += 1;
                    for (count, made, change) in izip!(&mut counts, made, change) {
                        *count += change + if pass == passes { made as i64 } else { 0 };
                    }
                }
                // This pass and those still to come are each cut in two.
                Err(Overflow) => (pass, passes) = (2 * pass, 2 * passes),
            }
            Error::unless_cancelled(resources.progress)?;
        }
        for (sum, count) in self.counts.iter_mut().zip(counts) {
            *sum += count as u128 * u128::from(coset.weight);
        }
        Ok(())
    }
}
