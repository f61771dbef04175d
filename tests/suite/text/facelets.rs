//! Facelets that are written as colours or in another order, and moves that look like facelets.

use super::{apply, ask, refusal, solutions};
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

/// The facelets with their faces, which are in the order of `from`, put in that of `to`.
fn reordered(facelets: &[&str], from: &str, to: &str) -> String {
    let faces: Vec<_> = facelets.chunks(facelets.len() / from.split(' ').count()).collect();
    let face = |name| faces[from.split(' ').position(|it| it == name).unwrap()].join(" ");
    to.split(' ').map(face).collect::<Vec<_>>().join(" ")
}

#[test]
fn faces_in_another_order_are_named() {
    let folder = Folder::new();
    let assert_named = |puzzle: &str, facelets: &str, order: &str| {
        let said = refusal(&folder, &format!("solve {puzzle} --facelets '{facelets}'"), 1);
        assert!(said.contains(&format!("seem to be in the order {order}\n")), "{facelets}: {said}");
        said
    };
    let after_u = "UUUUUUUUUFFFLLLLLLRRRFFFFFFBBBRRRRRRLLLBBBBBBDDDDDDDDD";
    assert!(assert_named("333", after_u, "U L F R B D").contains("the order U R F D L B,"));

    let scramble = "R U2 F' D L2 B R' U F2 D' B2 L U' R2 F";
    for (puzzle, order) in [("333", "U D L R F B"), ("333", "F B U D L R"), ("222", "U L F R B D")]
    {
        let applied = apply(puzzle, scramble);
        let letters = applied["facelets"].as_str().unwrap().split_inclusive(|_| true);
        let facelets = reordered(&letters.collect::<Vec<_>>(), "U R F D L B", order);
        assert_named(puzzle, &facelets, order);
        assert_named(puzzle, &western(&facelets), order);
    }

    let solved = apply("megaminx", "")["facelets"].as_str().unwrap().to_owned();
    let mut faces: Vec<_> = solved.split(' ').step_by(11).collect();
    let usual = faces.join(" ");
    faces.reverse();
    let applied = apply("megaminx", "R U2 F' BL D2 DR' L BR2 B DL'");
    let words: Vec<_> = applied["facelets"].as_str().unwrap().split(' ').collect();
    assert_named("megaminx", &reordered(&words, &usual, &faces.join(" ")), &faces.join(" "));
}

#[test]
fn text_that_reads_as_moves_is_moves() {
    let folder = Folder::new();
    folder.write("dino.puz", "solid cube\ncut vertex 1/sqrt(3)");
    folder.write("heli.puz", "solid cube\ncut edge 1/sqrt(2)");
    let corners = "UFR UFL UBR UBL DFR DFL DBR DBL ";
    for (puzzle, moves) in [
        ("redi", corners.to_owned()),
        ("redi", corners.repeat(2)),
        ("dino.puz", corners.to_owned()),
        ("dino.puz", "UFR UFR UFL UBR UBL".to_owned()),
        ("heli.puz", "UF FR UR DF FL DB BL UL DR BR UB DL ".repeat(2)),
        ("222", "U R F D L B ".repeat(4)),
        ("333", "U R F D L B ".repeat(8)),
        ("333", "U R F D L B ".repeat(9)),
        ("333", "RUF".repeat(10)),
    ] {
        // In square brackets, it can only be moves.
        let [bare, marked] = [moves.clone(), format!("[: {moves}]")]
            .map(|text| folder.run(&format!("draw {puzzle} '{text}'")));
        assert_eq!((bare.code, marked.code), (0, 0), "{puzzle} {moves}: {}", bare.stderr);
        assert!(bare.stdout == marked.stdout, "{puzzle} {moves}");
    }

    let scrambles = folder.run("scramble dino.puz -n 200 --seed 1").stdout;
    folder.write("list.txt", &scrambles);
    let answers = super::answers(&folder, "solve dino.puz --input list.txt");
    assert!(answers.iter().map(|it| it["input"].as_str().unwrap()).eq(scrambles.lines()));
}

#[test]
fn facelets_are_not_moves_though_they_read_so() {
    let spaced =
        |text: &str| text.replace(' ', "").split_inclusive(|_| true).collect::<Vec<_>>().join(" ");
    assert_eq!(solutions("333", &spaced(CUBE)), ["R'"]);
    // No letter follows itself.
    let chequered = "UDUDUDUDU RLRLRLRLR FBFBFBFBF DUDUDUDUD LRLRLRLRL BFBFBFBFB";
    let [solution] = solutions("333", &spaced(chequered)).try_into().unwrap();
    assert_eq!(apply("333", &format!("U2 D2 F2 B2 R2 L2 {solution}"))["solved"], true);
    let said = refusal(&Folder::new(), &format!("solve 333 '{}'", spaced(&CUBE[1..])), 1);
    assert!(said.contains("54 facelets, and this gives 53"), "{said}");
    let slipped = spaced(CUBE).replacen('D', "S", 1);
    let said = refusal(&Folder::new(), &format!("solve 333 '{slipped}'"), 1);
    assert!(said.contains("`S` is not a face"), "{said}");
}
