//! From pest's pairs to the tree, for `notation` lines.

use puzzlec_base::diagnostic::Span;

use super::Rule;
use super::build::{Builder, Pair, child, children, first, last, optional};
use super::tree::{Spanned, Term};

/// A `notation` line.
pub(crate) struct Phrasing {
    /// The texts between the quotes.
    pub patterns: Vec<Span>,
    pub steps: Vec<PhraseStep>,
    /// The names in its braces.
    pub mode: Option<Vec<Naming>>,
}

/// A name in the braces of a `notation` line, and its moves.
pub(crate) struct Naming {
    pub name: Span,
    pub moves: Spanned<Vec<Term>>,
    /// Whether its line is without the word `read`.
    pub is_written: bool,
}

impl Naming {
    /// Whether it could be this move, perhaps with an amount: `x2` could be `x`.
    pub fn clashes_with(&self, declared: &str) -> bool {
        let amount = self.name.text().strip_prefix(declared);
        amount.is_some_and(|amount| amount.bytes().all(|byte| byte.is_ascii_digit()))
    }
}

/// Moves, of which the last may take a number of the pattern: `R2`, `U<a>` or `<move><n>'`.
pub(crate) struct PhraseStep {
    /// `None` for `<move>`.
    pub word: Option<Span>,
    /// With its angle brackets.
    pub number: Option<Span>,
    /// The amount after `<move>`, or -1 for a prime after the number.
    pub amount: i64,
}

impl Builder<'_, '_> {
    pub(super) fn phrasing(&self, pair: &Pair) -> Phrasing {
        let pattern = |string| self.span(&child(&string, Rule::text));
        let step = |step: Pair| PhraseStep {
            word: optional(&step, Rule::word).map(|word| self.span(&word)),
            number: optional(&step, Rule::number_slot).map(|slot| self.span(&slot)),
            amount: optional(&step, Rule::repeat)
                .or(optional(&step, Rule::prime))
                .map_or(1, |written| super::build::amount(written.as_str())),
        };
        Phrasing {
            patterns: children(pair, Rule::string).map(pattern).collect(),
            steps: children(pair, Rule::phrase_step).map(step).collect(),
            mode: optional(pair, Rule::mode).map(|_| self.names(pair)),
        }
    }

    pub(super) fn names(&self, line: &Pair) -> Vec<Naming> {
        let is_written = optional(line, Rule::kw_read).is_none();
        let naming = |pair: Pair| {
            let moves = self.spanned(&last(&pair), vec![self.term(&last(&pair))]);
            Naming { name: self.span(&first(&pair)), moves, is_written }
        };
        children(&child(line, Rule::mode), Rule::mode_name).map(naming).collect()
    }
}
