//! Resolving `notation` lines into phrases.

use std::collections::HashMap;
use std::sync::Arc;

use include_dir::{Dir, include_dir};
use indexmap::IndexMap;
use itertools::Itertools;
use puzzlec_base::{Diagnostic, Mistakes, Source, Span, all, mistake, suggest};

use super::{Notation, names};
use crate::compile::scope::Scope;
use crate::puzzle::{
    MoveKind, Name, PRIMES, Part, Phrase, Phrases, Power, Sequence, Step, is_blank, is_in_name,
    limits,
};
use crate::syntax::tree::Statement;
use crate::syntax::{Naming, PhraseStep, Phrasing, parse_file};

/// By the name of a solid, the `notation` lines that every puzzle of that shape has.
static OF_SOLIDS: Dir = include_dir!("$CARGO_MANIFEST_DIR/puzzles/solids");

/// In a pattern and its meaning, this stands for each move in turn.
const ANY_MOVE: &str = "<move>";

/// A step, with no move yet if it is `<move>`, and with its number by name.
struct Draft<'a> {
    base: Option<usize>,
    amount: i64,
    number: Option<&'a Span>,
}

pub(in crate::compile) fn resolve(
    scope: &Scope,
    solid: Option<&str>,
    derivations: &HashMap<String, Sequence>,
    notation: &mut Notation,
    mistakes: &mut Mistakes,
) -> Phrases {
    let (mut implied, implied_names) = of_solid(solid);
    // A solid's line is for the puzzles that have its moves.
    implied.retain(|line| {
        line.steps.iter().all(|step| drafts(step, notation, &mut Mistakes::default()).is_some())
    });
    let names = names::resolve(scope, &implied_names, derivations, notation, mistakes);
    let mut phrases = IndexMap::<Vec<Part>, (Phrase, &Span)>::new();
    for line in implied.iter().chain(&scope.notation) {
        let drafts = all(line.steps.iter().map(|step| drafts(step, notation, mistakes)));
        let mode = mode(line, notation, mistakes);
        let (Some(drafts), Some(mode)) = (drafts, mode) else { continue };
        let drafts = drafts.into_iter().flatten().collect_vec();
        for written in &line.patterns {
            let Some(made) = mistakes.keep(expand(written, &drafts, &names, notation)) else {
                continue;
            };
            for (pattern, steps) in made {
                let phrase = Phrase { pattern: pattern.clone(), steps, mode: mode.clone() };
                // A file may replace a phrase of one that it uses.
                let replaced = phrases.insert(pattern, (phrase, written));
                if let Some((_, first)) = replaced
                    && Arc::ptr_eq(&first.source, &written.source)
                {
                    mistakes.add(
                        Diagnostic::new("this notation is declared twice")
                            .repeated("declared", written, first)
                            .hint("a text can have only one meaning"),
                    );
                    break;
                }
                if phrases.len() > limits::PHRASES {
                    let hint =
                        format!("the limit is {}, with `{ANY_MOVE}` written out", limits::PHRASES);
                    let mistake = Diagnostic::new("the notation has too many patterns");
                    mistakes.add(mistake.label(written, "this makes one too many").hint(hint));
                    return Phrases::default();
                }
            }
        }
    }
    Phrases::new(phrases.into_values().map(|(phrase, _)| phrase).collect(), names)
}

fn of_solid(solid: Option<&str>) -> (Vec<Phrasing>, Vec<Naming>) {
    let (mut lines, mut names) = (Vec::new(), Vec::new());
    let Some(file) = solid.and_then(|solid| OF_SOLIDS.get_file(format!("{solid}.txt"))) else {
        return (lines, names);
    };
    let source = Source::new("the solid's notation", file.contents_utf8().unwrap_or_default());
    for statement in parse_file(&source, &mut Mistakes::default()) {
        match statement {
            Statement::Notation(line) => lines.push(line),
            Statement::Names(more) => names.extend(more),
            _ => {}
        }
    }
    (lines, names)
}

fn drafts<'a>(
    step: &'a PhraseStep,
    notation: &mut Notation,
    mistakes: &mut Mistakes,
) -> Option<Vec<Draft<'a>>> {
    let number = step.number.as_ref();
    let Some(word) = &step.word else {
        return Some(vec![Draft { base: None, amount: step.amount, number }]);
    };
    let listed = notation.list(std::slice::from_ref(word), mistakes)?;
    let draft = |power: Power| Draft { base: Some(power.base), amount: power.amount, number: None };
    let mut drafts = listed.iter().map(|entry| draft(entry.power)).collect_vec();
    if let Some((last, number)) = drafts.last_mut().zip(number) {
        if last.amount.abs() > 1 {
            mistakes.add(
                Diagnostic::new("this move has two amounts")
                    .label(number, "this is the second")
                    .hint(name_it(word)),
            );
            return None;
        }
        *last = Draft {
            base: last.base,
            amount: last.amount.signum() * step.amount,
            number: Some(number),
        };
    }
    Some(drafts)
}

fn name_it(word: &Span) -> String {
    format!("give it a name, like `move Far = {}`, and use that", word.text())
}

type Mode = Option<Vec<(String, Power)>>;

fn mode(line: &Phrasing, notation: &mut Notation, mistakes: &mut Mistakes) -> Option<Mode> {
    let Some(names) = &line.mode else { return Some(None) };
    let names_only = names.iter().map(|naming| &naming.name);
    if let Some(again) = names_only.duplicates_by(|name| name.text()).next() {
        let mistake = mistake!("this mode gives `{}` two meanings", again.text());
        mistakes.add(mistake.label(again, "declared again here").hint("keep one of them"));
    }
    let name = |naming: &Naming| {
        let (name, word) = (names::name(naming, notation, mistakes)?, &naming.moves.span);
        match name.powers[..] {
            [power] if power.amount.abs() <= 1 => Some((name.text, power)),
            _ => {
                let message = "a name in a mode stands for one move, or its inverse";
                mistakes
                    .add(Diagnostic::new(message).label(word, "this is more").hint(name_it(word)));
                None
            }
        }
    };
    all(names.iter().map(name)).map(Some)
}

type Expansion = (Vec<Part>, Vec<Step>);

/// The patterns and steps that one written pattern makes: one for each move, if it has `<move>`.
fn expand(
    written: &Span,
    drafts: &[Draft],
    names: &[Name],
    notation: &Notation,
) -> Result<Vec<Expansion>, Diagnostic> {
    let wrong = |message: &str, label: &str, hint: &str| {
        Err(Diagnostic::new(message).label(written, label).hint(hint))
    };
    let text = written.text().trim_matches(is_blank);
    if text.chars().count().max(drafts.len()) > limits::NAME_CHARS {
        let hint = format!("the limit is {0} characters, for {0} moves", limits::NAME_CHARS);
        return wrong("this notation is too long", "this, or what it stands for", &hint);
    }
    let is_general = text.contains(ANY_MOVE);
    if is_general != drafts.iter().any(|draft| draft.base.is_none()) {
        let hint = "write it like `notation \"<move>++\" = <move>2`";
        return wrong("`<move>` must be on both sides of `=`", "it is on one", hint);
    }

    let (pattern, numbers) = parts(text);
    let is_taken = |c| "()[],:.*".contains(c) || PRIMES.contains(&c);
    if text.contains('#') || text.chars().all(|c| is_taken(c) || is_blank(c)) {
        let hint = "a pattern needs a letter, a number or a sign of its own, and cannot hold `#`";
        return wrong("every sequence has a use for this", "this cannot be declared", hint);
    }
    let runs_on = |(a, b): (&Part, &Part)| {
        let is_digit = |part: &Part| matches!(part, Part::Number(_) | Part::Sign('0'..='9'));
        matches!(a, Part::Number(_)) && is_digit(b)
    };
    if pattern.iter().filter(|&&part| part != Part::Space).tuple_windows().any(runs_on) {
        let hint = "put a sign between them, like `\"<a>,<b>\"`";
        return wrong("there is no telling where a number ends", "digits follow it", hint);
    }
    let used = drafts.iter().filter_map(|draft| draft.number).collect_vec();
    if let Some(stray) = used.iter().find(|slot| !numbers.contains(&slot.text())) {
        return Err(mistake!("the pattern has no `{}`", stray.text())
            .label(stray, "this has no value")
            .label(written, "this is the pattern")
            .hint(suggest(stray.text(), "numbers", numbers.iter().copied())));
    }
    let idle = numbers.iter().find(|&&name| used.iter().all(|slot| slot.text() != name));
    if let Some(name) = idle.or(numbers.iter().duplicates().next()) {
        let hint = "name each number once, and put it after a move, like `\"U<n>+\" = U<n>`";
        return wrong(&format!("nothing uses this `{name}`"), "it turns no move", hint);
    }

    let steps = |any: Power| {
        let step = |draft: &Draft| {
            let once = draft.base.map_or(any, |base| Power { base, amount: 1 });
            let power = once.times(draft.amount);
            let period = notation.moves()[power.base].and_then(|declared| declared.period());
            let times = draft.number.and_then(|n| numbers.iter().position(|&own| own == n.text()));
            Step { power: power.shortest(period), times }
        };
        drafts.iter().map(step).collect_vec()
    };
    if !is_general {
        return Ok(vec![(pattern, steps(Power { base: 0, amount: 1 }))]);
    }
    // In the order in which a move's names are preferred for writing it.
    let given = |is_written: bool| {
        let names = names.iter().filter(move |name| name.is_written == is_written);
        names.filter_map(|name| Some((&*name.text, name.single()?)))
    };
    let own = notation.declared.iter().enumerate();
    let own = own.map(|(base, &(name, _))| (name, Power { base, amount: 1 }));
    let own = own.filter(|(own, _)| names.iter().all(|name| name.text != *own));
    let moves = given(true).chain(own).chain(given(false));
    let moves = moves.filter(|(_, power)| notation.declared[power.base].1 == MoveKind::Move);
    let made = moves.map(|(name, power)| (parts(&text.replace(ANY_MOVE, name)).0, steps(power)));
    Ok(made.take(limits::PHRASES + 1).collect())
}

/// The parts of a pattern, and the names of its numbers, such as `<a>`.
fn parts(text: &str) -> (Vec<Part>, Vec<&str>) {
    let (mut rest, mut parts, mut numbers) = (text, Vec::new(), Vec::new());
    while let Some(first) = rest.chars().next() {
        let name = rest.strip_prefix('<').and_then(|inner| Some(inner.split_once('>')?.0));
        let is_name = |name: &&str| !name.is_empty() && name.chars().all(is_in_name);
        let slot = name.filter(is_name).map(|name| &rest[..name.len() + 2]);
        let (part, bytes) = match slot.filter(|&slot| slot != ANY_MOVE) {
            Some(slot) => {
                numbers.push(slot);
                (Part::Number(numbers.len() - 1), slot.len())
            }
            None if is_blank(first) => (Part::Space, first.len_utf8()),
            None if PRIMES.contains(&first) => (Part::Sign(PRIMES[0]), first.len_utf8()),
            None => (Part::Sign(first), first.len_utf8()),
        };
        parts.push(part);
        rest = &rest[bytes..];
    }
    (parts, numbers)
}
