//! Finding a state's least conjugate from packed prefixes, for all conjugations at once.
//!
//! The colours of the first few places, packed into a word, are a sum of one term for each piece of
//! the state. The terms for all conjugations lie side by side in a table, so a few vector
//! operations give every conjugate's word. Mostly one word is the least, and the row is found.

use itertools::Itertools;
use puzzlec_group::Perm;

use super::rows::{Conjugation, SymCoordinate};

const LANES: usize = 16;
/// A larger table would be read from memory, and gain nothing.
const MOST_BYTES: usize = 1 << 20;
/// Fewer conjugations are as quickly compared one by one.
const FEWEST_CONJUGATIONS: usize = 4;

pub(super) type Words = [u32; LANES];

pub(super) struct Prefixes {
    /// How many places a word holds.
    pub places: usize,
    /// The first sticker of each piece that gives a term, and its first line in `terms`.
    pieces: Vec<(usize, usize)>,
    /// A line for each sticker that may be there, with a term for each conjugation.
    terms: Vec<Words>,
    line: usize,
}

/// One thread's scratch for comparing prefixes.
#[derive(Default)]
pub(super) struct PrefixScratch {
    lines: Vec<usize>,
    words: Vec<Words>,
}

impl Prefixes {
    /// `None` if a table would be no quicker than comparing conjugates one by one.
    pub fn new(rows: &SymCoordinate) -> Option<Self> {
        let (space, line) = (rows.space, rows.conjugations.len().div_ceil(LANES));
        let bytes = space.pieces().count() * space.degree() * line * size_of::<Words>();
        if rows.conjugations.len() < FEWEST_CONJUGATIONS || bytes > MOST_BYTES {
            return None;
        }
        let starts = space.pieces().flat_map(|it| it.clone().map(|_| it.start)).collect_vec();
        let piece_orbit = |sticker: usize| {
            let piece_orbit = &space.piece_orbits
                [space.piece_orbits.partition_point(|it| it[0].start <= sticker) - 1];
            piece_orbit[0].start..piece_orbit[piece_orbit.len() - 1].end
        };
        let mut prefixes = Self { places: 0, pieces: Vec::new(), terms: Vec::new(), line };
        let mut shift = u32::BITS;
        for &place in &rows.places {
            let (&low, &high) = rows.colours[piece_orbit(place)].iter().minmax().into_option()?;
            let Some(rest) = shift.checked_sub((high - low).ilog2() + 1) else { break };
            (shift, prefixes.places) = (rest, prefixes.places + 1);
            for (lane, &by) in rows.conjugations.iter().enumerate() {
                let source = rows.source(by, place);
                let first = prefixes.first_line(starts[source], space.degree());
                for occupant in piece_orbit(source) {
                    let round = starts[source]..source;
                    let sticker = round.fold(occupant as u16, |it, _| rows.onward[it as usize]);
                    prefixes.terms[(first + occupant) * line + lane / LANES][lane % LANES] |=
                        u32::from(rows.colour(by, sticker) - low) << shift;
                }
            }
        }
        Some(prefixes)
    }

    fn first_line(&mut self, start: usize, degree: usize) -> usize {
        let known = self.pieces.iter().find(|piece| piece.0 == start).map(|piece| piece.1);
        known.unwrap_or_else(|| {
            let first = self.terms.len() / self.line;
            self.pieces.push((start, first));
            self.terms.resize((first + degree) * self.line, [0; LANES]);
            first
        })
    }

    /// Lists in `least` the `conjugations` that give the least prefix.
    #[inline(always)]
    pub fn least(
        &self,
        occupants: &Perm,
        conjugations: &[Conjugation],
        least: &mut Vec<Conjugation>,
        PrefixScratch { lines, words }: &mut PrefixScratch,
    ) {
        lines.clear();
        lines.extend(
            self.pieces.iter().map(|&(at, first)| (first + occupants.image(at)) * self.line),
        );
        words.clear();
        let mut lowest = [u32::MAX; LANES];
        for block in 0..self.line {
            let used = (conjugations.len() - block * LANES) as u32;
            let mut sum: Words =
                std::array::from_fn(|lane| if lane as u32 >= used { !0 } else { 0 });
            for &line in lines.iter() {
                let terms = &self.terms[line + block];
                (0..LANES).for_each(|lane| sum[lane] |= terms[lane]);
            }
            (0..LANES).for_each(|lane| lowest[lane] = lowest[lane].min(sum[lane]));
            words.push(sum);
        }
        let lowest = lowest.into_iter().fold(u32::MAX, u32::min);
        for (words, conjugations) in words.iter().zip(conjugations.chunks(LANES)) {
            let mut ties =
                (0..LANES).fold(0, |ties, at| ties | u32::from(words[at] == lowest) << at);
            while let Some(&by) = conjugations.get(ties.trailing_zeros() as usize) {
                least.push(by);
                ties &= ties - 1;
            }
        }
    }
}
