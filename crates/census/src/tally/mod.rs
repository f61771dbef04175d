//! Counting cases by the least of several distances, each looked up in a small table.
//!
//! The distance to any of several goals is the least of the distances to each, so the large space
//! is never searched, only walked. Its cases are the choices on the transversals of a subgroup
//! chain. The lowest levels, usually all the twists, are taken together as the *columns* of one
//! row. Each goal sees only a few different things along a row: a cross sees the 16 twists of its
//! own edges among the 2,048 of all twelve. Their distances are looked up once, and a byte shuffle
//! spreads them over 32 columns at a time. A goal is brought in on the level where its pieces are
//! all placed, not on every row below.

mod part;

pub use part::{Part, Rank};

use itertools::Itertools;
use puzzlec_base::Result;
use puzzlec_group::{Perm, Point};
use puzzlec_space::PatternKey;
use puzzlec_space::simd::Simd;
use rustc_hash::FxHashMap;

use self::part::{BLOCK, Memo};
use super::{Resources, Shard};

/// The most columns. Bytes then suffice to count them, lane by lane.
pub const TALLY_COLUMNS: usize = 255 * BLOCK;

/// Ranks a state's distance from the goal of the part with an index.
type Ranker<'a> = &'a (dyn Fn(usize, &Perm) -> Rank + Sync);

type Block = [Rank; BLOCK];

/// A set of cases. Each is a product: one of `columns`, then a choice from each of `transversals`,
/// last to first, and then one of `starts`.
pub struct Tally<'a> {
    /// Each start, with how many it stands for.
    pub starts: &'a [(Perm, u64)],
    pub transversals: &'a [Vec<Perm>],
    pub columns: &'a [Perm],
    /// Sets of pieces that symmetries take to each other, the first of them placed by the starts.
    /// A case is scored only if the first has the lowest class, and then stands for the others.
    pub conjugate_sets: &'a [ConjugateSet],
}

/// The most conjugate sets, and a number that each count of them divides.
pub const CONJUGATE_SETS: usize = 6;
const SHARES: u64 = 60;

pub struct ConjugateSet {
    /// A colouring that shows where its pieces are.
    pub colours: Vec<Point>,
    pub key: PatternKey,
    /// The class of each placement, by its key.
    pub classes: FxHashMap<u128, u32>,
}

impl ConjugateSet {
    #[inline(always)]
    fn class(&self, state: &Perm) -> u32 {
        self.classes[&self.key.of(|sticker| state.image(sticker))]
    }

    pub fn is_moved_by(&self, choices: &[Perm]) -> bool {
        choices.iter().any(|choice| choice.carry(&self.colours) != self.colours)
    }
}

pub struct Tallied {
    /// The cases of each rank, times [`Tally::WEIGHT`]. Only all the starts together are sure to
    /// give whole cases.
    pub counts: Vec<u128>,
    /// The first few cases of the highest rank below the top one, which means unsolvable. Each
    /// comes with the index of its start.
    pub hardest: Vec<(usize, Perm)>,
}

/// One thread's scratch, and its share of the result.
struct Scratch {
    memos: Vec<Memo>,
    /// For the start and then each level: the state so far, the choice made, and the least ranks.
    states: Vec<Perm>,
    choices: Vec<usize>,
    least: Vec<(Vec<Block>, Rank)>,
    /// The class of the first conjugate set, and for each level how many so far have that class.
    class: u32,
    ties: Vec<u64>,
    /// The cases of each rank, in [`SHARES`].
    counts: Vec<u128>,
    /// The highest rank of a solvable case so far, and such cases, each with the index of its
    /// start.
    highest: Rank,
    hardest: Vec<(usize, Perm)>,
}

impl Tally<'_> {
    pub const WEIGHT: u64 = SHARES;

    /// An estimate of the time on one core, in nanoseconds, besides looking distances up.
    pub fn nanoseconds(&self, parts: &[Part]) -> f64 {
        let blocks = self.columns.len().div_ceil(BLOCK) as f64;
        let spreading: f64 =
            parts.iter().map(|part| self.rows_to(part.level) * (20.0 + blocks / 2.0)).sum();
        let scoring = spreading + self.rows_to(self.transversals.len()) * (50.0 + 2.0 * blocks);
        scoring / self.conjugate_sets.len().max(1) as f64
    }

    /// How many choices there are on the starts and the first `levels`.
    pub fn rows_to(&self, levels: usize) -> f64 {
        self.transversals[..levels].iter().map(|choices| choices.len() as f64).product::<f64>()
            * self.starts.len() as f64
    }

    /// Counts the cases by their least rank among `parts`. The `top` rank is that of a state from
    /// which a goal cannot be reached.
    pub fn run(
        &self,
        parts: &[Part],
        rank: Ranker,
        top: Rank,
        hardest: usize,
        shard: Shard,
        resources: Resources,
    ) -> Result<Tallied> {
        debug_assert!(
            self.columns.len() <= TALLY_COLUMNS && self.conjugate_sets.len() <= CONJUGATE_SETS
        );
        let (levels, workers) = (self.transversals.len(), resources.workers(1 << 20));
        let room = resources.memory as usize / 2 / (workers + 1) / parts.len().max(1);
        // Spare columns have rank 0, which nothing lowers.
        let mut unscored = vec![[0; BLOCK]; self.columns.len().div_ceil(BLOCK)];
        unscored.as_flattened_mut()[..self.columns.len()].fill(top);
        let scratch = |_| Scratch {
            memos: parts.iter().map(|_| Memo::new(room)).collect(),
            states: vec![self.columns[0].clone(); levels + 1],
            choices: vec![0; levels + 1],
            least: vec![(unscored.clone(), top); levels + 2],
            counts: vec![0; top as usize + 1],
            class: 0,
            ties: vec![0; levels + 1],
            highest: 0,
            hardest: Vec::new(),
        };
        let mut scratches = (0..workers).map(scratch).collect_vec();
        let on_level =
            |level| parts.iter().enumerate().filter(|(_, part)| part.level == level).collect_vec();
        let mut conjugate_sets = vec![Vec::new(); levels + 1];
        for set in self.conjugate_sets {
            let moving = self.transversals.iter().rposition(|choices| set.is_moved_by(choices));
            conjugate_sets[moving.map_or(0, |level| level + 1)].push(set);
        }
        let job = Job {
            tally: self,
            parts: (0..=levels).map(on_level).collect(),
            conjugate_sets,
            rank,
            top,
            hardest,
        };
        let starts = shard.tasks(self.starts.len());
        resources.progress.stage("cases", starts as u64);
        resources.share(&mut scratches, starts, 1, |scratch, nth| {
            resources.simd.run(
                #[inline(always)]
                |simd| job.walk(simd, scratch, shard.task(nth.start)),
            );
        })?;
        let highest = scratches.iter().map(|scratch| scratch.highest).max();
        let cases = scratches
            .iter()
            .filter(|scratch| Some(scratch.highest) == highest)
            .flat_map(|it| &it.hardest);
        Ok(Tallied {
            counts: (0..=top as usize)
                .map(|rank| scratches.iter().map(|it| it.counts[rank]).sum())
                .collect(),
            hardest: cases.sorted_by_key(|(start, _)| *start).take(hardest).cloned().collect(),
        })
    }
}

struct Job<'a> {
    tally: &'a Tally<'a>,
    /// The parts to bring in after the start, and after each level.
    parts: Vec<Vec<(usize, &'a Part)>>,
    /// The conjugate sets that are placed by then.
    conjugate_sets: Vec<Vec<&'a ConjugateSet>>,
    rank: Ranker<'a>,
    top: Rank,
    hardest: usize,
}

impl Job<'_> {
    /// Goes through all rows of one start, like an odometer.
    #[inline(always)]
    fn walk(&self, simd: Simd, scratch: &mut Scratch, start: usize) {
        let transversals = self.tally.transversals;
        scratch.states[0].clone_from(&self.tally.starts[start].0);
        if let Some(first) = self.tally.conjugate_sets.first() {
            scratch.class = first.class(&scratch.states[0]);
        }
        let mut level = 0;
        loop {
            if let ([.., above], [state, ..]) = scratch.states.split_at_mut(level) {
                state.set_product(&transversals[level - 1][scratch.choices[level]], above);
            }
            if self.beats_conjugate_sets(scratch, level) {
                self.bring_in(simd, scratch, level);
                if level < transversals.len() {
                    level += 1;
                    scratch.choices[level] = 0;
                    continue;
                }
                self.count_row(simd, scratch, start);
            }
            while level > 0 && scratch.choices[level] + 1 == transversals[level - 1].len() {
                level -= 1;
            }
            if level == 0 {
                return;
            }
            scratch.choices[level] += 1;
        }
    }

    #[inline(always)]
    fn beats_conjugate_sets(&self, scratch: &mut Scratch, level: usize) -> bool {
        scratch.ties[level] = level.checked_sub(1).map_or(0, |above| scratch.ties[above]);
        for set in &self.conjugate_sets[level] {
            let class = set.class(&scratch.states[level]);
            if class < scratch.class {
                return false;
            }
            scratch.ties[level] += u64::from(class == scratch.class);
        }
        true
    }

    /// The index in `Scratch::least` of the ranks from all parts above `level`.
    #[inline(always)]
    fn above(&self, level: usize) -> usize {
        self.parts[..level].iter().rposition(|parts| !parts.is_empty()).map_or(0, |level| level + 1)
    }

    #[inline(always)]
    fn bring_in(&self, simd: Simd, scratch: &mut Scratch, level: usize) {
        let (earlier, later) = scratch.least.split_at_mut(level + 1);
        let ((above, lowest_above), (least, lowest)) = (&earlier[self.above(level)], &mut later[0]);
        *lowest = *lowest_above;
        for (done, &(index, part)) in self.parts[level].iter().enumerate() {
            let pages = part.pages(&mut scratch.memos[index], &scratch.states[level], |state| {
                (self.rank)(index, state)
            });
            for &rank in pages.as_flattened() {
                *lowest = (*lowest).min(rank);
            }
            part.spread(simd, pages, (done == 0).then_some(above), least);
        }
    }

    #[inline(always)]
    fn count_row(&self, simd: Simd, scratch: &mut Scratch, start: usize) {
        let (least, lowest) = &scratch.least[self.above(self.parts.len())];
        let (conjugate_sets, ties) =
            (self.tally.conjugate_sets.len() as u64, scratch.ties[self.tally.transversals.len()]);
        let weight = self.tally.starts[start].1
            * (SHARES * conjugate_sets).checked_div(ties).unwrap_or(SHARES);
        let (mut rank, mut left) = (*lowest, self.tally.columns.len() as u64);
        while left > 0 {
            let spare = if rank == 0 { least.len() * BLOCK - self.tally.columns.len() } else { 0 };
            let found = simd.count(least, rank) - spare as u64;
            scratch.counts[rank as usize] += u128::from(found * weight);
            if found > 0 && rank >= scratch.highest && rank < self.top {
                if rank > scratch.highest {
                    scratch.highest = rank;
                    scratch.hardest.clear();
                }
                let ranks = least.as_flattened().iter().zip(self.tally.columns);
                let columns = ranks
                    .filter(|&(&found, _)| found == rank)
                    .take(self.hardest - scratch.hardest.len());
                let row = &scratch.states[self.tally.transversals.len()];
                scratch.hardest.extend(columns.map(|(_, column)| (start, column.then(row))));
            }
            (rank, left) = (rank.saturating_add(1), left - found);
        }
    }
}
