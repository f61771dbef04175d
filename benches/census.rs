//! Times whole runs of puzzlec beside twsearch, and prints a Markdown table.
//!
//! ```sh
//! TWSEARCH=path/to/twsearch TWSEARCH_SAMPLES=path/to/samples cargo bench --bench census -- [FILTER]
//! ```
//!
//! The sample folder holds `main/` and `symm/`. Without the two variables, puzzlec is timed alone.
//! A filter keeps the rows whose name contains it. Both programs get one thread for each core.

use std::io::{self, BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, ExitCode, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

/// A task is repeated until it has had this many runs or this much time, and the best run counts.
const MAX_RUNS: usize = 10;
const ENOUGH_TIME: Duration = Duration::from_secs(8);

struct Task {
    name: &'static str,
    args: &'static str,
    /// A part of puzzlec's output that shows that it did the whole task.
    shows: &'static str,
    peer: Option<PeerTask>,
}

/// The fastest known way for twsearch to do a task.
struct PeerTask {
    args: &'static str,
    sample: &'static str,
    /// twsearch has no depth limit, so it is stopped at the line that starts like this.
    stop_at: Option<&'static str>,
}

const TASKS: [Task; 5] = [
    Task {
        name: "3x3x3 qtm to depth 9",
        args: "analyze 333 --metric qtm --depth 9",
        shows: "717,789,576",
        peer: Some(PeerTask {
            args: "-g -F -q",
            sample: "symm/3x3x3.tws",
            stop_at: Some("Dist 9 "),
        }),
    },
    Task {
        name: "3x3x3 `<U,R>`",
        args: "analyze 333 --moves U,R --complete",
        shows: "100.00%",
        peer: Some(PeerTask { args: "-g -F --moves U,R", sample: "symm/3x3x3.tws", stop_at: None }),
    },
    Task {
        name: "3x3x3 corners",
        args: "analyze 333-corners --complete",
        shows: "100.00%",
        peer: Some(PeerTask { args: "-g --noedges", sample: "main/3x3x3.tws", stop_at: None }),
    },
    Task {
        name: "2x2x2",
        args: "analyze 222 --complete",
        shows: "100.00%",
        peer: Some(PeerTask { args: "-g --moves U,R,F", sample: "main/2x2x2.tws", stop_at: None }),
    },
    Task { name: "`check 333`", args: "check 333", shows: "3x3x3", peer: None },
];

struct Peer {
    program: PathBuf,
    samples: PathBuf,
}

#[derive(Clone, Copy)]
struct Measure {
    wall: Duration,
    peak_bytes: u64,
}

fn main() -> ExitCode {
    // Only `cargo bench` passes this flag.
    if !env::args().any(|arg| arg == "--bench") {
        return ExitCode::SUCCESS;
    }
    if let Err(error) = compare() {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn compare() -> io::Result<()> {
    let peer = match (env::var_os("TWSEARCH"), env::var_os("TWSEARCH_SAMPLES")) {
        (Some(program), Some(samples)) => {
            Some(Peer { program: program.into(), samples: samples.into() })
        }
        (None, None) => None,
        _ => return Err(io::Error::other("set both TWSEARCH and TWSEARCH_SAMPLES, or neither")),
    };
    let filter = env::args().skip(1).find(|arg| !arg.starts_with('-')).unwrap_or_default();
    let threads = thread::available_parallelism()?.to_string();

    println!("| Task | puzzlec s | MiB | twsearch s | MiB | Times as fast |");
    println!("|---|--:|--:|--:|--:|--:|");
    for task in TASKS.iter().filter(|task| task.name.contains(&filter)) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_puzzlec"));
        let ours = best(command.args(task.args.split(' ')), task.shows, None)?;
        let theirs = match (&peer, &task.peer) {
            (Some(peer), Some(task)) => {
                let mut command = Command::new(&peer.program);
                command.args(["-t", &threads, "-M", "4096"]).args(task.args.split(' '));
                let theirs =
                    best(command.arg(peer.samples.join(task.sample)), "Dist ", task.stop_at)?;
                format!("{} | {:.1}", cells(theirs), theirs.wall.div_duration_f64(ours.wall))
            }
            _ => " | | ".into(),
        };
        println!("| {} | {} | {theirs} |", task.name, cells(ours));
    }
    Ok(())
}

fn cells(measure: Measure) -> String {
    format!("{:.3} | {}", measure.wall.as_secs_f64(), measure.peak_bytes.div_ceil(1 << 20))
}

fn best(command: &mut Command, shows: &str, stop_at: Option<&str>) -> io::Result<Measure> {
    let began = Instant::now();
    let mut runs = Vec::new();
    while runs.len() < MAX_RUNS && began.elapsed() < ENOUGH_TIME {
        let run = measure(command, shows, stop_at);
        runs.push(run.map_err(|error| io::Error::other(format!("{command:?}: {error}")))?);
    }
    Ok(runs.into_iter().min_by_key(|run| run.wall).expect("there is a first run"))
}

fn measure(command: &mut Command, shows: &str, stop_at: Option<&str>) -> io::Result<Measure> {
    let began = Instant::now();
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let (mut shown, mut stopped) = (false, None);
    for line in BufReader::new(child.stdout.take().expect("it is piped")).lines() {
        let line = line?;
        shown |= line.contains(shows);
        if stop_at.is_some_and(|start| line.starts_with(start)) {
            stopped = Some(began.elapsed());
            child.kill()?;
            break;
        }
    }
    let (succeeded, peak_bytes) = reap(&child)?;
    let finished = if stop_at.is_some() { stopped.is_some() } else { succeeded };
    if !(finished && shown) {
        return Err(io::Error::other("it did not finish the task"));
    }
    Ok(Measure { wall: stopped.unwrap_or_else(|| began.elapsed()), peak_bytes })
}

/// Waits for the child. Says whether it succeeded, and its peak resident bytes.
#[cfg(unix)]
fn reap(child: &Child) -> io::Result<(bool, u64)> {
    let mut status = 0;
    // SAFETY: `rusage` holds only integers, so all zeros is one of its values.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to live locals, and nothing else waits for this child.
    if unsafe { libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage) } < 0 {
        return Err(io::Error::last_os_error());
    }
    let unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
    Ok((status == 0, usage.ru_maxrss as u64 * unit))
}

#[cfg(not(unix))]
fn reap(_child: &Child) -> io::Result<(bool, u64)> {
    Err(io::Error::other("peak memory is measured with wait4, which only Unix has"))
}
