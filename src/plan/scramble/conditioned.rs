//! Drawing positions that meet a condition on their cycles, for `ScrambleOptions::condition`.

use num_bigint::BigUint;
use num_traits::Zero;
use puzzlec_base::diagnostic::Diagnostic;
use puzzlec_base::error::{Error, ErrorKind, Result};
use puzzlec_base::progress::Progress;
use puzzlec_group::Chain;

use super::Draw;
use crate::cycles::{Holding, Query, Sampler};
use crate::plan::framed::FramedDefinition;
use crate::puzzle::TurnSet;

/// How likely a position is to meet a condition.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Chance {
    /// The positions that meet it.
    pub count: BigUint,
    /// All positions.
    pub total: BigUint,
}

/// Hands `job` a way to draw uniformly among the members of `group`, which is that of the `turns`,
/// that meet `condition`.
pub(super) fn with_drawer(
    framed: &FramedDefinition,
    memory: u64,
    turns: &TurnSet,
    group: &Chain,
    condition: &str,
    progress: &dyn Progress,
    job: impl FnOnce(Draw) -> Result<()>,
) -> Result<Chance> {
    let (puzzle, mut formulas) = (framed.puzzle, framed.puzzle.formulas.clone());
    let condition = formulas.read_condition(condition)?;
    let holding = Holding::new(puzzle, &puzzle.tracing, turns, &puzzle.frame, memory)?;
    let orbits = formulas.program[condition.node].orbits.clone();
    let query = Query { value: condition.node, conditions: vec![], orbits, span: condition.span };
    let sampler = Sampler::new(&holding, &query, &formulas.program, progress)?;
    if sampler.meeting.is_zero() {
        let mistake = Diagnostic::new("no scramble exists for this condition")
            .label(&query.span, "no position that the moves make meets it");
        return Err(Error::new(ErrorKind::NoSolution, mistake));
    }
    let total = holding.positions()?;
    job(&|random| {
        // The moves may make the position only with the puzzle turned.
        let held = sampler.draw(random);
        let mut grips = framed.rotations.iter().map(|rotation| held.then(rotation));
        Ok(grips.find(|position| group.contains(position)).expect("the moves make it in some grip"))
    })?;
    Ok(Chance { count: &total * sampler.meeting / sampler.all, total })
}
