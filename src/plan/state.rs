//! A position that a caller can hold, turn and look at.

use std::fmt;
use std::hash::{Hash, Hasher};

use itertools::Itertools;
use puzzlec_base::Error;
use puzzlec_group::{Perm, Point};

use super::Entry;
use crate::puzzle::Puzzle;

/// A position of a puzzle.
///
/// Two states of a puzzle are equal if every sticker shows the same, with the puzzle held the same
/// way. `Display` writes one as cycles of pieces, which `solve` and [`Puzzle::state`] read.
///
/// ```
/// use puzzlec::Puzzle;
///
/// let cube = Puzzle::load("333")?;
/// let state = cube.solved().apply("R U")?;
/// assert_eq!(state, cube.state("R U2 U'")?);
/// assert!(state.apply("U' R'")?.is_solved());
/// # Ok::<(), puzzlec::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct State<'a> {
    pub(crate) puzzle: &'a Puzzle,
    pub(crate) perm: Perm,
}

impl Puzzle {
    /// The solved position.
    pub fn solved(&self) -> State<'_> {
        State { puzzle: self, perm: self.identity() }
    }

    /// Reads a position of which every sticker is known. It need not be one that the moves reach.
    pub fn state(&self, position: impl Into<Entry>) -> Result<State<'_>, Error> {
        self.check_built("a position")?;
        let Entry { text, form, .. } = position.into();
        let puzzle = self.best_reader(|it| it.read_position(&text, form).is_err());
        Ok(State { puzzle, perm: puzzle.read_position(&text, form)? })
    }
}

impl State<'_> {
    /// The position after a sequence. It is an error if one of its moves is blocked.
    pub fn apply(&self, sequence: &str) -> Result<Self, Error> {
        let puzzle = self.puzzle;
        puzzle.check_built("a sequence")?;
        let perm = puzzle.play_from(self.perm.clone(), &puzzle.read_sequence(sequence)?)?;
        Ok(Self { puzzle, perm })
    }

    /// Whether it looks solved, however it is held.
    pub fn is_solved(&self) -> bool {
        self.puzzle.looks_solved(&self.perm)
    }

    /// The home face of every facelet, if the puzzle's pieces lie on a solid.
    pub fn facelets(&self) -> Option<String> {
        self.puzzle.facelets(&self.perm)
    }

    fn colours(&self) -> Vec<Point> {
        self.perm.carry(&self.puzzle.colours)
    }
}

impl PartialEq for State<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.colours() == other.colours()
    }
}

impl Eq for State<'_> {}

impl Hash for State<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.colours().hash(hasher);
    }
}

impl fmt::Display for State<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cycles = self.puzzle.cycles_of(&self.perm);
        cycles.iter().map(|(orbit, cycles)| format!("{orbit} {cycles}")).format(" ").fmt(f)
    }
}
