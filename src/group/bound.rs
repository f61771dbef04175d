//! An upper bound on a group's order, which for most puzzles is the order.
//!
//! On one orbit, a permutation that commutes with the whole group splits the points into `n` cycles
//! of `k`, which the group moves about and shifts: pieces with `k` stickers, whether or not they
//! were declared so. The group then lies in a wreath product, which has two invariants, parity and
//! total twist. An orbit that only repeats an earlier one adds nothing.

use itertools::Itertools;
use num_bigint::BigUint;

use super::{Chain, Perm, orbits};

/// Commuting permutations that are compared in looking for the one with the longest cycles.
const COMMUTERS: usize = 24;

/// All that has even parity and no total twist on every orbit, times the combinations of parities
/// and twists that the generators reach.
pub(super) fn order_bound(degree: usize, generators: &[Perm]) -> BigUint {
    let orbit = orbits(degree, generators);
    let all = (0..degree).into_group_map_by(|&point| orbit[point]).into_values();
    let mut follower = Follower { generators, image: vec![None; degree], reached: Vec::new() };
    let mut kept: Vec<Vec<Vec<usize>>> = Vec::new();
    for points in
        all.filter(|points| points.len() > 1).sorted_by_key(|p| (usize::MAX - p.len(), p[0]))
    {
        let mut earlier = kept.iter().map(|pieces| pieces[0][0]).cartesian_product(&points);
        if !earlier.any(|(from, &to)| follower.follows(from, to)) {
            let mut commuter =
                |&to: &usize| follower.follows(points[0], to).then(|| follower.cycles());
            let commuters = points.iter().filter_map(&mut commuter).take(COMMUTERS);
            kept.extend(commuters.min_by_key(Vec::len));
        }
    }

    let mut place = vec![(0, 0); degree];
    for (piece, cycle) in kept.iter().flat_map(|pieces| pieces.iter().enumerate()) {
        cycle.iter().enumerate().for_each(|(twist, &point)| place[point] = (piece, twist));
    }
    // Each invariant becomes a dial, which a generator turns.
    let on_dials = |generator: &Perm| {
        let mut images = Vec::new();
        for pieces in &kept {
            let landing = |piece: usize| place[generator.image(pieces[piece][0])];
            let cycles = Perm::from_fn(pieces.len(), |piece| landing(piece).0).cycles();
            let swaps: usize = cycles.iter().map(|cycle| cycle.len() - 1).sum();
            let twist: usize = (0..pieces.len()).map(|piece| landing(piece).1).sum();
            let dials = [(pieces.len().min(2), swaps), (pieces[0].len(), twist)];
            for (size, turn) in dials.into_iter().filter(|&(size, _)| size > 1) {
                let start = images.len();
                images.extend((0..size).map(|mark| start + (mark + turn) % size));
            }
        }
        Perm::from_fn(images.len(), |point| images[point])
    };
    let dials = generators.iter().map(on_dials).unique().collect_vec();
    let neutral = |pieces: &Vec<Vec<usize>>| {
        let even_orders: BigUint = (3..=pieces.len()).product();
        even_orders * BigUint::from(pieces[0].len()).pow(pieces.len() as u32 - 1)
    };
    let combinations = Chain::by_schreier(dials.first().map_or(0, Perm::degree), dials).order();
    kept.iter().map(neutral).product::<BigUint>() * combinations
}

/// Builds maps from an orbit that commute with every generator.
struct Follower<'a> {
    generators: &'a [Perm],
    image: Vec<Option<usize>>,
    reached: Vec<usize>,
}

impl Follower<'_> {
    /// Whether there is such a map that takes `from` to `to`.
    fn follows(&mut self, from: usize, to: usize) -> bool {
        self.reached.drain(..).for_each(|point| self.image[point] = None);
        self.image[from] = Some(to);
        self.reached.push(from);
        let mut next = 0;
        while let Some((point, Some(image))) = self.reached.get(next).map(|&p| (p, self.image[p])) {
            for generator in self.generators {
                let (point, image) = (generator.image(point), generator.image(image));
                match self.image[point].replace(image) {
                    None => self.reached.push(point),
                    Some(known) if known != image => return false,
                    Some(_) => {}
                }
            }
            next += 1;
        }
        true
    }

    /// The cycles of the last map, if it took an orbit to itself.
    fn cycles(&mut self) -> Vec<Vec<usize>> {
        let mut cycles = Vec::new();
        for &start in &self.reached {
            let mut at = start;
            let cycle = std::iter::from_fn(|| {
                self.image[at].take().map(|next| std::mem::replace(&mut at, next))
            });
            cycles.extend(Some(cycle.collect_vec()).filter(|cycle| !cycle.is_empty()));
        }
        cycles
    }
}
