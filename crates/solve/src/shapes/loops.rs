//! Minkwitz's method on a graph of shapes. A solution goes to the root's shape, round loops that
//! return to it, and on to the goal's shape. The loops are a word in the root's group, so it is
//! long, but quick.

use indexmap::IndexMap;
use itertools::Itertools;
use num_traits::ToPrimitive;
use puzzlec_group::{Chain, Perm, Words};
use puzzlec_space::{Pieces, ShapeGraph, ShapeState};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Word;
use super::goal_set::GoalSet;
use super::layout::Layout;

/// Loops that are used even if fewer make the whole group, since they shorten words.
const LOOPS: usize = 32;
/// The most repeats of a one-way loop that may stand for its inverse.
const REPEATS: usize = 10_000;

pub struct LoopWords {
    words: Words,
    /// The edges of each generator.
    spellings: Vec<Word>,
    /// For each shape, the fewest edges from there to the root's.
    inward: Vec<Word>,
    /// The edges from the root's shape to the goal, and the member from which they meet it.
    outward: Word,
    goal: Perm,
}

impl LoopWords {
    /// The tables of words, or `None` if they do not fill in good time. Words are shortest where
    /// the pieces that the layout takes first are solved.
    pub fn new(
        graph: &ShapeGraph,
        pieces: Pieces,
        goal_set: &GoalSet,
        layout: &Layout,
    ) -> Option<Self> {
        let degree = graph.root.degree();
        let [outward, inward] = [false, true].map(|inward| tree(graph, inward));
        let length = |&(from, edge): &(u32, u32)| {
            outward[from as usize].len() + inward[graph.edges[edge as usize].to as usize].len()
        };
        let mut loops = IndexMap::<Perm, Word, FxBuildHasher>::default();
        for (from, edge) in graph.all_edges().sorted_by_key(length) {
            let to = graph.edges[edge as usize].to as usize;
            let word = [&outward[from as usize][..], &[edge], &inward[to]].concat();
            loops.entry(product(graph, &word)).or_insert(word);
        }

        let (mut chosen, mut group) = (IndexMap::new(), Chain::trivial(0..degree));
        for (member, word) in loops.iter().filter(|(member, _)| !member.is_identity()) {
            let is_new = !group.contains(member);
            if is_new || chosen.len() < LOOPS {
                let repeated = || {
                    let times = member.order().to_usize().filter(|&order| order <= REPEATS)?;
                    Some(word.repeat(times - 1))
                };
                let back = loops.get(&member.inverse()).cloned().or_else(repeated)?;
                chosen.extend([(member.inverse(), back), (member.clone(), word.clone())]);
            }
            if is_new {
                group = pieces.group(chosen.keys()).ok()?;
            }
        }

        let nearest =
            goal_set.states.iter().min_by_key(|state| outward[state.shape as usize].len())?;
        let outward = outward[nearest.shape as usize].clone();
        let goal = nearest.member.then(&product(graph, &outward).inverse());
        let base = layout.stickers().chain(goal_set.projection.kinds(pieces).into_iter().flatten());
        let base = base.unique().map(|sticker| goal.image(sticker));
        let (generators, spellings) = chosen.into_iter().unzip();
        let negligible =
            |member: &Perm| goal_set.projection.ignores(&member.conjugate(&goal.inverse()));
        let words = Words::new(&group, base, generators, negligible, pieces.budget()).ok()?;
        Some(Self { words, spellings, inward, outward, goal })
    }

    /// Edges and self-symmetries that take a state, whose member is the group's, to the goal.
    pub fn solve(&self, graph: &ShapeGraph, start: &ShapeState) -> Word {
        let inward = &self.inward[start.shape as usize];
        let left = self.goal.inverse_then(&start.member).then(&product(graph, inward));
        let loops = self.words.undoing(&left).into_iter().flat_map(|at| &self.spellings[at]);
        inward.iter().chain(loops).chain(&self.outward).copied().collect()
    }
}

/// For each shape, the fewest edges that lead there from the root's, or else `inward`.
fn tree(graph: &ShapeGraph, inward: bool) -> Vec<Word> {
    let ends = graph.all_edges().map(|(from, edge)| {
        let to = graph.edges[edge as usize].to;
        if inward { (to, (from, edge)) } else { (from, (to, edge)) }
    });
    let neighbours: FxHashMap<_, _> = ends.into_group_map().into_iter().collect();
    let mut words = IndexMap::<u32, Word, FxBuildHasher>::from_iter([(0, Word::new())]);
    for next in 0..graph.shapes() {
        let (&shape, word) = words.get_index(next).expect("every shape leads to every other");
        let word = word.clone();
        for &(other, edge) in neighbours.get(&shape).into_iter().flatten() {
            let parts = if inward { [&[edge], &word[..]] } else { [&word[..], &[edge]] };
            words.entry(other).or_insert_with(|| parts.concat());
        }
    }
    words.sort_unstable_keys();
    words.into_values().collect()
}

/// The product of the elements along a word.
fn product(graph: &ShapeGraph, word: &[u32]) -> Perm {
    let start = ShapeState { shape: 0, member: graph.elements[0].clone() };
    graph.after(&start, word).member
}
