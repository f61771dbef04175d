//! JSON values that know where they are written.
//!
//! serde_json judges the text: it names the cause of a slip, and limits nesting. It keeps no places,
//! so those are found by having it pass over one value at a time.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use puzzlec_base::{Diagnostic, Source, Span, excerpt, mistake, nearest};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Deserializer, Value};

pub(super) struct Json {
    span: Span,
    form: Form,
}

enum Form {
    /// Each value with its key, which is spelled without quotes or escapes.
    Object(Vec<(Span, Json)>),
    Array(Vec<Json>),
    /// An array of numbers that are only digits.
    Row,
    Text,
    Scalar,
}

/// The members of an object, by key.
pub(super) struct Object<'a> {
    span: &'a Span,
    pub members: IndexMap<&'a str, &'a (Span, Json)>,
}

const BOM: char = '\u{FEFF}';

/// The length of the comment, or the fence of a Markdown block, that a text starts with.
fn comment(text: &[u8]) -> usize {
    let end = match text {
        [b'/', b'*', rest @ ..] => rest.windows(2).position(|it| it == b"*/").map(|at| at + 4),
        [b'/', b'/', ..] | [b'`', b'`', b'`', ..] => text.iter().position(|b| b"\r\n".contains(b)),
        _ => Some(0),
    };
    end.unwrap_or(text.len())
}

/// The text from its first value on.
pub(super) fn unpadded(text: &str) -> &str {
    let mut text = text.trim_start_matches(BOM).trim_start();
    while let length @ 1.. = comment(text.as_bytes()) {
        text = text[length..].trim_start();
    }
    text
}

/// Whether a text starts as an object does, or an array of objects or of strings.
pub(super) fn opens(text: &str) -> bool {
    let text = unpadded(text);
    text.strip_prefix('[').map_or(text.starts_with('{'), |it| unpadded(it).starts_with(['{', '"']))
}

/// The text with spaces for the comments and trailing commas that JavaScript allows.
fn strict(source: &Arc<Source>) -> Arc<Source> {
    let text = source.text.as_bytes();
    let mut kept = Cow::Borrowed(text);
    let mut erase = |bytes: Range<usize>| {
        let inked = kept.to_mut()[bytes].iter_mut().filter(|byte| !byte.is_ascii_whitespace());
        inked.for_each(|byte| *byte = b' ');
    };
    // `last` is the last character that counts.
    let (mut at, mut last, mut in_string) = (0, 0, false);
    while at < text.len() {
        if let length @ 1.. = if in_string { 0 } else { comment(&text[at..]) } {
            erase(at..at + length);
            at += length;
            continue;
        }
        match text[at] {
            b'"' => in_string = !in_string,
            b'\\' if in_string => at += 1,
            b']' | b'}' if !in_string && text[last] == b',' => erase(last..last + 1),
            _ => {}
        }
        last = if text.get(at).is_none_or(u8::is_ascii_whitespace) { last } else { at };
        at += 1;
    }
    match kept {
        Cow::Borrowed(_) => source.clone(),
        Cow::Owned(bytes) => Source::new(
            &source.name,
            String::from_utf8(bytes).expect("whole characters were erased"),
        ),
    }
}

/// The text as strict JSON, if each of its values reads as a `T`. JSON Lines has several.
pub(super) fn checked<T: DeserializeOwned>(source: &Arc<Source>) -> Result<Span, Diagnostic> {
    let source = strict(source);
    let text = source.text.trim_start_matches(BOM);
    let whole = source.span(source.text.len() - text.len()..source.text.len());
    match Deserializer::from_str(text).into_iter::<T>().find_map(Result::err) {
        Some(error) => Err(invalid(&whole, &error)),
        None => Ok(whole),
    }
}

/// The values that follow one another in a checked text. A key counts as one.
pub(super) fn values(mut rest: Span) -> impl Iterator<Item = Span> + Send {
    std::iter::from_fn(move || {
        let text = rest.text().trim_start_matches([' ', '\t', '\r', '\n', ',', ':']);
        let mut stream = Deserializer::from_str(text).into_iter::<IgnoredAny>();
        stream.next()?.ok()?;
        let start = rest.bytes.len() - text.len();
        let value = rest.part(start..start + stream.byte_offset());
        rest = rest.part(start + value.bytes.len()..rest.bytes.len());
        Some(value)
    })
}

/// What is between the brackets of an array or an object. Any other value has nothing.
pub(super) fn inside(value: &Span) -> impl Iterator<Item = Span> + Send + use<> {
    let has_brackets = value.text().starts_with(['[', '{']);
    values(value.part(if has_brackets { 1..value.bytes.len() - 1 } else { 0..0 }))
}

/// What a value says, if it is a string.
pub(super) fn string(value: &Span) -> Option<String> {
    serde_json::from_str(value.text()).ok()
}

/// The one value of a text.
pub(super) fn value(source: &Arc<Source>) -> Result<Json, Diagnostic> {
    let mut values = values(checked::<Value>(source)?);
    match (values.next(), values.next()) {
        (Some(only), None) => Ok(Json::new(only)),
        (_, Some(second)) => Err(Diagnostic::new("expected one JSON value, and found more")
            .label(&second.part(0..1), "the second starts here")),
        (None, _) => Err(mistake!("`{}` is empty", source.name)),
    }
}

fn invalid(whole: &Span, error: &serde_json::Error) -> Diagnostic {
    let text = whole.text();
    let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let at = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    let bytes = text.floor_char_boundary(at)..text.ceil_char_boundary(at + 1);
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    mistake!("this is not valid JSON: {cause}").label(&whole.part(bytes), "here")
}

impl Json {
    fn new(span: Span) -> Self {
        let parts = inside(&span).map(Self::new);
        let is_row = |rest: &[u8]| rest.iter().all(|byte| b"0123456789, \t\r\n".contains(byte));
        let form = match span.text().as_bytes() {
            [b'{', ..] => {
                Form::Object(parts.tuples().map(|(key, value)| (key.unquoted(), value)).collect())
            }
            // Most of a file is rows of numbers. Each is split only when it is read.
            [b'[', rest @ .., _] if is_row(rest) => Form::Row,
            [b'[', ..] => Form::Array(parts.collect()),
            [b'"', ..] => Form::Text,
            _ => Form::Scalar,
        };
        Self { span, form }
    }

    /// The value's first character, which stands for it where all of it would fill the screen.
    pub fn start(&self) -> Span {
        self.span.part(0..1)
    }

    fn unquoted(&self) -> Span {
        let inner = self.span.part(1..self.span.bytes.len() - 1);
        if !inner.text().contains('\\') {
            return inner;
        }
        inner.spelled(&string(&self.span).expect("it was checked"))
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let (found, place) = match self.form {
            Form::Object(_) => ("an object".into(), self.start()),
            Form::Array(_) | Form::Row => ("an array".into(), self.start()),
            _ => (format!("`{}`", excerpt(self.span.text())), self.span.clone()),
        };
        mistake!("expected {what}, and found {found}").label(&place, "here")
    }

    pub fn is_null(&self) -> bool {
        self.span.text() == "null"
    }

    pub fn text(&self) -> Result<Span, Diagnostic> {
        matches!(self.form, Form::Text)
            .then(|| self.unquoted())
            .ok_or_else(|| self.expected("a string"))
    }

    /// What should be a number. Some programs write those as strings.
    pub fn number(&self) -> Span {
        let quoted = self.text().ok().filter(|text| text.text().parse::<f64>().is_ok());
        quoted.unwrap_or_else(|| self.span.clone())
    }

    pub fn array(&self) -> Result<&[Json], Diagnostic> {
        match &self.form {
            Form::Array(items) => Ok(items),
            Form::Row if !self.span.text().contains(|c: char| c.is_ascii_digit()) => Ok(&[]),
            _ => Err(self.expected("an array of objects")),
        }
    }

    /// The entries of an array that has one for each of `slots` slots.
    pub fn row(&self, slots: usize) -> Result<Vec<Span>, Diagnostic> {
        let entries: Vec<Span> = match &self.form {
            Form::Array(items) => items.iter().map(Self::number).collect(),
            Form::Row => {
                let mut end = 0;
                let runs = self.span.text().as_bytes();
                let runs = runs.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
                let number = |run: &[u8]| {
                    end += run.len();
                    run[0].is_ascii_digit().then(|| self.span.part(end - run.len()..end))
                };
                runs.filter_map(number).collect()
            }
            _ => return Err(self.expected("an array of numbers")),
        };
        if entries.len() != slots {
            return Err(mistake!("the orbit has {slots} slots, and this has {}", entries.len())
                .label(&self.start(), "expected a number for each"));
        }
        Ok(entries)
    }

    pub fn object(&self) -> Result<Object<'_>, Diagnostic> {
        let Form::Object(written) = &self.form else { return Err(self.expected("an object")) };
        let mut members = IndexMap::new();
        for member @ (key, _) in written {
            if let Some((earlier, _)) = members.insert(key.text(), member) {
                return Err(mistake!("the key `{}` is given twice", excerpt(key.text()))
                    .repeated("given", key, earlier));
            }
        }
        Ok(Object { span: &self.span, members })
    }
}

impl<'a> Object<'a> {
    /// The value of a key, unless it is absent or `null`.
    pub fn get(&self, key: &str) -> Option<&'a Json> {
        self.members.get(key).map(|(_, value)| value).filter(|value| !value.is_null())
    }

    /// As [`get`](Self::get). Other keys are passed over, but a slip for this one would change answers.
    pub fn optional(&self, key: &str) -> Result<Option<&'a Json>, Diagnostic> {
        let is_slip =
            |other: &&&str| strsim::osa_distance(&other.to_lowercase(), &key.to_lowercase()) <= 1;
        match self.members.keys().filter(|other| other.len() <= 2 * key.len()).find(is_slip) {
            Some(slip) if !self.members.contains_key(key) => {
                Err(mistake!("there is no key `{slip}`")
                    .label(&self.members[slip].0, "this would be passed over")
                    .hint(format!("did you mean `{key}`?")))
            }
            _ => Ok(self.get(key)),
        }
    }

    pub fn required(&self, key: &str) -> Result<&'a Json, Diagnostic> {
        self.get(key).ok_or_else(|| {
            let mistake = mistake!("this object has no `{key}`")
                .label(&self.span.part(0..1), "it starts here");
            match nearest(key, self.members.keys().copied()).filter(|&near| near != key) {
                Some(near) => mistake.label(&self.members[near].0, "is this meant for it?"),
                None => mistake,
            }
        })
    }
}
