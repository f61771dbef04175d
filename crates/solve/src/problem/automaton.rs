//! The automaton of canonical sequences.
//!
//! A sequence is canonical when no step can slide back, past steps that it commutes with, to come
//! before a later-numbered step or to meet one that it merges with; and when no step is repeated
//! more often than pays. Every position has a shortest sequence of that form. A state of the
//! automaton is the set of steps that would break these rules next.
//!
//! The rules read the same from either end, so a search that builds a sequence from both ends runs
//! the automaton once for each.

use indexmap::IndexSet;
use itertools::Itertools;
use num_traits::ToPrimitive;
use puzzlec_group::Perm;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Points that comparing all pairs of steps may visit. Past this, every sequence is allowed.
const PAIR_WORK: usize = 1 << 27;
/// Transitions. Past this, a state remembers only the last step.
const TRANSITIONS: usize = 1 << 20;
/// Repeats of one step that are counted.
const LONGEST_RUN: usize = 32;

/// A sequence of steps, by number.
pub type Word = Vec<usize>;

pub struct Automaton {
    steps: usize,
    /// Words of 64 bits in a set of steps.
    blocks: usize,
    /// For each state, the set of steps that may follow.
    allowed: Vec<u64>,
    next: Vec<u32>,
    /// For each step, a state that forbids only what merges with it.
    loose: Vec<u32>,
    /// The relation of each pair of steps. It is empty if they are too many to compare.
    relations: Vec<Relation>,
    runs: Vec<RunLimit>,
}

#[derive(Clone, Copy, Default)]
struct Relation {
    commutes: bool,
    /// In either order, the two do nothing, or what one step does at no greater cost.
    merges: bool,
}

/// The shortest run of a step that is not canonical.
#[derive(Clone, Copy)]
struct RunLimit {
    length: usize,
    /// A step whose run of that length does the same at the same cost, as `U U` does for `U' U'`.
    twin: Option<usize>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    forbidden: Vec<bool>,
    /// The last step and how often it has been made, if that matters.
    run: Option<(usize, usize)>,
}

impl Automaton {
    pub const START: u32 = 0;

    /// The automaton of some distinct steps, each with a cost above 0.
    pub fn new(perms: &[Perm], costs: &[u32]) -> Self {
        let steps = perms.len();
        let mut automaton = Self {
            steps,
            blocks: steps.div_ceil(64).max(1),
            allowed: Vec::new(),
            next: Vec::new(),
            loose: Vec::new(),
            relations: Vec::new(),
            runs: Vec::new(),
        };
        if steps * steps * perms.first().map_or(0, Perm::degree).max(64) <= PAIR_WORK {
            automaton.compare(perms, costs);
        }
        if !automaton.build(true) {
            automaton.build(false);
        }
        automaton
    }

    fn compare(&mut self, perms: &[Perm], costs: &[u32]) {
        let index: FxHashMap<&Perm, usize> = perms.iter().zip(0..).collect();
        let within = |perm: &Perm, cost: usize| {
            perm.is_identity() || index.get(perm).is_some_and(|&at| costs[at] as usize <= cost)
        };
        let relation = |(a, b): (usize, usize)| {
            let (forth, back) = (perms[a].then(&perms[b]), perms[b].then(&perms[a]));
            let cost = (costs[a] + costs[b]) as usize;
            Relation {
                commutes: forth == back,
                merges: within(&forth, cost) && within(&back, cost),
            }
        };
        self.relations = (0..self.steps).cartesian_product(0..self.steps).map(relation).collect();
        let run = |(step, perm): (usize, &Perm)| {
            let order = perm.order().to_usize().unwrap_or(usize::MAX);
            let inverse = index.get(&perm.inverse()).copied();
            let ends = |length: usize| {
                let cost = length * costs[step] as usize;
                let rest = order.saturating_sub(length);
                let round = inverse.map(|at| (rest.saturating_mul(costs[at] as usize), rest, at));
                let round = round.filter(|&round| round < (cost, length, step));
                let twin = round.filter(|round| (round.0, round.1) == (cost, length));
                (round.is_some() || within(&perm.power(length as i64), cost))
                    .then_some(RunLimit { length, twin: twin.map(|(.., at)| at) })
            };
            (2..=LONGEST_RUN).find_map(ends).unwrap_or(RunLimit { length: usize::MAX, twin: None })
        };
        self.runs = perms.iter().enumerate().map(run).collect();
    }

    pub fn bytes(&self) -> u64 {
        (size_of_val(&self.allowed[..])
            + size_of_val(&self.next[..])
            + size_of_val(&self.relations[..])) as u64
    }

    fn relation(&self, a: usize, b: usize) -> Relation {
        self.relations.get(a * self.steps + b).copied().unwrap_or_default()
    }

    /// Returns false if there are too many states that `remember` more than the last step.
    fn build(&mut self, remember: bool) -> bool {
        let mut states = IndexSet::<State, FxBuildHasher>::default();
        states.insert(State { forbidden: vec![false; self.steps], run: None });
        if self.relations.is_empty() {
            self.allowed = self.set(&states[0].forbidden).collect();
            (self.next, self.loose) = (vec![0; self.steps], vec![0; self.steps]);
            return true;
        }
        let loose = |step| {
            let forbidden = (0..self.steps).map(|next| self.relation(step, next).merges).collect();
            states.insert_full(State { forbidden, run: None }).0 as u32
        };
        self.loose = (0..self.steps).map(loose).collect();
        let (mut allowed, mut next) = (Vec::new(), Vec::new());
        while let Some(state) = states.get_index(allowed.len() / self.blocks).cloned() {
            allowed.extend(self.set(&state.forbidden));
            for step in 0..self.steps {
                let after = (!state.forbidden[step]).then(|| self.after(&state, step, remember));
                next.push(after.map_or(0, |after| states.insert_full(after).0 as u32));
            }
            if remember && states.len() * self.steps * self.blocks > TRANSITIONS {
                return false;
            }
        }
        (self.allowed, self.next) = (allowed, next);
        true
    }

    fn after(&self, state: &State, step: usize, remember: bool) -> State {
        let made =
            state.run.filter(|&(last, _)| remember && last == step).map_or(1, |(_, n)| n + 1);
        let longest = self.runs[step].length - 1;
        let forbids = |next: usize| {
            let Relation { commutes, merges } = self.relation(step, next);
            merges
                || commutes && (next < step || remember && state.forbidden[next])
                || next == step && made == longest
        };
        let counts = made < longest && longest < LONGEST_RUN;
        State {
            forbidden: (0..self.steps).map(forbids).collect(),
            run: counts.then_some((step, made)),
        }
    }

    fn set(&self, forbidden: &[bool]) -> impl Iterator<Item = u64> {
        let has = move |step: usize| u64::from(forbidden.get(step) == Some(&false));
        (0..self.blocks).map(move |block| (0..64).map(|bit| has(64 * block + bit) << bit).sum())
    }

    /// The steps that may follow, as a set.
    #[inline(always)]
    pub fn allowed(&self, state: u32) -> &[u64] {
        &self.allowed[state as usize * self.blocks..][..self.blocks]
    }

    /// How many steps may follow.
    pub fn width(&self, state: u32) -> usize {
        self.allowed(state).iter().map(|set| set.count_ones() as usize).sum()
    }

    fn allows(&self, state: u32, step: usize) -> bool {
        self.allowed(state)[step / 64] >> (step % 64) & 1 == 1
    }

    /// Each step that may follow, and the state after it.
    pub fn successors(&self, state: u32) -> impl Iterator<Item = (usize, u32)> {
        let steps = (0..self.steps).filter(move |&step| self.allows(state, step));
        steps.map(move |step| (step, self.next(state, step)))
    }

    #[inline(always)]
    pub fn next(&self, state: u32, step: usize) -> u32 {
        self.next[state as usize * self.steps + step]
    }

    /// A state after `step` that every symmetry respects, since it asks for no order.
    pub fn loosely_after(&self, step: usize) -> u32 {
        self.loose[step]
    }

    pub fn commute(&self, a: usize, b: usize) -> bool {
        self.relation(a, b).commutes
    }

    /// The canonical way to write a word, unless some of its steps merge.
    pub fn canonical(&self, word: &[usize]) -> Option<Word> {
        let mut sorted = self.sorted(word.iter().copied());
        if !self.runs.is_empty() {
            let runs = sorted.iter().dedup_with_count().flat_map(|(length, &step)| {
                let twin = self.runs[step].twin.filter(|_| self.runs[step].length == length);
                std::iter::repeat_n(twin.unwrap_or(step), length)
            });
            sorted = self.sorted(runs);
        }
        let follow = |state, &step| self.allows(state, step).then(|| self.next(state, step));
        sorted.iter().try_fold(Self::START, follow).map(|_| sorted)
    }

    /// Each step slides back to before the earliest later-numbered step that it can reach.
    fn sorted(&self, word: impl Iterator<Item = usize>) -> Word {
        let mut sorted = Word::new();
        for step in word {
            let passed =
                sorted.iter().rev().take_while(|&&other| self.commute(other, step)).count();
            let reach = sorted.len() - passed..sorted.len();
            sorted.insert(reach.clone().find(|&at| sorted[at] > step).unwrap_or(reach.end), step);
        }
        sorted
    }
}
