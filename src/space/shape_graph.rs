//! Guarded turns as a graph of shapes, whose arrows are labelled with the members of one group.
//!
//! Fix a *root* position, and a path from it to each shape. A position is then the root, a member
//! of the root's group, and the path to its shape. A turn leads along an *arrow* to another shape,
//! and multiplies the member by a *shuffle* that depends on the arrow alone. So a search asks no
//! guard, and all that works for patterns in a group works within each shape. Paths are chosen to
//! keep the pieces in their order, so that there are few shuffles: 19 for the 15-puzzle.
//!
//! Shapes that a merging element joins are one, so Square-1 has 170 when its layers turn freely.
//! A merging element that keeps a shape is an arrow too, a *keeper*, and costs nothing.

use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Step;
use super::grips::Script;
use super::lower::{priced_turns, rotations};
use super::obstacle::{Obstacle, chain_memory};
use super::shapes::{ShapeGuard, Survey, shape_colours};
use crate::error::Error;
use crate::group::{Budget, Chain, Perm, Point};
use crate::puzzle::{Case, Cost, Question};

pub(crate) struct ShapeGraph {
    pub root: Perm,
    /// The group of the root's shape.
    pub group: Chain,
    /// A group, the identity first. Positions that differ by one of these at the end are one.
    pub merges: IndexSet<Perm, FxBuildHasher>,
    /// The turns, from wherever free moves lead.
    pub steps: Vec<Step>,
    /// What a cost of 1 is in the metric: the greatest that divides the costs of all the turns.
    pub unit: Cost,
    /// Members of the group, the identity first.
    pub shuffles: Vec<Perm>,
    /// Each shape's arrows and then its keepers, shape after shape.
    pub arrows: Vec<Arrow>,
    /// Where each shape's arrows start, then its keepers, and last where all end.
    starts: Vec<u32>,
    paths: Vec<Perm>,
    colours: Vec<Point>,
    /// For each pattern of those colours: its shape, and the merging element that leads from there.
    patterns: FxHashMap<Vec<Point>, (u32, u32)>,
}

#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct Arrow {
    pub to: u32,
    pub cost: u32,
    pub shuffle: u32,
    /// The step that it makes, unless it is a keeper.
    pub step: Option<u32>,
}

/// A position in the graph. It is one that the turns make of the root if the member is the group's.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Spot {
    pub shape: u32,
    pub member: Perm,
}

/// An arrow before the paths are settled: a step, the shape that it ends at, and the merging
/// element that leads from that shape to where it ends.
type Draft = (u32, (u32, u32));

impl ShapeGraph {
    /// All that a question's turns make of `root`. No turn may cost nothing, unless it is free.
    pub fn new(question: &Question, root: Perm, memory: u64) -> Result<Self, Error> {
        Self::survey(question, root, chain_memory(memory)).map_err(|why| why.into_error(memory))
    }

    fn survey(question: &Question, root: Perm, memory: u64) -> Result<Self, Obstacle> {
        let (degree, (unit, turns)) = (question.degree(), priced_turns(question));
        let colours = shape_colours(&question.pieces, turns.iter().map(|(step, _)| &step.case));
        // A rotation that no product of the moves makes would only enlarge the group.
        let mut made = rotations(question)?;
        if made.len() > 1 {
            let all = question.turns.iter().chain(&question.free).flat_map(|turn| &turn.cases);
            let all = Chain::new(degree, &all.map(|case| case.perm.clone()).collect_vec(), memory)?;
            made.retain(|rotation| all.contains(rotation));
        }
        let Script { walks: steps, merging: merges, .. } =
            Script::new(question, turns, made.iter())?;
        let guard = |Step { case: Case { guard, .. }, .. }: &Step| ShapeGuard::new(guard, &colours);
        let guards = steps.iter().map(guard).collect_vec();
        let mut graph = Self {
            group: Chain::trivial(0..degree),
            shuffles: Vec::new(),
            arrows: Vec::new(),
            starts: vec![0],
            paths: Vec::new(),
            patterns: FxHashMap::default(),
            root,
            unit,
            merges,
            steps,
            colours,
        };

        let (mut survey, mut drafts) = (Survey::new(degree, Budget::of(memory)), Vec::new());
        graph.reach(&Perm::identity(degree));
        while let Some(path) = graph.paths.get(drafts.len()).cloned() {
            let (from, pattern) = (drafts.len(), graph.pattern(&path));
            let keeping = graph.merges.iter().positions(|merge| merge.carry(&pattern) == pattern);
            let keepers = keeping.skip(1).collect_vec();
            for &keeper in &keepers {
                survey.record((from, from), &path.then(&graph.merges[keeper]), &path)?;
            }
            let mut arrows = Vec::<Draft>::new();
            for step in guards.iter().positions(|guard| guard.allows(&pattern)) {
                let made = path.then(&graph.steps[step].case.perm);
                let (to, merge) = graph.reach(&made);
                let end = graph.paths[to as usize].then(&graph.merges[merge as usize]);
                survey.record((from, to as usize), &made, &end)?;
                arrows.push((step as u32, (to, merge)));
            }
            survey.check_size(graph.paths.len() + graph.patterns.len())?;
            drafts.push((arrows, keepers));
        }
        graph.group = Chain::new(degree, &survey.finish()?, memory)?;
        graph.label(&drafts);
        Ok(graph)
    }

    fn pattern(&self, path: &Perm) -> Vec<Point> {
        path.carry(&self.root.carry(&self.colours))
    }

    /// The entry in `patterns` for where a path ends, which is a new shape if there is none.
    fn reach(&mut self, path: &Perm) -> (u32, u32) {
        let pattern = self.pattern(path);
        self.patterns.get(&pattern).copied().unwrap_or_else(|| {
            let shape = self.paths.len() as u32;
            for (merge, at) in self.merges.iter().zip(0..) {
                self.patterns.entry(merge.carry(&pattern)).or_insert((shape, at));
            }
            self.paths.push(path.clone());
            (shape, 0)
        })
    }

    /// Settles the paths and gives the arrows their shuffles. Of arrows that do the same but for a
    /// keeper, the cheapest is kept.
    fn label(&mut self, drafts: &[(Vec<Draft>, Vec<usize>)]) {
        for path in &mut self.paths[1..] {
            *path = self.group.least_in_coset(path.clone());
        }
        let mut shuffles = IndexSet::<_, FxBuildHasher>::default();
        shuffles.insert(self.paths[0].clone());
        for (from, (arrows, keepers)) in drafts.iter().enumerate() {
            let mut distinct = IndexMap::<_, (u64, u32), FxBuildHasher>::default();
            for &(step, (to, merge)) in arrows {
                let Step { case, cost } = &self.steps[step as usize];
                let made = self.paths[from].then(&case.perm);
                let made = made.then(&self.merges[merge as usize].inverse());
                let back = self.paths[to as usize].inverse();
                let kept = drafts[to as usize].1.iter().chain([&0]);
                let shuffle = kept.map(|&keeper| made.then(&self.merges[keeper]).then(&back)).min();
                let shuffle = shuffle.expect("the identity keeps every shape");
                let best = distinct.entry((to, shuffle)).or_insert((*cost, step));
                *best = (*cost, step).min(*best);
            }
            let mut arrow = |to, shuffle, cost: u64, step| {
                let shuffle = shuffles.insert_full(shuffle).0 as u32;
                self.arrows.push(Arrow { to, cost: cost as u32, shuffle, step });
                self.arrows.len() as u32
            };
            let mut end = self.starts[2 * from];
            for ((to, shuffle), (cost, step)) in distinct {
                end = arrow(to, shuffle, cost, Some(step));
            }
            self.starts.push(end);
            for &keeper in keepers {
                let shuffle = self.merges[keeper].conjugate(&self.paths[from].inverse());
                end = arrow(from as u32, shuffle, 0, None);
            }
            self.starts.push(end);
        }
        self.shuffles = shuffles.into_iter().collect();
    }

    pub fn shapes(&self) -> usize {
        self.paths.len()
    }

    /// What takes the root to a shape.
    pub fn path(&self, shape: u32) -> &Perm {
        &self.paths[shape as usize]
    }

    /// The numbers of the arrows from a shape, without its keepers.
    pub fn arrows_from(&self, shape: u32) -> Range<u32> {
        self.starts[2 * shape as usize]..self.starts[2 * shape as usize + 1]
    }

    /// The numbers of a shape's keepers.
    pub fn keepers(&self, shape: u32) -> Range<u32> {
        self.starts[2 * shape as usize + 1]..self.starts[2 * shape as usize + 2]
    }

    /// Each arrow and keeper by its number, with the shape that it leaves.
    pub fn all_arrows(&self) -> impl Iterator<Item = (u32, u32)> {
        (0..self.shapes() as u32).flat_map(|from| {
            (self.arrows_from(from).start..self.keepers(from).end).map(move |arrow| (from, arrow))
        })
    }

    /// The mean number of arrows from a shape.
    pub fn branching(&self) -> f64 {
        let arrows = self.arrows.iter().filter(|arrow| arrow.step.is_some()).count();
        arrows as f64 / self.shapes() as f64
    }

    /// The cost of the dearest step, or 1 if there is none.
    pub fn dearest(&self) -> u32 {
        self.steps.iter().map(|step| step.cost as u32).max().unwrap_or(1)
    }

    /// Where a position is, up to merging. `None` if the graph lacks its shape.
    pub fn locate(&self, position: &Perm) -> Option<Spot> {
        let &(shape, merge) = self.patterns.get(&position.carry(&self.colours))?;
        let back = self.path(shape).then(&self.merges[merge as usize]).inverse();
        Some(Spot { shape, member: self.root.inverse_then(position).then(&back) })
    }

    pub fn position(&self, spot: &Spot) -> Perm {
        self.root.then(&spot.member).then(self.path(spot.shape))
    }

    /// Where an arrow leads from a spot in the shape that it leaves.
    pub fn follow(&self, spot: &Spot, arrow: u32) -> Spot {
        let Arrow { to, shuffle, .. } = self.arrows[arrow as usize];
        Spot { shape: to, member: spot.member.then(&self.shuffles[shuffle as usize]) }
    }

    /// Where a word leads.
    pub fn after(&self, start: &Spot, word: &[u32]) -> Spot {
        word.iter().fold(start.clone(), |spot, &arrow| self.follow(&spot, arrow))
    }

    /// A spot, and where each arrow of a word leads from there.
    pub fn trail(&self, start: &Spot, word: &[u32]) -> Vec<Spot> {
        let mut trail = vec![start.clone()];
        word.iter().for_each(|&arrow| trail.push(self.follow(&trail[trail.len() - 1], arrow)));
        trail
    }

    /// The same for all the spots that keepers join.
    pub fn least(&self, spot: Spot) -> Spot {
        let kept = self.keepers(spot.shape).map(|keeper| self.follow(&spot, keeper).member).min();
        Spot { member: kept.into_iter().fold(spot.member, Perm::min), ..spot }
    }

    /// The shuffles that differ on some places: one of each kind, and each shuffle's kind.
    pub fn actions(&self, places: &[Point]) -> (Vec<&Perm>, Vec<u32>) {
        let (mut kinds, mut actions) = (IndexSet::<_, FxBuildHasher>::default(), Vec::new());
        let kind = |shuffle| {
            let images = places.iter().map(|&place| Perm::images(shuffle)[place as usize]);
            let (kind, is_new) = kinds.insert_full(images.collect_vec());
            actions.extend(is_new.then_some(shuffle));
            kind as u32
        };
        let kinds = self.shuffles.iter().map(kind).collect();
        (actions, kinds)
    }

    /// The steps that some shape allows.
    pub fn used_steps(&self) -> impl Iterator<Item = &Step> {
        let used: FxHashSet<u32> = self.arrows.iter().filter_map(|arrow| arrow.step).collect();
        self.steps.iter().zip(0..).filter(move |(_, at)| used.contains(at)).map(|(step, _)| step)
    }
}
