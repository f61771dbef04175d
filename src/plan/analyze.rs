//! The `analyze` operation.

use super::analysis::{Analysis, AnalyzeOptions, Explanation};
use crate::error::Error;
use crate::progress::Progress;
use crate::puzzle::Puzzle;

impl Puzzle {
    /// Counts the positions by their distance from solved.
    pub fn analyze(
        &self,
        _options: &AnalyzeOptions,
        _progress: &dyn Progress,
    ) -> Result<Analysis, Error> {
        todo!()
    }

    /// The plan that `analyze` would follow, without following it.
    pub(crate) fn explain(&self, _options: &AnalyzeOptions) -> Result<Explanation, Error> {
        todo!()
    }
}
