//! Canonical forms of states under symmetry and inversion, each packed into a *key* of a few words.
//!
//! A class's representative is the member with the least hash, and of several such the one with the
//! least packed form. The key also holds the class's size.
//!
//! With inversion, a class is reached both from its neighbours and from their inverses. Its
//! representative has a neighbour too, so it is always met as a conjugate that is not inverted. So
//! a child is skipped, before it is built, if only a conjugate of its inverse has the least hash.

use std::cmp::Ordering;

use itertools::Itertools;
use puzzlec_group::Perm;

use super::fields::{Fields, first_word, spread};
use super::guards::{Guards, Legal};
use super::labels::{Change, Label, Labels, Source};
use super::shuffled_keys::{Image, SPARE, ShuffledKeys, Stickers};
use super::symmetry_hashes::{LANES, Lanes, SymmetryHashes};
use super::{Space, Step};
use crate::estimates::sorted;
use crate::simd::Simd;
use crate::with_constant;

/// The images from which no more children are listed before they are packed.
const IMAGES: usize = 64;

pub struct Packing<'a> {
    space: &'a Space,
    labels: Labels<'a>,
    fields: Fields,
    steps: Vec<PackedStep>,
    guards: Option<Guards>,
    /// For each symmetry and then each merging element, each place's source.
    conjugations: Vec<Vec<Source>>,
    /// For each place and label, the place and label that it gives the inverse.
    inverted: Option<Vec<Vec<(u16, Label)>>>,
    hashes: SymmetryHashes,
    shuffled: Option<ShuffledKeys>,
    /// The weight of a class that no conjugation keeps.
    full_weight: u64,
}

struct PackedStep {
    changes: Vec<Change>,
    /// What it does to each word of a key.
    words: Vec<(u64, Vec<(Source, u16)>)>,
}

/// One thread's scratch for making children.
pub struct Scratch {
    parent: Vec<Label>,
    hashes: Vec<Lanes>,
    legal: Legal,
    /// The steps whose children are to be made, and for each its lanes with the least hash.
    chosen: Vec<usize>,
    ties: Vec<u128>,
    /// The tied images of some children, and their keys. For each child, how many it has.
    images: Vec<Image>,
    packed: Vec<u64>,
    counts: Vec<usize>,
    /// The parent for shuffles, and else a child and its inverse.
    stickers: Stickers,
    child: [Vec<Label>; 2],
}

impl<'a> Packing<'a> {
    /// An upper bound on the bytes that [`Packing::new`] takes.
    pub fn bytes(space: &Space, symmetries: usize) -> usize {
        let (places, conjugations) = (space.pieces().count(), symmetries * space.merges.len());
        let cells: usize = space.piece_orbits.iter().map(|t| t.len() * t.len() * t[0].len()).sum();
        let twists: usize = space.pieces().map(|piece| piece.len().pow(2)).sum();
        let sources = places * (8 * conjugations + 48 * space.steps.len());
        let guards = Guards::bytes(space, cells);
        sources
            + guards
            + ShuffledKeys::bytes(space, conjugations)
            + 4 * cells
            + 2 * symmetries * twists
            + SymmetryHashes::bytes(cells, 2 * conjugations)
    }

    /// Words in a key, with symmetry or without.
    pub fn width_for(space: &Space) -> usize {
        Fields::new(space, &Labels::new(space)).words.len()
    }

    pub fn new(space: &'a Space, symmetries: &[Perm], inversion: bool) -> Self {
        let mut labels = Labels::new(space);
        let pairs = symmetries.iter().cartesian_product(&space.merges);
        let pairs = pairs.map(|(by, merge)| (merge.then(by), by)).collect_vec();
        let sources = |(at, (moving, by)): (usize, &(Perm, &Perm))| {
            labels.sources(moving, at / space.merges.len(), by)
        };
        let conjugations = pairs.iter().enumerate().map(sources).collect_vec();
        let fields = Fields::new(space, &labels);
        let pack_step = |Step { case, .. }: &Step| {
            let changes = labels.changes(&case.perm);
            PackedStep { words: fields.changed_by(&changes), changes }
        };
        let steps = space.steps.iter().map(pack_step).collect_vec();
        let inverted_at = |at: usize| {
            let cells =
                (0..labels.places[at].labels).map(|label| labels.inverted(at, label as Label));
            cells.map(|(place, label)| (place as u16, label)).collect()
        };
        let changes = steps.iter().map(|step| &step.changes[..]).collect_vec();
        Self {
            space,
            shuffled: ShuffledKeys::new(space, &labels, &pairs, &fields.listed()),
            fields,
            guards: Guards::new(space, &labels),
            inverted: inversion.then(|| (0..labels.places.len()).map(inverted_at).collect()),
            hashes: SymmetryHashes::new(space, &labels, &conjugations, inversion, &changes),
            full_weight: (symmetries.len() as u64) << usize::from(inversion),
            steps,
            conjugations,
            labels,
        }
    }

    /// Words in a key.
    pub fn width(&self) -> usize {
        self.fields.words.len()
    }

    /// About the time to try a step from a key, and to sort the child.
    pub fn nanoseconds(&self) -> f64 {
        let sides = 1 + usize::from(self.inverted.is_some());
        if self.has_one_image() {
            sorted::CHILD
        } else {
            sorted::PLACE * (sides * self.labels.places.len()) as f64
        }
    }

    fn has_one_image(&self) -> bool {
        self.conjugations.len() == 1 && self.inverted.is_none() && self.space.subgroup.is_none()
    }

    pub fn scratch(&self) -> Scratch {
        let (labels, hashes) = (vec![0; self.labels.places.len()], self.hashes.blank());
        Scratch {
            parent: labels.clone(),
            legal: Legal::new(self.steps.len()),
            chosen: vec![0; self.steps.len() + 1],
            ties: vec![0; (self.steps.len() + 1) * hashes.len()],
            hashes,
            images: Vec::new(),
            packed: Vec::new(),
            counts: Vec::new(),
            stickers: Stickers(Default::default()),
            child: [labels.clone(), labels],
        }
    }

    /// The key of a state's class.
    pub fn key(&self, state: &Perm) -> Vec<u64> {
        let Scratch { mut hashes, mut ties, mut images, mut child, .. } = self.scratch();
        child[0] = self.labels.of_state(state);
        self.hashes.sum(&child[0], &mut hashes);
        self.hashes.least(Simd::PORTABLE, &child[0], &hashes, None, &mut ties);
        self.list(0, &ties[..hashes.len()], &mut images);
        let (width, mut key) = (self.width(), vec![0; self.width()]);
        let mut packed = vec![0; images.len() * width];
        self.pack(&mut child, &images, &mut packed);
        self.least(&images, &packed, &mut key);
        key
    }

    /// A permutation that shows what a key's state shows.
    pub fn state(&self, key: &[u64]) -> Perm {
        let mut labels = vec![0; self.labels.places.len()];
        self.fields.unpack(key, &mut labels);
        self.labels.state(&labels)
    }

    /// How many classes of the space a key stands for.
    #[inline]
    pub fn weight(&self, key: &[u64]) -> u64 {
        first_word(key) & self.fields.weight_mask
    }

    /// Adds to `children` keys of the classes that `steps` lead to from those of `parents`. Over a
    /// whole level it misses none.
    pub fn children(
        &self,
        simd: Simd,
        scratch: &mut Scratch,
        parents: &[u64],
        steps: &[usize],
        children: &mut Vec<u64>,
    ) {
        simd.run(
            #[inline(always)]
            |simd| {
                for key in parents.chunks_exact(self.width()) {
                    self.children_of(simd, scratch, key, steps, children);
                }
            },
        );
    }

    #[inline(always)]
    fn children_of(
        &self,
        simd: Simd,
        scratch: &mut Scratch,
        key: &[u64],
        steps: &[usize],
        children: &mut Vec<u64>,
    ) {
        let Scratch {
            parent,
            hashes,
            legal,
            chosen,
            ties,
            images,
            packed,
            counts,
            stickers,
            child,
        } = scratch;
        let (groups, tables, width) = (hashes.len(), &self.labels.tables[..], self.width());
        self.fields.unpack(key, parent);
        let steps =
            self.guards.as_ref().map_or(steps, |guards| guards.allowed(parent, steps, legal));
        if self.has_one_image() {
            return self.only_images(key, parent, steps, children);
        }
        let shuffled = self.shuffled.as_ref().filter(|_| !simd.is_portable());
        if let Some(shuffled) = shuffled {
            shuffled.spell(parent, self.inverted.is_some(), stickers);
        }
        for side in 0..1 + usize::from(self.inverted.is_some()) {
            if side == 1 {
                self.invert(parent, &mut child[1]);
                std::mem::swap(parent, &mut child[1]);
            }
            let parent = &parent[..];
            self.hashes.sum(parent, hashes);
            // Whether a child is wanted is a coin toss, so all are tested first, without a branch.
            let mut wanted = 0;
            for &step in steps {
                let ties = &mut ties[wanted * groups..][..groups];
                self.hashes.least(simd, parent, hashes, Some((step, tables)), ties);
                chosen[wanted] = step;
                wanted += usize::from(first_lane(ties) < self.conjugations.len());
            }
            let mut left = chosen[..wanted].iter().zip(ties.chunks_exact(groups));
            while left.len() > 0 {
                images.clear();
                counts.clear();
                while images.len() < IMAGES
                    && let Some((&step, ties)) = left.next()
                {
                    counts.push(self.list(step, ties, images));
                }
                packed.resize(packed.len().max(images.len() * width + SPARE), 0);
                match shuffled {
                    Some(shuffled) => {
                        let sides = [&stickers.0[side], &stickers.0[1 - side]];
                        shuffled.pack(simd, sides, images, (packed, width));
                    }
                    None => self.pack_children(parent, child, images, packed),
                }
                with_constant!(width in 1, 2, 3, 4 => self.choose(width, counts, images, packed, children));
            }
        }
    }

    /// With no images to choose among, a child's key is its parent's with a few fields changed.
    #[inline(always)]
    fn only_images(&self, key: &[u64], parent: &[Label], steps: &[usize], children: &mut Vec<u64>) {
        let (first, tables, start) = (first_word(key), &self.labels.tables[..], children.len());
        children.resize(start + steps.len() * key.len(), 0);
        for (&step, child) in steps.iter().zip(children[start..].chunks_exact_mut(key.len())) {
            let words = child.iter_mut().zip(&self.steps[step].words);
            for (at, (word, (kept, changes))) in words.enumerate() {
                let mut bits = (if at == 0 { first } else { key[at] }) & kept;
                for &(source, shift) in changes {
                    bits |= u64::from(source.label(parent, tables)) << shift;
                }
                *word = bits;
            }
            spread(child);
        }
    }

    #[inline(always)]
    fn invert(&self, labels: &[Label], inverse: &mut [Label]) {
        for (&label, cells) in labels.iter().zip(self.inverted.iter().flatten()) {
            let (place, label) = cells[label as usize];
            inverse[place as usize] = label;
        }
    }

    /// Lists the images of a step's child that are in the tied lanes, and returns how many they are.
    #[inline(always)]
    fn list(&self, step: usize, ties: &[u128], images: &mut Vec<Image>) -> usize {
        let (plain, start) = (self.conjugations.len(), images.len());
        for (group, mut mask) in ties.iter().copied().enumerate() {
            while mask != 0 {
                let lane = group * LANES + mask.trailing_zeros() as usize;
                mask &= mask - 1;
                let conjugation = lane.checked_sub(plain).unwrap_or(lane) as u32;
                images.push(Image { step: step as u32, conjugation, is_inverted: lane >= plain });
            }
        }
        images.len() - start
    }

    /// Adds to `children` the key of each child that one of its own conjugates stands for.
    #[inline(always)]
    fn choose(
        &self,
        width: usize,
        counts: &[usize],
        mut images: &[Image],
        mut packed: &[u64],
        children: &mut Vec<u64>,
    ) {
        let mut end = children.len();
        children.resize(end + counts.len() * width, 0);
        for &count in counts {
            let winner = self.least(&images[..count], packed, &mut children[end..][..width]);
            end += if winner.is_inverted { 0 } else { width };
            (images, packed) = (&images[count..], &packed[count * width..]);
        }
        children.truncate(end);
    }

    /// Makes a key from the least of a state's `packed` images, and returns that image.
    #[inline(always)]
    fn least(&self, images: &[Image], packed: &[u64], key: &mut [u64]) -> Image {
        let (width, merges) = (key.len(), self.space.merges.len() as u32);
        let image = |at: usize| &packed[at * width..][..width];
        let symmetry = |at: usize| (images[at].conjugation / merges, images[at].is_inverted);
        let (mut winner, mut self_symmetries, mut merged) = (0, 1, 1);
        for at in 1..images.len() {
            match image(at).iter().cmp(image(winner)) {
                Ordering::Less => (winner, self_symmetries, merged) = (at, 1, 1),
                Ordering::Equal => {
                    self_symmetries += 1;
                    merged += u64::from(symmetry(at) == symmetry(winner));
                }
                Ordering::Greater => {}
            }
        }
        // The class's states, over those of them that merge with any one.
        let weight = match self_symmetries {
            1 => self.full_weight,
            _ => self.full_weight * merged / self_symmetries,
        };
        debug_assert!((1..=self.fields.weight_mask).contains(&weight), "the weight fits its field");
        key.copy_from_slice(image(winner));
        key[0] |= weight;
        spread(key);
        images[winner]
    }

    /// Packs images of a parent's children one label at a time, as shuffles do many at a time.
    fn pack_children(
        &self,
        parent: &[Label],
        child: &mut [Vec<Label>; 2],
        images: &[Image],
        mut packed: &mut [u64],
    ) {
        for images in images.chunk_by(|a, b| a.step == b.step) {
            child[0].copy_from_slice(parent);
            for &Change { to, source } in &self.steps[images[0].step as usize].changes {
                child[0][to as usize] = source.label(parent, &self.labels.tables);
            }
            self.pack(child, images, packed);
            packed = &mut packed[images.len() * self.width()..];
        }
    }

    /// Packs images of the first of two states. The second is scratch.
    fn pack(&self, [labels, inverse]: &mut [Vec<Label>; 2], images: &[Image], packed: &mut [u64]) {
        if images.iter().any(|image| image.is_inverted) {
            self.invert(labels, inverse);
        }
        for (image, key) in images.iter().zip(packed.chunks_exact_mut(self.width())) {
            let labels = if image.is_inverted { &inverse } else { &labels };
            self.pack_conjugate(image.conjugation as usize, labels, key);
        }
    }

    #[inline(always)]
    fn pack_conjugate(&self, conjugation: usize, labels: &[Label], key: &mut [u64]) {
        let (mut sources, tables) = (&self.conjugations[conjugation][..], &self.labels.tables[..]);
        let (least, mut labels) =
            (self.space.subgroup.as_ref().map(|_| self.least_in_coset(sources, labels)), labels);
        if let Some(least) = &least {
            (labels, sources) = (least, &self.conjugations[0]);
        }
        for (word, places) in key.iter_mut().zip(&self.fields.words) {
            let mut bits = 0;
            for (source, &(shift, mask)) in
                sources[places.clone()].iter().zip(&self.fields.places[places.clone()])
            {
                bits |= u64::from(source.label(labels, tables) & mask) << shift;
            }
            *word = bits;
        }
    }

    #[cold]
    fn least_in_coset(&self, sources: &[Source], labels: &[Label]) -> Vec<Label> {
        let image = sources.iter().map(|source| source.label(labels, &self.labels.tables));
        self.labels.of_state(&self.labels.state(&image.collect_vec()))
    }
}

#[inline(always)]
fn first_lane(ties: &[u128]) -> usize {
    let group = ties[..ties.len() - 1].iter().take_while(|&&mask| mask == 0).count();
    group * LANES + ties[group].trailing_zeros() as usize
}
