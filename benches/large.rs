//! Times one census in memory, on disk with a quarter of that memory, and on one and two MPI ranks.
//!
//! ```sh
//! cargo bench --bench large --features mpi -- [FILTER]
//! ```
//!
//! Without the feature the ranks are left out. The 3x3x3's edges run only if the filter is `edges`.

#[expect(dead_code, reason = "there is no peer, and no task is repeated")]
mod timing;

use std::io;
use std::process::{Command, ExitCode};

use timing::{Measure, cells, measure};

const PUZZLEC: &str = env!("CARGO_BIN_EXE_puzzlec");
const RASHKEY: &str = "analyze circles/rashkey --set colouring=3 --complete";
/// A quarter of the 1.0 GiB that it needs in memory, at two bits a state.
const QUARTER: &str = "256M";
const EDGES: &str = "analyze 333 --goal solved(edges) --complete --memory 12G";

fn main() -> ExitCode {
    timing::run(compare)
}

fn row(name: &str, command: &mut Command) -> io::Result<Measure> {
    let run = measure(command, "100.00%", None)?;
    println!("| {name} | {} |", cells(run));
    Ok(run)
}

fn compare(filter: &str) -> io::Result<()> {
    let puzzlec = |arguments: &str| {
        let mut command = Command::new(PUZZLEC);
        command.args(arguments.split(' '));
        command
    };
    println!("| Task | s | MiB |\n|---|--:|--:|");
    if filter == "edges" {
        row("3x3x3 edges", &mut puzzlec(EDGES))?;
    }
    if "disk".contains(filter) {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
        let held = row("Rashkey 3 in memory", &mut puzzlec(RASHKEY))?;
        let spilled = format!("{RASHKEY} --memory {QUARTER} --work");
        let spilled = row("Rashkey 3 on disk", puzzlec(&spilled).arg(folder.path()))?;
        println!("| Times as long on disk | {:.2} | |", spilled.wall.div_duration_f64(held.wall));
    }
    if cfg!(feature = "mpi") && "ranks".contains(filter) {
        let on = |ranks: &str| {
            let mut command = Command::new("mpirun");
            command.args(["-n", ranks, PUZZLEC]).args(RASHKEY.split(' ')).args(["--threads", "1"]);
            row(&format!("Rashkey 3, `mpirun -n {ranks}`"), &mut command)
        };
        let (one, two) = (on("1")?, on("2")?);
        println!("| Times as fast on two | {:.2} | |", one.wall.div_duration_f64(two.wall));
    }
    Ok(())
}
