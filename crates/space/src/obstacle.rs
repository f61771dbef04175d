//! Why a question may have no space, and how to say so.

use puzzlec_base::{Diagnostic, Error, mistake};
use puzzlec_group::Intractable;

use super::spelled::GRIPS;

/// The bytes that one stabiliser chain may take. Several are held at once, and a small one is
/// allowed under any limit, so that a refusal can say what the census needs.
pub fn chain_memory(memory: u64) -> u64 {
    (memory / CHAINS).max(2 << 20)
}

const CHAINS: u64 = 8;

pub(super) enum Obstacle {
    Group(Intractable),
    TooManyGrips,
    TooManyRegrippedTurns,
    NoWayBack,
    GoalOutsideMoves,
}

impl From<Intractable> for Obstacle {
    fn from(cause: Intractable) -> Self {
        Self::Group(cause)
    }
}

/// Says in words why work on a group was given up, in a job that may take `memory` bytes.
pub fn given_up(cause: Intractable, memory: u64) -> Error {
    Obstacle::from(cause).into_error(memory)
}

impl Obstacle {
    pub fn into_error(self, memory: u64) -> Error {
        let zero_cost =
            "a cost of 0 in a `costs` metric makes a move free without merging positions";
        let diagnostic = match self {
            Self::Group(Intractable::Memory(bytes)) => {
                return Error::too_large(
                    "the group of these moves needs over",
                    (bytes * CHAINS) as f64,
                    memory,
                );
            }
            Self::Group(Intractable::Cancelled) => return Error::cancelled(),
            Self::Group(Intractable::Search) => Diagnostic::new(
                "the cases cannot be counted: positions look the same in too many ways",
            )
            .hint("tell more pieces apart, or write `frame fixed` so that no rotation is free"),
            Self::TooManyGrips => mistake!(
                "the free moves and rotations reach more than {GRIPS} positions on their own"
            )
            .hint(zero_cost),
            Self::TooManyRegrippedTurns => {
                Diagnostic::new("the free moves combine with the other turns in too many ways")
                    .hint(zero_cost)
            }
            Self::NoWayBack => {
                Diagnostic::new("these moves lead to positions from which they cannot get back")
            }
            Self::GoalOutsideMoves => {
                Diagnostic::new("the goal's subgroup is not within what the moves reach")
            }
        };
        diagnostic.into()
    }
}
