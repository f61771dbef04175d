//! What a caller may ask of a compiled definition.

use super::{MoveKind, Orbit, Puzzle};

impl Puzzle {
    /// The name that its `puzzle` line gives.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name and the value of each parameter.
    pub fn parameters(&self) -> impl Iterator<Item = (&str, &str)> {
        self.parameters.iter().map(|(name, value)| (&**name, &**value))
    }

    /// The kinds of pieces. There are none if the puzzle is only given by formulas.
    pub fn orbits(&self) -> &[Orbit] {
        &self.orbits
    }

    /// The names of the moves, as they are declared.
    pub fn moves(&self) -> impl Iterator<Item = &str> {
        self.names_of(MoveKind::Move)
    }

    /// The names of the rotations of the whole puzzle.
    pub fn rotations(&self) -> impl Iterator<Item = &str> {
        self.names_of(MoveKind::Rotation)
    }

    fn names_of(&self, kind: MoveKind) -> impl Iterator<Item = &str> {
        self.moves.iter().filter(move |it| it.kind == kind).map(|it| &*it.name)
    }

    /// The names of the metrics. The first is the default.
    pub fn metrics(&self) -> Vec<&str> {
        match &self.given {
            Some(given) => given.metrics.iter().map(|metric| &*metric.name).collect(),
            None => self.metrics.iter().map(|metric| &*metric.name).collect(),
        }
    }

    /// The names of the declared goals.
    pub fn goals(&self) -> impl Iterator<Item = &str> {
        self.goals.iter().map(|(name, _)| &**name)
    }

    /// The names of the declared studies.
    pub fn studies(&self) -> impl Iterator<Item = &str> {
        self.studies.iter().map(|study| &*study.name)
    }

    /// The names of the methods.
    pub fn methods(&self) -> impl Iterator<Item = &str> {
        self.methods.iter().map(|method| &*method.name)
    }

    /// The names of the declared styles of scramble. The first is the default.
    pub fn styles(&self) -> impl Iterator<Item = &str> {
        self.styled().styles.iter().map(|style| &*style.name)
    }

    /// The `expect` lines, which [`test`](Self::test) checks.
    pub fn expectations(&self) -> &[super::Expectation] {
        &self.expectations
    }
}

impl Orbit {
    /// The orbit's name, such as `edges`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The names of its pieces, which are also those of their slots.
    pub fn pieces(&self) -> impl ExactSizeIterator<Item = &str> {
        self.pieces.iter().map(|piece| &*piece.name)
    }

    /// The ways in which a piece can lie in a slot.
    pub fn orientations(&self) -> usize {
        self.twist
    }
}
