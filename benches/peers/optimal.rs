//! Optimal solving, beside vcube, nissy and twsearch. They must agree on every length.

use crate::Result;
use crate::programs::{NISSY, TWSEARCH, TWSEARCH_SAMPLES, VCUBE};
use crate::run::{agree, numbers_after, once, until};
use crate::scrambles::{self, CUBE_TURNS, Cubes, FIFTEEN_TURNS, MINX_TURNS, RANDOM};
use crate::solving::{Solved, solve};
use crate::table::{Aim, Figure, Outcome, Row, Section};

pub const SECTION: Section = Section {
    name: "optimal",
    title: "Optimal solving",
    unit: "Seconds",
    has_peers: true,
    has_ratios: true,
    rows,
};

/// A peer's time, and the lengths that it found.
type Lengths = (Figure, Vec<u64>);

/// A solver of the 3x3x3, and the size of its table.
type Peer = (&'static str, &'static str, fn(&[String]) -> Result<Lengths>);

const CUBES: [(&str, &str, Cubes, Peer); 3] = [
    ("vcube-15", "3x3x3, 10 of 15 turns, 2.42 GiB", FIFTEEN_TURNS, ("vcube", "2.42G", vcube)),
    ("vcube-random", "3x3x3, 10 random, 2.42 GiB", RANDOM, ("vcube", "2.42G", vcube)),
    ("nissy-15", "3x3x3, 10 of 15 turns, 30 MiB", FIFTEEN_TURNS, ("nissy", "30M", nissy)),
];

/// A puzzle that twsearch has too.
#[derive(Clone, Copy)]
struct Shared {
    title: &'static str,
    args: &'static str,
    sample: &'static str,
    turns: &'static [&'static str],
}

const MEGAMINX: Shared =
    Shared { title: "Megaminx", args: "megaminx", sample: "megaminx", turns: MINX_TURNS };
const KILOMINX: Shared = Shared {
    title: "Kilominx",
    args: "megaminx --goal solved(corners)",
    sample: "kilominx",
    turns: MINX_TURNS,
};
const CUBE: Shared = Shared { title: "3x3x3", args: "333", sample: "3x3x3", turns: CUBE_TURNS };

/// The faces that scramble a minx when all may solve it.
const HALF_A_MINX: &str = "U,F,R,L,BL,BR";
const CASES: usize = 20;

/// A name, the puzzle, the only faces that may turn, and the length of its scrambles.
const OTHERS: [(&str, Shared, Option<&str>, usize); 6] = [
    ("megaminx-all", MEGAMINX, None, 9),
    ("megaminx-two", MEGAMINX, Some("U,R"), 20),
    ("megaminx-three", MEGAMINX, Some("U,R,F"), 14),
    ("kilominx-all", KILOMINX, None, 9),
    ("kilominx-four", KILOMINX, Some("U,R,F,L"), 13),
    ("333-three", CUBE, Some("U,R,F"), 19),
];

fn rows() -> Vec<Row> {
    let cubes = CUBES.map(|(name, task, kind, (peer, memory, theirs))| {
        let measure = move || {
            let cases = scrambles::cubes(kind, 10)?;
            let ours = solve(&format!("333 --optimal --prepare --memory {memory}"), &cases)?;
            Ok(compared(&ours, peer, theirs(&cases)))
        };
        Row::new(name, task, measure).aim(Aim::RatioOver(1.0)).only_by_name(kind == RANDOM)
    });
    let others = OTHERS.map(|(name, puzzle, faces, length)| {
        let group = faces.map_or(String::new(), |faces| format!(" `<{faces}>`"));
        let task = format!("{}{group}, {CASES} of {length} turns", puzzle.title);
        Row::new(&format!("twsearch-{name}"), &task, move || puzzle.compare(faces, length))
            .aim(Aim::RatioOver(10.0))
    });
    cubes.into_iter().chain(others).collect()
}

fn compared(ours: &Solved, peer: &'static str, theirs: Result<Lengths>) -> Outcome {
    let checked = |(time, lengths)| agree(ours.lengths(), lengths).map(|()| time);
    ours.time.beside(peer, theirs.and_then(checked))
}

fn vcube(cases: &[String]) -> Result<Lengths> {
    let run = until(&mut VCUBE.solver("-c 112 -w 1 -O")?, cases, |_| false)?;
    let lengths = run.output.lines().filter_map(|line| line.split(' ').nth(2)?.parse().ok());
    let value = numbers_after(&run.notes, "Total time: ").next().ok_or("vcube gave no time")?;
    Ok((Figure { value, ..run.time }, lengths.collect()))
}

/// Its shell solves one cube a run. Reading the table takes a hundredth of that time.
fn nissy(cases: &[String]) -> Result<Lengths> {
    let solve =
        |case| once(NISSY.solver("solve_scramble -solver h48h0 -n 1 -M 20 -t 1 -moves")?.arg(case));
    let runs: Vec<_> = cases.iter().map(solve).collect::<Result<_>>()?;
    let lengths = runs.iter().map(|run| run.output.split_whitespace().count() as u64);
    Ok((Figure::total(runs.iter().map(|run| run.time)), lengths.collect()))
}

impl Shared {
    /// Neither has a stored table.
    fn compare(&self, faces: Option<&str>, length: usize) -> Result<Outcome> {
        let scrambling: Vec<_> = faces.unwrap_or(HALF_A_MINX).split(',').collect();
        let cases = scrambles::seeded(&scrambling, self.turns, length, CASES);
        let moves = faces.map_or(String::new(), |faces| format!("--moves {faces}"));
        let ours =
            solve(&format!("{} {moves} --optimal --no-cache --memory 1G", self.args), &cases)?;
        Ok(compared(&ours, "twsearch", self.twsearch(&moves, &cases)))
    }

    fn twsearch(&self, moves: &str, cases: &[String]) -> Result<Lengths> {
        let mut command = TWSEARCH.solver(&format!("-t 1 -M 1024 --nowrite {moves} -s"))?;
        command.arg(TWSEARCH_SAMPLES.path()?.join(format!("symm/{}.tws", self.sample)));
        let run = until(&mut command, cases, |_| false)?;
        let lengths = numbers_after(&run.output, "solution max depth ");
        Ok((run.time, lengths.map(|length| length as u64).collect()))
    }
}
