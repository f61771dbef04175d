//! A puzzle that is too large to build, and is given by formulas for its size and its axes.

mod axes;
mod enclosure;
mod factored;

pub(crate) use axes::Axes;
pub(crate) use factored::{Factored, log10};

use puzzlec_base::{Diagnostic, Span, mistake};

use super::Puzzle;

#[derive(Clone, Debug)]
pub(crate) struct Given {
    /// The first `given` line.
    pub span: Span,
    /// Never empty. The first is the default.
    pub metrics: Vec<GivenMetric>,
}

#[derive(Clone, Debug)]
pub(crate) struct GivenMetric {
    pub name: String,
    pub positions: Factored,
    pub group_order: Option<Factored>,
    pub axes: Axes,
}

impl Puzzle {
    /// Refuses a puzzle that is given by formulas, as `what` needs pieces and moves.
    pub fn check_built(&self, what: &str) -> Result<(), Diagnostic> {
        let Some(given) = &self.given else { return Ok(()) };
        Err(mistake!("{what} needs pieces and moves, and `{}` has none", self.name)
            .label(&given.span, "it is given only by formulas")
            .hint("plain `analyze` gives its size, and a lower bound on God's number"))
    }
}
