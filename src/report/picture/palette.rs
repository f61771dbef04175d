//! The colours of faces and tiles.

use std::f64::consts::TAU;

use crate::puzzle::{Face, Solid};

/// The colour of what is ignored. It is darker than any face, since a dodecahedron has a grey one.
pub(super) const GREY: &str = "#5f656d";
pub(super) const PLAIN: &str = "#f3f4f6";
pub(super) const PLASTIC: &str = "#16181d";

const WHITE: &str = "#ffffff";
const YELLOW: &str = "#ffd91a";
const GREEN: &str = "#17a84b";
const BLUE: &str = "#1f66e0";
const RED: &str = "#dc2430";
const ORANGE: &str = "#ff8a1c";
const PURPLE: &str = "#8a3fd1";
const SILVER: &str = "#b4bac2";

/// The usual colours of each solid, by its number of faces.
#[rustfmt::skip]
const SCHEMES: [&[(&str, &str)]; 4] = [
    &[("F", GREEN), ("L", RED), ("R", BLUE), ("D", YELLOW)],
    &[("U", WHITE), ("F", GREEN), ("R", RED), ("D", YELLOW), ("B", BLUE), ("L", ORANGE)],
    &[
        ("U", WHITE), ("F", GREEN), ("R", RED), ("L", PURPLE),
        ("D", YELLOW), ("B", BLUE), ("BL", ORANGE), ("BR", SILVER),
    ],
    &[
        ("U", WHITE), ("F", GREEN), ("R", RED), ("BR", BLUE), ("BL", YELLOW), ("L", PURPLE),
        ("D", SILVER), ("B", "#9be23c"), ("DL", ORANGE), ("FL", "#72cdf7"), ("FR", "#f7ecb0"), ("DR", "#ff8fcd"),
    ],
];

pub(super) fn of_face(solid: &Solid, face: Face) -> String {
    let scheme = SCHEMES.iter().find(|scheme| scheme.len() == solid.faces.len());
    // The icosahedron has no usual colours. It takes all that the dodecahedron has, and then more.
    let mut known = scheme.unwrap_or(&SCHEMES[3]).iter();
    let spare = || {
        const SPARE: [&str; 14] = [
            YELLOW, "#ff8fcd", "#0f8f8f", "#8a5a2b", "#ffb59e", "#72cdf7", ORANGE, "#1b2f86",
            "#f7ecb0", "#8c1c46", "#c9a7f5", "#7d8a14", BLUE, "#5cf2cb",
        ];
        let is_spare = |name: &&&str| SCHEMES[3].iter().all(|known| known.0 != **name);
        SPARE[solid.faces[..face].iter().filter(is_spare).count() % SPARE.len()]
    };
    known.find(|(name, _)| *name == solid.faces[face]).map_or_else(spare, |known| known.1).into()
}

/// A pale colour, on which dark letters can be read. `share` goes from 0 to 1.
pub(super) fn rainbow(share: f64) -> String {
    let channel = |phase: f64| (200.0 + 55.0 * (TAU * (0.85 * share - phase / 3.0)).cos()) as u8;
    format!("#{:02x}{:02x}{:02x}", channel(0.0), channel(1.0), channel(2.0))
}
