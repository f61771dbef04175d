//! The KPuzzle definitions of cubing.js and twips, and the patterns in them.
//!
//! Nothing in one marks a generator or a rotation. Rotations are known by twsearch's names for them,
//! and every other move, derived or not, is a generator.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;
use puzzlec_base::{Diagnostic, Mistakes, Source, Span, mistake, option};

use super::AMOUNT;
use super::definition::{Action, Declared, Definition, Role, Shuffle, check_name};
use super::json::{self, Json, Object};
use super::names_rotation;
use super::rows::{self, Shape, Shapes};
use crate::puzzle::Mark;
use crate::syntax::parse_sequence;
use crate::syntax::tree::Term;

pub(super) fn read(source: &Arc<Source>, mistakes: &mut Mistakes) -> Option<Definition> {
    let json = mistakes.keep(json::value(source))?;
    let top = mistakes.keep(json.object())?;
    let mut definition = mistakes.keep(pieces(&top, source))?;
    let written = mistakes.keep(top.required("moves").and_then(Json::object))?;
    let derived = top.optional("derivedMoves").and_then(|it| it.map(Json::object).transpose());
    let derived = mistakes.keep(derived)?;

    let shuffles = written.members.values().map(|(name, body)| {
        (name, each_orbit(body, &definition.shapes, shuffle).map(Action::Shuffles))
    });
    // Where both have a name, `moves` wins.
    let derived = derived.iter().flat_map(|derived| derived.members.values());
    let sequences = derived
        .filter(|(name, _)| !written.members.contains_key(name.text()))
        .map(|(name, body)| (name, sequence(body)));
    let declare = |(name, action): (&Span, Result<Action, Diagnostic>)| {
        let role = if names_rotation(name.text()) { Role::Rotation } else { Role::Generator };
        let action = mistakes.keep(check_name(name).and(action))?;
        Some(Declared { name: name.clone(), role, action })
    };
    let moves = shuffles.chain(sequences).map(declare).collect_vec();
    definition.moves = moves.into_iter().collect::<Option<_>>()?;
    demote_stand_ins(&mut definition.moves);
    if definition.moves.iter().all(|declared| declared.role != Role::Generator) {
        definition.moves.iter_mut().for_each(|declared| declared.role = Role::Generator);
    }
    Some(definition)
}

fn sequence(json: &Json) -> Result<Action, Diagnostic> {
    let text = json.text()?;
    let hint = || "a derived move looks like `R U2 R'` or `[x: U]`".to_owned();
    parse_sequence(&text, text.text().to_owned(), hint).map(Action::Sequence)
}

/// The title, the orbits and the solved position.
fn pieces(top: &Object, source: &Source) -> Result<Definition, Diagnostic> {
    let is_rows =
        |(_, value): &&(Span, Json)| value.object().is_ok_and(|it| it.get("pieces").is_some());
    if top.get("orbits").is_none() && top.members.values().any(is_rows) {
        let [input, goal] = ["input", "goal"].map(option);
        return Err(mistake!("`{}` is a KPattern, and defines no puzzle", source.name)
            .hint(format!("name its KPuzzle first, and give this to `{input}` or `{goal}`")));
    }
    let orbits = top.required("orbits")?;
    if orbits.object().is_ok() {
        return Err(Diagnostic::new("this is the layout of an older cubing.js")
            .label(&orbits.start(), "`orbits` is now an array")
            .hint(
                "it needs `orbitName`, `numOrientations`, `defaultPattern` and `orientationDelta`",
            ));
    }
    let mut definition = Definition::new(0);
    definition.title = top.get("name").map(Json::text).transpose()?;
    definition.title.take_if(|title| title.text().is_empty());
    for orbit in orbits.array()? {
        let orbit = orbit.object()?;
        let name = orbit.required("orbitName")?.text()?;
        let (slots, twist) = (orbit.required("numPieces")?, orbit.required("numOrientations")?);
        definition.add_set(&name, &slots.number(), &twist.number())?;
    }
    let solved = pattern(top.required("defaultPattern")?, &definition.shapes)?;
    definition.sets.iter_mut().zip(solved).for_each(|(set, marks)| set.solved = marks);
    Ok(definition)
}

/// What a KPattern shows in each orbit.
pub(super) fn pattern(json: &Json, shapes: &Shapes) -> Result<Vec<Vec<Mark>>, Diagnostic> {
    each_orbit(json, shapes, |_, _, shape, rows| {
        let pieces = rows.required("pieces")?.row(shape.slots)?;
        let twists = rows.required("orientation")?.row(shape.slots)?;
        let periods = rows.optional("orientationMod")?.map(|it| it.row(shape.slots)).transpose()?;
        let mark = |slot: usize| {
            let period = periods.as_ref().map_or(Ok(shape.twist), |it| period(&it[slot], shape))?;
            let twist = rows::modulo(&twists[slot], period)?;
            Ok(Mark { label: rows::integer(&pieces[slot])?, twist, period })
        };
        (0..shape.slots).map(mark).collect()
    })
}

fn period(word: &Span, shape: Shape) -> Result<usize, Diagnostic> {
    match rows::bounded(word, 0, shape.twist, || "an `orientationMod`".into())? {
        0 => Ok(shape.twist),
        period if shape.twist.is_multiple_of(period) => Ok(period),
        period => Err(mistake!("an `orientationMod` cannot be {period}")
            .label(word, format!("this does not divide the {} orientations", shape.twist))),
    }
}

fn shuffle(set: usize, name: &Span, shape: Shape, rows: &Object) -> Result<Shuffle, Diagnostic> {
    let sources = rows::permutation(&rows.required("permutation")?.row(shape.slots)?, 0, name)?;
    let twists = rows.required("orientationDelta")?.row(shape.slots)?;
    let twists = twists.iter().map(|word| rows::modulo(word, shape.twist)).try_collect()?;
    Ok(Shuffle { set, sources, twists })
}

/// Reads an object that has rows for every orbit, in the order of `shapes`. Like the tools, it passes
/// over others: a file that was cut down from a larger puzzle may still have them.
fn each_orbit<T>(
    json: &Json,
    shapes: &Shapes,
    read: impl Fn(usize, &Span, Shape, &Object) -> Result<T, Diagnostic>,
) -> Result<Vec<T>, Diagnostic> {
    let object = json.object()?;
    let orbit = |(set, (name, &shape)): (usize, (&String, &Shape))| {
        let rows = object.required(name)?.object()?;
        read(set, &object.members[name.as_str()].0, shape, &rows)
    };
    shapes.iter().enumerate().map(orbit).collect()
}

/// twips finds a key such as `y2` only among the derived moves, so a file points it at a plain name
/// that stands in for it. A stand-in is no second generator, and is a rotation if the key is one.
fn demote_stand_ins(moves: &mut [Declared]) {
    let stand_in = |declared: &Declared| match &declared.action {
        Action::Sequence(terms) if declared.name.text().ends_with(AMOUNT) => match &terms.value[..]
        {
            [Term::Word(word)] => Some((word.text().to_owned(), declared.role)),
            _ => None,
        },
        _ => None,
    };
    let stand_ins: HashMap<String, Role> = moves.iter().filter_map(stand_in).collect();
    for declared in moves.iter_mut().filter(|declared| declared.role == Role::Generator) {
        match stand_ins.get(declared.name.text()) {
            Some(Role::Rotation) => declared.role = Role::Rotation,
            Some(_) if !declared.name.text().ends_with(AMOUNT) => declared.role = Role::Alias,
            _ => {}
        }
    }
}
