//! What the solver is asked, and what it answers.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::group::Perm;
use crate::puzzle::{Condition, Cost, Method, Power};

/// One position to solve.
#[derive(Clone, Debug)]
pub(crate) struct Task {
    /// Where each sticker is, as the puzzle is held. The moves need not be able to make it.
    pub position: Perm,
    /// Any one of these will do, in any free rotation. Each has the frame in it.
    pub alternatives: Arc<[Condition]>,
}

/// What a solver may use.
#[derive(Clone, Debug, Default)]
pub(crate) struct Means {
    /// `None` for a safe share of what is free.
    pub memory: Option<u64>,
    pub no_symmetry: bool,
    /// Whether the largest tables that fit are made at once, and not only when the work repays them.
    pub prepare: bool,
    /// Whether `Effort::Short` without a time must answer alike on every machine and in every run.
    pub repeatable: bool,
    /// The folder of stored tables. `None` stores nothing.
    pub cache: Option<PathBuf>,
}

/// How good the answers must be.
#[derive(Clone, Debug)]
pub(crate) enum Effort<'a> {
    /// The shortest solutions, proven so.
    Optimal(Listing),
    /// One short solution. The search ends at the first within `max_length`, or after `time`. With
    /// neither, it does a small, fixed amount of work.
    Short { method: Option<&'a Method>, max_length: Option<Cost>, time: Option<Duration> },
}

impl Effort<'_> {
    pub(super) fn max_length(&self) -> Option<Cost> {
        let (Self::Optimal(Listing { max_length, .. }) | Self::Short { max_length, .. }) = self;
        *max_length
    }

    pub(super) fn time(&self) -> Option<Duration> {
        let (Self::Optimal(Listing { time, .. }) | Self::Short { time, .. }) = self;
        *time
    }
}

/// Which solutions an optimal search lists. Solutions that differ only in the order of commuting
/// turns count once, and none goes on after it has met the goal.
#[derive(Clone, Debug, Default)]
pub(crate) struct Listing {
    pub max_length: Option<Cost>,
    /// How much longer than the shortest they may be. `None` allows whatever `count` needs.
    pub slack: Option<Cost>,
    /// The search ends at the first length that brings so many. `None` for no such end.
    pub count: Option<usize>,
    /// Whether the last length is searched to its end, so that the list is the same in every run.
    /// It may then hold more than `count`.
    pub exhaustive: bool,
    /// Whether turns may also be made on the inverse.
    pub niss: bool,
    pub time: Option<Duration>,
}

#[derive(Clone, Debug)]
pub(crate) enum Outcome {
    /// At least one solution, by length and then in a fixed order. `shortest` is whether the first
    /// is proven to be as short as any.
    Solved { solutions: Vec<Solution>, shortest: bool },
    /// No sequence of the moves meets the goal.
    Unreachable,
    /// It is proven that no solution is within the greatest length.
    TooLong,
    /// The time ran out with no solution within the greatest length. None is under `at_least`.
    OutOfTime { at_least: Cost },
}

/// A sequence that has been replayed on its position, and meets the goal.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Solution {
    pub moves: Vec<Power>,
    /// The moves that are made on the inverse, which are written in parentheses.
    pub on_inverse: Vec<Power>,
    pub length: Cost,
    /// An index into the task's alternatives.
    pub alternative: usize,
    /// If a method found it: its parts in the order that they are made, before any moves cancel.
    pub phases: Vec<Stage>,
    pub detour: Detour,
}

/// The part of a solution that one phase found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Stage {
    /// The name of the stop that it reaches.
    pub goal: String,
    pub moves: Vec<Power>,
    pub length: Cost,
}

/// How a position was put to a method.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Detour {
    /// The method solved the inverse, so its phases come undone and last first.
    pub inverse: bool,
    /// The method was turned to another axis.
    pub turned: bool,
}

impl Solution {
    /// A key that sorts solutions by length, and then in the order that the moves are declared.
    pub(super) fn order(&self) -> impl Ord + use<> {
        let key = |power: &Power| (power.base, power.amount < 0, power.amount.abs());
        let keys = |powers: &[Power]| powers.iter().map(key).collect::<Vec<_>>();
        (self.length, keys(&self.on_inverse), keys(&self.moves))
    }
}
