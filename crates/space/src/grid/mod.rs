//! The grid: a perfect numbering of a space by a sym-coordinate and a raw coordinate (Kociemba).
//!
//! The values of the sym-coordinate are the *rows*, and those of the raw one the *columns*. A state
//! is a member of the row group followed by the least state of its row. A step takes all states of
//! one row to one other row, and permutes their columns. Rows are reduced by symmetry, so that
//! permutation starts with the symmetry that brings the new row to its class's representative.

mod columns;
mod layout;
mod move_builder;
mod prefixes;
mod rows;
mod sym_move;
mod views;

pub use columns::COLUMNS;
pub use layout::Layout;
pub use move_builder::MoveScratch;
pub use sym_move::{SymMove, SymMoves};
pub use views::symmetric_sets;

use std::ops::Range;

use itertools::Itertools;
use puzzlec_base::{Error, Progress, Result};
use puzzlec_group::Perm;
use rayon::prelude::*;

use self::columns::{ColumnTable, RawCoordinate};
use self::move_builder::MoveTableBuilder;
use self::rows::SymCoordinate;
use super::Space;
use crate::communicator::{Communicator, part_of};
use crate::interner::Interner;
use crate::simd::{Simd, prefetch};
use crate::table::Table;

/// About how many sym-moves a thread drafts at a time, and how many all do before those are
/// adopted.
const TASK: usize = 1 << 9;
const BATCH: usize = 1 << 15;
/// A row's number has 32 bits, and a batch may add some before they are counted.
const MOST_ROWS: usize = u32::MAX as usize - (1 << 24);
/// The low bits of a row's end, which count its self-symmetries.
const SELF_SYMMETRY_BITS: u32 = 16;

pub struct SymRawIndex<'a> {
    builder: MoveTableBuilder<'a>,
    /// Each row's steps and then its self-symmetries, row after row, unless they are drafted at
    /// each use.
    sym_moves: Vec<SymMove>,
    /// 0, and then where each row ends in `sym_moves`, over its number of self-symmetries.
    ends: Vec<u64>,
    columns: RawCoordinate,
    tables: Table<u16>,
}

/// The resources and options for building a grid.
#[derive(Clone, Copy)]
pub struct Building<'a> {
    /// The bytes for the tables, counting `row_bytes` more for each row.
    pub memory: u64,
    pub row_bytes: usize,
    /// Whether the sym-moves are stored. They are most of the tables, but are slow to work out
    /// anew.
    pub keeps_sym_moves: bool,
    /// The ranks share the work, and each ends with the whole grid.
    pub communicator: &'a dyn Communicator,
    pub simd: Simd,
    pub progress: &'a dyn Progress,
}

/// A sym-move's permutation of the columns: its symmetry's table if it has one, and then its
/// element's.
pub type ColumnMap<'a> = (Option<&'a ColumnTable>, &'a ColumnTable);

impl<'a> SymRawIndex<'a> {
    pub fn new(
        space: &'a Space,
        layout: &Layout,
        symmetries: &'a [Perm],
        building: Building,
    ) -> Result<Self> {
        let rows = SymCoordinate::new(space, &layout.colours, &layout.group, symmetries);
        let mut builder =
            MoveTableBuilder::new(rows, (1.1 * layout.rows) as usize + 1, building.simd)?;
        let (mut sym_moves, mut ends, mut done) = (Vec::new(), vec![0], 0);
        building.progress.stage("move tables", layout.rows as u64);
        while done < builder.states.len() {
            let batch =
                done..builder.states.len().min(done + BATCH.div_ceil(space.steps.len().max(1)));
            for words in draft(&builder, batch.clone(), building.communicator) {
                let mut words = &words[..];
                while !words.is_empty() {
                    let self_symmetries = builder.adopt(&mut words, &mut sym_moves)?;
                    debug_assert!(self_symmetries < 1 << SELF_SYMMETRY_BITS);
                    match building.keeps_sym_moves {
                        true => ends
                            .push((sym_moves.len() << SELF_SYMMETRY_BITS | self_symmetries) as u64),
                        false => sym_moves.clear(),
                    }
                }
            }
            let (rows, elements) = (builder.states.len(), builder.elements.len());
            let size =
                Size { rows, sym_moves: sym_moves.len(), tables: elements + symmetries.len() };
            let bytes = size.bytes(space, layout.columns) + (rows * building.row_bytes) as f64;
            if bytes > building.memory as f64
                || rows > MOST_ROWS
                || elements > builder.code.no_element()
            {
                let need = bytes * (layout.rows / batch.end as f64).max(1.1);
                return Err(Error::too_large(
                    "the whole census needs about",
                    need,
                    building.memory,
                ));
            }
            building.progress.advance(batch.len() as u64);
            Error::unless_cancelled(building.progress)?;
            done = batch.end;
        }
        let columns = RawCoordinate::new(&builder.rows, layout.columns)?;
        let backs =
            (0..builder.elements.len()).map(|it| builder.rows.whole(builder.elements.get(it)));
        let tables = columns.tables(&builder.rows, &backs.collect_vec())?;
        Ok(Self { builder, sym_moves, ends, columns, tables })
    }

    /// An estimate of the bytes of its tables.
    pub fn bytes(&self) -> f64 {
        let tables = (self.tables.len() - COLUMNS) / self.columns();
        Size { rows: self.rows(), sym_moves: self.sym_moves.len(), tables }
            .bytes(self.builder.rows.space, self.columns())
    }

    #[inline(always)]
    pub fn rows(&self) -> usize {
        self.builder.states.len()
    }

    #[inline(always)]
    pub fn columns(&self) -> usize {
        self.columns.count()
    }

    /// A row's sym-moves, if they are stored.
    #[inline(always)]
    pub fn stored_sym_moves(&self, row: usize) -> Option<SymMoves<'_>> {
        let (start, end) = (*self.ends.get(row)? as usize, *self.ends.get(row + 1)? as usize);
        let sym_moves = &self.sym_moves[start >> SELF_SYMMETRY_BITS..end >> SELF_SYMMETRY_BITS];
        Some(SymMoves::new(sym_moves, end % (1 << SELF_SYMMETRY_BITS)))
    }

    /// Prefetches the sym-moves of `row`, and the offset of those of `row + further`.
    #[inline(always)]
    pub fn prefetch_sym_moves(&self, row: usize, further: usize) {
        prefetch(self.ends.as_ptr().wrapping_add(row + further));
        let steps = self.stored_sym_moves(row).map_or(&[][..], |sym_moves| sym_moves.steps);
        steps.iter().step_by(8).chain(steps.last()).for_each(|sym_move| prefetch(sym_move));
    }

    /// A row's sym-moves, which are worked out in `scratch` unless they are stored.
    #[inline(always)]
    pub fn sym_moves<'r>(&'r self, row: usize, scratch: &'r mut MoveScratch) -> SymMoves<'r> {
        self.stored_sym_moves(row).unwrap_or_else(|| {
            scratch.words.clear();
            self.builder.draft(row, scratch);
            SymMoves::new(
                bytemuck::cast_slice(&scratch.words[1..]),
                scratch.words[0] as u32 as usize,
            )
        })
    }

    /// The cost of a sym-move that is a step.
    #[inline(always)]
    pub fn cost(&self, sym_move: SymMove) -> u64 {
        self.builder.costs[self.builder.code.cost(sym_move)]
    }

    #[inline(always)]
    pub fn map(&self, sym_move: SymMove) -> ColumnMap<'_> {
        let table = |number: usize| {
            self.tables[number * self.columns()..].first_chunk().expect("the tables are padded")
        };
        let (symmetry, element) =
            (self.builder.code.symmetry(sym_move), self.builder.code.element(sym_move));
        (
            (symmetry > 0).then(|| table(symmetry)),
            table(self.builder.rows.symmetries.len() + element),
        )
    }

    /// The column tables of those `self_symmetries` that only merge. They join states in one class.
    pub fn merges(&self, self_symmetries: &[SymMove]) -> impl Iterator<Item = &ColumnTable> {
        self_symmetries.iter().map(|&it| self.map(it)).filter(|it| it.0.is_none()).map(|it| it.1)
    }

    /// How many classes of states one class in a row stands for, over all rows of its own class.
    pub fn weight(&self, self_symmetries: &[SymMove]) -> u64 {
        let symmetries = self.builder.rows.symmetries.len();
        (symmetries * (self.merges(self_symmetries).count() + 1) / (self_symmetries.len() + 1))
            as u64
    }

    /// The row and column of a state, or of a conjugate of it.
    pub fn locate(&self, state: &Perm) -> (usize, usize) {
        let (row, back) = self.builder.locate(state);
        (row, self.columns.find(&self.builder.rows, &back))
    }

    pub fn state(&self, row: usize, column: usize) -> Perm {
        debug_assert!(row < self.rows() && column < self.columns());
        self.columns.member(column).then(&self.builder.state(row))
    }
}

/// The drafts of some rows, in order. Every thread of every rank makes a part.
fn draft(
    builder: &MoveTableBuilder,
    rows: Range<usize>,
    communicator: &dyn Communicator,
) -> Vec<Vec<u64>> {
    let own = part_of(rows, communicator.rank(), communicator.size());
    let tasks = (own.len() * builder.rows.space.steps.len()).div_ceil(TASK).max(1);
    let task = |task| {
        let mut scratch = MoveScratch::default();
        part_of(own.clone(), task, tasks).for_each(|row| builder.draft(row, &mut scratch));
        scratch.words
    };
    let drafts: Vec<Vec<u64>> = (0..tasks).into_par_iter().map(task).collect();
    if communicator.size() == 1 {
        drafts
    } else {
        communicator.exchange(vec![drafts.concat(); communicator.size()])
    }
}

/// The counts on which a grid's memory depends.
struct Size<T> {
    rows: T,
    sym_moves: T,
    /// Tables of columns.
    tables: T,
}

impl<T: num_traits::AsPrimitive<f64>> Size<T> {
    fn bytes(&self, space: &Space, columns: usize) -> f64 {
        let (entry, columns) = (<Interner>::entry_bytes(space.pieces().count()), columns as f64);
        let (perm, ends) =
            (2 * space.degree() + 32, if self.sym_moves.as_() > 0.0 { 8 } else { 0 });
        self.rows.as_() * (entry + ends) as f64
            + self.sym_moves.as_() * size_of::<SymMove>() as f64
            + self.tables.as_() * (2.0 * columns + (entry + 2 * perm) as f64)
            + columns * (entry + perm) as f64
    }
}
