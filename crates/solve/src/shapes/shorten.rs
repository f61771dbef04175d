//! Shortening a long solution by local search.
//!
//! A few thousand positions round each one of the solution are listed. Wherever those include a
//! later one, that is a short cut, and the cheapest way through all the short cuts is kept.

use indexmap::IndexMap;
use itertools::Itertools;
use puzzlec_space::{ShapeGraph, ShapeState};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Stickers that are looked at in all, and the most positions round one.
const STICKERS: usize = 1 << 24;
const NEIGHBOURS: usize = 4096;

/// A trail with the same ends that costs no more. In a trail, one edge leads from each state to
/// the next, or none, but for a self-symmetry.
pub fn shortened(graph: &ShapeGraph, trail: &[ShapeState]) -> Vec<ShapeState> {
    // Even the nearest positions round each would take too long.
    if trail.len() as f64 * graph.branching() * graph.root.degree() as f64 > 64.0 * STICKERS as f64
    {
        return trail.to_vec();
    }
    let trail = trail.iter().map(|state| graph.least(state.clone())).collect_vec();
    let last_visit: FxHashMap<&ShapeState, usize> = trail.iter().zip(0..).collect();
    let neighbours = (STICKERS / graph.root.degree() / trail.len()).clamp(2, NEIGHBOURS);
    // For each state: the least cost so far, the state that this comes from, and those after that.
    let mut ways: Vec<Option<(u64, usize, Vec<ShapeState>)>> = vec![None; trail.len()];
    let first = last_visit[&trail[0]];
    ways[first] = Some((0, first, Vec::new()));
    for from in first..trail.len() {
        let Some((cost, ..)) = ways[from] else { continue };
        // Each state round this one, with its cost and the one that it was reached through.
        let mut near =
            IndexMap::<_, _, FxBuildHasher>::from_iter([(trail[from].clone(), (cost, 0))]);
        let mut next = 0;
        while next < near.len() && near.len() < neighbours {
            let (state, &(cost, _)) = near.get_index(next).expect("it is within the length");
            let state = state.clone();
            for edge in graph.edges_from(state.shape) {
                let cost = cost + u64::from(graph.edges[edge as usize].cost);
                near.entry(graph.least(graph.follow(&state, edge))).or_insert((cost, next));
            }
            next += 1;
        }
        for (at, (state, &(cost, _))) in near.iter().enumerate() {
            if let Some(&to) = last_visit.get(state).filter(|&&to| to > from)
                && ways[to].as_ref().is_none_or(|(known, ..)| cost < *known)
            {
                let back =
                    std::iter::successors(Some(at), |&at| Some(near[at].1).filter(|&at| at > 0));
                let back = back.filter_map(|at| Some(near.get_index(at)?.0.clone()));
                ways[to] = Some((cost, from, back.collect()));
            }
        }
    }
    let (mut short, mut at) = (Vec::new(), trail.len() - 1);
    while at > first {
        let (_, from, back) = ways[at].take().expect("each state leads to the next");
        short.extend(back);
        at = from;
    }
    short.push(trail[0].clone());
    short.reverse();
    short
}
