//! Sequences as timers, sheets and other tools write them.

use serde_json::{Value, json};

use super::{answers, apply, ask, refusal, solutions};
use crate::common::Folder;

fn cycles(puzzle: &str, sequence: &str) -> Value {
    apply(puzzle, sequence)["cycles"].take()
}

fn assert_reads(puzzle: &str, pairs: &[(&str, &str)]) {
    for (text, moves) in pairs {
        assert_eq!(cycles(puzzle, text), cycles(puzzle, moves), "{puzzle}: {text}");
    }
}

fn refused(puzzle: &str, text: &str) -> String {
    refusal(&Folder::new(), &shlex::try_join(["apply", puzzle, text]).unwrap(), 1)
}

#[test]
fn small_m_e_and_s_are_the_inner_layers_and_a_mirror_is_no_move() {
    assert_reads("333", &[("R m2 R' e s'", "R M2 R' E S'"), ("2R 2U 2F", "M' E' S")]);
    assert_reads("444", &[("m e s", "2L 2R' 2D 2U' 2F 2B'")]);
    assert_reads("555", &[("m' U2 m U2", "2-4Rw U2 2-4Lw U2"), ("e s", "2-4Dw 2-4Fw")]);
    assert_reads("cubes/cuboid", &[("e", "E")]);
    assert!(refused("444", "M").contains("there is no middle layer"));
    for puzzle in ["222", "skewb", "megaminx", "fto"] {
        assert!(refused(puzzle, "m R m").contains("`m` is a mirror, and no move"), "{puzzle}");
    }
    let after = |moves: &str| {
        let args = format!("solve 333 '' --goal 'after({moves})' --metric stm --optimal");
        ask(&Folder::new(), &args)["solution"].take()
    };
    assert_eq!(after("m2 U"), after("M2 U"));
}

#[test]
fn a_definition_keeps_its_meaning_whatever_notation_it_inherits() {
    let folder = Folder::new();
    let cube = "use \"333\"\nmove Left = [m: R]\nmove e = R U\nmove Thrice = (R U) x3";
    folder.write("cube.puz", &format!("{cube}\nexpect order([m: R] L) 1"));
    folder.write("minx.puz", "use \"minxes/kilominx\"\nmove Far = x2\nexpect order(x2) 5");
    folder.write("own.puz", "use \"megaminx\"\nrotation x = [y: z]");
    folder.write("clock.puz", "use \"clock\"\nmove Back = BUL");
    folder.write("pyra.puz", "use \"pyraminx\"\nexpect positions 933120");
    assert_eq!(folder.run("test cube.puz minx.puz pyra.puz").code, 0);
    let effect = |args: &str| ask(&folder, &format!("apply {args}"))["cycles"].take();
    assert_eq!(effect("cube.puz 'Left e Thrice'"), cycles("333", "L' R U R U x'"));
    assert_eq!(effect("own.puz x2"), cycles("megaminx", "Rv2"));
    assert_eq!(effect("clock.puz Back"), cycles("clock", "y2 UL1+ y2"));
}

#[test]
fn another_tools_name_for_one_move_is_never_split() {
    for (puzzle, text) in [
        ("megaminx", "DBR"),
        ("megaminx", "R DBL2' U"),
        ("megaminx", "R2DFR'U"),
        ("kilominx", "UR"),
        ("gigaminx", "DBRw"),
        ("skewb", "DBR"),
        ("skewb", "DL'"),
        ("redi", "DR"),
        ("fto", "DL"),
        ("444", "Rr"),
        ("333", "Rs2"),
    ] {
        assert!(refused(puzzle, text).contains("other notations have this for one move"), "{text}");
    }
    assert_reads("megaminx", &[("RUR'U'", "R U R' U'"), ("RU", "R U")]);
    assert_reads("333", &[("UL DBR rU", "U L D B R r U")]);
    // `UL` turns the half about the corner ULF, so it twists that corner and moves the three beside it.
    let corners = cycles("skewb", "UL")["corners"].as_str().unwrap().to_owned();
    assert!(corners.contains("(ULF)+1"), "{corners}");
    assert_eq!(apply("skewb", "UL F' D UR")["inverse"], "UR' D' F UL'");
    assert_eq!(apply("skewb", "UL F' D UR")["lengths"], json!({"htm": 4}));
}

#[test]
fn a_count_after_a_bracket_is_no_rotation() {
    let thrice = "(R U R' U')3";
    for count in [" x3", " X3", "X3", " x 3", "3x", " 3x", "x3", " ×3"] {
        assert_reads("333", &[(&format!("(R U R' U'){count}"), thrice)]);
    }
    assert_reads(
        "333",
        &[("[R, U] x3 F", "[R, U]3 F"), ("(R U) x2'", "R U x2"), ("(R U) x", "R U x")],
    );
    assert_reads("333", &[("(R U) . x2", "R U x2"), ("(R U)2 x2", "R U R U x2")]);
    assert_reads("pyraminx", &[("(R U) x2", "R U R U")]);
    for puzzle in ["333", "kilominx"] {
        let said = refused(puzzle, "(R U) x2");
        assert!(said.contains("2 times the bracket, or the turn `x2`"), "{said}");
    }
    assert_eq!(apply("333", "x2 [R, U]")["inverse"], "[U, R] . x2");
}

#[test]
fn every_minx_has_the_flip_and_the_scrambling_moves() {
    let folder = Folder::new();
    folder.write("own.puz", "solid dodecahedron\ncut face 0.6");
    for puzzle in ["megaminx", "kilominx", "crystal", "master-kilominx", "gigaminx", "own.puz"] {
        let apply = |text: &str| ask(&folder, &format!("apply {puzzle} \"{text}\""));
        assert_eq!(apply("x2")["order"], 2, "{puzzle}");
        assert_eq!(apply("[x2: U F]")["cycles"], apply("D B")["cycles"], "{puzzle}");
        assert_eq!(apply("R++ D--")["cycles"], apply("L2 Lv2' U2' Uv2")["cycles"], "{puzzle}");
        assert_eq!(apply("R++ D-- x2 U")["inverse"], "U' x2' D++ R--", "{puzzle}");
    }
}

#[test]
fn small_letters_on_the_master_pyraminx_are_never_dropped() {
    let master = "pyraminxes/master";
    assert_reads(master, &[("U B l u B' u' b", "U B Lw Uw B' Uw' Bw")]);
    assert_eq!(solutions(master, "U l"), ["l' U'"]);
    assert_eq!(solutions(master, "U Lw"), ["Lw' U'"]);
    // After `Lw`, a small letter is a tip.
    assert_eq!(apply(master, "Lw Lw' u")["cycles"], json!({"tips": "(FRL)+1"}));
    assert!(refused("master_tetraminx", "Lw u").contains("`u` has two meanings"));
}

#[test]
fn a_pyraminx_scramble_is_solved_with_its_tips() {
    let list = "R U\nR U' L B' l' r\nu";
    let found = solutions("pyraminx", list);
    for (scramble, solution) in list.lines().zip(&found) {
        assert_eq!(solution.split(' ').count(), scramble.split(' ').count(), "{solution}");
        assert_eq!(apply("pyraminxes/tips", &format!("{scramble} {solution}"))["solved"], true);
    }
    assert_eq!(solutions("pyraminx --moves R,u", "R u2 R"), ["R u"]);
    let applied = apply("pyraminx", "R l");
    assert_eq!(applied["inverse"], "l' R'");
    let folder = Folder::new();
    let facelets = applied["facelets"].as_str().unwrap();
    assert_eq!(answers(&folder, &format!("solve pyraminx {facelets}"))[0]["length"], 2);
    assert_eq!(
        folder.run("draw pyraminx 'R l'").stdout,
        folder.run("draw pyraminxes/tips 'R l'").stdout
    );
    assert_eq!(apply("pyraminx", "R")["puzzle"], "Pyraminx");
}

#[test]
fn redi_scrambles_and_answers_have_the_short_names() {
    assert_reads("redi", &[("L UL' F' UR' D' U B R", "DFL UFL' UFR' UBR' DFR' UBL DBL DBR")]);
    assert_eq!(solutions("redi", "UFL F"), ["F' UL'"]);
    assert_eq!(solutions("redi --moves F,UL", "UFL F"), ["F' UL'"]);
    assert_eq!(refused("redi", "Q F Q U Q").matches("no move named").count(), 1);
}

#[test]
fn clocks_back_is_turned_after_y2_and_named_as_from_the_front() {
    assert_eq!(solutions("clock", "y2 UL1+ y2"), ["y2 UL1- y2"]);
    let official = ["UR", "DR", "DL", "UL", "U", "R", "D", "L", "ALL", "y2"];
    let drawn = ask(&Folder::new(), "scramble clock --seed 1");
    for turn in drawn["scrambles"][0].as_str().unwrap().split(' ') {
        let pins = turn.strip_suffix(['+', '-']).map_or(turn, |it| &it[..it.len() - 1]);
        assert!(official.contains(&pins), "{turn}");
    }
    assert_reads("clock", &[("BUR1+", "y2 UL1- y2"), ("BR2- B3+", "y2 L2+ ALL3- y2")]);
    assert_eq!(apply("clock", "BU1+ R2+ BDL3+ D4+")["simplified"], "R2+ D4+ y2 U1- DR3- y2");
}

#[test]
fn blindfold_sheets_have_slashes_and_no_outer_brackets() {
    assert_reads(
        "333",
        &[
            ("[D/R U R']", "D R U R' D2 R U' R' D"),
            ("[F: U'/M]", "F U' M U2 M' U' F'"),
            ("R U: [R' D R, U2]", "[R U: [R' D R, U2]]"),
            ("R U: R' D R, U2", "[R U: [R' D R, U2]]"),
            ("RU:[R'DR,U2]", "[R U: [R' D R, U2]]"),
            ("R' D R, U2", "[R' D R, U2]"),
            ("x: U: D/R U R'", "[x U: [D/R U R']]"),
        ],
    );
    assert_eq!(apply("333", "[D/R U R']")["lengths"]["htm"], 9);
    for text in ["F2L: R U R'", "R, U", "R U / F D", "R U,", "R, U, F", "[(R)/U]"] {
        refused("333", text);
    }
}

#[test]
fn a_timers_marks_are_no_moves() {
    assert_reads(
        "333",
        &[
            ("y'/*0*/ R/*120*/ U/*245*/", "y' R U"),
            ("R /* U\n # F */ D // B", "R D"),
            ("R@0 U'@90 F2@1200", "R U' F2"),
            ("R @1.25s U", "R U"),
        ],
    );
    assert_reads("square1", &[("(1,0)/*5*/ //*9*/ (3,0)", "(1,0) / (3,0)")]);
    assert_eq!(solutions("333", "R@0 U@90\nR @0 U @90\nR/*0*/ U/*90*/"), ["U' R'"; 3]);
    refused("333", "R /* U");
}

#[test]
fn mistakes_in_names_are_refused() {
    let folder = Folder::new();
    for (line, message) in [
        ("notation { A = R  A = U }", "declared twice"),
        ("notation read { U = R }", "no way to write the move `U`"),
        ("notation { A = [m: R] }", "cannot stand for a mirror"),
        ("notation { A = (R U)100 }", "too long"),
        ("fallback \"nothing\"", "no file or shipped definition"),
    ] {
        folder.write("a.puz", &format!("use \"222\"\n{line}\n"));
        assert!(refusal(&folder, "check a.puz", 1).contains(message), "{line}");
    }
}
