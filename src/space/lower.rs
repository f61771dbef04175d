//! From a question to its space.

use indexmap::IndexMap;
use itertools::Itertools;
use num_integer::Integer;
use rustc_hash::FxBuildHasher;

use super::compact::Compaction;
use super::grips::{Script, Start, cheapest, spelled_closure};
use super::obstacle::Obstacle;
use super::states::States;
use super::symmetry::symmetries;
use super::{Space, Step, numbered};
use crate::error::Error;
use crate::group::Perm;
use crate::puzzle::{Case, Cost, Power, Question};

impl Space {
    /// The space of a question. Its group's tables may take `memory` bytes.
    pub fn new(question: &Question, memory: u64) -> Result<Self, Error> {
        lower(question, memory).map_err(|obstacle| obstacle.into_error(memory))
    }
}

fn lower(question: &Question, memory: u64) -> Result<Space, Obstacle> {
    let (unit, turns) = undone_turns(question);
    let free = question.free.iter().map(|turn| turn.cases[0].clone());
    let cases = turns.iter().map(|(step, _)| step.case.clone()).chain(free).collect_vec();
    let guarded = cases.iter().any(|case| !case.guard.is_empty());
    let whole = States::new(&question.pieces, &cases, &question.target, memory)?;
    let reached = reached_rotations(question, &whole)?;
    let mut script = Script::new(question, turns, reached.iter().map(|r| &r.rotation))?;
    let Held { steps, merges, goals, separate_goals } = held(&script, &whole, &reached);

    let generators = steps.iter().map(|step| &step.case.perm).chain(&merges);
    let generators = generators.chain(goals.iter().map(|(goal, _)| goal)).cloned().collect_vec();
    let compaction = Compaction::new(&question.pieces, &generators, |track| {
        let plain = track.points.iter().map(|&sticker| whole.colours[sticker]).all_equal();
        !plain || guarded || whole.subgroup().is_some()
    });
    let compact = |step: Step| Some((Step { case: compaction.case(&step.case)?, ..step }, step));
    let moving = steps.into_iter().filter_map(compact).filter(|(s, _)| !s.case.perm.is_identity());
    let (steps, whole_steps): (Vec<_>, _) = cheapest(moving, |(step, _)| step).into_iter().unzip();
    let merges = merges.iter().map(|merge| compaction.perm(merge)).unique().collect_vec();
    let (goals, starts) = goals.into_iter().map(|(g, start)| (compaction.perm(&g), start)).unzip();
    (script.steps, script.goals, script.separate_goals) = (whole_steps, starts, separate_goals);

    // Where the reached rotations act freely, each position is there once for each separate goal,
    // and any copy of it will do.
    let copied = whole.stabiliser().is_trivial()
        && question.free.is_empty()
        && !guarded
        && reached.iter().all(|reached| reached.rotation == reached.lookalike);
    if copied {
        script.goals.iter_mut().for_each(|start| start.word.clear());
    }

    let cases = steps.iter().map(|step| step.case.clone());
    let cases = cases.chain(merges.iter().cloned().map(Case::unguarded)).collect_vec();
    let target = compaction.target(&question.target);
    let states = States::new(&compaction.tracks.concat(), &cases, &target, memory)?;
    // Alike pieces that no sequence can swap may as well be distinct, which allows inversion.
    let distinct = states.stabiliser().is_trivial();
    let mut space = Space {
        tracks: compaction.tracks.clone(),
        subgroup: states.subgroup().filter(|_| !distinct).cloned(),
        states: states.count(),
        classes: states.classes(&merges)?,
        stabiliser_order: states.stabiliser().order(),
        colours: if distinct { numbered(0..states.colours.len()) } else { states.colours },
        reach: states.reach,
        goals,
        steps,
        unit,
        merges,
        symmetries: Vec::new(),
        copies: if copied { separate_goals } else { 1 },
        group_order: whole.reach.group.order(),
        script,
    };
    space.symmetries = symmetries(&space, &question.symmetries, &compaction);
    Ok(space)
}

/// The greatest cost that divides all costs, and each case of each turn undone, priced in it.
fn undone_turns(question: &Question) -> (Cost, Vec<(Step, Vec<Power>)>) {
    let costs = || question.turns.iter().map(|turn| turn.cost);
    let denominator = costs().fold(1, |multiple, cost| cost.denom().lcm(&multiple));
    let numerator = costs().fold(0, |common, cost| (cost * denominator).to_integer().gcd(&common));
    let unit = Cost::new(numerator.max(1), denominator);
    let undone = question.turns.iter().flat_map(|turn| {
        let word = turn.powers.iter().map(|&power| Power { amount: -power.amount, ..power });
        let cost = (turn.cost / unit).to_integer();
        let step = move |case: &Case| Step { case: case.inverse(), cost };
        turn.cases.iter().map(move |case| (step(case), word.clone().collect()))
    });
    (unit, undone.collect())
}

/// A rotation of the solved puzzle that the moves can make, or make look-alike.
struct Reached {
    word: Vec<Power>,
    rotation: Perm,
    lookalike: Perm,
}

fn reached_rotations(question: &Question, whole: &States) -> Result<Vec<Reached>, Obstacle> {
    let generators = question.rotations.iter().map(|(power, perm)| (vec![*power], perm));
    let mut reached = Vec::new();
    for (rotation, word) in spelled_closure(question.degree(), &generators.collect_vec())? {
        if let Some(lookalike) = whole.lookalike(&rotation)? {
            reached.push(Reached { word, rotation, lookalike });
        }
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

fn held(script: &Script, whole: &States, reached: &[Reached]) -> Held {
    let hold = script.hold(&whole.colours);
    let merges = if hold.is_some() { 1 } else { script.merging.len() };
    let merges = script.merging.iter().take(merges).cloned().collect_vec();
    let regrip = |perm: &Perm| match &hold {
        Some(hold) => hold.regrip(perm).expect("the hold suits whatever the moves reach"),
        None => &merges[0],
    };
    let steps = script.walks.iter().cloned().update(|step| {
        step.case.perm = step.case.perm.then(regrip(&step.case.perm));
    });
    let steps = steps.collect();
    let mut goals = IndexMap::<_, _, FxBuildHasher>::default();
    let mut separate_goals = 0;
    for Reached { word, rotation, lookalike } in reached {
        if !goals.contains_key(&whole.labels(&lookalike.then(regrip(lookalike)))) {
            separate_goals += 1;
            for regrip in merges.iter().map(|merge| regrip(lookalike).then(merge)) {
                let goal = lookalike.then(&regrip);
                let start = Start { word: word.clone(), rotation: rotation.clone(), regrip };
                goals.entry(whole.labels(&goal)).or_insert((goal, start));
            }
        }
    }
    Held { steps, merges, goals: goals.into_values().collect(), separate_goals }
}
