//! A perfect hash of the pattern of a few pieces, in one number.

use itertools::Itertools;
use puzzlec_group::{Chain, Point, orbits};

use super::pieces::{Pieces, kinds};

pub struct PatternKey {
    terms: Vec<Term>,
}

/// One sticker's part of the key.
struct Term {
    sticker: usize,
    shift: u32,
    /// For a sticker with others alike: the first place that it can be at. It sets the bit of its
    /// place, where a sticker alone writes its place's number.
    first: Option<usize>,
}

impl PatternKey {
    /// Keys that tell apart the patterns that `group` makes of `colours`, if they fit.
    pub fn new(pieces: Pieces, group: &Chain, colours: &[Point]) -> Option<Self> {
        let colours = &super::numbered(colours.iter().zip(pieces.orbit));
        let orbit = orbits(colours.len(), group.generators());
        let sizes = orbit.iter().counts();
        let kinds = kinds(pieces.all, colours);
        // One plain kind on each orbit is wherever the others are not.
        let plain = kinds.iter().rev().filter(|kind| kind.iter().map(|&s| colours[s]).all_equal());
        let implied = plain.unique_by(|kind| pieces.orbit[kind[0]]).collect_vec();
        let (mut terms, mut shift) = (Vec::new(), 0);
        for kind in kinds.iter().filter(|kind| !implied.contains(kind)) {
            let marked = kind
                .iter()
                .copied()
                .filter(|&s| colours[s] == colours[kind[0]] && sizes[&orbit[s]] > 1);
            let marked = marked.collect_vec();
            let places = (0..colours.len())
                .filter(|&place| marked.iter().any(|&s| orbit[s] == orbit[place]));
            let Some((first, last)) = places.minmax().into_option() else { continue };
            let alike = (marked.len() > 1).then_some(first);
            terms.extend(marked.iter().map(|&sticker| Term { sticker, shift, first: alike }));
            shift += if alike.is_some() { (last - first + 1) as u32 } else { last.ilog2() + 1 };
        }
        (shift <= u128::BITS).then_some(Self { terms })
    }

    /// The key of the state that takes each sticker to `place(sticker)`.
    #[inline(always)]
    pub fn of(&self, place: impl Fn(usize) -> usize) -> u128 {
        let mut key = 0;
        for &Term { sticker, shift, first } in &self.terms {
            key |= match first {
                Some(first) => 1 << (shift as usize + place(sticker) - first),
                None => (place(sticker) as u128) << shift,
            };
        }
        key
    }
}
