//! Seeded random puzzles in each format, against a plain search.

use itertools::Itertools;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::seq::IndexedRandom;

use super::folder;
use super::plain::{Plain, Position, Tool};

const SEEDS: u64 = 8;

fn counts(distances: &[(Position, usize)]) -> Vec<u64> {
    distances.iter().map(|it| it.1).dedup_with_count().map(|(count, _)| count as u64).collect()
}

fn check(tool: Tool, file: &str) {
    for seed in 0..SEEDS {
        let random = &mut Random::seed_from_u64(seed);
        let plain = Plain::random(tool, random);
        let text = plain.text(tool);
        let folder = folder(&[(file, &text)]);
        let distances = plain.distances(false);
        let (halves, quarters) = (counts(&distances), counts(&plain.distances(true)));
        assert_eq!(folder.counts(file), halves, "{text}");
        assert_eq!(folder.counts(&format!("{file} --metric qtm")), quarters, "{text}");

        let cases = distances.sample(random, 4).collect_vec();
        let written = |(index, (position, _)): (usize, &&(Position, usize))| match tool {
            Tool::Cubing => format!("{}\n", plain.pattern(position)),
            Tool::Twsearch if index % 2 == 1 => {
                format!("ScrambleState s\n{}", plain.body(position, 0))
            }
            _ => format!("Scramble s\n{}", plain.body(position, 1)),
        };
        folder.write("cases", &cases.iter().enumerate().map(written).join(""));
        let solutions = folder.solutions(&format!("{file} --input cases"));
        for ((position, distance), solution) in cases.iter().zip_eq(&solutions) {
            assert_eq!(solution.split_whitespace().count(), *distance, "{solution} on {text}");
            assert_eq!(plain.replay(position, solution), plain.solved, "{solution} on {text}");
        }

        for (target, copy) in [("puz", "copy.puz"), ("tws", "copy.tws"), ("kpuzzle", "copy.json")] {
            let run = folder.run(&format!("convert {file} --to {target}"));
            if run.code != 0 {
                let is_beyond = match target {
                    "tws" if tool == Tool::Cubing => run.stderr.contains("part of their twist"),
                    "tws" => tool == Tool::Ksolve && plain.is_restricted(),
                    _ => target == "kpuzzle" && plain.is_restricted(),
                };
                assert!(is_beyond && run.stderr.contains("cannot express"), "{}{text}", run.stderr);
                continue;
            }
            folder.write(copy, &run.stdout);
            assert_eq!(folder.counts(copy), halves, "{}", run.stdout);
        }
    }
}

#[test]
fn ksolve_puzzles_agree_with_a_plain_search() {
    check(Tool::Ksolve, "random.def");
}

#[test]
fn twsearch_puzzles_agree_with_a_plain_search() {
    check(Tool::Twsearch, "random.tws");
}

#[test]
fn kpuzzles_agree_with_a_plain_search() {
    check(Tool::Cubing, "random.json");
}
