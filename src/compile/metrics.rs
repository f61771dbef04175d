//! Resolving the lists of moves in metrics.

use num_integer::Integer;
use puzzlec_base::{Diagnostic, Mistakes, Span, all, find_name};

use super::notation::Notation;
use super::scope::Scope;
use crate::puzzle::{Cost, Listed, Metric, MoveKind, Rule, limits};
use crate::syntax::tree::{self, MetricRule, Spanned};

/// Gives a file with no metric its two, over its own moves and then `more`.
pub(super) fn declare_defaults(scope: &mut Scope, more: Option<Span>) {
    if !scope.metrics.is_empty() {
        return;
    }
    let own = scope.moves.values().filter(|(kind, _)| *kind == MoveKind::Move);
    let moves: Vec<Span> = own.map(|(_, declared)| declared.name.clone()).chain(more).collect();
    for declared in tree::Metric::defaults(&moves) {
        scope.metrics.insert(declared.name.text().to_owned(), declared);
    }
}

pub(super) fn names(scope: &Scope) -> Vec<&str> {
    let given = super::given::metric_names(scope);
    if given.is_empty() { scope.metrics.keys().map(String::as_str).collect() } else { given }
}

/// Which of the definition's metrics is `written`.
pub(super) fn resolve(scope: &Scope, written: &Span, mistakes: &mut Mistakes) -> Option<usize> {
    // Only a name that is not spelled as declared needs a search through them all.
    match scope.metrics.get_index_of(written.text()) {
        None if !mistakes.overflowed() => {
            mistakes.keep(find_name(written, "metric", &names(scope)))
        }
        exact => exact,
    }
}

pub(super) fn metrics(
    scope: &Scope,
    notation: &mut Notation,
    mistakes: &mut Mistakes,
) -> Vec<Metric> {
    let declared = scope.metrics.iter();
    declared.filter_map(|(name, d)| metric(name, d.body.as_ref()?, notation, mistakes)).collect()
}

fn metric(
    name: &str,
    body: &tree::Metric,
    notation: &mut Notation,
    mistakes: &mut Mistakes,
) -> Option<Metric> {
    let free = notation.list(&body.free, mistakes);
    let (rule, listed) = match &body.rule {
        MetricRule::Named(keyword, words) => {
            let keywords: Vec<&str> = Rule::OF_LISTS.iter().map(Rule::keyword).collect();
            let rule = mistakes.keep(find_name(keyword, "metric rule", &keywords));
            let listed = notation.list(words, mistakes)?;
            (Rule::OF_LISTS[rule?].clone(), listed)
        }
        MetricRule::Costs(table) => {
            let mut denominator = 1;
            let rows = all(table.iter().map(|(word, cost)| {
                let turns = notation.list(std::slice::from_ref(word), mistakes);
                let cost = mistakes.keep(check_cost(cost, &mut denominator));
                Some((mistakes.keep(one_turn(word, turns?))?, cost?))
            }))?;
            let prices = rows.iter().map(|(turn, cost)| (turn.power, *cost)).collect();
            (Rule::Costs(prices), rows.into_iter().map(|(turn, _)| turn).collect())
        }
    };
    Some(Metric { name: name.to_owned(), rule, listed, free: free? })
}

fn one_turn(word: &Span, turns: Vec<Listed>) -> Result<Listed, Diagnostic> {
    let [turn] = <[Listed; 1]>::try_from(turns).map_err(|turns| {
        Diagnostic::new("a cost is for a single turn")
            .label(word, format!("this is {} turns", turns.len()))
            .hint(format!("give it a name, like `move Both = {}`, and price that", word.text()))
    })?;
    Ok(turn)
}

/// Engines count in whole multiples of one fraction, so a metric's costs must share a small one.
fn check_cost(cost: &Spanned<Cost>, denominator: &mut u64) -> Result<Cost, Diagnostic> {
    if cost.value > Cost::from(limits::COST) {
        return Err(Diagnostic::new("this cost is too large")
            .label(&cost.span, format!("the limit is {}", limits::COST))
            .hint("scale all the costs down, or leave the turn out to forbid it"));
    }
    let common = u128::from(*denominator).lcm(&u128::from(*cost.value.denom()));
    if common > limits::COST.into() {
        return Err(Diagnostic::new("the costs of this metric are too finely divided")
            .label(&cost.span, format!("with this one they are counted in steps of 1/{common}"))
            .hint(format!("round them: the finest step is 1/{}", limits::COST)));
    }
    *denominator = common as u64;
    Ok(cost.value)
}
