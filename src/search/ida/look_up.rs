//! Looking many states up in one table.
//!
//! A look-up is a sum and then three reads, each at an address that the one before gives. All four
//! stages run in one loop, each some states behind the last, so that every read has been prefetched
//! and the sums are done while the memory is busy.

use super::facts::{Fact, STRIDE};
use super::problem::Problem;
use crate::search::prune::{Keys, Reader, add};
use crate::simd::prefetch;

/// How far each read is behind the sum. Only the last is likely to miss every cache.
const LAGS: [usize; 3] = [2, 5, 21];
/// Look-ups that are on their way, rounded up to a power of two.
const RING: usize = 32;

/// Finds the bound of each state that is `asked` for: one of `states`, and then a letter, in the
/// view that has those terms. The states' facts are multiplied by the number of letters.
#[inline(always)]
pub(super) fn look_up<'a>(
    (problem, reader): (&Problem, Reader),
    states: &[Fact],
    mut asked: impl ExactSizeIterator<Item = (u32, u32, &'a [Keys])>,
    bounds: &mut Vec<u32>,
) {
    let (after, width, count) = (Ring::new(&problem.after), problem.facts.width(), asked.len());
    let (mut keys, mut rows, mut cells) = ([Keys::default(); RING], [&0; RING], [0; RING]);
    bounds.clear();
    for turn in 0..count + LAGS[2] {
        let behind =
            |lag: usize| (turn.wrapping_sub(lag) < count).then_some(turn.wrapping_sub(lag) % RING);
        if let Some((state, letter, terms)) = asked.next() {
            let (mut sum, terms) = ([0; 4], Ring::new(terms));
            for facts in states[state as usize * width..][..width].as_chunks::<STRIDE>().0 {
                for &fact in facts {
                    sum = add(sum, terms.get(*after.get(fact.wrapping_add(letter))));
                }
            }
            keys[turn % RING] = sum;
            prefetch(reader.index.pilot(&keys[turn % RING]));
        }
        if let Some(at) = behind(LAGS[0]) {
            rows[at] = reader.index.row_place(&keys[at]);
            prefetch(rows[at]);
        }
        if let Some(at) = behind(LAGS[1]) {
            cells[at] = reader.index.number(reader.index.cell(*rows[at], &keys[at]));
            prefetch(reader.word(cells[at]));
        }
        if let Some(at) = behind(LAGS[2]) {
            bounds.push(reader.bound(reader.read(cells[at])));
        }
    }
}

/// A table whose indices wrap round, which is quicker than checking them.
struct Ring<'a, T> {
    items: &'a [T],
    mask: u32,
}

impl<'a, T> Ring<'a, T> {
    /// The length is a power of two.
    #[inline(always)]
    fn new(items: &'a [T]) -> Self {
        Self { items, mask: items.len().checked_sub(1).expect("a table has fact 0") as u32 }
    }

    #[inline(always)]
    fn get(&self, index: u32) -> &'a T {
        // SAFETY: the index is at most the mask, which is less than the length.
        unsafe { self.items.get_unchecked((index & self.mask) as usize) }
    }
}

#[cfg(test)]
mod tests {
    use super::Ring;

    #[test]
    fn a_ring_reads_as_a_checked_table_does() {
        for length in [1, 2, 64] {
            let items: Vec<u32> = (0..length).map(|item| 3 * item + 1).collect();
            for index in (0..200).chain([u32::MAX]) {
                assert_eq!(*Ring::new(&items).get(index), items[(index % length) as usize]);
            }
        }
    }
}
