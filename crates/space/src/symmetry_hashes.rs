//! Zobrist hashing of all a state's conjugates at once, to pick one without making any.
//!
//! A state's *hash* is a one-byte sum of a random number for each place and its label. A sum can be
//! had for all conjugates at once: each place and label, a *cell*, has a row of bytes with one
//! *lane* for each image, and the rows are added with vector instructions. A step changes only the
//! rows of the pieces that it moves. The image with the least hash is picked, so of the 96 images
//! of a 3x3x3 position, about one is ever made.

use std::cmp::Reverse;

use itertools::Itertools;
use puzzlec_group::mix;

use super::Space;
use super::labels::{Change, Label, Labels, Source};
use crate::simd::Simd;

/// Lanes that are summed together, in three vector registers.
pub(super) const LANES: usize = 96;

/// Past this size the table is left out, and all images tie.
const MOST_BYTES: usize = 32 << 20;

/// Hashes look at no more piece orbits than it takes to have this many bits of labels.
const ENOUGH_BITS: usize = 48;

/// The hashes of up to [`LANES`] images.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct Lanes([u8; LANES]);

pub(super) struct SymmetryHashes {
    lanes: usize,
    /// The places that are looked at, each with its first cell.
    places: Vec<(u32, u32)>,
    /// For each step, its changes to those places.
    steps: Vec<Vec<CellChange>>,
    /// For each group of lanes, each cell's row.
    rows: Vec<Vec<Lanes>>,
}

/// A [`Change`], with the first cells of the place that it leaves and of the one that it enters.
struct CellChange {
    source: Source,
    old: u32,
    new: u32,
}

impl SymmetryHashes {
    /// An upper bound on the size of the table.
    pub fn bytes(cells: usize, lanes: usize) -> usize {
        (cells * lanes.next_multiple_of(LANES)).min(MOST_BYTES)
    }

    /// Hashes with a lane for each of `conjugations`, and with `inversion` as many again.
    pub fn new(
        space: &Space,
        labels: &Labels,
        conjugations: &[Vec<Source>],
        inversion: bool,
        steps: &[&[Change]],
    ) -> Self {
        let lanes = conjugations.len() << usize::from(inversion);
        let mut first_cell = vec![None; labels.places.len()];
        let (mut places, mut cells) = (Vec::new(), 0);
        for place in telling_places(space, labels, steps).into_iter().filter(|_| lanes > 1) {
            let size = labels.places[place].labels;
            first_cell[place] = Some(cells as u32);
            places.push((place as u32, cells as u32));
            cells += size;
        }
        if cells * lanes.next_multiple_of(LANES) > MOST_BYTES {
            (places, cells) = (Vec::new(), 0);
            first_cell.fill(None);
        }
        let mut rows = vec![vec![Lanes([0; LANES]); cells]; lanes.div_ceil(LANES)];
        let mut put = |lane: usize, (place, label): (usize, Label), share| {
            let first = first_cell[place].expect("conjugations keep the places that are looked at");
            rows[lane / LANES][first as usize + label as usize].0[lane % LANES] = share;
        };
        for ((lane, sources), &(to, _)) in
            conjugations.iter().enumerate().cartesian_product(&places)
        {
            let Source { from, table } = sources[to as usize];
            for old in 0..labels.places[from as usize].labels {
                let colour = labels.colour(to as usize, labels.tables[table as usize + old]);
                let share = mix(u64::from(to) << 16 | u64::from(colour)) as u8;
                put(lane, (from as usize, old as Label), share);
                if inversion {
                    put(
                        lane + conjugations.len(),
                        labels.inverted(from as usize, old as Label),
                        share,
                    );
                }
            }
        }
        let on_cells = |&Change { to, source }: &Change| {
            let (old, new) = (first_cell[source.from as usize]?, first_cell[to as usize]?);
            Some(CellChange { source, old, new })
        };
        let steps = steps.iter().map(|step| step.iter().filter_map(on_cells).collect()).collect();
        Self { lanes, places, steps, rows }
    }

    /// Scratch for the hashes of one state.
    pub fn blank(&self) -> Vec<Lanes> {
        vec![Lanes([0; LANES]); self.rows.len()]
    }

    /// Sums a state's hashes.
    #[inline(always)]
    pub fn sum(&self, labels: &[Label], sums: &mut [Lanes]) {
        for (group, (sums, rows)) in sums.iter_mut().zip(&self.rows).enumerate() {
            // Spare lanes stay as high as can be.
            let used = (self.lanes - group * LANES).min(LANES) as u8;
            let mut sum = [0u8; LANES];
            for (lane, sum) in sum.iter_mut().enumerate() {
                *sum = if (lane as u8) < used { 0 } else { u8::MAX };
            }
            let rows = &rows[..];
            for &(place, first) in &self.places {
                let row = &rows[first as usize + labels[place as usize] as usize].0;
                for lane in 0..LANES {
                    sum[lane] = sum[lane].wrapping_add(row[lane]);
                }
            }
            *sums = Lanes(sum);
        }
    }

    /// Finds the least hash of a state, or of its child by a step, from the state's `sums`. For
    /// each group of lanes, `ties` gets a bit for each lane that has it.
    #[inline(always)]
    pub fn least(
        &self,
        simd: Simd,
        labels: &[Label],
        sums: &[Lanes],
        step: Option<(usize, &[Label])>,
        ties: &mut [u128],
    ) {
        let (changes, tables) =
            step.map_or((&[][..], &[][..]), |(at, tables)| (&self.steps[at], tables));
        let mut least = u8::MAX;
        for (group, (sums, rows)) in sums.iter().zip(&self.rows).enumerate() {
            let (mut sum, rows) = (sums.0, &rows[..]);
            for &CellChange { source: Source { from, table }, old, new } in changes {
                let label = labels[from as usize] as usize;
                let old = &rows[old as usize + label].0;
                let new = &rows[new as usize + tables[table as usize + label] as usize].0;
                for lane in 0..LANES {
                    sum[lane] = sum[lane].wrapping_sub(old[lane]).wrapping_add(new[lane]);
                }
            }
            let mut lowest = least;
            for hash in sum {
                lowest = lowest.min(hash);
            }
            if group > 0 && lowest < least {
                ties[..group].fill(0);
            }
            least = lowest;
            let [a, b, c]: [[u8; 32]; 3] = bytemuck::cast(sum);
            let low = u64::from(simd.equal(&a, least)) | u64::from(simd.equal(&b, least)) << 32;
            let used = (1 << (self.lanes - group * LANES).min(LANES)) - 1;
            ties[group] = (u128::from(low) | u128::from(simd.equal(&c, least)) << 64) & used;
        }
    }
}

/// Places that conjugations keep among themselves, and that every step changes. Fewer are quicker
/// to sum, and more leave fewer ties.
fn telling_places(space: &Space, labels: &Labels, steps: &[&[Change]]) -> Vec<usize> {
    let sizes = space
        .piece_orbits
        .iter()
        .flat_map(|orbit| orbit.iter().map(|piece| (orbit.len(), piece.len())));
    let alike = sizes.zip(&labels.places).map(|(size, place)| (size, place.labels)).zip(0..);
    let bits = |places: &[usize]| -> usize {
        places.iter().map(|&place| labels.places[place].labels.ilog2() as usize).sum()
    };
    let groups = alike.into_group_map().into_values().sorted_by_key(|g| (Reverse(bits(g)), g[0]));
    let (mut places, mut chosen) = (Vec::new(), vec![false; labels.places.len()]);
    for group in groups {
        let shows = |step: &&[Change]| step.iter().any(|change| chosen[change.to as usize]);
        if bits(&places) < ENOUGH_BITS || !steps.iter().all(shows) {
            group.iter().for_each(|&place| chosen[place] = true);
            places.extend(group);
        }
    }
    places
}
