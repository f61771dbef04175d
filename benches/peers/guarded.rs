//! Solving where moves have guards. The tables are made afresh, and are part of the time.

use crate::Result;
use crate::programs::puzzlec;
use crate::run::once;
use crate::solving::solve;
use crate::table::{Outcome, Row, Section};

pub const SECTION: Section = Section {
    name: "guards",
    title: "Solving with guards",
    unit: "Seconds",
    has_peers: false,
    has_ratios: false,
    rows,
};

/// The antipode of the 4x3 sliding puzzle, and the first ten twists of that of Square-1.
const ELEVEN: &str =
    "D R D R U2 L2 D R D L U R2 D L2 U R3 D L2 U R2 U L3 D R3 U L3 D R2 U L D2 L U2 R3";
const TEN_TWISTS: &str =
    "/ (0,-3) / (0,-1) / (1,0) / (-4,-4) / (0,-5) / (0,-4) / (-5,2) / (-4,0) / (-5,-2) /";
const FIFTEEN: &str = "sliding --set width=4 --set height=4";

#[derive(Clone, Copy)]
enum Cases {
    One(&'static str),
    Random(usize),
}

/// Each row's name, task, puzzle, flags and cases.
#[rustfmt::skip]
const TASKS: [(&str, &str, &str, &str, Cases); 8] = [
    ("11-antipode", "4x3 sliding, an antipode", "sliding --set width=4", "--optimal", Cases::One(ELEVEN)),
    ("15-shortest", "15-puzzle, optimal", FIFTEEN, "--optimal", Cases::Random(20)),
    ("15-quick", "15-puzzle, no flag", FIFTEEN, "", Cases::Random(20)),
    ("24-quick", "24-puzzle, no flag", "sliding --set width=5 --set height=5", "", Cases::Random(20)),
    ("99-quick", "99-puzzle, no flag", "sliding --set width=10 --set height=10", "", Cases::Random(1)),
    ("square1-ten", "Square-1, ten twists", "square1", "--optimal", Cases::One(TEN_TWISTS)),
    ("square1-shortest", "Square-1, optimal", "square1", "--optimal", Cases::Random(5)),
    ("square1-quick", "Square-1, no flag", "square1", "", Cases::Random(20)),
];

fn rows() -> Vec<Row> {
    let row = |(name, task, puzzle, flags, cases)| {
        Row::new(name, task, move || time(puzzle, flags, cases))
    };
    TASKS.map(row).into()
}

fn time(puzzle: &str, flags: &str, cases: Cases) -> Result<Outcome> {
    let cases: Vec<String> = match cases {
        Cases::One(scramble) => vec![scramble.to_owned()],
        Cases::Random(count) => {
            let run = once(&mut puzzlec(&format!(
                "scramble {puzzle} --style plain -n {count} --seed 1"
            )))?;
            run.output.lines().map(str::to_owned).collect()
        }
    };
    let solved = solve(&format!("{puzzle} {flags} --no-cache"), &cases)?;
    let remark = format!(": {} of mean length {:.1}", cases.len(), solved.mean_length());
    Ok(Outcome { remark, ..solved.time.alone() })
}
