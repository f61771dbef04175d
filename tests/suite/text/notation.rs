//! Notation that a definition declares.

use itertools::Itertools;
use serde_json::{Value, json};

use super::{apply, ask, refusal, solutions};
use crate::common::Folder;

fn assert_same(puzzle: &str, a: &str, b: &str) {
    let [a, b] = [a, b].map(|text| (text, apply(puzzle, text)));
    assert_eq!([&a.1["cycles"], &a.1["lengths"]], [&b.1["cycles"], &b.1["lengths"]], "{}", a.0);
}

#[test]
fn square_1_is_read_however_it_is_spaced() {
    for text in [
        "(1,0) / (-3,3) / (0,-3) /",
        "(1, 0)/(-3, 3)/(0, -3)/",
        "( 1 , 0 ) / (−3,+3) / (0,–3) / (0,0)",
        "1,0/-3,3/0,-3/",
        "1. 1,0 / -3,3 / 0,-3 / // cube shape",
        "(1,0) / # first\n(-3,3) / D3' S",
    ] {
        assert_same("square1", text, "U S U3' D3 S D3' S");
    }
    assert_eq!(solutions("square1 --metric ftm", "1,0 /\n2, 1,0/ // two"), ["/ (-1,0)"; 2]);
}

#[test]
fn two_slashes_are_slices_unless_words_follow() {
    for (text, moves) in [
        ("(1,0) // (3,0) /", "U S S U3 S"),
        ("1,0//3,0", "U S S U3"),
        ("(1,0) //", "U S S"),
        ("(1,0) // then U\n/", "U S"),
        ("(1,0) // (nearly) 3,0", "U"),
        ("(1,0)/// done", "U S"),
    ] {
        assert_same("square1", text, moves);
    }
}

#[test]
fn square_1_is_written_as_it_is_read() {
    let applied = apply("square1", "U S D9 U3 S (S U6)2");
    assert_eq!(applied["inverse"], "((6,0) /)2 / (-3,3) / (-1,0)");
    assert_eq!(applied["simplified"], "(1,0) / (-3,-3) / (6,0)");
}

/// The hours of Clock's dials, by rows on the front and then on the back, from a plain model: pins
/// that are up on a side turn the dials round them, and a corner's other face goes backwards.
fn hours(turns: &[(usize, [bool; 4], i32)]) -> Value {
    let mut dials = [[0; 9]; 2];
    for &(side, pins, amount) in turns {
        for (row, column) in (0..3).cartesian_product(0..3) {
            let touches = |pin: usize| {
                (pin / 2..pin / 2 + 2).contains(&row) && (pin % 2..pin % 2 + 2).contains(&column)
            };
            if (0..4).any(|pin| pins[pin] && touches(pin)) {
                dials[side][3 * row + column] += amount;
                if row != 1 && column != 1 {
                    dials[1 - side][3 * row + 2 - column] -= amount;
                }
            }
        }
    }
    let names = ["nw", "n", "ne", "w", "c", "e", "sw", "s", "se"];
    let named =
        [("", 0), ("back_", 1)].into_iter().cartesian_product(0..9).map(|((prefix, side), at)| {
            format!("({prefix}{})+{}", names[at], dials[side][at].rem_euclid(12))
        });
    named.filter(|dial| !dial.ends_with("+0")).sorted().collect()
}

fn dials_after(sequence: &str) -> Value {
    let applied = apply("clock", sequence);
    applied["cycles"]["dials"].as_str().unwrap().split(' ').sorted().collect()
}

#[test]
fn a_clock_scramble_turns_the_dials_round_its_pins() {
    // The pins are UL, UR, DL and DR, as seen from the side that is turned.
    let pins = |up: &str| [0, 1, 2, 3].map(|pin| up.as_bytes()[pin] == b'U');
    let front = [("DUDD", 3), ("DDDU", -2), ("DDUD", 1), ("UDDD", 6), ("UUDD", -1), ("DUDU", 2)];
    let back = [("DDUU", 3), ("UDUD", -4), ("UUUU", 5)];
    let turns = [(0, &front[..]), (1, &back)]
        .into_iter()
        .flat_map(|(side, turns)| turns.iter().map(move |&(up, amount)| (side, pins(up), amount)));
    let expected = hours(&turns.collect_vec());
    let scramble = "UR3+ DR2- DL1+ UL6+ U1- R2+ L0+ y2 D3+ L4- ALL5+ y2";
    for text in [scramble, &scramble.replace(' ', ""), &format!("{scramble} UR DL UL")] {
        assert_eq!(dials_after(text), expected, "{text}");
    }
    assert_eq!(apply("clock", "UR3+ y2 ALL6- U2-")["inverse"], "U2+ ALL6+ y2 UR3-");

    // Each of the 30 moves, in the notation where pins are a mode.
    for (amount, setting) in (0..4).map(|_| ["U", "D"]).multi_cartesian_product().enumerate() {
        let (setting, amount) = (setting.concat(), amount as i32 % 5 + 1);
        let up = pins(&setting);
        let (mut text, mut turns) = (setting, Vec::new());
        if up.contains(&true) {
            text += &format!(" u{amount}");
            turns.push((0, up, amount));
        }
        if up.contains(&false) {
            text += " d7'";
            turns.push((1, [1, 0, 3, 2].map(|pin| !up[pin]), 7));
        }
        assert_eq!(dials_after(&text), hours(&turns), "{text}");
    }
}

#[test]
fn clocks_antipode_costs_12() {
    let witness = "DDUU u d6 DUDU u5' d4 UDUD u2' d5 UUDD u d6 UDDU u d UUDU u2 DUUU u2";
    assert_eq!(apply("clock", witness)["lengths"], json!({"htm": 12}));
    assert!(refusal(&Folder::new(), "apply clock 'UUUU u d'", 1).contains("no `d` after `UUUU`"));
    assert!(refusal(&Folder::new(), "apply clock u3", 1).contains("`u` needs a mode"));
}

#[test]
fn clocks_solutions_and_scrambles_are_in_its_notation() {
    assert_eq!(solutions("clock", "UR3+\n1. y2 U2- y2 UR"), ["UR3-", "y2 U2+ y2"]);
    let drawn = ask(&Folder::new(), "scramble clock --moves UR,BALL --seed 1 --count 4");
    for turn in drawn["scrambles"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|it| it.as_str().unwrap().split_whitespace())
        .filter(|&turn| turn != "y2")
    {
        let name = turn
            .strip_suffix(['+', '-'])
            .and_then(|it| it.strip_suffix(['1', '2', '3', '4', '5', '6']));
        assert!(matches!(name, Some("UR" | "ALL")), "{turn}");
    }
}

#[test]
fn a_megaminx_scramble_holds_one_layer_still() {
    // `Lv` and `Uv` are whole turns as L and U turn, and the shipped rotations make them.
    let cycles = |text| apply("megaminx", text)["cycles"].take();
    assert_eq!(cycles("R++ D-- U'"), cycles("[z: y2'] L2 y2 U2' U'"));
    assert_eq!(cycles("R--D++"), cycles("[z: y2] L2' y2' U2"));
    assert_eq!(apply("megaminx", "R++ D-- U'")["inverse"], "U D++ R--");
}

#[test]
fn a_file_may_replace_the_notation_that_it_uses() {
    let folder = Folder::new();
    folder.write("a.puz", "use \"megaminx\"\nnotation \"R++\" = R2\nnotation \"sexy\" = R U R' U'");
    let applied = ask(&folder, "apply a.puz \"R++ U R U' R' sexy\"");
    assert_eq!(applied["inverse"], "U R U' R' sexy R2'");
}

#[test]
fn mistakes_in_notation_are_shown() {
    let lines = [
        "\"R+\" = Q",
        "\"(\" = R",
        "\"<a><b>\" = R<a> U<b>",
        "\"R<a>+\" = R<b>",
        "\"R<a>+\" = R",
        "\"<move>+\" = R",
        "\"R<a>+\" = R2<a>",
        "\"R+\" \"R+\" = R",
        "\"A\" { a = R2  a = U }",
        "\"R+\" R",
    ];
    let folder = Folder::new();
    let said = lines.map(|line| {
        folder.write("a.puz", &format!("use \"222\"\nnotation {line}\n"));
        refusal(&folder, "check a.puz", 1)
    });
    let pasted = ["square1 '(1,x) /'", "square1 '(1,0)2'"];
    let pasted = pasted.map(|args| refusal(&folder, &format!("apply {args}"), 1));
    insta::assert_snapshot!(said.concat() + &pasted.concat());
}

#[test]
fn moves_on_the_inverse_are_premoves() {
    let applied = ask(&Folder::new(), "apply 333 --niss \"(U) R (F D2) (L B)' (L B)2\"");
    assert_eq!(applied["cycles"], apply("333", "D2 F' U' R B' L' L B L B")["cycles"]);
    assert_eq!(applied["inverse"], "(B' L')2 L B R' U F D2");
}
