//! `convert`: what it writes, and what it refuses.

use std::collections::HashSet;

use itertools::Itertools;
use serde_json::Value;

use super::{DISCS, DISCS_JSON, folder};

/// The counts are published, but for `<U R2>`, whose moves alternate: 3 + 1, then 3 × 1 + 1 × 3.
#[test]
fn shipped_puzzles_keep_their_counts() {
    let folder = folder(&[]);
    for (args, flags, counts) in [
        ("222", "", &[1, 9, 54, 321, 1847][..]),
        ("222 --metric qtm", "--metric qtm", &[1, 6, 27, 120, 534]),
        ("333", "", &[1, 18, 243, 3240]),
        ("333 --metric stm", "", &[1, 27, 501, 9175]),
        ("333 --metric atm", "", &[1, 45, 1347]),
        ("333 --moves U,R2", "", &[1, 4, 6]),
        ("pyraminx", "", &[1, 8, 48, 288]),
        ("megaminx", "", &[1, 48, 1536]),
    ] {
        for (target, copy) in [("puz", "copy.puz"), ("tws", "copy.tws"), ("kpuzzle", "copy.json")] {
            folder.write(copy, &folder.output(&format!("convert {args} --to {target}")));
            let found = folder.counts(&format!("{copy} {flags} --depth {}", counts.len() - 1));
            assert_eq!(found, counts, "{args} as {target}");
        }
    }
}

/// The first counts of a KPuzzle as other tools find them: every power of every move is a turn.
fn plain_counts(definition: &Value) -> [usize; 3] {
    type State = Vec<Vec<(u64, u64)>>;
    let orbits = definition["orbits"].as_array().unwrap();
    let row = |rows: &Value, orbit: &Value, key: &str| -> Vec<u64> {
        serde_json::from_value(rows[orbit["orbitName"].as_str().unwrap()][key].clone()).unwrap()
    };
    let state = |rows: &Value, [first, second]: [&str; 2]| -> State {
        let pairs = |orbit| row(rows, orbit, first).into_iter().zip(row(rows, orbit, second));
        orbits.iter().map(|orbit| pairs(orbit).collect()).collect()
    };
    let after = |old: &State, turn: &State| -> State {
        let orbit = |(at, orbit): (usize, &Value)| {
            let twists = orbit["numOrientations"].as_u64().unwrap();
            let slot = |&(from, gain): &(u64, u64)| {
                let (piece, twist) = old[at][from as usize];
                (piece, (twist + gain) % twists)
            };
            turn[at].iter().map(slot).collect()
        };
        orbits.iter().enumerate().map(orbit).collect()
    };
    let moves = definition["moves"].as_object().unwrap().values();
    let moves = moves.map(|it| state(it, ["permutation", "orientationDelta"])).collect_vec();
    let mut level = vec![state(&definition["defaultPattern"], ["pieces", "orientation"])];
    let mut seen: HashSet<State> = level.iter().cloned().collect();
    [(); 3].map(|()| {
        let count = level.len();
        let powers = level.iter().cartesian_product(&moves).flat_map(|(start, turn)| {
            let next = move |it: &State| Some(after(it, turn)).filter(|it| it != start);
            std::iter::successors(next(start), next)
        });
        level = powers.filter(|it| seen.insert(it.clone())).collect();
        count
    })
}

#[test]
fn other_tools_count_the_published_numbers() {
    let folder = folder(&[]);
    for (puzzle, counts) in [("222", [1, 9, 54]), ("333", [1, 18, 243]), ("skewb", [1, 8, 48])] {
        let [kpuzzle, tws] =
            ["kpuzzle", "tws"].map(|to| folder.output(&format!("convert {puzzle} --to {to}")));
        assert_eq!(plain_counts(&serde_json::from_str(&kpuzzle).unwrap()), counts, "{puzzle}");
        // ksolve+ takes every `Move` for a generator, whatever its name.
        folder.write("copy.def", &tws);
        assert_eq!(folder.counts("copy.def --depth 2"), counts.map(|it| it as u64), "{puzzle}");
    }
    let run = folder.run("convert 222 --to kpuzzle --rotations");
    assert_eq!(plain_counts(&serde_json::from_str(&run.stdout).unwrap()), [1, 18, 179]);
    assert!(run.stderr.contains("other tools will count as moves: x, y, z"), "{}", run.stderr);
}

#[test]
fn guards_cuts_and_notation_survive_in_a_puz_file() {
    let folder = folder(&[]);
    for args in
        ["square1 --metric ftm", "sliding", "clock", "cubes/nxn --set n=4", "cubes/colours", "fto"]
    {
        let copy = folder.output(&format!("convert {args} --to puz"));
        folder.write("copy.puz", &copy);
        let [read, original] =
            ["copy.puz", args].map(|it| folder.counts(&format!("{it} --depth 2 --study solved")));
        assert_eq!(read, original, "{args}");
        assert_eq!(folder.output("convert copy.puz --to puz"), copy, "{args}");
    }
}

#[test]
fn one_puzzle_in_every_format() {
    let alike = DISCS.replace("0 0 0\nBEAD\n1 2 3 4", "0 ? 0\nBEAD\n1 1 1 2") + "MoveAlias C B'\n";
    let folder = folder(&[("a.tws", &alike)]);
    let written =
        ["puz", "tws", "kpuzzle"].map(|to| folder.output(&format!("convert a.tws --to {to}")));
    insta::assert_snapshot!(written.join("\n"));
}

#[test]
fn what_is_lost_is_named() {
    let folder = folder(&[]);
    let notes = ["222 --to kpuzzle --metric qtm", "333 --to tws", "studies/cross --to puz"];
    insta::assert_snapshot!(
        notes.map(|args| folder.run(&format!("convert {args}")).stderr).join("\n")
    );
    assert!(!folder.output("convert 333 --to tws").contains("Move x"));
    assert!(folder.output("convert 333 --to tws --rotations").contains("Move x"));
}

#[test]
fn what_a_format_cannot_express_is_refused_by_name() {
    let beads = "orbit p twist 4 { a b c }\nmove A { (a b+1 c) }\nmove B { (a b) }\n";
    let folder = folder(&[
        ("free.puz", &format!("{beads}metric m = powers <A> free <B>")),
        ("one_way.puz", &format!("{beads}metric m = costs {{ A 1 }}")),
        ("half.puz", &format!("{beads}alike a a+2")),
        ("barred.puz", &format!("{beads}require !(b+1 at a)")),
        ("large.puz", "orbit p { p[0..300] }\nmove A { (p[0..300]) }"),
    ]);
    let refusals = [
        "square1 --to tws",
        "sliding --to kpuzzle",
        "333 --to tws --metric qtm --moves U,R2",
        "222 --to tws --moves U,D,R2,L2,F",
        "free.puz --to tws",
        "one_way.puz --to kpuzzle",
        "half.puz --to tws",
        "barred.puz --to tws",
        "barred.puz --to kpuzzle",
        "large.puz --to tws",
    ];
    let said = refusals
        .iter()
        .map(|args| format!("{args}\n{}", folder.refusal(&format!("convert {args}"))));
    insta::assert_snapshot!(said.format("\n").to_string());
}

#[test]
fn names_are_mended_for_each_format() {
    let odd =
        DISCS.replace("Move A", "Move x").replace("Move B", "Move R+").replace("BEAD", "PÄRLA-1");
    let title = DISCS_JSON.replace("Discs", r#"a \"b\"\nSet X 1 1 {n}"#).replace("\"A\"", "\"r2\"");
    let folder = folder(&[("odd.def", &odd), ("title.json", &title), ("plain.def", DISCS)]);
    let targets = [("puz", "copy.puz"), ("tws", "copy.tws"), ("kpuzzle", "copy.json")];
    for (file, (target, copy)) in ["odd.def", "title.json"].into_iter().cartesian_product(targets) {
        let text = folder.output(&format!("convert {file} --to {target}"));
        assert!(target != "tws" || text.is_ascii(), "{text}");
        folder.write(copy, &text);
        assert_eq!(folder.counts(copy), folder.counts("plain.def"), "{text}");
    }
    let written: Value =
        serde_json::from_str(&folder.output("convert title.json --to kpuzzle")).unwrap();
    assert_eq!(written["derivedMoves"]["r2"], "r_TWO");
}

/// `A7` is `A` twice, which must not be written as the move `A2`.
#[test]
fn an_amount_does_not_run_into_another_name() {
    let folder = folder(&[]);
    let moves = "orbit p { p[0..5] }\nmove A { (p[0..5]) }\nmove A2 { (p[0] p[1]) }";
    folder.write("a.puz", &format!("{moves}\nmetric m = powers <A7>"));
    folder.write("copy.puz", &folder.output("convert a.puz --to puz"));
    assert_eq!(folder.counts("copy.puz"), [1, 4]);
}
