//! A move table of cubie indices, which knows its greatest entry.

use std::ops::Deref;

use super::cubies::CubieIndex;

pub struct MoveTable {
    entries: Vec<CubieIndex>,
    greatest: CubieIndex,
}

impl MoveTable {
    pub(crate) fn new(entries: Vec<CubieIndex>) -> Self {
        Self { greatest: entries.iter().copied().max().unwrap_or(0), entries }
    }

    /// No entry is greater. Unchecked reads rely on that.
    #[inline(always)]
    pub fn greatest(&self) -> CubieIndex {
        self.greatest
    }
}

impl Deref for MoveTable {
    type Target = [CubieIndex];

    #[inline(always)]
    fn deref(&self) -> &[CubieIndex] {
        &self.entries
    }
}
