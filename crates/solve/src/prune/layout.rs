//! Choosing a pruning table: which three patterns it looks at, within a budget of bytes.
//!
//! A table is about as good as the number of patterns that it tells apart. It is better if its
//! [ball](super::ball) grows slowly, and for each view that it has. Symmetry trades patterns for views:
//! a pattern that more symmetries keep packs tighter, and has fewer. Nothing here depends on the machine.

use itertools::{Itertools, izip};
use num_traits::ToPrimitive;
use puzzlec_base::progress::Progress;
use puzzlec_group::{Perm, closure};
use puzzlec_space::estimates::search;

use super::ball::{Ball, lead};
use super::candidates::{orders, packed, symmetric};
use super::fallback;
use super::fill::list_bytes;
use super::kernels::LANES;
use super::pattern::{
    COLUMN_VALUES, Colourings, Colours, Pattern, ROW_PATTERNS, idle, joined, views,
};
use super::perfect::PerfectMap;
use crate::problem::Problem;
use crate::store::Key;

/// The most steps of a guided table, so that a set of them is one word.
pub(super) const GUIDED_STEPS: usize = 64;
/// The most cells in a row.
const ROW_CELLS: f64 = (1 << 26) as f64;
/// The most solved patterns that one goal state may have.
const SOLVED_PATTERNS: f64 = 1e5;
/// Rough layouts that are measured exactly.
const FINALISTS: usize = 12;
/// Memory that making a table may take, however little is allowed.
const WORKSPACE: f64 = (8 << 20) as f64;

/// The limits on a table.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub bytes: u64,
    /// Bytes for the table and for making it.
    pub room: u64,
    /// The fewest bits in a cell: 2, 4 or 8.
    pub bits: usize,
}

#[derive(Clone)]
pub struct Layout {
    /// The rows, the outer column and the inner column.
    pub(super) patterns: [Pattern; 3],
    /// The symmetries that keep all three, the identity first.
    pub(super) symmetries: Vec<Perm>,
    pub(super) bits: usize,
    /// Whether its cells also say which steps lead closer.
    pub(super) guided: bool,
    /// The share of its cells that can occur.
    pub(super) density: f64,
    /// It gets no level that would reach more than this share of its patterns.
    pub(super) filled: f64,
    /// The size of its move tables, which only a guided table keeps.
    move_table_bytes: f64,
    /// The patterns that it tells apart, where solved ones count as one.
    pub count: f64,
    /// Roughly the logarithm of how much it speeds a search up.
    pub merit: f64,
    /// Estimates of its size, and of the time to make it on one core.
    pub bytes: f64,
    pub nanoseconds: f64,
}

/// A pattern of one piece orbit, with what is needed to weigh it beside two others.
struct Part {
    pattern: Pattern,
    orbit: Option<usize>,
    /// Its keys in the states of the [`Ball`] that are within one step.
    keys: Vec<u64>,
    idle: u64,
}

/// The estimated cost of three patterns in their roles.
struct Draft<'a> {
    patterns: [&'a Pattern; 3],
    keeps: Vec<bool>,
    /// The views of a state and of its inverse.
    look_ups: usize,
    cell_bytes: f64,
    move_table_bytes: f64,
    bytes: f64,
    nanoseconds: f64,
}

/// Finds layouts for one problem.
pub struct Planner<'a> {
    colourings: Colourings<'a>,
    ball: Ball<'a>,
    /// The levels of a table that the costliest step spans.
    levels: f64,
}

impl<'a> Planner<'a> {
    /// A planner that ends quickly once `progress` cancels it. Its layouts must then not be used.
    pub fn new(problem: &'a Problem, progress: &'a dyn Progress) -> Self {
        Self {
            colourings: Colourings::new(problem, progress),
            ball: Ball::new(problem),
            levels: problem.scale.max_cost.into(),
        }
    }

    /// Layouts within a budget, the best first.
    pub fn best(&self, budget: Budget) -> Vec<Layout> {
        let mut layouts = self.following(&self.colourings.plain, budget);
        layouts.extend(self.symmetric(budget));
        let guided = layouts.iter().filter_map(|layout| self.guided(layout, budget)).collect_vec();
        ranked([layouts, guided].concat())
    }

    /// A layout that shows something of what no view of `tables` does, unless there is none.
    pub fn completing(&self, tables: &[Colours], budget: Budget) -> Option<Layout> {
        let problem = self.colourings.problem;
        let views = tables.iter().flat_map(|colours| views(problem, colours)).collect_vec();
        let images = views.iter().map(|view| &view.colours[..]);
        let seen = joined(images.chain([&self.colourings.plain[..]]));
        let known = self.colourings.pattern(seen.clone()).count;
        if known >= self.colourings.pattern(problem.space.colours().to_vec()).count {
            return None;
        }
        let adds = |layout: &Layout| {
            self.colourings.pattern(joined([&seen[..], &layout.colours()])).count > known
        };
        ranked(self.following(&seen, budget)).into_iter().find(adds)
    }

    /// The same table with guided cells, if it can have them.
    fn guided(&self, layout: &Layout, budget: Budget) -> Option<Layout> {
        let (problem, bytes) =
            (self.colourings.problem, 4.0 * layout.bytes + layout.move_table_bytes);
        let fits = bytes <= budget.bytes as f64 && bytes + layout.bytes <= budget.room as f64;
        (budget.bits == 4
            && fits
            && problem.steps.len() <= GUIDED_STEPS
            && problem.is_whole(layout.count))
        .then(|| Layout {
            guided: true,
            merit: layout.merit + 1.4,
            bytes,
            nanoseconds: 4.0 * layout.nanoseconds,
            ..layout.clone()
        })
    }

    fn following(&self, seen: &Colours, budget: Budget) -> Vec<Layout> {
        let layout = |order: &Vec<Colours>| {
            let patterns = packed(&self.colourings, order, |patterns| {
                self.cast(patterns.each_ref(), budget).is_some()
            });
            Some(self.finish(&self.cast(patterns.each_ref(), budget)?, budget))
        };
        orders(&self.colourings, seen).iter().filter_map(layout).collect()
    }

    fn symmetric(&self, budget: Budget) -> Vec<Layout> {
        let problem = self.colourings.problem;
        let patterns = symmetric(&self.colourings).into_iter();
        let part = |(pattern, seed): (Pattern, u64)| Part {
            orbit: problem.space.piece_orbits().iter().position(|orbit| {
                !orbit.iter().cloned().flatten().map(|sticker| pattern.colours[sticker]).all_equal()
            }),
            keys: self.ball.keys(&pattern.colours, seed).take(problem.steps.len() + 1).collect(),
            idle: idle(problem, &pattern.colours),
            pattern,
        };
        let patterns = patterns.chain([0, 1].map(|_| self.colourings.nothing()));
        let parts = patterns.zip(0..).map(part).collect_vec();
        // The views of a pattern close all the steps that are conjugate to its idle ones.
        let steps = (0..problem.steps.len()).filter(|_| problem.two_ended && parts.len() > 2);
        let classes = steps.into_group_map_by(|&step| problem.least_conjugate(step)).into_values();
        let classes = classes.map(|it| it.iter().map(|step| 1 << step).sum::<u64>()).collect_vec();
        let mut drafts = Vec::new();
        for trio in parts.iter().array_combinations::<3>() {
            // Three patterns of one piece orbit would overlap too much to be worth measuring.
            if trio.iter().map(|part| part.orbit).all_equal() {
                continue;
            }
            let Some(draft) = self.cast(trio.map(|part| &part.pattern), budget) else { continue };
            let mut pairs = trio.iter().array_combinations();
            let shared = pairs.find(|[a, b]| a.orbit == b.orbit && a.orbit.is_some());
            let overlap = shared.map_or(1.0, |pair| {
                let [a, b] = pair.map(|part| &part.pattern);
                let both = self.colourings.pattern(joined([&a.colours[..], &b.colours]));
                both.count / a.count / b.count
            });
            let count = overlap * draft.patterns.map(Pattern::values).iter().product::<f64>();
            let [a, b, c] = trio.map(|part| &part.keys);
            let lead = lead(izip!(a, b, c).map(|(a, b, c)| a.wrapping_add(*b).wrapping_add(*c)));
            let idle = trio.iter().fold(u64::MAX, |idle, part| idle & part.idle);
            let closed = classes.iter().filter(|&class| class & idle != 0).sum();
            let merit = self.merit(count, lead, draft.look_ups, closed);
            drafts.push((merit - draft.nanoseconds.ln() / 20.0, draft));
        }
        let finalists = drafts.iter().sorted_by(|a, b| b.0.total_cmp(&a.0)).take(FINALISTS);
        finalists.map(|(_, draft)| self.finish(draft, budget)).collect()
    }

    /// The best roles for three patterns, if any fit.
    fn cast<'p>(&self, [a, b, c]: [&'p Pattern; 3], budget: Budget) -> Option<Draft<'p>> {
        let drafts = [[a, b, c], [b, a, c], [c, a, b]].into_iter().filter_map(|[row, a, b]| {
            self.draft(if a.values() <= b.values() { [row, a, b] } else { [row, b, a] }, budget)
        });
        drafts.min_by(|a, b| a.nanoseconds.total_cmp(&b.nanoseconds))
    }

    fn draft<'p>(&self, patterns: [&'p Pattern; 3], budget: Budget) -> Option<Draft<'p>> {
        let problem = self.colourings.problem;
        let [rows, outer, inner] = patterns.map(Pattern::values);
        let row_cells =
            outer * (inner * budget.bits as f64 / 64.0).ceil() * 64.0 / budget.bits as f64;
        let row_bytes = row_cells * budget.bits as f64 / 8.0;
        let hopeless = rows * row_bytes > budget.bytes as f64 * problem.symmetries.all.len() as f64;
        let too_many = rows > ROW_PATTERNS || inner > COLUMN_VALUES || row_cells > ROW_CELLS;
        if hopeless || too_many || patterns[0].fold.is_some() {
            return None;
        }
        let all = patterns.map(|pattern| self.colourings.invariance(&pattern.colours));
        let keeps = (0..problem.symmetries.all.len())
            .map(|by| all.iter().all(|one| one.keeps[by]))
            .collect_vec();
        let fixes =
            all[0].fixes.iter().zip(&keeps).filter(|(_, keeps)| **keeps).map(|(share, _)| share);
        let order = fixes.clone().count() as f64;
        let sides =
            (0..keeps.len()).map(|by| all.iter().map(|one| one.sides[by]).fold(2, usize::min));
        let look_ups = (sides.sum::<usize>() / order as usize).max(1);
        // Burnside's lemma.
        let classes = (rows * fixes.sum::<f64>() / order).ceil();

        let (steps, width) = (problem.steps.len() as f64, problem.cubies.width() as f64);
        let (values, cell_bytes) = (outer + inner, classes * row_bytes * (1.0 + fallback::SHARE));
        let bytes = cell_bytes + PerfectMap::BYTES_PER_KEY * (rows + values) + 2.0 * order * values;
        let counters = 4.0 * (self.levels + 3.0);
        let move_tables = classes * (4.0 * steps + counters) + values * (4.0 * steps + 4.0 * order);
        let listing = 64.0 * (rows + values) + (classes + values) * 8.0 * width + 2.0 * move_tables;
        let peak = listing.max(bytes + move_tables + list_bytes(cell_bytes));
        // Levels are thick from when they hold a three-hundredth of the cells.
        let thick = 5.7 / (problem.branching as f64).max(1.5).ln()
            + if budget.bits > 2 { 2.0 } else { 0.5 };
        let per_step = f64::from(problem.cheapest / problem.scale.unit);
        let line = search::bulk_line(inner, budget.bits, LANES as f64 / outer, order);
        let lines = (classes * outer).max(LANES as f64);
        let nanoseconds = thick * per_step.max(1.0) * steps * lines * line
            + search::rows(rows, classes, steps)
            + search::columns(values, steps + order);
        (bytes <= budget.bytes as f64 && peak <= budget.room as f64 + WORKSPACE).then_some(Draft {
            patterns,
            keeps,
            look_ups,
            cell_bytes,
            move_table_bytes: steps * (4.0 * classes + 2.0 * values),
            bytes,
            nanoseconds,
        })
    }

    fn finish(&self, draft: &Draft, budget: Budget) -> Layout {
        let problem = self.colourings.problem;
        let whole =
            self.colourings.pattern(joined(draft.patterns.map(|pattern| &pattern.colours[..])));
        let alike = self.colourings.solved_alike(&whole.colours);
        let listed = alike == 1.0 || alike * problem.space.goals.len() as f64 <= SOLVED_PATTERNS;
        let kept: f64 = draft.patterns.iter().map(|it| it.values() / it.count).product();
        let count = if listed { kept * whole.count / alike } else { 1.0 };
        let views = views(problem, &whole.colours);
        let closed = views.iter().fold(0, |closed, view| closed | view.idle);
        let look_ups: usize = views.iter().map(|view| 1 + usize::from(view.inverts)).sum();
        let roomy = budget.bits == 2 && draft.bytes + draft.cell_bytes <= 0.9 * budget.bytes as f64;
        Layout {
            patterns: draft.patterns.map(Pattern::clone),
            symmetries: self.closed(
                problem
                    .symmetries
                    .all
                    .iter()
                    .zip(&draft.keeps)
                    .filter(|(_, keeps)| **keeps)
                    .map(|(by, _)| by),
            ),
            bits: if roomy { 4 } else { budget.bits },
            guided: false,
            move_table_bytes: draft.move_table_bytes,
            density: whole.count
                / draft.patterns.iter().map(|pattern| pattern.count).product::<f64>(),
            // The farthest patterns cut off only nodes that are few anyway, so long as most states
            // have none of them in any view.
            filled: match budget.bits < 8 && !problem.is_whole(count) {
                true => 0.5f64.powf(1.0 / look_ups as f64),
                false => f64::INFINITY,
            },
            count,
            merit: self.merit(count, lead(self.ball.keys(&whole.colours, 0)), look_ups, closed),
            bytes: draft.bytes + if roomy { draft.cell_bytes } else { 0.0 },
            nanoseconds: draft.nanoseconds,
        }
    }

    /// The group that `symmetries` generate. The problem's symmetries are a group only in what they
    /// do to the steps, so the product of two that keep a pattern may be missing among those that
    /// do.
    fn closed<'s>(&self, symmetries: impl Iterator<Item = &'s Perm>) -> Vec<Perm> {
        const MOST: usize = 4096;
        let (problem, mut generators) = (self.colourings.problem, Vec::new());
        let degree = problem.space.degree();
        let mut group = closure(degree, &[], MOST).unwrap_or_default();
        for by in symmetries {
            if !group.contains(by) {
                generators.push(by.clone());
                let Some(larger) = closure(degree, &generators, MOST) else { break };
                group = larger;
            }
        }
        let action = |by: &Perm| problem.steps.iter().map(|step| step.conjugate(by)).collect_vec();
        group.into_iter().unique_by(action).collect()
    }

    /// The merit of a table of `count` patterns. The weights are fitted to searches on nine puzzles
    /// under 61 tables, whose times it gives to within about a third. Past a few views, most look-ups are
    /// spent on states that another view would have cut off too.
    fn merit(&self, count: f64, lead: f64, look_ups: usize, closed: u64) -> f64 {
        let (problem, views) = (self.colourings.problem, look_ups as f64);
        let closed = f64::from(closed.count_ones()) / problem.steps.len().max(1) as f64;
        let gain = 1.5 * views.min(6.0).ln() + 0.33 * (views / 6.0).max(1.0).ln() + 0.7 * closed;
        let states = problem.space.states.to_f64().unwrap_or(f64::INFINITY);
        (count.ln() + 1.35 * lead).min(states.ln())
            + if problem.is_whole(count) { 5.0 } else { gain }
    }
}

impl Layout {
    pub fn colours(&self) -> Colours {
        joined(self.patterns.iter().map(|pattern| &pattern.colours[..]))
    }

    /// A name that two layouts of one problem share if they make the same table.
    pub fn name(&self) -> Key {
        let patterns = self.patterns.each_ref().map(|it| (&it.colours, it.fold.is_some()));
        Key::of(&(patterns, self.bits, self.guided))
    }

    /// Its three patterns' counts, and the symmetries that reduce the first.
    pub fn shape(&self) -> String {
        let count = |it: &Pattern| format!("{}{}", it.count, it.fold.as_ref().map_or("", |_| "/2"));
        let mut counts = self.patterns.iter().filter(|it| it.count > 1.0).map(count);
        format!("{} patterns, {} symmetries", counts.join(" x "), self.symmetries.len())
    }
}

fn ranked(mut layouts: Vec<Layout>) -> Vec<Layout> {
    let score = |layout: &Layout| layout.merit - layout.nanoseconds.ln() / 20.0;
    layouts.retain(|layout| layout.count > 1.0 && layout.count.is_finite());
    layouts.sort_by(|a, b| score(b).total_cmp(&score(a)));
    layouts
}
