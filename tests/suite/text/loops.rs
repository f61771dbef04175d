//! What one command prints, the others read back as the same thing: on every shipped puzzle, and on
//! random ones whose names run into each other.

use itertools::Itertools;
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use super::{answers, ask};
use crate::common::Folder;

/// A puzzle with more is solved with one move only, since its group takes a while to find.
const MANY_PIECES: u64 = 60;

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn texts(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(text).collect()
}

struct Trial<'a> {
    folder: &'a Folder,
    puzzle: &'a str,
}

impl Trial<'_> {
    fn command(&self, verb: &str, position: &str) -> String {
        shlex::try_join([verb, self.puzzle, &format!(" {position}")]).unwrap()
    }

    fn apply(&self, sequence: &str) -> Value {
        ask(self.folder, &self.command("apply", sequence))
    }

    fn solve(&self, positions: &[String], flags: &str) -> Vec<Value> {
        let lines = positions.iter().map(|it| if it.is_empty() { "(no moves)" } else { it });
        self.folder.write("positions.txt", &lines.collect_vec().join("\n"));
        let found = answers(
            self.folder,
            &format!("solve {} --input positions.txt --optimal {flags}", self.puzzle),
        );
        assert_eq!(found.len(), positions.len(), "{}: {positions:?}", self.puzzle);
        found
    }

    fn assert_solves(&self, scramble: &str, solution: &str) {
        let both = format!("{scramble} {solution}");
        assert_eq!(self.apply(&both)["solved"], true, "{}: {both}", self.puzzle);
    }

    /// What two moves do that are not blocked and do not cancel.
    fn short_sequence(&self, moves: &[&str], random: &mut Random) -> Value {
        let found = (0..200).find_map(|_| {
            let turn = |random: &mut Random| {
                let amount = ["", "'", "2", "3"].choose(random).unwrap();
                format!("({}){amount}", moves.choose(random).unwrap())
            };
            let sequence = [turn(random), turn(random)].join(" ");
            let run = self.folder.run(&(self.command("apply", &sequence) + " --format json"));
            let applied: Value = serde_json::from_str(&run.stdout).ok()?;
            (applied["solved"] == false).then_some(applied)
        });
        found.unwrap_or_else(|| panic!("{}: no sequence of {moves:?} does anything", self.puzzle))
    }

    fn close_the_loop(&self, summary: &Value, random: &mut Random) {
        let (folder, puzzle) = (self.folder, self.puzzle);
        let metric = &summary["metrics"][0];
        let mut moves = [texts(&metric["moves"]), texts(&metric["free"])].concat();
        let mut flags = String::new();
        let orbits = summary["orbits"].as_array().unwrap();
        if orbits.iter().map(|it| it["pieces"].as_u64().unwrap()).sum::<u64>() > MANY_PIECES {
            moves = vec![moves.choose(random).unwrap()];
            flags = format!("--moves {}", moves[0]);
        }
        let first = self.short_sequence(&moves, random);
        let sequence = text(&first["simplified"]);
        let (applied, context) = (self.apply(sequence), format!("{puzzle}: {sequence}"));
        assert_eq!(applied["cycles"], first["cycles"], "{context}");
        let undone = self.apply(&format!("{sequence} {}", text(&applied["inverse"])));
        assert!(undone["cycles"].as_object().unwrap().is_empty(), "{context}");

        let converted = folder.run(&format!("convert {puzzle} --to puz"));
        assert_eq!(converted.code, 0, "{context}: {}", converted.stderr);
        folder.write("copy.puz", &converted.stdout);
        let copied = Trial { folder, puzzle: "copy.puz" }.apply(sequence);
        for key in ["order", "simplified", "lengths"] {
            assert_eq!(copied[key], applied[key], "{context}");
        }

        // The position in each of its forms.
        let cycles = applied["cycles"].as_object().unwrap().iter();
        let cycles = cycles.map(|(orbit, cycles)| format!("{orbit} {}", text(cycles))).join(" ");
        let forms = [Some(sequence), Some(&cycles), applied["facelets"].as_str()];
        let found =
            self.solve(&forms.into_iter().flatten().map(str::to_owned).collect_vec(), &flags);
        assert!(found.iter().map(|it| &it["length"]).all_equal(), "{context}: {found:?}");
        for solution in found.iter().map(|it| text(&it["solution"])).unique() {
            self.assert_solves(sequence, solution);
        }

        // Each start of the solution leaves as much to do as the rest of it costs.
        let words = text(&found[0]["solution"]).split(' ').collect_vec();
        let begun = (1..=words.len()).map(|done| format!("{sequence} {}", words[..done].join(" ")));
        let begun = begun.collect_vec();
        let cost = |applied: &Value| applied["lengths"][text(&metric["name"])].as_f64().unwrap();
        let total = cost(&applied) + found[0]["length"].as_f64().unwrap();
        for (start, left) in begun.iter().zip(self.solve(&begun, &flags)) {
            let rest = total - cost(&self.apply(start));
            assert_eq!(left["length"].as_f64(), Some(rest), "{puzzle}: {start}");
        }
    }

    fn scrambles_read_back(&self, flags: &str) {
        let drawn =
            ask(self.folder, &format!("scramble {} --seed 1 --count 2 {flags}", self.puzzle));
        let scrambles = texts(&drawn["scrambles"]).into_iter().map(str::to_owned).collect_vec();
        for (scramble, found) in scrambles.iter().zip(self.solve(&scrambles, flags)) {
            self.assert_solves(scramble, text(&found["solution"]));
        }
    }

    fn algorithms_solve_their_setups(&self, flags: &str) {
        let set = ask(self.folder, &format!("algs {} {flags}", self.puzzle));
        let cases = set["cases"].as_array().unwrap();
        assert!(cases.len() > 1, "{}", self.puzzle);
        let case = cases.last().unwrap();
        self.assert_solves(text(&case["setup"]), text(&case["algorithms"][0]["algorithm"]));
    }
}

#[test]
fn every_shipped_puzzle_reads_what_it_prints() {
    let (folder, random) = (&Folder::new(), &mut Random::seed_from_u64(1));
    let shipped = ask(folder, "list");
    let names = shipped["definitions"].as_array().unwrap().iter().map(|it| text(&it["name"]));
    for puzzle in names.filter(|name| !name.starts_with("studies/")) {
        let trial = Trial { folder, puzzle };
        let summary = ask(folder, &format!("check {puzzle}"));
        trial.close_the_loop(&summary, random);
        // With one move, even the largest puzzle is quick.
        let last = *texts(&summary["metrics"][0]["moves"]).last().unwrap();
        if ["guarded", "fused"].iter().all(|key| summary[key].as_array().unwrap().is_empty()) {
            trial.scrambles_read_back(&format!("--moves {last}"));
            trial.algorithms_solve_their_setups(&format!("--goal solved --moves {last}"));
        }
    }
}

/// Three moves on five pieces, and a notation that renames them among the same few names.
fn random_definition(random: &mut Random) -> String {
    let mut names = ["A", "A2", "AB", "B", "x", "x2", "2B", "R", "Rw", "m"];
    names.shuffle(random);
    let mut text = "orbit beads twist 2 { p[0..5] }\n".to_owned();
    for name in &names[..3] {
        let mut slots = [0, 1, 2, 3, 4];
        slots.shuffle(random);
        let cycle =
            slots[..random.random_range(2..=5)].iter().map(|slot| format!("p[{slot}]")).join(" ");
        text += &format!("move {name} {{ ({cycle})+{} }}\n", random.random_range(0..2));
    }
    let [a, b, c, d, e, ..] = names;
    let lines = [
        format!("notation {{ {d} = {a}' }}\n"),
        format!("notation {{ {b} = {c}  {c} = {b}' }}\n"),
        format!("notation {{ {e} = ({a} {b}') }}\n"),
        "notation \"<move>+\" = <move>2\n".into(),
    ];
    text + &lines.into_iter().filter(|_| random.random_bool(0.5)).join("")
}

#[test]
fn random_puzzles_read_what_they_print() {
    for seed in 0..12 {
        let (folder, random) = (&Folder::new(), &mut Random::seed_from_u64(seed));
        let definition = random_definition(random);
        println!("{definition}");
        folder.write("random.puz", &definition);
        let trial = Trial { folder, puzzle: "random.puz" };
        trial.close_the_loop(&ask(folder, "check random.puz"), random);
        trial.scrambles_read_back("");
    }
}

#[test]
fn any_start_of_an_answer_with_moves_on_the_inverse_leaves_the_rest() {
    let folder = Folder::new();
    let solve = |scramble: &str| {
        let args = shlex::try_join(["solve", "studies/steps", scramble, "--goal", "eo", "--niss"]);
        ask(&folder, &args.unwrap())
    };
    for scramble in ["F U B' R U L2 D R U", "B L F' D2 R U' L D' R2 U", "F R U F L D B U R'"] {
        let found = solve(scramble);
        let solution = text(&found["solution"]).trim_end_matches(')');
        let (normal, inverse) = solution.split_once('(').expect("the inverse is the shorter way");
        let inverse = inverse.split(' ').map(|turn| format!("({turn})"));
        let turns = normal.split_whitespace().map(str::to_owned).chain(inverse).collect_vec();
        for done in 1..=turns.len() {
            let left = solve(&format!("{scramble} {}", turns[..done].join(" ")));
            assert_eq!(left["length"], turns.len() - done, "{scramble}: {turns:?}");
        }
    }
}
