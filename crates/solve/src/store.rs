//! Where a solver keeps its tables between runs.

use std::io::{self, Read};

pub use puzzlec_base::key::Key;
use puzzlec_base::progress::Progress;

/// A table that a store holds.
#[derive(Clone, Copy)]
pub struct Entry {
    /// The key that it shares with the tables that could serve the same question.
    pub family: Key,
    pub name: Key,
    pub bytes: u64,
}

/// A cache of tables, which may lose any at any time. It tells `progress` of trouble, which stops
/// nothing.
pub trait TableStore: Send + Sync {
    fn entries(&self, family: Key) -> Vec<Entry>;

    /// The table as it was saved, with every byte checked.
    fn load(&self, entry: Entry, progress: &dyn Progress) -> Option<Stored>;

    fn save(
        &self,
        family: Key,
        name: Key,
        title: &str,
        sections: &[&[u8]],
        progress: &dyn Progress,
    );
}

pub type Stored = Box<dyn StoredTable>;

/// The sections of a table, in memory that the store provides.
pub trait StoredTable: Send + Sync {
    fn sections(&self) -> usize;

    /// The bytes of a section. They start on a cache line.
    fn section(&self, index: usize) -> &[u8];

    /// Lets go of the memory, and reads from the start of a section.
    fn into_reader(self: Box<Self>, section: usize) -> io::Result<Box<dyn Read>>;
}
