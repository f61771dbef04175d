//! Solvers that wait for their next position with their tables in memory.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use puzzlec::{Answer, Entry, Player, Progress, Refusal, SolveOptions, Solver};

use super::lock;

/// Each may hold as much memory as one job.
const MOST_IDLE: usize = 2;

/// Those that are idle, the most lately used last.
#[derive(Default)]
pub(super) struct Solvers(Mutex<Vec<Idle>>);

struct Idle {
    player: Arc<Player>,
    options: SolveOptions,
    solver: Solver,
}

impl Solvers {
    /// Lets idle solvers go, the least lately used first, until at most `kept` are left.
    pub fn shed(&self, kept: usize) {
        let mut idle = lock(&self.0);
        let surplus = idle.len().saturating_sub(kept);
        idle.drain(..surplus);
    }

    pub fn solve(
        &self,
        player: &Arc<Player>,
        options: SolveOptions,
        entry: Entry,
        progress: &dyn Progress,
    ) -> Result<Answer, Refusal> {
        let fits = |idle: &mut Idle| {
            Arc::ptr_eq(&idle.player, player)
                && (idle.options.optimal, &idle.options.metric)
                    == (options.optimal, &options.metric)
        };
        let warm = lock(&self.0).extract_if(.., fits).next().map(|idle| idle.solver);
        let mut solver = warm.map_or_else(|| Solver::new(player.puzzle().clone(), &options), Ok)?;
        let mut answer = None;
        let ended = solver.solve_each(&[entry], progress, |_, found| {
            answer = Some(found);
            ControlFlow::Continue(())
        });
        lock(&self.0).push(Idle { player: player.clone(), options, solver });
        self.shed(MOST_IDLE);
        ended.map(|_| answer.expect("every entry is answered"))?
    }
}
