//! Writing a case as a sequence that makes it from solved.
//!
//! Where the cases are few enough, a table of their distances from solved gives a shortest one.
//! Otherwise tables of words for the group give a longer one. With guards, the solver writes it.

use std::ops::ControlFlow;

use indexmap::IndexMap;
use itertools::Itertools;
use puzzlec_base::error::{ErrorKind, Result};
use puzzlec_census::{Resources, routes};
use puzzlec_group::{Perm, Words};
use puzzlec_space::{Projection, Space};

use super::Writer;
use crate::plan::framed::FramedDefinition;
use crate::plan::solver::SolverLimits;
use crate::plan::whole_table::whole_table;
use crate::puzzle::{Cost, Frame, MoveKind, Power, Question, Sequence, Term, Turn, TurnSet};

/// The most states that are counted just to shorten scrambles: about a second's work.
const TABLE_STATES: f64 = 1e8;

/// A case: a position, and then a sequence from there.
pub(crate) type Route = (Perm, Vec<Power>);

/// Sequences that make what `projection` sees of each case, with `turns` where they suffice. A case has
/// none in the rare group where no sequence is found in good time.
pub(crate) fn sequences(
    framed: &FramedDefinition,
    turns: &TurnSet,
    projection: &Projection,
    cases: &[Route],
    resources: Resources,
) -> Result<Vec<Option<Vec<Power>>>> {
    let puzzle = framed.puzzle;
    let rotations = puzzle.spelled_rotations(true);
    let after_rotation = |(start, rest): &Route| Some([&rotations.get(start)?[..], rest].concat());
    let mut written = cases.iter().map(after_rotation).collect_vec();
    if turns.is_guarded() {
        let missing = written.iter_mut().zip(cases).filter(|(written, _)| written.is_none());
        write_guarded(framed, turns, projection, missing.collect(), resources)?;
        return Ok(written);
    }
    let then = |start: Perm, &power: &Power| start.then(&puzzle.perm_of(power));
    let cases =
        cases.iter().map(|(start, rest)| rest.iter().fold(start.clone(), then)).collect_vec();

    if written.contains(&None) {
        match shortest(framed, turns, projection, &cases, resources) {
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
        let group = framed.pieces().group(&generators)?;
        let (base, budget) = (projection.kinds(framed.pieces()).concat(), framed.pieces().budget());
        let Ok(words) =
            Words::new(&group, base, generators, |perm| projection.ignores(perm), budget)
        else {
            continue;
        };
        for (case, written) in cases.iter().zip(&mut written).filter(|(_, w)| w.is_none()) {
            *written = rotations.iter().find_map(|(rotation, turning)| {
                let member = Some(case.then(&rotation.inverse())).filter(|m| group.contains(m))?;
                let word = words.making(&member).into_iter().flat_map(|at| &spellings[at]);
                puzzle.simplify(&Sequence(word.chain(turning).copied().map(Term::Power).collect()))
            });
        }
    }
    Ok(written)
}

/// Has the solver write cases with turns that have guards.
fn write_guarded(
    framed: &FramedDefinition,
    turns: &TurnSet,
    projection: &Projection,
    missing: Vec<(&mut Option<Vec<Power>>, &Route)>,
    resources: Resources,
) -> Result<()> {
    let puzzle = framed.puzzle;
    let positions = missing.iter().map(|(_, (start, rest))| {
        rest.iter().try_fold(start.clone(), |made, &it| puzzle.after_move(made, it))
    });
    let positions: Vec<Perm> = positions.try_collect()?;
    let writer = Writer::guarded(puzzle, turns, &projection.colours);
    let limits = SolverLimits { memory: Some(resources.memory), ..SolverLimits::default() };
    let mut places = missing.into_iter().map(|(place, _)| place);
    let keep = |sequence| {
        *places.next().expect("each position has its place") = sequence;
        ControlFlow::Continue(())
    };

    writer.write(&mut writer.solver(limits)?, &positions, &[], resources.progress, keep).map(drop)
}

/// Sequences of the fewest turns, for those cases that the turns make. None if the projection tells too
/// many states apart.
fn shortest(
    framed: &FramedDefinition,
    turns: &TurnSet,
    projection: &Projection,
    cases: &[Perm],
    resources: Resources,
) -> Result<Vec<Option<Vec<Power>>>> {
    let group = framed.moves(turns)?;
    if group.index(&projection.ignored(framed.pieces(), &group)?) > TABLE_STATES {
        return Ok(Vec::new());
    }
    let question = Question {
        target: projection.target(framed.pieces(), &group, &[])?,
        turns: turns.all().map(|turn| Turn { cost: Cost::ONE, ..turn.clone() }).collect(),
        free: Vec::new(),
        ..framed.puzzle.question(turns, &Frame::Fixed)
    };
    let space = Space::new(&question, resources.memory)?;
    let (table, _) = whole_table(&space, true, resources)?;
    let shortest = |case: &Perm| {
        let made =
            space.lookalike(case).filter(|made| projection.name(made) == projection.name(case))?;
        let state = space.state_of(&made);
        let distance = table.distance(&state);
        Some(routes(&space, &table, [(state, distance)].into_iter()).next()??.1)
    };
    Ok(cases.iter().map(shortest).collect())
}
