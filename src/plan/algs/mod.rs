//! The `algs` operation: a step's cases, and the best algorithms for each.

mod angles;
mod classes;
mod search;

use std::ops::ControlFlow;
use std::path::PathBuf;

use itertools::Itertools;

use super::analysis::AnalyzeOptions;
use super::machine;
use super::setting::Setting;
use super::solve::as_cost;
use super::solver::{Means, Solver};
use super::writer::{Writer, sequences};
use crate::diagnostic::{Diagnostic, Source};
use crate::error::Result;
use crate::progress::Progress;
use crate::puzzle::{Cost, Inquiry, Power, Puzzle, Sequence, undone};
use crate::search::Resources;
use crate::space::{Lens, Spelled, spelled_closure};
use angles::Angles;
use classes::{Class, classes};
use search::Search;

/// The most positions that the adjustments on one side may make.
const ADJUSTMENTS: usize = 256;

#[derive(Clone, Debug, Default)]
pub(crate) struct AlgsOptions {
    /// The step as one study, and the resources.
    pub step: AnalyzeOptions,
    /// With a method: which of its phases is the step, counted from 1.
    pub phase: Option<usize>,
    /// Lists of moves that are free on both sides of an algorithm, before it, and after it.
    pub adjust: Option<String>,
    pub pre: Option<String>,
    pub post: Option<String>,
    pub count: Option<usize>,
    pub all: bool,
    pub slack: Option<f64>,
    pub max_length: Option<f64>,
    /// The name of a metric that orders each case's algorithms.
    pub rank: Option<String>,
    pub cache: Option<PathBuf>,
}

pub(crate) struct AlgorithmSet {
    pub inquiry: Inquiry,
    /// The name of a method and the number of its phase, if the step is one.
    pub phase: Option<(String, usize)>,
    /// The moves that are free before an algorithm and after it, as written.
    pub pre: Vec<String>,
    pub post: Vec<String>,
    pub rank: Option<String>,
    pub max_length: Option<Cost>,
    /// Those that are already solved come first.
    pub cases: Vec<SetCase>,
}

pub(crate) struct SetCase {
    /// Makes the case from solved. `None` in the rare group where no sequence is found.
    pub setup: Option<Vec<Power>>,
    /// How many of the step's equally likely cases it stands for.
    pub size: usize,
    pub verdict: Verdict,
}

#[derive(Clone)]
pub(crate) enum Verdict {
    /// At least one algorithm, the best first. Ranked by another metric, none need be the shortest.
    Solved {
        algorithms: Vec<Algorithm>,
        shortest: Cost,
    },
    /// No sequence of the moves solves it.
    Unreachable,
    TooLong,
}

#[derive(Clone)]
pub(crate) struct Algorithm {
    pub pre: Vec<Power>,
    pub moves: Vec<Power>,
    pub post: Vec<Power>,
    /// The rotation after which the goal holds as it is written.
    regrip: Vec<Power>,
    pub length: Cost,
    /// Its length in the metric that ranks, if there is one and it can make the moves.
    pub rank: Option<Cost>,
}

impl SetCase {
    pub fn algorithms(&self) -> &[Algorithm] {
        if let Verdict::Solved { algorithms, .. } = &self.verdict { algorithms } else { &[] }
    }

    /// Whether it needs at most an adjustment.
    pub fn is_solved(&self) -> bool {
        self.algorithms().first().is_some_and(|best| best.moves.is_empty())
    }
}

impl Puzzle {
    pub(crate) fn algs(
        &self,
        options: &AlgsOptions,
        progress: &dyn Progress,
    ) -> Result<AlgorithmSet> {
        if self.is_guarded() {
            let message = "`algs` cannot be used on a puzzle whose moves are blocked at times";
            let hint = "its cases are the members of one group; `solve --all` lists the solutions of one case";
            return Err(Diagnostic::new(message).hint(hint).into());
        }
        let (inquiry, phase) = match (&options.step.method, options.phase) {
            (Some(name), Some(number)) => {
                let (method, step) = (self.method_named(name)?, &options.step);
                let turns = self.turn_set(step.metric.as_deref(), step.moves.as_deref())?;
                (self.numbered_phase(method, number, &turns)?, Some((method.name.clone(), number)))
            }
            _ => (self.step(&options.step)?, None),
        };
        let (pre_texts, pre) = self.adjustments(options, "--pre", &options.pre)?;
        let (post_texts, post) = self.adjustments(options, "--post", &options.post)?;
        let rank =
            options.rank.as_ref().map(|name| self.metric_named("--rank", name)).transpose()?;
        let cost = |length: Option<f64>| length.map(|l| as_cost(l, &inquiry.turns)).transpose();
        let (slack, max_length) = (cost(options.slack)?, cost(options.max_length)?);
        let &AnalyzeOptions { threads, memory, no_symmetry, .. } = &options.step;
        let means = Means { memory, no_symmetry, cache: options.cache.clone(), ..Means::default() };
        let setting = Setting::new(self, &inquiry.frame, options.step.memory_limit());
        inquiry.from.iter().chain([&inquiry.goal]).try_for_each(|goal| setting.check(goal))?;

        let lens = setting.lens_of(&inquiry)?;
        let angles = Angles::new(&setting, &inquiry, (&pre, &post))?;
        let classes = classes((&setting, &inquiry), (&lens, &angles.goal()), (&pre, &post))?;

        let search = Search {
            puzzle: self,
            count: options.count.or((!options.all && slack.is_none()).then_some(1)),
            slack: slack.or(options.all.then_some(Cost::ZERO)),
            max_length,
            turns: &inquiry.turns,
            rank,
            angles: &angles,
            grips: &setting.grips(),
        };
        let mut cases = machine::threads(threads)?.install(|| {
            let question = (self, &inquiry.frame, &inquiry.turns);
            let verdicts = search.run(
                &mut Solver::new(question, means.clone(), progress)?,
                &classes,
                progress,
            )?;
            let case =
                |(class, verdict): (&Class, _)| SetCase { setup: None, size: class.size, verdict };
            let mut cases = classes.iter().zip(verdicts).map(case).collect_vec();
            self.add_setups((&setting, &lens), &classes, &mut cases, (means, progress))?;
            Result::Ok(cases)
        })?;
        cases.sort_by_key(|case| !case.is_solved());
        let rank = rank.map(|metric| metric.name.clone());
        Ok(AlgorithmSet {
            inquiry,
            phase,
            pre: pre_texts,
            post: post_texts,
            rank,
            max_length,
            cases,
        })
    }

    /// The moves that are free on one side, as written, and all that they make.
    fn adjustments(
        &self,
        options: &AlgsOptions,
        flag: &str,
        own: &Option<String>,
    ) -> Result<(Vec<String>, Spelled)> {
        let lists = [("--adjust", &options.adjust), (flag, own)];
        let lists = lists.iter().filter_map(|(flag, text)| Some((*flag, text.as_deref()?)));
        let listed: Vec<_> =
            lists.clone().map(|(flag, text)| self.read_list(flag, text)).try_collect()?;
        let listed = listed.concat();
        let perms = listed.iter().map(|entry| self.perm_of(entry.power)).collect_vec();
        let generators = listed.iter().map(|entry| vec![entry.power]).zip(&perms).collect_vec();
        let group = spelled_closure(self.colours.len(), &generators);
        let Some(group) = group.filter(|group| group.len() <= ADJUSTMENTS) else {
            let mistake = Diagnostic::new("these adjustments make too many positions")
                .hint(format!("the limit is {ADJUSTMENTS}: list layers of one axis, such as U,D"));
            let label = |mistake: Diagnostic, (flag, text)| {
                mistake.label(&Source::new(flag, text).whole(), "every sequence of these is free")
            };
            return Err(lists.fold(mistake, label).into());
        };
        Ok((listed.into_iter().map(|entry| entry.text).unique().collect(), group))
    }

    /// A setup is a case's algorithm undone, if it has one and the goal is one state. Otherwise the
    /// case is written with the puzzle's own turns, and failing that with all its moves.
    fn add_setups(
        &self,
        (setting, lens): (&Setting, &Lens),
        classes: &[Class],
        cases: &mut [SetCase],
        (means, progress): (Means, &dyn Progress),
    ) -> Result<()> {
        for (class, case) in classes.iter().zip(&mut *cases) {
            let undo = |a: &Algorithm| {
                self.simplify(&Sequence::of(&undone(
                    &[&a.pre, &a.moves, &a.post, &a.regrip].map(|p| &p[..]).concat(),
                )))
            };
            let makes = |setup: &Vec<Power>| {
                lens.name(&self.perform(&Sequence::of(setup))) == lens.name(&class.position)
            };
            case.setup = case.algorithms().first().and_then(undo).filter(makes);
        }
        let lacking =
            |cases: &[SetCase]| cases.iter().positions(|c| c.setup.is_none()).collect_vec();
        let (turns, left) = (self.turn_set(None, None)?, lacking(cases));
        if !left.is_empty() {
            let writer = Writer::new(setting, (&turns, &setting.moves(&turns)?), true);
            let positions = left.iter().map(|&at| classes[at].position.clone()).collect_vec();
            let mut places = left.iter();
            let _ = writer.write(&mut writer.solver(means, progress)?, &positions, |setup| {
                cases[*places.next().expect("each has one answer")].setup = setup;
                ControlFlow::Continue(())
            })?;
        }
        let left = lacking(cases);
        let routes = left.iter().map(|&at| (classes[at].position.clone(), vec![])).collect_vec();
        let resources = Resources::new(setting.pieces().memory, progress);
        for (at, setup) in
            left.into_iter().zip(sequences(setting, &turns, lens, &routes, resources)?)
        {
            cases[at].setup = setup;
        }
        Ok(())
    }
}
