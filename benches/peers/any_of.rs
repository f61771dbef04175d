//! The cross on the best of several colours, beside a program that was written for it alone.

use crate::Result;
use crate::census::counts;
use crate::programs::{CROSS_BASELINE, puzzlec};
use crate::run::{agree, best};
use crate::table::{Aim, Figure, Row, Section};

pub const SECTION: Section = Section {
    name: "any-of",
    title: "Any-of counting",
    unit: "Seconds",
    has_peers: true,
    has_ratios: true,
    rows,
};

/// Each study, the largest of Lars Vandenbergh's counts for it, and its aim in seconds.
const STUDIES: [(&str, u64, f64); 3] =
    [("fixed", 97_254, 0.05), ("opposite", 2_311_536_662, 1.0), NEUTRAL];
const NEUTRAL: (&str, u64, f64) = ("neutral", 543_580_917_185, 15.0);

fn rows() -> Vec<Row> {
    let alone = STUDIES.map(|(study, largest, seconds)| {
        let measure = move || Ok(count(study, largest, 2)?.0.alone());
        Row::new(study, &format!("`{study}`, two threads"), measure).aim(Aim::Seconds(seconds))
    });
    // The baseline has one thread.
    let beside = Row::new("baseline", "`neutral`, one thread", || {
        let (ours, counts) = count(NEUTRAL.0, NEUTRAL.1, 1)?;
        Ok(ours.beside("C baseline", baseline(counts)))
    });
    alone.into_iter().chain([beside.aim(Aim::RatioOver(1.0))]).collect()
}

fn count(study: &str, largest: u64, threads: usize) -> Result<(Figure, Vec<u64>)> {
    let args = format!("analyze studies/cross --study {study} --threads {threads} --format json");
    let run = best(&mut puzzlec(&args))?;
    let counts = counts(&run)?;
    agree(counts.iter().max(), Some(&largest))?;
    Ok((run.time, counts))
}

fn baseline(ours: Vec<u64>) -> Result<Figure> {
    let run = best(&mut CROSS_BASELINE.command("UDFBRL htm")?)?;
    agree(ours, run.output.split_whitespace().flat_map(str::parse).collect())?;
    Ok(run.time)
}
