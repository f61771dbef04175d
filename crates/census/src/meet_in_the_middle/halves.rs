//! The two halves of the products, laid out for making them in bulk.

use std::ops::Range;

use itertools::Itertools;
use puzzlec_base::Result;
use puzzlec_space::interner::Interner;
use puzzlec_space::simd::prefetch;
use puzzlec_space::table::Table;

use super::ball::{Ball, Places};
use super::gather::{Line, PAGE, Page, Pick, hash_lines};
use super::junction::{Junctions, KNOWN, Steps};
use super::pairs::STROKE;
use super::view::View;

/// The near states, by coset.
pub(super) struct Near {
    pub cosets: Interner<Line>,
    pub runs: Vec<Run>,
    /// For each state, pages with the shade at each sticker.
    pub states: Table<Page>,
    /// For each state, the steps that are barred after it, and above them its distance. A few more
    /// follow the last.
    pub arrivals: Table<Steps>,
    /// The pages of one state's shades.
    pub pages: usize,
}

/// The states of one coset. Those on the rim come first, and each sort is in order of distance.
#[derive(Clone, Copy, Default)]
pub(super) struct Run {
    pub start: u32,
    pub rim: u32,
    pub all: u32,
}

impl Near {
    pub fn bytes(places: &Places, ball: &Ball, view: &View) -> f64 {
        let run = Interner::<Line>::entry_bytes(view.coset.lines()) + 2 * size_of::<Run>();
        let state =
            places.place_of.len().next_multiple_of(PAGE) + size_of::<Steps>() + size_of::<u32>();
        (ball.len() * state) as f64 + view.cosets.min(ball.len() as f64) * run as f64
    }

    pub fn new(
        places: &Places,
        ball: &Ball,
        rim: u16,
        junctions: &Junctions,
        view: &View,
    ) -> Result<Self> {
        let mut coset = view.blank_coset();
        let most = ball.len().min(view.cosets as usize);
        let (mut cosets, mut runs) = (Interner::with_capacity(coset.len(), most)?, Vec::new());
        let number = |(member, distance): (usize, u16)| {
            view.coset_of(ball.row(member), &mut coset);
            let (number, _) = cosets.insert_by(hash_lines(&coset), &coset)?;
            runs.resize(cosets.len(), Run::default());
            runs[number].all += 1;
            runs[number].rim += u32::from(distance >= rim);
            Ok(number as u32)
        };
        let numbers: Vec<u32> = ball.members().map(number).collect::<Result<_>>()?;
        runs.iter_mut().fold(0, |start, run| {
            run.start = start;
            start + run.all
        });

        let pages = places.place_of.len().div_ceil(PAGE);
        let mut states = Table::<Page>::zeroed(ball.len() * pages)?;
        let mut arrivals = Table::zeroed(ball.len() + STROKE)?;
        let mut next = runs.iter().map(|run| run.rim).collect_vec();
        let shades = places.each_turned(|sticker| view.shades[sticker]);
        for ((member, distance), number) in ball.members().zip(numbers) {
            let (run, next) = (runs[number as usize], &mut next[number as usize]);
            let at = if *next == run.all { 0 } else { *next };
            *next = at + 1;
            let at = (run.start + at) as usize;
            let state = &mut states[at * pages..][..pages];
            arrivals[at] = junctions.after(ball.lasts[member]) | u64::from(distance) << KNOWN;
            let (row, bytes) = (ball.row(member), state.as_flattened_mut());
            for (byte, &(place, table)) in bytes.iter_mut().zip(&places.turns) {
                *byte = shades[table + usize::from(row[place])];
            }
        }
        Ok(Self { cosets, runs, states, arrivals, pages })
    }

    #[inline(always)]
    pub fn shades(&self, state: u32) -> &[Page] {
        &self.states[state as usize * self.pages..][..self.pages]
    }

    #[inline(always)]
    pub fn distance(&self, state: u32) -> u32 {
        (self.arrivals[state as usize] >> KNOWN) as u32
    }

    /// Prefetches the shades of up to `most` states. The loop's length does not depend on how many.
    #[inline(always)]
    pub fn prefetch(&self, states: Range<u32>, most: usize) {
        let (first, end) = (states.start as usize * self.pages, states.end as usize * self.pages);
        for line in 0..=(most * self.pages).div_ceil(4) {
            prefetch(self.states.as_ptr().wrapping_add((first + 4 * line).min(end - 1)));
        }
    }
}

/// The words, in families that do the same to every coset.
pub(super) struct Words {
    /// In order of family, and then of cost. The empty word is the first.
    pub all: Vec<Word>,
    /// For each word, the picks that make a product from a near state.
    pub picks: Vec<Pick>,
    /// For each family, where its words start, and the picks that make a near state's coset from a
    /// product's. The last start is the end of all.
    pub starts: Vec<u32>,
    pub back: Vec<Pick>,
}

#[derive(Clone, Copy)]
pub(super) struct Word {
    pub cost: u32,
    /// The steps with which it can begin.
    pub firsts: Steps,
}

impl Words {
    /// The bytes that making the words takes, were each a family of its own.
    pub fn bytes(ball: &Ball, view: &View) -> f64 {
        let picks = size_of::<Pick>() * (view.product.lines() + view.coset.lines());
        let family = <Interner>::entry_bytes(view.watched.len());
        (ball.len() * (picks + size_of::<Word>() + 20 + family)) as f64
    }

    pub fn held(&self) -> f64 {
        let picks = size_of_val(&self.picks[..]) + size_of_val(&self.back[..]);
        (picks + size_of_val(&self.all[..]) + size_of_val(&self.starts[..])) as f64
    }

    pub fn new(places: &Places, ball: &Ball, view: &View) -> Result<Self> {
        let mut words = Self {
            all: Vec::with_capacity(ball.len()),
            picks: Vec::with_capacity(ball.len() * view.product.lines()),
            starts: Vec::new(),
            back: Vec::new(),
        };
        let mut families = Interner::with_capacity(view.watched.len(), ball.len())?;
        let (mut order, mut effect) = (Vec::with_capacity(ball.len()), Vec::new());
        for (member, cost) in ball.members() {
            let row = ball.row(member);
            effect.clear();
            effect.extend(view.watched.iter().map(|&at| view.untwisted[usize::from(row[at])]));
            let (family, is_new) = families.insert(&effect)?;
            if is_new {
                words.back.extend(view.coset.picks(|place| row[place].into()));
            }
            order.push((family as u32, cost, member as u32));
        }
        order.sort_unstable();

        let mut behind = vec![0; places.stickers.len()];
        for (family, cost, member) in order {
            words.starts.resize(family as usize + 1, words.all.len() as u32);
            for (piece, &image) in places.stickers.iter().zip(ball.row(member as usize)) {
                let (place, twist) = places.split(image.into());
                behind[place] = if twist == 0 { piece.start } else { piece.end - twist };
            }
            words.picks.extend(view.product.picks(|place| behind[place]));
            // Words are walked backwards, so the last step taken is the word's first.
            words.all.push(Word { cost: cost.into(), firsts: ball.lasts[member as usize] });
        }
        words.starts.push(words.all.len() as u32);
        Ok(words)
    }
}
