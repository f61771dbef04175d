//! Planning a study of a puzzle whose moves can be blocked.
//!
//! There is no group to split into alternatives, so one space sees all that tells cases apart. Its
//! census is the answer, or with `from` the table in which the listed cases are looked up.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::diagnostic::Diagnostic;
use crate::error::Result;
use crate::group::Perm;
use crate::plan::analysis::{AnalyzeOptions, Explanation, Study};
use crate::plan::setting::Setting;
use crate::plan::whole_table::whole_table;
use crate::plan::writer::Route;
use crate::puzzle::{Condition, Cost, Inquiry, Question, Target};
use crate::search::Resources;
use crate::space::{Lens, ShapeGraph, Space};

pub(crate) struct GuardedStudy {
    pub space: Space,
    pub lens: Lens,
    /// With `from`, a position for each case.
    pub cases: Option<Vec<Perm>>,
}

impl GuardedStudy {
    pub fn new(setting: &Setting, inquiry: &Inquiry, options: &AnalyzeOptions) -> Result<Self> {
        if options.sample.is_some() {
            let refusal = Diagnostic::new("a puzzle whose moves can be blocked cannot be sampled");
            return Err(refusal.hint("count its first depths with `--depth`").into());
        }
        let framed = |goal| {
            let condition = setting.framed(goal);
            if condition.atoms().iter().any(|atom| matches!(atom, Condition::Within { .. })) {
                return Err(Diagnostic::new("moves that can be blocked make no subgroup")
                    .label(&goal.span, "this goal needs one")
                    .hint("describe the goal with `solved`, `oriented`, `among` and `at`"));
            }
            Ok(condition)
        };
        let (goal, from) = (framed(&inquiry.goal)?, inquiry.from.as_ref().map(framed).transpose()?);
        let told_apart = setting.puzzle.solved_condition(&inquiry.cases);
        let seen = [&goal, &told_apart].into_iter().chain(&from).collect_vec();
        let (lens, memory) = (Lens::new(setting.pieces(), &seen)?, setting.pieces().memory);

        let whole = setting.whole_question(&inquiry.turns);
        let unturned = Question { rotations: Vec::new(), ..whole.clone() };
        let graph = ShapeGraph::new(&unturned, setting.identity().clone(), memory)?;
        let meeting = |condition: &Condition| -> Result<Vec<Perm>> {
            let spots = setting.spots_meeting((&graph, graph.merges.iter()), condition, &lens)?;
            Ok(spots.iter().map(|spot| graph.position(spot)).collect())
        };
        let goals = Some(meeting(&goal)?).filter(|goals| !goals.is_empty());
        let goals = Some(goals.ok_or_else(|| super::study::out_of_reach(inquiry))?);
        let question = Question { target: Target::Pattern(lens.colours.clone()), goals, ..whole };
        let space = Space::new(&question, memory)?;

        let class = |position: &Perm| space.class(&space.state_of(position));
        let cases = from.as_ref().map(meeting).transpose()?;
        let cases = cases.map(|all| all.into_iter().unique_by(class).collect());
        Ok(Self { space, lens, cases })
    }

    /// Fills in `study` for the listed `cases`, and returns the hardest.
    pub fn look_up(
        &self,
        cases: &[Perm],
        (study, options): (&mut Study, &AnalyzeOptions),
        resources: Resources,
    ) -> Result<Vec<Route>> {
        let (table, _) = whole_table(&self.space, !options.no_symmetry, resources)?;
        let mut levels = BTreeMap::<Cost, Vec<&Perm>>::new();
        for case in cases {
            let distance = table.distance(&self.space.state_of(case));
            levels.entry(self.space.unit * distance).or_default().push(case);
        }
        study.total = cases.len().into();
        let rows = levels.iter().map(|(&distance, cases)| (distance, cases.len().into()));
        study.set_counted(rows.collect(), self.space.unit.is_integer(), options.reach);
        let hardest = levels.into_values().next_back().unwrap_or_default().into_iter();
        Ok(hardest
            .take(study.hardest_to_list(options))
            .map(|it| (it.clone(), Vec::new()))
            .collect())
    }

    pub fn explain(&self, cases: &[Perm]) -> Explanation {
        Explanation(vec![
            ("cases", cases.len().to_string()),
            ("tables", format!("of {} states", self.space.classes)),
            ("engine", "a list of every case, looked up in the table".into()),
        ])
    }
}
