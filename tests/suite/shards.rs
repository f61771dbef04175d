//! `analyze --shard` and `merge`.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::common::Folder;

/// Studies of every kind: a census, an any-of goal, a `from`, a goal out of reach, and values.
const MIXED: &str = r#"use "222"
puzzle "Würfel 😀"
goal pair = solved(DFR DRB)
study one     { goal pair }
study any     { goal pair under <y> }
study after   { from pair  goal solved(DFR DRB DLF) }
study stuck   { from pair  goal solved(DFR DRB DLF)  moves <U R> }
study twisted { value corners.misplaced / 2 }
study home    { value corners.misplaced == 0 }
"#;

/// Runs each share, and returns the names of their files.
fn shares(folder: &Folder, question: &str, count: usize) -> String {
    let share = |number| {
        let run = folder.run(&format!("analyze {question} --shard {number}/{count}"));
        assert_eq!(run.code, 0, "{question}: {}", run.stderr);
        folder.write(&format!("{number}.json"), &run.stdout);
        format!("{number}.json")
    };
    (1..=count).rev().map(share).collect::<Vec<_>>().join(" ")
}

fn read(folder: &Folder, name: &str) -> String {
    fs::read_to_string(folder.path(name)).unwrap()
}

fn parsed(folder: &Folder, name: &str) -> Value {
    serde_json::from_str(&read(folder, name)).unwrap()
}

fn merged(folder: &Folder, arguments: &str) -> String {
    let run = folder.run(&format!("merge {arguments}"));
    assert_eq!(run.code, 0, "{}", run.stderr);
    run.stdout
}

/// Checks that three shares merge to what one run prints, and returns how each study was split.
fn check_merge(folder: &Folder, question: &str, formats: &[&str]) -> Vec<String> {
    let files = shares(folder, question, 3);
    for format in formats {
        let whole = folder.run(&format!("analyze {question} --format {format} --plot whole.svg"));
        let joined = merged(folder, &format!("{files} --format {format} --plot joined.svg"));
        assert_eq!(joined, whole.stdout, "{question}");
        assert_eq!(read(folder, "joined.svg"), read(folder, "whole.svg"), "{question}");
    }
    let kind = |part: &Value| part["split"].as_object().unwrap().keys().next().unwrap().clone();
    parsed(folder, "1.json")["parts"].as_array().unwrap().iter().map(kind).collect()
}

#[track_caller]
fn refused(folder: &Folder, files: &str, says: &str) {
    let run = folder.run(&format!("merge {files}"));
    assert!(run.code == 1 && run.stdout.is_empty() && run.stderr.contains(says), "{run:?}");
}

#[test]
fn a_file_of_studies_merges_to_the_same_output_in_every_format() {
    let folder = Folder::new();
    folder.write("mixed.puz", MIXED);
    let splits = check_merge(&folder, "mixed.puz", &["text", "json", "csv", "markdown"]);
    assert_eq!(splits, ["whole", "whole", "cases", "cases", "cases"]);
    assert!(read(&folder, "1.json").is_ascii());
    assert_eq!(check_merge(&folder, "mixed.puz --depth 3", &["text"])[0], "cosets");
}

#[test]
fn depths_are_split_by_cosets_on_every_kind_of_puzzle() {
    let folder = Folder::new();
    folder
        .write("dear.puz", "use \"333\"\nmetric dear = costs { U 1  U' 1  R 1.5  R2 2.5  F 2 }\n");
    for question in [
        "333 --depth 5",
        "333 --metric stm --depth 3",
        "dear.puz --metric dear --depth 9.5",
        "megaminx --depth 3",
        "cubes/nxn --set n=4 --depth 3",
        "sliding --depth 12",
        "square1 --metric ftm --depth 5",
    ] {
        assert_eq!(check_merge(&folder, question, &["text"]), ["cosets"], "{question}");
    }
}

#[test]
fn look_ups_samples_and_methods_merge() {
    let folder = Folder::new();
    for (question, splits) in [
        ("333 --goal 'solved(DF DR) under <y>' --hardest 7", &["cases"][..]),
        ("333 --goal 'solved(DF) under <x y>' --sample 5000 --seed 9", &["cases"]),
        ("333 --goal 'oriented(edges) under <x y>' --hardest 0", &["cases"]),
        ("222 --depth 20", &["whole"]),
        ("222 --value corners.misplaced", &[]),
    ] {
        assert_eq!(check_merge(&folder, question, &["text"]), splits, "{question}");
    }
    folder.write("two.puz", "use \"222\"\nmethod two = solved(DFR DRB DLF DBL) -> solved\n");
    assert_eq!(check_merge(&folder, "two.puz --method two", &["json"]).len(), 2);
}

#[test]
fn the_cube_in_shards_has_the_published_counts_whatever_their_resources() {
    let folder = Folder::new();
    let settings = ["--threads 1", "--threads 2 --format json", "--memory 16M --format csv"];
    for (number, setting) in (1..).zip(settings) {
        let run = folder.run(&format!("analyze 333 --depth 7 --shard {number}/3 {setting}"));
        folder.write(&format!("{number}.json"), &run.stdout);
        let last = &parsed(&folder, &format!("{number}.json"))["parts"][0]["partial_counts"][7];
        let last: u64 = last.as_str().unwrap().parse().unwrap();
        assert!((25_000_000..42_000_000).contains(&last), "share {number} has {last}");
    }
    let result: Value =
        serde_json::from_str(&merged(&folder, "1.json 2.json 3.json --format json")).unwrap();
    // OEIS A080601.
    let counts = [1, 18, 243, 3240, 43239, 574908, 7618438, 100803036].map(|it| it.to_string());
    assert_eq!(result["studies"][0]["counts"], json!(counts));

    for starved in ["--depth 7 --memory 1M", "--depth 20 --memory 1G"] {
        let run = folder.run(&format!("analyze 333 {starved} --shard 1/3"));
        assert!(run.code == 4 && run.stderr.contains("each share needs"), "{run:?}");
    }
}

#[test]
fn a_coset_that_does_not_fit_is_counted_in_passes() {
    let folder = Folder::new();
    // In one pass it takes over 1.5 MiB.
    let files = shares(&folder, "sliding --set width=4,height=4 --depth 18 --memory 700K", 1);
    let result = merged(&folder, &format!("{files} --format json"));
    // OEIS A089484.
    assert!(result.contains(r#""30821","60842","119000","231844","447342"]"#), "{result}");
}

#[test]
fn shares_that_do_not_fit_together_are_refused() {
    let folder = Folder::new();
    shares(&folder, "333 --depth 4", 6);
    refused(&folder, "1.json 2.json 3.json 4.json 6.json", "share 5 of 6 is missing");
    refused(&folder, "2.json 6.json", "4 of the 6 shares are missing: 1,3-5");
    folder.write("copy.json", &read(&folder, "2.json"));
    refused(
        &folder,
        "1.json 2.json copy.json",
        "2 of 6 comes twice: in `2.json` and in `copy.json`",
    );
    folder.write("other.puz", "use \"333\"\npuzzle \"3x3x3\"\nalike UF UR\n");
    for (other, says) in [
        ("333 --depth 3 --shard 2/6", "different questions"),
        ("333 --depth 4 --metric qtm --shard 2/6", "the other of 3x3x3 in qtm"),
        ("other.puz --depth 4 --shard 2/6", "different questions"),
        ("333 --depth 4 --shard 2/7", "`1.json` is share 1 of 6, but `other.json` is share 2 of 7"),
        ("333 --depth 4 --shard 2/6 --no-symmetry", "split `solved` differently"),
    ] {
        folder.write("other.json", &folder.run(&format!("analyze {other}")).stdout);
        refused(&folder, "1.json other.json", says);
    }
    for wrong in ["0/4", "5/4", "3", "1/0", "a/b", "1/100001", "1/2 --plot a.svg"] {
        assert_eq!(folder.run(&format!("analyze 222 --shard {wrong}")).code, 2, "{wrong}");
    }
}

#[test]
fn damaged_shares_are_refused() {
    let folder = Folder::new();
    shares(&folder, "333 --depth 2", 1);
    let text = read(&folder, "1.json");
    let whole = folder.run("analyze 333 --depth 1 --format json").stdout;
    for (damaged, says) in [
        (text.replace("\"243\"", "\"244\""), "checksum is wrong"),
        (text.replace("\"of\":1", "\"of\":2"), "checksum is wrong"),
        (text[..text.len() - 9].to_owned(), "cut short"),
        (text.replace("\"parts\"", "parts"), "not JSON"),
        (text.replace("\"puzzlec_share\":1", "\"puzzlec_share\":2"), "has format 2"),
        ("\n".to_owned(), "is empty"),
        ("error: out of memory\n".to_owned(), "holds no share"),
        (whole, "holds no share"),
    ] {
        folder.write("bad.json", &damaged);
        refused(&folder, "bad.json", says);
    }
    refused(&folder, "absent.json", "cannot read `absent.json`");

    // A miscount has a good checksum.
    shares(&folder, "333 --goal 'solved(DF) under <y>'", 2);
    let mut forged = parsed(&folder, "2.json");
    forged["parts"][0]["partial_counts"][0] = json!("60000000");
    forged.as_object_mut().unwrap().remove("checksum");
    forged.sort_all_objects();
    let checksum = twox_hash::XxHash3_128::oneshot(forged.to_string().as_bytes());
    forged["checksum"] = json!(format!("{checksum:032x}"));
    folder.write("2.json", &forged.to_string());
    let run = folder.run("merge 1.json 2.json");
    assert_eq!((run.code, &*run.stdout), (5, ""));
    assert!(run.stderr.contains("do not add up") && run.stderr.contains("report it"), "{run:?}");
}

#[test]
fn shares_survive_windows_logs_and_reformatting() {
    let folder = Folder::new();
    let expected = merged(&folder, &shares(&folder, "333 --depth 3", 3));
    let wide = format!("\u{feff}{}", read(&folder, "1.json").replace('\n', "\r\n"));
    fs::write(
        folder.path("wide.json"),
        Vec::from_iter(wide.encode_utf16().flat_map(u16::to_le_bytes)),
    )
    .unwrap();
    let mut sorted = parsed(&folder, "2.json");
    sorted.sort_all_objects();
    let indented = format!("{sorted:#}\n").replace('\n', "\r\n");
    let log = format!(
        "cosets: 50%\n\u{feff}{indented}\u{feff}{}Finished in 2s\n",
        read(&folder, "3.json")
    );
    folder.write("log.txt", &log);
    assert_eq!(merged(&folder, "log.txt wide.json"), expected);
}

/// These were written by version 0.1.0. Never renew them: every release must merge them.
#[test]
fn the_golden_shares_merge_and_keep_their_question() {
    let golden = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/shards");
    let folder = Folder::new();
    for entry in fs::read_dir(golden).unwrap().map(Result::unwrap) {
        fs::copy(entry.path(), folder.path(&entry.file_name().to_string_lossy())).unwrap();
    }
    for (name, question) in [
        ("depth", "--depth 3"),
        ("whole", ""),
        ("sample", "--study any --sample 3000"),
        ("method", "--method two"),
    ] {
        let json = |text: &str| serde_json::from_str::<Value>(text).unwrap();
        let result = json(&merged(&folder, &format!("{name}.shares --format json")));
        let expected = json(&read(&folder, &format!("{name}.result")));
        assert!(holds(&result, &expected), "{name}: {result}");

        let fresh = folder.run(&format!("analyze golden.puz {question} --shard 2/2")).stdout;
        let stored = read(&folder, &format!("{name}.shares"));
        assert_eq!(json(&fresh)["question"], json(stored.lines().next().unwrap())["question"]);
    }
}

/// Whether `result` has all that is `expected`. A later release may add keys.
fn holds(result: &Value, expected: &Value) -> bool {
    match (result, expected) {
        (_, Value::Object(keys)) => keys.iter().all(|(key, value)| holds(&result[key], value)),
        (Value::Array(found), Value::Array(all)) => {
            found.len() == all.len() && found.iter().zip(all).all(|(a, b)| holds(a, b))
        }
        _ => result == expected,
    }
}

/// A work folder has sorted keys, which share no code with the cosets.
#[test]
fn a_plain_census_by_cosets_agrees_with_sorted_keys() {
    let folder = Folder::new();
    folder.write("dear.puz", "use \"333\"\nmetric dear = costs { U 1 U' 1 R 1 R' 1 F 2 F' 1 }\n");
    let questions =
        ["333 --moves U,R,F --depth 9", "dear.puz --metric dear --depth 11 --memory 24M"];
    for (work, question) in questions.into_iter().enumerate() {
        let plan = folder.run(&format!("analyze {question} --explain")).stdout;
        assert!(plan.contains("one coset at a time"), "{plan}");
        let [by_cosets, sorted] = [String::new(), format!("--work {work}")]
            .map(|more| folder.run(&format!("analyze {question} {more} --format csv")));
        assert!(sorted.code == 0 && sorted.stdout.lines().count() > 9, "{}", sorted.stderr);
        assert_eq!(by_cosets.stdout, sorted.stdout);
    }
}

#[test]
fn cosets_go_on_where_sorted_levels_would_not_fit() {
    let run = Folder::new().run("analyze 333 --depth 8 --memory 32M");
    // OEIS A080601.
    assert!(run.stdout.contains("1,332,343,288"), "{}", run.stderr);
}
