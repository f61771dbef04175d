//! The cache of tables: shared, limited in size, and on a full disk.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use itertools::Itertools;
use serde_json::Value;

use crate::common::{Folder, Run};

/// A folder with a cache of its own.
struct Cached(Folder);

impl Cached {
    fn command(&self, args: &str) -> Command {
        let mut command = self.0.command(args);
        command.env("PUZZLEC_CACHE", self.0.path("cache")).stdout(Stdio::piped());
        command
    }

    fn run(&self, args: &str) -> String {
        let output = self.command(args).output().unwrap();
        assert!(output.status.success(), "`{args}`: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    fn tables(&self) -> Vec<PathBuf> {
        let listing: Value = serde_json::from_str(&self.run("cache --format json")).unwrap();
        let path = |table: &Value| self.0.path("cache").join(table["file"].as_str().unwrap());
        listing["tables"].as_array().unwrap().iter().map(path).collect()
    }
}

/// A question that stores a table.
const SOLVE: &str = "solve rings.puz \"A B C A2 C B' A C' B2 A' C2 B\" --all --prepare --memory 2M";
const RINGS: &str = "orbit beads { a b c d e f g h i }
move A { beads (a b c d e) }
move B { beads (e f g h) }
move C { beads (b i g c) }
";

fn cached() -> Cached {
    let folder = Folder::new();
    folder.write("rings.puz", RINGS);
    Cached(folder)
}

#[test]
fn two_processes_share_a_cache_and_none_needs_one() {
    let cache = cached();
    let both = [(); 2].map(|()| cache.command(SOLVE).spawn().unwrap());
    let [first, second] = both.map(|child| child.wait_with_output().unwrap());
    assert!(first.status.success() && first == second);
    assert_eq!(fs::read_dir(cache.0.path("cache")).unwrap().count(), cache.tables().len());

    // Not even root can write under a plain file.
    let unwritable = cached();
    unwritable.0.write("cache", "not a folder");
    assert_eq!(unwritable.run(SOLVE).into_bytes(), first.stdout);

    cache.0.write("cache/notes.txt", "mine");
    assert!(!cache.tables().is_empty() && cache.run("cache clear").contains("Removed"));
    let left = fs::read_dir(cache.0.path("cache")).unwrap().map(|file| file.unwrap().file_name());
    assert_eq!(left.collect_vec(), ["notes.txt"]);
    assert!(cache.run("cache --clear").contains("no tables"));
}

#[test]
fn the_least_recently_used_tables_go_when_the_limit_is_reached() {
    let cache = cached();
    // Other labels for the same places make tables of one size, under other names.
    let solve = |order: &str, limit: &str| {
        cache.0.write("rings.puz", &RINGS.replacen("a b c d e f g h i", order, 1));
        let before = cache.tables();
        let run = Run::of(cache.command(SOLVE).env("PUZZLEC_CACHE_LIMIT", limit));
        assert_eq!(run.code, 0, "{run:?}");
        cache.tables().into_iter().filter(|table| !before.contains(table)).collect_vec()
    };
    let bytes = || cache.tables().iter().map(|it| fs::metadata(it).unwrap().len()).sum::<u64>();
    let [first, second] = ["a b c d e f g h i", "b a c d e f g h i"].map(|order| solve(order, ""));
    assert!(!first.is_empty() && !second.is_empty());
    let limit = bytes() * 5 / 4;
    assert!(solve("a b c d e f g h i", &limit.to_string()).is_empty());
    assert!(!solve("a c b d e f g h i", &limit.to_string()).is_empty());
    assert!(bytes() <= limit);
    assert!(first.iter().all(|it| it.exists()) && !second.iter().all(|it| it.exists()));
}

#[test]
fn a_limit_is_a_size_and_a_larger_table_is_not_kept() {
    let cache = cached();
    let with = |args, limit| Run::of(cache.command(args).env("PUZZLEC_CACHE_LIMIT", limit));
    let run = with(SOLVE, "0");
    assert!(run.code == 0 && run.stderr.contains("PUZZLEC_CACHE_LIMIT is 0 B"), "{run:?}");
    assert!(cache.tables().is_empty());
    assert!(with("cache --format json", "2 gb").stdout.contains("\"limit_bytes\":2147483648"));
    for run in [with(SOLVE, "lots"), with("cache", "lots")] {
        assert!(run.code == 1 && run.stderr.contains("`lots`, which is no size"), "{run:?}");
    }
}

#[cfg(unix)]
#[test]
fn a_full_disk_costs_no_answer_and_leaves_no_file() {
    let cache = cached();
    let mut command = cache.0.command_with_room(SOLVE, 300);
    let run = Run::of(command.env("PUZZLEC_CACHE", cache.0.path("cache")));
    assert!(run.code == 0 && run.stderr.contains("Cannot store a table"), "{run:?}");
    assert_eq!(fs::read_dir(cache.0.path("cache")).unwrap().count(), 0);
    assert_eq!(run.stdout, cache.run(SOLVE));
}

/// The sections of a table's file. They follow its header, their lengths and its title, and each
/// of these parts is padded.
#[cfg(target_endian = "little")]
fn sections(file: &[u8]) -> Vec<u8> {
    let number = |at: usize| u64::from_le_bytes(file[at..at + 8].try_into().unwrap()) as usize;
    let padded = |length: usize| length.next_multiple_of(128);
    let (count, title) = (number(64), number(72));
    let (mut at, mut bytes) = (128 + padded(8 * count) + padded(title), Vec::new());
    for length in (0..count).map(|section| number(128 + 8 * section)) {
        bytes.extend_from_slice(&file[at..at + length]);
        at += padded(length);
    }
    bytes
}

/// A stored table is trusted by its key, so a change to how tables are built must change the keys.
#[test]
#[cfg(target_endian = "little")]
fn tables_are_built_as_they_were_when_their_format_was_numbered() {
    use puzzlec::{Puzzle, Silent, SolveOptions};

    // The tables of the 3x3 sliding puzzle are too small to be stored.
    let (cube, tiles) = (Puzzle::load("222"), Puzzle::load_with("sliding", &[("width", "4")]));
    let pinned = [
        (cube, "R U F", "crates/solve/src/prune/table.rs", "edddfea8340aad0b7d22442e4bc4730c"),
        (tiles, "R D", "crates/solve/src/shapes/pruning.rs", "75bced99472664feef100a902f87a736"),
    ];
    for (puzzle, scramble, file, hash) in pinned {
        let (folder, mut options) = (Folder::new(), SolveOptions::default());
        (options.optimal, options.prepare) = (true, true);
        (options.cache, options.memory) = (Some(folder.path("")), Some(64 << 20));
        puzzle.unwrap().solve(scramble, &options, &Silent).unwrap();
        let paths = fs::read_dir(folder.path("")).unwrap().map(|entry| entry.unwrap().path());
        let tables = paths.filter(|path| path.extension().is_some_and(|it| it == "puzzlec-table"));
        let bytes = tables.map(|path| sections(&fs::read(path).unwrap())).sorted().concat();
        assert!(bytes.len() > 100_000, "too little is stored for {file}");
        assert_eq!(
            format!("{:032x}", twox_hash::XxHash3_128::oneshot(&bytes)),
            hash,
            "the tables have changed: raise `FORMAT` in {file}, and pin them anew"
        );
    }
}
