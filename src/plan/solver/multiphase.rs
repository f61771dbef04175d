//! Searching by phases, for ever shorter solutions (Kociemba's two-phase idea, for any number).
//!
//! The shortest first phase seldom leads to the shortest solution. So all solutions of the first
//! phase are listed, by length, for each *variant* of the position: each axis that a symmetry gives
//! the method, and the inverse. They go on in batches. A middle phase keeps as many of the batch's
//! shortest continuations as the batch is wide, and the last phase looks only for one that beats
//! the best so far. As that bound tightens, one look-up disposes of nearly every candidate.

use std::ops::ControlFlow;
use std::time::Instant;

use itertools::Itertools;

use super::context::Context;
use super::optimal::units;
use super::phases::{Phase, PhasePlan};
use super::request::{Detour, Solution, Stage};
use crate::group::Perm;
use crate::search::ida::{Automaton, Fact, Hit, Root, Visitor, Walker, Word};
use crate::search::prune::Probe;

/// The width of the first batch and of the widest: with up to two phases, and with more. A last
/// phase is quicker for having a choice, while a middle one is slower for having to give one.
const WIDTHS: [(usize, usize); 2] = [(16, 128), (1, 4096)];
/// Look-ups of a middle phase's pass, up to which the next pass is always worth making.
const CHEAP_PASS: u64 = 5000;

/// One way to put a position to a method.
pub(super) struct Variant {
    /// Where the first phase starts.
    pub start: Perm,
    /// The symmetry that takes the position's turns to this variant's.
    pub by: Perm,
    pub inverse: bool,
}

pub(super) struct MultiPhase {
    variants: Vec<Variant>,
    /// The first phase's solutions of this length are next, from this variant on.
    length: u32,
    variant: usize,
    width: usize,
    widest: usize,
    /// No dearer solution is wanted, in the writer's unit.
    pub most: u32,
    pub best: Option<Solution>,
    pub work: u64,
}

/// When a run of the search ends.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// It starts no new length or variant after so much work in all, and gives up one after four
    /// times as much.
    pub pause: u64,
    /// With a solution in hand, it stops at so much work in all.
    pub content: u64,
    pub deadline: Option<Instant>,
}

/// A solution of the phases so far.
struct Partial {
    /// Where the next phase starts.
    position: Perm,
    cost: u32,
    /// Among the last phase's partial solutions, or else the variants.
    parent: usize,
    word: Word,
}

impl MultiPhase {
    pub fn new(variants: Vec<Variant>, plan: &PhasePlan, most: u32) -> Self {
        let (width, widest) = WIDTHS[usize::from(plan.phases.len() > 2)];
        let variants = variants.into_iter().unique_by(|variant| variant.start.clone()).collect();
        Self { variants, length: 0, variant: 0, width, widest, most, best: None, work: 0 }
    }

    /// Whether the first phase alone would be too long.
    pub fn is_over(&self, plan: &PhasePlan) -> bool {
        /// No first phase of any use is longer.
        const LONGEST: u32 = 1 << 16;
        let first = &plan.phases[0];
        self.length.saturating_mul(first.scale) > self.most
            || self.length / first.span() > LONGEST
            || self.best.as_ref().is_some_and(|best| best.length == 0.into())
    }

    /// Searches on, and returns the look-ups that each phase took.
    pub fn run(&mut self, context: Context, plan: &PhasePlan, limits: Limits) -> Vec<u64> {
        let walker = |phase| {
            let target = Phase::target(phase);
            Walker::new(&target.problem, &target.tables.probes, context.resources.simd)
        };
        let (first, mut walker, later) = (
            &plan.phases[0],
            walker(&plan.phases[0]),
            plan.phases[1..].iter().map(walker).collect(),
        );
        walker.leaves = true;
        let span = first.span();
        let mut handover = Handover {
            multiphase: self,
            context,
            plan,
            limits,
            later,
            batch: Vec::new(),
            trail: Vec::new(),
            last: Word::new(),
            unchecked: 0,
        };
        while !handover.multiphase.is_over(plan) && handover.multiphase.work < limits.pause {
            let MultiPhase { length, variant, .. } = *handover.multiphase;
            handover.last.clear();
            handover.trail.clear();
            handover
                .trail
                .push(first.space().regripped(&handover.multiphase.variants[variant].start));
            walker.add_root(
                Root { left: length + span - 1, after: Automaton::START },
                facts(first, &handover.trail[0]),
            );
            if walker.walk(span - 1, &mut handover).is_break() {
                break;
            }
            let ends_length = variant + 1 == handover.multiphase.variants.len();
            if (ends_length || handover.multiphase.work >= limits.pause)
                && handover.flush().is_break()
            {
                break;
            }
            (handover.multiphase.length, handover.multiphase.variant) =
                if ends_length { (length + span, 0) } else { (length, variant + 1) };
        }
        [walker.work].into_iter().chain(handover.later.iter().map(|walker| walker.work)).collect()
    }
}

/// The facts of a position that is held as a phase's problem holds it.
fn facts<'a>(phase: &'a Phase, held: &'a Perm) -> impl Iterator<Item = Fact> + 'a {
    phase.target().problem.facts.listing(phase.space().kept(held))
}

/// Takes the first phase's solutions through the later phases.
struct Handover<'a> {
    multiphase: &'a mut MultiPhase,
    context: Context<'a>,
    plan: &'a PhasePlan,
    limits: Limits,
    later: Vec<Walker<'a>>,
    batch: Vec<Partial>,
    /// The last word of the first phase, and the position after each of its steps. The next word
    /// mostly starts alike.
    last: Word,
    trail: Vec<Perm>,
    unchecked: u64,
}

impl Visitor for Handover<'_> {
    fn hit(&mut self, hit: Hit) -> ControlFlow<()> {
        let (first, parent) = (&self.plan.phases[0], self.multiphase.variant);
        let position = if first.direct {
            let shared = self.last.iter().zip(hit.word).take_while(|(a, b)| a == b).count();
            self.trail.resize(self.trail.len().max(hit.word.len() + 1), self.trail[0].clone());
            for (at, &step) in hit.word.iter().enumerate().skip(shared) {
                let (before, after) = self.trail.split_at_mut(at + 1);
                after[0].set_product(&before[at], &first.steps[step]);
            }
            hit.word.clone_into(&mut self.last);
            Some(self.trail[hit.word.len()].clone())
        } else {
            let start = &self.multiphase.variants[parent].start;
            self.plan.play(0, start, hit.word, self.context.writer).map(|(_, end)| end)
        };
        let cost = (self.multiphase.length + first.span() - 1 - hit.unspent) * first.scale;
        self.batch.extend(position.map(|position| Partial {
            position,
            cost,
            parent,
            word: hit.word.to_vec(),
        }));
        self.worked(if first.direct { 8 } else { 200 })?;
        if self.batch.len() >= self.multiphase.width {
            self.flush()
        } else {
            ControlFlow::Continue(())
        }
    }

    fn worked(&mut self, work: u64) -> ControlFlow<()> {
        const BETWEEN_CHECKS: u64 = 2048;
        let Limits { pause, content, deadline } = self.limits;
        self.multiphase.work += work;
        self.unchecked += work;
        let mut stop = self.multiphase.work / 4 > pause
            || self.multiphase.best.is_some() && self.multiphase.work >= content;
        if self.unchecked >= BETWEEN_CHECKS {
            self.unchecked = 0;
            stop |= self.context.resources.progress.cancelled()
                || deadline.is_some_and(|deadline| Instant::now() >= deadline);
        }
        if stop { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

impl Handover<'_> {
    fn flush(&mut self) -> ControlFlow<()> {
        let mut beams = vec![std::mem::take(&mut self.batch)];
        if beams[0].is_empty() {
            return ControlFlow::Continue(());
        }
        let mut later = std::mem::take(&mut self.later);
        let flow = later.iter_mut().try_for_each(|walker| {
            let next = self.continued(beams.len(), walker, &beams[beams.len() - 1])?;
            beams.push(next);
            ControlFlow::Continue(())
        });
        self.later = later;
        flow?;
        let last = beams[beams.len() - 1].iter().position_min_by_key(|partial| partial.cost);
        if let Some(solution) = last.and_then(|last| self.solution(&beams, last))
            && units(solution.length, self.context.writer.unit) <= self.multiphase.most
        {
            self.multiphase.most =
                units(solution.length, self.context.writer.unit).saturating_sub(1);
            self.multiphase.best = Some(solution);
        }
        self.multiphase.width = (2 * self.multiphase.width).min(self.multiphase.widest);
        self.worked(0)
    }

    /// The shortest ways to take any of `beam` through a phase.
    fn continued(
        &mut self,
        at: usize,
        walker: &mut Walker,
        beam: &[Partial],
    ) -> ControlFlow<(), Vec<Partial>> {
        let (phase, most) = (&self.plan.phases[at], self.multiphase.most);
        let (target, is_last) = (phase.target(), at + 1 == self.plan.phases.len());
        let root = |partial: &Partial, total: u32| Root {
            left: total.saturating_sub(partial.cost) / phase.scale,
            after: Automaton::START,
        };
        let regrips = phase.space().held().is_some_and(|held| !held.is_empty());
        for partial in beam {
            let held = regrips.then(|| phase.space().regripped(&partial.position));
            walker.add_root(
                root(partial, most),
                facts(phase, held.as_ref().unwrap_or(&partial.position)),
            );
        }
        let before = walker.work;
        let hopeful = walker.hopeful().into_iter().map(|parent| {
            let state =
                facts(phase, &phase.space().regripped(&beam[parent].position)).collect_vec();
            let bound = Probe::best_bound(&target.tables.probes, &state, 0);
            (beam[parent].cost + bound * phase.scale, parent, state)
        });
        let hopeful = hopeful.sorted().collect_vec();
        self.worked(walker.work - before)?;

        let (span, wanted) =
            (phase.span() * phase.scale, if is_last { 1 } else { self.multiphase.width });
        let mut gather = Gather { handover: self, hits: Vec::new(), wanted };
        let (mut least, mut spare_passes) = (hopeful.first().map_or(u32::MAX, |first| first.0), 1);
        while least <= most && gather.hits.len() < wanted {
            let before = walker.work;
            let total = most.min(least + span - 1);
            for (_, parent, state) in hopeful.iter().take_while(|(bound, ..)| *bound <= total) {
                walker.add_root(root(&beam[*parent], total), state.iter().copied());
            }
            if walker.walk(phase.span() - 1, &mut gather).is_break() && gather.hits.len() < wanted {
                return ControlFlow::Break(());
            }
            let dear = walker.work - before > CHEAP_PASS + gather.handover.multiphase.work / 64;
            if !gather.hits.is_empty() && (std::mem::replace(&mut spare_passes, 0) == 0 || dear) {
                break;
            }
            least += span;
        }
        let hits = gather.hits;
        let partial = |(root, word): (usize, Word)| {
            let parent = hopeful[root].1;
            let start = &beam[parent].position;
            let position = match phase.direct {
                true => phase.after(start, &word),
                false => self.plan.play(at, start, &word, self.context.writer)?.1,
            };
            let cost =
                word.iter().map(|&step| target.problem.costs[step]).sum::<u32>() * phase.scale;
            Some(Partial { position, cost: beam[parent].cost + cost, parent, word })
        };
        ControlFlow::Continue(hits.into_iter().filter_map(partial).collect())
    }

    /// Writes a solution out for the position as it was given, and replays it there.
    fn solution(&self, beams: &[Vec<Partial>], mut at: usize) -> Option<Solution> {
        let (Context { writer, position, .. }, mut path) = (self.context, Vec::new());
        for beam in beams.iter().rev() {
            path.push(&beam[at]);
            at = beam[at].parent;
        }
        let variant = &self.multiphase.variants[at];
        let (back, mut start, mut parts) =
            (variant.by.inverse(), variant.start.clone(), Vec::new());
        for (stop, partial) in path.iter().rev().enumerate() {
            let moves;
            (moves, start) = self.plan.play(stop, &start, &partial.word, writer)?;
            parts.push((stop, moves.iter().map(|made| made.conjugate(&back)).collect_vec()));
        }
        if variant.inverse {
            parts.reverse();
            parts
                .iter_mut()
                .for_each(|(_, moves)| *moves = moves.iter().rev().map(Perm::inverse).collect());
        }
        let mut owed = Perm::identity(position.degree());
        for (_, moves) in &mut parts {
            *moves = writer.without_rotations(moves, &mut owed)?;
        }
        let stage = |(stop, moves): &(usize, Vec<Perm>)| {
            let (moves, length) = writer.write(moves);
            Stage { goal: self.plan.phases[*stop].name.clone(), moves, length }
        };
        let detour = Detour {
            inverse: variant.inverse,
            turned: self.plan.stops[0].mapped(&back, &back) != self.plan.stops[0],
        };
        let phases = parts.iter().map(stage).collect();
        Some(Solution {
            phases,
            detour,
            ..self.context.replayed(parts.into_iter().flat_map(|(_, moves)| moves))?
        })
    }
}

/// Collects the hits of a later phase.
struct Gather<'a, 'b> {
    handover: &'a mut Handover<'b>,
    hits: Vec<(usize, Word)>,
    wanted: usize,
}

impl Visitor for Gather<'_, '_> {
    fn hit(&mut self, hit: Hit) -> ControlFlow<()> {
        self.hits.push((hit.root, hit.word.to_vec()));
        if self.hits.len() < self.wanted {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    }

    fn worked(&mut self, work: u64) -> ControlFlow<()> {
        self.handover.worked(work)
    }
}
