//! Commutator search: short words that move few points, such as a 3-cycle of each piece orbit.
//!
//! They are found as people find them. The commutator of two members moves only points near those
//! that both move, and a power of a member drops some of its cycles. Each piece orbit keeps the
//! members that no other beats in both support and length, and those are combined until nothing
//! improves.

use std::collections::BTreeMap;

use itertools::Itertools;
use num_traits::ToPrimitive;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::alphabet::{Alphabet, Member};
use super::constituents::Constituents;
use super::{Budget, Intractable, Random, random};

/// Tries in a row that may fail to improve a piece orbit.
const PATIENCE: usize = 500;
/// Members that are kept of one support and length.
const TIES: usize = 16;
/// The longest word that is kept.
const LONGEST: usize = 2000;

/// Members by the number of points that they move, and by their length.
type Front = BTreeMap<(usize, usize), Vec<Member>>;

/// For each piece orbit, the least that was found to move its pieces, and the least that only
/// twists them.
pub(super) fn small_members(
    alphabet: &Alphabet,
    budget: Budget,
) -> Result<Vec<Member>, Intractable> {
    let piece_orbits = Constituents::new(alphabet.degree, &alphabet.generators).piece_orbits;
    let mut pieces = vec![None; alphabet.degree];
    for (at, orbit) in piece_orbits.iter().enumerate() {
        for (index, &point) in orbit.points.iter().enumerate() {
            pieces[point] = Some((at, index / orbit.twist));
        }
    }
    let fronts = vec![Default::default(); piece_orbits.len()];
    let mut search = CommutatorSearch { alphabet, pieces, fronts, random: random() };

    // The generators may all be blocks of layers, and a single layer is then a pair of them.
    let letters = 0..alphabet.generators.len();
    letters.clone().for_each(|letter| search.consider(alphabet.member([letter])));
    for [a, b] in letters.take(256).array_combinations() {
        budget.check(0)?;
        if alphabet.generators[a].commutes_with(&alphabet.generators[b]) {
            search.consider(alphabet.member([a, b]));
        }
    }
    for orbit in 0..piece_orbits.len() {
        let mut failures = 0;
        while failures < PATIENCE {
            budget.check(0)?;
            let before = search.least(orbit);
            if let Some(member) = search.candidate(orbit) {
                search.consider(member);
            }
            failures = if search.least(orbit) == before { failures + 1 } else { 0 };
        }
    }
    let fronts = search.fronts.into_iter().flatten();
    Ok(fronts.filter_map(|mut front| front.pop_first()?.1.pop()).collect())
}

struct CommutatorSearch<'a> {
    alphabet: &'a Alphabet,
    /// The piece orbit and the piece of each point, unless its orbit only follows another.
    pieces: Vec<Option<(usize, usize)>>,
    /// For each piece orbit: the members that only twist its pieces, and those that move them.
    fronts: Vec<[Front; 2]>,
    random: Random,
}

impl CommutatorSearch<'_> {
    fn least(&self, orbit: usize) -> [Option<(usize, usize)>; 2] {
        self.fronts[orbit].each_ref().map(|front| front.keys().next().copied())
    }

    /// A member that has been kept for a piece orbit, conjugated at random.
    fn kept(&mut self, orbit: usize) -> Option<Member> {
        let ties = self.fronts[orbit].iter().flat_map(Front::values).collect_vec();
        let member = ties.choose(&mut self.random)?.choose(&mut self.random)?;
        let longest = 1 << self.random.random_range(0..4);
        let by = self.alphabet.random(self.random.random_range(0..=longest), &mut self.random);
        Some(self.alphabet.conjugate(member, &by))
    }

    fn candidate(&mut self, orbit: usize) -> Option<Member> {
        let alphabet = self.alphabet;
        let ties = self.fronts[orbit].iter().flat_map(Front::values).collect_vec();
        let mut first = ties.choose(&mut self.random)?.choose(&mut self.random)?.clone();
        let second = match self.random.random_range(0..3) {
            0 => alphabet.random(self.random.random_range(1..=3), &mut self.random),
            _ => self.kept(orbit)?,
        };
        if self.random.random_range(0..3) > 0 {
            let undone = alphabet.conjugate(&alphabet.inverse(&first), &second);
            alphabet.append(&mut first, &undone);
            return Some(first);
        }
        alphabet.append(&mut first, &second);
        let lengths = first.perm.cycles().into_iter().map(|cycle| cycle.len());
        let order = first.perm.order().to_usize().unwrap_or(1);
        let exponents =
            lengths.chain([2, 3].into_iter().filter(|p| order % p == 0).map(|p| order / p));
        let exponents = exponents.filter(|&times| times <= LONGEST / first.word.len().max(1));
        let &times = exponents.chain([1]).unique().collect_vec().choose(&mut self.random)?;
        Some(Member { perm: first.perm.power(times as i64), word: first.word.repeat(times) })
    }

    /// Keeps a member for each piece orbit that it acts on, unless a better one is kept there.
    fn consider(&mut self, member: Member) {
        let (mut support, mut moves) = (0, vec![None; self.fronts.len()]);
        for point in (0..member.perm.degree()).filter(|&point| member.perm.image(point) != point) {
            support += 1;
            if let own @ Some((orbit, _)) = self.pieces[point] {
                *moves[orbit].get_or_insert(false) |= self.pieces[member.perm.image(point)] != own;
            }
        }
        let size = (support, member.word.len());
        let beats = |a: (usize, usize), b: (usize, usize)| a != b && a.0 <= b.0 && a.1 <= b.1;
        for (fronts, moves) in self.fronts.iter_mut().zip(moves) {
            let Some(front) = moves.map(|moves| &mut fronts[usize::from(moves)]) else { continue };
            if size.1 <= LONGEST && !front.keys().any(|&kept| beats(kept, size)) {
                front.retain(|&kept, _| !beats(size, kept));
                let ties = front.entry(size).or_default();
                if ties.len() == TIES {
                    ties.swap_remove(self.random.random_range(0..TIES));
                }
                ties.push(member.clone());
            }
        }
    }
}
