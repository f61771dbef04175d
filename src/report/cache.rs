//! What `cache` prints.

use puzzlec_base::units;
use serde::Serialize;

use super::document::{Column::*, Document, Fact, Table};
use super::{Report, number, strings};
use crate::plan::{Cache, CachedTable};

impl Report for Cache {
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
            let age = |t: &CachedTable| units::duration(t.age_seconds as f64 * 1e9);
            let row = |t: &CachedTable| vec![t.title.clone(), size(t.bytes), age(t)];
            let columns = vec![("Table", Words), ("Size", Numbers), ("Age", Words)];
            document.table(Table { columns, rows: self.tables.iter().map(row).collect() });
        }
        document
    }

    fn fields(&self) -> impl Serialize {
        self
    }

    fn records(&self) -> Vec<Vec<String>> {
        let record = |t: &CachedTable| {
            strings([&t.title, &t.file, &t.bytes.to_string(), &t.age_seconds.to_string()])
        };
        let names = strings(["title", "file", "bytes", "age_seconds"]);
        [names].into_iter().chain(self.tables.iter().map(record)).collect()
    }
}
