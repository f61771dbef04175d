//! JSON values that know where they are written.
//!
//! serde_json judges the text: it names the cause of a slip, and limits nesting. It keeps no places,
//! so the grammar then finds those.

use std::sync::Arc;

use indexmap::IndexMap;
use pest::Parser as _;
use pest::iterators::Pair;

use crate::diagnostic::{Diagnostic, Source, Span, excerpt, nearest};

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/json.pest"]
struct Grammar;

pub(super) struct Json {
    pub span: Span,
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

/// Whether a text starts as an object does, or an array of objects.
pub(super) fn opens(text: &str) -> bool {
    let text = text.trim_start_matches(BOM).trim_start();
    text.strip_prefix('[').unwrap_or(text).trim_start().starts_with('{')
}

/// The values of a text. JSON Lines has several.
pub(super) fn values(source: &Arc<Source>) -> Result<Vec<Json>, Diagnostic> {
    let text = source.text.trim_start_matches(BOM);
    let whole = source.span(source.text.len() - text.len()..source.text.len());
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<serde_json::Value>();
    if let Some(error) = stream.find_map(Result::err) {
        return Err(invalid(&whole, &error));
    }
    let values = Grammar::parse(Rule::values, text).ok().and_then(|mut pairs| pairs.next());
    let values = values.ok_or_else(|| Diagnostic::new(format!("`{}` is not JSON", source.name)))?;
    let values = values.into_inner().filter(|pair| pair.as_rule() != Rule::EOI);
    Ok(values.map(|pair| Json::new(pair, &whole)).collect())
}

/// The one value of a text.
pub(super) fn value(source: &Arc<Source>) -> Result<Json, Diagnostic> {
    let mut values = values(source)?.into_iter();
    match (values.next(), values.next()) {
        (Some(only), None) => Ok(only),
        (_, Some(second)) => Err(Diagnostic::new("expected one JSON value, and found more")
            .label(&second.start(), "the second starts here")),
        (None, _) => Err(Diagnostic::new(format!("`{}` is empty", source.name))),
    }
}

fn invalid(whole: &Span, error: &serde_json::Error) -> Diagnostic {
    let text = whole.text();
    let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let at = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    let bytes = text.floor_char_boundary(at)..text.ceil_char_boundary(at + 1);
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    Diagnostic::new(format!("this is not valid JSON: {cause}")).label(&whole.part(bytes), "here")
}

impl Json {
    fn new(pair: Pair<Rule>, whole: &Span) -> Self {
        let span = whole.part(pair.as_span().start()..pair.as_span().end());
        let rule = pair.as_rule();
        let mut parts = pair.into_inner().map(|part| Self::new(part, whole));
        let form = match rule {
            Rule::object => {
                let member = || Some((parts.next()?.unquoted(), parts.next()?));
                Form::Object(std::iter::from_fn(member).collect())
            }
            Rule::array => Form::Array(parts.collect()),
            Rule::row => Form::Row,
            Rule::string => Form::Text,
            _ => Form::Scalar,
        };
        Self { span, form }
    }

    /// Its first character, which stands for it where all of it would fill the screen.
    pub fn start(&self) -> Span {
        self.span.part(0..1)
    }

    fn unquoted(&self) -> Span {
        let inner = self.span.part(1..self.span.bytes.len() - 1);
        if !inner.text().contains('\\') {
            return inner;
        }
        inner.spelled(&serde_json::from_str::<String>(self.span.text()).expect("it was checked"))
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let (found, place) = match self.form {
            Form::Object(_) => ("an object".into(), self.start()),
            Form::Array(_) | Form::Row => ("an array".into(), self.start()),
            _ => (format!("`{}`", excerpt(self.span.text())), self.span.clone()),
        };
        Diagnostic::new(format!("expected {what}, and found {found}")).label(&place, "here")
    }

    pub fn is_null(&self) -> bool {
        self.span.text() == "null"
    }

    pub fn text(&self) -> Result<Span, Diagnostic> {
        matches!(self.form, Form::Text)
            .then(|| self.unquoted())
            .ok_or_else(|| self.expected("a string"))
    }

    pub fn array(&self) -> Result<&[Json], Diagnostic> {
        match &self.form {
            Form::Array(items) => Ok(items),
            Form::Row if !self.span.text().contains(|c: char| c.is_ascii_digit()) => Ok(&[]),
            _ => Err(self.expected("an array of objects")),
        }
    }

    /// The entries of an array that has one for each of so many slots.
    pub fn row(&self, slots: usize) -> Result<Vec<Span>, Diagnostic> {
        let entries: Vec<Span> = match &self.form {
            Form::Array(items) => items.iter().map(|item| item.span.clone()).collect(),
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
            let message = format!("the orbit has {slots} slots, and this has {}", entries.len());
            return Err(Diagnostic::new(message).label(&self.start(), "expected a number for each"));
        }
        Ok(entries)
    }

    pub fn object(&self) -> Result<Object<'_>, Diagnostic> {
        let Form::Object(written) = &self.form else { return Err(self.expected("an object")) };
        let mut members = IndexMap::new();
        for member @ (key, _) in written {
            if let Some((earlier, _)) = members.insert(key.text(), member) {
                return Err(Diagnostic::new(format!(
                    "the key `{}` is given twice",
                    excerpt(key.text())
                ))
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
                Err(Diagnostic::new(format!("there is no key `{slip}`"))
                    .label(&self.members[slip].0, "this would be passed over")
                    .hint(format!("did you mean `{key}`?")))
            }
            _ => Ok(self.get(key)),
        }
    }

    pub fn required(&self, key: &str) -> Result<&'a Json, Diagnostic> {
        self.get(key).ok_or_else(|| {
            let mistake = Diagnostic::new(format!("this object has no `{key}`"))
                .label(&self.span.part(0..1), "it starts here");
            match nearest(key, self.members.keys().copied()).filter(|&near| near != key) {
                Some(near) => mistake.label(&self.members[near].0, "is this meant for it?"),
                None => mistake,
            }
        })
    }
}
