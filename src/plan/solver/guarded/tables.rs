//! A goal's pruning tables, which grow with the work.
//!
//! A search starts with none. Each larger set is planned, and then made or read from the store, once
//! the search has taken as long as that will. So at most half the time is wasted, either way.

use std::time::Instant;

use crate::error::Result;
use crate::plan::solver::table_source::TableSource;
use crate::search::guarded::{Aim, Bounds, Layout};
use crate::space::{Pieces, ShapeGraph};
use crate::store::{Entry, Key};

/// The most cells of one table, on each tier.
const SIZES: [usize; 5] = [1 << 16, 1 << 21, 1 << 24, 5 << 26, 5 << 29];
/// The tiers that a beam needs.
pub(super) const FOR_A_BEAM: usize = 2;
/// In the time of one look-up: a table's cells that are planned, that are read from the store, and
/// that are filled along one arrow each.
const PLANNED: usize = 32;
const READ: usize = 64;
const FILLED: f64 = 3.0;
/// Smaller tables are made more quickly than they are read.
const WORTH_STORING: usize = 1 << 18;

#[derive(Default)]
pub(super) struct Tables {
    pub bounds: Bounds,
    pub layout: Layout,
    /// Look-ups so far.
    pub spent: u64,
    /// How many more beams have failed than found a solution, with these tables.
    pub failures: i64,
    /// The tiers that have been made or passed over, and the plan for the next.
    pub tiers: usize,
    plan: Option<Plan>,
}

struct Plan {
    layout: Layout,
    family: Key,
    stored: Option<Entry>,
    /// The look-ups after which it is carried out.
    price: u64,
}

/// Where tables are made: for what, in how many bytes, and under what title.
pub(super) struct Site<'a> {
    pub graph: &'a ShapeGraph,
    pub aim: &'a Aim,
    pub pieces: Pieces<'a>,
    pub room: u64,
    pub title: &'a str,
}

impl Tables {
    /// The look-ups that a search may take before the tables should be reviewed.
    pub fn allowance(&self) -> u64 {
        let planning = || SIZES.get(self.tiers).map_or(u64::MAX, |cells| (cells / PLANNED) as u64);
        self.plan.as_ref().map_or_else(planning, |plan| plan.price).saturating_sub(self.spent)
    }

    /// Gets the tables that the work so far has paid for, and at least so many `tiers`.
    pub fn grow(&mut self, site: Site, tiers: usize, source: &TableSource) -> Result<()> {
        let tiers = tiers.min(SIZES.len());
        while self.allowance() == 0 || self.tiers < tiers {
            // A tier that is only on the way is not worth making.
            if self.tiers + 1 < tiers {
                (self.tiers, self.plan) = (tiers - 1, None);
            }
            match self.plan.take() {
                Some(plan) => self.carry_out(plan, &site, source)?,
                None => self.plan = self.planned(&site, source),
            }
            self.tiers += usize::from(self.plan.is_none());
        }
        Ok(())
    }

    /// `None` if no tables that fit are much larger than those at hand.
    fn planned(&self, site: &Site, source: &TableSource) -> Option<Plan> {
        let Site { graph, aim, pieces, room, .. } = *site;
        let halves = std::iter::successors(Some(SIZES[self.tiers]), |cells| Some(cells / 2));
        let sizes = halves.take_while(|&cells| cells > 0).filter(|&cells| cells as u64 <= room);
        let layout = sizes
            .map(|cells| Layout::new(graph, pieces, aim, cells))
            .take_while(|layout| 2 * layout.cells() > 3 * self.layout.cells())
            .find(|layout| layout.bytes() <= room)?;

        let (family, name) = (Bounds::family(graph, aim), Key::of(&layout));
        let entries = source.store.iter().flat_map(|store| store.entries(family));
        let stored = entries.into_iter().find(|entry| entry.name == name);
        let price = match stored {
            Some(_) if !source.repeatable => layout.cells() / READ,
            _ => (layout.cells() as f64 * graph.branching() / FILLED) as usize,
        };
        Some(Plan { price: (price + layout.entries()) as u64, layout, family, stored })
    }

    fn carry_out(&mut self, plan: Plan, site: &Site, source: &TableSource) -> Result<()> {
        let Plan { layout, family, stored, .. } = plan;
        let (began, stored) = (Instant::now(), stored.and_then(|entry| source.load(&entry)));
        let is_new = stored.is_none() && layout.cells() >= WORTH_STORING;
        if self.bounds.bytes() + layout.bytes() > site.room {
            (self.bounds, self.layout) = Default::default();
        }
        if let Some(bounds) =
            Bounds::new((site.graph, site.aim), &layout, stored, source.resources)?
        {
            if is_new {
                let title = format!("{}: {}", site.title, layout.shape());
                source.note_made(&title, bounds.bytes(), began);
                source.keep((family, Key::of(&layout)), &title, &bounds.sections());
            }
            (self.bounds, self.layout, self.failures) = (bounds, layout, 0);
        }
        Ok(())
    }
}
