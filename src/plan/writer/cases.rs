//! Writing a case as a sequence that makes it from solved.
//!
//! Where the cases are few enough, a table of their distances from solved gives a shortest one.
//! Otherwise tables of words for the group give a longer one. With guards, the solver writes it.

use std::ops::ControlFlow;

use indexmap::IndexMap;
use itertools::Itertools;

use super::Writer;
use crate::error::{ErrorKind, Result};
use crate::group::{Perm, Words};
use crate::plan::setting::Setting;
use crate::plan::solver::Means;
use crate::plan::whole_table::whole_table;
use crate::puzzle::{Cost, Frame, MoveKind, Power, Question, Sequence, Term, Turn, TurnSet};
use crate::search::{Resources, routes};
use crate::space::{Lens, Space};

/// The most states that are counted just to shorten scrambles: about a second's work.
const TABLE_STATES: f64 = 1e8;

/// A case: a position, and then a sequence from there.
pub(crate) type Route = (Perm, Vec<Power>);

/// Sequences that make what `lens` sees of each case, with `turns` where they suffice. A case has
/// none in the rare group where no sequence is found in good time.
pub(crate) fn sequences(
    setting: &Setting,
    turns: &TurnSet,
    lens: &Lens,
    cases: &[Route],
    resources: Resources,
) -> Result<Vec<Option<Vec<Power>>>> {
    let puzzle = setting.puzzle;
    let rotations = puzzle.spelled_rotations(true);
    let after_rotation = |(start, rest): &Route| Some([&rotations.get(start)?[..], rest].concat());
    let mut written = cases.iter().map(after_rotation).collect_vec();
    if turns.is_guarded() {
        let missing = written.iter_mut().zip(cases).filter(|(written, _)| written.is_none());
        write_guarded(setting, turns, lens, missing.collect(), resources)?;
        return Ok(written);
    }
    let then = |start: Perm, &power: &Power| start.then(&puzzle.perm_of(power));
    let cases =
        cases.iter().map(|(start, rest)| rest.iter().fold(start.clone(), then)).collect_vec();

    if written.contains(&None) {
        match shortest(setting, turns, lens, &cases, resources) {
            Ok(found) => {
                written.iter_mut().zip(found).for_each(|(old, new)| *old = new.or(old.take()))
            }
            // Longer scrambles will do.
            Err(error) if error.kind() == ErrorKind::TooLarge => {}
            Err(error) => return Err(error),
        }
    }
    let turns = turns.all().map(|turn| (turn.powers.clone(), turn.perm()));
    // A move that is blocked at times is no member of a group.
    let is_usable =
        |kind| kind == MoveKind::Rotation || kind == MoveKind::Move && !puzzle.is_guarded();
    let others = puzzle.moves.iter().enumerate().filter(|(_, declared)| is_usable(declared.kind));
    let others = others.map(|(base, declared)| (vec![Power { base, amount: 1 }], declared.perm()));
    let everything = turns.clone().chain(others);
    for moves in [turns.collect_vec(), everything.collect()] {
        if !written.contains(&None) {
            break;
        }
        let mut spellings = IndexMap::new();
        for (powers, perm) in moves {
            spellings.entry(perm.clone()).or_insert(powers.clone());
            spellings.entry(perm.inverse()).or_insert(powers.iter().map(|p| p.times(-1)).collect());
        }
        let generators = spellings.keys().cloned().collect_vec();
        let group = setting.pieces().group(&generators)?;
        let group = group.rebased(lens.kinds(setting.pieces()).into_iter().flatten());
        let Some(words) = Words::new(&group, generators, |perm| lens.ignores(perm)) else {
            continue;
        };
        for (case, written) in cases.iter().zip(&mut written).filter(|(_, w)| w.is_none()) {
            *written = rotations.iter().find_map(|(rotation, turning)| {
                let member = Some(case.then(&rotation.inverse())).filter(|m| group.contains(m))?;
                let word = words.write(&member).into_iter().flat_map(|at| &spellings[at]);
                puzzle.simplify(&Sequence(word.chain(turning).copied().map(Term::Power).collect()))
            });
        }
    }
    Ok(written)
}

/// Has the solver write cases with turns that have guards.
fn write_guarded(
    setting: &Setting,
    turns: &TurnSet,
    lens: &Lens,
    missing: Vec<(&mut Option<Vec<Power>>, &Route)>,
    resources: Resources,
) -> Result<()> {
    let puzzle = setting.puzzle;
    // A route may start where only a free move can lead, so only a move's own guard is asked.
    let then = |made: Perm, &power: &Power| match puzzle.moves[power.base].is_guarded() {
        true => puzzle.play_from(made, &Sequence::of(&[power])),
        false => Ok(made.then(&puzzle.perm_of(power))),
    };
    let positions =
        missing.iter().map(|(_, (start, rest))| rest.iter().try_fold(start.clone(), then));
    let positions: Vec<Perm> = positions.try_collect()?;
    let writer = Writer::guarded(puzzle, turns, &lens.colours);
    let means = Means { memory: Some(resources.memory), ..Means::default() };
    let mut places = missing.into_iter().map(|(place, _)| place);
    let keep = |sequence| {
        *places.next().expect("each position has its place") = sequence;
        ControlFlow::Continue(())
    };
    writer.write(&mut writer.solver(means, resources.progress)?, &positions, keep).map(drop)
}

/// Sequences of the fewest turns, for those cases that the turns make. None if the lens tells too
/// many states apart.
fn shortest(
    setting: &Setting,
    turns: &TurnSet,
    lens: &Lens,
    cases: &[Perm],
    resources: Resources,
) -> Result<Vec<Option<Vec<Power>>>> {
    let group = setting.moves(turns)?;
    if group.index(&lens.ignored(setting.pieces(), &group)?) > TABLE_STATES {
        return Ok(Vec::new());
    }
    let question = Question {
        target: lens.target(setting.pieces(), &group, &[])?,
        turns: turns.all().map(|turn| Turn { cost: Cost::ONE, ..turn.clone() }).collect(),
        free: Vec::new(),
        ..setting.puzzle.question(turns, &Frame::Fixed)
    };
    let space = Space::new(&question, resources.memory)?;
    let (table, _) = whole_table(&space, true, resources)?;
    let shortest = |case: &Perm| {
        let made = space.lookalike(case).filter(|made| lens.name(made) == lens.name(case))?;
        let state = space.state_of(&made);
        let distance = table.distance(&state);
        Some(routes(&space, &table, [(state, distance)].into_iter()).next()??.1)
    };
    Ok(cases.iter().map(shortest).collect())
}
