//! What `analyze` prints for a puzzle that is given by formulas.

use super::study;
use crate::plan::{Analysis, Study};
use crate::puzzle::{Factored, GivenMetric};
use crate::report::document::{Document, Fact};
use crate::report::{number, strings};

/// An analysis, with the formulas that it rests on.
pub(super) struct GivenAnalysis<'a>(pub &'a Analysis, pub &'a GivenMetric);

impl GivenAnalysis<'_> {
    fn study(&self) -> &Study {
        &self.0.studies[0]
    }

    pub fn document(&self) -> Document {
        let Self(analysis, metric) = self;
        let mut document = Document::default();
        document.title(&analysis.puzzle);
        document.facts([
            Fact::new("Metric", format!("{} ({})", metric.name, metric.axes)),
            Fact::list("Group order", metric.group_order.as_ref().map(size)),
            Fact::new("Positions", size(&metric.positions)),
            Fact::new("God's number", format!("at least {}", self.study().lower_bound)),
        ]);
        let source = "The sizes and the axes are as the definition gives them, by formula.";
        document.note(strings([source, "The bound is proven from those by counting."]));
        document
    }

    /// The positions and the group's order in decimal, where they are given and short enough.
    pub fn sizes(&self) -> [Option<String>; 2] {
        [digits(&self.1.positions), self.1.group_order.as_ref().and_then(digits)]
    }

    pub fn records(&self) -> Vec<Vec<String>> {
        let Self(analysis, metric) = self;
        let total = digits(&metric.positions).unwrap_or_default();
        let [puzzle, name] = [&analysis.puzzle, &self.study().name];
        let record = [
            puzzle,
            &metric.name,
            name,
            "0",
            "1",
            "",
            "",
            "false",
            "distance",
            "",
            &total,
            "0",
            "",
        ];
        vec![strings(study::COLUMNS), strings(record)]
    }
}

fn digits(size: &Factored) -> Option<String> {
    size.exact().map(|exact| exact.to_string())
}

fn size(size: &Factored) -> String {
    size.exact().map_or_else(|| number::from_log10(size.log10()), |exact| number::size(&exact))
}
