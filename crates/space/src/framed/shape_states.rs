//! Listing the goal states of a graph of shapes, shape by shape.

use itertools::Itertools;
use puzzlec_base::Result;
use puzzlec_group::Perm;

use super::FramedPuzzle;
use crate::question::Condition;
use crate::{CosetGoalTest, Projection, ShapeGraph, ShapeState};

impl FramedPuzzle<'_> {
    /// The projection of `goal` on the group of a graph with this `root`.
    pub fn projection_from(&self, root: &Perm, goal: &Condition) -> Result<Projection> {
        Projection::new(self.pieces(), &[&goal.mapped(root, self.identity())])
    }

    /// One state for each thing that `projection` tells apart, and after which a goal holds in some
    /// free rotation, once one of `free` has been made. The projection sees at least what the
    /// goal's does, from the root.
    pub fn shape_states_meeting<'p>(
        &self,
        graph: &ShapeGraph,
        free: impl Iterator<Item = &'p Perm>,
        goal: &Condition,
        projection: &Projection,
    ) -> Result<Vec<ShapeState>> {
        let (pieces, identity) = (self.pieces(), self.identity());
        let (renamed, test) =
            (goal.mapped(&graph.root, identity), CosetGoalTest::new(&graph.group, projection));
        let (required, free) = (self.required.mapped(&graph.root, identity), free.collect_vec());

        // A goal that is one pattern needs no listing.
        let is_pattern = goal.is_subgroup()
            && projection.subgroups.is_empty()
            && *projection == self.projection_from(&graph.root, goal)?;
        let pattern = graph.root.inverse().carry(&projection.colours);
        let keeping = is_pattern.then(|| pieces.stabiliser(&graph.group, &projection.colours));
        let enumerator = (!is_pattern).then(|| self.enumerator(projection, &graph.group));
        let (keeping, enumerator) = (keeping.transpose()?, enumerator.transpose()?);

        let most = pieces.memory as usize / (16 * identity.degree() + 200);
        let (exact, mut states) = (CosetGoalTest::exact(projection), Vec::new());
        for shape in 0..graph.shapes() as u32 {
            let mut members = Vec::new();
            // Free moves have no guards, and so also lead to where no sequence may stop. The
            // turns' guards ask that too, so the shape settles it.
            let stops = free.iter().map(|free| graph.path(shape).then(free));
            let stops = stops.filter(|stop| exact.holds(&required, stop));
            for way in stops.cartesian_product(&self.rotations).map(|(stop, by)| stop.then(by)) {
                if !test.may_hold(&renamed, &way) {
                    continue;
                }
                if let Some(keeping) = &keeping {
                    members
                        .extend(pieces.check(keeping.transporter(&way.inverse().carry(&pattern)))?);
                } else if let Some(enumerator) = &enumerator {
                    let wanted = &renamed.mapped(identity, &way.inverse());
                    members.extend(self.list(enumerator, wanted, projection, 8, |_| true)?);
                }
            }
            let members = members.into_iter().unique_by(|member| projection.name(member));
            states.extend(members.map(|member| ShapeState { shape, member }));
            if states.len() > most {
                return Err(self.too_long_a_list());
            }
        }
        Ok(states)
    }
}
