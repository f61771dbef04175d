//! The files that the program writes for a user are whole or as they were.

use std::fs::{self, File, Permissions};
use std::io::{Read, Seek};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::common::{Folder, Run};

/// Commands that each end with a file's name, and its ending.
const WRITERS: [(&str, &str); 4] = [
    ("draw 222 R --output", "svg"),
    ("analyze 222 --depth 2 --plot", "svg"),
    ("merge shares.json --plot", "svg"),
    (
        "algs 222 --moves U --from 'solved(DRF DFL DLB DBR UFR URB UBL ULF)' --no-cache --sheet",
        "html",
    ),
];

fn names(folder: &Folder) -> usize {
    fs::read_dir(folder.path("")).unwrap().count()
}

fn read(folder: &Folder, name: &str) -> String {
    fs::read_to_string(folder.path(name)).unwrap()
}

#[test]
fn a_failed_write_leaves_the_old_file_and_no_other() {
    for (command, ending) in WRITERS {
        let folder = Folder::new();
        folder.write("shares.json", &folder.run("analyze 222 --depth 2 --shard 1/1").stdout);
        let [new, old, linked, long] =
            ["new", "old", "linked", "long"].map(|it| format!("{it}.{ending}"));
        let kept =
            [(&old, "mine".to_owned()), (&linked, "ours".into()), (&long, "x".repeat(99_999))];
        kept.iter().for_each(|(name, text)| folder.write(name, text));
        fs::hard_link(folder.path(&linked), folder.path("twin")).unwrap();
        fs::hard_link(folder.path(&long), folder.path("long twin")).unwrap();
        for name in [&new, &old, &linked, &long] {
            let run = Run::of(&mut folder.command_with_room(&format!("{command} {name}"), 100));
            assert!(run.code == 4 && run.stderr.contains(name), "{command}: {run:?}");
        }
        assert!(kept.iter().all(|(name, text)| read(&folder, name) == *text), "{command}");
        assert_eq!(names(&folder), 6, "{command}");
    }
}

#[test]
fn links_and_permissions_are_kept() {
    let folder = Folder::new();
    let picture = folder.run("draw 222 R").stdout;
    let draw = |name: &str| folder.run(&format!("draw 222 R --output {name}")).code;
    let mode = |name| fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o777;

    folder.write("real.svg", "old");
    assert_eq!((draw("new.svg"), mode("new.svg")), (0, mode("real.svg")));
    fs::set_permissions(folder.path("real.svg"), Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(folder.path("in")).unwrap();
    for (link, target) in [("in/link.svg", "real.svg"), ("in/dangling.svg", "absent.svg")] {
        symlink(format!("../{target}"), folder.path(link)).unwrap();
        assert_eq!((draw(link), &read(&folder, target)), (0, &picture));
        assert!(folder.path(link).is_symlink());
    }
    assert_eq!(mode("real.svg"), 0o640);

    for old in ["short".into(), "long".repeat(10_000)] {
        folder.write("one.svg", &old);
        let _ = fs::hard_link(folder.path("one.svg"), folder.path("twin.svg"));
        assert_eq!((draw("one.svg"), &read(&folder, "twin.svg")), (0, &picture));
    }
    symlink("circle.svg", folder.path("circle.svg")).unwrap();
    assert_eq!(draw("circle.svg"), 1);
}

#[test]
fn a_link_to_standard_output_writes_there() {
    let folder = Folder::new();
    let picture = folder.run("draw 222 R").stdout;
    symlink("/dev/stdout", folder.path("out.svg")).unwrap();
    assert_eq!(folder.run("draw 222 R --output out.svg").stdout, picture);

    let mut file = File::create_new(folder.path("redirected")).unwrap();
    let mut command = folder.command("draw 222 R --output out.svg");
    assert!(command.stdout(file.try_clone().unwrap()).status().unwrap().success());
    let mut written = String::new();
    file.rewind().and_then(|()| file.read_to_string(&mut written)).unwrap();
    assert_eq!(written, picture);
}
