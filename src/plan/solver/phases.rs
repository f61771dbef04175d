//! A method laid out for searching: a problem for each phase, and how one hands over to the next.

use itertools::Itertools;

use super::goal_test::GoalTest;
use super::optimal::units;
use super::targets::{Target, Targets};
use super::trail::Followed;
use super::turn_writer::TurnWriter;
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::group::Perm;
use crate::plan::setting::Setting;
use crate::puzzle::{Condition, TurnSet};
use crate::search::ida::{Fact, Walker};
use crate::simd::Simd;
use crate::space::Space;

/// A phase as a method gives it.
pub(super) struct PhaseSpec {
    pub turns: TurnSet,
    pub stop: Condition,
    pub name: String,
}

pub(super) struct PhasePlan {
    pub phases: Vec<Phase>,
    /// The goal of each phase.
    pub stops: Vec<Condition>,
    goal_test: GoalTest,
    /// What a [`Trail`](super::trail::Trail) follows, if one can lead to the second phase.
    pub followed: Option<Followed>,
}

pub(super) struct Phase {
    pub name: String,
    /// It has one target.
    pub targets: Targets,
    /// What each step of the problem does to the whole puzzle.
    pub steps: Vec<Perm>,
    /// What the problem's unit of cost is in the writer's.
    pub scale: u32,
    /// Whether the steps alone leave the puzzle upright at the stop, with nothing left to check.
    pub direct: bool,
}

impl PhasePlan {
    /// The writer knows the question's own turns.
    pub fn new(
        setting: &Setting,
        writer: &TurnWriter,
        phases: Vec<PhaseSpec>,
        reduces: bool,
    ) -> Result<Self> {
        let stops = phases.iter().map(|spec| spec.stop.clone()).collect_vec();
        let goal_test = GoalTest::new(setting, &stops)?;
        let identity = setting.identity();
        let phase = |(at, PhaseSpec { turns, stop, name }): (usize, PhaseSpec)| {
            let fault = |what: &str| {
                let message = format!("phase {} of this method {what}", at + 1);
                Error::from(Diagnostic::new(message).hint("use other moves, or another method"))
            };
            if !turns.turns.iter().all(|turn| writer.price(turn.perm()).is_some()) {
                return Err(fault("needs turns that the metric does not have"));
            }
            let mut targets = Targets::new(setting, &turns, (reduces, true))?;
            let starts = stops[..at].last().map(Condition::atoms).unwrap_or_default();
            let covered = |atom: &&Condition| match atom {
                Condition::Within { members, .. } => {
                    members.iter().all(|m| targets.group.contains(m))
                }
                _ => true,
            };
            if !starts.iter().all(covered)
                && !setting.rotations.iter().skip(1).any(|r| targets.group.contains(r))
            {
                return Err(fault("starts from positions that its moves cannot make"));
            }
            targets.open(setting, stop)?.ok_or_else(|| fault("cannot reach its stop"))?;
            let space = &targets.by_goal[0].problem.space;
            let direct = matches!(&space.goals[..], [goal] if space.labels(goal) == space.labels(&space.merges[0]))
                && targets.turns.free.is_empty()
                && space.merging().all(|merge| targets.group.contains(merge))
                && goal_test.rotation(at, identity) == Some(identity);
            let scale = units(space.unit, writer.unit).max(1);
            Ok(Phase { name, steps: space.undone_steps(), scale, direct, targets })
        };
        let phases: Vec<_> = phases.into_iter().enumerate().map(phase).collect::<Result<_>>()?;
        let followed = phases.get(1).and_then(|second| Followed::new(&phases[0], second));
        Ok(Self { phases, stops, goal_test, followed })
    }

    /// Where a word of a phase leaves the puzzle, as [`play`](Self::play) says.
    pub fn after(
        &self,
        at: usize,
        start: &Perm,
        word: &[usize],
        writer: &TurnWriter,
    ) -> Option<Perm> {
        match self.phases[at].direct {
            true => Some(self.phases[at].after(start, word)),
            false => self.play(at, start, word, writer).map(|(_, end)| end),
        }
    }

    /// The real moves of a word of a phase, from `start`. They end with any free move and rotation
    /// that bring the puzzle to where the next phase starts. `None` if there is no such place.
    pub fn play(
        &self,
        at: usize,
        start: &Perm,
        word: &[usize],
        writer: &TurnWriter,
    ) -> Option<(Vec<Perm>, Perm)> {
        let phase = &self.phases[at];
        let mut moves = phase.space().unwind(start, word);
        let made = moves.iter().fold(start.clone(), |made, turn| made.then(turn));
        if phase.direct {
            let end = phase.after(start, word);
            moves.push(made.inverse_then(&end));
            return Some((moves, end));
        }
        let upright = |free| Some((free, self.goal_test.rotation(at, &made.then(free))?));
        let (free, rotation) = writer.free.keys().find_map(upright)?;
        // A phase with the same moves goes on from the puzzle as it is held.
        let suits = |end: &Perm| {
            self.phases.get(at + 1).is_none_or(|next| next.targets.group.contains(end))
        };
        let mut grips = [rotation].into_iter().chain(self.goal_test.rotations());
        let rotation = grips.find(|rotation| suits(&made.then(free).then(rotation)))?;
        moves.extend([free.clone(), rotation.clone()]);
        Some((moves, made.then(free).then(rotation)))
    }
}

impl Phase {
    pub fn target(&self) -> &Target {
        &self.targets.by_goal[0]
    }

    pub fn space(&self) -> &Space {
        &self.target().problem.space
    }

    /// The costs that one pass covers: a step's, unless some steps cost far less than others.
    pub fn span(&self) -> u32 {
        let problem = &self.target().problem;
        problem.cheapest.max(problem.dearest / 8)
    }

    pub fn walker(&self, simd: Simd) -> Walker<'_> {
        Walker::new(&self.target().problem, &self.target().tables.probes, simd)
    }

    /// The state that a position of the whole puzzle is in this phase.
    pub fn state(&self, position: &Perm) -> Vec<Fact> {
        let held = self.space().regripped(position);
        self.target().problem.facts.listing(self.space().kept(&held)).collect()
    }

    /// Where a word's steps take a position, as the problem holds it.
    fn after(&self, start: &Perm, word: &[usize]) -> Perm {
        let mut made = self.space().regripped(start);
        word.iter().for_each(|&step| made.append(&self.steps[step]));
        made
    }
}
