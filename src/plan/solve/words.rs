//! Speaking of pieces by the names that a definition gives them.

use crate::puzzle::{Orbit, Puzzle};

/// A longer list is cut short.
const LISTED: usize = 12;

/// `corner` for the orbit `corners`.
pub(super) fn singular(orbit: &Orbit) -> String {
    match orbit.name.strip_suffix('s') {
        Some(stem) if stem.len() > 1 && !stem.ends_with(['s', 'u', 'i']) => stem.to_owned(),
        _ => format!("`{}` piece", orbit.name),
    }
}

pub(super) fn plural(orbit: &Orbit) -> String {
    singular(orbit) + "s"
}

/// `a corner`, `an edge`.
pub(super) fn one(orbit: &Orbit) -> String {
    let noun = singular(orbit);
    let is_vowel = |c: char| "aeiou".contains(c.to_ascii_lowercase());
    format!("{} {noun}", if noun.trim_matches('`').starts_with(is_vowel) { "an" } else { "a" })
}

/// `UF, UR and UB`.
pub(super) fn list(names: &[String]) -> String {
    match names {
        [] => String::new(),
        [only] => only.clone(),
        _ if names.len() > LISTED + 1 => {
            format!("{} and {} more", names[..LISTED].join(", "), names.len() - LISTED)
        }
        [others @ .., last] => format!("{} and {last}", others.join(", ")),
    }
}

/// `the piece at UF`, `the pieces at UF and UR`.
pub(super) fn pieces_at(slots: &[String]) -> String {
    format!("the piece{} at {}", if slots.len() == 1 { "" } else { "s" }, list(slots))
}

impl Puzzle {
    /// The name of the piece that has a sticker, with its orbit's if another has that name too.
    pub(crate) fn slot_name(&self, sticker: usize) -> String {
        let (orbit, piece) = self.piece_at(sticker);
        let name = &self.orbits[orbit].pieces[piece].name;
        match self.orbits.iter().filter(|o| o.pieces.iter().any(|p| p.name == *name)).count() {
            1 => name.clone(),
            _ => format!("{}.{name}", self.orbits[orbit].name),
        }
    }
}
