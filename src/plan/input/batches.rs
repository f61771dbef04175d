//! How much of an input is in memory at once.
//!
//! Positions go to the solver in batches of a bounded size, so the length of an input costs nothing.
//! A batch of ordinary scrambles fits in the program's own allowance. What a larger one needs is taken
//! from the tables' share of the memory.

use std::sync::Arc;

use puzzlec_base::{Error, ErrorKind, mistake, option, units::bytes};

use crate::compile::{Content, Form, NamedCase, Settings};
use crate::plan::{Entry, safe_memory};
use crate::puzzle::limits;

/// The most that parsing takes for each byte of a position.
const PER_BYTE: u64 = 512;
/// What a position may take while it waits: its text, and its goal or its mistakes.
const PER_POSITION: u64 = 8 << 10;
/// What a batch may take of the program's allowance.
const FREE: u64 = 8 << 20;

#[derive(Clone, Copy)]
pub(super) struct Room {
    memory: u64,
}

impl Room {
    pub fn new(memory: Option<u64>) -> Self {
        Self { memory: memory.unwrap_or_else(safe_memory) }
    }

    /// Whether a batch that has `positions` positions, in `bytes` bytes, takes no more.
    pub fn is_full(self, positions: usize, bytes: usize) -> bool {
        let most = 1 << (self.memory / 32 / PER_POSITION).clamp(1 << 9, 1 << 14).ilog2();
        positions >= most || bytes >= most << 9
    }

    /// The bytes of the longest position that can be parsed.
    pub fn position_bytes(self) -> usize {
        1 << ((self.memory / 2).max(FREE) / PER_BYTE).min(limits::FILE_BYTES as u64).ilog2()
    }

    /// The bytes of the longest file that can be held whole.
    pub fn file_bytes(self) -> usize {
        (self.memory.max(FREE) / 8).min(limits::CASES_BYTES as u64) as usize
    }

    pub fn long_position(self, line: usize) -> Error {
        let what = format!("the position on line {line}");
        too_long(&what, self.position_bytes(), limits::FILE_BYTES, "")
    }

    pub fn long_file(self, name: &str) -> Error {
        let advice = "a plain list or CSV may have any length";
        too_long(name, self.file_bytes(), limits::CASES_BYTES, advice)
    }
}

/// `most` is the limit with any amount of memory.
fn too_long(what: &str, limit: usize, most: usize, advice: &str) -> Error {
    let mistake = mistake!("{what} is longer than {}", bytes(limit as f64));
    match (limit < most, advice) {
        (true, _) => Error::new(
            ErrorKind::TooLarge,
            mistake.hint(format!("allow more with `{}`", option("memory"))),
        ),
        (false, "") => mistake.into(),
        (false, _) => mistake.hint(advice).into(),
    }
}

/// Positions that are solved together.
#[derive(Default)]
pub(super) struct Batch {
    pub settings: Arc<Settings>,
    pub entries: Vec<Entry>,
    /// Which of them are still to be drawn at random.
    pub random: Vec<usize>,
    /// The bytes of a file that stays in memory.
    pub held: usize,
}

impl Batch {
    pub fn of(entries: Vec<Entry>) -> Self {
        Self { entries, ..Self::default() }
    }

    /// A file's cases, in batches that each have one set of settings.
    pub fn all(
        cases: impl Iterator<Item = NamedCase>,
        held: usize,
        room: Room,
    ) -> impl Iterator<Item = Self> {
        let mut cases = cases.peekable();
        std::iter::from_fn(move || {
            let mut batch =
                Self { settings: cases.peek()?.settings.clone(), held, ..Self::default() };
            let mut bytes = 0;
            while !room.is_full(batch.entries.len(), bytes)
                && let Some(case) = cases.next_if(|case| case.settings == batch.settings)
            {
                bytes += case.content.text().len();
                let (text, form) = match case.content {
                    Content::Rows(text) => (text, Some(Form::Rows)),
                    Content::Moves(text) => (text, Some(Form::Scramble)),
                    Content::Text(text) => (text, None),
                    Content::Random => {
                        batch.random.push(batch.entries.len());
                        (String::new(), Some(Form::Scramble))
                    }
                };
                batch.entries.push(Entry { text, form, line: Some(case.line), name: case.name });
            }
            Some(batch)
        })
    }

    /// The bytes that the tables must leave for it. They come in steps, since each new figure
    /// starts the tables afresh.
    pub fn reserve(&self) -> u64 {
        let longest = self.entries.iter().map(|entry| entry.text.len()).max().unwrap_or(0);
        let parsing = PER_BYTE * longest.next_power_of_two() as u64;
        let waiting = PER_POSITION * self.entries.len().next_power_of_two() as u64;
        // JSON with comments is held twice.
        let need = parsing + waiting + 2 * self.held as u64;
        if need <= FREE { 0 } else { (need - FREE).next_multiple_of(FREE) }
    }
}
