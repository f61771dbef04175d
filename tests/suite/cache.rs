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
