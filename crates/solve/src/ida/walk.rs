//! The depth-first search of IDA*, a batch of nodes at a time.
//!
//! A look-up in a large table waits for memory far longer than it computes. So the children of many
//! nodes are listed together, and one probe at a time prunes the whole list, with each read
//! prefetched long before it is used. Most children fail their first probe, and are never built.
//!
//! Where it may, the search takes each node's next step from whichever end of the solution has
//! fewer steps open. A last step is a step made *before* the state.

use std::ops::ControlFlow;

use puzzlec_space::simd::Simd;

use super::guided::GuidedWalk;
use super::look_up::look_up;
use super::ranking::{Queue, Ranking, Views};
use super::retain::retain;
use super::schedule::Schedule;
use super::states::States;
use crate::pass::{Hit, Root, Visitor};
use crate::problem::CubieIndex;
use crate::problem::Problem;
use crate::problem::{Automaton, Word};
use crate::prune::Probe;

/// The fewest and the most children in a batch. Batches grow with the work done, so that a search
/// that goes straight to the goal does not stray.
const BATCHES: (u64, u64) = (16, 768);

/// A node that is known only by its parent and its move.
#[derive(Clone, Copy)]
struct Child {
    /// The steps that may come first and last in what is left, if there are at most 64.
    open: [u64; 2],
    parent: u32,
    move_index: u32,
    left: u32,
    queue: Queue,
    /// The ranked views whose bounds leave it nothing to spare.
    tight: Views,
    /// Whether some bound shows that it is not at the goal.
    far: bool,
    /// The bounds on the state, less those on its inverse.
    lean: i16,
}

#[derive(Clone, Copy)]
struct Node {
    child: Child,
    /// The automaton's state at the start and at the end of the solution.
    ends: [u32; 2],
    root: u32,
}

/// The nodes of one batch, and how many of them have been expanded.
struct Ply {
    nodes: Vec<Node>,
    states: States,
    done: usize,
}

impl Ply {
    fn new(problem: &Problem, probes: &[Probe]) -> Self {
        let sees_few = probes.first().is_some_and(|strongest| !strongest.seen.is_empty());
        Self { nodes: Vec::new(), states: States::new(problem, sees_few), done: 0 }
    }

    fn clear(&mut self) {
        self.nodes.clear();
        self.states.clear();
        self.done = 0;
    }
}

/// One thread's search.
pub struct Walker<'a> {
    problem: &'a Problem,
    probes: &'a [Probe],
    simd: Simd,
    schedule: Schedule,
    ranking: Ranking,
    plies: Vec<Ply>,
    children: Vec<Child>,
    /// For each child, its cell in the table that is being read, and its bound.
    cells: Vec<usize>,
    bounds: Vec<u32>,
    /// The walk that takes this one's place, if some probe has a guide.
    guided: Option<(&'a Probe, GuidedWalk<'a>)>,
    word: Word,
    /// Whether a root that is at the goal may leave it and come back.
    pub leaves: bool,
    /// Look-ups so far.
    pub work: u64,
}

impl<'a> Walker<'a> {
    pub fn new(problem: &'a Problem, probes: &'a [Probe], simd: Simd) -> Self {
        let (plies, schedule) = (vec![Ply::new(problem, probes)], Schedule::new(probes.len()));
        Self {
            problem,
            probes,
            simd,
            schedule,
            ranking: Ranking::new(problem, probes),
            plies,
            children: vec![],
            cells: vec![],
            bounds: vec![],
            guided: probes.iter().find_map(|p| Some((p, GuidedWalk::new(problem, p.reader())?))),
            word: vec![],
            leaves: false,
            work: 0,
        }
    }

    /// Adds a root for the next walk.
    pub fn add_root(&mut self, root: Root, state: impl Iterator<Item = CubieIndex>) {
        let Ply { nodes, states, .. } = &mut self.plies[0];
        let move_index = self.problem.steps.len();
        let child = Child {
            open: [0; 2],
            parent: 0,
            move_index: move_index as u32,
            left: root.left,
            queue: self.ranking.queue(move_index, 0),
            tight: 0,
            far: false,
            lean: 0,
        };
        nodes.push(Node { child, ends: [root.after, Automaton::START], root: nodes.len() as u32 });
        states.push(self.problem, state);
    }

    /// Finds the canonical solutions from each root that leave at most `window` unspent, and clears
    /// the roots. In a one-ended search, no solution goes on from the goal.
    pub fn walk(&mut self, window: u32, visitor: &mut dyn Visitor) -> ControlFlow<()> {
        let flow = self.simd.run(
            #[inline(always)]
            |_| match &mut self.guided {
                None => self.descend(window, visitor),
                Some((probe, guided)) => {
                    let (problem, Ply { nodes, states, .. }) = (self.problem, &self.plies[0]);
                    let root = |(at, node): (usize, &Node)| {
                        let state = &states.get(at)[..problem.cubies.width()];
                        let cubies = state.iter().map(|cubie| cubie / problem.moves as CubieIndex);
                        (Root { left: node.child.left, after: node.ends[0] }, probe.cell(cubies))
                    };
                    let roots = nodes.iter().enumerate().map(root);
                    guided.walk(roots, window, self.leaves, &mut self.work, visitor)
                }
            },
        );
        self.plies[0].clear();
        flow
    }

    /// The roots that the probes do not rule out. It clears the roots.
    pub fn hopeful(&mut self) -> Vec<usize> {
        self.simd.run(
            #[inline(always)]
            |_| {
                self.expand(0, usize::MAX);
                self.prune(0, u32::MAX);
            },
        );
        self.plies[0].clear();
        self.children.iter().map(|child| child.parent as usize).collect()
    }

    #[inline(always)]
    fn descend(&mut self, window: u32, visitor: &mut dyn Visitor) -> ControlFlow<()> {
        let mut depth = 0;
        loop {
            if self.plies[depth].done == self.plies[depth].nodes.len() {
                let Some(above) = depth.checked_sub(1) else { return ControlFlow::Continue(()) };
                depth = above;
                continue;
            }
            if self.plies.len() == depth + 1 {
                self.plies.push(Ply::new(self.problem, self.probes));
            }
            let before = self.work;
            let batch =
                if depth == 0 { BATCHES.1 } else { (before / 16).clamp(BATCHES.0, BATCHES.1) };
            self.expand(depth, batch as usize);
            self.prune(depth, window);
            self.keep(depth, window, visitor)?;
            visitor.worked(self.work - before)?;
            depth += 1;
        }
    }

    /// Lists the children of the next nodes of a ply.
    #[inline(always)]
    fn expand(&mut self, depth: usize, batch: usize) {
        let (problem, ply, children) = (self.problem, &mut self.plies[depth], &mut self.children);
        let (automaton, steps) = (&problem.automaton, problem.steps.len());
        let open =
            |state: u32| if problem.two_ended { automaton.allowed(state)[0] } else { u64::MAX };
        children.clear();
        while let Some(&Node { child, ends, .. }) =
            ply.nodes.get(ply.done).filter(|_| children.len() < batch)
        {
            let (parent, open_now) = (ply.done as u32, ends.map(open));
            let blank = Child { open: open_now, parent, tight: 0, far: false, lean: 0, ..child };
            ply.done += 1;
            if depth == 0 {
                children.push(blank);
                continue;
            }
            // Among as many steps, those made where the bounds are higher fail sooner.
            let [first, last] = child.open.map(u64::count_ones);
            let end = usize::from(problem.two_ended && (last, child.lean) < (first, 0));
            for (block, &allowed) in automaton.allowed(ends[end]).iter().enumerate() {
                let mut set = allowed & child.open[end];
                while set != 0 {
                    let step = 64 * block + set.trailing_zeros() as usize;
                    set &= set - 1;
                    if let Some(left) = child.left.checked_sub(problem.costs[step]) {
                        let own = open(automaton.next(ends[end], step));
                        let open =
                            if end == 0 { [own, blank.open[1]] } else { [blank.open[0], own] };
                        let move_index = step + end * (steps + 1);
                        let queue = self.ranking.queue(move_index, child.tight);
                        children.push(Child {
                            open,
                            move_index: move_index as u32,
                            left,
                            queue,
                            ..blank
                        });
                    }
                }
            }
        }
    }

    /// Drops the children that some probe shows to be too far from the goal.
    #[inline(always)]
    fn prune(&mut self, depth: usize, window: u32) {
        let listed = self.children.len() as u64;
        let (sum, least) = self.children.iter().fold((0, u32::MAX), |(sum, least), child| {
            (sum + u64::from(child.left), least.min(child.left))
        });
        let stratum = self.schedule.begin(sum / (listed * u64::from(self.problem.cheapest)).max(1));
        let (mut work, mut rounds) = (listed / 2 + 1, 0..self.ranking.views);
        for turn in 0..self.schedule.length(stratum) {
            // Any ranked probe stands for the next round, in which each child has its own view.
            let at = self.schedule.probe(stratum, turn);
            let ranked = at < self.ranking.views;
            let at = if ranked { rounds.next().expect("a round for each view") } else { at };
            let (probe, tried) = (&self.probes[at], self.children.len());
            if tried == 0 {
                break;
            }
            let mut tight = 0;
            if probe.ceiling() >= least {
                let states = &self.plies[depth].states;
                let (probes, children) = (self.probes, &mut self.children);
                let view =
                    |child: &Child| if ranked { &probes[child.queue.first()] } else { probe };
                let asked =
                    children.iter().map(|child| (child.parent, child.move_index, view(child)));
                look_up(
                    self.problem,
                    probe,
                    states,
                    asked,
                    least,
                    &mut self.cells,
                    &mut self.bounds,
                );
                let limits = (window, self.problem.cheapest);
                tight = cut_off(view, ranked, &self.bounds, limits, children);
                work += tried as u64;
            }
            // A tight bound closes some of the steps.
            let closed = (probe.closes[0] | probe.closes[1]).count_ones() as usize;
            let cut =
                tried - self.children.len() + tight * closed / self.problem.steps.len().max(1);
            self.schedule.record(stratum, at, tried, cut);
        }
        self.schedule.end(stratum, work, self.children.len());
        self.work += work;
    }

    /// Builds the children that are left as the next ply, and reports those at the goal.
    #[inline(always)]
    fn keep(&mut self, depth: usize, window: u32, visitor: &mut dyn Visitor) -> ControlFlow<()> {
        let (problem, (above, below)) = (self.problem, self.plies.split_at_mut(depth + 1));
        let (ply, next, steps, width) =
            (&above[depth], &mut below[0], problem.steps.len(), problem.cubies.width());
        let table = &problem.move_table[..];
        next.clear();
        for &child in &self.children {
            let Node { mut ends, root, .. } = ply.nodes[child.parent as usize];
            let (move_index, parent) =
                (child.move_index as usize, &ply.states.get(child.parent as usize)[..width]);
            let state = parent.iter().map(move |&cubie| table[cubie as usize + move_index]);
            visitor.passed(root as usize);
            let reports = child.left <= window;
            if !child.far && (reports || !problem.two_ended) && problem.is_goal(state.clone()) {
                if reports {
                    spell(above, child, steps, &mut self.word);
                    visitor.hit(Hit {
                        root: root as usize,
                        word: &self.word,
                        unspent: child.left,
                    })?;
                }
                if !(self.leaves && depth == 0) {
                    continue;
                }
            }
            if child.left >= problem.cheapest {
                if let Some((end, step)) = problem.step_of(move_index) {
                    ends[end] = problem.automaton.next(ends[end], step);
                }
                next.nodes.push(Node { child, ends, root });
                next.states.push(problem, state);
            }
        }
        ControlFlow::Continue(())
    }
}

/// Keeps the children whose cells allow a solution. Returns how many of those have not even the
/// `cheapest` step to spare.
#[inline(always)]
fn cut_off<'a>(
    view: impl Fn(&Child) -> &'a Probe,
    ranked: bool,
    bounds: &[u32],
    (window, cheapest): (u32, u32),
    children: &mut Vec<Child>,
) -> usize {
    let mut tights = 0;
    retain(
        children,
        #[inline(always)]
        |at, child| {
            let bound = bounds[at];
            let (probe, tight) = (view(child), child.left.wrapping_sub(bound) < cheapest);
            if ranked {
                child.tight |= Views::from(tight) << child.queue.first();
                child.queue.pop();
            }
            let closing = 0u64.wrapping_sub(u64::from(tight));
            child.open = [
                child.open[0] & !(probe.closes[0] & closing),
                child.open[1] & !(probe.closes[1] & closing),
            ];
            child.far |= bound > 0;
            child.lean = child.lean.wrapping_add((bound as i32 * probe.side) as i16);
            let stuck = (child.left > window) & ((child.open[0] == 0) | (child.open[1] == 0));
            let lives = (bound <= child.left) & !stuck;
            tights += usize::from(lives & tight);
            lives
        },
    );
    tights
}

/// The steps that lead to a child of the last of `plies`.
fn spell(plies: &[Ply], child: Child, steps: usize, word: &mut Word) {
    let up = plies[1..].iter().rev().scan(child, |child, ply| {
        Some(std::mem::replace(child, ply.nodes[child.parent as usize].child).move_index as usize)
    });
    word.clear();
    word.extend(up.clone().filter(|&move_index| move_index < steps));
    word.reverse();
    if word.len() + 1 < plies.len() {
        word.extend(up.filter_map(|move_index| move_index.checked_sub(steps + 1)));
    }
}
