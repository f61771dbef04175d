//! Counting cases by the least of several distances, each looked up in a small table.
//!
//! The distance to any of several goals is the least of the distances to each, so the large space
//! is never searched, only walked. Its cases are the choices on a tower's floors. The lowest floors,
//! usually all the twists, are taken together as the *columns* of one row. Each goal sees only a few
//! different things along a row: a cross sees the 16 twists of its own edges among the 2,048 of all
//! twelve. Their distances are looked up once, and a byte shuffle spreads them over 32 columns at a
//! time. A goal is brought in on the floor where its pieces are all placed, not on every row below.

mod part;

pub(crate) use part::{Part, Rank};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use self::part::{BLOCK, Memo};
use super::{Resources, Shard};
use crate::error::Result;
use crate::group::{Perm, Point};
use crate::simd::Simd;
use crate::space::PatternKey;

/// The most columns. Bytes then suffice to count them, lane by lane.
pub(crate) const TALLY_COLUMNS: usize = 255 * BLOCK;

/// Ranks a state's distance from the goal of the part with an index.
type Ranker<'a> = &'a (dyn Fn(usize, &Perm) -> Rank + Sync);

type Block = [Rank; BLOCK];

/// Cases: each column, after each choice on some floors, after each of some starts.
pub(crate) struct Tally<'a> {
    /// Each start, with how many it stands for.
    pub starts: &'a [(Perm, u64)],
    pub floors: &'a [Vec<Perm>],
    pub columns: &'a [Perm],
    /// Sets of pieces that symmetries take to each other, the first of them placed by the starts.
    /// A case is scored only if the first has the lowest class, and then stands for the others.
    pub rivals: &'a [Rival],
}

/// The most rivals, and a number that each count of them divides.
pub(crate) const RIVALS: usize = 6;
const SHARES: u64 = 60;

pub(crate) struct Rival {
    /// A colouring that shows where its pieces are.
    pub colours: Vec<Point>,
    pub key: PatternKey,
    /// The class of each placement, by its key.
    pub classes: FxHashMap<u128, u32>,
}

impl Rival {
    #[inline(always)]
    fn class(&self, state: &Perm) -> u32 {
        self.classes[&self.key.of(|sticker| state.image(sticker))]
    }

    pub fn is_moved_by(&self, choices: &[Perm]) -> bool {
        choices.iter().any(|choice| choice.carry(&self.colours) != self.colours)
    }
}

pub(crate) struct Tallied {
    /// The cases of each rank, times [`Tally::WEIGHT`]. Only all the starts together are sure to
    /// give whole cases.
    pub counts: Vec<u128>,
    /// The first few cases of the highest rank below the top one, which means unsolvable. Each
    /// comes with the index of its start.
    pub hardest: Vec<(usize, Perm)>,
}

/// One thread's room, and its share of the result.
struct Bench {
    memos: Vec<Memo>,
    /// For the start and then each floor: the state so far, the choice made, and the least ranks.
    states: Vec<Perm>,
    choices: Vec<usize>,
    least: Vec<(Vec<Block>, Rank)>,
    /// The class of the first rival, and for each floor how many so far have that class.
    class: u32,
    ties: Vec<u64>,
    /// The cases of each rank, in [`SHARES`].
    counts: Vec<u128>,
    /// The highest rank of a solvable case so far, and such cases, each with the index of its start.
    highest: Rank,
    hardest: Vec<(usize, Perm)>,
}

impl Tally<'_> {
    pub const WEIGHT: u64 = SHARES;

    /// An estimate of the time on one core, in nanoseconds, besides looking distances up.
    pub fn nanoseconds(&self, parts: &[Part]) -> f64 {
        let blocks = self.columns.len().div_ceil(BLOCK) as f64;
        let spreading: f64 =
            parts.iter().map(|part| self.rows_to(part.floor) * (20.0 + blocks / 2.0)).sum();
        let scoring = spreading + self.rows_to(self.floors.len()) * (50.0 + 2.0 * blocks);
        scoring / self.rivals.len().max(1) as f64
    }

    /// How many choices there are on the starts and the first `floors`.
    pub fn rows_to(&self, floors: usize) -> f64 {
        self.floors[..floors].iter().map(|floor| floor.len() as f64).product::<f64>()
            * self.starts.len() as f64
    }

    /// The `top` rank is that of a state from which a goal cannot be reached.
    pub fn run(
        &self,
        parts: &[Part],
        (rank, top): (Ranker, Rank),
        (hardest, shard): (usize, Shard),
        resources: Resources,
    ) -> Result<Tallied> {
        let (floors, workers) = (self.floors.len(), resources.workers(1 << 20));
        let room = resources.memory as usize / 2 / (workers + 1) / parts.len().max(1);
        // Spare columns have rank 0, which nothing lowers.
        let mut unscored = vec![[0; BLOCK]; self.columns.len().div_ceil(BLOCK)];
        unscored.as_flattened_mut()[..self.columns.len()].fill(top);
        let bench = |_| Bench {
            memos: parts.iter().map(|_| Memo::new(room)).collect(),
            states: vec![self.columns[0].clone(); floors + 1],
            choices: vec![0; floors + 1],
            least: vec![(unscored.clone(), top); floors + 2],
            counts: vec![0; top as usize + 1],
            class: 0,
            ties: vec![0; floors + 1],
            highest: 0,
            hardest: Vec::new(),
        };
        let mut benches = (0..workers).map(bench).collect_vec();
        let on_floor =
            |floor| parts.iter().enumerate().filter(|(_, part)| part.floor == floor).collect_vec();
        let mut rivals = vec![Vec::new(); floors + 1];
        for rival in self.rivals {
            let moving = self.floors.iter().rposition(|floor| rival.is_moved_by(floor));
            rivals[moving.map_or(0, |floor| floor + 1)].push(rival);
        }
        let job = Job {
            tally: self,
            parts: (0..=floors).map(on_floor).collect(),
            rivals,
            rank,
            top,
            hardest,
        };
        let starts = shard.tasks(self.starts.len());
        resources.progress.stage("cases", starts as u64);
        resources.share(&mut benches, (starts, 1), |bench, nth| {
            resources.simd.run(
                #[inline(always)]
                |simd| job.walk(simd, bench, shard.task(nth.start)),
            );
        })?;
        let highest = benches.iter().map(|bench| bench.highest).max();
        let cases =
            benches.iter().filter(|bench| Some(bench.highest) == highest).flat_map(|b| &b.hardest);
        Ok(Tallied {
            counts: (0..=top as usize)
                .map(|rank| benches.iter().map(|b| b.counts[rank]).sum())
                .collect(),
            hardest: cases.sorted_by_key(|(start, _)| *start).take(hardest).cloned().collect(),
        })
    }
}

struct Job<'a> {
    tally: &'a Tally<'a>,
    /// The parts to bring in after the start, and after each floor.
    parts: Vec<Vec<(usize, &'a Part)>>,
    /// The rivals that are placed by then.
    rivals: Vec<Vec<&'a Rival>>,
    rank: Ranker<'a>,
    top: Rank,
    hardest: usize,
}

impl Job<'_> {
    /// Goes through all rows of one start, like an odometer.
    #[inline(always)]
    fn walk(&self, simd: Simd, bench: &mut Bench, start: usize) {
        let floors = self.tally.floors;
        bench.states[0].clone_from(&self.tally.starts[start].0);
        if let Some(first) = self.tally.rivals.first() {
            bench.class = first.class(&bench.states[0]);
        }
        let mut floor = 0;
        loop {
            if let ([.., above], [state, ..]) = bench.states.split_at_mut(floor) {
                state.set_product(&floors[floor - 1][bench.choices[floor]], above);
            }
            if self.beats_rivals(bench, floor) {
                self.bring_in(simd, bench, floor);
                if floor < floors.len() {
                    floor += 1;
                    bench.choices[floor] = 0;
                    continue;
                }
                self.count_row(simd, bench, start);
            }
            while floor > 0 && bench.choices[floor] + 1 == floors[floor - 1].len() {
                floor -= 1;
            }
            if floor == 0 {
                return;
            }
            bench.choices[floor] += 1;
        }
    }

    #[inline(always)]
    fn beats_rivals(&self, bench: &mut Bench, floor: usize) -> bool {
        bench.ties[floor] = floor.checked_sub(1).map_or(0, |above| bench.ties[above]);
        for rival in &self.rivals[floor] {
            let class = rival.class(&bench.states[floor]);
            if class < bench.class {
                return false;
            }
            bench.ties[floor] += u64::from(class == bench.class);
        }
        true
    }

    /// The index in `Bench::least` of the ranks from all parts above `floor`.
    #[inline(always)]
    fn above(&self, floor: usize) -> usize {
        self.parts[..floor].iter().rposition(|parts| !parts.is_empty()).map_or(0, |floor| floor + 1)
    }

    #[inline(always)]
    fn bring_in(&self, simd: Simd, bench: &mut Bench, floor: usize) {
        let (earlier, later) = bench.least.split_at_mut(floor + 1);
        let ((above, lowest_above), (least, lowest)) = (&earlier[self.above(floor)], &mut later[0]);
        *lowest = *lowest_above;
        for (done, &(index, part)) in self.parts[floor].iter().enumerate() {
            let pages = part.pages(&mut bench.memos[index], &bench.states[floor], |state| {
                (self.rank)(index, state)
            });
            for &rank in pages.as_flattened() {
                *lowest = (*lowest).min(rank);
            }
            part.spread(simd, pages, (done == 0).then_some(above), least);
        }
    }

    #[inline(always)]
    fn count_row(&self, simd: Simd, bench: &mut Bench, start: usize) {
        let (least, lowest) = &bench.least[self.above(self.parts.len())];
        let (rivals, ties) = (self.tally.rivals.len() as u64, bench.ties[self.tally.floors.len()]);
        let weight =
            self.tally.starts[start].1 * (SHARES * rivals).checked_div(ties).unwrap_or(SHARES);
        let (mut rank, mut left) = (*lowest, self.tally.columns.len() as u64);
        while left > 0 {
            let spare = if rank == 0 { least.len() * BLOCK - self.tally.columns.len() } else { 0 };
            let found = simd.count(least, rank) - spare as u64;
            bench.counts[rank as usize] += u128::from(found * weight);
            if found > 0 && rank >= bench.highest && rank < self.top {
                if rank > bench.highest {
                    bench.highest = rank;
                    bench.hardest.clear();
                }
                let ranks = least.as_flattened().iter().zip(self.tally.columns);
                let columns = ranks
                    .filter(|&(&found, _)| found == rank)
                    .take(self.hardest - bench.hardest.len());
                let row = &bench.states[self.tally.floors.len()];
                bench.hardest.extend(columns.map(|(_, column)| (start, column.then(row))));
            }
            (rank, left) = (rank.saturating_add(1), left - found);
        }
    }
}
