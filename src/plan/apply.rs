//! The `apply` operation: what a sequence does.

use num_bigint::BigUint;

use crate::error::Error;
use crate::puzzle::{Cost, Puzzle};

/// What a sequence does to the solved puzzle.
#[derive(Clone, Debug)]
pub(crate) struct Applied {
    /// Each orbit that changes, with its cycles as a definition would write them.
    pub cycles: Vec<(String, String)>,
    /// How many repetitions bring every colour home.
    pub order: BigUint,
    pub solved: bool,
    /// The home face of every facelet, if the puzzle's pieces lie on a solid.
    pub facelets: Option<String>,
    pub inverse: String,
    /// With moves merged and cancelled. `None` if the sequence is too long to write out.
    pub simplified: Option<String>,
    /// The length in each metric. `None` where the metric's turns cannot make one of the moves.
    pub lengths: Vec<(String, Option<Cost>)>,
}

impl Puzzle {
    /// What `sequence` does to the solved puzzle.
    pub(crate) fn apply(&self, _sequence: &str) -> Result<Applied, Error> {
        todo!()
    }
}
