//! Positions that are written in rows: a `Scramble` block, a `CPOS` line or a KPattern.
//!
//! A row gives labels, which alike pieces share. Any way of dealing those pieces out will do.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;
use puzzlec_base::{Diagnostic, Source, Span, diagnostic::Result, mistake, option};
use puzzlec_group::{Perm, Point};

use super::commands::{Command, Commands, Keyword};
use super::json::{self, Json};
use super::kpuzzle;
use super::rows::{self, Rows, Shape, Shapes};
use crate::puzzle::{Condition, Mark, Orbit, Puzzle};

/// What is written of one slot.
#[derive(Clone, Copy)]
struct Slot {
    /// `None` for a bare `?`.
    label: Option<i64>,
    twist: usize,
    period: usize,
    /// Whether the slot must end with the right piece, and with the right twist.
    checks: (bool, bool),
}

impl From<Mark> for Slot {
    fn from(Mark { label, twist, period }: Mark) -> Self {
        Self { label: Some(label), twist, period, checks: (true, true) }
    }
}

/// The slots of each orbit, and the number of the first label.
type Written = (Vec<Vec<Slot>>, i64);

impl Puzzle {
    pub(super) fn shapes(&self) -> Shapes {
        let shape = |orbit: &Orbit| Shape { slots: orbit.pieces.len(), twist: orbit.twist };
        self.orbits.iter().map(|orbit| (orbit.name.clone(), shape(orbit))).collect()
    }

    /// What a KPattern shows in each orbit. cubing.js may wrap one, with its puzzle's name.
    pub(super) fn read_pattern(&self, json: &Json) -> Result<Vec<Vec<Mark>>> {
        let (object, shapes) = (json.object()?, self.shapes());
        let named = |key| object.get(key).filter(|_| !shapes.contains_key(key));
        if named("orbits").is_some() {
            return Err(Diagnostic::new("this is a KPuzzle, and not a KPattern")
                .label(&json.start(), "expected an object like its `defaultPattern`"));
        }
        let pattern = named("patternData").unwrap_or(json);
        for (name, _) in
            pattern.object()?.members.values().filter(|(_, rows)| rows.object().is_ok())
        {
            rows::find_set(name, &shapes, "orbit").map_err(|mistake| self.with_advice(mistake))?;
        }
        kpuzzle::pattern(pattern, &shapes)
    }

    /// Names that are nearly right would tempt one to mend them, and the numbers would still be wrong.
    fn with_advice(&self, mistake: Diagnostic) -> Diagnostic {
        if !self.numberings.is_empty() || !mistake.message.starts_with("there is no ") {
            return mistake;
        }
        mistake.hint(
            "rows fit only the definition that they were written for: name that as the puzzle",
        )
    }

    /// The position, and what it is to reach if a `?` leaves part of the puzzle out.
    pub(crate) fn read_rows(&self, text: &str) -> Result<(Perm, Option<Condition>)> {
        let source = Source::new("position", text);
        let (orbits, first) = self.written(&source).map_err(|mistake| self.with_advice(mistake))?;
        let (mut images, mut demands) = (vec![0; self.colours.len()], Vec::new());
        let mut is_partial = false;
        for (orbit, mut slots) in self.orbits.iter().zip(orbits) {
            let (mut marks, mask) = (self.marks(orbit), self.mask.get(&orbit.name));
            let mut homes = deal(orbit, &marks, &slots, first);
            if let (Err(_), Some(mask)) = (&homes, mask) {
                homes = deal(orbit, mask, &slots, first);
                marks = if homes.is_ok() { mask.clone() } else { marks };
            }
            let homes = homes.or_else(|mistake| {
                let numbered = told_apart(&marks, slots.iter().map(|slot| slot.label));
                deal(orbit, &numbered.ok_or(mistake)?, &slots, first)
            })?;
            for (place, (slot, &home)) in slots.iter_mut().zip(&homes).enumerate() {
                for step in 0..orbit.twist {
                    images[orbit.sticker(home, marks[home].twist + step)] =
                        orbit.sticker(place, slot.twist + step);
                }
                // As twsearch writes it, `?` only repeats that a piece's twist never matters.
                slot.checks.1 |= marks[home].period == 1;
                is_partial |= slot.checks != (true, true);
            }
            demands.push((orbit, marks, slots, homes));
        }
        if !self.bandages.is_empty()
            && demands.iter().flat_map(|it| &it.2).any(|it| it.label.is_none())
        {
            return Err(Diagnostic::new("with blocks, a `?` must say which piece is there")
                .hint("write its label after it, like `?2`"));
        }
        let demands =
            demands.iter().map(|(orbit, marks, slots, homes)| demand(orbit, marks, slots, homes));
        let goal = is_partial
            .then(|| demands.process_results(|parts| Condition::all(parts)))
            .transpose()?;
        Ok((Perm::from_images(&images), goal))
    }

    fn written(&self, source: &Arc<Source>) -> Result<Written> {
        let slots = |marks: Vec<Mark>| marks.into_iter().map(Slot::from).collect_vec();
        let Some(command) = Commands::of(source).next().filter(|_| !json::opens(&source.text))
        else {
            return Ok((
                self.read_pattern(&json::value(source)?)?.into_iter().map(slots).collect(),
                0,
            ));
        };
        if command.keyword == Some(Keyword::Cpos) {
            return Ok((self.compact(&command)?, 0));
        }
        let first = i64::from(command.keyword == Some(Keyword::Scramble));
        // twsearch gives a set that is left out its solved labels and no twist.
        let untwisted = |orbit| self.marks(orbit).into_iter().map(|mark| Mark { twist: 0, ..mark });
        let mut orbits = self.orbits.iter().map(|it| slots(untwisted(it).collect())).collect_vec();
        for rows in rows::body(&command, &self.shapes())? {
            orbits[rows.set] = row_slots(&rows, first, self.orbits[rows.set].twist)?;
        }
        Ok((orbits, first))
    }

    /// Each slot is a digit or two in base 62, and labels are counted without their gaps.
    fn compact(&self, command: &Command) -> Result<Vec<Vec<Slot>>> {
        const DIGITS: &str = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
        let [text] = command.exactly("CPOS 361")?;
        let width = |orbit: &Orbit| 1 + usize::from(orbit.stickers().len() > DIGITS.len());
        let length: usize = self.orbits.iter().map(|orbit| orbit.pieces.len() * width(orbit)).sum();
        let digits: Option<Vec<usize>> = text.text().chars().map(|c| DIGITS.find(c)).collect();
        let digits = digits.filter(|digits| digits.len() == length).ok_or_else(|| {
            mistake!("a `CPOS` of this puzzle is {length} letters and digits")
                .label(text, format!("this has {} characters", text.text().chars().count()))
        })?;
        let mut digits = digits.into_iter();
        let orbit = |orbit: &Orbit| {
            let marks = self.marks(orbit);
            let value = |_| digits.by_ref().take(width(orbit)).fold(0, |n, d| n * DIGITS.len() + d);
            let values = orbit.pieces.iter().map(value).collect_vec();
            let pieces = values.iter().map(|value| value / orbit.twist);
            let labels = match told_apart(&marks, pieces.map(|piece| Some(piece as i64))) {
                Some(numbered) if numbered[0].label == 0 => (0..marks.len() as i64).collect_vec(),
                _ => marks.iter().map(|mark| mark.label).sorted().dedup().collect_vec(),
            };
            let slot = |value: usize| {
                let label = *labels.get(value / orbit.twist).ok_or_else(|| {
                    mistake!("this `CPOS` has a piece that `{}` lacks", orbit.name)
                })?;
                Ok(Mark { label, twist: value % orbit.twist, period: orbit.twist }.into())
            };
            values.into_iter().map(slot).collect()
        };
        self.orbits.iter().map(orbit).collect()
    }
}

fn row_slots(rows: &Rows, first: i64, period: usize) -> Result<Vec<Slot>> {
    // The number, and whether it is checked.
    let entry = |word: &Span| match word.text().strip_prefix('?') {
        Some("") => Ok((None, false)),
        Some(_) => Ok((Some(rows::integer(&word.part(1..word.bytes.len()))?), false)),
        None => Ok((Some(rows::integer(word)?), true)),
    };
    let slot = |(index, piece): (usize, &Span)| {
        let (label, checks_piece) = entry(piece)?;
        let twist = rows.twists.as_ref().map_or(Ok((None, true)), |twists| entry(&twists[index]));
        let (twist, checks_twist) = twist?;
        let twist = twist.unwrap_or(0).rem_euclid(period as i64) as usize;
        let label = label.map(|label| label - first);
        Ok(Slot { label, twist, period, checks: (checks_piece, checks_twist) })
    };
    rows.pieces.iter().enumerate().map(slot).collect()
}

/// The pieces at home, each labelled by its slot, if some are alike and `labels` number them so.
/// The numbers start at 0, or at 1 if the last is there to show it.
pub(super) fn told_apart(
    marks: &[Mark],
    labels: impl Iterator<Item = Option<i64>>,
) -> Option<Vec<Mark>> {
    let (labels, count) = (labels.flatten().collect_vec(), marks.len() as i64);
    let first = i64::from(labels.len() == marks.len() && labels.contains(&count));
    let fits = labels.iter().all_unique()
        && labels.iter().all(|label| (first..first + count).contains(label))
        && !marks.iter().map(|mark| mark.label).all_unique();
    fits.then(|| (first..).zip(marks).map(|(label, &mark)| Mark { label, ..mark }).collect())
}

/// For each slot, the home of a piece that it may hold. `marks` are the pieces at home.
fn deal(orbit: &Orbit, marks: &[Mark], slots: &[Slot], first: i64) -> Result<Vec<usize>> {
    let kinds = marks.iter().map(|mark| (mark.label, mark.period));
    let mut stock = kinds.zip(0..marks.len()).rev().into_group_map();
    let mut take = |label, period| stock.get_mut(&(label, period))?.pop();
    let mut homes = slots.iter().map(|slot| take(slot.label?, slot.period)).collect_vec();
    // A slot may tell more of a piece's twist than can be seen.
    let periods = marks.iter().map(|mark| mark.period).unique().collect_vec();
    for (slot, home) in slots.iter().zip(&mut homes).filter(|(_, home)| home.is_none()) {
        let Some(label) = slot.label else { continue };
        let mut coarser = periods.iter().filter(|&&period| slot.period % period == 0);
        *home = coarser.find_map(|&period| take(label, period));
        if home.is_none() {
            return Err(no_such_piece(orbit, marks, slots, label, first));
        }
    }
    let mut rest = stock.into_values().flatten().sorted();
    Ok(homes.into_iter().filter_map(|home| home.or_else(|| rest.next())).collect())
}

fn no_such_piece(
    orbit: &Orbit,
    marks: &[Mark],
    slots: &[Slot],
    label: i64,
    first: i64,
) -> Diagnostic {
    let written = slots.iter().filter(|slot| slot.label == Some(label)).count();
    let exist = marks.iter().filter(|mark| mark.label == label).count();
    let (name, label) = (&orbit.name, label + first);
    let message = match exist {
        0 => format!("no piece of `{name}` has the label {label}"),
        _ if written <= exist => format!("this hides the twist of the piece {label} of `{name}`"),
        _ => {
            format!("the label {label} occurs {written} times in `{name}`, and {exist} when solved")
        }
    };
    Diagnostic::new(message).hint(format!(
        "use the labels of the solved puzzle or of a KPattern given to `{}`, or number every piece",
        option("goal")
    ))
}

/// That each slot ends as it is when solved, as far as it is checked. A piece that is written as a
/// bare `?` is right in no slot that checks its piece.
fn demand(orbit: &Orbit, marks: &[Mark], slots: &[Slot], homes: &[usize]) -> Result<Condition> {
    let unknown = homes.iter().zip(slots).filter(|(_, slot)| slot.label.is_none());
    let unknown: HashSet<usize> = unknown.map(|(&home, _)| home).collect();
    let labelled = marks.iter().map(|mark| mark.label).zip(0..marks.len());
    let known = labelled.filter(|(_, home)| !unknown.contains(home)).into_group_map();
    // By the label that is wanted, if any, and how far round the piece, if that is checked.
    let mut wants: HashMap<(Option<i64>, Option<usize>), Vec<Point>> = HashMap::new();
    for (place, (slot, mark)) in slots.iter().zip(marks).enumerate() {
        let (label, checks_twist) =
            (slot.checks.0.then_some(mark.label), slot.checks.1 && mark.period > 1);
        for step in (0..orbit.twist).filter(|_| label.is_some() || checks_twist) {
            let places = wants.entry((label, checks_twist.then_some(step))).or_default();
            places.push(orbit.sticker(place, mark.twist + step) as Point);
        }
    }
    let everything = (0..marks.len()).collect_vec();
    let count = |((label, step), mut places): ((Option<i64>, Option<usize>), Vec<Point>)| {
        let pieces = label.map_or(&everything[..], |it| known.get(&it).map_or(&[], |homes| homes));
        let fitting = |&home: &usize| {
            let Mark { twist, period, .. } = marks[home];
            let steps =
                (step.unwrap_or(0) % period..orbit.twist).step_by(step.map_or(1, |_| period));
            steps.map(move |step| orbit.sticker(home, twist + step) as Point)
        };
        let stickers = pieces.iter().flat_map(fitting).sorted().collect_vec();
        if stickers.len() < places.len() {
            let slot = &orbit.pieces[orbit.locate(places[0].into()).0].name;
            return Err(mistake!("the piece that belongs at {slot} is written as `?`")
                .hint("say where it is by writing its label after the `?`, like `?2`"));
        }
        places.sort_unstable();
        Ok(Condition::Count { least: places.len(), most: places.len(), places, stickers })
    };
    wants.into_iter().sorted().map(count).process_results(|counts| Condition::all(counts))
}
