//! Studies of cycles.

use std::fs;

use crate::Result;
use crate::programs::{puzzlec, scratch};
use crate::run::best;
use crate::table::{Aim, Outcome, Row, Section};

pub const SECTION: Section = Section {
    name: "cycles",
    title: "Cycles",
    unit: "Seconds",
    has_peers: false,
    has_ratios: false,
    rows,
};

/// The megaminx's studies, which price methods as `studies/bld` does.
const MEGAMINX: &str = "
use \"megaminx\"
study basic       { value basic(edges) }
study full_parity { value full_parity(edges) }
study whole       { value full_parity(edges) + full_parity(corners) }
";
/// 30! 2^28, the positions of its edges.
const EDGES: &str = "71,203,272,378,989,581,184,160,204,985,466,880,000,000";

/// A name, the arguments of `analyze`, a figure that only the whole task gives, and an aim in seconds.
const TASKS: [(&str, &str, &str, Option<f64>); 6] = [
    ("bld", "studies/bld", "9.098560", Some(1.0)),
    ("bld-big", "studies/bld-big", "10.887824", None),
    ("minx-basic", "minx.puz --study basic", "15.414908", Some(5.0)),
    ("minx-parity", "minx.puz --study full_parity", EDGES, Some(5.0)),
    ("minx-one-thread", "minx.puz --study full_parity --threads 1", EDGES, None),
    ("minx-whole", "minx.puz --study whole", "about 1.0e68", None),
];

fn rows() -> Vec<Row> {
    let rows = TASKS.map(|(name, args, shows, seconds)| {
        Row::new(name, &format!("`{args}`"), move || time(args, shows))
            .aim(seconds.map(Aim::Seconds))
    });
    rows.into()
}

fn time(args: &str, shows: &str) -> Result<Outcome> {
    let shipped = include_str!("../../puzzles/studies/bld.puz");
    let between = || shipped.split_once("# ---- Counting cycles")?.1.split_once("# ---- The whole");
    let (methods, _) = between().ok_or("`studies/bld` lacks the headings around its methods")?;
    let folder = scratch()?;
    fs::write(folder.path().join("minx.puz"), format!("{methods}{MEGAMINX}"))?;
    Ok(best(puzzlec(&format!("analyze {args}")).current_dir(&folder))?.showing(shows)?.alone())
}
