//! Whether `analyze` runs alone, or as one of the ranks that a launcher has started.

use std::{env, process};

use anstream::ColorChoice;
use puzzlec::AnalyzeOptions;

use super::{Stop, output};

/// Launchers give each rank one of these variables.
fn is_launched() -> bool {
    ["OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"].iter().any(|it| env::var_os(it).is_some())
}

/// A launcher gives a rank a terminal to write to, wherever the output then goes.
pub(super) fn plain_output() {
    if is_launched() && env::var_os("CLICOLOR_FORCE").is_none_or(|value| value.is_empty()) {
        ColorChoice::Never.write_global();
    }
}

/// Ends this process, and all the ranks of its communicator.
pub(super) fn abort(code: u8) -> ! {
    #[cfg(feature = "mpi")]
    super::mpi::abort(code);
    process::exit(code.into())
}

/// Does `job` with the communicator in its options, if there is one, and tells it whether this rank speaks
/// for all.
pub(super) fn join(
    options: AnalyzeOptions,
    job: impl FnOnce(&AnalyzeOptions, bool) -> Result<(), Stop>,
) -> Result<(), Stop> {
    // Without a launcher, starting MPI would only cost time.
    #[cfg(feature = "mpi")]
    if is_launched() {
        return super::mpi::join(options, job);
    }
    if env::var("OMPI_COMM_WORLD_SIZE").is_ok_and(|ranks| ranks != "1") {
        output::note(
            "This puzzlec was built without `--features mpi`, so each rank works alone.\n",
        );
    }
    job(&options, true)
}
