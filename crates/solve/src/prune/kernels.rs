//! Carrying a level of a pruning table across one step, from one line of cells to another.
//!
//! A thin level is carried cell by cell, from whichever side has fewer. A thick one is carried for
//! 64 lines at once. They all share one map of the cells, so their bits are transposed until a word
//! holds one cell of every line; then a single move of a word does the work of 64.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use puzzlec_space::simd::prefetch;

/// Lines that are carried together.
pub(super) const LANES: usize = 64;

/// The code of the cells that a level is carried from, and the code that it gives.
pub(super) type Codes = (u64, u64);

/// Marks the unseen cells that lead to a cell with the code `from`, by visiting those cells.
#[inline(always)]
pub(super) fn spread<const BITS: usize>(
    source: &[AtomicU64],
    target: &mut [u64],
    [first, second]: [&[u16]; 2],
    (from, to): Codes,
) -> u32 {
    let mut marked = 0;
    for (at, word) in source.iter().enumerate() {
        let mut hits = matching::<BITS>(word.load(Relaxed), from);
        while hits != 0 {
            let cell = (64 * at + hits.trailing_zeros() as usize) / BITS;
            let bit = second[first[cell] as usize] as usize * BITS;
            let word = &mut target[bit / 64];
            let new = u64::from(*word >> (bit % 64) & ((1 << BITS) - 1) == 0);
            *word |= (new * to) << (bit % 64);
            marked += new as u32;
            hits &= hits - 1;
        }
    }
    marked
}

/// As [`spread`], by visiting the unseen cells.
#[inline(always)]
pub(super) fn seek<const BITS: usize>(
    source: &[AtomicU64],
    target: &mut [u64],
    [first, second]: [&[u16]; 2],
    (from, to): Codes,
) -> u32 {
    let mut marked = 0;
    for (word, first) in target.iter_mut().zip(first.chunks(64 / BITS)) {
        let mut open = matching::<BITS>(*word, 0) & u64::MAX >> (64 - BITS * first.len());
        let mut new = 0;
        while open != 0 {
            let shift = open.trailing_zeros() as usize;
            let bit = second[first[shift / BITS] as usize] as usize * BITS;
            let code = source[bit / 64].load(Relaxed) >> (bit % 64) & ((1 << BITS) - 1);
            new |= u64::from(code == from) << shift;
            open &= open - 1;
        }
        *word |= new * to;
        marked += new.count_ones();
    }
    marked
}

/// Scratch for carrying many lines at once.
#[derive(Default)]
pub(super) struct Bulk {
    /// A bit for each cell of each source line, and the same for the targets: 64 rows of words.
    source: Vec<u64>,
    target: Vec<u64>,
    /// The index of each cell's word, once they are transposed.
    places: Vec<u32>,
}

impl Bulk {
    /// As [`seek`], for up to [`LANES`] pairs of a source and a target. It tells `marked` how many
    /// cells it has marked in each pair.
    #[inline(always)]
    pub fn carry<const BITS: usize>(
        &mut self,
        pairs: &[[&[AtomicU64]; 2]],
        [first, second]: [&[u16]; 2],
        (from, to): Codes,
        mut marked: impl FnMut(usize, u32),
    ) {
        // A line is cut into `BITS` parts, whose cells are interleaved to fill whole words.
        let width = pairs[0][0].len().div_ceil(BITS);
        if self.places.is_empty() {
            let place = |cell: usize| {
                let (word, shift) = (cell * BITS / 64, cell * BITS % 64);
                ((shift + word / width) * width + word % width) as u32
            };
            self.places = (0..first.len()).map(place).collect();
        }
        for bits in [&mut self.source, &mut self.target] {
            bits.clear();
            bits.resize(LANES * width, 0);
        }
        for (lane, ([source, target], row)) in
            pairs.iter().zip(self.source.chunks_mut(width)).enumerate()
        {
            fetch(pairs.get(lane + 2).map_or(&[], |[source, _]| source));
            fetch(target);
            for (part, words) in source.chunks(width).enumerate() {
                for (bits, word) in row.iter_mut().zip(words) {
                    *bits |= matching::<BITS>(word.load(Relaxed), from) << part;
                }
            }
        }
        transpose(&mut self.source, width);
        for (&place, &moved) in self.places.iter().zip(first) {
            self.target[place as usize] =
                self.source[self.places[second[moved as usize] as usize] as usize];
        }
        transpose(&mut self.target, width);
        for (lane, ([_, target], row)) in pairs.iter().zip(self.target.chunks(width)).enumerate() {
            let mut count = 0;
            for (part, words) in target.chunks(width).enumerate() {
                for (bits, word) in row.iter().zip(words) {
                    let cells = word.load(Relaxed);
                    let new = bits >> part & matching::<BITS>(cells, 0);
                    word.store(cells | (new * to), Relaxed);
                    count += new.count_ones();
                }
            }
            marked(lane, count);
        }
    }
}

/// Transposes `width` matrices of 64 by 64 bits, which lie side by side.
#[inline(always)]
fn transpose(rows: &mut [u64], width: usize) {
    for span in [32, 16, 8, 4, 2, 1] {
        let mask = u64::MAX / ((1 << span) + 1);
        for block in rows.chunks_mut(2 * span * width) {
            let (upper, lower) = block.split_at_mut(span * width);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let swapped = (*upper >> span ^ *lower) & mask;
                *upper ^= swapped << span;
                *lower ^= swapped;
            }
        }
    }
}

/// Prefetches the beginning of a line. The processor fetches the rest itself.
#[inline(always)]
pub(super) fn fetch(line: &[AtomicU64]) {
    for word in line.iter().step_by(8).take(18) {
        prefetch(word);
    }
}

/// The lowest bit of each cell of a word.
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
    use itertools::Itertools;
    use rand::RngExt;
    use rand::seq::SliceRandom;

    use super::*;

    fn code<const BITS: usize>(line: &[u64], cell: usize) -> u64 {
        line[cell * BITS / 64] >> (cell * BITS % 64) & ((1 << BITS) - 1)
    }

    fn kernels_agree<const BITS: usize>(cells: usize, lanes: usize) {
        let mut random = puzzlec_group::random();
        let maps = [0, 1].map(|_| {
            let mut map = (0..cells as u16).collect_vec();
            map.shuffle(&mut random);
            map
        });
        let undo = maps
            .each_ref()
            .map(|map| (0..cells as u16).sorted_by_key(|&cell| map[cell as usize]).collect_vec());
        let mut line = |_| {
            let mut words = vec![0; (cells * BITS).div_ceil(64)];
            (0..cells).for_each(|cell| {
                words[cell * BITS / 64] |= random.random_range(0..3) << (cell * BITS % 64)
            });
            words
        };
        let lines = (0..lanes).map(|_| [0, 1].map(&mut line)).collect_vec();
        let atomic =
            |words: &Vec<u64>| words.iter().map(|&word| AtomicU64::new(word)).collect_vec();
        let shared = lines.iter().map(|pair| pair.each_ref().map(atomic)).collect_vec();
        let pairs = shared.iter().map(|[source, target]| [&source[..], &target[..]]).collect_vec();
        let mut counts = vec![0; lanes];
        Bulk::default().carry::<BITS>(&pairs, [&maps[0], &maps[1]], (2, 3), |lane, count| {
            counts[lane] = count
        });

        for (([source, target], [shared, carried]), count) in lines.iter().zip(&shared).zip(counts)
        {
            let mut expected = target.clone();
            let leads =
                |cell: usize| code::<BITS>(source, maps[1][maps[0][cell] as usize] as usize) == 2;
            let new = (0..cells)
                .filter(|&cell| code::<BITS>(target, cell) == 0 && leads(cell))
                .collect_vec();
            new.iter().for_each(|cell| expected[cell * BITS / 64] |= 3 << (cell * BITS % 64));
            let (mut sought, mut pushed) = (target.clone(), target.clone());
            let counts = [
                count,
                seek::<BITS>(shared, &mut sought, [&maps[0], &maps[1]], (2, 3)),
                spread::<BITS>(shared, &mut pushed, [&undo[1], &undo[0]], (2, 3)),
            ];
            assert_eq!(counts, [new.len() as u32; 3]);
            let carried = carried.iter().map(|word| word.load(Relaxed)).collect_vec();
            assert_eq!([&carried, &sought, &pushed], [&expected; 3]);
        }
    }

    #[test]
    fn every_kernel_marks_the_cells_that_a_plain_loop_does() {
        for (cells, lanes) in [(1, 1), (64, 64), (70, 5), (729, 64), (2187, 33)] {
            kernels_agree::<2>(cells, lanes);
            kernels_agree::<4>(cells, lanes);
            kernels_agree::<8>(cells, lanes);
        }
    }
}
