//! A table of exact distances that also says which steps lead closer.
//!
//! Listing every solution of a phase mostly follows shortest paths, where only one or two steps of
//! many go the right way. Looking each up costs far more than reading them from the cell. A guided
//! cell has 16 bits: its code, and a set of steps folded into the other 12. Steps that share a bit
//! are all tried, so folding loses nothing.

use itertools::Itertools;
use rayon::prelude::*;

use super::index::{Index, Links};
use crate::error::{Error, Result};
use crate::search::Resources;
use crate::search::ida::Problem;
use crate::table::Table;

/// Bits of a cell for its code, and for its steps.
const CODE: usize = 4;
const FOLDS: usize = 12;
pub(super) const GUIDED_BITS: usize = CODE + FOLDS;

/// For each of a table's symmetries and each bit, the steps that the bit stands for.
pub(crate) struct Guide(pub(super) Vec<u64>);

impl Guide {
    /// The steps that may lead closer from a cell that was reached through `symmetry`.
    #[inline(always)]
    pub fn steps(&self, cell: u32, symmetry: usize) -> u64 {
        let (mut bits, mut steps) = (cell >> CODE, 0);
        while bits != 0 {
            steps |= self.0[symmetry * FOLDS + bits.trailing_zeros() as usize];
            bits &= bits - 1;
        }
        steps
    }
}

/// Widens the cells of an exact table of four bits. The problem has at most 64 steps.
pub(super) fn guided(
    (problem, index, links): (&Problem, &Index, &Links),
    cells: &[u64],
    resources: Resources,
) -> Result<(Table<u64>, Guide)> {
    let ([outer, inner], steps) = (&index.columns, problem.steps.len());
    let mut wide = Table::<u64>::zeroed(cells.len() * GUIDED_BITS / CODE)?;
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
            let link = links.rows[row * steps + step] as usize;
            let (source, symmetry) = (link >> 8, link & 255);
            let moved = links.columns[0][step * outer.size + value] as usize;
            codes(
                source * outer.size + outer.mirrored[symmetry * outer.size + moved] as usize,
                near,
            );
            let mirrored = &inner.mirrored[symmetry * inner.size..][..inner.size];
            let moved = &links.columns[1][step * inner.size..][..inner.size];
            for ((cell, &code), &moved) in made.iter_mut().zip(&*own).zip(moved) {
                let closer =
                    u32::from(near[mirrored[moved as usize] as usize]) + cost == u32::from(code);
                *cell |= u16::from(closer) << (CODE + step % FOLDS);
            }
        }
        for (word, cells) in words.iter_mut().zip(made.as_chunks::<4>().0) {
            *word = cells.iter().rev().fold(0, |word, &cell| word << 16 | u64::from(cell));
        }
        resources.progress.advance(1);
        Error::unless_cancelled(resources.progress)
    })?;

    let mut sets = vec![0; links.symmetries.len() * FOLDS];
    for ((at, by), (step, perm)) in
        links.symmetries.iter().enumerate().cartesian_product(problem.steps.iter().enumerate())
    {
        let image = perm.conjugate(&by.inverse());
        let image = problem
            .steps
            .iter()
            .position(|other| *other == image)
            .expect("symmetries keep the steps");
        sets[at * FOLDS + image % FOLDS] |= 1 << step;
    }
    Ok((wide, Guide(sets)))
}
