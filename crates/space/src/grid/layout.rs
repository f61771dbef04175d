//! Choosing a grid: which projection is its sym-coordinate, and so what is left to the raw one.
//!
//! Long rows spread the cost of finding a row's neighbours over many states, but need longer move
//! tables for the columns, and may need more of them. Rows that more symmetries keep leave fewer
//! states to visit. One search hides more and more of one piece orbit after another. Where pieces
//! depend on each other, hiding a few gains nothing, so another shows more and more kinds of piece
//! until the rest is small. Each view is sized exactly from its group, and what cannot be derived
//! is sampled. Nothing in this depends on the machine.

use itertools::Itertools;
use num_traits::ToPrimitive;
use puzzlec_group::{Chain, Perm, Point, random};
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use super::Size;
use super::columns::COLUMNS;
use super::rows::SymCoordinate;
use super::sym_move::Code;
use super::views::{Kinds, View};
use crate::Space;
use crate::estimates::grid;

/// Views that are carried from one piece orbit to the next.
const BEAM: usize = 3;
/// Sets of more kinds than this are hidden only as whole piece orbits.
const MOST_HIDDEN: usize = 17;
/// Steps from random states, from which the unknowns of a view are estimated.
const SAMPLES: usize = 128;
/// The most views that are sampled again, at length, and the most steps then.
const FINALISTS: usize = 6;
const MOST_SAMPLES: usize = 1 << 16;
/// The most conjugates that are compared for those steps.
const MOST_IMAGES: usize = 1 << 24;
/// Rows shorter than this are not sought by showing more.
const SHORTEST: usize = 100;
/// An estimated time, in nanoseconds, that is not worth more planning.
const QUICK: f64 = 2e6;
/// A plain view needs no search if it takes under `SMALL` nanoseconds, and at most `NEAR` times the
/// time of its steps alone.
const SMALL: f64 = 1e8;
const NEAR: f64 = 4.0;

/// A way to number a space, with its estimated size.
#[derive(Clone, Debug)]
pub struct Layout {
    view: View,
    pub(super) colours: Vec<Point>,
    /// The row group: the stabiliser of those colours.
    pub(super) group: Chain,
    pub columns: usize,
    /// The number of rows up to symmetry.
    pub rows: f64,
    pub sym_moves: f64,
    /// How many symmetries send rows to rows.
    pub symmetries: usize,
    /// The bytes of the move tables, and the same without their sym-moves.
    pub table_bytes: f64,
    pub linkless_bytes: f64,
    /// The census's time on one core.
    pub nanoseconds: f64,
}

impl Layout {
    /// Layouts of a space under some of its symmetries, from the quickest to the smallest. A small
    /// space may get just one, which is sure to fit in `memory`.
    pub fn candidates(space: &Space, symmetries: &[Perm], memory: f64) -> Vec<Layout> {
        match Self::plain(space, symmetries).filter(|it| 2.0 * it.rough_bytes() <= memory) {
            Some(layout) => vec![layout],
            None => Self::ever_smaller(space, symmetries, Self::rough_bytes),
        }
    }

    /// A layout that hides one whole piece orbit, if a search would cost more than it could gain.
    fn plain(space: &Space, symmetries: &[Perm]) -> Option<Layout> {
        let steps = space.classes.to_f64()? / symmetries.len() as f64 * space.mean_steps();
        let enough = Some(QUICK + NEAR * steps * grid::STEP).filter(|&it| it < SMALL)?;
        let kinds = Kinds::new(space);
        let weigh =
            |view| Self::weigh(space, symmetries, kinds.colours(&view), view, Some(SAMPLES));
        kinds.plain_views().into_iter().filter_map(weigh).find(|it| it.nanoseconds < enough)
    }

    /// As [`candidates`](Self::candidates), where only the move tables have to be in memory.
    pub fn by_tables(space: &Space, symmetries: &[Perm]) -> Vec<Layout> {
        Self::ever_smaller(space, symmetries, |layout| layout.table_bytes)
    }

    /// The layout whose rows show `colours`, if there is one.
    pub fn showing(space: &Space, symmetries: &[Perm], colours: &[Point]) -> Option<Layout> {
        (colours.len() == space.degree()).then_some(())?;
        Self::weigh(space, symmetries, colours.to_vec(), View::new(), None)
    }

    pub fn colours(&self) -> &[Point] {
        &self.colours
    }

    fn ever_smaller(space: &Space, symmetries: &[Perm], size: fn(&Layout) -> f64) -> Vec<Layout> {
        let mut front: Vec<Layout> = Vec::new();
        for layout in Self::search(space, symmetries, QUICK) {
            if front.last().is_none_or(|last| size(&layout) < 0.7 * size(last)) {
                front.push(layout);
            }
        }
        // Rare elements can be most of the memory, and a short sample misses them.
        if front.len() > FINALISTS {
            front.drain(FINALISTS - 1..front.len() - 1);
        }
        let again = |layout: Layout| {
            let most = MOST_SAMPLES.min(MOST_IMAGES / (layout.symmetries * space.merges.len()));
            let samples = ((layout.sym_moves / 16.0) as usize).min(most).max(SAMPLES);
            Layout::weigh(space, symmetries, layout.colours, layout.view, Some(samples))
        };
        let mut finalists: Vec<Layout> = front.into_par_iter().filter_map(again).collect();
        finalists.sort_by(|a, b| a.nanoseconds.total_cmp(&b.nanoseconds));
        finalists
    }

    /// The bytes of tables, and of two bits a state.
    fn rough_bytes(&self) -> f64 {
        self.table_bytes + self.rows * (64.0 + self.columns as f64 / 4.0)
    }

    /// Every layout that is looked at, the quickest first. The search ends at one that is `quick`.
    pub fn search(space: &Space, symmetries: &[Perm], quick: f64) -> Vec<Layout> {
        let kinds = Kinds::new(space);
        let weigh = |view: View| Layout::weigh(space, symmetries, kinds.colours(&view), view, None);
        let mut found = Vec::from_iter(weigh(kinds.open_view()));
        for orbit in 0..space.piece_orbits.len() {
            if found.first().is_none_or(|best| best.nanoseconds < quick) {
                break;
            }
            let sets = kinds.symmetric_sets(orbit, symmetries, MOST_HIDDEN);
            let open = found.iter().find(|layout| layout.view.iter().all(Option::is_none));
            let beam = found.iter().take(BEAM).chain(open).dedup_by(|a, b| a.view == b.view);
            let ladders = beam.cartesian_product(kinds.ways_to_hide(orbit)).collect_vec();
            let climb = |(start, hidden): (&Layout, &_)| {
                let hiding = |set: &Vec<usize>| {
                    let mut view = start.view.clone();
                    set.iter().for_each(|&kind| view[kind] = Some(*hidden));
                    view
                };
                sets.iter().map(hiding).map_while(weigh).collect_vec()
            };
            let more: Vec<Layout> = ladders.into_par_iter().flat_map_iter(climb).collect();
            found = ranked(found, more);
        }
        if found.first().is_none_or(|best| best.nanoseconds < quick) {
            return found;
        }
        let descend = |order: &Vec<usize>| {
            let columns =
                |shown: usize| row_group(space, &kinds.colours(&kinds.showing(&order[..shown])));
            let fewest =
                (0..order.len()).collect_vec().partition_point(|&shown| columns(shown).is_none());
            let steps = (fewest..order.len()).filter_map(|shown| Some((shown, columns(shown)?.1)));
            let steps =
                steps.dedup_by(|a, b| a.1 == b.1).take_while(|&(_, columns)| columns >= SHORTEST);
            steps.filter_map(|(shown, _)| weigh(kinds.showing(&order[..shown]))).collect_vec()
        };
        ranked(found, kinds.orders(symmetries).par_iter().flat_map_iter(descend).collect())
    }

    /// Estimates a view's size. `None` if the rows would be too long. With a number of `samples`,
    /// elements are counted generously.
    fn weigh(
        space: &Space,
        symmetries: &[Perm],
        colours: Vec<Point>,
        view: View,
        samples: Option<usize>,
    ) -> Option<Self> {
        let (group, columns) = row_group(space, &colours)?;
        let rows = SymCoordinate::new(space, &colours, &group, symmetries);
        let sample = Sample::new(&rows, samples.unwrap_or(SAMPLES));
        let conjugations = rows.conjugations.len() as f64;
        let stored =
            space.states.to_f64()? / columns as f64 * sample.self_symmetries / conjugations;
        let sym_moves = stored * (sample.steps + sample.self_symmetries - 1.0);
        let unseen = if samples.is_some() { sample.novelty * sym_moves } else { sample.unseen };
        let elements =
            (sample.elements + unseen).min(rows.group.order().to_f64()?).min(sym_moves + 1.0);
        let code = Code::new(rows.symmetries.len(), space.costs().len());
        (elements < code.no_element() as f64).then_some(())?;
        let (width, degree) = (columns as f64, space.degree() as f64);
        let tables = elements + rows.symmetries.len() as f64;
        let element_bytes = 2.0 * width * tables;

        let looked_up = elements.min(rows.group.stock() as f64) + 8.0;
        let building = sym_moves * grid::building_sym_move(degree, conjugations)
            + width * looked_up * grid::column_image(rows.column_places.len() as f64)
            + width * grid::column(tables, degree);
        Some(Self {
            table_bytes: Size { rows: stored, sym_moves, tables }.bytes(space, columns),
            linkless_bytes: Size { rows: stored, sym_moves: 0.0, tables }.bytes(space, columns),
            nanoseconds: building + sym_moves * (grid::VISIT + width * grid::step(element_bytes)),
            symmetries: rows.symmetries.len(),
            rows: stored,
            sym_moves,
            view,
            colours,
            group,
            columns,
        })
    }
}

/// A view's row group and its number of columns, unless there are too many.
fn row_group(space: &Space, colours: &[Point]) -> Option<(Chain, usize)> {
    let group = SymCoordinate::group_of(space, colours).ok()?;
    let columns = (group.order() / &space.stabiliser_order).to_usize()?;
    (columns <= COLUMNS).then_some((group, columns))
}

/// Both lists without repeats, the quickest first.
fn ranked(found: Vec<Layout>, more: Vec<Layout>) -> Vec<Layout> {
    let all = found.into_iter().chain(more).unique_by(|layout| layout.colours.clone());
    all.sorted_by(|a, b| a.nanoseconds.total_cmp(&b.nanoseconds)).collect()
}

/// Estimates from steps taken at random states.
struct Sample {
    /// The mean number of conjugations that keep a row.
    self_symmetries: f64,
    /// The mean number of steps that a state allows.
    steps: f64,
    /// The number of different elements that were seen, and a low estimate of the others.
    elements: f64,
    unseen: f64,
    /// The chance that one more step would bring a new element. It only falls from here on.
    novelty: f64,
}

impl Sample {
    fn new(rows: &SymCoordinate, samples: usize) -> Self {
        let (space, mut random) = (rows.space, random());
        let (mut self_symmetries, mut steps) = (0, 0);
        let mut elements = Vec::new();
        let mut state = Perm::identity(space.degree());
        for sample in 0..samples {
            // Walking on is cheaper than drawing afresh, and nearly as good.
            if sample % 4 == 0 {
                state = rows.group.least_in_coset(space.reach.random_state(&mut random));
            }
            let allowed = space.steps.iter().filter(|s| s.case.guard.allows(&state)).collect_vec();
            steps += allowed.len();
            if let Some(step) = allowed.choose(&mut random) {
                state.append(&step.case.perm);
            }
            let (occupants, mut conjugated) = (state.inverse(), Vec::new());
            let least = rows.least(&occupants);
            self_symmetries += least.len();
            rows.conjugate(&occupants, least[0], &mut conjugated);
            state = rows.least_state(&conjugated);
            let element = rows.column_places.iter().map(|&place| conjugated[state.image(place)]);
            elements.push(element.collect_vec());
        }
        // Chao's and Good's estimates, from the elements seen once and those seen twice.
        let counts = elements.iter().counts();
        let seen = |times| counts.values().filter(|&&count| count == times).count() as f64;
        let unseen = match seen(1) {
            once if once == samples as f64 => f64::INFINITY,
            once => once * once / (2.0 * seen(2).max(1.0)),
        };
        let mean = |sum: usize| sum as f64 / samples as f64;
        Self {
            self_symmetries: mean(self_symmetries),
            steps: mean(steps),
            elements: counts.len() as f64,
            unseen,
            novelty: seen(1) / samples as f64,
        }
    }
}
