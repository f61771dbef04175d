//! `--memory` bounds the peak of the whole process.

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
