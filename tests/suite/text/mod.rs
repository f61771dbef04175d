//! Text as people really write it, and what the program does at its limits and when it is stopped.

#[cfg(unix)]
mod endings;
mod escaping;
mod facelets;
#[cfg(target_os = "linux")]
mod limits;
mod lists;
mod loops;
#[cfg(target_os = "linux")]
mod memory;
mod notation;
mod typed;

use serde_json::Value;

use crate::common::Folder;

/// Each line of JSON of a command that must succeed.
fn answers(folder: &Folder, args: &str) -> Vec<Value> {
    let run = folder.run(&format!("{args} --format json"));
    assert_eq!(run.code, 0, "`{args}`: {}", run.stderr);
    run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn ask(folder: &Folder, args: &str) -> Value {
    let [only] = answers(folder, args).try_into().unwrap();
    only
}

/// What a command says when it fails with `code`.
pub fn refusal(folder: &Folder, args: &str, code: i32) -> String {
    let run = folder.run(args);
    assert_eq!(run.code, code, "`{args}`: {}{}", run.stdout, run.stderr);
    run.stderr
}

pub fn apply(puzzle: &str, sequence: &str) -> Value {
    ask(&Folder::new(), &shlex::try_join(["apply", puzzle, &format!(" {sequence}")]).unwrap())
}

/// The solution of each position in a list.
pub fn solutions(args: &str, list: &str) -> Vec<String> {
    let folder = Folder::new();
    folder.write("list.txt", list);
    let answers = answers(&folder, &format!("solve {args} --input list.txt --optimal"));
    answers.iter().map(|answer| answer["solution"].as_str().unwrap().to_owned()).collect()
}
