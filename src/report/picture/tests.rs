use super::*;
use crate::puzzle::{MoveKind, mean};

fn area(outline: &[Flat]) -> f64 {
    let sides = outline.iter().circular_tuple_windows();
    sides.map(|(a, b)| a[0] * b[1] - a[1] * b[0]).sum::<f64>() / 2.0
}

fn fills(puzzle: &Puzzle, moves: &str) -> Vec<String> {
    let (picture, position) = (Picture::new(puzzle), puzzle.read_scramble(moves, false).unwrap());
    let looks = picture.looks_in(puzzle, &position, None);
    looks.into_iter().map(|look| picture.looks[look].fill.clone()).collect()
}

/// Turns each sticker in space as each move's spins say, and expects its colour where it lands.
fn assert_turns_agree(puzzle: &Puzzle) {
    let picture = Picture::new(puzzle);
    let surface = picture.surface.as_ref().unwrap();
    let centres = surface.shapes.iter().map(|it| mean(it.corners.iter().copied())).collect_vec();
    let mut position = Perm::identity(puzzle.colours.len());
    for declared in puzzle.moves.iter().filter(|it| it.kind != MoveKind::Mirror) {
        let name = format!("{} of {}", declared.name, puzzle.name);
        let spins = surface.spins(declared.perm()).expect(&name);
        let before = picture.looks_in(puzzle, &position, None);
        position.append(declared.perm());
        let after = picture.looks_in(puzzle, &position, None);
        for (from, &centre) in centres.iter().enumerate() {
            let spin = spins.iter().find(|spin| {
                (spin.heights.start - 1e-6..spin.heights.end + 1e-6)
                    .contains(&centre.dot(spin.axis))
            });
            let landed =
                spin.map_or(centre, |it| centre.rotate_axis(it.axis, -it.degrees.to_radians()));
            let to = centres.iter().position(|&it| it.distance(landed) < 1e-6);
            let fill = |look: usize| &picture.looks[look].fill;
            assert_eq!(fill(before[from]), fill(after[to.expect(&name)]), "{name}");
        }
    }
}

#[test]
fn listed_pieces_get_the_shapes_of_the_real_puzzle() {
    // Stickers, and those of pieces that the definition leaves out.
    let puzzles = [
        ("333", 54, 0),
        ("222", 24, 0),
        ("333-corners", 54, 24),
        ("skewb", 30, 0),
        ("pyraminx", 36, 0),
        ("megaminx", 132, 0),
        ("cubes/supercube", 54, 0),
        ("cubes/colours", 54, 0),
        ("studies/bld-big", 96, 24),
    ];
    for (name, stickers, hidden) in puzzles {
        let puzzle = Puzzle::load(name).unwrap();
        let shapes = puzzle.surface().unwrap().shapes;
        let left_out = shapes.iter().filter(|shape| shape.facelet.is_none()).count();
        assert_eq!((shapes.len(), left_out), (stickers, hidden), "{name}");
        assert_turns_agree(&puzzle);
    }
}

#[test]
fn a_dino_cube_is_cut_through_its_corners() {
    let text = "solid cube
        orbit edges { UF UR UB UL DF DR DB DL FR FL BR BL }
        move A { (UF RU FR) }
        move B { (UL FU LF) }";
    let puzzle = Puzzle::parse("dino", text).unwrap();
    assert_eq!(puzzle.surface().unwrap().shapes.len(), 24);
    assert_turns_agree(&puzzle);
}

#[test]
fn cut_puzzles_turn_as_their_permutations_say() {
    for name in ["cubes/cuboid", "fto", "pyraminxes/master", "redi"] {
        assert_turns_agree(&Puzzle::load(name).unwrap());
    }
}

#[test]
fn a_geared_move_turns_two_layers_the_same_way() {
    let puzzle = Puzzle::load("cubes/gear").unwrap();
    let spins = puzzle.surface().unwrap().spins(puzzle.moves[0].perm()).unwrap();
    let about_right = spins.iter().map(|spin| (spin.degrees * spin.axis[0]).round());
    assert_eq!(about_right.collect_vec(), [90.0, 180.0]);
}

#[test]
fn pieces_that_no_cuts_fit_are_still_shown() {
    let text = "solid cube\norbit a { U D }\norbit b { U D }\nmove A { a (U D) }";
    let puzzle = Puzzle::parse("twins", text).unwrap();
    let (before, after) = (fills(&puzzle, ""), fills(&puzzle, "A"));
    assert_eq!(before.iter().filter(|&fill| fill != palette::GREY).count(), 4);
    assert_eq!(before.iter().zip(&after).filter(|(a, b)| a != b).count(), 2);
}

#[test]
fn a_net_keeps_every_sticker_whole_and_apart() {
    for solid in Solid::names().chain(["cuboid 1 by 2 by 3"]) {
        let puzzle = Puzzle::parse(solid, &format!("solid {solid}\ncut F into 2")).unwrap();
        let picture = Picture::new(&puzzle);
        for (patch, shape) in picture.patches.iter().zip(&puzzle.shapes) {
            assert!((area(&patch.outline) - shape.area()).abs() < 1e-6, "{solid}");
            let count = patch.outline.len() as f64;
            let middle =
                [0, 1].map(|at| patch.outline.iter().map(|it| it[at]).sum::<f64>() / count);
            let covers = |other: &&Patch| {
                let mut sides = other.outline.iter().circular_tuple_windows();
                sides.all(|(&a, &b)| area(&[a, b, middle]) > 0.0)
            };
            assert_eq!(picture.patches.iter().filter(covers).count(), 1, "{solid}");
        }
        let solid = puzzle.solid.as_ref().unwrap();
        assert!((0..solid.faces.len()).map(|face| palette::of_face(solid, face)).all_unique());
    }
}

#[test]
fn alike_faces_share_a_colour() {
    let puzzle = Puzzle::load("cubes/colours").unwrap();
    let counts = fills(&puzzle, "R U F'").into_iter().counts();
    assert_eq!(counts.into_values().collect_vec(), [18, 18, 18]);
    assert_eq!(fills(&puzzle, "R2 L2 U2 D2 F2 B2"), fills(&puzzle, ""));
}
