//! The sizes of large puzzles, their counting bounds, and puzzles that are given by formulas.
//!
//! The bounds are those of the Speedsolving wiki's "God's Algorithm".

use num_bigint::BigUint;
use puzzlec::{Analysis, AnalyzeOptions, Puzzle, Reach, ScrambleOptions, Silent, SolveOptions};
use serde_json::Value;

use crate::common::Folder;

const NXN: &str = include_str!("../../puzzles/cubes/nxn.puz");

fn analyze(puzzle: &Puzzle, metric: &str, depth: f64) -> Analysis {
    let mut options = AnalyzeOptions::default();
    (options.metric, options.reach) = (Some(metric.into()), Reach::Depth(depth));
    puzzle.analyze(&options, &Silent).unwrap()
}

fn bound(analysis: &Analysis) -> u64 {
    analysis.studies()[0].lower_bound() as u64
}

fn cube(n: u64) -> Puzzle {
    Puzzle::load_with("cubes/nxn", &[("n", &n.to_string())]).unwrap()
}

/// The cube by its formulas, however small it is.
fn given_cube(n: u64) -> Puzzle {
    let text = NXN.replace("if n > 20", "if n > 1").replace("n = 4 in", &format!("n = {n} in"));
    Puzzle::parse("nxn", &text).unwrap()
}

/// The exit code, and all that is printed.
fn run(args: &str) -> (i32, String) {
    let run = Folder::new().run(args);
    (run.code, run.stdout + &run.stderr)
}

/// The least cost within which `axes` axes, each of so many layers, have `positions` sequences.
fn plain_bound(axes: u32, layer: &[u32], layers: usize, positions: &BigUint) -> u64 {
    let mut axis = vec![BigUint::from(1u8)];
    for _ in 0..layers {
        let term = |cost: usize| {
            let own = layer.iter().enumerate().take(cost + 1);
            own.filter_map(|(at, ways)| Some(axis.get(cost - at)? * ways)).sum()
        };
        axis = (0..axis.len() + layer.len() - 1).map(term).collect();
    }
    let (mut counts, mut sum) = (Vec::<BigUint>::new(), BigUint::from(1u8));
    while sum < *positions {
        let longer: BigUint = axis[1..].iter().zip(counts.iter().rev()).map(|(a, b)| a * b).sum();
        let single = axis.get(counts.len() + 1).cloned().unwrap_or_default();
        counts.push(single * axes + longer * (axes - 1));
        sum += &counts[counts.len() - 1];
    }
    counts.len() as u64
}

#[test]
fn the_formulas_agree_with_the_group_and_its_canonical_sequences() {
    for n in (2..=7).chain([12, 19, 20]) {
        let (built, given) = (cube(n), given_cube(n));
        for metric in
            ["obtm", "obqtm", "sstm", "sqtm", "btm"].iter().take(if n > 12 { 1 } else { 5 })
        {
            let [built, given] = [&built, &given].map(|puzzle| analyze(puzzle, metric, 0.0));
            assert_eq!(built.positions(), given.positions(), "{n} {metric}");
            assert_eq!(built.group_order(), given.group_order(), "{n} {metric}");
            // The slice metrics' formulas count too much, on purpose.
            let is_exact = metric.starts_with("ob");
            let [built, given] = [&built, &given].map(bound);
            assert!(given == built || given < built && !is_exact, "{n} {metric}: {given} {built}");
        }
    }
}

#[test]
fn cubes_have_their_published_bounds() {
    let built = [(4, 35), (5, 52), (6, 75), (7, 99), (11, 229), (20, 690)];
    let given = [(21, 753), (50, 3720), (60, 5209), (256, 77_309), (10_000, 79_634_546)];
    for (n, published) in built.into_iter().chain(given) {
        assert_eq!(bound(&analyze(&cube(n), "obtm", 0.0)), published, "{n}");
    }
}

#[test]
fn minxes_have_their_published_bounds() {
    for (name, metric, published) in [
        ("megaminx", "htm", 48),
        ("megaminx", "qtm", 59),
        ("minxes/kilominx", "htm", 18),
        ("minxes/kilominx", "qtm", 22),
        // The wiki has 94, but sequences of up to 94 turns are too few.
        ("minxes/master-kilominx", "obtm", 95),
        ("minxes/gigaminx", "obtm", 152),
        ("minxes/elite-kilominx", "obtm", 217),
        ("minxes/teraminx", "obtm", 299),
        ("minxes/crystal", "htm", 41),
        ("minxes/crystal", "qtm", 50),
        ("fto", "htm", 21),
    ] {
        let analysis = analyze(&Puzzle::load(name).unwrap(), metric, 0.0);
        assert_eq!(bound(&analysis), published, "{name} {metric}");
    }
}

#[test]
fn the_bound_is_at_least_n_squared_up_to_1013() {
    for n in [2, 3, 21, 500, 1012, 1013, 1014, 1015, 5000] {
        assert_eq!(bound(&analyze(&given_cube(n), "obtm", 0.0)) >= n * n, n <= 1013, "{n}");
    }
}

#[test]
fn intervals_give_the_bound_that_plain_counting_does() {
    let shapes: [(u32, &[u32], usize); 4] =
        [(3, &[1, 3], 1), (2, &[1, 2, 2], 3), (5, &[1, 1], 30), (4, &[1, 0, 5], 2)];
    for (axes, layer, layers) in shapes {
        for exponent in [0, 1, 5, 40, 131, 700] {
            let table: Vec<String> = layer.iter().map(u32::to_string).collect();
            let text = format!(
                "given positions = 7^{exponent}\ngiven metric m = {axes} axes of [{}]^{layers}",
                table.join(" ")
            );
            let found = bound(&analyze(&Puzzle::parse("test", &text).unwrap(), "m", 0.0));
            let plain = plain_bound(axes, layer, layers, &BigUint::from(7u8).pow(exponent));
            // With only even costs the count grows in fits, and the bound may fall a little short.
            let slack = if layer[1] == 0 { 2 } else { 0 };
            assert!(found <= plain && plain <= found + slack, "{text}: {found} {plain}");
        }
    }
}

/// To this depth every canonical sequence is a position of its own: `(1 + 3z)^7` on each axis.
#[test]
fn a_huge_group_still_has_a_census() {
    let counts = analyze(&cube(8), "obtm", 2.0).studies()[0].counts();
    assert_eq!(counts, [1u32, 63, 3 * 189 + 63 * 42].map(BigUint::from));
}

/// Six rings, each of 24 beads of two colours, which a free half turn can leave as they were.
#[test]
fn rotations_that_fix_positions_are_counted_by_burnside() {
    let each = |part: &dyn Fn(usize) -> String| (0..6).map(part).collect::<String>();
    let mut text = each(&|r| {
        format!(
            "orbit ring{r} {{ b{r}[0..24] }}\nalike b{r}[0..4]\nalike b{r}[4..24]\n\
             move turn{r}x {{ (b{r}[0..24]) }}\nmove swap{r}x {{ (b{r}[0] b{r}[1]) }}\n\
             move far{r}x {{ (b{r}[12] b{r}[13]) }}\n"
        )
    });
    let pairs = |r| (0..12).map(|at| format!("(b{r}[{at}] b{r}[{}]) ", at + 12)).collect();
    text += &format!("rotation x {{ {} }}\n", each(&pairs));
    let analysis = analyze(&Puzzle::parse("rings", &text).unwrap(), "qtm", 0.0);
    let [all, fixed] = [10_626u32, 66].map(|ways| BigUint::from(ways).pow(6));
    assert_eq!(*analysis.positions(), (all + fixed) / 2u8);
}

#[test]
fn a_vast_size_is_given_by_its_logarithm() {
    let (code, text) = run("analyze cubes/nxn --set n=10000 --format json");
    let json: Value = serde_json::from_str(&text).unwrap();
    assert!(code == 0 && json["positions"].is_null() && json["group_order"].is_null());
    assert!((json["log10_positions"].as_f64().unwrap() - 387_749_802.93).abs() < 0.005);
    assert_eq!(json["studies"][0]["gods_number"]["lower"], 79_634_546);
    assert!(json["studies"][0]["gods_number"]["upper"].is_null());

    let (code, text) = run("analyze cubes/nxn --set n=50 --format json");
    let json: Value = serde_json::from_str(&text).unwrap();
    assert_eq!((code, json["positions"].as_str().unwrap().len()), (0, 9513));
}

#[test]
fn a_given_puzzle_says_what_it_cannot_do() {
    for command in ["check", "test", "analyze --explain", "analyze --depth 3 --format csv"] {
        assert_eq!(run(&format!("{command} cubes/nxn --set n=100")).0, 0, "{command}");
    }
    for command in [
        "solve cubes/nxn R",
        "apply cubes/nxn R",
        "memo cubes/nxn R",
        "scramble cubes/nxn",
        "analyze cubes/nxn --complete",
        "analyze cubes/nxn --moves R,U",
        "analyze cubes/nxn --plot unwritten.svg",
    ] {
        let (code, text) = run(&format!("{command} --set n=21"));
        assert!(code == 1 && text.contains("given only by formulas"), "{command}: {text}");
    }
    let solved = cube(21).solve("R", &SolveOptions::default(), &Silent).map(drop);
    let scrambled = cube(21).scramble(&ScrambleOptions::default(), &Silent).map(drop);
    for error in [solved, scrambled].map(Result::unwrap_err) {
        assert!(error.to_string().contains("needs pieces and moves"), "{error}");
    }
}

#[test]
fn mistakes_in_formulas_are_named() {
    let (size, metric) = ("given positions = 7!\n", "given metric m = 3 axes of [1 3]\n");
    for (first, second, message) in [
        (size, "", "needs a metric"),
        (metric, "", "needs the positions in `m`"),
        (metric, "given positions = 7! / 11", "not a whole number"),
        (metric, "given positions = 0 * 3", "above 0"),
        (metric, "given positions = (1/2)!", "factorial"),
        (metric, "given positions = 20000!", "factorial"),
        (metric, "given positions = 9999!^(10^14)", "too large"),
        (metric, "given positions = ((2^(10^17))^(10^17))^(10^17)", "too large"),
        (metric, "given positions other = 2", "no metric named `other`"),
        (metric, "given positions = 2 + 2", "unexpected `+`"),
        (metric, metric, "given twice"),
        (metric, "given positions = 2\norbit beads { a b }", "either built from pieces"),
        (size, "given metric m = 1 axes of [1 3]", "2 axes or more"),
        (size, "given metric m = 3 axes of [3]", "starts with 1"),
        (size, "given metric m = 3 axes of [1 3]^(1/2)", "whole number"),
    ] {
        let error = Puzzle::parse("test", &format!("{first}{second}")).unwrap_err().to_string();
        assert!(error.contains(message), "{second}: {error}");
    }
}

#[test]
fn formulas_at_their_limits_are_answered() {
    let most = "999999999999999999";
    for (size, axes) in [
        ("2^(10^15)", "2 axes of [1 1]".to_owned()),
        ("10000!^(10^10)", format!("{most} axes of [1 {most}]^{most}")),
        ("0! * (2 * 3)! / (1/2)^3", "3 axes of [1 0 0 1]".to_owned()),
    ] {
        let text = format!("given positions = {size}\ngiven metric m = {axes}");
        assert!(bound(&analyze(&Puzzle::parse("test", &text).unwrap(), "m", 0.0)) > 0, "{text}");
    }
}
