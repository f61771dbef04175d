//! The one way that a program is run and measured: from start to exit, with its peak resident size.

use std::fmt::Debug;
use std::io::{self, BufRead, BufReader, Seek, Write};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::Result;
use crate::table::Figure;

/// A task is repeated until it has had this many runs or this much time, and the best run counts.
const MAX_RUNS: usize = 10;
const ENOUGH_TIME: Duration = Duration::from_secs(3);

pub struct Run {
    pub output: String,
    /// Standard error.
    pub notes: String,
    pub time: Figure,
}

impl Run {
    pub fn json(&self) -> Result<Value> {
        Ok(serde_json::from_str(&self.output)?)
    }

    /// Its time, if the output has a text that only the whole task gives.
    pub fn showing(&self, text: &str) -> Result<Figure> {
        match self.output.contains(text) {
            true => Ok(self.time),
            false => Err(format!("the output lacks `{text}`").into()),
        }
    }
}

pub fn once(command: &mut Command) -> Result<Run> {
    until(command, &[], |_| false)
}

pub fn best(command: &mut Command) -> Result<Run> {
    best_of(|| once(command))
}

pub fn best_of(mut run: impl FnMut() -> Result<Run>) -> Result<Run> {
    let began = Instant::now();
    let mut best = run()?;
    for _ in (1..MAX_RUNS).take_while(|_| began.elapsed() < ENOUGH_TIME) {
        best = std::cmp::min_by(best, run()?, |a, b| a.time.value.total_cmp(&b.time.value));
    }
    Ok(best)
}

/// Runs a command on some lines of input, until it exits or prints a line that `is_last`.
pub fn until(
    command: &mut Command,
    input: &[String],
    mut is_last: impl FnMut(&str) -> bool,
) -> Result<Run> {
    let (mut lines, mut errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
    input.iter().try_for_each(|line| writeln!(lines, "{line}"))?;
    lines.rewind()?;
    command.stdin(lines).stdout(Stdio::piped()).stderr(errors.try_clone()?);

    let began = Instant::now();
    let mut child = command.spawn().map_err(|error| format!("{command:?}: {error}"))?;
    let (mut output, mut stopped) = (String::new(), None);
    for line in BufReader::new(child.stdout.take().expect("it is piped")).lines() {
        let line = line?;
        output.extend([&line, "\n"]);
        if is_last(&line) {
            stopped = Some(began.elapsed());
            child.kill()?;
            break;
        }
    }
    let (succeeded, peak_bytes) = reap(&child)?;
    let value = stopped.unwrap_or_else(|| began.elapsed()).as_secs_f64();

    errors.rewind()?;
    let notes = io::read_to_string(errors)?;
    if !succeeded && stopped.is_none() {
        return Err(format!("{command:?} failed\n{notes}").into());
    }
    Ok(Run { output, notes, time: Figure { value, peak_bytes } })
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

/// The number that follows each `mark`.
pub fn numbers_after<'a>(text: &'a str, mark: &'a str) -> impl Iterator<Item = f64> + 'a {
    text.split(mark).skip(1).filter_map(|rest| {
        rest.split(|c: char| !c.is_ascii_digit() && !".e+".contains(c)).next()?.parse().ok()
    })
}

/// Fails unless puzzlec gave the answer that another source gives.
pub fn agree<T: PartialEq + Debug>(ours: T, theirs: T) -> Result<()> {
    match ours == theirs {
        true => Ok(()),
        false => Err(format!("the answers differ: {ours:?} against {theirs:?}").into()),
    }
}
