//! A question's state space, which is all that an engine sees.
//!
//! A state is named by any permutation that makes it from the goal. Making a space simplifies the
//! question: free rotations are traded for a piece held still where that is possible, stickers that
//! say nothing are dropped, and costs become whole numbers.
//!
//! Two forms of a space suit the two engines. A [`SymRawIndex`] numbers every state, and a
//! [`Packing`] fits one state into a few words.

pub mod communicator;
mod compact;
mod coset_test;
mod enumerator;
pub mod estimates;
mod fields;
mod framed;
mod grid;
mod guards;
pub mod interner;
mod labels;
mod lower;
mod move_lift;
mod obstacle;
mod packing;
mod pattern_key;
mod pieces;
mod projection;
pub mod question;
mod reach;
mod resources;
mod shape_graph;
mod shapes;
mod shuffled_keys;
pub mod simd;
mod spelled;
mod states;
mod symmetry;
mod symmetry_classes;
mod symmetry_hashes;
pub mod table;
#[cfg(target_family = "wasm")]
mod unmapped;
mod walks;

pub use coset_test::CosetGoalTest;
pub use enumerator::{CosetEnumerator, Walk};
pub use framed::{FramedPuzzle, GoalTest, GoalTests, LISTING_STEPS, Region, conjuncts};
pub use grid::{
    Building, COLUMNS, ColumnMap, Layout, MoveScratch, SymMove, SymMoves, SymRawIndex,
    symmetric_sets,
};
pub use lower::merging_group;
pub use obstacle::{chain_memory, given_up};
pub use packing::{Packing, Scratch};
pub use pattern_key::PatternKey;
pub use pieces::{Lookalikes, Pieces, alike_pieces, kinds};
pub use projection::Projection;
pub use resources::Resources;
pub use shape_graph::{ShapeGraph, ShapeState};
pub use shapes::shape_colours;
pub use spelled::{Spelled, spelled_closure, spelled_free};
pub use symmetry_classes::{Fixing, SymmetryClasses};

use std::hash::Hash;
use std::ops::Range;
use std::sync::OnceLock;

use itertools::Itertools;
use num_bigint::BigUint;
use rustc_hash::FxHashSet;

use self::compact::Compaction;
use self::move_lift::{FixedPieces, MoveLift};
use self::reach::Reach;
use self::states::States;
use crate::question::{Case, Cost, Power};
pub use puzzlec_group::numbered;
use puzzlec_group::{Chain, Perm, Point};

/// The states of a question, and the steps between them.
pub struct Space {
    /// The pieces of each piece orbit: a set of places among which pieces travel.
    piece_orbits: Vec<Vec<Range<usize>>>,
    /// The colour of each sticker: its orbit under all that leaves a state as it is.
    colours: Vec<Point>,
    /// The subgroup whose cosets the states are, unless they are patterns.
    subgroup: Option<Chain>,
    reach: Reach,
    /// The order of a state's stabiliser.
    stabiliser_order: BigUint,
    /// The states at distance 0.
    pub goals: Vec<Perm>,
    /// The turns undone: searches walk away from the goal.
    pub steps: Vec<Step>,
    /// The metric's cost of a step of cost 1.
    pub unit: Cost,
    /// The merging group, the identity first. States that differ by one of these at the end are one
    /// class.
    pub merges: Vec<Perm>,
    /// The symmetry group, the identity first. Conjugating a state by one of these keeps its
    /// distance.
    pub symmetries: Vec<Perm>,
    /// The declared symmetries of the whole puzzle, and what they and the others make of the states.
    declared: Vec<Perm>,
    symmetry_classes: OnceLock<SymmetryClasses>,
    pub states: BigUint,
    /// A lower bound on the states that are joined to the identity by steps that cost nothing.
    pub plateau: BigUint,
    /// The number of states up to `merges`.
    pub classes: BigUint,
    /// The number of classes, all at one distance, that are one position: they differ by a rotation
    /// that the moves reach but do not keep.
    pub copies: usize,
    /// The order of the group of the moves, with every piece distinct.
    pub group_order: BigUint,
    lift: MoveLift,
    /// The way in from the whole puzzle: its states, the pieces held still, the stickers kept.
    whole: States,
    fixed: Option<FixedPieces>,
    compaction: Compaction,
}

/// One way to walk away from the goal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub case: Case,
    pub cost: u64,
}

fn are_reversible(steps: &[Step]) -> bool {
    let all: FxHashSet<&Step> = steps.iter().collect();
    steps.iter().all(|step| all.contains(&Step { case: step.case.inverse(), ..*step }))
}

impl Space {
    pub fn degree(&self) -> usize {
        self.colours.len()
    }

    /// About the bytes that it holds, with the turns that it was made from.
    pub fn bytes(&self) -> u64 {
        let forms = 6 * self.steps.len() + 4 * self.shapes();
        (forms * (2 * self.whole.colours.len() + 100)) as u64
    }

    pub fn piece_orbits(&self) -> &[Vec<Range<usize>>] {
        &self.piece_orbits
    }

    pub fn colours(&self) -> &[Point] {
        &self.colours
    }

    pub fn is_guarded(&self) -> bool {
        self.steps.iter().any(|step| !step.case.guard.is_empty())
    }

    /// A colouring that shows all that any guard asks.
    pub fn shape_colours(&self) -> &[Point] {
        &self.reach.shape_colours
    }

    /// How many patterns of the [`shape_colours`](Self::shape_colours) the steps reach.
    pub fn shapes(&self) -> usize {
        self.reach.paths().len()
    }

    /// The group of the steps and the merging elements.
    pub fn group(&self) -> &Chain {
        self.reach.group.chain()
    }

    /// Whether [`group`](Self::group) fits the memory. Only a space for a census can do without it.
    pub fn has_group(&self) -> bool {
        self.reach.group.try_chain().is_ok()
    }

    /// The subgroup whose cosets the states are, if colours alone do not tell them apart.
    pub fn subgroup(&self) -> Option<&Chain> {
        self.subgroup.as_ref()
    }

    pub fn positions(&self) -> BigUint {
        &self.classes / self.copies
    }

    /// The states of the whole puzzle, with no rotation or move free.
    pub fn patterns(&self) -> BigUint {
        self.whole.count()
    }

    /// Whether some positions differ only by a free rotation, and yet are counted apart.
    pub fn counts_grips(&self) -> bool {
        self.lift.separate_goals > self.copies
    }

    /// The symmetries to use: all, or else only the identity.
    pub fn symmetries_if(&self, wanted: bool) -> &[Perm] {
        if wanted { &self.symmetries } else { &self.symmetries[..1] }
    }

    /// The greatest cost of a step, or 0.
    pub fn max_cost(&self) -> u64 {
        self.steps.iter().map(|step| step.cost).max().unwrap_or(0)
    }

    /// The most by which a state's distance can be less than that at which it is met again.
    pub fn lookback(&self) -> u64 {
        if self.is_reversible() { 2 * self.max_cost() } else { u64::MAX }
    }

    /// The costs that steps have, ascending.
    pub fn costs(&self) -> Vec<u64> {
        let mut costs: Vec<u64> = self.steps.iter().map(|step| step.cost).collect();
        costs.sort_unstable();
        costs.dedup();
        costs
    }

    /// About how many steps a state allows: those of the goal, and at least two.
    pub fn mean_steps(&self) -> f64 {
        let solved = Perm::identity(self.degree());
        self.steps.iter().filter(|step| step.case.guard.allows(&solved)).count().max(2) as f64
    }

    /// Whether every step can be undone by one of the same cost.
    pub fn is_reversible(&self) -> bool {
        are_reversible(&self.steps)
    }

    /// Whether states are the members of a group, each as far from the goal as its inverse.
    pub fn allows_inversion(&self) -> bool {
        self.is_group() && self.is_reversible()
    }

    /// Whether states are the members of a group, and the goal is its identity.
    pub fn is_group(&self) -> bool {
        self.stabiliser_order == 1u8.into()
            && matches!(&self.goals[..], [goal] if goal.is_identity())
            && !self.is_guarded()
    }

    /// Whether the goal is just the pattern that its colours make of the identity, with nothing merged.
    pub fn is_one_pattern(&self) -> bool {
        matches!(&self.goals[..], [goal] if goal.is_identity())
            && self.subgroup.is_none()
            && self.merges.len() == 1
    }

    /// The label at each place of a state. Two permutations name one state just when these agree.
    pub fn labels(&self, state: &Perm) -> Vec<Point> {
        labels(&self.colours, self.subgroup.as_ref(), state)
    }

    /// A name that two states share just when a merging element joins them.
    pub fn class(&self, state: &Perm) -> Vec<Point> {
        let merged = self.merges.iter().map(|merge| self.labels(&state.then(merge)));
        merged.min().expect("the identity is a merging element")
    }

    /// The state of a position that the moves make.
    pub fn state_of(&self, position: &Perm) -> Perm {
        self.compaction.perm(&self.regripped(position))
    }

    /// A position with the held stickers brought home.
    pub fn regripped(&self, position: &Perm) -> Perm {
        self.regrip(position).map_or_else(|| position.clone(), |by| position.then(by))
    }

    /// The merging element that brings the held stickers home after `position`, if any are held.
    fn regrip(&self, position: &Perm) -> Option<&Perm> {
        self.fixed.as_ref().filter(|fixed| !fixed.stickers.is_empty())?.regrip(position)
    }

    /// The image of each kept sticker in a `position` of the whole puzzle that is already
    /// regripped.
    pub fn kept<'a>(&'a self, position: &'a Perm) -> impl Fn(usize) -> usize + 'a {
        |sticker| self.compaction.image(position, sticker)
    }

    /// The number that each kept sticker has in the whole puzzle.
    pub fn kept_stickers(&self) -> &[usize] {
        &self.compaction.kept
    }

    /// The inverse of each step on the whole puzzle, with the regrip that follows.
    pub fn undone_steps(&self) -> Vec<Perm> {
        self.lift.steps.iter().map(|step| step.case.perm.inverse()).collect()
    }

    /// The free moves and turns that undo a path of steps, from `position` as it is held.
    pub fn unwind(&self, position: &Perm, path: &[usize]) -> Vec<Perm> {
        let owed = self.regrip(position).unwrap_or(&self.lift.merging[0]);
        self.lift.unwind(owed.clone(), path)
    }

    /// A position that the moves make and that looks like `position`.
    pub fn lookalike(&self, position: &Perm) -> Option<Perm> {
        // Finding the stabiliser took the same search many times over, and ended.
        self.whole.lookalike(position).expect("the pattern's stabiliser was found")
    }

    /// The group that merges positions of the whole puzzle, the identity first.
    pub fn merging(&self) -> impl Iterator<Item = &Perm> {
        self.lift.merging.iter()
    }

    /// The stickers of the whole puzzle that are held still, if that takes the place of merging.
    pub fn held(&self) -> Option<&[usize]> {
        self.fixed.as_ref().map(|fixed| &fixed.stickers[..])
    }

    /// A goal as a position of the whole puzzle, and a path of steps from there as a sequence.
    pub fn route(&self, goal: usize, path: &[usize]) -> (Perm, Vec<Power>) {
        (self.lift.goals[goal].position.clone(), self.lift.sequence(goal, path))
    }

    /// A proven lower bound on the greatest distance, from counting sequences.
    pub fn counting_bound(&self) -> u64 {
        // Under guards, turns that commute as permutations need not commute as moves.
        match self.lift.walks.iter().any(|step| !step.case.guard.is_empty()) {
            true => self.bound_by_walks(),
            false => self.lift.counting_bound(&self.classes),
        }
    }

    /// The same for the median distance: over half of the states are at least so far.
    pub fn median_bound(&self) -> u64 {
        self.lift.counting_bound(&(&self.classes / 2u8))
    }

    fn pieces(&self) -> impl Iterator<Item = &Range<usize>> {
        self.piece_orbits.iter().flatten()
    }
}

fn labels(colours: &[Point], subgroup: Option<&Chain>, state: &Perm) -> Vec<Point> {
    match subgroup {
        None => state.carry(colours),
        Some(subgroup) => subgroup.least_in_coset(state.clone()).inverse().images().to_vec(),
    }
}

/// Two stickers get one colour when each of `sets` has both or neither, and so too for the next
/// ones round their pieces.
fn marked_colours<'a>(
    pieces: &[Range<usize>],
    sets: impl IntoIterator<Item = &'a Vec<Point>>,
) -> Vec<Point> {
    let mut marks = vec![Vec::new(); pieces.last().map_or(0, |piece| piece.end)];
    for (index, set) in sets.into_iter().unique().enumerate() {
        for sticker in set.iter().map(|&sticker| sticker as usize) {
            let piece = &pieces[pieces.partition_point(|piece| piece.end <= sticker)];
            for other in piece.clone() {
                marks[other].push((index, (sticker + piece.len() - other) % piece.len()));
            }
        }
    }
    numbered(marks.into_iter().map(|marks| marks.into_iter().sorted().collect_vec()))
}
