//! What this machine offers: memory and threads.

use rayon::{ThreadPool, ThreadPoolBuilder};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::diagnostic::Diagnostic;
use crate::error::Result;

/// What is assumed where the system does not tell.
const UNKNOWN_MEMORY: u64 = 1 << 30;

/// Three quarters of the memory that is free, on the machine or in this process's container.
pub(crate) fn safe_memory() -> u64 {
    let Ok(mut system) = System::new() else { return UNKNOWN_MEMORY };
    system.refresh_memory();
    let container = sysinfo::get_current_pid().ok().and_then(|pid| {
        let nothing = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, nothing);
        system.process(pid)?.cgroup_limits()
    });
    // A container's cached files count as used, but give way, so only resident memory is taken off.
    let contained =
        container.map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    system.available_memory().min(contained) / 4 * 3
}

/// A pool of so many threads, or of one for each core. Past a few for each core they would only
/// wait for each other, so no more are started.
pub(super) fn threads(count: Option<usize>) -> Result<ThreadPool> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let pool = ThreadPoolBuilder::new().num_threads(count.unwrap_or(cores).min(4 * cores)).build();
    pool.map_err(|cause| Diagnostic::new(format!("cannot start the threads: {cause}")).into())
}
