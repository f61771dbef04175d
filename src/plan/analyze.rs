//! The `analyze` operation.

use super::analysis::{Analysis, AnalyzeOptions, Explanation, Reach};
use super::census::Plan;
use super::machine;
use crate::diagnostic::Diagnostic;
use crate::error::Error;
use crate::progress::{Progress, Silent};
use crate::puzzle::{Puzzle, TurnSet};
use crate::search::Resources;
use crate::simd::Simd;
use crate::space::Space;

/// The group of a small puzzle takes next to nothing, and is worked out under any limit, so that a
/// refusal can say what the census needs.
const GROUP_MEMORY: u64 = 4 << 20;

impl Puzzle {
    /// Counts the positions by their distance from solved.
    pub fn analyze(
        &self,
        options: &AnalyzeOptions,
        progress: &dyn Progress,
    ) -> Result<Analysis, Error> {
        self.with_plan(options, progress, |turns, space, plan| {
            Ok(Analysis {
                puzzle: self.name.clone(),
                metric: turns.metric.clone(),
                moves: turns.listed.clone(),
                free_moves: turns.free.iter().map(|turn| self.spell(&turn.powers)).collect(),
                turns: turns.turns.len(),
                positions: space.positions(),
                group_order: space.group_order.clone(),
                studies: vec![plan.run("solved", turns, |powers| self.spell(powers))?],
            })
        })
    }

    /// The plan that `analyze` would follow, without following it.
    pub(crate) fn explain(&self, options: &AnalyzeOptions) -> Result<Explanation, Error> {
        self.with_plan(options, &Silent, |_, _, plan| Ok(plan.explain()))
    }

    fn with_plan<T: Send>(
        &self,
        options: &AnalyzeOptions,
        progress: &dyn Progress,
        job: impl FnOnce(&TurnSet, &Space, Plan) -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        if matches!(options.reach, Reach::Depth(depth) if depth.is_nan() || depth < 0.0) {
            return Err(Diagnostic::new("the depth must be 0 or more").into());
        }
        let turns = self.turn_set(options.metric.as_deref(), options.moves.as_deref())?;
        let memory = options.memory.unwrap_or_else(machine::safe_memory);
        machine::threads(options.threads)?.install(|| {
            let space = Space::new(&self.question(&turns), memory.max(GROUP_MEMORY))?;
            let resources = Resources { memory, simd: Simd::detect(), progress };
            job(&turns, &space, Plan::new(&space, options.reach, !options.no_symmetry, resources)?)
        })
    }
}
