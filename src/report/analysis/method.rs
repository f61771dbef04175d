//! What `analyze` adds for a method: its phases side by side, and the bound that they give.

use num_rational::BigRational;
use num_traits::ToPrimitive;
use serde::Serialize;

use super::overview;
use crate::plan::{MethodBound, Study};
use crate::report::document::{Column, Document, Fact, Table};
use crate::report::json::{self, Numeral};
use crate::report::number;

pub(super) const COLUMNS: [&str; 4] = ["method", "goal", "turns", "bound"];

pub(super) fn describe(method: &MethodBound, phases: &[Study], document: &mut Document) {
    let row = |(at, phase): (usize, &Study)| {
        let [_, _, cases, mean, worst] = overview::cells(phase);
        let [place, turns] = [at + 1, method.turns[at]].map(|n| n.to_string());
        vec![place, method.stops[at].clone(), turns, cases, mean, worst]
    };
    let numbers = ["Turns", "Cases", "Mean", "Worst case"].map(|name| (name, Column::Numbers));
    let words = [("Phase", Column::Numbers), ("Ends at", Column::Words)];
    document.heading(&format!("Method {}", method.name));
    document.table(Table {
        columns: words.into_iter().chain(numbers).collect(),
        rows: phases.iter().enumerate().map(row).collect(),
    });
    let end = if method.solves { "solve any position" } else { "reach the last stop" };
    let bound = match &method.bound {
        Some(bound) => format!("at most {} to {end}", number::cost(bound)),
        None if phases.iter().all(|phase| phase.complete) => {
            "none: a phase can be left with a case that its moves cannot solve".into()
        }
        None => "none: not every phase was counted to the end".into(),
    };
    let kind = if phases.iter().any(|it| it.exact_weighted_mean().is_some()) {
        "weighted means"
    } else {
        "means"
    };
    let sum = sum_of_means(method, phases)
        .map(|sum| format!("{}, the sum of the {kind}", number::ratio(&sum, 2)));
    document.facts([Fact::new("Bound", bound), Fact::list("Mean", sum)]);
}

/// The sum of the phases' means, with cases weighed by their chance. `None` if there is no bound.
fn sum_of_means(method: &MethodBound, phases: &[Study]) -> Option<BigRational> {
    method.bound?;
    phases
        .iter()
        .map(|phase| phase.exact_weighted_mean().cloned().or_else(|| phase.exact_mean()))
        .sum()
}

#[derive(Serialize)]
pub(super) struct Record<'a> {
    sum_of_means: Option<f64>,
    method: &'a str,
    bound: Option<Numeral>,
}

pub(super) fn record<'a>(method: &'a MethodBound, phases: &[Study]) -> Record<'a> {
    let sum_of_means = sum_of_means(method, phases).and_then(|sum| sum.to_f64());
    Record { sum_of_means, method: &method.name, bound: method.bound.map(json::cost) }
}

/// A phase's cells under [`COLUMNS`].
pub(super) fn cells(method: &MethodBound, phase: usize) -> [String; 4] {
    let bound = method.bound.as_ref().map(number::cost).unwrap_or_default();
    [method.name.clone(), method.stops[phase].clone(), method.turns[phase].to_string(), bound]
}
