//! Counting states: the reachable permutations, up to the goal's stabiliser.

use std::cell::OnceCell;
use std::ops::Range;

use itertools::Itertools;
use num_bigint::BigUint;
use puzzlec_group::{Budget, Chain, Intractable, Patterns, Perm, Point, Stabiliser, orbits};
use rustc_hash::{FxHashMap, FxHashSet};

use super::numbered;
use super::obstacle::Obstacle;
use super::reach::Reach;
use crate::question::{Case, Target};

/// The most patterns or cosets that are listed to count those that a rotation fixes.
const LISTED: f64 = 1e6;

pub(super) struct States {
    pub reach: Reach,
    pub colours: Vec<Point>,
    sameness: Sameness,
}

/// The goal's stabiliser.
enum Sameness {
    Pattern(Box<Patterns>),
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
        budget: Budget,
    ) -> Result<Self, Obstacle> {
        let reach = Reach::new(pieces, cases, budget)?;
        let (colours, sameness) = match target {
            Target::Pattern(colours) => {
                let colours = numbered(colours.iter().zip(&reach.shape_colours));
                let patterns = Patterns::new(&reach.group, &colours)?;
                (colours, Sameness::Pattern(Box::new(patterns)))
            }
            Target::Subgroup(members) => {
                if !members.iter().all(|member| reach.group.contains(member)) {
                    return Err(Obstacle::GoalOutsideMoves);
                }
                let colours = numbered(orbits(reach.group.degree(), members));
                (colours, Sameness::Coset(Chain::within(reach.group.degree(), members, budget)?))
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

    pub fn stabiliser_order(&self) -> BigUint {
        match &self.sameness {
            Sameness::Pattern(patterns) => patterns.stabiliser_order(),
            Sameness::Coset(subgroup) => subgroup.order(),
        }
    }

    /// Colours that tell the same states apart, in which alike stickers that no sequence can swap
    /// are distinct, as far as that is quickly seen.
    pub fn finest_colours(&self) -> Vec<Point> {
        match &self.sameness {
            Sameness::Pattern(patterns) => numbered(patterns.finest_labels(&self.reach.group)),
            Sameness::Coset(_) => self.colours.clone(),
        }
    }

    pub fn count(&self) -> BigUint {
        self.reach.size() / self.stabiliser_order()
    }

    pub fn labels(&self, state: &Perm) -> Vec<Point> {
        super::labels(&self.colours, self.subgroup(), state)
    }

    /// A reachable permutation that is the same state as `state`.
    pub fn lookalike(&self, state: &Perm) -> Result<Option<Perm>, Intractable> {
        if self.reach.contains(state) {
            return Ok(Some(state.clone()));
        }
        let (Sameness::Pattern(patterns), Some(path)) = (&self.sameness, self.reach.path_to(state))
        else {
            return Ok(None);
        };
        let found = patterns.transporter(&state.then(&path.inverse()).carry(&self.colours))?;
        Ok(found.map(|member| member.then(path)))
    }

    /// The states up to `merges`. By Burnside's lemma, that is how many states a merging element
    /// fixes, on average.
    pub fn classes(&self, merges: &[Perm]) -> Result<BigUint, Intractable> {
        let mut sum = self.count();
        if self.stabiliser_order() == 1u8.into() {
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
        debug_assert_eq!(&sum % merges.len(), BigUint::ZERO, "the mean is a count of classes");
        Ok(sum / merges.len())
    }

    fn fixed_by(
        &self,
        merge: &Perm,
        listing: &OnceCell<Result<Listing, Intractable>>,
    ) -> Result<BigUint, Intractable> {
        // It can fix no state if it moves stickers of an orbit on which all are told apart.
        let orbit = orbits(self.colours.len(), self.reach.group.generators());
        let twins = self.finest_colours().into_iter().zip(&orbit).duplicates();
        let blurred: FxHashSet<usize> = twins.map(|(_, &orbit)| orbit).collect();
        let plainly_moves =
            || merge.cycles().iter().any(|cycle| !blurred.contains(&orbit[cycle[0]]));
        if self.reach.paths().len() == 1 && plainly_moves() {
            return Ok(BigUint::ZERO);
        }
        let patterns = match &self.sameness {
            Sameness::Pattern(patterns) => patterns,
            Sameness::Coset(subgroup) => {
                let listing = listing.get_or_init(|| self.listing(subgroup));
                return self.fixed_cosets(subgroup, listing.as_ref().map_err(|&it| it)?, merge);
            }
        };
        let at_home = self.reach.paths().map(|path| merge.conjugate(&path.inverse()));
        let keeping_shape = at_home.filter(|element| self.reach.group.contains(element));
        keeping_shape.map(|element| patterns.count_fixed(&self.reach.group, &element)).sum()
    }

    fn listing(&self, subgroup: &Chain) -> Result<Listing, Intractable> {
        let group = self.reach.group.try_chain()?;
        let keeping = Stabiliser::new(group, &self.colours)?;
        let keeping = keeping.subgroup();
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
