//! One question, asked in many ways: the shortest solutions of some 3x3x3 scrambles, with no stored table.
//!
//! Another metric, goal or list of moves may need a larger search. Its size is taken to be the number of
//! canonical sequences that are no longer than the answers, and a variant may take three times as long
//! as that explains. Another spelling of the puzzle explains nothing.

use std::fs;

use itertools::Itertools;

use crate::Result;
use crate::programs::puzzlec;
use crate::run::{agree, once, until};
use crate::scrambles::{CUBE_TURNS, seeded};
use crate::table::{Aim, Figure, Outcome, Row, Section};

pub const SECTION: Section = Section {
    name: "cliffs",
    title: "Small changes to one question",
    unit: "Seconds",
    has_peers: false,
    has_ratios: true,
    rows,
};

const CASES: usize = 5;
const LENGTH: usize = 12;
const ALLOWED: f64 = 3.0;
/// The moves about each axis.
const AXES: [[&str; 4]; 3] = [["U", "D", "E", "y"], ["F", "B", "S", "z"], ["R", "L", "M", "x"]];
const FACES: &str = "UDFBRL";

/// The cost of a move with a suffix, in hundredths.
type Cost = fn(&str, &str) -> usize;

#[derive(Clone, Copy)]
struct Question {
    /// The moves that scramble, and those that solve.
    moves: (&'static str, &'static str),
    cost: Cost,
    goal: &'static str,
    /// The formats through which the definition is converted, in turn.
    formats: &'static [&'static str],
}

const PLAIN: Question =
    Question { moves: (FACES, FACES), cost: |_, _| 100, goal: "solved", formats: &[] };

/// Costs for U, D, F, B, R and L.
fn by_face(costs: [usize; 6], face: &str) -> usize {
    costs[FACES.find(face).expect("only faces turn")]
}

fn rows() -> Vec<Row> {
    let priced = |cost: Cost| Question { cost, ..PLAIN };
    let aimed = |goal| Question { goal, ..PLAIN };
    let spelled = |formats| Question { formats, ..PLAIN };
    let variants = [
        ("halves", "Half turns cost 1.5", priced(|_, it| if it == "2" { 150 } else { 100 })),
        ("decimals", "Half turns cost 1.51", priced(|_, it| if it == "2" { 151 } else { 100 })),
        ("nearly-one", "Half turns cost 1.01", priced(|_, it| if it == "2" { 101 } else { 100 })),
        (
            "one-way",
            "Turns to the left cost 1.25",
            priced(|_, it| if it == "'" { 125 } else { 100 }),
        ),
        ("one-face", "B costs 1.5", priced(|it, _| by_face([100, 100, 100, 150, 100, 100], it))),
        ("faces", "Faces cost 1 to 2", priced(|it, _| by_face([100, 150, 150, 200, 100, 150], it))),
        (
            "faces-decimals",
            "Faces cost 1 to 1.73",
            priced(|it, _| by_face([100, 127, 131, 173, 102, 118], it)),
        ),
        ("slices", "Slices too", Question { moves: (FACES, "UDFBRLMES"), ..PLAIN }),
        ("rotation", "`<U,R,F,x>`, beside `<U,R,F>`", Question { moves: ("URF", "URFx"), ..PLAIN }),
        (
            "fewer-pieces",
            "All but three corners",
            aimed("solved(edges) & solved(UFR URB UBL ULF DRF)"),
        ),
        ("two-goals", "Either of two goals", aimed("solved | after(U)")),
        ("tws", "From a .tws file", spelled(&["tws"])),
        ("kpuzzle", "From a KPuzzle file", spelled(&["kpuzzle"])),
        ("no-symmetry", "With no symmetry declared", spelled(&["kpuzzle", "puz"])),
    ];
    let row = |(name, task, question): (&str, &str, Question)| {
        Row::new(name, task, move || question.compare()).aim(Aim::RatioOver(1.0 / ALLOWED))
    };
    variants.map(row).into()
}

impl Question {
    fn compare(self) -> Result<Outcome> {
        let plain = Self { moves: (self.moves.0, self.moves.0), ..PLAIN };
        let ((time, lengths), (plain_time, plain_lengths)) = (self.solve()?, plain.solve()?);
        if !self.formats.is_empty() {
            agree(&lengths, &plain_lengths)?;
        }
        let larger = (self.sequences(&lengths) / plain.sequences(&plain_lengths)).max(1.0);
        let explained = Figure { value: plain_time.value * larger, ..plain_time };
        let remark = format!(
            ": {:.1} times the time, for {larger:.1} times the search",
            time.value / plain_time.value
        );
        Ok(Outcome { remark, ..time.beside("what that explains", Ok(explained)) })
    }

    fn solves_with(self, name: &str) -> bool {
        self.moves.1.contains(name)
    }

    /// The time, and each shortest length in hundredths.
    fn solve(self) -> Result<(Figure, Vec<usize>)> {
        let names = || AXES.as_flattened().iter().copied();
        let turns = names().filter(|it| self.solves_with(it)).cartesian_product(CUBE_TURNS);
        let mut costs =
            turns.map(|(name, suffix)| format!("{name}{suffix} {}/100", (self.cost)(name, suffix)));
        let folder = tempfile::tempdir()?;
        let mut path = folder.path().join("asked.puz");
        fs::write(&path, format!("use \"333\"\nmetric asked = costs {{ {} }}", costs.join("  ")))?;
        for format in self.formats {
            let converted = once(puzzlec(&format!("convert --to {format}")).arg(&path))?.output;
            path = folder.path().join(format);
            fs::write(&path, converted)?;
        }
        let metric = if self.formats.is_empty() { "asked" } else { "htm" };
        let mut command = puzzlec(&format!(
            "solve --metric {metric} --optimal --no-cache --memory 1G --threads 1 --format json --input -"
        ));
        let faces = names().filter(|it| self.moves.0.contains(it)).collect_vec();
        let cases = seeded(&faces, CUBE_TURNS, LENGTH, CASES);
        let run = until(command.arg(path).args(["--goal", self.goal]), &cases, |_| false)?;
        let length = |line: &str| -> Result<usize> {
            let answer: serde_json::Value = serde_json::from_str(line)?;
            Ok((100.0 * answer["length"].as_f64().ok_or("a case is not solved")?).round() as usize)
        };
        Ok((run.time, run.output.lines().map(length).try_collect()?))
    }

    /// The sequences within each length, all together. Those count in which the moves about one axis
    /// come in one order, each at most once.
    fn sequences(self, lengths: &[usize]) -> f64 {
        let runs = AXES.map(|axis| {
            let moves = axis.into_iter().filter(|it| self.solves_with(it));
            let choices =
                moves.map(|name| CUBE_TURNS.iter().map(move |it| (self.cost)(name, it)).chain([0]));
            let costs = choices.multi_cartesian_product().map(|run| run.into_iter().sum::<usize>());
            costs.filter(|&cost| cost > 0).collect_vec()
        });
        // By cost, and by the axis of the last move.
        let mut counts = vec![[0.0; 3]];
        for cost in 1..=lengths.iter().copied().max().unwrap_or(0) {
            let ending = |axis: usize| {
                let before = |rest: usize| match rest {
                    0 => 1.0,
                    _ => counts[rest].iter().sum::<f64>() - counts[rest][axis],
                };
                runs[axis].iter().filter_map(|&run| cost.checked_sub(run)).map(before).sum()
            };
            counts.push(std::array::from_fn(ending));
        }
        lengths.iter().map(|&length| counts[..=length].as_flattened().iter().sum::<f64>()).sum()
    }
}
