//! A position as the command line gives it, to `solve` or to `draw`.

use clap::Args;
use puzzlec::{Entry, Form};

#[derive(Debug, Args)]
pub(super) struct Position {
    /// The moves that make the position, in one argument or several: "R U R' U'"
    #[arg(group = "position")]
    scramble: Vec<String>,
    /// The position as the colour of each sticker, with ? for one that is unknown
    #[arg(long, value_name = "TEXT", group = "position")]
    facelets: Option<String>,
    /// The position as cycles of pieces: "(UF UR UB) (UFR)+1"
    #[arg(long, value_name = "TEXT", group = "position")]
    cycles: Option<String>,
}

impl Position {
    pub fn entry(&self) -> Entry {
        let (text, form) = match (&self.facelets, &self.cycles) {
            (Some(text), _) => (text.clone(), Some(Form::Facelets)),
            (_, Some(text)) => (text.clone(), Some(Form::Cycles)),
            _ => (self.scramble.join(" "), None),
        };
        Entry::new(text, form)
    }
}
