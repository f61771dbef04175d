//! Making a key with byte shuffles, where a byte can number the stickers.
//!
//! A state is then a table of what each sticker shows. So is a step, and so is the renaming by a
//! symmetry. A conjugate of a child takes three look-ups for each place, 32 places at a time, and
//! the child itself is never made.
//!
//! The labels are then packed within their vector: neighbours join in twos, fours and eights. Each
//! eight is a *group*, which falls in one word of the key or runs over into the next.

use std::array::from_fn;
use std::hint::select_unpredictable;

use bytemuck::cast;
use fearless_simd::{prelude::*, u16x16, u32x8, u64x4};
use itertools::Itertools;
use puzzlec_group::Perm;

use super::Space;
use super::fields::Field;
use super::labels::{Label, Labels};
use crate::simd::Simd;
use crate::{with_constant, with_token};

const LINE: usize = 32;
const GROUP: usize = 8;
/// More words than any key has.
pub(super) const SPARE: usize = 64;

type Line = [u8; LINE];
type Page = [u8; 16];

pub(super) struct ShuffledKeys {
    /// The pages of a table with a byte for each sticker.
    pages: usize,
    /// For each sticker, its place and where its part of `shown` starts.
    spots: Vec<(u16, u16)>,
    /// For each sticker and each label of its place, a sticker like the one that it shows.
    shown: Vec<u8>,
    /// For each step, the table of where each sticker comes from, and that of where it goes.
    steps: Vec<Page>,
    /// For each conjugation, the sticker that each field reads, and the table of its new labels.
    sources: Vec<Line>,
    renamings: Vec<Page>,
    lines: Vec<Joins>,
}

/// A conjugate of a child, or of its inverse.
#[derive(Clone, Copy)]
pub(super) struct Image {
    pub step: u32,
    pub conjugation: u32,
    pub is_inverted: bool,
}

/// How one line of labels is packed.
struct Joins {
    /// What the first and second of each two are multiplied by.
    twos: [[u16; 16]; 2],
    /// The shift of the second half of each four and each eight.
    fours: [u32; 8],
    eights: [u64; 4],
    /// For each group: its first bit's word, and its place there.
    words: [usize; 4],
    shifts: [u64; 4],
}

/// A state, and its inverse if that is wanted.
#[derive(Clone)]
pub(super) struct Stickers(pub [[Page; 16]; 2]);

impl ShuffledKeys {
    /// An upper bound on the bytes of its tables.
    pub fn bytes(space: &Space, conjugations: usize) -> usize {
        let table = if space.degree() <= 256 { space.degree() + 2 * LINE } else { 0 };
        table * (table + 2 * space.steps.len() + 3 * conjugations)
    }

    /// `None` if there are too many stickers, or if states are cosets. Each conjugation is how it
    /// moves the stickers, and how it renames them.
    pub fn new(
        space: &Space,
        labels: &Labels,
        conjugations: &[(Perm, &Perm)],
        fields: &[Field],
    ) -> Option<Self> {
        let degree = space.degree();
        if degree > 256 || space.subgroup.is_some() || fields.is_empty() {
            return None;
        }
        let pages = 2 * degree.div_ceil(LINE);
        let table = |byte: &dyn Fn(usize) -> usize| {
            let page = |page: usize| from_fn(|at| byte((16 * page + at).min(degree - 1)) as u8);
            (0..pages).map(page).collect_vec()
        };
        let (mut spots, mut shown) = (Vec::new(), Vec::new());
        for (at, place) in labels.places.iter().enumerate() {
            for twist in 0..place.stickers.len() {
                spots.push((at as u16, shown.len() as u16));
                let shows = |label| labels.turned(labels.sticker(at, label as Label), twist) as u8;
                shown.extend((0..place.labels).map(shows));
            }
        }
        let both_ways = |perm: &Perm| [&perm.inverse(), perm].map(|it| table(&|at| it.image(at)));
        let groups = groups(fields);
        let lines = groups.chunks(LINE / GROUP).collect_vec();
        let sources = |(moving, _): &(Perm, _)| {
            let back = moving.inverse();
            let source = |it: &Field| back.image(labels.places[it.place].stickers.start) as u8;
            let line = |line: &&[_]| from_fn(|at| lane(line, at).map_or(0, source));
            lines.iter().map(line).collect_vec()
        };
        let renaming = |(_, by): &(_, &Perm)| table(&|at| labels.label_of[by.image(at)].into());
        Some(Self {
            pages,
            spots,
            shown,
            steps: space.steps.iter().flat_map(|it| both_ways(&it.case.perm)).flatten().collect(),
            sources: conjugations.iter().flat_map(sources).collect(),
            renamings: conjugations.iter().flat_map(renaming).collect(),
            lines: lines.iter().map(|line| Joins::new(line)).collect(),
        })
    }

    /// Writes out a state, and with `inversion` its inverse.
    #[inline(always)]
    pub fn spell(&self, labels: &[Label], inversion: bool, Stickers([own, other]): &mut Stickers) {
        let own = &mut own.as_flattened_mut()[..self.spots.len()];
        for (shown, &(place, table)) in own.iter_mut().zip(&self.spots) {
            *shown = self.shown[usize::from(table) + usize::from(labels[usize::from(place)])];
        }
        if inversion {
            let other = other.as_flattened_mut();
            own.iter().enumerate().for_each(|(at, &shown)| other[usize::from(shown)] = at as u8);
        }
    }

    /// Packs images of the children of `state` into `keys`, each `width` words after the last. Some
    /// [`SPARE`] words follow them.
    #[inline(always)]
    pub fn pack(
        &self,
        simd: Simd,
        sides: [&[Page; 16]; 2],
        images: &[Image],
        keys: (&mut [u64], usize),
    ) {
        let pages = self.pages;
        with_constant!(pages in 2, 4, 6, 8 => self.pack_from(simd, pages, sides, images, keys));
    }

    #[inline(always)]
    fn pack_from(
        &self,
        simd: Simd,
        pages: usize,
        [state, inverse]: [&[Page; 16]; 2],
        images: &[Image],
        (keys, width): (&mut [u64], usize),
    ) {
        let (steps, sources, renamings) = (&self.steps[..], &self.sources[..], &self.renamings[..]);
        let (state, inverse, lines) = (&state[..pages], &inverse[..pages], &self.lines[..]);
        for (at, image) in images.iter().enumerate() {
            let (conjugation, is_inverted) = (image.conjugation as usize, image.is_inverted);
            let step = &steps[(2 * image.step as usize + usize::from(is_inverted)) * pages..];
            let [first, second] = select_unpredictable(is_inverted, [inverse, step], [step, state]);
            let renaming = &renamings[conjugation * pages..][..pages];
            let key = &mut keys[at * width..][..SPARE];
            let (mut word, mut bits, mut over) = (0, 0, 0);
            for (line, joins) in sources[conjugation * lines.len()..].iter().zip(lines) {
                let shown = simd.gather(&second[..pages], &simd.gather(&first[..pages], line));
                let [low, high] = joins.pack(simd, simd.gather(renaming, &shown));
                for group in 0..LINE / GROUP {
                    bits = (if joins.words[group] == word { bits } else { over }) | low[group];
                    (word, over) = (joins.words[group], high[group]);
                    key[word % SPARE] = bits;
                }
            }
            key[(word + 1) % SPARE] = over;
        }
    }
}

impl Joins {
    fn new(groups: &[&[Field]]) -> Self {
        let start = |at: usize| lane(groups, at).map(|field| field.start);
        let gap = |at: usize, half: usize| Some(start(at + half)? - start(at)?);
        // A line that is not full ends in empty groups, which add nothing to the last word.
        let last = groups[groups.len() - 1];
        let first_bit = |group: usize| groups.get(group).map_or(last[last.len() - 1], |it| it[0]);
        Self {
            twos: [0, 1].map(|half| from_fn(|at| gap(2 * at, half).map_or(0, |gap| 1 << gap))),
            fours: from_fn(|at| gap(4 * at, 2).unwrap_or(0)),
            eights: from_fn(|at| gap(8 * at, 4).unwrap_or(0).into()),
            words: from_fn(|at| (first_bit(at).start / u64::BITS) as usize),
            shifts: from_fn(|at| (first_bit(at).start % u64::BITS).into()),
        }
    }

    /// Each group's bits in its first word, and in the next.
    #[inline(always)]
    fn pack(&self, simd: Simd, labels: Line) -> [[u64; 4]; 2] {
        with_token!(simd, token => {
            let [first, second] = self.twos.map(|it| u16x16::simd_from(token, it));
            let twos = u16x16::simd_from(token, cast::<_, [u16; 16]>(labels));
            let fours: u32x8<_> = ((twos & 0xff) * first + (twos >> 8) * second).bitcast();
            let second = (fours >> 16) << u32x8::simd_from(token, self.fours);
            let eights: u64x4<_> = (fours & 0xffff | second).bitcast();
            let groups = eights & 0xffff_ffff | (eights >> 32) << u64x4::simd_from(token, self.eights);
            let shifts = u64x4::simd_from(token, self.shifts);
            [(groups << shifts).into(), (groups >> 1 >> (shifts ^ 63)).into()]
        })
    }
}

/// Cuts the fields into groups. A word's unused bits can make two fields too wide for 16 bits, or
/// four for 32, and a group then ends early.
fn groups(mut fields: &[Field]) -> Vec<&[Field]> {
    let span = |it: &[Field]| it[it.len() - 1].start + it[it.len() - 1].bits - it[0].start;
    let fits =
        |it: &[Field]| [2, 4, 8].iter().all(|&n| it.chunks(n).all(|it| span(it) <= 8 * n as u32));
    let mut groups = Vec::new();
    while let Some(length) = (1..=fields.len().min(GROUP)).rfind(|&it| fits(&fields[..it])) {
        groups.extend(fields.split_off(..length));
    }
    groups
}

/// The field in one lane of a line.
fn lane<'a>(groups: &[&'a [Field]], at: usize) -> Option<&'a Field> {
    groups.get(at / GROUP)?.get(at % GROUP)
}
