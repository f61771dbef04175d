//! Structured duplicate detection on a grid: buckets of its rows, with one bit for each state.
//!
//! Of `n` buckets, each holds every `n`-th row, so that each has its share of every level. The new
//! level's buckets are held in memory a *block* at a time.
//!
//! Each row that streams past follows its sym-moves into the block. Where the row there has fewer
//! unseen states than this one has states, those look back along their own sym-moves instead.

use std::ops::Range;

use bytemuck::zeroed_box;
use itertools::Itertools;
use puzzlec_group::{Perm, Point};
use puzzlec_space::communicator::part_of;
use puzzlec_space::simd::Simd;
use puzzlec_space::table::Table;
use puzzlec_space::{MoveScratch, Space, SymRawIndex};

use super::bucket_store::{BucketStore, Outbox, Result, Share, Worker, owned, owner};
use super::stored_row::{States, StoredRow};
use super::{Buckets, Numbering, Round};
use crate::column_list::{Bits, ColumnList, count, words};
use crate::planes::{self, Planes, class_columns};
use crate::store::{Extent, fingerprint};

/// About the most bytes in a bucket, and the fewest rows.
const BUCKET_BYTES: usize = 1 << 20;
const BUCKET_ROWS: usize = 8;
/// The bytes that a row counts for in a bucket, besides its bits. These figures are part of a
/// folder's format.
const ROW_EXTRA: usize = 32;
/// A small grid has no more than `2^ENOUGH_BITS` buckets, since each costs some system calls.
const ENOUGH_BITS: u32 = 6;

pub struct Rows<'a> {
    space: &'a Space,
    grid: SymRawIndex<'a>,
    bits: u32,
    /// Words in a row's bits.
    words: usize,
    /// How many blocks each rank's buckets make.
    blocks: usize,
}

struct Block<'a> {
    buckets: Range<usize>,
    /// The rows of each bucket in turn. Their new states are at distance 0.
    planes: Planes<'a>,
    bucket_rows: usize,
}

/// One thread's scratch for sending: the words for each rank.
type Sender = (Vec<Vec<u64>>, MoveScratch);

/// One thread's scratch for receiving, and its share of the new set.
struct Receiver {
    /// The states of the row that streams past, in both forms.
    bits: Box<Bits>,
    list: Box<ColumnList>,
    unseen: Box<ColumnList>,
    scratch: Box<planes::Scratch>,
    sym_scratch: MoveScratch,
    share: Share,
}

impl<'a> Rows<'a> {
    /// The bytes that a row of `columns` takes in a block.
    pub fn row_bytes(columns: usize) -> usize {
        8 * words(columns) + planes::ROW_BYTES
    }

    /// The buckets of `grid`, where each of `ranks` has `memory` bytes for its block.
    pub fn new(space: &'a Space, grid: SymRawIndex<'a>, ranks: usize, memory: u64) -> Self {
        let (rows, row_bytes) = (grid.rows(), Self::row_bytes(grid.columns()));
        let bytes = rows * (8 * words(grid.columns()) + ROW_EXTRA);
        let by_size = bytes.div_ceil(BUCKET_BYTES).next_power_of_two().ilog2();
        let bits = (rows / BUCKET_ROWS).max(1).ilog2().min(ENOUGH_BITS).max(by_size);
        let held = (memory as usize / (rows.div_ceil(1 << bits) * row_bytes)).max(1);
        let most = (0..ranks).map(|rank| owned(rank, ranks, bits).len()).max().unwrap_or(1);
        Self { space, bits, words: words(grid.columns()), blocks: most.div_ceil(held), grid }
    }

    /// The numbering of a grid whose rows show `colours`.
    pub fn numbering(&self, colours: &[Point]) -> Numbering {
        let (rows, columns) = (self.grid.rows(), self.grid.columns());
        let cells = (0..=1024).map(|at| (at * (rows - 1) / 1024, at * 7919 % columns));
        let states = cells.map(|(row, column)| self.space.labels(&self.grid.state(row, column)));
        let check = fingerprint(&(rows, columns, self.bits, states.collect_vec()));
        Numbering::Rows { colours: colours.to_vec(), check }
    }

    /// A row's bucket is its low bits reversed, so that a range of buckets has rows from all over.
    #[inline]
    fn bucket(&self, row: usize) -> usize {
        ((row as u64).reverse_bits() >> 1 >> (63 - self.bits)) as usize
    }

    /// The rows of a bucket, in order.
    fn rows_of(&self, bucket: usize) -> impl Iterator<Item = usize> {
        (self.bucket(bucket)..self.grid.rows()).step_by(1 << self.bits)
    }

    /// A row's number in the block, if it is there.
    #[inline(always)]
    fn find(&self, block: &Block, row: usize) -> Option<usize> {
        let bucket = self.bucket(row).wrapping_sub(block.buckets.start);
        (bucket < block.buckets.len()).then(|| bucket * block.bucket_rows + (row >> self.bits))
    }

    #[inline(always)]
    fn stored<'w>(&self, bucket: &'w [u64]) -> impl Iterator<Item = StoredRow<'w>> + use<'w> {
        StoredRow::all(bucket, self.words)
    }

    /// Makes this rank's buckets of one block.
    fn fill(
        &self,
        round: &Round,
        store: &BucketStore,
        index: usize,
        put: &(impl Fn(&[u64]) -> Result<Extent> + Sync),
        workers: &mut [Worker<Sender, Receiver>],
    ) -> Result<()> {
        let (rank, ranks) = (store.communicator.rank(), store.communicator.size());
        let parts = (0..ranks).map(|it| part_of(owned(it, ranks, self.bits), index, self.blocks));
        let parts = parts.collect_vec();
        let (buckets, simd) = (parts[rank].clone(), store.resources.simd);
        let bucket_rows = self.grid.rows().div_ceil(1 << self.bits);
        let mut table = Table::zeroed((buckets.len() * bucket_rows * self.words).max(1))?;
        let planes = Planes::new(&mut table, self.grid.columns(), 1);
        let block = &Block { buckets: buckets.clone(), planes, bucket_rows };
        let planes = &block.planes;

        let each_known = |bucket, words: &mut Vec<u64>, visit: &dyn Fn(usize, StoredRow)| {
            round.known.iter().try_for_each(|set| {
                store.read(set, bucket, words)?;
                self.stored(words).for_each(|it| {
                    self.find(block, it.row).into_iter().for_each(|row| visit(row, it))
                });
                Ok(())
            })
        };
        store.each(workers, buckets.len(), 1, |(words, ..), at| {
            each_known(buckets.start + at, words, &|row, known| {
                let mut cells = planes.lock(row);
                known.flip(cells.planes);
                planes.note_seen(row, known.count as u32);
            })
        })?;

        if round.sources.is_empty() {
            for (row, column) in self.space.goals.iter().map(|goal| self.grid.locate(goal)) {
                self.find(block, row).inspect(|&row| planes.add_few(&[column as u16], row, 0));
            }
        }
        let is_reversible = self.space.is_reversible();
        for &(set, cost) in &round.sources {
            let send = |sender: &mut Sender, words: &[u64], outbox: Outbox| {
                if ranks > 1 {
                    self.route(words, cost, rank, &parts, sender, outbox)?;
                }
                outbox(rank, words)
            };
            store.stream(set, ranks as u64, workers, send, |receiver, words| {
                simd.run(
                    #[inline(always)]
                    |simd| {
                        for source in self.stored(words) {
                            self.follow(simd, receiver, block, source, cost, is_reversible);
                        }
                    },
                );
                Ok(())
            })?;
        }

        store.each(workers, buckets.len(), 1, |(words, _, receiver), at| {
            let bucket = buckets.start + at;
            let rows = self.rows_of(bucket).zip(at * bucket_rows..);
            let rows = rows.filter(|&(_, held)| planes.may_have(held, 0)).collect_vec();
            if rows.is_empty() {
                return Ok(());
            }
            each_known(bucket, words, &|row, known| {
                if planes.may_have(row, 0) {
                    known.flip(planes.lock(row).planes);
                }
            })?;
            words.clear();
            simd.run(
                #[inline(always)]
                |simd| {
                    for (row, held) in rows {
                        self.store(simd, receiver, planes, row, held, words);
                    }
                },
            );
            receiver.share.extents.push((bucket, put(words)?));
            Ok(())
        })
    }

    /// Sends each row to the other ranks whose blocks it has sym-moves into.
    fn route(
        &self,
        words: &[u64],
        cost: u64,
        own_rank: usize,
        blocks: &[Range<usize>],
        (outboxes, sym_scratch): &mut Sender,
        outbox: Outbox,
    ) -> Result<()> {
        outboxes.resize_with(blocks.len(), Vec::new);
        let mut last_sent = vec![usize::MAX; blocks.len()];
        for source in self.stored(words) {
            last_sent[own_rank] = source.row;
            let steps = self.grid.sym_moves(source.row, sym_scratch).steps.iter();
            for sym_move in steps.filter(|&&sym_move| self.grid.cost(sym_move) == cost) {
                let bucket = self.bucket(sym_move.row());
                let rank = owner(bucket, blocks.len(), self.bits);
                if blocks[rank].contains(&bucket) && last_sent[rank] != source.row {
                    last_sent[rank] = source.row;
                    outboxes[rank].extend_from_slice(source.whole);
                }
            }
        }
        let mut outboxes = outboxes.iter_mut().enumerate().filter(|(_, words)| !words.is_empty());
        outboxes.try_for_each(|(rank, words)| outbox(rank, words).map(|()| words.clear()))
    }

    /// Marks what the steps of one cost reach in the block, from one row's states.
    #[inline(always)]
    fn follow(
        &self,
        simd: Simd,
        Receiver { bits, list, unseen, scratch, sym_scratch, .. }: &mut Receiver,
        block: &Block,
        source: StoredRow,
        cost: u64,
        is_reversible: bool,
    ) {
        let (grid, planes) = (&self.grid, &block.planes);
        // The next row of a bucket is far from this one in the tables.
        grid.prefetch_sym_moves(source.row + (1 << self.bits), 1 << self.bits);
        let steps = grid.sym_moves(source.row, sym_scratch).steps;
        let held = steps.iter().filter_map(|sym_move| self.find(block, sym_move.row()));
        held.for_each(|row| planes.prefetch_row(row));
        let (mut is_listed, mut is_copied) = (false, false);
        for &sym_move in steps {
            let Some(row) = self.find(block, sym_move.row()) else { continue };
            if grid.cost(sym_move) != cost || planes.unseen(row) == 0 {
                continue;
            }
            let looks_back = is_reversible && 3 * planes.unseen(row) < 2 * source.count;
            let backs = if looks_back { grid.stored_sym_moves(sym_move.row()) } else { None };
            let columns = match (source.states, backs) {
                (States::Columns(columns), _) => columns,
                (States::Bits(own), None) => {
                    if !std::mem::replace(&mut is_listed, true) {
                        list.set_to(own);
                    }
                    &list[..]
                }
                (States::Bits(own), Some(backs)) => {
                    if !std::mem::replace(&mut is_copied, true) {
                        bits[..self.words].copy_from_slice(own);
                    }
                    for &back in backs.steps {
                        if back.row() == source.row && grid.cost(back) == cost {
                            planes.list(row, None, unseen, scratch);
                            scratch.keep_hits(simd, unseen, grid.map(back), bits);
                            planes.add(simd, unseen, row, 0, scratch);
                        }
                    }
                    continue;
                }
            };
            planes.add_images(simd, columns, grid.map(sym_move), row, 0, scratch);
        }
    }

    /// Adds the conjugates to a row of only new states, counts them, and appends it to `bucket`.
    #[inline(always)]
    fn store(
        &self,
        simd: Simd,
        Receiver { list, scratch, sym_scratch, share, .. }: &mut Receiver,
        planes: &Planes,
        row: usize,
        held: usize,
        bucket: &mut Vec<u64>,
    ) {
        self.grid.prefetch_sym_moves(row + (1 << self.bits), 1 << self.bits);
        let self_symmetries = self.grid.sym_moves(row, sym_scratch).self_symmetries;
        let maps = self_symmetries.iter().map(|&it| self.grid.map(it));
        planes.add_conjugates(simd, maps, held, 0, list, scratch);
        let cells = planes.lock(held);
        let states = StoredRow::append(row, cells.planes, list, bucket);
        let classes = class_columns(&self.grid, self_symmetries)
            .map_or(states, |it| count(cells.planes.iter().zip(it).map(|(a, b)| a & b)));
        share.classes += u128::from(classes * self.grid.weight(self_symmetries));
    }
}

impl Buckets for Rows<'_> {
    fn reach(&self, round: &Round, store: &BucketStore) -> Result<Share> {
        let receiver = || Receiver {
            bits: zeroed_box(),
            list: zeroed_box(),
            unseen: zeroed_box(),
            scratch: zeroed_box(),
            sym_scratch: MoveScratch::default(),
            share: Share::default(),
        };
        let each = self.next_bytes(u64::MAX) as usize >> self.bits;
        let workers = 0..store.resources.workers(2 * each + 8 * self.grid.columns());
        let mut workers =
            workers.map(|_| (Vec::new(), Sender::default(), receiver())).collect_vec();
        let steps = 2 * store.own(self.bits).len() + self.blocks * store.stream_steps(round);
        store.resources.progress.stage(&round.stage, steps as u64);

        let segment = store.segment(&round.name)?;
        let put = |words: &[u64]| store.written(segment.put(words));
        (0..self.blocks)
            .try_for_each(|block| self.fill(round, store, block, &put, &mut workers))?;
        store.written(segment.finish())?;
        Ok(Share::sum(self.bits, workers.into_iter().map(|(.., receiver)| receiver.share)))
    }

    fn bucket_of(&self, state: &Perm, _: u32) -> usize {
        self.bucket(self.grid.locate(state).0)
    }

    fn contains(&self, bucket: &[u64], state: &Perm) -> bool {
        let (row, column) = self.grid.locate(state);
        self.stored(bucket).any(|stored| stored.row == row && stored.has(column))
    }

    fn states(&self, bucket: &[u64], count: usize) -> Vec<Perm> {
        let cells = self.stored(bucket).flat_map(|stored| {
            (0..self.grid.columns())
                .filter(move |&it| stored.has(it))
                .map(move |it| (stored.row, it))
        });
        cells.take(count).map(|(row, column)| self.grid.state(row, column)).collect()
    }

    fn next_bytes(&self, bytes: u64) -> u64 {
        let whole = 8 * (self.grid.rows() * (1 + self.words)) as u64;
        bytes.saturating_mul(self.space.steps.len() as u64).min(whole)
    }
}
