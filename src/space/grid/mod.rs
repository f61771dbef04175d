//! A perfect numbering of a space: rows, times columns.
//!
//! A state is a member of the row group followed by the least state of its row. A step takes all
//! states of one row to one other row, and shuffles their columns. Rows are reduced by symmetry, so
//! the shuffle starts with the symmetry that brings the new row to the stored one of its class.

mod columns;
mod layout;
mod link;
mod linker;
mod rows;
mod sieve;
mod views;

pub(crate) use columns::COLUMNS;
pub(crate) use layout::Layout;
pub(crate) use link::{Link, Links};
pub(crate) use linker::Drafting;
pub(crate) use views::symmetric_sets;

use std::ops::Range;

use itertools::Itertools;
use rayon::prelude::*;

use self::columns::{ColumnTable, Columns};
use self::linker::Linker;
use self::rows::Rows;
use super::Space;
use crate::catalogue::Catalogue;
use crate::error::{Error, Result};
use crate::group::Perm;
use crate::progress::Progress;
use crate::simd::{Simd, prefetch};
use crate::table::Table;
use crate::team::{Team, part_of};

/// About how many links a thread drafts at a time, and how many all do before those are adopted.
const TASK: usize = 1 << 9;
const BATCH: usize = 1 << 15;
/// A row's number has 32 bits, and a batch may add some before they are counted.
const MOST_ROWS: usize = u32::MAX as usize - (1 << 24);
/// The low bits of a row's end, which count its keepers.
const KEEPER_BITS: u32 = 16;

pub(crate) struct Grid<'a> {
    linker: Linker<'a>,
    /// Each row's steps and then its keepers, row after row, unless they are drafted at each use.
    links: Vec<Link>,
    /// 0, and then where each row ends in `links`, over its number of keepers.
    ends: Vec<u64>,
    columns: Columns,
    tables: Table<u16>,
}

/// What building a grid may use.
#[derive(Clone, Copy)]
pub(crate) struct Building<'a> {
    /// The bytes for the tables, counting `row_bytes` more for each row.
    pub memory: u64,
    pub row_bytes: usize,
    /// Whether the links are stored. They are most of the tables, but are slow to work out anew.
    pub keeps_links: bool,
    /// The ranks share the work, and each ends with the whole grid.
    pub team: &'a dyn Team,
    pub simd: Simd,
    pub progress: &'a dyn Progress,
}

/// Where a link sends each column: through the first table if there is one, and then the second.
pub(crate) type ColumnMap<'a> = (Option<&'a ColumnTable>, &'a ColumnTable);

impl<'a> Grid<'a> {
    pub fn new(
        space: &'a Space,
        layout: &Layout,
        symmetries: &'a [Perm],
        building: Building,
    ) -> Result<Self> {
        let rows = Rows::new(space, &layout.colours, &layout.group, symmetries);
        let mut linker = Linker::new(rows, (1.1 * layout.rows) as usize + 1, building.simd)?;
        let (mut links, mut ends, mut done) = (Vec::new(), vec![0], 0);
        building.progress.stage("move tables", layout.rows as u64);
        while done < linker.states.len() {
            let batch =
                done..linker.states.len().min(done + BATCH.div_ceil(space.steps.len().max(1)));
            for words in draft(&linker, batch.clone(), building.team) {
                let mut words = &words[..];
                while !words.is_empty() {
                    let keepers = linker.adopt(&mut words, &mut links)?;
                    match building.keeps_links {
                        true => ends.push((links.len() << KEEPER_BITS | keepers) as u64),
                        false => links.clear(),
                    }
                }
            }
            let (rows, shuffles) = (linker.states.len(), linker.shuffles.len());
            let size = Size { rows, links: links.len(), tables: shuffles + symmetries.len() };
            let bytes = size.bytes(space, layout.columns) + (rows * building.row_bytes) as f64;
            if bytes > building.memory as f64
                || rows > MOST_ROWS
                || shuffles > linker.code.no_shuffle()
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
        let columns = Columns::new(&linker.rows, layout.columns)?;
        let backs = (0..linker.shuffles.len()).map(|it| linker.rows.whole(linker.shuffles.get(it)));
        let tables = columns.tables(&linker.rows, &backs.collect_vec())?;
        Ok(Self { linker, links, ends, columns, tables })
    }

    /// About what its tables take.
    pub fn bytes(&self) -> f64 {
        let tables = (self.tables.len() - COLUMNS) / self.columns();
        Size { rows: self.rows(), links: self.links.len(), tables }
            .bytes(self.linker.rows.space, self.columns())
    }

    #[inline(always)]
    pub fn rows(&self) -> usize {
        self.linker.states.len()
    }

    #[inline(always)]
    pub fn columns(&self) -> usize {
        self.columns.count()
    }

    /// A row's links, if they are stored.
    #[inline(always)]
    pub fn stored_links(&self, row: usize) -> Option<Links<'_>> {
        let (start, end) = (*self.ends.get(row)? as usize, *self.ends.get(row + 1)? as usize);
        let links = &self.links[start >> KEEPER_BITS..end >> KEEPER_BITS];
        Some(Links::new(links, end % (1 << KEEPER_BITS)))
    }

    /// Starts to fetch a row's links, and where those are of the row so much further on.
    #[inline(always)]
    pub fn expect_links(&self, row: usize, further: usize) {
        prefetch(self.ends.as_ptr().wrapping_add(row + further));
        let steps = self.stored_links(row).map_or(&[][..], |links| links.steps);
        steps.iter().step_by(8).chain(steps.last()).for_each(|link| prefetch(link));
    }

    /// A row's links, which are worked out in `room` unless they are stored.
    #[inline(always)]
    pub fn links<'r>(&'r self, row: usize, room: &'r mut Drafting) -> Links<'r> {
        self.stored_links(row).unwrap_or_else(|| {
            room.words.clear();
            self.linker.draft(row, room);
            Links::new(bytemuck::cast_slice(&room.words[1..]), room.words[0] as u32 as usize)
        })
    }

    /// The cost of a link that is a step.
    #[inline(always)]
    pub fn cost(&self, link: Link) -> u64 {
        self.linker.costs[self.linker.code.cost(link)]
    }

    #[inline(always)]
    pub fn map(&self, link: Link) -> ColumnMap<'_> {
        let table = |number: usize| {
            self.tables[number * self.columns()..].first_chunk().expect("the tables are padded")
        };
        let (symmetry, shuffle) = (self.linker.code.symmetry(link), self.linker.code.shuffle(link));
        (
            (symmetry > 0).then(|| table(symmetry)),
            table(self.linker.rows.symmetries.len() + shuffle),
        )
    }

    /// The tables of those of a row's keepers that only merge. They join states in one class.
    pub fn merges(&self, keepers: &[Link]) -> impl Iterator<Item = &ColumnTable> {
        keepers.iter().map(|&link| self.map(link)).filter(|it| it.0.is_none()).map(|it| it.1)
    }

    /// How many classes of states one class in a row stands for, over all rows of its own class.
    pub fn weight(&self, keepers: &[Link]) -> u64 {
        let symmetries = self.linker.rows.symmetries.len();
        (symmetries * (self.merges(keepers).count() + 1) / (keepers.len() + 1)) as u64
    }

    /// The row and column of a state, or of a mirror image of it.
    pub fn locate(&self, state: &Perm) -> (usize, usize) {
        let (row, back) = self.linker.locate(state);
        (row, self.columns.find(&self.linker.rows, &back))
    }

    pub fn state(&self, row: usize, column: usize) -> Perm {
        self.columns.member(column).then(&self.linker.state(row))
    }
}

/// The drafts of some rows, in order. Every thread of every rank makes a part.
fn draft(linker: &Linker, rows: Range<usize>, team: &dyn Team) -> Vec<Vec<u64>> {
    let own = part_of(rows, team.rank(), team.size());
    let tasks = (own.len() * linker.rows.space.steps.len()).div_ceil(TASK).max(1);
    let task = |task| {
        let mut room = Drafting::default();
        part_of(own.clone(), task, tasks).for_each(|row| linker.draft(row, &mut room));
        room.words
    };
    let drafts: Vec<Vec<u64>> = (0..tasks).into_par_iter().map(task).collect();
    if team.size() == 1 { drafts } else { team.exchange(vec![drafts.concat(); team.size()]) }
}

/// What a grid's memory depends on.
struct Size<T> {
    rows: T,
    links: T,
    /// Tables of columns.
    tables: T,
}

impl<T: num_traits::AsPrimitive<f64>> Size<T> {
    fn bytes(&self, space: &Space, columns: usize) -> f64 {
        let (entry, columns) = (<Catalogue>::entry_bytes(space.pieces().count()), columns as f64);
        let (perm, ends) = (2 * space.degree() + 32, if self.links.as_() > 0.0 { 8 } else { 0 });
        self.rows.as_() * (entry + ends) as f64
            + self.links.as_() * size_of::<Link>() as f64
            + self.tables.as_() * (2.0 * columns + (entry + 2 * perm) as f64)
            + columns * (entry + perm) as f64
    }
}
