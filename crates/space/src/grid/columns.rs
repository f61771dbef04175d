//! The raw coordinate of a grid: its columns, with their move tables and conjugation tables.
//!
//! The columns are the states of the goal's row. Every other row is a copy of that one, carried
//! along by the row's least state, so a step permutes the columns as some *element* of the row
//! group does. There may be thousands of such elements. Only those of the stabiliser chain's
//! transversals are tabulated state by state; the others are products of those, and products of
//! tables are cheap. So too for symmetries.

use indexmap::IndexSet;
use itertools::Itertools;
use puzzlec_base::Result;
use puzzlec_group::{Perm, Point};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::rows::SymCoordinate;
use crate::interner::Interner;
use crate::table::Table;

/// The most columns. With exactly this many entries, a table needs no check of a `u16` index.
pub const COLUMNS: usize = 1 << 16;

/// A permutation of the columns. Past the last column it runs on into whatever follows.
pub type ColumnTable = [u16; COLUMNS];

/// Products that one thread makes in a row, and that can so share their first factors.
const RUN: usize = 64;

pub(super) struct RawCoordinate {
    /// The name of each column: its colours at the places that vary.
    names: Interner,
    /// For each column in turn, which sticker is at each place.
    occupants: Vec<Point>,
    degree: usize,
}

impl RawCoordinate {
    /// Numbers the `count` columns breadth first. Work folders rely on that order.
    pub fn new(rows: &SymCoordinate, count: usize) -> Result<Self> {
        debug_assert!(count <= COLUMNS, "a column is a `u16`");
        let (degree, identity) = (rows.space.degree(), Perm::identity(rows.space.degree()));
        let names = Interner::with_capacity(rows.column_places.len(), count)?;
        let mut columns = Self { names, occupants: Vec::with_capacity(count * degree), degree };
        let mut name = Vec::new();
        let mut visit = |columns: &mut Self, back: &Perm, occupants: &[Point]| -> Result<()> {
            write_name(rows, back, occupants, &identity, &mut name);
            if let Err(hash) = columns.named(&name) {
                columns.names.push(hash, &name)?;
                columns.occupants.extend(back.images().iter().map(|&it| occupants[it as usize]));
            }
            Ok(())
        };
        visit(&mut columns, &identity, identity.images())?;
        let backs = rows.group.generators().map(Perm::inverse).collect_vec();
        let (mut next, mut occupants) = (0, vec![0; degree]);
        while columns.count() < count {
            occupants.copy_from_slice(columns.occupants(next));
            backs.iter().try_for_each(|back| visit(&mut columns, back, &occupants))?;
            next += 1;
        }
        debug_assert_eq!(
            columns.count(),
            count,
            "the row group makes more patterns than its order says"
        );
        Ok(columns)
    }

    pub fn count(&self) -> usize {
        self.names.len()
    }

    fn occupants(&self, column: usize) -> &[Point] {
        &self.occupants[column * self.degree..][..self.degree]
    }

    /// The column with a name, or else the name's hash.
    #[inline(always)]
    fn named(&self, name: &[Point]) -> std::result::Result<usize, u32> {
        let hash = self.names.hash(name.iter().copied());
        self.names.find(hash, |known| known.iter().zip(name).all(|(a, b)| a == b)).ok_or(hash)
    }

    /// A member of the row group that makes a column.
    pub fn member(&self, column: usize) -> Perm {
        let occupants = self.occupants(column);
        Perm::from_fn(self.degree, |place| occupants[place].into()).inverse()
    }

    /// The column that a member of the row group makes, given its inverse.
    pub fn find(&self, rows: &SymCoordinate, back: &Perm) -> usize {
        let (identity, mut name) = (Perm::identity(self.degree), Vec::new());
        write_name(rows, back, identity.images(), &identity, &mut name);
        self.named(&name).expect("every member of the row group has a column")
    }

    /// One table for each symmetry and then one for the inverse of each of `backs`, end to end.
    pub fn tables(&self, rows: &SymCoordinate, backs: &[Perm]) -> Result<Table<u16>> {
        let count = self.count();
        let mut tables = Table::zeroed((rows.symmetries.len() + backs.len()) * count + COLUMNS)?;
        let (conjugations, elements) = tables.split_at_mut(rows.symmetries.len() * count);
        let ((), result) = rayon::join(
            || self.conjugation_tables(rows, conjugations),
            || self.element_tables(rows, backs, elements),
        );
        result.map(|()| tables)
    }

    fn conjugation_tables(&self, rows: &SymCoordinate, tables: &mut [u16]) {
        let count = self.count();
        let numbers: FxHashMap<&Perm, usize> = rows.symmetries.iter().copied().zip(0..).collect();
        let mut made = IndexSet::<_, FxBuildHasher>::from_iter([0]);
        tables[..count].iter_mut().zip(0..=u16::MAX).for_each(|(entry, column)| *entry = column);
        let mut generators = Vec::new();
        for (number, &by) in rows.symmetries.iter().enumerate() {
            if !made.insert(number) {
                continue;
            }
            self.look_up(rows, &by.inverse(), by, &mut tables[number * count..][..count]);
            generators.push(number);
            let mut next = 0;
            while let Some(&first) = made.get_index(next) {
                for &second in &generators {
                    let product =
                        numbers.get(&rows.symmetries[first].then(rows.symmetries[second]));
                    if let Some(&product) = product.filter(|&&product| made.insert(product)) {
                        for column in 0..count {
                            let between = tables[first * count + column] as usize;
                            tables[product * count + column] = tables[second * count + between];
                        }
                    }
                }
                next += 1;
            }
        }
    }

    fn element_tables(
        &self,
        rows: &SymCoordinate,
        backs: &[Perm],
        tables: &mut [u16],
    ) -> Result<()> {
        let (count, identity) = (self.count(), Perm::identity(self.degree));
        let look_up =
            |(table, back): (&mut [u16], &Perm)| self.look_up(rows, back, &identity, table);
        if backs.len() <= rows.group.stock() {
            tables.par_chunks_mut(count).zip(backs).for_each(look_up);
            return Ok(());
        }
        let mut factors = IndexSet::<_, FxBuildHasher>::default();
        let mut factorise = |back| {
            rows.group.undoing(back).into_iter().map(|it| factors.insert_full(it).0).collect_vec()
        };
        let products = backs.iter().zip(tables.chunks_mut(count));
        let mut products = products.map(|(back, table)| (factorise(back), table)).collect_vec();
        let factors = factors.into_iter().map(Perm::inverse).collect_vec();
        let mut stock = Table::zeroed(factors.len() * count + COLUMNS)?;
        stock.par_chunks_mut(count).zip(&factors).for_each(look_up);
        products.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        products.par_chunks_mut(RUN).for_each(|products| multiply(products, &stock, count));
        Ok(())
    }

    /// Tabulates moving every column's stickers against `back`, and renaming them by `renaming`.
    fn look_up(&self, rows: &SymCoordinate, back: &Perm, renaming: &Perm, table: &mut [u16]) {
        let mut name = Vec::new();
        for (column, entry) in table.iter_mut().enumerate() {
            write_name(rows, back, self.occupants(column), renaming, &mut name);
            *entry = self.named(&name).expect("the row is kept") as u16;
        }
    }
}

/// Names the state with `renaming(occupants(back(place)))` at each place.
#[inline(always)]
fn write_name(
    rows: &SymCoordinate,
    back: &Perm,
    occupants: &[Point],
    renaming: &Perm,
    name: &mut Vec<Point>,
) {
    let (places, colours) = (rows.column_places.iter(), &rows.space.colours[..]);
    let (back, renaming) = (back.images(), renaming.images());
    let sticker = move |place: usize| renaming[occupants[back[place] as usize] as usize] as usize;
    name.clear();
    if rows.space.subgroup.is_some() {
        let labels = rows.space.labels(&Perm::from_fn(occupants.len(), sticker).inverse());
        name.extend(places.map(|&place| labels[place]));
    } else {
        name.extend(places.map(move |&place| colours[sticker(place)]));
    }
}

/// Fills each table with the product of its factors. Sorted neighbours share their first factors.
fn multiply(products: &mut [(Vec<usize>, &mut [u16])], stock: &[u16], count: usize) {
    let apply = |factor: usize, from: &[u16], to: &mut [u16]| {
        let factor: &ColumnTable = stock[factor * count..].first_chunk().expect("it is padded");
        to.iter_mut().zip(from).for_each(|(to, &from)| *to = factor[from as usize]);
    };
    // The products of none of the factors in `held`, of the first, of the first two, and so on.
    let mut partial = (0..count).map(|column| column as u16).collect_vec();
    let mut held: &[usize] = &[];
    for (factors, table) in products {
        let Some((&last, firsts)) = factors.split_last() else {
            table.copy_from_slice(&partial[..count]);
            continue;
        };
        let shared = held.iter().zip(firsts).take_while(|(a, b)| a == b).count();
        partial.resize(partial.len().max(factors.len() * count), 0);
        for (done, &factor) in firsts.iter().enumerate().skip(shared) {
            let (from, to) = partial[done * count..].split_at_mut(count);
            apply(factor, from, to);
        }
        apply(last, &partial[firsts.len() * count..], table);
        held = firsts;
    }
}
