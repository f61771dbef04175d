//! Which studies `analyze` runs, and with what.

use itertools::Itertools;
use puzzlec_base::{Diagnostic, Result, Source, mistake, option};

use super::{AnalyzeOptions, Reach};
use crate::puzzle::{DeclaredStudy, Goal, GoalKind, Puzzle, SOLVED, StudySpec};

impl Puzzle {
    /// The studies of distances that `options` asks for, in order, each with what `options`
    /// overrides put in.
    pub(crate) fn specs(&self, options: &AnalyzeOptions) -> Result<Vec<StudySpec>> {
        let read = |flag, text: &Option<String>| {
            text.as_ref().map(|text| self.read_goal(flag, text)).transpose()
        };
        let (goal, from) =
            (read(&option("goal"), &options.goal), read(&option("from"), &options.from));
        let (studies, goal, from) = match (self.chosen_studies(options), goal, from) {
            (Ok(studies), Ok(goal), Ok(from)) => (studies, goal, from),
            (studies, goal, from) => {
                let errors = [studies.err(), goal.err(), from.err()].into_iter().flatten();
                let mistakes: Vec<Diagnostic> =
                    errors.flat_map(|error| error.diagnostics().to_vec()).collect();
                return Err(mistakes.into());
            }
        };
        let solved =
            Goal { span: Source::new(option("goal"), SOLVED).whole(), kind: GoalKind::Solved };
        let spec = |study: Option<&DeclaredStudy>| {
            let name = match (study, &options.goal) {
                (Some(study), _) => study.name.clone(),
                (None, Some(text)) => text.split_whitespace().join(" "),
                (None, None) => SOLVED.to_owned(),
            };
            Ok(StudySpec {
                name,
                goal: goal.as_ref().or(study.map(|study| &study.goal)).unwrap_or(&solved).clone(),
                from: from.clone().or_else(|| study?.from.clone()),
                cases: study.map(|study| study.cases.clone()).unwrap_or_default(),
                frame: study.and_then(|study| study.frame.as_ref()).unwrap_or(&self.frame).clone(),
                turns: self.turns_of(study, options.metric.as_deref(), options.moves.as_deref())?,
            })
        };
        studies.into_iter().filter(|it| it.is_none_or(|it| it.value.is_none())).map(spec).collect()
    }

    /// The one step that `options` names, for a command that works towards its goal.
    pub(crate) fn step(&self, options: &AnalyzeOptions) -> Result<StudySpec> {
        self.specs(options)?.into_iter().next().ok_or_else(|| {
            no_goal(&options.studies.concat()).hint("count it with `analyze`").into()
        })
    }

    /// `None` stands for the built-in study.
    pub(crate) fn chosen_studies(
        &self,
        options: &AnalyzeOptions,
    ) -> Result<Vec<Option<&DeclaredStudy>>> {
        if !options.studies.is_empty() {
            let named = options.studies.iter().map(|name| self.study_named(name));
            return named.process_results(|named| {
                named.unique_by(|study| study.map(|study| &study.name)).collect()
            });
        }
        if options.value.is_some() {
            return Ok(Vec::new());
        }
        let has_own_goal =
            options.method.is_some() || options.goal.is_some() || options.from.is_some();
        let quick = self.studies.iter().filter(|study| !study.slow && !has_own_goal);
        // A sample is read from a table of the goal, which a large puzzle cannot have for `solved`.
        // Nor has it a place in a file of values alone, unless a reach is given for it.
        let are_values = quick.clone().all(|study| study.value.is_some());
        let is_unwanted = options.sample.is_some() || are_values && options.reach == Reach::Budget;
        let solved = (!is_unwanted || quick.clone().next().is_none()).then_some(None);
        Ok(solved.into_iter().chain(quick.map(Some)).collect())
    }
}

pub(crate) fn no_goal(study: &str) -> Diagnostic {
    mistake!("the study `{study}` counts a value, and has no goal")
}
