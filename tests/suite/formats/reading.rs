//! Definitions: what each command of a file means, files as people save them, mistakes and limits.

use std::fs;

use itertools::Itertools;

use super::{DISCS, DISCS_JSON, folder};

/// Four beads on a ring that turns, and a swap of the first two.
const RING: &str = "Set P 4 1\nSolved\nEnd\nMove R\nP\n2 3 4 1\nEnd\nMove S\nP\n2 1 3 4\nEnd\n";

#[test]
fn twists_go_by_source_in_a_move_and_by_destination_elsewhere() {
    let new_style =
        DISCS.replace("Move A\nDISC\n2 3 1\n1 0 0", "MoveTransformation A\nDISC\n1 2 0\n0 0 1");
    let folder = folder(&[("a.def", DISCS), ("b.tws", &new_style), ("c.json", DISCS_JSON)]);
    for (file, cycles) in [
        ("a.def", "(DISC[1] DISC[3]+1 DISC[2]+1)+1"),
        ("b.tws", "(DISC[1] DISC[3]+1 DISC[2]+1)+1"),
        ("c.json", "(DISC[0] DISC[2]+1 DISC[1]+1)+1"),
    ] {
        assert!(folder.output(&format!("apply {file} A")).contains(cycles), "{file}");
    }
}

#[test]
fn a_twist_is_read_modulo_the_orientations() {
    let solved = r#""orientation": [0, 0, 0]}"#;
    let json = DISCS_JSON.replace("[0, 0, 1]", "[-3, 3, -2]");
    let folder = folder(&[
        ("a.json", &json.replace(solved, r#""orientation": [-3, 0, 6]}"#)),
        ("a.tws", &DISCS.replace("1 0 0", "-2 0 -3")),
        ("plain.json", DISCS_JSON),
        ("plain.tws", DISCS),
    ]);
    for ending in ["json", "tws"] {
        let written = |name| folder.output(&format!("convert {name}.{ending} --to kpuzzle"));
        assert_eq!(written("a"), written("plain"));
    }
}

#[test]
fn labels_of_alike_pieces_need_not_be_consecutive() {
    let text = "Set P 5 1\nSolved\nP\n7 7 30 30 30\nEnd\nMove A\nP\n2 3 4 5 1\nEnd\nMove B\nP\n2 1 3 4 5\nEnd";
    let folder =
        folder(&[("a.tws", text), ("a.scr", "Scramble s\nP\n30 7 7 30 30\nEnd\nCPOS 10011")]);
    assert_eq!(folder.json_lines("analyze a.tws")[0]["positions"], "10");
    assert_eq!(folder.solutions("a.tws --input a.scr"), ["A", "A"]);
}

#[test]
fn rotations_and_aliases_are_no_generators() {
    let more = "Move x\nP\n4 3 2 1\nEnd\nMoveAlias Back R'\nMoveAlias Over x\n";
    let text = format!("{RING}{more}");
    let sequence = format!("{RING}MoveSequence T Later,S Later\nMoveAlias Later R2\n");
    let folder =
        folder(&[("a.tws", &text), ("a.def", &text), ("ring.tws", RING), ("b.tws", &sequence)]);
    assert_eq!(folder.counts("a.tws"), folder.counts("ring.tws"));
    assert_eq!(folder.counts("a.tws")[..2], [1, 4]);
    assert_eq!(folder.solutions("a.tws 'Back x Over'"), ["R"]);
    // ksolve+ has no rotations, and a sequence is a generator.
    assert_eq!(folder.counts("a.def")[..2], [1, 5]);
    assert_eq!(folder.counts("b.tws")[..2], [1, 5]);
}

#[test]
fn any_name_of_a_move_works_in_lists_and_scrambles() {
    for name in ["2U", "r2", "Rw2", "U_SQ_", "2-3Rw", "Über", "7", "/", "R+"] {
        let folder = folder(&[("a.def", &RING.replace("Move S", &format!("Move {name}")))]);
        assert_eq!(folder.counts(&format!("a.def --moves {name}")), [1, 1], "{name}");
        assert_eq!(folder.solutions(&format!("a.def 'R {name}'")), [format!("{name} R'")]);
    }
    let folder = folder(&[("a.tws", &RING.replace("Move R", "Move U+"))]);
    assert_eq!(folder.solutions("a.tws 'U+2 S U+'"), ["U+' S U+2"]);
}

#[test]
fn derived_moves_come_in_any_order_and_moves_win_a_clash() {
    let derived = r#""derivedMoves": {"C": "[D: A]", "D": "B2", "A": "_", "y2": "B"}, "moves""#;
    let folder = folder(&[("a.json", &DISCS_JSON.replace("\"moves\"", derived))]);
    assert_eq!(folder.json_lines(r#"apply a.json "C B2 A' B2""#)[0]["solved"], true);
    // `B` stands in for the rotation `y2`.
    assert!(folder.output("check a.json").contains("htm = powers <A C D>"));
}

#[test]
fn underscore_keys_bring_their_notation() {
    let derived = r#""derivedMoves": {"UR_PLUS_": "A", "U_SQ_": "A", "D_SQ_": "B", "_SLASH_": "B2",
        "R_PLUSPLUS_": "A B"}, "moves""#;
    let folder = folder(&[("a.json", &DISCS_JSON.replace("\"moves\"", derived))]);
    for undone in ["UR4+ UR1- A3' UR", "(2,-1) / B' A2'", "R++ R++ R-- B' A'"] {
        assert_eq!(folder.json_lines(&format!("apply a.json \"{undone}\""))[0]["solved"], true);
    }
}

#[test]
fn only_the_result_of_a_turn_can_be_illegal() {
    let folder = folder(&[("a.tws", &format!("{RING}Illegal P 1 2 4\n"))]);
    assert_eq!(folder.solutions("a.tws R2"), ["R2"]);
    assert_eq!(folder.counts("a.tws --moves R"), [1, 1]);
    assert_eq!(folder.json_lines("analyze a.tws")[0]["group_order"], "24");
}

#[test]
fn a_twist_in_a_set_without_any_bandages_a_centre() {
    // `A` swaps 1 and 2 and turns the centre, to which 2 is fused. So `B` can never move 2.
    let text = "Set P 3 1\nSet C 1 1\nSolved\nEnd\nMove A\nP\n2 1 3\nC\n1\n1\nEnd\nMove B\nP\n1 3 2\nEnd\n\
        Block\nP\n2\nC\n1\nEnd";
    let folder = folder(&[("a.def", text), ("b.def", &text.replace("1\n1\nEnd", "1\n0\nEnd"))]);
    assert_eq!(folder.counts("a.def"), [1, 1, 1, 1]);
    assert_eq!(folder.counts("b.def"), [1]);
}

#[test]
fn forbidden_pairs_are_accepted_only_if_they_change_no_distance() {
    let far = "Move T\nP\n1 2 4 3\nEnd\n";
    let harmless = format!("{RING}{far}ForbiddenGroups\nR R2 R'\nEnd\nForbiddenPairs\nS T\nEnd\n");
    let folder = folder(&[
        ("plain.def", &format!("{RING}{far}")),
        ("harmless.def", &format!("{harmless}ParallelMoves\nS T\nEnd\nIgnore\nP\n1 1 0 0\nEnd")),
        ("both.def", &format!("{RING}{far}ForbiddenGroups\nS T\nEnd\n")),
        ("apart.def", &format!("{RING}ForbiddenPairs\nR2 S\nEnd\n")),
    ]);
    assert_eq!(folder.counts("harmless.def"), folder.counts("plain.def"));
    assert!(
        folder.refusal("check both.def").contains("`ForbiddenGroups` cannot forbid `S` after `T`")
    );
    assert!(
        folder.refusal("check apart.def").contains("`ForbiddenPairs` cannot forbid `S` after `R2`")
    );
}

#[test]
fn a_puz_file_can_add_goals_to_an_imported_one() {
    let steps = "use \"discs.tws\"\ngoal one = solved(BEAD[1])\nstudy first { goal one }\nexpect first htm [1 3]\n";
    folder(&[("discs.tws", DISCS), ("steps.puz", steps)]).output("test steps.puz");
}

#[test]
fn files_are_read_as_people_save_them() {
    let utf16 =
        |text: &str| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let folder = folder(&[("clean.tws", DISCS)]);
    let expected = folder.counts("clean.tws");
    for (ending, text) in [("def", DISCS), ("tws", DISCS), ("json", DISCS_JSON)] {
        let mut saved: Vec<(String, Vec<u8>)> = vec![
            (ending.to_uppercase(), text.replace('\n', "\r\n").into()),
            ("txt".into(), format!("\u{FEFF}{}", text.trim_end()).into()),
            (ending.into(), text.replace('\n', "\r").into()),
            (ending.into(), text.replace(' ', "\t").replace("BEAD", "PÄRLA").into()),
            (ending.into(), utf16(&text.replace('\n', " \r\n\r\n  "))),
        ];
        if ending == "json" {
            saved.push((ending.into(), text.replace("0,", "0.0,").into()));
        } else {
            saved.push((ending.into(), [b"# caf\xE9\n", text.as_bytes()].concat()));
            saved.push((ending.into(), text.trim_end().trim_end_matches("End").into()));
            saved.push((ending.into(), text.replace("2 3 4 1", "2 3 # wrapped\n4\u{A0}1").into()));
            saved.push((ending.into(), text.replace("End", "END").replace("Move", "move").into()));
        }
        for (index, (ending, bytes)) in saved.iter().enumerate() {
            let name = format!("pussel-å-{index}.{ending}");
            fs::write(folder.path(&name), bytes).unwrap();
            assert_eq!(folder.counts(&name), expected, "{name}");
        }
    }
}

fn mistakes(name: &str, text: &str, slips: &[(&str, &str)]) -> String {
    let shown = |(right, wrong): &(&str, &str)| {
        assert!(text.contains(right), "{right}");
        folder(&[(name, &text.replacen(right, wrong, 1))]).refusal(&format!("check {name}"))
    };
    slips.iter().map(shown).join("\n")
}

#[test]
fn mistakes_in_a_twsearch_file() {
    insta::assert_snapshot!(mistakes(
        "discs.tws",
        DISCS,
        &[
            ("Solved", "Solvde"),
            ("Set BEAD 4 1", "Set BEAD 4"),
            ("Set BEAD 4 1", "Set BEAD 4 0"),
            ("BEAD\n2 3 4 1", "BEADS\n2 3 4 1"),
            ("2 3 4 1", "2 3 4"),
            ("2 3 4 1", "2 3 4 2"),
            ("2 3 4 1", "1 2 3 0"),
            ("1 0 0\nEnd", "3 0 0\nEnd"),
            ("1 0 0\nEnd", "1 0 0"),
            ("1 2 3\n0 0 0", "1 1 3\n? 0 0"),
            ("Move B", "Move A"),
            ("Move B", "MoveSequence C A D\nMove B"),
            ("Move B", "MoveAlias C D\nMoveAlias D C\nMove B"),
            ("Move B", "Illegal BEAD 2 2\nMove B"),
            ("Move B", "Block\nDISC\n1 2\nEnd\nMove B"),
            ("1 2 3 4\nEnd", "1 1 3 4\nEnd\nBlock\nBEAD\n1 3\nEnd"),
            ("Move B", "Slack 2\nMove B"),
        ]
    ));
}

#[test]
fn mistakes_in_a_kpuzzle() {
    insta::assert_snapshot!(mistakes(
        "discs.json",
        DISCS_JSON,
        &[
            ("[1, 2, 0]", "[1, 2 0]"),
            ("[1, 2, 0]", "[1, 2]"),
            ("[1, 2, 0]", "[1, 2, \"n/a\"]"),
            ("orientationDelta", "orientation"),
            ("\"B\"", "\"A\""),
            ("[0, 0, 0]}", "[0, 0, 0], \"orientationMod\": [0, 2, 0]}"),
            ("[0, 0, 0]}", "[0, 0, 0], \"orientationMods\": [1, 1, 1]}"),
            ("\"moves\"", "\"derivedMoves\": {\"C\": \"A Q\"},\n  \"moves\""),
            ("\"moves\"", "\"derivedMoves\": {\"C\": \"[A B\"},\n  \"moves\""),
            (DISCS_JSON, r#"{"DISC": {"pieces": [0], "orientation": [0]}}"#),
            (DISCS_JSON, r#"{"orbits": {"DISC": {"numPieces": 3}}}"#),
        ]
    ));
}

#[test]
fn a_file_past_a_limit_is_refused() {
    let many_moves = (0..10_001).map(|index| format!("Move M{index}\nEnd\n")).join("");
    for (name, text, cause) in [
        ("a.tws", format!("{RING}#{}", " ".repeat(4 << 20)), "the limit is 4 MiB"),
        ("a.tws", "Set P 65535 65535".into(), "too many stickers"),
        ("a.tws", "Set P 4000000000 1".into(), "expected 1 to 65535"),
        ("a.tws", format!("{RING}{many_moves}"), "too many moves"),
        ("a.tws", RING.replace("Move S", &format!("Move {}", "S".repeat(65))), "name is too long"),
        ("a.tws", format!("{RING}\0"), "is not text"),
        ("a.json", format!("{{\"a\": {}", "[".repeat(1 << 20)), "recursion limit"),
        ("a.json", String::new(), "is empty"),
        ("a.def", String::new(), "has no `Set`"),
    ] {
        let said = folder(&[(name, &text)]).refusal(&format!("check {name}"));
        assert!(said.contains(cause), "{cause}: {said}");
    }
}
