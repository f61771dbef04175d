//! Reading words such as `R2U'` as moves.
//!
//! A word is split from the left. The longest known name comes first, and digits after it are its
//! amount. So a declared name always wins: `BR` is one move on a megaminx and two on a cube.
//! What a user types has further rules, which are in [`typed`].

mod names;
pub(super) mod phrases;
mod typed;

use std::borrow::Borrow;
use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use puzzlec_base::{Diagnostic, Mistakes, Span, all, excerpt, mistake, suggest};

use crate::puzzle::{Listed, Move, MoveKind, OtherNames, PRIMES, Power, Sequence, Term, limits};
use crate::syntax::tree;
use typed::Typed;

/// For the first byte of each phrase in a text, its length and its moves.
pub(super) type Found = HashMap<usize, (usize, Vec<Power>)>;

#[derive(Clone, Copy)]
pub(super) struct Meaning {
    /// What the name does once.
    power: Power,
    /// For a name such as `Rw`: the move that it must be a wide turn of.
    wider_than: Option<usize>,
}

/// What a name is read as.
#[derive(Clone, Copy)]
enum Named<'a> {
    Move(Meaning),
    Moves(&'a [Power]),
}

/// Where a word stands.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Sequence,
    List,
    /// The list after `under` or `anywhere`.
    Symmetries,
}

pub(super) struct Notation<'a> {
    declared: Vec<(&'a str, MoveKind)>,
    meanings: HashMap<String, Meaning>,
    /// The moves that a word such as `slices` stands for in a list.
    families: HashMap<&'static str, Vec<usize>>,
    longest: usize,
    /// Empty until the moves have been evaluated.
    moves: Vec<Option<&'a Move>>,
    /// Names of wide turns that were read before they could be checked.
    assumed: Vec<(Span, Meaning)>,
    /// The phrases of the pasted text that is being read.
    found: Found,
    /// `None` for the text of a definition.
    typed: Option<Typed<'a>>,
}

impl<'a> Notation<'a> {
    pub fn new(declared: impl Iterator<Item = (&'a str, MoveKind)>) -> Self {
        let declared = declared.collect_vec();
        let exact = |(base, &(name, _)): (usize, &(&str, _))| {
            (name.to_owned(), Meaning { power: Power { base, amount: 1 }, wider_than: None })
        };
        let own: HashMap<String, Meaning> = declared.iter().enumerate().map(exact).collect();
        let mut meanings = own.clone();
        for (base, &(name, kind)) in declared.iter().enumerate() {
            let mut alias = |alias: String, wider_than| {
                meanings
                    .entry(alias)
                    .or_insert(Meaning { power: Power { base, amount: 1 }, wider_than });
            };
            if kind == MoveKind::Rotation && matches!(name, "x" | "y" | "z") {
                alias(name.to_uppercase(), None);
            }
            let family = name.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-');
            let layers = &name[..name.len() - family.len()];
            let face = match family.strip_suffix('w') {
                Some(face) if face.starts_with(char::is_uppercase) => face.to_owned(),
                _ if family == family.to_lowercase() => family.to_uppercase(),
                _ => continue,
            };
            if let Some(narrow) = own.get(&face).filter(|_| kind == MoveKind::Move) {
                // Inner layers, as in `2-3Rw`, do not take the face along.
                let wider_than = (!layers.contains('-')).then_some(narrow.power.base);
                for spelling in [face.to_lowercase(), format!("{face}w"), format!("{face}W")] {
                    alias(format!("{layers}{spelling}"), wider_than);
                }
            }
        }
        let longest = meanings.keys().map(String::len).max().unwrap_or(0);
        Self {
            declared,
            meanings,
            families: HashMap::new(),
            longest,
            moves: Vec::new(),
            assumed: Vec::new(),
            found: Found::new(),
            typed: None,
        }
    }

    /// The notation of a compiled puzzle's definition.
    pub fn of(moves: &'a [Move]) -> Self {
        let names = moves.iter().map(|declared| (declared.name.as_str(), declared.kind));
        let mut notation = Self::new(names);
        notation.add_other_names(moves.iter().map(|declared| &declared.other_names));
        notation.learn(moves.iter().map(Some), &mut Mistakes::default());
        notation
    }

    /// Takes note of what else the first moves are called. A declared name still wins.
    pub fn add_other_names(&mut self, of_moves: impl Iterator<Item = impl Borrow<OtherNames>>) {
        for (base, names) in of_moves.enumerate() {
            let OtherNames { aliases, families } = names.borrow();
            families.iter().for_each(|family| self.families.entry(family).or_default().push(base));
            for (alias, amount) in aliases {
                if !self.is_declared(alias) {
                    let power = Power { base, amount: *amount };
                    self.meanings.insert(alias.clone(), Meaning { power, wider_than: None });
                    self.longest = self.longest.max(alias.len());
                }
            }
        }
    }

    fn is_declared(&self, name: &str) -> bool {
        self.meanings.get(name).is_some_and(|meaning| self.declared[meaning.power.base].0 == name)
    }

    /// The moves that a word of a list stands for, if it names a family.
    fn family(&self, word: &Span) -> Option<Vec<(Power, Span)>> {
        let members = self.families.get(word.text()).filter(|_| !self.is_declared(word.text()))?;
        let member =
            |&base: &usize| (Power { base, amount: 1 }, word.spelled(self.declared[base].0));
        Some(members.iter().map(member).collect())
    }

    /// Takes note of what the moves do, and checks what had to be assumed about them.
    pub fn learn(
        &mut self,
        moves: impl Iterator<Item = Option<&'a Move>>,
        mistakes: &mut Mistakes,
    ) {
        self.moves = moves.collect();
        for (span, meaning) in std::mem::take(&mut self.assumed) {
            mistakes.keep(self.check_wide(span, meaning));
        }
        self.name_rotations_by_moves();
    }

    /// Takes note of where a pasted text has phrases, before its words are split.
    pub fn adopt(&mut self, found: Found) {
        self.found = found;
    }

    /// The length of the longest name that `text` starts with, in a sequence.
    pub fn name_length(&self, text: &str) -> usize {
        self.name_at(text, Place::Sequence).map_or(0, |(bytes, _)| bytes)
    }

    /// The longest name that `text` starts with: its length, and what it means.
    fn name_at(&self, text: &str, place: Place) -> Option<(usize, Named<'a>)> {
        let named = |name: &str| {
            let declared = self.meanings.get(name).copied();
            self.typed_name(name, declared, place).or(declared.map(Named::Move))
        };
        let mut ends = (1..=text.len().min(self.longest)).rev();
        ends.find_map(|end| Some((end, named(text.get(..end)?)?)))
    }

    /// What each declared move does, with `None` for those that have a mistake.
    pub fn moves(&self) -> &[Option<&'a Move>] {
        &self.moves
    }

    /// Lets `Rv` be the declared rotation, or its inverse, that does to the whole what `R` does.
    fn name_rotations_by_moves(&mut self) {
        let of_kind = |kind| {
            let sound = self.moves.iter().enumerate().filter_map(|(base, m)| Some((base, (*m)?)));
            sound.filter(move |(_, declared)| declared.kind == kind)
        };
        for (_, turn) in
            of_kind(MoveKind::Move).filter(|(_, m)| m.name.starts_with(char::is_uppercase))
        {
            let hops = turn.perm().images().iter().map(|&to| usize::from(to)).enumerate();
            let hops = hops.filter(|(from, to)| from != to).collect_vec();
            let follows = |(base, rotation): (usize, &Move)| {
                let forward = hops.iter().all(|&(from, to)| rotation.perm().image(from) == to);
                let backward = hops.iter().all(|&(from, to)| rotation.perm().image(to) == from);
                (forward || backward)
                    .then_some(Power { base, amount: if forward { 1 } else { -1 } })
            };
            if let Some(power) =
                of_kind(MoveKind::Rotation).find_map(follows).filter(|_| !hops.is_empty())
            {
                let name = format!("{}v", turn.name);
                self.longest = self.longest.max(name.len());
                if !self.is_declared(&name) {
                    self.meanings.insert(name, Meaning { power, wider_than: None });
                }
            }
        }
    }

    pub fn sequence(&mut self, terms: &[tree::Term], mistakes: &mut Mistakes) -> Option<Sequence> {
        let terms = all(terms.iter().map(|term| self.term(term, mistakes)))?;
        Some(Sequence(terms.into_iter().flatten().collect()))
    }

    fn term(&mut self, term: &tree::Term, mistakes: &mut Mistakes) -> Option<Vec<Term>> {
        let mut both = |a, b| self.sequence(a, mistakes).zip(self.sequence(b, mistakes));
        Some(vec![match term {
            tree::Term::Commutator(a, b) => both(a, b).map(|(a, b)| Term::Commutator(a, b))?,
            tree::Term::Conjugate(a, b) => both(a, b).map(|(a, b)| Term::Conjugate(a, b))?,
            tree::Term::Repeat(inner, times) => {
                let inner = self.sequence(inner, mistakes)?;
                self.as_one_turn(&inner, *times).map_or(Term::Repeat(inner, *times), Term::Power)
            }
            tree::Term::Slash(a, b) => {
                let (turn, inner) = both(&a.value, b)?;
                return mistakes.keep(slashed(turn, &a.span, inner));
            }
            tree::Term::Word(word) => {
                let terms = self.split(word, Place::Sequence, mistakes)?;
                return Some(terms.into_iter().map(|(term, _)| term).collect());
            }
        }])
    }

    /// As [`sequence`](Self::sequence), for one that a solver could perform.
    pub fn proper_sequence(
        &mut self,
        written: &tree::Spanned<Vec<tree::Term>>,
        mistakes: &mut Mistakes,
    ) -> Option<Sequence> {
        let sequence = self.sequence(&written.value, mistakes)?;
        if self.reflects(&sequence) {
            mistakes.add(
                Diagnostic::new("this sequence leaves the puzzle reflected")
                    .label(&written.span, "it uses a mirror an odd number of times")
                    .hint("use a mirror in pairs: `[m: R U]` is the mirror image of `R U`"),
            );
            return None;
        }
        Some(sequence)
    }

    fn reflects(&self, sequence: &Sequence) -> bool {
        let reflects = |term: &&Term| match term {
            Term::Power(p) => p.amount % 2 != 0 && self.declared[p.base].1 == MoveKind::Mirror,
            Term::Repeat(inner, times) => times % 2 != 0 && self.reflects(inner),
            Term::Commutator(..) => false,
            Term::Conjugate(_, inner) => self.reflects(inner),
        };
        sequence.0.iter().filter(reflects).count() % 2 == 1
    }

    /// The entries of a list such as `<U R F2>`.
    pub fn list(&mut self, words: &[Span], mistakes: &mut Mistakes) -> Option<Vec<Listed>> {
        // A family that is named again adds nothing, and could add a great deal of it.
        let mut named = HashSet::new();
        let entries = |word: &Span| match self.families.contains_key(word.text()) {
            true if !named.insert(word.text().to_owned()) => Some(Vec::new()),
            _ => self.family(word).or_else(|| self.powers(word, Place::List, mistakes)),
        };
        let powers = all(words.iter().map(entries))?.concat();
        all(powers.into_iter().map(|(power, span)| mistakes.keep(self.listed(power, span))))
    }

    /// The entries of the list after `under` or `anywhere`.
    pub fn symmetries(
        &mut self,
        turning: &tree::Turning,
        mistakes: &mut Mistakes,
    ) -> Option<Vec<Power>> {
        let words = turning.words.iter().map(|word| self.powers(word, Place::Symmetries, mistakes));
        let words = words.collect_vec();
        let checked = |(power, span): (Power, Span)| match self.declared[power.base] {
            (name, MoveKind::Move) => {
                let rotations =
                    self.declared.iter().filter(|(_, kind)| *kind == MoveKind::Rotation);
                Err(mistake!("`{name}` is a move, and a goal is turned by rotations")
                    .label(&span, "this does not turn the whole puzzle")
                    .hint(suggest("", "rotations", rotations.map(|&(name, _)| name))))
            }
            (name, MoveKind::Mirror) if !turning.turns_pieces => {
                Err(mistake!("`anywhere` cannot take the mirror `{name}`")
                    .label(&span, "no piece fits the mirror image of its slot")
                    .hint("`under` takes mirrors: it reflects the pieces along with their slots"))
            }
            _ => Ok(power),
        };
        let word =
            |powers: Option<Vec<_>>| all(powers?.into_iter().map(|p| mistakes.keep(checked(p))));
        Some(all(words.into_iter().map(word))?.concat())
    }

    fn listed(&self, power: Power, span: Span) -> Result<Listed, Diagnostic> {
        let (name, kind) = self.declared[power.base];
        if kind == MoveKind::Mirror {
            return Err(mistake!("the mirror `{name}` cannot be listed as a move")
                .label(&span, "no hand can do this to a puzzle")
                .hint("list only moves and rotations"));
        }
        let power = power.shortest(self.moves[power.base].and_then(Move::period));
        if power.amount.unsigned_abs() > limits::COST {
            return Err(Diagnostic::new("this amount is too large for a list of moves")
                .label(&span, format!("the limit is {}", limits::COST))
                .hint(format!(
                    "give it a name, like `move Far = {}`, and list that",
                    span.text()
                )));
        }
        Ok(Listed { text: span.text().replace(PRIMES, "'"), power, span })
    }

    /// The moves of a word in a list, where no name stands for several.
    fn powers(
        &mut self,
        word: &Span,
        place: Place,
        mistakes: &mut Mistakes,
    ) -> Option<Vec<(Power, Span)>> {
        let power =
            |(term, span)| if let Term::Power(power) = term { Some((power, span)) } else { None };
        self.split(word, place, mistakes)?.into_iter().map(power).collect()
    }

    fn split(
        &mut self,
        word: &Span,
        place: Place,
        mistakes: &mut Mistakes,
    ) -> Option<Vec<(Term, Span)>> {
        let text = word.text();
        let (mut terms, mut names) = (Vec::new(), Vec::new());
        let mut start = 0;
        while start < text.len() {
            if let Some((bytes, said)) = self.found.remove(&(word.bytes.start + start)) {
                let span = word.part(start..start + bytes);
                terms.extend(said.into_iter().map(|power| (Term::Power(power), span.clone())));
                start += bytes;
                continue;
            }
            let Some((bytes, named)) = self.name_at(&text[start..], place) else {
                if !self.is_reported(word) {
                    mistakes.add_with(|| self.unknown(word, start));
                }
                return None;
            };
            let name_end = start + bytes;
            let name = word.part(start..name_end);
            if place == Place::Sequence {
                mistakes.keep(self.check_typed(&name, named))?;
            }
            let (amount, length) = mistakes.keep(amount(&word.part(name_end..text.len())))?;
            let said = match named {
                Named::Move(meaning) => {
                    mistakes.keep(self.check_wide(name, meaning))?;
                    vec![Term::Power(meaning.power.times(amount))]
                }
                Named::Moves(powers) if amount == 1 => Sequence::of(powers).0,
                Named::Moves(powers) if amount == -1 => Sequence::of(powers).inverse().0,
                Named::Moves(powers) => vec![Term::Repeat(Sequence::of(powers), amount)],
            };
            terms.extend(said.into_iter().map(|term| (term, word.part(start..name_end + length))));
            names.push(start..name_end);
            start = name_end + length;
        }
        if place == Place::Sequence {
            mistakes.keep(self.check_split(word, &names))?;
        }
        Some(terms)
    }

    fn check_wide(&mut self, span: Span, meaning: Meaning) -> Result<(), Diagnostic> {
        let Some(narrow) = meaning.wider_than else { return Ok(()) };
        if self.moves.is_empty() {
            self.assumed.push((span, meaning));
            return Ok(());
        }
        let (Some(wide), Some(narrow)) = (self.moves[meaning.power.base], self.moves[narrow])
        else {
            return Ok(());
        };
        let carries_all = narrow.carried.iter().zip(&wide.carried).all(|(n, w)| n <= w);
        if carries_all && wide.carried != narrow.carried {
            return Ok(());
        }
        Err(mistake!("there is no move named `{}`", span.text()).label(&span, "not declared").hint(
            format!(
                "it would mean `{}` if that were a wide turn, carrying all that `{}` does and more",
                wide.name, narrow.name
            ),
        ))
    }

    /// No name starts at byte `start` of `word`.
    fn unknown(&self, word: &Span, start: usize) -> Diagnostic {
        let text = word.text();
        let is_letter = |c: char| !c.is_ascii_digit() && !PRIMES.contains(&c) && c != '-';
        let run = |from: usize, fits: &dyn Fn(char) -> bool| {
            text[from..].find(|c| !fits(c)).map_or(text.len(), |length| from + length)
        };
        let letters = run(start, &|c| !is_letter(c));
        if letters == text.len() || text[start..letters].contains(PRIMES) {
            return mistake!("`{}` follows no move", excerpt(&text[start..letters]))
                .label(&word.part(start..letters), "an amount or a prime needs a move before it")
                .hint("write it once, straight after its move or bracket: `F3`, `F2'`, `(R U)3`");
        }
        // The `S` and `l` of `Sledge` are moves, but the reader sees one name, from its capital.
        let run_start = text[..start].trim_end_matches(is_letter).len();
        let capital = text[run_start..start].rfind(char::is_uppercase).unwrap_or(0);
        let is_capital = text[start..].starts_with(char::is_uppercase);
        let from = if is_capital { start } else { run_start + capital };
        let span = word.part(from..run(letters, &is_letter));
        let known = self.known_names();
        let half_turn = format!("{}2", span.text());
        let hint = match &text[start..letters] {
            _ if self.meanings.contains_key(&half_turn) && !self.families.is_empty() => {
                format!(
                    "a quarter turn would change the puzzle's shape; a half turn is `{half_turn}`"
                )
            }
            digits if !digits.is_empty() && !digits.contains('-') => format!(
                "a number before a move picks a layer; an amount comes after it: `{}{}`",
                excerpt(&text[letters..run(letters, &is_letter)]),
                excerpt(digits)
            ),
            _ => self.inner_layers(span.text()).unwrap_or_else(|| {
                let families = self.families.keys().copied().sorted();
                suggest(span.text(), "moves", known.into_iter().chain(families))
            }),
        };
        mistake!("there is no move named `{}`", excerpt(span.text()))
            .label(&span, "not declared")
            .hint(hint)
    }
}

/// `[A/B]` is `A B A2 B' A`. With brackets in `A`, nesting would triple it at each level.
fn slashed(turn: Sequence, place: &Span, inner: Sequence) -> Result<Vec<Term>, Diagnostic> {
    let twice = match turn.0[..] {
        [Term::Power(power)] => Term::Power(power.times(2)),
        _ if turn.0.iter().all(|term| matches!(term, Term::Power(_))) => {
            Term::Repeat(turn.clone(), 2)
        }
        _ => {
            return Err(Diagnostic::new("only plain moves can stand before `/`")
                .label(place, "this has brackets")
                .hint("`[A/B]` is `A B A2 B' A`, as in `[D/R U R']`"));
        }
    };
    Ok([turn.0.clone(), vec![Term::Conjugate(inner, Sequence(vec![twice]))], turn.0].concat())
}

/// The amount at the start of `rest`, and its length in bytes. A prime may be on either side.
pub(super) fn amount(rest: &Span) -> Result<(i64, usize), Diagnostic> {
    let text = rest.text();
    let early = text.strip_prefix(PRIMES);
    let from_digits = early.unwrap_or(text);
    let after_digits = from_digits.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = &from_digits[..from_digits.len() - after_digits.len()];
    let late = after_digits.strip_prefix(PRIMES).filter(|_| early.is_none());
    let length = text.len() - late.unwrap_or(after_digits).len();
    if digits.len() > limits::INTEGER_DIGITS {
        let (span, size) = (rest.part(0..length), (digits.len(), "digits"));
        return Err(Diagnostic::too_long("number", &span, size, limits::INTEGER_DIGITS));
    }
    let size: i64 = digits.parse().unwrap_or(1);
    Ok((if early.or(late).is_some() { -size } else { size }, length))
}
