//! Resolving the names in `expect` lines. Their values are checked by `puzzlec test`.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use puzzlec_base::{Mistakes, Span, mistake};

use super::notation::Notation;
use super::scope::Scope;
use super::{metrics, studies};
use crate::puzzle::{Claim, DeclaredStudy, Expectation, Run, SOLVED, ValueClaim, ValueRun};
use crate::syntax::tree;

pub(super) fn resolve(
    scope: &Scope,
    studies: &[DeclaredStudy],
    notation: &mut Notation,
    mistakes: &mut Mistakes,
) -> Vec<Expectation> {
    let mut resolver = Resolver {
        scope,
        metrics: metrics::names(scope),
        own_metrics: studies.iter().map(|study| (study.name.as_str(), study.metric)).collect(),
        runs: HashMap::new(),
        value_runs: HashMap::new(),
        notation,
        mistakes,
    };
    let expectations = scope.claims.iter().filter_map(|written| {
        Some(Expectation { span: written.span.clone(), claim: resolver.claim(&written.value)? })
    });
    expectations.collect()
}

struct Resolver<'a, 'b> {
    scope: &'a Scope,
    metrics: Vec<&'a str>,
    /// The metric of each declared study.
    own_metrics: HashMap<&'a str, usize>,
    /// The runs asked for so far, by study, metric and moves.
    runs: HashMap<(&'a str, usize, Option<String>), Arc<Run>>,
    value_runs: HashMap<&'a str, Arc<ValueRun>>,
    notation: &'a mut Notation<'b>,
    mistakes: &'a mut Mistakes,
}

impl<'a> Resolver<'a, '_> {
    fn claim(&mut self, claim: &tree::Claim) -> Option<Claim> {
        Some(match claim {
            tree::Claim::Positions(count) => Claim::Positions(count.clone()),
            tree::Claim::GroupOrder(order) => Claim::GroupOrder(order.clone()),
            tree::Claim::Order(sequence, order) => {
                let sequence = self.notation.proper_sequence(sequence, self.mistakes)?;
                Claim::Order { sequence, order: order.clone() }
            }
            tree::Claim::Counts { study, question, counts } => {
                Claim::Counts(self.question(Some(study), question)?, counts.clone())
            }
            tree::Claim::GodsNumber { study, question, number } => {
                Claim::GodsNumber(self.question(study.as_ref(), question)?, *number)
            }
            tree::Claim::CountingBound(question, bound) => {
                Claim::CountingBound(self.question(None, question)?, *bound)
            }
            tree::Claim::Cases(study, cases) => {
                let study = self.study(study)?;
                if self.is_of_value(study)? {
                    return Some(self.value_claim(study, ValueClaim::Cases(cases.clone())));
                }
                let metric = self.own_metrics.get(study).copied().unwrap_or(0);
                Claim::Cases(self.run(study, metric, None), cases.clone())
            }
            tree::Claim::Value(study, claim) => {
                let study = self.study_of_kind(study, true)?;
                self.value_claim(study, claim.clone())
            }
        })
    }

    fn value_claim(&mut self, study: &'a str, claim: ValueClaim) -> Claim {
        let new = || Arc::new(ValueRun { study: study.to_owned(), rows: OnceLock::new() });
        Claim::Value(Arc::clone(self.value_runs.entry(study).or_insert_with(new)), claim)
    }

    /// `None` for a study that could not be read.
    fn is_of_value(&self, study: &str) -> Option<bool> {
        let Some(declared) = self.scope.studies.get(study) else { return Some(false) };
        Some(declared.body.as_ref()?.iter().any(|s| matches!(s.value, tree::Setting::Value(_))))
    }

    fn study_of_kind(&mut self, written: &Span, of_value: bool) -> Option<&'a str> {
        let study = self.study(written)?;
        if self.is_of_value(study)? == of_value {
            return Some(study);
        }
        let (counted, forms) = match of_value {
            true => ("a distance", format!("`expect {study} {} [1 …]`", self.metrics[0])),
            false => {
                ("a value", format!("`expect {study} {{ 0: 1 … }}` or `expect mean {study} …`"))
            }
        };
        self.mistakes.add(
            mistake!("`{study}` is a study of {counted}")
                .label(written, "this claim is for the other kind")
                .hint(format!("write {forms}")),
        );
        None
    }

    fn study(&mut self, written: &Span) -> Option<&'a str> {
        let declared = &self.scope.studies;
        // Only a name that is not spelled as declared needs a search through them all.
        match declared.get_key_value(written.text()) {
            Some((name, _)) => Some(name),
            None if self.mistakes.overflowed() => None,
            None => {
                let names = declared.keys().map(String::as_str).collect_vec();
                let index = self.mistakes.keep(studies::find(written, &names))?;
                Some(index.map_or(SOLVED, |index| names[index]))
            }
        }
    }

    fn question(&mut self, study: Option<&Span>, question: &tree::Question) -> Option<Arc<Run>> {
        let name = question.metric.text();
        if study.is_none() && self.scope.studies.contains_key(name) && !self.metrics.contains(&name)
        {
            self.mistakes.add(
                mistake!("a metric must follow the study `{name}`")
                    .label(&question.metric, "in which metric?")
                    .hint(format!("write `expect gods_number {name} {} …`", self.metrics[0])),
            );
            return None;
        }
        let study = study.map_or(Some(SOLVED), |name| self.study_of_kind(name, false));
        let metric = metrics::resolve(self.scope, &question.metric, self.mistakes);
        let moves = match &question.moves {
            Some(words) => {
                Some(self.notation.list(words, self.mistakes)?.iter().map(|m| &m.text).join(","))
            }
            None => None,
        };
        Some(self.run(study?, metric?, moves))
    }

    fn run(&mut self, study: &'a str, metric: usize, moves: Option<String>) -> Arc<Run> {
        let run = self.runs.entry((study, metric, moves.clone())).or_insert_with(|| {
            let (study, metric) = (study.to_owned(), self.metrics[metric].to_owned());
            Arc::new(Run { study, metric, moves, table: OnceLock::new() })
        });
        Arc::clone(run)
    }
}
