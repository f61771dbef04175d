//! Testing whole positions against a goal as it was asked, with nothing that the search used.

use std::collections::hash_map::Entry::{Occupied, Vacant};
use std::sync::Arc;

use itertools::Itertools;
use puzzlec_base::Result;
use puzzlec_group::Perm;
use rustc_hash::FxHashMap;

use super::FramedPuzzle;
use crate::question::Condition;
use crate::{CosetGoalTest, Projection};

/// The most goal tests that are cached.
const KEPT: usize = 256;

pub struct GoalTest {
    rotations: Vec<Perm>,
    alternatives: Vec<Condition>,
    projection: Projection,
}

impl GoalTest {
    pub fn new(puzzle: &FramedPuzzle, alternatives: &[Condition]) -> Result<Self> {
        Ok(Self {
            rotations: puzzle.rotations.clone(),
            projection: Projection::new(puzzle.pieces(), &alternatives.iter().collect_vec())?,
            alternatives: alternatives.to_vec(),
        })
    }

    pub fn rotations(&self) -> &[Perm] {
        &self.rotations
    }

    /// The first free rotation after which the goal's `alternative` holds.
    pub fn rotation(&self, alternative: usize, position: &Perm) -> Option<&Perm> {
        let test = CosetGoalTest::exact(&self.projection);
        let holds = |by: &&Perm| test.holds(&self.alternatives[alternative], &position.then(by));
        self.rotations.iter().find(holds)
    }

    /// The first alternative that holds.
    pub fn met(&self, position: &Perm) -> Option<usize> {
        (0..self.alternatives.len()).find(|&at| self.rotation(at, position).is_some())
    }
}

/// The tests of the goals that tasks have had, each made once.
#[derive(Default)]
pub struct GoalTests(FxHashMap<Arc<[Condition]>, Arc<GoalTest>>);

impl GoalTests {
    pub fn get(&mut self, puzzle: &FramedPuzzle, goal: &Arc<[Condition]>) -> Result<Arc<GoalTest>> {
        Ok(match self.0.entry(goal.clone()) {
            Occupied(known) => known.get().clone(),
            Vacant(new) => new.insert(Arc::new(GoalTest::new(puzzle, goal)?)).clone(),
        })
    }

    /// Empties the cache if it is full, and says whether it has. Positions with unknown stickers
    /// can each bring a goal of their own.
    pub fn tidy(&mut self) -> bool {
        let is_full = self.0.len() > KEPT;
        if is_full {
            self.0.clear();
        }
        is_full
    }
}
