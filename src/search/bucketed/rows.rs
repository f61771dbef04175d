//! Buckets of a grid's rows.
//!
//! A bucket holds every so-manieth row, so that each has its share of every level. A stored row is
//! a word with its number and its count, and then a list of its columns or, if that is shorter, a bit
//! for each. The new level's buckets are held with one bit a state, a *block* of them at a time.
//!
//! Each row that streams past follows its links into the block. Where the row there has fewer
//! unseen states than this one has states, those look back along their own links instead.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};

use itertools::Itertools;

use super::depot::{Depot, Post, Result, Share, Worker, owned, owner, part_of};
use super::{Buckets, Numbering, Round};
use crate::group::{Perm, Point};
use crate::search::planes::{self, Bits, List};
use crate::search::sweep::counted_columns;
use crate::simd::Simd;
use crate::space::{COLUMNS, Grid, Link, Space};
use crate::store::Parcel;
use crate::store::fingerprint;
use crate::table::Table;

/// About the most bytes in a bucket, and the fewest rows.
const BUCKET_BYTES: usize = 1 << 20;
const BUCKET_ROWS: usize = 8;
/// A small grid has no more than `2^ENOUGH_BITS` buckets, since each costs some system calls.
const ENOUGH_BITS: u32 = 6;

pub(crate) struct Rows<'a> {
    space: &'a Space,
    grid: Grid<'a>,
    bits: u32,
    /// Words in a row's bits.
    words: usize,
    /// How many blocks each rank's buckets make.
    blocks: usize,
}

/// A row of the block.
struct Row<'a> {
    seen: Mutex<&'a mut [u64]>,
    unseen: AtomicU32,
    has_new: AtomicBool,
}

struct Block<'a> {
    buckets: Range<usize>,
    /// The rows of each bucket in turn.
    rows: Vec<Row<'a>>,
    bucket_rows: usize,
}

/// A row as it is stored.
#[derive(Clone, Copy)]
struct Stored<'a> {
    row: usize,
    count: usize,
    /// All its words, the first included.
    whole: &'a [u64],
    is_list: bool,
}

/// One thread's room, and its share of the new set.
struct Bench {
    source: Box<Bits>,
    bits: Box<Bits>,
    list: Box<List>,
    missing: Box<List>,
    bytes: Box<[u8; COLUMNS]>,
    share: Share,
}

impl<'a> Rows<'a> {
    /// What a row of so many columns takes in a block.
    pub fn row_bytes(columns: usize) -> usize {
        8 * planes::words(columns) + size_of::<Row>()
    }

    /// Each of so many `ranks` has `memory` bytes for its block.
    pub fn new(space: &'a Space, grid: Grid<'a>, ranks: usize, memory: u64) -> Self {
        let (rows, row_bytes) = (grid.rows(), Self::row_bytes(grid.columns()));
        let by_size = (rows * row_bytes).div_ceil(BUCKET_BYTES).next_power_of_two().ilog2();
        let bits = (rows / BUCKET_ROWS).max(1).ilog2().min(ENOUGH_BITS).max(by_size);
        let held = (memory as usize / (rows.div_ceil(1 << bits) * row_bytes)).max(1);
        let most = (0..ranks).map(|rank| owned(rank, ranks, bits).len()).max().unwrap_or(1);
        Self {
            space,
            bits,
            words: planes::words(grid.columns()),
            blocks: most.div_ceil(held),
            grid,
        }
    }

    /// For a grid whose rows show `colours`.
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

    #[inline]
    fn find<'b, 'c>(&self, block: &'b Block<'c>, row: usize) -> Option<&'b Row<'c>> {
        let bucket = self.bucket(row);
        let first = |bucket| (bucket - block.buckets.start) * block.bucket_rows;
        block.buckets.contains(&bucket).then(|| &block.rows[first(bucket) + (row >> self.bits)])
    }

    fn is_list(&self, count: usize) -> bool {
        count < 4 * self.words
    }

    fn stored<'w>(&self, mut words: &'w [u64]) -> impl Iterator<Item = Stored<'w>> {
        std::iter::from_fn(move || {
            let (row, count) = (*words.first()? as u32 as usize, (words[0] >> 32) as usize);
            let is_list = self.is_list(count);
            let whole = words.split_off(..=if is_list { count.div_ceil(4) } else { self.words })?;
            Some(Stored { row, count, whole, is_list })
        })
    }

    /// Makes this rank's buckets of one block.
    fn fill(
        &self,
        (round, depot): (&Round, &Depot),
        (index, put): (usize, &(impl Fn(&[u64]) -> Result<Parcel> + Sync)),
        benches: &mut [Worker<Vec<Vec<u64>>, Bench>],
    ) -> Result<()> {
        let ranks = depot.team.size();
        let parts = (0..ranks).map(|it| part_of(owned(it, ranks, self.bits), index, self.blocks));
        let parts = parts.collect_vec();
        let (buckets, simd) = (parts[depot.team.rank()].clone(), depot.resources.simd);
        let bucket_rows = self.grid.rows().div_ceil(1 << self.bits);
        let mut table = Table::zeroed((buckets.len() * bucket_rows * self.words).max(1))?;
        let row = |seen| Row {
            seen: Mutex::new(seen),
            unseen: AtomicU32::new(self.grid.columns() as u32),
            has_new: AtomicBool::new(false),
        };
        let rows = table.chunks_exact_mut(self.words).map(row).collect();
        let block = &Block { buckets: buckets.clone(), rows, bucket_rows };

        let each_known = |bucket, words: &mut Vec<u64>, visit: &dyn Fn(&Row, Stored)| {
            round.known.iter().try_for_each(|set| {
                depot.read(set, bucket, words)?;
                self.stored(words).for_each(|it| {
                    self.find(block, it.row).into_iter().for_each(|row| visit(row, it))
                });
                Ok(())
            })
        };
        depot.each(benches, (buckets.len(), 1), |(words, ..), at| {
            each_known(buckets.start + at, words, &|row, known| {
                known.flip(&mut row.lock());
                row.unseen.fetch_sub(known.count as u32, Relaxed);
            })
        })?;

        if round.sources.is_empty() {
            for (row, column) in self.space.goals.iter().map(|goal| self.grid.locate(goal)) {
                self.find(block, row).inspect(|row| row.mark([column as u16].into_iter()));
            }
        }
        let is_reversible = self.space.is_reversible();
        for &(set, cost) in &round.sources {
            let send = |posts: &mut Vec<_>, words: &[u64], post: Post| match ranks {
                1 => post(0, words),
                _ => self.route(words, (cost, &parts), posts, post),
            };
            depot.stream((set, ranks as u64), benches, send, |bench, words| {
                simd.run(
                    #[inline(always)]
                    |simd| {
                        for source in self.stored(words) {
                            self.follow(simd, bench, block, source, (cost, is_reversible));
                        }
                    },
                );
                Ok(())
            })?;
        }

        depot.each(benches, (buckets.len(), 1), |(words, _, bench), at| {
            let bucket = buckets.start + at;
            let rows = self.rows_of(bucket).zip(&block.rows[at * bucket_rows..]);
            let rows = rows.filter(|(_, row)| row.has_new.load(Relaxed)).collect_vec();
            if rows.is_empty() {
                return Ok(());
            }
            each_known(bucket, words, &|row, known| {
                if row.has_new.load(Relaxed) {
                    known.flip(&mut row.lock());
                }
            })?;
            words.clear();
            simd.run(
                #[inline(always)]
                |_| {
                    for (index, row) in rows {
                        self.store(bench, index, &mut row.lock(), words);
                    }
                },
            );
            bench.share.parcels.push((bucket, put(words)?));
            Ok(())
        })
    }

    /// Posts each row to the ranks whose blocks it has links into.
    fn route(
        &self,
        words: &[u64],
        (cost, blocks): (u64, &[Range<usize>]),
        posts: &mut Vec<Vec<u64>>,
        post: Post,
    ) -> Result<()> {
        posts.resize_with(blocks.len(), Vec::new);
        let mut last_sent = vec![usize::MAX; blocks.len()];
        for source in self.stored(words) {
            for link in self.links(source.row, cost) {
                let bucket = self.bucket(link.row as usize);
                let rank = owner(bucket, blocks.len(), self.bits);
                if blocks[rank].contains(&bucket) && last_sent[rank] != source.row {
                    last_sent[rank] = source.row;
                    posts[rank].extend_from_slice(source.whole);
                }
            }
        }
        let mut posts = posts.iter_mut().enumerate().filter(|(_, words)| !words.is_empty());
        posts.try_for_each(|(rank, words)| post(rank, words).map(|()| words.clear()))
    }

    #[inline(always)]
    fn links(&self, row: usize, cost: u64) -> impl Iterator<Item = &Link> {
        self.grid.steps(row).iter().filter(move |link| u64::from(link.cost) == cost)
    }

    /// Marks what the steps of one cost reach in the block, from one row's states.
    #[inline(always)]
    fn follow(
        &self,
        simd: Simd,
        bench: &mut Bench,
        block: &Block,
        source: Stored,
        (cost, is_reversible): (u64, bool),
    ) {
        let Bench { source: source_bits, bits, list, missing, bytes, .. } = bench;
        let (mut is_listed, mut is_copied) = (false, false);
        for link in self.links(source.row, cost) {
            let Some(row) = self.find(block, link.row as usize) else { continue };
            let unseen = row.unseen.load(Relaxed) as usize;
            let [mirror, shuffle] = self.grid.tables(link.map);
            if unseen == 0 {
            } else if source.is_list {
                row.mark(source.list().iter().map(|&c| shuffle[mirror[c as usize] as usize]));
            } else if is_reversible && 2 * unseen < source.count {
                if !std::mem::replace(&mut is_copied, true) {
                    source_bits[..self.words].copy_from_slice(&source.whole[1..]);
                }
                let mut seen = row.lock();
                self.complement(&seen, &mut bits[..]);
                let mut missing = planes::list(&bits[..self.words], missing);
                for back in
                    self.links(link.row as usize, cost).filter(|it| it.row as usize == source.row)
                {
                    let [mirror, shuffle] = self.grid.tables(back.map);
                    missing = planes::keep_misses(
                        missing,
                        |c| shuffle[mirror[c as usize] as usize],
                        source_bits,
                    );
                }
                planes::scatter(simd, missing.iter().copied(), (bits, self.words), bytes);
                self.complement(&bits[..], &mut seen);
                row.found(row.unseen.load(Relaxed) as usize - missing.len());
            } else {
                if !std::mem::replace(&mut is_listed, true) {
                    planes::list(&source.whole[1..], list);
                }
                let columns = list[..source.count].iter();
                if link.map.is_direct() {
                    planes::scatter(
                        simd,
                        columns.map(|&c| shuffle[c as usize]),
                        (bits, self.words),
                        bytes,
                    );
                } else {
                    let images = columns.map(|&c| shuffle[mirror[c as usize] as usize]);
                    planes::scatter(simd, images, (bits, self.words), bytes);
                }
                let mut seen = row.lock();
                planes::mark(&mut seen, 1, &mut bits[..self.words]);
                row.found(planes::count(bits[..self.words].iter().copied()) as usize);
            }
        }
    }

    /// Sets in `others` the columns that are not in `bits`.
    #[inline(always)]
    fn complement(&self, bits: &[u64], others: &mut [u64]) {
        let (whole, spare) = (self.grid.columns() / 64, self.grid.columns() % 64);
        let others = &mut others[..self.words];
        others.iter_mut().zip(bits).for_each(|(other, word)| *other = !word);
        others[whole..]
            .iter_mut()
            .zip([(1 << spare) - 1, 0, 0, 0])
            .for_each(|(word, keep)| *word &= keep);
    }

    /// Adds the mirror images to a row's new states, counts them, and appends the row to `words`.
    #[inline(always)]
    fn store(&self, bench: &mut Bench, row: usize, new: &mut [u64], words: &mut Vec<u64>) {
        if !self.grid.keepers(row).is_empty() {
            let columns = planes::list(new, &mut bench.list);
            for link in self.grid.keepers(row) {
                let [mirror, shuffle] = self.grid.tables(link.map);
                for image in columns.iter().map(|&c| shuffle[mirror[c as usize] as usize]) {
                    new[image as usize / 64] |= 1 << (image % 64);
                }
            }
        }
        let count = planes::count(new.iter().copied());
        let counted = counted_columns(&self.grid, row);
        let counted =
            counted.map_or(count, |it| planes::count(new.iter().zip(&it).map(|(a, b)| a & b)));
        bench.share.classes += u128::from(counted * self.grid.weight(row));
        words.push(row as u64 | count << 32);
        if self.is_list(count as usize) {
            let (columns, start) = (planes::list(new, &mut bench.list), words.len());
            words.resize(start + columns.len().div_ceil(4), 0);
            bytemuck::cast_slice_mut(&mut words[start..])[..columns.len()].copy_from_slice(columns);
        } else {
            words.extend_from_slice(new);
        }
    }
}

impl<'a> Row<'a> {
    fn lock(&self) -> MutexGuard<'_, &'a mut [u64]> {
        self.seen.lock().expect("no thread panics while it holds a row")
    }

    #[inline(always)]
    fn mark(&self, columns: impl Iterator<Item = u16>) {
        let (mut seen, mut new) = (self.lock(), 0);
        for column in columns {
            let word = &mut seen[column as usize / 64];
            new += !*word >> (column % 64) & 1;
            *word |= 1 << (column % 64);
        }
        self.found(new as usize);
    }

    /// The lock is held, so nothing else writes these.
    #[inline(always)]
    fn found(&self, new: usize) {
        if new > 0 {
            self.unseen.store(self.unseen.load(Relaxed) - new as u32, Relaxed);
            self.has_new.store(true, Relaxed);
        }
    }
}

impl<'a> Stored<'a> {
    fn list(&self) -> &'a [u16] {
        &bytemuck::cast_slice(&self.whole[1..])[..self.count]
    }

    fn has(&self, column: usize) -> bool {
        match self.is_list {
            true => self.list().contains(&(column as u16)),
            false => self.whole[1 + column / 64] >> (column % 64) & 1 == 1,
        }
    }

    /// Levels share no state, so this both adds one to a row and takes it out again.
    fn flip(&self, bits: &mut [u64]) {
        match self.is_list {
            true => self.list().iter().for_each(|&c| bits[c as usize / 64] ^= 1 << (c % 64)),
            false => bits.iter_mut().zip(&self.whole[1..]).for_each(|(bits, word)| *bits ^= word),
        }
    }
}

impl Buckets for Rows<'_> {
    fn reach(&self, round: &Round, depot: &Depot) -> Result<Share> {
        let bench = |_| Bench {
            source: bytemuck::zeroed_box(),
            bits: bytemuck::zeroed_box(),
            list: bytemuck::zeroed_box(),
            missing: bytemuck::zeroed_box(),
            bytes: bytemuck::zeroed_box(),
            share: Share::default(),
        };
        let each = self.next_bytes(u64::MAX) as usize >> self.bits;
        let workers = 0..depot.resources.workers(2 * each + 4 * self.grid.columns());
        let mut benches = workers.map(|it| (Vec::new(), Vec::new(), bench(it))).collect_vec();
        let steps = 2 * depot.own(self.bits).len() + self.blocks * depot.stream_steps(round);
        depot.resources.progress.stage(&round.stage, steps as u64);

        let pile = depot.pile(&round.name)?;
        let put = |words: &[u64]| depot.written(pile.put(words));
        (0..self.blocks)
            .try_for_each(|block| self.fill((round, depot), (block, &put), &mut benches))?;
        depot.written(pile.finish())?;
        Ok(Share::sum(self.bits, benches.into_iter().map(|(.., bench)| bench.share)))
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
