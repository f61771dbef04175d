//! The sym-coordinate of a grid: finding a state's row.
//!
//! The members of the group that keep a view's colours form the *row group*, and rows are its
//! cosets. Merging elements and those symmetries that keep the row group send rows to rows; only
//! the row with the least pattern in each class is stored.
//!
//! A state is mostly given by its *occupants*: the sticker at each place, which is its inverse.
//! Pieces only move and twist, so a permutation is known by its *starts*: the images of the pieces'
//! first stickers.

use std::ops::Range;

use itertools::Itertools;
use puzzlec_group::{Chain, Intractable, Perm, Point, Stabiliser, orbits};

use crate::Space;

/// A view, ready to place states in rows.
pub(super) struct SymCoordinate<'a> {
    pub space: &'a Space,
    /// The row group: the stabiliser of the goal's row.
    pub group: Chain,
    /// The view's colour of each sticker.
    pub colours: Vec<Point>,
    /// The symmetries that send rows to rows, the identity first.
    pub symmetries: Vec<&'a Perm>,
    /// The inverses of the symmetries, and of the merging elements.
    symmetry_backs: Vec<Perm>,
    merge_backs: Vec<Perm>,
    /// For each symmetry in turn, the view's colour of each sticker's image.
    recolourings: Vec<Point>,
    /// Each merging element with each symmetry.
    pub conjugations: Vec<Conjugation>,
    /// The first stickers of the pieces that tell rows apart.
    pub places: Vec<usize>,
    /// The first stickers of the pieces that differ within a row.
    pub column_places: Vec<usize>,
    /// For each sticker, the next one round its piece.
    pub onward: Vec<Point>,
}

/// A merging element and then a symmetry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Conjugation {
    pub merge: u16,
    pub symmetry: u16,
}

impl<'a> SymCoordinate<'a> {
    /// The stabiliser of `colours`.
    pub fn group_of(space: &Space, colours: &[Point]) -> Result<Chain, Intractable> {
        Ok(Stabiliser::new(space.group(), colours)?.subgroup().clone())
    }

    /// The rows that show `colours`, whose [stabiliser](Self::group_of) is `group`.
    pub fn new(space: &'a Space, colours: &[Point], group: &Chain, symmetries: &'a [Perm]) -> Self {
        // A base in the stickers' own order makes the least member of a coset leave the hidden
        // pieces in their order. Steps then permute columns in few different ways.
        let group = group.rebased(0..space.degree());
        let recolour = |by: &Perm| by.images().iter().map(|&s| colours[s as usize]).collect_vec();
        let keeps_group = |by: &&Perm| {
            let recoloured = recolour(by);
            group.generators().all(|member| {
                member
                    .images()
                    .iter()
                    .zip(&recoloured)
                    .all(|(&to, &it)| recoloured[to as usize] == it)
            })
        };
        let symmetries = symmetries.iter().filter(keeps_group).collect_vec();
        let shows = |piece_orbit: &&Vec<Range<usize>>| {
            !piece_orbit.iter().cloned().flatten().map(|sticker| colours[sticker]).all_equal()
        };
        let orbit = orbits(space.degree(), group.generators());
        let mut varies = vec![false; space.degree()];
        for (sticker, &least) in orbit.iter().enumerate() {
            varies[least] |= match space.subgroup {
                None => space.colours[sticker] != space.colours[least],
                Some(_) => sticker != least,
            };
        }
        let starts = space.pieces().map(|piece| piece.start);
        let conjugations =
            (0..space.merges.len() as u16).cartesian_product(0..symmetries.len() as u16);
        let onward = |piece: &Range<usize>| (piece.start + 1..piece.end).chain([piece.start]);
        Self {
            colours: colours.to_vec(),
            symmetry_backs: symmetries.iter().map(|by| by.inverse()).collect(),
            merge_backs: space.merges.iter().map(Perm::inverse).collect(),
            recolourings: symmetries.iter().flat_map(|by| recolour(by)).collect(),
            conjugations: conjugations
                .map(|(merge, symmetry)| Conjugation { merge, symmetry })
                .collect(),
            places: space.piece_orbits.iter().filter(shows).flatten().map(|it| it.start).collect(),
            column_places: starts.filter(|&start| varies[orbit[start]]).collect(),
            onward: space.pieces().flat_map(onward).map(|sticker| sticker as Point).collect(),
            space,
            group,
            symmetries,
        }
    }

    /// The place whose sticker a conjugation brings to `place`.
    #[inline(always)]
    pub fn source(&self, by: Conjugation, place: usize) -> usize {
        let place = self.symmetry_backs[by.symmetry as usize].image(place);
        self.merge_backs[by.merge as usize].image(place)
    }

    /// The colour that a sticker shows after a conjugation.
    #[inline(always)]
    pub fn colour(&self, by: Conjugation, sticker: Point) -> Point {
        self.recolourings[by.symmetry as usize * self.colours.len() + sticker as usize]
    }

    /// The conjugations that take a state to the stored row of its class, in order.
    pub fn least(&self, occupants: &Perm) -> Vec<Conjugation> {
        let mut least = self.conjugations.clone();
        self.narrow(occupants, 0, &mut least, &mut Vec::new());
        least
    }

    /// Keeps the conjugations in `least` that give the least pattern. They agree on the first
    /// `tied` places.
    #[inline(always)]
    pub fn narrow(
        &self,
        occupants: &Perm,
        tied: usize,
        least: &mut Vec<Conjugation>,
        colours: &mut Vec<Point>,
    ) {
        for &place in &self.places[tied..] {
            if least.len() == 1 {
                break;
            }
            let colour = |&by| self.colour(by, occupants.images()[self.source(by, place)]);
            colours.clear();
            colours.extend(least.iter().map(colour));
            let (lowest, mut kept) = (colours.iter().copied().min(), 0);
            for (index, &colour) in colours.iter().enumerate() {
                // Without a branch, since the outcome is all but random.
                least[kept] = least[index];
                kept += usize::from(Some(colour) == lowest);
            }
            least.truncate(kept);
        }
    }

    /// Appends the occupants of a state's conjugate.
    #[inline(always)]
    pub fn conjugate(&self, occupants: &Perm, by: Conjugation, conjugated: &mut Vec<Point>) {
        let (at, merge) = (occupants.images(), self.merge_backs[by.merge as usize].images());
        let backs = self.symmetry_backs[by.symmetry as usize].images().iter();
        let rename = self.symmetries[by.symmetry as usize].images();
        match (by.merge, by.symmetry) {
            (0, 0) => conjugated.extend_from_slice(at),
            (0, _) => conjugated.extend(backs.map(|&it| rename[at[it as usize] as usize])),
            _ => {
                conjugated.extend(backs.map(|&it| rename[at[merge[it as usize] as usize] as usize]))
            }
        }
    }

    /// The least state of the row that has the state with these occupants.
    pub fn least_state(&self, occupants: &[Point]) -> Perm {
        let occupants = Perm::from_fn(occupants.len(), |place| occupants[place].into());
        self.group.least_in_coset(occupants.inverse())
    }

    /// The permutation with these starts.
    pub fn whole(&self, starts: &[Point]) -> Perm {
        let (mut starts, mut image) = (starts.iter(), 0);
        Perm::from_fn(self.onward.len(), |sticker| {
            let is_start = sticker == 0 || self.onward[sticker - 1] as usize != sticker;
            image = match is_start {
                true => *starts.next().expect("each piece has a start"),
                false => self.onward[image as usize],
            };
            image.into()
        })
    }
}
