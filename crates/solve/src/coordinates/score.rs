//! Making and scoring the children of a layer of states: the inner loop of both beams.
//!
//! All the steps from one state are taken together, a coordinate at a time, and each read of a table
//! is asked for some hundreds of reads before it is used.

use std::ops::Range;

use itertools::Itertools;
use puzzlec_group::mix;
use puzzlec_space::simd::Simd;
use rayon::prelude::*;

use super::CoordinateSearcher;
use super::ball::Ball;

/// Parents whose children are looked up together, and parents in one thread's share.
const BURST: usize = 8;
const SHARE: usize = 256;
/// The least score of a state that the ball does not have.
pub(super) const UNKNOWN: u16 = 32;
/// The score of a child that is not worth making.
pub(super) const BARRED: u16 = u16::MAX;

/// The states of a layer, end to end, and for each the steps that would merge with its last.
#[derive(Default)]
pub(super) struct Layer {
    values: Vec<u32>,
    barred: Vec<u128>,
}

impl Layer {
    pub fn len(&self) -> usize {
        self.barred.len()
    }

    pub fn push(&mut self, state: &[u32], barred: u128) {
        self.values.extend(state);
        self.barred.push(barred);
    }
}

/// The factor of a coordinate in a state's hash.
#[inline(always)]
fn factor(coordinate: usize) -> u64 {
    mix(coordinate as u64) | 1
}

pub(super) fn hash(state: &[u32]) -> u64 {
    let terms = state.iter().enumerate().map(|(at, &value)| factor(at).wrapping_mul(value.into()));
    mix(terms.fold(0, u64::wrapping_add))
}

/// The length of a state's way if the ball has one, and else its weight on a logarithmic scale. Only
/// a state at the stop has 0.
#[inline(always)]
fn score(ball: Option<&Ball>, hash: u64, weight: f32) -> u16 {
    let far = (weight.to_bits() >> 16).saturating_sub(0.5f32.to_bits() >> 16) as u16;
    match ball {
        Some(ball) => ball.distance(hash).map_or(UNKNOWN + far, u16::from),
        None => far,
    }
}

impl CoordinateSearcher {
    /// The greatest distance and the score of each state, by the tables that have none of `without`.
    pub fn rate(&self, states: &[u32], without: &[usize]) -> Vec<(u8, u16)> {
        let (states, ball) = (states.chunks(self.width()), self.ball.as_ref());
        let mut rates = vec![(0, 0.0); states.len()];
        for table in &self.tables {
            if table.strides.iter().any(|it| without.contains(&it.0)) {
                continue;
            }
            let cells = states.clone().map(|state| table.cell(state));
            let cells = cells.inspect(|&cell| table.prefetch(cell)).collect_vec();
            for ((distance, weight), cell) in rates.iter_mut().zip(cells) {
                let code = table.code(cell);
                *distance = table.distances[code].max(*distance);
                *weight += table.weights[code];
            }
        }
        let ball = ball.filter(|_| without.is_empty());
        let hashes = states.map(hash).inspect(|&it| ball.iter().for_each(|ball| ball.prefetch(it)));
        let rate = |(hash, (distance, weight))| (distance, score(ball, hash, weight));
        hashes.collect_vec().into_iter().zip(rates).map(rate).collect()
    }

    /// The score of every child of a layer.
    pub(super) fn scores(&self, layer: &Layer, ball: Option<&Ball>, simd: Simd) -> Vec<u16> {
        let mut scores = vec![0; layer.len() * self.steps.len()];
        scores.par_chunks_mut(SHARE * self.steps.len()).enumerate().for_each(|(share, scores)| {
            simd.run(
                #[inline(always)]
                |_| self.score_children(layer, share * SHARE, ball, scores),
            );
        });
        scores
    }

    /// The states and hashes of some children of a layer, by their indices. The `others` are
    /// numbered after all the children.
    pub(super) fn children(
        &self,
        layer: &Layer,
        indices: &[u32],
        others: &[&[u32]],
    ) -> (Vec<u32>, Vec<u64>) {
        let (count, steps) = (self.width(), self.steps.len());
        let make = |(state, &at): (&mut [u32], &u32)| {
            let (parent, step) = (at as usize / steps, at as usize % steps);
            if parent >= layer.len() {
                state.copy_from_slice(others[at as usize - layer.len() * steps]);
                return hash(state);
            }
            let values = &layer.values[parent * count..];
            for (coordinate, &value, out) in
                itertools::izip!(&self.coordinates, values, &mut *state)
            {
                coordinate.successors(value, step, std::slice::from_mut(out));
            }
            hash(state)
        };
        let mut states = vec![0; indices.len() * count];
        let hashes =
            states.par_chunks_mut(count).zip(indices).with_min_len(SHARE).map(make).collect();
        (states, hashes)
    }

    /// Writes what each step makes of each coordinate in turn, and the hashes of those states.
    #[inline(always)]
    pub(super) fn successors(&self, state: &[u32], rows: &mut [u32], hashes: &mut [u64]) {
        hashes.fill(0);
        for (at, (&value, row)) in state.iter().zip(rows.chunks_mut(hashes.len())).enumerate() {
            self.coordinates[at].successors(value, 0, row);
            for (hash, &value) in hashes.iter_mut().zip(&*row) {
                *hash = hash.wrapping_add(factor(at).wrapping_mul(value.into()));
            }
        }
        hashes.iter_mut().for_each(|hash| *hash = mix(*hash));
    }

    /// Scores the children of the parents from `first` on.
    #[inline(always)]
    fn score_children(&self, layer: &Layer, first: usize, ball: Option<&Ball>, scores: &mut [u16]) {
        let (count, steps) = (self.coordinates.len(), self.steps.len());
        let (mut rows, mut weights) = (vec![0; count * steps], vec![0.0; BURST * steps]);
        let mut cells = vec![0; self.tables.len() * BURST * steps];
        let mut hashes = vec![0; BURST * steps];
        for (burst, scores) in scores.chunks_mut(BURST * steps).enumerate() {
            let first = first + burst * BURST;
            let parents = first..first + scores.len() / steps;
            cells.fill(0);
            for (at, parent) in parents.clone().enumerate() {
                let hashes = &mut hashes[at * steps..][..steps];
                self.successors(&layer.values[parent * count..][..count], &mut rows, hashes);
                if let Some(ball) = ball {
                    hashes.iter().for_each(|&hash| ball.prefetch(hash));
                }
                for (table, cells) in self.tables.iter().zip(cells.chunks_mut(BURST * steps)) {
                    let cells = &mut cells[at * steps..][..steps];
                    for &(coordinate, stride) in &table.strides {
                        let row = &rows[coordinate * steps..][..steps];
                        cells.iter_mut().zip(row).for_each(|(cell, it)| *cell += it * stride);
                    }
                    cells.iter().for_each(|&cell| table.prefetch(cell));
                }
            }
            weights.fill(0.0);
            for (table, cells) in self.tables.iter().zip(cells.chunks(BURST * steps)) {
                for (weight, &cell) in weights.iter_mut().zip(cells) {
                    *weight += table.weights[table.code(cell)];
                }
            }
            for (at, own) in scores.iter_mut().enumerate() {
                *own = score(ball, hashes[at], weights[at]);
            }
            for (scores, &(mut barred)) in scores.chunks_mut(steps).zip(&layer.barred[parents]) {
                while barred != 0 {
                    scores[barred.trailing_zeros() as usize] = BARRED;
                    barred &= barred - 1;
                }
            }
        }
    }
}

/// The indices of the scores that are `wanted`, the least first: a counting sort.
pub(super) fn by_score(scores: &[u16], wanted: Range<u16>) -> Vec<u32> {
    let top = scores.iter().map(|score| score.wrapping_add(1)).max().unwrap_or(0).min(wanted.end);
    let mut ends = vec![0u32; usize::from(top) + 2];
    scores.iter().for_each(|&score| ends[usize::from(score.min(top)) + 1] += 1);
    ends.iter_mut().take(usize::from(wanted.start) + 1).for_each(|end| *end = 0);
    (1..ends.len()).for_each(|at| ends[at] += ends[at - 1]);
    let mut order = vec![0; ends[usize::from(top)] as usize];
    for (at, &score) in scores.iter().enumerate().filter(|it| (wanted.start..top).contains(it.1)) {
        order[ends[usize::from(score)] as usize] = at as u32;
        ends[usize::from(score)] += 1;
    }
    order
}
