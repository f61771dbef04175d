//! Refusing goals that can never hold. This needs the puzzle's group, so it comes after compiling.

use itertools::Itertools;
use puzzlec_base::{Diagnostic, ErrorKind, Result};
use puzzlec_group::{Perm, random};
use puzzlec_space::{CosetEnumerator, CosetGoalTest, Pieces, Projection, Walk};

use super::FramedDefinition;
use crate::puzzle::{Condition, Goal, Puzzle};

/// Choices that are tried in looking for one position that meets a goal.
const WITNESS_STEPS: u64 = 100_000;
/// Bytes for the work on groups while a definition is loaded.
const MEMORY: u64 = 1 << 28;

impl FramedDefinition<'_> {
    /// Refuses a goal that no position meets, or that needs alike pieces told apart.
    pub fn check(&self, goal: &Goal) -> Result<()> {
        let condition = self.condition(goal);
        let projection = Projection::new(self.pieces(), &[&condition])?;
        let exact = CosetGoalTest::exact(&projection);
        let holds = |state: &Perm| exact.holds(&condition, state);
        let alike =
            self.puzzle.colours.iter().enumerate().any(|(at, &colour)| at != colour as usize);
        if alike && !projection.subgroups.is_empty() {
            let swaps = self.pieces().stabiliser(self.positions()?, &self.puzzle.colours)?;
            if !swaps.subgroup().generators().all(|swap| projection.ignores(swap)) {
                let mistake = Diagnostic::new("this goal would tell alike pieces apart")
                    .label(&goal.span, "its subgroup cannot swap all the pieces that are alike")
                    .hint("describe the goal with `solved`, `oriented` and `among`");
                return Err(mistake.into());
            }
        }
        if holds(self.identity()) {
            return Ok(());
        }
        let (positions, mut random) = (self.positions()?, random());
        if (0..64).any(|_| holds(&positions.random_element(&mut random))) {
            return Ok(());
        }
        // A goal that is too large to settle here is left to the study that uses it.
        let mut enumerator =
            CosetEnumerator::new(Pieces { memory: 1 << 24, ..self.pieces() }, positions.clone());
        let whole = enumerator.add_projection(&projection).is_ok();
        let walk = enumerator.walk(&condition, &projection, WITNESS_STEPS, |_| false);
        if condition == Condition::NEVER || whole && walk == Walk::Done {
            return Err(contradiction(goal).into());
        }
        Ok(())
    }
}

pub(crate) fn contradiction(goal: &Goal) -> Diagnostic {
    Diagnostic::new("no position meets this goal")
        .label(&goal.span, "it can never hold")
        .hint("its parts contradict each other, or ask for what no sequence can do")
}

impl Puzzle {
    /// Reports each declared goal that can never hold.
    pub(in crate::plan) fn check_goals(&self) -> Result<()> {
        if self.goals.is_empty() && self.studies.is_empty() {
            return Ok(());
        }
        let mistakes = |framed: &FramedDefinition, goal: &Goal| match framed.check(goal) {
            Err(error) if error.kind() == ErrorKind::Input => error.diagnostics().to_vec(),
            _ => Vec::new(),
        };
        let usual = FramedDefinition::new(self, &self.frame, MEMORY);
        let mut found =
            self.goals.iter().flat_map(|(_, goal)| mistakes(&usual, goal)).collect_vec();
        // A study of a goal that is wrong would only say the same again.
        if found.is_empty() {
            for study in &self.studies {
                let own =
                    study.frame.as_ref().map(|frame| FramedDefinition::new(self, frame, MEMORY));
                for goal in [&study.goal].into_iter().chain(&study.from) {
                    found.extend(mistakes(own.as_ref().unwrap_or(&usual), goal));
                }
            }
        }
        if found.is_empty() { Ok(()) } else { Err(found.into()) }
    }
}
