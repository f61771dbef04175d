//! A team of MPI ranks.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use mpi::request::WaitGuard;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Source};
use mpi::{Threading, request};

use super::Stop;
use crate::diagnostic::Diagnostic;
use crate::error::Error;
use crate::plan::AnalyzeOptions;
use crate::plan::machine::safe_memory;
use crate::team::Team;

/// Most mistakes are met by every rank. The first rank is given so long to report one, and to have
/// the launcher end the others.
const GRACE: Duration = Duration::from_secs(3);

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
    let world = universe.world();
    let ranks = Ranks { rank: world.rank() as usize, size: world.size() as usize };
    let neighbours = world.split_shared(0).size() as u64;
    let (team, is_first): (Arc<dyn Team>, _) = (Arc::new(ranks), ranks.rank == 0);
    // All ranks must come to the same plan.
    let memory = options.memory.unwrap_or_else(|| safe_memory() / neighbours);
    options.memory = team.gather(memory).into_iter().min();
    options.team = Some(team);

    let result = job(&options, is_first);
    if result.is_err() {
        // Finalising would wait for ranks that are waiting for this one.
        std::mem::forget(universe);
        thread::sleep(if is_first { Duration::ZERO } else { GRACE });
    }
    result
}

#[derive(Clone, Copy, Debug)]
struct Ranks {
    rank: usize,
    size: usize,
}

impl Team for Ranks {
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
