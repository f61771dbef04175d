//! Writing a member of a group as a product of its generators (Minkwitz, 1998).
//!
//! Each level of a stabiliser chain gets a table of short words. Short products are sifted through
//! the tables: a word takes a place that is empty or that holds a longer one, and what is left goes
//! on down. The words are far from the shortest, but come at once for any group.

use rand::RngExt;
use rustc_hash::FxHashMap;

use super::{Chain, Perm, Random, random};

/// Points that filling the tables may visit: a few seconds.
const STEPS: usize = 1 << 31;
/// Random words that are offered between two rounds of combining the tables' own.
const OFFERS: usize = 1500;
/// Endings that are tried for each word.
const ENDINGS: usize = 400;

/// Indices of generators.
type Word = Vec<usize>;

/// For each place, an element that takes a level's point there, and its word.
type Table = FxHashMap<usize, (Perm, Word)>;

pub(crate) struct Words {
    degree: usize,
    /// They include the inverse of each.
    generators: Vec<Perm>,
    inverses: Vec<usize>,
    /// For each pair of generators, what they make together if that is one generator or none.
    merged: FxHashMap<(usize, usize), Option<usize>>,
    /// For each level: its point, its size, and its table so far.
    levels: Vec<(usize, usize, Table)>,
    steps: usize,
}

impl Words {
    /// Tables for `group`, down to the level where all that is left is `negligible`. `None` if they
    /// do not fill in good time.
    pub fn new(
        group: &Chain,
        generators: Vec<Perm>,
        negligible: impl Fn(&Perm) -> bool,
    ) -> Option<Self> {
        let index: FxHashMap<_, _> = generators.iter().zip(0..).collect();
        let matters = |&&at: &&usize| !group.generators_at(at).all(&negligible);
        let last = group.active().iter().rfind(matters).copied();
        let needed =
            group.active().iter().filter(|&&at| Some(at) <= last).map(|&at| &group.levels()[at]);
        let mut words = Self {
            degree: group.degree(),
            inverses: generators.iter().map(|generator| index[&generator.inverse()]).collect(),
            levels: needed
                .map(|level| (level.point, level.orbit.len(), FxHashMap::default()))
                .collect(),
            merged: FxHashMap::default(),
            steps: 0,
            generators: generators.clone(),
        };
        for (a, b) in
            itertools::iproduct!(0..generators.len().min(256), 0..generators.len().min(256))
        {
            let product = generators[a].then(&generators[b]);
            let merged = index.get(&product).map(|&one| Some(one));
            words
                .merged
                .extend(merged.or(product.is_identity().then_some(None)).map(|m| ((a, b), m)));
        }
        let (mut random, mut limit, mut spare_rounds) = (random(), 12, 3);
        while spare_rounds > 0 && !words.levels.is_empty() {
            for _ in 0..OFFERS {
                let length = random.random_range(1..=limit / 3);
                let (perm, word) = words.random_word(length, &mut random);
                words.offer(perm, word, limit);
            }
            words.combine(limit);
            if words.levels.iter().all(|(_, size, table)| table.len() + 1 == *size) {
                spare_rounds -= 1;
            } else if words.steps > STEPS {
                return None;
            } else {
                limit += limit / 4;
            }
        }
        Some(words)
    }

    /// A word for `member`, but for a negligible element before it.
    pub fn write(&self, member: &Perm) -> Word {
        let mut random = random();
        let attempt = |number: usize| {
            let length = if self.levels.is_empty() { 0 } else { (number + 1).ilog2() as usize / 2 };
            let (ending, mut undo) = self.random_word(length, &mut random);
            let mut rest = member.then(&ending);
            for (point, _, table) in &self.levels {
                if let Some((perm, word)) = table.get(&rest.image(*point)) {
                    rest.append(&perm.inverse());
                    self.extend(&mut undo, self.inverse(word));
                }
            }
            self.inverse(&undo).collect::<Word>()
        };
        (0..ENDINGS).map(attempt).min_by_key(Vec::len).unwrap_or_default()
    }

    fn random_word(&self, length: usize, random: &mut Random) -> (Perm, Word) {
        let mut word = Word::new();
        self.extend(&mut word, (0..length).map(|_| random.random_range(0..self.generators.len())));
        let identity = Perm::identity(self.degree);
        (word.iter().fold(identity, |perm, &at| perm.then(&self.generators[at])), word)
    }

    pub fn inverse(&self, word: &[usize]) -> impl Iterator<Item = usize> {
        word.iter().rev().map(|&at| self.inverses[at])
    }

    fn extend(&self, word: &mut Word, more: impl Iterator<Item = usize>) {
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

    fn offer(&mut self, perm: Perm, word: Word, limit: usize) {
        let mut offered = (perm, word);
        for level in 0..self.levels.len() {
            let (point, _, table) = &mut self.levels[level];
            let place = offered.0.image(*point);
            self.steps += offered.0.degree() + offered.1.len();
            if offered.1.len() > limit {
                return;
            } else if place == *point {
                continue;
            }
            let Some(held) = table.get_mut(&place) else {
                table.insert(place, offered);
                return;
            };
            if offered.1.len() < held.1.len() {
                std::mem::swap(held, &mut offered);
            }
            let (perm, word) = &self.levels[level].2[&place];
            offered.0.append(&perm.inverse());
            self.extend(&mut offered.1, self.inverse(word));
        }
    }

    /// Offers the inverses of each level's words, and their products with those of the level and
    /// of the next.
    fn combine(&mut self, limit: usize) {
        for level in 0..self.levels.len() {
            let entries = |levels: usize| -> Vec<(Perm, Word)> {
                let tables = self.levels[level..].iter().take(levels);
                tables.flat_map(|(_, _, table)| table.values().take(32).cloned()).collect()
            };
            let (own, near) = (entries(1), entries(2));
            for (perm, word) in own {
                self.offer(perm.inverse(), self.inverse(&word).collect(), limit);
                for (other, more) in &near {
                    let mut word = word.clone();
                    self.extend(&mut word, more.iter().copied());
                    self.offer(perm.then(other), word, limit);
                }
            }
        }
    }
}
