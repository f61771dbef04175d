//! The `apply` operation: what a sequence does.

use num_bigint::BigUint;
use num_integer::Integer;
use puzzlec_base::{Error, option, units::float};
use puzzlec_group::Perm;

use crate::puzzle::{Cost, Frame, Puzzle, Sequence};

/// How [`Puzzle::apply`] reads and measures a sequence.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ApplyOptions {
    /// Replaces each metric's list of moves, written like `U,M`.
    pub moves: Option<String>,
    /// Reads moves in parentheses as made on the inverse.
    pub niss: bool,
}

/// What a sequence does to the solved puzzle.
#[derive(Clone, Debug)]
pub struct Applied {
    /// The puzzle's name.
    pub(crate) puzzle: String,
    /// Each orbit that changes, with its cycles as a definition would write them.
    pub cycles: Vec<(String, String)>,
    /// How many repetitions bring every colour home. `None` if a move is blocked before then.
    pub order: Option<BigUint>,
    /// Whether the puzzle looks solved after it.
    pub solved: bool,
    /// The home face of every facelet, if the puzzle's pieces lie on a solid.
    pub facelets: Option<String>,
    /// The sequence that undoes it.
    pub inverse: String,
    /// The sequence with moves merged and cancelled. `None` if the sequence is too long to write out.
    pub simplified: Option<String>,
    /// The length in each metric. `None` where the metric's turns cannot make one of the moves.
    pub(crate) lengths: Vec<(String, Option<Cost>)>,
}

impl Applied {
    /// The sequence's length in the metric of this name, if there is one whose turns can make all
    /// its moves.
    pub fn length(&self, metric: &str) -> Option<f64> {
        self.lengths.iter().find(|(name, _)| name == metric)?.1.as_ref().map(float)
    }
}

impl Puzzle {
    /// What `sequence` does to the solved puzzle.
    pub fn apply(&self, sequence: &str, options: &ApplyOptions) -> Result<Applied, Error> {
        self.check_built("a sequence")?;
        let reader = self.best_reader(|it| it.read_moves(sequence, options.niss).is_err());
        reader.apply_own(sequence, options.moves.as_deref(), options.niss)
    }

    fn apply_own(&self, sequence: &str, moves: Option<&str>, niss: bool) -> Result<Applied, Error> {
        let mut metrics = self.metrics.clone();
        if let Some(listed) =
            moves.map(|list| self.read_list(&option("moves"), list)).transpose()?
        {
            metrics.iter_mut().for_each(|metric| metric.listed.clone_from(&listed));
        }
        let sequence = self.read_moves(sequence, niss)?;
        let position = self.play(&sequence)?;
        let lengths = metrics.iter().map(|m| (m.name.clone(), self.length(&sequence, m)));
        let inverse = if niss { sequence.inverse().ungrouped() } else { sequence.inverse() };
        Ok(Applied {
            puzzle: self.name.clone(),
            cycles: self.cycles_of(&position),
            order: self.order_of(&sequence),
            solved: self.looks_solved(&position),
            facelets: self.facelets(&position),
            inverse: self.write(&inverse),
            simplified: self.simplify(&sequence).map(|powers| self.spell(&powers)),
            lengths: lengths.collect(),
        })
    }

    /// How many repetitions bring every colour home. `None` if a move is blocked before then.
    pub(super) fn order_of(&self, sequence: &Sequence) -> Option<BigUint> {
        self.round_trip(sequence).map(|(times, all)| self.visible_order(&all) * times)
    }

    /// A cycle of stickers looks as it began once it has moved on by the period of its colours.
    pub(super) fn visible_order(&self, position: &Perm) -> BigUint {
        let period = |cycle: &Vec<usize>| {
            let colours: Vec<_> = cycle.iter().map(|&sticker| self.colours[sticker]).collect();
            let length = colours.len();
            let repeats = |&shift: &usize| {
                length.is_multiple_of(shift) && colours[shift..] == colours[..length - shift]
            };
            (1..length).find(repeats).unwrap_or(length)
        };
        position.cycles().iter().fold(1u8.into(), |order, cycle| order.lcm(&period(cycle).into()))
    }

    pub(crate) fn looks_solved(&self, position: &Perm) -> bool {
        let shown = position.carry(&self.colours);
        match self.frame {
            Frame::Fixed => shown == self.colours,
            Frame::Pieces(_) => {
                self.rotation_group().iter().any(|rotation| rotation.carry(&self.colours) == shown)
            }
        }
    }
}
