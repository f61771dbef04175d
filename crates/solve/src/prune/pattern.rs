//! Patterns: what is left of a state when stickers are told apart only by some colouring.
//!
//! Every colouring here keeps piece orbits apart, gives alike stickers alike neighbours round their
//! pieces, and tells no more apart than the goal does. The exception is a goal that is a subgroup
//! whose cosets no colouring tells apart. A finer colouring then serves, with many solved patterns.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use indexmap::IndexMap;
use itertools::Itertools;
use num_traits::ToPrimitive;
use petgraph::unionfind::UnionFind;
use puzzlec_base::progress::Progress;
use puzzlec_group::{Budget, Group, Patterns, Perm, Point, Stabiliser, random};
use puzzlec_space::numbered;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::problem::{Problem, SET_STEPS};

/// The most values of a column, and the most patterns among the rows.
pub(super) const COLUMN_VALUES: f64 = 65_536.0;
pub(super) const ROW_PATTERNS: f64 = (1 << 23) as f64;
/// Random states from which the number of classes under symmetry is estimated.
const SAMPLES: usize = 48;

/// A colour for each sticker, numbered in order of first use.
pub type Colours = Vec<Point>;

/// A colouring, with how many patterns the steps make of it.
#[derive(Clone)]
pub(super) struct Pattern {
    pub colours: Colours,
    pub count: f64,
    /// A state that exchanges two of its colours, if patterns that differ only so share a cell. That
    /// halves a table that is too large, and keeps what makes it strong.
    pub fold: Option<Perm>,
}

impl Pattern {
    /// How many of its patterns a table tells apart.
    pub fn values(&self) -> f64 {
        self.count / if self.fold.is_some() { 2.0 } else { 1.0 }
    }
}

/// The action of the symmetries on a pattern.
pub(super) struct Invariance {
    /// For each symmetry, whether it takes colours to colours.
    pub keeps: Vec<bool>,
    /// For each symmetry, the share of the patterns that it fixes.
    pub fixes: Vec<f64>,
    /// For each symmetry, the look-ups that its view gives.
    pub sides: Vec<usize>,
}

/// Makes and measures the colourings of one problem, and remembers what it has measured.
pub(super) struct Colourings<'a> {
    pub problem: &'a Problem,
    progress: &'a dyn Progress,
    /// The piece orbit of each sticker: the colouring that shows nothing.
    pub plain: Colours,
    invariances: RefCell<FxHashMap<Colours, Rc<Invariance>>>,
    /// These two are made only if something is measured.
    group: OnceCell<Option<Group>>,
    samples: OnceCell<Vec<Perm>>,
}

impl<'a> Colourings<'a> {
    pub fn new(problem: &'a Problem, progress: &'a dyn Progress) -> Self {
        let piece_orbits = problem.space.piece_orbits().iter().enumerate();
        let plain = piece_orbits
            .flat_map(|(at, orbit)| orbit.iter().cloned().flatten().map(move |_| at as Point));
        Self {
            problem,
            progress,
            plain: plain.collect(),
            invariances: RefCell::default(),
            group: OnceCell::new(),
            samples: OnceCell::new(),
        }
    }

    /// A colouring with its count, which is infinite if the group gives no answer in good time.
    pub fn pattern(&self, colours: Colours) -> Pattern {
        let count = || {
            let (group, patterns) = self.patterns(&colours)?;
            (group.order() / patterns.stabiliser_order()).to_f64()
        };
        let counts = || self.problem.counts.lock().expect("no holder of the lock panics");
        let known = counts().get(&colours).copied();
        let count = known.or_else(count).unwrap_or(f64::INFINITY);
        if known.is_none() && !self.progress.cancelled() {
            counts().insert(colours.clone(), count);
        }
        Pattern { colours, count, fold: None }
    }

    fn patterns(&self, colours: &[Point]) -> Option<(&Group, Patterns)> {
        let budget = Budget { memory: u64::MAX, progress: self.progress };
        let group = || Group::of_chain(self.problem.space.group(), budget).ok();
        let group = self.group.get_or_init(group).as_ref()?;
        Some((group, Patterns::watched(group, colours, self.progress).ok()?))
    }

    /// The pattern that shows nothing.
    pub fn nothing(&self) -> Pattern {
        Pattern { colours: self.plain.clone(), count: 1.0, fold: None }
    }

    /// A pattern [folded](Pattern::fold), if it shows just two colours and the steps can exchange them.
    pub fn folded(&self, pattern: &Pattern) -> Option<Pattern> {
        let orbits = self.plain.iter().zip(&pattern.colours).chunk_by(|(orbit, _)| *orbit);
        let orbits = orbits.into_iter().map(|(_, stickers)| stickers.counts_by(|(_, &it)| it));
        let shown = orbits.filter(|colours| colours.len() > 1).exactly_one().ok()?;
        let [(a, _), (b, _)] = shown.into_iter().collect_array().filter(|[a, b]| a.1 == b.1)?;
        if !(4.0..=COLUMN_VALUES).contains(&pattern.count) {
            return None;
        }
        let other = |&it: &Point| if it == a || it == b { a ^ b ^ it } else { it };
        let exchanged = pattern.colours.iter().map(other).collect_vec();
        let fold = self.patterns(&pattern.colours)?.1.transporter(&exchanged).ok()??;
        Some(Pattern { fold: Some(fold), ..pattern.clone() })
    }

    /// How many patterns of a colouring are solved along with the first.
    pub fn solved_alike(&self, colours: &Colours) -> f64 {
        let Some(subgroup) = self.problem.space.subgroup() else { return 1.0 };
        Stabiliser::new(subgroup, colours)
            .map_or(f64::INFINITY, |keeping| subgroup.index(keeping.subgroup()))
    }

    /// The colouring that shows where each piece of a piece orbit is, whatever the goal tells
    /// apart.
    pub fn numbers(&self, orbit: &[Range<usize>]) -> Colours {
        let number = |piece: &Range<usize>| {
            (self.plain[piece.start], orbit.contains(piece).then_some(piece.start))
        };
        numbered(self.pieces().flat_map(|piece| piece.clone().map(|_| number(piece))))
    }

    pub fn invariance(&self, colours: &Colours) -> Rc<Invariance> {
        let measure = || {
            let (symmetries, group) = (&self.problem.symmetries.all, self.problem.space.group());
            let samples = self.samples.get_or_init(|| {
                let mut random = random();
                (0..SAMPLES).map(|_| group.random_element(&mut random)).collect()
            });
            let keeps = symmetries.iter().map(|by| is_kept(colours, by)).collect_vec();
            let shown = OnceCell::<Vec<Colours>>::new();
            let fixes = |(by, &keeps): (&Perm, &bool)| {
                if !keeps || by.is_identity() {
                    return f64::from(keeps);
                }
                let shown =
                    shown.get_or_init(|| samples.iter().map(|it| it.carry(colours)).collect());
                let fixed = |(state, shown): &(&Perm, &Colours)| {
                    let is_same = |at| shown[by.image(state.image(at))] == colours[by.image(at)];
                    (0..colours.len()).all(is_same)
                };
                samples.iter().zip(shown).filter(fixed).count() as f64 / SAMPLES as f64
            };
            let sides = |at| self.problem.symmetries.sides(&self.problem.space, colours, at);
            let sides = (0..symmetries.len()).map(sides).collect();
            Rc::new(Invariance {
                fixes: symmetries.iter().zip(&keeps).map(fixes).collect(),
                keeps,
                sides,
            })
        };
        self.invariances.borrow_mut().entry(colours.clone()).or_insert_with(measure).clone()
    }

    /// `colours` on some pieces and nothing on the rest, less all that the goal cannot tell apart.
    pub fn only(&self, pieces: &[Range<usize>], colours: &[Point]) -> Colours {
        let mut shown = self.plain.iter().map(|&orbit| (orbit, None)).collect_vec();
        pieces
            .iter()
            .cloned()
            .flatten()
            .for_each(|sticker| shown[sticker].1 = Some(colours[sticker]));
        let mut alike = UnionFind::new(shown.len());
        for colours in [&numbered(shown), self.problem.space.colours()] {
            let mut first = FxHashMap::default();
            for (sticker, colour) in colours.iter().enumerate() {
                alike.union(sticker, *first.entry(colour).or_insert(sticker));
            }
        }
        numbered(alike.into_labeling())
    }

    /// `colours` without twists.
    pub fn places(&self, colours: &[Point]) -> Colours {
        numbered(
            self.pieces()
                .flat_map(|piece| piece.clone().map(|_| colours[piece.clone()].iter().min())),
        )
    }

    /// The twist in each slot of a piece orbit, whichever piece is there.
    pub fn twists(&self, orbit: &[Range<usize>]) -> Colours {
        self.only(orbit, &self.pieces().flat_map(|piece| 0..piece.len() as Point).collect_vec())
    }

    fn pieces(&self) -> impl Iterator<Item = &'a Range<usize>> {
        self.problem.space.piece_orbits().iter().flatten()
    }
}

/// The colouring that shows what any of these shows.
pub(super) fn joined<'a>(all: impl IntoIterator<Item = &'a [Point]>) -> Colours {
    let join = |a: Colours, b: Colours| numbered(a.into_iter().zip(b));
    all.into_iter().map(<[Point]>::to_vec).reduce(join).unwrap_or_default()
}

/// The colouring whose pattern in a state is that of `colours` in its image under a symmetry.
fn through(colours: &[Point], by: &Perm) -> Colours {
    renumbered(colours, by).collect()
}

/// Whether a symmetry takes colours to colours.
fn is_kept(colours: &[Point], by: &Perm) -> bool {
    renumbered(colours, by).eq(colours.iter().copied())
}

/// The colours of the stickers' images, numbered in order of first use.
fn renumbered(colours: &[Point], by: &Perm) -> impl Iterator<Item = Point> {
    let (mut numbers, mut used) = (vec![None; colours.len()], 0..=Point::MAX);
    by.images().iter().map(move |&image| {
        let number = &mut numbers[colours[image as usize] as usize];
        *number.get_or_insert_with(|| used.next().expect("no more colours than stickers"))
    })
}

/// A way to look a state up in a table.
pub(super) struct View<'a> {
    pub by: &'a Perm,
    /// What it sees of the state.
    pub colours: Colours,
    /// Whether the inverse may be looked up too, and if so the steps that leave the solved pattern as
    /// it is.
    pub inverts: bool,
    pub idle: u64,
}

/// The steps that leave the solved pattern as it is, if a set of steps is one word.
pub(super) fn idle(Problem { steps, .. }: &Problem, colours: &[Point]) -> u64 {
    let keeps = |step: &Perm| (0..colours.len()).all(|at| colours[step.image(at)] == colours[at]);
    steps.iter().positions(|it| steps.len() <= SET_STEPS && keeps(it)).map(|step| 1 << step).sum()
}

/// The different views of a colouring that see no more than the goal does.
pub(super) fn views<'a>(problem: &'a Problem, colours: &[Point]) -> Vec<View<'a>> {
    let (Problem { symmetries, space, .. }, mut seen) = (problem, FxHashSet::default());
    let view = |(at, by): (usize, &'a Perm)| {
        let image = Some(through(colours, by)).filter(|image| seen.insert(image.clone()))?;
        let inverts = symmetries.sides(space, colours, at).checked_sub(1)? > 0;
        let idle = if inverts { idle(problem, &image) } else { 0 };
        Some(View { by, inverts, idle, colours: image })
    };
    symmetries.all.iter().enumerate().filter_map(view).collect()
}

/// A state for each pattern of a colouring that meets the goal.
pub(super) fn solved_states(problem: &Problem, colours: &[Point]) -> Vec<Perm> {
    let mut alike = IndexMap::from([(colours.to_vec(), Perm::identity(colours.len()))]);
    let mut next = 0;
    while next < alike.len() {
        let member = alike[next].clone();
        for made in problem
            .space
            .subgroup()
            .iter()
            .flat_map(|subgroup| subgroup.generators())
            .map(|by| member.then(by))
        {
            alike.entry(made.carry(colours)).or_insert(made);
        }
        next += 1;
    }
    alike
        .values()
        .cartesian_product(&problem.space.goals)
        .map(|(member, goal)| member.then(goal))
        .collect()
}
