//! Other people's files, from the folder that `PUZZLEC_CORPUS` names.
//!
//! It has folders of definitions, and `expected.tsv`: a path, its group's order, its first counts, whether
//! those are all, and its generators or `*`.

use std::path::{Path, PathBuf};
use std::{env, fs};

use itertools::Itertools;
use puzzlec::{AnalyzeOptions, Puzzle, Reach, Silent};

fn corpus() -> PathBuf {
    env::var_os("PUZZLEC_CORPUS").expect("PUZZLEC_CORPUS must name the corpus's folder").into()
}

fn load(path: &Path) -> Result<Puzzle, String> {
    Puzzle::load(path.to_str().unwrap()).map_err(|error| format!("{}: {error}", path.display()))
}

#[test]
#[ignore = "needs the folder of samples that PUZZLEC_CORPUS names"]
fn every_definition_loads() {
    let corpus = corpus();
    let listing =
        |folder: &Path| fs::read_dir(folder).into_iter().flatten().map(|it| it.unwrap().path());
    let is_definition = |path: &PathBuf| match path.extension().and_then(|it| it.to_str()) {
        Some("json") => fs::read_to_string(path).unwrap().contains("\"orbits\""),
        ending => matches!(ending, Some("def" | "tws")),
    };
    let paths = listing(&corpus).flat_map(|it| listing(&it)).filter(is_definition).collect_vec();
    assert!(!paths.is_empty(), "{} has no definitions", corpus.display());
    let failures = paths.iter().filter_map(|path| load(path).err()).join("\n");
    assert!(failures.is_empty(), "{failures}");
}

#[test]
#[ignore = "needs the folder of samples that PUZZLEC_CORPUS names"]
fn every_expected_row_matches() {
    let corpus = corpus();
    let table = fs::read_to_string(corpus.join("expected.tsv")).unwrap();
    let check = |row: &str| {
        let (path, order, counts, complete, moves) = row.split('\t').next_tuple().unwrap();
        let mut options = AnalyzeOptions::default();
        options.moves = (moves != "*").then(|| moves.to_owned());
        options.hardest = Some(0);
        options.reach = match complete {
            "yes" => Reach::Complete,
            _ => Reach::Depth(counts.matches(',').count() as f64),
        };
        let analysis = load(&corpus.join(path))?.analyze(&options, &Silent);
        let analysis = analysis.map_err(|error| format!("{path}: {error}"))?;
        let found =
            (analysis.group_order().to_string(), analysis.studies()[0].counts().iter().join(","));
        match (&*found.0, &*found.1) == (order, counts) {
            true => Ok(()),
            false => Err(format!("{path}: expected {order} and {counts}, found {found:?}")),
        }
    };
    assert!(table.lines().count() > 1, "expected.tsv has no rows");
    let failures = table.lines().skip(1).filter_map(|row| check(row).err()).join("\n");
    assert!(failures.is_empty(), "{failures}");
}
