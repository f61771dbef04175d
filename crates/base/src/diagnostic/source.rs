//! Texts, and places in them.

use std::ops::Range;
use std::sync::Arc;

/// A text that spans point into: a file, or an argument on the command line.
#[derive(Debug, PartialEq, Eq)]
pub struct Source {
    pub name: String,
    pub text: String,
}

/// A range of bytes in a source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub source: Arc<Source>,
    pub bytes: Range<usize>,
    /// The name that the compiler made of these bytes, as `2R` is made of `{k}R`.
    spelling: Option<Arc<str>>,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { name: name.into(), text: text.into() })
    }

    pub fn span(self: &Arc<Self>, bytes: Range<usize>) -> Span {
        Span { source: self.clone(), bytes, spelling: None }
    }

    pub fn whole(self: &Arc<Self>) -> Span {
        self.span(0..self.text.len())
    }
}

impl Span {
    pub fn text(&self) -> &str {
        self.spelling.as_deref().unwrap_or_else(|| &self.source.text[self.bytes.clone()])
    }

    /// The same place, standing for a name that is not written there.
    pub fn spelled(&self, name: &str) -> Span {
        Span { spelling: Some(name.into()), ..self.clone() }
    }

    /// The text, on one line and without its comments.
    pub fn on_one_line(&self) -> String {
        let code: String = outside_comments(self.text()).map(|(_, c, _)| c).collect();
        code.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// A part of this span, by bytes counted from its start.
    pub fn part(&self, bytes: Range<usize>) -> Span {
        if let Some(spelling) = &self.spelling {
            return self.spelled(&spelling[bytes]);
        }
        self.source.span(self.bytes.start + bytes.start..self.bytes.start + bytes.end)
    }
}

/// The characters of `text` that are outside comments, each with its place and whether it is in
/// quotes. There `#` starts no comment, and a bracket is only text.
pub fn outside_comments(text: &str) -> impl Iterator<Item = (usize, char, bool)> {
    let (mut in_comment, mut in_quotes) = (false, false);
    text.char_indices().filter_map(move |(at, c)| {
        match c {
            '\n' | '\r' => (in_comment, in_quotes) = (false, false),
            '"' | '“' | '”' | '„' => in_quotes = !in_quotes,
            '#' | '/' if !in_quotes => in_comment |= c == '#' || text[at..].starts_with("//"),
            _ => {}
        }
        (!in_comment).then_some((at, c, in_quotes))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_line_loses_the_comments_and_keeps_what_is_quoted() {
        let text = "if a // \"why\r\n  then \"#1\" # or not\n  else \"//\"";
        let line = Source::new("", text).whole().on_one_line();
        assert_eq!(line, "if a then \"#1\" else \"//\"");
    }
}
