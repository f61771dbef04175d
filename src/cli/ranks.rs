//! Whether `analyze` runs alone, or as one of the ranks that a launcher has started.

use std::env;

use super::{Stop, output};
use crate::plan::AnalyzeOptions;

/// Does `job` with the team in its options, if there is one, and tells it whether this rank speaks
/// for all.
pub(super) fn join(
    options: AnalyzeOptions,
    job: impl FnOnce(&AnalyzeOptions, bool) -> Result<(), Stop>,
) -> Result<(), Stop> {
    // A share is a job of its own, whatever started it.
    if options.shard.is_some() {
        return job(&options, true);
    }
    // Launchers give each rank one of these. Without one, starting MPI would only cost time.
    #[cfg(feature = "mpi")]
    if ["OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"].iter().any(|it| env::var_os(it).is_some())
    {
        return super::mpi::join(options, job);
    }
    if env::var("OMPI_COMM_WORLD_SIZE").is_ok_and(|ranks| ranks != "1") {
        output::note(
            "This puzzlec was built without `--features mpi`, so each rank works alone.\n",
        );
    }
    job(&options, true)
}
