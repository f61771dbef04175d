//! What `check` prints: what a definition declares.

use itertools::Itertools;
use serde_json::{Value, json};

use super::document::{Document, Fact};
use super::{JSON_FORMAT, Report, strings};
use crate::puzzle::{Listed, Metric, MoveKind, Orbit, Puzzle};

/// Each kind of move: its label, its JSON key, and its kind in CSV.
const KINDS: [(MoveKind, &str, &str, &str); 3] = [
    (MoveKind::Move, "Moves", "moves", "move"),
    (MoveKind::Rotation, "Rotations", "rotations", "rotation"),
    (MoveKind::Mirror, "Mirrors", "mirrors", "mirror"),
];

/// `8 corners (twist 3), 12 edges (twist 2), 6 centers`.
pub(super) fn pieces(puzzle: &Puzzle) -> Fact {
    let orbit = |orbit: &Orbit| match orbit.twist {
        1 => format!("{} {}", orbit.pieces.len(), orbit.name),
        twist => format!("{} {} (twist {twist})", orbit.pieces.len(), orbit.name),
    };
    Fact::new("Pieces", puzzle.orbits.iter().map(orbit).join(", "))
}

fn names(puzzle: &Puzzle, kind: MoveKind) -> Vec<&str> {
    puzzle.moves.iter().filter(|m| m.kind == kind).map(|m| m.name.as_str()).collect()
}

fn texts(list: &[Listed]) -> Vec<&str> {
    list.iter().map(|listed| listed.text.as_str()).collect()
}

/// `powers <U R>`.
fn definition(metric: &Metric) -> String {
    let rule = format!("{} <{}>", metric.rule.keyword(), texts(&metric.listed).join(" "));
    match texts(&metric.free).as_slice() {
        [] => rule,
        free => format!("{rule} free <{}>", free.join(" ")),
    }
}

impl Report for Puzzle {
    fn document(&self) -> Document {
        let mut facts = vec![pieces(self)];
        facts.extend(KINDS.map(|(kind, label, ..)| Fact::new(label, names(self, kind).join(" "))));
        let metrics = self.metrics.iter().map(|m| format!("{} = {}", m.name, definition(m)));
        facts.push(Fact::list("Metrics", metrics));
        facts.push(Fact::new("Methods", self.methods.iter().map(|m| &m.name).join(", ")));
        let mut document = Document::default();
        document.title(&self.name);
        document.facts(facts);
        document
    }

    fn json(&self) -> Value {
        let orbit =
            |o: &Orbit| json!({ "name": o.name, "pieces": o.pieces.len(), "twist": o.twist });
        let metric = |metric: &Metric| {
            json!({
                "name": metric.name,
                "rule": metric.rule.keyword(),
                "moves": texts(&metric.listed),
                "free": texts(&metric.free),
            })
        };
        let mut object = json!({ "format": JSON_FORMAT, "puzzle": self.name });
        object["orbits"] = self.orbits.iter().map(orbit).collect();
        for (kind, _, key, _) in KINDS {
            object[key] = json!(names(self, kind));
        }
        object["metrics"] = self.metrics.iter().map(metric).collect();
        object["methods"] = self.methods.iter().map(|method| method.name.as_str()).collect();
        object
    }

    fn records(&self) -> Vec<Vec<String>> {
        let mut records =
            vec![strings(["kind", "name", "detail"]), strings(["puzzle", &self.name, ""])];
        for orbit in &self.orbits {
            let pieces = orbit.pieces.iter().map(|piece| &piece.name).join(" ");
            records.push(strings(["orbit", &orbit.name, &pieces]));
        }
        for (kind, .., word) in KINDS {
            records.extend(names(self, kind).into_iter().map(|name| strings([word, name, ""])));
        }
        records.extend(self.metrics.iter().map(|m| strings(["metric", &m.name, &definition(m)])));
        records.extend(self.methods.iter().map(|method| strings(["method", &method.name, ""])));
        records
    }
}
