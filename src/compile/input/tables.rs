//! The records of a table: CSV with any usual delimiter, or Markdown.

use crate::compile::import::HEADINGS;
use crate::puzzle::is_blank;

const DELIMITERS: [u8; 4] = *b";\t,|";

/// Which cell of a record is its position.
#[derive(Clone, Copy)]
pub(super) struct Table {
    pub width: usize,
    pub column: usize,
    pub delimiter: u8,
}

impl Table {
    /// The table under a line that has one of the headings.
    pub fn headed(line: &str) -> Option<Self> {
        DELIMITERS.into_iter().find_map(|delimiter| {
            let cells = cells(line, delimiter);
            let find = |name| cells.iter().position(|cell| cell.trim().eq_ignore_ascii_case(name));
            let column = HEADINGS.into_iter().find_map(find)?;
            (cells.len() > 1).then_some(Self { width: cells.len(), column, delimiter })
        })
    }

    pub fn fits(&self, delimiter: u8, cells: &[String]) -> bool {
        (self.delimiter, self.width) == (delimiter, cells.len())
    }

    /// The position of a record, or nothing if it has none. A record that does not fit the table
    /// is given whole, to be refused.
    pub fn position(&self, record: &str) -> String {
        // Some timers head their columns with one delimiter and fill them with another.
        let mut tries = [self.delimiter].into_iter().chain(DELIMITERS);
        let cells = tries.find_map(|by| Some(cells(record, by)).filter(|c| c.len() == self.width));
        let is_markdown = self.delimiter == b'|';
        let text = match &cells {
            Some(_) if is_markdown && record.chars().all(|c| "|-: ".contains(c)) => "",
            // Exports that were joined repeat their headings.
            Some(cells) if is_heading(cells[self.column].trim()) => "",
            Some(cells) => &cells[self.column],
            None if record.trim_start().starts_with('#') => "",
            // A Markdown table ends at a line that has no cells.
            None if is_markdown && !record.contains('|') => "",
            None => record,
        };
        // A spreadsheet's mark for text, on a cell that would look like a formula.
        let text =
            text.strip_prefix('\'').filter(|rest| rest.starts_with(['-', '+'])).unwrap_or(text);
        let text = text.trim_matches(is_wrapping);
        if !is_markdown {
            return text.to_owned();
        }
        let code = text.strip_prefix('`').and_then(|rest| rest.strip_suffix('`'));
        code.unwrap_or(text).replace('\\', "")
    }
}

/// The cells of a record by each delimiter that leaves a figure in one of them.
pub(super) fn readings(record: &str) -> impl Iterator<Item = (u8, Vec<String>)> {
    let may_fit =
        |&by: &u8| record.as_bytes().contains(&by) && record.split(char::from(by)).any(is_figure);
    DELIMITERS.into_iter().filter(may_fit).map(|by| (by, cells(record, by)))
}

/// Whether a cell is a number, a time or a date, as in `3`, `(1:02.50+)` or `2024-01-03T10:00Z`.
pub(super) fn is_figure(cell: &str) -> bool {
    let cell = cell.trim_matches(is_wrapping);
    let inner = cell.trim_start_matches("DNF");
    let inner = inner.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or(inner);
    inner.starts_with(|c: char| c.is_ascii_digit())
        && inner.chars().all(|c| c.is_ascii_digit() || " .,:+-/TZ".contains(c))
        && matches!(inner.matches('/').count(), 0 | 2)
        && !inner.contains(" /")
}

pub(super) fn is_heading(cell: &str) -> bool {
    HEADINGS.iter().any(|heading| cell.eq_ignore_ascii_case(heading))
}

/// Whether the first cell is a spreadsheet's `#N/A`, `#DIV/0!` or `#NAME?`, and so no comment.
pub(super) fn opens_with_error(record: &str) -> bool {
    let first = record.split(DELIMITERS.map(char::from)).next().unwrap_or_default();
    let name = first.strip_prefix('#').and_then(|rest| rest.strip_suffix(['!', '?']));
    let is_code = |c: char| c.is_ascii_uppercase() || "/0".contains(c);
    first == "#N/A" || name.is_some_and(|name| name.chars().all(is_code))
}

/// Whether a quote opens some cell of a line.
pub(super) fn quotes_cell(line: &str) -> bool {
    let opens = |pair: &[u8]| DELIMITERS.contains(&pair[0]) && pair[1] == b'"';
    line.starts_with('"') || line.as_bytes().windows(2).any(opens)
}

fn cells(record: &str, delimiter: u8) -> Vec<String> {
    let mut reader = csv::ReaderBuilder::new();
    reader.has_headers(false).delimiter(delimiter).buffer_capacity(record.len() + 1);
    let first = reader.from_reader(record.as_bytes()).into_records().flatten().next();
    first.iter().flatten().map(str::to_owned).collect()
}

/// Whether a spreadsheet or a list may put `c` round an entry.
pub(super) fn is_wrapping(c: char) -> bool {
    is_blank(c) || matches!(c, '\n' | ',' | ';' | '"' | '“' | '”' | '•')
}
