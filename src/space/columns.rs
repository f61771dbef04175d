//! The columns of a grid, and tables of how they are shuffled.
//!
//! The columns are the states of the goal's row. Every other row is a copy of that one, carried
//! along by the row's least state, so a step shuffles the columns as some member of the row group
//! does. There may be thousands of such members. Only a small stock of them is worked out state by
//! state; the others are products of those, and products of tables are cheap.

use indexmap::IndexSet;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::rows::Rows;
use crate::error::Result;
use crate::group::{Perm, Point};
use crate::table::Table;

/// The most columns. With exactly this many entries, a table needs no check of a `u16` index.
pub(crate) const COLUMNS: usize = 1 << 16;

/// Where a step or a mirroring sends each column: a symmetry, and then a member of the row group.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ColumnMap {
    pub(super) symmetry: u16,
    pub(super) shuffle: u32,
}

impl ColumnMap {
    /// Whether no symmetry is part of it.
    pub fn is_direct(&self) -> bool {
        self.symmetry == 0
    }
}

pub(super) struct Columns {
    /// What each column shows at the places that vary.
    names: IndexSet<Box<[Point]>, FxBuildHasher>,
    /// For each column, which sticker is at each place.
    occupants: Vec<Perm>,
}

impl Columns {
    pub fn new(rows: &Rows, count: usize) -> Self {
        let mut columns = Self { names: IndexSet::default(), occupants: Vec::with_capacity(count) };
        let identity = Perm::identity(rows.space.degree());
        let backs = rows.group.generators().map(Perm::inverse).collect_vec();
        let mut name = Vec::new();
        let mut visit = |columns: &mut Self, back: &Perm, occupants: &Perm| {
            write_name(rows, back, occupants, &identity, &mut name);
            if !columns.names.contains(&name[..]) {
                columns.names.insert(name[..].into());
                columns.occupants.push(back.then(occupants));
            }
        };
        visit(&mut columns, &identity, &identity);
        let mut next = 0;
        while columns.occupants.len() < count {
            let occupants = columns.occupants[next].clone();
            backs.iter().for_each(|back| visit(&mut columns, back, &occupants));
            next += 1;
        }
        columns
    }

    pub fn count(&self) -> usize {
        self.occupants.len()
    }

    /// A member of the row group that makes a column.
    pub fn member(&self, column: usize) -> Perm {
        self.occupants[column].inverse()
    }

    /// The column that a member of the row group makes.
    pub fn find(&self, rows: &Rows, member: &Perm) -> usize {
        let (identity, mut name) = (Perm::identity(member.degree()), Vec::new());
        write_name(rows, &identity, &member.inverse(), &identity, &mut name);
        self.names.get_index_of(&name[..]).expect("every member of the row group has a column")
    }

    /// One table for each symmetry and then one for each of `members`, end to end.
    pub fn tables(&self, rows: &Rows, members: &[Perm]) -> Result<Table<u16>> {
        let count = self.count();
        let mut tables = Table::zeroed((rows.symmetries.len() + members.len()) * count + COLUMNS)?;
        let (mirrors, shuffles) = tables.split_at_mut(rows.symmetries.len() * count);
        let identity = Perm::identity(rows.space.degree());
        let mirrors = mirrors.par_chunks_mut(count).zip(&rows.symmetries);
        mirrors.for_each(|(table, by)| self.look_up(rows, by, by, table));
        let shuffles = shuffles.chunks_mut(count).zip(members).collect_vec();
        if members.len() <= rows.group.stock() {
            shuffles
                .into_par_iter()
                .for_each(|(table, by)| self.look_up(rows, by, &identity, table));
            return Ok(tables);
        }

        let mut stock = FxHashMap::default();
        let mut factorise = |member: &Perm| {
            let factors = rows.group.undoing(&member.inverse()).into_iter();
            let number = |factor| {
                let next = stock.len();
                *stock.entry(factor).or_insert(next)
            };
            factors.map(number).collect_vec()
        };
        let mut products = shuffles.into_iter().map(|(t, by)| (factorise(by), t)).collect_vec();
        let stock = stock.into_iter().sorted_by_key(|&(_, number)| number).collect_vec();
        let table = |(factor, _): (&Perm, _)| {
            let mut table = vec![0; COLUMNS];
            self.look_up(rows, factor, &identity, &mut table[..count]);
            table
        };
        let stock: Vec<Vec<u16>> = stock.into_par_iter().map(table).collect();
        products.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        products.par_chunks_mut(64).for_each(|products| multiply(products, &stock, count));
        Ok(tables)
    }

    /// Tabulates moving every column's stickers by `moving` and renaming them by `renaming`.
    fn look_up(&self, rows: &Rows, moving: &Perm, renaming: &Perm, table: &mut [u16]) {
        let (back, mut name) = (moving.inverse(), Vec::new());
        for (entry, occupants) in table.iter_mut().zip(&self.occupants) {
            write_name(rows, &back, occupants, renaming, &mut name);
            *entry = self.names.get_index_of(&name[..]).expect("the row is kept") as u16;
        }
    }
}

/// Names the state with `renaming(occupants(back(place)))` at each place.
#[inline]
fn write_name(rows: &Rows, back: &Perm, occupants: &Perm, renaming: &Perm, name: &mut Vec<Point>) {
    let places = rows.column_places.iter();
    name.clear();
    if rows.space.subgroup.is_some() {
        let labels = rows.space.labels(&back.then(occupants).then(renaming).inverse());
        name.extend(places.map(|&place| labels[place]));
    } else {
        let stickers = places.map(|&place| renaming.image(occupants.image(back.image(place))));
        name.extend(stickers.map(|sticker| rows.space.colours[sticker]));
    }
}

/// Fills each table with the product of its factors. Sorted neighbours share their first factors.
fn multiply(products: &mut [(Vec<usize>, &mut [u16])], stock: &[Vec<u16>], count: usize) {
    let mut partial = vec![(0..count).map(|column| column as u16).collect_vec()];
    let mut previous: &[usize] = &[];
    for (factors, table) in products {
        let shared = previous.iter().zip(factors.iter()).take_while(|(a, b)| a == b).count();
        partial.truncate(shared + 1);
        for (done, &factor) in factors.iter().enumerate().skip(shared) {
            let factor = &stock[factor][..COLUMNS];
            partial.push(partial[done].iter().map(|&column| factor[column as usize]).collect());
        }
        table.copy_from_slice(&partial[factors.len()]);
        previous = factors;
    }
}
