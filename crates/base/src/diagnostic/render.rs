//! Draws mistakes in their place, with ariadne.
//!
//! ariadne prints whole lines as they are. It is therefore given an excerpt of each source, in
//! which only the labelled lines have text, long lines are clipped and controls are made inert.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anstyle::{AnsiColor, Style};
use ariadne::{Color, Label, Report, ReportKind};
use itertools::Itertools;

use super::{Diagnostic, Source, Span, grouped, inert, inert_char};
use crate::error::Error;

/// Past this many, later mistakes are mostly echoes of earlier ones.
const MAX_SHOWN: usize = 50;
/// A line of more bytes is clipped to what lies near its labels.
const MAX_LINE: usize = 160;
/// The bytes kept on each side of a label's ends, in a clipped line.
const CONTEXT: usize = 40;
/// A message of more characters loses its middle. Only a quoted name makes one so long.
const MAX_MESSAGE: usize = 600;
/// Ends the true place in an excerpt's name. What ariadne appends to it is wrong in a clipped line.
const END_OF_PLACE: char = '\0';

impl Error {
    /// Each mistake drawn in its place, with a hint, as the command line shows it but without
    /// colour. `Display` gives only the messages.
    pub fn report(&self) -> String {
        anstream::adapter::strip_str(&render(self.diagnostics())).to_string()
    }
}

/// The diagnostics, with a blank line between them.
pub fn render(diagnostics: &[Diagnostic]) -> String {
    let mut drawn: Vec<String> = diagnostics.iter().take(MAX_SHOWN).map(draw).collect();
    if diagnostics.len() > MAX_SHOWN {
        let more = diagnostics.len() - MAX_SHOWN;
        let plural = if more == 1 { "" } else { "s" };
        drawn.push(format!("… and {} more error{plural}.\n", grouped(more)));
    }
    drawn.join("\n")
}

/// `file:line:column` of the span's start, counting characters from 1.
pub fn place(span: &Span) -> String {
    let before = &span.source.text[..bytes(span).start];
    let line = before.bytes().filter(|&byte| byte == b'\n').count() + 1;
    let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
    format!("{}:{line}:{column}", span.source.name)
}

/// The span's bytes, as whole characters and without closing line breaks. The end of a file counts
/// as the end of its last line of text, which is where something is missing.
fn bytes(span: &Span) -> Range<usize> {
    let text = span.source.text.trim_end_matches(['\r', '\n']);
    let start = text.floor_char_boundary(span.bytes.start);
    let end = text.ceil_char_boundary(span.bytes.end).max(start);
    start..start + text[start..end].trim_end_matches(['\r', '\n']).len()
}

fn draw(diagnostic: &Diagnostic) -> String {
    if diagnostic.labels.is_empty() {
        return draw_placeless(diagnostic);
    }
    let mut excerpts: Vec<Excerpt> = Vec::new();
    let mut labels = Vec::new();
    for (index, (span, text)) in diagnostic.labels.iter().enumerate() {
        let known = excerpts.iter().position(|excerpt| *excerpt.source == *span.source);
        let source = known.unwrap_or_else(|| {
            excerpts.push(Excerpt::new(span, diagnostic));
            excerpts.len() - 1
        });
        let label = Label::new(excerpts[source].locate(span))
            .with_message(message(text))
            .with_color(if index == 0 { Color::Red } else { Color::Blue });
        labels.push((source, span.bytes.end, label));
    }
    // ariadne starts a new frame whenever a label lies above the one before.
    labels.sort_by_key(|&(source, end, _)| (source, end));

    let mut report = Report::build(ReportKind::Error, excerpts[0].locate(&diagnostic.labels[0].0))
        .with_message(message(&diagnostic.message))
        .with_labels(labels.into_iter().map(|(_, _, label)| label));
    report.with_helps(diagnostic.hint.as_deref().map(message));
    let sources = ariadne::sources(excerpts.into_iter().map(|e| (e.name, e.text)));
    let mut drawn = Vec::new();
    report.finish().write(sources, &mut drawn).expect("written to memory");
    String::from_utf8_lossy(&drawn).lines().map(|line| with_true_place(line) + "\n").collect()
}

fn with_true_place(line: &str) -> String {
    match line.split_once(END_OF_PLACE) {
        Some((place, rest)) => place.to_owned() + &rest[rest.find(' ').unwrap_or(0)..],
        None => line.to_owned(),
    }
}

/// ariadne shows a hint only under a piece of source.
fn draw_placeless(diagnostic: &Diagnostic) -> String {
    const ERROR: Style = AnsiColor::Red.on_default();
    const HELP: Style = AnsiColor::Cyan.on_default();
    let mut drawn = format!("{ERROR}Error:{ERROR:#} {}\n", message(&diagnostic.message));
    if let Some(hint) = &diagnostic.hint {
        drawn += &format!(" {HELP}Help:{HELP:#} {}\n", message(hint));
    }
    drawn
}

fn message(text: &str) -> String {
    let chars: Vec<char> = text.chars().map(inert_char).collect();
    if chars.len() <= MAX_MESSAGE {
        return chars.iter().collect();
    }
    let (head, tail) = (&chars[..MAX_MESSAGE / 3], &chars[chars.len() - MAX_MESSAGE / 3..]);
    head.iter().chain(&['…']).chain(tail).collect()
}

/// What one diagnostic shows of one source. Lines keep their numbers.
struct Excerpt<'a> {
    source: &'a Source,
    name: String,
    text: String,
    /// For each end of a label: its byte in the source, and its character in `text`.
    offsets: BTreeMap<usize, usize>,
}

impl<'a> Excerpt<'a> {
    /// The excerpt of the source of `first`, which is the diagnostic's first label there.
    fn new(first: &'a Span, diagnostic: &Diagnostic) -> Self {
        let source = &*first.source;
        let spans = diagnostic.labels.iter().map(|(span, _)| span);
        let spans = spans.filter(|span| *span.source == *source).map(bytes);
        let ends: BTreeSet<usize> = spans.flat_map(|bytes| [bytes.start, bytes.end]).collect();

        let mut chars = Vec::new();
        let mut offsets = BTreeMap::new();
        let mut start = 0;
        for line in source.text.split('\n') {
            let here = ends.range(start..=start + line.len()).collect_vec();
            if !here.is_empty() {
                let shown = line.strip_suffix('\r').unwrap_or(line);
                for (index, c) in shown.char_indices() {
                    let byte = start + index;
                    if ends.contains(&byte) {
                        offsets.insert(byte, chars.len());
                    }
                    let near = here.iter().any(|end| end.abs_diff(byte) <= CONTEXT);
                    if near || shown.len() <= MAX_LINE {
                        chars.push(if c == '\t' { c } else { inert_char(c) });
                    } else if chars.last() != Some(&'…') {
                        chars.push('…');
                    }
                }
                for &end in here {
                    offsets.entry(end).or_insert(chars.len());
                }
            }
            chars.push('\n');
            start += line.len() + 1;
        }
        let name = format!("{}{END_OF_PLACE}", inert(&place(first)));
        Self { source, name, text: chars.into_iter().collect(), offsets }
    }

    /// The span in ariadne's terms. An empty one is given a character, so that it has a mark.
    fn locate(&self, span: &Span) -> (String, Range<usize>) {
        let bytes = bytes(span);
        let start = self.offsets[&bytes.start];
        (self.name.clone(), start..self.offsets[&bytes.end].max(start + 1))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    fn span(name: &str, text: &str, part: &str) -> Span {
        let start = text.find(part).unwrap();
        let source = Arc::new(Source { name: name.into(), text: text.into() });
        source.span(start..start + part.len())
    }

    fn plain(diagnostic: Diagnostic) -> String {
        anstream::adapter::strip_str(&render(&[diagnostic])).to_string()
    }

    #[test]
    fn labels_in_two_files_each_have_their_place() {
        let text = "# é\r\nmove Ü = ü\r\n\r\nmove B {\r\n  a\r\n}\r\n";
        let diagnostic = Diagnostic::new("three places")
            .label(&span("a.puz", text, "{\r\n  a\r\n}\r\n"), "first")
            .label(&span("b.puz", "\n\tuse x", "x"), "second")
            .label(&span("a.puz", text, "ü"), "third")
            .hint("a hint");
        insta::assert_snapshot!(plain(diagnostic));
    }

    #[test]
    fn a_long_line_is_clipped_and_keeps_its_column() {
        let text = format!("{}X{}", "é ".repeat(500_000), " b".repeat(500_000));
        let drawn = plain(Diagnostic::new("m".repeat(9999)).label(&span("a", &text, "X"), "here"));
        assert!(drawn.contains("[ a:1:1000001 ]"), "{drawn}");
        assert!(drawn.contains("é X b") && drawn.len() < 1500, "{drawn}");
    }

    #[test]
    fn controls_are_shown_and_not_obeyed() {
        let span = span("\x1b]0;a", "a \x1b[2J\x0c\r b", "b");
        let drawn = plain(Diagnostic::new("\x07").label(&span, "\x1b[1m").hint("\x08"));
        for shown in ["␛]0;a:1:10", "a ␛[2J␌␍ b", "␇", "␛[1m", "␈"] {
            assert!(drawn.contains(shown), "{shown} is not in {drawn}");
        }
    }

    #[test]
    fn every_range_of_bytes_is_drawn() {
        for text in ["", "\n", "é\r\n\r\n日x\n"] {
            for (start, end) in (0..text.len() + 2).cartesian_product(0..text.len() + 2) {
                let span = Source::new("a", text).span(start..end);
                let drawn = plain(Diagnostic::new("wrong").label(&span, "here"));
                assert!(drawn.contains("here"), "{start}..{end} of {text:?}: {drawn}");
            }
        }
    }
}
