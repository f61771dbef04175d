//! Minkwitz's method (1998): writing a member of a group as a product of its generators.
//!
//! Each level of a stabiliser chain gets a table of short words. Short products are sifted through
//! the tables: a word takes a place that is empty or that holds a longer one, and what is left goes
//! on down. On their own, those words grow exponentially with the depth. So the tables start with
//! the conjugates of a few [small members](super::commutators), which are short at any depth.

use rand::RngExt;
use rustc_hash::{FxHashMap, FxHashSet};

use super::alphabet::{Alphabet, Member, Word};
use super::commutators::small_members;
use super::{Budget, Chain, Intractable, Perm, Point, Random, mix, random};

/// Points that are visited: in one round of random words, and before full tables are left alone.
const ROUND: usize = 1 << 23;
const POLISH: usize = 1 << 26;
/// The most random words of a round, and their greatest length.
const OFFERS: usize = 1500;
const RANDOM_LENGTH: usize = 60;
/// The longest word of a table. Some groups need far longer ones, as one of a single move can.
const LONGEST: usize = 1 << 17;
/// Rounds at that length that may fill no place.
const PATIENCE: usize = 8;
/// The most points of a member whose conjugates are listed, the most of those, and the most that
/// are tried.
const SUPPORT: usize = 48;
const CONJUGATES: usize = 1 << 18;
const CONJUGATIONS: usize = 1 << 23;
/// The most endings that are tried for a word, and the points that this may visit.
const ENDINGS: usize = 400;
const WRITING: usize = 1 << 23;

pub struct Words {
    alphabet: Alphabet,
    levels: Vec<Level>,
    steps: usize,
}

struct Level {
    point: usize,
    /// The places that the point can be at, besides its own.
    places: usize,
    /// For each of those so far, a member that brings it back.
    table: FxHashMap<usize, Member>,
}

impl Words {
    /// Tables for `group` with its points taken in the order `base`, down to the level where all
    /// that is left is `negligible`. The generators include the inverse of each.
    pub fn new(
        group: &Chain,
        base: impl IntoIterator<Item = usize>,
        generators: Vec<Perm>,
        negligible: impl Fn(&Perm) -> bool,
        budget: Budget,
    ) -> Result<Self, Intractable> {
        let levels = {
            let group = group.rebased_within(base, budget)?;
            let matters = |&&at: &&usize| !group.generators_at(at).all(&negligible);
            let last = group.active().iter().rfind(matters).copied();
            let needed = group.active().iter().filter(|&&at| Some(at) <= last);
            let level = |&at: &usize| {
                let level = &group.levels()[at];
                Level {
                    point: level.point,
                    places: level.orbit.len() - 1,
                    table: FxHashMap::default(),
                }
            };
            needed.map(level).collect()
        };
        let alphabet = Alphabet::new(group.degree(), generators);
        let mut words = Self { alphabet, levels, steps: 0 };
        if !words.levels.is_empty() {
            for member in small_members(&words.alphabet, budget)? {
                words.keep_conjugates(&member, budget)?;
            }
            words.fill(budget)?;
        }
        Ok(words)
    }

    /// Generators that undo `member`, but for a negligible element.
    pub fn undoing(&self, member: &Perm) -> Word {
        let mut random = random();
        let attempt = |number: usize| {
            let length = if self.levels.is_empty() { 0 } else { (number + 1).ilog2() as usize / 2 };
            let mut rest = self.alphabet.random(length, &mut random);
            rest.perm = member.then(&rest.perm);
            for Level { point, table, .. } in &self.levels {
                if let Some(back) = table.get(&rest.perm.image(*point)) {
                    self.alphabet.append(&mut rest, back);
                }
            }
            rest.word
        };
        let endings = (WRITING / (1 + self.levels.len() * member.degree())).clamp(1, ENDINGS);
        (0..endings).map(attempt).min_by_key(Vec::len).unwrap_or_default()
    }

    /// Generators that make `member`, but for a negligible element before it.
    pub fn making(&self, member: &Perm) -> Word {
        self.alphabet.undone(&self.undoing(member)).collect()
    }

    /// Lists a member's conjugates breadth first, as the points that they move and their images.
    /// Each belongs to the first level whose point it moves.
    fn keep_conjugates(&mut self, member: &Member, budget: Budget) -> Result<(), Intractable> {
        let images = (0..).zip(member.perm.images().iter().copied());
        let mut pairs: Vec<(Point, Point)> = images.filter(|(from, to)| from != to).collect();
        let (support, letters) = (pairs.len(), self.alphabet.generators.len());
        if support > SUPPORT {
            return Ok(());
        }
        let mut level_of = vec![usize::MAX; self.alphabet.degree];
        self.levels.iter().enumerate().for_each(|(at, level)| level_of[level.point] = at);
        // For each conjugate: the one that it comes from, by which generator, and in how many
        // steps.
        let mut origins = vec![(0, 0, 0)];
        let (mut seen, mut next) = (FxHashSet::default(), 0);
        while let Some(&(.., depth)) = origins.get(next) {
            budget.check(0)?;
            let own = next * support..(next + 1) * support;
            let first = pairs[own.clone()].iter().map(|&(from, to)| (level_of[to as usize], from));
            let (level, place) = first.min().expect("a small member moves some point");
            let is_longer = |held: &Member| held.word.len() > member.word.len() + 2 * depth;
            if let Some(Level { table, .. }) = self.levels.get_mut(level)
                && table.get(&(place as usize)).is_none_or(is_longer)
            {
                let way = std::iter::successors(Some(next), |&at| Some(origins[at].0));
                let way: Word = way.take(depth).map(|at| origins[at].1).collect();
                let by = self.alphabet.member(way.into_iter().rev());
                table.insert(place as usize, self.alphabet.conjugate(member, &by));
            }
            let is_open = origins.len() * support < 6 * CONJUGATES && next * letters < CONJUGATIONS;
            for (letter, by) in self.alphabet.generators.iter().enumerate().filter(|_| is_open) {
                let moved = |(from, to): (Point, Point)| {
                    (by.images()[from as usize], by.images()[to as usize])
                };
                // Two that share a key only lose a conjugate.
                let terms = pairs[own.clone()].iter().map(|&pair| moved(pair));
                let terms = terms.map(|(from, to)| mix(u64::from(from) << 16 | u64::from(to)));
                if seen.insert(terms.fold(0, u64::wrapping_add)) {
                    own.clone().for_each(|at| pairs.push(moved(pairs[at])));
                    origins.push((next, letter, depth + 1));
                }
            }
            next += 1;
        }
        Ok(())
    }

    /// Sifts ever longer words until the tables are full.
    fn fill(&mut self, budget: Budget) -> Result<(), Intractable> {
        let (mut random, mut limit, mut spare_rounds, mut failures) = (random(), 12, 3, 0);
        loop {
            let (empty, is_polished) = (self.empty_places(), self.steps > POLISH);
            if empty == 0 && (is_polished || spare_rounds == 0) {
                return Ok(());
            }
            self.offer_random(limit, &mut random, budget)?;
            for level in 0..self.levels.len() {
                let Level { places, table, .. } = &self.levels[level];
                if self.steps <= POLISH || table.len() < *places {
                    self.combine(level, limit, budget)?;
                }
            }
            budget.check(self.bytes())?;
            let left = self.empty_places();
            spare_rounds -= usize::from(empty == 0);
            failures += usize::from(left == empty && limit == LONGEST);
            if failures > PATIENCE {
                return Err(Intractable::Search);
            }
            // Shorter words will do for as long as they fill many places.
            if left > empty / 2 || left == 0 {
                limit = LONGEST.min(limit + if is_polished { limit } else { limit / 4 });
            }
        }
    }

    fn empty_places(&self) -> usize {
        self.levels.iter().map(|level| level.places - level.table.len()).sum()
    }

    fn bytes(&self) -> u64 {
        let members = self.levels.iter().flat_map(|level| level.table.values());
        members.map(|it| size_of_val(it.perm.images()) + size_of_val(&it.word[..])).sum::<usize>()
            as u64
    }

    fn offer_random(
        &mut self,
        limit: usize,
        random: &mut Random,
        budget: Budget,
    ) -> Result<(), Intractable> {
        let end = self.steps + ROUND;
        for offered in 0..OFFERS {
            if self.steps > end && offered >= 16 {
                break;
            }
            budget.check(0)?;
            let length = random.random_range(1..=RANDOM_LENGTH.min(limit / 3));
            self.steps += length * self.alphabet.degree;
            self.offer(0, self.alphabet.random(length, random), limit);
        }
        Ok(())
    }

    /// Sifts a member that fixes the points of the levels before `first`.
    fn offer(&mut self, first: usize, mut offered: Member, limit: usize) {
        for Level { point, table, .. } in &mut self.levels[first..] {
            let place = offered.perm.image(*point);
            if offered.word.len() > limit {
                return;
            } else if place == *point {
                continue;
            }
            self.steps += offered.perm.degree() + offered.word.len();
            let Some(held) = table.get_mut(&place) else {
                table.insert(place, self.alphabet.inverse(&offered));
                return;
            };
            if offered.word.len() < held.word.len() {
                let longer = std::mem::replace(held, self.alphabet.inverse(&offered));
                offered = self.alphabet.inverse(&longer);
            }
            self.alphabet.append(&mut offered, held);
        }
    }

    /// Offers the inverses of a level's words, and their products with those of the level and of
    /// the next two.
    fn combine(&mut self, level: usize, limit: usize, budget: Budget) -> Result<(), Intractable> {
        let entries = |levels: usize| -> Vec<Member> {
            let tables = self.levels[level..].iter().take(levels);
            tables.flat_map(|level| level.table.values().take(32).cloned()).collect()
        };
        let (own, near, end) = (entries(1), entries(3), self.steps + ROUND / 8);
        for member in own {
            budget.check(0)?;
            let forth = self.alphabet.inverse(&member);
            for other in &near {
                let mut product = forth.clone();
                self.alphabet.append(&mut product, other);
                self.offer(level, product, limit);
            }
            self.offer(level, member, limit);
            if self.steps > end {
                break;
            }
        }
        Ok(())
    }
}
