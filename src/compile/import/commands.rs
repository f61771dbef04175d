//! Splitting a file of ksolve+ or twsearch into its commands.

use std::sync::Arc;

use pest::Parser as _;
use pest::iterators::Pair;
use puzzlec_base::{Diagnostic, Source, Span, excerpt, mistake, suggest};

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/ksolve.pest"]
struct Grammar;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Keyword {
    Name,
    Set,
    Solved,
    StartState,
    Move,
    MoveTransformation,
    MoveSequence,
    MoveAlias,
    Illegal,
    Ignore,
    Block,
    ForbiddenPairs,
    ForbiddenGroups,
    ParallelMoves,
    Multiplicators,
    MoveLimits,
    Scramble,
    ScrambleState,
    ScrambleAlg,
    RandomScramble,
    Cpos,
    MaxDepth,
    Slack,
    Htm,
    Qtm,
}

const KEYWORDS: [(&str, Keyword); 25] = [
    ("Name", Keyword::Name),
    ("Set", Keyword::Set),
    ("Solved", Keyword::Solved),
    ("StartState", Keyword::StartState),
    ("Move", Keyword::Move),
    ("MoveTransformation", Keyword::MoveTransformation),
    ("MoveSequence", Keyword::MoveSequence),
    ("MoveAlias", Keyword::MoveAlias),
    ("Illegal", Keyword::Illegal),
    ("Ignore", Keyword::Ignore),
    ("Block", Keyword::Block),
    ("ForbiddenPairs", Keyword::ForbiddenPairs),
    ("ForbiddenGroups", Keyword::ForbiddenGroups),
    ("ParallelMoves", Keyword::ParallelMoves),
    ("Multiplicators", Keyword::Multiplicators),
    ("MoveLimits", Keyword::MoveLimits),
    ("Scramble", Keyword::Scramble),
    ("ScrambleState", Keyword::ScrambleState),
    ("ScrambleAlg", Keyword::ScrambleAlg),
    ("RandomScramble", Keyword::RandomScramble),
    ("CPOS", Keyword::Cpos),
    ("MaxDepth", Keyword::MaxDepth),
    ("Slack", Keyword::Slack),
    ("HTM", Keyword::Htm),
    ("QTM", Keyword::Qtm),
];

impl Keyword {
    pub fn named(word: &str) -> Option<Self> {
        KEYWORDS.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|&(_, found)| found)
    }
}

pub(super) struct Command {
    pub span: Span,
    /// The command's first word.
    pub head: Span,
    pub keyword: Option<Keyword>,
    /// The words after the first. A title is one word, with its spaces.
    pub arguments: Vec<Span>,
    /// The words of each line of a block.
    pub lines: Vec<Vec<Span>>,
    /// Whether it is a block that the end of the file closes.
    pub lacks_end: bool,
}

impl Command {
    /// The command's arguments, which must be as many as `example` has.
    pub fn exactly<const N: usize>(&self, example: &str) -> Result<&[Span; N], Diagnostic> {
        self.arguments[..].try_into().map_err(|_| match self.arguments.get(N) {
            Some(extra) => mistake!("this `{}` line is too long", self.head.text())
                .label(extra, "expected the end of the line")
                .hint(format!("write it like `{example}`")),
            None => self.too_short(example),
        })
    }

    pub fn too_short(&self, example: &str) -> Diagnostic {
        mistake!("this `{}` line is too short", self.head.text())
            .label(self.arguments.last().unwrap_or(&self.head), "expected more after this")
            .hint(format!("write it like `{example}`"))
    }

    pub fn words(&self) -> impl Iterator<Item = &Span> {
        self.lines.iter().flatten()
    }

    /// The mistake of a block that runs on into the command `next`.
    pub fn unclosed(&self, next: &Span) -> Diagnostic {
        mistake!("this `{}` has no `End`", self.head.text())
            .label(&self.head, "it starts here")
            .label(next, "and is still open here")
            .hint("close it with a line that says `End`")
    }

    /// Refuses a block of move names in which a line is another command.
    pub fn check_closed(&self, is_move: impl Fn(&str) -> bool) -> Result<(), Diagnostic> {
        let is_command =
            |word: &&Span| Keyword::named(word.text()).is_some() && !is_move(word.text());
        let mut firsts = self.lines.iter().map(|line| &line[0]);
        firsts.find(is_command).map_or(Ok(()), |next| Err(self.unclosed(next)))
    }

    pub fn unknown(&self) -> Diagnostic {
        let word = self.head.text();
        if word.eq_ignore_ascii_case("end") {
            return Diagnostic::new("this `End` closes nothing")
                .label(&self.head, "no block is open here")
                .hint("remove it");
        }
        mistake!("there is no command `{}`", excerpt(word))
            .label(&self.head, "neither ksolve+ nor twsearch has this")
            .hint(suggest(word, "commands", KEYWORDS.map(|(name, _)| name)))
    }
}

/// The commands of a file, in order.
pub(super) struct Commands {
    rest: Span,
}

impl Commands {
    pub fn of(source: &Arc<Source>) -> Self {
        Self { rest: source.whole() }
    }

    /// The next command, unless it has more than `longest` bytes. Then it is where that starts.
    pub fn next_within(&mut self, longest: usize) -> Option<Result<Command, Span>> {
        let start = padding(self.rest.text());
        let rest = self.rest.part(start..self.rest.bytes.len());
        let end = rest.text().floor_char_boundary(longest);
        let command = Self { rest: rest.part(0..end) }.next()?;
        let length = command.span.bytes.len();
        self.rest = rest.part(length..rest.bytes.len());
        let is_cut = end < rest.bytes.len() && (command.lacks_end || length == end);
        Some(if is_cut { Err(command.head) } else { Ok(command) })
    }

    /// The keyword that a text starts with, comments aside.
    pub fn opening(text: &str) -> Option<Keyword> {
        Keyword::named(first_word(&text[padding(text)..]))
    }
}

fn padding(text: &str) -> usize {
    Grammar::parse(Rule::padding, text).map_or(0, |pairs| pairs.as_str().len())
}

fn first_word(text: &str) -> &str {
    Grammar::parse(Rule::word, text).map_or("", |pairs| pairs.as_str())
}

impl Iterator for Commands {
    type Item = Command;

    fn next(&mut self) -> Option<Command> {
        let after = |span: &Span, bytes: usize| span.part(bytes..span.bytes.len());
        let rest = after(&self.rest, padding(self.rest.text()));
        let span = |pair: Pair<Rule>| rest.part(pair.as_span().start()..pair.as_span().end());
        let (mut words, mut lines, mut lacks_end) = (Vec::new(), Vec::new(), false);
        let length = match Grammar::parse(Rule::command, rest.text()) {
            Ok(mut pairs) => {
                let command = pairs.next()?.into_inner().next()?;
                lacks_end = command.as_rule() == Rule::block;
                for part in command.clone().into_inner() {
                    match part.as_rule() {
                        Rule::line => lines.push(part.into_inner().map(span).collect()),
                        Rule::end => lacks_end = false,
                        _ => words.push(span(part)),
                    }
                }
                command.as_span().end()
            }
            // Only a stray `End` is no command.
            Err(_) => {
                let word = Some(first_word(rest.text())).filter(|word| !word.is_empty())?;
                words.push(rest.part(0..word.len()));
                word.len()
            }
        };
        self.rest = after(&rest, length);
        let head = words.remove(0);
        let keyword = Keyword::named(head.text());
        Some(Command {
            span: rest.part(0..length),
            head,
            keyword,
            arguments: words,
            lines,
            lacks_end,
        })
    }
}
