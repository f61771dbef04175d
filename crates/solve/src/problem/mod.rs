//! A space made ready for solving: its steps as tables of cubie indices, and its goal as a set of
//! keys.

mod automaton;
mod cubies;
mod move_table;
mod scale;
mod symmetries;

pub use automaton::{Automaton, Word};
pub use cubies::{CubieEncoding, CubieIndex, STRIDE};
pub use move_table::MoveTable;
pub use scale::Scale;
pub use symmetries::{Symmetries, Symmetry};

use std::sync::Mutex;

use itertools::Itertools;
use num_traits::ToPrimitive;
use puzzlec_base::error::{Error, Result};
use puzzlec_group::{Perm, Point};
use puzzlec_space::Space;
use rustc_hash::{FxHashMap, FxHashSet};

/// The most steps of which a set is one word, as a search from both ends needs.
pub const SET_STEPS: usize = 64;
/// Memory that the tables of steps may take, however little is allowed for pruning tables.
const LEAST_MEMORY: u64 = 16 << 20;

pub struct Problem {
    pub space: Space,
    pub cubies: CubieEncoding,
    /// The steps towards the goal: the space's own, undone.
    pub steps: Vec<Perm>,
    pub costs: Vec<u32>,
    pub cheapest: u32,
    pub max_cost: u32,
    pub automaton: Automaton,
    /// The most steps that may follow a first one.
    pub branching: usize,
    pub scale: Scale,
    pub symmetries: Symmetries,
    /// Whether a solution may be built from its end as well as from its start.
    pub two_ended: bool,
    /// The move table: for each cubie index, its image under each *move*. The moves are the steps,
    /// then one that does nothing, and in a two-ended search the premoves: the steps made before
    /// the state.
    pub move_table: MoveTable,
    pub moves: usize,
    /// How many patterns the steps make of each colouring that has been counted.
    pub(crate) counts: Mutex<FxHashMap<Vec<Point>, f64>>,
    goal_terms: Vec<u64>,
    goal_keys: FxHashSet<u64>,
    /// The goals' labels, where a pattern of colours does not tell states apart.
    goal_cosets: Option<FxHashSet<Vec<Point>>>,
    /// The pieces of a piece orbit that every step permutes oddly just when its cost is odd.
    parity: Option<usize>,
}

impl Problem {
    /// The problem of a space in which every step costs something.
    pub fn new(space: Space, symmetry: Symmetry, memory: u64) -> Result<Self> {
        debug_assert!(!space.is_guarded(), "a problem has one shape");
        debug_assert!(space.steps.iter().all(|step| (1..=u32::MAX.into()).contains(&step.cost)));
        let steps = space.steps.iter().map(|step| step.case.perm.inverse()).collect_vec();
        let costs = space.steps.iter().map(|step| step.cost as u32).collect_vec();
        let (scale, symmetries) = Scale::choose(&space, &costs, symmetry);
        let invertible = symmetries.inversion;
        let two_ended = invertible && steps.len() <= SET_STEPS;
        let moves = 1 + steps.len() * if two_ended { 2 } else { 1 };
        let entries = CubieEncoding::count(space.piece_orbits()).next_power_of_two() as f64;
        let bytes = entries * (8 * moves + 64) as f64;
        if bytes > memory.clamp(LEAST_MEMORY, 1 << 33) as f64 {
            return Err(Error::too_large(
                "searching this puzzle needs about",
                bytes,
                memory.min(1 << 33),
            ));
        }

        let cubies = CubieEncoding::new(space.piece_orbits());
        let behind = space.steps.iter().take(moves - 1 - steps.len()).map(|step| &step.case.perm);
        let rows = cubies.table(|sticker, place| {
            let made = steps.iter().map(|step| cubies.of(sticker, step.image(place)));
            let before = behind.clone().map(|undo| cubies.of(undo.image(sticker), place));
            made.chain([cubies.of(sticker, place)]).chain(before).collect_vec()
        });
        let move_table = MoveTable::new(
            std::iter::repeat_n(0, moves).chain(rows.into_iter().flatten()).collect(),
        );

        let goal_terms = cubies.terms(space.colours(), u64::MAX);
        let key = |goal| sum(&goal_terms, cubies.state(goal).into_iter());
        let automaton = Automaton::new(&steps, &costs);
        let seconds =
            automaton.successors(Automaton::START).map(|(_, after)| automaton.width(after));
        let mut problem = Self {
            branching: seconds.max().unwrap_or(0),
            automaton,
            scale,
            symmetries,
            goal_keys: space.goals.iter().map(key).collect(),
            goal_cosets: space
                .subgroup()
                .is_some()
                .then(|| space.goals.iter().map(|g| space.labels(g)).collect()),
            cheapest: costs.iter().copied().min().unwrap_or(1),
            max_cost: costs.iter().copied().max().unwrap_or(1),
            parity: None,
            space,
            cubies,
            steps,
            costs,
            counts: Mutex::default(),
            two_ended,
            move_table,
            moves,
            goal_terms,
        };
        problem.parity = (0..problem.space.piece_orbits().len()).find(|&orbit| {
            let mut steps = problem.steps.iter().zip(&problem.costs);
            invertible && steps.all(|(step, cost)| problem.parity_on(orbit, step) == cost % 2)
        });
        Ok(problem)
    }

    /// An estimate of its size, with the chains and the forms of each step that its space holds.
    pub fn bytes(&self) -> u64 {
        let steps = 8 * self.steps.len() * (2 * self.space.degree() + 64);
        let own = size_of_val(&self.move_table[..]) + size_of_val(&self.goal_terms[..]) + steps;
        own as u64 + self.automaton.bytes() + 4 * self.space.group().bytes()
    }

    /// Whether a table of `patterns` entries tells all its states apart.
    pub fn is_whole(&self, patterns: f64) -> bool {
        self.space.states.to_f64().is_some_and(|states| patterns >= states)
    }

    /// The end of the solution at which a move is made, and its step.
    #[inline(always)]
    pub fn step_of(&self, move_index: usize) -> Option<(usize, usize)> {
        let (steps, end) = (self.steps.len(), usize::from(move_index > self.steps.len()));
        (move_index != steps).then(|| (end, move_index - end * (steps + 1)))
    }

    /// The state after a move.
    pub fn then(
        &self,
        state: &[CubieIndex],
        move_index: usize,
    ) -> impl Iterator<Item = CubieIndex> {
        let (table, moves) = (&self.move_table[..], self.moves);
        state.iter().map(move |&cubie| table[cubie as usize * moves + move_index])
    }

    /// The state after the steps of `word`.
    pub fn then_all(
        &self,
        state: &[CubieIndex],
        word: &[usize],
    ) -> impl Iterator<Item = CubieIndex> {
        let (table, moves) = (&self.move_table[..], self.moves);
        let step = move |cubie: CubieIndex, &step: &usize| table[cubie as usize * moves + step];
        state.iter().map(move |&cubie| word.iter().fold(cubie, step))
    }

    /// A key of all that the goal tells apart.
    #[inline]
    pub fn key(&self, state: impl Iterator<Item = CubieIndex>) -> u64 {
        sum(&self.goal_terms, state)
    }

    /// Whether a state meets the goal. Patterns are compared by keys of 64 bits. A wrong match
    /// would be caught when the solution is replayed.
    #[inline]
    pub fn is_goal(&self, state: impl Iterator<Item = CubieIndex> + Clone) -> bool {
        self.goal_keys.contains(&self.key(state.clone()))
            && (self.goal_cosets.as_ref())
                .is_none_or(|goals| goals.contains(&self.space.labels(&self.cubies.perm(state))))
    }

    /// The least length from `length` up that a solution of `state` can have.
    pub fn possible_length(&self, state: &Perm, length: u32) -> u32 {
        length + self.parity.map_or(0, |orbit| (length + self.parity_on(orbit, state)) % 2)
    }

    fn parity_on(&self, orbit: usize, perm: &Perm) -> u32 {
        let pieces = &self.space.piece_orbits()[orbit];
        let slot = |at: usize| (perm.image(pieces[at].start) - pieces[0].start) / pieces[0].len();
        let cycles = Perm::from_fn(pieces.len(), slot).cycles();
        cycles.iter().map(|cycle| cycle.len() as u32 - 1).sum::<u32>() % 2
    }

    /// What a step has in common with those that symmetries take it to.
    pub fn least_conjugate(&self, step: usize) -> Option<Perm> {
        self.symmetries.all.iter().map(|by| self.steps[step].conjugate(by)).min()
    }

    /// For each symmetry that leaves `state` and the costs as they are, what it makes of each step.
    pub fn symmetries_of(&self, state: &Perm) -> Vec<Vec<usize>> {
        let labels = self.space.labels(state);
        let keeping = self.symmetries.all[1..self.symmetries.of_goal].iter();
        let keeping =
            keeping.filter(|by| self.space.labels(&state.conjugate(by)) == labels).collect_vec();
        if keeping.is_empty() {
            return Vec::new();
        }
        let index: FxHashMap<&Perm, usize> = self.steps.iter().zip(0..).collect();
        let images = |by| self.steps.iter().map(|step| index[&step.conjugate(by)]).collect_vec();
        let keeps_costs =
            |images: &Vec<usize>| images.iter().map(|&it| &self.costs[it]).eq(&self.costs);
        keeping.into_iter().map(images).filter(keeps_costs).collect()
    }
}

pub(crate) fn sum(terms: &[u64], state: impl Iterator<Item = CubieIndex>) -> u64 {
    state.map(|cubie| terms[cubie as usize]).fold(0, u64::wrapping_add)
}
