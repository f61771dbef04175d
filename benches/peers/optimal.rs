//! Optimal solving, beside vcube, nissy and twsearch. They must agree on every length.

use itertools::Itertools;

use crate::Result;
use crate::programs::{NISSY, TWSEARCH, TWSEARCH_SAMPLES, VCUBE, puzzlec};
use crate::run::{agree, best_of, numbers_after, once, until};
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

/// A solver of the 3x3x3, the size of its table, and how many times as fast puzzlec should be.
type Peer = (&'static str, &'static str, f64, fn(&[String]) -> Result<Lengths>);

const VCUBE_112: Peer = ("vcube", "2.42G", 2.5, vcube);
const NISSY_H0: Peer = ("nissy", "30M", 1.0, |cases| nissy("h48h0", cases));
const NISSY_H6: Peer = ("nissy", "1.8G", 1.0, |cases| nissy("h48h6", cases));

const CUBES: [(&str, &str, Cubes, Peer); 4] = [
    ("vcube-15", "3x3x3, 10 of 15 turns, 2.42 GiB", FIFTEEN_TURNS, VCUBE_112),
    ("vcube-random", "3x3x3, 10 random, 2.42 GiB", RANDOM, VCUBE_112),
    ("nissy-15", "3x3x3, 10 of 15 turns, 30 MiB", FIFTEEN_TURNS, NISSY_H0),
    ("nissy-random", "3x3x3, 10 random, 1.8 GiB", RANDOM, NISSY_H6),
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
    Shared { title: "Megaminx", args: "megaminx", sample: "symm/megaminx", turns: MINX_TURNS };
const KILOMINX: Shared = Shared {
    title: "Kilominx",
    args: "megaminx --goal solved(corners)",
    sample: "symm/kilominx",
    turns: MINX_TURNS,
};
const CUBE: Shared =
    Shared { title: "3x3x3", args: "333", sample: "symm/3x3x3", turns: CUBE_TURNS };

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

/// A sample that both programs read: the moves that scramble it, their turns, and how many.
type Sample = (&'static str, &'static str, &'static [&'static str], usize);

const EDGES: &str = "DF,UB,FL,BR,DB,UF,DL,UR,BL,FR,UL,DR";
const BOTH_WAYS: &[&str] = &["", "'"];

/// With the symmetries of `symm/helicopter.tws`, twsearch misses some shortest solutions.
const SAMPLES: [Sample; 3] = [
    ("main/helicopter", EDGES, &[""], 18),
    ("symm/master_skewb", "DFR,ULB,DLF,UBR,DRB,UFL,DBL,URF", BOTH_WAYS, 13),
    ("symm/4x4x4", "F,2F,U,2U,R,2R", CUBE_TURNS, 9),
];

/// No kernel or estimate was fitted to these.
const UNTUNED: [Sample; 6] = [
    ("main/FTO", "F,BB,D,U,L,BR,BL,R", BOTH_WAYS, 12),
    ("main/curvy_copter", EDGES, &[""], 16),
    ("main/master_pyraminx", "FRD,2FRD,2L,FDL,2FDL,2R,DRL,2DRL,2F,FLR,2FLR,2D", BOTH_WAYS, 12),
    ("symm/pentultimate", HALF_A_MINX, MINX_TURNS, 8),
    ("symm/pyraminx_crystal", HALF_A_MINX, MINX_TURNS, 8),
    ("symm/starminx", "FUR,LUF,LFA,LBLU,UBLBR,RUBR,FRC", BOTH_WAYS, 8),
];

/// Neither program has a stored table.
const FROM_NOTHING: &str = "--optimal --no-cache --memory 1G";

fn rows() -> Vec<Row> {
    let cubes = CUBES.map(|(name, task, kind, (peer, memory, aim, theirs))| {
        let measure = move || {
            let cases = scrambles::cubes(kind, 10)?;
            let ours = solve(&format!("333 --optimal --prepare --memory {memory}"), &cases)?;
            Ok(compared(&ours, peer, theirs(&cases)))
        };
        Row::new(name, task, measure).aim(Aim::RatioOver(aim)).only_by_name(kind == RANDOM)
    });
    let others = OTHERS.map(|(name, puzzle, faces, length)| {
        let group = faces.map_or(String::new(), |faces| format!(" `<{faces}>`"));
        let task = format!("{}{group}, {CASES} of {length} turns", puzzle.title);
        Row::new(&format!("twsearch-{name}"), &task, move || puzzle.compare(faces, length))
            .aim(Aim::RatioOver(20.0))
    });
    let sampled = |kind: &str, (sample, faces, turns, length): Sample| {
        let task = format!("`{sample}.tws`, {CASES} of {length} turns");
        let measure = move || {
            let cases = scrambles::seeded(&faces.split(',').collect_vec(), turns, length, CASES);
            let path = TWSEARCH_SAMPLES.path()?.join(format!("{sample}.tws"));
            let ours = solve(&format!("{} {FROM_NOTHING}", path.display()), &cases)?;
            Ok(compared(&ours, "twsearch", twsearch(sample, "", &cases)))
        };
        Row::new(&format!("{kind}-{sample}"), &task, measure).aim(Aim::RatioOver(20.0))
    };
    let samples = SAMPLES.map(|sample| sampled("twsearch", sample));
    let untuned = UNTUNED.map(|sample| sampled("untuned", sample));
    let table = Row::new("table", "Making the 3x3x3's table of 2.3 GiB", || {
        let mut command = puzzlec("solve 333 R --optimal --prepare --no-cache --memory 2.42G");
        Ok(once(&mut command)?.showing("proven shortest")?.alone())
    });
    let rows = cubes.into_iter().chain(others).chain(samples).chain(untuned);
    rows.chain([table.aim(Aim::Seconds(40.0))]).collect()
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

/// Its shell solves one cube a run, so the time to solve a single turn is taken off each.
fn nissy(table: &str, cases: &[String]) -> Result<Lengths> {
    let args = format!("solve_scramble -solver {table} -n 1 -M 20 -t 1 -moves");
    let solve = |case: &str| once(NISSY.solver(&args)?.arg(case));
    let reading = best_of(|| solve("R"))?.time.value * cases.len() as f64;
    let runs: Vec<_> = cases.iter().map(|case| solve(case)).collect::<Result<_>>()?;
    let lengths = runs.iter().map(|run| run.output.split_whitespace().count() as u64);
    let total = Figure::total(runs.iter().map(|run| run.time));
    Ok((Figure { value: total.value - reading, ..total }, lengths.collect()))
}

impl Shared {
    fn compare(&self, faces: Option<&str>, length: usize) -> Result<Outcome> {
        let scrambling: Vec<_> = faces.unwrap_or(HALF_A_MINX).split(',').collect();
        let cases = scrambles::seeded(&scrambling, self.turns, length, CASES);
        let moves = faces.map_or(String::new(), |faces| format!("--moves {faces}"));
        let ours = solve(&format!("{} {moves} {FROM_NOTHING}", self.args), &cases)?;
        Ok(compared(&ours, "twsearch", twsearch(self.sample, &moves, &cases)))
    }
}

fn twsearch(sample: &str, moves: &str, cases: &[String]) -> Result<Lengths> {
    let mut command = TWSEARCH.solver(&format!("-t 1 -M 1024 --nowrite {moves} -s"))?;
    command.arg(TWSEARCH_SAMPLES.path()?.join(format!("{sample}.tws")));
    let run = until(&mut command, cases, |_| false)?;
    let lengths = numbers_after(&run.output, "solution max depth ");
    Ok((run.time, lengths.map(|length| length as u64).collect()))
}
