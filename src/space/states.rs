//! What some moves reach, which of it looks the same, and so how many states there are.

use std::cell::OnceCell;
use std::ops::Range;

use itertools::Itertools;
use num_bigint::BigUint;
use rustc_hash::{FxHashMap, FxHashSet};

use super::numbered;
use super::obstacle::Obstacle;
use super::reach::Reach;
use crate::group::{Chain, Intractable, Perm, Point, Stabiliser, count_fixed, orbits};
use crate::puzzle::{Case, Target};

/// The most patterns or cosets that are listed to count those that a rotation fixes.
const LISTED: f64 = 1e6;

pub(super) struct States {
    pub reach: Reach,
    pub colours: Vec<Point>,
    sameness: Sameness,
}

/// The members of the group that leave the goal as it is.
enum Sameness {
    Pattern(Box<Stabiliser>),
    Coset(Chain),
}

/// A subgroup's cosets: the patterns of its orbits, and the cosets within the solved pattern.
struct Listing {
    patterns: Vec<Perm>,
    cosets: Vec<Perm>,
}

impl States {
    pub fn new(
        pieces: &[Range<usize>],
        cases: &[Case],
        target: &Target,
        memory: u64,
    ) -> Result<Self, Obstacle> {
        let reach = Reach::new(pieces, cases, memory)?;
        let (colours, sameness) = match target {
            Target::Pattern(colours) => {
                let colours = numbered(colours.iter().zip(&reach.shape_colours));
                let stabiliser = Stabiliser::new(&reach.group, &colours)?;
                (colours, Sameness::Pattern(Box::new(stabiliser)))
            }
            Target::Subgroup(members) => {
                if !members.iter().all(|member| reach.group.contains(member)) {
                    return Err(Obstacle::GoalOutsideMoves);
                }
                let colours = numbered(orbits(reach.group.degree(), members));
                (colours, Sameness::Coset(Chain::new(reach.group.degree(), members, memory)?))
            }
        };
        Ok(Self { reach, colours, sameness })
    }

    pub fn subgroup(&self) -> Option<&Chain> {
        match &self.sameness {
            Sameness::Pattern(_) => None,
            Sameness::Coset(subgroup) => Some(subgroup),
        }
    }

    pub fn stabiliser(&self) -> &Chain {
        match &self.sameness {
            Sameness::Pattern(stabiliser) => stabiliser.subgroup(),
            Sameness::Coset(subgroup) => subgroup,
        }
    }

    /// Colours that tell the same states apart, in which alike stickers that no sequence can swap
    /// are distinct.
    pub fn finest_colours(&self) -> Vec<Point> {
        numbered(orbits(self.colours.len(), self.stabiliser().generators()))
    }

    pub fn count(&self) -> BigUint {
        self.reach.size() / self.stabiliser().order()
    }

    pub fn labels(&self, state: &Perm) -> Vec<Point> {
        super::labels(&self.colours, self.subgroup(), state)
    }

    /// A reachable permutation that is the same state as `state`.
    pub fn lookalike(&self, state: &Perm) -> Result<Option<Perm>, Intractable> {
        if self.reach.contains(state) {
            return Ok(Some(state.clone()));
        }
        let (Sameness::Pattern(stabiliser), Some(path)) =
            (&self.sameness, self.reach.path_to(state))
        else {
            return Ok(None);
        };
        let found = stabiliser.transporter(&state.then(&path.inverse()).carry(&self.colours))?;
        Ok(found.map(|member| member.then(path)))
    }

    /// The states up to `merges`. By Burnside's lemma, that is how many states a merging element
    /// fixes, on average.
    pub fn classes(&self, merges: &[Perm]) -> Result<BigUint, Intractable> {
        let mut sum = self.count();
        if self.stabiliser().is_trivial() {
            return Ok(sum / merges.len());
        }
        // Conjugate elements fix equally many.
        let mut counted = FxHashMap::<Perm, BigUint>::default();
        let listing = OnceCell::new();
        for merge in &merges[1..] {
            if !counted.contains_key(merge) {
                let fixed = self.fixed_by(merge, &listing)?;
                counted.extend(merges.iter().map(|by| (merge.conjugate(by), fixed.clone())));
            }
            sum += &counted[merge];
        }
        Ok(sum / merges.len())
    }

    fn fixed_by(
        &self,
        merge: &Perm,
        listing: &OnceCell<Result<Listing, Intractable>>,
    ) -> Result<BigUint, Intractable> {
        // It can fix no state if it moves stickers of an orbit on which all are told apart.
        let orbit = orbits(self.colours.len(), self.reach.group.generators());
        let swapped = self.stabiliser().generators().flat_map(Perm::cycles);
        let blurred: FxHashSet<usize> = swapped.map(|cycle| orbit[cycle[0]]).collect();
        let plainly_moves =
            || merge.cycles().iter().any(|cycle| !blurred.contains(&orbit[cycle[0]]));
        if self.reach.paths().len() == 1 && plainly_moves() {
            return Ok(BigUint::ZERO);
        }
        if let Some(subgroup) = self.subgroup() {
            let listing = listing.get_or_init(|| self.listing(subgroup));
            return self.fixed_cosets(subgroup, listing.as_ref().map_err(|&cause| cause)?, merge);
        }
        let at_home = self.reach.paths().map(|path| merge.conjugate(&path.inverse()));
        let keeping_shape = at_home.filter(|element| self.reach.group.contains(element));
        keeping_shape.map(|element| count_fixed(&self.reach.group, &self.colours, &element)).sum()
    }

    fn listing(&self, subgroup: &Chain) -> Result<Listing, Intractable> {
        let keeping = Stabiliser::new(&self.reach.group, &self.colours)?;
        let (group, keeping) = (&self.reach.group, keeping.subgroup());
        if group.index(keeping).max(keeping.index(subgroup)) > LISTED {
            return Err(Intractable::Search);
        }
        Ok(Listing { patterns: group.transversal(keeping), cosets: keeping.transversal(subgroup) })
    }

    /// Cosets are tried only within those patterns that are fixed.
    fn fixed_cosets(
        &self,
        subgroup: &Chain,
        Listing { patterns, cosets }: &Listing,
        merge: &Perm,
    ) -> Result<BigUint, Intractable> {
        let at_home = patterns.iter().map(|pattern| merge.conjugate(&pattern.inverse()));
        let at_home =
            at_home.filter(|element| element.carry(&self.colours) == self.colours).collect_vec();
        if (at_home.len() * cosets.len()) as f64 > 10.0 * LISTED {
            return Err(Intractable::Search);
        }
        let pairs = cosets.iter().map(Perm::inverse).cartesian_product(&at_home);
        Ok(pairs
            .filter(|(back, element)| subgroup.contains(&element.conjugate(back)))
            .count()
            .into())
    }
}
