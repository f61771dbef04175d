//! Filling a pruning table by the Bellman-Ford algorithm, with a byte for each shape and each value
//! of some coordinates.
//!
//! A *line* is the cells that differ only in the last coordinate, and an edge takes a whole line to
//! one other. Each line lowers its cells to those of its neighbours plus the cost, again and again,
//! until nothing changes. That needs no queue and no inverse of a turn, and takes costs of 0 as
//! they come. A neighbour that has not changed since the last sweep is skipped.

use itertools::Itertools;
use puzzlec_base::error::{Error, Result};
use puzzlec_group::Point;
use puzzlec_space::Resources;
use puzzlec_space::ShapeGraph;
use puzzlec_space::table::Table;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::coordinate::Coordinate;

/// The most cells that are lowered side by side before any is stored, and a thread's least share.
const BLOCK: usize = 1 << 19;
const SHARE: usize = 1 << 14;
/// The most that one step costs in a table. Costlier steps are all scaled down, rounding down.
const MAX_COST: u32 = 8;

/// The cost that a distance of 1 in a table stands for.
pub(super) fn scale(graph: &ShapeGraph) -> u32 {
    graph.max_cost().div_ceil(MAX_COST)
}

/// For each value of a coordinate, all bits set if it pays for an edge.
type Mask = Vec<u8>;

/// The distance of each cell from the nearest of `goals`, or 255 if that is less. With `payers`, an
/// edge costs nothing unless the coordinates follow a piece at its places.
pub(super) fn fill(
    graph: &ShapeGraph,
    coordinates: &[Coordinate],
    payers: Option<&[Vec<Point>]>,
    goals: impl Iterator<Item = usize>,
    resources: Resources,
) -> Result<Table<u8>> {
    let (inner, outer) = coordinates.split_last().expect("a table has a coordinate");
    let per_shape: usize = outer.iter().map(|coordinate| coordinate.size).product();
    let (lines, width) = (graph.shapes() * per_shape, inner.size);
    let mut cells = Table::<u8>::zeroed(lines * width)?;
    cells.fill(u8::MAX);
    // The sweep after that in which each line last changed.
    let mut fresh = vec![0u32; lines];
    for goal in goals {
        (cells[goal], fresh[goal / width]) = (0, 1);
    }

    let mask = |coordinate: &Coordinate, places: &Vec<Point>| -> Mask {
        let pays = |value| coordinate.places(value).iter().any(|at| places.contains(at));
        (0..coordinate.size).map(|value| if pays(value) { u8::MAX } else { 0 }).collect()
    };
    let masks: FxHashMap<_, Vec<Mask>> = (payers.into_iter().flatten().unique())
        .map(|places| (places, coordinates.iter().map(|c| mask(c, places)).collect()))
        .collect();
    let masks = payers.map(|payers| payers.iter().map(|places| &masks[places]).collect_vec());
    let (always, scale) = (vec![u8::MAX; width], scale(graph));

    // Lowers a copy of a line, and says whether that changed it.
    let lower = |line: usize, copy: &mut [u8], (cells, fresh): (&[u8], &[u32]), sweep: u32| {
        let (own, mut copied) = (&cells[line * width..][..width], false);
        for at in graph.edges_from((line / per_shape) as u32).map(|at| at as usize) {
            let (edge, masks) = (graph.edges[at], masks.as_ref().map(|masks| masks[at]));
            let (mut source, mut stride, mut paid) = (edge.to as usize * per_shape, 1, false);
            for (index, coordinate) in outer.iter().enumerate().rev() {
                let value = line / stride % coordinate.size;
                source += stride * coordinate.after(value as u16, edge.element) as usize;
                stride *= coordinate.size;
                paid |= masks.is_some_and(|masks| masks[index][value] != 0);
            }
            if fresh[source] < sweep {
                continue;
            } else if !std::mem::replace(&mut copied, true) {
                copy.copy_from_slice(own);
            }
            let pays = masks.filter(|_| !paid).map_or(&always, |masks| &masks[outer.len()]);
            let offset = inner.offsets[edge.element as usize] as usize;
            let moves = (offset > 0).then(|| &inner.moves[offset..][..width]);
            relax(copy, &cells[source * width..][..width], moves, (edge.cost / scale) as u8, pays);
        }
        copied && copy != own
    };

    let block = (BLOCK / width).min(lines / 16).max(1);
    let mut copies = vec![0; block * width];
    for sweep in 1.. {
        resources.progress.stage(&format!("pruning table, sweep {sweep}"), lines as u64);
        let mut firsts = (0..lines).step_by(block).collect_vec();
        if sweep % 2 == 0 {
            firsts.reverse();
        }
        for first in firsts {
            let count = block.min(lines - first);
            let each = copies[..count * width].par_chunks_mut(width).enumerate();
            let changed: Vec<bool> = (each.with_min_len(SHARE.div_ceil(width)))
                .map(|(at, copy)| lower(first + at, copy, (&cells, &fresh), sweep))
                .collect();
            for at in changed.into_iter().positions(|changed| changed) {
                cells[(first + at) * width..][..width]
                    .copy_from_slice(&copies[at * width..][..width]);
                fresh[first + at] = sweep + 1;
            }
            resources.progress.advance(count as u64);
            Error::unless_cancelled(resources.progress)?;
        }
        if !fresh.contains(&(sweep + 1)) {
            break;
        }
    }
    Ok(cells)
}

/// Lowers each cell to the one of `source` that `moves` lead to, plus the cost if it pays.
fn relax(line: &mut [u8], source: &[u8], moves: Option<&[u16]>, cost: u8, pays: &[u8]) {
    let lower =
        |cell: &mut u8, near: u8, pays: u8| *cell = near.saturating_add(cost & pays).min(*cell);
    match moves {
        None => itertools::izip!(line, source, pays)
            .for_each(|(cell, &near, &pays)| lower(cell, near, pays)),
        Some(moves) => {
            // Gathering apart leaves the arithmetic to vector instructions.
            let mut near = [0; 256];
            for (line, moves, pays) in
                itertools::izip!(line.chunks_mut(256), moves.chunks(256), pays.chunks(256))
            {
                near.iter_mut().zip(moves).for_each(|(near, &to)| *near = source[to as usize]);
                itertools::izip!(line, &near, pays)
                    .for_each(|(cell, &near, &pays)| lower(cell, near, pays));
            }
        }
    }
}
