//! What `scramble` draws from, and that its sequences do not show how they were found.

use itertools::Itertools;
use serde_json::Value;

use crate::common::Folder;

fn scrambles(folder: &Folder, args: &str) -> Vec<String> {
    let run = folder.run(&format!("scramble {args} --seed 5"));
    assert_eq!(run.code, 0, "`{args}`: {}", run.stderr);
    run.stdout.lines().map(String::from).collect()
}

#[test]
fn a_study_gives_its_cases() {
    let folder = Folder::new();
    let cases = scrambles(&folder, "studies/last-layer --study pll -n 6");
    assert!(cases.iter().unique().count() > 3, "{cases:?}");
    for case in cases {
        let run = folder.run(&format!("apply 333 \"{case}\" --format json"));
        let position: Value = serde_json::from_str(&run.stdout).unwrap();
        let facelets = position["facelets"].as_str().unwrap().replace(' ', "");
        // In the order U R F D L B, only the top row of a side may be mixed.
        for (face, colour) in facelets.as_bytes().chunks(9).zip("URFDLB".bytes()) {
            let mixed = if b"UD".contains(&colour) { 0 } else { 3 };
            assert!(face[mixed..].iter().all(|&it| it == colour), "{case}: {facelets}");
        }
    }
    let edges = scrambles(&folder, "studies/last-layer --study lse -n 5").join(" ");
    assert!(edges.split_whitespace().all(|turn| turn.starts_with(['U', 'M'])), "{edges}");
}

#[test]
fn a_start_that_is_always_solved_is_refused() {
    let cases = [
        ("studies/last-layer --from pll", "`--study pll`"),
        ("222 --from \"solved(corners)\"", "before the step"),
        ("sliding --from solved", "before the step"),
    ];
    for (args, hint) in cases {
        let run = Folder::new().run(&format!("scramble {args}"));
        assert!(run.code == 1 && run.stdout.is_empty() && run.stderr.contains(hint), "{run:?}");
    }
}

/// The puzzle's symmetries take each of so many moves to every other, so each is as likely to come
/// first as any.
fn assert_even(scrambles: &[String], moves: usize) {
    let firsts = scrambles.iter().filter_map(|it| it.split_whitespace().next());
    let counts = firsts.counts_by(|turn| turn.trim_end_matches(['\'', '2']));
    let expected = counts.values().sum::<usize>() as f64 / moves as f64;
    let is_near = |&count: &usize| (count as f64 - expected).abs() < 4.0 * expected.sqrt();
    assert!(counts.len() == moves && counts.values().all(is_near), "{counts:?}");
}

#[test]
fn no_move_comes_first_more_often_than_its_like() {
    let folder = Folder::new();
    assert_even(&scrambles(&folder, "pyraminx --moves U,L,R,B -n 1000"), 4);
    assert_even(&scrambles(&folder, "sliding -n 400"), 2);
    // It declares no symmetry, and its rows commute.
    let lines = "for y in 0..3 { move R{y}x { (t[0..3, y]) } }\nfor x in 0..3 { move D{x}x { (t[x, 0..3]) } }";
    folder.write("torus.puz", &format!("orbit tiles {{ t[0..3, 0..3] }}\n{lines}\n"));
    assert_even(&scrambles(&folder, "torus.puz -n 1000"), 6);
}
