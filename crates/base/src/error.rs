//! The one error type of the library.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{fmt, io};

use crate::diagnostic::Diagnostic;
use crate::option::option;
use crate::progress::Progress;
use crate::units;

const REPORT: &str = "this is a bug in puzzlec; please report it, with the command and its files";

/// Why an operation gave no result.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    diagnostics: Vec<Diagnostic>,
    /// If memory was refused: what needs it, the bytes that were wanted, and the limit.
    need: Option<Box<(String, f64, u64)>>,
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
    /// The caller's [`Progress`] asked to stop.
    Cancelled,
    /// One of puzzlec's own checks failed. This is a bug, and not the caller's mistake.
    Internal,
}

impl ErrorKind {
    /// Of a write that failed: either there is no room, or the place is wrong.
    #[doc(hidden)]
    pub fn of_write(cause: &io::Error) -> Self {
        use io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
        match cause.kind() {
            StorageFull | QuotaExceeded | FileTooLarge => Self::TooLarge,
            _ => Self::Input,
        }
    }
}

fn more_memory() -> String {
    format!("allow more with `{}`", option("memory"))
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    #[doc(hidden)]
    pub fn new(kind: ErrorKind, diagnostic: Diagnostic) -> Self {
        Self { kind, diagnostics: vec![diagnostic], need: None }
    }

    /// A refusal such as "the whole census needs about" so many `bytes`.
    #[doc(hidden)]
    pub fn too_large(what_needs: &str, bytes: f64, limit: u64) -> Self {
        let (need, most) = (units::bytes(bytes), units::bytes(limit as f64));
        let message = format!("{what_needs} {need} of memory, and the limit is {most}");
        let mistake = Diagnostic::new(message).hint(more_memory());
        let need = Some(Box::new((what_needs.into(), bytes, limit)));
        Self { need, ..Self::new(ErrorKind::TooLarge, mistake) }
    }

    /// A refusal of memory to one part of a job, restated for the whole, whose rest holds `held`.
    #[doc(hidden)]
    pub fn besides(self, held: u64) -> Self {
        match self.need.as_deref().filter(|_| held > 0) {
            Some((what, bytes, limit)) => Self::too_large(what, bytes + held as f64, limit + held),
            None => self,
        }
    }

    /// The end of a job that has taken all the memory that it may.
    #[doc(hidden)]
    pub fn outgrown(limit: u64) -> Self {
        let message =
            format!("this needs more memory than the limit of {}", units::bytes(limit as f64));
        Self::new(ErrorKind::TooLarge, Diagnostic::new(message).hint(more_memory()))
    }

    /// Adds to a refusal of memory the other ways out, which may depend on the bytes wanted.
    #[doc(hidden)]
    pub fn or_try(mut self, ways: impl FnOnce(f64) -> String) -> Self {
        if let Some(&(_, bytes, _)) = self.need.as_deref() {
            self.diagnostics[0].hint = Some(format!("{}, {}", more_memory(), ways(bytes)));
        }
        self
    }

    /// A failed check of puzzlec's own work, such as "a solution does not solve its position".
    #[doc(hidden)]
    pub fn internal(what: impl fmt::Display) -> Self {
        let mistake = Diagnostic::new(format!("internal error: {what}")).hint(REPORT);
        Self::new(ErrorKind::Internal, mistake)
    }

    /// What `job` gives, or an internal error if it panics.
    #[doc(hidden)]
    pub fn catching<T, E: From<Self>>(
        job: impl FnOnce() -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        let said = |panic: Box<dyn Any + Send>| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            Self::internal(text.or(panic.downcast_ref().copied()).unwrap_or("a check failed"))
        };
        catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(|panic| Err(said(panic).into()))
    }

    #[doc(hidden)]
    pub fn cancelled() -> Self {
        Self::new(ErrorKind::Cancelled, Diagnostic::new("cancelled"))
    }

    #[doc(hidden)]
    pub fn unless_cancelled(progress: &dyn Progress) -> Result<()> {
        if progress.cancelled() { Err(Self::cancelled()) } else { Ok(()) }
    }

    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Each mistake, with its places in the source and its hint.
    pub fn diagnostics(&self) -> &[Diagnostic] {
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
        Self { kind: ErrorKind::Input, diagnostics, need: None }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let messages: Vec<&str> = self.diagnostics.iter().map(|d| d.message.as_str()).collect();
        f.write_str(&messages.join("\n"))
    }
}

impl std::error::Error for Error {}
