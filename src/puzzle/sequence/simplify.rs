//! Merging and cancelling the moves of a sequence.

use std::collections::HashMap;

use crate::puzzle::{Algebra, Power, Puzzle, Sequence, undone};

/// The most moves that a simplified sequence is written out to.
const LONGEST: usize = 100_000;

impl Puzzle {
    /// The sequence with each move merged into an earlier turn of the same move, wherever all
    /// between them commute with it. `None` if that is too long to write out.
    pub(crate) fn simplify(&self, sequence: &Sequence) -> Option<Vec<Power>> {
        let periods = self.moves.iter().map(|declared| declared.period()).collect();
        sequence.evaluate(&mut Simplifier { puzzle: self, periods, commute: HashMap::new() })
    }
}

struct Simplifier<'a> {
    puzzle: &'a Puzzle,
    periods: Vec<Option<i64>>,
    commute: HashMap<(usize, usize), bool>,
}

impl Simplifier<'_> {
    fn commute(&mut self, a: usize, b: usize) -> bool {
        // One move can block another, even if their permutations commute.
        let moves = &self.puzzle.moves;
        *self.commute.entry((a, b)).or_insert_with(|| {
            !self.puzzle.is_guarded() && moves[a].perm().commutes_with(moves[b].perm())
        })
    }

    fn push(&mut self, powers: &mut Vec<Power>, mut next: Power) -> Option<()> {
        let stop =
            powers.iter().rposition(|p| p.base == next.base || !self.commute(p.base, next.base));
        let mut at = powers.len();
        if let Some(same) = stop.filter(|&stop| powers[stop].base == next.base) {
            let sum = next.amount.checked_add(powers.remove(same).amount);
            next.amount = sum.filter(|&sum| sum != i64::MIN)?;
            at = same;
        }
        let merged = next.shortest(self.periods[next.base]);
        if merged.amount != 0 {
            powers.insert(at, merged);
        }
        (powers.len() <= LONGEST).then_some(())
    }
}

impl Algebra for Simplifier<'_> {
    type Value = Option<Vec<Power>>;

    fn identity(&mut self) -> Self::Value {
        Some(Vec::new())
    }

    fn power(&mut self, power: Power) -> Self::Value {
        let opposite = self.puzzle.opposite(power).filter(|it| it.base < power.base);
        Some(vec![opposite.unwrap_or(power)])
    }

    fn then(&mut self, first: Self::Value, next: &Self::Value) -> Self::Value {
        let mut powers = first?;
        next.as_ref()?.iter().try_for_each(|&power| self.push(&mut powers, power))?;
        Some(powers)
    }

    fn inverse(&mut self, value: &Self::Value) -> Self::Value {
        value.as_deref().map(undone)
    }
}
