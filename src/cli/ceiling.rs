//! Holds the whole process to `--memory`.
//!
//! Tables are sized before they are made, and refused if they would not fit. What a definition takes
//! to compile, and its turns to list, cannot be told beforehand. So a thread watches the resident
//! memory, and ends the job as too large just short of the bound.

use std::thread;
use std::time::Duration;

use puzzlec::Error;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::{exit_code, ranks, show};

/// What the program may take besides `--memory`, as the manual states it.
const PROGRAM: u64 = 32 << 20;
/// For what is allocated between two looks.
const MARGIN: u64 = 3 << 20;
/// The most bytes by which the process is taken to grow in a microsecond.
const PACE: u64 = 4 << 10;

/// Watches until the process ends. Where the system tells nothing, only the estimates hold.
pub(super) fn keep_within(limit: u64) {
    let watch = move || -> Option<()> {
        let (mut system, process) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
        loop {
            system.refresh_processes_specifics(ProcessesToUpdate::Some(&[process]), false, wanted);
            let held = system.process(process)?.memory();
            let Some(left) = limit.saturating_add(PROGRAM - MARGIN).checked_sub(held) else {
                let _stream = std::io::stderr().lock();
                let error = Error::outgrown(limit);
                show(&error);
                ranks::abort(exit_code(error.kind()));
            };
            thread::sleep(Duration::from_micros((left / PACE).clamp(250, 1_000_000)));
        }
    };
    let _ = thread::Builder::new().spawn(watch);
}
