//! Drawing uniformly from all that guarded turns reach.
//!
//! Every shape has as many positions as any other, and so has each thing that a goal tells apart
//! within one. So a draw picks one of those, and then a member of the group that the goal ignores.

use rand::seq::IndexedRandom;

use crate::error::Result;
use crate::group::{Perm, Random};
use crate::plan::setting::{Setting, out_of_reach};
use crate::puzzle::{Condition, Goal, Question, TurnSet};
use crate::space::{Judge, Lens, ShapeGraph, Spot};

/// A way to draw among the positions that `turns` make, and in which `from` holds in some grip.
pub(super) fn guarded_drawer<'a>(
    setting: &'a Setting,
    turns: &TurnSet,
    from: Option<&Goal>,
) -> Result<impl Fn(&mut Random) -> Result<Perm> + 'a> {
    let (pieces, identity) = (setting.pieces(), setting.identity());
    let unmerged = Question {
        turns: turns.all().cloned().collect(),
        free: Vec::new(),
        rotations: Vec::new(),
        ..setting.whole_question(turns)
    };
    let graph = ShapeGraph::new(&unmerged, identity.clone(), pieces.memory)?;
    let goal = from.map_or(Condition::ALWAYS, |from| setting.framed(from));
    let lens = Lens::new(pieces, &[&goal])?;
    let spots = setting.spots_meeting((&graph, [identity].into_iter()), &goal, &lens)?;
    if let Some(from) = from.filter(|_| spots.is_empty()) {
        return Err(out_of_reach(turns, from).into());
    }
    let ignored = lens.ignored(pieces, &graph.group)?;
    let required = Condition::all(setting.puzzle.requirements.clone());
    Ok(move |random: &mut Random| {
        let Spot { shape, member } = spots.choose(random).expect("the goal holds somewhere");
        let member = ignored.random_element(random).then(member);
        let position = graph.position(&Spot { shape: *shape, member });
        // If the moves can, the scramble leaves the puzzle held as the goal is written.
        let judge = Judge::exact(&lens);
        let suits = |held: &Perm| {
            [&goal, &required].iter().all(|asked| judge.holds(asked, held))
                && graph.locate(held).is_some_and(|at| graph.group.contains(&at.member))
        };
        Ok(setting.rotations.iter().map(|by| position.then(by)).find(suits).unwrap_or(position))
    })
}
