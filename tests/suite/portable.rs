//! Every engine from the command line, with only the instructions that all processors have.

use serde_json::{Value, json};

use crate::common::Folder;

fn portable(args: &str) -> String {
    let folder = Folder::new();
    // A stored table could have been filled by the other kernels.
    let mut command = folder.command(args);
    command.env("PUZZLEC_PORTABLE", "1").env("PUZZLEC_CACHE", folder.path(""));
    let output = command.output().unwrap();
    assert!(output.status.success(), "`{args}`: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn answer(args: &str) -> Value {
    serde_json::from_str(&portable(&format!("{args} --format json"))).unwrap()
}

fn assert_counts(args: &str, published: &[u64]) {
    let published: Vec<_> = published.iter().map(u64::to_string).collect();
    assert_eq!(answer(args)["studies"][0]["counts"], json!(published), "`{args}`");
}

/// OEIS A079761.
const POCKET_CUBE: [u64; 12] =
    [1, 9, 54, 321, 1847, 9992, 50136, 227536, 870072, 1887748, 623800, 2644];
/// OEIS A080601.
const CUBE: [u64; 6] = [1, 18, 243, 3240, 43239, 574908];

#[test]
fn the_plan_says_that_it_is_portable() {
    assert!(portable("analyze 222 --explain").contains("Instructions  portable"));
}

#[test]
fn a_grid_is_counted_in_memory_and_in_a_work_folder() {
    assert_counts("analyze 222", &POCKET_CUBE);
    assert_counts("analyze 222 --work w", &POCKET_CUBE);
}

#[test]
fn sorted_levels_are_counted_in_memory_and_in_a_work_folder() {
    assert_counts("analyze 333 --depth 5", &CUBE);
    assert_counts("analyze 333 --depth 5 --work w", &CUBE);
}

#[test]
fn cosets_are_counted() {
    let folder = Folder::new();
    for share in [1, 2] {
        folder.write(
            &share.to_string(),
            &portable(&format!("analyze 333 --depth 5 --shard {share}/2")),
        );
    }
    let merged: Value =
        serde_json::from_str(&folder.run("merge 1 2 --format json").stdout).unwrap();
    assert_eq!(merged["studies"][0]["counts"], json!(CUBE.map(|count| count.to_string())));
}

#[test]
fn the_better_of_two_crosses_is_tallied() {
    let study = &answer("analyze studies/cross --study opposite")["studies"][0];
    // Lars Vandenbergh's count of the cases that need six turns.
    assert_eq!(study["counts"][6], "2311536662");
}

#[test]
fn cubes_are_solved_optimally_and_in_two_phases() {
    // The checkerboard and the T permutation.
    for (scramble, shortest) in
        [("U2 D2 F2 B2 R2 L2", 6), ("R U R' U' R' F R2 U' R' U' R U R' F'", 11)]
    {
        for flag in ["--optimal", "--method kociemba"] {
            let solved = answer(&format!("solve 333 \"{scramble}\" {flag}"));
            assert!(flag != "--optimal" || solved["length"] == shortest, "{solved}");
            let solution = solved["solution"].as_str().unwrap();
            assert_eq!(answer(&format!("apply 333 \"{scramble} {solution}\""))["solved"], true);
        }
    }
}
