//! Jobs of the usual size, and then about ten times as large. Neither time nor memory should grow by
//! more than the job does. [`reading`](crate::reading) does the same for files.

use crate::Result;
use crate::programs::puzzlec;
use crate::run::{best_of, until};
use crate::scrambles::{CUBE_TURNS, seeded};
use crate::table::{Aim, Figure, Row, Section};

pub const SECTION: Section = Section {
    name: "scaling",
    title: "Ten times the job",
    unit: "Seconds",
    has_peers: false,
    has_ratios: true,
    rows,
};

/// How much faster than its job time or memory may grow, since larger tables leave the caches.
const ALLOWED: f64 = 1.5;

/// A name, a task, its command, the two sizes for `{}` in that, and how much more work the second is.
type Job = (&'static str, &'static str, &'static str, [&'static str; 2], f64);

#[rustfmt::skip]
const JOBS: [Job; 7] = [
    ("grid", "A census of 11 pancakes", "analyze pancakes --set n={} --complete", ["11", "12"], 13.2),
    ("sorted", "The megaminx to depth 5", "analyze megaminx --depth {}", ["5", "6"], 28.2),
    ("cosets", "The 3x3x3 to depth 8", "analyze 333 --depth {}", ["8", "9"], 13.2),
    ("sample", "100,000 crosses, sampled", "analyze studies/cross --study neutral --sample {}", ["100000", "1000000"], 10.0),
    ("table", "A pruning table in 100 MiB", "solve 333 R --optimal --prepare --no-cache --memory {}", ["100M", "1000M"], 10.0),
    ("scrambles", "100 scrambles", "scramble 333 --seed 1 --count {}", ["100", "1000"], 10.0),
    ("order", "The order of a 10x10x10", "analyze cubes/nxn --set n={} --depth 0", ["10", "20"], 8.5),
];

/// A name, a task, the command that reads the scrambles, and their number and length.
type List = (&'static str, &'static str, &'static str, [(usize, usize); 2]);

#[rustfmt::skip]
const LISTS: [List; 3] = [
    ("batch", "Solving 300 cubes", "solve 333 --max-length 21", [(300, 40), (3000, 40)]),
    ("optimal-batch", "Solving 1,000 crosses", "solve 333 --optimal --goal solved(DF,DR,DB,DL)", [(1000, 25), (10_000, 25)]),
    ("long-scramble", "Solving a scramble of 10,000 turns", "solve 333", [(1, 10_000), (1, 100_000)]),
];

fn rows() -> Vec<Row> {
    let jobs = JOBS.map(|(name, task, command, sizes, work)| {
        row(name, task, work, move |at| time(&command.replace("{}", sizes[at]), &[]))
    });
    let lists = LISTS.map(|(name, task, command, sizes)| {
        row(name, task, 10.0, move |at| {
            let (count, length) = sizes[at];
            let cases = seeded(&["U", "D", "F", "B", "R", "L"], CUBE_TURNS, length, count);
            time(&format!("{command} --input -"), &cases)
        })
    });
    jobs.into_iter().chain(lists).collect()
}

fn row(name: &str, task: &str, work: f64, time: impl Fn(usize) -> Result<Figure> + 'static) -> Row {
    let measure = move || {
        let (usual, larger) = (time(0)?, time(1)?);
        let memory = larger.peak_bytes as f64 / usual.peak_bytes as f64;
        if memory > ALLOWED * work {
            return Err(format!("the larger takes {memory:.1} times the memory").into());
        }
        Ok(usual.beside("the larger", Ok(larger)))
    };
    let task = format!("{task}, and {work} times the work");
    Row::new(name, &task, measure).aim(Aim::RatioUnder((ALLOWED * work).round()))
}

fn time(command: &str, input: &[String]) -> Result<Figure> {
    Ok(best_of(|| until(&mut puzzlec(command), input, |_| false))?.time)
}
