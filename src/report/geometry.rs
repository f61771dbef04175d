//! What `check` adds for a puzzle that is made by cuts: where its pieces can go, and its shapes.

use itertools::Itertools;
use puzzlec_group::piece_orbits;
use serde_json::{Value, json};

use super::document::Fact;
use crate::puzzle::vector::Vector;
use crate::puzzle::{Facelet, Move, Puzzle, Shape};

/// Some sets of places, among each of which the pieces of an orbit travel.
struct Tracks<'a> {
    orbit: &'a str,
    count: usize,
    pieces: usize,
    /// On each piece.
    stickers: usize,
}

/// Under the moves of the default metric. Pieces that those never change are in none.
fn all_tracks(puzzle: &Puzzle) -> Vec<Tracks<'_>> {
    let listed = &puzzle.metrics[0].listed;
    let moves = listed.iter().map(|entry| puzzle.perm_of(entry.power)).collect_vec();
    let found = piece_orbits(&puzzle.pieces(), &moves).into_iter();
    let sizes = found.map(|track| (puzzle.orbit_of(track.points[0]), track.blocks()));
    let describe = |(count, (orbit, pieces)): (usize, (usize, usize))| {
        let orbit = &puzzle.orbits[orbit];
        Tracks { orbit: &orbit.name, count, pieces, stickers: orbit.twist }
    };
    sizes.sorted().dedup_with_count().map(describe).collect()
}

fn piece_count(puzzle: &Puzzle) -> usize {
    puzzle.orbits.iter().map(|orbit| orbit.pieces.len()).sum()
}

/// `Tracks  2 × 4 corners, 6 centers`.
pub(super) fn facts(puzzle: &Puzzle) -> Vec<Fact> {
    let Some(solid) = puzzle.solid.as_ref().filter(|_| !puzzle.shapes.is_empty()) else {
        return Vec::new();
    };
    let tracks = all_tracks(puzzle).into_iter();
    let mut tracks = tracks.map(|t| match t.count {
        1 => format!("{} {}", t.pieces, t.orbit),
        count => format!("{count} × {} {}", t.pieces, t.orbit),
    });
    vec![
        Fact::new("Solid", format!("{}, in {} pieces", solid.name, piece_count(puzzle))),
        Fact::new("Tracks", tracks.join(", ")),
    ]
}

/// Nine places are more than a picture needs, and hide how the arithmetic was rounded.
fn rounded(figure: f64) -> f64 {
    (figure * 1e9).round() / 1e9 + 0.0
}

fn point(point: &Vector) -> Vector {
    point.map(rounded)
}

pub(super) fn json(puzzle: &Puzzle) -> Value {
    let Some(solid) = &puzzle.solid else { return Value::Null };
    let track = |t: Tracks| json!({ "orbit": t.orbit, "count": t.count, "pieces": t.pieces, "stickers": t.stickers });
    let shape = |shape: &Shape| {
        let orbit = shape.facelet.map(|facelet| &puzzle.orbits[facelet.orbit]);
        let sticker = orbit.zip(shape.facelet).map(|(orbit, Facelet { slot, side, .. })| {
            puzzle.sticker_name(orbit, orbit.sticker(slot, side))
        });
        json!({
            "face": solid.faces[shape.face],
            "orbit": orbit.map(|orbit| &orbit.name),
            "sticker": sticker,
            "corners": shape.corners.iter().map(point).collect_vec(),
        })
    };
    let turn = |declared: &Move| {
        let spin = declared.spin.as_ref()?;
        Some(json!({
            "name": declared.name,
            "axis": point(&spin.axis),
            "degrees": rounded(spin.degrees),
            "heights": ([spin.heights.start, spin.heights.end].map(rounded)),
        }))
    };
    json!({
        "solid": solid.name,
        "pieces": piece_count(puzzle),
        "tracks": all_tracks(puzzle).into_iter().map(track).collect_vec(),
        "shapes": puzzle.shapes.iter().map(shape).collect_vec(),
        "turns": puzzle.moves.iter().filter_map(turn).collect_vec(),
    })
}
