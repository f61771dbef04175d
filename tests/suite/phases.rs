//! Methods whose early phases are searched over derived coordinates.

use serde_json::Value;

use crate::common::{Folder, Run};

fn json(run: Run) -> Value {
    assert_eq!((run.code, run.stderr.contains("is not used")), (0, false), "{}", run.stderr);
    serde_json::from_str(&run.stdout).unwrap()
}

/// Three hundred of these moves in no pattern, and the facelets that they make.
fn scrambled(folder: &Folder, puzzle: &str, moves: &str) -> (String, String) {
    let moves: Vec<&str> = moves.split(' ').collect();
    let pick = |at: u64| moves[puzzlec_group::mix(at) as usize % moves.len()];
    let scramble = (0..300).map(pick).collect::<Vec<_>>().join(" ");
    let made = json(folder.run(&format!("apply {puzzle} '{scramble}' --format json")));
    (scramble, made["facelets"].as_str().unwrap().to_owned())
}

/// Solves a position that is given as facelets, and checks the whole and its phases with `apply`.
#[track_caller]
fn assert_solves(folder: &Folder, puzzle: &str, moves: &str, phases: usize, most: u64) {
    let (scramble, facelets) = scrambled(folder, puzzle, moves);
    let answer = json(folder.run(&format!("solve {puzzle} --facelets '{facelets}' --format json")));
    let parts = answer["phases"].as_array().unwrap();
    let joined: Vec<&str> = parts.iter().map(|it| it["solution"].as_str().unwrap()).collect();
    for solution in [answer["solution"].as_str().unwrap(), &joined.join(" ")] {
        let end =
            json(folder.run(&format!("apply {puzzle} \"{scramble} {solution}\" --format json")));
        assert_eq!(end["solved"], true, "{answer}");
    }
    assert_eq!((parts.len(), &answer["optimal"]), (phases, &false.into()), "{answer}");
    assert!(answer["length"].as_u64().unwrap() <= most, "{answer}");
}

// The bounds are a few turns over the means of the specialists' solvers.

#[test]
fn big_cubes_are_reduced() {
    let (folder, moves) = (Folder::new(), "U D F B R L Uw Dw Fw Bw Rw Lw");
    assert_solves(&folder, "444", moves, 5, 49);
    assert_solves(&folder, "555", moves, 7, 80);
}

#[test]
fn a_cube_with_two_depths_is_reduced() {
    let moves = "U D F B R L Uw Dw Fw Bw Rw Lw 3Uw 3Fw 3Rw";
    assert_solves(&Folder::new(), "666", moves, 12, 165);
}

#[test]
fn alike_triangles_are_joined_to_their_corners() {
    assert_solves(&Folder::new(), "fto", "U D F B R L BL BR", 3, 30);
}

#[test]
fn minxes_give_up_their_faces() {
    let (folder, moves) = (Folder::new(), "U D F B R L BR BL FR DR DL FL");
    assert_solves(&folder, "kilominx", moves, 3, 27);
    assert_solves(&folder, "megaminx", moves, 9, 75);
}

#[test]
fn edges_are_joined_to_their_wings() {
    let (folder, moves) = (Folder::new(), "U L R B Uw Lw Rw Bw");
    assert_solves(&folder, "pyraminxes/master", moves, 2, 20);
    assert_solves(&folder, "master-tips", &format!("{moves} u l r b"), 3, 24);
}

/// `<U D F B R2 L2>` keeps one axis's edges oriented, and the quarter turns of R are outside it.
#[test]
fn stops_need_not_be_nested() {
    let folder = Folder::new();
    let puzzle = "solid cube\ncut face into 3\nmetric htm = powers <U D F B R L>\n";
    let method = "method m = <U D F B R2 L2> -> <R L U2 D2 F2 B2> -> <U D R2 L2 F2 B2> -> solved";
    folder.write("cube.puz", &format!("{puzzle}{method}"));
    assert_solves(&folder, "cube.puz", "U D F B R L", 4, 40);
}

#[test]
fn a_phase_has_only_the_moves_of_the_stop_before() {
    let folder = Folder::new();
    let (_, facelets) = scrambled(&folder, "fto", "U D F B R L BL BR");
    let answer = json(
        folder.run(&format!("solve fto --method pyraminx --facelets '{facelets}' --format json")),
    );
    let faces = |phase: &Value| {
        let moves = phase["solution"].as_str().unwrap().split(' ');
        moves.map(|it| it.trim_end_matches('\'')).collect::<std::collections::HashSet<_>>().len()
    };
    assert!(faces(&answer["phases"][1]) <= 5 && faces(&answer["phases"][2]) <= 4, "{answer}");
}

#[test]
fn a_seed_gives_one_scramble_whatever_the_threads_and_the_stored_tables() {
    let folder = Folder::new();
    let run = |flags: &str| folder.run(&format!("scramble kilominx --seed 7 -n 2 {flags}")).stdout;
    let first = run("--no-cache --threads 1");
    assert_eq!(first.lines().count(), 2);
    assert_eq!([run("--threads 3"), run("--threads 2")], [first.clone(), first]);
}

#[test]
fn the_output_says_why_a_method_is_not_used() {
    let folder = Folder::new();
    let (scramble, _) = scrambled(&folder, "444", "U D F B R L Uw Dw Fw Bw Rw Lw");
    for (flags, why) in [("--memory 64M", "need"), ("--no-cache --time 1ms", "the time ran out")] {
        let Run { code, stderr, .. } = folder.run(&format!("solve 444 '{scramble}' {flags}"));
        let note =
            stderr.lines().find(|line| line.starts_with("The method `reduction` is not used"));
        assert!(code == 0 && note.is_some_and(|note| note.contains(why)), "{stderr}");
    }
}
