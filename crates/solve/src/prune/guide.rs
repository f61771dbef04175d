//! Guided tables: pruning tables of exact distances that also store the steps that lead closer.
//!
//! Listing every solution of a phase mostly follows shortest paths, where only one or two steps of
//! many go the right way. Looking each up costs far more than reading them from the cell. A guided
//! cell has 16 bits: its code, and a set of steps folded into the other 12. Steps that share a bit
//! are all tried, so folding loses nothing.
//!
//! A cell stands for a whole class of states, and its steps are those of one of them. So a search
//! carries along the symmetry that takes this one to its own state, and renames each step by it.

use itertools::Itertools;
use puzzlec_base::error::{Error, Result};
use puzzlec_group::Perm;
use puzzlec_space::Resources;
use puzzlec_space::simd::prefetch;
use puzzlec_space::table::Table;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::index::{Cell, Index, MoveTables};
use super::layout::GUIDED_STEPS;
use crate::problem::Problem;

/// Bits of a cell for its code, and for its steps.
const CODE: usize = 4;
const FOLDS: usize = 12;
pub(super) const GUIDED_BITS: usize = CODE + FOLDS;
/// Bits of a folded set that are unfolded together.
const HALF: usize = FOLDS / 2;

pub struct Guide {
    /// The move tables, as in [`MoveTables`].
    pub(super) rows: Vec<u32>,
    pub(super) columns: [Vec<u16>; 2],
    /// For each symmetry, what it makes of each step.
    pub(super) images: Vec<u8>,
    steps: usize,
    symmetries: Vec<Symmetry>,
}

/// One symmetry's action on steps, and its row of the multiplication table.
struct Symmetry {
    /// The step that it takes to each step.
    preimages: [u8; GUIDED_STEPS],
    /// For each symmetry, the one that does that and then this.
    products: [u8; 256],
    /// For each half of a folded set, the images of the steps that it stands for.
    unfolded: [[u64; 1 << HALF]; 2],
}

impl Guide {
    /// A guide from its move tables. The symmetries must be a group in what they do to the steps.
    pub(super) fn new(
        rows: Vec<u32>,
        columns: [Vec<u16>; 2],
        images: Vec<u8>,
        steps: usize,
    ) -> Self {
        debug_assert!(steps <= GUIDED_STEPS);
        let numbers: FxHashMap<&[u8], u8> = images.chunks(steps).zip(0..=u8::MAX).collect();
        let symmetry = |own: &[u8]| {
            let mut symmetry = Symmetry {
                preimages: [0; GUIDED_STEPS],
                products: [0; 256],
                unfolded: [[0; 1 << HALF]; 2],
            };
            for (step, &image) in own.iter().enumerate() {
                symmetry.preimages[image as usize] = step as u8;
                for (bits, set) in symmetry.unfolded[step % FOLDS / HALF].iter_mut().enumerate() {
                    *set |= (bits as u64 >> (step % HALF) & 1) << image;
                }
            }
            for (product, first) in symmetry.products.iter_mut().zip(images.chunks(steps)) {
                *product = numbers[&first.iter().map(|&step| own[step as usize]).collect_vec()[..]];
            }
            symmetry
        };
        Self {
            symmetries: images.chunks(steps).map(symmetry).collect(),
            rows,
            columns,
            images,
            steps,
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let columns = self.columns.iter().map(|column| size_of_val(&column[..])).sum::<usize>();
        size_of_val(&self.rows[..]) + columns + size_of_val(&self.symmetries[..])
    }

    /// The steps that may lead closer from a cell, given what was `read` there.
    #[inline(always)]
    pub fn closer(&self, cell: Cell, read: u32) -> u64 {
        let [low, high] = &self.symmetries[cell.row as usize & 255].unfolded;
        let bits = read as usize >> CODE;
        low[bits % low.len()] | high[(bits >> HALF) % high.len()]
    }

    /// Prefetches the sym-moves that [`after`](Self::after) will read.
    #[inline(always)]
    pub fn prefetch(&self, cell: Cell) {
        let move_tables = &self.rows[(cell.row as usize >> 8) * self.steps..][..self.steps];
        prefetch(&move_tables[0]);
        prefetch(&move_tables[self.steps - 1]);
    }

    /// The cell that a step leads to.
    #[inline(always)]
    pub fn after(&self, index: &Index, cell: Cell, step: usize) -> Cell {
        let own = &self.symmetries[cell.row as usize & 255];
        let step = own.preimages[step % GUIDED_STEPS] as usize;
        let sym_move = self.rows[(cell.row as usize >> 8) * self.steps + step];
        let symmetry = sym_move as usize & 255;
        let value = |at: usize| {
            let column = &index.columns[at];
            let moved = self.columns[at][step * column.size + cell.values[at] as usize];
            column.conjugated[symmetry * column.size + moved as usize]
        };
        Cell {
            row: sym_move & !255 | u32::from(own.products[symmetry]),
            values: [value(0), value(1)],
        }
    }
}

/// Widens the cells of an exact table of four bits.
pub(super) fn guided(
    problem: &Problem,
    index: &Index,
    move_tables: MoveTables,
    cells: &[u64],
    resources: Resources,
) -> Result<(Table<u64>, Guide)> {
    let ([outer, inner], steps) = (&index.columns, problem.steps.len());
    let mut wide = Table::<u64>::zeroed(index.words(GUIDED_BITS))?;
    let codes = |line: usize, codes: &mut [u8]| {
        let words = &cells[line * index.line / 16..][..index.line / 16];
        for (byte, pair) in
            words.iter().flat_map(|word| word.to_le_bytes()).zip(codes.as_chunks_mut().0)
        {
            *pair = [byte & 15, byte >> 4];
        }
    };
    resources.progress.stage("guiding table", (index.classes * outer.size) as u64);
    let scratch = || (vec![0; index.line], vec![0; index.line], vec![0u16; index.line]);
    let lines = wide.par_chunks_mut(index.line / 4).enumerate();
    lines.try_for_each_init(scratch, |(own, near, made), (line, words)| {
        let (row, value) = (line / outer.size, line % outer.size);
        codes(line, own);
        made.iter_mut().zip(&*own).for_each(|(cell, &code)| *cell = code.into());
        for (step, &cost) in problem.costs.iter().enumerate() {
            let sym_move = move_tables.rows[row * steps + step] as usize;
            let (source, symmetry) = (sym_move >> 8, sym_move & 255);
            let moved = move_tables.columns[0][step * outer.size + value] as usize;
            codes(
                source * outer.size + outer.conjugated[symmetry * outer.size + moved] as usize,
                near,
            );
            let conjugated = &inner.conjugated[symmetry * inner.size..][..inner.size];
            let moved = &move_tables.columns[1][step * inner.size..][..inner.size];
            for ((cell, &code), &moved) in made.iter_mut().zip(&*own).zip(moved) {
                let closer =
                    u32::from(near[conjugated[moved as usize] as usize]) + cost == u32::from(code);
                *cell |= u16::from(closer) << (CODE + step % FOLDS);
            }
        }
        for (word, cells) in words.iter_mut().zip(made.as_chunks::<4>().0) {
            *word = cells.iter().rev().fold(0, |word, &cell| word << 16 | u64::from(cell));
        }
        resources.progress.advance(1);
        Error::unless_cancelled(resources.progress)
    })?;

    let numbers: FxHashMap<&Perm, u8> = problem.steps.iter().zip(0..).collect();
    let images = move_tables.symmetries.iter().cartesian_product(&problem.steps);
    let images = images.map(|(by, step)| numbers[&step.conjugate(by)]).collect();
    Ok((wide, Guide::new(move_tables.rows, move_tables.columns, images, steps)))
}
