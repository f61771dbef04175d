//! Writing permutations out as a metric's turns.

use std::sync::OnceLock;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::diagnostic::Diagnostic;
use crate::error::Result;
use crate::group::Perm;
use crate::puzzle::{Cost, Power, Puzzle, Turn, TurnSet};
use crate::search::ida::{Automaton, Word};
use crate::space::{Spelled, spelled_closure};

/// Repeats of one turn that are taken as one move when moves cancel.
const REPEATS: u64 = 64;

pub(super) struct TurnWriter {
    turns: IndexMap<Perm, (Vec<Power>, Cost), FxBuildHasher>,
    /// All that free moves make, the identity first.
    pub free: Spelled,
    /// What repeating a turn makes, with the cheapest turn and number of repeats for it.
    runs: OnceLock<FxHashMap<Perm, (usize, u64)>>,
    automaton: OnceLock<Automaton>,
    /// The greatest cost that divides those of all the turns.
    pub unit: Cost,
}

impl TurnWriter {
    /// The first `declared` of the free turns are free in any power. The others cost 0 as they are.
    pub fn new(puzzle: &Puzzle, turns: &TurnSet, declared: usize) -> Result<Self> {
        let entry = |turn: &Turn| (turn.perm().clone(), (turn.powers.clone(), turn.cost));
        Ok(Self {
            turns: turns.turns.iter().map(entry).collect(),
            free: spelled_free(puzzle, turns, declared)?,
            runs: OnceLock::new(),
            automaton: OnceLock::new(),
            unit: Turn::unit(&turns.turns),
        })
    }

    pub fn turn(&self, at: usize) -> (&Perm, u32) {
        let (perm, (_, cost)) = self.turns.get_index(at).expect("the number of a turn");
        (perm, (cost / self.unit).to_integer() as u32)
    }

    /// The automaton of the turns themselves, before any problem has merged or dropped some.
    pub fn automaton(&self) -> &Automaton {
        self.automaton.get_or_init(|| {
            let (perms, costs): (Vec<_>, Vec<_>) =
                (0..self.turns.len()).map(|at| self.turn(at)).map(|(p, c)| (p.clone(), c)).unzip();
            Automaton::new(&perms, &costs)
        })
    }

    /// One order for all the ways of writing the same commuting turns.
    pub fn ordered(&self, moves: Vec<Perm>) -> Vec<Perm> {
        let word: Option<Word> = moves.iter().map(|perm| self.turns.get_index_of(perm)).collect();
        let word = word.and_then(|word| self.automaton().canonical(&word));
        word.map_or(moves, |word| word.into_iter().map(|at| self.turn(at).0.clone()).collect())
    }

    /// Each move is a turn, a run of one turn, or a free move.
    pub fn write(&self, moves: &[Perm]) -> (Vec<Power>, Cost) {
        let (mut powers, mut length) = (Vec::new(), Cost::ZERO);
        for perm in moves {
            if let Some(free) = self.free.get(perm) {
                powers.extend(free);
                continue;
            }
            let (turn, times) = self.run(perm).expect("every move has a price");
            (0..times).for_each(|_| powers.extend(&self.turns[turn].0));
            length += self.turns[turn].1 * times;
        }
        (powers, length)
    }

    fn run(&self, perm: &Perm) -> Option<(usize, u64)> {
        let runs = || {
            let mut runs = FxHashMap::<Perm, (usize, u64)>::default();
            let cost = |(turn, times): (usize, u64)| self.turns[turn].1 * times;
            let most =
                REPEATS.min(1 + (1 << 22) / (self.turns.len() * perm.degree()).max(1) as u64);
            for (turn, base) in self.turns.keys().enumerate() {
                let powers =
                    std::iter::successors(Some(base.clone()), |power| Some(power.then(base)));
                for (power, times) in powers.take_while(|power| !power.is_identity()).zip(1..=most)
                {
                    let best = runs.entry(power).or_insert((turn, times));
                    *best = std::cmp::min_by_key(*best, (turn, times), |&run| cost(run));
                }
            }
            runs
        };
        let single = self.turns.get_index_of(perm).map(|turn| (turn, 1));
        single.or_else(|| self.runs.get_or_init(runs).get(perm).copied())
    }

    /// The cost of a free move, a turn or a run of one turn.
    pub fn price(&self, perm: &Perm) -> Option<Cost> {
        let free = self.free.contains_key(perm).then_some(Cost::ZERO);
        free.or_else(|| self.run(perm).map(|(turn, times)| self.turns[turn].1 * times))
    }

    /// The same moves, with each merged into an earlier one wherever that costs no more.
    pub fn cancelled(&self, moves: impl IntoIterator<Item = Perm>) -> Vec<Perm> {
        let mut kept: Vec<Perm> = Vec::new();
        for mut next in moves {
            let mut at = kept.len();
            while let Some(earlier) =
                at.checked_sub(1).map(|at| &kept[at]).filter(|_| !next.is_identity())
            {
                let both = earlier.then(&next);
                let apart = self.price(earlier).zip(self.price(&next)).map(|(a, b)| a + b);
                let commutes = earlier.commutes_with(&next);
                // What lies between commutes with `next`, so the two meet if it does with `earlier` too.
                let meets = || kept[at..].iter().all(|between| between.commutes_with(earlier));
                if self.price(&both).zip(apart).is_some_and(|(both, apart)| both <= apart)
                    && meets()
                {
                    kept.remove(at - 1);
                    (next, at) = (both, kept.len());
                } else if commutes {
                    at -= 1;
                } else {
                    break;
                }
            }
            kept.extend(Some(next).filter(|next| !next.is_identity()));
        }
        kept
    }

    /// Takes rotations out of a sequence, by renaming the moves after them. `owed` is a rotation that
    /// has been taken out already. `None` if the metric lacks a renamed move, or charges more for it.
    pub fn without_rotations(&self, moves: &[Perm], owed: &mut Perm) -> Option<Vec<Perm>> {
        let mut written = Vec::new();
        for perm in moves {
            let renamed = perm.conjugate(&owed.inverse());
            match self.price(perm) {
                None => owed.append(perm),
                Some(cost) => written
                    .push(self.price(&renamed).filter(|&other| other <= cost).map(|_| renamed)?),
            }
        }
        Some(written)
    }
}

/// All that the free turns make. The first `declared` are free in any power.
pub(super) fn spelled_free(puzzle: &Puzzle, turns: &TurnSet, declared: usize) -> Result<Spelled> {
    let too_many = || {
        let mistake =
            Diagnostic::new("the turns that cost nothing make too many positions to list");
        mistake.hint("give some of them a small cost")
    };
    let degree = puzzle.colours.len();
    // The free turns are spelled by their numbers first, so that a run of one can be told.
    let numbered = turns.free.iter().enumerate();
    let numbered = numbered.map(|(base, turn)| (vec![Power { base, amount: 1 }], turn.perm()));
    let mut free = spelled_closure(degree, &numbered.collect_vec()).ok_or_else(too_many)?;
    let written = |&Power { base, amount }: &Power| match &turns.free[base].powers[..] {
        [power] if base < declared => vec![power.times(amount)],
        powers => powers.repeat(amount as usize),
    };
    free.values_mut().for_each(|word| *word = word.iter().flat_map(written).collect());
    Ok(free)
}
