//! Times the reading of other tools' files, and censuses of them beside twsearch.
//!
//! ```sh
//! PUZZLEC_CORPUS=path/to/corpus TWSEARCH=path/to/twsearch cargo bench --bench formats -- [FILTER]
//! ```
//!
//! The corpus has the sample files of ksolve+, twsearch and twips, in folders `ksolve`, `tws` and
//! `kpuzzle`. A filter keeps the rows whose name contains it, such as `read` or `census`.

mod timing;

use std::path::{self, Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Instant;
use std::{env, fs, io, thread};

use itertools::Itertools;
use puzzlec::Puzzle;
use timing::{best, print_header, print_row, puzzlec};

/// A file, the depth to count to unless it is all, whether in quarter turns, and a part of the output.
const CENSUSES: [(&str, Option<u32>, bool, &str); 5] = [
    ("tws/3x3x3.tws", Some(8), true, "76,843,595"),
    ("tws/megaminx.tws", Some(5), false, "1,180,800"),
    ("ksolve/3x3x3_RFU.def", Some(10), false, "2,514,261"),
    ("tws/2x2x2.tws", None, false, "100.00%"),
    ("tws/skewb.tws", None, false, "100.00%"),
];

fn main() -> ExitCode {
    timing::run(compare)
}

fn compare(filter: &str) -> io::Result<()> {
    let [corpus, peer] =
        ["PUZZLEC_CORPUS", "TWSEARCH"].map(|name| env::var_os(name).map(path::absolute));
    let (corpus, peer) = (corpus.transpose()?, peer.transpose()?);
    print_header("twsearch");
    growth(filter)?;
    let Some(corpus) = corpus else { return Ok(()) };
    env::set_current_dir(corpus)?;
    if "read the slowest corpus file".contains(filter) {
        let path = slowest_to_load()?.display().to_string();
        let name = format!("read the slowest corpus file, `{path}`");
        print_row(&name, puzzlec(&format!("check {path}"), "Pieces")?, None);
    }
    let threads = thread::available_parallelism()?.to_string();
    for (file, depth, in_quarters, shows) in CENSUSES {
        let metric = if in_quarters { "qtm" } else { "htm" };
        let reach = depth.map_or("--complete".into(), |depth| format!("--depth {depth}"));
        let name = format!("census of `{file}`, {metric}, `{reach}`");
        if !name.contains(filter) {
            continue;
        }
        let ours = puzzlec(&format!("analyze {file} --metric {metric} {reach}"), shows)?;
        let theirs = peer.as_ref().map(|program| {
            // Sorted arrays are its fastest way to the first depths. It has no depth limit.
            let mut command = Command::new(program);
            command.args(["-t", &threads, "-M", "4096", "-g"]).args(depth.map(|_| "-F"));
            let last_line = depth.map(|depth| format!("Dist {depth} "));
            best(command.args(in_quarters.then_some("-q")).arg(file), "Dist ", last_line.as_deref())
        });
        print_row(&name, ours, theirs.transpose()?);
    }
    Ok(())
}

/// The definition under the current folder that takes longest to load. KPatterns fail to.
fn slowest_to_load() -> io::Result<PathBuf> {
    let folders = fs::read_dir(".")?.flatten().filter_map(|entry| fs::read_dir(entry.path()).ok());
    let timed = folders.flatten().flatten().filter_map(|entry| {
        let began = Instant::now();
        Puzzle::load(entry.path().to_str()?).ok().map(|_| (began.elapsed(), entry.path()))
    });
    Ok(timed.max().ok_or_else(|| io::Error::other("the corpus has no definitions"))?.1)
}

/// Each kind of file at about the size of the largest in the corpus, and at ten times that.
fn growth(filter: &str) -> io::Result<()> {
    env::set_current_dir(Path::new(env!("CARGO_TARGET_TMPDIR")))?;
    for times in [1, 10] {
        fs::write("ring.tws", rings(20, 100 * times))?;
        let mut convert = Command::new(env!("CARGO_BIN_EXE_puzzlec"));
        fs::write(
            "ring.json",
            convert.args(["convert", "ring.tws", "--to", "kpuzzle"]).output()?.stdout,
        )?;
        fs::write("small.tws", rings(1, 1))?;
        fs::write(
            "ring.scr",
            format!("Scramble s\nS0\n{}\nEnd\n", turned(1)).repeat(3000 * times),
        )?;
        for (file, command, shows) in [
            ("ring.tws", "check", "Pieces"),
            ("ring.json", "check", "Pieces"),
            ("ring.scr", "solve small.tws --no-cache --input", "proven"),
        ] {
            let name = format!("read `{file}` of {} KiB", fs::metadata(file)?.len() >> 10);
            if name.contains(filter) {
                print_row(&name, puzzlec(&format!("{command} {file}"), shows)?, None);
            }
        }
    }
    Ok(())
}

/// Rings of 24 pieces. The bits of a move's number say which it turns by a quarter, and which by half.
fn rings(sets: usize, moves: usize) -> String {
    let mut text = (0..sets).map(|set| format!("Set S{set} 24 1\n")).join("") + "Solved\nEnd\n";
    for number in 1..=moves {
        let rows = (0..sets).map(|set| format!("S{set}\n{}\n", turned(2 - (number >> set & 1))));
        text += &format!("Move {number}M\n{}End\n", rows.format(""));
    }
    text
}

fn turned(quarters: usize) -> String {
    (0..24).map(|slot| (slot + 6 * quarters) % 24 + 1).join(" ")
}
