//! The planner's choices, beside the other ways to the same answer.
//!
//! No flag picks an engine or a table, but some leave the planner only one. Each row has the planner's
//! own time and the best of those others, so a ratio under 1 is time that its estimates have lost.

use crate::Result;
use crate::programs::{puzzlec, scratch};
use crate::run::{Run, agree, best, best_of, once};
use crate::scrambles::{CUBE_TURNS, MINX_TURNS, seeded};
use crate::solving::whole_run;
use crate::table::{Aim, Figure, Outcome, Row, Section};

pub const SECTION: Section = Section {
    name: "planner",
    title: "The planner's choices",
    unit: "Seconds",
    has_peers: false,
    has_ratios: true,
    rows,
};

/// A choice may take half as long again as the best.
const AIM: Aim = Aim::RatioOver(2.0 / 3.0);

/// A name, a puzzle, a depth, and whether all its positions can be counted in a moment.
const COUNTS: [(&str, &str, usize, bool); 6] = [
    ("333", "333", 8, false),
    ("megaminx", "megaminx", 5, false),
    ("444", "444", 5, false),
    ("three-faces", "333 --moves U,R,F", 10, false),
    ("two-faces-near", "333 --moves U,R", 12, true),
    ("two-faces-far", "333 --moves U,R", 17, true),
];

/// A name, a puzzle, and its scrambles: their faces, turns, length and number.
type Solves = (&'static str, &'static str, &'static str, &'static [&'static str], usize, usize);

const SOLVES: [Solves; 5] = [
    ("one-cube", "333", "U,D,F,B,R,L", CUBE_TURNS, 12, 1),
    ("many-cubes", "333", "U,D,F,B,R,L", CUBE_TURNS, 14, 30),
    ("three-face-cubes", "333 --moves U,R,F", "U,R,F", CUBE_TURNS, 19, 20),
    ("minxes", "megaminx --moves U,R,F", "U,R,F", MINX_TURNS, 14, 20),
    ("big-cubes", "444", "U,R,F,Uw,Rw,Fw", CUBE_TURNS, 8, 10),
];

/// Sizes of table that are made at once, with no regard to the work.
const TABLES: [&str; 3] = ["16M", "64M", "256M"];

fn rows() -> Vec<Row> {
    let counts = COUNTS.map(|(name, puzzle, depth, is_small)| {
        let task = format!("Counting `{puzzle}` to depth {depth}");
        Row::new(&format!("count-{name}"), &task, move || count(puzzle, depth, is_small))
    });
    let solves = SOLVES.map(|(name, puzzle, faces, turns, length, cases)| {
        let task = format!("Solving {cases} of `{puzzle}`, of {length} turns");
        let cases = seeded(&faces.split(',').collect::<Vec<_>>(), turns, length, cases);
        Row::new(name, &task, move || solve(puzzle, &cases))
    });
    counts.into_iter().chain(solves).map(|row| row.aim(AIM)).collect()
}

fn beside_the_best(own: Figure, others: Vec<(&'static str, Figure)>) -> Result<Outcome> {
    let best = others.into_iter().min_by(|a, b| a.1.value.total_cmp(&b.1.value));
    let (name, time) = best.ok_or("there is no other way")?;
    Ok(own.beside(name, Ok(time)))
}

fn count(puzzle: &str, depth: usize, is_small: bool) -> Result<Outcome> {
    let counts = |run: &Run| Ok::<_, crate::Error>(crate::census::counts(run)?[..=depth].to_vec());
    let analyze = |flags: &str| puzzlec(&format!("analyze {puzzle} --format json {flags}"));
    let own = best(&mut analyze(&format!("--depth {depth}")))?;

    let folder = scratch()?;
    let share = best(&mut puzzlec(&format!("analyze {puzzle} --depth {depth} --shard 1/1")))?;
    std::fs::write(folder.path().join("share"), &share.output)?;
    let merged = once(puzzlec("merge share --format json").current_dir(&folder))?;
    let buckets =
        best_of(|| once(analyze(&format!("--depth {depth} --work")).arg(scratch()?.path())))?;
    let mut others = vec![("a shard", Run { time: share.time, ..merged }), ("buckets", buckets)];
    if is_small {
        others.push(("a whole grid", best(&mut analyze("--complete"))?));
    }
    others.iter().try_for_each(|(_, run)| agree(counts(&own)?, counts(run)?))?;
    beside_the_best(own.time, others.iter().map(|(name, run)| (*name, run.time)).collect())
}

fn solve(puzzle: &str, cases: &[String]) -> Result<Outcome> {
    let solve = |flags: &str| {
        let solved = whole_run(1, &format!("{puzzle} --optimal --no-cache {flags}"), cases);
        solved.map(|(it, _)| (it.time, it.lengths()))
    };
    let (own, lengths) = solve("--memory 1G")?;
    let other = |size| {
        let (time, others) = solve(&format!("--prepare --memory {size}"))?;
        agree(&lengths, &others).map(|()| (size, time))
    };
    beside_the_best(own, TABLES.into_iter().map(other).collect::<Result<_>>()?)
}
