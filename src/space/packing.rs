//! States packed into a few words, one for each class under symmetry and inversion.
//!
//! The member that stands for a class is the one with the least *print*, a one-byte sum of a random
//! number for each place and its label; ties go to the least packed form. A sum can be had for all
//! mirror images at once, without making any of them: each place and label has a row of bytes, one
//! lane for each image, and the rows are added with vector instructions. A step changes only the
//! rows of the pieces that it moves. So of a state's 96 images on the 3x3x3, about one is ever made.
//!
//! With inversion, a class is reached both from its neighbours and from their inverses. The member
//! that stands for it has a neighbour too, so it is always met as an image that is not inverted.
//! Any child whose least print is only on an inverted lane is dropped unmade.

use itertools::Itertools;

use super::Space;
use super::labels::{Label, Labels, Source};
use crate::group::{Perm, mix};
use crate::simd::Simd;

/// Lanes that are summed together, in three vector registers.
const LANES: usize = 96;
type Prints = [u8; LANES];

/// Past this size the table of prints is left out, and all images are compared.
const PRINT_BYTES: usize = 32 << 20;

/// An odd number and its inverse. A key's first word is multiplied by it, so that its top bits are
/// evenly spread.
const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
const UNSPREAD: u64 = 0xf1de_83e1_9937_733d;

pub(crate) struct Packing<'a> {
    space: &'a Space,
    labels: Labels<'a>,
    /// Words in a key.
    pub width: usize,
    /// Each place's word and shift. Before them, the first word starts with the class's weight.
    fields: Vec<(u32, u32)>,
    weight_mask: u64,
    steps: Vec<PackedStep>,
    /// For each symmetry and then each merging element, each place's source.
    mirrorings: Vec<Vec<Source>>,
    /// The mirrorings, and with inversion as many again.
    lanes: usize,
    /// Where each place's labels start among the cells.
    cells: Vec<u32>,
    /// For each cell, the place and label that it gives the inverse. Empty without inversion.
    inverted: Vec<(u16, Label)>,
    /// For each group of lanes, each cell's share of the prints.
    prints: Vec<Vec<Prints>>,
}

struct PackedStep {
    /// Places that the guard looks at, each with the labels that it allows.
    guard: Vec<(usize, Vec<bool>)>,
    changes: Vec<(u32, Source)>,
}

/// Room for one thread's work.
pub(crate) struct Bench {
    parent: Vec<Label>,
    child: Vec<Label>,
    inverse: Vec<Label>,
    parent_prints: Vec<Prints>,
    child_prints: Vec<Prints>,
    /// The cells that a step leaves and enters.
    changes: Vec<[u32; 2]>,
    /// The lanes with the least print.
    ties: Vec<usize>,
    image: Vec<u64>,
    least: Vec<u64>,
}

impl<'a> Packing<'a> {
    /// An upper bound on the bytes that [`Packing::new`] takes.
    pub fn bytes(space: &Space, symmetries: usize) -> usize {
        let (places, mirrorings) = (space.pieces().count(), symmetries * space.merges.len());
        let cells: usize = space.tracks.iter().map(|t| t.len() * t.len() * t[0].len()).sum();
        let prints = (cells * (2 * mirrorings).next_multiple_of(LANES)).min(PRINT_BYTES);
        let twists: usize = space.pieces().map(|piece| piece.len().pow(2)).sum();
        12 * places * (mirrorings + space.steps.len())
            + 4 * cells
            + prints
            + 2 * symmetries * twists
    }

    /// Words in a key, with symmetry or without.
    pub fn width(space: &Space) -> usize {
        Fields::new(space, &Labels::new(space)).width
    }

    pub fn new(space: &'a Space, symmetries: &[Perm], inversion: bool) -> Self {
        let mut labels = Labels::new(space);
        let mirrorings = symmetries.iter().enumerate().cartesian_product(&space.merges);
        let mirrorings =
            mirrorings.map(|(by, merge)| labels.sources(&merge.then(by.1), by)).collect_vec();
        let mut pack_step = |step: &super::Step| {
            let sources = labels.sources(&step.case.perm, (0, &symmetries[0])).into_iter().zip(0..);
            let moved = |place: u32| {
                let first = labels.places[place as usize].stickers.start;
                step.case.perm.image(first) != first
            };
            let demands = step.case.guard.demands().iter();
            PackedStep {
                guard: demands.map(|(at, allowed)| labels.showing(*at as usize, allowed)).collect(),
                changes: sources
                    .filter(|&(_, to)| moved(to))
                    .map(|(source, to)| (to, source))
                    .collect(),
            }
        };
        let steps = space.steps.iter().map(&mut pack_step).collect();

        let Fields { fields, weight_mask, width } = Fields::new(space, &labels);
        let sizes = labels.places.iter().map(|place| place.labels as u32);
        let cells =
            sizes.clone().scan(0, |sum, size| Some(std::mem::replace(sum, *sum + size))).collect();
        let cell_count = sizes.sum::<u32>() as usize;
        let all_cells = labels.places.iter().enumerate().filter(|_| inversion);
        let all_cells =
            all_cells.flat_map(|(at, place)| (0..place.labels).map(move |l| (at, l as Label)));
        let inverted = all_cells.map(|(at, label)| labels.inverted(at, label));
        let mut packing = Self {
            space,
            width,
            fields,
            weight_mask,
            steps,
            lanes: mirrorings.len() << usize::from(inversion),
            mirrorings,
            cells,
            inverted: inverted.map(|(place, label)| (place as u16, label)).collect(),
            prints: Vec::new(),
            labels,
        };
        if packing.lanes > 1 && cell_count * packing.lanes.next_multiple_of(LANES) <= PRINT_BYTES {
            packing.prints = packing.tabulate_prints(cell_count);
        }
        packing
    }

    fn tabulate_prints(&self, cells: usize) -> Vec<Vec<Prints>> {
        let mut prints = vec![vec![[0; LANES]; cells]; self.lanes.div_ceil(LANES)];
        for (lane, sources) in self.mirrorings.iter().enumerate() {
            for (to, &Source { from, table }) in sources.iter().enumerate() {
                for old in 0..self.labels.places[from as usize].labels {
                    let colour = self.labels.colour(to, self.labels.tables[table as usize + old]);
                    let share = mix((to as u64) << 16 | u64::from(colour)) as u8;
                    let cell = self.cells[from as usize] as usize + old;
                    prints[lane / LANES][cell][lane % LANES] = share;
                    if let Some(&(place, label)) = self.inverted.get(cell) {
                        let lane = lane + self.mirrorings.len();
                        let cell = self.cells[place as usize] as usize + label as usize;
                        prints[lane / LANES][cell][lane % LANES] = share;
                    }
                }
            }
        }
        prints
    }

    pub fn bench(&self) -> Bench {
        let (labels, prints) = (vec![0; self.fields.len()], vec![[0; LANES]; self.prints.len()]);
        Bench {
            parent: labels.clone(),
            child: labels.clone(),
            inverse: labels,
            parent_prints: prints.clone(),
            child_prints: prints,
            changes: vec![[0; 2]; self.fields.len()],
            ties: (0..self.lanes).collect(),
            image: vec![0; self.width],
            least: vec![0; self.width],
        }
    }

    pub fn uses_inversion(&self) -> bool {
        self.lanes > self.mirrorings.len()
    }

    /// The key of a state's class.
    pub fn key(&self, state: &Perm) -> Vec<u64> {
        let mut bench = self.bench();
        bench.child = self.labels.of_state(state);
        self.sum_prints(&bench.child, &mut bench.child_prints);
        self.find_ties(Simd::PORTABLE, &mut bench);
        self.pack_least(&mut bench);
        bench.least
    }

    /// A permutation that shows what a key's state shows.
    pub fn state(&self, key: &[u64]) -> Perm {
        let mut labels = vec![0; self.fields.len()];
        self.unpack(key, &mut labels);
        self.labels.state(&labels)
    }

    /// How many classes of the space a key stands for.
    #[inline]
    pub fn weight(&self, key: &[u64]) -> u64 {
        first_word(key) & self.weight_mask
    }

    /// Emits keys of the classes that `steps` lead to. Over a whole level it misses none.
    #[inline(always)]
    pub fn children(
        &self,
        simd: Simd,
        bench: &mut Bench,
        key: &[u64],
        steps: &[usize],
        mut emit: impl FnMut(&[u64]),
    ) {
        self.unpack(key, &mut bench.parent);
        for side in 0..1 + usize::from(self.uses_inversion()) {
            if side == 1 {
                self.invert(&bench.parent, &mut bench.inverse);
                std::mem::swap(&mut bench.parent, &mut bench.inverse);
            }
            self.sum_prints(&bench.parent, &mut bench.parent_prints);
            for step in steps.iter().map(|&step| &self.steps[step]) {
                if step.guard.iter().all(|(at, allowed)| allowed[bench.parent[*at] as usize]) {
                    self.take_step(step, bench);
                    if self.find_ties(simd, bench) && self.pack_least(bench) {
                        emit(&bench.least);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn unpack(&self, key: &[u64], labels: &mut [Label]) {
        let first = first_word(key);
        for ((label, &(word, shift)), place) in
            labels.iter_mut().zip(&self.fields).zip(&self.labels.places)
        {
            let word = if word == 0 { first } else { key[word as usize] };
            *label = ((word >> shift) & (place.labels.next_power_of_two() as u64 - 1)) as Label;
        }
    }

    #[inline(always)]
    fn invert(&self, labels: &[Label], inverse: &mut [Label]) {
        for (&label, &cells) in labels.iter().zip(&self.cells) {
            let (place, label) = self.inverted[cells as usize + label as usize];
            inverse[place as usize] = label;
        }
    }

    #[inline(always)]
    fn sum_prints(&self, labels: &[Label], sums: &mut [Prints]) {
        for (group, (sums, shares)) in sums.iter_mut().zip(&self.prints).enumerate() {
            // Spare lanes stay as high as can be.
            let mut sum = [0; LANES];
            sum[(self.lanes - group * LANES).min(LANES)..].fill(u8::MAX);
            for (&label, &cells) in labels.iter().zip(&self.cells) {
                let share = &shares[cells as usize + label as usize];
                (0..LANES).for_each(|lane| sum[lane] = sum[lane].wrapping_add(share[lane]));
            }
            *sums = sum;
        }
    }

    /// Makes the child, and its prints.
    #[inline(always)]
    fn take_step(&self, step: &PackedStep, bench: &mut Bench) {
        bench.child.copy_from_slice(&bench.parent);
        let changes = &mut bench.changes[..step.changes.len()];
        for (&(to, Source { from, table }), change) in step.changes.iter().zip(&mut *changes) {
            let old = bench.parent[from as usize];
            let new = self.labels.tables[table as usize + old as usize];
            bench.child[to as usize] = new;
            *change =
                [self.cells[from as usize] + old as u32, self.cells[to as usize] + new as u32];
        }
        let groups = bench.child_prints.iter_mut().zip(&bench.parent_prints).zip(&self.prints);
        for ((sums, parent), shares) in groups {
            let mut sum = *parent;
            for &[old, new] in &*changes {
                let (old, new) = (&shares[old as usize], &shares[new as usize]);
                (0..LANES).for_each(|i| sum[i] = sum[i].wrapping_sub(old[i]).wrapping_add(new[i]));
            }
            *sums = sum;
        }
    }

    /// Lists the child's lanes with the least print. Returns whether one of them is not inverted.
    #[inline(always)]
    fn find_ties(&self, simd: Simd, bench: &mut Bench) -> bool {
        if bench.child_prints.is_empty() {
            return true;
        }
        let lowest = |sums: &Prints| sums.iter().fold(u8::MAX, |low, &sum| low.min(sum));
        let least = bench.child_prints.iter().fold(u8::MAX, |low, sums| low.min(lowest(sums)));
        bench.ties.clear();
        for (group, sums) in bench.child_prints.iter().enumerate() {
            let thirds = sums.as_chunks::<32>().0.iter().rev();
            let mut mask =
                thirds.fold(0, |mask, third| mask << 32 | u128::from(simd.equal(third, least)));
            while mask != 0 {
                let lane = group * LANES + mask.trailing_zeros() as usize;
                if lane < self.lanes {
                    bench.ties.push(lane);
                }
                mask &= mask - 1;
            }
        }
        bench.ties[0] < self.mirrorings.len()
    }

    /// Makes the key from the tied lanes. Returns whether a lane that is not inverted gives it.
    #[inline(always)]
    fn pack_least(&self, bench: &mut Bench) -> bool {
        let (plain, merges) = (self.mirrorings.len(), self.space.merges.len());
        if bench.ties[bench.ties.len() - 1] >= plain {
            self.invert(&bench.child, &mut bench.inverse);
        }
        let pack = |lane: usize, key: &mut [u64]| match lane.checked_sub(plain) {
            None => self.pack(&self.mirrorings[lane], &bench.child, key),
            Some(lane) => self.pack(&self.mirrorings[lane], &bench.inverse, key),
        };
        let (mut winner, mut keepers, mut merged) = (bench.ties[0], 1, 1);
        pack(winner, &mut bench.least);
        for &lane in &bench.ties[1..] {
            pack(lane, &mut bench.image);
            if bench.image < bench.least {
                std::mem::swap(&mut bench.image, &mut bench.least);
                (winner, keepers, merged) = (lane, 1, 1);
            } else if bench.image == bench.least {
                keepers += 1;
                merged += usize::from(lane / merges == winner / merges);
            }
        }
        // The class's states, over those of them that merge with any one.
        let weight = (self.lanes * merged) as u32 / (keepers * merges) as u32;
        bench.least[0] =
            ((bench.least[0] | u64::from(weight)) ^ blend(&bench.least[1..])).wrapping_mul(SPREAD);
        winner < plain
    }

    #[inline(always)]
    fn pack(&self, sources: &[Source], labels: &[Label], key: &mut [u64]) {
        let image = sources.iter().map(|&Source { from, table }| {
            self.labels.tables[table as usize + labels[from as usize] as usize]
        });
        if self.space.subgroup.is_some() {
            self.write(
                self.labels.of_state(&self.labels.state(&image.collect_vec())).into_iter(),
                key,
            );
        } else {
            self.write(image, key);
        }
    }

    #[inline(always)]
    fn write(&self, labels: impl Iterator<Item = Label>, key: &mut [u64]) {
        let (mut at, mut bits) = (0, 0);
        for (label, &(word, shift)) in labels.zip(&self.fields) {
            if word != at {
                key[at as usize] = bits;
                (at, bits) = (word, 0);
            }
            bits |= u64::from(label) << shift;
        }
        key[at as usize] = bits;
    }
}

/// Where the parts of a key are.
struct Fields {
    fields: Vec<(u32, u32)>,
    weight_mask: u64,
    width: usize,
}

impl Fields {
    fn new(space: &Space, labels: &Labels) -> Self {
        let bits = |values: usize| values.next_power_of_two().ilog2();
        let weight_bits = bits(2 * space.symmetries.len() + 1);
        let (mut word, mut used, mut fields) = (0, weight_bits, Vec::new());
        for place in &labels.places {
            if used + bits(place.labels).max(1) > u64::BITS {
                (word, used) = (word + 1, 0);
            }
            fields.push((word, used));
            used += bits(place.labels);
        }
        Self { fields, weight_mask: (1 << weight_bits) - 1, width: word as usize + 1 }
    }
}

/// A key's first word, as it was before it was spread.
#[inline(always)]
fn first_word(key: &[u64]) -> u64 {
    key[0].wrapping_mul(UNSPREAD) ^ blend(&key[1..])
}

#[inline(always)]
fn blend(words: &[u64]) -> u64 {
    words.iter().fold(0, |blend, &word| mix(blend ^ word))
}
