//! Hiding the order in which the solver tries its turns, which would otherwise show in scrambles.
//!
//! The search sees the position through a random symmetry. It then takes any one of the shortest
//! solutions, and turns that commute are written in any order.

use puzzlec_group::{Perm, Random};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::request::Task;

/// The most solutions of one length that one is chosen among.
pub(crate) const CHOICES: usize = 64;

pub(crate) struct Variety {
    /// The task as the search sees it.
    pub task: Task,
    back: Perm,
    seed: u64,
}

impl Variety {
    /// `None` if the task has no seed. The `symmetries` keep the turns, and the first is the
    /// identity.
    pub fn new(task: &Task, symmetries: &[Perm]) -> Option<Self> {
        let random = &mut Random::seed_from_u64(task.seed?);
        let keeps = |by: &&Perm| task.alternatives.iter().all(|goal| goal.mapped(by, by) == *goal);
        let by = symmetries.choose(random).filter(keeps).unwrap_or(&symmetries[0]);
        let task = Task { position: task.position.conjugate(by), ..task.clone() };
        Some(Self { task, back: by.inverse(), seed: random.random() })
    }

    /// A random index below `count`.
    pub fn choose(&self, count: usize) -> usize {
        Random::seed_from_u64(!self.seed).random_range(0..count)
    }

    /// Moves that the search has found, as they are made on the task itself.
    pub fn restored(&self, moves: Vec<Perm>) -> Vec<Perm> {
        let (mut random, mut restored) = (Random::seed_from_u64(self.seed), Vec::<Perm>::new());
        for next in moves.iter().map(|made| made.conjugate(&self.back)) {
            let passed = restored.iter().rev().take_while(|it| it.commutes_with(&next)).count();
            restored.insert(restored.len() - random.random_range(0..=passed), next);
        }
        restored
    }
}
