//! The `cache` operation: listing the stored tables, and clearing them.

use std::io;
use std::path::{Path, PathBuf};

use puzzlec_base::{Diagnostic, Result, mistake};
use serde::Serialize;

use crate::store::{self, Entry, Store};

/// The tables that a folder holds, or that were just cleared from it.
#[derive(Clone, Debug, Serialize)]
pub struct Cache {
    pub(crate) folder: String,
    pub(crate) cleared: bool,
    /// The size of them all.
    pub bytes: u64,
    pub(crate) limit_bytes: u64,
    /// The largest first.
    pub(crate) tables: Vec<CachedTable>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct CachedTable {
    pub title: String,
    pub file: String,
    pub bytes: u64,
    pub age_seconds: u64,
}

impl Cache {
    /// `PUZZLEC_CACHE`, or else `puzzlec` in the platform's cache folder.
    pub fn default_folder() -> Option<PathBuf> {
        store::default_folder()
    }

    /// The bytes that a folder of tables may hold: `PUZZLEC_CACHE_LIMIT`, or else enough for any
    /// table that this machine can make.
    pub fn limit() -> Result<u64> {
        Ok(store::limit()?)
    }

    /// Lists the tables in a folder.
    pub fn list(folder: &Path) -> Result<Self> {
        Self::of(folder, &entries(folder)?)
    }

    /// Removes the tables in a folder, and no other file.
    pub fn clear(folder: &Path) -> Result<Self> {
        let entries = entries(folder)?;
        let cleared = Self { cleared: true, ..Self::of(folder, &entries)? };
        Store::new(folder.into()).remove_abandoned_drafts();
        let remove = |it: &Entry| it.remove().map_err(|cause| cannot("remove", &it.path, &cause));
        // One table that must stay does not keep the others.
        let failures: Vec<_> = entries.iter().filter_map(|it| remove(it).err()).collect();
        failures.into_iter().next().map_or(Ok(cleared), |first| Err(first.into()))
    }

    /// Removes the tables that this process is still writing, for when it is about to be ended.
    pub fn remove_unfinished(folder: &Path) {
        Store::new(folder.into()).remove_own_drafts();
    }

    fn of(folder: &Path, entries: &[Entry]) -> Result<Self> {
        let table = |entry: &Entry| CachedTable {
            title: entry.title().unwrap_or_else(|damage| format!("unusable: {damage}")),
            file: entry.path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            bytes: entry.bytes,
            age_seconds: entry
                .written
                .and_then(|it| it.elapsed().ok())
                .map_or(0, |age| age.as_secs()),
        };
        let mut tables: Vec<_> = entries.iter().map(table).collect();
        tables.sort_by_key(|table| std::cmp::Reverse(table.bytes));
        Ok(Self {
            folder: folder.to_string_lossy().into_owned(),
            cleared: false,
            bytes: tables.iter().map(|table| table.bytes).sum(),
            limit_bytes: Self::limit()?,
            tables,
        })
    }
}

fn entries(folder: &Path) -> Result<Vec<Entry>> {
    Ok(Store::new(folder.into()).all().map_err(|cause| cannot("read", folder, &cause))?)
}

fn cannot(verb: &str, path: &Path, cause: &io::Error) -> Diagnostic {
    mistake!("cannot {verb} {}: {cause}", path.display())
}
