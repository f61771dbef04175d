//! The work that a job can be: a solve, a scramble or a study.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use puzzlec::{AnalyzeOptions, Entry, Form, Format, Player, Render, ScrambleOptions, SolveOptions};
use serde::Deserialize;

use super::State;
use super::jobs::{Done, Job, MOST_RUNNING, Outcome};
use super::trouble::Trouble;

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

/// The solved position has no cycles, and is the scramble of no moves.
pub(super) fn cycles_entry(text: String) -> Entry {
    let form = if text.trim().is_empty() { Form::Scramble } else { Form::Cycles };
    Entry::new(text, Some(form))
}

impl Task {
    pub fn run(self, state: &State, player: &Arc<Player>, job: &Arc<Job>) -> Outcome {
        let (puzzle, cache) = (player.puzzle(), state.options.cache.clone());
        let AnalyzeOptions { threads, memory, no_symmetry, .. } = state.options.resources;
        // Each running job and each idle solver has an equal share.
        let memory = memory.map(|bytes| bytes.div_ceil(MOST_RUNNING as u64));
        state.solvers.shed(MOST_RUNNING.saturating_sub(state.jobs.running()));
        match self {
            Self::Solve { cycles, optimal, metric } => {
                let options = with!(SolveOptions::default(), {
                    optimal: optimal,
                    metric: metric,
                    cache: cache,
                    threads: threads,
                    memory: memory,
                    no_symmetry: no_symmetry,
                });
                let result = state.solvers.solve(player, options, cycles_entry(cycles), &**job);
                let answer = result.map_err(|it| Trouble::of_position(it, player))?;
                Ok(Done::Solve { metric: answer.metric().into(), answer })
            }
            Self::Scramble => {
                let seed = RandomState::new().hash_one(());
                let options = with!(ScrambleOptions::default(), {
                    seed: seed,
                    cache: cache,
                    threads: threads,
                    memory: memory,
                });
                let (scramble, uniform) = player.scramble(&options, &**job)?;
                Ok(Done::Scramble { scramble, uniform })
            }
            Self::Study { study } => {
                let studies = study.into_iter().collect();
                let options = with!(state.options.resources.clone(), {
                    studies: studies,
                    memory: memory,
                });
                let analysis = puzzle.analyze(&options, &**job)?;
                Ok(Done::Study { svg: analysis.plot(), report: analysis.render(Format::Text) })
            }
        }
    }
}
