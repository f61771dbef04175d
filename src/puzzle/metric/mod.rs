//! Metrics: the rules that turn a list of moves into priced turns.
//!
//! To add a rule, give [`Rule`] a variant and a keyword, and put it in [`Rule::OF_LISTS`]. The
//! grammar takes any word before a list of moves. Then say which turns it makes, in [`pricing`] and
//! for moves with `when` in [`guarded`]. Engines see only those [turns](turn), and need no change.

mod axis_length;
mod guarded;
mod length;
mod pricing;

use puzzlec_base::Span;

use super::{Cost, Power, TurnSet};

/// A rule, and the moves that it applies to unless a question lists others.
#[derive(Clone, Debug)]
pub(crate) struct Metric {
    pub name: String,
    pub rule: Rule,
    pub listed: Vec<Listed>,
    /// The moves after `free`.
    pub free: Vec<Listed>,
}

/// What one unit of cost buys.
#[derive(Clone, Debug)]
pub(crate) enum Rule {
    /// Any power of a listed move.
    Powers,
    /// A listed move or its inverse, at a unit for each step in it.
    Steps,
    /// Any powers of the moves of one axis, made together.
    Parallel,
    /// Only these turns, at these prices.
    Costs(Vec<(Power, Cost)>),
}

/// An entry in a list of moves, such as the `F2` of `<U R F2>`.
#[derive(Clone, Debug)]
pub(crate) struct Listed {
    /// How it is written.
    pub text: String,
    pub power: Power,
    pub span: Span,
}

impl Metric {
    /// Whether `turns` were made from this metric's own list of moves.
    pub fn lists(&self, turns: &TurnSet) -> bool {
        self.listed.iter().map(|entry| &entry.text).eq(&turns.listed)
    }
}

impl Rule {
    /// The rules that are written as a keyword and a list of moves.
    pub const OF_LISTS: &[Self] = &[Self::Powers, Self::Steps, Self::Parallel];

    /// The word that names the rule in a definition.
    pub fn keyword(&self) -> &'static str {
        match self {
            Self::Powers => "powers",
            Self::Steps => "steps",
            Self::Parallel => "parallel",
            Self::Costs(_) => "costs",
        }
    }
}
