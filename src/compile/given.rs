//! Checking the `given` lines, and gathering them by metric.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use num_traits::{Signed, ToPrimitive};
use puzzlec_base::{
    Diagnostic, Mistakes, Span, diagnostic::Result, excerpt, find_name, grouped, mistake,
};

use super::scope::Scope;
use crate::puzzle::{Axes, Factored, Given, GivenMetric, limits};
use crate::syntax::tree::{self, Factor, Figure};

/// The names of the given metrics, in order.
pub(super) fn metric_names(scope: &Scope) -> Vec<&str> {
    let lines = scope.given.iter().filter(|line| matches!(line.figure, Figure::Axes { .. }));
    lines.map(|line| line.metrics[0].text()).unique().collect()
}

/// `None` for a puzzle of pieces, and after a mistake.
pub(super) fn resolve(scope: &Scope, mistakes: &mut Mistakes) -> Option<Given> {
    let span = scope.given.first()?.span.clone();
    mistakes.keep(check_alone(scope, &span))?;
    let names = metric_names(scope);

    // What is given, by its keyword and by the metric that it is for, if only for one.
    let mut lines = IndexMap::<(&str, Option<usize>), &tree::Given>::new();
    for line in &scope.given {
        let keyword = match line.figure {
            Figure::Positions(_) => "positions",
            Figure::GroupOrder(_) => "group_order",
            Figure::Axes { .. } => "metric",
        };
        let named =
            line.metrics.iter().map(|name| mistakes.keep(find_name(name, "metric", &names)));
        let named = named.collect::<Option<Vec<_>>>()?.into_iter().unique().map(Some);
        for metric in named.chain(line.metrics.is_empty().then_some(None)) {
            let earlier = lines.insert((keyword, metric), line).map(|earlier| &earlier.span);
            if let Some(first) = earlier.filter(|it| Arc::ptr_eq(&it.source, &line.span.source)) {
                let mistake = Diagnostic::new("this is given twice").hint("keep one of them");
                mistakes.add(mistake.repeated("given", &line.span, first));
                return None;
            }
        }
    }

    let (mut sizes, mut axes) = (IndexMap::new(), IndexMap::new());
    for (&key, line) in &lines {
        match &line.figure {
            Figure::Positions(factors) | Figure::GroupOrder(factors) => {
                sizes.insert(key, mistakes.keep(product(factors, &line.span)));
            }
            Figure::Axes { span, axes: count, layer, layers } => {
                axes.insert(key.1, mistakes.keep(checked_axes(span, *count, layer, *layers)));
            }
        }
    }
    let size = |keyword, at| sizes.get(&(keyword, Some(at))).or(sizes.get(&(keyword, None)));
    let missing = match (0..names.len()).find(|&at| size("positions", at).is_none()) {
        _ if names.is_empty() => Some(("a metric".into(), "metric htm = 3 axes of [1 3]^2")),
        Some(at) => Some((format!("the positions in `{}`", names[at]), "positions = 7! * 3^6")),
        None => None,
    };
    if let Some((what, example)) = missing {
        mistakes.add(
            mistake!("a puzzle that is given by formulas needs {what}")
                .label(&span, "the formulas start here")
                .hint(format!("add a line such as `given {example}`")),
        );
        return None;
    }
    let metric = |(at, name): (usize, &&str)| {
        Some(GivenMetric {
            name: (*name).to_owned(),
            positions: size("positions", at)?.clone()?,
            group_order: size("group_order", at).cloned().flatten(),
            axes: axes[&Some(at)].clone()?,
        })
    };
    Some(Given { metrics: names.iter().enumerate().map(metric).collect::<Option<_>>()?, span })
}

/// A formula must never stand in for what can be worked out from pieces.
fn check_alone(scope: &Scope, given: &Span) -> Result<()> {
    // The default metrics are written nowhere.
    let metrics = scope.metrics.values().map(|metric| &metric.name);
    let cuts = scope.cuts.iter().map(|cut| &cut.span);
    let mut built = cuts
        .chain(scope.orbits.values().map(|orbit| &orbit.name))
        .chain(scope.moves.values().map(|(_, declared)| &declared.name))
        .chain(metrics.filter(|name| !name.source.name.is_empty()))
        .chain(scope.studies.values().map(|study| &study.name));
    built.next().map_or(Ok(()), |other| {
        Err(Diagnostic::new("a puzzle is either built from pieces or given by formulas")
            .label(given, "this gives it")
            .label(other, "this is for one that is built")
            .hint("keep them apart with `if … { … } else { … }`, or check a size with `expect`"))
    })
}

fn product(factors: &[Factor], line: &Span) -> Result<Factored> {
    if factors.len() > limits::FACTORS {
        return Err(Diagnostic::new("this product has too many factors")
            .label(line, format!("it has {}", factors.len()))
            .hint(format!("the limit is {}", limits::FACTORS)));
    }
    let mut product = Factored::default();
    for Factor { span, base, is_factorial, exponent } in factors {
        let refusal = |message: &str, hint: String| {
            let value = excerpt(&base.to_string());
            Diagnostic::new(message).label(span, format!("its base is {value}")).hint(hint)
        };
        let (ratio, exponent) = (base.ratio(), i128::from(*exponent));
        if *is_factorial {
            let top = base.whole().and_then(|whole| whole.to_u32());
            let top = top.filter(|&top| top <= limits::FACTORIAL).ok_or_else(|| {
                let hint = format!("`!` takes a whole number from 0 to {}", limits::FACTORIAL);
                refusal("this factorial cannot be worked out", hint)
            })?;
            product.multiply_by_factorial(top, exponent);
        } else if ratio.is_positive() {
            product.multiply(ratio.numer().magnitude(), exponent);
            product.multiply(ratio.denom().magnitude(), -exponent);
        } else {
            return Err(refusal("a factor must be above 0", "a size is at least 1".into()));
        }
        if exponent.unsigned_abs() > limits::GIVEN_DIGITS.into() {
            return Err(too_large(span));
        }
    }
    if let Some(divisor) = product.divisor() {
        return Err(Diagnostic::new("this size is not a whole number")
            .label(line, format!("a division by {} is left over", excerpt(&divisor.to_string())))
            .hint("check its divisors and their exponents"));
    }
    if product.log10() > limits::GIVEN_DIGITS as f64 { Err(too_large(line)) } else { Ok(product) }
}

fn too_large(span: &Span) -> Diagnostic {
    let limit = grouped(limits::GIVEN_DIGITS);
    Diagnostic::new("this size is too large")
        .label(span, "even for a formula")
        .hint(format!("the limit is {limit}, for an exponent and for the number of digits"))
}

fn checked_axes(span: &Span, axes: i64, layer: &[i64], layers: i64) -> Result<Axes> {
    let (message, hint) = if axes < 2 || layers < 1 {
        ("there must be 2 axes or more, and a layer on each", "a single axis needs no bound".into())
    } else if layer[0] != 1 || layer[1..].iter().all(|&count| count == 0) {
        let hint = "`[1 3]` is a layer at rest, and 3 positions at a cost of 1";
        ("a layer's table starts with 1, and goes on with its turns", hint.into())
    } else if layer.len() > limits::LAYER_COST + 1 {
        ("this layer's table is too long", format!("the limit is a cost of {}", limits::LAYER_COST))
    } else {
        let layer = layer.iter().map(|count| count.unsigned_abs()).collect();
        return Ok(Axes { count: axes.unsigned_abs(), layer, layers: layers.unsigned_abs() });
    };
    Err(Diagnostic::new(message).label(span, "in this metric").hint(hint))
}
