//! Finding a state's row.
//!
//! The members of the group that keep a view's colours form the *row group*, and rows are its
//! cosets. Merging elements and those symmetries that keep the row group send rows to rows; only
//! the row with the least pattern in each class is stored.

use itertools::Itertools;

use super::Space;
use crate::group::{Chain, Intractable, Perm, Point, Stabiliser, orbits};

/// A view, ready to place states in rows.
pub(super) struct Rows<'a> {
    pub space: &'a Space,
    /// What keeps the goal's row.
    pub group: Chain,
    /// The symmetries that send rows to rows, the identity first.
    pub symmetries: Vec<&'a Perm>,
    /// For each symmetry, the view's colour of each sticker's image.
    recolourings: Vec<Vec<Point>>,
    /// For each merging element and then each symmetry: the places that end up at those that tell
    /// rows apart.
    sources: Vec<Point>,
    /// The first stickers of the pieces that differ within a row.
    pub column_places: Vec<usize>,
}

/// A merging element and then a symmetry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Mirroring {
    pub merge: usize,
    pub symmetry: usize,
}

impl<'a> Rows<'a> {
    /// The group that keeps `colours`.
    pub fn group_of(space: &Space, colours: &[Point]) -> Result<Chain, Intractable> {
        Ok(Stabiliser::new(space.group(), colours)?.subgroup().clone())
    }

    pub fn new(space: &'a Space, colours: &[Point], group: Chain, symmetries: &'a [Perm]) -> Self {
        // A base in the stickers' own order makes the least member of a coset leave the hidden
        // pieces in their order. Steps then shuffle columns in few different ways.
        let group = group.rebased(0..space.degree());
        let recolour = |by: &Perm| by.images().iter().map(|&s| colours[s as usize]).collect_vec();
        let keeps_group = |by: &&Perm| {
            let recoloured = recolour(by);
            group.generators().all(|member| member.carry(&recoloured) == recoloured)
        };
        let symmetries = symmetries.iter().filter(keeps_group).collect_vec();
        let shows = |track: &&Vec<std::ops::Range<usize>>| {
            !track.iter().cloned().flatten().map(|sticker| colours[sticker]).all_equal()
        };
        let places =
            space.tracks.iter().filter(shows).flatten().map(|piece| piece.start).collect_vec();
        let sources = space.merges.iter().cartesian_product(&symmetries).flat_map(|(merge, by)| {
            let back = merge.then(by).inverse();
            places.iter().map(move |&place| back.images()[place])
        });
        let orbit = orbits(space.degree(), group.generators());
        let mut varies = vec![false; space.degree()];
        for (sticker, &least) in orbit.iter().enumerate() {
            varies[least] |= match space.subgroup {
                None => space.colours[sticker] != space.colours[least],
                Some(_) => sticker != least,
            };
        }
        Self {
            sources: sources.collect(),
            recolourings: symmetries.iter().map(|by| recolour(by)).collect(),
            column_places: space
                .pieces()
                .map(|piece| piece.start)
                .filter(|&p| varies[orbit[p]])
                .collect(),
            space,
            group,
            symmetries,
        }
    }

    pub fn mirrorings(&self) -> usize {
        self.space.merges.len() * self.symmetries.len()
    }

    /// The mirrorings that take a state to the stored row of its class, in order.
    pub fn least(&self, state: &Perm) -> Vec<Mirroring> {
        let at = state.inverse();
        let width = self.sources.len() / self.mirrorings();
        let all = (0..self.space.merges.len()).flat_map(|merge| {
            (0..self.symmetries.len()).map(move |symmetry| Mirroring { merge, symmetry })
        });
        let mut least = all.collect_vec();
        for place in 0..width {
            if least.len() == 1 {
                break;
            }
            let (mut lowest, mut kept) = (Point::MAX, 0);
            for index in 0..least.len() {
                let Mirroring { merge, symmetry } = least[index];
                let source =
                    self.sources[(merge * self.symmetries.len() + symmetry) * width + place];
                let colour = self.recolourings[symmetry][at.image(source as usize)];
                // Without a branch, since the outcome is all but random.
                kept *= usize::from(colour >= lowest);
                lowest = lowest.min(colour);
                least[kept] = least[index];
                kept += usize::from(colour == lowest);
            }
            least.truncate(kept);
        }
        least
    }

    /// Splits a mirrored state into a member of the row group and then the least state of its row.
    pub fn split(&self, state: &Perm, by: Mirroring) -> (Perm, Perm) {
        let mirrored =
            state.then(&self.space.merges[by.merge]).conjugate(self.symmetries[by.symmetry]);
        let row = self.group.least_in_coset(mirrored.clone());
        (mirrored.then(&row.inverse()), row)
    }

    /// All that matters of a member of the row group: what it does to the pieces that vary.
    pub fn shuffle_key(&self, member: &Perm) -> Vec<Point> {
        self.column_places.iter().map(|&place| member.images()[place]).collect()
    }
}
