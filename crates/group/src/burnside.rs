//! Counting the patterns that one element fixes, as Burnside's lemma needs.
//!
//! To count them without listing them, decide the labels one point at a time, following the
//! element's cycles down a stabiliser chain. What can still happen after a partial choice is an
//! orbit of the remaining subgroup. Partial choices with the same orbit are counted together, so
//! the work grows with the number of such orbits: about the number of multisets of labels left.

use itertools::Itertools;
use num_bigint::BigUint;
use num_integer::Integer;
use rustc_hash::{FxHashMap, FxHashSet};

use super::backtrack::{Backtrack, Steps};
use super::{Chain, Intractable, Perm, Point, orbits};

/// Bytes that the orbits of one depth may take.
const FUTURES_BYTES: u64 = 32 << 20;

/// The label of a point that no longer matters.
const SETTLED: Point = Point::MAX;

/// The patterns that can follow from `ways` different partial choices.
struct Future {
    labels: Vec<Point>,
    stabiliser: Chain,
    ways: BigUint,
}

/// How many of the patterns that `group` makes of `labels` are fixed by its member `element`.
pub(super) fn count_fixed(
    group: &Chain,
    labels: &[Point],
    element: &Perm,
) -> Result<BigUint, Intractable> {
    let orbit = orbits(labels.len(), group.generators());
    let mut cycles = element.cycles();
    let moved: usize = cycles.iter().map(Vec::len).sum();
    let still = (0..labels.len()).filter(|&point| element.image(point) == point);
    let tally = (0..labels.len()).counts_by(|point| (orbit[point], labels[point]));
    // A label fills whole cycles, so its count must be a sum of their lengths.
    let lengths =
        cycles.iter().map(|c| (orbit[c[0]], c.len())).chain(still.clone().map(|p| (orbit[p], 1)));
    let unit = lengths.into_grouping_map().reduce(|unit, _, length| unit.gcd(&length));
    if tally.iter().any(|((orbit, _), count)| count % unit[orbit] != 0) {
        return Ok(BigUint::ZERO);
    }
    // Orbits with many labels go first, as they are the likeliest to have no fixed pattern at all.
    let variety = tally.keys().counts_by(|&(orbit, _)| orbit);
    cycles.sort_by_key(|cycle| (std::cmp::Reverse(variety[&orbit[cycle[0]]]), orbit[cycle[0]]));
    let base: Vec<usize> = cycles.into_iter().flatten().chain(still).collect();
    let search = Backtrack::new(group.rebased(base.iter().copied()));
    let active = search.chain.active();
    let decided = |depth: usize| active.get(depth).map_or(moved, |&index| index.min(moved));

    // Checks newly decided points against the next in their cycles, and forgets what is checked.
    let settle = |labels: &mut [Point], from: usize, to: usize| {
        for at in from.saturating_sub(1)..to {
            let continues = base.get(at + 1) == Some(&element.image(base[at]));
            if continues && at + 1 == to {
                break;
            }
            if continues && labels[base[at]] != labels[base[at + 1]] {
                return false;
            }
            labels[base[at]] = SETTLED;
        }
        true
    };

    let mut labels = labels.to_vec();
    if !settle(&mut labels, 0, decided(0)) {
        return Ok(BigUint::ZERO);
    }
    let steps = &mut Steps::new();
    let stabiliser = search.stabiliser(0, &labels, steps)?;
    let mut futures = vec![Future { labels, stabiliser, ways: 1u8.into() }];
    let mut depth = 0;
    while decided(depth) < moved {
        let (from, to) = (decided(depth), decided(depth + 1));
        let mut next = Futures {
            search: &search,
            depth: depth + 1,
            all: vec![],
            bytes: 0,
            by_fingerprint: FxHashMap::default(),
        };
        for future in &futures {
            let mut choices = FxHashSet::default();
            for (_, back) in &search.chain.levels()[active[depth]].orbit {
                let mut labels = back.carry(&future.labels);
                let choice: Vec<Point> = base[from..to].iter().map(|&p| labels[p]).collect();
                if settle(&mut labels, from, to) {
                    let index = next.find_or_add(labels, steps)?;
                    if choices.insert((choice, index)) {
                        next.all[index].ways += &future.ways;
                    }
                }
            }
        }
        futures = next.all;
        depth += 1;
    }
    // The points that are left lie in no cycle, so every pattern on them will do.
    let levels = active[depth..].iter().map(|&index| search.chain.levels()[index].orbit.len());
    let order: BigUint = levels.product();
    Ok(futures.iter().map(|future| &future.ways * &order / future.stabiliser.order()).sum())
}

/// The distinct futures at one depth.
struct Futures<'a> {
    search: &'a Backtrack,
    depth: usize,
    all: Vec<Future>,
    by_fingerprint: FxHashMap<u64, Vec<usize>>,
    bytes: u64,
}

impl Futures<'_> {
    fn find_or_add(&mut self, labels: Vec<Point>, steps: &mut Steps) -> Result<usize, Intractable> {
        let Self { search, depth, all, by_fingerprint, bytes } = self;
        let likely = by_fingerprint.entry(search.fingerprint(*depth, &labels)).or_default();
        for &index in likely.iter() {
            let Future { labels: known, stabiliser, .. } = &all[index];
            if search.transporter(*depth, known, stabiliser, &labels, steps)?.is_some() {
                return Ok(index);
            }
        }
        likely.push(all.len());
        let stabiliser = search.stabiliser(*depth, &labels, steps)?;
        *bytes += stabiliser.bytes();
        if *bytes > FUTURES_BYTES {
            return Err(Intractable::Search);
        }
        all.push(Future { labels, stabiliser, ways: BigUint::ZERO });
        Ok(all.len() - 1)
    }
}
