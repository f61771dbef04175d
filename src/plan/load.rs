//! Finding and reading definitions.

use crate::error::Error;
use crate::puzzle::Puzzle;

/// A definition that is built into the program.
#[derive(Clone, Debug)]
pub(crate) struct Shipped {
    /// What `Puzzle::load` takes: `333`.
    pub name: String,
    /// The name that its `puzzle` line gives.
    pub title: String,
    /// The first line of its opening comment.
    pub summary: String,
}

/// The shipped definitions, by name.
pub(crate) fn shipped() -> Vec<Shipped> {
    todo!()
}

impl Puzzle {
    /// Compiles the file at a path, or else the shipped definition of that name.
    pub fn load(_name_or_path: &str) -> Result<Self, Error> {
        todo!()
    }

    /// Compiles a definition from its text.
    pub fn parse(_name: &str, _text: &str) -> Result<Self, Error> {
        todo!()
    }
}
