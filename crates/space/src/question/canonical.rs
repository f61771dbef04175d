//! Canonical sequences, and the lower bound on God's number that comes from counting them.
//!
//! A shortest sequence never has two runs of turns on one *axis* that could be slid together, and
//! the order of commuting runs does not matter. So there are no more positions within a distance
//! than there are such sequences, and God's number is at least the distance at which their count
//! first reaches the number of positions.
//!
//! If `P(z)` counts what one axis can do by its cost, the sequences are counted by
//! `1 / Σ Π (1/P - 1)`, the sum over all sets of axes that commute with each other (the growth
//! series of a graph product of groups). A small axis is listed. For a large one, `P` is the
//! product over its *families*, the powers of one move each, which is exact if they are
//! independent.
//!
//! Wherever the count would be slow to work out, merging or commuting is left out. That counts more
//! sequences, so the bound is weaker but still proven.

use std::borrow::Borrow;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;
use num_bigint::{BigInt, BigUint};
use petgraph::unionfind::UnionFind;
use puzzlec_group::{Perm, Powers, abridged};
use rustc_hash::FxHashMap;

/// Costs are rounded down to at most this many units.
const FINEST: u64 = 64;
/// Positions of one axis that are listed.
const AXIS_POSITIONS: usize = 1 << 14;
/// Turns among which commuting is looked for, not counting their powers.
const ROOTS: usize = 1024;
/// Images of points that listing an axis may work out.
const IMAGES: usize = 1 << 26;
/// Products of coefficients that the sum over sets of axes may take.
const PRODUCTS: usize = 1 << 24;
/// Distances that the series is followed for.
const DISTANCES: usize = 100_000;

/// The least distance within which there are as many canonical sequences as `positions`.
/// Sequences that differ by a member of `free` count once; conjugating by one must keep the turns.
pub fn counting_bound(turns: &[(&Perm, u64)], free: &[&Perm], positions: &BigUint) -> u64 {
    let unit = turns.iter().map(|(_, cost)| cost.div_ceil(FINEST)).max().unwrap_or(0).max(1);
    let turns: Vec<_> = turns.iter().map(|&(perm, cost)| (perm, (cost / unit) as usize)).collect();
    if turns.is_empty() || turns.iter().any(|&(_, cost)| cost == 0) {
        return 0;
    }
    let Series { above, below } = canonical_series(&turns, free).unwrap_or_else(|| words(&turns));
    let mut missing = BigInt::from(positions.clone());
    let mut counts: Vec<BigInt> = Vec::new();
    while counts.len() < DISTANCES {
        let known: BigInt = below[1..].iter().zip(counts.iter().rev()).map(|(a, b)| a * b).sum();
        let count = above.get(counts.len()).cloned().unwrap_or_default() - known;
        missing -= &count;
        if missing <= BigInt::ZERO {
            break;
        }
        counts.push(count);
    }
    counts.len() as u64 * unit
}

/// Coefficients, from the constant term up.
type Polynomial = Vec<BigInt>;

/// A ratio of polynomials, both with constant term 1.
struct Series {
    above: Polynomial,
    below: Polynomial,
}

type Priced<'a> = (&'a Perm, usize);

fn canonical_series(turns: &[Priced], free: &[&Perm]) -> Option<Series> {
    let families = families(turns)?;
    let commute = |a: &Family, b: &Family| {
        a.roots.iter().all(|(_, a)| b.roots.iter().all(|(b, _)| a.commutes_with(b)))
    };
    // An axis is the families that commute with just the same ones, and so with each other.
    let mut axes: Vec<(Vec<bool>, Vec<usize>)> = Vec::new();
    for (index, family) in families.iter().enumerate() {
        let friends: Vec<bool> = families.iter().map(|other| commute(family, other)).collect();
        match axes.iter_mut().find(|(theirs, _)| friends[index] && *theirs == friends) {
            Some((_, members)) => members.push(index),
            None => axes.push((friends, vec![index])),
        }
    }
    let series = |members: &[usize]| {
        axis_series(members.iter().map(|&at| &families[at].turns[..]).collect(), free)
    };
    let mut sum = CliqueSum {
        series: axes.iter().map(|(_, members)| series(members)).collect(),
        commute: axes
            .iter()
            .map(|(row, _)| axes.iter().map(|(_, b)| row[b[0]]).collect())
            .collect(),
        known: FxHashMap::default(),
        products: 0,
    };
    let all = (0..axes.len()).collect_vec();
    Some(Series { below: sum.over(&all)?, above: sum.scaled(vec![1.into()], &all)? })
}

/// Turns that are powers of one another.
#[derive(Default)]
struct Family<'a> {
    turns: Vec<Priced<'a>>,
    /// Those of its turns of which all the others are powers.
    roots: Vec<(&'a Perm, Powers<'a>)>,
}

/// The families of `turns`. `None` if there are too many.
fn families<'a>(turns: &[Priced<'a>]) -> Option<Vec<Family<'a>>> {
    let index: FxHashMap<&Perm, usize> = turns.iter().map(|(perm, _)| *perm).zip(0..).collect();
    let mut joined = UnionFind::new(turns.len());
    let (mut roots, mut is_power) = (Vec::new(), vec![false; turns.len()]);
    for (at, &(perm, _)) in turns.iter().enumerate() {
        if is_power[at] {
            continue;
        }
        roots.push(at);
        if roots.len() > ROOTS {
            return None;
        }
        let powers = std::iter::successors(Some(perm.clone()), |power| Some(power.then(perm)));
        let powers = powers.take_while(|power| !power.is_identity()).take(FINEST as usize);
        for &other in powers.chain([perm.inverse()]).filter_map(|power| index.get(&power)) {
            joined.union(at, other);
            is_power[other] = true;
        }
    }
    let mut families = turns.iter().map(|_| Family::default()).collect_vec();
    turns.iter().enumerate().for_each(|(at, &turn)| families[joined.find(at)].turns.push(turn));
    for at in roots {
        families[joined.find(at)].roots.push((turns[at].0, Powers::of(turns[at].0)));
    }
    Some(families.into_iter().filter(|family| !family.turns.is_empty()).collect())
}

/// The growth series of one axis's families, up to the members of `free` about that axis.
fn axis_series(mut families: Vec<&[Priced]>, free: &[&Perm]) -> Series {
    let turns = families.concat();
    let about = free.iter().filter(|f| turns.iter().all(|(perm, _)| perm.commutes_with(f)));
    let about = about.copied().collect_vec();
    // A family adds nothing if earlier ones do the same in another grip, as `Rw` does for `Lw`.
    let mut cheapest = FxHashMap::default();
    families.retain(|family| {
        let improves = |&&(perm, cost): &&Priced| {
            let least = cheapest.entry(least_in_any_grip(perm, &about)).or_insert(usize::MAX);
            std::mem::replace(least, cost.min(*least)) > cost
        };
        family.iter().filter(improves).count() > 0
    });
    listed(&families.concat(), &about).unwrap_or_else(|| {
        let apart = families.iter().map(|it| listed(it, &[]).unwrap_or_else(|| words(it)));
        let join = |a: Series, b: Series| Series {
            above: product(&a.above, &b.above),
            below: product(&a.below, &b.below),
        };
        apart.reduce(join).expect("an axis has a family")
    })
}

fn least_in_any_grip(perm: &Perm, free: &[impl Borrow<Perm>]) -> Perm {
    free.iter().map(|f| perm.then(f.borrow())).min().unwrap_or_else(|| perm.clone())
}

/// The growth series of `turns` up to the group `free`, if their group is small enough to list.
fn listed(turns: &[Priced], free: &[&Perm]) -> Option<Series> {
    let all = turns.iter().map(|(perm, _)| *perm).chain(free.iter().copied());
    let all = abridged(&all.cloned().collect_vec());
    let (perms, free) = all.split_at(turns.len());
    let turns = perms.iter().zip(turns).map(|(perm, &(_, cost))| (perm, cost)).collect_vec();
    let start = Perm::identity(perms[0].degree());
    let limit = AXIS_POSITIONS.min(IMAGES / (turns.len() * start.degree().max(1)));
    let mut nearest = FxHashMap::from_iter([(start.clone(), 0)]);
    let mut queue = BinaryHeap::from([Reverse((0, start))]);
    let mut counts = Polynomial::new();
    while let Some(Reverse((distance, perm))) = queue.pop() {
        if nearest[&perm] < distance {
            continue;
        }
        counts.resize(distance + 1, BigInt::ZERO);
        counts[distance] += 1;
        for (turn, cost) in &turns {
            let next = least_in_any_grip(&perm.then(turn), free);
            if nearest.get(&next).is_none_or(|&known| distance + cost < known) {
                nearest.insert(next.clone(), distance + cost);
                queue.push(Reverse((distance + cost, next)));
            }
        }
        if nearest.len() > limit {
            return None;
        }
    }
    Some(Series { above: counts, below: vec![1.into()] })
}

/// The growth series of all sequences of `turns`, with nothing merged.
fn words(turns: &[Priced]) -> Series {
    let mut below = vec![BigInt::ZERO; FINEST as usize + 1];
    below[0] += 1;
    turns.iter().for_each(|&(_, cost)| below[cost] -= 1);
    below.truncate(turns.iter().map(|&(_, cost)| cost + 1).max().unwrap_or(1));
    Series { above: vec![1.into()], below }
}

/// Works out `Σ Π (1/P - 1)` over sets of commuting axes.
struct CliqueSum {
    series: Vec<Series>,
    commute: Vec<Vec<bool>>,
    known: FxHashMap<Vec<usize>, Polynomial>,
    products: usize,
}

impl CliqueSum {
    /// The sum over the subsets of `axes`, with its fractions cleared.
    fn over(&mut self, axes: &[usize]) -> Option<Polynomial> {
        let Some((&first, rest)) = axes.split_first() else { return Some(vec![1.into()]) };
        if let Some(known) = self.known.get(axes) {
            return Some(known.clone());
        }
        let (friends, others): (Vec<_>, Vec<_>) =
            rest.iter().partition(|&&axis| self.commute[first][axis]);
        let without = self.over(rest)?;
        let without = self.scaled(without, &[first])?;
        let with = self.over(&friends)?;
        let with = self.scaled(with, &others)?;
        let Series { above, below } = &self.series[first];
        let excess = below.iter().zip_longest(above).map(|pair| {
            let (below, above) = pair.or(&BigInt::ZERO, &BigInt::ZERO);
            below - above
        });
        let with = product(&with, &excess.collect_vec());
        let sum = without.into_iter().zip_longest(with).map(|pair| pair.reduce(|a, b| a + b));
        Some(self.known.entry(axes.to_vec()).or_insert(sum.collect()).clone())
    }

    /// Multiplies by the numerator of each of `axes`.
    fn scaled(&mut self, polynomial: Polynomial, axes: &[usize]) -> Option<Polynomial> {
        axes.iter().try_fold(polynomial, |polynomial, &axis| {
            let above = &self.series[axis].above;
            self.products += polynomial.len() * above.len();
            (self.products < PRODUCTS).then(|| product(&polynomial, above))
        })
    }
}

fn product(a: &[BigInt], b: &[BigInt]) -> Polynomial {
    let mut product = vec![BigInt::ZERO; a.len() + b.len() - 1];
    for ((i, a), (j, b)) in a.iter().enumerate().cartesian_product(b.iter().enumerate()) {
        product[i + j] += a * b;
    }
    product
}
