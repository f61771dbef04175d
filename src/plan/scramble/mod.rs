//! The `scramble` operation: uniformly random positions, each written as a sequence.

mod conditioned;
mod guarded;

pub(crate) use conditioned::Chance;

use std::ops::ControlFlow;
use std::path::PathBuf;

use rand::SeedableRng;

use self::guarded::guarded_drawer;
use super::machine;
use super::setting::{Region, Setting, out_of_reach};
use super::solver::Means;
use super::writer::Writer;
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::group::{Chain, Perm, Random};
use crate::progress::Progress;
use crate::puzzle::{Goal, Puzzle, TurnSet};
use crate::space::{Judge, Lens};

/// The most scrambles of one run.
const MOST: usize = 10_000_000;
/// Positions that go to the solver at once.
const BATCH: usize = 10_000;
/// Draws that may miss a goal in a row: some seconds.
const TRIES: usize = 1 << 21;

/// The question put to [`Puzzle::scramble`], and the resources for it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ScrambleOptions {
    /// How many scrambles to make. The default is 1.
    pub count: usize,
    /// One seed gives one list, on any machine and any number of threads. A larger `count` only
    /// adds to its end.
    pub seed: u64,
    /// Draws only positions in which this goal holds: its name, or an expression.
    pub from: Option<String>,
    /// Draws only positions whose cycles meet this expression. Not with `from`.
    pub condition: Option<String>,
    /// The name of a metric. The default is the definition's first.
    pub metric: Option<String>,
    /// Replaces the metric's list of moves, written like `U,R,F2`.
    pub moves: Option<String>,
    /// Threads to use. The default is one for each core.
    pub threads: Option<usize>,
    /// Bytes that tables may take. The default is a safe share of what the machine has free.
    pub memory: Option<u64>,
    /// A folder in which tables are kept between runs. By default none is.
    pub cache: Option<PathBuf>,
}

impl Default for ScrambleOptions {
    fn default() -> Self {
        Self {
            count: 1,
            seed: 0,
            from: None,
            condition: None,
            metric: None,
            moves: None,
            threads: None,
            memory: None,
            cache: None,
        }
    }
}

/// Takes each scramble as soon as it is written, and says whether more are wanted.
pub(crate) type Reader<'a> = &'a mut (dyn FnMut(String) -> ControlFlow<()> + Send);

/// A way to draw a position.
pub(super) type Draw<'a> = &'a dyn Fn(&mut Random) -> Result<Perm>;

impl Puzzle {
    /// Sequences that each make a position drawn uniformly from all that the moves reach.
    ///
    /// ```
    /// use puzzlec::{Puzzle, ScrambleOptions, Silent};
    ///
    /// let mut options = ScrambleOptions::default();
    /// (options.count, options.seed) = (5, 2024);
    /// let scrambles = Puzzle::load("pyraminx")?.scramble(&options, &Silent)?;
    /// assert_eq!(scrambles.len(), 5);
    /// # Ok::<(), puzzlec::Error>(())
    /// ```
    pub fn scramble(
        &self,
        options: &ScrambleOptions,
        progress: &dyn Progress,
    ) -> std::result::Result<Vec<String>, Error> {
        let mut scrambles = Vec::new();
        self.each_scramble(options, progress, &mut |scramble| {
            scrambles.push(scramble);
            ControlFlow::Continue(())
        })?;
        Ok(scrambles)
    }

    /// Returns the chance of the condition, if there is one.
    pub(crate) fn each_scramble(
        &self,
        options: &ScrambleOptions,
        progress: &dyn Progress,
        reader: Reader,
    ) -> Result<Option<Chance>> {
        if options.from.is_some() && options.condition.is_some() {
            return Err(
                Diagnostic::new("draw from a goal or from a condition, not from both").into()
            );
        }
        if options.count > MOST {
            return Err(Diagnostic::new("one run makes at most 10,000,000 scrambles").into());
        }
        let turns = self.turn_set(options.metric.as_deref(), options.moves.as_deref())?;
        let from = options.from.as_ref().map(|text| self.read_goal("--from", text)).transpose()?;
        let memory = options.memory.unwrap_or_else(machine::safe_memory);
        machine::threads(options.threads)?.install(|| {
            let setting = Setting::new(self, &self.frame, memory);
            if turns.is_guarded() {
                if options.condition.is_some() {
                    let message = "`--where` cannot be used with moves that are blocked at times";
                    let hint = "it counts the cycles of one group; draw from a goal with `--from`";
                    return Err(Diagnostic::new(message).hint(hint).into());
                }
                let draw = guarded_drawer(&setting, &turns, from.as_ref())?;
                let writer = Writer::guarded(self, &turns, &self.colours);
                return write_drawn(&writer, &draw, options, progress, reader).map(|()| None);
            }
            let group = setting.moves(&turns)?;
            let keep_grip = from.is_some() || options.condition.is_some();
            let writer = Writer::new(&setting, (&turns, &group), keep_grip);
            let mut write = |draw: Draw| write_drawn(&writer, draw, options, progress, reader);
            match (&from, &options.condition) {
                (None, None) => write(&|random| Ok(group.random_element(random))).map(|()| None),
                (Some(from), _) => write(&drawer(&setting, (&turns, &group), from)?).map(|()| None),
                (_, Some(text)) => {
                    let (setting, moves) = ((&setting, memory), (&turns, &group));
                    conditioned::with_drawer(setting, moves, text, progress, write).map(Some)
                }
            }
        })
    }
}

/// Writes so many of the positions that `draw` gives, which the writer's turns must make.
fn write_drawn(
    writer: &Writer,
    draw: Draw,
    options: &ScrambleOptions,
    progress: &dyn Progress,
    reader: Reader,
) -> Result<()> {
    let &ScrambleOptions { count, seed, memory, .. } = options;
    let means = Means { memory, cache: options.cache.clone(), ..Means::default() };
    let mut solver = writer.solver(means, progress)?;
    let mut random = Random::seed_from_u64(seed);
    for done in (0..count).step_by(BATCH) {
        let batch = (done..count.min(done + BATCH)).map(|_| {
            Error::unless_cancelled(progress)?;
            draw(&mut random)
        });
        let flow = writer.write(&mut solver, &batch.collect::<Result<Vec<_>>>()?, |sequence| {
            reader(writer.puzzle.spell(&sequence.expect("the turns make what is drawn")))
        })?;
        if flow.is_break() {
            break;
        }
    }
    Ok(())
}

/// A way to draw uniformly from the members of `group` in which a goal holds in some grip.
fn drawer<'a>(
    setting: &'a Setting,
    (turns, group): (&TurnSet, &'a Chain),
    goal: &'a Goal,
) -> Result<impl Fn(&mut Random) -> Result<Perm> + 'a> {
    setting.check(goal)?;
    let held = setting.framed(goal);
    let region = Region::new(setting, group, &setting.in_any_grip(&held))?;
    if region.is_empty() {
        return Err(out_of_reach(turns, goal).into());
    }
    let lens = Lens::new(setting.pieces(), &[&held])?;
    let grips: Vec<&Perm> = setting.rotations.iter().filter(|by| group.contains(by)).collect();
    Ok(move |random: &mut Random| {
        let position = region.draw(random, TRIES).ok_or_else(|| {
            Diagnostic::new("this goal holds too rarely to draw from, or never")
                .label(&goal.span, "two million draws have missed it")
                .hint("say which pieces are `solved`, `oriented` or `among` their slots")
        })?;
        // If the moves can, the scramble leaves the puzzle held as the goal is written.
        let judge = Judge::exact(&lens);
        let mut regripped = grips.iter().map(|by| position.then(by));
        Ok(regripped.find(|p| judge.holds(&held, p)).unwrap_or(position))
    })
}
