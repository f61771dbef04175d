//! Scramble files and KPatterns, as positions and as goals.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use super::{DISCS, DISCS_JSON, folder};

/// What `A` makes of the solved puzzle.
const AFTER_A: &str = "DISC\n2 3 1\n0 0 1\nBEAD\n1 2 3 4\nEnd\n";

fn pattern(discs: Value, beads: [usize; 4]) -> String {
    json!({"DISC": discs, "BEAD": {"pieces": beads, "orientation": [0, 0, 0, 0]}}).to_string()
}

fn after_a() -> String {
    pattern(json!({"pieces": [1, 2, 0], "orientation": [0, 0, 1]}), [0, 1, 2, 3])
}

fn any_discs() -> Value {
    json!({"pieces": [0, 0, 0], "orientation": [0, 0, 0], "orientationMod": [1, 1, 1]})
}

#[test]
fn every_way_to_write_a_position_is_undone_by_the_inverse() {
    let cases = format!(
        "# Cases\nScramble with a long name\n{AFTER_A}ScrambleState s\nDISC\n1 2 0\n0 0 1\nEnd\n\
         StartState t\nDISC\n1 2 0\n0 0 1\nEnd\nCPOS 3610123\nScrambleAlg alg\n  A2\n  A'\nEnd"
    );
    let wrapped = format!("[\n{},\n{{\"patternData\": {}}}]", after_a(), after_a());
    let folder = folder(&[
        ("a.tws", DISCS),
        ("a.json", DISCS_JSON),
        ("a.scr", &cases),
        ("p.json", &wrapped),
    ]);
    for puzzle in ["a.tws", "a.json"] {
        assert_eq!(folder.solutions(&format!("{puzzle} --input a.scr")), ["A'"; 5]);
        assert_eq!(folder.solutions(&format!("{puzzle} --input p.json")), ["A'"; 2]);
    }
    let lines = folder.json_lines("solve a.tws --input a.scr");
    assert_eq!((&lines[0]["input"], &lines[0]["line"]), (&json!("with a long name"), &json!(2)));
    assert_eq!((&lines[4]["input"], &lines[4]["name"]), (&json!("A2 A'"), &json!("alg")));

    for text in [&cases, &wrapped] {
        let windows = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
        fs::write(
            folder.path("b"),
            windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
        )
        .unwrap();
        assert_eq!(folder.solutions("a.tws --input b")[..2], ["A'"; 2]);
    }
}

#[test]
fn the_kind_of_standard_input_is_told_from_its_first_lines() {
    let folder = folder(&[("a.tws", DISCS)]);
    for text in
        [format!("Scramble\n{AFTER_A}"), after_a(), "Scramble\nA\n".into(), "[B: B' A B]".into()]
    {
        let mut command = folder.command("solve a.tws --input -");
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
        assert!(child.wait_with_output().unwrap().stdout.starts_with(b"A'\n"), "{text}");
    }
}

#[test]
fn a_question_mark_leaves_a_slot_unchecked() {
    let case =
        |discs: &str, beads: &str| format!("Scramble s\nDISC\n{discs}\nBEAD\n{beads}\nEnd\n");
    let cases = [
        case("?2 ?1 3", "1 2 3 4"),
        case("1 2 3\n?1 0 ?", "1 2 3 4"),
        case("? ? ?\n? ? ?", "2 3 4 1"),
        // The first slot wants any piece with no twist, and only the second has one.
        case("? ? ?\n1 ?0 ?1", "? ? ? ?"),
        case("? ? ?\n? ? ?", "?2 ?1 4 ?3"),
    ];
    let folder = folder(&[
        ("a.def", DISCS),
        ("a.scr", &cases.concat()),
        ("b.scr", &case("? 1 3", "1 2 3 4")),
    ]);
    let lines = folder.json_lines("solve a.def --optimal --input a.scr");
    let lengths: Vec<_> = lines.iter().map(|line| line["length"].as_u64().unwrap()).collect();
    assert_eq!(lengths, [0, 0, 1, 1, 1]);
    assert_eq!((&lines[2]["solution"], &lines[4]["solution"]), (&json!("B'"), &json!("B")));
    assert!(
        folder
            .refusal("solve a.def --input b.scr")
            .contains("belongs at DISC[2] is written as `?`")
    );
    assert!(
        folder.refusal("solve a.def --input a.scr --goal 'solved(BEAD)'").contains("its own goal")
    );
}

#[test]
fn settings_hold_until_they_are_changed_and_flags_outrank_them() {
    let case = "ScrambleAlg s\nA3\nEnd\n";
    let cases = format!("{case}QTM\n{case}MaxDepth 2\n{case}HTM\nSlack 1\n{case}");
    let folder = folder(&[("a.def", DISCS), ("a.scr", &cases)]);
    let run = folder.run("solve a.def --input a.scr --optimal --format json");
    let lines: Vec<Value> =
        run.stdout.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    assert_eq!((run.code, &lines[0]["length"], &lines[1]["length"]), (3, &json!(1), &json!(3)));
    assert_eq!(lines[2]["error"], "there is no solution within 2 qtm");
    assert!(lines[3]["solutions"].is_array() && lines[0]["solutions"].is_null());

    let run = folder.run("solve a.def --input a.scr --metric htm --format csv");
    assert_eq!((run.code, run.stdout.matches("line,input").count()), (0, 1));
    assert!(
        run.stderr.contains("`--metric` takes the place of the file's `QTM`"),
        "{}",
        run.stderr
    );
}

#[test]
fn a_move_limit_is_honoured_or_refused() {
    let cases = |limit: &str| format!("MoveLimits\n{limit}\nEnd\nScrambleAlg s\nB\nEnd\n");
    let folder = folder(&[
        ("a.def", DISCS),
        ("a", &cases("A* 0")),
        ("b", &cases("B* 0")),
        ("c", &cases("B2 1")),
    ]);
    assert_eq!(folder.solutions("a.def --input a"), ["B'"]);
    assert_eq!(folder.run("solve a.def --input b").code, 3);
    assert!(folder.refusal("solve a.def --input c").contains("`MoveLimits` is not supported"));
}

#[test]
fn a_random_scramble_is_shown_with_its_solution() {
    let folder = folder(&[("a.def", DISCS), ("a.scr", &"RandomScramble any\nEnd\n".repeat(6))]);
    let lines = folder.json_lines("solve a.def --input a.scr");
    assert!(lines.iter().any(|line| line["input"] != lines[0]["input"]));
    for line in &lines {
        let [scramble, solution] = ["input", "solution"].map(|key| line[key].as_str().unwrap());
        assert_eq!(
            folder.json_lines(&format!("apply a.def \"{scramble} {solution}\""))[0]["solved"],
            true
        );
    }
}

#[test]
fn a_wrong_case_fails_alone() {
    let cases = format!(
        "Scramble a\nBEAD\n1 1 3 4\nEnd\nScramble b\nBEAD\n2 1 3 4 5\nEnd\nCPOS 36\nScramble c\n{AFTER_A}"
    );
    let unclosed = format!("Scramble a\nBEAD\n1 2 3 4\nScramble b\n{AFTER_A}");
    let huge = format!("CPOS 3610123\n#{}", " ".repeat(64 << 20));
    let folder =
        folder(&[("a.tws", DISCS), ("a.scr", &cases), ("b.scr", &unclosed), ("c.scr", &huge)]);
    let run = folder.run("solve a.tws --input a.scr");
    insta::assert_snapshot!(
        run.stdout + &run.stderr + &folder.refusal("solve a.tws --input b.scr")
    );
    assert!(
        folder.refusal("solve a.tws --input c.scr --memory 1G").contains("longer than 64.0 MiB")
    );
}

#[test]
fn a_kpattern_is_a_position_to_reach_or_a_mask() {
    let folder = folder(&[
        ("a.json", DISCS_JSON),
        ("position.json", &after_a()),
        ("mask.json", &pattern(any_discs(), [0, 0, 2, 0])),
        ("counted.json", &pattern(any_discs(), [0, 0, 0, 1])),
        ("elsewhere.json", &pattern(any_discs(), [2, 0, 0, 0])),
        ("masked.json", &pattern(any_discs(), [0, 2, 0, 0])),
    ]);
    assert_eq!(folder.solutions("a.json '' --goal position.json"), ["A"]);
    assert_eq!(folder.solutions("a.json 'A B' --goal mask.json"), ["B'"]);
    assert_eq!(folder.solutions("a.json A --goal counted.json"), [""]);
    assert_eq!(folder.solutions("a.json A --goal elsewhere.json"), ["B2"]);
    assert_eq!(folder.counts("a.json --goal mask.json"), [1, 3]);
    assert_eq!(folder.counts("a.json --goal position.json"), folder.counts("a.json"));
    assert!(folder.output("algs a.json --goal mask.json").contains("B2"));

    assert_eq!(folder.solutions("a.json --input masked.json --goal mask.json"), ["B'"]);
    assert!(folder.refusal("solve a.json --input masked.json").contains("`--goal`"));
    assert!(folder.refusal("solve a.json A --goal a.json").contains("not a KPattern"));
    assert!(folder.refusal("solve a.json A --goal none.json").contains("cannot read `none.json`"));
}

#[test]
fn rows_fit_a_puz_file_as_convert_numbers_it() {
    let folder = folder(&[("theirs.scr", "Scramble s\nCORNERS\n2 1 3 4 5 6 7 8\nEnd\n")]);
    let converted: Value =
        serde_json::from_str(&folder.output("convert 333 --to kpuzzle")).unwrap();
    let mut pattern = converted["defaultPattern"].clone();
    for (name, rows) in converted["moves"]["F"].as_object().unwrap() {
        pattern[name] =
            json!({"pieces": rows["permutation"], "orientation": rows["orientationDelta"]});
    }
    folder.write("f.json", &pattern.to_string());
    assert_eq!(folder.solutions("333 --input f.json"), ["F'"]);
    assert!(folder.refusal("solve 333 --input theirs.scr").contains("were written for"));
}

#[test]
fn a_state_that_tells_alike_pieces_apart_is_masked() {
    let text = "Set P 5 1\nSolved\nP\n7 7 30 30 30\nEnd\nMove A\nP\n2 3 4 5 1\nEnd\nMove B\nP\n2 1 3 4 5\nEnd";
    let state =
        |pieces: [usize; 5]| json!({"P": {"pieces": pieces, "orientation": [0, 0, 0, 0, 0]}});
    // Each shows `30 7 7 30 30`, but for the last, which only swaps alike pieces.
    let cases = "Scramble s\nP\n5 1 2 3 4\nEnd\nScrambleState s\nP\n2 1 0 4 3\nEnd\nCPOS 40123\n\
        Scramble s\nP\n5 1 2 ?3 ?4\nEnd\nScramble s\nP\n2 1 5 3 4\nEnd";
    let patterns = json!([state([4, 0, 1, 2, 3]), state([3, 2, 1, 4, 5])]).to_string();
    let folder = folder(&[
        ("a.tws", text),
        ("a.scr", cases),
        ("p.json", &patterns),
        ("goal.json", &state([4, 0, 1, 2, 3]).to_string()),
        ("twice.scr", "Scramble s\nP\n5 1 2 3 3\nEnd"),
    ]);
    assert_eq!(folder.solutions("a.tws --input a.scr"), ["A", "A", "A", "A", ""]);
    assert_eq!(folder.solutions("a.tws --input p.json"), ["A", "A"]);
    assert_eq!(folder.solutions("a.tws '' --goal goal.json"), ["A'"]);
    assert!(folder.refusal("solve a.tws --input twice.scr").contains("or number every piece"));
}

#[test]
fn json_may_be_written_as_javascript_is() {
    let loose = |text: &str| {
        let text = text.replace("]}", "],}").replace("[1,", "[\"1\", /* é */");
        format!("```json\n// saved \"today\n{text} // end\n```\n")
    };
    let definition = loose(&DISCS_JSON.replace("Discs", "a // b,] \\\" /*"));
    let folder = folder(&[("a.txt", &definition), ("p.json", &loose(&after_a()))]);
    assert_eq!(folder.json_lines("check a.txt")[0]["puzzle"], "a // b,] \" /*");
    assert_eq!(folder.solutions("a.txt --input p.json"), ["A'"]);
    assert_eq!(folder.solutions("a.txt '' --goal p.json"), ["A"]);
}
