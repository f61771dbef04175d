//! A puzzle as one frame holds it: its pieces, its groups, and its goals as lists of states.
//!
//! This is where names end. A goal becomes a condition with the frame in it, and with some turns that
//! becomes a [`Question`], from which a space is made.

mod alternatives;
mod check;
mod region;
mod spots;
mod symmetries;

pub(super) use check::contradiction;
pub(super) use region::Region;

use std::ops::Range;
use std::sync::OnceLock;

use itertools::Itertools;

use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::group::{Chain, Perm};
use crate::puzzle::{Condition, Frame, Goal, Inquiry, MoveKind, Power, Puzzle, Question, TurnSet};
use crate::space::{Judge, Lens, Pieces, Spelled, Tower, Walk, merging_group, spelled_closure};

/// Choices that may be tried in listing a goal's states or a study's cases: some minutes.
pub(super) const LISTING_STEPS: u64 = 1 << 28;

/// A puzzle, as held by one frame.
pub(super) struct Setting<'a> {
    pub puzzle: &'a Puzzle,
    /// The free rotations, the identity first.
    pub rotations: Vec<Perm>,
    /// That the frame's pieces are solved.
    pub frame: Condition,
    grip: &'a Frame,
    pieces: Vec<Range<usize>>,
    orbit: Vec<usize>,
    memory: u64,
    positions: OnceLock<Result<Chain>>,
}

impl<'a> Setting<'a> {
    pub fn new(puzzle: &'a Puzzle, frame: &'a Frame, memory: u64) -> Self {
        let mut rotations = puzzle.rotation_group();
        rotations.truncate(if *frame == Frame::Fixed { 1 } else { usize::MAX });
        let orbits = puzzle.orbits.iter().enumerate();
        Self {
            puzzle,
            rotations,
            frame: puzzle.frame_condition(frame),
            grip: frame,
            pieces: puzzle.pieces(),
            orbit: orbits.flat_map(|(index, orbit)| orbit.stickers().map(move |_| index)).collect(),
            memory,
            positions: OnceLock::new(),
        }
    }

    pub fn identity(&self) -> &Perm {
        &self.rotations[0]
    }

    pub fn pieces(&self) -> Pieces<'_> {
        Pieces { all: &self.pieces, orbit: &self.orbit, memory: self.memory }
    }

    /// A goal, with the frame solved too.
    pub fn framed(&self, goal: &Goal) -> Condition {
        Condition::all([self.puzzle.condition(goal, self.grip), self.frame.clone()])
    }

    /// What tells a study's cases apart.
    pub fn lens_of(&self, inquiry: &Inquiry) -> Result<Lens> {
        let goals = [&inquiry.goal].into_iter().chain(&inquiry.from).map(|goal| self.framed(goal));
        let seen = goals.chain([self.puzzle.solved_condition(&inquiry.cases)]).collect_vec();
        Lens::new(self.pieces(), &seen.iter().collect_vec())
    }

    /// The positions that a free rotation takes into `condition`.
    pub fn in_any_grip(&self, condition: &Condition) -> Condition {
        Condition::any(self.rotations.iter().map(|by| condition.mapped(self.identity(), by)))
    }

    /// The free rotations, the identity first, each with a way to write it.
    pub fn grips(&self) -> Spelled {
        self.puzzle.spelled_rotations(*self.grip != Frame::Fixed)
    }

    /// All the puzzle's positions, however it is held. With blocked moves it may be more than that.
    pub fn positions(&self) -> Result<&Chain> {
        let moves = self.puzzle.moves.iter().filter(|declared| declared.kind == MoveKind::Move);
        let perms = moves.flat_map(|declared| &declared.cases).map(|case| &case.perm);
        let group =
            self.positions.get_or_init(|| self.pieces().group(perms.chain(&self.rotations)));
        group.as_ref().map_err(Error::clone)
    }

    /// What some turns reach, the free ones included, or would reach if no guard stopped them.
    pub fn moves(&self, turns: &TurnSet) -> Result<Chain> {
        self.pieces().group(turns.all().flat_map(|turn| &turn.cases).map(|case| &case.perm))
    }

    /// The free rotations and free moves that join cases into one: those that keep the turns and the
    /// frame. The identity is left out.
    pub fn merges(&self, turns: &TurnSet) -> Result<Vec<Perm>> {
        let frame = Lens::new(self.pieces(), &[&self.frame])?;
        let mut merges = merging_group(&self.whole_question(turns), self.memory)?;
        merges.retain(|merge| !merge.is_identity() && frame.ignores(merge));
        Ok(merges)
    }

    /// One member of `group` for each state in which `condition` holds in some free rotation.
    pub fn goal_states(&self, condition: &Condition, group: &Chain) -> Result<Vec<Perm>> {
        let (widened, lens, rotations) = self.widened(condition, group)?;
        if condition.is_subgroup() && rotations.iter().all(|rotation| group.contains(rotation)) {
            return Ok(rotations
                .into_iter()
                .unique_by(|rotation| lens.name(rotation))
                .cloned()
                .collect());
        }
        let tower = self.tower(&lens, group)?;
        // A goal's states are later held in several forms.
        self.list(&tower, tower.floors.len(), (&widened, &lens), 8, |_| true)
    }

    /// A member of `group` in which `condition` holds in some free rotation, if there is one.
    pub fn witness(&self, condition: &Condition, group: &Chain) -> Result<Option<Perm>> {
        let (widened, lens, _) = self.widened(condition, group)?;
        let (tower, mut found) = (self.tower(&lens, group)?, None);
        let first = |state| found.replace(state).is_some();
        match tower.walk(tower.floors.len(), (&widened, &lens), LISTING_STEPS, first) {
            Walk::OutOfSteps => Err(too_many_cases()),
            _ => Ok(found),
        }
    }

    /// A condition in any free rotation that `group` may reach, its lens, and those rotations.
    fn widened(
        &self,
        condition: &Condition,
        group: &Chain,
    ) -> Result<(Condition, Lens, Vec<&Perm>)> {
        let lens = Lens::new(self.pieces(), &[condition])?;
        let (judge, identity) = (Judge::new(group, &lens), self.identity());
        let held =
            self.rotations.iter().map(|rotation| (condition.mapped(identity, rotation), rotation));
        let (held, rotations): (Vec<_>, _) =
            held.filter(|(held, _)| judge.may_hold(held, identity)).unzip();
        Ok((Condition::any(held), lens, rotations))
    }

    pub fn tower(&self, lens: &Lens, group: &Chain) -> Result<Tower<'_>> {
        let mut tower = Tower::new(self.pieces(), group.clone());
        tower.add_lens(lens)?;
        Ok(tower)
    }

    /// The choices on the first `floors` in which a condition holds and that are `wanted`.
    pub fn list(
        &self,
        tower: &Tower,
        floors: usize,
        condition: (&Condition, &Lens),
        copies: usize,
        wanted: impl Fn(&Perm) -> bool,
    ) -> Result<Vec<Perm>> {
        let most = self.memory as usize / 2 / (copies * (2 * self.orbit.len() + 40));
        let mut found = Vec::new();
        let keep = |state| {
            found.extend(Some(state).filter(&wanted));
            found.len() <= most
        };
        match tower.walk(floors, condition, LISTING_STEPS, keep) {
            Walk::Done => Ok(found),
            Walk::Stopped => Err(self.too_long_a_list()),
            Walk::OutOfSteps => Err(too_many_cases()),
        }
    }

    fn too_long_a_list(&self) -> Error {
        Error::too_large("listing where a goal holds needs over", self.memory as f64, self.memory)
    }

    /// The question of solving the whole puzzle.
    pub fn whole_question(&self, turns: &TurnSet) -> Question {
        self.puzzle.question(turns, self.grip)
    }

    /// The question of reaching `condition` with some turns, whose group is `moves`. Its list
    /// of goals is empty if they cannot.
    pub fn question(
        &self,
        turns: &TurnSet,
        condition: &Condition,
        moves: &Chain,
    ) -> Result<Question> {
        Ok(Question {
            target: Lens::new(self.pieces(), &[condition])?.target(
                self.pieces(),
                moves,
                &self.rotations,
            )?,
            goals: Some(self.goal_states(condition, moves)?),
            ..self.whole_question(turns)
        })
    }
}

/// The parts of a condition that must all hold.
pub(super) fn conjuncts(condition: &Condition) -> &[Condition] {
    if let Condition::All(parts) = condition { parts } else { std::slice::from_ref(condition) }
}

/// For a goal that holds in no position that `turns` make.
pub(super) fn out_of_reach(turns: &TurnSet, goal: &Goal) -> Diagnostic {
    Diagnostic::new(format!("the moves {} cannot reach this goal", turns.listed.join(" ")))
        .label(&goal.span, "no position that they make meets it")
}

fn too_many_cases() -> Error {
    let mistake = Diagnostic::new("there are too many cases to list where a goal holds");
    mistake.hint("let the goal look at fewer pieces").into()
}

impl Puzzle {
    /// The identity and, if they are `wanted`, all other rotations, each with a way to write it.
    pub(super) fn spelled_rotations(&self, wanted: bool) -> Spelled {
        let declared = self.moves.iter().enumerate();
        let rotations = declared.filter(|(_, it)| wanted && it.kind == MoveKind::Rotation);
        let rotations = rotations.map(|(base, it)| (vec![Power { base, amount: 1 }], it.perm()));
        let group = spelled_closure(self.colours.len(), &rotations.collect_vec());
        group.expect("the compiler refuses a larger group")
    }
}
