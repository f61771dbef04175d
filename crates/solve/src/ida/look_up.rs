//! Looking many states up in one table.
//!
//! A look-up is a sum and then three reads, each at an address that the one before gives. Each
//! stage is a loop of its own over a block of states, so that the reads of many are on their way
//! together.
//!
//! The prefetches of the cells come in one burst. A large table outgrows the processor's list of pages,
//! and a prefetch does not retire until its page is found. With a sum between every two of them,
//! those walks are made one at a time, and take eight times as long.

use itertools::izip;
use puzzlec_space::simd::prefetch;

use super::states::States;
use crate::problem::Problem;
use crate::prune::{Keys, Probe};

const BLOCK: usize = 128;

/// Finds the bound of each state that is `asked` for: one of `states`, and then a move, in a view.
/// All are views of the table of `probe`. No bound below `least` is of use.
#[inline(always)]
pub(super) fn look_up<'a>(
    problem: &Problem,
    probe: &Probe,
    states: &States,
    mut asked: impl ExactSizeIterator<Item = (u32, u32, &'a Probe)>,
    least: u32,
    cells: &mut Vec<usize>,
    bounds: &mut Vec<u32>,
) {
    let (table, reader) = (&problem.move_table, probe.reader());
    let index = reader.index;
    let few = if states.is_sorted() { probe.seen.len() / problem.moves } else { 0 };
    let (mut keys, mut rows, mut values) = ([Keys::default(); BLOCK], [&0; BLOCK], [[0; BLOCK]; 2]);
    cells.resize(asked.len(), 0);
    for cells in cells.chunks_mut(BLOCK) {
        let keys = &mut keys[..cells.len()];
        for (keys, (state, move_index, view)) in keys.iter_mut().zip(&mut asked) {
            let (state, move_index) = (state as usize, move_index as usize);
            let seen = if few > 0 { &view.seen[move_index * few..][..few] } else { &[] };
            *keys = states.sum(state, (table, move_index), &view.terms, seen);
            prefetch(index.pilot_place(keys));
        }
        for (row, keys) in rows.iter_mut().zip(&*keys) {
            *row = index.row_place(keys);
            prefetch(*row);
        }
        for (column, values) in values.iter_mut().enumerate() {
            index.values(column, keys, values);
        }
        for (cell, row, &outer, &inner) in izip!(&mut *cells, &rows, &values[0], &values[1]) {
            *cell = index.number(index.cell(**row, [outer, inner]));
        }
        reader.prefetch(cells.iter().copied());
    }
    bounds.resize(cells.len(), 0);
    let found = bounds.iter_mut().zip(&*cells);
    if reader.base() >= least {
        found.for_each(|(bound, &cell)| *bound = reader.bound_with_fallback(cell));
    } else {
        found.for_each(|(bound, &cell)| *bound = reader.bound(reader.read(cell)));
    }
}
