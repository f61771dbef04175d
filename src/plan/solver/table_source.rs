//! Where a solver's tables come from: what making them may use, and the store that keeps them.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use bytesize::ByteSize;

use crate::search::Resources;
use crate::store::{Entry, Key, Store, Stored};

/// Making a table is worth a note from this size up.
const NOTEWORTHY: u64 = 1 << 24;

pub(super) struct TableSource<'a> {
    pub resources: Resources<'a>,
    pub store: Option<Store>,
    pub prepare: bool,
    /// Whether only the small tables are used, whatever the memory.
    pub repeatable: bool,
    pub warned: AtomicBool,
}

impl TableSource<'_> {
    /// Says that a table has been made since it `began`, if it is a large one.
    pub fn note_made(&self, title: &str, bytes: u64, began: Instant) {
        if bytes >= NOTEWORTHY {
            let (size, seconds) = (ByteSize(bytes), began.elapsed().as_secs_f64());
            let note = format!("Made a table of {size} in {seconds:.1} s ({title}).");
            self.resources.progress.note(&note);
        }
    }

    /// Puts a table in the store, if there is one.
    pub fn keep(&self, (family, name): (Key, Key), title: &str, sections: &[&[u8]]) {
        if let Some(store) = &self.store
            && let Err(cause) = store.save(family, name, title, sections)
            && !self.warned.swap(true, Relaxed)
        {
            let folder = store.folder().display();
            self.resources.progress.note(&format!(
                "Cannot store a table in {folder}: {cause}. It will be made again next time."
            ));
        }
    }

    /// A stored table, unless it is damaged.
    pub fn load(&self, entry: &Entry) -> Option<Stored> {
        let stored = self.store.as_ref()?.load(entry).inspect_err(|damage| {
            let note = format!("The stored table {} is not used: {damage}.", entry.path.display());
            if !damage.is_absence() {
                self.resources.progress.note(&note);
            }
        });
        stored.ok()
    }
}
