//! The server behind `puzzlec serve`.
//!
//! The page in `web/page` only draws. Notation, facelets and solving are all here, behind a few
//! [`routes`] that keep no state for a page but its running [`jobs`]. Every request first passes the
//! [`gate`].

mod gate;
mod jobs;
mod puzzles;
mod routes;
mod scene;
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
use puzzles::Puzzles;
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
    puzzles: Puzzles,
    jobs: Arc<Jobs>,
    solvers: Solvers,
}

impl Server {
    pub fn start(options: Options) -> Result<Self> {
        let (puzzles, mistakes) = Puzzles::new(&options)?;
        let asked = options.port;
        let state =
            Arc::new(State { options, puzzles, jobs: Jobs::new(), solvers: Solvers::default() });
        let listen = |port| {
            let state = state.clone();
            oxhttp::Server::new(move |request| routes::respond(&state, port, request))
                .bind((Ipv4Addr::LOCALHOST, port))
                .with_max_concurrent_connections(CONNECTIONS)
                .spawn()
                .map(|listening| (port, listening))
        };
        let started = if asked == 0 { on_any_port(listen) } else { listen(asked) };
        let (port, listening) = started.map_err(|cause| cannot_listen(asked, &cause))?;
        Ok(Self { address: format!("http://{}:{port}/", Ipv4Addr::LOCALHOST), mistakes, listening })
    }

    /// Serves until the process is stopped.
    pub fn wait(self) -> Result<()> {
        let stopped = |cause| Diagnostic::new(format!("the server has stopped: {cause}"));
        Ok(self.listening.join().map_err(stopped)?)
    }
}

/// oxhttp does not tell which port it was given, so the system is asked for one first. Another
/// program can take that port in between, and then the next is tried.
fn on_any_port<T>(mut listen: impl FnMut(u16) -> io::Result<T>) -> io::Result<T> {
    const TRIES: usize = 100;
    let mut attempt = || {
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
        listen(port)
    };
    let is_taken = |cause: &io::Error| cause.kind() == io::ErrorKind::AddrInUse;
    let settled = (1..TRIES).map(|_| attempt()).find(|it| !it.as_ref().is_err_and(is_taken));
    settled.unwrap_or_else(attempt)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_free_port_that_is_taken_meanwhile_is_passed_over() {
        let mut rivals = Vec::new();
        let listener = on_any_port(|port| {
            if rivals.len() < 3 {
                rivals.push(TcpListener::bind((Ipv4Addr::LOCALHOST, port))?);
            }
            TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        });
        let address = listener.unwrap().local_addr().unwrap();
        assert_eq!(rivals.len(), 3);
        assert!(rivals.iter().all(|rival| rival.local_addr().unwrap() != address));
    }
}
