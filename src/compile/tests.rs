//! What the compiler hands to the engines: the turns of each metric rule, and the colours.

use itertools::Itertools;

use crate::puzzle::{Cost, Frame, GoalKind, Orbit, Power, Puzzle, TurnSet};

const MEGAMINX_EDGES: &str = "
    solid dodecahedron
    orbit edges {
        U_F U_R U_BR U_BL U_L  F_R R_BR BR_BL BL_L L_F
        F_FR FR_R R_DR DR_BR BR_B B_BL BL_DL DL_L L_FL FL_F
        FR_DR DR_B B_DL DL_FL FL_FR  D_FR D_DR D_B D_DL D_FL
    }
    rotation y = faces (F L BL BR R) (FR FL DL B DR)
    rotation z = faces (U R FR FL L) (BR DR D DL BL)
    move U { edges (U_F U_L U_BL U_BR U_R) }
    move L = [z: U]
    move F = [y: L]
    move R = [y: F]
    move BR = [y: R]
    move BL = [y': L]
    move FL = [z: L]
    move FR = [y: FL]
    move DR = [y: FR]
    move B = [y: DR]
    move DL = [y': FL]
    move D = [z: DL]
    metric atm = parallel <U F R BR BL L FR DR B DL FL D>
";

fn compiled(text: &str) -> Puzzle {
    Puzzle::parse("test.puz", text).unwrap_or_else(|error| panic!("{error}"))
}

fn cube(more: &str) -> Puzzle {
    compiled(&format!("use \"333\"\n{more}"))
}

fn turn_set(puzzle: &Puzzle, metric: &str, moves: Option<&str>) -> TurnSet {
    puzzle.turn_set(Some(metric), moves).unwrap()
}

/// Each turn as it is spelled, with its cost unless that is 1.
fn turns(puzzle: &Puzzle, metric: &str, moves: Option<&str>) -> String {
    let turns = turn_set(puzzle, metric, moves).turns.into_iter();
    let priced = turns.map(|turn| match turn.cost {
        cost if cost == Cost::ONE => puzzle.spell(&turn.powers),
        cost => format!("{}={cost}", puzzle.spell(&turn.powers)),
    });
    priced.format(", ").to_string()
}

fn refusal(puzzle: &Puzzle, metric: &str, moves: Option<&str>) -> String {
    puzzle.turn_set(Some(metric), moves).unwrap_err().to_string()
}

#[test]
fn the_cube_has_its_published_numbers_of_turns() {
    let cube = cube("");
    for (metric, count) in [("htm", 18), ("qtm", 12), ("stm", 27), ("atm", 45)] {
        assert_eq!(turn_set(&cube, metric, None).turns.len(), count, "{metric}");
    }
    assert_eq!(cube.turn_set(None, None).unwrap().metric, "htm");
    assert_eq!(turn_set(&cube, "QTM", None).metric, "qtm");
}

#[test]
fn every_turn_does_what_its_spelling_does() {
    let cube = cube("");
    for metric in &cube.metrics {
        for turn in turn_set(&cube, &metric.name, Some("U D' R2 M r x")).turns {
            let spelled = cube.read_sequence(&cube.spell(&turn.powers)).unwrap();
            assert_eq!(cube.perform(&spelled), turn.cases[0].perm);
        }
    }
}

#[test]
fn powers_are_of_the_move_as_listed() {
    let cube = cube("");
    assert_eq!(turns(&cube, "htm", Some("U,F2")), "U, U2, U', F2");
    assert_eq!(turns(&cube, "htm", Some("<U2 U U4 U'>")), "U2, U, U'");
    assert_eq!(turns(&cube, "htm", Some("x2, Rw2")), "x2, r2");
    assert_eq!(turn_set(&cube, "htm", Some("U’, Rw2")).listed, ["U'", "Rw2"]);
}

#[test]
fn steps_charge_for_each_step_of_a_listed_power() {
    assert_eq!(turns(&cube(""), "qtm", Some("U,F2,R3")), "U, U', F2=2, R', R");
    assert_eq!(turns(&cube("move R2 = R R"), "qtm", Some("R2")), "R2");
    let wheel = compiled("orbit p { p[1..=5] }\nmove A { p (p[1..=5]) }");
    assert_eq!(turns(&wheel, "qtm", Some("A2")), "A2=2, A2'=2");
}

#[test]
fn parallel_joins_the_layers_of_one_axis() {
    let cube = cube("");
    assert_eq!(turns(&cube, "atm", Some("U2,R2,D2")), "U2, R2, D2, U2 D2");
    // Three layers make 4 * 4 * 4 - 1 turns, and M2 commutes with E2 across axes.
    assert_eq!(turn_set(&cube, "atm", Some("R,M,L")).turns.len(), 63);
    assert_eq!(turns(&cube, "atm", Some("M2,E2")), "M2, E2");
}

#[test]
fn far_faces_of_a_megaminx_commute_but_share_no_axis() {
    // Six axes, each with 5 * 5 - 1 turns.
    assert_eq!(turn_set(&compiled(MEGAMINX_EDGES), "atm", None).turns.len(), 144);
}

#[test]
fn with_no_rotations_an_axis_is_moves_that_commute_alike() {
    let puzzle = compiled(
        "orbit p { a b c d }
         move A { p (a b) }
         move B { p (c d) }
         move C { p (b c) }
         metric atm = parallel <A B C>",
    );
    assert_eq!(turns(&puzzle, "atm", None), "A, B, C, A B");
}

#[test]
fn costs_may_be_fractional_zero_and_one_way() {
    let cube = cube("metric hand = costs { U 1  U' 0  R 1/3  R2 1.5  R2' 1.25  F2 .5 }");
    assert_eq!(turns(&cube, "hand", None), "U, U'=0, R=1/3, R2=5/4, F2=1/2");
    assert_eq!(turns(&cube, "hand", Some("R2,F")), "R2=5/4, F2=1/2");
    assert_eq!(refusal(&cube, "hand", Some("U,D")), "the metric `hand` has no cost for `D`");
}

#[test]
fn free_moves_are_not_turns() {
    let cube = cube("metric twist = powers <U D2 R2> free <U D>");
    assert_eq!(turns(&cube, "twist", None), "R2");
    let free = turn_set(&cube, "twist", Some("F2")).free;
    let free = free.iter().map(|turn| (cube.spell(&turn.powers), turn.cost)).collect_vec();
    assert_eq!(free, [("U".to_owned(), Cost::ZERO), ("D".to_owned(), Cost::ZERO)]);
}

#[test]
fn a_move_of_enormous_order_is_refused_by_powers_only() {
    let primes = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59];
    let rings = primes.map(|length| format!("r{length}[0..{length}]"));
    let cycles = rings.iter().map(|ring| format!("({ring})")).join(" ");
    let puzzle = compiled(&format!("orbit p {{ {} }}\nmove A {{ p {cycles} }}", rings.join(" ")));
    assert_eq!(refusal(&puzzle, "htm", None), "the metric `htm` has too many turns");
    assert_eq!(turns(&puzzle, "qtm", None), "A, A'");
}

#[test]
fn spelling_keeps_an_amount_out_of_a_name() {
    let puzzle = compiled(
        "orbit p { p[1..=5] }\nmove A { p (p[1..=5]) }\nmove A2 { p (p[1] p[2] p[3] p[4]) }",
    );
    let powers =
        [(0, 7), (0, 4), (0, 5), (1, 1), (1, 2)].map(|(base, amount)| Power { base, amount });
    assert_eq!(puzzle.spell(&powers), "(A)2 A' A2 (A2)2");
}

#[test]
fn alike_is_a_congruence() {
    let colours = |alike: &str| {
        compiled(&format!("orbit p twist 4 {{ a b }}\nmove A {{ p (a b) }}\n{alike}")).colours
    };
    assert_eq!(colours("alike a b"), [0, 1, 2, 3, 0, 1, 2, 3]);
    assert_eq!(colours("alike p"), [0, 1, 2, 3, 0, 1, 2, 3]);
    assert_eq!(colours("alike a b+1"), [0, 1, 2, 3, 3, 0, 1, 2]);
    assert_eq!(colours("alike a a+2"), [0, 1, 0, 1, 4, 5, 6, 7]);
    assert_eq!(colours("alike a a+1\nalike b a"), [0; 8]);
    assert_eq!(colours("alike p\nalike a a+2\nframe a"), [0, 1, 0, 1, 4, 5, 6, 7]);
}

#[test]
fn merged_faces_join_the_pieces_that_then_read_the_same() {
    let distinct = |puzzle: &Puzzle| {
        let count = |orbit: &Orbit| puzzle.colours[orbit.stickers()].iter().unique().count();
        puzzle.orbits.iter().map(count).collect_vec()
    };
    // UFR and DFR are mirror images, so they do not read the same. UF and DF do.
    assert_eq!(distinct(&cube("alike faces U D")), [24, 16, 6]);
    // The three-colour cube has two kinds of corner and three of edge. Its centres are the frame.
    let three = cube("alike faces U D\nalike faces F B\nalike faces L R");
    assert_eq!(distinct(&three), [6, 6, 6]);
    assert_eq!(distinct(&cube("alike faces U D\nframe fixed")), [24, 16, 5]);
}

#[test]
fn a_frame_is_every_sticker_of_its_pieces() {
    assert_eq!(cube("").frame, Frame::Pieces((48..54).collect()));
    assert_eq!(cube("frame RFU, U").frame, Frame::Pieces(vec![0, 1, 2, 48]));
    assert_eq!(cube("frame fixed").frame, Frame::Fixed);
}

#[test]
fn methods_are_resolved() {
    let cube = cube("");
    let kociemba = &cube.methods[0];
    let [GoalKind::Subgroup(moves), GoalKind::Solved] =
        kociemba.phases.iter().map(|goal| &goal.kind).collect_vec()[..]
    else {
        panic!("{kociemba:?}")
    };
    let powers = moves.iter().map(|listed| listed.power).collect_vec();
    assert_eq!((&*kociemba.name, &*cube.spell(&powers)), ("kociemba", "U D R2 L2 F2 B2"));
}

#[test]
fn use_leaves_expectations_behind() {
    assert_eq!(cube("expect order(R) 4").expectations.len(), 1);
}
