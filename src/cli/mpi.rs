//! A communicator of MPI ranks.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;
use std::{env, fs, thread};

use mpi::request::WaitGuard;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator as _, CommunicatorCollectives, Destination, Source};
use mpi::{Threading, request};
use puzzlec::{AnalyzeOptions, Communicator, Diagnostic, Error, safe_memory};

use super::{Stop, output};

/// Most mistakes are met by every rank. The first rank is given so long to report one, and to have
/// the launcher end the others.
const GRACE: Duration = Duration::from_secs(3);

/// Whether MPI has been started, and not yet finalised.
static IS_JOINED: AtomicBool = AtomicBool::new(false);

/// Ends all the ranks, if this process is one of a communicator.
pub(super) fn abort(code: u8) {
    if IS_JOINED.load(SeqCst) {
        SimpleCommunicator::world().abort(code.into());
    }
}

/// As [`ranks::join`](super::ranks::join), under a launcher.
pub(super) fn join(
    mut options: AnalyzeOptions,
    job: impl FnOnce(&AnalyzeOptions, bool) -> Result<(), Stop>,
) -> Result<(), Stop> {
    // One thread makes all the calls, but it is not the one that started.
    let started = mpi::initialize_with_threading(Threading::Serialized);
    let Some((universe, _)) = started.filter(|(_, level)| *level >= Threading::Serialized) else {
        return Err(
            Error::from(Diagnostic::new("this MPI library cannot work with threads")).into()
        );
    };
    IS_JOINED.store(true, SeqCst);
    let world = universe.world();
    let ranks = Ranks { rank: world.rank() as usize, size: world.size() as usize };
    let neighbours = world.split_shared(0).size() as usize;
    let (communicator, is_first): (Arc<dyn Communicator>, _) = (Arc::new(ranks), ranks.rank == 0);
    // All ranks must come to the same plan.
    let memory = options.memory.unwrap_or_else(|| safe_memory() / neighbours as u64);
    options.memory = communicator.gather(memory).into_iter().min();
    options.communicator = Some(communicator);
    if let Some((own, all)) = allowed_cores("self").zip(launchers_cores()) {
        // Ranks that are not bound to cores of their own divide the machine's.
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let threads = *options.threads.get_or_insert((all / neighbours).clamp(1, cores));
        let is_bound = own * neighbours < all && threads >= own;
        if is_first && is_bound && env::var_os("OMPI_COMM_WORLD_SIZE").is_some() {
            output::note(&format!(
                "mpirun has bound each rank to {own} of this machine's {all} cores. \
                 To use them all, give it `--bind-to none`.\n"
            ));
        }
    }

    let result = job(&options, is_first);
    if result.is_err() {
        // Finalising would wait for ranks that are waiting for this one.
        std::mem::forget(universe);
        thread::sleep(if is_first { Duration::ZERO } else { GRACE });
    }
    IS_JOINED.store(false, SeqCst);
    result
}

/// The cores of the process that started this one, which has all that the job has on this machine.
fn launchers_cores() -> Option<usize> {
    allowed_cores(&status("self", "PPid:")?)
}

fn allowed_cores(process: &str) -> Option<usize> {
    let mask = status(process, "Cpus_allowed:")?;
    Some(mask.chars().filter_map(|it| it.to_digit(16)).map(|it| it.count_ones() as usize).sum())
}

/// A line of what Linux tells of a process.
fn status(process: &str, name: &str) -> Option<String> {
    let text = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    text.lines().find_map(|line| Some(line.strip_prefix(name)?.trim().to_owned()))
}

#[derive(Clone, Copy, Debug)]
struct Ranks {
    rank: usize,
    size: usize,
}

impl Communicator for Ranks {
    fn rank(&self) -> usize {
        self.rank
    }

    fn size(&self) -> usize {
        self.size
    }

    /// The words go straight from and into their own vectors, with no copy made here.
    fn exchange(&self, mut outgoing: Vec<Vec<u64>>) -> Vec<Vec<u64>> {
        let (world, own) = (SimpleCommunicator::world(), std::mem::take(&mut outgoing[self.rank]));
        let sent: Vec<u64> = outgoing.iter().map(|words| words.len() as u64).collect();
        let mut received = vec![0u64; self.size];
        world.all_to_all_into(&sent[..], &mut received[..]);

        let mut incoming: Vec<_> =
            received.iter().map(|&count| vec![0u64; count as usize]).collect();
        request::scope(|scope| {
            let mut waits = (Vec::new(), Vec::new());
            for ((rank, sent), received) in (0..).zip(&outgoing).zip(&mut incoming) {
                let other = world.process_at_rank(rank);
                if !received.is_empty() {
                    waits.0.push(WaitGuard::from(
                        other.immediate_receive_into(scope, &mut received[..]),
                    ));
                }
                if !sent.is_empty() {
                    waits.1.push(WaitGuard::from(other.immediate_send(scope, &sent[..])));
                }
            }
        });
        incoming[self.rank] = own;
        incoming
    }
}
