//! `--memory` bounds the peak of the whole process.

use itertools::Itertools;

use crate::common::{Folder, measure};

#[test]
fn the_measure_is_of_the_command_alone() {
    let ballast = std::hint::black_box(vec![1u8; 100 << 20]);
    let folder = Folder::new();
    let (run, peak) = measure(&folder.command("analyze 333 --depth 1 --format csv"));
    assert!(run.code == 0 && run.stdout.contains(",1,18,"), "{run:?}");
    assert!((1 << 20..32 << 20).contains(&peak), "{peak}");
    assert_eq!(folder.run_within("analyze 333 --complete", 1).code, 4);
    drop(ballast);
}

#[test]
fn an_endless_file_is_read_only_to_its_limit() {
    for (args, mebibytes) in [("merge /dev/zero", 256), ("check /dev/zero", 4)] {
        let (run, peak) = measure(&Folder::new().command(args));
        assert!(run.code == 1 && run.stderr.contains(&format!("{mebibytes} MiB")), "{run:?}");
        assert!(peak <= (mebibytes + 32) << 20, "`{args}` took {peak} bytes");
    }
}

/// Thirty pieces, and so many moves that each cycle `length` of them.
fn with_many_moves(moves: usize, length: usize) -> Folder {
    let pieces = (0..30).map(|piece| format!("p{piece}")).collect_vec();
    let names = (0..3).map(|_| 'a'..='z').multi_cartesian_product().map(String::from_iter);
    let cycles = pieces.iter().permutations(length).map(|cycle| cycle.iter().join(" "));
    let lines = names.zip(cycles).map(|(name, cycle)| format!("move M{name} {{ ({cycle}) }}\n"));
    let folder = Folder::new();
    let orbit = format!("orbit all {{ {} }}\n", pieces.join(" "));
    folder.write("many.puz", &(orbit + &lines.take(moves).join("")));
    folder
}

#[test]
fn planning_keeps_within_the_limit() {
    let folder = Folder::new();
    for question in ["square1", "square1 --metric twist --depth 6"] {
        let run = folder.run_within(&format!("analyze {question} --explain"), 64);
        assert!(run.code == 0 && run.stdout.contains("435891456000"), "{run:?}");
    }
}

#[test]
fn thousands_of_moves_fit_a_small_limit() {
    let run =
        with_many_moves(11 * 29 * 28, 3).run_within("analyze many.puz --depth 1 --format csv", 64);
    // Of the 4,060 triples, the moves cycle all but the 969 that lie among the last 19 pieces.
    assert!(run.code == 0 && run.stdout.contains(&format!(",1,{},", 2 * (4060 - 969))), "{run:?}");
}

#[test]
fn a_definition_that_is_too_large_to_compile_is_refused_within_the_limit() {
    let folder = with_many_moves(9000, 30);
    for command in ["analyze", "test"] {
        let run = folder.run_within(&format!("{command} many.puz"), 4);
        assert!(run.code == 4 && run.stderr.contains("the limit of 4.0 MiB"), "{run:?}");
    }
}
