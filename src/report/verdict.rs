//! What `test` prints: a verdict on each `expect` line.

use anstyle::{AnsiColor, Style};
use itertools::Itertools;
use puzzlec_base::{Diagnostic, Error, Progress, Span, mistake, place};
use serde::Serialize;

use super::document::{Column, Document, Table};
use super::{Report, inert, number, strings};
use crate::plan::{AnalyzeOptions, Comparison, Figure};
use crate::puzzle::{Expectation, Puzzle};

/// A line's claim is cut to this many characters. Its place says where the rest is.
const MAX_CLAIM: usize = 60;

/// How one `expect` line fared, or a file that did not compile.
#[derive(Clone, Debug)]
pub struct Verdict {
    place: String,
    claim: String,
    /// Why the line failed. `None` if it passed.
    pub failure: Option<Error>,
}

impl Puzzle {
    /// Works out the figure that one of this puzzle's [`expectations`](Self::expectations) states,
    /// and compares them. Only the resources of `options` are used.
    pub fn test(
        &self,
        line: &Expectation,
        options: &AnalyzeOptions,
        progress: &dyn Progress,
    ) -> Verdict {
        Verdict::new(&line.span, Error::catching(|| self.compare(&line.claim, options, progress)))
    }
}

impl Verdict {
    fn new(span: &Span, outcome: Result<Comparison, Error>) -> Self {
        let failure = match outcome {
            Ok(comparison) if comparison.expected == comparison.found => None,
            Ok(comparison) => Some(mismatch(span, &comparison).into()),
            Err(error) => Some(unchecked(span, &error)),
        };
        let claim = span.source.text[span.bytes.clone()].split_whitespace().join(" ");
        Self { place: place(span), claim, failure }
    }

    /// The verdict on a file that does not compile.
    pub fn not_loaded(file: &str, error: Error) -> Self {
        Self { place: file.into(), claim: "cannot be loaded".into(), failure: Some(error) }
    }

    fn word(&self) -> &'static str {
        if self.failure.is_some() { "FAIL" } else { "ok" }
    }

    /// Its styled line of the text form, which is printed as soon as it is known.
    pub fn line(&self) -> String {
        let colour = if self.failure.is_some() { AnsiColor::Red } else { AnsiColor::Green };
        let style: Style = colour.on_default();
        let claim = match self.claim.char_indices().nth(MAX_CLAIM) {
            Some((cut, _)) => format!("{}…", &self.claim[..cut]),
            None => self.claim.clone(),
        };
        format!("{style}{:4}{style:#}  {}  {}\n", self.word(), inert(&self.place), inert(&claim))
    }

    fn reason(&self) -> Option<String> {
        self.failure.as_ref().map(Error::to_string)
    }
}

/// The reason that a claim could not be checked, moved to the claim's place.
fn unchecked(span: &Span, error: &Error) -> Error {
    let mut diagnostic = Diagnostic::new(error.to_string()).label(span, "this was not checked");
    diagnostic.hint = error.diagnostics().iter().find_map(|cause| cause.hint.clone());
    Error::new(error.kind(), diagnostic)
}

fn mismatch(span: &Span, Comparison { expected, found }: &Comparison) -> Diagnostic {
    if let (Figure::Values(expected), Figure::Values(found)) = (expected, found) {
        // Only the values whose counts are wrong are worth showing.
        let wrong = expected.iter().cloned().zip(found.iter().cloned()).filter(|(a, b)| a != b);
        let (expected, found) = wrong.unzip();
        let [expected, found] = [expected, found].map(|rows| figure(&Figure::Values(rows)));
        return mistake!("expected {expected}, but found {found}")
            .label(span, format!("it has {found}"));
    }
    let message = format!("expected {}, but found {}", figure(expected), figure(found));
    let label = match (expected, found) {
        (Figure::Counts(expected), Figure::Counts(found)) => {
            match expected.iter().zip(found).find_position(|(expected, found)| expected != found) {
                Some((row, (expected, found))) => format!(
                    "count {} of the list is {}, not {}",
                    row + 1,
                    number::count(found),
                    number::count(expected)
                ),
                None => format!("the table has only {}", number::several(found.len(), "row")),
            }
        }
        _ => format!("it is {}", figure(found)),
    };
    Diagnostic::new(message).label(span, label)
}

fn figure(figure: &Figure) -> String {
    match figure {
        Figure::Count(count) => number::count(count),
        Figure::Distance(distance) => number::cost(distance),
        Figure::Number(number, None) => number.ratio().to_string(),
        Figure::Number(number, Some(places)) => number::signed(&number.ratio(), *places),
        Figure::Values(rows) => {
            format!("{{ {} }}", rows.iter().map(|(value, n)| format!("{value}: {n}")).join("  "))
        }
        Figure::Counts(counts) => format!("[{}]", counts.iter().join(" ")),
    }
}

/// The verdicts of one run.
#[derive(Clone, Debug, Default)]
pub struct Verdicts(pub Vec<Verdict>);

#[derive(Serialize)]
struct Record<'a> {
    passed: usize,
    failed: usize,
    results: Vec<VerdictRecord<'a>>,
}

#[derive(Serialize)]
struct VerdictRecord<'a> {
    place: &'a str,
    claim: &'a str,
    passed: bool,
    error: Option<String>,
}

impl Verdicts {
    fn passed_and_failed(&self) -> (usize, usize) {
        let failed = self.0.iter().filter(|verdict| verdict.failure.is_some()).count();
        (self.0.len() - failed, failed)
    }

    /// `3 passed, 0 failed`.
    pub fn tally(&self) -> String {
        let (passed, failed) = self.passed_and_failed();
        format!("{passed} passed, {failed} failed")
    }
}

impl Report for Verdicts {
    fn document(&self) -> Document {
        let mut document = Document::default();
        document.table(Table {
            columns: ["Result", "Place", "Claim"].map(|name| (name, Column::Words)).into(),
            rows: self.0.iter().map(|v| strings([v.word(), &v.place, &v.claim])).collect(),
        });
        document.note(vec![self.tally()]);
        document
    }

    fn fields(&self) -> impl Serialize {
        let (passed, failed) = self.passed_and_failed();
        let results = self.0.iter().map(|it @ Verdict { place, claim, failure }| VerdictRecord {
            place,
            claim,
            passed: failure.is_none(),
            error: it.reason(),
        });
        Record { passed, failed, results: results.collect() }
    }

    fn records(&self) -> Vec<Vec<String>> {
        let record = |v: &Verdict| {
            let passed = v.failure.is_none().to_string();
            strings([&v.place, &v.claim, &passed, &v.reason().unwrap_or_default()])
        };
        let header = strings(["place", "claim", "passed", "error"]);
        [header].into_iter().chain(self.0.iter().map(record)).collect()
    }
}
