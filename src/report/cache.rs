//! What `cache` prints.

use std::borrow::Cow;
use std::path::Path;
use std::time::Duration;

use indicatif::HumanDuration;
use puzzlec_base::units;
use serde::Serialize;

use super::document::{Column, Document, Fact, Table};
use super::{Report, number, strings};
use crate::store::Entry;

/// The tables that a folder holds, or that were just cleared from it.
#[derive(Serialize)]
pub(crate) struct CacheReport<'a> {
    folder: Cow<'a, str>,
    pub cleared: bool,
    bytes: u64,
    limit_bytes: u64,
    tables: Vec<Line>,
}

#[derive(Serialize)]
struct Line {
    title: String,
    file: String,
    bytes: u64,
    age_seconds: u64,
}

impl<'a> CacheReport<'a> {
    pub fn new(folder: &'a Path, entries: &[Entry], limit_bytes: u64) -> Self {
        let line = |entry: &Entry| Line {
            title: entry.title().unwrap_or_else(|damage| format!("unusable: {damage}")),
            file: entry.path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            bytes: entry.bytes,
            age_seconds: entry
                .written
                .and_then(|it| it.elapsed().ok())
                .map_or(0, |age| age.as_secs()),
        };
        let mut tables: Vec<Line> = entries.iter().map(line).collect();
        tables.sort_by_key(|table| std::cmp::Reverse(table.bytes));
        let bytes = tables.iter().map(|table| table.bytes).sum();
        Self { folder: folder.to_string_lossy(), cleared: false, bytes, limit_bytes, tables }
    }
}

impl Report for CacheReport<'_> {
    fn document(&self) -> Document {
        let size = |bytes: u64| units::bytes(bytes as f64);
        let total = match self.tables.len() {
            0 => "no tables".into(),
            count => format!("{}, {}", number::several(count, "table"), size(self.bytes)),
        };
        let mut document = Document::default();
        document.facts([
            Fact::new("Folder", &*self.folder),
            Fact::new(if self.cleared { "Removed" } else { "Holds" }, total),
            Fact::new("Limit", size(self.limit_bytes)),
        ]);
        if !self.cleared && !self.tables.is_empty() {
            let age = |t: &Line| HumanDuration(Duration::from_secs(t.age_seconds)).to_string();
            let row = |t: &Line| vec![t.title.clone(), size(t.bytes), age(t)];
            document.table(Table {
                columns: vec![
                    ("Table", Column::Words),
                    ("Size", Column::Numbers),
                    ("Age", Column::Words),
                ],
                rows: self.tables.iter().map(row).collect(),
            });
        }
        document
    }

    fn fields(&self) -> impl Serialize {
        self
    }

    fn records(&self) -> Vec<Vec<String>> {
        let record = |t: &Line| {
            strings([&t.title, &t.file, &t.bytes.to_string(), &t.age_seconds.to_string()])
        };
        let names = strings(["title", "file", "bytes", "age_seconds"]);
        [names].into_iter().chain(self.tables.iter().map(record)).collect()
    }
}
