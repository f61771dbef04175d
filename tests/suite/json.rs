//! A result of the library serialises as the command's `--format json` prints it.

use puzzlec::{AnalyzeOptions, Puzzle, Silent, SolveOptions};
use serde::Serialize;

use crate::common::Folder;

#[track_caller]
fn assert_printed(command: &str, result: &impl Serialize) -> serde_json::Value {
    let run = Folder::new().run(&format!("{command} --format json"));
    assert_eq!(serde_json::to_string(result).unwrap(), run.stdout.trim_end(), "{run:?}");
    serde_json::from_str(&run.stdout).unwrap()
}

#[test]
fn the_library_and_the_command_give_the_same_json() {
    let puzzle = Puzzle::load("222").unwrap();
    let mut options = AnalyzeOptions::default();
    options.moves = Some("R,U".into());
    let analysis = puzzle.analyze(&options, &Silent).unwrap();
    let printed = assert_printed("analyze 222 --moves R,U", &analysis);
    assert_eq!(printed["positions"], "29160");
    assert_eq!(printed["studies"][0], serde_json::to_value(&analysis.studies()[0]).unwrap());

    let mut options = SolveOptions::default();
    options.optimal = true;
    let answer = puzzle.solve("R U2 F", &options, &Silent).unwrap();
    assert_eq!(assert_printed("solve 222 --optimal 'R U2 F'", &answer)["length"], 3);
}
