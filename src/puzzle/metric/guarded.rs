//! Applying a metric's rule to moves that can be blocked.
//!
//! Two such turns are the same only if their guards are, so they are told apart by their cases.
//! A move with `when` has no order: its powers go on until they are blocked or say nothing new.

use indexmap::IndexMap;
use itertools::Itertools;
use puzzlec_base::{Diagnostic, diagnostic::Result, mistake};
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::puzzle::guard::blocking::Blocking;
use crate::puzzle::{Case, Cost, Listed, Metric, Power, Puzzle, Rule, Turn, TurnSet};

impl Puzzle {
    pub(super) fn price_guarded(&self, metric: &Metric, listed: &[Listed]) -> Result<TurnSet> {
        let mut table = Table {
            puzzle: self,
            metric,
            blocking: Blocking::new(self)?,
            turns: IndexMap::default(),
            cases: 0,
            undone: FxHashSet::default(),
        };
        metric.free.iter().try_for_each(|entry| table.check_free(entry))?;
        let is_free =
            |entry: &&Listed| metric.free.iter().any(|free| self.divides(free.power, entry.power));
        let paid = listed.iter().filter(|entry| !is_free(entry)).collect_vec();
        let (with_when, plain): (Vec<Listed>, _) = paid
            .iter()
            .map(|&it| it.clone())
            .partition(|it| self.moves[it.power.base].is_guarded());

        // Moves are priced one by one, as two that do the same may be blocked in different places.
        let mut set = self.price_unguarded(metric, &[])?;
        let lists = match metric.rule {
            Rule::Parallel => vec![&plain[..]],
            _ => plain.chunks(1).collect(),
        };
        for list in lists.into_iter().filter(|list| !list.is_empty()) {
            for turn in self.price_unguarded(metric, list)?.turns {
                table.add(turn.powers, turn.cost, &list[0])?;
            }
        }
        // Forwards first, so that a turn is written `L` and not `R'`.
        for (sign, entry) in [1, -1].into_iter().cartesian_product(&with_when) {
            table.add_guarded(entry, sign)?;
        }
        let turn = |(cases, (cost, powers))| Turn { powers, cases, cost };
        set.turns = table.turns.into_iter().map(turn).collect();
        set.listed = listed.iter().map(|entry| entry.text.clone()).collect();
        Ok(set)
    }

    /// Whether `multiple` is written as a power of `power`.
    fn divides(&self, power: Power, multiple: Power) -> bool {
        let period = self.moves[power.base].period().unwrap_or(0);
        let step = num_integer::gcd(power.amount, period);
        power.base == multiple.base && multiple.amount.checked_rem(step) == Some(0)
    }
}

struct Table<'a> {
    puzzle: &'a Puzzle,
    metric: &'a Metric,
    blocking: Blocking<'a>,
    turns: IndexMap<Vec<Case>, (Cost, Vec<Power>), FxBuildHasher>,
    /// The cases of all the turns together.
    cases: usize,
    /// The moves with `when` whose inverses have been checked.
    undone: FxHashSet<usize>,
}

impl Table<'_> {
    fn check_free(&mut self, entry: &Listed) -> Result<()> {
        match &self.blocking.unrequired(entry.power)?[..] {
            [case]
                if case.guard.is_empty() && !self.puzzle.moves[entry.power.base].is_guarded() =>
            {
                Ok(())
            }
            _ => Err(mistake!("the free move `{}` can be blocked", entry.text)
                .label(&entry.span, "it has a guard, or could tear a bandage")
                .hint("give it a cost of 0 in a `costs` metric instead")),
        }
    }

    fn add(&mut self, powers: Vec<Power>, cost: Cost, cause: &Listed) -> Result<()> {
        let mut cases = self.blocking.cases(&powers)?;
        cases.retain(|case| !case.perm.is_identity());
        if cases.is_empty() || self.turns.get(&cases).is_some_and(|(known, _)| *known <= cost) {
            return Ok(());
        }
        if powers[0].amount < 0 && self.puzzle.moves[powers[0].base].is_guarded() {
            self.check_undoing(powers[0].base, cause)?;
        }
        self.cases += cases.len();
        self.turns.insert(cases, (cost, powers));
        self.puzzle.check_turn_count(self.cases, self.metric, cause)
    }

    fn check_undoing(&mut self, base: usize, cause: &Listed) -> Result<()> {
        let back = Power { base, amount: -1 };
        let is_new = self.undone.insert(base);
        let cases = if is_new { self.blocking.unrequired(back)? } else { Vec::new() };
        let Some(overlap) = self.puzzle.overlap(&cases) else { return Ok(()) };
        let (turn, place) = (self.puzzle.spell(&[back]), self.puzzle.whereabouts(&overlap));
        Err(mistake!("two guarded cases of `{turn}` both apply {place}")
            .label(&cause.span, "two cases of this end alike, so it cannot be undone")
            .hint("allow only the forward turn, with a `costs` metric"))
    }

    /// Adds the turns of a move with `when`, in one direction.
    fn add_guarded(&mut self, entry: &Listed, sign: i64) -> Result<()> {
        let power = entry.power.times(sign);
        match &self.metric.rule {
            Rule::Steps => self.add(vec![power], power.amount.unsigned_abs().into(), entry),
            Rule::Powers => {
                let mut seen = FxHashSet::default();
                for times in 1.. {
                    let mut cases = self.blocking.unrequired(power.times(times))?;
                    cases.sort_unstable();
                    let is_spent = cases.iter().all(|case| case.perm.is_identity());
                    if is_spent || !seen.insert(cases) {
                        break;
                    }
                    self.add(vec![power.times(times)], Cost::ONE, entry)?;
                    self.puzzle.check_turn_count(seen.len() * 100, self.metric, entry)?;
                }
                Ok(())
            }
            Rule::Costs(prices) => {
                let own =
                    prices.iter().filter(|(priced, _)| self.puzzle.divides(entry.power, *priced));
                if own.clone().next().is_none() {
                    return Err(self.metric.no_cost(entry));
                }
                let mut own = own.filter(|(priced, _)| priced.amount.signum() == sign);
                own.try_for_each(|&(priced, cost)| self.add(vec![priced], cost, entry))
            }
            Rule::Parallel => {
                Err(Diagnostic::new("a `parallel` metric cannot list a move with `when`")
                    .label(&entry.span, "which axis this turns about depends on the position")
                    .hint("use `powers` or `steps`"))
            }
        }
    }
}
