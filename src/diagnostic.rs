//! Mistakes in what a person wrote, as data. `report` draws them.

use std::ops::Range;
use std::sync::Arc;

/// A text that spans point into: a file, or an argument on the command line.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Source {
    pub name: String,
    pub text: String,
}

/// A range of bytes in a source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub source: Arc<Source>,
    pub bytes: Range<usize>,
    /// The name that the compiler made of these bytes, as `2R` is made of `{k}R`.
    spelling: Option<Arc<str>>,
}

/// One mistake: what is wrong, where, and how to mend it.
#[derive(Clone, Debug)]
pub(crate) struct Diagnostic {
    pub message: String,
    /// The first label is the place of the mistake. Empty when it has no place in any text.
    pub labels: Vec<(Span, String)>,
    pub hint: Option<String>,
}

impl Diagnostic {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), labels: Vec::new(), hint: None }
    }

    pub fn label(mut self, span: &Span, text: impl Into<String>) -> Self {
        self.labels.push((span.clone(), text.into()));
        self
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }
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
        let code = self.text().lines().filter_map(|line| line.split('#').next());
        code.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
    }

    /// A part of this span, by bytes counted from its start.
    pub fn part(&self, bytes: Range<usize>) -> Span {
        if let Some(spelling) = &self.spelling {
            return self.spelled(&spelling[bytes]);
        }
        self.source.span(self.bytes.start + bytes.start..self.bytes.start + bytes.end)
    }
}

/// The mistakes found so far in one run.
#[derive(Debug, Default)]
pub(crate) struct Mistakes {
    found: Vec<Diagnostic>,
    /// Those found, with their repeats.
    described: usize,
    overflowed: bool,
}

impl Mistakes {
    /// More than this are no help to a reader.
    const MOST: usize = 40;

    pub fn add(&mut self, mistake: Diagnostic) {
        self.add_with(|| mistake);
    }

    /// As [`add`](Self::add), for a mistake that is costly to describe.
    pub fn add_with(&mut self, describe: impl FnOnce() -> Diagnostic) {
        if self.found.len() < Self::MOST && self.described < 10 * Self::MOST {
            // Each round of a loop would make the same mistake again.
            let mistake = describe();
            let place = |it: &Diagnostic| {
                let (span, label) = it.labels.first()?;
                Some((Arc::as_ptr(&span.source), span.bytes.clone(), label.clone()))
            };
            let own = place(&mistake);
            if own.is_none() || self.found.iter().all(|earlier| place(earlier) != own) {
                self.found.push(mistake);
            }
            self.described += 1;
        } else {
            self.overflowed = true;
        }
    }

    /// The value, or else `None` with the mistake noted.
    pub fn keep<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|mistake| self.add(mistake)).ok()
    }

    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    pub fn overflowed(&self) -> bool {
        self.overflowed
    }

    /// The value if there was no mistake, or else all of them in reading order.
    pub fn finish<T>(mut self, value: Option<T>) -> Result<T, Vec<Diagnostic>> {
        if let Some(value) = value.filter(|_| self.is_empty()) {
            return Ok(value);
        }
        self.found.sort_by_cached_key(|mistake| {
            mistake.labels.first().map(|(span, _)| (span.source.name.clone(), span.bytes.start))
        });
        if self.overflowed && self.found.len() == Self::MOST {
            let message = format!("there are more mistakes than these {}", Self::MOST);
            self.found.push(Diagnostic::new(message).hint("mend these, and run it again"));
        }
        Err(self.found)
    }
}

/// Every value or none. Unlike `collect`, it goes on past a `None`, so that each gets its say.
pub(crate) fn all<T>(values: impl Iterator<Item = Option<T>>) -> Option<Vec<T>> {
    values.collect::<Vec<_>>().into_iter().collect()
}

/// The known name that `written` is most likely a slip for, if any is close.
pub(crate) fn nearest<'a>(
    written: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let folded = written.to_lowercase();
    let length = folded.chars().count();
    let allowed = (length / 3).max(usize::from(length > 1));
    known
        .into_iter()
        .filter(|name| name.chars().count().abs_diff(length) <= allowed)
        .map(|name| (strsim::osa_distance(&folded, &name.to_lowercase()), name))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, name)| (distance, strsim::osa_distance(written, name)))
        .map(|(_, name)| name)
}

/// A hint for an unknown name: the nearest known one, or else the first few. `plural` says what
/// they are, such as "orbits".
pub(crate) fn suggest<'a>(
    written: &str,
    plural: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> String {
    const SHOWN: usize = 24;
    let known: Vec<&str> = known.into_iter().collect();
    if let Some(name) = nearest(written, known.iter().copied()) {
        return format!("did you mean `{name}`?");
    }
    match known.len() {
        0 => format!("no {plural} are declared"),
        1..=SHOWN => format!("the {plural} are: {}", known.join(" ")),
        all => format!("the {plural} are: {} and {} more", known[..SHOWN].join(" "), all - SHOWN),
    }
}

/// Digits in groups of three: `3,674,160`.
pub(crate) fn grouped(digits: &str) -> String {
    let groups = digits.as_bytes().rchunks(3).rev();
    groups
        .map(|group| str::from_utf8(group).expect("digits are ASCII"))
        .collect::<Vec<_>>()
        .join(",")
}

/// Text short enough to quote in a message.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
