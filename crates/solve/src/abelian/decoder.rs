//! Listing the cheap solutions of a linear system, one prime factor of its modulus at a time.
//!
//! Take Clock's 12. A solution's amounts modulo 2 are a word in a coset of a binary code: the
//! relations modulo 2. Once they are fixed, the amounts modulo 4 range over a coset of another code,
//! and then those modulo 12 over a third. Each such *layer* raises a lower bound on the cost, since
//! an amount that is odd is not 0. So few words of one layer are cheap enough to go on to the next.
//!
//! Within a layer, the words are listed by their values on an *information set* (Prange, 1962): the
//! pivots of the code's basis, which are free and decide the rest. Only a few pivots can be other
//! than at their cheapest. They are chosen among the generators that are still unused, where that
//! limit tells the most.

use std::ops::ControlFlow;

use itertools::Itertools;
use puzzlec_base::error::Result;
use puzzlec_group::Perm;
use puzzlec_space::Resources;

use super::system::System;
use super::{Amounts, add};
use crate::pass::{Findings, Found, Pass};
use crate::problem::Problem;

/// The amounts that can be priced in the time of a look-up.
const AMOUNTS_IN_A_LOOK_UP: usize = 64;
/// Look-ups that are too few to weigh against IDA*, and that plain solving may take.
const INSTANT: f64 = 1e5;
const QUICK: f64 = 1e8;

pub struct Decoder {
    system: System,
    layers: Vec<Layer>,
    /// Whether a typical position takes at most some seconds.
    pub is_quick: bool,
}

/// The step from amounts modulo `below` to amounts modulo `below * prime`.
struct Layer {
    below: u16,
    prime: u16,
    /// Relations that are 0 modulo `below`, and a basis of those in this layer.
    basis: Basis,
    /// For each generator and amount, the least cost of one that this layer cannot tell from it.
    bounds: Vec<u32>,
    /// For each amount, whether this layer can tell it from 0.
    shows: Vec<bool>,
}

/// Rows in reduced echelon form, end to end, and each one's pivot.
#[derive(Clone, Default)]
struct Basis {
    rows: Vec<u16>,
    pivots: Vec<usize>,
}

impl Decoder {
    /// `None` unless the problem's steps commute, and decoding should take no longer than IDA*.
    pub fn if_faster(problem: &Problem, resources: Resources) -> Option<Self> {
        let decoder = Self::new(problem, resources)?;
        let (states, work) = decoder.estimate();
        let work = work * problem.space.goals.len() as f64;
        // IDA* is at its best when it spends as much on its table as on the search.
        let searching = states.sqrt() * problem.steps.len() as f64;
        (work <= searching.max(INSTANT)).then_some(Self { is_quick: work <= QUICK, ..decoder })
    }

    /// `None` unless the problem's steps commute.
    pub fn new(problem: &Problem, resources: Resources) -> Option<Self> {
        let (system, mut relations) = System::new(problem, resources.memory, resources.progress)?;
        let (mut layers, mut below) = (Vec::new(), 1);
        while let Some(prime) = (2..=system.modulus).find(|it| system.modulus / below % it == 0) {
            layers.push(Layer::new(&system, below, prime, &mut relations, resources)?);
            below *= prime;
        }
        (!layers.is_empty()).then_some(Self { system, layers, is_quick: false })
    }

    /// The number of states, and about the look-ups that a typical one takes.
    ///
    /// The amounts within a cost are counted by Chernoff's bound. A typical cost is the least that
    /// has as many as there are states.
    fn estimate(&self) -> (f64, f64) {
        let System { generators, modulus, .. } = &self.system;
        let (count, modulus) = (generators.len(), usize::from(*modulus));
        let rates = (-40..8).map(|step| (f64::from(step) / 2.0).exp2()).chain([0.0]).collect_vec();
        // For each rate, the logarithm of the sum of `exp(-rate * cost)` over some amounts, of
        // which each generator has those that a number of layers tell apart.
        let weights = |depth: &dyn Fn(usize) -> usize| {
            let mut sums = vec![0.0; rates.len()];
            for at in (0..count).filter(|&at| depth(at) > 0) {
                let layer = &self.layers[depth(at) - 1];
                let bounds = &layer.bounds[at * modulus..][..(layer.below * layer.prime).into()];
                let costs = bounds.iter().filter(|&&cost| cost < u32::MAX).counts();
                for (sum, rate) in sums.iter_mut().zip(&rates) {
                    let term = |(&&cost, &times)| times as f64 * (-rate * f64::from(cost)).exp();
                    *sum += costs.iter().map(term).sum::<f64>().ln();
                }
            }
            sums
        };
        // The logarithm of the number of states that some layers tell apart.
        let seen = |depth: usize| {
            let relations = |it: &Layer| it.basis.pivots.len() as f64 * f64::from(it.prime).ln();
            weights(&|_| depth)[rates.len() - 1]
                - self.layers[..depth].iter().map(relations).sum::<f64>()
        };
        let (states, all) = (seen(self.layers.len()), weights(&|_| self.layers.len()));
        let costs =
            all.iter().zip(&rates[..rates.len() - 1]).map(|(sum, rate)| (states - sum) / rate);
        let cost = costs.fold(0.0, f64::max);
        let within = |weights: Vec<f64>| {
            weights.iter().zip(&rates).map(|(sum, rate)| sum + rate * cost).fold(f64::MAX, f64::min)
        };
        let words = self.layers.iter().enumerate().map(|(depth, Layer { basis, .. })| {
            let listed = weights(&|at| depth + usize::from(basis.pivots.contains(&at)));
            (within(listed) - seen(depth)).exp()
        });
        (states.exp(), words.sum::<f64>() * count as f64 / AMOUNTS_IN_A_LOOK_UP as f64)
    }

    /// The solutions of a state that cost from `least` to `most`. If the pass `lists`, only those that
    /// are canonical.
    pub fn pass(
        &self,
        problem: &Problem,
        state: &Perm,
        pass: Pass,
        resources: Resources,
    ) -> Result<Found> {
        let findings = Findings::new(pass, resources);
        let mut search = Search {
            system: &self.system,
            problem,
            findings: &findings,
            lists: pass.lists,
            most: pass.most.into(),
            beyond: u32::MAX.into(),
            amounts: Vec::new(),
            priced: 0,
            unchecked: 0,
        };
        let mut stack = self.layers.iter().map(Frame::new).collect_vec();
        let goals = problem.space.goals.iter();
        let mut cosets = goals.filter_map(|goal| self.system.solution(state.then(&goal.inverse())));
        let _ = cosets.try_for_each(|amounts| {
            search.amounts = amounts;
            search.enter(&mut stack, None, 0)
        });
        findings.count(search.unchecked + 1);
        let beyond = search.beyond as u32;
        findings.finish(beyond)
    }

    pub fn bytes(&self) -> u64 {
        let layers = self.layers.iter().map(|it| 4 * (it.basis.rows.len() + it.bounds.len()));
        self.system.bytes() + layers.sum::<usize>() as u64
    }
}

impl Layer {
    /// Takes a basis from some `relations`, and leaves those that the layer cannot tell from 0.
    fn new(
        system: &System,
        below: u16,
        prime: u16,
        relations: &mut Vec<Amounts>,
        resources: Resources,
    ) -> Option<Self> {
        let (modulus, above) = (usize::from(system.modulus), usize::from(below * prime));
        let bounds = system.generators.iter().flat_map(|generator| {
            let mut least = vec![u32::MAX; above];
            for (power, run) in generator.powers.iter().enumerate() {
                let least = &mut least[power * modulus / generator.powers.len() % above];
                *least = run.cost.min((*least).into()) as u32;
            }
            least.into_iter().cycle().take(modulus)
        });
        let shows = (0..modulus).map(|amount| amount % above != 0).collect();
        let layer = Self { below, prime, basis: Basis::default(), bounds: bounds.collect(), shows };

        let (mut basis, count) = (Basis::default(), system.generators.len());
        for mut relation in std::mem::take(relations) {
            (!resources.progress.cancelled()).then_some(())?;
            for (row, &pivot) in basis.rows.chunks(count).zip(&basis.pivots) {
                layer.clear(&mut relation, row, pivot, system.modulus);
            }
            if let Some(pivot) = relation.iter().position(|&it| layer.shows[usize::from(it)]) {
                basis.rows.extend(&relation);
                basis.pivots.push(pivot);
                let row = basis.pivots.len() - 1;
                layer.eliminate(&mut basis, row, system.modulus);
                for amount in &mut relation {
                    *amount = (usize::from(*amount) * usize::from(prime) % modulus) as u16;
                }
            }
            relations.extend(Some(relation).filter(|it| it.iter().any(|&amount| amount != 0)));
        }
        Some(Self { basis, ..layer })
    }

    /// Adds a multiple of `row` to `from`, so that it is 0 at the pivot. The prime sees to it that
    /// there is one.
    #[inline]
    fn clear(&self, from: &mut [u16], row: &[u16], pivot: usize, modulus: u16) {
        while self.shows[usize::from(from[pivot])] {
            add(from, row, modulus);
        }
    }

    /// Clears one row's pivot from all the others.
    fn eliminate(&self, Basis { rows, pivots }: &mut Basis, at: usize, modulus: u16) {
        let count = rows.len() / pivots.len();
        let (before, rest) = rows.split_at_mut(at * count);
        let (row, after) = rest.split_at_mut(count);
        for other in before.chunks_exact_mut(count).chain(after.chunks_exact_mut(count)) {
            self.clear(other, row, pivots[at], modulus);
        }
    }

    #[inline]
    fn bound(&self, generator: usize, amount: u16) -> u64 {
        self.bounds[generator * self.shows.len() + usize::from(amount)].into()
    }
}

/// A layer, as it is set up for the amounts that the earlier ones have chosen.
struct Frame<'a> {
    layer: &'a Layer,
    basis: Basis,
    /// For each pivot, its least cost, and how much more it costs at least if it is changed.
    prices: Vec<(u64, u64)>,
}

impl<'a> Frame<'a> {
    fn new(layer: &'a Layer) -> Self {
        Self { layer, basis: layer.basis.clone(), prices: Vec::new() }
    }
}

struct Search<'a> {
    system: &'a System,
    problem: &'a Problem,
    findings: &'a Findings<'a>,
    lists: bool,
    most: u64,
    /// The least that a solution may cost through any word that has been cut off.
    beyond: u64,
    /// A solution. A layer changes it in place, and so never as the earlier layers see it.
    amounts: Amounts,
    /// Amounts that are not yet counted as look-ups, and look-ups since the clock was read.
    priced: usize,
    unchecked: u64,
}

impl Search<'_> {
    #[inline]
    fn fits(&mut self, cost: u64) -> bool {
        self.beyond = self.beyond.min(if cost > self.most { cost } else { u64::MAX });
        cost <= self.most
    }

    /// Goes through the layers that are left, after the `last` has bounded the cost.
    fn enter(&mut self, stack: &mut [Frame], last: Option<&Layer>, cost: u64) -> ControlFlow<()> {
        let Some((frame, rest)) = stack.split_first_mut() else { return self.report(cost) };
        let Frame { layer, basis, prices } = frame;
        let (count, modulus) = (self.amounts.len(), self.system.modulus);
        let is_used = |at: usize| last.is_some_and(|it| it.shows[usize::from(self.amounts[at])]);
        // The basis stays as the last word left it, which mostly uses the same generators.
        for at in 0..basis.pivots.len() {
            if is_used(basis.pivots[at]) {
                let row = &basis.rows[at * count..][..count];
                let suits = |&it: &usize| layer.shows[usize::from(row[it])] && !is_used(it);
                let Some(pivot) = (0..count).find(suits) else { continue };
                basis.pivots[at] = pivot;
                layer.eliminate(basis, at, modulus);
                self.priced += basis.rows.len() / 4;
            }
        }
        prices.clear();
        for (row, &pivot) in basis.rows.chunks_exact(count).zip(&basis.pivots) {
            let (mut amount, mut best, mut second) = (self.amounts[pivot], (u64::MAX, 0), u64::MAX);
            for times in 0..layer.prime {
                let price = (layer.bound(pivot, amount), times);
                (best, second) = (best.min(price), second.min(best.max(price).0));
                add(std::slice::from_mut(&mut amount), &row[pivot..], modulus);
            }
            (0..best.1).for_each(|_| add(&mut self.amounts, row, modulus));
            prices.push((best.0, second - best.0));
        }
        self.priced += 8 * prices.len();
        self.list(frame, rest, 0, cost)
    }

    /// Goes on from the word at hand, and from each that differs from it at pivots from `first` on.
    /// They all `cost` at least so much.
    fn list(
        &mut self,
        frame: &Frame,
        rest: &mut [Frame],
        first: usize,
        cost: u64,
    ) -> ControlFlow<()> {
        let Frame { layer, basis, prices } = frame;
        let (count, modulus) = (self.amounts.len(), self.system.modulus);
        self.priced += count;
        self.unchecked += (self.priced / AMOUNTS_IN_A_LOOK_UP) as u64;
        self.priced %= AMOUNTS_IN_A_LOOK_UP;
        self.findings.check(&mut self.unchecked)?;

        let bounds = layer.bounds.chunks_exact(modulus.into()).zip(&self.amounts);
        let own = bounds.map(|(bounds, &amount)| u64::from(bounds[usize::from(amount)])).sum();
        if self.fits(own) {
            self.enter(rest, Some(layer), own)?;
        }
        for (at, &(least, dearer)) in prices.iter().enumerate().skip(first) {
            if self.fits(cost + dearer) {
                let (row, pivot) = (&basis.rows[at * count..][..count], basis.pivots[at]);
                for _ in 1..layer.prime {
                    add(&mut self.amounts, row, modulus);
                    let cost = cost + layer.bound(pivot, self.amounts[pivot]) - least;
                    if self.fits(cost) {
                        self.list(frame, rest, at + 1, cost)?;
                    }
                }
                add(&mut self.amounts, row, modulus);
            }
        }
        ControlFlow::Continue(())
    }

    fn report(&self, cost: u64) -> ControlFlow<()> {
        if !self.findings.covers(cost as u32) {
            return ControlFlow::Continue(());
        }
        let word = self.system.word(&self.amounts);
        self.findings.add(if self.lists {
            self.problem.automaton.canonical(&word)
        } else {
            Some(word)
        })
    }
}
