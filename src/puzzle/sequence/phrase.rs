//! The notation that a definition declares for itself, such as `(1,-2)` or `UR3+`.
//!
//! A *phrase* pairs a pattern of text with the moves that it stands for. Numbers in the pattern are
//! amounts of those moves, so one phrase serves in both directions: matching its pattern gives
//! moves, and fitting moves to its steps gives text. A *name* is simpler: it takes an amount as a
//! move does.

use std::collections::BTreeMap;

use crate::puzzle::{Power, limits};

/// The characters that are read as a prime. The first is the one that is written.
pub(crate) const PRIMES: [char; 10] = ['\'', '’', '‘', '′', '´', '`', 'ʼ', 'ʹ', '‛', '＇'];

/// What editors and web pages make of a minus sign.
const MINUSES: [char; 3] = ['-', '−', '–'];

/// The phrases of a definition, in the order in which they are preferred.
#[derive(Clone, Debug, Default)]
pub(crate) struct Phrases {
    all: Vec<Phrase>,
    /// The phrases that open with each character. A digit stands for any number.
    by_opening: BTreeMap<char, Vec<usize>>,
    pub names: Vec<Name>,
}

/// What users call some moves. It comes before a declared move of the same name.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub text: String,
    pub powers: Vec<Power>,
    /// Whether it is written as well as read.
    pub is_written: bool,
}

impl Name {
    /// The move or the inverse that it stands for, if it is no more than that.
    pub fn single(&self) -> Option<Power> {
        match self.powers[..] {
            [power] if power.amount.abs() == 1 => Some(power),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Phrase {
    pub pattern: Vec<Part>,
    pub steps: Vec<Step>,
    /// If the phrase sets a mode, the names that hold until the next one does.
    pub mode: Option<Vec<(String, Power)>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    Sign(char),
    /// Written as a space, and read with any blanks or none.
    Space,
    /// A whole number. They are counted from 0, in the order of the pattern.
    Number(usize),
}

/// One of the moves that a phrase stands for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub power: Power,
    /// The number of the pattern that multiplies it. Its own amount is then 1 or -1.
    pub times: Option<usize>,
}

/// A phrase at the start of a text.
pub(crate) struct Match<'a> {
    pub phrase: &'a Phrase,
    pub bytes: usize,
    numbers: Vec<i64>,
}

impl Phrases {
    pub fn new(all: Vec<Phrase>, names: Vec<Name>) -> Self {
        let mut by_opening = BTreeMap::<_, Vec<_>>::new();
        for (index, phrase) in all.iter().enumerate() {
            let first = if let Part::Sign(sign) = phrase.pattern[0] { sign } else { '0' };
            by_opening.entry(opening(first)).or_default().push(index);
        }
        Self { all, by_opening, names }
    }

    /// The name by which the move `base` is written, with 1, or -1 if that names its inverse. `None`
    /// if there is only its `own`, and that is taken for something else.
    pub fn name_of<'a>(&'a self, base: usize, own: &'a str) -> Option<(&'a str, i64)> {
        let mut written = self.names.iter().filter(|name| name.is_written);
        let given = written.find_map(|name| {
            Some((&*name.text, name.single().filter(|power| power.base == base)?.amount))
        });
        given.or_else(|| self.names.iter().all(|name| name.text != own).then_some((own, 1)))
    }

    pub fn all(&self) -> &[Phrase] {
        &self.all
    }

    /// The phrase that matches the most of the start of `text`, and the earlier in a tie.
    pub fn longest(&self, text: &str) -> Option<Match<'_>> {
        let candidates = self.by_opening.get(&opening(text.chars().next()?))?;
        let matches = candidates.iter().rev().filter_map(|&index| self.all[index].matching(text));
        matches.max_by_key(|found| found.bytes)
    }
}

fn opening(first: char) -> char {
    if first.is_ascii_digit() || first == '+' || MINUSES.contains(&first) { '0' } else { first }
}

impl Phrase {
    fn matching(&self, text: &str) -> Option<Match<'_>> {
        // People space brackets and commas as they like.
        let is_loose = |part| matches!(part, Part::Space | Part::Sign('(' | ')' | '[' | ']' | ','));
        let (mut rest, mut numbers) = (text, Vec::new());
        for (at, &part) in self.pattern.iter().enumerate() {
            if at > 0 && (is_loose(part) || is_loose(self.pattern[at - 1])) {
                rest = rest.trim_start_matches(is_blank);
            }
            rest = match part {
                Part::Space => rest,
                Part::Sign('-') => rest.strip_prefix(MINUSES)?,
                Part::Sign('\'') => rest.strip_prefix(PRIMES)?,
                Part::Sign(sign) => rest.strip_prefix(sign)?,
                Part::Number(_) => {
                    let (number, after) = number(rest)?;
                    numbers.push(number);
                    after
                }
            };
        }
        Some(Match { phrase: self, bytes: text.len() - rest.len(), numbers })
    }

    /// The pattern, with each number as `number` writes it.
    pub fn filled(&self, number: impl Fn(usize) -> String) -> String {
        let write = |part: &Part| match *part {
            Part::Sign(sign) => sign.to_string(),
            Part::Space => " ".to_owned(),
            Part::Number(index) => number(index),
        };
        self.pattern.iter().map(write).collect()
    }

    /// The most of the first `powers` that the phrase can say: how many, and its numbers for them.
    /// A move that is absent has the amount 0, and moves that commute may come in any order.
    pub fn fit(
        &self,
        powers: &[Power],
        commute: impl Fn(usize, usize) -> bool,
    ) -> Option<(usize, Vec<i64>)> {
        let (mut amounts, mut best) = (vec![0; self.steps.len()], None);
        for (index, power) in powers.iter().enumerate() {
            let is_open = |&at: &usize| {
                let mut later = self.steps.iter().zip(&amounts).skip(at + 1);
                self.steps[at].power.base == power.base
                    && amounts[at] == 0
                    && later.all(|(step, &made)| made == 0 || commute(step.power.base, power.base))
            };
            let Some(at) = (0..amounts.len()).find(is_open) else { break };
            amounts[at] = power.amount;
            best = self.numbers_for(&amounts).map(|numbers| (index + 1, numbers)).or(best);
        }
        best
    }

    fn numbers_for(&self, amounts: &[i64]) -> Option<Vec<i64>> {
        let mut numbers = BTreeMap::new();
        let agree = self.steps.iter().zip(amounts).all(|(step, &amount)| match step.times {
            None => amount == step.power.amount,
            Some(index) => {
                let number = amount * step.power.amount;
                *numbers.entry(index).or_insert(number) == number
            }
        });
        agree.then(|| numbers.into_values().collect())
    }
}

impl Match<'_> {
    /// The moves that it makes.
    pub fn powers(&self) -> impl Iterator<Item = Power> {
        let made = |step: &Step| step.power.times(step.times.map_or(1, |at| self.numbers[at]));
        self.phrase.steps.iter().map(made).filter(|power| power.amount != 0)
    }
}

/// What names are made of.
pub(crate) fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Space within a line.
pub(crate) fn is_blank(c: char) -> bool {
    c.is_whitespace() && !matches!(c, '\n' | '\r')
        || matches!(c, '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{2060}' | '\u{FEFF}')
}

/// The number that `text` starts with, and what follows it.
fn number(text: &str) -> Option<(i64, &str)> {
    let negative = text.strip_prefix(MINUSES);
    let digits = negative.or(text.strip_prefix('+')).unwrap_or(text);
    let length = digits.bytes().take(limits::INTEGER_DIGITS + 1).take_while(u8::is_ascii_digit);
    let length = Some(length.count()).filter(|&length| length <= limits::INTEGER_DIGITS)?;
    let size: i64 = digits[..length].parse().ok()?;
    Some((if negative.is_some() { -size } else { size }, &digits[length..]))
}
