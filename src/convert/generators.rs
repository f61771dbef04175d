//! The moves to write for a tool that has only two metrics and no free rotation.
//!
//! Such a tool counts any power of a move as one turn, or else only the move and its inverse. A metric
//! can be written if its turns are just those of some list of moves.
//!
//! Where positions that differ by a rotation count once, some pieces are held still instead, and
//! each turn ends with the rotation that brings them back. On a 2x2x2 that makes `D` the same as `U`.

use std::collections::HashMap;

use indexmap::IndexMap;
use itertools::Itertools;
use puzzlec_base::{Result, Silent, option};
use puzzlec_group::Perm;
use puzzlec_space::Space;

use super::{ConvertOptions, Notes, Target};
use crate::plan::safe_memory;
use crate::puzzle::{Cost, Frame, MoveKind, Power, Puzzle, Turn, TurnSet};

pub(super) struct Generator {
    pub name: String,
    pub perm: Perm,
}

pub(super) fn choose(
    puzzle: &Puzzle,
    options: &ConvertOptions,
    notes: &mut Notes,
) -> Result<Vec<Generator>> {
    let unrequired = Puzzle { requirements: Vec::new(), ..puzzle.clone() };
    let set = unrequired.turn_set(options.metric.as_deref(), options.moves.as_deref())?;
    check(puzzle, &set, options.target)?;
    let regrips = regrips(puzzle, options, &set, notes)?;

    // Turns that need no regrip come first, so that they keep their names.
    let mut turns = IndexMap::<Perm, (&Turn, bool)>::new();
    let regripped = set.turns.iter().map(|turn| (turn, regrips(turn.perm())));
    for (turn, regrip) in
        regripped.sorted_by_key(|(turn, by)| (!by.is_identity(), turn.powers.len()))
    {
        turns.entry(turn.perm().then(&regrip)).or_insert((turn, !regrip.is_identity()));
    }
    turns.retain(|perm, _| !perm.is_identity());

    let powers = |perm: &Perm| {
        let next = |power: &Perm| Some(power.then(perm)).filter(|power| !power.is_identity());
        let found =
            std::iter::successors(Some(perm.clone()), next).map(|it| turns.get_index_of(&it));
        found.collect::<Option<Vec<usize>>>()
    };
    let steps =
        |perm: &Perm| Some(vec![turns.get_index_of(perm)?, turns.get_index_of(&perm.inverse())?]);
    let chosen = match cover(&turns, powers) {
        Some(chosen) => chosen,
        None => {
            let what =
                format!("the metric `{}`, in which some moves turn only one way", set.metric);
            let chosen = cover(&turns, steps)
                .ok_or_else(|| options.target.cannot_express(&what, other_turns()))?;
            notes.0.push(format!(
                "The file cannot state `{}`: count it in quarter turns, as twsearch does with -q.",
                set.metric
            ));
            chosen
        }
    };
    if chosen.is_empty() {
        return Err(options
            .target
            .cannot_express("a puzzle in which no move does anything", other_turns()));
    }

    let declared =
        puzzle.moves.iter().rev().filter(|it| it.kind == MoveKind::Move && !it.is_guarded());
    let declared: HashMap<&Perm, &str> = declared.map(|it| (it.perm(), &*it.name)).collect();
    let generator = |index: usize| {
        let (perm, &(turn, is_regripped)) =
            turns.get_index(index).expect("it was chosen from these");
        let own = turn.powers.iter().map(|&power| name_of(puzzle, power)).join("_");
        if !is_regripped {
            return Generator { name: own, perm: perm.clone() };
        }
        let known = [perm.clone(), perm.inverse()]
            .into_iter()
            .find_map(|perm| Some(Generator { name: declared.get(&perm)?.to_string(), perm }));
        known.unwrap_or_else(|| Generator { name: format!("{own}_held"), perm: perm.clone() })
    };
    Ok(chosen.into_iter().map(generator).collect())
}

fn other_turns() -> String {
    format!(
        "choose another metric with `{}`, or other moves with `{}`",
        option("metric"),
        option("moves")
    )
}

/// A name for a power that no tool will take for a power of something else.
fn name_of(puzzle: &Puzzle, Power { base, amount }: Power) -> String {
    let name = &puzzle.moves[base].name;
    match amount {
        1 => name.clone(),
        -1 => format!("{name}p"),
        0.. => format!("{name}{amount}"),
        _ => format!("{name}{}p", -amount),
    }
}

fn check(puzzle: &Puzzle, set: &TurnSet, target: Target) -> Result<()> {
    let refuse = |what: String, hint| Err(target.cannot_express(&what, hint));
    let (metric, spell) = (&set.metric, |turn: &Turn| puzzle.spell_by_name(turn.powers[0]));
    if !puzzle.bandages.is_empty() {
        return refuse(
            "fused pieces (`fuse`, or `Block`)".into(),
            format!("`{} puz` can", option("target")),
        );
    }
    if let Some(turn) = set.turns.iter().find(|turn| turn.is_guarded()) {
        return refuse(
            format!("the guard (`when`) of `{}`", spell(turn)),
            format!("`{} puz` can", option("target")),
        );
    }
    if let Some(turn) = set.free.first() {
        return refuse(
            format!("the free move `{}` of the metric `{metric}`", spell(turn)),
            other_turns(),
        );
    }
    match set.turns.iter().find(|turn| turn.cost != Cost::ONE) {
        Some(turn) => {
            let what =
                format!("that `{}` costs {} in the metric `{metric}`", spell(turn), turn.cost);
            refuse(what, other_turns())
        }
        None => Ok(()),
    }
}

/// Some turns that together stand for all the turns, unless one stands for what is no turn.
fn cover<T>(
    turns: &IndexMap<Perm, T>,
    stands_for: impl Fn(&Perm) -> Option<Vec<usize>>,
) -> Option<Vec<usize>> {
    let (mut chosen, mut is_covered) = (Vec::new(), vec![false; turns.len()]);
    for (index, perm) in turns.keys().enumerate() {
        if !is_covered[index] {
            stands_for(perm)?.into_iter().for_each(|turn| is_covered[turn] = true);
            chosen.push(index);
        }
    }
    Some(chosen)
}

/// For a turn, the rotation that brings the held pieces back. If none need be held, it is no rotation.
fn regrips(
    puzzle: &Puzzle,
    options: &ConvertOptions,
    set: &TurnSet,
    notes: &mut Notes,
) -> Result<impl Fn(&Perm) -> Perm + use<>> {
    let (mut held, mut merging) = (Vec::new(), vec![puzzle.identity()]);
    if puzzle.frame != Frame::Fixed && puzzle.moves.iter().any(|it| it.kind == MoveKind::Rotation) {
        let turns = puzzle.turn_set(options.metric.as_deref(), options.moves.as_deref())?;
        let space = Space::for_census(
            &puzzle.question(&turns, &puzzle.frame),
            false,
            safe_memory(),
            &Silent,
        )?;
        merging = space.merging().cloned().collect();
        if space.goals.len() > 1 || space.copies > 1 || merging.len() > 1 && space.held().is_none()
        {
            let what = "that the puzzle is solved however it is held (its free rotations)";
            let hint = format!(
                "choose moves that leave a piece in place with `{}`, or say `frame fixed`",
                option("moves")
            );
            return Err(options.target.cannot_express(what, hint));
        }
        held = best_hold(puzzle, space.held().unwrap_or_default(), &merging, set);
    }
    let pieces = held.iter().map(|&sticker| {
        let (orbit, piece) = puzzle.piece_at(sticker);
        &puzzle.orbits[orbit].pieces[piece].name
    });
    notes.list("Held still, in place of free rotations", pieces.unique());
    let places = move |perm: &Perm| held.iter().map(|&sticker| perm.image(sticker)).collect_vec();
    let back: HashMap<_, _> = merging.iter().map(|by| (places(by), by.inverse())).collect();
    Ok(move |turn: &Perm| back[&places(turn)].clone())
}

/// Any rotated copy of a hold is one too. The best leaves the earliest turns as they are.
fn best_hold(puzzle: &Puzzle, held: &[usize], merging: &[Perm], set: &TurnSet) -> Vec<usize> {
    let sizes = puzzle.colours.iter().counts();
    let copies =
        merging.iter().map(|by| held.iter().map(|&sticker| by.image(sticker)).collect_vec());
    let distinct = copies.filter(|copy| copy.iter().all(|&it| sizes[&puzzle.colours[it]] == 1));
    let untouched = |copy: &Vec<usize>| {
        let leaves = |turn: &Turn| copy.iter().all(|&it| turn.perm().image(it) == it);
        set.turns.iter().map(leaves).collect_vec()
    };
    distinct.max_by_key(untouched).unwrap_or_else(|| held.to_vec())
}
