//! Making and counting the products that fall in one coset.

use std::ops::Range;

use itertools::izip;
use puzzlec_base::{Error, Result};
use puzzlec_group::{Perm, mix};
use puzzlec_space::simd::{Simd, prefetch};
use puzzlec_space::{Fixing, Space, with_constant};

use super::ball::Places;
use super::classes::Class;
use super::deduplicator::{
    Absorbs, Deduplicator, Outcome, Overflow, PASSES, PRODUCT_BYTES, Partitions, Product,
};
use super::gather::{Line, PAGE, Page, Pick, hash_lines};
use super::halves::{Near, Run, Words};
use super::pairs::{self, BUFFER, Meeting};
use super::symmetric::SelfSymmetries;
use super::view::View;
use crate::Resources;
use crate::levels::add_fixing;

/// The families that are looked up together.
const FAMILIES: usize = 64;
/// By how many products a prefetch is ahead.
const AHEAD: usize = 8;

/// A coset, with the halves that its states are made of. The states agree in their coarse colours,
/// so they are told apart by the shade at each place.
pub(super) struct Coset<'a> {
    places: &'a Places,
    view: &'a View,
    near: &'a Near,
    words: &'a Words,
    /// The coarse colour at each sticker.
    colours: Vec<Page>,
    depth: u32,
    weight: u64,
    /// The merges that keep the coset, but for the identity.
    self_symmetries: Vec<&'a Perm>,
    /// Set if symmetry classes are counted, and some symmetry keeps the coset.
    pub symmetric: Option<SelfSymmetries>,
}

/// One thread's scratch, and its share of the result.
pub(super) struct Scratch {
    deduplicator: Deduplicator,
    meetings: Vec<Meeting>,
    pub counts: Vec<u128>,
    pub fixing: Vec<Fixing>,
}

impl<'a> Coset<'a> {
    pub fn new(
        space: &'a Space,
        places: &'a Places,
        view: &'a View,
        near: &'a Near,
        words: &'a Words,
        class: &Class,
        depth: u16,
    ) -> Self {
        let mut bytes = class.member.carry(&view.tints);
        let keeps = |merge: &&Perm| {
            (0..bytes.len()).all(|sticker| bytes[merge.image(sticker)] == bytes[sticker])
        };
        let self_symmetries = space.merges[1..].iter().filter(keeps).collect();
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
            self_symmetries,
            symmetric: None,
        }
    }

    /// Finds the near states of each family, and returns at least the number of products.
    #[inline(always)]
    fn meet(&self, simd: Simd, spans: &[Range<usize>], meetings: &mut Vec<Meeting>) -> usize {
        let (Self { near, words, .. }, lines) = (self, spans.len());
        let (mut cosets, mut hashes) = (vec![Line::default(); FAMILIES * lines], [0; FAMILIES]);
        meetings.clear();
        for (batch, picks) in words.back.chunks(FAMILIES * lines).enumerate() {
            let (cosets, hashes) = (&mut cosets[..picks.len()], &mut hashes[..picks.len() / lines]);
            let families = cosets.chunks_exact_mut(lines).zip(picks.chunks_exact(lines));
            for ((coset, picks), hash) in families.zip(&mut *hashes) {
                for (line, pick, span) in izip!(&mut *coset, picks, spans) {
                    *line = pick.line(simd, &self.colours[span.clone()]);
                }
                *hash = hash_lines(coset);
                near.cosets.prefetch(*hash);
            }
            let mut guesses = [0; FAMILIES];
            for (guess, &hash) in guesses.iter_mut().zip(&*hashes) {
                *guess = near.cosets.find(hash, |_| true).unwrap_or(usize::MAX);
                prefetch(near.cosets.get(if *guess == usize::MAX { 0 } else { *guess }).as_ptr());
                prefetch(near.runs.as_ptr().wrapping_add(*guess));
            }
            let starts = words.starts[batch * FAMILIES..].windows(2);
            for (coset, &hash, guess, family) in
                izip!(cosets.chunks_exact(lines), &*hashes, guesses, starts)
            {
                let is_it = |known: &[Line]| coset.iter().zip(known).all(|(a, b)| a == b);
                let number = match guess {
                    usize::MAX => None,
                    _ if is_it(near.cosets.get(guess)) => Some(guess),
                    _ => near.cosets.find(hash, is_it),
                };
                let Run { start, rim, all } = number.map_or(Run::default(), |it| near.runs[it]);
                // Only the empty word follows the states that are inside the rim.
                if family[0] == 0 {
                    meetings.push(Meeting { states: start + rim..start + all, words: 0..1 });
                }
                if rim > 0 {
                    meetings
                        .push(Meeting { states: start..start + rim, words: family[0]..family[1] });
                }
            }
        }
        meetings.iter().map(|it| it.states.len() * it.words.len()).sum()
    }

    /// Adds one line of each pair's product to its hash. The line draws from `pages` pages.
    #[inline(always)]
    fn multiply(
        &self,
        simd: Simd,
        (line, pages): (usize, usize),
        (states, words): (&[u32], &[u32]),
        hashes: &mut [u64],
    ) {
        let (spans, stride) = (&self.view.product.spans, self.near.pages);
        let (shades, picks) = (&self.near.states[spans[line].start..], &self.words.picks[line..]);
        let (lines, key) = (spans.len(), std::array::from_fn(|at| mix((4 * line + at + 1) as u64)));
        for (hash, &state, &word) in izip!(hashes, states, words) {
            let shades = &shades[state as usize * stride..][..pages];
            *hash =
                hash.wrapping_add(simd.nh(picks[word as usize * lines].line(simd, shades), key));
        }
    }

    /// The hashes of the pairs' products.
    #[inline(always)]
    fn hash(&self, simd: Simd, pairs: (&[u32], &[u32])) -> [u64; BUFFER] {
        let mut hashes = [0; BUFFER];
        for (line, span) in self.view.product.spans.iter().enumerate() {
            let pages = span.len();
            with_constant!(pages in 2, 3, 4, 5 => self.multiply(simd, (line, pages), pairs, &mut hashes));
        }
        hashes
    }

    /// One pass. Returns the products at each distance in all passes, and what this pass's repeats
    /// and merges change in that, and what fixes its states.
    fn count(
        &self,
        simd: Simd,
        meetings: &[Meeting],
        mut partitions: Partitions,
    ) -> Outcome<(Vec<u64>, Vec<i64>, Vec<Fixing>)> {
        let distances = self.depth as usize + 1;
        let (mut made, mut change) = (vec![0; distances], vec![0; distances]);
        let take = &mut |states: &[u32], words: &[u32]| {
            let hashes = simd.run(
                #[inline(always)]
                |simd| self.hash(simd, (states, words)),
            );
            let products = izip!(&hashes, states, words);
            let products = products.map(|(&hash, &state, &word)| Product::new(hash, state, word));
            partitions.deal(products, &mut self.absorbs(simd, &mut change))
        };
        simd.run(
            #[inline(always)]
            |simd| pairs::list(simd, (self.near, self.words), meetings, &mut made, take),
        )?;
        let mut fixing = vec![Fixing::default(); distances];
        for partition in 0..partitions.len() {
            let distinct = partitions.deduplicate(partition, &mut self.absorbs(simd, &mut change));
            for &product in distinct.iter().take_while(|_| !self.self_symmetries.is_empty()) {
                let (shades, picks, distance) = self.halves(product);
                change[distance] += self.fixing(shades, picks) as i64;
            }
            if let Some(symmetric) = &self.symmetric {
                simd.run(
                    #[inline(always)]
                    |simd| self.add_symmetric(simd, symmetric, distinct, &mut fixing),
                );
            }
        }
        Ok((made, change, fixing))
    }

    fn absorbs<'s>(&'s self, simd: Simd, change: &'s mut [i64]) -> impl Absorbs {
        Comparer { coset: self, simd, change }
    }

    /// Prefetches a product's near state and its word.
    #[inline(always)]
    fn prefetch(&self, Product { state, word, .. }: Product) {
        let lines = self.view.product.lines();
        self.near.prefetch(state..state + 1, 1);
        prefetch(self.near.arrivals.as_ptr().wrapping_add(state as usize));
        prefetch(self.words.picks.as_ptr().wrapping_add(word as usize * lines));
        prefetch(self.words.all.as_ptr().wrapping_add(word as usize));
    }

    /// A product's near state, the picks of its word, and its distance.
    #[inline(always)]
    fn halves(&self, Product { state, word, .. }: Product) -> (&[Page], &[Pick], usize) {
        let (shades, lines) = (self.near.shades(state), self.view.product.lines());
        let picks = &self.words.picks[word as usize * lines..][..lines];
        (shades, picks, (self.near.distance(state) + self.words.all[word as usize].cost) as usize)
    }

    /// Adds what fixes each of `products` at its distance.
    #[inline(always)]
    fn add_symmetric(
        &self,
        simd: Simd,
        symmetric: &SelfSymmetries,
        products: &[Product],
        fixing: &mut [Fixing],
    ) {
        let spans = &self.view.product.spans;
        let mut lines = vec![Line::default(); spans.len()];
        for (at, &product) in products.iter().enumerate() {
            if let Some(&later) = products.get(at + AHEAD) {
                self.prefetch(later);
            }
            let (shades, picks, distance) = self.halves(product);
            for (at, line) in lines.iter_mut().enumerate() {
                *line = picks[at].line(simd, &shades[spans[at].clone()]);
            }
            symmetric.each_fixing(lines.as_flattened(), |own| {
                add_fixing(&mut fixing[distance], own, self.weight)
            });
        }
    }

    /// How many of the self-symmetries leave a product as it is. By Burnside's lemma, summing the
    /// merges that fix each state counts every class once for each merge.
    fn fixing(&self, shades: &[Page], picks: &[Pick]) -> u64 {
        let shade = |sticker: usize| {
            let (place, twist) = self.places.split(sticker);
            shades.as_flattened()[self.places.turned(self.view.product.source(picks, place), twist)]
        };
        let fixes = |merge: &&&Perm| {
            self.places.stickers.iter().all(|it| shade(it.start) == shade(merge.image(it.start)))
        };
        self.self_symmetries.iter().filter(fixes).count() as u64
    }
}

/// Finds a coset's repeats, and notes what they `change` in the count at each distance.
struct Comparer<'a> {
    coset: &'a Coset<'a>,
    simd: Simd,
    change: &'a mut [i64],
}

impl Absorbs for Comparer<'_> {
    /// If they are the same, it leaves the nearer in `old` and uncounts the other.
    fn absorbs(&mut self, old: &mut Product, new: Product) -> bool {
        let (first, second) = (self.coset.halves(*old), self.coset.halves(new));
        let same = self.simd.run(
            #[inline(always)]
            |simd| {
                let mut same = true;
                for (at, span) in self.coset.view.product.spans.iter().enumerate() {
                    let line = first.1[at].line(simd, &first.0[span.clone()]);
                    same &= line == second.1[at].line(simd, &second.0[span.clone()]);
                }
                same
            },
        );
        if same {
            self.change[first.2.max(second.2)] -= 1;
            *old = if second.2 < first.2 { new } else { *old };
        }
        same
    }

    #[inline(always)]
    fn prefetch(&self, product: Product) {
        self.coset.prefetch(product);
    }
}

impl Scratch {
    pub fn new(depth: u16) -> Self {
        let counts = vec![0; usize::from(depth) + 1];
        let fixing = vec![Fixing::default(); counts.len()];
        Self { deduplicator: Deduplicator::default(), meetings: Vec::new(), counts, fixing }
    }

    /// Gives back the memory of the last coset's products.
    pub fn release(&mut self) {
        self.deduplicator = Deduplicator::default();
    }

    /// Counts a coset, with `room` bytes for its products.
    pub fn count(&mut self, coset: &Coset, room: f64, resources: Resources) -> Result<()> {
        let products = resources.simd.run(
            #[inline(always)]
            |simd| match &coset.view.coset.spans[..] {
                [span] => coset.meet(simd, std::slice::from_ref(span), &mut self.meetings),
                spans => coset.meet(simd, spans, &mut self.meetings),
            },
        );
        let mut passes = Deduplicator::passes(products, room);
        if passes > PASSES {
            let least = PRODUCT_BYTES * products as f64 / PASSES as f64 + f64::from(1 << 20);
            let need = resources.memory as f64 - room + least;
            return Err(Error::too_large("each share needs about", need, resources.memory));
        }
        self.deduplicator.prepare(products, passes)?;
        let (mut pass, mut counts) = (0, vec![0; self.counts.len()]);
        while pass < passes && products > 0 {
            match coset.count(
                resources.simd,
                &self.meetings,
                self.deduplicator.partitions(pass, passes),
            ) {
                Ok((made, change, fixing)) => {
                    pass += 1;
                    self.fixing
                        .iter_mut()
                        .zip(fixing)
                        .for_each(|(sum, more)| add_fixing(sum, more, 1));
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
