//! Building the move table of a sym-coordinate, and numbering the rows and elements that it names.
//!
//! Any thread or rank may *draft* a row: its sym-moves as words, with whatever has no number yet
//! written out after its sym-move. Drafts are then *adopted* in the order of their rows, so the
//! numbers are those of a plain breadth-first search, however the work was shared. Work folders
//! rely on that.
//!
//! A row is looked up by its pattern, so its least state is sought only when it is new.

use itertools::Itertools;
use puzzlec_base::Result;
use puzzlec_group::{Perm, Point};

use super::prefixes::{PrefixScratch, Prefixes};
use super::rows::{Conjugation, SymCoordinate};
use super::sym_move::{Code, SymMove};
use crate::interner::Interner;
use crate::simd::{Simd, prefetch};
use crate::table::append_packed;

const NO_ROW: u32 = u32::MAX;

pub(super) struct MoveTableBuilder<'a> {
    pub rows: SymCoordinate<'a>,
    prefixes: Option<Prefixes>,
    simd: Simd,
    pub code: Code,
    /// The costs that steps have, ascending.
    pub costs: Vec<u64>,
    /// Each step undone, and the number of its cost.
    backs: Vec<(Perm, usize)>,
    /// The first sticker of each piece, and its colour in the view.
    starts: Vec<(usize, Point)>,
    /// The pieces that differ within a row, which are all that matters of an element.
    varying: Vec<usize>,
    /// The starts of each row's least state, under the hash of its pattern.
    pub states: Interner,
    /// The starts of the inverse of each element.
    pub elements: Interner,
}

/// One thread's scratch for drafting rows.
#[derive(Default)]
pub struct MoveScratch {
    least: Vec<Conjugation>,
    colours: Vec<Point>,
    prefix_scratch: PrefixScratch,
    /// For each sym-move: its symmetry, its cost, and the hash of where it leads.
    pending: Vec<(usize, usize, u32)>,
    /// The occupants where each sym-move leads, one after another.
    conjugated: Vec<Point>,
    member: Vec<Point>,
    pub(super) words: Vec<u64>,
}

impl<'a> MoveTableBuilder<'a> {
    /// A builder that knows only the first row, with room for `capacity` rows.
    pub fn new(rows: SymCoordinate<'a>, capacity: usize, simd: Simd) -> Result<Self> {
        let (space, costs) = (rows.space, rows.space.costs());
        let starts = space.pieces().map(|it| (it.start, rows.colours[it.start])).collect_vec();
        let varies =
            |&(start, _): &(usize, Point)| rows.column_places.binary_search(&start).is_ok();
        let backs = space.steps.iter().map(|step| {
            (step.case.perm.inverse(), costs.partition_point(|&cost| cost < step.cost))
        });
        let mut builder = Self {
            prefixes: Prefixes::new(&rows),
            code: Code::new(rows.symmetries.len(), costs.len()),
            backs: backs.collect(),
            varying: starts.iter().positions(varies).collect(),
            states: Interner::with_capacity(starts.len(), capacity)?,
            elements: Interner::with_capacity(starts.len(), capacity.min(1 << 12))?,
            simd,
            costs,
            starts,
            rows,
        };
        let mut scratch = MoveScratch::default();
        let hash = builder.place(&Perm::identity(space.degree()), 0, &mut scratch);
        let first = builder.least_starts(&scratch.conjugated);
        builder.states.push(hash, &first)?;
        Ok(builder)
    }

    /// The least state of a row.
    pub fn state(&self, row: usize) -> Perm {
        self.rows.whole(self.states.get(row))
    }

    /// The row of a state or of its conjugate, and the inverse of a member of the row group that
    /// makes its column.
    pub fn locate(&self, state: &Perm) -> (usize, Perm) {
        let mut scratch = MoveScratch::default();
        let hash = self.simd.run(
            #[inline(always)]
            |_| self.place(&state.inverse(), 0, &mut scratch),
        );
        let row = self.find_row(hash, &scratch.conjugated, &mut scratch.member);
        (row.expect("every reachable state has a row"), self.rows.whole(&scratch.member))
    }

    /// Appends a row's draft to the words of `scratch`: how many sym-moves and self-symmetries it
    /// has, and then these.
    pub fn draft(&self, row: usize, scratch: &mut MoveScratch) {
        self.simd.run(
            #[inline(always)]
            |_| {
                let state = self.state(row);
                let (occupants, mut next) = (state.inverse(), state.clone());
                scratch.pending.clear();
                scratch.conjugated.clear();
                for (step, (back, cost)) in self.rows.space.steps.iter().zip(&self.backs) {
                    if step.case.guard.allows(&state) {
                        next.set_product(back, &occupants);
                        self.place(&next, *cost, scratch);
                    }
                }
                self.find_least(&occupants, scratch);
                for self_symmetry in 1..scratch.least.len() {
                    self.conjugate(&occupants, scratch.least[self_symmetry], 0, scratch);
                }
                scratch
                    .words
                    .push((scratch.pending.len() as u64) << 32 | (scratch.least.len() - 1) as u64);
                self.write_sym_moves(scratch);
            },
        );
    }

    /// Takes the first row's draft off `words`, and appends its sym-moves. Returns how many are
    /// self-symmetries.
    pub fn adopt(&mut self, words: &mut &[u64], sym_moves: &mut Vec<SymMove>) -> Result<usize> {
        let (code, width) = (self.code, self.starts.len());
        let mut take = |count: usize| words.split_off(..count).expect("a draft is whole");
        let heading = take(1)[0];
        for _ in 0..heading >> 32 {
            let mut sym_move: SymMove = bytemuck::cast(take(1)[0]);
            if sym_move.row == NO_ROW {
                let hash = take(1)[0] as u32;
                let state = &bytemuck::cast_slice(take(width.div_ceil(4)))[..width];
                sym_move.row = self.states.insert_by(hash, state)?.0 as u32;
            }
            if code.element(sym_move) == code.no_element() {
                let member = &bytemuck::cast_slice(take(width.div_ceil(4)))[..width];
                let element = self.find_element(member);
                let element = element.or_else(|hash| self.elements.push(hash, member))?;
                sym_move = code.sym_move(
                    sym_move.row,
                    code.symmetry(sym_move),
                    code.cost(sym_move),
                    element,
                );
            }
            sym_moves.push(sym_move);
        }
        Ok(heading as u32 as usize)
    }

    #[inline(always)]
    fn find_least(&self, occupants: &Perm, scratch: &mut MoveScratch) {
        scratch.least.clear();
        let all = &self.rows.conjugations[..];
        match &self.prefixes {
            Some(prefixes) => {
                prefixes.least(occupants, all, &mut scratch.least, &mut scratch.prefix_scratch)
            }
            None => scratch.least.extend_from_slice(all),
        }
        let tied = self.prefixes.as_ref().map_or(0, |prefixes| prefixes.places);
        self.rows.narrow(occupants, tied, &mut scratch.least, &mut scratch.colours);
    }

    /// Begins a sym-move to the stored row of a state's class, and returns its hash.
    #[inline(always)]
    fn place(&self, occupants: &Perm, cost: usize, scratch: &mut MoveScratch) -> u32 {
        self.find_least(occupants, scratch);
        self.conjugate(occupants, scratch.least[0], cost, scratch)
    }

    #[inline(always)]
    fn conjugate(
        &self,
        occupants: &Perm,
        by: Conjugation,
        cost: usize,
        scratch: &mut MoveScratch,
    ) -> u32 {
        let start = scratch.conjugated.len();
        self.rows.conjugate(occupants, by, &mut scratch.conjugated);
        let (conjugated, colours) = (&scratch.conjugated[start..], &self.rows.colours[..]);
        let pattern = self.rows.places.iter().map(|&place| colours[conjugated[place] as usize]);
        let hash = self.states.hash(pattern);
        self.states.prefetch(hash);
        scratch.pending.push((by.symmetry.into(), cost, hash));
        hash
    }

    /// Ends the sym-moves that are begun.
    #[inline(always)]
    fn write_sym_moves(
        &self,
        MoveScratch { pending, conjugated, member, words, .. }: &mut MoveScratch,
    ) {
        for &(.., hash) in pending.iter() {
            self.states.find(hash, |state| {
                prefetch(state.as_ptr());
                true
            });
        }
        let degree = self.rows.colours.len();
        for (index, &(symmetry, cost, hash)) in pending.iter().enumerate() {
            let conjugated = &conjugated[index * degree..][..degree];
            let row = self.find_row(hash, conjugated, member).ok_or_else(|| {
                let state = self.least_starts(conjugated);
                self.divide(conjugated, &state, member);
                state
            });
            let element = self.find_element(member).unwrap_or(self.code.no_element());
            let number = row.as_ref().map_or(NO_ROW, |&row| row as u32);
            words.push(bytemuck::cast(self.code.sym_move(number, symmetry, cost, element)));
            if let Err(state) = row {
                words.push(hash.into());
                append_packed(&state, words);
            }
            if element == self.code.no_element() {
                append_packed(member, words);
            }
        }
    }

    /// The row of the state with these `occupants`. It leaves in `member` what
    /// [`divide`](Self::divide) makes of that row.
    #[inline(always)]
    fn find_row(&self, hash: u32, occupants: &[Point], member: &mut Vec<Point>) -> Option<usize> {
        self.states.find(
            hash,
            #[inline(always)]
            |state| {
                self.divide(occupants, state, member);
                let colours = member.iter().map(|&sticker| self.rows.colours[sticker as usize]);
                colours.zip(&self.starts).all(|(colour, start)| colour == start.1)
            },
        )
    }

    /// Writes the starts of the inverse of what, followed by `state`, gives these occupants.
    #[inline(always)]
    fn divide(&self, occupants: &[Point], state: &[Point], member: &mut Vec<Point>) {
        member.clear();
        member.extend(state.iter().map(|&place| occupants[place as usize]));
    }

    /// The number of the element `member`, or else its hash.
    #[inline(always)]
    fn find_element(&self, member: &[Point]) -> std::result::Result<usize, u32> {
        let hash = self.elements.hash(self.varying.iter().map(|&piece| member[piece]));
        let is_it = |known: &[Point]| self.varying.iter().all(|&it| known[it] == member[it]);
        self.elements.find(hash, is_it).ok_or(hash)
    }

    fn least_starts(&self, occupants: &[Point]) -> Vec<Point> {
        let state = self.rows.least_state(occupants);
        self.starts.iter().map(|&(start, _)| state.images()[start]).collect()
    }
}
