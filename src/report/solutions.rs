//! What `solve` prints. Each position is written as soon as it is answered.

use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::document::{Column, Document, Fact, Table};
use super::{Format, escape, number, or_no_moves, strings};
use crate::compile::Form;
use crate::plan::{Answer, Entry, Refusal, Written};

const COLUMNS: [&str; 8] =
    ["line", "input", "solution", "length", "optimal", "alternative", "rank", "error"];

/// A position, and what came of it.
pub(crate) struct SolveReport<'a> {
    pub entry: &'a Entry,
    pub result: &'a Result<Answer, Refusal>,
}

impl SolveReport<'_> {
    /// `is_first` says that nothing has been written before it. A refusal is no part of a document:
    /// it goes to standard error.
    pub fn render(&self, format: Format, is_first: bool) -> String {
        let gap = if is_first { "" } else { "\n" };
        match (format, self.result) {
            (Format::Json, _) => escape::json(&self.json()),
            (Format::Csv, _) => {
                let header = is_first.then(|| strings(COLUMNS));
                escape::csv(&header.into_iter().chain(self.records()).collect_vec())
            }
            (_, Err(_)) => String::new(),
            // With no blank line under a solution, a batch shows which lines belong together.
            (Format::Text, Ok(answer)) => {
                gap.to_owned() + &self.document(answer).text().replacen("\n\n", "\n", 1)
            }
            (Format::Markdown, Ok(answer)) => gap.to_owned() + &self.document(answer).markdown(),
        }
    }

    /// The position as it was written, or its name if it takes rows of numbers.
    fn input(&self) -> &str {
        let name = self.entry.name.as_ref().filter(|_| self.entry.form == Some(Form::Rows));
        name.unwrap_or(&self.entry.text)
    }

    fn document(&self, answer: &Answer) -> Document {
        let best = &answer.solutions[0];
        let proof = match answer.optimal {
            true => "proven shortest",
            false if answer.solutions.iter().any(|other| other.length < best.length) => {
                "not the shortest"
            }
            false => "not proven shortest",
        };
        let rank = answer.rank.iter().map(|metric| format!("{} {metric}", rank(best)));
        let described = self.entry.name.iter().map(String::as_str).chain([self.input()]);
        let described = described.filter(|text| !text.is_empty()).dedup().join(": ");
        let input = self.entry.line.map(|line| format!("line {line}: {described}"));
        let unsolved = answer.unsolved.iter().map(|(name, why)| format!("{name}: {why}"));
        let mut document = Document::default();
        document.note(vec![or_no_moves(&best.moves)]);
        document.facts([
            Fact::list("Input", input),
            Fact::new(
                "Length",
                format!("{} {}, {proof}", number::cost(&best.length), answer.metric),
            ),
            Fact::list("Rank", rank),
            Fact::list("Reaches", best.alternative.clone()),
            Fact::list("Phases", phases(best)),
            Fact::list(
                "Solutions",
                answer.is_list.then(|| number::count(&answer.solutions.len().into())),
            ),
            Fact::list("Unsolved", unsolved),
        ]);
        if answer.solutions.len() > 1 {
            document.table(table(answer));
        }
        document
    }

    pub fn json(&self) -> Value {
        let mut object = Map::from_iter([("input".into(), json!(self.input()))]);
        match self.result {
            Ok(answer) => {
                let one = |solution| solution_json(solution, answer.rank.is_some());
                object.extend(one(&answer.solutions[0]));
                object["optimal"] = json!(answer.optimal);
                if answer.is_list {
                    object.insert("solutions".into(), answer.solutions.iter().map(one).collect());
                }
                if !answer.unsolved.is_empty() {
                    let unsolved = answer.unsolved.iter();
                    let unsolved =
                        unsolved.map(|(name, why)| json!({"alternative": name, "error": why}));
                    object.insert("unsolved".into(), unsolved.collect());
                }
            }
            Err(Refusal { error, faults }) => {
                object.insert("error".into(), json!(error.to_string()));
                let hint = error.diagnostics().first().and_then(|first| first.hint.as_ref());
                object.extend(hint.map(|hint| ("hint".into(), json!(hint))));
                if !faults.is_empty() {
                    let faults = faults.iter().map(|f| json!({"kind": f.kind, "slots": f.slots}));
                    object.insert("faults".into(), faults.collect());
                }
            }
        }
        object.extend(self.entry.name.as_ref().map(|name| ("name".into(), json!(name))));
        object.extend(self.entry.line.map(|line| ("line".into(), json!(line))));
        object.into()
    }

    fn records(&self) -> Vec<Vec<String>> {
        let line = self.entry.line.map(|line| line.to_string()).unwrap_or_default();
        let input = self.input();
        let record = |solution: &Written| {
            let (length, optimal) = (number::cost(&solution.length), solution.optimal.to_string());
            let alternative = solution.alternative.as_deref().unwrap_or_default();
            let rank = solution.rank.as_ref().map(number::cost).unwrap_or_default();
            strings([&line, input, &solution.moves, &length, &optimal, alternative, &rank, ""])
        };
        match self.result {
            Ok(answer) => answer.solutions.iter().map(record).collect(),
            Err(Refusal { error, .. }) => {
                let message = error.to_string().replace('\n', "; ");
                vec![strings([&line, input, "", "", "", "", "", &message])]
            }
        }
    }
}

fn rank(solution: &Written) -> String {
    solution.rank.as_ref().map_or("none in".into(), number::cost)
}

fn phases(solution: &Written) -> impl Iterator<Item = String> {
    solution.phases.iter().map(|phase| {
        let (length, goal) = (number::cost(&phase.length), &phase.goal);
        let how = match (phase.detour.turned, phase.detour.inverse) {
            (false, false) => "",
            (true, false) => ", on another axis",
            (false, true) => ", on the inverse",
            (true, true) => ", on another axis of the inverse",
        };
        format!("{}  // {length} to {goal}{how}", or_no_moves(&phase.moves))
    })
}

fn table(answer: &Answer) -> Table {
    let (is_ranked, is_named) = (answer.rank.is_some(), answer.solutions[0].alternative.is_some());
    let columns = [
        Some(("Length", Column::Numbers)),
        is_ranked.then_some(("Rank", Column::Numbers)),
        is_named.then_some(("Reaches", Column::Words)),
        Some(("Solution", Column::Words)),
    ];
    let row = |solution: &Written| {
        let rank = is_ranked.then(|| solution.rank.as_ref().map(number::cost).unwrap_or_default());
        let cells = [Some(number::cost(&solution.length)), rank, solution.alternative.clone()];
        cells.into_iter().flatten().chain([or_no_moves(&solution.moves)]).collect()
    };
    Table {
        columns: columns.into_iter().flatten().collect(),
        rows: answer.solutions.iter().map(row).collect(),
    }
}

fn solution_json(solution: &Written, is_ranked: bool) -> Map<String, Value> {
    let phases = solution.phases.iter().map(|phase| {
        json!({"goal": phase.goal, "solution": phase.moves, "length": number::json_cost(&phase.length),
            "inverse": phase.detour.inverse, "turned": phase.detour.turned})
    });
    let keys = [
        ("solution", Some(json!(solution.moves))),
        ("length", Some(number::json_cost(&solution.length))),
        ("optimal", Some(json!(solution.optimal))),
        ("rank", is_ranked.then(|| json!(solution.rank.as_ref().map(number::json_cost)))),
        ("alternative", solution.alternative.as_ref().map(|name| json!(name))),
        ("phases", (phases.len() > 0).then(|| phases.collect())),
    ];
    keys.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
}
