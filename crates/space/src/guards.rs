//! The guards of all steps, asked of a state's labels at once.
//!
//! For each place that any guard looks at, and each label there, a row of bits says which steps
//! that allows. A state allows the steps that all its rows do.

use indexmap::IndexMap;

use super::Space;
use super::labels::{Label, Labels};

pub(super) struct Guards {
    /// Each place that a guard reads, with its rows end to end.
    places: Vec<(usize, Vec<u64>)>,
}

/// Scratch for the steps that one state allows: as a row of bits, and as a list.
pub(super) struct Legal {
    row: Vec<u64>,
    steps: Vec<usize>,
}

impl Legal {
    pub fn new(steps: usize) -> Self {
        Self { row: vec![0; steps.div_ceil(64)], steps: vec![0; steps] }
    }
}

impl Guards {
    /// An upper bound on the bytes, for `cells` pairs of a place and a label.
    pub fn bytes(space: &Space, cells: usize) -> usize {
        if space.is_guarded() { 8 * cells * space.steps.len().div_ceil(64) } else { 0 }
    }

    /// `None` if no step has a guard.
    pub fn new(space: &Space, labels: &Labels) -> Option<Self> {
        let (words, mut places) = (space.steps.len().div_ceil(64), IndexMap::new());
        for (at, step) in space.steps.iter().enumerate() {
            for (sticker, allowed) in step.case.guard.demands() {
                let (place, allowed) = labels.showing(*sticker as usize, allowed);
                let rows = places.entry(place).or_insert_with(|| vec![!0; words * allowed.len()]);
                for (row, allowed) in rows.chunks_mut(words).zip(allowed) {
                    row[at / 64] &= !(u64::from(!allowed) << (at % 64));
                }
            }
        }
        (!places.is_empty()).then(|| Self { places: places.into_iter().collect() })
    }

    /// The subset of `steps` that the state with these `labels` allows.
    #[inline(always)]
    pub fn allowed<'a>(
        &self,
        labels: &[Label],
        steps: &[usize],
        legal: &'a mut Legal,
    ) -> &'a [usize] {
        let words = legal.row.len();
        for (at, word) in legal.row.iter_mut().enumerate() {
            let bits =
                self.places.iter().map(|(place, rows)| rows[labels[*place] as usize * words + at]);
            *word = bits.fold(!0, |all, bits| all & bits);
        }
        // Without a branch, since the outcome is all but random.
        let mut count = 0;
        for &step in steps {
            legal.steps[count] = step;
            count += (legal.row[step / 64] >> (step % 64) & 1) as usize;
        }
        &legal.steps[..count]
    }
}
