//! Times whole runs of a program, and prints them as rows of a Markdown table.

use std::env;
use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

/// A task is repeated until it has had this many runs or this much time, and the best run counts.
const MAX_RUNS: usize = 10;
const ENOUGH_TIME: Duration = Duration::from_secs(8);

#[derive(Clone, Copy)]
pub struct Measure {
    pub wall: Duration,
    pub peak_bytes: u64,
}

/// Runs a benchmark, and gives it the text that its rows' names must contain.
pub fn run(benchmark: fn(&str) -> io::Result<()>) -> ExitCode {
    // Only `cargo bench` passes this flag.
    if !env::args().any(|arg| arg == "--bench") {
        return ExitCode::SUCCESS;
    }
    let filter = env::args().skip(1).find(|arg| !arg.starts_with('-')).unwrap_or_default();
    if let Err(error) = benchmark(&filter) {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

pub fn print_header(peer: &str) {
    println!("| Task | puzzlec s | MiB | {peer} s | MiB | Times as fast |");
    println!("|---|--:|--:|--:|--:|--:|");
}

pub fn print_row(name: &str, ours: Measure, theirs: Option<Measure>) {
    let theirs = theirs.map_or(" | | ".into(), |theirs| {
        format!("{} | {:.1}", cells(theirs), theirs.wall.div_duration_f64(ours.wall))
    });
    println!("| {name} | {} | {theirs} |", cells(ours));
}

pub fn cells(measure: Measure) -> String {
    format!("{:.3} | {}", measure.wall.as_secs_f64(), measure.peak_bytes.div_ceil(1 << 20))
}

/// The best run of puzzlec with these arguments.
pub fn puzzlec(args: &str, shows: &str) -> io::Result<Measure> {
    best(Command::new(env!("CARGO_BIN_EXE_puzzlec")).args(args.split(' ')), shows, None)
}

/// The best run of a command whose output must contain `shows`. With `stop_at`, a run is ended at
/// the first line that starts so.
pub fn best(command: &mut Command, shows: &str, stop_at: Option<&str>) -> io::Result<Measure> {
    let began = Instant::now();
    let mut runs = Vec::new();
    while runs.len() < MAX_RUNS && began.elapsed() < ENOUGH_TIME {
        let run = measure(command, shows, stop_at);
        runs.push(run.map_err(|error| io::Error::other(format!("{command:?}: {error}")))?);
    }
    Ok(runs.into_iter().min_by_key(|run| run.wall).expect("there is a first run"))
}

pub fn measure(command: &mut Command, shows: &str, stop_at: Option<&str>) -> io::Result<Measure> {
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
