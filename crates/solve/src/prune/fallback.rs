//! Fallback values, as in Rokicki's nxopt: the least distance in each block of a table.
//!
//! One code stands for all the distances up to the base, so by itself it bounds nothing. Few cells
//! are much nearer than the base, and so the nearest of a whole block is seldom far below it. That
//! keeps a search from wandering once it is close to the goal.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The words of cells in a block: one cache line.
const BLOCK: usize = 8;
/// Their bytes, for each byte of cells.
pub(super) const SHARE: f64 = 1.0 / (8 * BLOCK) as f64;

/// The words that the fallback values take, after so many words of cells.
pub(super) fn words(cells: usize) -> usize {
    cells.div_ceil(8 * BLOCK)
}

/// The word of a block's byte, and its shift. The byte is the distance's complement, so that a block
/// with nothing below the base need not be written.
#[inline(always)]
fn place(word: usize) -> (usize, usize) {
    (word / BLOCK / 8, word / BLOCK % 8 * 8)
}

/// Notes that a word of cells has one at this distance. The nearest must come first.
#[inline(always)]
pub(super) fn note(fallbacks: &[AtomicU64], word: usize, distance: usize) {
    let (at, shift) = place(word);
    if (fallbacks[at].load(Relaxed) >> shift) as u8 == 0 {
        fallbacks[at].fetch_or(u64::from(!(distance.min(254) as u8)) << shift, Relaxed);
    }
}

/// The least distance in the block of a word of cells, if that is below the base.
#[inline(always)]
pub(super) fn read(fallbacks: &[u64], word: usize) -> u32 {
    let (at, shift) = place(word);
    u32::from(!((fallbacks[at] >> shift) as u8))
}
