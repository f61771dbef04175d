//! The sizes of large puzzles. A run of puzzlec compiles the definition, finds the group's order and
//! the number of positions, and proves the counting bound. twsearch finds only the order.

use std::path::Path;

use crate::Result;
use crate::programs::{TWSEARCH_SAMPLES, puzzlec, twsearch};
use crate::run::{agree, best, numbers_after};
use crate::table::{Aim, Figure, Outcome, Row, Section};

pub const SECTION: Section = Section {
    name: "order",
    title: "Group orders",
    unit: "Seconds",
    has_peers: true,
    has_ratios: true,
    rows,
};

/// Samples of twsearch, which both programs read.
const SAMPLES: [&str; 2] = ["7x7x7", "gigaminx"];

/// A name, the puzzle's arguments, its published bound, and the aim in seconds.
const SHIPPED: [(&str, &str, u64, f64); 7] = [
    ("7x7x7", "cubes/nxn --set n=7", 99, 1.0),
    ("Gigaminx", "minxes/gigaminx", 152, 1.0),
    ("Teraminx", "minxes/teraminx", 299, 10.0),
    ("4x4x4", "cubes/nxn --set n=4 --metric btm", 29, 10.0),
    ("20x20x20", "cubes/nxn --set n=20", 690, 10.0),
    ("50x50x50", "cubes/nxn --set n=50", 3720, 10.0),
    ("10000x10000x10000", "cubes/nxn --set n=10000", 79_634_546, 10.0),
];

fn rows() -> Vec<Row> {
    let samples = SAMPLES.map(|name| {
        Row::new(&format!("file-{name}"), &format!("`{name}.tws`"), move || compare(name))
            .aim(Aim::RatioOver(1.0))
    });
    let shipped = SHIPPED.map(|(name, puzzle, bound, seconds)| {
        let measure = move || {
            let run = best(&mut puzzlec(&format!("analyze {puzzle} --depth 0 --format json")))?;
            agree(run.json()?["studies"][0]["gods_number"]["lower"].as_u64(), Some(bound))?;
            Ok(run.time.alone())
        };
        Row::new(name, &format!("`{puzzle}`"), measure).aim(Aim::Seconds(seconds))
    });
    samples.into_iter().chain(shipped).collect()
}

fn compare(sample: &str) -> Result<Outcome> {
    let file = TWSEARCH_SAMPLES.path()?.join(format!("main/{sample}.tws"));
    let run = best(puzzlec("analyze --depth 0 --format json").arg(&file))?;
    let order = run.json()?["group_order"].as_str().unwrap_or_default().parse()?;
    Ok(run.time.beside("twsearch", schreier_sims(&file, order)))
}

fn schreier_sims(file: &Path, ours: f64) -> Result<Figure> {
    let run = best(&mut twsearch("--schreiersims", file)?)?;
    // It multiplies in floating point, so only the first digits are exact.
    let theirs = numbers_after(&run.output, "extends size to ").last().unwrap_or_default();
    agree(format!("{ours:.12e}"), format!("{theirs:.12e}"))?;
    Ok(run.time)
}
