//! Names for pieces: `let blank = t[2, 2]`.

use itertools::Itertools;
use puzzlec_base::{Mistakes, Span, all, mistake};
use puzzlec_group::Point;

use super::{Pieces, Place};
use crate::compile::scope::Scope;
use crate::expr::tree::{Definition, Form};
use crate::syntax::tree::{Declaration, Sticker};

/// Teaches `pieces` each name, and returns them with their stickers.
pub(in crate::compile) fn declare(
    scope: &Scope,
    pieces: &mut Pieces,
    mistakes: &mut Mistakes,
) -> Vec<(String, Vec<Point>)> {
    let plain = scope.definitions.values().filter_map(|it| plain_name(it, scope, pieces));
    let plain = plain.collect_vec();
    let mut sound = Vec::new();
    for Declaration { name, body } in plain.iter().chain(scope.aliases.values()) {
        let places = body.as_ref().and_then(|written| places(name, written, pieces, mistakes));
        if let Some(places) = &places {
            let stickers = places.iter().map(|&place| pieces.sticker(place) as Point);
            sound.push((name.text().to_owned(), stickers.collect()));
        }
        pieces.aliases.insert(name.text().to_owned(), places);
    }
    sound
}

/// `let blank = gap` reads as an expression, and only the pieces can tell that it is none.
fn plain_name(
    declared: &Declaration<Definition>,
    scope: &Scope,
    pieces: &Pieces,
) -> Option<Declaration<Vec<Sticker>>> {
    let definition = declared.body.as_ref().filter(|it| it.parameters.is_empty())?;
    let Form::Name(span) = &definition.body.form else { return None };
    let text = span.text();
    let is_value =
        scope.definitions.contains_key(text) || matches!(text, "true" | "false" | "order");
    (pieces.has(text) && !pieces.is_orbit(text) && !is_value)
        .then(|| Declaration::new(declared.name.clone(), vec![Sticker::named(span)]))
}

fn places(
    name: &Span,
    written: &[Sticker],
    pieces: &Pieces,
    mistakes: &mut Mistakes,
) -> Option<Vec<Place>> {
    let places = all(written.iter().map(|entry| pieces.find(entry, None, mistakes)))?.concat();
    let (problem, hint) = if pieces.has(name.text()) {
        ("is already the name of a piece or an orbit", "give this another name")
    } else if !places.iter().map(|place| place.orbit).all_equal() {
        ("names pieces of different orbits", "write a `let` for each orbit")
    } else {
        return Some(places);
    };
    let mistake = mistake!("`{}` {problem}", name.text());
    mistakes.add(mistake.label(name, "declared here").hint(hint));
    None
}
