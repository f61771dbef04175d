//! What `check` adds for a puzzle that is made by cuts: where its pieces can go, and its shapes.

use glam::DVec3;
use itertools::Itertools;
use puzzlec_group::piece_orbits;
use serde::Serialize;

use super::document::Fact;
use crate::puzzle::{Facelet, Puzzle, Spin};

#[derive(Serialize)]
pub(super) struct Record<'a> {
    solid: &'a str,
    pieces: usize,
    tracks: Vec<Tracks<'a>>,
    shapes: Vec<Polygon<'a>>,
    turns: Vec<Turn<'a>>,
}

#[derive(Serialize)]
struct Polygon<'a> {
    face: &'a str,
    orbit: Option<&'a String>,
    sticker: Option<String>,
    corners: Vec<DVec3>,
}

#[derive(Serialize)]
struct Turn<'a> {
    name: &'a str,
    axis: DVec3,
    degrees: f64,
    heights: [f64; 2],
}

/// `count` piece orbits of one size within a declared orbit.
#[derive(Serialize)]
struct Tracks<'a> {
    orbit: &'a str,
    count: usize,
    pieces: usize,
    /// The stickers on each piece.
    stickers: usize,
}

/// The piece orbits under the default metric's moves. Pieces that those never change are in none.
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

/// The puzzle's geometry, or `None` unless cuts made it.
pub(super) fn record(puzzle: &Puzzle) -> Option<Record<'_>> {
    let solid = puzzle.solid.as_ref().filter(|_| !puzzle.shapes.is_empty())?;
    let sticker = |Facelet { orbit, slot, side }| {
        let orbit = &puzzle.orbits[orbit];
        (&orbit.name, puzzle.sticker_name(orbit, orbit.sticker(slot, side)))
    };
    let shapes = puzzle.shapes.iter().map(|shape| {
        let (orbit, sticker) = shape.facelet.map(sticker).unzip();
        let corners = shape.corners.iter().map(|corner| corner.map(rounded)).collect();
        Polygon { face: solid.faces[shape.face], orbit, sticker, corners }
    });
    let turns = puzzle.moves.iter().filter_map(|declared| {
        let Spin { axis, degrees, heights } = declared.spin.as_ref()?;
        let (degrees, heights) = (rounded(*degrees), [heights.start, heights.end].map(rounded));
        Some(Turn { name: &declared.name, axis: axis.map(rounded), degrees, heights })
    });
    Some(Record {
        solid: solid.name,
        pieces: piece_count(puzzle),
        tracks: all_tracks(puzzle),
        shapes: shapes.collect(),
        turns: turns.collect(),
    })
}
