//! One row of a grid as bit planes, and the kernels that work on a row's bits.
//!
//! Each state has a tag of a few bits, one in each plane: 0 while it is unseen, and then its
//! distance modulo the number of other tags. A tag is written once and never cleared.

use crate::simd::Simd;
use crate::space::COLUMNS;

/// One bit for each column.
pub(super) type Bits = [u64; COLUMNS / 64];

/// Columns, with room for a vector store at the end.
pub(super) type List = [u16; COLUMNS + 8];

/// Words in one plane of a row: whole vector registers.
pub(super) fn words(columns: usize) -> usize {
    columns.div_ceil(256) * 4
}

/// Sets in `bits` the columns that have `tag`.
#[inline(always)]
pub(super) fn select(planes: &[u64], tag: u64, bits: &mut [u64]) {
    bits.fill(!0);
    for (plane, words) in planes.chunks_exact(bits.len()).enumerate() {
        let flip = (tag >> plane & 1).wrapping_sub(1);
        bits.iter_mut().zip(words).for_each(|(bits, word)| *bits &= word ^ flip);
    }
}

/// Gives `tag` to those of `bits` that are unseen, and clears the rest of `bits`.
#[inline(always)]
pub(super) fn mark(planes: &mut [u64], tag: u64, bits: &mut [u64]) {
    for words in planes.chunks_exact(bits.len()) {
        bits.iter_mut().zip(words).for_each(|(bits, word)| *bits &= !word);
    }
    for (plane, words) in planes.chunks_exact_mut(bits.len()).enumerate() {
        if tag >> plane & 1 == 1 {
            words.iter_mut().zip(&*bits).for_each(|(word, bits)| *word |= bits);
        }
    }
}

#[inline(always)]
pub(super) fn count(bits: impl Iterator<Item = u64>) -> u64 {
    bits.map(|word| u64::from(word.count_ones())).sum()
}

/// For each byte, the places of its set bits.
const PLACES: [[u16; 8]; 256] = {
    let mut places = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let (mut rest, mut at) = (byte as u8, 0);
        while rest != 0 {
            places[byte][at] = rest.trailing_zeros() as u16;
            (rest, at) = (rest & (rest - 1), at + 1);
        }
        byte += 1;
    }
    places
};

/// Lists the set columns, eight bits at a time and without a branch on any one of them.
#[inline(always)]
pub(super) fn list<'a>(bits: &[u64], list: &'a mut List) -> &'a mut [u16] {
    let mut length = 0;
    for (index, word) in bits.iter().enumerate().filter(|&(_, &word)| word != 0) {
        for (byte, first) in word.to_le_bytes().into_iter().zip((index * 64..).step_by(8)) {
            let places = &PLACES[byte as usize];
            // A plain loop, which is inlined and vectorised in every kind of build.
            let columns = &mut list[length..length + 8];
            for at in 0..8 {
                columns[at] = places[at] + first as u16;
            }
            length += byte.count_ones() as usize;
        }
    }
    &mut list[..length]
}

/// Sets just the bits of `columns` in the first `words`. `bytes` is all zero before and after.
#[inline(always)]
pub(super) fn scatter(
    simd: Simd,
    columns: impl ExactSizeIterator<Item = u16>,
    (bits, words): (&mut Bits, usize),
    bytes: &mut [u8; COLUMNS],
) {
    if columns.len() < 4 * words {
        bits[..words].fill(0);
        columns.for_each(|column| bits[column as usize / 64] |= 1 << (column % 64));
        return;
    }
    // A store of a byte is cheaper than changing a bit, and bytes are packed 32 at a time.
    columns.for_each(|column| bytes[column as usize] = 1);
    for (word, bytes) in bits[..words].iter_mut().zip(bytes.as_chunks_mut::<64>().0) {
        let halves = bytes.as_chunks::<32>().0;
        *word = u64::from(simd.equal(&halves[0], 1)) | u64::from(simd.equal(&halves[1], 1)) << 32;
        *bytes = [0; 64];
    }
}

/// Keeps the columns that `map` sends to a clear bit.
#[inline(always)]
pub(super) fn keep_misses<'a>(
    columns: &'a mut [u16],
    map: impl Fn(u16) -> u16,
    bits: &Bits,
) -> &'a mut [u16] {
    let mut kept = 0;
    for index in 0..columns.len() {
        let (column, image) = (columns[index], map(columns[index]));
        columns[kept] = column;
        kept += (!bits[image as usize / 64] >> (image % 64) & 1) as usize;
    }
    &mut columns[..kept]
}
