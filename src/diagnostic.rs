//! Mistakes in what a person wrote, as data. `report` draws them.

use std::ops::Range;
use std::sync::Arc;

/// A text that spans point into: a file, or an argument on the command line.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Source {
    pub name: String,
    pub text: String,
}

/// A range of bytes in a source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub source: Arc<Source>,
    pub bytes: Range<usize>,
}

/// One mistake: what is wrong, where, and how to mend it.
#[derive(Clone, Debug)]
pub(crate) struct Diagnostic {
    pub message: String,
    /// The first label is the place of the mistake. Empty when it has no place in any text.
    pub labels: Vec<(Span, String)>,
    pub hint: Option<String>,
}

impl Diagnostic {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), labels: Vec::new(), hint: None }
    }

    pub fn label(mut self, span: &Span, text: impl Into<String>) -> Self {
        self.labels.push((span.clone(), text.into()));
        self
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }
}
