//! The `solve` operation: positions as people write them go in, and written solutions come out.
//! The searching is done by [`Solver`].

mod answer;
mod entered;
mod options;
mod position;
mod reason;
mod session;
mod stepwise;
mod words;

pub use answer::Answer;
pub(crate) use answer::{Refusal, Written};
pub use options::SolveOptions;
pub(super) use options::as_cost;
#[cfg(test)]
pub(crate) use position::Reader;

use std::ops::ControlFlow;

use super::machine;
use super::setting::Setting;
use super::solver::Solver;
use crate::compile::Form;
use crate::error::Error;
use crate::progress::Progress;
use crate::puzzle::Puzzle;
use session::{Engine, Session};
use stepwise::Stepwise;

/// The stickers of all the positions that the solver is handed at once.
const STICKERS_AT_ONCE: usize = 1 << 21;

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
    /// Solves a position, which is written as a scramble, as cycles of pieces or as facelets.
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
        let entry = Entry { text: position.to_owned(), form: None, line: None, name: None };
        let mut answer = None;
        self.solve_each([vec![entry]].into_iter(), options, progress, |_, found| {
            answer = Some(found);
            ControlFlow::Continue(())
        })?;
        answer.expect("every entry is answered").map_err(|refusal| refusal.error)
    }

    /// Hands each entry and its answer to `report`, in order and as soon as it is known. The solver
    /// plans its tables by the size of a batch, so batches should be as large as they can be.
    pub(crate) fn solve_each(
        &self,
        batches: impl Iterator<Item = Vec<Entry>> + Send,
        options: &SolveOptions,
        progress: &dyn Progress,
        mut report: impl FnMut(&Entry, Result<Answer, Refusal>) -> ControlFlow<()> + Send,
    ) -> Result<(), Error> {
        let is_unfit = |puzzle: &Self| options.resolve(puzzle).is_err();
        let with_reader = |batch: Vec<Entry>| {
            let failures = |puzzle: &Self| {
                let reader = position::Reader::new(puzzle);
                let is_unread = |it: &&Entry| reader.read(&it.text, it.form, options.niss).is_err();
                (is_unfit(puzzle), batch.iter().filter(is_unread).count())
            };
            (self.best_reader(failures), batch)
        };
        // One solver serves for as long as one definition, this or a fallback, reads the batches.
        let (mut batches, mut puzzle) =
            (batches.map(with_reader).peekable(), self.best_reader(is_unfit));
        loop {
            let own = || Some(batches.next_if(|(reader, _)| std::ptr::eq(*reader, puzzle))?.1);
            let mut flow = ControlFlow::Continue(());
            puzzle.solve_own(std::iter::from_fn(own), options, progress, |entry, answer| {
                flow = report(entry, answer);
                flow
            })?;
            match flow.is_continue().then(|| batches.peek()).flatten() {
                Some((reader, _)) => puzzle = reader,
                None => return Ok(()),
            }
        }
    }

    fn solve_own(
        &self,
        batches: impl Iterator<Item = Vec<Entry>> + Send,
        options: &SolveOptions,
        progress: &dyn Progress,
        mut report: impl FnMut(&Entry, Result<Answer, Refusal>) -> ControlFlow<()> + Send,
    ) -> Result<(), Error> {
        let request = options.resolve(self)?;
        let inquiry = &request.inquiry;
        let memory = options.memory.unwrap_or_else(machine::safe_memory);
        machine::threads(options.threads)?.install(|| {
            let setting = Setting::new(self, &inquiry.frame, memory);
            if options.goal.is_some() {
                setting.check(&inquiry.goal)?;
            }
            let session = Session::new(&setting, &request, options)?;
            let (question, means) = ((self, &inquiry.frame, &inquiry.turns), options.means());
            let mut engine = match &request.steps {
                Some((method, turns)) => {
                    Engine::Stepwise(Stepwise::new(&setting, (method, turns), means, progress)?)
                }
                None => Engine::Whole(Solver::new(question, means, progress)?),
            };
            let most = (STICKERS_AT_ONCE / self.colours.len() / session.tasks_of_one()).max(1);
            for batch in batches {
                for entries in batch.chunks(most) {
                    if session.run(&mut engine, entries, &mut report)?.is_break() {
                        return Ok(());
                    }
                }
            }
            if let Engine::Whole(solver) = &engine {
                solver.note_times();
            }
            Ok(())
        })
    }
}
