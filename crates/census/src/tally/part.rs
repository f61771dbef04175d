//! One goal's part in a tally: what it sees along a row, and remembering its distances.

use std::sync::Mutex;

use indexmap::IndexMap;
use itertools::Itertools;
use puzzlec_base::Result;
use puzzlec_group::{Chain, Perm};
use puzzlec_space::estimates::tally::{LOOK_UP, RECALL};
use puzzlec_space::simd::Simd;
use puzzlec_space::{PatternKey, Pieces, Projection, numbered};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Tally;

/// Columns in a vector register.
pub(super) const BLOCK: usize = 32;
/// Ranks that one byte shuffle picks from.
const PAGE: usize = 16;
/// The most states of a goal whose ranks are remembered one by one.
const STATES: f64 = 1e6;

/// A distance's place among all the distances that there are.
pub type Rank = u8;

type Page = [Rank; PAGE];

pub struct Part {
    /// The number of levels that it takes to place all that the goal sees.
    pub(super) level: usize,
    /// One column for each different thing that the goal sees along a row.
    sights: Vec<Perm>,
    /// The sights on each page. Any 16 columns in a row have theirs on one page.
    pages: Vec<Vec<usize>>,
    /// For each block of columns: the pages of its halves, and each column's place on its page.
    blocks: Vec<([usize; 2], [u8; BLOCK])>,
    /// Rows with one key have the same pages, and states with one key the same rank.
    row_key: Option<PatternKey>,
    state_key: Option<PatternKey>,
    /// Pages that any thread has looked up.
    shared: Mutex<FxHashMap<u128, Box<[Page]>>>,
    /// An estimate of the time for its look-ups, on one core.
    pub nanoseconds: f64,
}

/// One thread's cache of a part's ranks.
pub(super) struct Memo {
    bytes: usize,
    rows: FxHashMap<u128, usize>,
    pages: Vec<Page>,
    states: FxHashMap<u128, Rank>,
}

impl Memo {
    pub fn new(bytes: usize) -> Self {
        Self {
            bytes: bytes.min(1 << 28),
            rows: FxHashMap::default(),
            pages: vec![],
            states: FxHashMap::default(),
        }
    }
}

impl Part {
    /// The part of a goal with this `projection`, in a tally of cases from `group`.
    pub fn new(
        tally: &Tally,
        projection: &Projection,
        pieces: Pieces,
        group: &Chain,
    ) -> Result<Self> {
        let mut sights = IndexMap::<_, _, FxBuildHasher>::default();
        let mut sight =
            |column: &Perm| sights.insert_full(projection.name(column), column.clone()).0;
        let seen = tally.columns.iter().map(&mut sight).collect_vec();
        let mut pages: Vec<Vec<usize>> = Vec::new();
        let mut half = |seen: &[usize]| {
            let merged =
                |page: &Vec<usize>| page.iter().chain(seen).copied().unique().collect_vec();
            let at =
                pages.iter().rposition(|page| merged(page).len() <= PAGE).unwrap_or_else(|| {
                    pages.push(Vec::new());
                    pages.len() - 1
                });
            pages[at] = merged(&pages[at]);
            let place =
                |sight| pages[at].iter().position(|&on| on == sight).unwrap_or_default() as u8;
            (at, seen.iter().copied().map(place).pad_using(PAGE, |_| 0).collect_vec())
        };
        let halves = seen.chunks(PAGE).map(&mut half).collect_vec();
        let block = |halves: &[(usize, Vec<u8>)]| {
            let halves = [&halves[0], &halves[halves.len() - 1]];
            (halves.map(|half| half.0), std::array::from_fn(|at| halves[at / PAGE].1[at % PAGE]))
        };

        // Stickers that look the same from every column need not be told apart by a row.
        let from_all = (0..projection.colours.len())
            .map(|at| sights.keys().map(|name| name[at]).collect_vec());
        let row_colours = numbered(from_all);
        let plain = projection.subgroups.is_empty();
        let changes = |choices: &Vec<Perm>| {
            !plain || choices.iter().any(|c| c.carry(&row_colours) != row_colours)
        };
        let level = tally.transversals.iter().rposition(changes).map_or(0, |level| level + 1);
        let patterns = |colours: &[u16]| -> Result<f64> {
            let ignored = Projection { colours: colours.to_vec(), subgroups: vec![] }
                .ignored(pieces, group)?;
            Ok(group.index(&ignored))
        };
        let (states, width) = (patterns(&projection.colours)?, sights.len() as f64);
        let rows = patterns(&row_colours)? / width;
        let key = |colours: &[u16], worth: bool| {
            PatternKey::new(pieces, group, colours).filter(|_| plain && worth)
        };
        let row_key = key(&row_colours, rows < tally.rows_to(level));
        let asked = width * if row_key.is_some() { rows } else { tally.rows_to(level) };
        let state_key = key(&projection.colours, states <= STATES && 2.0 * states < asked);
        Ok(Self {
            level,
            nanoseconds: if state_key.is_some() {
                asked * RECALL + states * LOOK_UP
            } else {
                asked * LOOK_UP
            },
            sights: sights.into_values().collect(),
            blocks: halves.chunks(2).map(block).collect(),
            shared: Mutex::default(),
            pages,
            row_key,
            state_key,
        })
    }

    /// The ranks of all that the goal sees along a row.
    #[inline(always)]
    pub(super) fn pages<'m>(
        &self,
        memo: &'m mut Memo,
        row: &Perm,
        rank: impl Fn(&Perm) -> Rank,
    ) -> &'m [Page] {
        let key = self.row_key.as_ref().map(|key| key.of(|sticker| row.image(sticker)));
        let known = key.and_then(|key| memo.rows.get(&key).copied());
        let start = known.unwrap_or_else(|| self.learn(memo, key, row, &rank));
        &memo.pages[start..][..self.pages.len()]
    }

    /// Adds a row's pages to the memo, and returns where they start.
    #[inline(never)]
    fn learn(
        &self,
        memo: &mut Memo,
        key: Option<u128>,
        row: &Perm,
        rank: &dyn Fn(&Perm) -> Rank,
    ) -> usize {
        let most = memo.bytes / 4 / (PAGE * self.pages.len() + 64);
        if key.is_none() || memo.rows.len() > most {
            memo.rows.clear();
            memo.pages.clear();
        }
        if memo.states.len() > memo.bytes / 128 {
            memo.states.clear();
        }
        let shared = || self.shared.lock().expect("no thread panics while it holds the pages");
        let start = memo.pages.len();
        memo.rows.extend(key.map(|key| (key, start)));
        if let Some(pages) = key.and_then(|key| shared().get(&key).cloned()) {
            memo.pages.extend(pages);
            return start;
        }
        let look_up = |sight: &Perm| match &self.state_key {
            None => rank(&sight.then(row)),
            Some(key) => {
                let key = key.of(|sticker| row.image(sight.image(sticker)));
                *memo.states.entry(key).or_insert_with(|| rank(&sight.then(row)))
            }
        };
        let ranks = self.sights.iter().map(look_up).collect_vec();
        let page =
            |sights: &Vec<usize>| std::array::from_fn(|at| ranks[sights[at.min(sights.len() - 1)]]);
        memo.pages.extend(self.pages.iter().map(page));
        if let Some((key, mut shared)) =
            key.map(|key| (key, shared())).filter(|(_, shared)| shared.len() < most)
        {
            shared.insert(key, memo.pages[start..].into());
        }
        start
    }

    /// Lowers each column's rank to this goal's. It starts `from` other ranks, or from its own.
    #[inline(always)]
    pub(super) fn spread(
        &self,
        simd: Simd,
        pages: &[Page],
        from: Option<&Vec<[Rank; BLOCK]>>,
        least: &mut [[Rank; BLOCK]],
    ) {
        match (from, pages) {
            (Some(from), &[page]) => {
                let pages = [page; 2];
                for ((least, from), (_, places)) in least.iter_mut().zip(from).zip(&self.blocks) {
                    *least = lower(from, simd.shuffle(pages, places));
                }
            }
            (None, &[page]) => {
                let pages = [page; 2];
                for (least, (_, places)) in least.iter_mut().zip(&self.blocks) {
                    *least = lower(least, simd.shuffle(pages, places));
                }
            }
            _ => {
                for (at, (least, (halves, places))) in
                    least.iter_mut().zip(&self.blocks).enumerate()
                {
                    let ranks = simd.shuffle([pages[halves[0]], pages[halves[1]]], places);
                    *least = lower(from.map_or(least, |from| &from[at]), ranks);
                }
            }
        }
    }
}

#[inline(always)]
fn lower(old: &[Rank; BLOCK], mut ranks: [Rank; BLOCK]) -> [Rank; BLOCK] {
    for lane in 0..BLOCK {
        ranks[lane] = ranks[lane].min(old[lane]);
    }
    ranks
}
