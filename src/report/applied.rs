//! What `apply` prints.

use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::document::{Document, Fact};
use super::{JSON_FORMAT, Report, number, or_no_moves};
use crate::plan::Applied;
use crate::puzzle::Puzzle;

/// What a sequence did, with the puzzle that it did it to.
pub(crate) struct AppliedReport<'a> {
    pub puzzle: &'a Puzzle,
    pub applied: &'a Applied,
}

impl Report for AppliedReport<'_> {
    fn document(&self) -> Document {
        let applied = self.applied;
        let cycles = applied.cycles.iter().map(|(orbit, cycles)| format!("{orbit} {cycles}"));
        let mut lengths = applied.lengths.iter().filter_map(|(metric, length)| {
            Some(format!("{} {metric}", number::cost(length.as_ref()?)))
        });
        let simplified = applied.simplified.as_deref();
        let mut document = Document::default();
        document.title(&self.puzzle.name);
        document.facts([
            Fact::list("Cycles", cycles),
            Fact::new(
                "Order",
                applied.order.as_ref().map_or("none: a repeat is blocked".into(), number::size),
            ),
            Fact::new("Solved", if applied.solved { "yes" } else { "no" }),
            Fact::list("Facelets", applied.facelets.clone()),
            Fact::new("Inverse", or_no_moves(&applied.inverse)),
            Fact::new(
                "Simplified",
                simplified.map_or("(too long to write out)".into(), or_no_moves),
            ),
            Fact::new("Length", lengths.join(", ")),
        ]);
        document
    }

    fn json(&self) -> Value {
        let applied = self.applied;
        let cycles = applied.cycles.iter().map(|(orbit, cycles)| (orbit.clone(), json!(cycles)));
        let lengths = applied.lengths.iter().map(|(metric, length)| {
            (metric.clone(), json!(length.as_ref().map(number::json_cost)))
        });
        json!({
            "format": JSON_FORMAT,
            "puzzle": self.puzzle.name,
            "facelets": applied.facelets,
            "solved": applied.solved,
            "order": applied.order.as_ref().map(number::json_integer),
            "cycles": cycles.collect::<Map<_, _>>(),
            "inverse": applied.inverse,
            "simplified": applied.simplified,
            "lengths": lengths.collect::<Map<_, _>>(),
        })
    }

    fn records(&self) -> Vec<Vec<String>> {
        let applied = self.applied;
        let mut columns = vec![
            ("puzzle".to_owned(), self.puzzle.name.clone()),
            ("facelets".into(), applied.facelets.clone().unwrap_or_default()),
            ("solved".into(), applied.solved.to_string()),
            ("order".into(), applied.order.iter().join("")),
            ("cycles".into(), applied.cycles.iter().map(|(o, c)| format!("{o} {c}")).join(" ")),
            ("inverse".into(), applied.inverse.clone()),
            ("simplified".into(), applied.simplified.clone().unwrap_or_default()),
        ];
        columns.extend(applied.lengths.iter().map(|(metric, length)| {
            (format!("length_{metric}"), length.as_ref().map(number::cost).unwrap_or_default())
        }));
        let (header, record) = columns.into_iter().unzip();
        vec![header, record]
    }
}
