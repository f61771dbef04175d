//! What `analyze --explain` prints.

use serde_json::{Map, Value, json};

use crate::plan::Explanation;
use crate::report::document::{Document, Fact};
use crate::report::{JSON_FORMAT, Report, strings};

fn capitalised(label: &str) -> String {
    let (first, rest) = label.split_at(label.ceil_char_boundary(1));
    first.to_uppercase() + rest
}

impl Explanation {
    /// The facts of each study. The first of them names it.
    fn plans(&self) -> impl Iterator<Item = &[(&'static str, String)]> {
        self.0.chunk_by(|_, (label, _)| *label != "study")
    }
}

impl Report for Explanation {
    fn document(&self) -> Document {
        let mut document = Document::default();
        document.title("Plan");
        for plan in self.plans() {
            document.facts(plan.iter().map(|(label, value)| Fact::new(&capitalised(label), value)));
        }
        document
    }

    fn json(&self) -> Value {
        let fact = |(label, value): &(&str, String)| {
            (label.to_lowercase().replace(' ', "_"), json!(value))
        };
        let plans: Vec<Map<_, _>> =
            self.plans().map(|plan| plan.iter().map(fact).collect()).collect();
        json!({ "format": JSON_FORMAT, "plan": plans.first(), "plans": plans })
    }

    fn records(&self) -> Vec<Vec<String>> {
        let facts = self.0.iter().map(|(label, value)| strings([label, value]));
        [strings(["fact", "value"])].into_iter().chain(facts).collect()
    }
}
