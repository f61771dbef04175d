//! The layout of a key: a bit field for each place's label. Work folders store keys, so it must not change.

use std::ops::Range;

use puzzlec_group::mix;

use super::Space;
use super::labels::{Change, Label, Labels, Source};

/// An odd number and its inverse. A key's first word is multiplied by it, so that its top bits are
/// evenly spread.
const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
const UNSPREAD: u64 = 0xf1de_83e1_9937_733d;

/// Where the parts of a key are. Its lowest bits are the class's weight.
pub(super) struct Fields {
    /// The places in each word.
    pub words: Vec<Range<usize>>,
    /// Each place's shift within its word, and its mask.
    pub places: Vec<(u16, Label)>,
    pub weight_mask: u64,
    /// If it saves a word, the last place of one piece orbit has no bits. These are the piece
    /// orbit's places, and the sum of their labels, which never changes.
    implied: Option<(Range<usize>, Label)>,
}

/// A place that has bits in a key.
#[derive(Clone, Copy)]
pub(super) struct Field {
    pub place: usize,
    /// Its first bit, counted over all the words, and the number of its bits.
    pub start: u32,
    pub bits: u32,
}

impl Fields {
    pub fn new(space: &Space, labels: &Labels) -> Self {
        let ends = space.piece_orbits.iter().scan(0, |end, orbit| {
            *end += orbit.len();
            Some((*end - orbit.len()..*end, orbit[0].len()))
        });
        let untwisted = ends.filter(|&(_, twist)| twist == 1).map(|(places, _)| places);
        let orbit = untwisted.max_by_key(|places| labels.places[places.start].labels);
        let solved = labels.of_state(&space.merges[0]);
        let implied = orbit.map(|orbit| (orbit.clone(), label_sum(&solved[orbit])));
        let [whole, short] = [None, implied].map(|implied| Self::laid_out(space, labels, implied));
        if short.words.len() < whole.words.len() { short } else { whole }
    }

    fn laid_out(space: &Space, labels: &Labels, implied: Option<(Range<usize>, Label)>) -> Self {
        let bits = |values: usize| values.next_power_of_two().ilog2();
        let weight_bits = bits(2 * space.symmetries.len() + 1);
        let (mut words, mut places) = (Vec::new(), Vec::new());
        let (mut first, mut used) = (0, weight_bits);
        for (at, place) in labels.places.iter().enumerate() {
            if implied.as_ref().is_some_and(|(orbit, _)| at + 1 == orbit.end) {
                places.push((0, 0));
                continue;
            }
            if used + bits(place.labels).max(1) > u64::BITS {
                words.push(first..at);
                (first, used) = (at, 0);
            }
            places.push((used as u16, (place.labels.next_power_of_two() - 1) as Label));
            used += bits(place.labels);
        }
        words.push(first..places.len());
        Self { words, places, weight_mask: (1 << weight_bits) - 1, implied }
    }

    /// The places that have bits.
    pub fn listed(&self) -> Vec<Field> {
        let all =
            (0..).zip(&self.words).flat_map(|(word, it)| it.clone().map(move |at| (word, at)));
        let field = |(word, place): (u32, usize)| {
            let (shift, mask) = self.places[place];
            Field { place, start: word * u64::BITS + u32::from(shift), bits: mask.count_ones() }
        };
        all.map(field).filter(|field| field.bits > 0).collect()
    }

    #[inline(always)]
    pub fn unpack(&self, key: &[u64], labels: &mut [Label]) {
        for (at, places) in self.words.iter().enumerate() {
            let word = if at == 0 { first_word(key) } else { key[at] };
            let fields = &self.places[places.clone()];
            for (label, &(shift, mask)) in labels[places.clone()].iter_mut().zip(fields) {
                *label = (word >> shift) as Label & mask;
            }
        }
        if let Some((orbit, sum)) = &self.implied {
            labels[orbit.end - 1] = sum.wrapping_sub(label_sum(&labels[orbit.clone()]));
        }
    }

    /// For each word: the bits that stay, and the sources and shifts of the others.
    pub fn changed_by(&self, changes: &[Change]) -> Vec<(u64, Vec<(Source, u16)>)> {
        let in_word = |places: &Range<usize>| {
            let changes = changes.iter().filter(|change| places.contains(&(change.to as usize)));
            let fields = changes.map(|change| (change.source, self.places[change.to as usize]));
            let fields = fields.filter(|(_, (_, mask))| *mask != 0);
            let kept = fields
                .clone()
                .fold(!0, |kept, (_, (shift, mask))| kept & !(u64::from(mask) << shift));
            (kept, fields.map(|(source, (shift, _))| (source, shift)).collect())
        };
        self.words.iter().map(in_word).collect()
    }
}

#[inline(always)]
fn label_sum(labels: &[Label]) -> Label {
    labels.iter().fold(0, |sum, &label| sum.wrapping_add(label))
}

#[inline(always)]
pub(super) fn spread(key: &mut [u64]) {
    key[0] = (key[0] ^ blend(&key[1..])).wrapping_mul(SPREAD);
}

/// A key's first word, as it was before it was spread.
#[inline(always)]
pub(super) fn first_word(key: &[u64]) -> u64 {
    key[0].wrapping_mul(UNSPREAD) ^ blend(&key[1..])
}

#[inline(always)]
fn blend(words: &[u64]) -> u64 {
    words.iter().fold(0, |blend, &word| mix(blend ^ word))
}
