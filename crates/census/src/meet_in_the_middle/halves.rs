//! The two halves of the products, laid out for making them in bulk.

use bytemuck::{Pod, Zeroable};
use itertools::Itertools;
use puzzlec_base::Result;
use puzzlec_space::interner::Interner;
use puzzlec_space::table::Table;

use super::ball::{Ball, Places};
use super::gather::{Line, PAGE, Page, Pick, hash_lines};
use super::junction::{Barred, Junctions, Steps};
use super::view::View;

/// The near states, by coset.
pub(super) struct Near {
    pub cosets: Interner<Line>,
    pub runs: Vec<Run>,
    /// For each state, pages with the shade at each sticker, and then its [`Arrival`].
    pub states: Table<Page>,
    /// The pages of one state's shades.
    pub pages: usize,
}

/// How a near state is reached. It takes the room of a page.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Arrival {
    pub lasts: Steps,
    pub distance: u64,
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
        let state = places.place_of.len().next_multiple_of(PAGE) + PAGE + size_of::<u32>();
        (ball.len() * state) as f64 + view.cosets.min(ball.len() as f64) * run as f64
    }

    pub fn new(places: &Places, ball: &Ball, rim: u16, view: &View) -> Result<Self> {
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
        let mut states = Table::<Page>::zeroed(ball.len() * (pages + 1))?;
        let mut next = runs.iter().map(|run| run.rim).collect_vec();
        let shades = places.each_turned(|sticker| view.shades[sticker]);
        for ((member, distance), number) in ball.members().zip(numbers) {
            let (run, next) = (runs[number as usize], &mut next[number as usize]);
            let at = if *next == run.all { 0 } else { *next };
            *next = at + 1;
            let state = &mut states[(run.start + at) as usize * (pages + 1)..][..pages + 1];
            let arrival = Arrival { lasts: ball.lasts[member], distance: distance.into() };
            state[pages] = bytemuck::cast(arrival);
            let (row, bytes) = (ball.row(member), state.as_flattened_mut());
            for (byte, &(place, table)) in bytes.iter_mut().zip(&places.turns) {
                *byte = shades[table + usize::from(row[place])];
            }
        }
        Ok(Self { cosets, runs, states, pages })
    }

    /// A state's shades, and its distance.
    #[inline(always)]
    pub fn state(&self, number: u32) -> (&[Page], u64) {
        let state = &self.states[number as usize * (self.pages + 1)..];
        (&state[..self.pages], bytemuck::cast::<_, Arrival>(state[self.pages]).distance)
    }
}

/// The words, in families that do the same to every coset.
pub(super) struct Words {
    /// In order of cost, and then of family. The empty word is the first, and of the first family.
    pub all: Vec<Word>,
    /// For each word, the picks that make a product from a near state.
    pub picks: Vec<Pick>,
    /// For each family, its number of words, and the picks that make a near state's coset from a
    /// product's.
    pub sizes: Vec<u32>,
    pub back: Vec<Pick>,
}

#[derive(Clone, Copy)]
pub(super) struct Word {
    pub cost: u32,
    pub family: u32,
    pub barred: Barred,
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
        (picks + size_of_val(&self.all[..]) + size_of_val(&self.sizes[..])) as f64
    }

    pub fn new(places: &Places, ball: &Ball, junctions: &Junctions, view: &View) -> Result<Self> {
        let mut words = Self {
            all: Vec::with_capacity(ball.len()),
            picks: Vec::with_capacity(ball.len() * view.product.lines()),
            sizes: Vec::new(),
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
                words.sizes.push(0);
                words.back.extend(view.coset.picks(|place| row[place].into()));
            }
            words.sizes[family] += 1;
            order.push((cost, family as u32, member as u32));
        }
        order.sort_unstable();

        let mut behind = vec![0; places.stickers.len()];
        for (cost, family, member) in order {
            for (piece, &image) in places.stickers.iter().zip(ball.row(member as usize)) {
                let (place, twist) = places.split(image.into());
                behind[place] = if twist == 0 { piece.start } else { piece.end - twist };
            }
            words.picks.extend(view.product.picks(|place| behind[place]));
            // Words are walked backwards, so the last step taken is the word's first.
            let barred = junctions.before(ball.lasts[member as usize]);
            words.all.push(Word { cost: cost.into(), family, barred });
        }
        Ok(words)
    }
}
