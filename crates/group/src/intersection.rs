//! The intersection of two groups, by backtrack search.
//!
//! With both chains on one base, a member of the first is picked level by level, and a choice is
//! dropped as soon as no member of the second sends the base points so far to the same places.

use super::backtrack::Steps;
use super::{Chain, Intractable, Perm};

impl Chain {
    pub fn intersection(&self, other: &Chain) -> Result<Chain, Intractable> {
        if self.generators().all(|member| other.contains(member)) {
            return Ok(self.clone());
        }
        if other.generators().all(|member| self.contains(member)) {
            return Ok(other.clone());
        }
        let base = || self.levels().iter().map(|level| level.point);
        let mut search =
            Intersection { first: self, second: &other.rebased(base()), steps: Steps::new() };
        let (mut common, identity) = (Chain::trivial(base()), Perm::identity(self.degree()));
        for &index in self.active().iter().rev() {
            for (place, back) in &self.levels()[index].orbit[1..] {
                if common.levels()[index].back_from(*place).is_none()
                    && let Some(member) = search.complete(index, back.inverse(), &identity)?
                {
                    common.absorb(member);
                }
            }
        }
        Ok(common)
    }
}

struct Intersection<'a> {
    first: &'a Chain,
    second: &'a Chain,
    steps: Steps<'a>,
}

impl Intersection<'_> {
    /// A common member that agrees with `member` up to level `index`. On the levels before that
    /// one, `undo` is a member of the second group that undoes it.
    fn complete(
        &mut self,
        index: usize,
        member: Perm,
        undo: &Perm,
    ) -> Result<Option<Perm>, Intractable> {
        self.steps.take(member.degree())?;
        let next = self.first.active().iter().copied().find(|&next| next > index);
        let mut undo = undo.clone();
        for level in &self.second.levels()[index..next.unwrap_or(member.degree())] {
            let place = undo.image(member.image(level.point));
            match level.back_from(place) {
                Some(back) => undo.append(back),
                None if place == level.point => {}
                None => return Ok(None),
            }
        }
        let Some(next) = next else { return Ok(Some(member)) };
        for (_, back) in &self.first.levels()[next].orbit {
            if let Some(found) = self.complete(next, back.inverse_then(&member), &undo)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }
}
