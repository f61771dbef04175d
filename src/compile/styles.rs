//! Resolving styles of scramble. Their text is read as a user's would be, so this needs a puzzle.

use std::collections::HashMap;
use std::mem::discriminant;

use itertools::Itertools;
use num_traits::ToPrimitive;
use puzzlec_base::diagnostic::{Diagnostic, Mistakes, Span, all};

use super::metrics;
use super::notation::Notation;
use super::scope::Scope;
use crate::puzzle::{Body, Choice, Listed, PLAIN, Puzzle, Style, limits};
use crate::syntax::tree::{Spanned, StylePart, StyleSetting};

pub(super) fn resolve(scope: &Scope, puzzle: &Puzzle, mistakes: &mut Mistakes) -> Vec<Style> {
    let styles = scope.styles.values().filter_map(|declared| {
        let mut reader = Reader { puzzle, notation: Notation::of(&puzzle.moves), mistakes };
        let style = reader.style(&declared.name, declared.body.as_ref()?, scope)?;
        mistakes.keep(check(puzzle, &style, &declared.name))?;
        Some(style)
    });
    styles.collect()
}

struct Reader<'a> {
    puzzle: &'a Puzzle,
    notation: Notation<'a>,
    mistakes: &'a mut Mistakes,
}

impl Reader<'_> {
    fn style(
        &mut self,
        name: &Span,
        settings: &[Spanned<StyleSetting>],
        scope: &Scope,
    ) -> Option<Style> {
        let (mut style, mut given) =
            (Style { name: name.text().into(), ..Style::plain() }, HashMap::new());
        let apply = |Spanned { value: setting, span }: &Spanned<StyleSetting>| {
            if let Some(first) = given.insert(discriminant(setting), span.clone()) {
                let twice = format!("the style `{}` has `{}` twice", name.text(), span.text());
                let twice = Diagnostic::new(twice).repeated("given", span, &first);
                return self.mistakes.keep(Err(twice.hint("keep one of them")));
            }
            match setting {
                StyleSetting::Write(parts) => {
                    let is_body = |part: &Spanned<_>| {
                        matches!(part.value, StylePart::State(_) | StylePart::Random(_))
                    };
                    let mut sides = parts.split(is_body).map(|side| self.choices(side));
                    let (before, after) = (sides.next()?, sides.next());
                    (style.before, style.after) = (before?, after.unwrap_or(Some(Vec::new()))?);
                    style.body = match parts.iter().find(|part| is_body(part)) {
                        Some(part) => Some(self.body(part)?),
                        None => None,
                    };
                }
                StyleSetting::MinDistance(least, metric) => {
                    style.min_distance = least.to_f64()?;
                    if let Some(name) = metric {
                        style.metric = metrics::resolve(scope, name, self.mistakes)?;
                    }
                }
                StyleSetting::Moves(words) => {
                    style.moves = Some(self.notation.list(words, self.mistakes)?);
                }
                StyleSetting::Lines(lines) => style.lines = self.count(*lines, span)?,
            }
            Some(())
        };
        all(settings.iter().map(apply))?;
        Some(style)
    }

    fn body(&mut self, Spanned { value, span }: &Spanned<StylePart>) -> Option<Body> {
        Some(match *value {
            StylePart::Random(count) => Body::Random(self.count(count, span)?),
            StylePart::State(Some(count)) => Body::State(Some(self.count(count, span)?)),
            _ => Body::State(None),
        })
    }

    fn count(&mut self, count: i64, span: &Span) -> Option<usize> {
        let most = limits::SCRAMBLE_MOVES;
        let count = usize::try_from(count).ok().filter(|count| (1..=most).contains(count));
        let mistake = Diagnostic::new("this number is out of range");
        self.mistakes.keep(count.ok_or(mistake.label(span, format!("it takes 1 to {most}"))))
    }

    fn choices(&mut self, parts: &[Spanned<StylePart>]) -> Option<Vec<Choice>> {
        let choices = |Spanned { value, span }: &Spanned<StylePart>| match value {
            StylePart::Text(text) => Some(vec![self.mistakes.keep(read(self.puzzle, text))?]),
            StylePart::Each(words) => {
                let listed = self.notation.list(words, self.mistakes)?;
                all(listed.iter().map(|entry| self.mistakes.keep(any_amount(self.puzzle, entry))))
            }
            StylePart::Choice(options, times) => {
                let options = all(options.iter().map(|option| self.choices(option)))?;
                Some(vec![Choice::Among(options, self.count(*times, span)?)])
            }
            StylePart::State(_) | StylePart::Random(_) => unreachable!("a body is in no bracket"),
        };
        Some(all(parts.iter().map(choices))?.concat())
    }
}

fn read(puzzle: &Puzzle, text: &Span) -> Result<Choice, Diagnostic> {
    let wrong = |why: String| Diagnostic::new("a scramble cannot have this text").label(text, why);
    // A comment would take the rest of the scramble with it.
    if text.text().contains('#') || text.text().contains("//") {
        return Err(wrong("it has a comment".into()));
    }
    let sequence = puzzle.read_sequence(text.text()).map_err(|error| wrong(error.to_string()))?;
    let powers = sequence.unrolled(limits::SCRAMBLE_MOVES).ok_or(wrong("it is too long".into()))?;
    Ok(Choice::Text(text.text().trim().into(), powers))
}

/// Every power of a move, none included.
fn any_amount(puzzle: &Puzzle, entry: &Listed) -> Result<Choice, Diagnostic> {
    let period = puzzle.moves[entry.power.base].period().filter(|&it| it as u64 <= limits::COST);
    let period = period.ok_or_else(|| {
        Diagnostic::new(format!("`each` cannot take `{}`", entry.text))
            .label(&entry.span, format!("it has a guard, or over {} powers", limits::COST))
            .hint("list the ones that you want, as in `(\"A\" | \"A2\")`")
    })?;
    let powers = (0..period).map(|times| entry.power.times(times).shortest(Some(period)));
    let text = |power| vec![Choice::Text(puzzle.spell_even_idle(power), vec![power])];
    Ok(Choice::Among(powers.unique_by(|power| power.amount).map(text).collect(), 1))
}

/// The most moves that `choices` come to, with any text at least one.
fn size(choices: &[Choice]) -> usize {
    let own = |choice: &Choice| match choice {
        Choice::Text(_, powers) => powers.len().max(1),
        Choice::Among(options, times) => {
            options.iter().map(|it| size(it)).max().unwrap_or(0).saturating_mul(*times)
        }
    };
    choices.iter().map(own).fold(0, usize::saturating_add)
}

fn check(puzzle: &Puzzle, style: &Style, name: &Span) -> Result<(), Diagnostic> {
    let text = size(&style.before).saturating_add(size(&style.after));
    let limit = format!("the limit is {} moves", limits::SCRAMBLE_MOVES);
    let (why, hint) = match style.body {
        _ if name.text().eq_ignore_ascii_case(PLAIN) => ("is built in", "give it another name"),
        _ if text.saturating_mul(style.lines) > limits::SCRAMBLE_MOVES => ("is too long", &*limit),
        Some(_) if style.lines > 1 => {
            ("cannot have several lines", "`lines` repeats text, with no `state` or `random`")
        }
        Some(Body::State(None)) if text == 0 => return Ok(()),
        Some(_) if puzzle.is_guarded() => {
            ("could write a move that is blocked", "write `state` alone, or text alone")
        }
        Some(Body::State(_)) if !style.before.is_empty() && !puzzle.colours.iter().all_unique() => {
            (
                "would not make every position equally likely",
                "where pieces are alike, `state` must come first",
            )
        }
        _ => return Ok(()),
    };
    Err(Diagnostic::new(format!("the style `{}` {why}", name.text()))
        .label(name, "declared here")
        .hint(hint))
}
