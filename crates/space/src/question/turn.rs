//! Turns: what a metric makes of a puzzle's moves, and all that a search sees of them.

use num_integer::Integer;
use num_rational::Ratio;
use puzzlec_group::Perm;
use rustc_hash::FxHashSet;

use super::Case;

/// The exact price of a turn, or the length of a sequence.
pub type Cost = Ratio<u64>;

/// One of a puzzle's moves or rotations, done `amount` times: `R2` or `x'`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Power {
    /// The number of the move, among all that are declared.
    pub base: usize,
    pub amount: i64,
}

impl Power {
    pub fn times(self, factor: i64) -> Self {
        Self { amount: self.amount * factor, ..self }
    }

    /// The same turn by the amount nearest to zero, and forwards in a tie. `period` is its move's.
    pub fn shortest(self, period: Option<i64>) -> Self {
        let Some(period) = period else { return self };
        let amount = self.amount.rem_euclid(period);
        Self { amount: if amount > period / 2 { amount - period } else { amount }, ..self }
    }
}

/// The moves that undo these.
pub fn undone(moves: &[Power]) -> Vec<Power> {
    moves.iter().rev().map(|power| power.times(-1)).collect()
}

/// One step of a metric.
#[derive(Clone, Debug)]
pub struct Turn {
    /// The moves in which the turn is written. Only the `parallel` rule makes turns of several
    /// powers.
    pub powers: Vec<Power>,
    pub cases: Vec<Case>,
    pub cost: Cost,
}

impl Turn {
    /// The turn's permutation, if it is not guarded.
    pub fn perm(&self) -> &Perm {
        &self.cases[0].perm
    }

    /// Whether it is blocked in some position, or does not always do the same.
    pub fn is_guarded(&self) -> bool {
        !matches!(&self.cases[..], [case] if case.guard.is_empty())
    }

    /// The case that applies after `position` has been done to the solved puzzle, if any does.
    pub fn case_in(&self, position: &Perm) -> Option<&Case> {
        self.cases.iter().find(|case| case.guard.allows(position))
    }

    /// The least common denominator of these turns' costs.
    pub fn denominator(turns: &[Self]) -> u64 {
        turns.iter().fold(1, |multiple, turn| turn.cost.denom().lcm(&multiple))
    }

    /// The greatest cost that divides the costs of all these turns.
    pub fn unit(turns: &[Self]) -> Cost {
        let (costs, denominator) = (turns.iter().map(|turn| turn.cost), Self::denominator(turns));
        let numerator =
            costs.fold(0, |common, cost| (cost * denominator).to_integer().gcd(&common));
        Cost::new(numerator.max(1), denominator)
    }
}

/// A metric applied to a list of moves.
#[derive(Clone, Debug, Default)]
pub struct TurnSet {
    pub metric: String,
    /// The list of moves, as written: `U`, `R`, `F2`.
    pub listed: Vec<String>,
    pub turns: Vec<Turn>,
    /// The moves listed after `free`. They cost nothing, and positions that they join count once.
    pub free: Vec<Turn>,
}

impl TurnSet {
    /// The turns, and then the free moves.
    pub fn all(&self) -> impl Iterator<Item = &Turn> + Clone {
        self.turns.iter().chain(&self.free)
    }

    /// This set, with the turns that cost nothing put after the free moves.
    pub fn with_costless_free(&self) -> Self {
        let mut set = self.clone();
        set.free.extend(set.turns.extract_if(.., |turn| turn.cost == Cost::ZERO));
        set
    }

    /// Whether any turn has a guard, so that they make no single group.
    pub fn is_guarded(&self) -> bool {
        self.turns.iter().any(Turn::is_guarded)
    }

    /// Whether `image` takes each turn to one of the same cost.
    pub fn is_closed_under(&self, image: impl Fn(&Perm) -> Perm) -> bool {
        let turns = self.turns.iter().map(|turn| (turn.perm(), turn.cost));
        let priced: FxHashSet<_> = turns.collect();
        priced.iter().all(|&(perm, cost)| priced.contains(&(&image(perm), cost)))
    }
}
