//! Solving positions where the turns make a group.
//!
//! Tasks go in batches. In each round, every job of the batch takes one step on its own thread, or
//! on all threads if the step is long. Between rounds the tables are reviewed, with the work of the
//! whole batch in view. A batch is small while jobs are slow, so that answers come as they are found.

use std::collections::VecDeque;
use std::collections::hash_map::Entry::{Occupied, Vacant};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::DEFAULT_MEMORY;
use super::context::Context;
use super::goal_test::{GoalTest, GoalTests};
use super::job::{Job, Need, Site};
use super::last_resort::LastResort;
use super::methods::Methods;
use super::multiphase::MultiPhase;
use super::optimal::{OptimalSearch, most_units};
use super::request::{Effort, Outcome, Task};
use super::table_source::TableSource;
use super::tables::Tables;
use super::targets::{Target, Targets};
use super::turn_writer::TurnWriter;
use crate::error::{Error, Result};
use crate::plan::setting::Setting;
use crate::puzzle::TurnSet;

/// An effort that any table repays.
const ENDLESS: f64 = 1e100;
/// Batches double while they take less than this, up to so many tasks.
const QUICK_BATCH: Duration = Duration::from_millis(100);
const LARGEST_BATCH: usize = 256;

pub(crate) struct GroupSolver<'a> {
    setting: Setting<'a>,
    targets: Targets,
    writer: TurnWriter,
    methods: Methods<'a>,
    pub(super) source: TableSource<'a>,
    goal_tests: GoalTests,
    last_resorts: FxHashMap<usize, LastResort>,
    /// Tasks that have been started.
    started: usize,
    /// Time spent on tables, and in all.
    pub(super) table_time: Duration,
    pub(super) total_time: Duration,
}

/// A task in a batch.
struct Pending<'t> {
    task: &'t Task,
    state: State,
}

enum State {
    Working(Box<Job>, Arc<GoalTest>),
    Done(Result<Outcome>),
}

impl<'a> GroupSolver<'a> {
    /// `reduces` says whether symmetry may be used.
    pub(super) fn new(
        setting: Setting<'a>,
        (turns, reduces): (&'a TurnSet, bool),
        source: TableSource<'a>,
    ) -> Result<Self> {
        let targets = Targets::new(&setting, turns, (reduces, false))?;
        let memory = if source.repeatable { DEFAULT_MEMORY } else { source.resources.memory };
        Ok(Self {
            writer: TurnWriter::new(setting.puzzle, &targets.turns, turns.free.len())?,
            methods: Methods::new(turns, reduces, memory),
            goal_tests: GoalTests::default(),
            last_resorts: FxHashMap::default(),
            started: 0,
            table_time: Duration::ZERO,
            total_time: Duration::ZERO,
            setting,
            targets,
            source,
        })
    }

    pub(super) fn solve(
        &mut self,
        tasks: &[Task],
        effort: &Effort<'a>,
        answer: &mut dyn FnMut(usize, Result<Outcome>) -> ControlFlow<()>,
    ) -> Result<()> {
        if let Effort::Short { method: Some(method), .. } = effort {
            self.methods.choose(&self.setting, &self.writer, method)?;
        }
        let (mut done, mut size) = (0, rayon::current_num_threads());
        while done < tasks.len() {
            if self.goal_tests.tidy() {
                self.last_resorts.clear();
                self.methods.forget_targets();
                self.targets.forget();
            }
            let (began, batch) = (Instant::now(), &tasks[done..tasks.len().min(done + size)]);
            let pending = |task| Pending {
                task,
                state: self.start(task, effort).unwrap_or_else(|error| State::Done(Err(error))),
            };
            let mut unanswered: VecDeque<Pending> = batch.iter().map(pending).collect();
            self.started += batch.len();
            let waiting = tasks.len() - done - batch.len();
            while !unanswered.is_empty() {
                self.review(unanswered.make_contiguous(), effort, waiting)?;
                self.round(unanswered.make_contiguous(), effort)?;
                while let Some(Pending { state: State::Done(outcome), .. }) =
                    unanswered.pop_front_if(|pending| matches!(pending.state, State::Done(_)))
                {
                    if answer(done, outcome).is_break() {
                        return Ok(());
                    }
                    done += 1;
                }
            }
            self.total_time += began.elapsed();
            let next = if began.elapsed() < QUICK_BATCH { 2 * size } else { size / 2 };
            size = next.min(LARGEST_BATCH).max(rayon::current_num_threads());
        }
        Ok(())
    }

    fn start(&mut self, task: &Task, effort: &Effort) -> Result<State> {
        let goal_test = self.goal_tests.get(&self.setting, &task.alternatives)?;
        let starts = task
            .alternatives
            .iter()
            .map(|goal| self.targets.enter(&self.setting, &task.position, goal));
        let starts: Vec<_> = starts.flatten_ok().collect::<Result<_>>()?;
        if starts.is_empty() {
            return Ok(State::Done(Ok(Outcome::Unreachable)));
        }
        let most = most_units(effort.max_length(), self.writer.unit);
        let has_method = self.methods.is_ready_for(&self.setting, &task.alternatives);
        let job = Job::new(
            OptimalSearch::new(&self.targets, starts, most),
            &self.targets,
            effort,
            has_method,
        );
        Ok(State::Working(Box::new(job), goal_test))
    }

    fn context<'s>(&'s self, task: &'s Task, goal_test: &'s GoalTest) -> Context<'s> {
        let TableSource { resources, repeatable, .. } = self.source;
        Context {
            position: &task.position,
            goal_test,
            targets: &self.targets,
            writer: &self.writer,
            resources,
            repeatable,
        }
    }

    /// Lets every job take a step.
    fn round(&mut self, unanswered: &mut [Pending], effort: &Effort) -> Result<()> {
        let advance = |pending: &mut Pending| {
            let State::Working(job, goal_test) = &mut pending.state else { return Vec::new() };
            let outcome =
                job.advance(self.context(pending.task, goal_test), self.methods.plan(), effort);
            let spent = std::mem::take(&mut job.spent);
            if let Some(outcome) = outcome.transpose() {
                pending.state = State::Done(outcome);
            }
            spent
        };
        let spent: Vec<_> =
            unanswered.par_iter_mut().with_max_len(1).flat_map_iter(advance).collect();
        spent.into_iter().for_each(|(site, effort)| self.target(site).tables.spent += effort);
        Error::unless_cancelled(self.source.resources.progress)
    }

    /// Gives the jobs what they wait for, and the tables that their work will repay. So many more
    /// tasks are `waiting`, and are taken to be like those so far.
    fn review(
        &mut self,
        unanswered: &mut [Pending],
        effort: &Effort,
        waiting: usize,
    ) -> Result<()> {
        let mut forecasts = IndexMap::<Site, f64>::new();
        for pending in unanswered {
            let State::Working(job, goal_test) = &mut pending.state else { continue };
            if let Err(error) = self.supply(job, (pending.task, goal_test), effort) {
                pending.state = State::Done(Err(error));
                continue;
            }
            for (site, effort) in job.forecasts(self.context(pending.task, goal_test), effort) {
                *forecasts.entry(site).or_default() += effort;
            }
            let phases = job
                .multiphase
                .as_ref()
                .and(self.methods.plan())
                .map_or(0, |plan| plan.phases.len());
            forecasts.extend((0..phases).map(|at| (Site::Phase(at), Tables::first_effort())));
        }
        let optimal = matches!(effort, Effort::Optimal(_));
        let scale = 1.0 + waiting as f64 / self.started as f64;
        for (site, forecast) in forecasts {
            let phases = self.methods.plan().into_iter().flat_map(|plan| &plan.phases);
            let taken =
                self.targets.bytes() + phases.map(|phase| phase.targets.bytes()).sum::<u64>();
            let target = Self::target_in((&mut self.targets, &mut self.methods), site);
            let room = (self.source.resources.memory + target.tables.bytes()).saturating_sub(taken);
            // A forecast is a guess from a few tasks, so it counts for fewer than work that is done.
            let effort = scale * target.tables.spent + scale.sqrt() * forecast;
            let prepares = self.source.prepare && matches!(site, Site::Phase(_)) != optimal;
            let effort = if prepares { ENDLESS } else { effort };
            let began = Instant::now();
            target.tables.grow(&target.problem, effort, room, &self.source)?;
            self.table_time += began.elapsed();
        }
        Ok(())
    }

    fn target(&mut self, site: Site) -> &mut Target {
        Self::target_in((&mut self.targets, &mut self.methods), site)
    }

    fn target_in<'r>(
        (targets, methods): (&'r mut Targets, &'r mut Methods),
        site: Site,
    ) -> &'r mut Target {
        match site {
            Site::Target(at) => &mut targets.by_goal[at],
            Site::Phase(at) => {
                &mut methods.plan_mut().expect("a multiphase has its plan").phases[at]
                    .targets
                    .by_goal[0]
            }
        }
    }

    fn supply(
        &mut self,
        job: &mut Job,
        (task, goal_test): (&Task, &GoalTest),
        effort: &Effort,
    ) -> Result<()> {
        let Some(need) = job.need.take() else { return Ok(()) };
        job.offered.push(need);
        if need == Need::Phases {
            let named = matches!(effort, Effort::Short { method: Some(_), .. });
            let variants = self.methods.variants(
                (&self.setting, &self.writer),
                &mut self.targets,
                task,
                named,
            )?;
            let plan = self.methods.plan().filter(|_| !variants.is_empty());
            job.multiphase = plan.map(|plan| MultiPhase::new(variants, plan, job.optimal.most));
        } else if job.best.is_none()
            && (job.multiphase.is_none()
                || !matches!(effort, Effort::Short { max_length: Some(_), .. }))
        {
            let start = job.optimal.starts().next().expect("a job has an alternative to reach");
            let resort = match self.last_resorts.entry(start.target) {
                Occupied(known) => known.into_mut(),
                Vacant(new) => {
                    new.insert(LastResort::new(&self.setting, &self.targets, start.target)?)
                }
            };
            let moves = resort.solve(&self.targets, start);
            let context = self.context(task, goal_test);
            job.offer(context.replayed(moves), context);
        }
        Ok(())
    }
}
