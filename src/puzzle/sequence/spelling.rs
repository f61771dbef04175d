//! Writing sequences out, so that they read back as the same moves.

use std::cmp::Reverse;

use itertools::Itertools;

use crate::puzzle::{Phrase, Power, Puzzle, Sequence, Term};

/// The characters that are read as a prime. The first is the one that is written.
pub(crate) const PRIMES: [char; 10] = ['\'', '’', '‘', '′', '´', '`', 'ʼ', 'ʹ', '‛', '＇'];

impl Puzzle {
    /// A sequence in the notation that `apply` reads, each amount in its shortest form. It uses
    /// the definition's own phrases where they fit.
    pub(crate) fn spell(&self, powers: &[Power]) -> String {
        let shortest = powers.iter().map(|power| power.shortest(self.moves[power.base].period()));
        let forwards = |power: Power| match power.amount {
            ..0 => self.opposite(power).unwrap_or(power),
            _ => power,
        };
        let powers = shortest.filter(|power| power.amount != 0).map(forwards).collect_vec();
        let (mut rest, mut words) = (&powers[..], Vec::new());
        while let [first, ..] = rest {
            let (said, word) = self.phrase_for(rest).unwrap_or_else(|| (1, self.word_for(*first)));
            words.push(word);
            rest = &rest[said..];
        }
        words.join(" ")
    }

    /// As [`spell`](Self::spell), with brackets.
    pub(crate) fn write(&self, sequence: &Sequence) -> String {
        Self::bracketed(sequence, &|powers| self.spell(powers))
    }

    /// A sequence as a definition has it: each move by its own name, and with no phrase.
    pub(crate) fn write_by_name(&self, sequence: &Sequence) -> String {
        let words =
            |powers: &[Power]| powers.iter().map(|&it| self.spell_by_name(it)).collect_vec();
        Self::bracketed(sequence, &|powers| {
            words(powers).iter().filter(|it| !it.is_empty()).join(" ")
        })
    }

    fn bracketed(sequence: &Sequence, spell: &dyn Fn(&[Power]) -> String) -> String {
        let inside = |inner: &Sequence| Self::bracketed(inner, spell);
        let power = |term: &Term| if let Term::Power(power) = term { Some(*power) } else { None };
        let write = |run: &[Term]| match &run[0] {
            Term::Power(_) => spell(&run.iter().filter_map(power).collect_vec()),
            Term::Repeat(inner, times) => match inner.0[..] {
                [Term::Commutator(..) | Term::Conjugate(..)] => inside(inner) + &suffix(*times),
                _ => format!("({}){}", inside(inner), suffix(*times)),
            },
            Term::Commutator(a, b) => format!("[{}, {}]", inside(a), inside(b)),
            Term::Conjugate(a, b) => format!("[{}: {}]", inside(a), inside(b)),
        };
        let runs = sequence.0.chunk_by(|a, b| power(a).and(power(b)).is_some());
        runs.map(write).filter(|text| !text.is_empty()).join(" ")
    }

    /// A move as a definition or a list of moves has it: by its name, and with no phrase.
    pub(crate) fn spell_by_name(&self, power: Power) -> String {
        let base = &self.moves[power.base];
        let amount = power.shortest(base.period()).amount;
        let text = format!("{}{}", base.name, suffix(amount));
        // Digits that would run into a name, this one or another, are kept out of it by brackets.
        let is_misread = || {
            let shadows = |name: &str| name.len() > base.name.len() && text.starts_with(name);
            base.name.ends_with(|c: char| c.is_ascii_digit())
                || self.moves.iter().any(|other| shadows(&other.name))
        };
        match amount {
            0 => String::new(),
            ..=-2 | 2.. if is_misread() => format!("({}){}", base.name, suffix(amount)),
            _ => text,
        }
    }

    /// A move by its name, with a needless 1 if the text would otherwise be a phrase.
    fn word_for(&self, power: Power) -> String {
        let text = self.spell_by_name(power);
        let is_phrase = self.phrases.longest(&text).is_some_and(|found| found.bytes == text.len());
        match power.amount {
            _ if !is_phrase => text,
            1 => text + "1",
            amount => format!("({}1){}", self.moves[power.base].name, suffix(amount)),
        }
    }

    /// The phrase that says the most of the first `powers`, and how many that is. Of two that say
    /// as much, one that needs no minus sign is better: `UR2-`, and not `UR-2+`.
    fn phrase_for(&self, powers: &[Power]) -> Option<(usize, String)> {
        let commute = |a: usize, b: usize| match [a, b].map(|base| &self.moves[base].cases[..]) {
            [[a], [b]] => a.perm.commutes_with(&b.perm),
            _ => false,
        };
        let fitted = |phrase: &Phrase| {
            let (said, numbers) = phrase.fit(powers, commute)?;
            let text = phrase.filled(|index| numbers[index].to_string());
            let read = self.phrases.longest(&text)?;
            std::ptr::eq(read.phrase, phrase).then(|| (said, numbers.iter().any(|&n| n < 0), text))
        };
        let fits = self.phrases.all().iter().filter_map(fitted);
        let best = fits.min_by_key(|&(said, has_minus, _)| (Reverse(said), has_minus));
        best.map(|(said, _, text)| (said, text))
    }
}

fn suffix(amount: i64) -> String {
    match amount {
        1 => String::new(),
        -1 => "'".to_owned(),
        0.. => amount.to_string(),
        _ => format!("{}'", amount.unsigned_abs()),
    }
}
