//! Writing sequences out, so that they read back as the same moves.

use std::cmp::Reverse;

use itertools::Itertools;

use crate::puzzle::{Name, Phrase, Power, Puzzle, Sequence, Term, undone};

/// What a report has in place of an empty sequence.
pub(crate) const NO_MOVES: &str = "(no moves)";

impl Puzzle {
    /// A sequence in the notation that `apply` reads, each amount in its shortest form. It uses
    /// the definition's own phrases where they fit.
    pub(crate) fn spell(&self, powers: &[Power]) -> String {
        let powers = self.with_setups(self.shortened(powers));
        let (mut rest, mut words) = (&powers[..], Vec::new());
        while let [first, ..] = rest {
            let several = self.phrase_for(rest).or_else(|| self.name_for(rest));
            let (said, word) = several.unwrap_or_else(|| (1, self.word_for(*first)));
            words.push(word);
            rest = &rest[said..];
        }
        words.join(" ")
    }

    /// One move. If it does nothing it is still written, where a phrase can say so: `UR0+`.
    pub(crate) fn spell_even_idle(&self, power: Power) -> String {
        let idle = (power.amount == 0).then(|| self.phrase_for(&[power])).flatten();
        idle.map_or_else(|| self.spell(&[power]), |(_, text)| text)
    }

    /// The moves that do something, each by its shortest amount.
    fn shortened(&self, powers: &[Power]) -> Vec<Power> {
        let shortest = powers.iter().map(|power| power.shortest(self.moves[power.base].period()));
        let forwards = |power: Power| match power.amount {
            ..0 => self.opposite(power).unwrap_or(power),
            _ => power,
        };
        shortest.filter(|power| power.amount != 0).map(forwards).collect()
    }

    fn commute(&self, a: usize, b: usize) -> bool {
        match [a, b].map(|base| &self.moves[base].cases[..]) {
            [[a], [b]] => a.perm.commutes_with(&b.perm),
            _ => false,
        }
    }

    /// Puts its definition, `[setup: move]`, in place of each move that has lost its name. Moves
    /// with one setup are brought together where they commute, and those with none come first.
    fn with_setups(&self, powers: Vec<Power>) -> Vec<Power> {
        struct Run {
            setup: Vec<Power>,
            moves: Vec<Power>,
            /// The moves as they were given, each once.
            bases: Vec<usize>,
        }
        let defined = |power: &Power| {
            let own = &self.moves[power.base].name;
            let is_lost = self.phrases.name_of(power.base, own).is_none();
            let (setup, inner) = self.derivations.get(own).filter(|_| is_lost)?.as_conjugate()?;
            Some((setup, inner.shortest(self.moves[inner.base].period()).times(power.amount)))
        };
        if self.phrases.names.is_empty() || powers.iter().all(|power| defined(power).is_none()) {
            return powers;
        }
        let empty = |setup| Run { setup, moves: Vec::new(), bases: Vec::new() };
        let mut runs = vec![empty(Vec::new())];
        for power in powers {
            let (setup, inner) = defined(&power).unwrap_or((Vec::new(), power));
            let passes = |run: &Run| {
                !self.is_guarded() && run.bases.iter().all(|&base| self.commute(base, power.base))
            };
            let stop = runs.iter().rposition(|run| run.setup == setup || !passes(run));
            let at = stop.filter(|&at| runs[at].setup == setup).unwrap_or_else(|| {
                runs.push(empty(setup));
                runs.len() - 1
            });
            runs[at].moves.push(inner);
            if !runs[at].bases.contains(&power.base) {
                runs[at].bases.push(power.base);
            }
        }
        let whole = |run: &Run| [&run.setup[..], &run.moves, &undone(&run.setup)].concat();
        self.shortened(&runs.iter().flat_map(whole).collect_vec())
    }

    /// The name that says the most of the first `powers`, and how many that is. A name for one
    /// move, or its inverse, is left to [`word_for`](Self::word_for).
    fn name_for(&self, powers: &[Power]) -> Option<(usize, String)> {
        let fitted = |name: &Name| {
            let start = powers.get(..name.powers.len()).filter(|start| !start.is_empty())?;
            let undoes = || {
                start[0].base == name.powers[start.len() - 1].base
                    && start == self.shortened(&undone(&name.powers))
            };
            let amount = (start == name.powers).then_some(1).or_else(|| undoes().then_some(-1))?;
            Some((start.len(), format!("{}{}", name.text, suffix(amount))))
        };
        let names = self.phrases.names.iter().filter(|it| it.is_written && it.single().is_none());
        names.filter_map(fitted).min_by_key(|&(said, _)| Reverse(said))
    }

    /// As [`spell`](Self::spell), with brackets.
    pub(crate) fn write(&self, sequence: &Sequence) -> String {
        Self::bracketed(sequence, &|powers| self.spell(powers), &|parts| join_sequences(parts))
    }

    /// A sequence as a definition has it: each move by its own name, and with no phrase.
    pub(crate) fn write_by_name(&self, sequence: &Sequence) -> String {
        let words = |powers: &[Power]| {
            powers.iter().map(|&it| self.spell_by_name(it)).filter(|it| !it.is_empty()).join(" ")
        };
        Self::bracketed(sequence, &words, &|parts| parts.join(" "))
    }

    fn bracketed(
        sequence: &Sequence,
        spell: &dyn Fn(&[Power]) -> String,
        join: &dyn Fn(&[String]) -> String,
    ) -> String {
        let inside = |inner: &Sequence| Self::bracketed(inner, spell, join);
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
        join(&runs.map(write).filter(|text| !text.is_empty()).collect_vec())
    }

    /// A move as a definition or a list of moves has it: by its name, and with no phrase.
    pub(crate) fn spell_by_name(&self, power: Power) -> String {
        self.with_amount(&self.moves[power.base].name, power, &[])
    }

    /// `name` with the amount of `power`. Beside those of the moves, there are some `other` names.
    fn with_amount(&self, name: &str, power: Power, other: &[Name]) -> String {
        let amount = power.shortest(self.moves[power.base].period()).amount;
        let text = format!("{name}{}", suffix(amount));
        // Digits that would run into a name, this one or another, are kept out of it by brackets.
        let is_misread = || {
            let mut all =
                self.moves.iter().map(|it| &it.name).chain(other.iter().map(|it| &it.text));
            name.ends_with(|c: char| c.is_ascii_digit())
                || all.any(|longer| longer.len() > name.len() && text.starts_with(longer))
        };
        match amount {
            0 => String::new(),
            ..=-2 | 2.. if is_misread() => format!("({name}){}", suffix(amount)),
            _ => text,
        }
    }

    /// A move by the name that users give it, with a needless 1 if that would otherwise be a phrase.
    fn word_for(&self, power: Power) -> String {
        let own = &self.moves[power.base].name;
        let (name, sign) = self.phrases.name_of(power.base, own).unwrap_or((own, 1));
        let text = self.with_amount(name, power.times(sign), &self.phrases.names);
        let is_phrase = self.phrases.longest(&text).is_some_and(|found| found.bytes == text.len());
        match power.amount * sign {
            _ if !is_phrase => text,
            1 => text + "1",
            amount => format!("({name}1){}", suffix(amount)),
        }
    }

    /// The phrase that says the most of the first `powers`, and how many that is. Of two that say
    /// as much, one that needs no minus sign is better: `UR2-`, and not `UR-2+`.
    fn phrase_for(&self, powers: &[Power]) -> Option<(usize, String)> {
        let fitted = |phrase: &Phrase| {
            let (said, numbers) = phrase.fit(powers, |a, b| self.commute(a, b))?;
            let text = phrase.filled(|index| numbers[index].to_string());
            let read = self.phrases.longest(&text)?;
            std::ptr::eq(read.phrase, phrase).then(|| (said, numbers.iter().any(|&n| n < 0), text))
        };
        let fits = self.phrases.all().iter().filter_map(fitted);
        let best = fits.min_by_key(|&(said, has_minus, _)| (Reverse(said), has_minus));
        best.map(|(said, _, text)| (said, text))
    }
}

/// Written sequences, one after another. A pause keeps `x2` from being the count of a bracket.
pub(crate) fn join_sequences(parts: &[String]) -> String {
    let mut text = String::new();
    for part in parts.iter().filter(|part| !part.is_empty()) {
        let digits = part.strip_prefix(['x', 'X']);
        if text.ends_with([')', ']']) && digits.is_some_and(|it| it.starts_with(char::is_numeric)) {
            text += " .";
        }
        text.extend([if text.is_empty() { "" } else { " " }, part]);
    }
    text
}

fn suffix(amount: i64) -> String {
    match amount {
        1 => String::new(),
        -1 => "'".to_owned(),
        0.. => amount.to_string(),
        _ => format!("{}'", amount.unsigned_abs()),
    }
}
