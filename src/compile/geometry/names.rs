//! Naming pieces and orbits.
//!
//! A piece is named by its faces, and then in lower case by the one or two faces that it lies
//! toward. Where that would give several pieces one name, each of those faces takes a number: the
//! piece's layer, counted from that face.

use glam::DVec3;
use itertools::Itertools;

use super::axes::Axis;
use super::body::Body;
use super::cells::{Cell, Cells};
use super::{NEAR, is_near, rounded};
use crate::puzzle::{Face, FaceNames, Piece};

/// The kinds of piece, in the order of their orbits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Kind {
    Corner,
    /// Beyond a corner with the same faces.
    Tip,
    Edge,
    /// On an edge, off its middle.
    Wing,
    Center,
    /// On one face, straight toward a vertex.
    XCenter,
    /// On one face, straight toward an edge.
    TCenter,
    Oblique,
}

/// Each cell as a piece, with its faces by precedence, and its kind.
pub(super) fn pieces(cells: &Cells, body: &Body, axes: &[Axis]) -> Vec<(Piece, Kind)> {
    let mut pieces = cells.values().map(|cell| locate(cell, body)).collect_vec();
    // Rings round an axis may have the same faces, and only the face beyond tells which is which.
    for group in namesakes(&pieces) {
        let direction = |cell: usize| cells[cell].centre.normalize();
        if group.iter().any(|&cell| !is_near(direction(cell), direction(group[0]))) {
            for cell in group {
                let (piece, _) = &mut pieces[cell];
                if piece.locators.is_empty() {
                    let others = (0..body.distances.len()).filter(|f| !piece.faces.contains(f));
                    let ties = nearest(others, |f| cells[cell].centre.dot(body.solid.normal(f)));
                    piece.locators = body.by_precedence(ties.into_iter().take(1).flatten());
                }
            }
        }
    }
    for group in namesakes(&pieces) {
        let locators = pieces[group[0]].0.locators.clone();
        let innermost = group.iter().min_by_key(|&&cell| rounded(cells[cell].centre.length()));
        let numbers = numbers(&group, &locators, cells, body, axes);
        for (cell, numbers) in group.iter().zip(numbers) {
            let (piece, kind) = &mut pieces[*cell];
            piece.layers = numbers;
            if *kind == Kind::Corner && Some(cell) != innermost {
                *kind = Kind::Tip;
            }
        }
    }
    for (piece, _) in &mut pieces {
        piece.name = FaceNames(&body.solid.faces).spell_piece(&piece.faces, piece);
    }
    pieces
}

/// The sets of cells that have the same faces and locators.
fn namesakes(pieces: &[(Piece, Kind)]) -> Vec<Vec<usize>> {
    let name = |&cell: &usize| (&pieces[cell].0.faces, &pieces[cell].0.locators);
    let groups = (0..pieces.len()).into_group_map_by(name).into_values();
    groups.filter(|group| group.len() > 1).collect()
}

fn locate(cell: &Cell, body: &Body) -> (Piece, Kind) {
    let faces = cell.faces(body);
    let normal = |face: Face| body.solid.normal(face);
    // What is left of its place, once its faces have said all they can.
    let (mut lean, mut spanned) = (cell.centre, Vec::<DVec3>::new());
    for &face in &faces {
        let new =
            spanned.iter().fold(normal(face), |rest, &known| rest.reject_from_normalized(known));
        if new.length() > NEAR {
            lean = lean.reject_from_normalized(new.normalize());
            spanned.push(new.normalize());
        }
    }
    let (locators, kind) = match spanned.len() {
        3 => (Vec::new(), Kind::Corner),
        2 if lean.length() < NEAR => (Vec::new(), Kind::Edge),
        2 => {
            let ahead = (0..body.distances.len()).filter(|&face| lean.dot(normal(face)) > NEAR);
            (nearest(ahead, |face| cell.centre.dot(normal(face))).remove(0), Kind::Wing)
        }
        _ if lean.length() < NEAR => (Vec::new(), Kind::Center),
        _ => {
            let ring = body.solid.ring(faces[0]).iter().copied();
            let ties = nearest(ring, |face| lean.dot(normal(face)));
            match (&ties[0][..], &ties[1][..]) {
                (&[first], &[second]) => (vec![first, second], Kind::Oblique),
                (&[first], _) => (vec![first], Kind::TCenter),
                (both, _) => (both.to_vec(), Kind::XCenter),
            }
        }
    };
    let locators = body.by_precedence(locators.into_iter());
    (Piece { faces, locators, ..Piece::default() }, kind)
}

/// Faces by falling nearness, with those that tie together.
fn nearest(faces: impl Iterator<Item = Face>, nearness: impl Fn(Face) -> f64) -> Vec<Vec<Face>> {
    let sorted = faces.sorted_by(|&a, &b| nearness(b).total_cmp(&nearness(a))).collect_vec();
    let ties = sorted.chunk_by(|&a, &b| nearness(a) - nearness(b) < NEAR / 10.0);
    ties.map(<[Face]>::to_vec).collect()
}

/// A number for each locator of each cell of `group`. It is the cell's layer from that face if
/// that tells them apart, and otherwise its rank among them by distance from the face.
fn numbers(
    group: &[usize],
    locators: &[Face],
    cells: &Cells,
    body: &Body,
    axes: &[Axis],
) -> Vec<Vec<usize>> {
    let layer = |cell: usize, face: Face| {
        let mut axes = axes.iter().zip(&cells.get_index(cell)?.0.layers);
        axes.find_map(|(axis, &layer)| {
            Some(1 + axis.flip(layer.into(), axis.is_against(body.solid.normal(face))?))
        })
    };
    let layers = group.iter().map(|&cell| locators.iter().map(|&f| layer(cell, f)).collect());
    let layers: Option<Vec<Vec<usize>>> = layers.collect();
    layers.filter(|layers| layers.iter().all_unique()).unwrap_or_else(|| {
        let far = |cell: usize, face| rounded(-cells[cell].centre.dot(body.solid.normal(face)));
        let steps = |&face: &Face| {
            (face, group.iter().map(|&cell| far(cell, face)).sorted().dedup().collect_vec())
        };
        let steps = locators.iter().map(steps).collect_vec();
        let rank = |cell: usize, (face, steps): &(Face, Vec<i64>)| {
            1 + steps.partition_point(|&step| step < far(cell, *face))
        };
        group.iter().map(|&cell| steps.iter().map(|steps| rank(cell, steps)).collect()).collect()
    })
}

/// The names of orbits of these kinds, which come in order: each without its number, and with it.
pub(super) fn orbits(kinds: &[Kind]) -> Vec<(&'static str, String)> {
    let on_one_face = kinds.iter().filter(|&&kind| kind >= Kind::Center).count();
    let mut names = Vec::new();
    for same in kinds.chunk_by(|a, b| a == b) {
        let stem = match same[0] {
            Kind::Corner => "corners",
            Kind::Tip => "tips",
            Kind::Edge => "edges",
            Kind::Wing => "wings",
            Kind::XCenter if on_one_face > 1 => "x_centers",
            Kind::TCenter if on_one_face > 1 => "t_centers",
            Kind::Oblique if on_one_face > 1 => "obliques",
            _ => "centers",
        };
        let number = |number| if same.len() > 1 { format!("{stem}{number}") } else { stem.into() };
        names.extend((1..=same.len()).map(|index| (stem, number(index))));
    }
    names
}
