//! Lists of positions, as people write them and as timers and spreadsheets export them.
//!
//! Lines come one at a time, since the list may be a pipe. Most lines are a position, perhaps with
//! a number or a label before it. Lines of words at the top are a title. If one of those names a
//! column of scrambles, the rest is a table. So is a line that has a time or a date in a cell.

use itertools::Itertools;

use super::positions::{Form, row_length};
use super::tables::{self, Table, is_wrapping};
use crate::puzzle::{Facelet, Phrases, Puzzle, is_blank};

/// More lines of words than this are a file of something else.
const TITLE_LINES: usize = 100;

/// The text of a position, and the line that it starts on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Item {
    pub line: usize,
    pub text: String,
}

pub(crate) struct List<'a> {
    puzzle: &'a Puzzle,
    layout: Option<Vec<Facelet>>,
    /// No line is added to a position that has more bytes than this.
    longest: usize,
    /// Lines read so far.
    line: usize,
    /// The lines of words before the first position.
    title: Vec<Item>,
    has_begun: bool,
    items: Vec<Item>,
    table: Option<Table>,
    /// The shape of the last record that had no heading.
    unheaded: Option<Table>,
    /// A record whose quotes are still open.
    open: Option<Item>,
    /// The last number that a line had.
    number: u64,
    /// The indent of the last line, if it was numbered or went on from one that was.
    hanging: Option<usize>,
    /// How many of the last items may be rows of facelets, and the length of each. That is 0 for the
    /// lines of a scramble.
    rows: (usize, usize),
}

impl<'a> List<'a> {
    pub fn new(puzzle: &'a Puzzle, longest: usize) -> Self {
        Self {
            puzzle,
            layout: puzzle.facelet_layout(),
            longest,
            line: 0,
            title: Vec::new(),
            has_begun: false,
            items: Vec::new(),
            table: None,
            unheaded: None,
            open: None,
            number: 0,
            hanging: None,
            rows: (0, 0),
        }
    }

    pub fn push(&mut self, line: &str) {
        self.line += 1;
        let Some(item) = self.record(line) else { return };
        // A list may be pasted with the fence of its Markdown block.
        if item.text.trim_start_matches(is_blank).starts_with("```") {
            return;
        }
        let cell = match &self.table {
            Some(table) => Some(table.position(&item.text)),
            None => self.cell(&item.text).or_else(|| {
                // A table of one column has no delimiter, and its cells may still run over lines.
                item.text.contains('\n').then(|| item.text.trim_matches(is_wrapping).to_owned())
            }),
        };
        match cell {
            Some(text) if text.is_empty() => {}
            Some(text) => {
                self.hanging = None;
                self.add(Item { text, ..item });
            }
            None => self.push_plain(item),
        }
    }

    /// The line, with the lines before it that a quoted cell runs over. `None` if that goes on.
    fn record(&mut self, line: &str) -> Option<Item> {
        let is_odd = line.bytes().filter(|&byte| byte == b'"').count() % 2 == 1;
        let (record, stays_open) = match self.open.take() {
            Some(Item { line: first, text }) => {
                (Item { line: first, text: text + "\n" + line }, !is_odd)
            }
            None => {
                let end = self.table.is_none().then(|| uncommented(line, &self.puzzle.phrases));
                let is_quoted = tables::quotes_cell(end.unwrap_or(line));
                (Item { line: self.line, text: line.to_owned() }, is_odd && is_quoted)
            }
        };
        if stays_open && record.text.len() <= self.longest {
            self.open = Some(record);
            return None;
        }
        Some(record)
    }

    /// The position in a record of a table that has no heading, if there is no doubt which cell it is.
    fn cell(&mut self, record: &str) -> Option<String> {
        let (puzzle, layout) = (self.puzzle, self.layout.as_deref());
        let mut readings = tables::readings(record).peekable();
        readings.peek()?;
        let is_position = |text: &str| {
            let text = bare(text, &puzzle.phrases);
            text.contains(|c| !matches!(c, '.' | '?')) && puzzle.is_position(text, layout)
        };
        let plain = numbered(record.trim_start_matches(is_blank), &puzzle.phrases, None).1;
        let is_comment = uncommented(record, &puzzle.phrases).trim_matches(is_blank).is_empty()
            && !tables::opens_with_error(record);
        // The `#` of a quoted cell starts no comment, so such a line is never taken as it is.
        if is_comment || !record.contains('"') && is_position(plain) {
            return None;
        }
        let table = readings.find_map(|(delimiter, cells)| {
            let known = self.unheaded.filter(|table| table.fits(delimiter, &cells));
            let fitting = cells.iter().positions(|it| !tables::is_figure(it) && is_position(it));
            let mut columns = fitting.collect_vec();
            if columns.len() > 1 && known.is_none() {
                // A category such as `BLD` is three moves on a cube.
                let is_word = |cell: &str| cell.trim().chars().all(char::is_alphabetic);
                let is_name = |cell: &str| is_word(cell) && !puzzle.is_one_move(cell);
                columns.retain(|&column| !is_name(&cells[column]));
            }
            // A position may have commas of its own, so no other cell may look like a part of one.
            let is_cut = |&column: &usize| {
                let mut others = cells.iter().enumerate().filter(|&(at, _)| at != column);
                delimiter == b','
                    && !record.contains('"')
                    && others.any(|(_, cell)| !tables::is_figure(cell) && puzzle.is_fragment(cell))
            };
            let found = columns.into_iter().exactly_one().ok().filter(|column| !is_cut(column));
            known.or(found.map(|column| Table { width: cells.len(), column, delimiter }))
        })?;
        self.unheaded = Some(table);
        Some(table.position(record))
    }

    fn push_plain(&mut self, item: Item) {
        let line = &item.text[..];
        let phrases = &self.puzzle.phrases;
        let flush = line.trim_start_matches(is_blank);
        let indent = line[..line.len() - flush.len()].chars().filter(|&c| c != '\u{FEFF}').count();
        // `15.23 R U` has a time, and no number.
        let timeless = untimed(flush).trim_start_matches(is_blank);
        let (number, rest) = numbered(timeless, phrases, self.number.checked_add(1));
        let text = bare(self.unlabelled(rest), phrases);
        let hanging = self.hanging.take().filter(|&first| number.is_none() && indent > first);
        self.number = number.unwrap_or(self.number);
        if text.is_empty() {
            return;
        }
        if let Some(last) = self.items.last_mut().filter(|_| hanging.is_some())
            && last.text.len() <= self.longest
        {
            last.text.extend([" ", text]);
            (self.hanging, self.rows) = (hanging, (0, 0));
            return;
        }
        if !self.has_begun && number.is_none() && self.title.len() < TITLE_LINES {
            self.table = Table::headed(flush);
            // A label is part of a title: `avg of 5: 10.15`.
            let whole = bare(flush, phrases);
            let is_position =
                text != whole && self.puzzle.is_position(text, self.layout.as_deref());
            if self.table.is_some()
                || !is_position && self.puzzle.is_title(whole, self.layout.as_deref())
            {
                self.title.push(Item { line: item.line, text: whole.to_owned() });
                return;
            }
        }
        self.hanging = number.map(|_| indent);
        self.add(Item { line: item.line, text: text.to_owned() });
    }

    fn add(&mut self, item: Item) {
        self.has_begun = true;
        let total = self.layout.as_ref().map_or(0, Vec::len);
        let is_part = |length: &usize| *length < total && total.is_multiple_of(*length);
        let length = self.layout.as_ref().and_then(|_| row_length(&item.text)).filter(is_part);
        let style = self.puzzle.styles.iter().find(|style| style.has_line(&item.text));
        self.items.push(item);
        self.rows = match style.map(|_| 0).or(length) {
            Some(length) if length == self.rows.1 => (self.rows.0 + 1, length),
            Some(length) => (1, length),
            None => (0, 0),
        };
        let is_whole = match style {
            Some(style) => self.rows.0 == style.lines,
            None => self.rows.0 > 1 && self.rows.0 * self.rows.1 == total,
        };
        if is_whole {
            self.join_rows(style.is_some());
        }
    }

    /// Makes one position of a scramble's lines, or of facelets with a face or a row to a line.
    fn join_rows(&mut self, is_scramble: bool) {
        let first = self.items.len() - std::mem::take(&mut self.rows).0;
        let text = self.items[first..].iter().map(|row| &row.text).join(" ");
        if is_scramble || self.puzzle.form_of(&text, self.layout.as_deref()) == Form::Facelets {
            self.items.truncate(first + 1);
            self.items[first].text = text;
        }
    }

    /// The text after a label such as `Scramble 3:`. Cycles have a colon after an orbit's name, and
    /// a colon after moves is a slip.
    fn unlabelled<'t>(&self, text: &'t str) -> &'t str {
        let Some((label, rest)) = text.split_once(':') else { return text };
        let is_label = label.starts_with(char::is_alphabetic)
            && !label.contains("# ")
            && label.chars().all(|c| c.is_alphanumeric() || is_blank(c) || c == '#')
            && !bare(rest, &self.puzzle.phrases).is_empty()
            && self.puzzle.orbits.iter().all(|orbit| orbit.name != label.trim_end())
            && self.puzzle.is_title(&label.replace('#', ""), None)
            && label
                .split_whitespace()
                .next()
                .is_some_and(|word| self.puzzle.read_sequence(word).is_err());
        if is_label { rest } else { text }
    }

    /// The title, once a position has come to show that it was one.
    pub fn take_title(&mut self) -> Vec<Item> {
        if self.has_begun { std::mem::take(&mut self.title) } else { Vec::new() }
    }

    /// The positions that no further line can add to.
    pub fn take_finished(&mut self) -> Vec<Item> {
        let open = self.rows.0.max(self.hanging.is_some().into());
        self.items.drain(..self.items.len().saturating_sub(open)).collect()
    }

    /// All the positions so far. With nothing under it, a title was meant as one, but for a heading.
    pub fn take_all(&mut self) -> Vec<Item> {
        let is_headed = |last: &Item| self.table.is_some() || tables::is_heading(&last.text);
        if !self.has_begun && self.title.last().is_some_and(|last| !is_headed(last)) {
            (self.items, self.has_begun) = (std::mem::take(&mut self.title), true);
        }
        (self.hanging, self.rows) = (None, (0, 0));
        std::mem::take(&mut self.items)
    }

    /// Takes note that no more lines will come.
    pub fn end(&mut self) {
        self.open.take().into_iter().for_each(|item| self.add(item));
    }

    /// Whether the next line might be more of the last position.
    pub fn may_go_on(&self) -> bool {
        self.rows.0 > 0 || self.hanging.is_some()
    }

    /// How many positions there are to take.
    pub fn count(&self) -> usize {
        self.items.len()
    }
}

impl Puzzle {
    /// Whether a text has a move, a phrase, or a bracket that it does not close.
    fn is_fragment(&self, text: &str) -> bool {
        text.matches(['(', '[']).count() != text.matches([')', ']']).count()
            || text.split_whitespace().any(|word| self.is_one_move(word))
            || text.char_indices().any(|(at, _)| self.phrases.longest(&text[at..]).is_some())
    }
}

/// The number that a line starts with, and the line without it or the time of a solve after it.
/// A number with only a space after it might be a slip, and counts only if it is `expected`.
pub(super) fn numbered<'t>(
    line: &'t str,
    phrases: &Phrases,
    expected: Option<u64>,
) -> (Option<u64>, &'t str) {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let number = line[..line.len() - rest.len()].parse().ok();
    let marked = rest.strip_prefix(['.', ')', ':', ',', ';', '\t']);
    let spaced = rest.strip_prefix(is_blank).filter(|_| number == expected);
    // `1,0 /` has no number, and `2, 1,0 /` has.
    let is_phrase =
        || phrases.longest(line).is_some_and(|said| !line[said.bytes..].starts_with(','));
    match marked.or(spaced).filter(|_| number.is_some() && !is_phrase()) {
        Some(rest) => (number, untimed(rest.trim_start_matches(is_blank))),
        None => (None, line),
    }
}

/// The text without a timer's `12.34`, `(1:02.50+)` or `DNF(9.80)[pop]` before it and its date after.
fn untimed(text: &str) -> &str {
    let inner = text.strip_prefix('(').unwrap_or(text);
    let is_digit = |c: char| c.is_ascii_digit();
    let fraction = inner.trim_start_matches(is_digit).strip_prefix(['.', ':']);
    let is_time = inner.starts_with(is_digit) && fraction.is_some_and(|f| f.starts_with(is_digit));
    let Some(time) = inner.strip_prefix("DNF").or(is_time.then_some(inner)) else { return text };
    let rest = time.trim_start_matches(|c| is_digit(c) || ".:+=()".contains(c));
    let remark = rest.strip_prefix('[').and_then(|remark| remark.split_once(']'));
    let rest = remark.map_or(rest, |(_, rest)| rest.trim_start_matches(')'));
    if rest.starts_with(is_blank) { rest } else { text }
}

/// The text without its comment, a timer's `@date`, and what a spreadsheet puts round it.
fn bare<'t>(text: &'t str, phrases: &Phrases) -> &'t str {
    uncommented(text, phrases).trim_matches(is_wrapping)
}

fn uncommented<'t>(text: &'t str, phrases: &Phrases) -> &'t str {
    let ends = |&(at, sign): &(usize, &str)| match sign {
        // A date has three parts. The `@120` of a move is for the sequence's reader.
        "@" => {
            let word =
                text[at + 1..].chars().take_while(|c| c.is_ascii_digit() || "-/.:".contains(*c));
            text[..at].ends_with(is_blank)
                && word.filter(char::is_ascii_punctuation).count() > 1
                && phrases.longest(&text[at..]).is_none()
        }
        "/" if text[..at].ends_with('*') => false,
        _ => phrases.opens_comment(&text[at..]),
    };
    let end = text.match_indices(['#', '/', '@']).find(ends).map_or(text.len(), |(at, _)| at);
    &text[..end]
}
