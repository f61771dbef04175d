//! Drawing uniformly among the positions that meet a condition, however few they are.
//!
//! Counting those positions makes sums of products. A draw goes back down through them, and picks a
//! term of each sum in proportion to its size: a final row, the two rows that made it, the job
//! that counted such a row, and a cycle type of that job. The pieces are then dealt into the cycles,
//! and the group fills in the orbits that the condition does not look at.

use std::ops::ControlFlow::{Break, Continue};

use itertools::Itertools;
use num_bigint::BigUint;
use puzzlec_base::{Progress, Result};
use puzzlec_group::{Chain, Perm, Random, below, pick};
use rayon::prelude::*;

use super::combine::Joiner;
use super::tally::{Probe, Row, Tally};
use super::types::Types;
use super::{Holding, Query};
use crate::expr::{Evaluator, Program, Value};

pub(crate) struct Sampler<'a> {
    /// The positions of the query's orbits that meet the condition, and all of them.
    pub meeting: BigUint,
    pub all: BigUint,
    program: &'a Program,
    stages: Vec<Stage<'a>>,
    /// For each row of the last stage, its count if it meets the condition and 0 if not.
    weights: Vec<BigUint>,
    /// The group's chain, with the stickers that are looked at first.
    group: Chain,
}

/// One orbit, and its joining to those before it.
struct Stage<'a> {
    types: Types<'a>,
    probe: Probe<'a>,
    before: Tally,
    own: Tally,
    /// For each row of `own`, the jobs that have some of it, and how much.
    jobs: Vec<Vec<(usize, BigUint)>>,
    /// For each row after joining, the rows of `before` and `own` that make it.
    links: Vec<Vec<(u32, u32)>>,
}

impl<'a> Sampler<'a> {
    /// The query's value is the condition.
    pub fn new(
        holding: &Holding<'a>,
        query: &'a Query,
        program: &'a Program,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let orbits = query.orbits.iter().map(|&orbit| Types::new(holding, orbit, &query.span));
        let orbits: Vec<Types> = orbits.try_collect()?;
        let coupling = holding.couple(&orbits.iter().collect_vec(), &query.span)?;
        let joiner = Joiner { query, program, coupling: &coupling };
        let copies = joiner.copies(&orbits.iter().collect_vec());

        let (mut stages, mut all) = (Vec::new(), Joiner::start());
        for (number, types) in orbits.into_iter().enumerate() {
            let name = format!("cycles of {}", holding.puzzle.orbits[types.orbit].name);
            progress.stage(&name, types.jobs.len() as u64);
            let mut stage =
                Stage::new(types, query.probe(number, program), all, program, progress)?;
            let link = |before, own, joined: usize| {
                stage.links.resize_with(stage.links.len().max(joined + 1), Vec::new);
                stage.links[joined].push((before as u32, own as u32));
            };
            all = joiner.join(number, &stage.before, &stage.own, link, progress)?;
            stages.push(stage);
        }
        let weight = |(holds, count): (Option<Value>, &BigUint)| {
            if holds == Some(Value::TRUE) { count.clone() } else { BigUint::ZERO }
        };
        let weights = joiner.values(&all)?.into_iter().zip(all.values()).map(weight).collect_vec();
        let is_unseen =
            |&sticker: &usize| !query.orbits.contains(&holding.puzzle.orbit_of(sticker));
        Ok(Self {
            meeting: weights.iter().sum::<BigUint>() / &copies,
            all: all.values().sum::<BigUint>() / copies,
            program,
            stages,
            weights,
            group: holding.group.rebased((0..holding.group.degree()).sorted_by_key(is_unseen)),
        })
    }

    /// Some position must meet the condition.
    pub fn draw(&self, random: &mut Random) -> Perm {
        // A uniform member gives the other orbits; it is then corrected on those that are seen.
        let member = self.group.random_element(random);
        let mut images: Vec<usize> =
            member.images().iter().map(|&image| image.into()).collect_vec();
        let mut row = pick(&self.weights, random);
        for stage in self.stages.iter().rev() {
            let links = &stage.links[row];
            let weight = |&(a, b): &(u32, u32)| &stage.before[a as usize] * &stage.own[b as usize];
            let (before, own) = links[pick(links.iter().map(weight), random)];
            stage.deal(own as usize, self.program, random, &mut images);
            row = before as usize;
        }
        let wanted = Perm::from_images(&images);
        let correction = self.group.undoing(&wanted.inverse_then(&member));
        correction.into_iter().fold(member, |so_far, factor| so_far.then(factor))
    }
}

impl<'a> Stage<'a> {
    fn new(
        types: Types<'a>,
        probe: Probe<'a>,
        before: Tally,
        program: &Program,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let tally = |evaluator: &mut Evaluator, job| {
            let (probes, mut tallies) = (std::slice::from_ref(&probe), [Tally::default()]);
            types.tally_job(job, probes, program, evaluator, &mut tallies, progress)?;
            Ok(tallies)
        };
        let jobs = (0..types.jobs.len()).into_par_iter();
        let tallies: Vec<_> =
            jobs.map_init(|| Evaluator::new(program), tally).collect::<Result<_>>()?;
        let (mut own, mut jobs) = (Tally::default(), Vec::new());
        for (job, [tally]) in tallies.into_iter().enumerate() {
            for (row, count) in tally {
                let index = probe.add(&mut own, &row, &count, program)?;
                jobs.resize_with(own.len(), Vec::new);
                jobs[index].push((job, count));
            }
        }
        Ok(Self { types, probe, before, own, jobs, links: Vec::new() })
    }

    /// Draws one of the orbit's positions that are counted in a row of its tally.
    fn deal(&self, index: usize, program: &Program, random: &mut Random, images: &mut [usize]) {
        let (wanted, _) = self.own.get_index(index).expect("a link leads to a row");
        let jobs = &self.jobs[index];
        let (job, count) = &jobs[pick(jobs.iter().map(|(_, count)| count), random)];
        let mut ticket = below(count, random);
        let (mut evaluator, mut row) = (Evaluator::new(program), Row::default());
        let found = self.types.each(*job, |leaf, class, shape| {
            evaluator.show(self.types.orbit, shape);
            self.probe.read(&mut evaluator, class, &mut row);
            if row == *wanted {
                if ticket < leaf.count {
                    return Break(leaf.clone());
                }
                ticket -= &leaf.count;
            }
            Continue(())
        });
        self.types.deal(&found.break_value().expect("the job has the row"), random, images);
    }
}
