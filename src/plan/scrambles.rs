//! Writing a case as a sequence that makes it from solved.

use indexmap::IndexMap;
use itertools::Itertools;

use super::setting::Setting;
use crate::group::{Perm, Words};
use crate::puzzle::{MoveKind, Power, Sequence, Term, TurnSet};
use crate::space::{Lens, spelled_closure};

/// A case: a position, and then a sequence from there.
pub(super) type Route = (Perm, Vec<Power>);

/// Sequences that make what `lens` sees of each case, with `turns` where they suffice. A case is
/// left out in the rare group where no sequence is found in good time.
pub(super) fn scrambles(
    setting: &Setting,
    turns: &TurnSet,
    lens: &Lens,
    cases: &[Route],
) -> Vec<String> {
    let puzzle = setting.puzzle;
    let declared = |wanted: fn(MoveKind) -> bool| {
        let bases =
            puzzle.moves.iter().enumerate().filter(move |(_, declared)| wanted(declared.kind));
        bases.map(|(base, declared)| (vec![Power { base, amount: 1 }], declared.perm()))
    };
    let rotations = declared(|kind| kind == MoveKind::Rotation).collect_vec();
    let rotations = spelled_closure(lens.colours.len(), &rotations).unwrap_or_default();
    let mut written = cases.iter().map(|(start, _)| rotations.get(start).cloned()).collect_vec();

    let turns = turns
        .turns
        .iter()
        .chain(&turns.free)
        .map(|turn| (turn.powers.clone(), &turn.cases[0].perm));
    let everything = turns.clone().chain(declared(|kind| kind != MoveKind::Mirror));
    for moves in [turns.collect_vec(), everything.collect()] {
        if written.iter().all(Option::is_some) {
            break;
        }
        let mut spellings = IndexMap::new();
        for (powers, perm) in moves {
            spellings.entry(perm.clone()).or_insert(powers.clone());
            spellings.entry(perm.inverse()).or_insert(powers.iter().map(|p| p.times(-1)).collect());
        }
        let generators = spellings.keys().cloned().collect_vec();
        let Ok(group) = setting.pieces().group(&generators) else { continue };
        let group = group.rebased(lens.kinds(setting.pieces()).into_iter().flatten());
        let Some(words) = Words::new(&group, &generators, |perm| lens.ignores(perm)) else {
            continue;
        };
        for ((start, _), written) in cases.iter().zip(&mut written).filter(|(_, w)| w.is_none()) {
            *written = rotations.iter().find_map(|(rotation, turning)| {
                let member = Some(start.then(&rotation.inverse())).filter(|m| group.contains(m))?;
                let word = words.write(&member).into_iter().flat_map(|at| &spellings[at]);
                Some(word.chain(turning).copied().collect())
            });
        }
    }
    let scramble = |(start, (_, rest)): (Option<Vec<Power>>, &Route)| {
        let whole = [&start?[..], rest].concat();
        let sequence = Sequence(whole.iter().copied().map(Term::Power).collect());
        let simpler = (whole.len() > rest.len()).then(|| puzzle.simplify(&sequence)).flatten();
        Some(puzzle.spell(&simpler.unwrap_or(whole)))
    };
    written.into_iter().zip(cases).filter_map(scramble).collect()
}
