//! The positions of `--input`, one on each line.
//!
//! A thread reads ahead. A batch is all that has come by the time the input pauses, so a file is
//! solved as a whole, and a person or a program that waits for each answer gets it.

use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::{Duration, Instant};

use super::output;
use crate::diagnostic::{Diagnostic, excerpt};
use crate::error::Error;
use crate::plan::Entry;
use crate::puzzle::{Phrases, Puzzle, limits};
use crate::report::inert;

/// Input that is silent for this long has paused.
const PAUSE: Duration = Duration::from_millis(10);
/// Input that trickles without a pause is answered this often.
const PATIENCE: Duration = Duration::from_millis(500);
/// A batch ends once its text is this long.
const BATCH_BYTES: usize = 16 << 20;
const CHUNK_BYTES: usize = 64 << 10;

pub(super) struct Entries<'a> {
    puzzle: &'a Puzzle,
    name: String,
    lines: Receiver<io::Result<Vec<String>>>,
    /// Lines read so far.
    line: usize,
    has_begun: bool,
    /// The first line that has text, if that is a title and no position has followed yet.
    title: Option<Entry>,
    /// Why the reading stopped short.
    pub failure: Option<Error>,
}

impl<'a> Entries<'a> {
    pub fn open(
        name: String,
        source: Box<dyn Read + Send>,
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
        Ok(Self { puzzle, name, lines, line: 0, has_begun: false, title: None, failure: None })
    }

    fn take(&mut self, line: &str, batch: &mut Vec<Entry>) {
        self.line += 1;
        let Some(text) = position_in(line, &self.puzzle.phrases) else { return };
        let entry = Entry { text: text.to_owned(), form: None, line: Some(self.line), name: None };
        if !std::mem::replace(&mut self.has_begun, true) && self.puzzle.is_title(text) {
            self.title = Some(entry);
            return;
        }
        if let Some(Entry { text, line: Some(line), .. }) = self.title.take() {
            output::note(&format!(
                "Line {line} is taken for a title: {}\n",
                inert(&excerpt(&text))
            ));
        }
        batch.push(entry);
    }

    pub fn is_blank(&self) -> bool {
        !self.has_begun
    }
}

impl Iterator for Entries<'_> {
    type Item = Vec<Entry>;

    fn next(&mut self) -> Option<Vec<Entry>> {
        let (mut batch, mut bytes, mut began) = (Vec::new(), 0, Instant::now());
        while batch.is_empty() || bytes < BATCH_BYTES && began.elapsed() < PATIENCE {
            let lines = if batch.is_empty() {
                self.lines.recv().ok().inspect(|_| began = Instant::now())
            } else {
                self.lines.recv_timeout(PAUSE).ok()
            };
            match lines {
                Some(Ok(lines)) => {
                    bytes +=
                        lines.iter().map(|line| line.len() + size_of::<Entry>()).sum::<usize>();
                    lines.iter().for_each(|line| self.take(line, &mut batch));
                }
                Some(Err(cause)) => self.failure = Some(unreadable(&self.name, &cause)),
                None => break,
            }
        }
        // With nothing under it, a title was meant as a position.
        batch.extend(self.title.take());
        (!batch.is_empty()).then_some(batch)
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

/// A line without its number, its comment, and what a spreadsheet puts round it. `None` if that is
/// all there is.
fn position_in<'a>(line: &'a str, phrases: &Phrases) -> Option<&'a str> {
    let is_blank = |c: char| c.is_whitespace() || c == '\u{FEFF}';
    let end = line.match_indices(['#', '/']).find(|&(at, _)| phrases.opens_comment(&line[at..]));
    let end = end.map(|(at, _)| at);
    let text = line[..end.unwrap_or(line.len())].trim_start_matches(is_blank);
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let unnumbered = rest
        .strip_prefix(['.', ')', ':', ',', ';', '\t'])
        .filter(|_| rest != text && phrases.longest(text).is_none());
    let text =
        unnumbered.unwrap_or(text).trim_matches(|c| is_blank(c) || matches!(c, ',' | ';' | '"'));
    Some(text).filter(|text| !text.is_empty())
}
