//! Handing `let` lines and other expressions to the checker in `expr`.

use std::sync::Arc;

use super::pieces::Pieces;
use super::scope::Scope;
use crate::diagnostic::{Diagnostic, Mistakes, Source};
use crate::error::Result;
use crate::expr::tree::Expression;
use crate::expr::{Formulas, OrbitFacts, Type};
use crate::group::Point;
use crate::puzzle::{Formula, Orbit};
use crate::syntax::parse_expression;

/// `None` if an orbit has a mistake, since its name would then seem undeclared.
pub(super) fn declare(
    scope: &Scope,
    pieces: &Pieces,
    colours: &[Point],
    mistakes: &mut Mistakes,
) -> Option<Formulas> {
    let facts = |orbit: &Orbit| OrbitFacts {
        name: orbit.name.clone(),
        size: orbit.pieces.len(),
        twists: orbit.twist,
        has_alike: orbit.has_alike(colours),
    };
    let definitions =
        scope.definitions.iter().filter(|(name, _)| !pieces.aliases.contains_key(*name));
    let definitions = definitions.map(|(name, declared)| {
        if pieces.is_orbit(name) {
            mistakes.add(
                Diagnostic::new(format!("`{name}` is already the name of an orbit"))
                    .label(&declared.name, "an expression could not tell them apart")
                    .hint("give this another name"),
            );
        }
        (name.clone(), declared.body.clone().map(Arc::new))
    });
    let (orbits, definitions) = (pieces.orbits.iter().map(facts).collect(), definitions.collect());
    pieces.is_whole().then(|| Formulas::new(orbits, definitions, mistakes))
}

/// Adds what a study can count.
pub(super) fn value(
    formulas: &mut Formulas,
    written: &Expression,
    found: &mut Mistakes,
) -> Formula {
    let countable = [Type::Number, Type::Truth, Type::Word, Type::Split];
    Formula { span: written.span.clone(), node: formulas.add(written, &countable, found) }
}

pub(super) fn condition(
    formulas: &mut Formulas,
    written: &Expression,
    found: &mut Mistakes,
) -> Formula {
    Formula { span: written.span.clone(), node: formulas.add(written, &[Type::Truth], found) }
}

/// For expressions that a caller writes. Add them to a copy of the puzzle's formulas.
impl Formulas {
    pub(crate) fn read_value(&mut self, text: &str) -> Result<Formula> {
        self.read("--value", text, value)
    }

    pub(crate) fn read_condition(&mut self, text: &str) -> Result<Formula> {
        self.read("--where", text, condition)
    }

    fn read(
        &mut self,
        flag: &str,
        text: &str,
        add: fn(&mut Self, &Expression, &mut Mistakes) -> Formula,
    ) -> Result<Formula> {
        let written = parse_expression(&Source::new(flag, text))?;
        let mut mistakes = Mistakes::default();
        let formula = add(self, &written, &mut mistakes);
        Ok(mistakes.finish(Some(formula))?)
    }
}
