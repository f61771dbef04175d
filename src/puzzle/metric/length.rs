//! The length of a written sequence in a metric.
//!
//! A written move need not be one of the metric's turns. It costs the cheapest sequence of turns
//! that does the same, up to how the puzzle is then held: in the half-turn metric `x` is 0, `r` is
//! `L x` and 1, and `M` is 2. That is a shortest path among the cosets of the rotation group, found
//! by Dijkstra's algorithm with a small budget, and past that by a search [`along_axis`].

use std::borrow::Borrow;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use num_traits::{CheckedAdd, CheckedMul};
use puzzlec_group::Perm;
use rustc_hash::FxHashMap;

use super::axis_length::along_axis;
use crate::puzzle::guard::blocking::Blocking;
use crate::puzzle::{Algebra, Cost, Frame, Metric, MoveKind, Power, Puzzle, Rule, Sequence, Turn};

/// The search may make this many products, or fewer on a large puzzle.
const PRODUCTS: usize = 50_000;
/// The most stickers and rotations that those products may go through.
const WORK: usize = 1 << 24;

impl Puzzle {
    /// `None` if the search finds no way to make one of the written moves from the metric's turns.
    pub(crate) fn length(&self, sequence: &Sequence, metric: &Metric) -> Option<Cost> {
        self.lengths([sequence].into_iter(), metric)[0]
    }

    /// The [`length`](Self::length) of each, from one search.
    pub(crate) fn lengths(
        &self,
        sequences: impl Iterator<Item = impl Borrow<Sequence>>,
        metric: &Metric,
    ) -> Vec<Option<Cost>> {
        let Ok(set) = self.price(metric, &metric.listed) else {
            return sequences.map(|_| None).collect();
        };
        let lists_rotation =
            metric.listed.iter().any(|m| self.moves[m.power.base].kind == MoveKind::Rotation);
        let rotations = match self.frame {
            Frame::Pieces(_) if !lists_rotation => self.rotation_group(),
            _ => vec![self.identity()],
        };
        let is_plain = |turn: &&Turn| !self.moves[turn.powers[0].base].is_guarded();
        let turns = set.turns.iter().chain(&set.free).filter(is_plain);
        let mut prices = Prices {
            turns: turns.collect(),
            far: FxHashMap::default(),
            budget: PRODUCTS.min(WORK / (self.colours.len() + rotations.len())),
            rotations,
            best: FxHashMap::default(),
            frontier: BinaryHeap::new(),
        };
        prices.start();
        let merges = matches!(metric.rule, Rule::Parallel);
        let mut meter = Meter {
            puzzle: self,
            turns: &set.turns,
            guarded: FxHashMap::default(),
            prices,
            merges,
        };
        sequences
            .map(|sequence| Some(sequence.borrow().evaluate(&mut meter).forward?.cost))
            .collect()
    }
}

/// A search from solved that goes only as far as it is asked to.
struct Prices<'a> {
    turns: Vec<&'a Turn>,
    rotations: Vec<Perm>,
    /// The least known cost of each coset, by its least element.
    best: FxHashMap<Perm, Cost>,
    frontier: BinaryHeap<Reverse<(Cost, Perm)>>,
    budget: usize,
    /// The costs of the moves that the budget did not settle.
    far: FxHashMap<Perm, Option<Cost>>,
}

impl Prices<'_> {
    /// Finds the single turns, whatever the budget.
    fn start(&mut self) {
        let solved = self.rotations[0].clone();
        self.best.insert(solved.clone(), Cost::ZERO);
        self.expand(&solved, Cost::ZERO);
    }

    /// The least of `perm` followed by each rotation.
    fn coset(&self, perm: &Perm) -> Perm {
        let images = |rotation: usize| {
            perm.images().iter().map(move |&s| self.rotations[rotation].image(s as usize))
        };
        let least = (0..self.rotations.len()).min_by(|&a, &b| images(a).cmp(images(b)));
        perm.then(&self.rotations[least.unwrap_or(0)])
    }

    /// Puts each turn before `perm`, since the rotation has to stay at the end.
    fn expand(&mut self, perm: &Perm, cost: Cost) {
        for turn in &self.turns {
            let (next, cost) = (self.coset(&turn.perm().then(perm)), cost + turn.cost);
            if self.best.get(&next).is_none_or(|&known| cost < known) {
                self.best.insert(next.clone(), cost);
                self.frontier.push(Reverse((cost, next)));
            }
        }
    }

    fn of(&mut self, perm: &Perm) -> Option<Cost> {
        let target = self.coset(perm);
        let cheapest = self.turns.iter().map(|turn| turn.cost).min().unwrap_or_default();
        while self.budget >= self.turns.len()
            && let Some(Reverse((nearest, _))) = self.frontier.peek()
            && self.best.get(&target).is_none_or(|&known| nearest + cheapest < known)
            && let Some(Reverse((cost, perm))) = self.frontier.pop()
        {
            if self.best[&perm] == cost {
                self.budget -= self.turns.len();
                self.expand(&perm, cost);
            }
        }
        let known = self.best.get(&target).copied();
        let may_beat = |Reverse((nearest, _)): &Reverse<(Cost, Perm)>| {
            known.is_none_or(|known| nearest + cheapest < known)
        };
        if !self.frontier.peek().is_some_and(may_beat) {
            return known;
        }
        let search = || along_axis(perm, &self.turns, &self.rotations, known);
        *self.far.entry(perm.clone()).or_insert_with(search)
    }

    /// The cost of `perm` if it takes at most one unit.
    fn at_once(&self, perm: &Perm) -> Option<Cost> {
        self.best.get(&self.coset(perm)).copied().filter(|&cost| cost <= Cost::ONE)
    }
}

/// The cost of a stretch of moves, and the turns at its ends that a neighbour might join.
#[derive(Clone)]
struct Stretch {
    cost: Cost,
    ends: Ends,
}

#[derive(Clone)]
enum Ends {
    /// The stretch is at most one turn, and this is all that it does.
    Whole(Perm),
    /// The stretch's first and last turns, each unless nothing can join it.
    Apart(Option<Perm>, Option<Perm>),
}

impl Ends {
    fn first(&self) -> Option<&Perm> {
        match self {
            Self::Whole(perm) => Some(perm),
            Self::Apart(first, _) => first.as_ref(),
        }
    }

    fn last(&self) -> Option<&Perm> {
        match self {
            Self::Whole(perm) => Some(perm),
            Self::Apart(_, last) => last.as_ref(),
        }
    }
}

/// A one-way metric prices a sequence and its inverse differently, so both are kept.
#[derive(Clone)]
struct BothWays {
    forward: Option<Stretch>,
    backward: Option<Stretch>,
}

struct Meter<'a> {
    puzzle: &'a Puzzle,
    turns: &'a [Turn],
    /// The costs of powers of moves with `when`, by base and amount.
    guarded: FxHashMap<(usize, i64), Option<Cost>>,
    prices: Prices<'a>,
    /// Whether neighbouring moves that make one turn together count as one.
    merges: bool,
}

impl Meter<'_> {
    /// A move with `when` costs what the turn with its cases does, or else that of its single steps.
    fn guarded_cost(&mut self, power: Power) -> Option<Cost> {
        if let Some(&known) = self.guarded.get(&(power.base, power.amount)) {
            return known;
        }
        let cases = Blocking::new(self.puzzle).and_then(|mut it| it.cases(&[power]));
        let turn = cases.ok().and_then(|cases| self.turns.iter().find(|turn| turn.cases == cases));
        let cost = turn.map(|turn| turn.cost).or_else(|| match power.amount.unsigned_abs() {
            0 => Some(Cost::ZERO),
            1 => None,
            steps => {
                let step = Power { amount: power.amount.signum(), ..power };
                self.guarded_cost(step)?.checked_mul(&steps.into())
            }
        });
        *self.guarded.entry((power.base, power.amount)).or_insert(cost)
    }

    fn stretch(&mut self, perm: Perm) -> Option<Stretch> {
        let cost = self.prices.of(&perm)?;
        let joins = self.merges && cost <= Cost::ONE;
        Some(Stretch {
            cost,
            ends: if joins { Ends::Whole(perm) } else { Ends::Apart(None, None) },
        })
    }

    fn join(&self, a: &Stretch, b: &Stretch) -> Option<Stretch> {
        let sum = a.cost.checked_add(&b.cost)?;
        let joint = a.ends.last().zip(b.ends.first()).map(|(last, first)| last.then(first));
        let Some((joint, price)) = joint.and_then(|j| self.prices.at_once(&j).map(|p| (j, p)))
        else {
            let ends = Ends::Apart(a.ends.first().cloned(), b.ends.last().cloned());
            return Some(Stretch { cost: sum, ends });
        };
        let both_cost = a.cost > Cost::ZERO && b.cost > Cost::ZERO;
        // Turns that undo each other were still made, and nothing further joins them.
        let joint = (!both_cost || price > Cost::ZERO).then_some(joint);
        let ends = match (&a.ends, &b.ends) {
            (Ends::Whole(_), Ends::Whole(_)) => joint.map_or(Ends::Apart(None, None), Ends::Whole),
            (Ends::Whole(_), Ends::Apart(_, last)) => Ends::Apart(joint, last.clone()),
            (Ends::Apart(first, _), Ends::Whole(_)) => Ends::Apart(first.clone(), joint),
            (Ends::Apart(first, _), Ends::Apart(_, last)) => {
                Ends::Apart(first.clone(), last.clone())
            }
        };
        Some(Stretch { cost: if both_cost { sum - 1 } else { sum }, ends })
    }
}

impl Algebra for Meter<'_> {
    type Value = BothWays;

    fn identity(&mut self) -> BothWays {
        let nothing = self.stretch(self.puzzle.identity());
        BothWays { forward: nothing.clone(), backward: nothing }
    }

    fn power(&mut self, power: Power) -> BothWays {
        if self.puzzle.moves[power.base].is_guarded() {
            let apart = |cost| Stretch { cost, ends: Ends::Apart(None, None) };
            let [forward, backward] =
                [1, -1].map(|it| self.guarded_cost(power.times(it)).map(apart));
            return BothWays { forward, backward };
        }
        let perm = self.puzzle.perm_of(power);
        let inverse = perm.inverse();
        BothWays { forward: self.stretch(perm), backward: self.stretch(inverse) }
    }

    fn then(&mut self, first: BothWays, next: &BothWays) -> BothWays {
        let join = |a: &Option<Stretch>, b: &Option<Stretch>| self.join(a.as_ref()?, b.as_ref()?);
        BothWays {
            forward: join(&first.forward, &next.forward),
            backward: join(&next.backward, &first.backward),
        }
    }

    fn inverse(&mut self, value: &BothWays) -> BothWays {
        BothWays { forward: value.backward.clone(), backward: value.forward.clone() }
    }
}
