//! What both solvers keep to when they list solutions: how many, how long, and none that goes on
//! after it has met the goal.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::optimal::units;
use super::request::{Listing, Solution};
use crate::diagnostic::Diagnostic;
use crate::error::{Error, ErrorKind, Result};
use crate::group::Perm;
use crate::puzzle::Cost;

/// The most solutions that are listed.
pub(super) const SOLUTIONS: usize = 1_000_000;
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
    (found, most): (&mut Vec<Solution>, &mut u32),
    listing: &Listing,
    unit: Cost,
    dearest: u32,
) {
    let Some(first) = found.first().map(|first| units(first.length, unit)) else { return };
    let slack =
        listing.slack.map_or(EXTRA_TURNS.saturating_mul(dearest), |slack| units(slack, unit));
    let last = listing.count.and_then(|count| found.get(count.checked_sub(1)?));
    let last = last.map_or(u32::MAX, |last| units(last.length, unit));
    // Every sequence starts with the empty one.
    let slack = if first == 0 { 0 } else { slack };
    *most = first.saturating_add(slack).min(last).min(*most);
    found.retain(|solution| units(solution.length, unit) <= *most);
}

pub(super) fn check_count(solutions: usize) -> Result<()> {
    if solutions <= SOLUTIONS {
        return Ok(());
    }
    let mistake = Diagnostic::new(format!("there are more than {SOLUTIONS} solutions to list"));
    Err(Error::new(ErrorKind::TooLarge, mistake.hint("ask for less slack, or for fewer moves")))
}

/// Whether the goal is met before the end, in any order of the moves that commute. A move, given by
/// its index, is made only in a position that `allows` it.
pub(super) fn stops_sooner(
    start: &Perm,
    moves: &[Perm],
    meets: &dyn Fn(&Perm) -> bool,
    allows: &dyn Fn(&Perm, usize) -> bool,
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
            if left[..at].iter().all(passes) && allows(&made, next) && seen.insert(rest()) {
                pending.push((made.then(&moves[next]), rest()));
            }
        }
    }
    false
}
