//! What `analyze` prints.

use serde_json::{Value, json};

use super::document::{Document, Fact};
use super::{JSON_FORMAT, Report, distribution, number, strings, summary};
use crate::plan::Analysis;
use crate::puzzle::Puzzle;

/// An analysis, with the puzzle that it is of.
pub(crate) struct AnalysisReport<'a> {
    pub puzzle: &'a Puzzle,
    pub analysis: &'a Analysis,
}

impl Report for AnalysisReport<'_> {
    fn document(&self) -> Document {
        let analysis = self.analysis;
        let turns = number::several(analysis.turns, "turn");
        let mut document = Document::default();
        document.title(&analysis.puzzle);
        document.facts([
            summary::pieces(self.puzzle),
            Fact::new("Moves", analysis.moves.join(" ")),
            Fact::new("Free moves", analysis.free_moves.join(" ")),
            Fact::new("Metric", format!("{} ({turns})", analysis.metric)),
            Fact::new("Group order", number::size(&analysis.group_order)),
            Fact::new("Positions", number::size(&analysis.positions)),
        ]);
        for study in &analysis.studies {
            distribution::describe(study, &mut document);
        }
        document
    }

    fn json(&self) -> Value {
        let analysis = self.analysis;
        let mut object = json!({
            "format": JSON_FORMAT,
            "puzzle": analysis.puzzle,
            "metric": analysis.metric,
            "positions": number::digits(&analysis.positions),
            "group_order": number::digits(&analysis.group_order),
        });
        if object["positions"].is_null() || object["group_order"].is_null() {
            object["log10_positions"] = json!(number::log10(&analysis.positions));
        }
        object["studies"] = analysis.studies.iter().map(distribution::json).collect();
        object
    }

    fn records(&self) -> Vec<Vec<String>> {
        let Analysis { puzzle, metric, studies, .. } = self.analysis;
        let header = [strings(["puzzle", "metric"]), strings(distribution::COLUMNS)].concat();
        let rows = studies.iter().flat_map(distribution::records);
        let rows =
            rows.map(|row| [puzzle.clone(), metric.clone()].into_iter().chain(row).collect());
        [header].into_iter().chain(rows).collect()
    }
}
