//! Drawing uniformly from all that guarded turns reach.
//!
//! Every shape has as many positions as any other, and so has each thing that a goal tells apart
//! within one. So a draw picks one of those, and then a member of the group that the goal ignores.

use puzzlec_base::error::Result;
use puzzlec_group::{Perm, Random};
use puzzlec_space::{CosetGoalTest, Projection, ShapeGraph, ShapeState};
use rand::seq::IndexedRandom;

use crate::plan::framed::{FramedDefinition, out_of_reach};
use crate::puzzle::{Condition, Goal, Question, TurnSet};

/// A way to draw among the positions that `turns` make, and in which `from` holds in some grip.
pub(super) fn guarded_drawer<'a>(
    framed: &'a FramedDefinition,
    turns: &TurnSet,
    from: Option<&Goal>,
) -> Result<impl Fn(&mut Random) -> Result<Perm> + 'a> {
    let (pieces, identity) = (framed.pieces(), framed.identity());
    let unmerged = Question {
        turns: turns.all().cloned().collect(),
        free: Vec::new(),
        rotations: Vec::new(),
        ..framed.whole_question(turns)
    };
    let graph = ShapeGraph::new(&unmerged, identity.clone(), pieces)?;
    let goal = from.map_or(Condition::ALWAYS, |from| framed.condition(from));
    let projection = Projection::new(pieces, &[&goal])?;
    let shape_states =
        framed.shape_states_meeting(&graph, [identity].into_iter(), &goal, &projection)?;
    if let Some(from) = from.filter(|_| shape_states.is_empty()) {
        return Err(out_of_reach(turns, from).into());
    }
    let ignored = projection.ignored(pieces, &graph.group)?;

    Ok(move |random: &mut Random| {
        let ShapeState { shape, member } =
            shape_states.choose(random).expect("the goal holds somewhere");
        let member = ignored.random_element(random).then(member);
        let position = graph.position(&ShapeState { shape: *shape, member });
        // If the moves can, the scramble leaves the puzzle held as the goal is written.
        let coset_test = CosetGoalTest::exact(&projection);
        let suits = |held: &Perm| {
            [&goal, &framed.required].iter().all(|asked| coset_test.holds(asked, held))
                && graph.locate(held).is_some_and(|at| graph.group.contains(&at.member))
        };
        Ok(framed.rotations.iter().map(|by| position.then(by)).find(suits).unwrap_or(position))
    })
}
