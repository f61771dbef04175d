//! A pruning table: for each pattern, a lower bound on the distance of every state that shows it.

use std::sync::Arc;

use bytemuck::{Pod, cast_slice, try_cast_slice};
use itertools::Itertools;
use rayon::prelude::*;

use super::fill::{Filled, fill};
use super::guide::{GUIDED_BITS, Guide, guided};
use super::index::{Column, Index};
use super::layout::Layout;
use super::pattern::Colours;
use super::perfect::PerfectMap;
use crate::error::Result;
use crate::search::Resources;
use crate::search::ida::Problem;
use crate::store::{Key, Stored};
use crate::table::Table;

/// Changes with anything that alters what a stored table means.
const FORMAT: u32 = 1;

pub(crate) struct PruningTable {
    pub(super) index: Arc<Index>,
    cells: Cells,
    pub(super) bits: usize,
    pub(super) guide: Option<Arc<Guide>>,
    /// The least distance that each code stands for.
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
    /// The same for two problems whose tables are the same.
    pub fn family(problem: &Problem) -> Key {
        let space = &problem.space;
        let goals = space.goals.iter().map(|goal| space.labels(goal)).sorted().collect_vec();
        Key::of(&(
            FORMAT,
            space.tracks(),
            space.colours(),
            &space.steps,
            goals,
            &problem.symmetries,
        ))
    }

    /// `None` if it would take more than `room` bytes, which the layout only estimates.
    pub fn build(
        problem: &Problem,
        layout: &Layout,
        room: u64,
        resources: Resources,
    ) -> Result<Option<Self>> {
        let fits = |(index, _): &(Index, _)| {
            (index.bytes() + index.classes * index.row_cells() * layout.bits / 8) as u64 <= room
        };
        let Some((index, links)) = Index::new(problem, layout).filter(fits) else {
            return Ok(None);
        };
        let Filled { cells, bounds, exact } =
            fill((problem, &index, &links), (layout.bits, layout.density), resources)?;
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
        if layout.guided && table.exact && table.bytes() * 4 + links.bytes() <= room {
            let (cells, guide) = guided((problem, &table.index, links), table.cells(), resources)?;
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
        (size_of_val(self.cells()) + self.index.bytes() + guide) as u64
    }

    pub fn is_guided(&self) -> bool {
        self.guide.is_some()
    }

    pub fn is_mapped(&self) -> bool {
        matches!(self.cells, Cells::Mapped(_))
    }

    /// A copy on huge pages, which are much quicker to read at random than a mapped file.
    pub fn copied(&self) -> Result<Self> {
        const BLOCK: usize = 1 << 18;
        let mut cells = Table::zeroed(self.cells().len())?;
        let blocks = cells.par_chunks_mut(BLOCK).zip(self.cells().par_chunks(BLOCK));
        blocks.for_each(|(to, from)| to.copy_from_slice(from));
        Ok(Self {
            index: self.index.clone(),
            cells: Cells::Own(cells),
            bounds: self.bounds.clone(),
            guide: self.guide.clone(),
            ..*self
        })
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
        sections.extend([cast_slice(&outer.mirrored), cast_slice(&inner.mirrored)]);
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
                mirrored: read(&stored, 12 + at)?,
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
