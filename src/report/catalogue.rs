//! What `list` prints.

use serde::Serialize;

use super::document::{Column, Document, Table};
use super::{Report, strings};
use crate::plan::Shipped;

#[derive(Serialize)]
struct Record<'a> {
    definitions: &'a [Shipped],
}

fn row(shipped: &Shipped) -> Vec<String> {
    strings([&shipped.name, &shipped.title, &shipped.summary])
}

impl Report for Vec<Shipped> {
    fn document(&self) -> Document {
        let mut document = Document::default();
        document.table(Table {
            columns: ["Name", "Puzzle", "Summary"].map(|name| (name, Column::Words)).into(),
            rows: self.iter().map(row).collect(),
        });
        document
    }

    fn fields(&self) -> impl Serialize {
        Record { definitions: self }
    }

    fn records(&self) -> Vec<Vec<String>> {
        [strings(["name", "puzzle", "summary"])].into_iter().chain(self.iter().map(row)).collect()
    }
}
