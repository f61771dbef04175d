//! States, and the operations besides `analyze`, `solve` and `scramble`.

use std::collections::HashSet;
use std::ops::ControlFlow;

use puzzlec::{
    AlgsOptions, AnalyzeOptions, ApplyOptions, Cache, DrawOptions, Entry, ErrorKind, FaultKind,
    Form, Format, Input, MemoOptions, Merger, Player, Puzzle, Render, Shard, Shipped, Silent,
    SolveOptions, Target,
};

use super::{ROW, exact, row, solve};
use crate::common::Folder;

/// The permutations of four by their inversions.
const MAHONIAN: [u32; 7] = [1, 3, 5, 6, 5, 3, 1];

#[test]
fn a_puzzle_tells_what_it_declares() {
    let row = row();
    assert!(row.parameters().eq([("n", "4")]) && row.moves().eq(["A", "B", "C"]));
    assert!(row.goals().eq(["first", "end"]) && row.studies().eq(["rest"]));
    assert!(row.methods().eq(["two"]) && row.rotations().next().is_none() && !row.is_guarded());
    assert_eq!((row.metrics(), row.phases("two").unwrap()), (vec!["htm"], 2));
    let [beads] = row.orbits() else { panic!("there is one orbit") };
    assert_eq!((beads.name(), beads.orientations()), ("beads", 1));
    assert!(beads.pieces().eq(["a", "b", "c", "d"]));

    let cube = Shipped::all().into_iter().find(|it| it.name == "333").unwrap();
    let parsed = Puzzle::parse("copy.puz", &Shipped::text("333").unwrap()).unwrap();
    assert_eq!((&*cube.title, parsed.name()), ("3x3x3", "3x3x3"));
}

#[test]
fn states_can_be_searched_by_hand() {
    let row = row();
    let (mut seen, mut level) = (HashSet::from([row.solved()]), vec![row.solved()]);
    for (distance, count) in MAHONIAN.into_iter().enumerate() {
        assert_eq!(level.len(), count as usize);
        for state in &level {
            let written = state.to_string();
            assert_eq!(row.state(&*written).unwrap(), *state);
            let answer = solve(&written, |it| it.optimal = true).unwrap();
            assert_eq!((answer.length(), answer.metric()), (distance as f64, "htm"));
            assert!(state.apply(answer.solution()).unwrap().is_solved());
        }
        let next = level.iter().flat_map(|state| row.moves().map(|it| state.apply(it).unwrap()));
        level = next.filter(|state| seen.insert(state.clone())).collect();
    }
    assert!(level.is_empty());
    let sliding = Puzzle::load("sliding").unwrap();
    assert_eq!(sliding.solved().apply("R R R").unwrap_err().kind(), ErrorKind::Input);
}

#[test]
fn applying_tracing_and_drawing() {
    let cube = Puzzle::load("333").unwrap();
    let applied = cube.apply("R U2", &ApplyOptions::default()).unwrap();
    assert_eq!((&applied.order, &*applied.inverse), (&Some(30u8.into()), "U2 R'"));
    assert_eq!([applied.length("htm"), applied.length("qtm")], [Some(2.0), Some(3.0)]);
    let state = cube.state("R U2").unwrap();
    assert_eq!(state.facelets(), applied.facelets);

    let folder = Folder::new();
    assert_eq!(applied.render(Format::Text), folder.run("apply 333 R U2").stdout);
    assert_eq!(state.draw(&DrawOptions::default()).unwrap(), folder.run("draw 333 R U2").stdout);

    // U is a cycle of four edges and one of four corners, each through its buffer.
    let memo = Puzzle::load("studies/bld").unwrap().memo("U", &MemoOptions::default()).unwrap();
    assert!(memo.traces().map(|(_, targets)| targets.len()).eq([3, 3]));
}

#[test]
fn an_algorithm_set() {
    let (row, mut options) = (row(), AlgsOptions::default());
    let set = row.algs(&options, &Silent).unwrap();
    let mut lengths = Vec::new();
    for case in set.cases() {
        let state = row.state(case.setup.as_deref().unwrap()).unwrap();
        assert!(state.apply(&case.algorithms[0]).unwrap().is_solved());
        assert_eq!(case.probability, 1.0 / 6.0);
        lengths.push(case.length.unwrap() as u32);
    }
    lengths.sort();
    assert_eq!(lengths, [0, 1, 1, 2, 2, 3]);
    options.phase = Some(1);
    assert!(row.algs(&options, &Silent).is_err());
}

#[test]
fn shares_are_merged() {
    let (mut options, mut merger) = (AnalyzeOptions::default(), Merger::default());
    options.studies = vec!["solved".into()];
    for number in [2, 1] {
        let share = row().share(Shard { number, count: 2 }, &options, &Silent).unwrap();
        merger.add("a share", share.as_bytes()).unwrap();
    }
    assert_eq!(merger.finish().unwrap().studies()[0].counts(), exact(MAHONIAN));
    let error = row().share(Shard { number: 0, count: 0 }, &options, &Silent).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Input);
}

#[test]
fn converting_and_testing() {
    let text = row().convert(&Target::Puz.into()).unwrap().text;
    let text = format!("{text}\nexpect positions 24\nexpect positions 25\n");
    let (copy, options) = (Puzzle::parse("copy.puz", &text).unwrap(), AnalyzeOptions::default());
    let verdicts = copy.expectations().iter().map(|line| copy.test(line, &options, &Silent));
    assert!(verdicts.map(|verdict| verdict.failure.is_none()).eq([true, false]));
}

#[test]
fn an_input_is_answered_line_by_line() {
    let (input, mut lines) = (Input::stream("a list", &b"A B\n\nA Q\nC\n"[..]), Vec::new());
    let solved = row().solve_input(input, &SolveOptions::default(), &Silent, |entry, answer| {
        lines.push((entry.line.unwrap(), answer.ok().map(|answer| answer.length())));
        ControlFlow::Continue(())
    });
    solved.unwrap();
    assert_eq!(lines, [(1, Some(2.0)), (3, None), (4, Some(1.0))]);
}

#[test]
fn a_player_is_told_which_pieces_are_at_fault() {
    let player = Player::new(Puzzle::load("333").unwrap()).unwrap();
    let twisted = player.puzzle().state("(UFR)+1").unwrap().facelets().unwrap();
    let refusal = player.state(&Entry::new(twisted, Some(Form::Facelets))).unwrap_err();
    assert_eq!(refusal.faults[0].kind, FaultKind::Twisted);
    assert_eq!(player.patches_of(&refusal.faults).len(), 3);
    let timeline = player.timeline(&player.puzzle().solved(), "(R U)2").unwrap();
    assert_eq!(serde_json::to_value(timeline).unwrap()["steps"].as_array().unwrap().len(), 4);
}

#[test]
fn a_cache_is_listed_and_cleared() {
    let (folder, mut options) = (Folder::new(), SolveOptions::default());
    let tables = folder.path("tables");
    (options.cache, options.optimal, options.prepare) = (Some(tables.clone()), true, true);
    Puzzle::load("222").unwrap().solve("R U", &options, &Silent).unwrap();
    let held = Cache::list(&tables).unwrap().bytes;
    assert!(held > 0 && Cache::clear(&tables).unwrap().bytes == held);
    assert_eq!(Cache::list(&tables).unwrap().bytes, 0);
}

#[test]
fn errors_have_spans_and_name_fields() {
    let text = ROW.replace("(c d)", "(c e)");
    let error = Puzzle::parse("row.puz", &text).unwrap_err();
    let (span, _) = &error.diagnostics()[0].labels[0];
    assert_eq!((&*span.source.name, span.text()), ("row.puz", "e"));
    assert_eq!(span.bytes.start, text.find("e)").unwrap());

    let error = solve("A B", |it| it.max_length = Some(1.0)).unwrap_err();
    assert_eq!(error.diagnostics()[0].hint.as_deref(), Some("allow more with `max_length`"));
    assert!(solve("A B", |it| it.stepwise = true).is_err());
}

#[test]
fn a_puzzle_with_no_pieces_is_refused_by_what_needs_them() {
    let given = Puzzle::load_with("cubes/nxn", &[("n", "100")]).unwrap();
    let errors = [
        given.state("").err(),
        given.solved().apply("").err(),
        given.solved().draw(&DrawOptions::default()).err(),
        given.apply("", &ApplyOptions::default()).err(),
        given.memo("", &MemoOptions::default()).err(),
        given.algs(&AlgsOptions::default(), &Silent).err(),
        given.convert(&Target::Tws.into()).err(),
        Player::new(given.clone()).err(),
    ];
    assert!(errors.iter().all(|it| it.as_ref().is_some_and(|it| it.kind() == ErrorKind::Input)));
}
