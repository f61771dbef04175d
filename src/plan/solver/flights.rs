//! Solving positions where the turns make a group.
//!
//! Tasks go in flights. In each round, every job of the flight takes one step on its own thread, or
//! on all threads if the step is long. Between rounds the tables are reviewed, with the work of the
//! whole batch in view. A flight is small while jobs are slow, so that answers come as they are found.

use std::collections::hash_map::Entry::{Occupied, Vacant};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::DEFAULT_MEMORY;
use super::atlas::{Atlas, Route};
use super::chase::Chase;
use super::hunt::{Hunt, units};
use super::job::{Job, Need, Site};
use super::ladder::{Ladder, Workshop};
use super::last_resort::LastResort;
use super::methods::Methods;
use super::referee::Referee;
use super::request::{Effort, Listing, Outcome, Task};
use super::scene::Scene;
use super::scribe::Scribe;
use crate::error::{Error, Result};
use crate::plan::setting::Setting;
use crate::puzzle::{Condition, TurnSet};

/// An effort that any table repays.
const ENDLESS: f64 = 1e100;
/// Different goals whose tables are kept in memory.
const GOALS: usize = 256;
/// Flights double while they take less than this, up to so many tasks.
const QUICK_FLIGHT: Duration = Duration::from_millis(100);
const LARGEST_FLIGHT: usize = 256;

pub(crate) struct GroupSolver<'a> {
    setting: Setting<'a>,
    atlas: Atlas,
    scribe: Scribe,
    methods: Methods<'a>,
    pub(super) workshop: Workshop<'a>,
    referees: FxHashMap<Arc<[Condition]>, Arc<Referee>>,
    last_resorts: FxHashMap<usize, LastResort>,
    /// Tasks that have been started.
    started: usize,
    /// Time spent on tables, and in all.
    pub(super) stocking: Duration,
    pub(super) working: Duration,
}

/// A task in a flight.
struct Seat<'t> {
    task: &'t Task,
    state: State,
}

enum State {
    Working(Box<Job>, Arc<Referee>),
    Done(Result<Outcome>),
}

impl<'a> GroupSolver<'a> {
    /// `reduces` says whether symmetry may be used.
    pub(super) fn new(
        setting: Setting<'a>,
        (turns, reduces): (&'a TurnSet, bool),
        workshop: Workshop<'a>,
    ) -> Result<Self> {
        let atlas = Atlas::new(&setting, turns, (reduces, false))?;
        let memory = if workshop.repeatable { DEFAULT_MEMORY } else { workshop.resources.memory };
        Ok(Self {
            scribe: Scribe::new(setting.puzzle, &atlas.turns, turns.free.len())?,
            methods: Methods::new(turns, reduces, memory),
            referees: FxHashMap::default(),
            last_resorts: FxHashMap::default(),
            started: 0,
            stocking: Duration::ZERO,
            working: Duration::ZERO,
            setting,
            atlas,
            workshop,
        })
    }

    pub(super) fn solve(
        &mut self,
        tasks: &[Task],
        effort: &Effort<'a>,
        answer: &mut dyn FnMut(usize, Result<Outcome>) -> ControlFlow<()>,
    ) -> Result<()> {
        if let Effort::Short { method: Some(method), .. } = effort {
            self.methods.choose(&self.setting, &self.scribe, method)?;
        }
        let (mut done, mut size) = (0, rayon::current_num_threads());
        while done < tasks.len() {
            // Positions with unknown stickers can each bring a goal of their own.
            if self.referees.len() > GOALS {
                self.referees.clear();
                self.last_resorts.clear();
                self.methods.forget_routes();
                self.atlas.forget();
            }
            let (began, flight) = (Instant::now(), &tasks[done..tasks.len().min(done + size)]);
            let seat = |task| Seat {
                task,
                state: self.start(task, effort).unwrap_or_else(|error| State::Done(Err(error))),
            };
            let mut seats: std::collections::VecDeque<Seat> = flight.iter().map(seat).collect();
            self.started += flight.len();
            let waiting = tasks.len() - done - flight.len();
            while !seats.is_empty() {
                self.review(seats.make_contiguous(), effort, waiting)?;
                self.round(seats.make_contiguous(), effort)?;
                while let Some(Seat { state: State::Done(outcome), .. }) =
                    seats.pop_front_if(|seat| matches!(seat.state, State::Done(_)))
                {
                    if answer(done, outcome).is_break() {
                        return Ok(());
                    }
                    done += 1;
                }
            }
            self.working += began.elapsed();
            let next = if began.elapsed() < QUICK_FLIGHT { 2 * size } else { size / 2 };
            size = next.min(LARGEST_FLIGHT).max(rayon::current_num_threads());
        }
        Ok(())
    }

    fn start(&mut self, task: &Task, effort: &Effort) -> Result<State> {
        let referee = match self.referees.entry(task.alternatives.clone()) {
            Occupied(known) => known.get().clone(),
            Vacant(new) => {
                new.insert(Arc::new(Referee::new(&self.setting, &task.alternatives)?)).clone()
            }
        };
        let entries = task
            .alternatives
            .iter()
            .map(|goal| self.atlas.enter(&self.setting, &task.position, goal));
        let entries: Vec<_> = entries.flatten_ok().collect::<Result<_>>()?;
        if entries.is_empty() {
            return Ok(State::Done(Ok(Outcome::Unreachable)));
        }
        let (Effort::Optimal(Listing { max_length, .. }) | Effort::Short { max_length, .. }) =
            effort;
        let most = max_length.map_or(1 << 30, |most| units(most, self.scribe.unit));
        let has_method = self.methods.is_ready_for(&self.setting, &task.alternatives);
        let job = Job::new(Hunt::new(&self.atlas, entries, most), &self.atlas, effort, has_method);
        Ok(State::Working(Box::new(job), referee))
    }

    fn scene<'s>(&'s self, task: &'s Task, referee: &'s Referee) -> Scene<'s> {
        let Workshop { resources, repeatable, .. } = self.workshop;
        Scene {
            position: &task.position,
            referee,
            atlas: &self.atlas,
            scribe: &self.scribe,
            resources,
            repeatable,
        }
    }

    /// Lets every job take a step.
    fn round(&mut self, seats: &mut [Seat], effort: &Effort) -> Result<()> {
        let advance = |seat: &mut Seat| {
            let State::Working(job, referee) = &mut seat.state else { return Vec::new() };
            let outcome =
                job.advance(self.scene(seat.task, referee), self.methods.course(), effort);
            let spent = std::mem::take(&mut job.spent);
            if let Some(outcome) = outcome.transpose() {
                seat.state = State::Done(outcome);
            }
            spent
        };
        let spent: Vec<_> = seats.par_iter_mut().with_max_len(1).flat_map_iter(advance).collect();
        spent.into_iter().for_each(|(site, effort)| self.route(site).ladder.spent += effort);
        Error::unless_cancelled(self.workshop.resources.progress)
    }

    /// Gives the jobs what they wait for, and the tables that their work will repay. So many more
    /// tasks are `waiting`, and are taken to be like those so far.
    fn review(&mut self, seats: &mut [Seat], effort: &Effort, waiting: usize) -> Result<()> {
        let mut forecasts = indexmap::IndexMap::<Site, f64>::new();
        for seat in seats {
            let State::Working(job, referee) = &mut seat.state else { continue };
            if let Err(error) = self.supply(job, (seat.task, referee), effort) {
                seat.state = State::Done(Err(error));
                continue;
            }
            for (site, effort) in job.forecasts(self.scene(seat.task, referee), effort) {
                *forecasts.entry(site).or_default() += effort;
            }
            let phases = job
                .chase
                .as_ref()
                .and(self.methods.course())
                .map_or(0, |course| course.phases.len());
            forecasts.extend((0..phases).map(|at| (Site::Phase(at), Ladder::first_effort())));
        }
        let optimal = matches!(effort, Effort::Optimal(_));
        let scale = 1.0 + waiting as f64 / self.started as f64;
        for (site, forecast) in forecasts {
            let phases = self.methods.course().into_iter().flat_map(|course| &course.phases);
            let taken = self.atlas.bytes() + phases.map(|phase| phase.atlas.bytes()).sum::<u64>();
            let route = Self::route_in((&mut self.atlas, &mut self.methods), site);
            let room =
                (self.workshop.resources.memory + route.ladder.bytes()).saturating_sub(taken);
            // A forecast is a guess from a few tasks, so it counts for fewer than work that is done.
            let effort = scale * route.ladder.spent + scale.sqrt() * forecast;
            let prepares = self.workshop.prepare && matches!(site, Site::Phase(_)) != optimal;
            let effort = if prepares { ENDLESS } else { effort };
            let began = Instant::now();
            route.ladder.climb(&route.board, effort, room, &self.workshop)?;
            self.stocking += began.elapsed();
        }
        Ok(())
    }

    fn route(&mut self, site: Site) -> &mut Route {
        Self::route_in((&mut self.atlas, &mut self.methods), site)
    }

    fn route_in<'r>(
        (atlas, methods): (&'r mut Atlas, &'r mut Methods),
        site: Site,
    ) -> &'r mut Route {
        match site {
            Site::Route(at) => &mut atlas.routes[at],
            Site::Phase(at) => {
                &mut methods.course_mut().expect("a chase has its course").phases[at].atlas.routes
                    [0]
            }
        }
    }

    fn supply(
        &mut self,
        job: &mut Job,
        (task, referee): (&Task, &Referee),
        effort: &Effort,
    ) -> Result<()> {
        let Some(need) = job.need.take() else { return Ok(()) };
        job.offered.push(need);
        if need == Need::Phases {
            let named = matches!(effort, Effort::Short { method: Some(_), .. });
            let variants = self.methods.variants(
                (&self.setting, &self.scribe),
                &mut self.atlas,
                task,
                named,
            )?;
            let course = self.methods.course().filter(|_| !variants.is_empty());
            job.chase = course.map(|course| Chase::new(variants, course, job.hunt.most));
        } else if job.best.is_none()
            && (job.chase.is_none() || !matches!(effort, Effort::Short { max_length: Some(_), .. }))
        {
            let entry = job.hunt.entries().next().expect("a job has an alternative to reach");
            let resort = match self.last_resorts.entry(entry.route) {
                Occupied(known) => known.into_mut(),
                Vacant(new) => {
                    new.insert(LastResort::new(&self.setting, &self.atlas, entry.route)?)
                }
            };
            let moves = resort.solve(&self.atlas, entry);
            let scene = self.scene(task, referee);
            job.offer(scene.replayed(moves), scene);
        }
        Ok(())
    }
}
