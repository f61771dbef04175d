//! Times whole runs of puzzlec beside twsearch, and prints a Markdown table.
//!
//! ```sh
//! TWSEARCH=path/to/twsearch TWSEARCH_SAMPLES=path/to/samples cargo bench --bench census -- [FILTER]
//! ```
//!
//! The sample folder holds `main/` and `symm/`. Without the two variables, puzzlec is timed alone.
//! A filter keeps the rows whose name contains it. Both programs get one thread for each core.

mod timing;

use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::{env, io, thread};

use timing::{best, print_header, print_row, puzzlec};

struct Task {
    name: &'static str,
    args: &'static str,
    /// A part of puzzlec's output that shows that it did the whole task.
    shows: &'static str,
    peer: Option<PeerTask>,
}

/// The fastest known way for twsearch to do a task.
struct PeerTask {
    args: &'static str,
    sample: &'static str,
    /// twsearch has no depth limit, so it is stopped at the line that starts like this.
    stop_at: Option<&'static str>,
}

const TASKS: [Task; 5] = [
    Task {
        name: "3x3x3 qtm to depth 9",
        args: "analyze 333 --metric qtm --depth 9",
        shows: "717,789,576",
        peer: Some(PeerTask {
            args: "-g -F -q",
            sample: "symm/3x3x3.tws",
            stop_at: Some("Dist 9 "),
        }),
    },
    Task {
        name: "3x3x3 `<U,R>`",
        args: "analyze 333 --moves U,R --complete",
        shows: "100.00%",
        peer: Some(PeerTask { args: "-g -F --moves U,R", sample: "symm/3x3x3.tws", stop_at: None }),
    },
    Task {
        name: "3x3x3 corners",
        args: "analyze 333-corners --complete",
        shows: "100.00%",
        peer: Some(PeerTask { args: "-g --noedges", sample: "main/3x3x3.tws", stop_at: None }),
    },
    Task {
        name: "2x2x2",
        args: "analyze 222 --complete",
        shows: "100.00%",
        peer: Some(PeerTask { args: "-g --moves U,R,F", sample: "main/2x2x2.tws", stop_at: None }),
    },
    Task { name: "`check 333`", args: "check 333", shows: "3x3x3", peer: None },
];

struct Peer {
    program: PathBuf,
    samples: PathBuf,
}

fn main() -> ExitCode {
    timing::run(compare)
}

fn compare(filter: &str) -> io::Result<()> {
    let peer = match (env::var_os("TWSEARCH"), env::var_os("TWSEARCH_SAMPLES")) {
        (Some(program), Some(samples)) => {
            Some(Peer { program: program.into(), samples: samples.into() })
        }
        (None, None) => None,
        _ => return Err(io::Error::other("set both TWSEARCH and TWSEARCH_SAMPLES, or neither")),
    };
    let threads = thread::available_parallelism()?.to_string();

    print_header("twsearch");
    for task in TASKS.iter().filter(|task| task.name.contains(filter)) {
        let ours = puzzlec(task.args, task.shows)?;
        let theirs = match (&peer, &task.peer) {
            (Some(peer), Some(task)) => {
                let mut command = Command::new(&peer.program);
                command.args(["-t", &threads, "-M", "4096"]).args(task.args.split(' '));
                Some(best(command.arg(peer.samples.join(task.sample)), "Dist ", task.stop_at)?)
            }
            _ => None,
        };
        print_row(task.name, ours, theirs);
    }
    Ok(())
}
