//! Short solutions of random positions of the competition puzzles: alone, and beside Shuang Chen's
//! solvers. puzzlec gets facelets or cycles, and so never sees a scramble.

use std::path::Path;
use std::{env, fs};

use itertools::Itertools;
use puzzlec::Puzzle;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;

use crate::Result;
use crate::programs::{CUBE555, SQ12PHASE, TPR, Variable, puzzlec};
use crate::run::{agree, once, until};
use crate::scrambles::{CUBE_TURNS, MINX_TURNS};
use crate::solving::{Answer, Solved, solve_on};
use crate::table::{Aim, Figure, Outcome, Row, Section};

pub const SECTION: Section = Section {
    name: "wca",
    title: "Random positions of the WCA puzzles, on two threads",
    unit: "Mean length",
    has_peers: false,
    has_ratios: false,
    rows,
};

pub const BESIDE_PEERS: Section = Section {
    name: "equal-time",
    title: "Random positions in a peer's time, on one thread",
    unit: "Mean length",
    has_peers: true,
    has_ratios: true,
    rows: rows_beside_peers,
};

/// The positions of a row, unless `POSITIONS` gives a number.
const POSITIONS: usize = 50;
/// The steps of a random walk, after which every position is all but equally likely.
const STEPS: usize = 4000;

#[derive(Clone, Copy)]
struct Event {
    /// Its names here and in cubing.js.
    here: &'static str,
    there: &'static str,
    /// What a step of the walk is made of. With guards, each step's inverse must be as likely.
    moves: &'static str,
    amounts: &'static [&'static str],
}

const fn event(
    here: &'static str,
    there: &'static str,
    moves: &'static str,
    amounts: &'static [&'static str],
) -> Event {
    Event { here, there, moves, amounts }
}

const WIDE: &str = "U D F B R L Uw Dw Fw Bw Rw Lw";
const WIDER: &str = "U D F B R L Uw Dw Fw Bw Rw Lw 3Uw 3Dw 3Fw 3Bw 3Rw 3Lw";
const MINX: &str = "U F R BR BL L FR DR B DL FL D";
const PINS: &str = "UR DR DL UL U R D L ALL BU BR BD BL B";
const LAYERS: &str = "/ / / / (1,0) (-1,0) (2,0) (-2,0) (3,0) (-3,0) (4,0) (-4,0) (5,0) (-5,0) \
                      (6,0) (0,1) (0,-1) (0,2) (0,-2) (0,3) (0,-3) (0,4) (0,-4) (0,5) (0,-5) (0,6)";

const FOUR: Event = event("444", "4x4x4", WIDE, CUBE_TURNS);
const FIVE: Event = event("555", "5x5x5", WIDE, CUBE_TURNS);
const SEVEN: Event = event("777", "7x7x7", WIDER, CUBE_TURNS);
const FTO: Event = event("fto", "fto", "U D F B R L BL BR", &["", "'"]);
const KILOMINX: Event = event("minxes/kilominx", "kilominx", MINX, MINX_TURNS);
const MEGAMINX: Event = event("megaminx", "megaminx", MINX, MINX_TURNS);
const MASTER: Event =
    event("pyraminxes/master", "master_tetraminx", "U L R B Uw Lw Rw Bw", &["", "'"]);
const SQUARE: Event = event("square1", "square1", LAYERS, &[""]);
const CLOCK: Event = event("clock", "clock", PINS, &["1+", "2+", "3-", "6+"]);

fn rows() -> Vec<Row> {
    let timed = [
        ("444", FOUR, 0.25, 44.0),
        ("444-5s", FOUR, 5.0, 42.0),
        ("555", FIVE, 3.0, 71.0),
        ("777", SEVEN, 30.0, 250.0),
        ("fto", FTO, 0.3, 26.5),
        ("kilominx", KILOMINX, 0.3, 26.0),
        ("megaminx", MEGAMINX, 2.0, 75.0),
        ("master", MASTER, 0.3, 17.5),
        ("square1", SQUARE, 0.1, 11.5),
    ];
    let timed = timed.map(|(name, event, seconds, aim)| {
        let task = format!("`solve {} --time {seconds}s`", event.here);
        let measure = move || Ok(outcome(&event.solve(2, Some(seconds), &event.cases()?)?));
        Row::new(name, &task, measure)
            .aim(Aim::AtMost(aim))
            .only_by_name(name.starts_with("444") || seconds > 1.0)
    });
    let clock = Row::new("clock", "`solve clock`, all proven shortest", || {
        let solved = CLOCK.solve(2, None, &CLOCK.cases()?)?;
        agree(solved.answers.iter().filter(|answer| !answer.optimal).count(), 0)?;
        Ok(outcome(&solved))
    });
    timed.into_iter().chain([clock]).collect()
}

fn rows_beside_peers() -> Vec<Row> {
    // Without its peer, a row takes about the time that the peer's author states.
    let peers = [
        (FOUR, "TPR-4x4x4-Solver", TPR, 0.25),
        (FIVE, "cube555", CUBE555, 1.5),
        (SQUARE, "sq12phase", SQ12PHASE, 0.02),
    ];
    let row = |(event, name, program, stated): (Event, _, _, f64)| {
        let measure = move || {
            // Reading the tables comes out of puzzlec's time, so quick rows go round several times.
            let rounds = (0.25 / stated).ceil() as usize;
            let cases = vec![event.cases()?; rounds].concat();
            let theirs = event.ask(program, &cases);
            let ours =
                event.solve(1, Some(theirs.as_ref().map_or(stated, seconds_each)), &cases)?;
            let (mut ours, time) = (outcome(&ours), theirs.as_ref().map(seconds_each));
            ours.remark.extend(time.map(|time| format!(", beside {time:.3}")));
            Ok(Outcome { beside: Some((name, theirs.map(|it| outcome(&it).ours))), ..ours })
        };
        Row::new(event.here, &format!("`solve {}`", event.here), measure).aim(Aim::RatioOver(1.0))
    };
    peers.into_iter().map(row).collect()
}

fn seconds_each(solved: &Solved) -> f64 {
    solved.time.value / solved.answers.len() as f64
}

fn outcome(solved: &Solved) -> Outcome {
    let remark = format!(": {:.3} s each", seconds_each(solved));
    Outcome { remark, ..Figure { value: solved.mean_length(), ..solved.time }.alone() }
}

#[derive(Clone)]
struct Case {
    scramble: String,
    /// Its facelets, or its cycles if the puzzle has none.
    position: String,
    has_facelets: bool,
}

impl Event {
    /// A step that is blocked leaves the walk where it is, which keeps all shapes equally likely.
    fn cases(self) -> Result<Vec<Case>> {
        let (puzzle, moves) = (Puzzle::load(self.here)?, self.moves.split(' ').collect_vec());
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let case = |_| {
            let mut state = puzzle.solved();
            let steps = (0..STEPS).filter_map(|_| {
                let step =
                    [*moves.choose(&mut random)?, self.amounts.choose(&mut random)?].concat();
                if self.moves == LAYERS {
                    state = state.apply(&step).ok()?;
                }
                Some(step)
            });
            let scramble = steps.collect_vec().join(" ");
            let mut apply = puzzlec(&format!("apply {} --format json", self.here));
            let applied = once(apply.arg(&scramble))?.json()?;
            let cycles = applied["cycles"].as_object().into_iter().flatten();
            let cycles = cycles.filter_map(|(_, cycles)| cycles.as_str()).join(" ");
            let facelets = applied["facelets"].as_str().map(str::to_owned);
            Ok(Case {
                scramble,
                has_facelets: facelets.is_some(),
                position: facelets.unwrap_or(cycles),
            })
        };
        (0..env::var("POSITIONS").map_or(Ok(POSITIONS), |it| it.parse())?).map(case).collect()
    }

    /// puzzlec's solutions, once its tables are stored. They are left where cubing.js can replay them.
    fn solve(self, threads: usize, seconds: Option<f64>, cases: &[Case]) -> Result<Solved> {
        let positions = cases.iter().map(|case| case.position.clone()).collect_vec();
        // Square-1 gains little from the larger table, which would take much of its time to read.
        let memory = if self.here == SQUARE.here { "200M" } else { "2G" };
        let args = format!("{} --prepare --memory {memory}", self.here);
        solve_on(2, &args, &positions[..1])?;
        let time = seconds.map_or(String::new(), |it| format!("--time {:.0}us", it * 1e6));
        let solved = solve_on(threads, &format!("{args} {time}"), &positions)?;
        self.replay(cases, &solved)?;

        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("solutions");
        let line =
            |(case, answer): (&Case, &Answer)| format!("{}\t{}\n", case.scramble, answer.solution);
        fs::create_dir_all(&folder)?;
        let lines: String = cases.iter().zip(&solved.answers).map(line).collect();
        fs::write(folder.join(format!("{}.tsv", self.there)), lines)?;
        Ok(solved)
    }

    /// A peer's solutions. It prints a line for each: its milliseconds, a tab and the moves.
    fn ask(self, program: Variable, cases: &[Case]) -> Result<Solved> {
        let input =
            |case: &Case| if case.has_facelets { &case.position } else { &case.scramble }.clone();
        let run =
            until(&mut program.command("")?, &cases.iter().map(input).collect_vec(), |_| false)?;
        let mut solved = Solved { time: Figure { value: 0.0, ..run.time }, answers: Vec::new() };
        for (time, solution) in run.output.lines().filter_map(|line| line.split_once('\t')) {
            let is_turn = |word: &&str| !word.starts_with(['x', 'y', 'z', '(']);
            let length = solution.split_whitespace().filter(is_turn).count() as u64;
            solved.time.value += time.parse::<f64>()? / 1000.0;
            solved.answers.push(Answer { solution: solution.to_owned(), length, optimal: false });
        }
        self.replay(cases, &solved).map(|()| solved)
    }

    fn replay(self, cases: &[Case], solved: &Solved) -> Result<()> {
        agree(solved.answers.len(), cases.len())?;
        let puzzle = Puzzle::load(self.here)?;
        for (case, Answer { solution, .. }) in cases.iter().zip(&solved.answers) {
            if !puzzle.solved().apply(&format!("{} {solution}", case.scramble))?.is_solved() {
                return Err(format!("`{solution}` does not solve its position").into());
            }
        }
        Ok(())
    }
}
