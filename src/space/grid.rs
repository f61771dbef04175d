//! A perfect numbering of a space: rows, times columns.
//!
//! A state is a member of the row group followed by the least state of its row. A step takes all
//! states of one row to one other row, and shuffles their columns. Rows are reduced by symmetry, so
//! the shuffle starts with the symmetry that brings the new row to the stored one of its class.

use indexmap::IndexMap;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::columns::{COLUMNS, ColumnMap, Columns};
use super::row_index::RowIndex;
use super::rows::{Mirroring, Rows};
use super::{Layout, Space};
use crate::error::{Error, Result};
use crate::group::{Perm, Point};
use crate::progress::Progress;
use crate::table::Table;

/// Links whose ends are worked out at a time, in parallel.
const BATCH: usize = 4096;
/// A row's number has 32 bits, and a batch may add some before they are counted.
const MOST_ROWS: usize = u32::MAX as usize - (1 << 24);

pub(crate) struct Grid<'a> {
    rows: Rows<'a>,
    /// The least state of each stored row.
    states: RowIndex,
    /// Each row's steps and then its mirrorings, row after row.
    links: Vec<Link>,
    /// Where each row's steps start in `links`, then its mirrorings, and last where all end.
    starts: Vec<usize>,
    columns: Columns,
    tables: Table<u16>,
}

/// What a step, or a mirroring that keeps a row, does to that row's states.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    pub row: u32,
    pub cost: u32,
    pub map: ColumnMap,
}

/// A link as a worker finds it: its row and its shuffle are either known by number, or new.
struct Found {
    row: std::result::Result<usize, Perm>,
    shuffle: std::result::Result<usize, Perm>,
    symmetry: usize,
    cost: u64,
}

impl<'a> Grid<'a> {
    /// Builds the tables. They may take `memory` bytes, counting `row_bytes` more for each row.
    pub fn new(
        space: &'a Space,
        layout: &Layout,
        symmetries: &'a [Perm],
        (memory, row_bytes): (u64, usize),
        progress: &dyn Progress,
    ) -> Result<Self> {
        let group = Rows::group_of(space, &layout.colours).expect("the layout has found it before");
        let rows = Rows::new(space, &layout.colours, group, symmetries);
        let identity = Perm::identity(space.degree());
        let mut states = RowIndex::with_capacity(space.degree(), (1.1 * layout.rows) as usize)?;
        states.insert(rows.split(&identity, rows.least(&identity)[0]).1.images())?;
        let mut members = IndexMap::<Vec<Point>, Perm, FxBuildHasher>::default();
        let (mut links, mut starts) = (Vec::new(), vec![0]);
        progress.stage("move tables", layout.rows as u64);
        while starts.len() / 2 < states.len() {
            let first = starts.len() / 2;
            let batch = first..states.len().min(first + BATCH.div_ceil(space.steps.len().max(1)));
            let split = |state: &Perm, by: Mirroring, cost| {
                let (member, row) = rows.split(state, by);
                states.expect(&row);
                let shuffle = members.get_index_of(&rows.shuffle_key(&member)).ok_or(member);
                Found { row: Err(row), shuffle, symmetry: by.symmetry, cost }
            };
            let links_from = |row: usize| {
                let state = &states.state(row);
                let steps = space.steps.iter().filter(|step| step.case.guard.allows(state));
                let steps = steps.map(|step| {
                    let next = state.then(&step.case.perm);
                    split(&next, rows.least(&next)[0], step.cost)
                });
                let keepers = rows.least(state).into_iter().skip(1).map(|by| split(state, by, 0));
                let mut links = [steps.collect_vec(), keepers.collect()];
                for link in links.iter_mut().flatten() {
                    if let Some(row) = link.row.as_ref().err().and_then(|state| states.find(state))
                    {
                        link.row = Ok(row);
                    }
                }
                links
            };
            let found: Vec<[Vec<Found>; 2]> =
                batch.clone().into_par_iter().map(links_from).collect();
            for found in found.into_iter().flatten() {
                for Found { row, shuffle, symmetry, cost } in found {
                    let row = row.or_else(|state| states.insert(state.images()))? as u32;
                    let shuffle = shuffle.unwrap_or_else(|member| {
                        members.insert_full(rows.shuffle_key(&member), member).0
                    });
                    let map = ColumnMap { symmetry: symmetry as u16, shuffle: shuffle as u32 };
                    links.push(Link { row, cost: cost as u32, map });
                }
                starts.push(links.len());
            }
            let size = Size {
                rows: states.len(),
                links: links.len(),
                shuffles: members.len() + rows.symmetries.len(),
            };
            let bytes = size.bytes(space, layout.columns) + (states.len() * row_bytes) as f64;
            if bytes > memory as f64 || states.len() > MOST_ROWS {
                return Err(Error::too_large(
                    "the whole census needs about",
                    bytes * (layout.rows / batch.end as f64).max(1.1),
                    memory,
                ));
            }
            progress.advance(batch.len() as u64);
            Error::unless_cancelled(progress)?;
        }
        let columns = Columns::new(&rows, layout.columns);
        let tables = columns.tables(&rows, &members.into_values().collect_vec())?;
        Ok(Self { rows, states, links, starts, columns, tables })
    }

    /// About what its tables take.
    pub fn bytes(&self) -> f64 {
        let shuffles = (self.tables.len() - COLUMNS) / self.columns();
        Size { rows: self.rows(), links: self.links.len(), shuffles }
            .bytes(self.rows.space, self.columns())
    }

    pub fn rows(&self) -> usize {
        self.states.len()
    }

    pub fn columns(&self) -> usize {
        self.columns.count()
    }

    /// Where each step that a row allows leads.
    pub fn steps(&self, row: usize) -> &[Link] {
        &self.links[self.starts[2 * row]..self.starts[2 * row + 1]]
    }

    /// The mirrorings that keep a row, except the identity.
    pub fn keepers(&self, row: usize) -> &[Link] {
        &self.links[self.starts[2 * row + 1]..self.starts[2 * row + 2]]
    }

    /// How many classes of states one class in a row stands for, over all rows of its own class.
    pub fn weight(&self, row: usize) -> u64 {
        let keepers = self.keepers(row);
        let merges = keepers.iter().filter(|link| link.map.is_direct()).count();
        (self.rows.symmetries.len() * (merges + 1) / (keepers.len() + 1)) as u64
    }

    /// The two tables that a column goes through, in order.
    #[inline]
    pub fn tables(&self, map: ColumnMap) -> [&[u16; COLUMNS]; 2] {
        [map.symmetry as usize, self.rows.symmetries.len() + map.shuffle as usize].map(|table| {
            self.tables[table * self.columns()..].first_chunk().expect("the tables are padded")
        })
    }

    /// The row and column of a state, or of a mirror image of it.
    pub fn locate(&self, state: &Perm) -> (usize, usize) {
        let (member, row) = self.rows.split(state, self.rows.least(state)[0]);
        let row = self.states.find(&row).expect("every reachable state has a row");
        (row, self.columns.find(&self.rows, &member))
    }

    pub fn state(&self, row: usize, column: usize) -> Perm {
        self.columns.member(column).then(&self.states.state(row))
    }
}

/// What a grid's memory depends on.
pub(super) struct Size<T> {
    pub rows: T,
    pub links: T,
    pub shuffles: T,
}

impl<T: num_traits::AsPrimitive<f64>> Size<T> {
    pub fn bytes(&self, space: &Space, columns: usize) -> f64 {
        let (perm, columns) = ((2 * space.degree() + 32) as f64, columns as f64);
        self.rows.as_() * (RowIndex::row_bytes(space.degree()) + 16) as f64
            + self.links.as_() * size_of::<Link>() as f64
            + self.shuffles.as_() * 2.0 * (columns + perm)
            + columns * 2.0 * perm
    }
}
