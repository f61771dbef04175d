//! Spaces that the language cannot state, against their published tables.

use itertools::Itertools;
use puzzlec_group::{Perm, Point};
use puzzlec_space::Space;
use puzzlec_space::question::{Case, Cost, Guard, Power, Question, Target, Turn};

use super::{MEMORY, counts, each_census};

fn assert_table(question: &Question, total: u64, table: &[u128]) -> Space {
    let space = Space::new(question, MEMORY).unwrap();
    assert_eq!(space.positions(), total.into());
    let table = (0..).map(Cost::from_integer).zip(table.iter().copied()).collect_vec();
    each_census(&space, 2, |census, engine| assert_eq!(counts(&space, census), table, "{engine}"));
    space
}

/// No colouring describes the half-turn group: the one of its orbits leaves 4,900 patterns.
#[test]
fn thistlethwaites_third_phase_is_a_space_of_cosets() {
    // The corners and the edges round U, D, R, L, F and B. None of these turns twists a piece.
    let faces = [
        [[0, 1, 2, 3], [8, 9, 10, 11]],
        [[4, 7, 6, 5], [12, 15, 14, 13]],
        [[0, 3, 7, 4], [8, 19, 12, 16]],
        [[1, 5, 6, 2], [10, 17, 14, 18]],
        [[0, 4, 5, 1], [9, 16, 13, 17]],
        [[2, 6, 7, 3], [11, 18, 15, 19]],
    ];
    let turned = |base: usize, amount: usize| {
        let mut images = (0..20).collect_vec();
        for ring in faces[base] {
            (0..4).for_each(|at| images[ring[at]] = ring[(at + amount) % 4]);
        }
        Perm::from_images(&images)
    };
    let turn = |(base, amount): (usize, usize)| Turn {
        powers: vec![Power { base, amount: amount as i64 }],
        cases: vec![Case::unguarded(turned(base, amount))],
        cost: Cost::ONE,
    };
    let powers = (0..6).cartesian_product(1..4).filter(|&(base, amount)| base < 2 || amount == 2);
    let question = Question {
        pieces: (0..20).map(|piece| piece..piece + 1).collect(),
        target: Target::Subgroup((0..6).map(|base| turned(base, 2)).collect()),
        turns: powers.map(turn).collect(),
        goals: None,
        free: Vec::new(),
        rotations: Vec::new(),
        symmetries: Vec::new(),
    };
    let table = [1, 2, 9, 36, 124, 530, 1806, 3732, 5158, 7070, 7218, 3202, 488, 24];
    assert_eq!(assert_table(&question, 29_400, &table).symmetries.len(), 16);
}

/// The table is OEIS A089473.
#[test]
fn the_eight_puzzle_has_guarded_moves() {
    const BLANK: Point = 8;
    let slide = |(base, (right, down)): (usize, (i32, i32))| {
        let case = |(x, y): (i32, i32)| {
            let (tile, blank) = ((3 * y + x) as usize, (3 * (y + down) + x + right) as usize);
            let swap = |at| {
                if at == tile {
                    blank
                } else if at == blank {
                    tile
                } else {
                    at
                }
            };
            let on_board = (0..3).contains(&(x + right)) && (0..3).contains(&(y + down));
            on_board.then(|| Case {
                guard: Guard::new([(blank as Point, vec![BLANK])]),
                perm: Perm::from_fn(9, swap),
            })
        };
        let cases = (0..3).cartesian_product(0..3).filter_map(case).collect();
        Turn { powers: vec![Power { base, amount: 1 }], cases, cost: Cost::ONE }
    };
    let question = Question {
        pieces: (0..9).map(|tile| tile..tile + 1).collect(),
        target: Target::Pattern((0..9).collect()),
        turns: [(1, 0), (-1, 0), (0, 1), (0, -1)].into_iter().enumerate().map(slide).collect(),
        goals: None,
        free: Vec::new(),
        rotations: Vec::new(),
        symmetries: Vec::new(),
    };
    let table = [
        1, 2, 4, 8, 16, 20, 39, 62, 116, 152, 286, 396, 748, 1024, 1893, 2512, 4485, 5638, 9529,
        10878, 16993, 17110, 23952, 20224, 24047, 15578, 14560, 6274, 3910, 760, 221, 2,
    ];
    // Only the mirror through the blank's corner keeps the goal, and no file declared it.
    assert_eq!(assert_table(&question, 181_440, &table).symmetries.len(), 2);
}
