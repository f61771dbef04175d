//! The kernel for the early phases of a method: beam search over coordinates.
//!
//! A [`stop`] that is written as a list of moves gives a phase its [`coordinate`]s, which are
//! [`derive`]d from the groups. A few [`table`]s [`cover`] them, and with a [`ball`] around the stop
//! they give each state a [`score`]. A [`beam`] follows that, so a phase may be far larger than any
//! table. Nothing here is proved
//! shortest. What a later phase needs is many short solutions, and those are its [`paths`].

mod ball;
mod beam;
mod coordinate;
mod cover;
mod derive;
mod growth;
mod invariants;
mod paths;
mod ranking;
mod score;
mod stop;
mod table;
#[cfg(test)]
mod tests;

pub(crate) use beam::{Beam, Starts};
pub(crate) use paths::Path;
pub(crate) use stop::{Stop, alike};

use itertools::Itertools;
use puzzlec_base::Result;
use puzzlec_group::{Perm, numbered, orbits};
use puzzlec_space::Pieces;

use self::ball::Ball;
use self::coordinate::{Coordinate, joint_values};
use self::derive::Groups;
use self::table::DistanceTable;
use crate::store::{Entry, Key};

/// The version of stored tables. It changes with anything that alters what they mean.
const FORMAT: u32 = 1;
/// The most steps, so that a set of them is one number.
const STEPS: usize = 128;
/// The most states at a stop that are listed.
const GOALS: usize = 1 << 14;

pub(crate) struct CoordinateSearcher {
    pub steps: Vec<Perm>,
    /// For each step: its inverse, the steps that it merges with, and those that it commutes with.
    inverses: Vec<usize>,
    merges: Vec<u128>,
    commutes: Vec<u128>,
    coordinates: Vec<Coordinate>,
    /// Generators of the stop's members that keep the phase's orbits.
    members: Vec<Perm>,
    /// The states at the stop, unless they are too many, and those around them.
    goals: Vec<Vec<u32>>,
    ball: Option<Ball>,
    tables: Vec<DistanceTable>,
    /// The budget of those tables, and the tables in the store.
    budget: Option<u64>,
    stored: Vec<Entry>,
    /// The number of early phases, which share the memory.
    phases: usize,
    family: Key,
    title: String,
}

impl CoordinateSearcher {
    /// The searcher from one stop to the next, in one of so many `phases`. `None` if it has no coordinates for that.
    pub fn new(
        pieces: Pieces,
        steps: Vec<Perm>,
        [from, to]: [&Stop; 2],
        phases: usize,
        title: String,
    ) -> Result<Option<Self>> {
        let inverse = |step: &Perm| steps.iter().position(|it| *it == step.inverse());
        let inverses = steps.iter().map(inverse).collect::<Option<Vec<_>>>();
        let Some(inverses) = inverses.filter(|it| (1..=STEPS).contains(&it.len())) else {
            return Ok(None);
        };
        let reach = [&steps[..], &from.members, &from.unseen].concat();
        let members = keeping_orbits(pieces, &to.members, &reach)?;
        let groups = Groups {
            pieces: pieces.all,
            steps: &steps,
            reach: &reach,
            unseen: &to.unseen,
            members: &members,
        };
        let Some(coordinates) = groups.coordinates().filter(|it| (1..256).contains(&it.len()))
        else {
            return Ok(None);
        };
        let related = |holds: &dyn Fn(&Perm, &Perm) -> bool| -> Vec<u128> {
            let set = |a| steps.iter().positions(|b| holds(a, b)).map(|at| 1 << at).sum();
            steps.iter().map(set).collect()
        };
        let goals = joint_values(&coordinates.iter().collect_vec(), &members, GOALS);
        let followed = coordinates.iter().map(|it| (&it.followed, it.size)).collect_vec();
        let searcher = Self {
            merges: related(&|a, b| a.then(b).is_identity() || steps.contains(&a.then(b))),
            commutes: related(&Perm::commutes_with),
            goals: goals.unwrap_or_default(),
            ball: None,
            family: Key::of(&(FORMAT, pieces.all, &steps, &members, &to.unseen, followed)),
            tables: Vec::new(),
            budget: None,
            stored: Vec::new(),
            steps,
            inverses,
            coordinates,
            members,
            phases,
            title,
        };
        Ok((!searcher.is_blind(from, to)).then_some(searcher))
    }

    /// Whether its coordinates often miss that a position is not at the stop, and so guide no search.
    fn is_blind(&self, from: &Stop, to: &Stop) -> bool {
        let mut missed = from.samples().iter().filter(|it| !to.contains(it)).collect_vec();
        for coordinate in &self.coordinates {
            let Some(goals) = joint_values(&[coordinate], &self.members, GOALS) else { continue };
            let value = |position: &Perm| coordinate.encode(|sticker| position.image(sticker));
            missed.retain(|position| value(position).is_some_and(|it| goals.contains(&vec![it])));
        }
        4 * missed.len() > from.samples().len()
    }

    /// The number of coordinates in a state.
    pub fn width(&self) -> usize {
        self.coordinates.len()
    }

    /// Writes the `wanted` coordinates of the position that has each sticker at its `place`. `None`
    /// if the steps cannot solve one.
    pub fn encode(
        &self,
        place: impl Fn(usize) -> usize,
        wanted: &[usize],
        state: &mut [u32],
    ) -> Option<()> {
        for &at in wanted {
            state[at] = self.coordinates[at].encode(&place)?;
        }
        Some(())
    }

    /// For each coordinate, a key that two positions share if it is the same in both.
    pub fn keys(&self, position: &Perm) -> Vec<u64> {
        let key = |it: &Coordinate| it.key(it.followed.iter().map(|&s| position.image(s.into())));
        self.coordinates.iter().map(key).collect()
    }
}

/// Generators of the members of a group that keep each orbit of `reach`.
pub(crate) fn keeping_orbits(
    pieces: Pieces,
    members: &[Perm],
    reach: &[Perm],
) -> Result<Vec<Perm>> {
    let colours = numbered(orbits(pieces.orbit.len(), reach));
    if members.iter().all(|member| member.carry(&colours) == colours) {
        return Ok(members.to_vec());
    }
    let keeping = pieces.stabiliser(&pieces.group(members)?, &colours)?;
    Ok(keeping.subgroup().generators().cloned().collect())
}
