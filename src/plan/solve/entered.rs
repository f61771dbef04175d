//! Reading a position that is to be shown, and not solved.

use super::answer::Refusal;
use super::options::SolveOptions;
use super::position::Reader;
use super::reason::Examiner;
use super::words;
use crate::compile::Form;
use crate::diagnostic::Diagnostic;
use crate::error::Error;
use crate::group::Perm;
use crate::plan::machine;
use crate::plan::setting::Setting;
use crate::puzzle::Puzzle;

/// The group of a puzzle with more stickers takes too long to keep someone waiting.
const QUICKLY_CHECKED: usize = 400;

impl Puzzle {
    /// A position of which every sticker is known. With no `form`, the text tells which it is.
    pub(crate) fn read_position(&self, text: &str, form: Option<Form>) -> Result<Perm, Refusal> {
        let position = Reader::new(self).read(text, form, false)?;
        let doubts = position.doubts(&self.colours);
        if doubts.is_empty() {
            return Ok(position.perm);
        }
        let slots: Vec<_> = doubts.into_iter().map(|place| self.slot_name(place)).collect();
        let hint = format!("give the colours of {}", words::pieces_at(&slots));
        Err(Error::from(Diagnostic::new("some stickers are unknown").hint(hint)).into())
    }

    /// Refuses a position that no moves can make, where that is quick to tell.
    pub(crate) fn check_possible(&self, position: &Perm) -> Result<(), Refusal> {
        if self.colours.len() > QUICKLY_CHECKED || self.is_guarded() {
            return Ok(());
        }
        let inquiry = SolveOptions::default().resolve(self)?.inquiry;
        let setting = Setting::new(self, &inquiry.frame, machine::safe_memory());
        let examiner = Examiner::new(&setting, &inquiry);
        match examiner.is_possible(position) {
            Some(false) => Err(examiner.explain(position, &[], true)),
            _ => Ok(()),
        }
    }
}
