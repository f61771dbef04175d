//! What a list of solutions keeps to: how many, how long, and none that goes on
//! after it has met the goal.

use itertools::Itertools;
use puzzlec_base::diagnostic::Diagnostic;
use puzzlec_base::error::{Error, ErrorKind, Result};
use puzzlec_base::option::option;
use puzzlec_group::Perm;
use puzzlec_space::question::Cost;
use rustc_hash::FxHashSet;

use super::replay::units;
use super::request::{Effort, Listing, Solution};

/// The most solutions that are listed.
const SOLUTIONS: usize = 1_000_000;
/// About the bytes of one solution, in all the forms that it goes through.
const SOLUTION_BYTES: u64 = 768;
/// Turns beyond the shortest solution that are searched for the sake of a count. A small puzzle
/// may have no more solutions at all.
const EXTRA_TURNS: u32 = 40;
/// Moves, in all the ways of stopping a solution early, that are looked at. Only very long
/// solutions, or those whose turns mostly commute, have more.
const SHORTCUTS: usize = 1 << 17;

/// The note on a list that the deadline has ended.
pub(super) const CUT_SHORT: &str = "The time ran out, so there may be more solutions.";

/// Lowers the greatest cost to what the solutions so far leave wanted.
pub(super) fn narrow(
    found: &mut Vec<Solution>,
    most: &mut u32,
    listing: &Listing,
    unit: Cost,
    max_cost: u32,
) {
    let Some(first) = found.first().map(|first| units(first.length, unit)) else { return };
    let slack =
        listing.slack.map_or(EXTRA_TURNS.saturating_mul(max_cost), |slack| units(slack, unit));
    let last = listing.count.and_then(|count| found.get(count.checked_sub(1)?));
    let last = last.map_or(u32::MAX, |last| units(last.length, unit));
    // Every sequence starts with the empty one.
    let slack = if first == 0 { 0 } else { slack };
    *most = first.saturating_add(slack).min(last).min(*most);
    found.retain(|solution| units(solution.length, unit) <= *most);
}

/// The most solutions of one list. They get a quarter of the memory.
pub(super) fn most_solutions(memory: u64) -> usize {
    ((memory / 4).max(8 << 20) / SOLUTION_BYTES).min(SOLUTIONS as u64) as usize
}

/// The bytes that tables must leave for a list. One of the shortest solutions alone is seldom long.
pub(super) fn list_bytes(effort: &Effort, memory: u64) -> u64 {
    match effort {
        Effort::Optimal(Listing { slack: Some(slack), .. }) if *slack > Cost::ZERO => {
            (memory / 4).min(SOLUTION_BYTES * SOLUTIONS as u64)
        }
        _ => 0,
    }
}

pub(super) fn check_count(solutions: usize, memory: u64) -> Result<()> {
    let most = most_solutions(memory);
    if solutions <= most {
        return Ok(());
    }
    let more = format!(", or allow more with `{}`", option("memory"));
    let more = if most < SOLUTIONS { &more } else { "" };
    let mistake = Diagnostic::new(format!("there are more than {most} solutions to list"));
    Err(Error::new(
        ErrorKind::TooLarge,
        mistake.hint(format!("ask for less slack, or for fewer moves{more}")),
    ))
}

/// Whether the goal is met before the end, in any order of the moves that commute. A move is
/// made only in a position that `allows` it.
pub(super) fn stops_sooner(
    start: &Perm,
    moves: &[Perm],
    meets: &dyn Fn(&Perm) -> bool,
    allows: &dyn Fn(&Perm, &Perm) -> bool,
) -> bool {
    let mut seen = FxHashSet::default();
    let mut pending = vec![(start.clone(), (0..moves.len()).collect_vec())];
    while let Some((made, left)) = pending.pop().filter(|_| seen.len() * moves.len() < SHORTCUTS) {
        if !left.is_empty() && meets(&made) {
            return true;
        }
        for (at, &next) in left.iter().enumerate() {
            let rest = || [&left[..at], &left[at + 1..]].concat();
            let passes = |&other: &usize| {
                moves[other] != moves[next] && moves[other].commutes_with(&moves[next])
            };
            if left[..at].iter().all(passes) && allows(&made, &moves[next]) && seen.insert(rest()) {
                pending.push((made.then(&moves[next]), rest()));
            }
        }
    }
    false
}

/// A normal form, which two sequences share if they differ only in the order of commuting moves.
pub(super) fn normal_form<'a>(moves: impl Iterator<Item = &'a Perm>) -> Vec<&'a Perm> {
    let mut sorted: Vec<&Perm> = Vec::new();
    for next in moves.filter(|made| !made.is_identity()) {
        let passed = sorted.iter().rev().take_while(|other| other.commutes_with(next)).count();
        let place = (sorted.len() - passed..sorted.len()).find(|&at| sorted[at] > next);
        sorted.insert(place.unwrap_or(sorted.len()), next);
    }
    sorted
}
