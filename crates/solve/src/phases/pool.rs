//! Pools: the partial solutions that each early phase hands to the next.
//!
//! A phase starts from every variant of every member of the pool, each at the length that it has so
//! far. Its beam then weighs a short start against a promising one, and its shortest paths are the
//! next pool. The last pool is ranked by length plus the next phase's bound.

use std::sync::Arc;

use itertools::Itertools;
use puzzlec_base::Instant;
use puzzlec_group::Perm;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::early::EarlyPhase;
use super::plan::PhasePlan;
use super::variants::{Part, Variant};
use crate::beam::{Beam, Guide, Path, Starts};
use crate::call::Call;
use crate::context::Context;
use crate::problem::Word;
use crate::request::{PhaseVariant, Solution, Stage};

/// For each unit of the beam's width: the members of a pool that has one variant, and the starts that
/// are made with premoves.
const POOL: usize = 4;
const PREMOVED: usize = 16;
/// The fewest variants that go on where only the best do.
const FEWEST: usize = 32;
/// Members of a pool that are tested against their stop. If all pass, so do the rest.
const TESTED: usize = 24;
/// Members in one thread's share.
const SHARE: usize = 64;
/// The look-ups that a start counts as.
const STARTING: u64 = 4;

/// A position as a phase starts from it.
pub(super) struct Entry {
    pub position: Perm,
    /// What has been made before the position, and is not part of it.
    premove: Option<Perm>,
    pub cost: u32,
    /// The variant that it is of a partial solution, or else of the task's position.
    variant: Arc<Variant>,
    before: Option<Partial>,
}

/// A way through some early phases.
#[derive(Clone)]
struct Partial {
    entry: Arc<Entry>,
    /// The last of those phases, if there is any, and its steps.
    phase: Option<usize>,
    word: Vec<u8>,
    cost: u32,
}

impl Entry {
    /// A variant of the task's position, which is `position`.
    pub fn first(position: Perm, variant: Arc<Variant>) -> Arc<Self> {
        Arc::new(Self { position, premove: None, cost: 0, variant, before: None })
    }

    /// The solution of the task that has these `words` in the phases after the early ones, written
    /// out for the position as it was given, and replayed there.
    pub fn solution<'w>(
        &self,
        context: Context,
        plan: &PhasePlan,
        words: impl IntoIterator<Item = &'w Word>,
    ) -> Option<Solution> {
        let (writer, position) = (context.writer, &context.given.task.position);
        let (mut start, mut parts) = (self.position.clone(), Vec::new());
        for (at, word) in words.into_iter().enumerate() {
            let (moves, stop, how) =
                (Vec::new(), plan.phases[at].name.clone(), PhaseVariant::default());
            let mut part = Part { stop, moves, how };
            (part.moves, start) = plan.play(at, &start, word, writer)?;
            parts.push(part);
        }
        self.unfold(plan, &mut parts);
        let mut owed = Perm::identity(position.degree());
        for Part { moves, .. } in &mut parts {
            *moves = writer.without_rotations(moves, &mut owed)?;
        }
        let mut made = position.clone();
        let stage = |part: &Part| {
            let (moves, length) = writer.write(&made, &part.moves)?;
            part.moves.iter().for_each(|turn| made.append(turn));
            Some(Stage {
                goal: part.stop.clone(),
                moves,
                length,
                variant: part.how,
                ..Stage::default()
            })
        };
        let phases = parts.iter().map(stage).collect::<Option<_>>()?;
        Some(Solution {
            phases,
            ..context.replayed(parts.into_iter().flat_map(|part| part.moves).collect())?
        })
    }

    /// Turns the parts of a solution of this entry into all those of the task's position.
    fn unfold(&self, plan: &PhasePlan, parts: &mut Vec<Part>) {
        self.variant.undo(parts);
        let Some(Partial { entry, phase, word, .. }) = &self.before else { return };
        if let Some(phase) = phase.map(|at| &plan.early.phases[at]) {
            let moves = word.iter().map(|&step| phase.searcher.steps[step as usize].clone());
            let (stop, how) = (phase.name.clone(), PhaseVariant::default());
            parts.insert(0, Part { stop, moves: moves.collect(), how });
        }
        entry.unfold(plan, parts);
    }
}

/// The bytes for one task's beams: half of the memory, shared among the tasks that run at once.
pub(super) fn beam_memory(call: Call) -> u64 {
    let jobs = if call.config.repeatable { 2 } else { rayon::current_num_threads() as u64 };
    (call.planning_memory() / 2 / jobs).max(2 << 20)
}

/// One run through the early phases.
pub(super) struct Pools<'a> {
    pub call: Call<'a>,
    pub plan: &'a PhasePlan,
    /// The width of its beams, and the greatest that fits the memory.
    pub width: usize,
    pub widest: usize,
    pub deadline: Option<Instant>,
}

/// The starts of a phase, and for each the member of the pool, the variant and the premove that it is.
#[derive(Default)]
struct Sources {
    starts: Starts,
    sources: Vec<(u32, u16, u16)>,
}

impl Pools<'_> {
    /// The best entries of the later phases, each with its bound, and each early phase's look-ups.
    /// A phase that finds nothing tries a wider beam, and notes by how much in its `factors`.
    pub fn run(
        &self,
        firsts: &[Arc<Entry>],
        factors: &mut [usize],
    ) -> (Vec<(Arc<Entry>, u32)>, Vec<u64>) {
        if !self.plan.early.has_variants() {
            return (firsts.iter().map(|entry| (entry.clone(), 0)).collect(), Vec::new());
        }
        let partial = |entry: &Arc<Entry>| Partial {
            entry: entry.clone(),
            phase: None,
            word: vec![],
            cost: 0,
        };
        let (mut pool, mut work) = (firsts.iter().map(partial).collect_vec(), Vec::new());
        for (at, factor) in factors.iter_mut().enumerate() {
            work.push(0);
            while !pool.is_empty() {
                let width = self.widest.min(self.width * *factor);
                let (next, look_ups) = self.through(at, &pool, width);
                work[at] += look_ups;
                if !next.is_empty()
                    || width == self.widest
                    || self.call.resources.must_stop(self.deadline)
                {
                    pool = next;
                    break;
                }
                *factor *= 4;
            }
        }
        (self.ranked(&pool), work)
    }

    /// Where a partial solution leaves the puzzle, and the premove that is in that.
    fn end<'p>(&self, partial: &'p Partial) -> (Perm, Option<&'p Perm>) {
        let (mut position, premove) =
            (partial.entry.position.clone(), partial.entry.premove.as_ref());
        let Some(phase) = partial.phase.map(|at| &self.plan.early.phases[at]) else {
            return (position, premove);
        };
        partial.word.iter().for_each(|&step| position.append(&phase.searcher.steps[step as usize]));
        match premove.filter(|_| phase.ends_premoves) {
            Some(premove) => (premove.inverse_then(&position), None),
            None => (position, premove),
        }
    }

    fn entry(&self, partial: &Partial, variant: &Arc<Variant>, more: Option<&Perm>) -> Entry {
        let (position, premove) = self.end(partial);
        let (mut position, mut premove) =
            (variant.of(&position), premove.map(|it| variant.premove(it)));
        if let Some(more) = more {
            position = more.then(&position);
            premove = Some(premove.map_or_else(|| more.clone(), |premove| more.then(&premove)));
        }
        let (variant, before) = (variant.clone(), Some(partial.clone()));
        Entry { position, premove, cost: partial.cost, variant, before }
    }

    /// The pool after a phase, and the look-ups that it took.
    fn through(&self, at: usize, pool: &[Partial], width: usize) -> (Vec<Partial>, u64) {
        let (phases, resources) = (&self.plan.early.phases, self.call.resources);
        let phase = &phases[at];
        let Sources { starts, sources } = self.starts(phase, pool);
        let wanted = match phases.get(at + 1) {
            Some(next) => POOL * self.width / next.variants.len().isqrt(),
            None => self.width / 2,
        };
        let beam = Beam {
            width,
            paths: wanted + 1,
            deepest: u32::MAX,
            memory: beam_memory(self.call),
            resources,
            deadline: self.deadline,
        };
        let (paths, work) = phase.searcher.search(&starts, beam);
        let mut entries = FxHashMap::default();
        let partial = |Path { start, word }| {
            let entry: &Arc<Entry> = entries.entry(start).or_insert_with(|| {
                let (member, variant, premove) = sources[start];
                let premove = phase.premoves.all.get(usize::from(premove));
                let premove = premove.filter(|_| !phase.premoves.changed.is_empty());
                Arc::new(self.entry(
                    &pool[member as usize],
                    &phase.variants[usize::from(variant)],
                    premove,
                ))
            });
            let cost =
                entry.cost + word.iter().map(|&step| phase.costs[step as usize]).sum::<u32>();
            Partial { entry: entry.clone(), phase: Some(at), word, cost }
        };
        let mut pool = paths.into_iter().map(partial).collect_vec();
        let arrives = |partial: &Partial| phase.stop.contains(&self.end(partial).0);
        if !pool.iter().step_by(pool.len() / TESTED + 1).all(arrives) {
            pool.truncate(width);
            pool = pool.into_par_iter().filter(arrives).collect();
        }
        (pool, work + STARTING * sources.len() as u64)
    }

    /// Every variant of the pool. Where there are premoves, the best of those, each after many.
    fn starts(&self, phase: &EarlyPhase, pool: &[Partial]) -> Sources {
        let (searcher, premoves) = (&phase.searcher.guide, &phase.premoves);
        let (width, changed) = (searcher.width(), &premoves.changed);
        let unchanged = (0..width).filter(|at| !changed.contains(at)).collect_vec();
        let mean = f64::from(phase.costs.iter().sum::<u32>()) / phase.costs.len() as f64;
        let inverts = phase.variants.iter().any(|variant| variant.how.inverse);
        let share = |(share, members): (usize, &[Partial])| {
            let (mut starts, mut state) = (Sources::default(), vec![0; width]);
            for (member, partial) in (share * SHARE..).zip(members) {
                let position = self.end(partial).0;
                let inverse = inverts.then(|| position.inverse());
                let sides = [&position, inverse.as_ref().unwrap_or(&position)];
                for (at, variant) in phase.variants.iter().enumerate() {
                    let place = |sticker| variant.place(sides, sticker);
                    if searcher.encode(place, &unchanged, &mut state).is_some() {
                        let layer = (f64::from(partial.cost) / mean).round() as u32;
                        starts.push(layer, &state, (member as u32, at as u16, 0));
                    }
                }
            }
            starts.rated(phase, changed)
        };
        let plain = Sources::joined(pool.par_chunks(SHARE).enumerate().map(share).collect());
        if changed.is_empty() {
            return plain;
        }

        let most = PREMOVED * self.width;
        let each = premoves.all.len().min(most / plain.sources.len().clamp(1, FEWEST));
        let rank = |&at: &usize| {
            let (distance, score) = plain.starts.rates[at];
            (plain.starts.layers[at] + u32::from(distance), score)
        };
        let best = (0..plain.sources.len()).k_smallest_by_key(most / each + 1, rank).collect_vec();
        let premoved = |&at: &usize| {
            let (mut starts, (member, variant, _)) = (Sources::default(), plain.sources[at]);
            let position =
                phase.variants[usize::from(variant)].of(&self.end(&pool[member as usize]).0);
            let mut state = plain.starts.states[at * width..][..width].to_vec();
            for (number, premove) in premoves.all[..each].iter().enumerate() {
                let place = |sticker| position.image(premove.image(sticker));
                if searcher.encode(place, changed, &mut state).is_some() {
                    starts.push(plain.starts.layers[at], &state, (member, variant, number as u16));
                }
            }
            starts.rated(phase, &[])
        };
        Sources::joined(best.par_iter().map(premoved).collect())
    }

    /// The best variants of the last pool.
    fn ranked(&self, pool: &[Partial]) -> Vec<(Arc<Entry>, u32)> {
        let (plan, phase) = (self.plan, &self.plan.phases[0]);
        let rated = |(member, partial): (usize, &Partial)| {
            let position = plan.suited(self.end(partial).0);
            let bound = move |(at, variant): (usize, &Arc<Variant>)| {
                let state = phase.searcher().encode(&plan.suited(variant.of(position.as_ref()?))?);
                let bound = phase.searcher().bound(&state);
                Some((partial.cost + bound * phase.scale, member, at, bound))
            };
            plan.early.variants.iter().enumerate().filter_map(bound).collect_vec()
        };
        let mut all: Vec<_> = pool.par_iter().enumerate().flat_map_iter(rated).collect();
        all.sort_unstable();
        all.truncate(self.width / 10 + FEWEST);
        let entry = |(_, member, at, bound): (u32, usize, usize, u32)| {
            let mut entry = self.entry(&pool[member], &plan.early.variants[at], None);
            entry.position = plan.lookalike(&entry.position)?;
            Some((Arc::new(entry), bound))
        };
        all.into_par_iter().filter_map(entry).collect()
    }
}

impl Sources {
    fn push(&mut self, layer: u32, state: &[u32], source: (u32, u16, u16)) {
        self.starts.layers.push(layer);
        self.starts.states.extend(state);
        self.sources.push(source);
    }

    /// With their rates, by the tables that have none of the `unknown` coordinates.
    fn rated(mut self, phase: &EarlyPhase, unknown: &[usize]) -> Self {
        self.starts.rates = phase.searcher.rate(&self.starts.states, unknown);
        self
    }

    fn joined(shares: Vec<Self>) -> Self {
        let mut all = Self::default();
        for Self { starts, sources } in shares {
            all.starts.layers.extend(starts.layers);
            all.starts.states.extend(starts.states);
            all.starts.rates.extend(starts.rates);
            all.sources.extend(sources);
        }
        all
    }
}
