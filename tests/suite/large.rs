//! Censuses in a work folder: resumed, killed, damaged, short of memory and disk, and among ranks.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::thread::sleep;
use std::time::Instant;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use crate::common::Folder;

/// A question and its published table.
type Known = (&'static str, &'static [u64]);

const TWO_FACES: Known = (
    "analyze 333 --moves U,R --complete",
    &[
        1, 6, 18, 54, 162, 486, 1457, 4360, 13016, 38482, 113094, 328920, 942351, 2616973, 6774848,
        15105592, 24231019, 19421274, 3843568, 47465, 54,
    ],
);
const SKEWB: Known = (
    "analyze skewb --complete",
    &[1, 8, 48, 288, 1728, 10248, 59304, 315198, 1225483, 1455856, 81028, 90],
);
const FIRST_DEPTHS: Known = ("analyze 333 --depth 6", &[1, 18, 243, 3240, 43239, 574908, 7618438]);

fn check_table(json: &str, (question, table): Known) -> Value {
    let study = serde_json::from_str::<Value>(json).unwrap()["studies"][0].take();
    let counts = study["counts"].as_array().unwrap().iter();
    let counts: Vec<u64> = counts.map(|it| it.as_str().unwrap().parse().unwrap()).collect();
    assert_eq!(counts, table, "{question}");
    study
}

/// Runs a question with the work folder `w`. Returns its study, and its notes.
fn finish(folder: &Folder, known: Known, flags: &str) -> (Value, String) {
    let run = folder.run(&format!("{} --work w --format json {flags}", known.0));
    assert_eq!(run.code, 0, "{}", run.stderr);
    (check_table(&run.stdout, known), run.stderr)
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut all: Vec<_> =
        paths.flat_map(|it| if it.is_dir() { files(&it) } else { vec![it] }).collect();
    all.sort();
    all
}

fn file(folder: &Folder, name: &str) -> Option<PathBuf> {
    files(&folder.path("w")).into_iter().find(|path| path.ends_with(name))
}

#[test]
fn twenty_kills_at_random_moments_end_in_the_right_table() {
    let (mut random, mut kills) = (Xoshiro256PlusPlus::seed_from_u64(9), 0);
    for (known, flags) in [(TWO_FACES, "--memory 4M"), (FIRST_DEPTHS, "--memory 4M")] {
        let began = Instant::now();
        finish(&Folder::new(), known, flags);
        let (whole, mut folder, enough) = (began.elapsed(), Folder::new(), kills + 10);
        while kills < enough {
            let mut command = folder.command(&format!("{} --work w {flags}", known.0));
            let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            sleep(whole.mul_f64(random.random_range(0.0..0.5)));
            let is_running = child.try_wait().unwrap().is_none();
            child.kill().unwrap();
            child.wait().unwrap();
            kills += usize::from(is_running);
            if !is_running || kills == enough {
                finish(&folder, known, flags);
                folder = Folder::new();
            }
        }
    }
}

#[test]
fn a_deeper_run_goes_on_from_the_levels_that_are_there() {
    let folder = Folder::new();
    finish(&folder, ("analyze 333 --depth 4", &FIRST_DEPTHS.1[..5]), "");
    let written = |name| fs::metadata(file(&folder, name).unwrap()).unwrap().modified().unwrap();
    let before = written("keys-4-0.0");
    let (_, notes) = finish(&folder, FIRST_DEPTHS, "--memory 2M --threads 1");
    assert!(notes.contains("Resuming"), "{notes}");
    assert_eq!(written("keys-4-0.0"), before);
}

#[test]
fn any_damaged_file_is_made_again() {
    let folder = Folder::new();
    let (clean, _) = finish(&folder, SKEWB, "");
    let damages: [fn(&Path, Vec<u8>); 3] = [
        |path, _| fs::remove_file(path).unwrap(),
        |path, bytes| fs::write(path, &bytes[..bytes.len() / 2]).unwrap(),
        |path, bytes| fs::write(path, bytes.iter().map(|it| it ^ 1).collect::<Vec<_>>()).unwrap(),
    ];
    let chosen = files(&folder.path("w")).into_iter().step_by(3);
    for (path, damage) in chosen.zip(damages.iter().cycle()) {
        damage(&path, fs::read(&path).unwrap());
        assert_eq!(finish(&folder, SKEWB, "").0, clean, "{}", path.display());
    }
}

#[test]
fn one_flipped_bit_costs_only_its_level() {
    let folder = Folder::new();
    finish(&folder, SKEWB, "");
    let path = file(&folder, "rows-9-0.0").unwrap();
    let mut bytes = fs::read(&path).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 4;
    fs::write(path, bytes).unwrap();
    fs::remove_file(file(&folder, "rows-11.level").unwrap()).unwrap();
    let (_, notes) = finish(&folder, SKEWB, "");
    assert_eq!(notes.matches("damaged").count(), 1, "{notes}");
    assert!(notes.contains("depth 9 is damaged"), "{notes}");
}

#[cfg(unix)]
#[test]
fn a_full_disk_keeps_the_finished_levels() {
    let folder = Folder::new();
    // With the signal ignored, a write past the limit fails as it does on a full disk.
    let script = format!("trap '' XFSZ; ulimit -f 400; exec \"$0\" {} --work w", TWO_FACES.0);
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_puzzlec")]).current_dir(folder.path(""));
    let output = shell.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(4), &[][..]), "{message}");
    assert!(message.contains("make room"), "{message}");
    assert!(file(&folder, "rows-8.level").is_some());
    finish(&folder, TWO_FACES, "");
}

#[test]
fn a_folder_is_locked_and_tied_to_its_question() {
    let folder = Folder::new();
    folder.write("p.puz", "use \"222\"");
    assert_eq!(folder.run("analyze p.puz --depth 3 --work w").code, 0);
    let refusal = |arguments: &str| {
        let run = folder.run(&format!("analyze {arguments} --depth 3 --work w"));
        assert_eq!((run.code, &*run.stdout), (1, ""), "{arguments}");
        run.stderr
    };
    for other in ["p.puz --metric qtm", "p.puz --moves U,R", "skewb", "p.puz --goal oriented"] {
        assert!(refusal(other).contains("another question"), "{other}");
    }
    let lock = File::open(folder.path("w/puzzlec.lock")).unwrap();
    lock.lock().unwrap();
    assert!(refusal("p.puz").contains("in use"));
    drop(lock);
    folder.write("p.puz", "use \"222\"\nalike UFR URB");
    assert!(refusal("p.puz").contains("another question"));
}

#[test]
fn a_census_that_cannot_fit_is_refused_with_what_it_needs() {
    let folder = Folder::new();
    let run = folder.run("analyze 333 --complete --work w");
    assert!(run.code == 4 && run.stderr.contains("of disk"), "{run:?}");
    let plan = folder.run(&format!("{} --work x --memory 4M --explain", TWO_FACES.0)).stdout;
    assert!(
        ["memory", "disk", "time", "blocks"].iter().all(|it| plan.to_lowercase().contains(it)),
        "{plan}"
    );
    assert!(!folder.path("x").exists());
}

/// Every later release must go on with these folders, and so number positions as their writer did.
#[test]
fn folders_of_format_1_are_resumed() {
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored");
    for (name, known) in [("work-rows", SKEWB), ("work-keys", FIRST_DEPTHS)] {
        let folder = Folder::new();
        for path in files(&stored.join(name)) {
            let copy = folder.path("w").join(path.strip_prefix(stored.join(name)).unwrap());
            fs::create_dir_all(copy.parent().unwrap()).unwrap();
            fs::copy(path, copy).unwrap();
        }
        let (_, notes) = finish(&folder, known, "--hardest 0");
        assert!(notes.contains("Resuming") && !notes.contains("damaged"), "{notes}");
    }
}

/// These need `--features mpi`, or a build with that feature in `PUZZLEC_MPI`.
mod ranks {
    use std::env;
    use std::process::Command;
    use std::time::Duration;

    use super::*;

    fn mpirun(folder: &Folder, ranks: usize, arguments: &str) -> Command {
        let mut command = Command::new("mpirun");
        command.args(["--oversubscribe", "--mca", "btl", "self,vader", "-n", &ranks.to_string()]);
        command.envs([("OMPI_ALLOW_RUN_AS_ROOT", "1"), ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")]);
        let program = env::var_os("PUZZLEC_MPI").unwrap_or(env!("CARGO_BIN_EXE_puzzlec").into());
        command.arg(program).args(arguments.split_whitespace());
        command.args(["--threads", "1", "--format", "json"]).current_dir(folder.path(""));
        command
    }

    fn output(mut command: Command) -> String {
        let output = command.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[test]
    #[cfg_attr(not(feature = "mpi"), ignore = "needs MPI")]
    fn one_two_and_three_ranks_count_as_one_process_does() {
        let folder = Folder::new();
        for question in ["analyze sliding", "analyze 333 --depth 4", "analyze cubes/gear"] {
            let alone = folder.run(&format!("{question} --format json")).stdout;
            let study =
                |json: &str| serde_json::from_str::<Value>(json).unwrap()["studies"][0].take();
            for ranks in 1..=3 {
                let (shared, alone) =
                    (study(&output(mpirun(&folder, ranks, question))), study(&alone));
                for key in ["counts", "gods_number", "complete"] {
                    assert_eq!(shared[key], alone[key], "{question} on {ranks} ranks");
                }
            }
        }
    }

    #[test]
    #[cfg_attr(not(feature = "mpi"), ignore = "needs MPI")]
    fn a_lost_rank_is_recovered_by_another_number_of_ranks() {
        let (folder, question) = (Folder::new(), format!("{} --work w", SKEWB.0));
        let mut launcher = mpirun(&folder, 3, &question);
        let mut launcher = launcher.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while file(&folder, "rows-4.level").is_none() {
            assert!(launcher.try_wait().unwrap().is_none(), "it ended before the fifth level");
            sleep(Duration::from_millis(1));
        }
        let newest = ["-KILL", "-n", "-P", &launcher.id().to_string()];
        assert!(Command::new("pkill").args(newest).status().unwrap().success());
        assert!(!launcher.wait().unwrap().success());
        check_table(&output(mpirun(&folder, 2, &question)), SKEWB);
    }

    #[test]
    #[cfg_attr(not(feature = "mpi"), ignore = "needs MPI")]
    fn a_mistake_is_reported_once() {
        let output = mpirun(&Folder::new(), 2, "analyze 222 --metric slip").output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{message}");
        assert_eq!(message.matches("no metric named").count(), 1, "{message}");
    }
}
