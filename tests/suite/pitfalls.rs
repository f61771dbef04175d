//! Kinds of fault that people have met in other solvers, each ruled out on a small input. The
//! puzzle is the 3x3x3 in the half-turn metric unless a test names another.

use std::fs;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::common::Folder;
use crate::text::{apply, ask, refusal, solutions};

const ALIKE_EDGES: &str = "use \"333\"\nalike UF UR UB UL";

/// The whole table of a study, which must be the same with symmetry off.
fn table(definition: &str, items: &str) -> Vec<u64> {
    let folder = Folder::new();
    folder.write("it.puz", &format!("{definition}\nstudy it {{ {items} }}"));
    let [on, off] = ["", "--no-symmetry"].map(|flag| {
        let study = ask(&folder, &format!("analyze it.puz --study it {flag}"))["studies"][0].take();
        assert_eq!(study["complete"], true);
        let count = |count: &Value| count.as_str().unwrap().parse::<u64>().unwrap();
        study["counts"].as_array().unwrap().iter().map(count).collect_vec()
    });
    assert_eq!(on, off, "{items}");
    on
}

fn solve(args: &str) -> Value {
    ask(&Folder::new(), &format!("solve {args}"))
}

#[test]
fn an_optimal_length_changes_with_threads_or_the_cache() {
    let position = "333 'R2 U2 F2 R2 F2 U2 R2 F2 U2 F2' --moves R2,U2,F2 --optimal";
    for flags in
        ["", "--threads 1", "--threads 4 --no-cache", "--no-symmetry --memory 16M", "--prepare", ""]
    {
        assert_eq!(solve(&format!("{position} {flags}"))["length"], 10, "{flags}");
    }
    let counts = table("use \"333\"", "moves <R2 U2 F2>  goal solved");
    assert_eq!((counts.iter().sum::<u64>(), counts.len() - 1), (2592, 14));
}

#[test]
fn symmetry_miscounts_alike_pieces() {
    let counts = table(ALIKE_EDGES, "goal solved(UF UR UB UL)");
    assert_eq!(counts, [1, 12, 110, 670, 2341, 3719, 1047, 20]);
}

#[test]
fn a_small_masked_space_is_taken_for_a_huge_one() {
    let plan = ask(&Folder::new(), "analyze 333 --goal 'solved(DFR FR)' --explain --memory 16M");
    assert_eq!(plan["plan"]["positions"], "576");
    assert_eq!(table("use \"333\"", "goal solved(DFR FR)"), [1, 9, 54, 195, 265, 50, 2]);
}

#[test]
fn moves_and_positions_index_twist_differently() {
    for (twisting, inverse) in [("F", "F'"), ("R'", "R")] {
        let applied = apply("333", twisting);
        let cycles = applied["cycles"].as_object().unwrap().values();
        let cycles = cycles.map(|cycles| cycles.as_str().unwrap()).join(" ");
        let list = format!("{cycles}\n{}", applied["facelets"].as_str().unwrap());
        assert_eq!(solutions("333", &list), [inverse; 2]);
    }
}

#[test]
fn a_solvability_check_ignores_a_wildcard() {
    let twisted = "UUUUUUUUF URRRRRRRR FFRFFFFFF DDDDDDDDD LLLLLLLLL BBBBBBBBB";
    let excused = "?UUUUUUUF URRRRRRRR FFRFFFFFF DDDDDDDDD ?LLLLLLLL BB?BBBBBB";
    let said = refusal(&Folder::new(), &format!("solve 333 --facelets '{twisted}'"), 3);
    assert!(said.contains("the corner at UFR is twisted"), "{said}");
    let answer = solve(&format!("333 --facelets '{excused}'"));
    // The solution must twist UFR back, and UBL the other way.
    let done = apply("333", answer["solution"].as_str().unwrap());
    assert_eq!(done["cycles"], json!({"corners": "(UFR)+2 (UBL)+1"}));
}

#[test]
fn an_unreachable_position_searches_for_ever() {
    for flag in ["", "--optimal"] {
        let said = refusal(&Folder::new(), &format!("solve 333 F --moves R,U {flag}"), 3);
        assert!(said.contains("the moves R U cannot solve this position"), "{said}");
    }
}

#[test]
fn only_one_goal_position_is_possible() {
    let counts = table(ALIKE_EDGES, "goal solved(UF UR UB UL) anywhere <x y>");
    assert_eq!(counts, [6, 72, 642, 3246, 3786, 168]);
}

#[test]
fn there_is_no_worst_case_for_a_step_after_another_step() {
    assert_eq!(table("use \"333\"", "from solved(DF)  goal solved(DF DR)"), [1, 3, 6, 10, 2]);
}

#[test]
fn labels_of_alike_pieces_must_be_consecutive() {
    let folder = Folder::new();
    let moves = "Move C\nP\n2 3 4 5 1\nEnd\nMove S\nP\n2 1 3 4 5\nEnd\n";
    folder.write("it.tws", &format!("Set P 5 1\nSolved\nP\n7 7 30 30 30\nEnd\n{moves}"));
    assert_eq!(ask(&folder, "analyze it.tws")["positions"], "10");
}

#[test]
fn tables_for_one_way_moves_run_backwards() {
    let folder = Folder::new();
    folder.write("it.puz", "use \"333\"\nmetric one_way = costs { U 1 }");
    for (scramble, solution) in [("U", "U U U"), ("\"U'\"", "U")] {
        let answer = ask(&folder, &format!("solve it.puz {scramble} --metric one_way --optimal"));
        assert_eq!(answer["solution"], solution);
    }
}

#[test]
fn a_damaged_or_stale_table_is_trusted() {
    const RINGS: &str = "orbit beads { a b c d e f g h i }
        move A { (a b c d e) }
        move B { (e f g h) }
        move C { (b i g c) }";
    let run = |folder: &Folder, definition: &str| {
        folder.write("rings.puz", definition);
        let args = "solve rings.puz \"A B C A2 C B' A C' B2 A' C2 B\" --all --prepare --memory 2M";
        let mut command = folder.command(args);
        let output = command.env("PUZZLEC_CACHE", folder.path("cache")).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    let tables = |folder: &Folder| {
        fs::read_dir(folder.path("cache")).unwrap().map(|file| file.unwrap().path()).collect_vec()
    };
    let folder = Folder::new();
    let cold = run(&folder, RINGS);
    assert_eq!(run(&folder, RINGS), cold);
    let damages: [fn(&mut Vec<u8>, usize); 3] = [
        |bytes, middle| bytes[middle] ^= 0x10,
        |bytes, middle| bytes[middle..].fill(0xff),
        |bytes, middle| bytes.truncate(middle),
    ];
    for (index, damage) in damages.iter().enumerate() {
        let spoil = |table| {
            let mut bytes = fs::read(&table).unwrap();
            let middle = bytes.len() / 2;
            damage(&mut bytes, middle);
            fs::write(&table, &bytes).unwrap();
            (table, bytes)
        };
        let spoiled = tables(&folder).into_iter().map(spoil).collect_vec();
        assert_eq!(run(&folder, RINGS), cold);
        // A file that is too short for its table can be passed over unread.
        let is_gone = |(table, bytes): &(_, _)| fs::read(table).ok().as_ref() != Some(bytes);
        assert!(index == 2 || spoiled.iter().any(is_gone));
    }

    let (edited, fresh) = (RINGS.replace("(b i g c)", "(b i h c)"), Folder::new());
    assert_eq!(run(&folder, &edited), run(&fresh, &edited));
    assert!(tables(&folder).len() > tables(&fresh).len());
}

#[test]
fn two_phase_is_long_winded_on_easy_cubes() {
    for (scramble, solution) in [("", ""), ("R R'", ""), ("F", "F'")] {
        for method in ["", "--method kociemba"] {
            assert_eq!(solve(&format!("333 \"{scramble}\" {method}"))["solution"], solution);
        }
    }
}

#[test]
fn a_cube_held_another_way_is_refused_vaguely() {
    let turned = "UUUUUUUUUBBBBBBBBBRRRRRRRRRDDDDDDDDDFFFFFFFFFLLLLLLLLL";
    assert_eq!(apply("333", "y")["facelets"], turned);
    assert_eq!(solve(&format!("333 --facelets {turned}"))["length"], 0);
}

#[test]
fn invisible_centre_twist_counts_as_state() {
    assert_eq!(apply("333", "R U")["order"], 105);
    assert_eq!(apply("cubes/supercube", "R U")["order"], 420);
}

#[test]
fn sloppy_notation_is_accepted() {
    for (sequence, words, place) in [
        ("F 3 R", "`3` follows no move", "sequence:1:3"),
        ("U 5R", "there is no move named `5R`", "sequence:1:3"),
        ("5R", "there is no move named `5R`", "sequence:1:1"),
    ] {
        let said = refusal(&Folder::new(), &format!("apply 333 '{sequence}'"), 1);
        assert!(said.contains(words) && said.contains(place), "{said}");
    }
}

#[test]
fn cancelling_ignores_a_moves_order() {
    assert_eq!(apply("333", "F2 F2 R")["simplified"], "R");
    assert_eq!(apply("megaminx", "F2 F2 R")["simplified"], "F' R");
}

#[test]
fn a_random_state_is_biased() {
    let args = "scramble sliding --set width=3 --set height=2 --count 36000 --seed 1";
    let drawn = ask(&Folder::new(), args);
    // A letter is the way that a tile goes, so the blank, 5, goes the other way.
    let replay = |scramble: &Value| {
        let (mut tiles, mut x, mut y) = ([[0, 1, 2], [3, 4, 5]], 2usize, 1usize);
        for word in scramble.as_str().unwrap().split_whitespace() {
            let (dx, dy) = [(-1, 0), (1, 0), (0, -1), (0, 1)]["RLDU".find(&word[..1]).unwrap()];
            let sign = if word.ends_with('\'') { -1 } else { 1 };
            for _ in 0..word[1..].trim_end_matches('\'').parse().unwrap_or(1) {
                let from = (x.strict_add_signed(sign * dx), y.strict_add_signed(sign * dy));
                tiles[y][x] = std::mem::replace(&mut tiles[from.1][from.0], 5);
                (x, y) = from;
            }
        }
        tiles
    };
    let counts = drawn["scrambles"].as_array().unwrap().iter().counts_by(replay);
    assert_eq!((counts.len(), counts.values().sum::<usize>()), (360, 36_000));
    // With 359 degrees of freedom the mean is 359 and the deviation 26.8. This allows four of them.
    let chi_square: f64 = counts.values().map(|&n| (n as f64 - 100.0).powi(2) / 100.0).sum();
    assert!((252.0..466.0).contains(&chi_square), "{chi_square}");
}

#[test]
fn a_buffer_is_a_piece_where_solvers_use_a_sticker() {
    // A sticker is named by its face first, so `RDF` is `RFD`.
    for (buffer, targets) in [("UFR", ["FDL", "RDF"]), ("FUR", ["LFD", "FRD"])] {
        let args = format!("memo studies/bld \"R U R' D R U' R' D'\" --buffer {buffer}");
        assert_eq!(ask(&Folder::new(), &args)["orbits"][0]["stickers"], json!([targets]));
    }
}
