//! What a cut puzzle looks like: a polygon for each sticker, and how each move turns in space.

use std::ops::Range;

use glam::DVec3;
use itertools::Itertools;

use super::Face;

/// One side of a slot.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Facelet {
    pub orbit: usize,
    pub slot: usize,
    /// An index into the slot's faces.
    pub side: usize,
}

/// A coloured patch of the surface. The centre of the solid is the origin, and its farthest face
/// is 1 away.
#[derive(Clone, Debug)]
pub(crate) struct Shape {
    pub face: Face,
    /// A convex polygon, clockwise as seen from outside.
    pub corners: Vec<DVec3>,
    /// What the patch shows. `None` on a hidden piece.
    pub facelet: Option<Facelet>,
}

impl Shape {
    pub fn area(&self) -> f64 {
        let spokes = self.corners[1..].iter().map(|&corner| corner - self.corners[0]);
        spokes.tuple_windows().map(|(a, b)| a.cross(b).length() / 2.0).sum()
    }
}

/// How a move or rotation turns in space.
#[derive(Clone, Debug)]
pub(crate) struct Spin {
    /// A unit vector.
    pub axis: DVec3,
    /// The angle, clockwise as seen from the tip of the axis.
    pub degrees: f64,
    /// What lies between these heights along the axis turns.
    pub heights: Range<f64>,
}

impl Spin {
    pub fn times(&self, amount: i64) -> Self {
        Self { degrees: self.degrees * amount as f64, ..self.clone() }
    }
}
