//! A short solution, quickly.
//!
//! The optimal search gets a moment. Then come the phases of a method, if there is one, and ever wider
//! beams. If those find nothing, beams solve a few more pieces at a time, and loops in the root's group
//! do the rest. With a length to meet or time to spare, the optimal search gets as much work as the
//! beams, and so may prove the answer shortest.

use super::GuardedSolver;
use super::optimal::OptimalSearch;
use super::tables::FOR_A_BEAM;
use super::targets::{Start, Target};
use super::turn_writer::Replay;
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
        optimal: &mut OptimalSearch,
        method: Option<(&Method, bool)>,
        ending: Ending,
    ) -> Result<()> {
        self.find_shortest(optimal, GLANCES[0])?;
        if let Some((method, is_named)) = method.filter(|_| !optimal.is_over()) {
            match self.follow(optimal, method)? {
                Some(replay) => optimal.offer(replay),
                None if is_named => return Err(leads_elsewhere(method)),
                None => {}
            }
            if is_named && ending != Ending::Time && optimal.best.is_some() {
                return Ok(());
            }
        }
        if optimal.is_over() {
            return Ok(());
        }
        optimal.starts.iter().try_for_each(|start| self.grow_tables(optimal, start, FOR_A_BEAM))?;
        self.find_shortest(optimal, GLANCES[1])?;

        let first = &optimal.starts[0];
        let (graph, target) = self.targets.target(first);
        let tables = target.tables.bounds.sections().len();
        let patience = PATIENCE[usize::from(target.tables.failures > 2 || tables > MANY_TABLES)];
        let each = BEAM_BYTES * graph.branching().max(1.0);
        let widest = (self.memory as f64 / each).max(1024.0) as usize;
        let (mut width, mut work, mut has_resorted) = (NARROWEST, 0, false);
        while !optimal.is_over() {
            let is_content = match ending {
                Ending::Content => work >= CONTENT || has_resorted || width > widest,
                Ending::Length => true,
                Ending::Time => optimal.is_late(),
            };
            if optimal.best.is_some() && is_content || ending == Ending::Length && optimal.is_late()
            {
                break;
            }
            let is_lost =
                optimal.best.is_none() && !has_resorted && (work >= patience || width > widest);
            if is_lost
                && tables <= FEW_TABLES
                && self.targets.target(first).1.tables.tiers <= FOR_A_BEAM
            {
                self.grow_tables(optimal, first, FOR_A_BEAM + 1)?;
                (width, work) = (NARROWEST, 0);
            } else if is_lost {
                has_resorted = true;
                self.targets.target(first).1.tables.failures += 1;
                match self.last_resort(optimal, first)? {
                    Some(replay) => optimal.offer(replay),
                    None if ending == Ending::Length => {}
                    None => return Err(too_hard()),
                }
            } else if width > widest {
                self.find_shortest(optimal, u64::MAX)?;
            } else {
                let spent = self.beams(optimal, width, ending)?;
                (width, work) = (4 * width, work + spent);
                if ending == Ending::Time || ending == Ending::Length && optimal.best.is_none() {
                    self.find_shortest(optimal, spent)?;
                }
            }
        }
        self.targets.target(first).1.tables.failures -= i64::from(!has_resorted);
        Ok(())
    }

    /// A beam for each alternative. Returns the look-ups that they took.
    fn beams(&mut self, optimal: &mut OptimalSearch, width: usize, ending: Ending) -> Result<u64> {
        let mut spent = 0;
        for start in optimal.starts {
            self.grow_tables(optimal, start, 0)?;
            // With no length to keep to, there is always an answer, however short the time.
            let deadline =
                optimal.deadline.filter(|_| optimal.best.is_some() || ending == Ending::Length);
            let search = self.targets.search(start, Strictness::Shortest, self.source.resources);
            let (word, work) = search.beam(width, optimal.most, deadline);
            Error::unless_cancelled(self.source.resources.progress)?;
            if let Some(word) = word {
                optimal.offer(self.replay(optimal, start, &word)?);
            }
            self.targets.target(start).1.tables.spent += work;
            spent += work;
        }
        Ok(spent)
    }

    /// `None` if the tables of words do not fill in good time.
    fn last_resort(&mut self, optimal: &OptimalSearch, start: &Start) -> Result<Option<Replay>> {
        let search = self.targets.search(start, Strictness::Shortest, self.source.resources);
        let (mut word, work) = search.by_stages(STAGE);
        Error::unless_cancelled(self.source.resources.progress)?;
        let (graph, Target { aim, tables, loops }) = self.targets.target(start);
        tables.spent += work;
        let end = graph.after(&start.lookalike, &word);
        if !aim.is_met(&end) {
            if loops.is_none() {
                *loops = LoopWords::new(graph, self.setting.pieces(), aim, &tables.layout);
            }
            let Some(loops) = loops else { return Ok(None) };
            word.extend(loops.solve(graph, &end));
        }
        let trail = graph.trail(&start.spot, &word);
        let trail = shortened(graph, &trail);
        self.writer.replay((optimal.position, optimal.goal_test), (graph, &trail)).map(Some)
    }

    /// Solves for each stop in turn. `None` if that does not lead to the task's goal.
    fn follow(&mut self, optimal: &mut OptimalSearch, method: &Method) -> Result<Option<Replay>> {
        let (mut positions, mut phases) = (vec![optimal.position.clone()], Vec::new());
        let before = self.table_time;
        for stop in &method.phases {
            let (from, goal) = (positions[positions.len() - 1].clone(), self.setting.framed(stop));
            let (starts, goal_test) = self.enter(&from, &[goal].into())?;
            if starts.is_empty() {
                return Ok(None);
            }
            let mut phase =
                OptimalSearch::new((&from, &goal_test), &starts, (None, self.writer.unit), None);
            self.find_short(&mut phase, None, Ending::Content)?;
            let Replay { solution, positions: passed, .. } = phase.best.ok_or_else(too_hard)?;
            let goal = stop.span.on_one_line();
            phases.push(Stage { goal, moves: solution.moves, length: solution.length });
            positions.extend(passed);
        }
        optimal.deadline = optimal.deadline.map(|deadline| deadline + (self.table_time - before));
        if optimal.goal_test.met(&positions[positions.len() - 1]).is_none() {
            return Ok(None);
        }
        let graph = self.targets.graph(&optimal.starts[0]);
        let spot = |position| graph.locate(position).expect("turns do not leave a graph");
        let trail = shortened(graph, &positions.iter().map(spot).collect::<Vec<Spot>>());
        let mut replay =
            self.writer.replay((optimal.position, optimal.goal_test), (graph, &trail))?;
        replay.solution.phases = phases;
        Ok(Some(replay))
    }
}
