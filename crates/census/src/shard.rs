//! One of several independent shares of a count.

use std::fmt;

/// Share `number` of `count`, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub number: usize,
    pub count: usize,
}

impl Shard {
    pub const WHOLE: Self = Self { number: 1, count: 1 };
    /// The most shares.
    pub const MOST: usize = 100_000;

    pub fn new(number: usize, count: usize) -> Option<Self> {
        ((1..=count).contains(&number) && count <= Self::MOST).then_some(Self { number, count })
    }

    /// The number of the share that gets a task. Tasks count from 0, and are dealt in turn.
    pub fn owner(self, task: usize) -> usize {
        task % self.count + 1
    }

    pub fn has(self, task: usize) -> bool {
        self.owner(task) == self.number
    }

    /// The number of this share's tasks, out of `all`.
    pub fn tasks(self, all: usize) -> usize {
        (all + self.count - self.number) / self.count
    }

    /// This share's `nth` task.
    pub fn task(self, nth: usize) -> usize {
        nth * self.count + self.number - 1
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", self.number, self.count)
    }
}
