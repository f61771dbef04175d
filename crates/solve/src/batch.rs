//! Solving many tasks with the same tables.
//!
//! Tasks go in batches. In each round, every job of the batch takes one step on its own thread, or
//! on all threads if the step is long. Between rounds the tables are reviewed, with the work of the
//! whole batch in view. A batch is small while jobs are slow, so that answers come as they are
//! found.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use indexmap::IndexMap;
use itertools::Itertools;
use puzzlec_base::Instant;
use puzzlec_base::diagnostic::Diagnostic;
use puzzlec_base::error::{Error, ErrorKind, Result};
use puzzlec_base::option::option;
use puzzlec_space::GoalTests;
use puzzlec_space::question::TurnSet;
use rayon::prelude::*;

use super::call::Call;
use super::context::{Context, Given};
use super::job::{Job, Site, Step, Times};
use super::listing::list_bytes;
use super::optimal::OptimalSearch;
use super::phases::{Methods, note_no_answer};
use super::replay::{TurnWriter, Variety};
use super::request::{Effort, Listing, Outcome, SolverConfig, Task, Work};
use super::searcher::{Growing, Tables};
use super::targets::Targets;

/// How far past its time a call may go, for its tables and for a first solution.
pub(super) const GRACE: Duration = Duration::from_millis(650);
/// An effort that any table repays.
const ENDLESS: f64 = 1e100;
/// The first passes of an optimal search say little of the last. So its work is taken to be more
/// than is seen: by this share, and by no more than so many look-ups.
const UNSEEN: f64 = 0.75;
const MOST_UNSEEN: f64 = 3e7;
/// Batches double while they take less than this, up to the largest.
const QUICK_BATCH: Duration = Duration::from_millis(100);
const LARGEST_BATCH: usize = 256;

/// The state that a solver keeps from one batch to the next.
pub(super) struct Batches {
    targets: Targets,
    methods: Methods,
    goal_tests: GoalTests,
    /// Tasks that have been started.
    started: usize,
    pub work: Work,
}

/// A task in a batch.
enum Pending<'t> {
    Working(Box<Job>, Given<'t>),
    Done(Result<Outcome>),
}

impl Pending<'_> {
    /// Ends a task with an error. A job that has been cancelled stays, since it may hold a
    /// solution.
    fn fail(&mut self, error: Error) {
        if error.kind() != ErrorKind::Cancelled {
            *self = Self::Done(Err(error));
        }
    }

    fn skip_phases(&mut self, call: Call) {
        if let Self::Working(job, given) = self {
            job.rounds = None;
            note_no_answer(call, &given.task.alternatives, true);
        }
    }
}

/// The arguments that every step of one call is given.
#[derive(Clone, Copy)]
struct Order<'a> {
    call: Call<'a>,
    writer: &'a TurnWriter,
    effort: &'a Effort,
}

impl Batches {
    pub fn new(call: Call, turns: &TurnSet) -> Result<Self> {
        let targets = Targets::new(call, turns, call.puzzle.identity().clone(), false)?;
        let (goal_tests, started, work) = Default::default();
        Ok(Self { targets, methods: Methods::new(turns), goal_tests, started, work })
    }

    /// Hands `answer` the outcome of each task in order, for as long as it wants more.
    pub fn solve(
        &mut self,
        call: Call,
        writer: &TurnWriter,
        tasks: &[Task],
        effort: &Effort,
        answer: &mut dyn FnMut(Result<Outcome>) -> ControlFlow<()>,
    ) -> Result<()> {
        match effort {
            Effort::Optimal(Listing { niss: true, .. }) if self.targets.group.is_none() => {
                let mistake = Diagnostic::new(format!(
                    "`{}` cannot be used with moves that are blocked at times",
                    option("niss")
                ));
                return Err(mistake
                    .hint("what is legal on the inverse need not be so on the scramble")
                    .into());
            }
            Effort::Short { .. } => self.methods.check_chosen(call, writer, &self.targets)?,
            Effort::Optimal(_) => {}
        }
        let (order, threads) = (Order { call, writer, effort }, rayon::current_num_threads());
        let (mut done, mut size, mut overrun) = (0, threads, Duration::ZERO);
        while done < tasks.len() {
            call.unless_cancelled()?;
            if self.goal_tests.tidy() || self.targets.is_crowded() {
                self.methods.forget_targets();
                self.targets.forget();
            }
            let (began, batch) = (Instant::now(), &tasks[done..tasks.len().min(done + size)]);
            let (times, tables) = (times(order, tasks.len() - done, overrun), self.work.tables);
            let pending =
                |task| self.start(order, task, times).unwrap_or_else(|it| Pending::Done(Err(it)));
            let mut unanswered: VecDeque<Pending> = batch.iter().map(pending).collect();
            self.started += batch.len();
            let waiting = tasks.len() - done - batch.len();
            while !unanswered.is_empty() {
                let jobs = unanswered.make_contiguous();
                match self.review(order, jobs, waiting).and_then(|()| self.round(order, jobs)) {
                    Err(_) if call.clock.has_run_out() => self.interrupt(order, jobs),
                    stepped => stepped?,
                }
                while let Some(Pending::Done(outcome)) =
                    unanswered.pop_front_if(|it| matches!(it, Pending::Done(_)))
                {
                    if answer(outcome).is_break() {
                        return Ok(());
                    }
                    done += 1;
                }
            }
            // The first tasks also pay for setting up.
            if let Some(given) = times.left.filter(|_| done > batch.len()) {
                let searching = began.elapsed().saturating_sub(self.work.tables - tables);
                let each = searching.div_f64(batch.len().div_ceil(threads) as f64);
                overrun = (7 * overrun + each.saturating_sub(given)) / 8;
            }
            let next = if began.elapsed() < QUICK_BATCH { 2 * size } else { size / 2 };
            size = next.min(LARGEST_BATCH).max(threads);
        }
        Ok(())
    }

    fn start<'t>(
        &mut self,
        Order { call, writer, effort }: Order,
        task: &'t Task,
        times: Times,
    ) -> Result<Pending<'t>> {
        call.unless_cancelled()?;
        let symmetries = if task.seed.is_some() && writer.keeps_order() {
            1
        } else {
            self.targets.symmetries.len()
        };
        let variety = Variety::new(task, &self.targets.symmetries[..symmetries]);
        let given = Given {
            task,
            goal_test: self.goal_tests.get(call.puzzle, &task.alternatives)?,
            variety,
        };
        let Task { position, alternatives, .. } = given.seen();
        let starts = alternatives.iter().map(|goal| self.targets.enter(call, position, goal));
        let starts: Vec<_> = starts.flatten_ok().collect::<Result<_>>()?;
        if starts.is_empty() {
            return Ok(Pending::Done(Ok(Outcome::Unreachable)));
        }
        let optimal = OptimalSearch::new(
            &self.targets,
            starts,
            writer.most_units(effort.max_length()),
            &given,
            effort,
        );
        let job =
            Job::new(optimal, &self.targets, times, Methods::is_ready_for(call, alternatives));
        Ok(Pending::Working(Box::new(job), given))
    }

    fn context<'s>(
        &'s self,
        Order { call, writer, .. }: Order<'s>,
        given: &'s Given,
    ) -> Context<'s> {
        Context { call, given, targets: &self.targets, writer }
    }

    /// Lets every job take a step.
    fn round(&mut self, order: Order, unanswered: &mut [Pending]) -> Result<()> {
        let advance = |pending: &mut Pending| {
            let Pending::Working(job, given) = pending else { return Vec::new() };
            let plan = self.methods.plan_of(job.rounds.as_ref());
            let outcome = job.advance(self.context(order, given), plan, order.effort);
            let spent = std::mem::take(&mut job.spent);
            match outcome {
                Ok(None) => {}
                Ok(Some(outcome)) => *pending = Pending::Done(Ok(outcome)),
                Err(error) => pending.fail(error),
            }
            spent
        };
        let spent: Vec<_> =
            unanswered.par_iter_mut().with_max_len(1).flat_map_iter(advance).collect();
        for (site, look_ups, counts) in spent {
            self.work.look_ups += look_ups;
            let searcher = self.searcher(site);
            searcher.spent += if counts { look_ups as f64 * searcher.strength() } else { 0.0 };
        }
        order.call.unless_cancelled()
    }

    /// Ends every job with what it has.
    fn interrupt(&self, order: Order, unanswered: &mut [Pending]) {
        for pending in unanswered {
            if let Pending::Working(job, given) = pending {
                *pending =
                    Pending::Done(Ok(job.interrupted(self.context(order, given), order.effort)));
            }
        }
    }

    /// Gives the jobs what they wait for, and the tables that their work will repay. The tasks that
    /// are `waiting` are taken to be like those so far.
    fn review(&mut self, order: Order, unanswered: &mut [Pending], waiting: usize) -> Result<()> {
        let (mut forecasts, is_hurried) =
            (IndexMap::<Site, f64>::new(), self.is_hurried(order, waiting));
        for pending in &mut *unanswered {
            let Pending::Working(job, given) = pending else { continue };
            if let Err(error) = self.supply(order, job, given, is_hurried) {
                pending.fail(error);
                order.call.unless_cancelled()?;
                continue;
            }
            let plan = self.methods.plan_of(job.rounds.as_ref());
            for (site, effort) in job.forecasts(self.context(order, given), plan, order.effort) {
                let sum = forecasts.entry(site).or_default();
                *sum = if matches!(site, Site::Phase { .. }) { effort } else { *sum + effort };
            }
        }
        let is_optimal = matches!(order.effort, Effort::Optimal(_));
        let scale = 1.0 + waiting as f64 / self.started as f64;
        let mut quick = None;
        for (site, forecast) in forecasts {
            if let Site::Phase { graph, at: 0 } = site
                && is_hurried
                && order.call.config.store.is_some()
            {
                quick = self.methods.quick_phases(order.call, graph);
            }
            if matches!(site, Site::Phase { at, .. } if Some(at) == quick) {
                unanswered.iter_mut().for_each(|pending| pending.skip_phases(order.call));
                break;
            }
            let (room, searcher) = (self.room(order, site)?, self.searcher(site));
            // A forecast is a guess from a few tasks, so it counts for fewer than work that is
            // done.
            let effort = scale * searcher.spent + scale.sqrt() * forecast;
            let unseen = (UNSEEN * effort).min(MOST_UNSEEN * searcher.strength());
            let effort = if is_optimal { effort + unseen } else { effort };
            let prepares =
                order.call.config.prepare && matches!(site, Site::Optimal(_)) == is_optimal;
            let began = Instant::now();
            // What takes over half the time could not repay it. A table that only serves to prove an
            // answer must also leave the waiting tasks time to find theirs.
            let share = if matches!(site, Site::Optimal(_)) && !is_optimal { 0.125 } else { 0.5 };
            let grown =
                searcher.grow(if prepares { ENDLESS } else { effort }, room, share, order.call);
            self.work.tables += began.elapsed();
            grown?;
        }
        let held = self.methods.bytes().chain([self.targets.bytes()]);
        order.call.cycles.taken.store(held.map(|(tables, rest)| tables + rest).sum(), Relaxed);
        Ok(())
    }

    /// Whether there is one task, which has asked for nothing in particular. It does without a method
    /// whose tables are slow to make, but stores some of them for the next.
    fn is_hurried(&self, Order { call, effort, .. }: Order, waiting: usize) -> bool {
        let SolverConfig { prepare, repeatable, .. } = *call.config;
        matches!(effort, Effort::Short { max_length: None, time: None })
            && !(prepare || repeatable || call.has_chosen_method())
            && self.started + waiting == 1
    }

    /// The bytes that a site's tables may take.
    fn room(&mut self, Order { call, effort, .. }: Order, site: Site) -> Result<u64> {
        /// The bytes that count as part of the program.
        const UNCOUNTED: u64 = 8 << 20;
        let all = self.methods.bytes().chain([self.targets.bytes()]);
        let (tables, rest) = all.fold((0, 0), |sum, own| (sum.0 + own.0, sum.1 + own.1));
        let memory = call.config.memory;
        // Tables that are the same in every run cannot shrink to fit.
        let fixed = rest + if call.config.repeatable { tables } else { 0 };
        if fixed > memory.saturating_add(2 * UNCOUNTED) {
            return Err(Error::too_large("searching this puzzle needs over", fixed as f64, memory));
        }
        let others = tables - self.searcher(site).bytes().0;
        let taken = others
            + (rest + call.cycles.bytes()).saturating_sub(UNCOUNTED)
            + list_bytes(effort, memory);
        let most =
            if let Site::Phase { graph, .. } = site { self.methods.room(graph) } else { memory };
        Ok(memory.saturating_sub(taken).min(most))
    }

    fn searcher(&mut self, site: Site) -> &mut Growing<dyn Tables> {
        match site {
            Site::Optimal(at) => self.targets.all[at].searcher_mut(false),
            Site::Beam(at) => self.targets.all[at].searcher_mut(true),
            Site::Phase { graph, at } => self.methods.searcher(graph, at),
        }
    }

    fn supply(
        &mut self,
        order: Order,
        job: &mut Job,
        given: &Given,
        is_hurried: bool,
    ) -> Result<()> {
        let Order { call, writer, .. } = order;
        match job.need.take() {
            Some(Step::Phases) => {
                job.rounds = self.methods.search(
                    call,
                    writer,
                    &mut self.targets,
                    given.seen(),
                    job.optimal.most,
                    is_hurried || job.has_short_fallback,
                )?;
            }
            Some(Step::Beam) => {
                let began = Instant::now();
                for start in job.optimal.starts() {
                    self.targets.for_beam(call, start)?;
                    let room = self.room(order, Site::Beam(start.target))?;
                    self.targets.for_beam(call, start)?.prepare_beam(room, call)?;
                }
                self.work.tables += began.elapsed();
            }
            _ => {}
        }
        Ok(())
    }
}

/// The times of each of the `tasks` that are left. Tables take their time from all. So does the
/// usual `overrun` of a task, which would otherwise leave nothing for the last ones.
fn times(Order { call, effort, .. }: Order, tasks: usize, overrun: Duration) -> Times {
    let Some(left) = call.time_left() else { return Times { left: effort.time(), spare: GRACE } };
    let share = left.div_f64(tasks.div_ceil(rayon::current_num_threads()) as f64);
    let own = share - overrun.min(share / 2);
    Times { left: effort.time().map(|time| time.min(own)), spare: GRACE.min(share.max(left / 8)) }
}
