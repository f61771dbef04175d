//! Applying a metric's rule to a list of moves.

use indexmap::IndexMap;
use indexmap::map::Entry;
use itertools::Itertools;
use num_traits::ToPrimitive;
use puzzlec_base::{Diagnostic, diagnostic::Result, mistake};
use puzzlec_group::{Perm, Powers};
use rustc_hash::FxBuildHasher;

use crate::puzzle::{Case, Cost, Listed, Metric, Power, Puzzle, Rule, Turn, TurnSet, limits};

type PermMap<T> = IndexMap<Perm, T, FxBuildHasher>;
impl Puzzle {
    /// The turns that `metric` makes of `listed`. None is the identity or a power of a free move,
    /// and no two do the same.
    pub(crate) fn price(&self, metric: &Metric, listed: &[Listed]) -> Result<TurnSet> {
        match self.is_guarded() {
            true => self.price_guarded(metric, listed),
            false => self.price_unguarded(metric, listed),
        }
    }

    pub(super) fn price_unguarded(&self, metric: &Metric, listed: &[Listed]) -> Result<TurnSet> {
        let free = self.distinct(&metric.free, metric)?;
        let free_powers = free.keys().map(Powers::of).collect_vec();
        let is_free = |perm: &Perm| free_powers.iter().any(|powers| powers.contains(perm));
        let mut moves = self.distinct(listed, metric)?;
        moves.retain(|perm, _| !is_free(perm));

        let mut table = Table { puzzle: self, metric, turns: PermMap::default() };
        match &metric.rule {
            Rule::Powers => table.add_powers(&moves)?,
            Rule::Steps => table.add_steps(&moves)?,
            Rule::Parallel => {
                table.add_powers(&moves)?;
                for axis in self.axes(&moves) {
                    table.add_products(&axis)?;
                }
            }
            Rule::Costs(prices) => table.add_prices(prices, &moves)?,
        }

        let turn = |perm: Perm, powers: Vec<Power>, cost| {
            let powers = powers.into_iter().map(|p| p.shortest(self.moves[p.base].period()));
            Turn { powers: powers.collect(), cases: vec![Case::unguarded(perm)], cost }
        };
        let turns = table.turns.into_iter().filter(|(perm, _)| !is_free(perm));
        let free = free.iter().map(|(perm, m)| turn(perm.clone(), vec![m.power], Cost::ZERO));
        Ok(TurnSet {
            metric: metric.name.clone(),
            listed: listed.iter().map(|entry| entry.text.clone()).collect(),
            turns: turns.map(|(perm, (cost, powers))| turn(perm, powers, cost)).collect(),
            free: free.collect(),
        })
    }

    /// The entries that do something, each thing once, by the shortest amount that does it.
    fn distinct<'a>(&self, list: &'a [Listed], metric: &Metric) -> Result<PermMap<&'a Listed>> {
        let mut moves = PermMap::default();
        for entry in list {
            let kept: &mut &Listed = moves.entry(self.perm_of(entry.power)).or_insert(entry);
            if entry.power.amount.abs() < kept.power.amount.abs() {
                *kept = entry;
            }
            self.check_turn_count(moves.len(), metric, entry)?;
        }
        moves.retain(|perm, _| !perm.is_identity());
        Ok(moves)
    }

    pub(super) fn check_turn_count(
        &self,
        turns: usize,
        metric: &Metric,
        cause: &Listed,
    ) -> Result<()> {
        let limit = limits::permutations(limits::TURNS, self.colours.len());
        if turns <= limit {
            return Ok(());
        }
        Err(mistake!("the metric `{}` has too many turns", metric.name)
            .label(&cause.span, format!("with this move there are more than {limit}"))
            .hint("list fewer moves, or use a `steps` metric, which has two turns for each"))
    }

    /// Sorts moves by axis. Commuting is not enough, since far faces of a megaminx commute too.
    /// The layers of an axis also commute with the same rotations: those about it. Where there are
    /// none, they are the moves that commute with the same other moves.
    fn axes<'a>(&self, moves: &'a PermMap<&'a Listed>) -> Vec<Vec<(&'a Perm, &'a Listed)>> {
        let rotations = self.rotation_group();
        let mut kinds: IndexMap<_, Vec<Vec<(&Perm, &Listed)>>> = IndexMap::new();
        for (perm, &entry) in moves {
            let base = Powers::of(self.moves[entry.power.base].perm());
            let own = Powers::of(perm);
            let about = rotations.iter().skip(1).positions(|r| base.commutes_with(r)).collect_vec();
            let partners = about
                .is_empty()
                .then(|| moves.keys().map(|other| own.commutes_with(other)).collect_vec());
            let axes = kinds.entry((about, partners)).or_default();
            match axes.iter_mut().find(|axis| axis.iter().all(|(o, _)| own.commutes_with(o))) {
                Some(axis) => axis.push((perm, entry)),
                None => axes.push(vec![(perm, entry)]),
            }
        }
        kinds.into_values().flatten().collect()
    }
}

/// The turns found so far, each with its lowest price and how that is written.
struct Table<'a> {
    puzzle: &'a Puzzle,
    metric: &'a Metric,
    turns: PermMap<(Cost, Vec<Power>)>,
}

impl Table<'_> {
    fn add(&mut self, perm: Perm, powers: Vec<Power>, cost: Cost, cause: &Listed) -> Result<()> {
        match self.turns.entry(perm) {
            Entry::Vacant(turn) if turn.key().is_identity() => {}
            Entry::Vacant(turn) => drop(turn.insert((cost, powers))),
            Entry::Occupied(mut turn) if cost < turn.get().0 => drop(turn.insert((cost, powers))),
            Entry::Occupied(_) => {}
        }
        self.puzzle.check_turn_count(self.turns.len(), self.metric, cause)
    }

    fn add_powers(&mut self, moves: &PermMap<&Listed>) -> Result<()> {
        for (perm, entry) in moves {
            let order = perm.order().to_usize().unwrap_or(usize::MAX);
            self.puzzle.check_turn_count(order - 1, self.metric, entry)?;
            let mut power = perm.clone();
            for times in 1..order as i64 {
                self.add(power.clone(), vec![entry.power.times(times)], Cost::ONE, entry)?;
                power.append(perm);
            }
        }
        Ok(())
    }

    fn add_steps(&mut self, moves: &PermMap<&Listed>) -> Result<()> {
        for (perm, entry) in moves {
            let cost = Cost::from(entry.power.amount.unsigned_abs());
            self.add(perm.clone(), vec![entry.power], cost, entry)?;
            self.add(perm.inverse(), vec![entry.power.times(-1)], cost, entry)?;
        }
        Ok(())
    }

    /// Adds the group that commuting moves generate, a coset at a time.
    fn add_products(&mut self, axis: &[(&Perm, &Listed)]) -> Result<()> {
        let mut group = PermMap::default();
        group.insert(self.puzzle.identity(), Vec::new());
        for &(perm, entry) in axis {
            let earlier = group.len();
            let (mut power, mut times) = (perm.clone(), 1);
            while !group.contains_key(&power) {
                for index in 0..earlier {
                    let (element, powers) = group.get_index(index).expect("the group only grows");
                    let product = element.then(&power);
                    let powers = [powers, &[entry.power.times(times)][..]].concat();
                    self.add(product.clone(), powers.clone(), Cost::ONE, entry)?;
                    group.insert(product, powers);
                }
                power.append(perm);
                times += 1;
            }
        }
        Ok(())
    }

    /// Adds the priced turns that are powers of listed moves.
    fn add_prices(&mut self, prices: &[(Power, Cost)], moves: &PermMap<&Listed>) -> Result<()> {
        let listed = moves.keys().map(Powers::of).collect_vec();
        let mut is_priced = vec![false; moves.len()];
        for &(power, cost) in
            prices.iter().filter(|(it, _)| !self.puzzle.moves[it.base].is_guarded())
        {
            let perm = self.puzzle.perm_of(power);
            let sources = listed.iter().positions(|powers| powers.contains(&perm)).collect_vec();
            if let Some(&source) = sources.first().filter(|_| !perm.is_identity()) {
                sources.iter().for_each(|&source| is_priced[source] = true);
                self.add(perm, vec![power], cost, moves[source])?;
            }
        }
        let unpriced = is_priced.iter().position(|&priced| !priced);
        unpriced.map_or(Ok(()), |index| Err(self.metric.no_cost(moves[index])))
    }
}

impl Metric {
    pub(super) fn no_cost(&self, entry: &Listed) -> Diagnostic {
        let priced = self.listed.iter().map(|entry| &entry.text).join(" ");
        mistake!("the metric `{}` has no cost for `{}`", self.name, entry.text)
            .label(&entry.span, "neither this nor a power of it is in the table")
            .hint(format!("it has costs for: {priced}"))
    }
}
