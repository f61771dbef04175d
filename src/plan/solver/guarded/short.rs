//! A short solution, quickly.
//!
//! The optimal search gets a moment. Then come the phases of a method, if there is one, and ever wider
//! beams. If those find nothing, beams solve a few more pieces at a time, and loops in the root's group
//! do the rest. With a length to meet or time to
//! spare, the optimal search gets as much work as the beams, and so may prove the answer shortest.

use itertools::Itertools;

use super::GuardedSolver;
use super::atlas::{Entry, Route};
use super::hunt::Hunt;
use super::ladder::FOR_A_BEAM;
use super::scribe::Replay;
use crate::error::{Error, Result};
use crate::plan::solver::last_resort::too_hard;
use crate::plan::solver::methods::leads_elsewhere;
use crate::plan::solver::request::Stage;
use crate::puzzle::Method;
use crate::search::guarded::{LoopWords, Strictness, shortened};
use crate::space::Spot;

/// Look-ups of the optimal search, before and after the tables for a beam are made.
const GLANCES: [u64; 2] = [20_000, 300_000];
/// Look-ups after which beams that have found a solution stop, unless there is time to spare.
const CONTENT: u64 = 300_000;
/// Look-ups after which those that have found none are given up; and the same where they keep failing,
/// or are likely to.
const PATIENCE: [u64; 2] = [20_000_000, 1_000_000];
/// Tables up to which the next larger ones take only seconds, and are made if the beams fail.
const FEW_TABLES: usize = 5;
/// Tables past which a puzzle is too large for one beam, and the look-ups that one stage may take.
const MANY_TABLES: usize = 12;
const STAGE: u64 = 3_000_000;
/// The width of the first beam. Each is four times the last.
const NARROWEST: usize = 4;
/// Bytes that a beam takes for each unit of its width and each of its shapes' arrows, at most.
const BEAM_BYTES: f64 = 2000.0;

/// When a search for a short solution ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    /// After a small, fixed amount of work.
    Content,
    /// At the first solution within the greatest length, or at the deadline with none.
    Length,
    /// At the deadline, or at the first solution after it.
    Time,
}

impl GuardedSolver<'_> {
    /// A `method` comes with whether the caller named it.
    pub(super) fn find_short(
        &mut self,
        hunt: &mut Hunt,
        method: Option<(&Method, bool)>,
        ending: Ending,
    ) -> Result<()> {
        self.find_shortest(hunt, GLANCES[0])?;
        if let Some((method, is_named)) = method.filter(|_| !hunt.is_over()) {
            match self.follow(hunt, method)? {
                Some(replay) => hunt.offer(replay),
                None if is_named => return Err(leads_elsewhere(method)),
                None => {}
            }
            if is_named && ending != Ending::Time && hunt.best.is_some() {
                return Ok(());
            }
        }
        if hunt.is_over() {
            return Ok(());
        }
        hunt.entries.iter().try_for_each(|entry| self.stock(hunt, entry, FOR_A_BEAM))?;
        self.find_shortest(hunt, GLANCES[1])?;

        let first = &hunt.entries[0];
        let (graph, route) = self.atlas.route(first);
        let tables = route.ladder.bounds.sections().len();
        let patience = PATIENCE[usize::from(route.ladder.failures > 2 || tables > MANY_TABLES)];
        let each = BEAM_BYTES * graph.branching().max(1.0);
        let widest = (self.memory as f64 / each).max(1024.0) as usize;
        let (mut width, mut work, mut has_resorted) = (NARROWEST, 0, false);
        while !hunt.is_over() {
            let is_content = match ending {
                Ending::Content => work >= CONTENT || has_resorted || width > widest,
                Ending::Length => true,
                Ending::Time => hunt.is_late(),
            };
            if hunt.best.is_some() && is_content || ending == Ending::Length && hunt.is_late() {
                break;
            }
            let is_lost =
                hunt.best.is_none() && !has_resorted && (work >= patience || width > widest);
            if is_lost
                && tables <= FEW_TABLES
                && self.atlas.route(first).1.ladder.rungs <= FOR_A_BEAM
            {
                self.stock(hunt, first, FOR_A_BEAM + 1)?;
                (width, work) = (NARROWEST, 0);
            } else if is_lost {
                has_resorted = true;
                self.atlas.route(first).1.ladder.failures += 1;
                match self.last_resort(hunt, first)? {
                    Some(replay) => hunt.offer(replay),
                    None if ending == Ending::Length => {}
                    None => return Err(too_hard()),
                }
            } else if width > widest {
                self.find_shortest(hunt, u64::MAX)?;
            } else {
                let spent = self.beams(hunt, width, ending)?;
                (width, work) = (4 * width, work + spent);
                if ending == Ending::Time || ending == Ending::Length && hunt.best.is_none() {
                    self.find_shortest(hunt, spent)?;
                }
            }
        }
        self.atlas.route(first).1.ladder.failures -= i64::from(!has_resorted);
        Ok(())
    }

    /// A beam for each alternative. Returns the look-ups that they took.
    fn beams(&mut self, hunt: &mut Hunt, width: usize, ending: Ending) -> Result<u64> {
        let mut spent = 0;
        for entry in hunt.entries {
            self.stock(hunt, entry, 0)?;
            // With no length to keep to, there is always an answer, however short the time.
            let deadline =
                hunt.deadline.filter(|_| hunt.best.is_some() || ending == Ending::Length);
            let search = self.atlas.search(entry, Strictness::Shortest, self.source.resources);
            let (word, work) = search.beam(width, hunt.most, deadline);
            Error::unless_cancelled(self.source.resources.progress)?;
            if let Some(word) = word {
                hunt.offer(self.replay(hunt, entry, &word)?);
            }
            self.atlas.route(entry).1.ladder.spent += work;
            spent += work;
        }
        Ok(spent)
    }

    /// `None` if the tables of words do not fill in good time.
    fn last_resort(&mut self, hunt: &Hunt, entry: &Entry) -> Result<Option<Replay>> {
        let search = self.atlas.search(entry, Strictness::Shortest, self.source.resources);
        let (mut word, work) = search.by_stages(STAGE);
        Error::unless_cancelled(self.source.resources.progress)?;
        let (graph, Route { aim, ladder, loops }) = self.atlas.route(entry);
        ladder.spent += work;
        let end = graph.after(&entry.lookalike, &word);
        if !aim.is_met(&end) {
            if loops.is_none() {
                *loops = LoopWords::new(graph, self.setting.pieces(), aim, &ladder.recipe);
            }
            let Some(loops) = loops else { return Ok(None) };
            word.extend(loops.solve(graph, &end));
        }
        let trail = graph.trail(&entry.spot, &word);
        let trail = shortened(graph, &trail);
        self.scribe.replay((hunt.position, hunt.goal_test), (graph, &trail)).map(Some)
    }

    /// Solves for each stop in turn. `None` if that does not lead to the task's goal.
    fn follow(&mut self, hunt: &mut Hunt, method: &Method) -> Result<Option<Replay>> {
        let (mut positions, mut phases) = (vec![hunt.position.clone()], Vec::new());
        let stocked = self.table_time;
        for stop in &method.phases {
            let (start, goal) = (positions[positions.len() - 1].clone(), self.setting.framed(stop));
            let (entries, goal_test) = self.enter(&start, &[goal].into())?;
            if entries.is_empty() {
                return Ok(None);
            }
            let mut phase =
                Hunt::new((&start, &goal_test), &entries, (None, self.scribe.unit), None);
            self.find_short(&mut phase, None, Ending::Content)?;
            let Replay { solution, positions: passed, .. } = phase.best.ok_or_else(too_hard)?;
            let goal = stop.span.text().split_whitespace().join(" ");
            phases.push(Stage { goal, moves: solution.moves, length: solution.length });
            positions.extend(passed);
        }
        hunt.deadline = hunt.deadline.map(|deadline| deadline + (self.table_time - stocked));
        if hunt.goal_test.met(&positions[positions.len() - 1]).is_none() {
            return Ok(None);
        }
        let graph = self.atlas.graph(&hunt.entries[0]);
        let spot = |position| graph.locate(position).expect("turns do not leave a graph");
        let trail = shortened(graph, &positions.iter().map(spot).collect::<Vec<Spot>>());
        let mut replay = self.scribe.replay((hunt.position, hunt.goal_test), (graph, &trail))?;
        replay.solution.phases = phases;
        Ok(Some(replay))
    }
}
