//! A state as a list of cubie indices.
//!
//! A *cubie index* says where one piece is and how it is turned: "this sticker is at that place". A
//! state is one cubie index for each piece, in any order. Making a move, making a move *before* the
//! state, mirroring and inverting then all have one form: each cubie index is replaced through a
//! table. And any pattern of the pieces has a key that is a sum, with one term for each cubie
//! index. So the search needs no code for any shape of puzzle, and never builds a conjugate or an
//! inverse in order to look it up: it only sums another table.

use std::ops::Range;

use itertools::Itertools;
use puzzlec_group::{Perm, Point, mix};

/// Cubie index 0 says nothing, and pads a state to a whole number of [`STRIDE`]s.
pub type CubieIndex = u32;

/// The number of cubie indices by which sums are unrolled.
pub const STRIDE: usize = 4;

/// A numbering of all cubie indices.
pub struct CubieEncoding {
    sites: Vec<StickerSlot>,
    /// For each cubie index but 0: a sticker, and the reference place of a slot.
    pairs: Vec<(Point, Point)>,
    /// The reference place of each slot.
    slots: Vec<usize>,
    /// For each cubie index, the number of its piece and that of its slot.
    numbers: Vec<[Point; 2]>,
}

#[derive(Clone)]
struct StickerSlot {
    piece: Range<usize>,
    /// The cubie index of the piece orbit's first sticker at this piece's reference place.
    first_cubie: usize,
    piece_orbit_start: usize,
}

impl CubieEncoding {
    pub fn count(piece_orbits: &[Vec<Range<usize>>]) -> usize {
        1 + piece_orbits
            .iter()
            .map(|piece_orbit| piece_orbit.len().pow(2) * piece_orbit[0].len())
            .sum::<usize>()
    }

    pub fn new(piece_orbits: &[Vec<Range<usize>>]) -> Self {
        let (sites, pairs, slots) = Default::default();
        let mut cubies = Self { sites, pairs, slots, numbers: vec![[0; 2]] };
        for piece_orbit in piece_orbits {
            let stickers = piece_orbit[0].start..piece_orbit[piece_orbit.len() - 1].end;
            let first = cubies.slots.len();
            for piece in piece_orbit {
                let pieces = (0..stickers.len()).map(|at| first + at / piece.len());
                let slot = cubies.slots.len() as Point;
                cubies.numbers.extend(pieces.map(|piece| [piece as Point, slot]));
                let first_cubie = cubies.pairs.len() + 1;
                let site = StickerSlot {
                    piece: piece.clone(),
                    first_cubie,
                    piece_orbit_start: stickers.start,
                };
                cubies.sites.resize(piece.end, site);
                cubies.pairs.extend(stickers.clone().map(|s| (s as Point, piece.start as Point)));
                cubies.slots.push(piece.start);
            }
        }
        cubies
    }

    /// Cubie indices in a state.
    pub fn width(&self) -> usize {
        self.slots.len().max(1).next_multiple_of(STRIDE)
    }

    pub fn pieces(&self) -> usize {
        self.slots.len()
    }

    /// The number of the piece that a cubie index tells of, and that of the slot.
    #[inline(always)]
    pub fn numbers(&self, cubie: CubieIndex) -> [usize; 2] {
        self.numbers[cubie as usize].map(usize::from)
    }

    /// Whether each piece (`by` 0) or each slot (`by` 1) has a cubie index that `matters`.
    pub fn seen(&self, by: usize, matters: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut seen = vec![false; self.pieces()];
        for (cubie, numbers) in self.numbers.iter().enumerate().skip(1) {
            let seen = &mut seen[usize::from(numbers[by])];
            *seen = *seen || matters(cubie);
        }
        seen
    }

    /// The cubie index of `sticker` at `place`.
    pub fn of(&self, sticker: usize, place: usize) -> CubieIndex {
        let (own, slot) = (&self.sites[sticker].piece, &self.sites[place]);
        let (turned, back) = (sticker - own.start, place - slot.piece.start);
        let shown = own.start + turned + if turned < back { own.len() } else { 0 } - back;
        (slot.first_cubie + shown - slot.piece_orbit_start) as CubieIndex
    }

    /// The cubie indices of the state that takes each sticker to `place(sticker)`.
    pub fn listing(&self, place: impl Fn(usize) -> usize) -> impl Iterator<Item = CubieIndex> {
        let cubies = self.slots.iter().map(move |&sticker| self.of(sticker, place(sticker)));
        cubies.chain(std::iter::repeat(0)).take(self.width())
    }

    pub fn state(&self, perm: &Perm) -> Vec<CubieIndex> {
        self.listing(|sticker| perm.image(sticker)).collect()
    }

    pub fn perm(&self, state: impl Iterator<Item = CubieIndex>) -> Perm {
        let mut images = vec![0; self.sites.len()];
        for (sticker, place) in
            state.filter_map(|cubie| self.pairs.get(cubie.checked_sub(1)? as usize))
        {
            let (own, sticker) = (&self.sites[*sticker as usize].piece, *sticker as usize);
            for turn in 0..own.len() {
                images[own.start + (sticker - own.start + turn) % own.len()] =
                    *place as usize + turn;
            }
        }
        Perm::from_fn(images.len(), |sticker| images[sticker])
    }

    /// A value for each cubie index, from its sticker and place.
    pub fn table<T: Clone + Default>(&self, value: impl Fn(usize, usize) -> T) -> Vec<T> {
        let values = self.pairs.iter().map(|&(s, place)| value(s as usize, place as usize));
        [T::default()].into_iter().chain(values).collect()
    }

    /// The image of each cubie index when a state is conjugated by the symmetry `by`.
    pub fn conjugated(&self, by: &Perm) -> Vec<CubieIndex> {
        self.table(|sticker, place| self.of(by.image(sticker), by.image(place)))
    }

    /// Random terms whose sum is a key of the pattern that a state makes of `colours` (Zobrist,
    /// 1970). Alike stickers must have alike neighbours round their pieces.
    pub fn terms(&self, colours: &[Point], seed: u64) -> Vec<u64> {
        self.table(|sticker, place| {
            mix(mix(seed) ^ u64::from(colours[sticker]) << 16 ^ place as u64)
        })
    }

    /// The same, but 0 for the commonest colour of each piece orbit. So a sum may leave out the
    /// pieces that show no other.
    pub fn sparse_terms(&self, colours: &[Point], seed: u64) -> Vec<u64> {
        let mut commonest = Vec::new();
        for orbit in self.sites.chunk_by(|a, b| a.piece_orbit_start == b.piece_orbit_start) {
            let own = colours[commonest.len()..][..orbit.len()].iter().sorted().dedup_with_count();
            let (_, &colour) = own.max().expect("an orbit has a sticker");
            commonest.resize(commonest.len() + orbit.len(), colour);
        }
        let terms = self.terms(colours, seed).into_iter().zip(self.terms(&commonest, seed));
        terms.map(|(own, blank)| own.wrapping_sub(blank)).collect()
    }
}
