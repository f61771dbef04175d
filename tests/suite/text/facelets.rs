//! Facelets that are written as colours.

use super::{ask, refusal, solutions};
use crate::common::Folder;

/// The 3x3x3 and the 2x2x2 after `R`.
const CUBE: &str = "UUFUUFUUF RRRRRRRRR FFDFFDFFD DDBDDBDDB LLLLLLLLL UBBUBBUBB";
const POCKET: &str = "UFUF RRRR FDFD DBDB LLLL UBUB";

/// With these for the colours of U, R, F, D, L and B.
fn painted(facelets: &str, colours: [&str; 6]) -> String {
    let paint = |c: char| "URFDLB".find(c).map_or(c.to_string(), |face| colours[face].into());
    facelets.chars().map(paint).collect()
}

fn western(facelets: &str) -> String {
    painted(facelets, ["W", "R", "G", "Y", "O", "B"])
}

#[test]
fn the_centres_settle_any_scheme() {
    let words = ["white ", "red ", "green ", "yellow ", "orange ", "blue "];
    let list = [
        western(CUBE),
        western(CUBE).to_lowercase().replace(' ', ""),
        western(CUBE).replace(' ', "/"),
        western(CUBE).replace(' ', "\n"),
        western(CUBE).replacen('W', "?", 2),
        western(CUBE).replacen('G', "g", 3),
        CUBE.replace(' ', "\r\n"),
        painted(CUBE, ["Y ", "B ", "R ", "W ", "G ", "O "]),
        painted(CUBE, ["0", "1", "2", "3", "4", "5"]),
        painted(CUBE, ["白", "赤", "緑", "黄", "橙", "青"]),
        painted(CUBE, ["g", "G", "b", "B", "p", "P"]),
        painted(CUBE, words),
    ];
    assert_eq!(solutions("333", &list.join("\n")), ["R'"; 12]);
    let cross = ask(&Folder::new(), &format!("solve 333 '{}' --goal 'solved(DR)'", western(CUBE)));
    assert_eq!(cross["solution"], "R'");
}

#[test]
fn with_no_centres_the_pieces_settle_it() {
    assert_eq!(solutions("222 --moves R,U,F", &western(POCKET)), ["R'"]);
    // The mirror image of the usual scheme is as good a scheme.
    let mirrored = painted(POCKET, ["W", "O", "G", "Y", "R", "B"]);
    assert_eq!(solutions("222 --moves R,U,F", &mirrored), ["R'"]);
}

#[test]
fn colours_that_settle_nothing_are_refused_with_the_cause() {
    let folder = Folder::new();
    folder.write("fixed.puz", "use \"222\"\nframe fixed");
    let (cube, pocket) = (western(CUBE), western(POCKET));
    for (args, facelets, words) in [
        ("333", cube.replacen('O', "P", 1), "have 7 colours, and the puzzle has 6"),
        ("333", cube.replacen('O', "W", 1), "W occurs 10 times, not 9; O occurs 8 times"),
        ("333", cube.replace('Y', "W"), "`W` is the colour of both U and D"),
        ("333", cube[1..].to_owned(), "54 facelets, and this gives 53"),
        ("222", pocket.replacen('O', "W", 1), "not equally many: 5 W"),
        ("222", pocket.replacen("WG", "GW", 1), "no colour scheme makes real pieces"),
        ("222", "W??? ?R?? G??? Y??? ???? ????".to_owned(), "do not tell which colour"),
        ("222 --goal 'solved(DFR)'", pocket.clone(), "do not tell which face is which"),
        ("fixed.puz", pocket.clone(), "the frame is fixed"),
    ] {
        let said = refusal(&folder, &format!("solve {args} '{facelets}'"), 1);
        assert!(said.contains(words), "{facelets}: {said}");
    }
}
