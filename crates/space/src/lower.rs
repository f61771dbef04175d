//! From a question to its space.
//!
//! The states are worked out twice. Those of the whole puzzle say which free rotations the moves
//! reach, and which stickers can be held still. The steps are then regripped, the stickers that say
//! nothing are dropped, and the states of what is left are the space's own.

use indexmap::IndexMap;
use itertools::Itertools;
use puzzlec_base::{Error, Progress, Silent};
use puzzlec_group::{Budget, Chain, Perm, closure};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::compact::Compaction;
use super::move_lift::{FixedPieces, MoveLift, Start, cheapest};
use super::obstacle::{Obstacle, chain_memory, given_up};
use super::spelled::GRIPS;
use super::states::States;
use super::symmetry::symmetries;
use super::{Space, Step};
use crate::question::{Case, Cost, Power, Question, Target, Turn};

/// The number of stickers past which the search for symmetries takes longer than all else that a
/// space needs.
const LARGE: usize = 128;

impl Space {
    /// The space of a question. The whole job may take `memory` bytes.
    pub fn new(question: &Question, memory: u64) -> Result<Self, Error> {
        Self::watched(question, memory, &Silent)
    }

    /// As [`new`](Self::new), until `progress` cancels it.
    pub fn watched(
        question: &Question,
        memory: u64,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let space = Self::for_census(question, false, memory, progress)?;
        space.reach.group.watched_chain(progress).map_err(|cause| given_up(cause, memory))?;
        Ok(space)
    }

    /// As [`watched`](Self::watched), but a large group's chain is left until a grid needs it. If
    /// the census is to count `only_goals`, a large space is also spared the search for its
    /// symmetries.
    pub fn for_census(
        question: &Question,
        only_goals: bool,
        memory: u64,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        // Each turn is held in about a dozen forms.
        let turns = (12 * question.turns.len() * (2 * question.degree() + 100)) as u64;
        if turns > memory.max(chain_memory(0)) {
            return Err(Error::too_large(
                "the turns of this metric need about",
                turns as f64,
                memory,
            ));
        }
        let budget = Budget { memory: chain_memory(memory), progress };
        let mut space = lower(question, budget).map_err(|obstacle| obstacle.into_error(memory))?;
        space.symmetries = if only_goals && space.plateau == 1u8.into() && space.degree() > LARGE {
            space.merges[..1].to_vec()
        } else {
            symmetries(&space, &space.steps, &space.colours)
        };
        Ok(space)
    }
}

/// The free moves and those free rotations that keep the moves, as a group, reached or not.
pub fn merging_group(question: &Question, memory: u64) -> Result<Vec<Perm>, Error> {
    let lift = rotations(question)
        .and_then(|all| MoveLift::new(question, undone_turns(question).1, all.iter()));
    Ok(lift.map_err(|obstacle| obstacle.into_error(memory))?.merging.into_iter().collect())
}

fn lower(question: &Question, budget: Budget) -> Result<Space, Obstacle> {
    let (unit, turns) = undone_turns(question);
    let free = question.free.iter().map(|turn| turn.cases[0].clone());
    let cases = turns.iter().map(|(step, _)| step.case.clone()).chain(free).collect_vec();
    let guarded = cases.iter().any(|case| !case.guard.is_empty());
    let whole = States::new(&question.pieces, &cases, &question.target, budget)?;
    let reached = reached_rotations(question, &whole)?;
    let mut lift = MoveLift::new(question, turns, reached.iter().map(|r| &r.position))?;
    // A sticker can be held if all that looks solved leaves it at home, whatever its colour.
    let within_moves = lift.merging.iter().all(|merge| whole.reach.contains(merge));
    let fixed =
        lift.fixed(&if within_moves { whole.finest_colours() } else { whole.colours.clone() });
    let listed = question.goals.as_ref().map(|goals| {
        goals
            .iter()
            .map(|goal| Reached { position: goal.clone(), lookalike: goal.clone() })
            .collect_vec()
    });
    let Held { steps, merges, goals, separate_goals } =
        held(&lift, fixed.as_ref(), &whole, listed.as_ref().unwrap_or(&reached));

    let generators = steps.iter().map(|step| &step.case.perm).chain(&merges).cloned().collect_vec();
    let compaction = Compaction::new(&question.pieces, &generators, |orbit| {
        let plain = orbit.points.iter().map(|&sticker| whole.colours[sticker]).all_equal();
        !plain || guarded || whole.subgroup().is_some()
    });
    let compact = |step: Step| Some((Step { case: compaction.case(&step.case)?, ..step }, step));
    let moving = steps.into_iter().filter_map(compact).filter(|(s, _)| !s.case.perm.is_identity());
    let (steps, whole_steps): (Vec<_>, _) = cheapest(moving, |(step, _)| step).into_iter().unzip();
    let merges = merges.iter().map(|merge| compaction.perm(merge)).unique().collect_vec();
    let (goals, starts) = goals.into_iter().map(|(g, start)| (compaction.perm(&g), start)).unzip();
    (lift.steps, lift.goals, lift.separate_goals) = (whole_steps, starts, separate_goals);

    // Where the reached rotations act freely, each position is there once for each separate goal,
    // and any copy of it will do.
    let copied = whole.stabiliser_order() == 1u8.into()
        && question.free.is_empty()
        && question.goals.is_none()
        && !guarded
        && reached.iter().all(|reached| reached.position == reached.lookalike);
    if copied {
        lift.goals.iter_mut().for_each(|start| start.position = Perm::identity(question.degree()));
    }

    let cases = steps.iter().map(|step| step.case.clone());
    let cases = match guarded {
        true => generating(cases, &merges),
        false => cases.chain(merges.iter().cloned().map(Case::unguarded)).collect_vec(),
    };
    let target = compaction.target(&question.target);
    let pieces = compaction.piece_orbits.concat();
    let states = States::new(&pieces, &cases, &target, budget)?;
    let free_steps =
        steps.iter().filter(|step| step.cost == 0).map(|step| step.case.clone()).collect_vec();
    let plateau = match &target {
        Target::Pattern(_) if !guarded => {
            States::new(&pieces, &free_steps, &target, budget)?.count()
        }
        _ => 1u8.into(),
    };
    Ok(Space {
        piece_orbits: compaction.piece_orbits.clone(),
        subgroup: states.subgroup().filter(|subgroup| !subgroup.is_trivial()).cloned(),
        states: states.count(),
        classes: states.classes(&merges)?,
        stabiliser_order: states.stabiliser_order(),
        colours: states.finest_colours(),
        plateau,
        reach: states.reach,
        goals,
        steps,
        unit,
        merges,
        symmetries: Vec::new(),
        declared: question.symmetries.clone(),
        symmetry_classes: Default::default(),
        copies: if copied { separate_goals } else { 1 },
        group_order: whole.reach.group.order(),
        lift,
        whole,
        fixed,
        compaction,
    })
}

/// Fewer cases that reach all that these and the merging group do. Each is tried in every shape, so
/// that saves much: of Square-1's 144 slices and 144 merging elements, three are left.
fn generating(cases: impl Iterator<Item = Case>, merges: &[Perm]) -> Vec<Case> {
    let group = Chain::by_schreier(merges[0].degree(), merges.iter().cloned());
    let mut made = FxHashSet::default();
    let firsts = cases.filter(|case| {
        let is_first = !made.contains(case);
        made.extend(merges.iter().filter(|_| is_first).map(|by| case.conjugate(by)));
        is_first
    });
    firsts.chain(group.generators().cloned().map(Case::unguarded)).collect()
}

/// The greatest cost that divides all costs, and each case of each turn, priced in it.
pub(super) fn priced_turns(question: &Question) -> (Cost, Vec<(Step, Vec<Power>)>) {
    let unit = Turn::unit(&question.turns);
    let priced = question.turns.iter().flat_map(|turn| {
        let cost = (turn.cost / unit).to_integer();
        turn.cases.iter().map(move |case| (Step { case: case.clone(), cost }, turn.powers.clone()))
    });
    (unit, priced.collect())
}

/// As [`priced_turns`], with each case undone.
fn undone_turns(question: &Question) -> (Cost, Vec<(Step, Vec<Power>)>) {
    let (unit, turns) = priced_turns(question);
    // A guarded move is often undone by another, as `L` undoes a slide `R`, and is written so.
    let guarded = turns.iter().filter(|(step, _)| !step.case.guard.is_empty());
    let written: FxHashMap<_, _> = guarded.map(|(step, word)| (step, word)).collect();
    let undone = turns.iter().map(|(step, word)| {
        let step = Step { case: step.case.inverse(), ..*step };
        let reversed = || word.iter().map(|power| power.times(-1)).collect();
        let word = written.get(&step).map_or_else(reversed, |&word| word.clone());
        (step, word)
    });
    (unit, undone.collect())
}

/// A position that the moves can make, or make look-alike.
struct Reached {
    position: Perm,
    lookalike: Perm,
}

pub(super) fn rotations(question: &Question) -> Result<Vec<Perm>, Obstacle> {
    let all = closure(question.degree(), &question.rotations, GRIPS);
    Ok(all.ok_or(Obstacle::TooManyGrips)?.into_iter().collect())
}

fn reached_rotations(question: &Question, whole: &States) -> Result<Vec<Reached>, Obstacle> {
    let mut reached = Vec::new();
    for position in rotations(question)? {
        reached
            .extend(whole.lookalike(&position)?.map(|lookalike| Reached { position, lookalike }));
    }
    Ok(reached)
}

/// The steps and goals, with pieces held still if that can replace merging.
struct Held {
    steps: Vec<Step>,
    merges: Vec<Perm>,
    goals: Vec<(Perm, Start)>,
    separate_goals: usize,
}

fn held(lift: &MoveLift, fixed: Option<&FixedPieces>, whole: &States, reached: &[Reached]) -> Held {
    let merges = if fixed.is_some() { 1 } else { lift.merging.len() };
    let merges = lift.merging.iter().take(merges).cloned().collect_vec();
    let regrip = |perm: &Perm| match fixed {
        Some(fixed) => fixed.regrip(perm).expect("the hold suits whatever the moves reach"),
        None => &merges[0],
    };
    let steps = lift.walks.iter().cloned().update(|step| {
        step.case.perm = step.case.perm.then(regrip(&step.case.perm));
    });
    let steps = steps.collect();
    let mut goals = IndexMap::<_, _, FxBuildHasher>::default();
    let mut separate_goals = 0;
    for Reached { position, lookalike } in reached {
        if !goals.contains_key(&whole.labels(&lookalike.then(regrip(lookalike)))) {
            separate_goals += 1;
            for regrip in merges.iter().map(|merge| regrip(lookalike).then(merge)) {
                let goal = lookalike.then(&regrip);
                let start = Start { position: position.clone(), regrip };
                goals.entry(whole.labels(&goal)).or_insert((goal, start));
            }
        }
    }
    Held { steps, merges, goals: goals.into_values().collect(), separate_goals }
}
