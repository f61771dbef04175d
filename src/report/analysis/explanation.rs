//! What `analyze --explain` prints.

use serde::Serialize;

use crate::plan::Explanation;
use crate::report::document::{Document, Fact};
use crate::report::{Object, Report, strings};

#[derive(Serialize)]
struct Record<'a> {
    plan: Option<Object<&'a String>>,
    plans: Vec<Object<&'a String>>,
}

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

    fn fields(&self) -> impl Serialize {
        let key = |label: &str| label.to_lowercase().replace(' ', "_");
        let plans = || self.plans().map(|it| it.iter().map(|it| (key(it.0), &it.1)).collect());
        Record { plan: plans().next(), plans: plans().collect() }
    }

    fn records(&self) -> Vec<Vec<String>> {
        let facts = self.0.iter().map(|(label, value)| strings([label, value]));
        [strings(["fact", "value"])].into_iter().chain(facts).collect()
    }
}
