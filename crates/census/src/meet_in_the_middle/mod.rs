//! Meet in the middle: counting the first depths of a huge space one coset at a time, so that the
//! work can be shared out with nothing sent between the shares. It gives only a lower bound on
//! God's number, and so is not Rokicki's coset solver.
//!
//! A *coset* is the set of states that look the same in a coarser colouring, such as all cubes with
//! one arrangement of corners. Every state within the depth is a *near* state, at most about half
//! as far, followed by a *word* of the remaining cost. For a coset `c` and a word `w`, the near
//! states that `w` takes into `c` are just those of the coset `c w'`. So with the near states
//! sorted by coset, the products that fall in `c` are listed without making any other. They are rid
//! of repeats, and each counts at the least distance with which it came.
//!
//! Cosets that a symmetry or inversion joins have the same counts, so one stands for its class.
//!
//! For the 3x3x3 to depth 10 both halves have 621,649 members, there are 40,320 cosets in a few
//! hundred classes, and a coset has about nine million products.

mod ball;
mod classes;
mod deduplicator;
mod gather;
mod halves;
mod junction;
mod pairs;
mod products;
mod symmetric;
mod view;

use itertools::Itertools;
use num_traits::ToPrimitive;
use puzzlec_base::{Error, Result};
use puzzlec_group::{Perm, Point};
use puzzlec_space::{Fixing, Space, SymmetryClasses};

use self::ball::{Ball, Places};
use self::classes::Class;
use self::halves::{Near, Words};
use self::junction::Junctions;
use self::pairs::Meeting;
use self::products::{Coset, Scratch};
use self::symmetric::SelfSymmetries;
use self::view::{View, ViewPlanner};
use super::levels::add_fixing;
use super::{Resources, Shard};

/// Balls past this size grow steadily enough to forecast.
const STEADY: usize = 20_000;
/// How far a forecast may overshoot the memory before the ball is refused ungrown.
const DOUBT: f64 = 4.0;
/// Under guards, the words from the goal's shape may be this many times fewer than is usual.
const UNUSUAL: f64 = 4.0;
/// The bytes by which a thread's words may seem not to fit. Their estimate is an upper bound.
const SLACK: f64 = (1 << 20) as f64;

/// Something, or why cosets cannot split the count.
type Unless<T> = std::result::Result<T, &'static str>;

/// A count by cosets, with both halves listed and the cosets chosen.
pub struct MeetInTheMiddle<'a> {
    space: &'a Space,
    places: Places,
    radii: Radii,
    near: Ball,
    /// The words that end in the goal's shape, which without guards are all.
    words: Ball,
    view: View,
    counts_classes: bool,
    resources: Resources<'a>,
}

/// One share's counts.
pub struct CosetCounts {
    /// For each distance: the classes of the space in this share, times the number of its merges.
    pub counts: Vec<u128>,
    /// A hash of the colouring and of every class. Shares fit together if these agree.
    pub split: u128,
    /// For each distance, what fixes its states, if symmetry classes are counted.
    pub fixing: Vec<Fixing>,
}

/// The division of a depth between the two halves.
#[derive(Clone, Copy)]
struct Radii {
    depth: u16,
    near: u16,
    /// The least distance from which one step can leave the near ball.
    rim: u16,
}

impl Radii {
    fn words(self) -> u16 {
        if self.near == self.depth { 0 } else { self.depth - self.rim }
    }
}

impl<'a> MeetInTheMiddle<'a> {
    /// Plans the count to `depth` in `shares` parts, or says why cosets cannot split it. The plan
    /// never depends on `resources`, which can only refuse it.
    pub fn new(
        space: &'a Space,
        depth: u64,
        shares: usize,
        symmetry: bool,
        resources: Resources<'a>,
    ) -> Result<Unless<Self>> {
        let states = space.states.to_f64().unwrap_or(f64::MAX);
        let most = if space.is_guarded() { states / UNUSUAL } else { states };
        Self::within(space, depth, shares, symmetry, most, resources)
    }

    /// As [`new`](Self::new), if there are fewer than `most` products.
    pub fn within(
        space: &'a Space,
        depth: u64,
        shares: usize,
        symmetry: bool,
        most: f64,
        resources: Resources<'a>,
    ) -> Result<Unless<Self>> {
        const TOO_DEEP: &str = "the depth takes in too much of the space";
        let costs = space.costs();
        let max_cost = match (costs.first(), costs.last()) {
            _ if space.subgroup().is_some() => return Ok(Err("its cases are cosets already")),
            (Some(0), _) => return Ok(Err("some turns cost nothing")),
            (_, Some(&max_cost)) if depth > 0 => max_cost,
            _ => return Ok(Err("there is only the goal to count")),
        };
        let Ok(depth) = u16::try_from(depth) else { return Ok(Err(TOO_DEEP)) };
        let Some(places) = Places::new(space) else { return Ok(Err("its pieces twist too much")) };
        let near = ((u64::from(depth) + max_cost) / 2).min(depth.into());
        let rim = (near + 1).saturating_sub(max_cost);
        let radii = Radii { depth, near: near as u16, rim: rim as u16 };

        resources.progress.stage("halves", near);
        let mut near = Ball::of_states(&places, space)?;
        let mut words = Ball::of_words(&places, space, &space.goals[0])?;
        let small_space = most / space.symmetries.len() as f64 / 4.0 <= resources.memory as f64;
        // Sorting the halves takes at least half as much again as they do.
        let sorted = resources.memory as f64 / 3.0;
        for distance in 1..=radii.near.max(radii.words()) {
            near.grow(&places, distance.min(radii.near), sorted + words.held(), resources)?;
            words.grow(&places, distance.min(radii.words()), sorted + near.held(), resources)?;
            // With fewer products than states, the table cannot turn out to be complete.
            if near.len() as f64 * words.len() as f64 >= most {
                return Ok(Err(TOO_DEEP));
            }
            let need = near.forecast(radii.near) + words.forecast(radii.words());
            if near.len() > STEADY && need > DOUBT * resources.memory as f64 && !small_space {
                return Err(Error::too_large("each share needs about", need, resources.memory));
            }
            resources.progress.advance(1);
        }
        let planner = ViewPlanner::new(space, &places, &near, &words, radii, shares, symmetry);
        Ok(planner.best_view().map(|view| Self {
            space,
            places,
            radii,
            near,
            words,
            view,
            counts_classes: false,
            resources,
        }))
    }

    /// The same count with these classes, unless some of their symmetries split a coset.
    pub fn with_classes(self, classes: &SymmetryClasses) -> Option<Self> {
        let fits = classes.are_those_of(self.view.symmetries.len(), self.view.inversion);
        (fits && self.space.merges.len() == 1).then_some(Self { counts_classes: true, ..self })
    }

    /// Labelled facts for `--explain`.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let View { cosets, classes, .. } = self.view;
        let [least, all] = [self.least_bytes(), self.tables() + self.view.heaviest]
            .map(|bytes| bytesize::ByteSize(bytes as u64));
        vec![
            ("halves", format!("{} states and {} words", self.near.len(), self.words.len())),
            ("cosets", format!("about {cosets:.0}, in about {classes:.0} classes")),
            ("memory", format!("about {all} on one thread, or {least} in several passes")),
        ]
    }

    /// An estimate of the least memory in which it can count.
    pub fn least_bytes(&self) -> f64 {
        self.tables() + self.view.heaviest / deduplicator::PASSES as f64
    }

    /// An estimate of one share's time on one core.
    pub fn nanoseconds(&self) -> f64 {
        self.view.nanoseconds
    }

    /// The most bytes that are held while the halves are sorted and the classes listed.
    fn tables(&self) -> f64 {
        let near = Near::bytes(&self.places, &self.near, &self.view);
        let words = Words::bytes(&self.words, &self.view);
        let classes = classes::bytes(self.space, &self.view);
        self.words.bytes() + self.near.bytes() + near + words + classes
    }

    pub fn count(self, shard: Shard) -> Result<CosetCounts> {
        let tables = self.tables();
        let Self { space, places, radii, near, words, view, counts_classes, resources } = self;
        if tables > resources.memory as f64 {
            return Err(Error::too_large("each share needs at least", tables, resources.memory));
        }
        let (own_ball, each_word) = (words.bytes(), Words::bytes(&words, &view));
        let lookups = (size_of::<Meeting>() * words.len()) as f64;
        let mut held = Near::bytes(&places, &near, &view) + classes::bytes(space, &view);
        let (sorted, (shared, listed)) = rayon::join(
            || Near::new(&places, &near, radii.rim, &Junctions::new(space), &view),
            || {
                let words = || Words::new(&places, &words, &view);
                let listed = classes::list(space, &places, &view, shard, resources);
                ((!space.is_guarded()).then(words), listed)
            },
        );
        drop((near, words));
        let (near, shared, (mut classes, split)) = (sorted?, shared.transpose()?, listed?);
        // A thread keeps its words for as long as the shape stays the same.
        classes.sort_by_cached_key(|class| class.member.carry(space.shape_colours()));

        let mut each = lookups;
        match &shared {
            Some(words) => held += words.held(),
            None => each = UNUSUAL * (each + own_ball + each_word),
        }
        let free = resources.memory as f64 - held;
        let workers = ((free / (each + view.heaviest / 2.0)) as usize)
            .clamp(1, rayon::current_num_threads().min(classes.len().max(1)));
        let room = free / workers as f64 - lookups;
        let scratch = |_| (Scratch::new(radii.depth), None::<(Vec<Point>, Words)>, Ok(()));
        let mut scratches = (0..workers).map(scratch).collect_vec();
        let count =
            |scratch: &mut Scratch, own: &mut Option<(Vec<Point>, Words)>, class: &Class| {
                let (mut room, shape) = (room, class.member.carry(space.shape_colours()));
                let words = match &shared {
                    Some(words) => words,
                    None => {
                        own.take_if(|(last, _)| *last != shape);
                        if own.is_none() {
                            scratch.release();
                            let others = resources.memory as f64 - room / 3.0;
                            let mut ball = Ball::of_words(&places, space, &class.member)?;
                            ball.grow(&places, radii.words(), others, resources)?;
                            let excess = ball.held() + Words::bytes(&ball, &view) - room;
                            if excess > SLACK {
                                let need = resources.memory as f64 + excess;
                                return Err(Error::too_large(
                                    "each share needs about",
                                    need,
                                    resources.memory,
                                ));
                            }
                            *own = Some((shape, Words::new(&places, &ball, &view)?));
                        }
                        let (_, words) = own.as_ref().expect("they were just made");
                        room -= words.held();
                        words
                    }
                };
                let mut coset = Coset::new(space, &places, &view, &near, words, class, radii.depth);
                coset.symmetric =
                    counts_classes.then(|| SelfSymmetries::of(&places, &view, class)).flatten();
                scratch.count(&coset, room, resources)
            };
        resources.progress.stage("cosets", classes.len() as u64);
        resources.share(&mut scratches, classes.len(), 1, |(scratch, own, outcome), at| {
            if outcome.is_ok() {
                *outcome = count(scratch, own, &classes[at.start]);
            }
        })?;
        let mut counts = vec![0; usize::from(radii.depth) + 1];
        let mut fixing = vec![Fixing::default(); counts.len()];
        for (scratch, _, outcome) in scratches {
            outcome?;
            fixing.iter_mut().zip(scratch.fixing).for_each(|(sum, more)| add_fixing(sum, more, 1));
            counts.iter_mut().zip(scratch.counts).for_each(|(sum, count)| *sum += count);
        }
        Ok(CosetCounts { counts, split, fixing })
    }
}

/// Whether doing `perm` keeps together the stickers of each colour.
fn keeps_partition(colours: &[Point], perm: &Perm) -> bool {
    puzzlec_space::numbered(perm.carry(colours)) == colours
}
