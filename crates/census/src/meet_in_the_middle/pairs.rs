//! Listing the pairs of a near state and a word whose products are to be made.
//!
//! Whether a word may follow a state is all but a coin toss, and most words follow only a few
//! states. So a word is tried on several states at a stroke, with no branch, and the products are
//! made later in one long loop.

use std::array::from_fn;
use std::ops::Range;

use puzzlec_space::simd::{Simd, prefetch};

use super::deduplicator::Outcome;
use super::halves::{Near, Words};
use super::junction::KNOWN;

/// The pairs that are listed before any product is made.
pub(super) const BUFFER: usize = 512;
/// The states on which a word is tried at once.
pub(super) const STROKE: usize = 8;
/// By how many meetings a prefetch is ahead.
const AHEAD: usize = 8;

/// For each byte, the places of its bits that are set.
static SET_BITS: [[u8; STROKE]; 256] = {
    let (mut table, mut byte) = ([[0; STROKE]; 256], 0);
    while byte < table.len() {
        let (mut left, mut at) = (byte, 0);
        while left != 0 {
            table[byte][at] = left.trailing_zeros() as u8;
            (left, at) = (left & (left - 1), at + 1);
        }
        byte += 1;
    }
    table
};

/// Near states in order of distance, and words in order of cost that take them into one coset.
#[derive(Clone, Default)]
pub(super) struct Meeting {
    pub states: Range<u32>,
    pub words: Range<u32>,
}

/// Hands `take` the states and the words of all the pairs that are not barred, a buffer at a time.
/// It adds them to `counts` by distance, and leaves out those that are past its end.
#[inline(always)]
pub(super) fn list(
    simd: Simd,
    (near, words): (&Near, &Words),
    meetings: &[Meeting],
    counts: &mut [u64],
    take: &mut dyn FnMut(&[u32], &[u32]) -> Outcome,
) -> Outcome {
    let (mut states, mut numbers) = ([0; BUFFER + STROKE], [0; BUFFER + STROKE]);
    let (arrivals, mut listed) = (&near.arrivals[..], 0);
    let lines = words.picks.len() / words.all.len();
    for (at, meeting) in meetings.iter().enumerate() {
        if let Some(later) = meetings.get(at + AHEAD) {
            let first = arrivals.as_ptr().wrapping_add(later.states.start as usize);
            (0..3).for_each(|line| prefetch(first.wrapping_add(STROKE * line)));
            prefetch(words.all.as_ptr().wrapping_add(later.words.start as usize));
        }
        let family = &words.all[meeting.words.start as usize..meeting.words.end as usize];
        let mut first = meeting.states.start;
        while first < meeting.states.end {
            let stroke = arrivals[first as usize..].first_chunk().expect("more follow the last");
            let distance = stroke[0] >> KNOWN;
            let alike = simd.lack(&stroke.map(|it| it >> KNOWN ^ distance), u64::MAX);
            let length = alike.trailing_ones().min(meeting.states.end - first);
            let (taken, counts) = (((1u32 << length) - 1) as u8, &mut counts[distance as usize..]);
            near.prefetch(first..first + length, STROKE);
            for (number, word) in meeting.words.clone().zip(family) {
                let Some(count) = counts.get_mut(word.cost as usize) else { break };
                prefetch(words.picks.as_ptr().wrapping_add(number as usize * lines));
                let wanted = simd.lack(stroke, word.firsts) & taken;
                let places = SET_BITS[usize::from(wanted)];
                let chosen: [u32; STROKE] = from_fn(|at| first + u32::from(places[at]));
                states[listed % BUFFER..][..STROKE].copy_from_slice(&chosen);
                numbers[listed % BUFFER..][..STROKE].fill(number);
                listed += wanted.count_ones() as usize;
                *count += u64::from(wanted.count_ones());
                if listed > BUFFER - STROKE {
                    take(&states[..listed], &numbers[..listed])?;
                    listed = 0;
                }
            }
            first += length;
        }
    }
    take(&states[..listed], &numbers[..listed])
}
