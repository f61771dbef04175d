//! The shapes, checked in space and without the layers that the compiler goes by.

use glam::DVec3;
use itertools::Itertools;

use crate::puzzle::{Facelet, Puzzle, Shape, mean};

/// Some puzzles, and their solids' areas when the farthest face is 1 from the centre.
fn puzzles() -> Vec<(Puzzle, f64)> {
    let [root3, root5] = [3.0, 5.0].map(f64::sqrt);
    let definitions = [
        ("solid tetrahedron\ncut vertex into 4\ncut edge 0\nmove U = FLRw'", 24.0 * root3),
        ("solid cube\ncut face into 5\nshow twist\nhide wings", 24.0),
        ("solid cube\ncut vertex 0.275", 24.0),
        ("solid octahedron\ncut face into 3", 12.0 * root3),
        ("solid dodecahedron\ncut face 0.82 0.64", 30.0 * (130.0 - 58.0 * root5).sqrt()),
        ("solid icosahedron\ncut vertex 0.7", 30.0 * root3 * (7.0 - 3.0 * root5)),
        ("solid cuboid 4 by 4 by 1\ncut R U into 4", 12.0),
        ("solid cuboid 3 by 3 by 1\ncut R U into 3", 40.0 / 3.0),
    ];
    definitions.map(|(text, area)| (Puzzle::parse(text, text).unwrap(), area)).into()
}

fn middle(shape: &Shape) -> DVec3 {
    mean(shape.corners.iter().copied())
}

#[test]
fn shapes_cover_the_surface_and_go_clockwise() {
    for (puzzle, surface) in puzzles() {
        let area: f64 = puzzle.shapes.iter().map(Shape::area).sum();
        assert!((area - surface).abs() < 1e-9, "{}: {area}", puzzle.name);
        for shape in &puzzle.shapes {
            let normal = puzzle.solid.as_ref().unwrap().normal(shape.face);
            for (&a, &b, &c) in shape.corners.iter().circular_tuple_windows() {
                let bend = (b - a).cross(c - b);
                assert!(bend.dot(normal) < 0.0, "{}", puzzle.name);
                assert!((b - a).dot(normal).abs() < 1e-9, "{}", puzzle.name);
            }
        }
    }
}

#[test]
fn a_turn_in_space_takes_each_shape_and_its_colour_where_the_move_does() {
    let is_at = |a: DVec3, b: DVec3| a.distance(b) < 1e-6;
    for (puzzle, _) in puzzles() {
        let middles = puzzle.shapes.iter().map(middle).collect_vec();
        let turns = puzzle.moves.iter().filter(|declared| declared.name != "m");
        for (declared, shape) in turns.cartesian_product(&puzzle.shapes) {
            let (spin, context) = (declared.spin.as_ref().unwrap(), (&puzzle.name, &declared.name));
            let height = middle(shape).dot(spin.axis);
            let is_carried = spin.heights.start - 1e-9 < height && height < spin.heights.end + 1e-9;
            let angle = if is_carried { spin.degrees.to_radians() } else { 0.0 };
            let moved = |point: DVec3| point.rotate_axis(spin.axis, -angle);
            let arrival = moved(middle(shape));
            let target = &puzzle.shapes[middles.iter().position(|&at| is_at(at, arrival)).unwrap()];
            let is_corner = |&corner| target.corners.iter().any(|&at| is_at(at, moved(corner)));
            assert!(shape.corners.iter().all(is_corner), "{context:?}");

            assert_eq!(shape.facelet.is_some(), target.facelet.is_some(), "{context:?}");
            let Some((from, to)) = shape.facelet.zip(target.facelet) else { continue };
            let reference = |Facelet { orbit, slot, .. }| puzzle.orbits[orbit].sticker(slot, 0);
            let came = declared.perm().images().iter().position(|&at| at as usize == reference(to));
            let (came, orbit) = (came.unwrap(), &puzzle.orbits[from.orbit]);
            assert_eq!(puzzle.piece_at(came), (from.orbit, from.slot), "{context:?}");
            assert_eq!(orbit.colour_beside(came, to.side), shape.face, "{context:?}");
            assert_eq!(declared.carried[reference(from)], is_carried, "{context:?}");
        }
    }
}
