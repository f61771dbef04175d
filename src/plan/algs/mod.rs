//! The `algs` operation: a step's cases, and the best algorithms for each.

mod angles;
mod classes;
mod search;
mod setups;

use std::ops::ControlFlow;
use std::path::PathBuf;

use itertools::Itertools;
use puzzlec_base::{Diagnostic, Error, Progress, Result, Source, mistake, option};
use puzzlec_space::{Spelled, spelled_closure};

use super::analysis::AnalyzeOptions;
use super::framed::FramedDefinition;
use super::machine;
use super::solve::as_cost;
use super::solver::{MethodChoice, SolverLimits};
use super::writer::Writer;
use crate::puzzle::{Cost, Power, Puzzle, StudySpec};
use angles::Angles;
use classes::{Class, classes};
use search::Search;
use setups::Setups;

/// The most positions that the adjustments on one side may make.
const ADJUSTMENTS: usize = 256;

/// The question put to [`Puzzle::algs`], and the resources for it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AlgsOptions {
    /// The step, as `analyze` would be asked for it, and the resources. The default is the
    /// definition's first study.
    pub step: AnalyzeOptions,
    /// With a method: which of its phases is the step, counted from 1.
    pub phase: Option<usize>,
    /// The moves that are free on both sides of an algorithm, written like `U,D`.
    pub adjust: Option<String>,
    /// The moves that are free before an algorithm.
    pub pre: Option<String>,
    /// The moves that are free after an algorithm.
    pub post: Option<String>,
    /// How many algorithms to list for each case. The default is one, or with `all` or `slack` any number.
    pub count: Option<usize>,
    /// Lists every shortest algorithm.
    pub all: bool,
    /// Lists the algorithms that are up to this much longer than the shortest.
    pub slack: Option<f64>,
    /// Looks for no algorithm that is longer than this.
    pub max_length: Option<f64>,
    /// The name of a metric that orders each case's algorithms.
    pub rank: Option<String>,
    /// A folder in which tables are kept between runs. By default none is.
    pub cache: Option<PathBuf>,
}

/// The cases of a step, with the best algorithms for each.
pub struct AlgorithmSet {
    pub(crate) puzzle: Puzzle,
    pub(crate) spec: StudySpec,
    /// The name of a method and the number of its phase, if the step is one.
    pub(crate) phase: Option<(String, usize)>,
    /// The moves that are free before an algorithm and after it, as written.
    pub(crate) pre: Vec<String>,
    pub(crate) post: Vec<String>,
    pub(crate) rank: Option<String>,
    pub(crate) max_length: Option<Cost>,
    /// The cases. Those that are already solved come first.
    pub(crate) cases: Vec<SetCase>,
}

pub(crate) struct SetCase {
    /// Makes the case from solved. `None` in the rare group where no sequence is found.
    pub setup: Option<Vec<Power>>,
    /// How many of the step's equally likely cases it stands for.
    pub size: usize,
    /// Whether it needs at most an adjustment.
    pub is_solved: bool,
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
    /// The algorithm's length in the metric that ranks, if there is one and it can make the moves.
    pub rank: Option<Cost>,
}

impl SetCase {
    pub fn algorithms(&self) -> &[Algorithm] {
        if let Verdict::Solved { algorithms, .. } = &self.verdict { algorithms } else { &[] }
    }
}

/// Takes a set, and the index of a case that is now done. The set's other cases may not be.
pub(crate) type Reader<'a> = &'a mut (dyn FnMut(&AlgorithmSet, usize) -> ControlFlow<()> + Send);

impl Puzzle {
    /// Lists the cases of a step, and finds the best algorithms for each.
    pub fn algs(&self, options: &AlgsOptions, progress: &dyn Progress) -> Result<AlgorithmSet> {
        self.each_case(options, progress, &mut |_, _| ControlFlow::Continue(()))
    }

    /// How many phases the method of this name has.
    pub fn phases(&self, method: &str) -> Result<usize> {
        Ok(self.method_named(method)?.phases.len())
    }

    /// As [`algs`](Self::algs), handing `reader` the set and the index of each case as soon as that
    /// case is done, the shortest first. If it breaks, the job is cancelled.
    pub fn each_case(
        &self,
        options: &AlgsOptions,
        progress: &dyn Progress,
        reader: Reader,
    ) -> Result<AlgorithmSet> {
        self.check_built("a search")?;
        let (spec, phase) = match (&options.step.method, options.phase) {
            (Some(_), None) | (None, Some(_)) => {
                let [method, phase] = ["method", "phase"].map(option);
                return Err(mistake!("`{method}` and `{phase}` go together").into());
            }
            (Some(name), Some(number)) => {
                let (method, step) = (self.method_named(name)?, &options.step);
                if step.goal.is_some() || step.from.is_some() || !step.studies.is_empty() {
                    return Err(
                        Diagnostic::new("a phase takes no other start, goal or study").into()
                    );
                }
                let turns = self.turn_set(step.metric.as_deref(), step.moves.as_deref())?;
                (self.numbered_phase(method, number, &turns)?, Some((method.name.clone(), number)))
            }
            _ => (self.step(&self.with_default_step(&options.step)?)?, None),
        };
        let (pre_texts, pre) = self.adjustments(options, &option("pre"), &options.pre)?;
        let (post_texts, post) = self.adjustments(options, &option("post"), &options.post)?;
        let rank = options.rank.as_ref().map(|name| self.metric_named(&option("rank"), name));
        let rank = rank.transpose()?;
        let cost = |length: Option<f64>| length.map(|l| as_cost(l, &spec.turns)).transpose();
        let (slack, max_length) = (cost(options.slack)?, cost(options.max_length)?);
        let &AnalyzeOptions { threads, memory, no_symmetry, .. } = &options.step;
        let cache = options.cache.clone();
        let limits = SolverLimits { memory, no_symmetry, cache, ..SolverLimits::default() };
        let framed = FramedDefinition::new(self, &spec.frame, options.step.memory_limit());
        spec.from.iter().chain([&spec.goal]).try_for_each(|goal| framed.check(goal))?;

        let projection = framed.seeing_shapes(framed.projection_of(&spec)?, &spec.turns);
        let angles = Angles::new(&framed, &spec, &pre, &post)?;
        let mut classes = classes(&framed, &spec, &projection, &angles.goal(), &pre, &post)?;

        let grips = framed.grips();
        let is_solved = |class: &Class| {
            pre.keys().any(|pre| angles.ending(&class.position.then(pre), &grips).is_some())
        };
        classes.sort_by_cached_key(|class| !is_solved(class));
        let case = |class: &Class| SetCase {
            setup: None,
            size: class.size,
            is_solved: is_solved(class),
            verdict: Verdict::Unreachable,
        };
        let mut set = AlgorithmSet {
            puzzle: self.clone(),
            spec: spec.clone(),
            phase,
            pre: pre_texts,
            post: post_texts,
            rank: rank.map(|metric| metric.name.clone()),
            max_length,
            cases: classes.iter().map(case).collect(),
        };
        let search = Search {
            puzzle: self,
            count: options.count.or((!options.all && slack.is_none()).then_some(1)),
            slack: slack.or(options.all.then_some(Cost::ZERO)),
            max_length,
            turns: &spec.turns,
            rank,
            angles: &angles,
            grips: &grips,
        };
        machine::threads(threads)?.install(|| {
            let turns = self.turn_set(None, None)?;
            let writer = match turns.is_guarded() {
                true => Writer::guarded(self, &turns, &projection.colours),
                false => Writer::new(&framed, &turns, &framed.moves(&turns)?, true),
            };
            let solver = writer.solver(limits.clone())?;
            let (framed, projection, writer) = (&framed, &projection, &writer);
            let mut setups = Setups { framed, projection, writer, solver, progress };
            let mut finish = |set: &mut AlgorithmSet, at: usize, setup| {
                set.cases[at].setup = setup;
                if reader(set, at).is_break() { Err(Error::cancelled()) } else { Ok(()) }
            };
            let mut solver = limits.solver(self, &spec.frame, &spec.turns, MethodChoice::None)?;
            search.run(&mut solver, &classes, progress, &mut |at, verdict| {
                set.cases[at].verdict = verdict;
                let setup =
                    setups.quickly(&classes[at].position, set.cases[at].algorithms().first())?;
                setup.map_or(Ok(()), |setup| finish(&mut set, at, Some(setup)))
            })?;
            drop(solver);
            let left = set.cases.iter().positions(|case| case.setup.is_none()).collect_vec();
            let positions = left.iter().map(|&at| classes[at].position.clone()).collect_vec();
            let written = setups.all(&positions, &turns)?;
            left.into_iter().zip(written).try_for_each(|(at, setup)| finish(&mut set, at, setup))
        })?;
        Ok(set)
    }

    /// The options with a step. With none named, that is the definition's first study that has a goal.
    fn with_default_step(&self, options: &AnalyzeOptions) -> Result<AnalyzeOptions> {
        let mut options = options.clone();
        if options.studies.is_empty() && options.from.is_none() && options.goal.is_none() {
            let Some(first) = self.studies.iter().find(|study| study.value.is_none()) else {
                let [from, goal, method] = ["from", "goal", "method"].map(option);
                let hint = format!("say what the step is with `{from}`, `{goal}` or `{method}`");
                return Err(mistake!("{} has no study to take as the step", self.name)
                    .hint(hint)
                    .into());
            };
            options.studies.push(first.name.clone());
        }
        Ok(options)
    }

    /// The moves that are free on one side, as written, and all that they make.
    fn adjustments(
        &self,
        options: &AlgsOptions,
        flag: &str,
        own: &Option<String>,
    ) -> Result<(Vec<String>, Spelled)> {
        let both = option("adjust");
        let lists = [(&*both, &options.adjust), (flag, own)];
        let lists = lists.iter().filter_map(|(flag, text)| Some((*flag, text.as_deref()?)));
        let listed: Vec<_> =
            lists.clone().map(|(flag, text)| self.read_list(flag, text)).try_collect()?;
        let listed = listed.concat();
        for (flag, text) in lists.clone().filter(|_| self.is_guarded()) {
            if self.turn_set(None, Some(text))?.is_guarded() {
                let mistake = Diagnostic::new("an adjustment must be a move that is never blocked")
                    .label(&Source::new(flag, text).whole(), "some of these are blocked at times");
                return Err(mistake.hint("leave it out, or list it as `free` in a metric").into());
            }
        }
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
}
