//! The one error type of the library.

use std::fmt;

use crate::diagnostic::Diagnostic;
use crate::progress::Progress;
use crate::units;

const COUNT_LESS: &str = ", use the disk with `--work DIR`, or count less with `--depth`";

/// Why an operation gave no result.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    diagnostics: Vec<Diagnostic>,
}

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A definition, a sequence or an option is wrong, or is past a stated limit.
    Input,
    /// The job needs more memory or disk than it may use.
    TooLarge,
    /// A position has no solution, or none within the limits given.
    NoSolution,
    /// The caller's [`Progress`](crate::Progress) asked to stop.
    Cancelled,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn new(kind: ErrorKind, diagnostic: Diagnostic) -> Self {
        Self { kind, diagnostics: vec![diagnostic] }
    }

    /// A refusal such as "the whole census needs about" so many `bytes`.
    pub(crate) fn too_large(what_needs: &str, bytes: f64, limit: u64) -> Self {
        let (need, limit) = (units::bytes(bytes), units::bytes(limit as f64));
        let message = format!("{what_needs} {need} of memory, and the limit is {limit}");
        let hint = format!("allow more with `--memory`{COUNT_LESS}");
        Self::new(ErrorKind::TooLarge, Diagnostic::new(message).hint(hint))
    }

    /// The same error, without the advice that only a census can follow.
    pub(crate) fn outside_census(mut self) -> Self {
        for hint in self.diagnostics.iter_mut().flat_map(|mistake| &mut mistake.hint) {
            *hint = hint.replace(COUNT_LESS, "");
        }
        self
    }

    pub(crate) fn cancelled() -> Self {
        Self::new(ErrorKind::Cancelled, Diagnostic::new("cancelled"))
    }

    pub(crate) fn unless_cancelled(progress: &dyn Progress) -> Result<()> {
        if progress.cancelled() { Err(Self::cancelled()) } else { Ok(()) }
    }

    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::new(ErrorKind::Input, diagnostic)
    }
}

impl From<Vec<Diagnostic>> for Error {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        Self { kind: ErrorKind::Input, diagnostics }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let messages: Vec<&str> = self.diagnostics.iter().map(|d| d.message.as_str()).collect();
        f.write_str(&messages.join("\n"))
    }
}

impl std::error::Error for Error {}
