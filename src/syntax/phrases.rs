//! From pest's pairs to the tree, for `notation` lines.

use super::Rule;
use super::build::{Builder, Pair, child, children, first, last, optional};
use crate::diagnostic::Span;

/// A `notation` line.
pub(crate) struct Phrasing {
    /// The texts between the quotes.
    pub patterns: Vec<Span>,
    pub steps: Vec<PhraseStep>,
    /// The names in its braces, each with its move.
    pub mode: Option<Vec<(Span, Span)>>,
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
        let name = |name: Pair| (self.span(&first(&name)), self.span(&last(&name)));
        let mode = optional(pair, Rule::mode);
        Phrasing {
            patterns: children(pair, Rule::string).map(pattern).collect(),
            steps: children(pair, Rule::phrase_step).map(step).collect(),
            mode: mode.map(|mode| children(&mode, Rule::mode_name).map(name).collect()),
        }
    }
}
