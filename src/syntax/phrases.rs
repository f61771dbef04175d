//! From pest's pairs to the tree, for `notation` lines.

use super::Rule;
use super::build::{Builder, Pair, child, children, first, last, optional};
use super::tree::{Naming, PhraseStep, Phrasing};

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
