//! The solid before it is cut: its faces as polygons, its named directions and its rigid motions.

use std::f64::consts::TAU;

use glam::{DMat3, DVec3};
use itertools::Itertools;

use super::{NEAR, is_near};
use crate::puzzle::{Face, FaceNames, Solid, mean};

/// Names and reference stickers prefer these faces, and then the others in the solid's order.
const PRECEDENCE: [&str; 6] = ["U", "D", "F", "B", "R", "L"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Feature {
    Face,
    Vertex,
    Edge,
}

/// A face, an edge or a vertex, as one end of an axis.
#[derive(Clone, Debug)]
pub(super) struct End {
    pub feature: Feature,
    /// The faces that meet there, by precedence.
    pub faces: Vec<Face>,
    pub direction: DVec3,
}

pub(super) struct Body {
    pub solid: Solid,
    /// How far each face is from the centre. Only a cuboid's differ.
    pub distances: Vec<f64>,
    /// Each face's corners, clockwise.
    pub polygons: Vec<Vec<DVec3>>,
    /// Faces, vertices and edges, each by precedence.
    pub ends: Vec<End>,
    ranks: Vec<usize>,
}

/// A rotation or a reflection about the centre.
#[derive(Clone, Copy, Debug)]
pub(super) struct Isometry(DMat3);

impl Isometry {
    /// The clockwise turn about `axis` by one `order`th of a circle.
    pub fn turn(axis: DVec3, order: usize) -> Self {
        Self::turn_by(axis, TAU / order as f64)
    }

    /// The clockwise turn, as seen from the tip of the unit vector `axis`.
    pub fn turn_by(axis: DVec3, radians: f64) -> Self {
        Self(DMat3::from_axis_angle(axis, -radians))
    }

    pub fn reflection(normal: DVec3) -> Self {
        let [x, y, z] = DVec3::AXES.map(|axis| axis.reflect(normal));
        Self(DMat3::from_cols(x, y, z))
    }

    pub fn image(&self, point: DVec3) -> DVec3 {
        self.0 * point
    }

    pub fn reflects(&self) -> bool {
        self.0.determinant() < 0.0
    }
}

impl Body {
    /// `proportions` are a cuboid's width, height and depth.
    pub fn new(solid: Solid, proportions: Option<DVec3>) -> Self {
        let faces = 0..solid.faces.len();
        let distance = |face: Face| match proportions {
            Some(sides) => solid.normal(face).dot(sides).abs() / sides.max_element(),
            None => 1.0,
        };
        let distances = faces.clone().map(distance).collect_vec();
        let rank = |face: Face| {
            let preferred = PRECEDENCE.iter().position(|&name| name == solid.faces[face]);
            preferred.unwrap_or(PRECEDENCE.len() + face)
        };
        let ranks = faces.clone().map(rank).collect();
        let mut body = Self { solid, distances, polygons: Vec::new(), ends: Vec::new(), ranks };
        let polygon = |face: Face| {
            let sides = body.solid.ring(face).iter().circular_tuple_windows();
            sides.map(|(&a, &b)| body.meeting([face, a, b])).collect()
        };
        body.polygons = faces.map(polygon).collect();
        body.ends = body.find_ends();
        body
    }

    /// The point where the planes of three faces meet, by Cramer's rule.
    fn meeting(&self, faces: [Face; 3]) -> DVec3 {
        let [a, b, c] = faces.map(|face| self.solid.normal(face));
        let terms = [b.cross(c), c.cross(a), a.cross(b)].into_iter().zip(faces);
        let sum = terms.map(|(term, face)| term * self.distances[face]).sum::<DVec3>();
        sum * a.dot(b.cross(c)).recip()
    }

    fn find_ends(&self) -> Vec<End> {
        let mut points = Vec::new();
        for polygon in &self.polygons {
            points.push((Feature::Face, mean(polygon.iter().copied())));
            for (&a, &b) in polygon.iter().circular_tuple_windows() {
                points.extend([(Feature::Vertex, a), (Feature::Edge, a.midpoint(b))]);
            }
        }
        let end = |(feature, point): (Feature, DVec3)| {
            let faces = (0..self.distances.len())
                .filter(|&face| self.distances[face] - point.dot(self.solid.normal(face)) < NEAR);
            End { feature, faces: self.by_precedence(faces), direction: point.normalize() }
        };
        let ends = points.into_iter().map(end).unique_by(|end| end.faces.clone());
        ends.sorted_by_key(|end| (end.feature, self.ranks(&end.faces))).collect()
    }

    pub fn by_precedence(&self, faces: impl Iterator<Item = Face>) -> Vec<Face> {
        faces.sorted_by_key(|&face| self.ranks[face]).dedup().collect()
    }

    /// A key that puts lists of faces in order of precedence.
    pub fn ranks(&self, faces: &[Face]) -> Vec<usize> {
        faces.iter().map(|&face| self.ranks[face]).collect()
    }

    pub fn spell(&self, faces: &[Face]) -> String {
        FaceNames(&self.solid.faces).spell(faces, &[])
    }

    /// An end's name, and then its faces read round it from each of them, both ways.
    pub fn spellings(&self, end: &End) -> Vec<String> {
        let mut round = self.solid.clockwise(&end.faces).expect("the faces of an end meet");
        let mut spellings = vec![self.spell(&end.faces)];
        for _ in 0..2 {
            for _ in 0..round.len() {
                round.rotate_left(1);
                spellings.push(self.spell(&round));
            }
            round.reverse();
        }
        spellings.into_iter().unique().collect()
    }

    pub fn end_toward(&self, direction: DVec3) -> Option<&End> {
        self.ends.iter().find(|end| is_near(end.direction, direction))
    }

    /// How far the solid reaches from its centre along `direction`.
    pub fn reach(&self, direction: DVec3) -> f64 {
        self.polygons.iter().flatten().map(|&corner| corner.dot(direction)).fold(0.0, f64::max)
    }

    /// Where each face goes, or `None` if the motion changes the solid's shape.
    pub fn face_images(&self, motion: &Isometry) -> Option<Vec<Face>> {
        let centre = |face: Face| self.solid.normal(face) * self.distances[face];
        let faces = 0..self.distances.len();
        let image =
            |face| faces.clone().find(|&to| is_near(centre(to), motion.image(centre(face))));
        faces.clone().map(image).collect()
    }

    /// The motion that takes each face to its `image`, which must keep neighbours together.
    pub fn motion_of(&self, image: &[Face]) -> Isometry {
        let frame = |faces: [Face; 2]| {
            let [a, b] = faces.map(|face| self.solid.normal(face));
            let b = b.reject_from_normalized(a).normalize();
            DMat3::from_cols(a, b, a.cross(b))
        };
        let faces = [0, self.solid.ring(0)[0]];
        let (from, mut to) = (frame(faces), frame(faces.map(|face| image[face])));
        if self.solid.reverses(image) {
            to.z_axis = -to.z_axis;
        }
        Isometry(to * from.transpose())
    }

    /// The orders of the turns about `axis` that keep the solid's shape, the finest first.
    pub fn orders(&self, axis: DVec3) -> impl Iterator<Item = usize> {
        (2..=5).rev().filter(move |&order| self.face_images(&Isometry::turn(axis, order)).is_some())
    }

    /// Reflections that may keep the solid's shape. The first swaps left and right.
    pub fn reflections(&self) -> impl Iterator<Item = Isometry> {
        let normals = (0..self.distances.len()).map(|face| self.solid.normal(face));
        let between = normals.clone().cartesian_product(normals).map(|(a, b)| a - b);
        let between = between.filter(|&normal| normal.length() > NEAR).map(DVec3::normalize);
        [DVec3::X].into_iter().chain(between).map(Isometry::reflection)
    }
}
