//! The work that a job can be: a solve, a scramble or a study.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use anstream::adapter::strip_str;
use serde::Deserialize;

use super::State;
use super::jobs::{Done, Job, MOST_RUNNING, Outcome};
use super::puzzles::Loaded;
use super::timeline::cycles_form;
use super::trouble::Trouble;
use crate::plan::{AnalyzeOptions, Entry, ScrambleOptions, SolveOptions};
use crate::report::{Format, Report, plot};

/// The most stickers for a random-state scramble. With more, its solve would keep a player waiting.
const UNIFORM_STICKERS: usize = 64;
/// The length of a scramble of random turns: `TURNS_A_PIECE` for each piece, within `TURNS`.
const TURNS_A_PIECE: usize = 2;
const TURNS: (usize, usize) = (60, 300);

#[derive(Debug, Deserialize)]
#[serde(tag = "task", rename_all = "snake_case")]
pub(super) enum Task {
    Solve {
        #[serde(default)]
        cycles: String,
        #[serde(default)]
        optimal: bool,
        metric: Option<String>,
    },
    Scramble,
    /// With no `study`, it runs all the studies that are quick.
    Study {
        study: Option<String>,
    },
}

impl Task {
    pub fn run(self, state: &State, loaded: &Arc<Loaded>, job: &Arc<Job>) -> Outcome {
        let (puzzle, cache) = (&loaded.puzzle, state.options.cache.clone());
        let AnalyzeOptions { threads, memory, no_symmetry, .. } = state.options.resources;
        // Each running job and each idle solver has an equal share.
        let memory = memory.map(|bytes| bytes.div_ceil(MOST_RUNNING as u64));
        state.solvers.shed(MOST_RUNNING.saturating_sub(state.jobs.running()));
        match self {
            Self::Solve { cycles, optimal, metric } => {
                let options = SolveOptions {
                    optimal,
                    metric,
                    cache,
                    threads,
                    memory,
                    no_symmetry,
                    ..Default::default()
                };
                let entry = Entry {
                    form: Some(cycles_form(&cycles)),
                    text: cycles,
                    line: None,
                    name: None,
                };
                let result = state.solvers.solve((loaded, options), entry, &**job);
                let answer = result.map_err(|it| Trouble::of_position(it, loaded))?;
                Ok(Done::Solve { metric: answer.metric.clone(), answer })
            }
            Self::Scramble => {
                let seed = RandomState::new().hash_one(());
                let uniform = puzzle.colours.len() <= UNIFORM_STICKERS && !puzzle.is_guarded();
                let scramble = if uniform {
                    let options =
                        ScrambleOptions { seed, cache, threads, memory, ..Default::default() };
                    puzzle.scramble(&options, &**job)?.remove(0)
                } else {
                    let turns = TURNS_A_PIECE * puzzle.pieces().len();
                    puzzle.random_turns(turns.clamp(TURNS.0, TURNS.1), seed)
                };
                Ok(Done::Scramble { scramble, uniform })
            }
            Self::Study { study } => {
                let studies = study.into_iter().collect();
                let options = AnalyzeOptions { studies, memory, ..state.options.resources.clone() };
                let analysis = puzzle.analyze(&options, &**job)?;
                let report = analysis.render(Format::Text);
                Ok(Done::Study { svg: plot(&analysis), report: strip_str(&report).to_string() })
            }
        }
    }
}
