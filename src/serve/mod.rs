//! The server behind `puzzlec serve`.
//!
//! The page in `web/page` only draws. Notation, facelets and solving are all here, behind a few
//! [`routes`] that keep no state for a page but its running [`jobs`]. Every request first passes the
//! [`gate`].

mod connections;
mod gate;
mod jobs;
mod puzzles;
mod routes;
mod solvers;
mod tasks;
mod trouble;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use puzzlec::{AnalyzeOptions, Diagnostic, Error};
use puzzlec_base::{Result, mistake};

use jobs::Jobs;
use puzzles::Puzzles;
use solvers::Solvers;

pub(crate) struct Options {
    /// A file, or the name of a shipped definition.
    pub puzzle: String,
    pub settings: Vec<(String, String)>,
    /// The port to listen on, or 0 for any that is free.
    pub port: u16,
    /// The threads of each job, and the memory of them all.
    pub resources: AnalyzeOptions,
    pub cache: Option<PathBuf>,
}

pub(crate) struct Server {
    pub address: String,
    /// What is wrong with the file that is served. The page shows it too, until it is mended.
    pub mistakes: Option<Error>,
    listener: TcpListener,
    state: Arc<State>,
}

/// All that requests share.
struct State {
    options: Options,
    /// The port that is listened on.
    port: u16,
    puzzles: Puzzles,
    jobs: Arc<Jobs>,
    solvers: Solvers,
}

impl Server {
    pub fn start(options: Options) -> Result<Self> {
        let (puzzles, mistakes) = Puzzles::new(&options)?;
        let failed = |cause| cannot_listen(options.port, &cause);
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, options.port)).map_err(failed)?;
        let address = listener.local_addr().map_err(failed)?;
        let (port, jobs, solvers) = (address.port(), Jobs::new(), Solvers::default());
        let state = Arc::new(State { options, port, puzzles, jobs, solvers });
        Ok(Self { address: format!("http://{address}/"), mistakes, listener, state })
    }

    /// Serves until the process is stopped.
    pub fn wait(self) -> Result<()> {
        let Err(cause) = connections::serve(self.listener, &self.state);
        Err(mistake!("the server has stopped: {cause}").into())
    }
}

fn cannot_listen(port: u16, cause: &io::Error) -> Diagnostic {
    let message = match cause.kind() {
        io::ErrorKind::AddrInUse => format!("port {port} is already in use"),
        _ => format!("cannot listen on port {port}: {cause}"),
    };
    Diagnostic::new(message).hint("choose another with `--port`; `--port 0` takes any that is free")
}

/// A request that panics must not take all later ones with it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
