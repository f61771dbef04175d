//! What `cache` prints.

use std::path::Path;
use std::time::Duration;

use indicatif::HumanDuration;
use puzzlec_base::units;
use serde_json::{Value, json};

use super::document::{Column, Document, Fact, Table};
use super::{JSON_FORMAT, Report, number, strings};
use crate::store::Entry;

/// The tables that a folder holds, or that were just cleared from it.
pub(crate) struct CacheReport<'a> {
    folder: &'a Path,
    tables: Vec<Line>,
    limit: u64,
    pub cleared: bool,
}

struct Line {
    title: String,
    file: String,
    bytes: u64,
    age: Duration,
}

impl<'a> CacheReport<'a> {
    pub fn new(folder: &'a Path, entries: &[Entry], limit: u64) -> Self {
        let line = |entry: &Entry| Line {
            title: entry.title().unwrap_or_else(|damage| format!("unusable: {damage}")),
            file: entry.path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            bytes: entry.bytes,
            age: entry.written.and_then(|time| time.elapsed().ok()).unwrap_or_default(),
        };
        let mut tables: Vec<Line> = entries.iter().map(line).collect();
        tables.sort_by_key(|table| std::cmp::Reverse(table.bytes));
        Self { folder, tables, limit, cleared: false }
    }

    fn bytes(&self) -> u64 {
        self.tables.iter().map(|table| table.bytes).sum()
    }
}

impl Report for CacheReport<'_> {
    fn document(&self) -> Document {
        let size = |bytes: u64| units::bytes(bytes as f64);
        let total = match self.tables.len() {
            0 => "no tables".into(),
            count => format!("{}, {}", number::several(count, "table"), size(self.bytes())),
        };
        let mut document = Document::default();
        document.facts([
            Fact::new("Folder", self.folder.to_string_lossy()),
            Fact::new(if self.cleared { "Removed" } else { "Holds" }, total),
            Fact::new("Limit", size(self.limit)),
        ]);
        if !self.cleared && !self.tables.is_empty() {
            let row =
                |t: &Line| vec![t.title.clone(), size(t.bytes), HumanDuration(t.age).to_string()];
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

    fn json(&self) -> Value {
        let table = |Line { title, file, bytes, age }: &Line| {
            let age = age.as_secs();
            json!({ "title": title, "file": file, "bytes": bytes, "age_seconds": age })
        };
        json!({
            "format": JSON_FORMAT,
            "folder": self.folder.to_string_lossy(),
            "cleared": self.cleared,
            "bytes": self.bytes(),
            "limit_bytes": self.limit,
            "tables": self.tables.iter().map(table).collect::<Value>(),
        })
    }

    fn records(&self) -> Vec<Vec<String>> {
        let record = |t: &Line| {
            strings([&t.title, &t.file, &t.bytes.to_string(), &t.age.as_secs().to_string()])
        };
        let names = strings(["title", "file", "bytes", "age_seconds"]);
        [names].into_iter().chain(self.tables.iter().map(record)).collect()
    }
}
