//! What `list` prints.

use serde_json::{Value, json};

use super::document::{Column, Document, Table};
use super::{JSON_FORMAT, Report, strings};
use crate::plan::Shipped;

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

    fn json(&self) -> Value {
        let entry =
            |s: &Shipped| json!({ "name": s.name, "puzzle": s.title, "summary": s.summary });
        json!({ "format": JSON_FORMAT, "definitions": self.iter().map(entry).collect::<Value>() })
    }

    fn records(&self) -> Vec<Vec<String>> {
        [strings(["name", "puzzle", "summary"])].into_iter().chain(self.iter().map(row)).collect()
    }
}
