//! Solving a step with turns on both the scramble and its inverse (NISS).
//!
//! A turn on the inverse is a turn undone *before* the scramble. No table bounds those, so every
//! sequence of them is listed, and each starts an ordinary search. Where the goal is a subgroup,
//! the two sides are alike, and it is enough to list whichever is the shorter.

use std::ops::ControlFlow;

use itertools::Itertools;
use puzzlec_base::diagnostic::Diagnostic;
use puzzlec_base::error::Result;
use puzzlec_base::option::option;
use puzzlec_group::Perm;

use super::context::Context;
use super::ida::Walker;
use super::pass::{Hit, Pass, Root, Visitor};
use super::problem::{Automaton, Problem, Word};
use super::targets::Start;

/// Roots that are searched together.
const ROOTS: usize = 512;

/// Each solution's turns on the scramble, and those on its inverse. There are some of the latter.
#[derive(Default)]
pub(super) struct NissFound {
    pub solutions: Vec<(Vec<Perm>, Vec<Perm>)>,
    pub work: u64,
    pub complete: bool,
}

pub(super) fn pass(context: Context, start: &Start, pass: Pass) -> Result<NissFound> {
    let targets = context.targets;
    let (Some(group), Some(target)) = (&targets.group, &targets.all[start.target].group) else {
        unreachable!("turns with guards are refused")
    };
    let space = &target.problem.space;
    let root = start
        .rotation
        .map(|at| &context.given.goal_test.rotations()[at])
        .filter(|root| group.is_normalised_by(root));
    let Some(root) = root.filter(|_| targets.turns.free.is_empty()) else {
        let mistake = Diagnostic::new("this position cannot be solved on its inverse");
        return Err(mistake
            .hint(format!(
                "`{}` needs a position that the moves can make, and no turn that costs nothing",
                option("niss")
            ))
            .into());
    };
    // A solution of the whole puzzle is no shorter for being split, nor is one whose turns commute.
    if target.decoder.is_some()
        || space.allows_inversion() && space.group_order == &space.states * space.merging().count()
    {
        return Ok(NissFound { complete: true, ..NissFound::default() });
    }
    let mut lister = Lister {
        context,
        start,
        pass,
        problem: &target.problem,
        walker: Walker::new(&target.problem, &target.probes, context.call.resources.simd),
        roots: Vec::new(),
        result: NissFound::default(),
    };
    let identity = Perm::identity(space.degree());
    let subgroup = matches!(&space.goals[..], [goal] if space.labels(goal) == space.labels(&identity))
        && space.merging().count() == 1
        && root.is_identity();
    let by = &targets.symmetries[start.by];
    let flow = match subgroup {
        true => match lister.list(&start.position, by, pass.most / 2, false)? {
            ControlFlow::Continue(()) => {
                lister.list(&start.position.inverse(), by, pass.most.saturating_sub(1) / 2, true)?
            }
            stopped => stopped,
        },
        false => lister.list(&start.position, &root.then(by), pass.most, false)?,
    };
    let work = lister.walker.work;
    Ok(NissFound { work, complete: flow.is_continue(), ..lister.result })
}

struct Lister<'a> {
    context: Context<'a>,
    start: &'a Start,
    pass: Pass,
    problem: &'a Problem,
    walker: Walker<'a>,
    /// The turns that were listed for each root, and the member that they lead to.
    roots: Vec<(Word, Perm)>,
    result: NissFound,
}

impl Lister<'_> {
    /// Searches from `member` with each sequence of up to `most` undone before it. `by` takes turns
    /// to the problem, and `swapped` says that the member is the inverse.
    fn list(
        &mut self,
        member: &Perm,
        by: &Perm,
        most: u32,
        swapped: bool,
    ) -> Result<ControlFlow<()>> {
        let (writer, problem) = (self.context.writer, self.problem);
        let turns = (0..self.context.targets.turns.turns.len())
            .map(|at| writer.turn(at).0.conjugate(by).inverse());
        let undone = turns.collect_vec();
        let mut pending = vec![(Word::new(), Automaton::START, 0, member.clone())];
        while let Some((word, after, cost, member)) = pending.pop() {
            for (turn, after) in writer.automaton().successors(after) {
                let cost = cost + writer.turn(turn).1;
                if cost <= most {
                    pending.push((
                        [&word[..], &[turn]].concat(),
                        after,
                        cost,
                        undone[turn].then(&member),
                    ));
                }
            }
            if swapped || !word.is_empty() {
                let state = problem.space.state_of(&member);
                let root = Root { left: self.pass.most - cost, after: Automaton::START };
                self.walker.add_root(root, problem.cubies.listing(|sticker| state.image(sticker)));
                self.roots.push((word, member));
            }
            if (self.roots.len() == ROOTS || pending.is_empty()) && self.search(swapped).is_break()
            {
                self.context.call.unless_cancelled()?;
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn search(&mut self, swapped: bool) -> ControlFlow<()> {
        let roots = std::mem::take(&mut self.roots);
        let mut sink = Sink {
            context: self.context,
            start: self.start,
            pass: self.pass,
            roots: &roots,
            swapped,
            result: &mut self.result,
        };
        self.walker.walk(self.pass.most - self.pass.least, &mut sink)
    }
}

struct Sink<'a> {
    context: Context<'a>,
    start: &'a Start,
    pass: Pass,
    roots: &'a [(Word, Perm)],
    swapped: bool,
    result: &'a mut NissFound,
}

impl Visitor for Sink<'_> {
    fn hit(&mut self, hit: Hit) -> ControlFlow<()> {
        let (listed, member) = &self.roots[hit.root];
        let listed =
            listed.iter().map(|&turn| self.context.writer.turn(turn).0.clone()).collect_vec();
        let start = Start { position: member.clone(), ..*self.start };
        let found = self.context.targets.turns_of(&start, hit.word);
        if !(self.swapped && found.is_empty()) {
            self.result.solutions.push(if self.swapped {
                (listed, found)
            } else {
                (found, listed)
            });
        }
        if self.result.solutions.len() < self.pass.enough {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    }

    fn worked(&mut self, _: u64) -> ControlFlow<()> {
        if self.context.call.resources.must_stop(self.pass.deadline) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}
