//! The scramble files of ksolve+ and twsearch: their cases and settings.
//!
//! Only the outline is read here. Each position is read when its turn comes, and may fail alone.

use std::sync::Arc;

use itertools::Itertools;
use puzzlec_base::{Diagnostic, Source, Span, diagnostic::Result, mistake, option};
use serde::de::IgnoredAny;

use super::commands::{Command, Commands, Keyword};
use super::{json, rows};
use crate::puzzle::{Puzzle, is_in_name, limits};

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Settings {
    pub metric: Option<&'static str>,
    pub max_depth: Option<usize>,
    pub slack: usize,
    /// The moves whose limit is 0.
    pub barred: Vec<String>,
}

pub(crate) struct NamedCase {
    pub name: Option<String>,
    pub line: usize,
    pub content: Content,
    pub settings: Arc<Settings>,
}

pub(crate) enum Content {
    /// The text that [`Puzzle::read_rows`] reads.
    Rows(String),
    Moves(String),
    /// Moves, cycles or facelets.
    Text(String),
    Random,
}

impl Content {
    pub fn text(&self) -> &str {
        match self {
            Self::Rows(text) | Self::Moves(text) | Self::Text(text) => text,
            Self::Random => "",
        }
    }
}

/// Why the cases of a file cannot be read.
pub(crate) enum Unreadable {
    Mistake(Diagnostic),
    /// The case on this line is longer than it may be.
    TooLong(usize),
}

pub(crate) type Cases<'a> = Box<dyn Iterator<Item = Result<NamedCase, Unreadable>> + Send + 'a>;

impl Puzzle {
    /// Whether a text that starts with these whole lines is one of these files or JSON, and no plain list.
    /// `None` if it takes more lines to tell.
    ///
    /// A list may well be headed `Scramble`, so that word counts only if a set's name follows.
    pub(crate) fn opens_cases(&self, head: &str) -> Option<bool> {
        use Keyword::*;
        if json::opens(head) {
            return Some(true);
        } else if json::unpadded(json::unpadded(head).trim_start_matches('[')).is_empty() {
            return None;
        }
        let mut commands = Commands::of(&Source::new("", head));
        let is_setting =
            |it: &Command| matches!(it.keyword, Some(Htm | Qtm)) && it.arguments.is_empty();
        let first = commands.find(|command| !is_setting(command))?;
        let is_set = |word: &Span| {
            let text = word.text();
            self.orbits.iter().any(|orbit| orbit.name == text)
                || text.len() <= limits::NAME_CHARS / 2
                    && text.chars().all(is_in_name)
                    && self.read_sequence(text).is_err()
        };
        let is_orbit = |line: &Vec<Span>| {
            self.orbits
                .iter()
                .any(|orbit| line.first().is_some_and(|word| orbit.name == word.text()))
        };
        // In `Scramble #1:`, the colon is in what those files take for a comment.
        let is_labelled = head[first.head.bytes.start..].lines().next()?.contains(':');
        let names_set = first.lines.first().map(|line| line.len() == 1 && is_set(&line[0]));
        match first.keyword {
            // A list's lines may be labelled `Scramble 1:`.
            Some(Scramble) if is_labelled && !first.lines.first().is_some_and(is_orbit) => {
                Some(false)
            }
            Some(Scramble | ScrambleState | StartState) if first.lacks_end => names_set,
            Some(Scramble | ScrambleState | StartState | ScrambleAlg | RandomScramble) => {
                Some(true)
            }
            Some(Cpos | MaxDepth | Slack | MoveLimits) => Some(true),
            _ => Some(false),
        }
    }

    /// The cases of a scramble file or of JSON, one at a time. Each may have `longest` bytes.
    pub(crate) fn read_cases(&self, source: &Arc<Source>, longest: usize) -> Result<Cases<'_>> {
        let mut lines = Lines { source: source.clone(), byte: 0, line: 1 };
        let mut settings = Arc::new(Settings::default());
        if json::opens(&source.text) {
            let records = self.records(json::checked::<IgnoredAny>(source)?);
            return Ok(Box::new(records.map(move |record| {
                let (place, name, content) = record.map_err(Unreadable::Mistake)?;
                let line = lines.of(&place);
                match content.text().len() <= longest {
                    true => Ok(NamedCase { name, line, content, settings: settings.clone() }),
                    false => Err(Unreadable::TooLong(line)),
                }
            })));
        }
        let mut commands = Commands::of(source);
        let commands = std::iter::from_fn(move || commands.next_within(longest));
        let case = move |command: Result<Command, Span>| {
            let command = command.map_err(|head| Unreadable::TooLong(lines.of(&head)))?;
            let content = self.obey(&command, &mut settings).map_err(Unreadable::Mistake)?;
            let name = Some(command.arguments.first().unwrap_or(&command.head).text().to_owned());
            let (line, settings) = (lines.of(&command.head), settings.clone());
            Ok(content.map(|content| NamedCase { name, line, content, settings }))
        };
        Ok(Box::new(commands.map(case).flatten_ok()))
    }

    /// The position that a command gives, or else `None` with its setting made.
    fn obey(&self, command: &Command, settings: &mut Arc<Settings>) -> Result<Option<Content>> {
        use Keyword::*;
        let is_set = |word: &str| self.orbits.iter().any(|orbit| orbit.name == word);
        command.check_closed(|word| is_set(word) || self.moves.iter().any(|it| it.name == word))?;
        let number = |example| {
            let [word] = command.exactly(example)?;
            rows::bounded(word, 0, u32::MAX as usize, || format!("`{}`", command.head.text()))
        };
        match command.keyword.ok_or_else(|| command.unknown())? {
            Scramble | ScrambleState | StartState | Cpos => {
                return Ok(Some(Content::Rows(command.span.text().to_owned())));
            }
            ScrambleAlg => {
                return Ok(Some(Content::Moves(command.words().map(Span::text).join(" "))));
            }
            RandomScramble => return Ok(Some(Content::Random)),
            // The greatest depth that ksolve+ ever tries stands for none.
            MaxDepth => {
                Arc::make_mut(settings).max_depth =
                    Some(number("MaxDepth 12")?).filter(|&depth| depth != 999)
            }
            Slack => Arc::make_mut(settings).slack = number("Slack 2")?,
            keyword @ (Htm | Qtm) => {
                command.exactly::<0>(command.head.text())?;
                Arc::make_mut(settings).metric = Some(if keyword == Htm { "htm" } else { "qtm" });
            }
            MoveLimits => Arc::make_mut(settings).barred = self.barred(command)?,
            _ => {
                return Err(mistake!("`{}` has no place in a scramble file", command.head.text())
                    .label(&command.head, "this belongs in a definition"));
            }
        }
        Ok(None)
    }

    /// A search can leave a move out, and cannot count how often it is used.
    fn barred(&self, command: &Command) -> Result<Vec<String>> {
        let barred = |line: &Vec<Span>| {
            let [word, limit] = &line[..] else {
                return Err(Diagnostic::new("a move limit is a move and a number")
                    .label(&line[0], "expected a line like `F* 0`"));
            };
            let name = word.text().trim_end_matches('*');
            let declared = self.moves.iter().find(|declared| declared.name == name);
            if declared.is_none() && self.read_sequence(name).is_err() {
                let known = self.moves.iter().map(|it| it.name.as_str()).collect_vec();
                return Err(Diagnostic::unknown(&word.spelled(name), "move", &known));
            }
            match declared.filter(|it| name != word.text() || it.period() == Some(2)) {
                Some(_) if rows::integer(limit)? == 0 => Ok(name.to_owned()),
                _ => Err(Diagnostic::new("this limit of `MoveLimits` is not supported")
                    .label(word, "only a limit of 0 on all powers of a move is, like `F* 0`")
                    .hint(format!(
                        "choose moves with `{}`, or list solutions with `{}` and pick",
                        option("moves"),
                        option("slack")
                    ))),
            }
        };
        command.lines.iter().map(barred).process_results(|names| names.unique().collect())
    }
}

/// Finds the lines of places that come in order.
struct Lines {
    source: Arc<Source>,
    byte: usize,
    line: usize,
}

impl Lines {
    fn of(&mut self, place: &Span) -> usize {
        let passed = &self.source.text[self.byte..place.bytes.start];
        self.line += passed.matches(['\n', '\r']).count() - passed.matches("\r\n").count();
        self.byte = place.bytes.start;
        self.line
    }
}
