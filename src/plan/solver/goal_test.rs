//! Judging whole positions against a goal as it was asked, with nothing that the search used.

use itertools::Itertools;

use crate::error::Result;
use crate::group::Perm;
use crate::plan::setting::Setting;
use crate::puzzle::Condition;
use crate::space::{Judge, Lens};

pub(super) struct GoalTest {
    rotations: Vec<Perm>,
    alternatives: Vec<Condition>,
    lens: Lens,
}

impl GoalTest {
    pub fn new(setting: &Setting, alternatives: &[Condition]) -> Result<Self> {
        Ok(Self {
            rotations: setting.rotations.clone(),
            lens: Lens::new(setting.pieces(), &alternatives.iter().collect_vec())?,
            alternatives: alternatives.to_vec(),
        })
    }

    pub fn rotations(&self) -> &[Perm] {
        &self.rotations
    }

    /// The first free rotation after which an alternative holds.
    pub fn rotation(&self, alternative: usize, position: &Perm) -> Option<&Perm> {
        let judge = Judge::exact(&self.lens);
        let holds = |by: &&Perm| judge.holds(&self.alternatives[alternative], &position.then(by));
        self.rotations.iter().find(holds)
    }

    /// The first alternative that holds.
    pub fn met(&self, position: &Perm) -> Option<usize> {
        (0..self.alternatives.len()).find(|&at| self.rotation(at, position).is_some())
    }
}
