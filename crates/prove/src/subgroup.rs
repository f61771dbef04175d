//! Choosing the subgroup.
//!
//! A good subgroup has many short words, as a pass then does the work of many seeds. The candidates
//! are the subgroups that some of the steps generate, and the stabilisers of more and more pieces.
//! The latter may hold few steps or none, so a pass uses *loops*: the short words that lie in the
//! subgroup. The choice is by an estimate of the time, and is the same on every machine.

use indexmap::IndexMap;
use itertools::Itertools;
use puzzlec_base::{Error, ErrorKind, Result, mistake, option, units::bytes};
use puzzlec_group::{Chain, Perm, Point, orbits, random};
use puzzlec_space::estimates::proof::{
    BIT, COSET, COSET_STEP, FACTORED_LOOPS, PATTERN, SEED, dearness, slowness,
};
use rand::seq::SliceRandom;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cosets::Split;
use super::layout::Sides;
use super::moves::{Moves, order};
use super::quotient::Factors;

/// The most states in a coset, and the most cosets.
const STATES: f64 = (1u64 << 40) as f64;
const COSETS: f64 = u32::MAX as f64;
/// The most members of a subgroup whose distances are kept.
pub const LAST_PHASE: f64 = (1 << 29) as f64;
/// The most loops, and the greatest cost that is tried for them, in steps of the greatest cost.
const LOOPS: usize = 64;
const LONGEST: usize = 7;
/// Members of the group and of a subgroup that are listed, to see how they grow.
const BALL: usize = 20_000;
const SUBGROUP_BALL: usize = 1500;
/// Random orders in which steps are added to a subgroup.
const TRIES: usize = 32;
/// Solutions that the seeds and the passes find for a state at first, on average. They are so
/// unevenly spread that some states in a million may still be left.
pub const COVERAGE: f64 = 36.0;

/// A member of the subgroup, and its cost.
pub type Loop = (Perm, usize);

pub struct Subgroup {
    pub chain: Chain,
    /// A name for the orbit of each place.
    pub orbit: Vec<usize>,
    /// Their products are all the members within the cost `span`.
    pub loops: Vec<Loop>,
    pub span: usize,
    pub factors: Option<Factors>,
    pub sides: Sides,
    pub split: Split,
    /// About the states in a coset.
    pub states: f64,
    /// For each cost, about the states that the passes make of a seed that does not end in a loop,
    /// and the share of the words that are such seeds.
    pub reach: Vec<f64>,
    pub fresh: f64,
    /// The reach of the longest seeds that a usual coset needs.
    pub last_reach: f64,
    /// The time of a seed, as a multiple of [`SEED`].
    pub dearness: f64,
    /// About the ratio of the words of one cost to those of the cost before.
    pub growth: f64,
}

/// The members at each cost, as far as they were listed.
#[derive(Clone)]
struct Ball(Vec<Vec<Perm>>);

impl Ball {
    /// The ball of `loops`. A member of `offered` that they do not make at its cost joins them.
    fn new(degree: usize, loops: &mut Vec<Loop>, offered: &[Vec<Perm>], most: usize) -> Self {
        let mut spheres = vec![vec![Perm::identity(degree)]];
        let mut seen: FxHashSet<Perm> = spheres[0].iter().cloned().collect();
        while spheres.len() < offered.len() || seen.len() < most && spheres.len() < 256 {
            let (cost, mut sphere) = (spheres.len(), Vec::new());
            for (step, price) in loops.iter().filter(|(_, price)| *price <= cost) {
                let made = spheres[cost - price].iter().map(|member| member.then(step));
                sphere.extend(made.filter(|member| seen.insert(member.clone())));
            }
            for member in offered.get(cost).into_iter().flatten() {
                if seen.insert(member.clone()) {
                    loops.push((member.clone(), cost));
                    sphere.push(member.clone());
                }
            }
            spheres.push(sphere);
        }
        Self(spheres)
    }

    fn listed(&self, cost: usize) -> f64 {
        self.0[..=cost].iter().map(Vec::len).sum::<usize>() as f64
    }

    fn growth(&self) -> f64 {
        let (radius, span) = (self.0.len() - 1, self.0.len() / 3);
        (self.listed(radius) / self.listed(radius - span)).powf(1.0 / span.max(1) as f64)
    }

    /// About the members within a cost, if the ball went on growing as it has.
    fn within(&self, cost: usize) -> f64 {
        let known = cost.min(self.0.len() - 1);
        self.listed(known) * self.growth().powi((cost - known) as i32)
    }
}

/// A subgroup that has yet to be laid out. Its time is without that.
struct Candidate {
    chain: Chain,
    loops: Vec<Loop>,
    span: usize,
    factors: Option<Factors>,
    states: f64,
    reach: Vec<f64>,
    fresh: f64,
    last_reach: f64,
    nanoseconds: f64,
}

impl Subgroup {
    /// The best subgroup for showing that all is within `bound`: the `given` one, if there is one.
    pub fn choose(moves: &Moves, given: Option<Chain>, bound: usize, memory: u64) -> Result<Self> {
        let mut steps = moves.steps.iter().cloned().zip(moves.costs.iter().copied()).collect();
        let most = BALL.min(order(&moves.group) as usize);
        let ball = Ball::new(moves.degree(), &mut steps, &[], most);
        let is_given = given.is_some();
        let chains = match given {
            Some(chain) => vec![chain],
            None if order(&moves.group) / order(&moves.alike) > STATES * COSETS => Vec::new(),
            None => [of_steps(moves)?, stabilisers(moves, &ball)?].concat(),
        };
        let mut candidates = Vec::new();
        for chain in chains.into_iter().filter(|chain| moves.group.index(chain) <= COSETS) {
            candidates.extend(weighed(moves, &ball, chain, bound)?);
        }
        candidates.sort_by(|a, b| a.nanoseconds.total_cmp(&b.nanoseconds));
        let (mut need, mut best, mut least) = (f64::INFINITY, None, f64::INFINITY);
        for candidate in candidates {
            let Candidate { chain, loops, span, states, reach, fresh, last_reach, .. } = candidate;
            if candidate.nanoseconds >= least {
                break;
            }
            let moving = if candidate.factors.is_some() { &loops[..] } else { &[] };
            let Some(sides) = Sides::choose(moves, &chain, moving)? else { continue };
            let cosets = moves.group.index(&moves.alike) / states;
            let layouts = if moves.alike.is_trivial() { 1.0 } else { cosets };
            let nanoseconds = candidate.nanoseconds + layouts * sides.patterns * PATTERN;
            if nanoseconds >= least {
                continue;
            }
            let Some(split) = Split::choose(moves, &chain)? else { continue };
            let factors = candidate.factors.filter(|_| sides.is_free);
            let tables = split.bytes(moves) + sides.bytes(moves, loops.len());
            let bytes = states * bitmap_bytes(span, &factors) + tables;
            need = need.min(bytes);
            if bytes <= memory as f64 {
                let dearness = dearness(moves.group.index(&chain));
                let (orbit, growth) = (orbits(moves.degree(), chain.generators()), ball.growth());
                least = nanoseconds;
                best = Some(Self {
                    chain,
                    orbit,
                    loops,
                    span,
                    factors,
                    sides,
                    split,
                    states,
                    reach,
                    fresh,
                    last_reach,
                    dearness,
                    growth,
                });
            }
        }
        if let Some(best) = best {
            return Ok(best);
        }
        let which = if is_given { "this subgroup is not" } else { "no subgroup was found that is" };
        let mistake = match need.is_finite() {
            true => mistake!(
                "a proof needs {} of memory, and has {}",
                bytes(need),
                bytes(memory as f64)
            )
            .hint(format!("allow more with `{}`", option("memory"))),
            false => mistake!("{which} small enough for a bitmap, with few enough cosets")
                .hint("a proof takes at most 2^32 cosets of 2^40 positions"),
        };
        Err(Error::new(ErrorKind::TooLarge, mistake))
    }
}

/// The two factors, if the loops are just their members and all cost 1.
fn factors(loops: &[Loop]) -> Option<Factors> {
    let is_among = |members: &[usize], product: Perm| {
        product.is_identity() || members.iter().any(|&at| loops[at].0 == product)
    };
    let all = (0..loops.len()).collect_vec();
    let (first, second) =
        all.iter().partition(|&&at| is_among(&all, loops[0].0.then(&loops[at].0)));
    let is_group = |members: &Vec<usize>| {
        let mut pairs = members.iter().cartesian_product(members);
        !members.is_empty() && pairs.all(|(&a, &b)| is_among(members, loops[a].0.then(&loops[b].0)))
    };
    Some([first, second]).filter(|it| it.iter().all(is_group) && loops.iter().all(|it| it.1 == 1))
}

/// About the bytes of bitmaps for a state, with one pair if there are factors.
pub fn bitmap_bytes(span: usize, factors: &Option<Factors>) -> f64 {
    let of_pair = |factors: &Factors| factors.iter().map(|it| 1.0 / (it.len() + 1) as f64).sum();
    factors.as_ref().map_or((span + 1) as f64, of_pair) / 7.5
}

/// The nanoseconds of a pass, for each state.
pub fn pass_time(loops: &[Loop], factors: &Option<Factors>) -> f64 {
    BIT * if factors.is_some() { FACTORED_LOOPS } else { (loops.len() + 1) as f64 }
}

/// Subgroups that steps and their squares generate, each with one more than another.
fn of_steps(moves: &Moves) -> Result<Vec<Chain>> {
    let squares = moves.steps.iter().map(|step| step.power(2));
    let pool = moves.steps.iter().cloned().chain(squares).unique().collect_vec();
    let (mut turns, mut random) = ((0..pool.len()).collect_vec(), random());
    // Each is named by the members of the pool that it has.
    let mut found = IndexMap::<Vec<usize>, Chain>::new();
    let mut extended = FxHashMap::<(Vec<usize>, usize), Option<Vec<usize>>>::default();
    for _ in 0..TRIES {
        turns.shuffle(&mut random);
        let mut members = Vec::new();
        for &turn in &turns {
            let key = (members.clone(), turn);
            if !members.contains(&turn) && !extended.contains_key(&key) {
                let generators = members.iter().chain([&turn]).map(|&at| pool[at].clone());
                let chain = moves.generated(&generators.collect_vec())?;
                let name = pool.iter().positions(|it| chain.contains(it)).collect_vec();
                let fits = order(&chain) <= STATES * order(&moves.alike);
                found.extend(fits.then(|| (name.clone(), chain)));
                extended.insert(key.clone(), fits.then_some(name));
            }
            members = extended.get(&key).cloned().flatten().unwrap_or(members);
        }
    }
    // Those that differ by a symmetry are as good as each other.
    let distinct = found.into_iter().unique_by(|(name, chain)| (name.len(), chain.order()));
    Ok(distinct.map(|(_, chain)| chain).collect())
}

/// The whole group, and then each time the stabiliser of the sticker that the fewest short words move.
fn stabilisers(moves: &Moves, ball: &Ball) -> Result<Vec<Chain>> {
    let (mut chains, mut kept) = (vec![moves.group.clone()], ball.clone());
    let counts = moves.colours.iter().counts();
    loop {
        let chain = &chains[chains.len() - 1];
        let score = |&sticker: &usize| {
            let share = |(cost, sphere): (usize, &Vec<Perm>)| {
                sphere.iter().filter(|it| it.image(sticker) == sticker).count() as f64
                    / ball.0[cost].len().max(1) as f64
            };
            let share: f64 = kept.0.iter().enumerate().map(share).sum();
            (counts[&moves.colours[sticker]] == 1, share.to_bits())
        };
        let moved = (0..moves.degree()).filter(|&at| chain.generators().any(|g| g.image(at) != at));
        let Some(sticker) = moved.max_by_key(score) else { return Ok(chains) };
        kept.0.iter_mut().for_each(|sphere| sphere.retain(|it| it.image(sticker) == sticker));
        let labels = (0..moves.degree()).map(|at| Point::from(at == sticker)).collect_vec();
        chains.push(moves.keeping(chain, &labels)?);
    }
}

/// A subgroup with each choice of loops, and what a proof would then take.
fn weighed(moves: &Moves, ball: &Ball, chain: Chain, bound: usize) -> Result<Vec<Candidate>> {
    let pattern = moves.group.random_element(&mut random()).carry(&moves.colours);
    let states = chain.index(&moves.keeping(&chain, &pattern)?);
    if states > STATES {
        return Ok(Vec::new());
    }
    let (all, index) = (moves.group.index(&moves.alike), moves.group.index(&chain));
    let seed = SEED * dearness(index);
    let longest = LONGEST * moves.space.max_cost() as usize;
    let inside =
        |sphere: &Vec<Perm>| sphere.iter().filter(|it| chain.contains(it)).cloned().collect();
    let offered: Vec<Vec<Perm>> = ball.0.iter().take(longest + 1).map(inside).collect();
    let mut all_loops = Vec::new();
    Ball::new(moves.degree(), &mut all_loops, &offered, 0);
    let spans = all_loops.iter().map(|(_, cost)| *cost).dedup();
    let candidate = |span: usize| {
        let mut loops = all_loops.iter().filter(|(_, cost)| *cost <= span).cloned().collect_vec();
        let most = SUBGROUP_BALL.min(order(&chain) as usize);
        let own =
            (loops.len() <= LOOPS).then(|| Ball::new(moves.degree(), &mut loops, &[], most))?;
        let factors = factors(&loops);
        let slowness = slowness(states * bitmap_bytes(span, &factors));
        let pass = pass_time(&loops, &factors);
        // The share of the words that do not end in a loop.
        let fresh = (1.0 - own.growth() / ball.growth()).max(0.2);
        let (mut density, mut coverage, mut passes, mut last_reach) = (0.0, 0.0, 0, 1.0);
        let reach = (0..=bound).map(|cost| own.within(bound - cost).min(states)).collect_vec();
        for (cost, solved) in reach.iter().enumerate().skip(1) {
            let words =
                (ball.within(cost) - ball.within(cost - 1)) * moves.goals.len() as f64 / all;
            let seeds = (fresh * words).min((COVERAGE - coverage).max(0.0) / solved);
            (density, coverage) = (density + seeds, coverage + seeds * solved);
            last_reach = if seeds > 1e-12 { *solved } else { last_reach };
            passes += usize::from(words * seed > pass);
        }
        let each = slowness * (density * seed + slowness * passes as f64 * pass) + COSET / states;
        // What is left of a large subgroup has no search of its own, so it needs more seeds.
        let each = each * if states > LAST_PHASE { 2.0 } else { 1.0 };
        let nanoseconds = all * each + COSET_STEP * index * moves.steps.len() as f64;
        let chain = chain.clone();
        Some(Candidate {
            chain,
            loops,
            span,
            factors,
            states,
            reach,
            fresh,
            last_reach,
            nanoseconds,
        })
    };
    Ok([0].into_iter().chain(spans).filter_map(candidate).collect())
}
