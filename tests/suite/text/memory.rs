//! A batch's memory does not grow with its length, and stays within `--memory`.

use crate::common::{Folder, measure};

const BEADS: &str = "orbit p { a b c }\nmove A { (a b c) }\nmove B { (a b) }";

/// Runs a command for a short batch and for a long one, which must print `mark` for each position.
fn assert_flat(mark: &str, run: impl Fn(&Folder, usize) -> String) {
    let folder = Folder::new();
    folder.write("a.puz", BEADS);
    let [short, long] = [12_000, 60_000].map(|count| {
        let args = run(&folder, count) + " --memory 64M --threads 1";
        let (run, peak) = measure(&folder.command(&args));
        assert!(run.stdout.matches(mark).count() >= count, "`{args}`: {:.500}", run.stderr);
        peak
    });
    assert!(long <= short + (3 << 20), "the peak grew from {short} to {long}");
}

#[test]
fn a_long_list_takes_no_more_than_a_short_one() {
    assert_flat("\n", |folder, count| {
        folder.write("list.txt", &"A B\n\n# a comment\n".repeat(count));
        "solve a.puz --input list.txt --format csv".into()
    });
}

#[test]
fn scrambles_are_not_kept() {
    for (format, mark) in [("json", ","), ("csv", "\n"), ("markdown", "\n")] {
        assert_flat(mark, |_, count| format!("scramble a.puz -n {count} --format {format}"));
    }
}

#[test]
fn a_long_position_is_solved_within_the_memory_or_refused() {
    let folder = Folder::new();
    folder.write("a.puz", BEADS);
    // The longest that is allowed, in the form that takes most to parse. It is `A`.
    folder.write("list.txt", &format!("B\n{}\nB", "(A)".repeat(21_844)));
    let run = folder.run_within("solve a.puz --input list.txt --format csv", 64);
    let solutions = run.stdout.lines().skip(1).map(|row| row.split(',').nth(2).unwrap());
    assert!(solutions.eq(["B", "A'", "B"]), "{}", run.stderr);

    let long = "A B ".repeat(1_000_000);
    for (text, words) in [
        (format!("B\n{long}"), "the position on line 2 is longer than 64.0 KiB"),
        (format!("1. B\n{}", "  A B\n".repeat(20_000)), "the position on line 1"),
        (format!("ScrambleAlg a\n{long}\nEnd"), "the position on line 1"),
        (format!("[\"B\",\n\"{long}\"]"), "the position on line 2"),
        ("ScrambleAlg a\nA\nEnd\n".repeat(1_000_000), "`list.txt` is longer than 8.0 MiB"),
    ] {
        folder.write("list.txt", &text);
        let run = folder.run_within("solve a.puz --input list.txt", 64);
        assert!(run.code == 4 && run.stderr.contains(words), "{words}: {}", run.stderr);
    }
}

#[test]
fn a_file_of_cases_is_not_spelled_out() {
    let folder = Folder::new();
    folder.write("a.puz", BEADS);
    // The slip at the end is found before any case is solved, so all is read and the test is quick.
    for (text, words) in [
        ("CPOS 012\n".repeat(500_000) + "Slip", "there is no command `Slip`"),
        (format!("{{\"session1\":[{}1]}}", "[[0,1],\"A\"],".repeat(500_000)), "not a solve"),
    ] {
        folder.write("cases", &text);
        let run = folder.run_within("solve a.puz --input cases", 64);
        assert!(run.stderr.contains(words), "{words}: {:.500}", run.stderr);
    }
}
