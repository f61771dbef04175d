//! From a position and a goal to a state on a problem, and from a word on the problem back to turns.
//!
//! A problem holds only what the moves reach from solved. Any other position is a *root* followed by
//! a member of their group: a rotation, where a scramble leaves the puzzle held another way, or
//! else some position that meets the goal. Renaming the stickers by the root gives a goal for that
//! member. Most often it is the same goal again, or a mirror image of one that has its tables.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::goal_test::GoalTest;
use super::tables::Tables;
use crate::error::Result;
use crate::group::{Chain, Perm, Point};
use crate::plan::setting::Setting;
use crate::puzzle::{Condition, Question, TurnSet};
use crate::search::ida::Problem;
use crate::space::{Lens, Lookalikes, Space};

/// The problems of one set of turns.
pub(super) struct Targets {
    /// Turns that cost nothing are among the free ones here.
    pub turns: TurnSet,
    pub group: Chain,
    /// The declared symmetries that keep the turns, the identity first.
    pub symmetries: Vec<Perm>,
    pub by_goal: IndexMap<Condition, Target, FxBuildHasher>,
    /// For each goal and rotation, where the positions with that root go.
    known: FxHashMap<Condition, FxHashMap<usize, Option<(usize, usize)>>>,
    lookalikes: Lookalikes,
    solved: Condition,
    reduces: bool,
    fine: bool,
}

/// The way to one goal.
pub(super) struct Target {
    pub problem: Problem,
    pub tables: Tables,
}

/// A position, as it is put on a problem.
#[derive(Clone)]
pub(super) struct Start {
    pub target: usize,
    /// A member of the group, as the problem's goal names the stickers.
    pub member: Perm,
    /// The symmetry that takes the position's turns to the problem's.
    pub by: usize,
    /// The position's root, if that is a rotation and no alike pieces were swapped.
    pub rotation: Option<usize>,
}

impl Targets {
    /// `fine` asks for tables that are exact near the goal.
    pub fn new(setting: &Setting, turns: &TurnSet, (reduces, fine): (bool, bool)) -> Result<Self> {
        let (puzzle, turns) = (setting.puzzle, turns.with_costless_free());
        Ok(Self {
            symmetries: setting.declared_symmetries(&turns),
            group: setting.moves(&turns)?,
            by_goal: IndexMap::default(),
            known: FxHashMap::default(),
            lookalikes: Lookalikes::default(),
            solved: puzzle.solved_condition(&(0..puzzle.colours.len() as Point).collect_vec()),
            turns,
            reduces,
            fine,
        })
    }

    /// `None` if the turns cannot take the position to the goal.
    pub fn enter(
        &mut self,
        setting: &Setting,
        position: &Perm,
        goal: &Condition,
    ) -> Result<Option<Start>> {
        let rooted = |rotation: &Perm| rotation.inverse_then(position);
        let exact =
            setting.rotations.iter().position(|rotation| self.group.contains(&rooted(rotation)));
        let found = match exact {
            Some(at) => Some((at, rooted(&setting.rotations[at]))),
            None => match solved_pattern(setting, goal)? {
                Some(colours) => self.lookalike(setting, position, &colours)?,
                None => return self.enter_beyond(setting, position, goal),
            },
        };
        let Some((at, member)) = found else { return Ok(None) };
        let place = match self.known.get(goal).and_then(|known| known.get(&at)) {
            Some(&place) => place,
            None => {
                let place = self.target_for(
                    setting,
                    goal.mapped(&setting.rotations[at], &setting.rotations[at]),
                )?;
                *self.known.entry(goal.clone()).or_default().entry(at).or_insert(place)
            }
        };
        Ok(place.map(|(target, by)| Start {
            target,
            member: member.conjugate(&self.symmetries[by]),
            by,
            rotation: exact,
        }))
    }

    /// A rotation and a member that together show the same colours as the position.
    fn lookalike(
        &mut self,
        setting: &Setting,
        position: &Perm,
        colours: &[Point],
    ) -> Result<Option<(usize, Perm)>> {
        let (pieces, shown) = (setting.pieces(), position.carry(colours));
        for (at, rotation) in
            setting.rotations.iter().enumerate().filter(|_| !colours.iter().all_unique())
        {
            let turned = rotation.carry(colours);
            if let Some(member) = self.lookalikes.find((pieces, &self.group), &turned, &shown)? {
                return Ok(Some((at, member)));
            }
        }
        Ok(None)
    }

    /// Roots a position that the moves cannot make at one that meets the goal.
    fn enter_beyond(
        &mut self,
        setting: &Setting,
        position: &Perm,
        goal: &Condition,
    ) -> Result<Option<Start>> {
        let identity = setting.identity();
        let Some(solving) = setting.witness(&goal.mapped(position, identity), &self.group)? else {
            return Ok(None);
        };
        let root = position.then(&solving);
        let goal_test = GoalTest::new(setting, std::slice::from_ref(goal))?;
        let held = goal_test.rotation(0, &root).unwrap_or(identity);
        let place = self.target_for(setting, goal.mapped(&root, &held.inverse()))?;
        let member = solving.inverse();
        Ok(place.map(|(target, by)| Start {
            target,
            member: member.conjugate(&self.symmetries[by]),
            by,
            rotation: None,
        }))
    }

    /// The target to a goal or to its image, and the symmetry that makes that image.
    fn target_for(&mut self, setting: &Setting, goal: Condition) -> Result<Option<(usize, usize)>> {
        let tried = if self.by_goal.is_empty() { 0 } else { self.symmetries.len() };
        let image =
            |(at, by): (usize, &Perm)| Some((self.by_goal.get_index_of(&goal.mapped(by, by))?, at));
        match self.symmetries[..tried].iter().enumerate().find_map(image) {
            Some(place) => Ok(Some(place)),
            None => Ok(self.open(setting, goal)?.map(|target| (target, 0))),
        }
    }

    /// The target to just this goal. `None` if the turns cannot reach it from solved.
    pub fn open(&mut self, setting: &Setting, goal: Condition) -> Result<Option<usize>> {
        if let Some(target) = self.by_goal.get_index_of(&goal) {
            return Ok(Some(target));
        }
        let question = match solved_pattern(setting, &goal)? {
            Some(colours) => Question {
                target: crate::puzzle::Target::Pattern(colours),
                ..setting.whole_question(&self.turns)
            },
            None => setting.question(&self.turns, &goal, &self.group)?,
        };
        if question.goals.as_ref().is_some_and(Vec::is_empty) {
            return Ok(None);
        }
        let memory = setting.pieces().memory;
        let problem = Problem::new(Space::new(&question, memory)?, self.reduces, memory)?;
        let TurnSet { metric, listed, .. } = &self.turns;
        let aim = if goal == self.solved { "solved" } else { "a goal" };
        let title = format!("{}, {metric} <{}> to {aim}", setting.puzzle.name, listed.join(" "));
        Ok(Some(
            self.by_goal
                .insert_full(goal, Target { problem, tables: Tables::new(title, self.fine) })
                .0,
        ))
    }

    /// The free moves and turns that a word on the problem stands for.
    pub fn turns_of(&self, start: &Start, word: &[usize]) -> Vec<Perm> {
        let back = self.symmetries[start.by].inverse();
        let turns = self.by_goal[start.target].problem.space.unwind(&start.member, word);
        turns.iter().map(|turn| turn.conjugate(&back)).collect()
    }

    /// Drops every target. Starts made so far mean nothing after this.
    pub fn forget(&mut self) {
        self.by_goal.clear();
        self.known.clear();
        self.lookalikes = Lookalikes::default();
    }

    pub fn bytes(&self) -> u64 {
        self.by_goal.values().map(|target| target.tables.bytes()).sum()
    }
}

/// The colouring whose solved pattern is just the goal, if it only asks that some sets of stickers
/// fill their own places. Such a goal needs no listing.
fn solved_pattern(setting: &Setting, goal: &Condition) -> Result<Option<Vec<Point>>> {
    let counts = goal.atoms().iter().all(|atom| matches!(atom, Condition::Count { .. }));
    let is_pattern = counts && goal.is_subgroup();
    is_pattern.then(|| Ok(Lens::new(setting.pieces(), &[goal])?.colours)).transpose()
}
