//! Resolving the names in `expect` lines. Their values are checked by `puzzlec test`.

use itertools::Itertools;

use super::metrics;
use super::notation::Notation;
use super::scope::Scope;
use crate::diagnostic::{Diagnostic, Mistakes, Span, suggest};
use crate::puzzle::{Claim, Expectation};
use crate::syntax::tree;

const STUDIES: [&str; 1] = ["solved"];

pub(super) fn resolve(
    scope: &Scope,
    notation: &mut Notation,
    mistakes: &mut Mistakes,
) -> Vec<Expectation> {
    let mut resolver = Resolver { scope, metrics: metrics::names(scope), notation, mistakes };
    let expectations = scope.claims.iter().filter_map(|written| {
        Some(Expectation { span: written.span.clone(), claim: resolver.claim(&written.value)? })
    });
    expectations.collect()
}

struct Resolver<'a, 'b> {
    scope: &'a Scope,
    metrics: Vec<&'a str>,
    notation: &'a mut Notation<'b>,
    mistakes: &'a mut Mistakes,
}

impl Resolver<'_, '_> {
    fn claim(&mut self, claim: &tree::Claim) -> Option<Claim> {
        Some(match claim {
            tree::Claim::Positions(count) => Claim::Positions(count.clone()),
            tree::Claim::GroupOrder(order) => Claim::GroupOrder(order.clone()),
            tree::Claim::Order(sequence, order) => {
                self.notation.proper_sequence(sequence, self.mistakes)?;
                Claim::Order { sequence: sequence.span.text().to_owned(), order: order.clone() }
            }
            tree::Claim::Counts { study, question, counts } => {
                let study = self.mistakes.keep(study_named(study));
                let (metric, moves) = self.question(question)?;
                Claim::Counts { study: study?.to_owned(), metric, moves, counts: counts.clone() }
            }
            tree::Claim::GodsNumber(question, number) => {
                let (metric, moves) = self.question(question)?;
                Claim::GodsNumber { metric, moves, number: *number }
            }
        })
    }

    /// The metric and the moves, as the command line would give them.
    fn question(&mut self, question: &tree::Question) -> Option<(String, Option<String>)> {
        // Only a name that is not spelled as declared needs a search through them all.
        let metric = match self.scope.metrics.get_index_of(question.metric.text()) {
            None if !self.mistakes.overflowed() => {
                self.mistakes.keep(metrics::find(&question.metric, &self.metrics))
            }
            exact => exact,
        };
        let moves = match &question.moves {
            Some(words) => {
                Some(self.notation.list(words, self.mistakes)?.iter().map(|m| &m.text).join(","))
            }
            None => None,
        };
        Some((self.metrics[metric?].to_owned(), moves))
    }
}

fn study_named(name: &Span) -> Result<&'static str, Diagnostic> {
    STUDIES.into_iter().find(|study| study.eq_ignore_ascii_case(name.text())).ok_or_else(|| {
        Diagnostic::new(format!("there is no study named `{}`", name.text()))
            .label(name, "not a study")
            .hint(suggest(name.text(), "studies", STUDIES))
    })
}
