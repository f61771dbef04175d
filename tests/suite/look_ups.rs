//! A guard on speed. On one thread and with no stored table, a solver's look-ups are the same in
//! every run, whatever the machine. A change that needs fewer lowers the figures here.

use puzzlec::{Puzzle, ScrambleOptions, Silent, SolveOptions, Solver};

/// Solves `count` random positions of a puzzle, or of where a goal holds: in at `most` turns, or else
/// optimally.
fn assert_within(pinned: u64, puzzle: Puzzle, from: Option<&str>, count: usize, most: Option<f64>) {
    let mut drawn = ScrambleOptions::default();
    (drawn.count, drawn.from) = (count, from.map(String::from));
    let scrambles = puzzle.scramble(&drawn, &Silent).unwrap();
    let mut options = SolveOptions::default();
    (options.optimal, options.threads, options.memory) = (most.is_none(), Some(1), Some(256 << 20));
    options.max_length = most;
    let mut solver = Solver::new(puzzle, &options).unwrap();
    assert!(solver.solve_all(scrambles, &Silent).unwrap().iter().all(Result::is_ok));
    let made = solver.look_ups();
    assert!(made.abs_diff(pinned) <= pinned / 20, "{made} look-ups, where there were {pinned}");
}

#[test]
fn optimal_with_one_shape() {
    assert_within(902_312, Puzzle::load("333").unwrap(), Some("<U2 D2 R2 L2 F2 B2>"), 5, None);
}

#[test]
fn two_phases() {
    assert_within(3_739_321, Puzzle::load("333").unwrap(), None, 20, Some(20.0));
}

#[test]
fn pools() {
    assert_within(2_163_156, Puzzle::load("kilominx").unwrap(), None, 3, Some(22.0));
}

#[test]
fn optimal_with_many_shapes() {
    assert_within(
        1_803_401,
        Puzzle::load_with("sliding", &[("width", "4")]).unwrap(),
        None,
        20,
        None,
    );
}
