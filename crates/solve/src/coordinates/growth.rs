//! A phase's tables in their two sizes: the first, which take a moment, and the largest.

use std::io::Read;
use std::time::Instant;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use itertools::Itertools;
use puzzlec_base::{Error, Result};
use puzzlec_space::table::Table;

use super::CoordinateSearcher;
use super::ball::Ball;
use super::coordinate::{Coordinate, joint_values};
use super::cover::layouts;
use super::table::{DistanceTable, Layout};
use crate::call::Call;
use crate::searcher::{Action, CHECK, Tables, Upgrade};
use crate::store::{Entry, Key};

/// The bytes of a phase's first tables, and of the largest of all the phases. Balls take as many again.
const FIRST: u64 = 4 << 20;
const LARGEST: u64 = 512 << 20;
/// The bytes for filling them, for a narrow beam, and for the tables of the later phases.
const WORKSPACE: u64 = 24 << 20;
/// The most goals of one table.
const GOALS: usize = 1 << 17;
/// Nanoseconds for each step from a cell that is expanded in filling a table, and for each byte of a
/// ball.
const FILL: f64 = 4.0;
const BALL: f64 = 60.0;
/// How many times as wide a beam must be to make up for the largest tables.
const SPEED_UP: f64 = 4.0;

/// The cells of a table or a ball, and the least distance of what they leave out.
pub(super) type Filled<T> = (Table<T>, u8);

impl CoordinateSearcher {
    /// Refuses phases whose first tables do not fit together.
    pub fn check_room<'a>(all: impl Iterator<Item = &'a Self>, memory: u64) -> Result<()> {
        let tables = |it: &Self| it.layouts(FIRST).iter().map(Layout::bytes).sum::<u64>();
        match all.map(|it| tables(it) + it.ball_bytes(FIRST) + it.bytes().1).sum::<u64>()
            + WORKSPACE
        {
            bytes if bytes <= memory => Ok(()),
            bytes => Err(Error::too_large("the tables of its phases need", bytes as f64, memory)),
        }
    }

    fn largest(&self) -> u64 {
        (LARGEST / self.phases.next_power_of_two().max(4) as u64).max(2 * FIRST)
    }

    fn layouts(&self, budget: u64) -> Vec<Layout> {
        layouts(&self.coordinates, self.steps.len(), budget)
    }

    /// The tables of a budget that it does not have.
    fn missing(&self, budget: u64) -> Vec<Layout> {
        let is_missing = |it: &Layout| self.tables.iter().all(|own| own.layout != *it);
        self.layouts(budget).into_iter().filter(is_missing).collect()
    }

    /// The bytes of the ball, which needs no more than would hold every state.
    fn ball_bytes(&self, budget: u64) -> u64 {
        let states: f64 = self.coordinates.iter().map(|it| it.size as f64).product();
        if self.goals.is_empty() { 0 } else { budget.min(((8.0 * states) as u64).max(1 << 20)) }
    }

    fn ball_name(&self, budget: u64) -> Key {
        Key::of(&(self.layouts(budget), self.ball_bytes(budget)))
    }

    /// About the nanoseconds that getting the tables of a budget takes, where some are `stored`.
    fn time(&self, budget: u64, stored: &[Entry]) -> f64 {
        let time =
            |name: Key, bytes: u64, making: f64| match stored.iter().any(|it| it.name == name) {
                true => 2.0 * CHECK * bytes as f64,
                false => making,
            };
        let filling = |it: Layout| {
            time(Key::of(&it), it.bytes(), FILL * (it.expanded * self.steps.len()) as f64)
        };
        let ball = self.ball_bytes(budget);
        self.missing(budget).into_iter().map(filling).sum::<f64>()
            + time(self.ball_name(budget), ball, BALL * ball as f64)
    }

    /// The same for its first tables, or 0 if it has them.
    pub fn first_time(&self, call: Call) -> f64 {
        self.budget.map_or_else(|| self.time(FIRST, &call.entries(self.family)), |_| 0.0)
    }

    /// Cells from the store, read into huge pages, or else those that `fill` makes.
    fn stored<T: Pod>(
        &self,
        call: Call,
        name: Key,
        title: &str,
        fill: impl FnOnce() -> Result<Filled<T>>,
    ) -> Result<Filled<T>> {
        let read = || {
            let stored = call.load(*self.stored.iter().find(|entry| entry.name == name)?)?;
            let beyond = *(stored.sections() == 2).then(|| stored.section(1).first())??;
            let mut cells = Table::zeroed(stored.section(0).len() / size_of::<T>()).ok()?;
            stored.into_reader(0).ok()?.read_exact(cast_slice_mut(&mut cells)).ok()?;
            Some((cells, beyond))
        };
        if let Some(filled) = read() {
            return Ok(filled);
        }
        let (began, (cells, beyond)) = (Instant::now(), fill()?);
        let title = format!("{}: {title}", self.title);
        call.keep(self.family, name, &title, &[cast_slice(&cells), &[beyond]], began);
        Ok((cells, beyond))
    }

    /// Gets the tables of a budget. If it is cancelled, it can still search as it did.
    fn equip(&mut self, budget: u64, call: Call) -> Result<()> {
        self.stored = call.entries(self.family);
        let mut made = Vec::new();
        for layout in self.missing(budget) {
            let own = layout.coordinates.iter().map(|&at| &self.coordinates[at]).collect_vec();
            let Some(goals) = joint_values(&own, &self.members, GOALS) else { continue };
            let fill = || layout.fill(&self.coordinates, &goals, self.steps.len(), call.resources);
            let title = own.iter().map(|coordinate| coordinate.size).join(" x ");
            let filled = self.stored(call, Key::of(&layout), &title, fill)?;
            made.push(DistanceTable::new(layout, &self.coordinates, filled));
        }
        let layouts = self.layouts(budget);
        self.tables.retain(|table| layouts.contains(&table.layout));
        self.tables.extend(made);
        // Weights are summed in this order, and so round alike in every run.
        self.tables.sort_by_key(|table| layouts.iter().position(|it| *it == table.layout));
        self.tables.iter_mut().for_each(|table| table.weigh(layouts.len()));
        if !self.goals.is_empty() {
            let fill = || Ball::fill(self, self.ball_bytes(budget), call.resources);
            let filled = self.stored(call, self.ball_name(budget), "near the stop", fill)?;
            self.ball = Some(Ball::new(filled));
        }
        self.budget = Some(budget);
        Ok(())
    }
}

impl Tables for CoordinateSearcher {
    fn size(&self) -> Option<f64> {
        self.budget.map(|budget| budget as f64)
    }

    fn bytes(&self) -> (u64, u64) {
        let tables: u64 = self.tables.iter().map(|table| table.layout.bytes()).sum();
        let ball = self.budget.map_or(0, |budget| self.ball_bytes(budget));
        (tables + ball, self.coordinates.iter().map(Coordinate::bytes).sum())
    }

    fn steps(&self) -> usize {
        self.steps.len()
    }

    fn start(&mut self, _: u64, call: Call) -> Result<()> {
        self.equip(FIRST, call)
    }

    fn budgets(&self, _: u64) -> Vec<(u64, f64)> {
        Vec::new()
    }

    fn upgrades(&self, room: u64) -> Vec<Upgrade> {
        let largest = self.largest();
        if self.budget == Some(largest) {
            return Vec::new();
        }
        let (missing, ball) = (self.missing(largest), self.ball_bytes(largest));
        // Filling the ball takes room for two of its levels too.
        let bytes = self.bytes().0 + missing.iter().map(Layout::bytes).sum::<u64>() + ball * 3 / 2;
        let upgrade = Upgrade {
            action: Action::Make(0),
            nanoseconds: self.time(largest, &self.stored),
            speed_up: SPEED_UP,
        };
        Vec::from_iter((bytes <= room).then_some(upgrade))
    }

    fn upgrade(&mut self, _: Action, _: u64, call: Call) -> Result<()> {
        self.equip(self.largest(), call)
    }
}
