//! Planning one study.
//!
//! The goal is split into alternatives, and those that look at the same things are joined again. If
//! one is left, and it sees all that tells cases apart, a census from its states is the answer.
//! Otherwise each gets a table of its own, in which the cases are looked up.

use num_bigint::BigUint;
use num_rational::BigRational;

use super::guarded::GuardedStudy;
use super::look_up::LookUp;

use crate::error::{Error, ErrorKind, Result};
use crate::group::{Chain, Perm};
use crate::plan::analysis::{AnalyzeOptions, Explanation, Reach, Study};
use crate::plan::cases::Cases;
use crate::plan::census::Plan;
use crate::plan::setting::{self, Setting};
use crate::plan::writer::{Route, sequences};
use crate::puzzle::{Condition, Cost, Inquiry, Puzzle};
use crate::search::Resources;
use crate::space::{Lens, Space};

/// The most cases of a step that are weighed by their chance. Among more, few are symmetric.
const WEIGHED_CASES: u32 = 1_000_000;

/// A study with its engine chosen.
pub(crate) struct StudyPlan<'a> {
    pub setting: &'a Setting<'a>,
    pub inquiry: &'a Inquiry,
    pub options: &'a AnalyzeOptions,
    pub resources: Resources<'a>,
    pub engine: Engine<'a>,
}

pub(crate) enum Engine<'a> {
    Census(Plan<'a>, Lens),
    /// A census that is yet to be planned. A share plans it only if it is to count it whole.
    Unplanned(&'a Space, Lens),
    LookUp(Box<LookUp<'a>>),
    /// The cases of a study with `from`, where moves can be blocked.
    Listed(&'a GuardedStudy, &'a [Perm]),
    /// The numbers of cases and of those at the goal, where no more is asked for or could be had.
    Sizes(Lens, [BigUint; 2]),
}

impl Puzzle {
    /// Plans a study, and hands the plan to `job`. `solved` is the space of the whole puzzle under
    /// the study's moves and frame, if that is at hand.
    pub(super) fn with_plan<T>(
        &self,
        (inquiry, options): (&Inquiry, &AnalyzeOptions),
        solved: Option<&Space>,
        resources: Resources,
        job: impl FnOnce(StudyPlan) -> Result<T>,
    ) -> Result<T> {
        let setting = &Setting::new(self, &inquiry.frame, resources.memory);
        let planned = |engine| {
            let plan = StudyPlan { setting, inquiry, options, resources, engine };
            job(if options.shard.is_some() { plan } else { plan.planned()? })
        };
        if inquiry.is_whole_puzzle() && options.sample.is_none() {
            let own = solved.is_none().then(|| {
                let question = self.question(&inquiry.turns, &inquiry.frame);
                let only_goals = options.reach == Reach::Depth(0.0);
                Space::for_census(&question, only_goals, resources.memory, resources.progress)
            });
            let own = own.transpose()?;
            let space = own.as_ref().or(solved).expect("one of the two is there");
            let lens = Lens { colours: self.colours.clone(), subgroups: Vec::new() };
            return planned(Engine::Unplanned(space, lens));
        }

        [&inquiry.goal]
            .into_iter()
            .chain(&inquiry.from)
            .try_for_each(|goal| setting.check(goal))?;
        if self.is_guarded() {
            let study = GuardedStudy::new(setting, inquiry, options)?;
            return planned(match &study.cases {
                Some(cases) => Engine::Listed(&study, cases),
                None => Engine::Unplanned(&study.space, study.lens.clone()),
            });
        }
        let (goal, moves) = (setting.framed(&inquiry.goal), setting.moves(&inquiry.turns)?);
        let lens = setting.lens_of(inquiry)?;
        let (lenses, alternatives) = split(setting, &goal)?;
        let searchable = inquiry.from.is_none() && options.sample.is_none();
        if searchable && lenses.iter().eq([&lens]) {
            let question = setting.question(&inquiry.turns, &goal, &moves)?;
            if question.goals.as_ref().is_some_and(Vec::is_empty) {
                return Err(out_of_reach(inquiry));
            }
            let space = Space::new(&question, resources.memory)?;
            return planned(Engine::Unplanned(&space, lens));
        }
        let look_up =
            |cases| LookUp::new((setting, inquiry, options), &alternatives, cases, &moves);
        match Cases::new(setting, inquiry, lens.clone(), true).and_then(look_up) {
            Ok(look_up) => planned(Engine::LookUp(Box::new(look_up))),
            Err(error)
                if error.kind() == ErrorKind::TooLarge && options.reach == Reach::Depth(0.0) =>
            {
                let sizes = sizes(setting, inquiry, &lens, &moves).ok_or(error)?;
                planned(Engine::Sizes(lens, sizes))
            }
            Err(error) => Err(error),
        }
    }
}

/// A goal's alternatives, with those that look at the same things joined, and what each looks at.
fn split(setting: &Setting, goal: &Condition) -> Result<(Vec<Lens>, Vec<Condition>)> {
    let mut groups: Vec<(Lens, Vec<Condition>)> = Vec::new();
    for alternative in goal.alternatives() {
        let own = Lens::new(setting.pieces(), &[&alternative])?;
        match groups.iter_mut().find(|(other, _)| *other == own) {
            Some((_, alike)) => alike.push(alternative),
            None => groups.push((own, vec![alternative])),
        }
    }
    Ok(groups.into_iter().map(|(lens, alike)| (lens, Condition::any(alike))).unzip())
}

/// The mean distance after a random scramble, where grips or free moves merge a step's cases. A
/// symmetric case is then rarer than the others, so this is not the mean of the table.
pub(crate) fn scrambled_mean(
    (setting, inquiry, options): (&Setting, &Inquiry, &AnalyzeOptions),
    study: &Study,
    resources: Resources,
) -> Result<Option<BigRational>> {
    let is_counted = study.sample.is_none() && study.total <= WEIGHED_CASES.into();
    let is_step = !inquiry.is_whole_puzzle() && !setting.puzzle.is_guarded();
    if !is_counted || !is_step || setting.merges(&inquiry.turns)?.is_empty() {
        return Ok(None);
    }
    let options = &AnalyzeOptions {
        reach: Reach::Complete,
        hardest: Some(0),
        shard: None,
        ..options.clone()
    };
    let count = || {
        let cases = Cases::new(setting, inquiry, setting.lens_of(inquiry)?, false)?;
        let (_, alternatives) = split(setting, &setting.framed(&inquiry.goal))?;
        let (moves, mut unmerged) = (setting.moves(&inquiry.turns)?, Study::empty(inquiry));
        LookUp::new((setting, inquiry, options), &alternatives, cases, &moves)?
            .run(&mut unmerged, resources)?;
        Result::Ok(unmerged.exact_mean())
    };
    // The table stands without it.
    count().or_else(|error| match error.kind() {
        ErrorKind::Cancelled | ErrorKind::Internal => Err(error),
        _ => Ok(None),
    })
}

/// The cases of a study with `from`, and those at distance 0, if the group alone tells both. It does
/// not if a turn is free, or if some case may have no solution.
fn sizes(setting: &Setting, inquiry: &Inquiry, lens: &Lens, moves: &Chain) -> Option<[BigUint; 2]> {
    let (from, goal) = (setting.framed(inquiry.from.as_ref()?), setting.framed(&inquiry.goal));
    let meeting =
        |condition| Cases::meeting(setting, inquiry, (lens.clone(), true), condition).ok();
    let (cases, at_goal) = (meeting(from.clone())?, meeting(Condition::all([from, goal]))?);
    let are_paid = inquiry.turns.all().all(|turn| turn.cost > Cost::ZERO);
    let are_solvable = cases.group.generators().all(|case| moves.contains(case));
    (are_solvable && are_paid).then_some([cases.total, at_goal.total])
}

impl StudyPlan<'_> {
    /// The same, with its census planned.
    pub fn planned(self) -> Result<Self> {
        let Engine::Unplanned(space, lens) = self.engine else { return Ok(self) };
        let plan = Plan::new((space, &self.inquiry.name), self.options, self.resources)?;
        Ok(Self { engine: Engine::Census(plan, lens), ..self })
    }

    pub fn run(self) -> Result<Study> {
        let Self { setting, inquiry, options, resources, .. } = self;
        let mut study = Study::empty(inquiry);
        let (hardest, lens) = match self.engine {
            Engine::Census(plan, lens) => (plan.run(&mut study, options)?, lens),
            Engine::Unplanned(..) => return self.planned()?.run(),
            Engine::LookUp(plan) => (plan.run(&mut study, resources)?, plan.cases.lens),
            Engine::Listed(plan, cases) => {
                (plan.look_up(cases, (&mut study, options), resources)?, plan.lens.clone())
            }
            Engine::Sizes(lens, [cases, at_goal]) => {
                let least =
                    inquiry.turns.turns.iter().map(|turn| turn.cost).min().unwrap_or_default();
                study.complete = cases == at_goal;
                study.next = (!study.complete).then_some((least, None));
                study.lower_bound = study.next.as_ref().map_or(Cost::ZERO, |next| next.0);
                (study.total, study.rows) = (cases, vec![(Cost::ZERO, at_goal)]);
                (Vec::new(), lens)
            }
        };
        if study.complete {
            study.scrambled_mean = scrambled_mean((setting, inquiry, options), &study, resources)?;
        }
        study.antipodes = Self::scrambles((setting, inquiry), &lens, &hardest, resources)?
            .into_iter()
            .flatten()
            .collect();
        Ok(study)
    }

    /// A scramble for each of a study's cases, unless none is found in good time.
    pub fn scrambles(
        (setting, inquiry): (&Setting, &Inquiry),
        lens: &Lens,
        cases: &[Route],
        resources: Resources,
    ) -> Result<Vec<Option<String>>> {
        let puzzle = setting.puzzle;
        // Cases that the study's moves do not make are scrambled with the puzzle's own.
        let own = inquiry.from.as_ref().filter(|_| !puzzle.is_guarded());
        let own = own.map(|_| puzzle.turn_set(None, None)).transpose()?;
        let written =
            sequences(setting, own.as_ref().unwrap_or(&inquiry.turns), lens, cases, resources)?;
        Ok(written.into_iter().map(|powers| Some(puzzle.spell(&powers?))).collect())
    }

    pub fn explain(&self) -> Explanation {
        let mut facts = vec![("study", self.inquiry.name.clone())];
        facts.extend(match &self.engine {
            Engine::Census(plan, _) => plan.explain().0,
            Engine::Unplanned(..) => Vec::new(),
            Engine::LookUp(plan) => plan.explain().0,
            Engine::Listed(plan, cases) => plan.explain(cases).0,
            Engine::Sizes(_, [cases, _]) => {
                vec![("cases", cases.to_string()), ("engine", "none".into())]
            }
        });
        Explanation(facts)
    }
}

pub(super) fn out_of_reach(inquiry: &Inquiry) -> Error {
    let hint = "allow more moves, or say with `from` where the cases start";
    setting::out_of_reach(&inquiry.turns, &inquiry.goal).hint(hint).into()
}
