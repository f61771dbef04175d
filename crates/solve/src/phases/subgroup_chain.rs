//! Finding a method: a chain of subgroups as in Thistlethwaite's algorithm, each a step down from
//! the last.
//!
//! The moves of one axis at a time are weakened, to their squares or to nothing, always where that
//! shrinks the group least. Neighbouring steps are then joined while a search can still cross them.
//! On a 3x3x3 the steps are Thistlethwaite's, and joined they are Kociemba's.

use itertools::Itertools;
use num_traits::ToPrimitive;
use puzzlec_base::Result;
use puzzlec_group::{Chain, Perm};
use puzzlec_space::question::{Case, Condition, Power, Turn, TurnSet};

use crate::call::Call;
use crate::replay::TurnWriter;
use crate::request::PhaseSpec;

/// The most cases of a phase that joins several steps: where two such phases solve the puzzle, and
/// where more are needed.
const JOINED: [f64; 2] = [4e10, 2e7];
/// The most cases of a single step.
const SINGLE: f64 = 1e13;
/// Moves times stickers, above which no chain is sought. Each try works out a group.
const SIZE: usize = 4000;

/// A move, as a power of a declared one.
type Generator = (Power, Perm);

/// Phases that end at `goal`, which must hold when the puzzle is solved. `None` if some step is too
/// large.
pub(super) fn subgroup_chain(
    call: Call,
    writer: &TurnWriter,
    turns: &TurnSet,
    goal: &Condition,
) -> Result<Option<Vec<PhaseSpec>>> {
    let single = turns
        .turns
        .iter()
        .filter_map(|turn| Some((*turn.powers.iter().exactly_one().ok()?, turn.perm().clone())));
    let least =
        single.sorted_by_key(|(power, _)| (power.base, power.amount.abs(), power.amount < 0));
    let mut moves = least.dedup_by(|a, b| a.0.base == b.0.base).collect_vec();
    let members = |moves: &[Generator]| {
        let free = turns.free.iter().map(|turn| turn.perm().clone());
        moves.iter().map(|(_, perm)| perm.clone()).chain(free).collect_vec()
    };
    let group = |moves: &[Generator]| call.puzzle.pieces().group(&members(moves));
    let mut steps = vec![(call.puzzle.moves(turns)?, moves.clone())];
    if moves.len() * call.puzzle.colours().len() > SIZE {
        return Ok(None);
    }
    while !moves.is_empty() {
        let options: Vec<(Chain, _)> = weakenings(&moves)
            .into_iter()
            .map(|weaker| Ok((group(&weaker)?, weaker)))
            .collect::<Result<_>>()?;
        let above = &steps[steps.len() - 1].0;
        // A move that the others can stand in for is kept for as long as it can be, since it
        // shortens solutions.
        let gentlest = options
            .into_iter()
            .max_by_key(|(group, _)| (group.order() < above.order(), group.order()));
        let (group, weaker) = gentlest.expect("a move can be weakened");
        if above.index(&group) > SINGLE {
            return Ok(None);
        }
        if group.order() < above.order() {
            steps.push((group, weaker.clone()));
        }
        moves = weaker;
    }

    // The last phase need not tell alike stickers apart, as the stops before it do.
    let last = steps.len() - 1;
    let to_goal = |(group, _): &(Chain, _)| {
        let alike = call.puzzle.pieces().stabiliser(group, call.puzzle.colours());
        let patterns = alike.map_or(f64::INFINITY, |alike| group.index(alike.subgroup()));
        group.index(&steps[last].0).min(patterns)
    };
    let to_goal = steps.iter().map(to_goal).collect_vec();
    let joined = JOINED[usize::from(to_goal[0] > JOINED[0].powi(2))];
    let (mut specs, mut from) = (Vec::new(), 0);
    while from < last {
        let near =
            steps[from + 2..].iter().take_while(|(group, _)| steps[from].0.index(group) <= joined);
        let mut to = if to_goal[from] <= joined { last } else { from + 1 + near.count() };
        // Where one more phase will do either way, it should have as many moves as it can.
        while to > from + 1 && to < last && to_goal[to - 1] <= joined {
            to -= 1;
        }
        let (_, moves) = &steps[to];
        let (stop, name) = if to == last {
            (goal.clone(), "the goal".to_owned())
        } else {
            let within = call.definition.subgroup(members(moves));
            let names = moves.iter().map(|&(power, _)| call.definition.name(power)).join(" ");
            (Condition::all([within, call.puzzle.frame.clone()]), format!("<{names}>"))
        };
        specs.push(PhaseSpec {
            turns: turns_within(call, writer, turns, &steps[from]),
            stop,
            name,
        });
        from = to;
    }
    Ok(Some(specs).filter(|specs| !specs.is_empty()))
}

/// For each axis, the moves with those of that axis raised to the least prime in their order.
fn weakenings(moves: &[Generator]) -> Vec<Vec<Generator>> {
    let friends = |(_, own): &Generator| {
        moves.iter().map(|(_, other)| own.commutes_with(other)).collect_vec()
    };
    let axes = moves.iter().map(friends).collect_vec();
    let raised = |(power, perm): &Generator| {
        let order = perm.order().to_i64()?;
        let prime = (2..=order.isqrt()).find(|prime| order % prime == 0)?;
        Some((power.times(prime), perm.power(prime)))
    };
    let weakened = |axis| {
        let each = moves.iter().zip(&axes);
        each.filter_map(
            |(generator, own)| {
                if own == axis { raised(generator) } else { Some(generator.clone()) }
            },
        )
        .collect()
    };
    axes.iter().unique().map(weakened).collect()
}

/// The turns that lie in a subgroup, and those of its own moves that take several turns.
fn turns_within(
    call: Call,
    writer: &TurnWriter,
    turns: &TurnSet,
    (group, moves): &(Chain, Vec<Generator>),
) -> TurnSet {
    let own = turns.turns.iter().filter(|turn| group.contains(turn.perm())).cloned();
    let runs = moves
        .iter()
        .flat_map(|(power, perm)| [(*power, perm.clone()), (power.times(-1), perm.inverse())]);
    let runs = runs.filter_map(|(power, perm)| {
        Some(Turn {
            cost: writer.price(&perm)?,
            powers: vec![power],
            cases: vec![Case::unguarded(perm)],
        })
    });
    TurnSet {
        turns: own.chain(runs).unique_by(|turn| turn.perm().clone()).collect(),
        listed: moves.iter().map(|&(power, _)| call.definition.name(power)).collect(),
        ..turns.clone()
    }
}
