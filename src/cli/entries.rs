//! The positions of `--input`, in batches.
//!
//! A thread reads ahead. A batch is all that has come by the time the input pauses, so a file is
//! solved as a whole, and a person or a program that waits for each answer gets it.

use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use super::output;
use crate::compile::{Item, List};
use crate::diagnostic::{Diagnostic, excerpt};
use crate::error::Error;
use crate::plan::Entry;
use crate::puzzle::{Puzzle, limits};
use crate::report::inert;

/// Input that is silent for this long has paused.
const PAUSE: Duration = Duration::from_millis(10);
/// The same, where the next line might belong to the last position.
const LONG_PAUSE: Duration = Duration::from_millis(100);
/// Input that trickles without a pause is answered this often.
const PATIENCE: Duration = Duration::from_millis(500);
/// A batch ends once its text is this long.
const BATCH_BYTES: usize = 16 << 20;
const CHUNK_BYTES: usize = 64 << 10;

pub(super) struct Entries<'a> {
    list: List<'a>,
    name: String,
    lines: Receiver<io::Result<Vec<String>>>,
    is_file: bool,
    /// Why the reading stopped short.
    pub failure: Option<Error>,
}

impl<'a> Entries<'a> {
    pub fn open(
        name: String,
        source: Box<dyn Read + Send>,
        is_file: bool,
        puzzle: &'a Puzzle,
    ) -> Result<Self, Error> {
        let (sender, lines) = mpsc::sync_channel(BATCH_BYTES / CHUNK_BYTES);
        let start = || {
            // It is never joined: it may be waiting for a terminal when the work ends.
            std::thread::Builder::new().spawn(move || {
                if let Err(cause) = send_lines(source, &sender) {
                    let _ = sender.send(Err(cause));
                }
            })
        };
        start().map_err(|cause| unreadable(&name, &cause))?;
        Ok(Self { list: List::new(puzzle), name, lines, is_file, failure: None })
    }

    pub fn is_blank(&self) -> bool {
        !self.list.has_positions()
    }

    /// Reads until the input pauses or a batch is full. Says whether it was the second.
    fn fill(&mut self) -> bool {
        let (mut bytes, mut began) = (0, None::<Instant>);
        while bytes < BATCH_BYTES && began.is_none_or(|began| began.elapsed() < PATIENCE) {
            // A file never pauses, however slowly it is read.
            let lines = match self.is_file || self.list.is_waiting() {
                true => self.lines.recv().map_err(RecvTimeoutError::from),
                false if self.list.may_go_on() => self.lines.recv_timeout(LONG_PAUSE),
                false => self.lines.recv_timeout(PAUSE),
            };
            match lines {
                Ok(Ok(lines)) => {
                    bytes +=
                        lines.iter().map(|line| line.len() + size_of::<Entry>()).sum::<usize>();
                    lines.iter().for_each(|line| self.list.push(line));
                }
                Ok(Err(cause)) => self.failure = Some(unreadable(&self.name, &cause)),
                Err(RecvTimeoutError::Timeout) => return false,
                Err(RecvTimeoutError::Disconnected) => {
                    self.list.end();
                    return false;
                }
            }
            began = began.or_else(|| (!self.list.is_waiting()).then(Instant::now));
        }
        true
    }
}

impl Iterator for Entries<'_> {
    type Item = Vec<Entry>;

    fn next(&mut self) -> Option<Vec<Entry>> {
        let batch = loop {
            if !self.fill() {
                break self.list.take_all();
            }
            match self.list.take_finished() {
                none if none.is_empty() => {}
                finished => break finished,
            }
        };
        if let all @ [first, ..] = &self.list.take_title()[..] {
            let lines = match all {
                [_, .., last] => format!("Lines {} to {} are", first.line, last.line),
                _ => format!("Line {} is", first.line),
            };
            output::note(&format!("{lines} taken for a title: {}\n", inert(&excerpt(&first.text))));
        }
        let entry = |Item { line, text }| Entry { text, form: None, line: Some(line), name: None };
        (!batch.is_empty()).then(|| batch.into_iter().map(entry).collect())
    }
}

fn unreadable(name: &str, cause: &io::Error) -> Error {
    Diagnostic::new(format!("cannot read {name}: {cause}")).into()
}

/// Sends the lines as they come, whichever way they end.
fn send_lines(
    mut source: impl Read,
    sender: &SyncSender<io::Result<Vec<String>>>,
) -> io::Result<()> {
    let mut decoder = encoding_rs::UTF_8.new_decoder();
    let (mut bytes, mut line, mut last) = (vec![0; CHUNK_BYTES], String::new(), ' ');
    loop {
        let count = source.read(&mut bytes)?;
        let mut text = String::with_capacity(decoder.max_utf8_buffer_length(count).unwrap_or(0));
        let _ = decoder.decode_to_string(&bytes[..count], &mut text, count == 0);
        let mut lines = Vec::new();
        for c in text.chars() {
            match (std::mem::replace(&mut last, c), c) {
                ('\r', '\n') => {}
                (_, '\r' | '\n') => lines.push(std::mem::take(&mut line)),
                _ => line.push(c),
            }
        }
        lines.extend((count == 0).then(|| std::mem::take(&mut line)));
        if sender.send(Ok(lines)).is_err() || count == 0 {
            return Ok(());
        }
        if line.len() > limits::FILE_BYTES {
            let limit = limits::FILE_BYTES >> 20;
            return Err(io::Error::other(format!("a line is longer than {limit} MiB")));
        }
    }
}
