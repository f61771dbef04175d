//! A stored table is trusted by its key, so a change to how tables are built must change the keys.

use itertools::Itertools;
use puzzlec_solve::StoredTable;
use twox_hash::XxHash3_128;

use crate::store::Store;
use crate::{Puzzle, Silent, SolveOptions};

/// A hash of all the tables that a solver stores when it is prepared.
fn hash_of_tables(puzzle: &Puzzle, scramble: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let (cache, memory) = (Some(folder.path().to_owned()), Some(64 << 20));
    let options =
        SolveOptions { optimal: true, prepare: true, cache, memory, ..Default::default() };
    puzzle.solve(scramble, &options, &Silent).unwrap();
    let store = Store::new(folder.path().to_owned());
    let tables = store.all().unwrap().into_iter().map(|entry| {
        let stored = store.load(&entry).unwrap();
        (0..stored.sections()).flat_map(|at| stored.section(at)).copied().collect_vec()
    });
    let bytes = tables.sorted().concat();
    assert!(bytes.len() > 100_000, "{} has stored too little", puzzle.name);
    format!("{:032x}", XxHash3_128::oneshot(&bytes))
}

#[test]
fn tables_are_built_as_they_were_when_their_format_was_numbered() {
    let pinned = [
        ("222", "R U F", "crates/solve/src/prune/table.rs", "04da3a178c78336f990f8538c5cbbf9f"),
        ("sliding", "R D", "crates/solve/src/shapes/bounds.rs", "HASH2"),
    ];
    for (name, scramble, file, hash) in pinned {
        let found = hash_of_tables(&Puzzle::load(name).unwrap(), scramble);
        assert_eq!(
            found, hash,
            "the tables have changed: raise `FORMAT` in {file}, and pin them anew"
        );
    }
}
