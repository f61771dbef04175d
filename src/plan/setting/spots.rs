//! Where a goal holds among all that guarded turns reach, shape by shape.

use itertools::Itertools;

use super::Setting;
use crate::space::{Judge, Lens, ShapeGraph, Spot};

use crate::error::Result;
use crate::group::Perm;
use crate::puzzle::Condition;

impl Setting<'_> {
    /// What a goal sees of the members of a graph's group.
    pub fn lens_from(&self, root: &Perm, goal: &Condition) -> Result<Lens> {
        Lens::new(self.pieces(), &[&goal.mapped(root, self.identity())])
    }

    /// One spot for each thing that `lens` tells apart, and after which a goal holds in some free
    /// rotation, once one of `free` has been made. The lens sees at least what the goal's does, from the root.
    pub fn spots_meeting<'p>(
        &self,
        (graph, free): (&ShapeGraph, impl Iterator<Item = &'p Perm>),
        goal: &Condition,
        lens: &Lens,
    ) -> Result<Vec<Spot>> {
        let (pieces, identity) = (self.pieces(), self.identity());
        let (renamed, judge) = (goal.mapped(&graph.root, identity), Judge::new(&graph.group, lens));
        let required = Condition::all(self.puzzle.requirements.clone());
        let (required, free) = (required.mapped(&graph.root, identity), free.collect_vec());

        // A goal that is one pattern needs no listing.
        let is_pattern = goal.is_subgroup()
            && lens.subgroups.is_empty()
            && *lens == self.lens_from(&graph.root, goal)?;
        let pattern = graph.root.inverse().carry(&lens.colours);
        let keeping = is_pattern.then(|| pieces.stabiliser(&graph.group, &lens.colours));
        let tower = (!is_pattern).then(|| self.tower(lens, &graph.group));
        let (keeping, tower) = (keeping.transpose()?, tower.transpose()?);

        let most = pieces.memory as usize / (16 * identity.degree() + 200);
        let (exact, mut spots) = (Judge::exact(lens), Vec::new());
        for shape in 0..graph.shapes() as u32 {
            let mut members = Vec::new();
            // Free moves have no guards, and so also lead to where no sequence may stop. The
            // turns' guards ask that too, so the shape settles it.
            let stops = free.iter().map(|free| graph.path(shape).then(free));
            let stops = stops.filter(|stop| exact.holds(&required, stop));
            for way in stops.cartesian_product(&self.rotations).map(|(stop, by)| stop.then(by)) {
                if !judge.may_hold(&renamed, &way) {
                    continue;
                }
                if let Some(keeping) = &keeping {
                    members
                        .extend(pieces.check(keeping.transporter(&way.inverse().carry(&pattern)))?);
                } else if let Some(tower) = &tower {
                    let wanted = (&renamed.mapped(identity, &way.inverse()), lens);
                    members.extend(self.list(tower, tower.floors.len(), wanted, 8, |_| true)?);
                }
            }
            let members = members.into_iter().unique_by(|member| lens.name(member));
            spots.extend(members.map(|member| Spot { shape, member }));
            if spots.len() > most {
                return Err(self.too_long_a_list());
            }
        }
        Ok(spots)
    }
}
