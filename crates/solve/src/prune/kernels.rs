//! Carrying a thick level of a pruning table to 64 lines of cells at once.
//!
//! A step takes each line to one other, and maps its cells in a way that depends only on the step
//! and on a symmetry. So the bits of 64 source lines are transposed until a word holds one cell of
//! every line, and then a single move of a word does the work of 64. What all the steps bring is
//! gathered in that form, and is transposed back once.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use fearless_simd::{Simd as Token, prelude::*, u64x4};
use puzzlec_space::simd::prefetch;

/// Lines that are carried together.
pub(super) const LANES: usize = 64;
/// The words in a vector.
const WIDTH: usize = 4;
/// The words of source lines that are prefetched.
const AHEAD: usize = 256;

pub(super) type Vector = [u64; WIDTH];

/// Square matrices of bits, side by side: a bit for each of 256 cells of each line.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Tile([Vector; LANES]);

/// Where the word of a cell is among the tiles, once they are transposed. A tile takes `BITS`
/// vectors of a line, and interleaves their cells to fill whole words.
pub(super) fn place<const BITS: usize>(cell: u16) -> u16 {
    let (word, shift) = (cell as usize * BITS / 64, cell as usize * BITS % 64);
    let (tile, part) = (word / WIDTH / BITS, word / WIDTH % BITS);
    ((tile * LANES + shift + part) * WIDTH + word % WIDTH) as u16
}

/// One thread's scratch.
pub(super) struct Bulk {
    tiles: Vec<Tile>,
    /// For each cell of a line, the lanes in which it leads to the level.
    carried: Vec<u64>,
}

impl Bulk {
    pub fn new(cells: usize) -> Self {
        Self { tiles: vec![Tile::zeroed(); vectors(cells)], carried: vec![0; cells] }
    }

    /// Takes up the cells that hold `code` in the first `lanes` of `sources`. The others are next.
    #[inline(always)]
    pub fn load<'a, const BITS: usize>(
        &mut self,
        token: impl Token,
        (sources, lanes): (&[usize], usize),
        line: impl Fn(usize) -> &'a [AtomicU64],
        code: u64,
    ) {
        let ahead = AHEAD.div_ceil(line(0).len().max(8));
        for (lane, &source) in sources[..lanes].iter().enumerate() {
            if let Some(&later) = sources.get(lane + ahead) {
                fetch(line(later));
            }
            let vectors = self.tiles.iter_mut().map(|tile| &mut tile.0[lane]);
            pick::<BITS>(token, line(source), code, vectors);
        }
        self.transpose(token);
    }

    /// The same from a `plane`, which has for each line what [`pick`] gives.
    #[inline(always)]
    pub fn load_picked(
        &mut self,
        token: impl Token,
        (sources, lanes): (&[usize], usize),
        plane: &[Vector],
    ) {
        let length = self.tiles.len();
        let ahead = AHEAD.div_ceil((WIDTH * length).max(8));
        for (lane, &source) in sources[..lanes].iter().enumerate() {
            if let Some(&later) = sources.get(lane + ahead) {
                fetch::<u64>(plane[later * length..][..length].as_flattened());
            }
            for (tile, vector) in self.tiles.iter_mut().zip(&plane[source * length..]) {
                tile.0[lane] = *vector;
            }
        }
        self.transpose(token);
    }

    #[inline(always)]
    fn transpose(&mut self, token: impl Token) {
        for tile in &mut self.tiles {
            tile.transpose(token);
        }
    }

    /// Notes the cells that lead to those taken up: by `moved`, and then to their [`place`] by the
    /// map of their lane. Each map comes with the set of its lanes.
    #[inline(always)]
    pub fn carry(&mut self, moved: &[u16], maps: &[(&[u16], u64)]) {
        let words: &[u64] = cast_slice(&self.tiles);
        let (pairs, odd) = maps.as_chunks();
        for &[(a, a_lanes), (b, b_lanes)] in pairs {
            let b = &b[..a.len()];
            for (carried, &moved) in self.carried.iter_mut().zip(moved) {
                *carried |= words[a[moved as usize] as usize] & a_lanes
                    | words[b[moved as usize] as usize] & b_lanes;
            }
        }
        for &(map, lanes) in odd {
            for (carried, &moved) in self.carried.iter_mut().zip(moved) {
                *carried |= words[map[moved as usize] as usize] & lanes;
            }
        }
    }

    /// Gives `code` to the unseen cells that have been noted, and forgets them. It tells `marked`
    /// how many those are in each of the `targets`.
    #[inline(always)]
    pub fn mark<'a, const BITS: usize>(
        &mut self,
        token: impl Token,
        targets: impl Iterator<Item = &'a [AtomicU64]>,
        code: u64,
        mut marked: impl FnMut(usize, u32),
    ) {
        self.tiles.fill(Tile::zeroed());
        let words: &mut [u64] = cast_slice_mut(&mut self.tiles);
        for (cell, carried) in self.carried.iter_mut().enumerate() {
            words[place::<BITS>(cell as u16) as usize] = std::mem::take(carried);
        }
        self.transpose(token);
        for (lane, target) in targets.enumerate() {
            let mut count = 0;
            for (tile, words) in self.tiles.iter().zip(target.chunks(WIDTH * BITS)) {
                let unseen = interleaved::<BITS, _>(token, words, 0);
                let new: Vector = (unseen & u64x4::simd_from(token, tile.0[lane])).into();
                count += new.iter().map(|word| word.count_ones()).sum::<u32>();
                for (part, words) in words.chunks(WIDTH).enumerate() {
                    for (word, new) in words.iter().zip(&new) {
                        let codes = (new >> part & low_bits::<BITS>()) * code;
                        word.store(word.load(Relaxed) | codes, Relaxed);
                    }
                }
            }
            marked(lane, count);
        }
    }
}

/// The vectors that have a bit for each cell of a line.
pub(super) fn vectors(cells: usize) -> usize {
    cells.div_ceil(64 * WIDTH)
}

/// Sets a bit of `vectors` for each cell of a line that holds `code`.
#[inline(always)]
pub(super) fn pick<'a, const BITS: usize>(
    token: impl Token,
    line: &[AtomicU64],
    code: u64,
    mut vectors: impl Iterator<Item = &'a mut Vector>,
) {
    let mut parts = line.chunks_exact(WIDTH * BITS);
    for (words, vector) in (&mut parts).zip(&mut vectors) {
        *vector = interleaved::<BITS, _>(token, &words[..WIDTH * BITS], code).into();
    }
    if let Some(vector) = vectors.next() {
        *vector = interleaved::<BITS, _>(token, parts.remainder(), code).into();
    }
}

/// Prefetches the start of a line, and its end.
#[inline(always)]
fn fetch<T>(words: &[T]) {
    words.iter().step_by(8).take(AHEAD / 8).for_each(|word| prefetch(word));
    prefetch(&words[words.len() - 1]);
}

/// A bit for each cell of `BITS` vectors, set where it holds `code`. Missing words are 0.
#[inline(always)]
fn interleaved<const BITS: usize, T: Token>(token: T, words: &[AtomicU64], code: u64) -> u64x4<T> {
    let (codes, mut differing) = (low_bits::<BITS>() * code, u64x4::splat(token, 0));
    for part in 0..BITS {
        let mut differs = vector(token, words, part) ^ codes;
        for shift in 0..BITS.ilog2() {
            differs |= differs >> (1 << shift);
        }
        differing |= (differs & low_bits::<BITS>()) << part as u32;
    }
    !differing
}

#[inline(always)]
fn vector<T: Token>(token: T, words: &[AtomicU64], part: usize) -> u64x4<T> {
    let mut vector = [0; WIDTH];
    for (at, word) in vector.iter_mut().enumerate() {
        *word = words.get(part * WIDTH + at).map_or(0, |word| word.load(Relaxed));
    }
    u64x4::simd_from(token, vector)
}

impl Tile {
    /// Each half of the work is done on eight rows at a time, which stay in registers.
    #[inline(always)]
    fn transpose(&mut self, token: impl Token) {
        for first in 0..8 {
            exchange::<8, _>(token, &mut self.0[first..]);
        }
        for first in 0..8 {
            exchange::<1, _>(token, &mut self.0[8 * first..]);
        }
    }
}

/// Transposes matrices of eight by eight fields of `FIELD` bits, whose rows are as far apart.
#[inline(always)]
fn exchange<const FIELD: usize, T: Token>(token: T, all: &mut [Vector]) {
    let (all, mut rows) = (&mut all[..=7 * FIELD], [u64x4::splat(token, 0); 8]);
    for (at, row) in rows.iter_mut().enumerate() {
        *row = u64x4::simd_from(token, all[at * FIELD]);
    }
    swap(&mut rows, [0, 1, 2, 3], 4, FIELD);
    swap(&mut rows, [0, 1, 4, 5], 2, FIELD);
    swap(&mut rows, [0, 2, 4, 6], 1, FIELD);
    for (at, &row) in rows.iter().enumerate() {
        all[at * FIELD] = row.into();
    }
}

/// Swaps the upper fields of four rows with the lower fields of those that are `apart` from them.
#[inline(always)]
fn swap<T: Token>(rows: &mut [u64x4<T>; 8], uppers: [usize; 4], apart: usize, field: usize) {
    let span = (apart * field) as u32;
    for &upper in &uppers {
        let swapped = (rows[upper] >> span ^ rows[upper + apart]) & (u64::MAX / ((1 << span) + 1));
        rows[upper] ^= swapped << span;
        rows[upper + apart] ^= swapped;
    }
}

/// The lowest bit of each cell of a word.
#[inline(always)]
pub(super) const fn low_bits<const BITS: usize>() -> u64 {
    u64::MAX / ((1 << BITS) - 1)
}

/// The lowest bit of each cell that holds `code`.
#[inline(always)]
pub(super) fn matching<const BITS: usize>(word: u64, code: u64) -> u64 {
    let mut differs = word ^ (low_bits::<BITS>() * code);
    let mut shift = 1;
    while shift < BITS {
        differs |= differs >> shift;
        shift *= 2;
    }
    !differs & low_bits::<BITS>()
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use itertools::Itertools;
    use puzzlec_space::simd::Simd;
    use puzzlec_space::with_token;
    use rand::RngExt;
    use rand::seq::SliceRandom;

    use super::*;

    fn code<const BITS: usize>(line: &[AtomicU64], cell: usize) -> u64 {
        line[cell * BITS / 64].load(Relaxed) >> (cell * BITS % 64) & ((1 << BITS) - 1)
    }

    /// Two steps, on lanes that have three symmetries.
    fn carries<const BITS: usize>(token: impl Token, cells: usize, lanes: usize) {
        let mut random = puzzlec_group::random();
        let [steps @ .., a, b, c]: [Vec<u16>; 5] = from_fn(|_| {
            let mut map = (0..cells as u16).collect_vec();
            map.shuffle(&mut random);
            map
        });
        let mut line = |_| {
            let mut words = vec![0; (cells * BITS).div_ceil(64)];
            (0..cells).for_each(|cell| {
                words[cell * BITS / 64] |= random.random_range(0..3) << (cell * BITS % 64)
            });
            words.into_iter().map(AtomicU64::new).collect_vec()
        };
        let [targets, sources @ ..]: [Vec<_>; 3] = from_fn(|_| (0..lanes).map(&mut line).collect());
        let symmetries = [a, b, c];
        let expected = |lane: usize, cell: usize| {
            let leads = steps.iter().zip(&sources).any(|(step, lines)| {
                code::<BITS>(&lines[lane], symmetries[lane % 3][step[cell] as usize].into()) == 2
            });
            let old = code::<BITS>(&targets[lane], cell);
            if old == 0 && leads { 3 } else { old }
        };
        let codes = |code: &dyn Fn(usize, usize) -> u64| {
            (0..lanes).map(|lane| (0..cells).map(|at| code(lane, at)).collect_vec()).collect_vec()
        };
        let expected = codes(&expected);

        let placed = symmetries.map(|map| map.into_iter().map(place::<BITS>).collect_vec());
        let set = |at: usize| (at..lanes).step_by(3).map(|lane| 1 << lane).sum();
        let (mut bulk, mut counts) = (Bulk::new(cells), Vec::new());
        let numbers = (0..lanes).collect_vec();
        for (at, (step, lines)) in steps.iter().zip(&sources).enumerate() {
            let mut plane = vec![[0; WIDTH]; lanes * vectors(cells)];
            for (line, picked) in lines.iter().zip(plane.chunks_mut(vectors(cells))) {
                pick::<BITS>(token, line, 2, picked.iter_mut());
            }
            match at {
                0 => bulk.load::<BITS>(token, (&numbers, lanes), |line| &lines[line], 2),
                _ => bulk.load_picked(token, (&numbers, lanes), &plane),
            }
            bulk.carry(step, &[0, 1, 2].map(|at| (&placed[at][..], set(at))));
        }
        bulk.mark::<BITS>(token, targets.iter().map(Vec::as_slice), 3, |_, it| {
            counts.push(it as usize)
        });
        assert_eq!(codes(&|lane, cell| code::<BITS>(&targets[lane], cell)), expected);
        let new = expected.iter().map(|line| line.iter().filter(|&&code| code == 3).count());
        assert_eq!(counts, new.collect_vec());
    }

    #[test]
    fn it_marks_the_cells_that_a_plain_loop_does() {
        for (cells, lanes) in [(1, 1), (64, 64), (70, 5), (256, 7), (729, 64), (2187, 33)] {
            for simd in Simd::all() {
                with_token!(simd, token => {
                    carries::<2>(token, cells, lanes);
                    carries::<4>(token, cells, lanes);
                    carries::<8>(token, cells, lanes);
                });
            }
        }
    }
}
