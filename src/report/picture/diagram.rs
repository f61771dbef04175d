//! Pieces that lie on no solid, as rows of tiles: a tile for each slot, named by the piece in it.
//!
//! Pieces such as `t[x, y]` make a grid. Colours run through the rainbow in the order that the pieces
//! are declared, so that disorder shows at a glance, and pieces that are fused or alike share one.

use std::collections::HashSet;

use itertools::Itertools;
use puzzlec_group::Point;

use super::{Caption, Flat, Look, Patch, Picture, bounds, palette, shows_twist};
use crate::puzzle::{Facelet, Orbit, Puzzle};

const TILE: f64 = 0.8;
const PITCH: f64 = 0.86;
/// The room under a tile for its slot's name.
const UNDER: f64 = 0.26;
const HEADING: f64 = 0.24;
/// The fewest tiles that a row has room for.
const COLUMNS: usize = 12;

/// Adds the orbits that have no patches yet, under all that is there.
pub(super) fn add_other_orbits(picture: &mut Picture, puzzle: &Puzzle) {
    let drawn: HashSet<_> =
        picture.patches.iter().filter_map(|it| Some(it.facelet?.orbit)).collect();
    let others = puzzle.orbits.iter().enumerate().filter(|(index, _)| !drawn.contains(index));
    let tiles: usize = others.clone().map(|(_, orbit)| orbit.pieces.len()).sum();
    let columns = COLUMNS.max((2 * tiles).isqrt());
    let corners = picture.patches.iter().flat_map(|patch| patch.outline.iter().copied());
    let [[left, _], [_, mut top]] = if drawn.is_empty() { [[0.0; 2]; 2] } else { bounds(corners) };

    for (index, orbit) in others {
        top += 2.0 * HEADING;
        let text = orbit.name.clone();
        picture.captions.push(Caption { text, at: [left, top], size: HEADING, centred: false });
        top += HEADING / 2.0;
        let grid = grid(orbit);
        let pitch = if grid.is_some() { PITCH } else { PITCH + UNDER };
        let cells = grid.clone().unwrap_or_else(|| rows(orbit, columns));
        for (slot, &(column, row)) in cells.iter().enumerate() {
            let [x, y] = [left + PITCH * column as f64, top + pitch * row as f64];
            let outline: [Flat; 4] = [[x, y], [x + TILE, y], [x + TILE, y + TILE], [x, y + TILE]];
            let facelet = Some(Facelet { orbit: index, slot, side: 0 });
            picture.patches.push(Patch { facelet, outline: outline.into(), degrees: 0.0 });
            let (text, at) = (orbit.pieces[slot].name.clone(), [x + TILE / 2.0, y + TILE + 0.18]);
            let size = fitted(&text, 0.15);
            picture.captions.extend(grid.is_none().then_some(Caption {
                text,
                at,
                size,
                centred: true,
            }));
        }
        top += pitch * cells.iter().map(|&(_, row)| row + 1).max().unwrap_or(0) as f64;
        picture.tile_looks[index] = Some(picture.looks.len());
        picture.looks.extend(looks(puzzle, orbit));
    }
}

/// The size of letters at which `text` fits a tile.
fn fitted(text: &str, largest: f64) -> f64 {
    largest.min(1.5 * TILE / text.chars().count().max(1) as f64)
}

/// Each slot's column and row, if the names' two indices fill most of a grid.
fn grid(orbit: &Orbit) -> Option<Vec<(usize, usize)>> {
    let indices = |name: &str| -> Option<(i64, i64)> {
        let (x, y) = name.strip_suffix(']')?.split_once('[')?.1.split_once(',')?;
        Some((x.trim().parse().ok()?, y.trim().parse().ok()?))
    };
    let cells: Vec<_> = orbit.pieces.iter().map(|it| indices(&it.name)).collect::<Option<_>>()?;
    let (left, top) = (cells.iter().map(|it| it.0).min()?, cells.iter().map(|it| it.1).min()?);
    let cells = cells.iter().map(|&(x, y)| (x.abs_diff(left) as usize, y.abs_diff(top) as usize));
    let area = |(x, y): (usize, usize)| (x + 1).saturating_mul(y + 1);
    let is_dense = cells.clone().all(|cell| area(cell) <= 4 * orbit.pieces.len());
    (is_dense && cells.clone().all_unique()).then(|| cells.collect())
}

/// Names with one stem, like `top[0]` and `top[1]`, stay in one row where they can.
fn rows(orbit: &Orbit, columns: usize) -> Vec<(usize, usize)> {
    let stems = orbit.pieces.iter().map(|piece| piece.name.split_once('[').map(|(stem, _)| stem));
    let (mut cells, mut column, mut row) = (Vec::new(), 0, 0);
    for (count, _) in stems.dedup_with_count() {
        let width = count.div_ceil(count.div_ceil(columns));
        for index in 0..count {
            if index % width == 0 && column > 0 && column + width > columns {
                (column, row) = (0, row + 1);
            }
            cells.push((column, row));
            column += 1;
        }
    }
    cells
}

/// The look of a tile whose reference place holds each sticker of the orbit.
fn looks(puzzle: &Puzzle, orbit: &Orbit) -> Vec<Look> {
    let reference = |piece| orbit.sticker(piece, 0) as Point;
    let kin = |piece| {
        let bandage = puzzle.bandages.iter().find(|it| it.contains(&reference(piece)));
        let first = bandage.and_then(|it| it.iter().min().copied()).unwrap_or(reference(piece));
        puzzle.colours[usize::from(first)]
    };
    let kin = (0..orbit.pieces.len()).map(kin).collect_vec();
    let kinds = kin.iter().sorted().dedup().collect_vec();
    let mut looks = Vec::new();
    for (piece, kin) in kin.iter().enumerate() {
        // A piece with a name of its own, such as a sliding puzzle's `blank`, stands out.
        let is_own = |stickers: &[Point]| {
            stickers
                .iter()
                .map(|&it| usize::from(it))
                .eq(orbit.stickers_of(piece).take(stickers.len()))
        };
        let alias =
            puzzle.aliases.iter().find(|(_, stickers)| !stickers.is_empty() && is_own(stickers));
        let share = kinds.partition_point(|&kind| kind < kin) as f64 / kinds.len() as f64;
        let (label, fill) = match alias {
            Some((name, _)) => (name, palette::PLAIN.to_owned()),
            None => (&orbit.pieces[piece].name, palette::rainbow(share)),
        };
        let has_hand = shows_twist(puzzle, orbit, piece);
        looks.extend((0..orbit.twist).map(|twist| Look {
            fill: fill.clone(),
            label: label.clone(),
            size: fitted(label, if has_hand { 0.17 } else { 0.24 }),
            hand: has_hand.then(|| -360.0 * twist as f64 / orbit.twist as f64),
        }));
    }
    looks
}
