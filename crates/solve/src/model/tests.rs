//! The model's sums of rows against its weights, and its states against plain permutations.

use itertools::Itertools;
use puzzlec_base::Silent;
use puzzlec_group::{Perm, ProductReplacement};
use puzzlec_space::question::{Case, Power, Question, Target, Turn};
use puzzlec_space::{Resources, Space};

use super::Model;
use crate::beam::Guide;
use crate::problem::{Problem, Symmetry};

/// Twelve pancakes with two sides, of which three are alike. Any run of them may be turned over, and
/// that is more steps than one pass over the rows adds up.
fn problem() -> Problem {
    let turn = |(base, [from, to]): (usize, [usize; 2])| {
        let run = 2 * from..2 * to;
        let image = |it: usize| if run.contains(&it) { run.start + run.end - 1 - it } else { it };
        let cases = vec![Case::unguarded(Perm::from_fn(24, image))];
        Turn { cost: 1.into(), powers: vec![Power { base, amount: 1 }], cases }
    };
    let question = Question {
        pieces: (0..12).map(|it| 2 * it..2 * it + 2).collect(),
        target: Target::Pattern([0, 1, 0, 1, 0, 1].into_iter().chain(2..20).collect()),
        goals: None,
        turns: (0..=12).array_combinations().enumerate().map(turn).collect(),
        free: Vec::new(),
        rotations: Vec::new(),
        symmetries: Vec::new(),
    };
    Problem::new(Space::new(&question, 1 << 28).unwrap(), Symmetry::OfGoal, 1 << 28).unwrap()
}

#[test]
fn children_look_as_they_do_one_by_one() {
    let problem = problem();
    let mut model = Model::searcher(&problem, 1 << 28, String::new()).unwrap().guide;
    let weights = model.fit(40_000, Resources::new(1 << 28, &Silent)).unwrap();
    (model.rows, model.fitted) = (Some(model.rows(&weights).unwrap()), Some((0, weights)));

    let (steps, state) = (&problem.steps, |it: &Perm| model.encode(&problem.cubies.state(it)));
    let (solved, mut draws) = (Perm::identity(24), ProductReplacement::new(24, steps.clone()));
    let far = |position: &Perm| model.rate(&state(position), &[])[0].1;
    for position in (0..50).map(|_| draws.draw()).chain([solved.clone(), steps[20].clone()]) {
        let (mut hashes, mut fars) = (vec![0; steps.len()], vec![0; steps.len()]);
        model.look_ahead(&state(&position), None, &mut (), (&mut hashes, &mut fars));
        let children = steps.iter().map(|step| position.then(step)).collect_vec();
        assert_eq!(hashes, children.iter().map(|it| model.hash(&state(it))).collect_vec());
        assert_eq!(fars, children.iter().map(far).collect_vec());
        for child in &children {
            let colours = problem.space.colours();
            assert_eq!(model.is_goal(&state(child)), child.carry(colours) == colours);
        }
    }
    let nearest_random = (0..50).map(|_| far(&draws.draw())).min().unwrap();
    assert!(steps.iter().chain([&solved]).all(|near| far(near) < nearest_random));
}
