//! Writing a definition for twsearch. Without wildcards, aliases and `Illegal`, ksolve+ reads it too.

use itertools::Itertools;
use num_integer::Integer;
use puzzlec_base::{Result, option};
use puzzlec_group::Point;

use super::table::{self, Table};
use super::{ConvertOptions, Notes, Target, names};
use crate::puzzle::{Condition, Mark, Orbit, Puzzle};

/// twsearch keeps numbers in bytes, of which 255 stands for `?`.
const SLOTS: usize = 254;
const TWIST: usize = 127;
/// twsearch keeps the labels that are illegal in a slot as the bits of one word.
const ILLEGAL_LABELS: i64 = 64;

struct Set<'a> {
    orbit: &'a Orbit,
    name: String,
    twist: usize,
    solved: Vec<Mark>,
}

pub(super) fn write(
    puzzle: &Puzzle,
    options: &ConvertOptions,
    notes: &mut Notes,
) -> Result<String> {
    let orbits = puzzle.orbits.iter().map(|orbit| &*orbit.name).collect_vec();
    let set_name = |_, name: &str| match word(name) {
        name if name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') => name,
        name => format!("_{name}"),
    };
    let set_names = names::allowed(&orbits, set_name, notes).into_iter();
    let sets =
        puzzle.orbits.iter().zip(set_names).map(|(it, name)| Set::new(puzzle, it, name, notes));
    let sets: Vec<Set> = sets.try_collect()?;
    let table = Table::new(puzzle, options, |name, _| word(name), notes)?;

    let mut lines = vec![format!("Name {}", word(&format!("{:_<1}", puzzle.name))), String::new()];
    lines.extend(sets.iter().map(|it| format!("Set {} {} {}", it.name, it.solved.len(), it.twist)));
    lines.push("\nSolved".into());
    for set in &sets {
        let twist =
            |mark: &Mark| if mark.period == 1 { "?".into() } else { mark.twist.to_string() };
        let labels = set.solved.iter().map(|mark| mark.label + 1).join(" ");
        lines.extend(set.rows(labels, set.solved.iter().map(twist).join(" ")));
    }
    lines.push("End".into());
    lines.extend(illegal(puzzle, &sets)?);
    for generator in &table.moves {
        lines.push(format!("\nMove {}", generator.name));
        for set in &sets {
            let arrivals = table::arrivals(set.orbit, &generator.perm);
            let sources = arrivals.iter().map(|(source, _)| source + 1).join(" ");
            let by_source = arrivals.iter().sorted().map(|(_, twist)| twist % set.twist).join(" ");
            lines.extend(set.rows(sources, by_source));
        }
        lines.push("End".into());
    }
    lines.extend(table.aliases.iter().map(|(name, meant)| format!("\nMoveAlias {name} {meant}")));
    Ok(lines.join("\n") + "\n")
}

/// One word of ASCII, which opens no comment, parts no list and closes no block.
fn word(name: &str) -> String {
    let word = names::respelled(name, |c| c.is_ascii_graphic() && !"#,".contains(c));
    if word.eq_ignore_ascii_case("end") { word + "_" } else { word }
}

impl<'a> Set<'a> {
    fn new(puzzle: &Puzzle, orbit: &'a Orbit, name: String, notes: &mut Notes) -> Result<Self> {
        let refuse = |what: String| {
            Err(Target::Tws.cannot_express(&what, format!("`{} kpuzzle` can", option("target"))))
        };
        // twsearch reads the labels of an `Illegal` line as if those of the set had no gaps.
        let kinds = puzzle.marks(orbit).iter().map(|mark| mark.label).unique().count();
        let labels = if puzzle.requirements.is_empty() { SLOTS } else { kinds };
        let solved = table::solved(puzzle, orbit, 0..labels as i64, notes);
        // A twist counts in full or not at all, so a set gets fewer orientations if that helps.
        let fits = |twist: usize| solved.iter().all(|mark| [1, twist].contains(&mark.period));
        let seen = solved.iter().fold(1, |seen, mark| mark.period.lcm(&seen));
        let Some(twist) = [orbit.twist, seen].into_iter().find(|&twist| fits(twist)) else {
            return refuse(format!(
                "that pieces of `{}` show only part of their twist",
                orbit.name
            ));
        };
        if solved.len() > SLOTS {
            return refuse(format!(
                "the {} pieces of `{}`: its limit is {SLOTS}",
                solved.len(),
                orbit.name
            ));
        } else if twist > TWIST {
            return refuse(format!("the twist {twist} of `{}`: its limit is {TWIST}", orbit.name));
        }
        Ok(Self { orbit, name, twist, solved })
    }

    fn rows(&self, pieces: String, twists: String) -> impl Iterator<Item = String> {
        [self.name.clone(), pieces].into_iter().chain((self.twist > 1).then_some(twists))
    }
}

/// The requirements, if they only bar whole pieces from slots.
fn illegal(puzzle: &Puzzle, sets: &[Set]) -> Result<Vec<String>> {
    let refuse =
        |what: &str| Target::Tws.cannot_express(what, format!("`{} puz` can", option("target")));
    let other = || refuse("a `require` that does more than bar pieces from slots");
    let guards = puzzle.guards_of(&Condition::all(puzzle.requirements.clone()))?;
    let [guard] = &guards[..] else { return Err(other()) };
    let line = |(place, allowed): &(Point, Vec<Point>)| {
        let (set, slot) = puzzle.piece_at(usize::from(*place));
        let Set { orbit, name, solved, .. } = &sets[set];
        if solved.iter().any(|mark| mark.label >= ILLEGAL_LABELS) {
            return Err(refuse(&format!("a `require` on over {ILLEGAL_LABELS} kinds of `{name}`")));
        }
        let mut barred = Vec::new();
        for (piece, mark) in solved.iter().enumerate() {
            let mut verdicts =
                orbit.stickers_of(piece).map(|it| allowed.binary_search(&(it as Point)).is_ok());
            if !verdicts.all_equal_value().map_err(|_| other())? {
                barred.push(mark.label + 1);
            }
        }
        let barred = barred.iter().sorted().dedup().join(" ");
        Ok((!barred.is_empty()).then(|| format!("Illegal {name} {} {barred}", slot + 1)))
    };
    let lines = guard.demands().iter().map(line).flatten_ok();
    let lines = lines.process_results(|lines| lines.unique().collect_vec())?;
    Ok((!lines.is_empty()).then(String::new).into_iter().chain(lines).collect())
}
