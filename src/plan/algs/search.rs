//! Finding the best algorithms of every case.
//!
//! All unfinished cases are deepened together, one turn at a time. So the solver plans its tables for
//! the whole set, and no angle of a case is searched past the length that another has reached.

use std::ops::ControlFlow;

use itertools::Itertools;

use super::angles::{Angle, Angles};
use super::classes::Class;
use super::{Algorithm, Verdict};
use crate::error::Result;
use crate::group::Perm;
use crate::plan::solver::{Effort, Listing, Outcome, Solution, Solver, Task};
use crate::progress::Progress;
use crate::puzzle::{Cost, Metric, Puzzle, Sequence, TurnSet};
use crate::space::Spelled;

/// To make up a count, algorithms may be longer than the shortest by so many of the dearest turn.
/// Some cases have only a few, however long.
const SPARE_TURNS: u64 = 20;

pub(super) struct Search<'a> {
    pub puzzle: &'a Puzzle,
    /// How many algorithms a case shows. `None` for all within the slack.
    pub count: Option<usize>,
    /// `None` for as much as the count needs.
    pub slack: Option<Cost>,
    pub max_length: Option<Cost>,
    pub turns: &'a TurnSet,
    pub rank: Option<&'a Metric>,
    pub angles: &'a Angles<'a>,
    /// The free rotations.
    pub grips: &'a Spelled,
}

impl Search<'_> {
    pub fn run(
        &self,
        solver: &mut Solver,
        classes: &[Class],
        progress: &dyn Progress,
    ) -> Result<Vec<Verdict>> {
        let costs = self.turns.turns.iter().map(|turn| turn.cost).filter(|&c| c > Cost::ZERO);
        let (step, dearest) = costs.minmax().into_option().unwrap_or((Cost::ONE, Cost::ONE));
        let spare = self.slack.unwrap_or(match self.count {
            Some(2..) => dearest * SPARE_TURNS,
            _ => Cost::ZERO,
        });
        let has_free_turns = self.turns.all().any(|turn| turn.cost == Cost::ZERO);
        let mut verdicts = vec![Verdict::Unreachable; classes.len()];
        let only_one = self.count == Some(1) && self.rank.is_none();
        let angles = |(at, class): (usize, &Class)| {
            self.angles.of(&class.position, only_one).into_iter().map(move |angle| (at, angle))
        };
        let mut open = classes.iter().enumerate().flat_map(angles).collect_vec();
        let mut length = Cost::ZERO;
        while !open.is_empty() {
            let tasks = open.iter().map(|(_, angle)| self.angles.task(angle)).collect_vec();
            let outcomes = solve_all(solver, &tasks, (length, spare), progress)?;
            let is_last = self.max_length.is_some_and(|most| length >= most);
            let attempts = std::mem::take(&mut open).into_iter().zip(outcomes);
            let attempts = attempts.filter(|(_, o)| !matches!(o, Outcome::Unreachable));
            for (class, attempts) in &attempts.chunk_by(|((class, _), _)| *class) {
                let (mut solved, unfinished) = (Vec::new(), open.len());
                for ((_, angle), outcome) in attempts {
                    if let Outcome::Solved { solutions, .. } = outcome {
                        solved.extend(solutions.into_iter().map(|it| (open.len(), it)));
                    }
                    open.push((class, angle));
                }
                let shortest = solved.iter().map(|(_, it)| it.length).min().unwrap_or_default();
                let wanted = solved.into_iter().filter(|(_, it)| it.length <= shortest + spare);
                let found = wanted.map(|(at, solution)| {
                    // No part of a shortest solution is one, unless a turn is free.
                    let may_pass = has_free_turns || solution.length > shortest;
                    self.adjusted(&open[at].1, solution, may_pass)
                });
                let found = self.distinct(found.collect());
                if is_last || self.suffices(&found, length, spare) {
                    verdicts[class] =
                        if found.is_empty() { Verdict::TooLong } else { self.best(found) };
                    open.truncate(unfinished);
                }
            }
            length = (length + step).min(self.max_length.unwrap_or(length + step));
        }
        Ok(verdicts)
    }

    /// A solution with its adjustments, and whether it only spells out one more of them, or
    /// passes the goal on its way.
    fn adjusted(&self, angle: &Angle, solution: Solution, may_pass: bool) -> (Algorithm, bool) {
        let Angles { pre, post: endings, .. } = self.angles;
        let perms = solution.moves.iter().map(|&power| self.puzzle.perm_of(power)).collect_vec();
        let (mut position, mut passes_goal) = (angle.case.then(&pre.keys()[angle.pre]), false);
        for perm in &perms {
            passes_goal |= may_pass && self.angles.ending(&position, self.grips).is_some();
            position.append(perm);
        }
        let (ending, grip) = self.angles.ending(&position, self.grips).expect("it is a solution");
        let (post, written) = endings.get_index(ending).expect("it is listed");
        let regrip = &self.grips[grip];

        let commutes = |at: usize, rest: &[Perm]| rest.iter().all(|o| o.commutes_with(&perms[at]));
        let is_padded = passes_goal
            || perms.iter().enumerate().any(|(at, perm)| {
                pre.contains_key(perm) && commutes(at, &perms[..at])
                    || endings.contains_key(&perm.conjugate(grip)) && commutes(at, &perms[at + 1..])
            });
        // The adjustment names its layer as the goal does, so a changed grip is changed back first.
        let (shown, unshown) =
            if post.commutes_with(grip) { (&[][..], &regrip[..]) } else { (&regrip[..], &[][..]) };
        let algorithm = Algorithm {
            pre: pre[angle.pre].clone(),
            moves: solution.moves,
            post: [shown, written].concat(),
            regrip: unshown.to_vec(),
            length: solution.length,
            rank: None,
        };
        (algorithm, is_padded)
    }

    /// The algorithms by length, without those that only pad another.
    fn distinct(&self, mut found: Vec<(Algorithm, bool)>) -> Vec<Algorithm> {
        found.sort_by_key(|(a, padded)| (a.length, *padded, a.pre.len() + a.post.len()));
        let wanted = found.into_iter().enumerate().filter(|(at, (_, padded))| *at == 0 || !padded);
        let spelled = |algorithm: &Algorithm| self.puzzle.spell(&algorithm.moves);
        wanted.map(|(_, (algorithm, _))| algorithm).unique_by(spelled).collect()
    }

    /// Whether a case is finished, given all its algorithms up to `length`.
    fn suffices(&self, found: &[Algorithm], length: Cost, spare: Cost) -> bool {
        // The best by another metric may be anywhere within the slack.
        let ranks_slack = self.rank.is_some() && self.slack.is_some();
        found.first().is_some_and(|best| {
            best.moves.is_empty()
                || length >= best.length + spare
                || !ranks_slack && self.count.is_some_and(|count| found.len() >= count)
        })
    }

    fn best(&self, mut found: Vec<Algorithm>) -> Verdict {
        let shortest = found[0].length;
        if found[0].moves.is_empty() {
            found.truncate(1);
        }
        if let Some(metric) = self.rank {
            let ranks = self.puzzle.lengths(found.iter().map(|a| Sequence::of(&a.moves)), metric);
            found.iter_mut().zip(ranks).for_each(|(algorithm, rank)| algorithm.rank = rank);
            found.sort_by_key(|algorithm| (algorithm.rank.is_none(), algorithm.rank));
        }
        found.truncate(self.count.unwrap_or(usize::MAX));
        Verdict::Solved { algorithms: found, shortest }
    }
}

/// Every solution of each task up to `length`, and within `spare` of its shortest.
fn solve_all(
    solver: &mut Solver,
    tasks: &[Task],
    (length, spare): (Cost, Cost),
    progress: &dyn Progress,
) -> Result<Vec<Outcome>> {
    let listing = Listing {
        max_length: Some(length),
        slack: Some(spare.min(length)),
        exhaustive: true,
        ..Listing::default()
    };
    let mut outcomes = Vec::new();
    solver.solve(tasks, &Effort::Optimal(listing), &mut |_, outcome| {
        let flow = if outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
        outcomes.push(outcome);
        // A table or a long search has a stage of its own, so this one is named afresh.
        progress.stage(&format!("algorithms of length {length}"), tasks.len() as u64);
        progress.advance(outcomes.len() as u64);
        flow
    })?;
    outcomes.into_iter().collect()
}
