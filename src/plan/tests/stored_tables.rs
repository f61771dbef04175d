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
    // The tables of the 3x3 sliding puzzle are too small to be stored.
    let (cube, tiles) = (Puzzle::load("222"), Puzzle::load_with("sliding", &[("width", "4")]));
    let pinned = [
        (cube, "R U F", "crates/solve/src/prune/table.rs", "04da3a178c78336f990f8538c5cbbf9f"),
        (tiles, "R D", "crates/solve/src/shapes/pruning.rs", "75bced99472664feef100a902f87a736"),
    ];
    for (puzzle, scramble, file, hash) in pinned {
        let found = hash_of_tables(&puzzle.unwrap(), scramble);
        assert_eq!(
            found, hash,
            "the tables have changed: raise `FORMAT` in {file}, and pin them anew"
        );
    }
}
