//! Styles of scramble. The shipped ones are held to WCA regulations 4b3 and 12, and TNoodle's forms.

use itertools::Itertools;
use serde_json::Value;

use crate::common::Folder;

fn lines(folder: &Folder, args: &str) -> Vec<Value> {
    let run = folder.run(&format!("{args} --format json"));
    assert_eq!(run.code, 0, "`{args}`: {}", run.stderr);
    run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn scrambles(folder: &Folder, args: &str) -> Vec<String> {
    let listed = lines(folder, &format!("scramble {args} --seed 5")).remove(0)["scrambles"].take();
    serde_json::from_value(listed).unwrap()
}

fn words(scramble: &str) -> Vec<&str> {
    scramble.split_whitespace().collect()
}

fn layer(turn: &str) -> &str {
    turn.trim_end_matches(['\'', '2'])
}

fn axis(turn: &str) -> usize {
    ["UD", "RL", "FB"].iter().position(|faces| turn.contains(|c| faces.contains(c))).unwrap()
}

fn distances(folder: &Folder, puzzle: &str, scrambles: &[String]) -> Vec<u64> {
    folder.write("drawn", &scrambles.join("\n"));
    let answers = lines(folder, &format!("solve {puzzle} --input drawn --optimal"));
    answers.iter().map(|answer| answer["length"].as_u64().unwrap()).collect()
}

#[test]
fn small_puzzles_take_eleven_moves_and_keep_their_distance() {
    let folder = Folder::new();
    for (puzzle, faces, least) in [("222", "URF", 4), ("skewb", "ULRB", 7), ("pyraminx", "ULRB", 6)]
    {
        let drawn = scrambles(&folder, &format!("{puzzle} -n 200"));
        for scramble in &drawn {
            let turns = words(scramble).into_iter().map(layer).collect_vec();
            let (body, tips) = turns.split_at(11);
            assert!(body.iter().all(|turn| faces.contains(turn)), "{scramble}");
            assert!(body.iter().tuple_windows().all(|(a, b)| a != b), "{scramble}");
            let all_tips = ["u", "l", "r", "b"].into_iter().filter(|_| puzzle == "pyraminx");
            assert_eq!(all_tips.filter(|tip| tips.contains(tip)).collect_vec(), tips);
        }
        assert_eq!(drawn.iter().any(|it| it.contains('u')), puzzle == "pyraminx");
        assert!(distances(&folder, puzzle, &drawn).iter().all(|&it| it >= least));
        assert_eq!(scrambles(&folder, &format!("{puzzle} -n 7 --threads 1")), drawn[..7]);
    }
    let far = scrambles(&folder, "222 -n 20 --min-distance 10");
    assert!(distances(&folder, "222", &far).iter().all(|&it| it >= 10));
}

/// Four beads in a row. A position's distance is its number of pairs that are out of order.
const ROW: &str = "orbit beads { a b c d }
move A { (a b) }
move B { (b c) }
move C { (c d) }
move X { (a c) }
move Y { (b d) }
move Z { (a d) }
metric htm = powers <A B C X Y Z>
metric near = powers <A B C>
";

/// 1, 3, 5, 6, 5, 3 and 1 orders have 0 to 6 such pairs, so 15 have 3 or more.
#[test]
fn padding_and_a_least_distance_leave_the_rest_equally_likely() {
    let folder = Folder::new();
    folder.write(
        "row.puz",
        &format!("{ROW}scramble s {{ write 'A' state 'B'  min_distance 3 near }}")
            .replace('\'', "\""),
    );
    let drawn = scrambles(&folder, "row.puz -n 3000");
    let play = |scramble: &String| {
        let mut row = [0, 1, 2, 3];
        for turn in words(scramble) {
            let (a, b) =
                [(0, 1), (1, 2), (2, 3), (0, 2), (1, 3), (0, 3)]["ABCXYZ".find(turn).unwrap()];
            row.swap(a, b);
        }
        row
    };
    let counts = drawn.iter().map(play).counts();
    assert!(
        counts
            .keys()
            .all(|row| row.iter().array_combinations().filter(|[a, b]| a > b).count() >= 3)
    );
    assert!(counts.len() == 15 && counts.values().all(|n| n.abs_diff(200) < 55), "{counts:?}");
}

#[test]
fn nothing_cancels_with_the_padding_or_the_grip() {
    let folder = Folder::new();
    for scramble in scrambles(&folder, "333 --style fewest_moves -n 12") {
        let body = scramble.strip_prefix("R' U' F ").and_then(|it| it.strip_suffix(" R' U' F"));
        let body = words(body.unwrap());
        assert!(
            axis(body[0]) != axis("F") && axis(body[body.len() - 1]) != axis("R"),
            "{scramble}"
        );
    }
    let mut grips = Vec::new();
    for scramble in scrambles(&folder, "555 --style blindfold -n 300") {
        let turns = words(&scramble);
        assert!(turns.get(60).is_none_or(|grip| axis(grip) != axis(turns[59])), "{scramble}");
        grips.push(turns[60..].join(" "));
    }
    assert_eq!(grips.iter().unique().count(), 24);
}

#[test]
fn big_cubes_get_random_turns_that_never_merge() {
    for (puzzle, length, layers) in [("555", 60, 12), ("666", 80, 15), ("777", 100, 18)] {
        let drawn = scrambles(&Folder::new(), &format!("{puzzle} -n 5"));
        for turns in drawn.iter().map(|scramble| words(scramble)) {
            let mut runs = turns.chunk_by(|a, b| axis(a) == axis(b));
            assert!(
                turns.len() == length
                    && runs.all(|run| run.iter().map(|it| layer(it)).all_unique())
            );
        }
        assert_eq!(drawn.iter().flat_map(|it| words(it)).map(layer).unique().count(), layers);
    }
}

#[test]
fn a_clock_has_every_dial_move_even_by_nothing() {
    let mut amounts = Vec::new();
    for scramble in scrambles(&Folder::new(), "clock -n 20") {
        let turns =
            scramble.split(' ').map(|it| it.split_at(if it == "y2" { 2 } else { it.len() - 2 }));
        let turns = turns.collect_vec();
        assert_eq!(turns.iter().map(|it| it.0).join(" "), "UR DR DL UL U R D L ALL y2 U R D L ALL");
        amounts.extend(turns.iter().map(|it| it.1.to_owned()));
    }
    assert_eq!(amounts.iter().sorted().dedup().join(" "), " 0+ 1+ 1- 2+ 2- 3+ 3- 4+ 4- 5+ 5- 6+");
}

#[test]
fn a_megaminx_has_seven_lines_that_read_back_as_one_position() {
    let folder = Folder::new();
    let drawn = scrambles(&folder, "megaminx -n 2");
    for line in drawn.iter().flat_map(|scramble| scramble.lines()) {
        let end = if line.contains("D++ U") { "U" } else { "U'" };
        assert_eq!(line.replace("++", "").replace("--", ""), "R D ".repeat(5) + end);
    }
    assert!(drawn.iter().all(|scramble| scramble.lines().count() == 7));
    let text = folder.run("scramble megaminx -n 2 --seed 5").stdout;
    assert_eq!(text, drawn.join("\n\n") + "\n");

    folder.write("row.puz", &format!("{ROW}scramble s {{ write (\"A\" | \"B\") \"C\"  lines 3 }}"));
    for format in ["text", "csv", "markdown", "json"] {
        folder.write(
            "drawn",
            &folder.run(&format!("scramble row.puz -n 4 --format {format}")).stdout,
        );
        assert_eq!(lines(&folder, "solve row.puz --input drawn").len(), 4, "{format}");
    }
}

#[test]
fn a_step_or_other_moves_are_drawn_plainly() {
    let folder = Folder::new();
    let plain = scrambles(&folder, "222 --style plain -n 9");
    assert_eq!(scrambles(&folder, "222 --metric htm -n 9"), plain);
    assert!(plain.iter().any(|it| words(it).len() < 11));
    // `<R2 U2>` has six positions, of which just one is three turns away.
    let far = scrambles(&folder, "222 --moves R2,U2 --min-distance 3 -n 9");
    assert!(far.iter().all(|it| words(it).len() == 3), "{far:?}");
    folder.write("mine.puz", "use \"222\"");
    assert_eq!(scrambles(&folder, "mine.puz -n 9"), plain);
}

#[test]
fn what_cannot_be_drawn_is_refused() {
    for (style, flags, code, message) in [
        ("s { write \"Q\" }", "", 1, "no move named `Q`"),
        ("s { write state state }", "", 1, "unexpected `state`"),
        ("s { write random(0) }", "", 1, "out of range"),
        ("s { write ((\"A\")9999)9999 }", "", 1, "is too long"),
        ("s { lines 2 }", "", 1, "several lines"),
        ("s { lines 2  lines 2 }", "", 1, "twice"),
        ("s { min_distance 2 far }", "", 1, "no metric named"),
        ("s { write \"A\" state }\nalike a b", "", 1, "must come first"),
        ("s { write random(3) }\nfuse a b", "", 1, "blocked"),
        ("plain {}", "", 1, "built in"),
        ("s {}", "--style t", 1, "no style named"),
        ("s {}", "--style s --moves A", 1, "cannot be used with `--moves`"),
        ("s {}", "--min-distance -1", 1, "0 or more"),
        ("s {}", "--min-distance 4", 3, "lower `--min-distance`"),
        ("s { write random(2)  moves <A> }", "", 3, "exactly 2 moves"),
        ("s { write state(1)  min_distance 2 }", "", 3, "exactly 1 moves"),
    ] {
        let folder = Folder::new();
        folder.write("row.puz", &format!("{ROW}scramble {style}\n"));
        let run = folder.run(&format!("scramble row.puz {flags}"));
        assert!(run.code == code && run.stderr.contains(message), "{style} {flags}: {run:?}");
    }
}

/// Two colours of three beads on a ring make 20 patterns, or 4 once rotations are set aside: one
/// that two grips show, and three that six do.
#[test]
fn alike_pieces_are_drawn_evenly_in_any_grip() {
    let folder = Folder::new();
    let swaps = "for k in 0..6 { move S{k}x { (p[k] p[(k + 1) % 6]) } }";
    let beads = "orbit beads { p[0..6] }\nrotation r { (p[0..6]) }\nalike p[0..3]\nalike p[3..6]";
    folder.write("ring.puz", &format!("{beads}\n{swaps}\n"));
    let play = |scramble: &String| {
        let mut ring = [0, 0, 0, 1, 1, 1];
        for at in words(scramble).iter().map(|turn| turn[1..2].parse::<usize>().unwrap()) {
            ring.swap(at, (at + 1) % 6);
        }
        (0..6).map(|by| [&ring[by..], &ring[..by]].concat()).min()
    };
    let counts = scrambles(&folder, "ring.puz -n 2000").iter().map(play).counts();
    let near = counts.values().sorted().zip_eq([200, 600, 600, 600]);
    assert!(near.into_iter().all(|(count, share)| count.abs_diff(share) < 80), "{counts:?}");
}
