//! Unfolding a solid onto the page.
//!
//! The faces on the front half open out round F, and the others round the face opposite. The two
//! halves are joined where that makes the lowest net: so a cube is the usual cross, and a
//! dodecahedron two flowers. No net of a Platonic solid overlaps itself.

use glam::DVec3;
use itertools::Itertools;

use super::{Flat, Patch, Picture, bounds};
use crate::puzzle::{Face, FaceNames, Shape, Solid};

/// The sides of a layer that is seen from above are drawn this much narrower.
const RIM: f64 = 0.4;

pub(super) struct Net<'a> {
    solid: &'a Solid,
    shapes: &'a [Shape],
    /// How far each face is from the centre.
    distances: Vec<f64>,
    /// Where each face lies on the page. `None` for a face that is left out.
    placings: Vec<Option<Placing>>,
}

/// Lays a face on the page.
#[derive(Clone, Copy)]
struct Placing {
    /// A point of the face, and where it goes.
    origin: (DVec3, Flat),
    /// Two perpendicular directions in the face, and where they go.
    axes: [(DVec3, Flat); 2],
}

impl Placing {
    fn direction(&self, vector: DVec3) -> Flat {
        [0, 1].map(|axis| self.axes.iter().map(|&(from, to)| vector.dot(from) * to[axis]).sum())
    }

    fn point(&self, point: DVec3) -> Flat {
        let offset = self.direction(point - self.origin.0);
        [0, 1].map(|axis| self.origin.1[axis] + offset[axis])
    }
}

impl<'a> Net<'a> {
    /// A net of only the face `root`, upright.
    fn of_face(solid: &'a Solid, shapes: &'a [Shape], root: Face) -> Self {
        let mut distances = vec![1.0; solid.faces.len()];
        for shape in shapes {
            distances[shape.face] = shape.corners[0].dot(solid.normal(shape.face));
        }
        let (right, up) = solid.page_axes(root);
        let mut placings = vec![None; solid.faces.len()];
        let axes = [(right, [1.0, 0.0]), (up, [0.0, -1.0])];
        placings[root] = Some(Placing { origin: Default::default(), axes });
        Self { solid, shapes, distances, placings }
    }

    /// A face and its neighbours, which are foreshortened.
    pub fn around(solid: &'a Solid, shapes: &'a [Shape], face: Face) -> Self {
        let mut net = Self::of_face(solid, shapes, face);
        solid.ring(face).iter().for_each(|&next| net.unfold(face, next, RIM));
        net
    }

    pub fn whole(solid: &'a Solid, shapes: &'a [Shape]) -> Self {
        let front = FaceNames(&solid.faces).find("F").expect("every solid has a face F");
        let faces = 0..solid.faces.len();
        let nearness = |face: Face| solid.normal(face).dot(solid.normal(front));
        let back = faces.clone().find(|&face| nearness(face) < -0.999);
        let is_far = |face: Face| back.is_some() && nearness(face) < -1e-6;
        // Each face hangs from its neighbour that is nearest to the middle of its half.
        let hinge = |face: Face| {
            let sign = if is_far(face) { -1.0 } else { 1.0 };
            let ring = solid.ring(face).iter().copied();
            let parent = ring.max_by_key(|&next| (sign * nearness(next) * 1e6).round() as i64)?;
            (face != front && Some(face) != back).then_some((parent, face))
        };
        let hinges = faces.clone().filter_map(hinge).collect_vec();
        let unfolded = |bridge: Option<(Face, Face)>| {
            let mut net = Self::of_face(solid, shapes, front);
            let both_ways = hinges.iter().chain(&bridge).flat_map(|&(a, b)| [(a, b), (b, a)]);
            for _ in faces.clone() {
                both_ways.clone().for_each(|(from, to)| net.unfold(from, to, 1.0));
            }
            net
        };
        let edges = faces.clone().flat_map(|a| solid.ring(a).iter().map(move |&b| (a, b)));
        let bridges = edges.filter(|&(a, b)| !is_far(a) && is_far(b));
        let lowest = bridges.map(|bridge| unfolded(Some(bridge))).min_by_key(|net| {
            let [low, high] = bounds(net.patches().into_iter().flat_map(|patch| patch.outline));
            [high[1] - low[1], -high[0]].map(|figure| (figure * 1e6).round() as i64)
        });
        lowest.unwrap_or_else(|| unfolded(None))
    }

    /// Lays `to` beside `from`, if only that is on the page so far.
    fn unfold(&mut self, from: Face, to: Face, depth: f64) {
        let (Some(placed), None) = (self.placings[from], self.placings[to]) else { return };
        let [a, b] = [from, to].map(|face| self.solid.normal(face));
        let (along, cosine) = (a.cross(b).normalize(), a.dot(b));
        let share = |own: Face, other: Face| {
            (self.distances[own] - cosine * self.distances[other]) / (1.0 - cosine * cosine)
        };
        let on_edge = a * share(from, to) + b * share(to, from);
        let onward = placed.direction(along.cross(a)).map(|figure| figure * depth);
        let axes = [(along, placed.direction(along)), (along.cross(b), onward)];
        self.placings[to] = Some(Placing { origin: (on_edge, placed.point(on_edge)), axes });
    }

    /// A patch for each shape. It has no outline if its face is left out.
    pub fn patches(&self) -> Vec<Patch> {
        let patch = |shape: &Shape| {
            let placing = self.placings[shape.face];
            let outline = shape.corners.iter().filter_map(|&corner| Some(placing?.point(corner)));
            let noon = placing.map(|it| it.direction(Picture::noon(self.solid, shape.face)));
            let degrees = noon.map_or(0.0, |[x, y]| x.atan2(-y).to_degrees());
            Patch { facelet: shape.facelet, outline: outline.collect(), degrees }
        };
        self.shapes.iter().map(patch).collect()
    }
}
