//! Finite-state move pruning: the automaton of the words that a search needs to try (Taylor and
//! Korf, 1993).
//!
//! With guards, which turns commute or merge depends on the shape. So nothing is derived from the
//! turns: the short words from every shape are listed, by length and then by the numbers of their
//! edges, and one is struck out if an earlier one does the same at no greater cost. The first of a
//! position's cheapest solutions has no such part. A state of the automaton is the last few edges.
//!
//! This finds `U D` for `D U`, the two ways round a square of sliding tiles, and that only one half
//! of a Square-1 need ever be sliced until the end.

use std::collections::hash_map::Entry::{Occupied, Vacant};

use itertools::Itertools;
use puzzlec_group::Perm;
use puzzlec_space::{ShapeGraph, ShapeState};
use rustc_hash::FxHashMap;

/// Stickers in all the words of one length that are compared: for pairs, and for longer words.
const STICKERS: [usize; 2] = [1 << 26, 1 << 19];
/// Where words hardly branch, there is little to gain from long ones.
const LONGEST: usize = 16;

/// Which words are struck out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strictness {
    /// Every word that can be. One shortest solution is left.
    Shortest,
    /// Only those that a list of solutions leaves out: other ways to write commuting turns, and two
    /// turns that make one.
    Listing,
}

pub struct Automaton {
    /// For each state, the edges that may follow and the state after each. A shape's own number is
    /// the state in which a word starts there.
    successors: Vec<(u32, u32)>,
    starts: Vec<u32>,
}

/// A word of the length in hand.
struct ShortWord<'a> {
    from: u32,
    end: ShapeState,
    cost: u64,
    /// The state of the word without its first edge.
    tail: usize,
    /// Its turns, for as long as they all commute.
    commuting: Option<Vec<&'a Perm>>,
}

impl Automaton {
    pub fn new(graph: &ShapeGraph, strictness: Strictness) -> Self {
        let degree = graph.root.degree();
        let empty = |from: u32| ShortWord {
            from,
            end: ShapeState { shape: from, member: Perm::identity(degree) },
            cost: 0,
            tail: 0,
            commuting: Some(Vec::new()),
        };
        let mut words = (0..graph.shapes() as u32).map(empty).collect_vec();
        let mut automaton = Self { successors: Vec::new(), starts: vec![0] };
        if graph.edges.len() * degree > STICKERS[0] / 8 {
            for shape in 0..graph.shapes() as u32 {
                let edges = graph.edges_from(shape);
                automaton.add(edges.map(|edge| (edge, graph.edges[edge as usize].to)));
            }
            return automaton;
        }

        // For each thing that a word does: its least cost so far, and the length of the first word.
        let key = |word: &ShortWord| (word.from, graph.least(word.end.clone()));
        let mut known: FxHashMap<_, _> = words.iter().map(|p| (key(p), (0, 0))).collect();
        let mut tails = Vec::new();
        for length in 1.. {
            let next = |word: &ShortWord, automaton: &Self| match length {
                1 => graph
                    .edges_from(word.from)
                    .map(|at| (at, graph.edges[at as usize].to))
                    .collect(),
                _ => automaton.successors(word.tail as u32).to_vec(),
            };
            let tried: usize = words.iter().map(|word| next(word, &automaton).len()).sum();
            if length > 1 && tried * degree > STICKERS[usize::from(length > 2)] || length > LONGEST
            {
                break;
            }
            let first = automaton.starts.len() - 1 + words.len();
            let mut longer = Vec::new();
            for word in &words {
                let mut successors = Vec::new();
                for (edge, tail) in next(word, &automaton) {
                    let made = word.then(graph, edge, tail as usize);
                    let compares = strictness == Strictness::Shortest || made.commuting.is_some();
                    match known.entry(key(&made)) {
                        Occupied(mut earlier) => {
                            let (cost, shortest) = earlier.get_mut();
                            if *cost <= made.cost && (compares || length == 2 && *shortest < 2) {
                                continue;
                            } else if compares && made.cost < *cost {
                                (*cost, *shortest) = (made.cost, length);
                            }
                        }
                        Vacant(new) if compares => _ = new.insert((made.cost, length)),
                        Vacant(_) => {}
                    }
                    successors.push((edge, (first + longer.len()) as u32));
                    longer.push(made);
                }
                automaton.add(successors);
            }
            tails = longer.iter().map(|word| word.tail as u32).collect();
            words = longer;
        }
        // The longest words are no states. Each stands for its tail.
        let states = automaton.starts.len() - 1;
        for (_, state) in &mut automaton.successors {
            *state = (*state as usize).checked_sub(states).map_or(*state, |word| tails[word]);
        }
        automaton
    }

    fn add(&mut self, successors: impl IntoIterator<Item = (u32, u32)>) {
        self.successors.extend(successors);
        self.starts.push(self.successors.len() as u32);
    }

    /// Each edge that may follow, and the state after it.
    #[inline(always)]
    pub(super) fn successors(&self, state: u32) -> &[(u32, u32)] {
        let state = state as usize;
        &self.successors[self.starts[state] as usize..self.starts[state + 1] as usize]
    }
}

impl<'a> ShortWord<'a> {
    fn then(&self, graph: &'a ShapeGraph, edge: u32, tail: usize) -> Self {
        let made = graph.edges[edge as usize];
        let turn = &graph.steps[made.step.expect("no word has a self-symmetry") as usize].case.perm;
        // After a merging element, the next step is not the turn that it is written as.
        let commutes = |turns: &&Vec<&Perm>| {
            turns.iter().all(|other| graph.merges.len() == 1 && other.commutes_with(turn))
        };
        Self {
            from: self.from,
            end: graph.follow(&self.end, edge),
            cost: self.cost + u64::from(made.cost),
            commuting: (self.commuting.as_ref().filter(commutes))
                .map(|turns| [&turns[..], &[turn]].concat()),
            tail,
        }
    }
}
