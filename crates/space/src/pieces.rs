//! A puzzle's pieces: sorting them by how they look, and work on their groups within a memory
//! limit.

use std::ops::Range;

use itertools::Itertools;
use puzzlec_base::{Progress, Result};
use puzzlec_group::{Budget, Chain, Intractable, Perm, Point, Stabiliser, numbered};
use rustc_hash::FxHashMap;

use super::obstacle::{chain_memory, given_up};

/// A puzzle's pieces, with the budget for work on its groups.
#[derive(Clone, Copy)]
pub struct Pieces<'a> {
    pub all: &'a [Range<usize>],
    /// For each sticker, the index of its orbit.
    pub orbit: &'a [usize],
    pub memory: u64,
    pub progress: &'a dyn Progress,
}

impl<'a> Pieces<'a> {
    /// The budget of one stabiliser chain.
    pub fn budget(&self) -> Budget<'a> {
        Budget { memory: chain_memory(self.memory), progress: self.progress }
    }

    pub fn group<'p>(&self, generators: impl IntoIterator<Item = &'p Perm>) -> Result<Chain> {
        let generators = generators.into_iter().cloned().collect_vec();
        self.check(Chain::within(self.orbit.len(), &generators, self.budget()))
    }

    /// The stabiliser of a colouring in `group`.
    pub fn stabiliser(&self, group: &Chain, colours: &[Point]) -> Result<Stabiliser> {
        self.check(Stabiliser::watched(group, colours, self.progress))
    }

    /// Says in words why work on a group was given up.
    pub fn check<T>(&self, result: std::result::Result<T, Intractable>) -> Result<T> {
        result.map_err(|cause| given_up(cause, self.memory))
    }
}

/// Finds members of one group by how they look, and remembers the stabiliser of each colouring.
#[derive(Default)]
pub struct Lookalikes(FxHashMap<Vec<Point>, Stabiliser>);

impl Lookalikes {
    /// A member of `group` that carries `colours` to `shown`. The group is the same in every call.
    pub fn find(
        &mut self,
        pieces: Pieces,
        group: &Chain,
        colours: &[Point],
        shown: &[Point],
    ) -> Result<Option<Perm>> {
        if !self.0.contains_key(colours) {
            self.0.insert(colours.to_vec(), pieces.stabiliser(group, colours)?);
        }
        pieces.check(self.0[colours].transporter(shown))
    }
}

/// The colouring that gives each piece a colour of its own.
pub fn by_piece<'a>(pieces: impl IntoIterator<Item = &'a Range<usize>>) -> Vec<Point> {
    numbered(pieces.into_iter().flat_map(|piece| piece.clone().map(|_| piece.start)))
}

/// The pieces, grouped with those that look alike, in the order of each group's first.
pub fn alike_pieces(pieces: &[Range<usize>], colours: &[Point]) -> Vec<Vec<Range<usize>>> {
    let look = |piece: &Range<usize>| colours[piece.clone()].iter().min().copied();
    let groups = pieces.iter().cloned().into_group_map_by(look).into_values();
    groups.sorted_by_key(|alike| alike[0].start).collect()
}

/// The stickers of each kind of piece, the rarest kinds first.
pub fn kinds(pieces: &[Range<usize>], colours: &[Point]) -> Vec<Vec<usize>> {
    let kinds = alike_pieces(pieces, colours).into_iter().sorted_by_key(Vec::len);
    kinds.map(|alike| alike.into_iter().flatten().collect()).collect()
}
