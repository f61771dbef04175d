//! A definition in rows of numbers, and the statements that say the same.
//!
//! A piece is named after its set and its home slot, as in `EDGES[3]`, counted as its file counts.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use puzzlec_base::{Diagnostic, Source, Span, mistake};

use super::rows::{Shape, Shapes, bounded};
use crate::expr::Binary;
use crate::puzzle::{Mark, MoveKind, limits};
use crate::syntax::tree::*;

pub(super) struct Definition {
    pub title: Option<Span>,
    /// The number of a set's first slot.
    first: usize,
    pub shapes: Shapes,
    /// The sets, in the order of `shapes`.
    pub sets: Vec<Set>,
    stickers: usize,
    pub moves: Vec<Declared>,
    /// Pieces that a move must take all or none of, by set and home slot.
    pub blocks: Vec<(Span, Vec<(usize, usize)>)>,
    pub bans: Vec<Ban>,
}

pub(super) struct Set {
    pub name: Span,
    pub solved: Vec<Mark>,
}

/// No move may leave one of some pieces in a slot.
pub(super) struct Ban {
    pub span: Span,
    pub set: usize,
    pub slot: usize,
    /// The pieces' home slots.
    pub pieces: Vec<usize>,
}

pub(super) struct Declared {
    pub name: Span,
    pub role: Role,
    pub action: Action,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Generator,
    /// A name that a sequence may use, and that no search tries.
    Alias,
    Rotation,
}

pub(super) enum Action {
    Shuffles(Vec<Shuffle>),
    Sequence(Spanned<Vec<Term>>),
}

/// What a move does to one set.
pub(super) struct Shuffle {
    pub set: usize,
    /// For each slot: where its piece comes from.
    pub sources: Vec<usize>,
    /// For each slot: the twist that its piece gains on the way. In a set that has no twist,
    /// anything but 0 says that the move carries the piece.
    pub twists: Vec<usize>,
}

impl Shuffle {
    /// The cycles of the slots that it touches. Each slot comes with the twist gained on arriving.
    pub fn cycles(&self) -> Vec<Vec<(usize, usize)>> {
        let mut seen = vec![false; self.sources.len()];
        let mut cycle = |start: usize| {
            let backwards = std::iter::successors(Some(start), |&slot| Some(self.sources[slot]));
            let unseen = backwards.take_while(|&slot| !std::mem::replace(&mut seen[slot], true));
            let mut slots = unseen.map(|slot| (slot, self.twists[slot])).collect_vec();
            slots.get_mut(1..)?.reverse();
            Some(slots).filter(|slots| slots[..] != [(start, 0)])
        };
        (0..self.sources.len()).filter_map(&mut cycle).collect()
    }
}

/// The name, unless it is empty or too long.
pub(super) fn check_name(name: &Span) -> Result<(), Diagnostic> {
    match name.text().chars().count() {
        0 => Err(Diagnostic::new("this name is empty").label(name, "expected a name")),
        1..=limits::NAME_CHARS => Ok(()),
        length => {
            Err(Diagnostic::too_long("name", name, (length, "characters"), limits::NAME_CHARS))
        }
    }
}

impl Definition {
    pub fn new(first: usize) -> Self {
        let (shapes, sets, moves, blocks, bans) = Default::default();
        Self { title: None, first, shapes, sets, stickers: 0, moves, blocks, bans }
    }

    /// Adds a set of pieces that all differ.
    pub fn add_set(&mut self, name: &Span, slots: &Span, twist: &Span) -> Result<(), Diagnostic> {
        check_name(name)?;
        let size = |word, what: &str| {
            bounded(word, 1, limits::STICKERS, || format!("the {what} of `{}`", name.text()))
        };
        let shape = Shape {
            slots: size(slots, "number of pieces")?,
            twist: size(twist, "number of orientations")?,
        };
        if let Some(earlier) = self.shapes.get_index_of(name.text()) {
            return Err(mistake!("`{}` is declared twice", name.text()).repeated(
                "declared",
                name,
                &self.sets[earlier].name,
            ));
        }
        self.stickers += shape.slots * shape.twist;
        if self.stickers > limits::STICKERS {
            return Err(Diagnostic::new("the puzzle has too many stickers")
                .label(name, format!("with these pieces there are {}", self.stickers))
                .hint(format!(
                    "the limit is {}; a piece has one for each orientation",
                    limits::STICKERS
                )));
        }
        let mark = |slot| Mark { label: slot as i64, twist: 0, period: shape.twist };
        self.sets.push(Set { name: name.clone(), solved: (0..shape.slots).map(mark).collect() });
        self.shapes.insert(name.text().to_owned(), shape);
        Ok(())
    }

    pub fn into_statements(mut self, source: &Arc<Source>) -> Vec<Statement> {
        let word = |text: &str| source.span(0..0).spelled(text);
        let moves = std::mem::take(&mut self.moves);
        let names = Names::of(&self);
        let fixed = vec![sticker(&word("fixed"), 0)];
        let mut statements = vec![Statement::Frame(Declaration::new(word("frame"), fixed))];
        statements.extend(
            self.title.iter().map(|it| Statement::Title(Declaration::new(it.clone(), it.clone()))),
        );

        for (index, Set { name, solved }) in self.sets.iter().enumerate() {
            let twist = self.shapes[index].twist;
            let pieces = names.0[index].iter().map(|piece| sticker(piece, 0).piece).collect();
            let stated = Some(Spanned { value: twist as i64, span: name.clone() });
            statements.push(Statement::Orbit(Declaration::new(
                name.clone(),
                Orbit { twist: stated, pieces },
            )));
            statements.extend(names.alike(index, solved, twist).map(Statement::Alike));
            statements.push(Statement::Numbering(name.clone(), solved.clone()));
        }

        let generators = moves.iter().filter(|declared| declared.role == Role::Generator);
        let listed = generators.map(|declared| declared.name.clone()).collect_vec();
        statements.extend(Metric::defaults(&listed).map(Statement::Metric));
        for Declared { name, role, action } in moves {
            let motion = match action {
                Action::Sequence(terms) => Motion::Sequence(terms),
                Action::Shuffles(shuffles) => {
                    let cycles = |it: &Shuffle| names.cycles(it, self.shapes[it.set].twist);
                    let cycles = shuffles.iter().flat_map(cycles).collect();
                    Motion::Cycles(vec![OrbitCycles { orbit: None, cycles }])
                }
            };
            let kind = if role == Role::Rotation { MoveKind::Rotation } else { MoveKind::Move };
            statements.push(Statement::Move(kind, Declaration::new(name, motion)));
        }
        statements.extend(self.blocks.iter().map(|(_, pieces)| {
            Statement::Fuse(pieces.iter().map(|&(set, it)| sticker(&names.0[set][it], 0)).collect())
        }));
        let requirement = |ban: &Ban| names.requirement(ban, self.shapes[ban.set].twist);
        statements.extend(self.bans.iter().map(requirement).map(Statement::Require));
        statements
    }
}

/// The name of each piece of each set.
struct Names(Vec<Vec<Span>>);

impl Names {
    fn of(definition: &Definition) -> Self {
        let names = |Set { name, solved }: &Set| {
            let numbers = definition.first..definition.first + solved.len();
            numbers.map(|number| name.spelled(&format!("{}[{number}]", name.text()))).collect()
        };
        Self(definition.sets.iter().map(names).collect())
    }

    /// For each kind of piece that can pass for another, or for itself twisted: the stickers that do.
    fn alike(&self, set: usize, solved: &[Mark], twist: usize) -> impl Iterator<Item = Alike> {
        let mut kinds: IndexMap<_, Vec<Sticker>> = IndexMap::new();
        for (piece, mark) in self.0[set].iter().zip(solved) {
            let steps = (mark.twist..twist).step_by(mark.period).take(2);
            let kind = kinds.entry((mark.label, mark.period)).or_default();
            kind.extend(steps.map(|steps| sticker(piece, steps)));
        }
        kinds.into_values().filter(|stickers| stickers.len() > 1).map(Alike::Stickers)
    }

    /// That the slot shows no sticker of the banned pieces.
    fn requirement(&self, ban: &Ban, twist: usize) -> Goal {
        let names = &self.0[ban.set];
        let banned = ban.pieces.iter().cartesian_product(0..twist);
        let count = Count {
            places: vec![sticker(&names[ban.slot], 0)],
            colours: banned.map(|(&piece, steps)| sticker(&names[piece], steps)).collect(),
            comparison: Binary::Equal,
            number: Spanned { value: 0, span: ban.span.clone() },
        };
        Goal { span: ban.span.clone(), form: Form::Count(count) }
    }

    fn cycles(&self, shuffle: &Shuffle, twist: usize) -> Vec<Cycle> {
        let names = &self.0[shuffle.set];
        let cycle = |slots: Vec<(usize, usize)>| {
            let ((start, last_gain), mut gained) = (slots[0], 0);
            let mut stickers = vec![sticker(&names[start], 0)];
            for &(slot, gain) in &slots[1..] {
                gained = (gained + gain) % twist;
                stickers.push(sticker(&names[slot], gained));
            }
            Cycle { stickers, twist: steps(&names[start], (gained + last_gain) % twist) }
        };
        shuffle.cycles().into_iter().map(cycle).collect()
    }
}

fn steps(place: &Span, steps: usize) -> Option<Spanned<i64>> {
    (steps > 0).then(|| Spanned { value: steps as i64, span: place.clone() })
}

fn sticker(piece: &Span, twist: usize) -> Sticker {
    let span = match twist {
        0 => piece.clone(),
        _ => piece.spelled(&format!("{}+{twist}", piece.text())),
    };
    Sticker { span, twist: steps(piece, twist), ..Sticker::named(piece) }
}
