//! Sequences of moves, kept in the shape that they were written in.
//!
//! `((R U)1000000 F)1000000` is never spelled out. Whatever is wanted of a sequence (its
//! permutation, its length, its simplified form) is an [`Algebra`], and repeats are taken in it by
//! squaring.

pub(super) mod phrase;
mod simplify;
pub(super) mod spelling;

use puzzlec_group::Perm;

use super::{Power, Puzzle, limits, undone};

#[derive(Clone, Debug, Default)]
pub(crate) struct Sequence(pub Vec<Term>);

#[derive(Clone, Debug)]
pub(crate) enum Term {
    Power(Power),
    Repeat(Sequence, i64),
    /// `[A, B]` is `A B A' B'`.
    Commutator(Sequence, Sequence),
    /// `[A: B]` is `A B A'`.
    Conjugate(Sequence, Sequence),
}

/// A meaning for sequences: the value of one move, and how values combine.
pub(crate) trait Algebra {
    type Value: Clone;

    fn identity(&mut self) -> Self::Value;
    fn power(&mut self, power: Power) -> Self::Value;
    fn then(&mut self, first: Self::Value, next: &Self::Value) -> Self::Value;
    fn inverse(&mut self, value: &Self::Value) -> Self::Value;

    fn repeat(&mut self, once: Self::Value, times: i64) -> Self::Value {
        let once = if times < 0 { self.inverse(&once) } else { once };
        let times = times.unsigned_abs();
        let mut product = self.identity();
        for bit in (0..u64::BITS - times.leading_zeros()).rev() {
            product = self.then(product.clone(), &product);
            if times >> bit & 1 == 1 {
                product = self.then(product, &once);
            }
        }
        product
    }
}

impl Sequence {
    /// These moves, one after another.
    pub fn of(powers: &[Power]) -> Self {
        Self(powers.iter().copied().map(Term::Power).collect())
    }

    pub fn evaluate<A: Algebra>(&self, algebra: &mut A) -> A::Value {
        let mut product = algebra.identity();
        for term in &self.0 {
            let value = term.evaluate(algebra);
            product = algebra.then(product, &value);
        }
        product
    }

    /// Every move that is written in it, once for each time that it is written.
    pub fn written(&self) -> Vec<Power> {
        let written = |term: &Term| match term {
            Term::Power(power) => vec![*power],
            Term::Repeat(inner, _) => inner.written(),
            Term::Commutator(a, b) | Term::Conjugate(a, b) => [a.written(), b.written()].concat(),
        };
        self.0.iter().flat_map(written).collect()
    }

    /// Every move that it makes, in turn, unless there are more than `most`.
    pub fn unrolled(&self, most: usize) -> Option<Vec<Power>> {
        self.evaluate(&mut Unrolled(most))
    }

    /// If the sequence is one move, perhaps between a setup and its undoing: the setup, and that move.
    pub fn as_conjugate(&self) -> Option<(Vec<Power>, Power)> {
        match &self.0[..] {
            [Term::Power(power)] => Some((Vec::new(), *power)),
            [Term::Conjugate(setup, inner)] => {
                let (more, power) = inner.as_conjugate()?;
                Some(([setup.unrolled(limits::NAME_CHARS)?, more].concat(), power))
            }
            _ => None,
        }
    }

    /// About how many products [`evaluate`](Self::evaluate) takes.
    pub fn products(&self) -> usize {
        let products = |term: &Term| match term {
            Term::Power(_) => 1,
            Term::Repeat(inner, times) => inner.products() + 2 * (times.abs() + 1).ilog2() as usize,
            Term::Commutator(a, b) | Term::Conjugate(a, b) => a.products() + b.products() + 4,
        };
        self.0.iter().map(products).sum()
    }

    /// The same moves, without the outermost parentheses that take no amount.
    pub fn ungrouped(self) -> Self {
        let opened = |term| match term {
            Term::Repeat(inner, 1) => inner.ungrouped().0,
            term => vec![term],
        };
        Self(self.0.into_iter().flat_map(opened).collect())
    }

    /// The sequence that undoes this one, with its brackets kept.
    pub fn inverse(&self) -> Self {
        let inverse = |term: &Term| match term {
            Term::Power(power) => Term::Power(power.times(-1)),
            Term::Repeat(inner, times @ ..0) => Term::Repeat(inner.clone(), -times),
            Term::Repeat(inner, times) => Term::Repeat(inner.inverse(), *times),
            Term::Commutator(a, b) => Term::Commutator(b.clone(), a.clone()),
            Term::Conjugate(a, b) => Term::Conjugate(a.clone(), b.inverse()),
        };
        Self(self.0.iter().rev().map(inverse).collect())
    }
}

impl Term {
    fn evaluate<A: Algebra>(&self, algebra: &mut A) -> A::Value {
        match self {
            Self::Power(power) => algebra.power(*power),
            Self::Repeat(inner, times) => {
                let once = inner.evaluate(algebra);
                algebra.repeat(once, *times)
            }
            Self::Commutator(a, b) | Self::Conjugate(a, b) => {
                let (a, b) = (a.evaluate(algebra), b.evaluate(algebra));
                let undo_a = algebra.inverse(&a);
                let mut product = algebra.then(a, &b);
                product = algebra.then(product, &undo_a);
                if matches!(self, Self::Commutator(..)) {
                    let undo_b = algebra.inverse(&b);
                    product = algebra.then(product, &undo_b);
                }
                product
            }
        }
    }
}

/// Every move of a sequence in turn, or `None` once their number passes this limit.
struct Unrolled(usize);

impl Algebra for Unrolled {
    type Value = Option<Vec<Power>>;

    fn identity(&mut self) -> Self::Value {
        Some(Vec::new())
    }

    fn power(&mut self, power: Power) -> Self::Value {
        Some(vec![power])
    }

    fn then(&mut self, first: Self::Value, next: &Self::Value) -> Self::Value {
        let mut moves = first?;
        moves.extend(next.as_ref()?);
        (moves.len() <= self.0).then_some(moves)
    }

    fn inverse(&mut self, value: &Self::Value) -> Self::Value {
        value.as_deref().map(undone)
    }
}

/// What sequences do to the stickers.
struct Shuffle<'a>(&'a Puzzle);

impl Algebra for Shuffle<'_> {
    type Value = Perm;

    fn identity(&mut self) -> Perm {
        self.0.identity()
    }

    fn power(&mut self, power: Power) -> Perm {
        self.0.perm_of(power)
    }

    fn then(&mut self, mut first: Perm, next: &Perm) -> Perm {
        first.append(next);
        first
    }

    fn inverse(&mut self, value: &Perm) -> Perm {
        value.inverse()
    }
}

impl Puzzle {
    pub(crate) fn perm_of(&self, power: Power) -> Perm {
        self.moves[power.base].perm().power(power.amount)
    }

    /// What `sequence` does to the stickers, if no move of it has a guard.
    pub(crate) fn perform(&self, sequence: &Sequence) -> Perm {
        sequence.evaluate(&mut Shuffle(self))
    }
}
