//! Listing the cases of a group, and those among them in which a condition holds.
//!
//! Cases are cosets. A tower of subgroups leads from the whole group down to the one that the lens
//! ignores, and each *floor* decides one thing: where one kind of piece is, or how it is twisted.
//! A case is one choice from each floor. After some floors, each place is known to hold one of an
//! orbit of stickers, which often settles a condition for everything below.

use itertools::Itertools;

use super::judge::Judge;
use super::lens::Lens;
use super::pieces::Pieces;
use crate::error::{Error, Result};
use crate::group::{Chain, Perm, Point};
use crate::puzzle::Condition;

pub(crate) struct Tower<'a> {
    pieces: Pieces<'a>,
    /// The whole group, and what each floor leaves open.
    open: Vec<Chain>,
    /// Each floor's choices. A later floor's choice is done before an earlier one's.
    pub floors: Vec<Vec<Perm>>,
}

/// What became of a walk.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Walk {
    Done,
    Stopped,
    OutOfSteps,
}

impl<'a> Tower<'a> {
    pub fn new(pieces: Pieces<'a>, group: Chain) -> Self {
        Self { pieces, open: vec![group], floors: Vec::new() }
    }

    /// What the floors so far leave open.
    pub fn rest(&self) -> &Chain {
        &self.open[self.floors.len()]
    }

    /// Adds floors for all that a lens sees.
    pub fn add_lens(&mut self, lens: &Lens) -> Result<()> {
        for kind in lens.kinds(self.pieces) {
            self.add_places(&kind)?;
            self.add_twists(&kind, lens)?;
        }
        for (_, subgroup) in &lens.subgroups {
            self.add(self.pieces.check(self.rest().intersection(subgroup))?)?;
        }
        Ok(())
    }

    /// Adds a floor for where some stickers are, in any order.
    pub fn add_places(&mut self, kind: &[usize]) -> Result<()> {
        self.add_colours(kind, |_| 0)
    }

    pub fn add_twists(&mut self, kind: &[usize], lens: &Lens) -> Result<()> {
        self.add_colours(kind, |sticker| lens.colours[sticker])
    }

    fn add_colours(&mut self, stickers: &[usize], colour: impl Fn(usize) -> Point) -> Result<()> {
        let mut colours = vec![Point::MAX; self.rest().degree()];
        stickers.iter().for_each(|&sticker| colours[sticker] = colour(sticker));
        if self.rest().generators().all(|member| member.carry(&colours) == colours) {
            return Ok(());
        }
        self.add(self.pieces.stabiliser(self.rest(), &colours)?.subgroup().clone())
    }

    fn add(&mut self, subgroup: Chain) -> Result<()> {
        let (group, degree) = (self.rest(), subgroup.degree());
        let size = group.index(&subgroup);
        let bytes = size * (2 * degree + 64) as f64;
        if bytes > self.pieces.memory as f64 / 4.0 {
            return Err(Error::too_large(
                "listing the cases needs about",
                4.0 * bytes,
                self.pieces.memory,
            ));
        }
        // In the stickers' own order, a least choice twists nothing that it need not.
        let subgroup = subgroup.rebased(0..degree);
        if size > 1.0 {
            self.floors.push(group.transversal(&subgroup));
            self.open.push(subgroup);
        }
        Ok(())
    }

    /// Calls `visit` with each choice on the first `floors` in which `condition` may hold, until it
    /// returns false. The condition's subgroups are the `lens`'s. At most `steps` choices are tried.
    pub fn walk(
        &self,
        floors: usize,
        (condition, lens): (&Condition, &Lens),
        mut steps: u64,
        mut visit: impl FnMut(Perm) -> bool,
    ) -> Walk {
        let judges = self.open[..=floors].iter().map(|open| Judge::new(open, lens)).collect_vec();
        // Each choice so far, whether the condition is settled, and how many choices below it are tried.
        let mut path = vec![(Perm::identity(self.rest().degree()), false, 0)];
        while let Some(floor) = path.len().checked_sub(1) {
            let (state, settled, tried) = &mut path[floor];
            let verdict =
                if *tried > 0 || *settled { None } else { judges[floor].verdict(condition, state) };
            *settled |= verdict == Some(true);
            if verdict != Some(false) && floor < floors && *tried < self.floors[floor].len() {
                let next = (self.floors[floor][*tried].then(state), *settled, 0);
                *tried += 1;
                path.push(next);
                let Some(left) = steps.checked_sub(1) else { return Walk::OutOfSteps };
                steps = left;
            } else if let Some((state, ..)) =
                path.pop().filter(|_| floor == floors && verdict != Some(false))
                && !visit(state)
            {
                return Walk::Stopped;
            }
        }
        Walk::Done
    }
}
