//! The first share of some counts, on one thread, as the shares get more numerous.

use crate::programs::puzzlec;
use crate::run::best;
use crate::table::{Row, Section};

pub const SECTION: Section = Section {
    name: "shards",
    title: "Shards",
    unit: "Seconds",
    has_peers: false,
    has_ratios: false,
    rows,
};

/// A name, the question, and the numbers of shares.
const TASKS: [(&str, &str, &[usize]); 4] = [
    ("333-9", "333 --depth 9", &[1, 4, 16]),
    ("333-10", "333 --depth 10", &[8, 64]),
    ("megaminx", "megaminx --depth 6", &[1, 4, 16]),
    ("cross", "studies/cross --study neutral", &[1, 4, 16]),
];

fn rows() -> Vec<Row> {
    let row = |name, question, count| {
        let args = format!("{question} --shard 1/{count}");
        Row::new(&format!("{name}-of-{count}"), &format!("`{args}`"), move || {
            let run = best(&mut puzzlec(&format!("analyze {args} --threads 1")))?;
            Ok(run.showing("puzzlec_share")?.alone())
        })
    };
    let rows = TASKS
        .map(|(name, question, counts)| counts.iter().map(move |count| row(name, question, count)));
    rows.into_iter().flatten().collect()
}
