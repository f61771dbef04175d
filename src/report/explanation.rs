//! What `analyze --explain` prints.

use serde_json::{Map, Value, json};

use super::document::{Document, Fact};
use super::{JSON_FORMAT, Report, strings};
use crate::plan::Explanation;

fn capitalised(label: &str) -> String {
    let (first, rest) = label.split_at(label.ceil_char_boundary(1));
    first.to_uppercase() + rest
}

impl Report for Explanation {
    fn document(&self) -> Document {
        let mut document = Document::default();
        document.title("Plan");
        document.facts(self.0.iter().map(|(label, value)| Fact::new(&capitalised(label), value)));
        document
    }

    fn json(&self) -> Value {
        let fact = |(label, value): &(&str, String)| {
            (label.to_lowercase().replace(' ', "_"), json!(value))
        };
        json!({ "format": JSON_FORMAT, "plan": self.0.iter().map(fact).collect::<Map<_, _>>() })
    }

    fn records(&self) -> Vec<Vec<String>> {
        let facts = self.0.iter().map(|(label, value)| strings([label, value]));
        [strings(["fact", "value"])].into_iter().chain(facts).collect()
    }
}
