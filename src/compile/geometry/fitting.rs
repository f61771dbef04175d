//! Shapes for pieces that a definition lists by their faces, and does not cut.
//!
//! The names say roughly where each piece is, which is enough to see about which axes the moves
//! turn, and in how many layers. That leaves the depths of the cuts. Some likely depths are tried,
//! and those are kept under which every piece has a part of the surface and the moves turn whole
//! layers, with the fewest parts left over and the most even stickers.

use std::cmp::Reverse;

use itertools::Itertools;
use puzzlec_base::Source;

use super::axes::Axis;
use super::body::{Body, End, Feature};
use super::cells::{Cell, dissect};
use super::surface::{Pose, Poses, Surface, turning_axes};
use super::{NEAR, is_near, rounded};
use crate::puzzle::{Facelet, MoveKind, Piece, Puzzle, Shape, limits, mean};

/// A layer's thickness is tried at each multiple of the solid's height over `PARTS`.
const PARTS: usize = 60;
/// The most sets of cuts that are tried, and the polygons that they may make in all.
const TRIALS: usize = 2000;
const POLYGONS: usize = 400_000;
/// On how many of the best sets of cuts the moves are tried.
const FINALISTS: usize = 12;

/// How the moves about one axis divide the slots.
struct Layering<'a> {
    top: &'a End,
    layers: usize,
    /// Each slot's layer, from the top. `None` where no turn would show.
    of_slot: Vec<Option<usize>>,
}

struct Fitter<'a> {
    puzzle: &'a Puzzle,
    body: &'a Body,
    /// The slots, as the pieces' names place them.
    poses: Poses,
    layerings: Vec<Layering<'a>>,
}

pub(super) fn fit(puzzle: &Puzzle, body: &Body) -> Option<Surface> {
    let centre = |orbit: usize, slot: usize| puzzle.orbits[orbit].pieces[slot].toward(&body.solid);
    let poses = Poses::new(puzzle, body, centre);
    if poses.0.is_empty() {
        return None;
    }
    let fitter = Fitter { puzzle, body, layerings: layerings(puzzle, body, &poses), poses };
    let finalists = fitter.trials().into_iter().take(FINALISTS);
    let finalists = finalists.map(|shapes| Surface::new(puzzle, body, shapes));
    let unexplained = |surface: &Surface| {
        let moves = puzzle.moves.iter().filter(|declared| declared.kind == MoveKind::Move);
        moves.filter(|declared| surface.spins(declared.perm()).is_none()).count()
    };
    let best = finalists.min_by_key(unexplained);
    Some(best.unwrap_or_else(|| Surface::new(puzzle, body, fitter.badges())))
}

/// The axes about which some move turns some of the pieces.
fn layerings<'a>(puzzle: &Puzzle, body: &'a Body, poses: &Poses) -> Vec<Layering<'a>> {
    let (axes, slots) = (turning_axes(body), 0..poses.0.len());
    // For each axis and each slot, the steps by which each move about that axis turns it.
    let mut histories = vec![vec![Vec::new(); slots.len()]; axes.len()];
    for declared in puzzle.moves.iter().filter(|declared| declared.kind == MoveKind::Move) {
        let found = axes.iter().enumerate().find_map(|(axis, (_, turns))| {
            let steps = |slot| {
                let fitting = turns.iter().positions(|it| poses.follows(slot, declared.perm(), it));
                fitting.at_most_one().map_or(Some(None), |only| only.map(Some))
            };
            Some((axis, slots.clone().map(steps).collect::<Option<Vec<_>>>()?))
        });
        if let Some((axis, steps)) = found {
            histories[axis].iter_mut().zip(steps).for_each(|(all, steps)| all.extend(steps));
        }
    }
    let layering = |((top, _), history): (&(&'a End, _), Vec<Vec<usize>>)| {
        let telling = slots.clone().filter(|&slot| !history[slot].is_empty());
        let layers = telling.into_group_map_by(|&slot| &history[slot]).into_values();
        let height = |layer: &Vec<usize>| {
            rounded(mean(layer.iter().map(|&slot| poses.0[slot].centre)).dot(top.direction))
        };
        let layers = layers.sorted_by_cached_key(|layer| (-height(layer), layer[0])).collect_vec();
        let mut of_slot = vec![None; slots.len()];
        for (number, layer) in layers.iter().enumerate() {
            layer.iter().for_each(|&slot| of_slot[slot] = Some(number));
        }
        (layers.len() > 1).then_some(Layering { top, layers: layers.len(), of_slot })
    };
    axes.iter().zip(histories).filter_map(layering).collect()
}

impl Fitter<'_> {
    fn piece(&self, pose: &Pose) -> &Piece {
        &self.puzzle.orbits[pose.orbit].pieces[pose.slot]
    }

    /// The shapes under each set of cuts that has room for every piece, the best first.
    fn trials(&self) -> Vec<Vec<Shape>> {
        let needs = self.layerings.iter().map(|it| (it.top.feature, it.layers));
        let mut needs = needs.sorted().rev().dedup_by(|a, b| a.0 == b.0).collect_vec();
        if needs.is_empty() {
            needs.push((turning_axes(self.body)[0].0.feature, 3));
        }
        let choices = needs.into_iter().map(|(feature, layers)| self.cuts(feature, layers));
        let (mut polygons, mut found) = (0, Vec::new());
        for axes in choices.multi_cartesian_product().take(TRIALS) {
            let span = Source::new("", "").whole();
            let axis = |(top, planes): (&End, Vec<f64>)| Axis {
                top: top.clone(),
                bottom: None,
                planes,
                order: 1,
                span: span.clone(),
            };
            let axes = axes.into_iter().flatten().map(axis).collect_vec();
            let Ok(cells) = dissect(self.body, &axes) else { continue };
            let cells = cells.iter().map(|(address, cell)| (&address.layers[..], cell));
            polygons += cells.clone().map(|(_, cell)| cell.shapes.len()).sum::<usize>();
            found.extend(self.assign(&axes, &cells.collect_vec()));
            if polygons > POLYGONS {
                break;
            }
        }
        found.sort_by_cached_key(|shapes: &Vec<Shape>| {
            let areas = shapes.iter().map(Shape::area).minmax().into_option();
            let evenness = areas.map_or(0.0, |(least, most)| least / most);
            (shapes.iter().filter(|it| it.facelet.is_none()).count(), Reverse(rounded(evenness)))
        });
        found
    }

    /// Ways to cut every axis of one kind alike, given the number of `layers` that the moves show.
    fn cuts(&self, feature: Feature, layers: usize) -> Vec<Vec<(&End, Vec<f64>)>> {
        let ends = turning_axes(self.body).into_iter().map(|(end, _)| end);
        let ends = ends.filter(|end| end.feature == feature).collect_vec();
        let up = ends[0].direction;
        let (top, bottom) = (self.body.reach(up), -self.body.reach(-up));
        let is_two_ended = top + bottom < NEAR;
        let layers = layers.min(limits::LAYERS / 2);

        // Each is the thickness of a layer, and how many of them are cut from an end.
        let even = (2..=2 * layers).map(|count| ((top - bottom) / count as f64, count - 1));
        let parts = (1..PARTS).map(|part| (top - bottom) * part as f64 / PARTS as f64);
        let corners = self.body.polygons.iter().flat_map(|it| it.iter().circular_tuple_windows());
        let landmarks = corners.flat_map(|(&a, &b)| [a, a.midpoint(b)]);
        let centres = (0..self.body.polygons.len()).map(|face| self.body.solid.normal(face));
        let landmarks = landmarks.chain(centres).map(|point| top - point.dot(up));
        let floor = if is_two_ended { -NEAR } else { bottom + NEAR };
        let uneven = landmarks.chain(parts).cartesian_product([layers / 2, layers - 1]);
        let uneven =
            uneven.filter(|&(thick, count)| thick > NEAR && top - thick * count as f64 > floor);

        let planes = |(thickness, count): (f64, usize)| {
            let near = (1..=count).map(|plane| top - thickness * plane as f64);
            let far = near.clone().filter(|_| is_two_ended).map(|height| -height);
            let all = near.chain(far).sorted_by(|a, b| b.total_cmp(a));
            all.dedup_by(|a, b| a - b < NEAR).collect_vec()
        };
        let distinct = even.chain(uneven).map(planes);
        let distinct = distinct.unique_by(|it| it.iter().copied().map(rounded).collect_vec());
        distinct.map(|planes| ends.iter().map(|&end| (end, planes.clone())).collect()).collect()
    }

    /// Gives each slot the cell that is most like it. `None` unless each gets one of its own.
    fn assign(&self, axes: &[Axis], cells: &[(&[u8], &Cell)]) -> Option<Vec<Shape>> {
        let faces = |cell: usize| cells[cell].1.faces(self.body);
        let by_faces = (0..cells.len()).into_group_map_by(|&cell| faces(cell));
        // Orbits may have the same names, as tips and corners do. Only their layers then differ.
        let comparable = self.layerings.iter().filter_map(|layering| {
            let axis = axes.iter().position(|axis| axis.top.faces == layering.top.faces)?;
            (axes[axis].layers() == layering.layers).then_some((axis, &layering.of_slot))
        });
        let comparable = comparable.collect_vec();
        let mut owners = vec![None; cells.len()];
        for (slot, pose) in self.poses.0.iter().enumerate() {
            let unlikeness = |&&cell: &&usize| {
                let (layers, Cell { centre, .. }) = cells[cell];
                let wrong = comparable.iter().filter(|(axis, of_slot)| {
                    of_slot[slot].is_some_and(|layer| layer != usize::from(layers[*axis]))
                });
                (wrong.count(), -rounded(centre.normalize().dot(pose.centre.normalize())))
            };
            let own_faces = self.body.by_precedence(self.piece(pose).faces.iter().copied());
            let cell = *by_faces.get(&own_faces)?.iter().min_by_key(unlikeness)?;
            if owners[cell].replace(pose).is_some() {
                return None;
            }
        }

        let mut shapes = Vec::new();
        for (index, (_, cell)) in cells.iter().enumerate() {
            // A tip that the definition leaves out is drawn as a part of the piece under it.
            let in_line = by_faces[&faces(index)].iter().filter(|&&other| {
                is_near(cells[other].1.centre.normalize(), cell.centre.normalize())
            });
            let owner = owners[index].or_else(|| in_line.filter_map(|&it| owners[it]).next());
            let facelet = |shape: &Shape| self.facelet(owner?, shape.face);
            shapes
                .extend(cell.shapes.iter().map(|it| Shape { facelet: facelet(it), ..it.clone() }));
        }
        Some(shapes)
    }

    fn facelet(&self, pose: &Pose, face: usize) -> Option<Facelet> {
        let side = self.piece(pose).faces.iter().position(|&own| own == face)?;
        Some(Facelet { orbit: pose.orbit, slot: pose.slot, side })
    }

    /// Where no cuts fit: the bare solid, with a small copy of a face for each sticker on it.
    fn badges(&self) -> Vec<Shape> {
        let mut shapes = Vec::new();
        for (face, corners) in self.body.polygons.iter().enumerate() {
            let normal = self.body.solid.normal(face);
            let spokes =
                corners.iter().map(|&corner| corner.reject_from_normalized(normal)).collect_vec();
            let on_face = self.poses.0.iter().filter_map(|pose| {
                Some((pose.centre.reject_from_normalized(normal), self.facelet(pose, face)?))
            });
            let on_face = on_face.collect_vec();
            let size = 0.6 / (on_face.len().max(4) as f64).sqrt();
            let farthest = on_face.iter().map(|&(offset, _)| offset.length()).fold(NEAR, f64::max);
            let inner = spokes[0].midpoint(spokes[1]).length();
            shapes.push(Shape { face, corners: corners.clone(), facelet: None });
            for (index, &(offset, facelet)) in on_face.iter().enumerate() {
                // Stickers that have one place are drawn one inside another.
                let under = on_face[..index].iter().filter(|other| is_near(other.0, offset));
                let shrunk = size * 0.6f64.powi(under.count() as i32);
                let centre = normal + offset * (inner * (0.95 - size) / farthest);
                let corners = spokes.iter().map(|&spoke| centre + spoke * shrunk).collect();
                shapes.push(Shape { face, corners, facelet: Some(facelet) });
            }
        }
        shapes
    }
}
