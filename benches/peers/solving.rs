//! `puzzlec solve` on a list of cases.

use serde::Deserialize;

use crate::Result;
use crate::programs::puzzlec;
use crate::run::{agree, numbers_after, until};
use crate::table::Figure;

pub struct Solved {
    pub time: Figure,
    pub answers: Vec<Answer>,
}

#[derive(Deserialize)]
pub struct Answer {
    pub solution: String,
    pub length: u64,
    pub optimal: bool,
}

impl Solved {
    pub fn lengths(&self) -> Vec<u64> {
        self.answers.iter().map(|answer| answer.length).collect()
    }

    pub fn mean_length(&self) -> f64 {
        self.lengths().iter().sum::<u64>() as f64 / self.answers.len() as f64
    }
}

/// On one thread. With `--prepare` among the arguments, the time leaves out the tables.
pub fn solve(args: &str, cases: &[String]) -> Result<Solved> {
    solve_on(1, args, cases)
}

pub fn solve_on(threads: usize, args: &str, cases: &[String]) -> Result<Solved> {
    let (mut solved, notes) = whole_run(threads, args, cases)?;
    if args.contains("--prepare") {
        let searching = numbers_after(&notes, "Searching took ").next();
        solved.time.value = searching.ok_or("puzzlec did not say how long it searched")?;
    }
    Ok(solved)
}

/// With the time from start to exit, and the run's notes.
pub fn whole_run(threads: usize, args: &str, cases: &[String]) -> Result<(Solved, String)> {
    let mut command = puzzlec(&format!("solve {args} --threads {threads} --format json --input -"));
    let run = until(&mut command, cases, |_| false)?;
    let answers = run.output.lines().map(serde_json::from_str);
    let answers: Vec<Answer> = answers.collect::<serde_json::Result<_>>()?;
    agree(answers.len(), cases.len())?;
    Ok((Solved { time: run.time, answers }, run.notes))
}
