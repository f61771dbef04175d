//! Keys that are made by shuffles against those that are packed one label at a time. Work folders
//! store them, so they must agree to the bit.

use itertools::Itertools;
use puzzlec_base::progress::Silent;
use puzzlec_group::Perm;
use puzzlec_space::question::{Case, Power, Question, Target, Turn};
use puzzlec_space::simd::Simd;
use puzzlec_space::{Packing, Space};

use super::MEMORY;

/// Rings of so many pieces with so many stickers, which turn together. One move swaps a pair on each
/// ring and twists it. The stickers have `colours`, over and over.
fn rings(rings: &[(usize, usize)], colours: usize) -> Question {
    let (mut pieces, mut turn, mut swap) = (Vec::new(), Vec::new(), Vec::new());
    for &(count, twist) in rings {
        let start = turn.len();
        for (piece, side) in (0..count).cartesian_product(0..twist) {
            pieces.extend((side == 0).then_some(turn.len()..turn.len() + twist));
            turn.push(start + (piece + 1) % count * twist + side);
            swap.push(match piece {
                0 => start + twist + (side + 1) % twist,
                1 => start + side,
                _ => start + piece * twist + side,
            });
        }
    }
    let perms = [turn, swap].map(|images| Perm::from_images(&images));
    let turn = |(base, amount): (usize, i64)| Turn {
        powers: vec![Power { base, amount }],
        cases: vec![Case::unguarded(perms[base].power(amount))],
        cost: 1.into(),
    };
    Question {
        target: Target::Pattern((0..perms[0].degree()).map(|at| (at % colours) as u16).collect()),
        turns: (0..2).cartesian_product([1, -1]).map(turn).collect(),
        pieces,
        goals: None,
        free: Vec::new(),
        rotations: Vec::new(),
        symmetries: Vec::new(),
    }
}

#[test]
fn keys_of_many_words_are_the_same_with_shuffles() {
    // Fields of one to eight bits, alone and mixed.
    let puzzles = [
        (&[(70, 1)][..], 2),
        (&[(48, 1)], 4),
        (&[(8, 1), (12, 2), (7, 3)], 256),
        (&[(20, 3), (9, 1)], 256),
        (&[(5, 1), (25, 4)], 256),
        (&[(16, 16)], 256),
    ];
    for (sizes, colours) in puzzles {
        let space = Space::for_census(&rings(sizes, colours), false, MEMORY, &Silent).unwrap();
        let packing = Packing::new(&space, &space.symmetries, space.allows_inversion());
        assert!(packing.width() > 1 && (space.symmetries.len() > 1 || space.allows_inversion()));
        let steps = (0..space.steps.len()).collect_vec();
        let walk = (0..60).scan(space.goals[0].clone(), |state, at: usize| {
            for more in 0..at {
                state.append(
                    &space.steps
                        [puzzlec_group::mix((60 * at + more) as u64) as usize % steps.len()]
                    .case
                    .perm,
                );
            }
            Some(packing.key(state))
        });
        let parents = walk.concat();
        let children = |simd| {
            let mut children = Vec::new();
            packing.children(simd, &mut packing.scratch(), &parents, &steps, &mut children);
            children
        };
        let plain = children(Simd::PORTABLE);
        assert!(plain.len() > parents.len());
        assert!(Simd::all().all(|simd| children(simd) == plain), "{sizes:?}");
    }
}
