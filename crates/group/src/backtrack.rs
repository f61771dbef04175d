//! Backtrack search for the stabiliser of a labelling of the points, and for transporters: the
//! elements of a group that keep it, or turn it into another.
//!
//! The search picks an element level by level down a stabiliser chain. Two facts keep it from
//! thrashing. The labels on each orbit of the remaining subgroup must already agree, as multisets.
//! And the pattern's stabiliser is built from the deepest level up, so it is known below the level
//! in hand: where its orbit has `o` points, either no choice leads to a solution or exactly `o` do,
//! so of `c` choices only `c - o + 1` need a try. For the groups of real puzzles that is one.

use itertools::Itertools;
use petgraph::unionfind::UnionFind;
use puzzlec_base::progress::{Progress, Silent};

use super::{Budget, Chain, Intractable, Perm, Point, mix};

/// The points that a search may still visit.
pub(super) struct Steps<'a> {
    left: u64,
    progress: &'a dyn Progress,
}

impl Steps<'_> {
    /// Some tens of seconds' worth.
    pub fn new() -> Self {
        Self { left: 1 << 33, progress: &Silent }
    }

    /// Pays for one look at a permutation of `degree` points.
    pub fn take(&mut self, degree: usize) -> Result<(), Intractable> {
        self.left = self.left.checked_sub(degree as u64 + 64).ok_or(Intractable::Search)?;
        if self.progress.cancelled() { Err(Intractable::Cancelled) } else { Ok(()) }
    }
}

/// The stabiliser of a pattern in a group.
pub struct Stabiliser {
    search: Backtrack,
    labels: Vec<Point>,
    subgroup: Chain,
}

impl Stabiliser {
    pub fn new(group: &Chain, labels: &[Point]) -> Result<Self, Intractable> {
        Self::watched(group, labels, &Silent)
    }

    /// As [`new`](Self::new), until `progress` cancels it.
    pub fn watched(
        group: &Chain,
        labels: &[Point],
        progress: &dyn Progress,
    ) -> Result<Self, Intractable> {
        // Rare labels go first: they leave the fewest choices.
        let counts = labels.iter().counts();
        let base = (0..labels.len()).sorted_by_key(|&p| (counts[&labels[p]], labels[p]));
        let chain = match counts.len() == labels.len() {
            true => group.clone(),
            false => group.rebased_within(base, Budget { memory: u64::MAX, progress })?,
        };
        let search = Backtrack::new(chain);
        let subgroup = search.stabiliser(0, labels, &mut Steps { progress, ..Steps::new() })?;
        Ok(Self { search, labels: labels.to_vec(), subgroup })
    }

    pub fn subgroup(&self) -> &Chain {
        &self.subgroup
    }

    /// An element of the whole group that carries the pattern to `target`.
    pub fn transporter(&self, target: &[Point]) -> Result<Option<Perm>, Intractable> {
        self.search.transporter(0, &self.labels, &self.subgroup, target, &mut Steps::new())
    }
}

/// A chain made ready for searching. A *depth* counts its active levels, and stands for the
/// subgroup from that level down.
pub(super) struct Backtrack {
    pub chain: Chain,
    /// For each depth, the trivial one included, a name for each point's orbit.
    orbits: Vec<Vec<Point>>,
}

impl Backtrack {
    pub fn new(chain: Chain) -> Self {
        let degree = chain.degree();
        let mut joined = UnionFind::<Point>::new(degree);
        let mut orbits = vec![joined.clone().into_labeling()];
        for &index in chain.active().iter().rev() {
            for generator in chain.generators_at(index) {
                for (point, &image) in generator.images().iter().enumerate() {
                    joined.union(point as Point, image);
                }
            }
            orbits.push(joined.clone().into_labeling());
        }
        orbits.reverse();
        Self { chain, orbits }
    }

    /// A number that no element at `depth` changes by carrying the labels about.
    pub fn fingerprint(&self, depth: usize, labels: &[Point]) -> u64 {
        let term = |(&orbit, &label): (&Point, &Point)| mix(u64::from(orbit) << 16 | label as u64);
        self.orbits[depth].iter().zip(labels).map(term).fold(0, u64::wrapping_add)
    }

    /// The elements at `depth` that keep `labels`.
    pub fn stabiliser(
        &self,
        depth: usize,
        labels: &[Point],
        steps: &mut Steps,
    ) -> Result<Chain, Intractable> {
        let mut keeping = Chain::trivial(self.chain.levels().iter().map(|level| level.point));
        for (depth, &index) in self.chain.active().iter().enumerate().skip(depth).rev() {
            let level = &self.chain.levels()[index];
            for (place, back) in &level.orbit[1..] {
                if labels[*place] == labels[level.point]
                    && keeping.levels()[index].back_from(*place).is_none()
                    && let Some(rest) =
                        self.transporter(depth + 1, labels, &keeping, &back.carry(labels), steps)?
                {
                    keeping.absorb(rest.then(&back.inverse()));
                }
            }
        }
        Ok(keeping)
    }

    /// An element at `depth` that carries `from` to `to`, given the stabiliser of `from` there.
    pub fn transporter(
        &self,
        depth: usize,
        from: &[Point],
        keeping: &Chain,
        to: &[Point],
        steps: &mut Steps,
    ) -> Result<Option<Perm>, Intractable> {
        if from == to {
            return Ok(Some(Perm::identity(from.len())));
        }
        steps.take(from.len())?;
        let Some(&index) = self.chain.active().get(depth) else { return Ok(None) };
        if self.fingerprint(depth, from) != self.fingerprint(depth, to) {
            return Ok(None);
        }
        let level = &self.chain.levels()[index];
        let choices = level.orbit.iter().filter(|(place, _)| to[*place] == from[level.point]);
        let winners = keeping.levels()[index].orbit.len().max(1);
        let tries = (choices.clone().count() + 1).saturating_sub(winners);
        for (_, back) in choices.take(tries) {
            if let Some(rest) =
                self.transporter(depth + 1, from, keeping, &back.carry(to), steps)?
            {
                return Ok(Some(rest.then(&back.inverse())));
            }
        }
        Ok(None)
    }
}
