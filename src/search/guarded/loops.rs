//! A solution for any position that has one: to the root's shape, round loops that return to it,
//! and on to the goal's shape. The loops are a word in the root's group, so it is long, but quick.

use indexmap::IndexMap;
use itertools::Itertools;
use num_traits::ToPrimitive;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Word;
use super::aim::Aim;
use super::layout::Layout;
use crate::group::{Chain, Perm, Words};
use crate::space::{Pieces, ShapeGraph, Spot};

/// Loops that are used even if fewer make the whole group, since they shorten words.
const LOOPS: usize = 32;
/// The most repeats of a one-way loop that may stand for its inverse.
const REPEATS: usize = 10_000;

pub(crate) struct LoopWords {
    words: Words,
    /// The arrows of each generator.
    spellings: Vec<Word>,
    /// For each shape, the fewest arrows from there to the root's.
    inward: Vec<Word>,
    /// The arrows from the root's shape to the goal, and the member from which they meet it.
    outward: Word,
    goal: Perm,
}

impl LoopWords {
    /// `None` if the tables of words do not fill in good time. Words are shortest where the pieces
    /// that the layout takes first are solved.
    pub fn new(graph: &ShapeGraph, pieces: Pieces, aim: &Aim, layout: &Layout) -> Option<Self> {
        let degree = graph.root.degree();
        let [outward, inward] = [false, true].map(|inward| tree(graph, inward));
        let length = |&(from, arrow): &(u32, u32)| {
            outward[from as usize].len() + inward[graph.arrows[arrow as usize].to as usize].len()
        };
        let mut loops = IndexMap::<Perm, Word, FxBuildHasher>::default();
        for (from, arrow) in graph.all_arrows().sorted_by_key(length) {
            let to = graph.arrows[arrow as usize].to as usize;
            let word = [&outward[from as usize][..], &[arrow], &inward[to]].concat();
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

        let nearest = aim.spots.iter().min_by_key(|spot| outward[spot.shape as usize].len())?;
        let outward = outward[nearest.shape as usize].clone();
        let goal = nearest.member.then(&product(graph, &outward).inverse());
        let base = layout.stickers().chain(aim.lens.kinds(pieces).into_iter().flatten());
        let base = base.unique().map(|sticker| goal.image(sticker));
        let (generators, spellings) = chosen.into_iter().unzip();
        let negligible = |member: &Perm| aim.lens.ignores(&member.conjugate(&goal.inverse()));
        let words = Words::new(&group.rebased(base), generators, negligible)?;
        Some(Self { words, spellings, inward, outward, goal })
    }

    /// Arrows and keepers that take a spot, whose member is the group's, to the goal.
    pub fn solve(&self, graph: &ShapeGraph, start: &Spot) -> Word {
        let inward = &self.inward[start.shape as usize];
        let left = self.goal.inverse_then(&start.member).then(&product(graph, inward));
        let word = self.words.write(&left);
        let loops = self.words.inverse(&word).flat_map(|at| &self.spellings[at]);
        inward.iter().chain(loops).chain(&self.outward).copied().collect()
    }
}

/// For each shape, the fewest arrows that lead there from the root's, or else `inward`.
fn tree(graph: &ShapeGraph, inward: bool) -> Vec<Word> {
    let ends = graph.all_arrows().map(|(from, arrow)| {
        let to = graph.arrows[arrow as usize].to;
        if inward { (to, (from, arrow)) } else { (from, (to, arrow)) }
    });
    let neighbours: FxHashMap<_, _> = ends.into_group_map().into_iter().collect();
    let mut words = IndexMap::<u32, Word, FxBuildHasher>::from_iter([(0, Word::new())]);
    for next in 0..graph.shapes() {
        let (&shape, word) = words.get_index(next).expect("every shape leads to every other");
        let word = word.clone();
        for &(other, arrow) in neighbours.get(&shape).into_iter().flatten() {
            let parts = if inward { [&[arrow], &word[..]] } else { [&word[..], &[arrow]] };
            words.entry(other).or_insert_with(|| parts.concat());
        }
    }
    words.sort_unstable_keys();
    words.into_values().collect()
}

/// What a word does to a member.
fn product(graph: &ShapeGraph, word: &[u32]) -> Perm {
    let start = Spot { shape: 0, member: graph.shuffles[0].clone() };
    graph.after(&start, word).member
}
