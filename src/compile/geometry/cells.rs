//! Cutting the surface into polygons, and gathering those into pieces.
//!
//! A piece is all that lies in the same layer of every axis. The exception is the core, which holds
//! the solid's centre: where it shows on several faces, each of those is a piece, as on a real
//! puzzle.

use std::f64::consts::TAU;

use glam::DVec3;
use indexmap::IndexMap;
use itertools::Itertools;
use puzzlec_base::Diagnostic;
use rustc_hash::FxBuildHasher;

use super::axes::Axis;
use super::body::{Body, Isometry};
use super::{NEAR, SNAP};
use crate::puzzle::{Face, Shape, limits, mean};

/// A polygon that is thinner than this comes from a depth that was rounded.
const SLIVER: f64 = 1e-6;

/// Where a piece is.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Address {
    /// The piece's layer on each axis.
    pub layers: Vec<u8>,
    /// For a part of the core, its face.
    core: Option<Face>,
}

/// A piece, as a part of the surface.
pub(super) struct Cell {
    /// The piece's polygons, at most one on a face.
    pub shapes: Vec<Shape>,
    pub centre: DVec3,
}

/// One of a piece's stickers.
#[derive(Clone, Copy)]
pub(super) struct Side {
    pub face: Face,
    /// A direction that tells it from the piece's other stickers, and turns with the piece.
    pub pointer: DVec3,
}

pub(super) type Cells = IndexMap<Address, Cell, FxBuildHasher>;

pub(super) fn dissect(body: &Body, axes: &[Axis]) -> Result<Cells, Diagnostic> {
    let whole = body.polygons.iter().enumerate();
    let whole =
        whole.map(|(face, corners)| Shape { face, corners: corners.clone(), facelet: None });
    let mut shapes = whole.map(|shape| (Vec::new(), shape)).collect_vec();
    for axis in axes {
        for (layers, shape) in std::mem::take(&mut shapes) {
            for (layer, corners) in slices(shape.corners, axis) {
                let part = Shape { corners, ..shape };
                if is_sliver(&part) {
                    return Err(sliver(axis, body.solid.faces[shape.face]));
                }
                shapes.push(([&layers[..], &[layer as u8]].concat(), part));
            }
            if shapes.len() > limits::STICKERS {
                return Err(too_many_stickers(axis));
            }
        }
    }

    let middle = |axis: &Axis| {
        let is_halved = axis.planes.iter().any(|height| height.abs() < SNAP);
        (!is_halved).then(|| axis.planes.partition_point(|&height| height > 0.0) as u8)
    };
    let core: Option<Vec<u8>> = axes.iter().map(middle).collect();
    let mut cells = Cells::default();
    for (layers, shape) in shapes {
        let address =
            Address { core: (core.as_ref() == Some(&layers)).then_some(shape.face), layers };
        let cell = cells.entry(address).or_insert(Cell { shapes: Vec::new(), centre: DVec3::ZERO });
        cell.shapes.push(shape);
    }
    for cell in cells.values_mut() {
        cell.centre = mean(cell.shapes.iter().map(|shape| mean(shape.corners.iter().copied())));
    }
    Ok(cells)
}

/// The parts of a convex polygon, each with its layer.
fn slices(mut rest: Vec<DVec3>, axis: &Axis) -> Vec<(usize, Vec<DVec3>)> {
    let height = |corner: DVec3| corner.dot(axis.top.direction);
    let heights = rest.iter().map(|&corner| height(corner)).minmax().into_option();
    let (lowest, highest) = heights.expect("a polygon has corners");
    let first = axis.planes.partition_point(|&plane| plane > highest - SNAP);
    let crossing = axis.planes[first..].iter().take_while(|&&plane| plane > lowest + SNAP);
    let mut parts = Vec::new();
    for &plane in crossing {
        let (mut above, mut below) = (Vec::new(), Vec::new());
        for (&a, &b) in rest.iter().circular_tuple_windows() {
            let (from, to) = (height(a) - plane, height(b) - plane);
            above.extend((from > -SNAP).then_some(a));
            below.extend((from < SNAP).then_some(a));
            if from.min(to) <= -SNAP && from.max(to) >= SNAP {
                let crossed = a + (b - a) * (from / (from - to));
                above.push(crossed);
                below.push(crossed);
            }
        }
        parts.push(above);
        rest = below;
    }
    (first..).zip(parts.into_iter().chain([rest])).collect()
}

fn is_sliver(shape: &Shape) -> bool {
    let sides = shape.corners.iter().circular_tuple_windows();
    let perimeter: f64 = sides.map(|(&a, &b)| a.distance(b)).sum();
    2.0 * shape.area() <= SLIVER * perimeter
}

fn sliver(axis: &Axis, face: &str) -> Diagnostic {
    Diagnostic::new("these cuts leave a sliver")
        .label(&axis.span, format!("a sticker on {face} would be less than a millionth wide"))
        .hint("if the cuts should meet, write the depth as a fraction, like `1/3` or `1/sqrt(3)`, or to 12 digits")
}

pub(super) fn too_many_stickers(axis: &Axis) -> Diagnostic {
    Diagnostic::new("the cuts make too many pieces")
        .label(&axis.span, "this goes past the limit")
        .hint(format!("the limit is {} stickers", limits::STICKERS))
}

/// The cell that `motion` takes each cell to. `None` unless it keeps the solid and its cuts.
pub(super) fn images(
    cells: &Cells,
    motion: &Isometry,
    body: &Body,
    axes: &[Axis],
) -> Option<Vec<usize>> {
    let faces = body.face_images(motion)?;
    let arrivals: Vec<_> =
        axes.iter().map(|axis| axis.arrival(motion, axes)).collect::<Option<_>>()?;
    let mut image = Address { layers: vec![0; axes.len()], core: None };
    let find = |address: &Address| {
        for (&layer, &(axis, is_flipped)) in address.layers.iter().zip(&arrivals) {
            image.layers[axis] = axes[axis].flip(layer.into(), is_flipped) as u8;
        }
        image.core = address.core.map(|face| faces[face]);
        cells.get_index_of(&image)
    };
    cells.keys().map(find).collect()
}

impl Cell {
    pub fn faces(&self, body: &Body) -> Vec<Face> {
        body.by_precedence(self.shapes.iter().map(|shape| shape.face))
    }

    /// The cell's stickers, clockwise from the reference sticker.
    ///
    /// A turn must only shift them round. So a face that the others surround, like the U of a
    /// floppy cube's edge `UFB`, has a sticker between each two of those: U F U B.
    pub fn sides(&self, body: &Body) -> Vec<Side> {
        let side = |face: Face| Side { face, pointer: body.solid.normal(face) };
        let (faces, axis) = (self.faces(body), self.centre.normalize());
        if faces.len() < 3 {
            return faces.into_iter().map(side).collect();
        }
        let (caps, round): (Vec<_>, Vec<_>) = (faces.iter().map(|&face| side(face)))
            .partition(|side| side.pointer.reject_from_normalized(axis).length() < NEAR);
        let start = round[0].pointer.reject_from_normalized(axis);
        let hour = |side: &Side| {
            let angle = side.pointer.dot(start.cross(axis)).atan2(side.pointer.dot(start));
            (angle + NEAR).rem_euclid(TAU)
        };
        // Of faces in one direction, the outermost comes first.
        let place = |side: &Side| [hour(side), -side.pointer.dot(axis)].map(super::rounded);
        let round = round.iter().sorted_by_key(|side| place(side)).collect_vec();
        let mut sides = Vec::new();
        for (&&side, &next) in round.iter().circular_tuple_windows() {
            let half_way = (hour(next) - hour(&side)).rem_euclid(TAU) / 2.0;
            let pointer =
                side.pointer.rotate_axis(axis, -half_way).reject_from_normalized(axis).normalize();
            sides.push(side);
            sides.extend(caps.first().map(|cap| Side { pointer: pointer + axis, ..*cap }));
        }
        let reference = sides.iter().position(|side| side.face == faces[0]);
        sides.rotate_left(reference.expect("every face has a sticker"));
        sides
    }
}
