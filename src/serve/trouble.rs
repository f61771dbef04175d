//! Why a request has no answer, as the page is told it.

use std::fmt::Display;

use hyper::StatusCode;
use puzzlec::{Diagnostic, Error, ErrorKind, Player, Refusal, Span};
use serde::Serialize;

#[derive(Clone, Debug)]
pub(super) struct Trouble {
    pub status: StatusCode,
    /// The methods that the page takes, if the request had another.
    pub allowed: Option<&'static str>,
    pub details: Box<Details>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Details {
    /// The first mistake.
    error: String,
    hint: Option<String>,
    /// All the mistakes, as a terminal would show them.
    report: String,
    /// Where each mistake is in its text, counted in UTF-16 units as a browser counts.
    spans: Vec<[usize; 2]>,
    /// The patches of the pieces that are at fault.
    patches: Vec<usize>,
    /// The facelets that were refused, written out cleanly, if they can be read at all.
    pub facelets: Option<String>,
}

impl Trouble {
    pub fn refusal(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, ..Error::from(Diagnostic::new(message)).into() }
    }

    pub fn unreadable(cause: impl Display) -> Self {
        Self::refusal(StatusCode::BAD_REQUEST, format!("cannot read the request: {cause}"))
    }

    pub fn of_position(refusal: Refusal, player: &Player) -> Self {
        let mut trouble = Self::from(refusal.error);
        trouble.details.patches = player.patches_of(&refusal.faults);
        trouble
    }
}

impl From<Error> for Trouble {
    fn from(error: Error) -> Self {
        let mistakes = error.diagnostics();
        let units = |span: &Span| {
            let text = &span.source.text;
            let before = |end| text[..text.floor_char_boundary(end)].encode_utf16().count();
            [span.bytes.start, span.bytes.end].map(before)
        };
        let details = Details {
            error: mistakes.first().map(|first| first.message.clone()).unwrap_or_default(),
            hint: mistakes.first().and_then(|first| first.hint.clone()),
            report: error.report(),
            spans: mistakes.iter().filter_map(|it| Some(units(&it.labels.first()?.0))).collect(),
            patches: Vec::new(),
            facelets: None,
        };
        let status = match error.kind() {
            ErrorKind::Internal => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::UNPROCESSABLE_ENTITY,
        };
        Self { status, allowed: None, details: Box::new(details) }
    }
}
