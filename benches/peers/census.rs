//! Counts of positions by depth, beside twsearch. The two must agree at every depth.

use std::path::PathBuf;

use crate::Result;
use crate::programs::{CORPUS, TWSEARCH_SAMPLES, Variable, puzzlec, twsearch};
use crate::run::{Run, agree, best, best_of, numbers_after, once, until};
use crate::table::{Aim, Figure, Outcome, Row, Section};

pub const SECTION: Section = Section {
    name: "census",
    title: "Censuses",
    unit: "Seconds",
    has_peers: true,
    has_ratios: true,
    rows,
};

#[derive(Clone, Copy)]
struct Census {
    name: &'static str,
    task: &'static str,
    /// puzzlec's puzzle and flags. With no puzzle, it reads twsearch's file.
    puzzle: Option<&'static str>,
    flags: &'static str,
    /// twsearch's quickest flags, and its file.
    peer_flags: &'static str,
    folder: Variable,
    file: &'static str,
    /// The last depth to count, unless all are.
    depth: Option<usize>,
    /// twsearch's count at the last depth, which checks a run that has no peer.
    last: u64,
}

/// Both programs read a sample of twsearch. Sorted arrays are its quickest way to the first depths.
const fn sample(
    name: &'static str,
    task: &'static str,
    file: &'static str,
    depth: Option<usize>,
    last: u64,
) -> Census {
    let (folder, peer_flags) = (TWSEARCH_SAMPLES, if depth.is_some() { "-F" } else { "" });
    Census { name, task, puzzle: None, flags: "", peer_flags, folder, file, depth, last }
}

#[rustfmt::skip]
const CENSUSES: [Census; 17] = [
    Census {
        puzzle: Some("333"), flags: "--metric qtm", peer_flags: "-F -q",
        ..sample("333-qtm", "3x3x3 to 9 quarter turns", "symm/3x3x3.tws", Some(9), 717_789_576)
    },
    Census {
        puzzle: Some("333"), flags: "--moves U,R", peer_flags: "-F --moves U,R",
        ..sample("333-two-faces", "3x3x3 `<U,R>`", "symm/3x3x3.tws", None, 54)
    },
    Census {
        puzzle: Some("333-corners"), peer_flags: "--noedges",
        ..sample("333-corners", "3x3x3 corners", "main/3x3x3.tws", None, 64_736)
    },
    Census {
        puzzle: Some("222"), peer_flags: "--moves U,R,F",
        ..sample("222", "2x2x2", "main/2x2x2.tws", None, 2_644)
    },
    Census {
        flags: "--metric qtm", peer_flags: "-F -q",
        ..sample("file-3x3x3", "`3x3x3.tws` to 8 quarter turns", "main/3x3x3.tws", Some(8), 76_843_595)
    },
    sample("file-megaminx", "`megaminx.tws` to depth 5", "main/megaminx.tws", Some(5), 31_471_080),
    Census {
        folder: CORPUS,
        ..sample("file-rfu", "`3x3x3_RFU.def` to depth 10", "ksolve/3x3x3_RFU.def", Some(10), 90_138_505)
    },
    sample("file-2x2x2", "`2x2x2.tws`", "main/2x2x2.tws", None, 64_736),
    sample("file-skewb", "`skewb.tws`", "main/skewb.tws", None, 1_080),
    // No engine was written for these. Where a sample declares its symmetry, that one is used.
    sample("untuned-helicopter", "Helicopter Cube to depth 9", "symm/helicopter.tws", Some(9), 19_439_500),
    sample("untuned-master-skewb", "Master Skewb to depth 7", "symm/master_skewb.tws", Some(7), 74_828_076),
    sample("untuned-4x4x4", "4x4x4 to depth 5", "symm/4x4x4.tws", Some(5), 22_538_576),
    sample("untuned-dino", "Dino Cube to depth 8", "symm/dino.tws", Some(8), 21_433_009),
    sample("untuned-fto", "FTO to depth 6", "main/FTO.tws", Some(6), 5_772_360),
    sample("untuned-gear", "Gear Cube Extreme to depth 5", "main/gearcubeextreme.tws", Some(5), 2_571_612),
    sample("untuned-trapentrix", "Trapentrix to depth 21", "main/trapentrix.tws", Some(21), 3_353_160),
    sample("untuned-turnstile", "Turnstile to depth 9", "main/turnstile.tws", Some(9), 3_256_916),
];

fn rows() -> Vec<Row> {
    let row = |census: Census| Row::new(census.name, census.task, move || census.compare());
    let aim = |census: Census| if census.name.starts_with("untuned") { 25.0 } else { 100.0 };
    let compared = CENSUSES.map(|census| row(census).aim(Aim::RatioOver(aim(census))));
    let ten = Row::new("333-ten", "3x3x3 to 10 face turns", || {
        let run = once(&mut puzzlec("analyze 333 --depth 10 --format json"))?;
        // OEIS A080601.
        agree(counts(&run)?.last(), Some(&232_248_063_316)).map(|()| run.time.alone())
    });
    compared.into_iter().chain([ten.aim(Aim::Seconds(20.0)).only_by_name(true)]).collect()
}

/// The table of the first study of `analyze --format json`.
pub fn counts(run: &Run) -> Result<Vec<u64>> {
    let counts: Vec<String> = serde_json::from_value(run.json()?["studies"][0]["counts"].take())?;
    counts.iter().map(|count| Ok(count.parse()?)).collect()
}

impl Census {
    fn path(&self) -> Result<PathBuf> {
        Ok(self.folder.path()?.join(self.file))
    }

    fn compare(&self) -> Result<Outcome> {
        let reach = self.depth.map_or("--complete".into(), |depth| format!("--depth {depth}"));
        let puzzle = self.puzzle.map_or_else(|| self.path(), |name| Ok(name.into()))?;
        let ours =
            best(puzzlec(&format!("analyze {} {reach} --format json", self.flags)).arg(puzzle))?;
        let counts = counts(&ours)?;
        agree(counts.last(), Some(&self.last))?;
        Ok(ours.time.beside("twsearch", self.twsearch(counts)))
    }

    fn twsearch(&self, ours: Vec<u64>) -> Result<Figure> {
        let mut command = twsearch(&format!("-g {}", self.peer_flags), &self.path()?)?;
        // It has no depth limit, so it is stopped when it has printed the last depth.
        let last = self.depth.map(|depth| format!("Dist {depth} "));
        let is_last = |line: &str| last.as_ref().is_some_and(|last| line.starts_with(last));
        let run = best_of(|| until(&mut command, &[], is_last))?;
        // With symmetry, `cnt` counts classes and `scnt` positions.
        let depths = run.output.lines().filter(|line| line.starts_with("Dist "));
        let theirs = depths.filter_map(|line| numbers_after(line, "cnt ").last());
        agree(ours, theirs.map(|count| count as u64).filter(|&count| count > 0).collect())?;
        Ok(run.time)
    }
}
