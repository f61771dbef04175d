//! One goal as a kernel searches for it, with its pruning tables.
//!
//! The interface is that of a whole pass, so each kernel's inner loop stays concrete. Positions are
//! those of the whole puzzle, and a word is a list of the kernel's own steps.

mod group;
mod growth;
mod shapes;

pub(super) use group::GroupSearcher;
pub(super) use growth::{Action, Growing, Tables, Upgrade};
pub(super) use shapes::{ShapeSearcher, Shapes};

use std::ops::ControlFlow;

use puzzlec_base::error::Result;
use puzzlec_group::Perm;
use puzzlec_space::Resources;
use puzzlec_space::question::Cost;

use self::shapes::ShapeWalker;
use super::ida::{Deepening, Walker};
use super::pass::{Found, Pass, Root, Visitor};
use super::problem::CubieIndex;

pub(super) trait Searcher: Tables + Send + Sync {
    fn profile(&self) -> Profile;

    /// A position as numbers, which [`bound`](Self::bound) and a walker take.
    fn encode(&self, position: &Perm) -> Vec<CubieIndex>;

    /// A lower bound on the cost of solving a state.
    fn bound(&self, state: &[CubieIndex]) -> u32;

    fn origin(&self, position: &Perm) -> Origin;

    /// The least cost from `cost` up that a solution can have, by parity alone.
    fn possible_cost(&self, _origin: &Origin, cost: u32) -> u32 {
        cost
    }

    /// The passes of one origin must come in order of cost.
    fn pass(&self, origin: &mut Origin, pass: Pass, resources: Resources) -> Result<Found>;

    /// A search from many roots at once, on one thread.
    fn walker<'s>(&'s self, resources: Resources<'s>) -> AnyWalker<'s>;

    fn cost(&self, word: &[usize]) -> u32;

    /// The free moves and turns that a word stands for, from `position` as it is held.
    fn turns(&self, position: &Perm, word: &[usize]) -> Vec<Perm>;
}

/// The facts about a search that the drivers use. Costs are in its `unit`.
#[derive(Clone, Copy)]
pub(super) struct Profile {
    pub unit: Cost,
    pub cheapest: u32,
    pub max_cost: u32,
    /// About how many steps may follow one.
    pub branching: f64,
    /// The cost of a typical step of a long sequence. Among those of one cost, cheap steps are common.
    pub typical_cost: f64,
    pub states: f64,
    /// Whether a typical state is known to be solved optimally within seconds.
    pub is_quick: bool,
    /// Whether its passes can pause.
    pub pauses: bool,
}

/// The start of an optimal search, and what its passes have learnt.
pub(super) struct Origin {
    pub state: Vec<CubieIndex>,
    deepening: Option<Deepening>,
}

#[expect(clippy::large_enum_variant, reason = "the larger is the one that must be quick")]
pub(super) enum AnyWalker<'a> {
    Group(Walker<'a>),
    Shapes(ShapeWalker<'a>),
}

impl AnyWalker<'_> {
    /// Adds a root for the next walk.
    #[inline]
    pub fn add_root(&mut self, root: Root, state: impl Iterator<Item = CubieIndex>) {
        match self {
            Self::Group(walker) => walker.add_root(root, state),
            Self::Shapes(walker) => walker.add_root(root, state),
        }
    }

    /// Finds the solutions from each root that leave at most `window` unspent, and clears the
    /// roots.
    pub fn walk(&mut self, window: u32, visitor: &mut dyn Visitor) -> ControlFlow<()> {
        match self {
            Self::Group(walker) => walker.walk(window, visitor),
            Self::Shapes(walker) => walker.walk(window, visitor),
        }
    }

    /// The roots that the tables do not rule out. It clears the roots.
    pub fn hopeful(&mut self) -> Vec<usize> {
        match self {
            Self::Group(walker) => walker.hopeful(),
            Self::Shapes(walker) => walker.hopeful(),
        }
    }

    /// Look-ups so far.
    pub fn work(&self) -> u64 {
        match self {
            Self::Group(walker) => walker.work,
            Self::Shapes(walker) => walker.work(),
        }
    }
}
