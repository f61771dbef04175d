//! What definitions and sequences mean, as `puzzlec apply` shows it.

use std::fs;

use puzzlec::Puzzle;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::common::Folder;

const DISCS: &str = "
puzzle \"Three discs\"
orbit discs twist 3 { a b c }
orbit beads { p[1..=5] }
alike p[1] p[2]                 # pieces that cannot be told apart
move A { discs (a b+1 c)  beads (p[1] p[2] p[3] p[4] p[5]) }
move B { discs (a)+1 (b)+2  beads (p[1] p[2]) }
";

const SUPERCUBE: &str = "
use \"333\"
orbit centers twist 4 { U D F B R L }
move U { corners (UFR ULF UBL URB)  edges (UF UL UB UR)  centers (U)+1 }
";

fn apply_in(folder: &Folder, puzzle: &str, sequence: &str) -> Value {
    let arguments = shlex::try_join(["apply", "--format", "json", puzzle, sequence]).unwrap();
    let run = folder.run(&arguments);
    assert_eq!(run.code, 0, "{arguments}\n{}", run.stderr);
    serde_json::from_str(&run.stdout).unwrap()
}

fn apply(shipped: &str, sequence: &str) -> Value {
    apply_in(&Folder::new(), shipped, sequence)
}

fn apply_to(definition: &str, sequence: &str) -> Value {
    let folder = Folder::new();
    folder.write("test.puz", definition);
    apply_in(&folder, "test.puz", sequence)
}

fn assert_same(a: &str, b: &str) {
    assert_eq!(apply("333", a)["cycles"], apply("333", b)["cycles"], "{a} and {b}");
}

#[test]
fn a_cycle_says_where_things_go_and_sequences_read_left_to_right() {
    let puzzle = "orbit p { a b c }\nmove A { p (a b) }\nmove B { p (b c) }";
    // A takes a to b, and B takes it on to c.
    assert_eq!(apply_to(puzzle, "A B")["cycles"], json!({"p": "(a c b)"}));
}

#[test]
fn a_suffix_is_the_twist_gained_on_the_way_back() {
    assert_eq!(apply_to(DISCS, "A")["cycles"]["discs"], "(a b+1 c)");
    assert_eq!(apply_to(DISCS, "B2")["cycles"], json!({"discs": "(a)+2 (b)+1"}));
    // a goes to b+1 and on to b; b goes to c+2; c+2 goes to a+2 and on to a.
    assert_eq!(apply_to(DISCS, "A B")["cycles"]["discs"], "(a b c+2)");
    let suffixed = format!("{DISCS}move C {{ discs (a b)+1 }}");
    assert_eq!(apply_to(&suffixed, "C2")["cycles"]["discs"], "(a)+1 (b)+1");
}

#[test]
fn twist_is_clockwise_however_a_corner_is_spelled() {
    for name in ["UFR", "URF"] {
        let puzzle = format!("solid cube\norbit c {{ {name} }}\nmove T {{ c (FUR)+1 }}");
        // The faces are read U, R, F. Clockwise takes the U sticker to R.
        assert_eq!(apply_to(&puzzle, "T")["facelets"], "FUR");
    }
}

#[test]
fn with_no_solid_twist_follows_the_spelling() {
    let puzzle = "orbit c { ABC DEF }\nmove T { c (ABC FED) }";
    assert_eq!(apply_to(puzzle, "T")["cycles"], json!({"c": "(ABC FDE)"}));
    assert_eq!(apply_to(puzzle, "T")["facelets"], Value::Null);
}

#[test]
fn facelets_are_in_the_usual_layout() {
    let facelets = |sequence| apply("333", sequence)["facelets"].clone();
    assert_eq!(facelets("R"), "UUFUUFUUFRRRRRRRRRFFDFFDFFDDDBDDBDDBLLLLLLLLLUBBUBBUBB");
    assert_eq!(facelets("y"), "UUUUUUUUUBBBBBBBBBRRRRRRRRRDDDDDDDDDFFFFFFFFFLLLLLLLLL");
    let superflip = "U R2 F B R B2 R U2 L B2 R U' D' R2 F R' L B2 U2 F2";
    assert_eq!(facelets(superflip), "UBULURUFURURFRBRDRFUFLFRFDFDFDLDRDBDLULBLFLDLBUBRBLBDB");
}

#[test]
fn printed_cycles_can_be_pasted_into_a_move() {
    let bare_cube = "solid cube
        orbit corners { UFR URB UBL ULF DRF DFL DLB DBR }
        orbit edges { UF UR UB UL DF DR DB DL FR FL BR BL }
        orbit centers twist 4 { U D F B R L }";
    for (source, sequence, pieces) in
        [(SUPERCUBE, "R U f' M2 D", bare_cube), (DISCS, "A B A2", DISCS)]
    {
        let cycles = apply_to(source, sequence)["cycles"].clone();
        let orbits = cycles.as_object().unwrap().iter();
        let body: String =
            orbits.map(|(orbit, text)| format!("{orbit} {}\n", text.as_str().unwrap())).collect();
        let pasted = format!("{pieces}\nmove Pasted {{ {body} }}");
        assert_eq!(apply_to(&pasted, "Pasted")["cycles"], cycles);
    }
}

#[test]
fn order_counts_only_what_shows() {
    assert_eq!(apply("333", "R y")["order"], 1260);
    assert_eq!(apply("333", "R U2 D' B D'")["order"], 1260);
    assert_eq!(apply_to(DISCS, "B")["order"], 3);
    assert_eq!(apply("333", "")["order"], 1);
}

#[test]
fn a_puzzle_is_solved_however_it_is_held() {
    assert_eq!(apply("333", "x y")["solved"], true);
    assert_eq!(apply("222", "R L'")["solved"], true);
    assert_eq!(apply("333-corners", "R L'")["solved"], false);
    assert_eq!(apply_to("use \"222\"\nframe fixed", "R L'")["solved"], false);
    assert_eq!(apply_to(DISCS, "B3")["solved"], true);
}

#[test]
fn rotations_slices_and_wide_turns_follow_their_faces() {
    for (rotation, face) in [("x", "R L'"), ("y", "U D'"), ("z", "F B'")] {
        assert_eq!(apply("222", rotation)["cycles"], apply("222", face)["cycles"]);
    }
    assert_eq!(apply("333", "M")["cycles"]["centers"], "(U F D B)");
    for (wide, same) in [("Uw", "D y"), ("Dw", "U y'"), ("Fw", "B z"), ("Bw", "F z'")] {
        assert_same(wide, same);
    }
    assert_same("Rw Lw2", "L x R2 x2");
    assert_same("Rv Dv2 Bv'", "x y2 z");
}

#[test]
fn wca_moves_turn_clockwise_about_their_corners() {
    let twisted = |puzzle, name: &str, corner: &str| {
        let cycles = apply(puzzle, name)["cycles"]["corners"].as_str().unwrap().to_owned();
        assert!(cycles.contains(&format!("({corner})+1")), "{puzzle} {name}: {cycles}");
    };
    for (name, corner) in [("U", "UBL"), ("L", "DFL"), ("R", "DBR"), ("B", "DLB")] {
        twisted("skewb", name, corner);
    }
    for (name, corner) in [("U", "FLR"), ("L", "FDL"), ("R", "FRD"), ("B", "DRL")] {
        twisted("pyraminx", name, corner);
    }
}

#[test]
fn a_mirror_reverses_a_turn() {
    let cube = "use \"333\"\nmove Image = [m: R U F']";
    assert_eq!(apply_to(cube, "Image")["cycles"], apply("333", "L' U' F")["cycles"]);
    let discs =
        "orbit d twist 3 { a b c }\nmirror m { d (a b) }\nmove A { d (c)+1 }\nmove B = [m: A]";
    assert_eq!(apply_to(discs, "B")["cycles"], json!({"d": "(c)+2"}));
}

#[test]
fn locators_move_with_the_faces() {
    let wings = "solid cube
        orbit wings { UFr UFl URf URb UBr UBl ULf ULb }
        orbit centers { Ufr Ufl Ubr Ubl }
        rotation y = faces (F L B R)
        mirror m = faces (L R)
        move U = y";
    let cycles =
        json!({"wings": "(UFr ULf UBl URb) (UFl ULb UBr URf)", "centers": "(Ufr Ufl Ubl Ubr)"});
    assert_eq!(apply_to(wings, "U")["cycles"], cycles);
}

#[test]
fn twist_1_hides_twist() {
    let puzzle = "use \"222\"\norbit corners twist 1 { UFR URB UBL ULF DRF DFL DLB DBR }";
    assert_eq!(apply_to(puzzle, "R U")["order"], 5);
    assert_eq!(apply_to(puzzle, "R U")["facelets"], Value::Null);
}

#[test]
fn every_solid_can_be_turned() {
    let solids = [
        ("tetrahedron", "F L R D", "(F L) (R D)", 2),
        ("cube", "U R F D L B", "(U R F) (D L B)", 3),
        ("octahedron", "U R F L D BL B BR", "(U R F L) (B BR D BL)", 4),
        ("dodecahedron", "U F R BR BL L FR DR B DL FL D", "(F L BL BR R) (FR FL DL B DR)", 5),
        (
            "icosahedron",
            "A B C D E F G H I J K L M N O P Q R S U",
            "(U G J M Q) (F E S K P) (R I B O L) (C H D N A)",
            5,
        ),
    ];
    for (solid, faces, cycles, order) in solids {
        let puzzle = format!(
            "solid {solid}\norbit c {{ {faces} }}\nrotation v = faces {cycles}\nmove V = v"
        );
        assert_eq!(apply_to(&puzzle, "V")["order"], order, "{solid}");
    }
}

#[test]
fn a_move_may_map_to_a_move_and_a_rotation() {
    let three_faces = "solid cube
        orbit corners { UFR URB UBL ULF DRF DFL DLB DBR }
        rotation x = faces (F U B D)
        rotation y = faces (F L B R)
        move U { corners (UFR ULF UBL URB) }
        move F = [x: U]
        move R = [y: F]";
    assert_eq!(apply_to(three_faces, "R")["cycles"], apply("222", "R")["cycles"]);
}

#[test]
fn pasted_sequences_mean_what_their_writers_meant() {
    for (pasted, plain) in [
        ("R2U'F", "R2 U' F"),
        ("R’ U‘ F′ D´ B`", "R' U' F' D' B'"),
        ("R'3 U3'", "R U"),
        ("X Y2 Z' RW", "x y2 z' r"),
        ("(R U)*2 (F D) * 2", "R U R U F D F D"),
        ("(R U)x2", "R U R U"),
        ("(R U) . x2", "R U x x"),
        ("(R U)' (F D)2'", "U' R' D' F' D' F'"),
        ("[R, U]2", "R U R' U' R U R' U'"),
        ("[F: R, U]", "F R U R' U' F'"),
        ("[[R: U], D]'", "D R U R' D' R U' R'"),
        ("R\u{A0}U\t. F // the rest is a comment: D\r\nB", "R U F B"),
        ("BR", "B R"),
    ] {
        assert_same(pasted, plain);
    }
}

#[test]
fn a_declared_name_always_wins() {
    let cube = "use \"333\"\nmove BR = U\nmove 2R = M'\nmove R2 = D\nmove X = F";
    assert_eq!(apply_to(cube, "BR 2R2 R2 X")["cycles"], apply("333", "U M2 D F")["cycles"]);
}

#[test]
fn a_wide_turn_has_both_names_whichever_is_declared() {
    let cube = "use \"222\"\nmove Rw = R L'\nmove T = r";
    assert_eq!(apply_to(cube, "T")["cycles"], apply("222", "x")["cycles"]);
    let by_rotation = "use \"333\"\nmove r = L x";
    assert_eq!(apply_to(by_rotation, "Rw")["cycles"], apply("333", "r")["cycles"]);
}

#[test]
fn huge_repeats_are_taken_by_powers() {
    let applied = apply("333", "(R U)1000000000");
    // 1,000,000,000 leaves 55 when divided by 105.
    assert_eq!(applied["cycles"], apply("333", "(R U)55")["cycles"]);
    assert_eq!(applied["lengths"]["atm"], 2_000_000_000u64);
    assert_eq!(applied["simplified"], Value::Null);
    assert_eq!(apply("333", "((R L)999999999999)999999999999")["simplified"], "R L");
}

#[test]
fn the_inverse_keeps_its_brackets() {
    let sequence = "R2 U' (F D)3 [R, U]2 [F: R U] (L B)'";
    let inverse = apply("333", sequence)["inverse"].as_str().unwrap().to_owned();
    assert_eq!(inverse, "(L B) [F: U' R'] [U, R]2 (D' F')3 U R2");
    assert_same(&format!("{sequence} {inverse}"), "");
}

#[test]
fn simplifying_uses_the_true_order_and_passes_commuting_moves() {
    let simplified = |sequence| apply("333", sequence)["simplified"].clone();
    assert_eq!(simplified("U D U R L R' L' D2"), "U2 D'");
    assert_eq!(simplified("R U R'"), "R U R'");
    assert_eq!(apply_to(DISCS, "A8 A6 B B B")["simplified"], "A' B3");
}

#[test]
fn a_move_costs_the_cheapest_turns_that_do_it() {
    for (sequence, [htm, qtm, stm, atm]) in [
        ("x", [0, 0, 0, 0]),
        ("r", [1, 1, 1, 1]),
        ("M", [2, 2, 1, 1]),
        ("M2", [2, 4, 1, 1]),
        ("U D'", [2, 2, 2, 1]),
        ("R L2 U D F", [5, 6, 5, 3]),
        ("R y F", [2, 2, 2, 1]),
        ("(R U L)3", [9, 9, 9, 7]),
    ] {
        let lengths = json!({"htm": htm, "qtm": qtm, "stm": stm, "atm": atm});
        assert_eq!(apply("333", sequence)["lengths"], lengths, "{sequence}");
    }
}

#[test]
fn lengths_follow_one_way_free_and_partial_metrics() {
    let cube = "use \"333\"
        metric hand = costs { U 1  R 0.5  R2 1.5 }
        metric twist = powers <R> free <U>
        metric grip = steps <R y>";
    let length = |sequence, metric| apply_to(cube, sequence)["lengths"][metric].clone();
    assert_eq!(length("U'", "hand"), 3);
    assert_eq!(length("(U R)'", "hand"), 4.5);
    assert_eq!(length("R2", "hand"), 1);
    assert_eq!(length("F", "hand"), Value::Null);
    assert_eq!(length("U R2 U' R", "twist"), 2);
    assert_eq!(length("R y2", "grip"), 3);
}

#[test]
fn declarations_come_in_any_order_and_keywords_are_not_reserved() {
    let puzzle = "metric metric = steps <free>
        move free = move'
        move move { orbit (use twist faces) }
        orbit orbit { use twist faces }";
    assert_eq!(apply_to(puzzle, "free")["cycles"], json!({"orbit": "(use faces twist)"}));
    assert_eq!(apply_to(puzzle, "free")["puzzle"], "test");
}

#[test]
fn an_orbit_can_qualify_a_name() {
    let tips = "orbit corners { ABC }\norbit tips { ABC }\nmove u { (tips.ABC)-1 }";
    assert_eq!(apply_to(tips, "u")["cycles"], json!({"tips": "(ABC)+2"}));
}

#[test]
fn indices_may_have_several_dimensions() {
    let grid = "orbit t { t[0..2, 0..3] }\nmove A { t (t[1,0..3]) }";
    assert_eq!(apply_to(grid, "A")["cycles"], json!({"t": "(t[1, 0] t[1, 1] t[1, 2])"}));
}

#[test]
fn replacing_a_name_changes_what_was_derived_from_it() {
    let halves = "use \"222\"\nmove U { corners (UFR UBL) (ULF URB) }";
    assert_eq!(apply_to(halves, "R")["cycles"], apply("222", "R2")["cycles"]);
}

#[test]
fn a_name_for_pieces_can_be_replaced_by_a_plain_one() {
    let folder = Folder::new();
    folder.write("base.puz", "orbit p { gap t[0..2] }\nlet blank = t[0]\nmove A { (blank t[1]) }");
    folder.write("test.puz", "use \"base\"\nlet blank = gap");
    let cycles = apply_in(&folder, "test.puz", "A")["cycles"].to_string();
    assert!(cycles.contains("(gap t[1])"), "{cycles}");
}

#[test]
fn square_roots_are_exact_where_they_can_be() {
    let beads =
        "orbit p { p[0..sqrt(9/4) * 2] q[0..floor(sqrt(8))] }\nmove A { (p[0..3] q[0..2]) }";
    assert_eq!(apply_to(beads, "A")["order"].to_string().trim_matches('"'), "5");
}

#[test]
fn use_prefers_a_file_beside_and_reads_each_file_once() {
    let folder = Folder::new();
    folder.write("333.puz", "orbit p { a b c }\nmove A { p (a b) }");
    folder.write("left.puz", "use \"333\"\nmove A { p (a c) }");
    folder.write("right.puz", "use \"333.puz\"\nmove B = A");
    folder.write("both.puz", "use \"left\"\nuse \"right\"");
    assert_eq!(apply_in(&folder, "both.puz", "B")["cycles"], json!({"p": "(a c)"}));
    folder.write("222.puz", "use \"222\"\nmove T = R U");
    assert_eq!(apply_in(&folder, "222.puz", "T")["order"], 15);
}

#[test]
fn shipped_definitions_answer_to_their_paths() {
    for name in ["skewb", "skewb.puz", "puzzles/skewb.puz"] {
        assert_eq!(apply(name, "R")["puzzle"], "Skewb");
    }
}

#[test]
fn files_load_as_people_save_them() {
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        format!("\u{FEFF}{DISCS}").encode_utf16().flat_map(order).collect::<Vec<u8>>()
    };
    let variants: [Vec<u8>; 10] = [
        format!("\u{FEFF}{DISCS}").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        [b"# caf\xE9\n", DISCS.as_bytes()].concat(),
        DISCS.replace('\n', "\r\n").into(),
        DISCS.replace('\n', "\r").into(),
        DISCS.replace("a b", "a\t\u{A0}b").trim_end().into(),
        DISCS.replace("\"Three discs\"", "“Three discs”").into(),
        DISCS.replace("a b c", "a, b, c,").replace("] p", "], p").into(),
        DISCS.replace("move", "Move").replace("orbit", "ORBIT").into(),
    ];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("saved.puz");
    let clean = apply_to(DISCS, "A B");
    for (number, bytes) in variants.iter().enumerate() {
        fs::write(&path, bytes).unwrap();
        assert_eq!(apply(path.to_str().unwrap(), "A B"), clean, "variant {number}");
    }
}

#[test]
fn names_need_not_be_ascii() {
    let puzzle = "orbit Würfel { 一 二 三 }\nmove Ü { Würfel (一 二 三) }\nmove Ж = Ü’";
    assert_eq!(apply_to(puzzle, "ЖЖ")["cycles"], json!({"Würfel": "(一 二 三)"}));
}

#[test]
fn a_long_chain_of_definitions_needs_no_deep_stack() {
    let chain: String = (0..9000).map(|i| format!("move A{i} = A{}'\n", i + 1)).collect();
    let puzzle = format!("orbit p {{ a b c }}\n{chain}move A9000 {{ p (a b c) }}");
    assert!(Puzzle::parse("chain", &puzzle).is_ok());
    let nested = format!("{DISCS}move C = {}A{}", "[B, ".repeat(64), "]".repeat(64));
    assert!(Puzzle::parse("nested", &nested).is_ok());
}

#[test]
fn a_damaged_definition_compiles_or_says_why() {
    let scraps = [
        "", "(", ")", "[", "]", "{", "}", "<", "\n", " ", "'", "’", "0", "2", "-1", "+1", "..",
        "=", "U", "f", "m", "x", "é", "\"", "#", "move ", "faces ", "twist 4 ", "/0", ".",
    ];
    let costs =
        "use \"222\"\nalike faces U D\nmetric c = costs { U 1/3 R' 1.5 } free <F>\nframe UFR";
    let originals = [include_str!("../../puzzles/333.puz"), DISCS, SUPERCUBE, costs];
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    let mut refused = 0;
    for _ in 0..3000 {
        let mut text: Vec<char> = originals.choose(&mut rng).unwrap().chars().collect();
        for _ in 0..rng.random_range(1..4) {
            let start = rng.random_range(0..text.len());
            let end = text.len().min(start + rng.random_range(0..4));
            text.splice(start..end, scraps.choose(&mut rng).unwrap().chars());
        }
        let text = String::from_iter(text);
        if let Err(error) = Puzzle::parse("damaged", &text) {
            assert!(!error.to_string().is_empty(), "{text}");
            refused += 1;
        }
    }
    assert!(refused > 1000, "only {refused} were refused");
}

#[test]
fn goals_and_studies_may_be_laid_out_freely() {
    let text = "use \"333\"
        GOAL wide = !(Solved(DF, DR)    # a comment
                      | after([R, U] x))
                  & COUNT (stickers(D F) showing U, D) ≥ 3 &
                    oriented
                  under <x2, m> anywhere <y>
        goal from = wide
        study moves
        {
          from from, goal from; cases corners edges.UF frame centers slow
          moves <U, R> metric QTM
        }
        method steps = count(stickers(D) showing D) > 4 -> <U R> | from -> solved";
    assert_eq!(Puzzle::parse("test.puz", text).err().map(|error| error.to_string()), None);
}

#[test]
fn long_chains_in_goals_need_no_deep_stack() {
    let compile = |goals: String| {
        let puzzle = Puzzle::parse("test.puz", &format!("use \"222\"\n{goals}"));
        puzzle.err().map(|error| error.to_string())
    };
    let names = (0..20_000).map(|n| format!("goal g{n} = g{}\n", n + 1)).collect::<String>();
    assert_eq!(compile(names + "goal g20000 = solved"), None);
    assert_eq!(compile(format!("goal g = {}solved", "!".repeat(100_000))), None);
    assert_eq!(compile(format!("goal g = {}solved", "solved | ".repeat(50_000))), None);
    assert_eq!(compile(format!("goal g = {}solved{}", "(".repeat(64), ")".repeat(64))), None);
    let turned = compile(format!("goal g = solved{}", " under <x4>".repeat(50_000)));
    assert_eq!(turned.as_deref(), Some("this goal is nested too deeply"));
}
