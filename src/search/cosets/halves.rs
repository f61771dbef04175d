//! The two halves of the products, laid out for making them in bulk.

use itertools::Itertools;

use super::ball::{Ball, Places};
use super::distinct::Distinct;
use super::view::View;
use crate::group::Point;
use crate::space::Space;

/// Products that are made at once.
pub(super) const LANES: usize = 16;

/// The near states, by coset. Each coset's are stored sticker by sticker, so that applying a word
/// to many of them only picks which lines to read.
pub(super) struct Near {
    pub cosets: Distinct,
    pub runs: Vec<Run>,
    /// For each run, each sticker and each state: the shade that is there.
    pub shades: Vec<u8>,
    pub distances: Vec<u16>,
}

/// The states of one coset. Those on the rim come first, and each sort is in order of distance.
#[derive(Clone, Copy, Default)]
pub(super) struct Run {
    pub start: u32,
    pub rim: u32,
    pub all: u32,
}

impl Near {
    pub fn bytes(space: &Space, ball: &Ball, view: &View) -> f64 {
        let run = Distinct::row_bytes(view.watched.len()) + 2.0 * size_of::<Run>() as f64;
        (ball.len() * (space.degree() + 6)) as f64 + view.cosets.min(ball.len() as f64) * run
    }

    pub fn new(places: &Places, (ball, rim): (Ball, u16), view: &View) -> Self {
        let (mut cosets, mut coset) = (Distinct::new(view.watched.len()), Vec::new());
        let mut runs = Vec::<Run>::new();
        let number = |(member, distance): (usize, u16)| {
            view.coset_of(ball.row(member), &mut coset);
            let (number, _) = cosets.insert(&coset);
            runs.resize(cosets.len(), Run::default());
            runs[number as usize].all += 1;
            runs[number as usize].rim += u32::from(distance >= rim);
            number
        };
        let numbers = ball.members().map(number).collect_vec();
        runs.iter_mut().fold(0, |start, run| {
            run.start = start;
            start + run.all
        });

        let degree = places.place_of.len();
        // The last lanes read past the end of a run.
        let mut shades = vec![0; ball.len() * degree + LANES];
        let mut distances = vec![0; ball.len()];
        let mut filled = vec![0; runs.len()];
        for ((member, distance), number) in ball.members().zip(numbers) {
            let (run, filled) = (runs[number as usize], &mut filled[number as usize]);
            let (start, all) = (run.start as usize, run.all as usize);
            let at = (*filled + run.rim as usize) % all;
            *filled += 1;
            distances[start + at] = distance;
            for sticker in 0..degree {
                let there = places.at(ball.row(member), sticker);
                shades[start * degree + sticker * all + at] = view.shades[usize::from(there)];
            }
        }
        Self { cosets, runs, shades, distances }
    }
}

/// The words, in an order in which those that read one run of near states tend to be together.
pub(super) struct Words {
    pub costs: Vec<u16>,
    /// For each word and each watched place: where it takes the place's first sticker.
    pub ahead: Vec<Point>,
    /// For each word and each place: where its first sticker is taken from.
    pub behind: Vec<Point>,
}

impl Words {
    /// The bytes that making them takes.
    pub fn bytes(places: &Places, ball: &Ball, view: &View) -> f64 {
        let groups = view.cosets.min(ball.len() as f64) * Distinct::row_bytes(view.watched.len());
        (ball.len() * (2 * (places.stickers.len() + view.watched.len()) + 14)) as f64 + groups
    }

    pub fn held(&self) -> f64 {
        (2 * (self.costs.len() + self.ahead.len() + self.behind.len())) as f64
    }

    pub fn new(places: &Places, ball: &Ball, view: &View) -> Self {
        let (mut cosets, mut coset) = (Distinct::new(view.watched.len()), Vec::new());
        let keyed = |(member, cost): (usize, u16)| {
            view.coset_of(ball.row(member), &mut coset);
            (cosets.insert(&coset).0, member as u32, cost)
        };
        let mut order = Vec::with_capacity(ball.len());
        order.extend(ball.members().map(keyed));
        order.sort_unstable();

        let mut ahead = Vec::with_capacity(ball.len() * view.watched.len());
        let mut behind = vec![0; ball.len() * places.stickers.len()];
        for (&(_, member, _), behind) in order.iter().zip(behind.chunks_mut(places.stickers.len()))
        {
            let row = ball.row(member as usize);
            ahead.extend(view.watched.iter().map(|&place| row[place]));
            for (piece, &image) in places.stickers.iter().zip(row) {
                let (place, twist) = places.split(image.into());
                behind[place] = (if twist == 0 { piece.start } else { piece.end - twist }) as Point;
            }
        }
        Self { costs: order.iter().map(|&(.., cost)| cost).collect(), ahead, behind }
    }
}
