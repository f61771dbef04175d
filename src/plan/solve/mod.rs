//! The `solve` operation: positions as people write them go in, and written solutions come out.
//! The searching is done by the engines' [`solve`](puzzlec_solve).

mod answer;
mod entered;
mod options;
mod position;
mod reason;
mod session;
mod solver;
mod stepwise;
mod words;

pub use answer::Answer;
pub(crate) use answer::{Fault, Refusal, Written};
pub use options::SolveOptions;
pub(super) use options::as_cost;
#[cfg(test)]
pub(crate) use position::Reader;
pub use solver::Solver;

use puzzlec_base::error::Error;
use puzzlec_base::progress::Progress;

use crate::compile::Form;
use crate::puzzle::Puzzle;

/// A position as it is written.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub text: String,
    /// `None` if the text is to tell.
    pub form: Option<Form>,
    /// Its line in a file.
    pub line: Option<usize>,
    /// What its file calls it.
    pub name: Option<String>,
}

impl Puzzle {
    /// Solves a position, which is written as a scramble, as cycles of pieces or as facelets. For more
    /// than one, a [`Solver`] keeps its tables.
    ///
    /// ```
    /// use puzzlec::{Puzzle, Silent, SolveOptions};
    ///
    /// let mut options = SolveOptions::default();
    /// options.optimal = true;
    /// let answer = Puzzle::load("333")?.solve("R U R2 F", &options, &Silent)?;
    /// assert_eq!(answer.solution(), "F' R2 U' R'");
    /// assert!(answer.is_optimal());
    /// # Ok::<(), puzzlec::Error>(())
    /// ```
    pub fn solve(
        &self,
        position: &str,
        options: &SolveOptions,
        progress: &dyn Progress,
    ) -> Result<Answer, Error> {
        Solver::new(self.clone(), options)?.solve(position, progress)
    }
}
