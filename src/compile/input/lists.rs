//! Lists of positions, as people write them and as timers and spreadsheets export them.
//!
//! Lines come one at a time, since the list may be a pipe. Most lines are a position, perhaps with
//! a number or a label before it. Lines of words at the top are a title. If one of those names a
//! column of scrambles, the rest is a table.

use itertools::Itertools;

use super::positions::{Form, row_length};
use crate::puzzle::{Facelet, Phrases, Puzzle, is_blank, limits};

/// The headings of a column of positions, the best first.
const HEADINGS: [&str; 5] = ["scramble", "scrambles", "position", "facelets", "input"];
const DELIMITERS: [u8; 3] = *b";\t,";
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
    /// Lines read so far.
    line: usize,
    /// The lines of words before the first position.
    title: Vec<Item>,
    has_begun: bool,
    items: Vec<Item>,
    table: Option<Table>,
    /// The last number that a line had.
    number: u64,
    /// The indent of the last line, if it was numbered or went on from one that was.
    hanging: Option<usize>,
    /// How many of the last items may be rows of facelets, and the length of each.
    rows: (usize, usize),
}

struct Table {
    width: usize,
    column: usize,
    delimiter: u8,
    /// A record whose quotes are still open.
    open: Option<Item>,
}

impl<'a> List<'a> {
    pub fn new(puzzle: &'a Puzzle) -> Self {
        Self {
            puzzle,
            layout: puzzle.facelet_layout(),
            line: 0,
            title: Vec::new(),
            has_begun: false,
            items: Vec::new(),
            table: None,
            number: 0,
            hanging: None,
            rows: (0, 0),
        }
    }

    pub fn push(&mut self, line: &str) {
        self.line += 1;
        let item = Item { line: self.line, text: line.to_owned() };
        if let Some(table) = &mut self.table {
            let found = table.push(item);
            return found.into_iter().for_each(|item| self.add(item));
        }
        let phrases = &self.puzzle.phrases;
        let flush = line.trim_start_matches(is_blank);
        let indent = line[..line.len() - flush.len()].chars().filter(|&c| c != '\u{FEFF}').count();
        let (number, rest) = numbered(flush, phrases, self.number.checked_add(1));
        let text = bare(self.unlabelled(rest), phrases);
        let hanging = self.hanging.take().filter(|&first| number.is_none() && indent > first);
        self.number = number.unwrap_or(self.number);
        // A list may be pasted with the fence of its Markdown block.
        if text.is_empty() || flush.starts_with("```") {
            return;
        }
        if let Some(last) = self.items.last_mut().filter(|_| hanging.is_some())
            && last.text.len() <= limits::FILE_BYTES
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
                self.title.push(Item { text: whole.to_owned(), ..item });
                return;
            }
        }
        self.hanging = number.map(|_| indent);
        self.add(Item { text: text.to_owned(), ..item });
    }

    fn add(&mut self, item: Item) {
        self.has_begun = true;
        let length = self.layout.as_ref().and_then(|_| row_length(&item.text));
        self.items.push(item);
        self.rows = match length {
            Some(length) if length == self.rows.1 => (self.rows.0 + 1, length),
            Some(length) => (1, length),
            None => (0, 0),
        };
        let (rows, length) = self.rows;
        if rows > 1 && self.layout.as_ref().is_some_and(|layout| layout.len() == rows * length) {
            self.join_rows();
        }
    }

    /// Makes one position of facelets that are written a face or a row to a line.
    fn join_rows(&mut self) {
        let first = self.items.len() - std::mem::take(&mut self.rows).0;
        let text = self.items[first..].iter().map(|row| &row.text).join(" ");
        if self.puzzle.form_of(&text, self.layout.as_deref()) == Form::Facelets {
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

    /// All the positions so far. With nothing under it, a title was meant as one.
    pub fn take_all(&mut self) -> Vec<Item> {
        if !self.has_begun && self.table.is_none() && !self.title.is_empty() {
            (self.items, self.has_begun) = (std::mem::take(&mut self.title), true);
        }
        (self.hanging, self.rows) = (None, (0, 0));
        std::mem::take(&mut self.items)
    }

    /// Takes note that no more lines will come.
    pub fn end(&mut self) {
        let open = self.table.as_mut().and_then(|table| table.open.take());
        open.into_iter().for_each(|item| self.add(item));
    }

    pub fn has_positions(&self) -> bool {
        self.has_begun
    }

    /// Whether the next line might be more of the last position.
    pub fn may_go_on(&self) -> bool {
        self.rows.0 > 0 || self.hanging.is_some()
    }

    /// Whether there is no position to take.
    pub fn is_waiting(&self) -> bool {
        self.items.is_empty()
    }
}

impl Table {
    fn headed(line: &str) -> Option<Self> {
        DELIMITERS.into_iter().find_map(|delimiter| {
            let cells = cells(line, delimiter);
            let find = |name| cells.iter().position(|cell| cell.trim().eq_ignore_ascii_case(name));
            let column = HEADINGS.into_iter().find_map(find).filter(|_| cells.len() > 1)?;
            Some(Self { width: cells.len(), column, delimiter, open: None })
        })
    }

    /// The position of the record that this line ends. A record too short to have one is given
    /// whole, to be refused.
    fn push(&mut self, line: Item) -> Option<Item> {
        let is_odd = line.text.bytes().filter(|&byte| byte == b'"').count() % 2 == 1;
        let stays_open = is_odd != self.open.is_some();
        let opens_cell = |at: usize| at == 0 || DELIMITERS.contains(&line.text.as_bytes()[at - 1]);
        let is_quoted = line.text.match_indices('"').any(|(at, _)| opens_cell(at));
        let record = match self.open.take() {
            Some(Item { line: first, text }) => {
                Item { line: first, text: text + "\n" + &line.text }
            }
            None => line.clone(),
        };
        if stays_open
            && (is_quoted || record.line < line.line)
            && record.text.len() <= limits::FILE_BYTES
        {
            self.open = Some(record);
            return None;
        }
        // Some timers head their columns with one delimiter and fill them with another.
        let mut tries = [self.delimiter].into_iter().chain(DELIMITERS);
        let cells =
            tries.find_map(|by| Some(cells(&record.text, by)).filter(|c| c.len() == self.width));
        let text = match &cells {
            Some(cells) => &cells[self.column],
            None if record.text.trim_start().starts_with('#') => "",
            None => &record.text,
        };
        // A spreadsheet's mark for text, on a cell that would look like a formula.
        let text =
            text.strip_prefix('\'').filter(|rest| rest.starts_with(['-', '+'])).unwrap_or(text);
        let text = Some(text.trim_matches(is_wrapping)).filter(|text| !text.is_empty())?;
        Some(Item { line: record.line, text: text.to_owned() })
    }
}

fn cells(record: &str, delimiter: u8) -> Vec<String> {
    let mut reader = csv::ReaderBuilder::new();
    reader.has_headers(false).delimiter(delimiter).buffer_capacity(record.len() + 1);
    let first = reader.from_reader(record.as_bytes()).into_records().flatten().next();
    first.iter().flatten().map(str::to_owned).collect()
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
    let ends = |&(at, sign): &(usize, &str)| match sign {
        "@" => {
            text[..at].ends_with(is_blank)
                && text[at + 1..].starts_with(|c: char| c.is_ascii_digit())
                && phrases.longest(&text[at..]).is_none()
        }
        _ => phrases.opens_comment(&text[at..]),
    };
    let end = text.match_indices(['#', '/', '@']).find(ends).map_or(text.len(), |(at, _)| at);
    text[..end].trim_matches(is_wrapping)
}

fn is_wrapping(c: char) -> bool {
    is_blank(c) || matches!(c, '\n' | ',' | ';' | '"' | '“' | '”' | '•')
}
