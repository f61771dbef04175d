//! Applying a word to a state with byte shuffles.
//!
//! A state is one byte for each sticker, in *pages* of 16. What a word makes of it is one byte for
//! each place, in *lines* of 32. A shuffle reads one page, so a line is put together from a shuffle
//! of each page that its places can draw from. A 3x3x3 is three pages and one line.

use std::ops::Range;

use puzzlec_space::simd::Simd;
use puzzlec_space::{Space, with_constant};

pub(super) const PAGE: usize = 16;
const LINE: usize = 32;

pub(super) type Page = [u8; PAGE];
pub(super) type Line = [u8; LINE];

/// The page of a byte that no place fills.
const NO_PAGE: u8 = u8::MAX;

/// Some places, laid out in lines.
pub(super) struct Gather {
    places: Vec<usize>,
    /// For each line, the pages that it draws from.
    pub spans: Vec<Range<usize>>,
}

/// The source of each byte of a line: a page of the line's span, and a byte of that page.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Pick {
    page: Line,
    byte: Line,
}

impl Gather {
    /// The layout of `places`. `None` if a line would draw from more pages than a byte can number.
    pub fn new(space: &Space, places: Vec<usize>) -> Option<Self> {
        let piece_orbit_of = space.piece_orbits().iter().flat_map(|piece_orbit| {
            let pages =
                piece_orbit[0].start / PAGE..piece_orbit[piece_orbit.len() - 1].end.div_ceil(PAGE);
            std::iter::repeat_n(pages, piece_orbit.len())
        });
        let pages: Vec<_> = piece_orbit_of.collect();
        let span = |line: &[usize]| pages[line[0]].start..pages[line[line.len() - 1]].end;
        let mut spans: Vec<_> = places.chunks(LINE).map(span).collect();
        // Even with no places there is a line, so that every state has a row.
        spans.extend(places.is_empty().then_some(0..0));
        spans.iter().all(|span| span.len() <= NO_PAGE.into()).then_some(Self { places, spans })
    }

    pub fn lines(&self) -> usize {
        self.spans.len()
    }

    /// The picks that give each place the byte at the sticker that `source` names for it.
    pub fn picks(&self, source: impl Fn(usize) -> usize) -> impl Iterator<Item = Pick> {
        self.spans.iter().enumerate().map(move |(line, span)| {
            let mut pick = Pick { page: [NO_PAGE; LINE], byte: [0; LINE] };
            for (at, &place) in self.places[line * LINE..].iter().take(LINE).enumerate() {
                let sticker = source(place);
                pick.page[at] = (sticker / PAGE - span.start) as u8;
                pick.byte[at] = (sticker % PAGE) as u8;
            }
            pick
        })
    }

    /// The sticker from which `picks` fill the place that is `at` in this layout.
    pub fn source(&self, picks: &[Pick], at: usize) -> usize {
        let (pick, span) = (&picks[at / LINE], &self.spans[at / LINE]);
        (span.start + usize::from(pick.page[at % LINE])) * PAGE + usize::from(pick.byte[at % LINE])
    }

    /// Fills `lines` with a byte for each place.
    #[inline]
    pub fn fill(&self, lines: &mut [Line], byte: impl Fn(usize) -> u8) {
        let bytes = lines.as_flattened_mut().iter_mut();
        bytes.zip(&self.places).for_each(|(to, &place)| *to = byte(place));
    }
}

impl Pick {
    /// The line that this makes from the pages of its span.
    #[inline(always)]
    pub fn line(&self, simd: Simd, pages: &[Page]) -> Line {
        let count = pages.len();
        with_constant!(count in 2, 3, 4 => self.gather(simd, &pages[..count]))
    }

    #[inline(always)]
    fn gather(&self, simd: Simd, pages: &[Page]) -> Line {
        let mut line = [0; LINE];
        for (number, &page) in pages.iter().enumerate() {
            let picked = simd.shuffle([page; 2], &self.byte);
            for at in 0..LINE {
                line[at] |= if self.page[at] == number as u8 { picked[at] } else { 0 };
            }
        }
        line
    }
}

/// The hash by which a coset is numbered. As in wyhash, products have their halves folded together.
#[inline(always)]
pub(super) fn hash_lines(lines: &[Line]) -> u32 {
    let fold = |a: u64, b: u64| {
        let product = u128::from(a) * u128::from(b);
        product as u64 ^ (product >> 64) as u64
    };
    let mut hash = 0;
    for &line in lines {
        let [a, b, c, d] = bytemuck::cast::<_, [u64; 4]>(line).map(u64::from_le);
        let first = fold(a ^ 0xa076_1d64_78bd_642f ^ hash, b ^ 0xe703_7ed1_a0b4_28db);
        let second = fold(c ^ 0x8ebc_6af0_9c88_c6e3, d ^ 0x5899_65cc_7537_4cc3);
        hash = fold(first ^ second, 0x9e37_79b9_7f4a_7c15);
    }
    hash as u32
}
