//! Runs the built `puzzlec` as a user would, in a folder of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// An empty working folder, removed when it is dropped.
pub struct Folder(TempDir);

/// What a command printed, and its exit code.
#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    /// `puzzlec` with these arguments, which are quoted as for a shell.
    pub fn command(&self, args: &str) -> Command {
        let args = shlex::split(args).unwrap_or_else(|| panic!("unbalanced quotes in `{args}`"));
        let mut command = Command::new(env!("CARGO_BIN_EXE_puzzlec"));
        command.args(args).current_dir(&self.0).env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        // The tests share their tables, and leave the user's alone.
        command.env("PUZZLEC_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("tables"));
        command
    }

    pub fn run(&self, args: &str) -> Run {
        let output = self.command(args).output().unwrap();
        Run {
            code: output.status.code().unwrap_or_else(|| panic!("`{args}`: {}", output.status)),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr)
                .unwrap()
                .split_inclusive('\n')
                .filter(|line| !is_timed(line))
                .collect(),
        }
    }
}

/// Whether a line is one that only a slow run prints: its progress, or how long it took.
fn is_timed(line: &str) -> bool {
    let share = line.rsplit_once(": ").and_then(|(_, rest)| rest.split_once('%'));
    share.is_some_and(|(percent, _)| percent.parse::<u8>().is_ok() && !line.starts_with([' ', 'E']))
        || ["Finished in ", "Searching took "].iter().any(|start| line.starts_with(start))
}
