//! The server behind `puzzlec serve`.
//!
//! The page in `web/page` only draws. Notation, facelets and solving are all here, behind a few
//! [`routes`] that keep no state for a page but its running [`jobs`]. Every request first passes the
//! [`gate`].

mod gate;
mod jobs;
mod routes;
mod scene;
mod shelf;
mod solvers;
mod tasks;
mod timeline;
mod trouble;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use oxhttp::ListeningServer;

use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::plan::AnalyzeOptions;
use jobs::Jobs;
use shelf::Shelf;
use solvers::Solvers;

/// Each has a thread. A browser opens six at most.
const CONNECTIONS: usize = 128;

pub(crate) struct Options {
    /// A file, or the name of a shipped definition.
    pub puzzle: String,
    pub settings: Vec<(String, String)>,
    /// 0 for any that is free.
    pub port: u16,
    /// The threads and the memory of each job.
    pub resources: AnalyzeOptions,
    pub cache: Option<PathBuf>,
}

pub(crate) struct Server {
    pub address: String,
    /// What is wrong with the file that is served. The page shows it too, until it is mended.
    pub mistakes: Option<Error>,
    listening: ListeningServer,
}

/// All that requests share.
struct State {
    options: Options,
    shelf: Shelf,
    jobs: Arc<Jobs>,
    solvers: Solvers,
}

impl Server {
    pub fn start(mut options: Options) -> Result<Self> {
        let (shelf, mistakes) = Shelf::new(&options)?;
        let asked = options.port;
        let refusal = |cause| cannot_listen(asked, &cause);
        if asked == 0 {
            // oxhttp does not tell which port it was given, so the system is asked first.
            let probe = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|it| it.local_addr());
            options.port = probe.map_err(refusal)?.port();
        }
        let port = options.port;
        let state =
            Arc::new(State { options, shelf, jobs: Jobs::new(), solvers: Solvers::default() });
        let listening = oxhttp::Server::new(move |request| routes::respond(&state, request))
            .bind((Ipv4Addr::LOCALHOST, port))
            .with_max_concurrent_connections(CONNECTIONS)
            .spawn()
            .map_err(refusal)?;
        Ok(Self { address: format!("http://{}:{port}/", Ipv4Addr::LOCALHOST), mistakes, listening })
    }

    /// Serves until the process is stopped.
    pub fn wait(self) -> Result<()> {
        let stopped = |cause| Diagnostic::new(format!("the server has stopped: {cause}"));
        Ok(self.listening.join().map_err(stopped)?)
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
