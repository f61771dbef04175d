//! What `analyze` prints for a puzzle that is given by formulas.

use serde_json::{Value, json};

use super::study;
use crate::plan::{Analysis, Study};
use crate::puzzle::{Factored, GivenMetric};
use crate::report::document::{Document, Fact};
use crate::report::{JSON_FORMAT, Report, number, strings};

/// An analysis, with the formulas that it rests on.
pub(super) struct GivenAnalysis<'a>(pub &'a Analysis, pub &'a GivenMetric);

impl GivenAnalysis<'_> {
    fn study(&self) -> &Study {
        &self.0.studies[0]
    }
}

impl Report for GivenAnalysis<'_> {
    fn document(&self) -> Document {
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

    fn json(&self) -> Value {
        let Self(analysis, metric) = self;
        let mut solved = study::json(self.study());
        solved["total"] = json!(digits(&metric.positions));
        solved["gods_number"]["lower"] = number::json_cost(&self.study().lower_bound);
        json!({
            "format": JSON_FORMAT,
            "puzzle": analysis.puzzle,
            "metric": metric.name,
            "by_formula": true,
            "positions": digits(&metric.positions),
            "group_order": metric.group_order.as_ref().and_then(digits),
            "log10_positions": metric.positions.log10(),
            "studies": [solved],
        })
    }

    fn records(&self) -> Vec<Vec<String>> {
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
