//! The `scramble` operation: uniformly random positions, each written as a sequence.

mod conditioned;
mod guarded;

pub use self::conditioned::Chance;

use std::ops::ControlFlow;
use std::path::PathBuf;

use itertools::Itertools;
use puzzlec_base::diagnostic::Diagnostic;
use puzzlec_base::error::{Error, Result};
use puzzlec_base::option::option;
use puzzlec_base::progress::Progress;
use puzzlec_group::{Chain, Perm, Random, mix, random};
use puzzlec_space::{CosetGoalTest, Projection};
use rand::SeedableRng;

use self::guarded::guarded_drawer;
use super::framed::{FramedDefinition, Region, out_of_reach};
use super::solver::SolverLimits;
use super::writer::Writer;
use super::{AnalyzeOptions, machine};
use crate::puzzle::{Goal, Puzzle, SOLVED, StudySpec, TurnSet};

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
    /// Draws the cases of this study. Its start, metric and moves become the defaults.
    pub study: Option<String>,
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
            study: None,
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

    /// As [`scramble`](Self::scramble), handing each to `reader` as soon as it is written, until that
    /// breaks. Returns the chance of the condition, if there is one.
    pub fn each_scramble(
        &self,
        options: &ScrambleOptions,
        progress: &dyn Progress,
        reader: Reader,
    ) -> Result<Option<Chance>> {
        if options.count > MOST {
            return Err(Diagnostic::new("one run makes at most 10,000,000 scrambles").into());
        }
        let StudySpec { turns, from, frame, .. } = self.step(&AnalyzeOptions {
            metric: options.metric.clone(),
            moves: options.moves.clone(),
            studies: vec![options.study.clone().unwrap_or(SOLVED.into())],
            from: options.from.clone(),
            ..AnalyzeOptions::default()
        })?;
        if from.is_some() && options.condition.is_some() {
            return Err(
                Diagnostic::new("draw from a goal or from a condition, not from both").into()
            );
        }
        let memory = options.memory.unwrap_or_else(machine::safe_memory);
        machine::threads(options.threads)?.install(|| {
            let framed = FramedDefinition::new(self, &frame, memory);
            let check =
                |draw: Draw| from.iter().try_for_each(|from| check_start(&framed, from, draw));
            if turns.is_guarded() {
                if options.condition.is_some() {
                    let message = format!(
                        "`{}` cannot be used with moves that are blocked at times",
                        option("condition")
                    );
                    let hint = format!(
                        "it counts the cycles of one group; draw from a goal with `{}`",
                        option("from")
                    );
                    return Err(Diagnostic::new(message).hint(hint).into());
                }
                let draw = guarded_drawer(&framed, &turns, from.as_ref())?;
                check(&draw)?;
                let writer = Writer::guarded(self, &turns, &self.colours);
                return write_drawn(&writer, &draw, options, progress, reader).map(|()| None);
            }
            let group = framed.moves(&turns)?;
            let keep_grip = from.is_some() || options.condition.is_some();
            let writer = Writer::new(&framed, &turns, &group, keep_grip);
            let mut write = |draw: Draw| {
                check(draw)?;
                write_drawn(&writer, draw, options, progress, reader)
            };
            match (&from, &options.condition) {
                (None, None) => write(&|random| Ok(group.random_element(random))).map(|()| None),
                (Some(from), _) => write(&drawer(&framed, &turns, &group, from)?).map(|()| None),
                (_, Some(text)) => {
                    conditioned::with_drawer(&framed, memory, &turns, &group, text, progress, write)
                        .map(Some)
                }
            }
        })
    }
}

/// Refuses a start that holds only when the puzzle is solved.
fn check_start(framed: &FramedDefinition, from: &Goal, draw: Draw) -> Result<()> {
    /// If any other position meets the goal, about half the draws are unsolved, or more.
    const DRAWS: usize = 200;
    let (puzzle, mut random) = (framed.puzzle, random());
    let solved = framed.rotations.iter().map(|by| by.carry(&puzzle.colours)).collect_vec();
    for _ in 0..DRAWS {
        if !solved.contains(&draw(&mut random)?.carry(&puzzle.colours)) {
            return Ok(());
        }
    }
    let name = from.span.on_one_line();
    let hint = match puzzle.studies.iter().any(|study| study.name == name) {
        true => format!("for the cases of that step, use `{} {name}`", option("study")),
        false => "give what holds before the step, and not what holds after it".into(),
    };
    let mistake = Diagnostic::new("every scramble would be empty")
        .label(&from.span, "of all that the moves make, only the solved puzzle meets this");
    Err(mistake.hint(hint).into())
}

/// Writes `options.count` positions from `draw`. The writer's turns must make them.
fn write_drawn(
    writer: &Writer,
    draw: Draw,
    options: &ScrambleOptions,
    progress: &dyn Progress,
    reader: Reader,
) -> Result<()> {
    let &ScrambleOptions { count, seed, memory, .. } = options;
    let limits = SolverLimits { memory, cache: options.cache.clone(), ..SolverLimits::default() };

    let mut solver = writer.solver(limits)?;
    let mut random = Random::seed_from_u64(seed);
    for done in (0..count).step_by(BATCH) {
        let batch = (done..count.min(done + BATCH)).map(|_| {
            Error::unless_cancelled(progress)?;
            draw(&mut random)
        });
        let (batch, seed) =
            (batch.collect::<Result<Vec<_>>>()?, mix(seed).wrapping_add(done as u64));
        let flow = writer.write(&mut solver, &batch, Some(seed), progress, |sequence| {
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
    framed: &'a FramedDefinition,
    turns: &TurnSet,
    group: &'a Chain,
    goal: &'a Goal,
) -> Result<impl Fn(&mut Random) -> Result<Perm> + 'a> {
    framed.check(goal)?;
    let held = framed.condition(goal);
    let region = Region::new(framed, group, &framed.in_any_grip(&held))?;
    if region.is_empty() {
        return Err(out_of_reach(turns, goal).into());
    }
    let projection = Projection::new(framed.pieces(), &[&held])?;
    let grips: Vec<&Perm> = framed.rotations.iter().filter(|by| group.contains(by)).collect();
    Ok(move |random: &mut Random| {
        let position = region.draw(random, TRIES).ok_or_else(|| {
            Diagnostic::new("this goal holds too rarely to draw from, or never")
                .label(&goal.span, "two million draws have missed it")
                .hint("say which pieces are `solved`, `oriented` or `among` their slots")
        })?;
        // If the moves can, the scramble leaves the puzzle held as the goal is written.
        let coset_test = CosetGoalTest::exact(&projection);
        let mut regripped = grips.iter().map(|by| position.then(by));
        Ok(regripped.find(|p| coset_test.holds(&held, p)).unwrap_or(position))
    })
}
