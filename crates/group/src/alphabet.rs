//! Words in a group's generators.

use rand::RngExt;
use rustc_hash::FxHashMap;

use super::{Perm, Random};

/// Generators whose products in pairs are worked out.
const PAIRED: usize = 256;

/// Indices of generators.
pub(super) type Word = Vec<usize>;

/// A member of the group, with a word that makes it.
#[derive(Clone)]
pub(super) struct Member {
    pub perm: Perm,
    pub word: Word,
}

pub(super) struct Alphabet {
    pub degree: usize,
    /// The generators, which include the inverse of each.
    pub generators: Vec<Perm>,
    inverses: Vec<usize>,
    /// For each pair of generators, what they make together if that is one generator or none.
    merged: FxHashMap<(usize, usize), Option<usize>>,
}

impl Alphabet {
    pub fn new(degree: usize, generators: Vec<Perm>) -> Self {
        let index: FxHashMap<&Perm, usize> = generators.iter().zip(0..).collect();
        let inverses: Word = generators.iter().map(|perm| index[&perm.inverse()]).collect();
        let mut merged: FxHashMap<_, _> =
            inverses.iter().zip(0..).map(|(&a, b)| ((a, b), None)).collect();
        let paired = 0..generators.len().min(PAIRED);
        for (a, b) in itertools::iproduct!(paired.clone(), paired) {
            let product = index.get(&generators[a].then(&generators[b]));
            merged.extend(product.map(|&one| ((a, b), Some(one))));
        }
        Self { degree, generators, inverses, merged }
    }

    pub fn member(&self, letters: impl IntoIterator<Item = usize>) -> Member {
        let (mut perm, mut word) = (Perm::identity(self.degree), Word::new());
        self.extend(&mut word, letters);
        word.iter().for_each(|&at| perm.append(&self.generators[at]));
        Member { perm, word }
    }

    /// The product of `length` generators, drawn at random.
    pub fn random(&self, length: usize, random: &mut Random) -> Member {
        self.member((0..length).map(|_| random.random_range(0..self.generators.len())))
    }

    pub fn undone(&self, word: &[usize]) -> impl Iterator<Item = usize> {
        word.iter().rev().map(|&at| self.inverses[at])
    }

    pub fn inverse(&self, member: &Member) -> Member {
        Member { perm: member.perm.inverse(), word: self.undone(&member.word).collect() }
    }

    /// Makes `member` the product of itself and `next`.
    pub fn append(&self, member: &mut Member, next: &Member) {
        member.perm.append(&next.perm);
        self.extend(&mut member.word, next.word.iter().copied());
    }

    /// `by' member by`.
    pub fn conjugate(&self, member: &Member, by: &Member) -> Member {
        let mut conjugate = self.inverse(by);
        self.append(&mut conjugate, member);
        self.append(&mut conjugate, by);
        conjugate
    }

    pub fn extend(&self, word: &mut Word, more: impl IntoIterator<Item = usize>) {
        for next in more {
            match word.last().and_then(|&last| self.merged.get(&(last, next))) {
                Some(&merged) => {
                    word.pop();
                    word.extend(merged);
                }
                None => word.push(next),
            }
        }
    }
}
