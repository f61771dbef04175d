//! Writing a KPuzzle, for cubing.js and twips.

use indexmap::IndexMap;
use itertools::Itertools;
use puzzlec_base::{Result, option};
use serde::Serialize;
use serde_json::Value;

use super::table::{self, Table};
use super::{ConvertOptions, Notes, Target, names};
use crate::puzzle::{Mark, Orbit, Puzzle};
use crate::report::{Object, json_line};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct KPuzzle<'a> {
    name: &'a str,
    orbits: Vec<KOrbit<'a>>,
    default_pattern: Object<KPattern>,
    moves: Object<Object<KTransformation>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    derived_moves: Option<Object<String>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct KOrbit<'a> {
    orbit_name: &'a str,
    num_pieces: usize,
    num_orientations: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct KPattern {
    pieces: Vec<i64>,
    orientation: Vec<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    orientation_mod: Option<Vec<usize>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct KTransformation {
    permutation: Vec<usize>,
    orientation_delta: Vec<usize>,
}

pub(super) fn write(
    puzzle: &Puzzle,
    options: &ConvertOptions,
    notes: &mut Notes,
) -> Result<String> {
    let table = Table::new(puzzle, options, key, notes)?;
    if !puzzle.requirements.is_empty() {
        let what = "positions that are ruled out (`require`, or `Illegal`)";
        return Err(Target::Kpuzzle.cannot_express(
            what,
            format!("`{} puz` can, and perhaps `{} tws`", option("target"), option("target")),
        ));
    }
    let orbits = puzzle.orbits.iter().map(|orbit| KOrbit {
        orbit_name: &orbit.name,
        num_pieces: orbit.pieces.len(),
        num_orientations: orbit.twist,
    });
    let solved = each_orbit(puzzle, |orbit| {
        let labels = 0..orbit.pieces.len().max(usize::from(u8::MAX)) as i64;
        pattern(orbit, &table::solved(puzzle, orbit, labels, notes))
    });

    let (mut moves, mut derived) = (IndexMap::new(), IndexMap::new());
    let all_names =
        || table.moves.iter().map(|it| &it.name).chain(table.aliases.iter().map(|it| &it.0));
    for generator in &table.moves {
        // twips finds a key that ends in an amount only among the derived moves.
        let mut name = plain(&generator.name);
        if name != generator.name {
            while all_names().contains(&name) || moves.contains_key(&name) {
                name.push('_');
            }
            derived.insert(generator.name.clone(), name.clone());
        }
        let rows = each_orbit(puzzle, |orbit| {
            let arrivals = table::arrivals(orbit, &generator.perm);
            let (permutation, orientation_delta) = arrivals.into_iter().unzip();
            KTransformation { permutation, orientation_delta }
        });
        moves.insert(name, rows);
    }
    // Neither tool can take a power of such a key, so an alias names what stands in for it.
    for (name, meant) in &table.aliases {
        let (base, sign) = meant.split_at(meant.trim_end_matches('\'').len());
        let base = derived.get(base).map_or(base, String::as_str);
        derived.insert(name.clone(), format!("{base}{sign}"));
    }
    let whole = KPuzzle {
        name: &puzzle.name,
        orbits: orbits.collect(),
        default_pattern: solved,
        moves: Object(moves),
        derived_moves: (!derived.is_empty()).then_some(Object(derived)),
    };
    Ok(indented(&serde_json::to_value(whole).expect("its keys are strings"), 0) + "\n")
}

fn each_orbit<T>(puzzle: &Puzzle, mut rows: impl FnMut(&Orbit) -> T) -> Object<T> {
    puzzle.orbits.iter().map(|orbit| (&orbit.name, rows(orbit))).collect()
}

fn pattern(orbit: &Orbit, marks: &[Mark]) -> KPattern {
    let periods = || marks.iter().map(|mark| mark.period % orbit.twist).collect();
    KPattern {
        pieces: marks.iter().map(|mark| mark.label).collect(),
        orientation: marks.iter().map(|mark| mark.twist).collect(),
        orientation_mod: marks.iter().any(|mark| mark.period < orbit.twist).then(periods),
    }
}

/// A move in the notation of cubing.js, with no amount.
fn plain(name: &str) -> String {
    let (layers, family) = names::split_layers(name);
    layers.to_owned() + &names::respelled(family, |c| c.is_ascii_alphabetic())
}

/// A key may end in an amount, unless it would then be read as a power of another move.
fn key(name: &str, all: &[&str]) -> String {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let amount = &name[stem.len()..];
    let is_amount =
        !amount.starts_with('0') && amount.parse::<u16>().is_ok_and(|amount| amount > 1);
    let is_whole = is_amount && !stem.is_empty() && plain(stem) == stem && !all.contains(&stem);
    if is_whole { name.to_owned() } else { plain(name) }
}

/// JSON with each row of numbers on one line.
fn indented(value: &Value, depth: usize) -> String {
    let lines = |open: char, items: Vec<String>, close: char| {
        let (outer, inner) = ("  ".repeat(depth), "  ".repeat(depth + 1));
        format!("{open}\n{inner}{}\n{outer}{close}", items.join(&format!(",\n{inner}")))
    };
    let one_line = |value: &Value| json_line(value).trim_end().to_owned();
    match value {
        Value::Object(members) => {
            let member = |(key, it): (&String, _)| {
                format!("{}: {}", json_line(key).trim_end(), indented(it, depth + 1))
            };
            lines('{', members.iter().map(member).collect(), '}')
        }
        Value::Array(items) if items.iter().any(Value::is_object) => {
            lines('[', items.iter().map(one_line).collect(), ']')
        }
        _ => one_line(value),
    }
}
