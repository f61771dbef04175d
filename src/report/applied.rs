//! What `apply` prints.

use itertools::Itertools;
use serde::Serialize;

use super::document::{Document, Fact};
use super::json::{self, Numeral};
use super::{Object, Report, number, or_no_moves};
use crate::plan::Applied;

#[derive(Serialize)]
struct Record<'a> {
    puzzle: &'a str,
    facelets: Option<&'a str>,
    solved: bool,
    order: Option<Numeral>,
    cycles: Object<&'a String>,
    inverse: &'a str,
    simplified: Option<&'a str>,
    lengths: Object<Option<Numeral>>,
}

impl Report for Applied {
    fn document(&self) -> Document {
        let cycles = self.cycles.iter().map(|(orbit, cycles)| format!("{orbit} {cycles}"));
        let mut lengths = self.lengths.iter().filter_map(|(metric, length)| {
            Some(format!("{} {metric}", number::cost(length.as_ref()?)))
        });
        let simplified = self.simplified.as_deref();
        let mut document = Document::default();
        document.title(&self.puzzle);
        document.facts([
            Fact::list("Cycles", cycles),
            Fact::new(
                "Order",
                self.order.as_ref().map_or("none: a repeat is blocked".into(), number::size),
            ),
            Fact::new("Solved", if self.solved { "yes" } else { "no" }),
            Fact::list("Facelets", self.facelets.clone()),
            Fact::new("Inverse", or_no_moves(&self.inverse)),
            Fact::new(
                "Simplified",
                simplified.map_or("(too long to write out)".into(), or_no_moves),
            ),
            Fact::new("Length", lengths.join(", ")),
        ]);
        document
    }

    fn fields(&self) -> impl Serialize {
        Record {
            puzzle: &self.puzzle,
            facelets: self.facelets.as_deref(),
            solved: self.solved,
            order: self.order.as_ref().map(json::integer),
            cycles: self.cycles.iter().map(|(orbit, cycles)| (orbit, cycles)).collect(),
            inverse: &self.inverse,
            simplified: self.simplified.as_deref(),
            lengths: self.lengths.iter().map(|(metric, it)| (metric, it.map(json::cost))).collect(),
        }
    }

    fn records(&self) -> Vec<Vec<String>> {
        let mut columns = vec![
            ("puzzle".to_owned(), self.puzzle.clone()),
            ("facelets".into(), self.facelets.clone().unwrap_or_default()),
            ("solved".into(), self.solved.to_string()),
            ("order".into(), self.order.iter().join("")),
            ("cycles".into(), self.cycles.iter().map(|(o, c)| format!("{o} {c}")).join(" ")),
            ("inverse".into(), self.inverse.clone()),
            ("simplified".into(), self.simplified.clone().unwrap_or_default()),
        ];
        columns.extend(self.lengths.iter().map(|(metric, length)| {
            (format!("length_{metric}"), length.as_ref().map(number::cost).unwrap_or_default())
        }));
        let (header, record) = columns.into_iter().unzip();
        vec![header, record]
    }
}
