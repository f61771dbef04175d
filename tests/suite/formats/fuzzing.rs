//! Seeded damage to files of each kind. Any of it may be refused, and none may crash a reader.
//!
//! `PUZZLEC_FUZZ=100` runs a hundred times as many.

use std::panic::catch_unwind;

use itertools::Itertools;
use puzzlec::Puzzle;
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::{DISCS, DISCS_JSON, folder};

const EXTRAS: &str = "\
MoveTransformation x\nBEAD\n3 2 1 0\nEnd\nMoveAlias C A'\nMoveSequence D A,B2 x\nIllegal BEAD 1 3\n\
ForbiddenGroups\nA A2\nEnd\nForbiddenPairs\nB B'\nEnd\nIgnore\nBEAD\n0 1 1 0\nEnd\nMoveLimits\nA 1\nEnd\n";
const BLOCKS: &str = "Set P 4 1\nSet C 1 1\nSolved\nEnd\nMove A\nP\n2 3 1 4\nC\n1\n1\nEnd\n\
Move B\nP\n1 3 4 2\nEnd\nBlock\nP\n2 3\nC\n1\nEnd\n";
const CASES: &str = "Slack 1\nMaxDepth 9\nQTM\nScramble one\nDISC\n?2 ? 1\n? 0 1\nBEAD\n1 2 3 4\nEnd\nHTM\n\
MoveLimits\nB* 0\nEnd\nScrambleAlg two\nA A2\nEnd\nCPOS 3610123\nScrambleState three\nDISC\n1 2 0\nEnd\n";
const PATTERN: &str = r#"{"DISC": {"pieces": [0, 2, 0], "orientation": [0, 1, 0], "orientationMod": [1, 0, 1]},
"BEAD": {"pieces": [1, 0, 2, 3], "orientation": [0, 0, 0, 0]}}"#;

const SPLINTERS: [&str; 34] = [
    "0",
    "1",
    "2",
    "3",
    "-1",
    "255",
    "65535",
    "99999999999999999999",
    "1e3",
    "?",
    "?2",
    "#",
    "End",
    "\n",
    "\r",
    "Set",
    "Move",
    "Block",
    "Solved",
    "A",
    "x",
    "'",
    "é",
    "\u{FEFF}",
    "\u{1}",
    "[",
    "]",
    "{",
    "}",
    "\"",
    "\\u00e9",
    "null",
    ",",
    "_PLUS_",
];

fn rounds(usual: u64) -> std::ops::Range<u64> {
    0..usual * std::env::var("PUZZLEC_FUZZ").map_or(1, |times| times.parse().unwrap())
}

/// The text with a few of its words or signs dropped, doubled, exchanged or replaced.
fn damaged(text: &str, seed: u64) -> String {
    let random = &mut Random::seed_from_u64(seed);
    let runs =
        text.as_bytes().chunk_by(|a, b| a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric());
    let mut tokens = runs.map(|run| str::from_utf8(run).unwrap()).collect_vec();
    for _ in 0..random.random_range(1..=3) {
        let [at, other] = [(); 2].map(|()| random.random_range(0..tokens.len()));
        let word = (at..tokens.len()).find(|&it| tokens[it].starts_with(char::is_alphanumeric));
        match random.random_range(0..12) {
            0 => tokens.truncate(at + 1),
            1 | 2 => tokens[at] = "",
            3 => tokens.insert(at, tokens[other]),
            4 => tokens.swap(at, other),
            5 => tokens.insert(at, SPLINTERS.choose(random).unwrap()),
            6..9 => tokens[word.unwrap_or(at)] = SPLINTERS[..4].choose(random).unwrap(),
            _ => tokens[word.unwrap_or(at)] = SPLINTERS.choose(random).unwrap(),
        }
    }
    tokens.concat()
}

#[test]
fn a_damaged_definition_loads_or_is_refused() {
    let derived = r#""derivedMoves": {"x2": "[A: B]2", "R_PLUS_": "A'"}, "moves""#;
    let samples = [
        ("a.tws", format!("{DISCS}{EXTRAS}")),
        ("a.def", BLOCKS.to_owned()),
        ("a.json", DISCS_JSON.replace("\"moves\"", derived)),
    ];
    for (name, text) in &samples {
        Puzzle::parse(name, text).unwrap();
        let loads = |&seed: &u64| {
            let text = damaged(text, seed);
            catch_unwind(|| Puzzle::parse(name, &text).is_ok()).unwrap_or_else(|_| panic!("{text}"))
        };
        assert!(rounds(1500).filter(loads).count() > 10, "{name}: little damage was harmless");
        // The command also draws each mistake, and works with what loads.
        for seed in rounds(25) {
            let text = damaged(text, seed);
            let to = ["puz", "tws", "kpuzzle"][seed as usize % 3];
            let run = folder(&[(name, &text)]).run(&format!("convert {name} --to {to}"));
            assert!(matches!(run.code, 0 | 1), "{text}\n{}", run.stderr);
        }
    }
}

#[test]
fn damaged_cases_and_goals_are_solved_or_refused() {
    let folder = folder(&[("discs.tws", DISCS), ("goal.json", PATTERN)]);
    let uses = [
        (CASES, "--input damaged.json"),
        (PATTERN, "--input damaged.json --goal goal.json"),
        (PATTERN, "A B --goal damaged.json"),
    ];
    for ((text, args), seed) in uses.into_iter().cartesian_product(rounds(40)) {
        let text = damaged(text, seed);
        folder.write("damaged.json", &text);
        let run = folder.run(&format!("solve discs.tws {args} --slack 0"));
        assert!(matches!(run.code, 0 | 1 | 3), "{text}\n{}", run.stderr);
    }
}
