//! Solving all the positions of a file or a stream, with a bounded part of them in memory at once.

mod batches;
mod entries;
mod foreign;

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use puzzlec_base::{Diagnostic, Progress, Result, mistake};

use self::batches::{Batch, Room};
use self::entries::Entries;
use self::foreign::Contents;
use super::{Answer, Entry, Refusal, SolveOptions, Solver};
use crate::puzzle::Puzzle;

/// The positions for [`Puzzle::solve_input`]: a list, a timer's export, another tool's scramble
/// file, or a single [`Entry`].
pub struct Input(Origin);

enum Origin {
    One(Entry),
    Text(Text),
}

struct Text {
    name: String,
    /// The name as it stands in a sentence.
    quoted: String,
    source: Box<dyn Read + Send>,
    /// Whether it is all there, so that a pause in reading means nothing.
    is_file: bool,
}

impl Input {
    /// Opens a file.
    pub fn file(path: &Path) -> Result<Self> {
        let (name, quoted) = (path.display().to_string(), format!("`{}`", path.display()));
        let file = File::open(path).map_err(|cause| unreadable(&quoted, &cause))?;
        let (source, is_file) = (Box::new(file), path.is_file());
        Ok(Self(Origin::Text(Text { name, quoted, source, is_file })))
    }

    /// A stream that messages call `name`. Whenever it pauses, all that has come is answered.
    pub fn stream(name: &str, source: impl Read + Send + 'static) -> Self {
        let (name, quoted) = (name.into(), name.into());
        Self(Origin::Text(Text { name, quoted, source: Box::new(source), is_file: false }))
    }
}

impl From<Entry> for Input {
    fn from(entry: Entry) -> Self {
        Self(Origin::One(entry))
    }
}

fn unreadable(name: &str, cause: &std::io::Error) -> Diagnostic {
    mistake!("cannot read {name}: {cause}")
}

impl Puzzle {
    /// Hands each position of `input` and its answer to `report`, in order and as soon as it is
    /// known, until that breaks. A file's own settings hold where `options` has none.
    pub fn solve_input(
        &self,
        input: Input,
        options: &SolveOptions,
        progress: &dyn Progress,
        report: impl FnMut(&Entry, std::result::Result<Answer, Refusal>) -> ControlFlow<()> + Send,
    ) -> Result<()> {
        self.check_built("a search")?;
        let text = match input.0 {
            Origin::One(entry) => {
                let batch = std::iter::once(Batch::of(vec![entry]));
                return self.solve_batches(batch, options, progress, report);
            }
            Origin::Text(text) => text,
        };
        let room = Room::new(options.memory);
        match Contents::of(text, self, room)? {
            Contents::Cases(source) => {
                let batches = foreign::batches(self, &source, room)?;
                self.solve_batches(batches, options, progress, report)
            }
            Contents::List(text) => {
                let mut entries = Entries::open(text, self, room, progress)?;
                let solved = self.solve_batches(&mut entries, options, progress, report);
                entries.failure.map_or(solved, Err)
            }
        }
    }

    /// Batches share one solver, and so its tables, until one has other settings or needs more of
    /// the memory.
    fn solve_batches(
        &self,
        mut batches: impl Iterator<Item = Batch>,
        asked: &SolveOptions,
        progress: &dyn Progress,
        mut report: impl FnMut(&Entry, std::result::Result<Answer, Refusal>) -> ControlFlow<()> + Send,
    ) -> Result<()> {
        let (shared, mut noted) = (Arc::new(self.clone()), HashSet::new());
        let mut next = Some(batches.next().unwrap_or_default());
        while let Some(mut first) = next.take() {
            let mut notes = Vec::new();
            let mut options = foreign::options(self, &first.settings, asked, &mut notes)?;
            notes.iter().filter(|&it| noted.insert(it.clone())).for_each(|it| progress.note(it));
            let reserve = asked.memory.map(|_| first.reserve());
            options.memory = asked.memory.zip(reserve).map(|(all, it)| all.saturating_sub(it));
            foreign::draw(self, &mut first, &options, progress)?;
            let rest = std::iter::from_fn(|| {
                progress.idle();
                next = batches.next();
                let is_alike = |batch: &mut Batch| {
                    batch.settings == first.settings
                        && batch.random.is_empty()
                        && reserve.is_none_or(|reserve| batch.reserve() <= reserve)
                };
                Some(next.take_if(is_alike)?.entries)
            });
            let mut solver = Solver::new(shared.clone(), &options)?;
            for entries in [first.entries].into_iter().chain(rest) {
                if solver.solve_each(&entries, progress, &mut report)?.is_break() {
                    return Ok(());
                }
            }
            solver.note_times(progress);
        }
        Ok(())
    }
}
