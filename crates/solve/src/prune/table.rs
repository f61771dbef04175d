//! A pruning table: for each pattern, a lower bound on the distance of every state that shows it.

use std::io::Read;
use std::sync::Arc;

use bytemuck::{Pod, cast_slice, cast_slice_mut, try_cast_slice};
use itertools::Itertools;
use puzzlec_base::error::{Error, Result};
use puzzlec_base::progress::Progress;
use puzzlec_space::Resources;
use puzzlec_space::table::Table;

use super::fallback;
use super::fill::{Filled, fill, list_bytes};
use super::guide::{GUIDED_BITS, Guide, guided};
use super::index::{Column, Index};
use super::layout::Layout;
use super::pattern::Colours;
use super::perfect::PerfectMap;
use crate::problem::Problem;
use crate::store::{Key, Stored};

/// The version of stored tables. It changes with anything that alters what they mean.
const FORMAT: u32 = 3;

pub struct PruningTable {
    pub(super) index: Arc<Index>,
    cells: Cells,
    pub(super) bits: usize,
    pub(super) guide: Option<Arc<Guide>>,
    /// See [`Filled::bounds`].
    pub(super) bounds: Vec<u32>,
    /// How many patterns it tells apart, and its [`Layout::merit`].
    pub patterns: f64,
    pub merit: f64,
    /// Whether it gives the distance of every state.
    pub exact: bool,
}

enum Cells {
    Own(Table<u64>),
    Mapped(Stored),
}

impl PruningTable {
    /// A key that two problems share if their tables are the same.
    pub fn family(problem: &Problem) -> Key {
        let space = &problem.space;
        let goals = space.goals.iter().map(|goal| space.labels(goal)).sorted().collect_vec();
        Key::of(&(
            FORMAT,
            space.piece_orbits(),
            space.colours(),
            &space.steps,
            goals,
            &problem.symmetries.all,
            // Rounded costs may allow inversion where the real ones do not.
            problem.scale.unit,
        ))
    }

    /// Makes a table. `None` if it would take more than `room` bytes, which the layout only
    /// estimates.
    pub fn build(
        problem: &Problem,
        layout: &Layout,
        room: u64,
        resources: Resources,
    ) -> Result<Option<Self>> {
        let bytes = |index: &Index| {
            let words = index.words(layout.bits);
            (index.bytes() + 8 * (words + fallback::words(words))) as u64
        };
        let Some((index, move_tables)) = Index::new(problem, layout, resources.progress)
            .filter(|(index, _)| bytes(index) <= room)
        else {
            return Error::unless_cancelled(resources.progress).map(|()| None);
        };
        // Filling may take as much again as the table, but never comes near the limit for that.
        let needed = bytes(&index) + move_tables.bytes() + list_bytes(bytes(&index) as f64) as u64;
        let spare = (room.saturating_sub(needed) / 2).min(bytes(&index).max(1 << 20));
        let Filled { cells, bounds, exact } =
            fill(problem, &index, &move_tables, layout, spare, resources)?;
        let mut table = Self {
            guide: None,
            exact: exact && problem.is_whole(layout.count),
            index: Arc::new(index),
            cells: Cells::Own(cells),
            bits: layout.bits,
            bounds,
            patterns: layout.count,
            merit: layout.merit,
        };
        if layout.guided && table.exact && table.bytes() * 4 + move_tables.bytes() <= room {
            let (cells, guide) =
                guided(problem, &table.index, move_tables, table.cells(), resources)?;
            table = Self {
                cells: Cells::Own(cells),
                bits: GUIDED_BITS,
                guide: Some(Arc::new(guide)),
                ..table
            };
        }
        Ok(Some(table))
    }

    /// The colouring that shows all that the table sees.
    pub fn colours(&self) -> Colours {
        self.index.colours()
    }

    pub(super) fn cells(&self) -> &[u64] {
        match &self.cells {
            Cells::Own(cells) => cells,
            Cells::Mapped(stored) => cast_slice(stored.section(0)),
        }
    }

    pub fn bytes(&self) -> u64 {
        let guide = self.guide.as_ref().map_or(0, |guide| guide.bytes());
        // A mapped file holds the index and the guide once more.
        let copies = 1 + usize::from(self.is_mapped());
        (size_of_val(self.cells()) + copies * (self.index.bytes() + guide)) as u64
    }

    pub fn is_guided(&self) -> bool {
        self.guide.is_some()
    }

    pub fn is_mapped(&self) -> bool {
        matches!(self.cells, Cells::Mapped(_))
    }

    /// The table on huge pages, which are much quicker to read at random than a mapped file. `None`
    /// if its file can no longer be read.
    pub fn unmapped(self, progress: &dyn Progress) -> Result<Option<Self>> {
        const BLOCK: usize = 1 << 22;
        let mut cells = Table::zeroed(self.cells().len())?;
        let Cells::Mapped(stored) = self.cells else { return Ok(Some(self)) };
        let Ok(mut file) = stored.into_reader(0) else { return Ok(None) };
        for block in cells.chunks_mut(BLOCK) {
            Error::unless_cancelled(progress)?;
            if file.read_exact(cast_slice_mut(block)).is_err() {
                return Ok(None);
            }
        }
        Ok(Some(Self { cells: Cells::Own(cells), ..self }))
    }

    /// Hands `save` the sections of a file.
    pub fn save<R>(&self, save: impl FnOnce(&[&[u8]]) -> R) -> R {
        let Index { patterns, seed, rows, classes, columns: [outer, inner], line } = &*self.index;
        let sizes = [self.exact.into(), self.bits, *classes, *line, outer.size, inner.size]
            .map(|size| size as u64);
        let numbers =
            [&sizes[..], &[*seed, self.patterns.to_bits(), self.merit.to_bits()]].concat();
        let mut sections =
            vec![cast_slice(self.cells()), cast_slice(&numbers), cast_slice(&self.bounds)];
        sections.extend(patterns.iter().map(|colours| cast_slice(colours)));
        for map in [rows, &outer.values, &inner.values] {
            sections.extend([cast_slice(&map.pilots), cast_slice(&map.values)]);
        }
        sections.extend([cast_slice(&outer.conjugated), cast_slice(&inner.conjugated)]);
        sections.push(self.guide.as_ref().map_or(&[], |guide| &guide.images));
        if let Some(Guide { rows, columns: [outer, inner], .. }) = self.guide.as_deref() {
            sections.extend([cast_slice(rows), cast_slice(outer), cast_slice(inner)]);
        }
        save(&sections)
    }

    /// A table as [`save`](Self::save) wrote it. The store has checked every byte.
    pub fn open(stored: Stored) -> Option<Self> {
        fn read<T: Pod>(stored: &Stored, section: usize) -> Option<Vec<T>> {
            (section < stored.sections())
                .then(|| try_cast_slice(stored.section(section)).ok())?
                .map(<[T]>::to_vec)
        }
        let [exact, bits, classes, line, outer, inner, seed, patterns, merit] =
            read::<u64>(&stored, 1)?[..]
        else {
            return None;
        };
        let map =
            |at| Some(PerfectMap { pilots: read(&stored, at)?, values: read(&stored, at + 1)? });
        let column = |at: usize, size: u64| {
            Some(Column {
                size: size as usize,
                values: map(8 + 2 * at)?,
                conjugated: read(&stored, 12 + at)?,
            })
        };
        let index = Index {
            patterns: [read(&stored, 3)?, read(&stored, 4)?, read(&stored, 5)?],
            seed,
            rows: map(6)?,
            classes: classes as usize,
            columns: [column(0, outer)?, column(1, inner)?],
            line: line as usize,
        };
        let images: Vec<u8> = read(&stored, 14)?;
        let mut guide = None;
        if !images.is_empty() {
            let (rows, columns) = (read(&stored, 15)?, [read(&stored, 16)?, read(&stored, 17)?]);
            let steps = rows.len() / index.classes;
            guide = Some(Arc::new(Guide::new(rows, columns, images, steps)));
        }
        Some(Self {
            index: Arc::new(index),
            bits: bits as usize,
            exact: exact != 0,
            guide,
            bounds: read(&stored, 2)?,
            patterns: f64::from_bits(patterns),
            merit: f64::from_bits(merit),
            cells: Cells::Mapped(stored),
        })
    }
}
