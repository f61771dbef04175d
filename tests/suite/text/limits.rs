//! Input past a limit is refused, and input that only looks huge is not. Every run has a cap on its
//! memory and processor time, far below what it would take to spell the input out.

use std::os::unix::process::CommandExt;

use crate::common::Folder;

const MEMORY: u64 = 768 << 20;
const SECONDS: u64 = 20;

/// The exit code, and all that was printed.
fn capped(folder: &Folder, args: &str) -> (Option<i32>, String) {
    let mut command = folder.command(args);
    let cap = || {
        for (resource, most) in [(libc::RLIMIT_DATA, MEMORY), (libc::RLIMIT_CPU, SECONDS)] {
            // SAFETY: the pointer is to a live value.
            if unsafe {
                libc::setrlimit(resource, &libc::rlimit { rlim_cur: most, rlim_max: most })
            } != 0
            {
                return Err(std::io::Error::last_os_error());
            }
        }
        Ok(())
    };
    // SAFETY: `cap` only makes system calls, which is allowed between a fork and an exec.
    let output = unsafe { command.pre_exec(cap) }.env("RAYON_NUM_THREADS", "2").output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into())
}

fn assert_refused(folder: &Folder, args: &str, words: &str) {
    let (code, said) = capped(folder, args);
    assert!(
        code == Some(1) && said.contains(words) && said.len() < 20_000,
        "{words}: {code:?} {said:.2000}"
    );
}

#[test]
fn a_definition_past_a_limit_is_refused() {
    let folder = Folder::new();
    let ring = "orbit p { p[0..60] }\nmove A { (p[0..60]) }\n";
    let doubling: String = (0..60).map(|n| format!("goal g{} = g{n} & !g{n}\n", n + 1)).collect();
    let deep = |open: &str| format!("{ring}{}", open.repeat(100_000));
    for (text, words) in [
        ("# padding\n".repeat(500_000), "is too large"),
        (format!("{ring}move B = {}", "(".repeat(1_000_000)), "nested too deeply"),
        (deep("if 1 == 1 {\n"), "nested too deeply"),
        (deep("if 1 == 1 { puzzle \"}\"; "), "nested too deeply"),
        (
            format!("if 1 == 1 {{ puzzle \"#\"; move B = {}", "[".repeat(100_000)),
            "nested too deeply",
        ),
        (format!("{ring}let x = {}1{}", "if(".repeat(60), ")".repeat(60)), "nested too deeply"),
        (format!("{ring}let x = {}", "split { 1 weight f(".repeat(60)), "nested too deeply"),
        ("orbit p twist 30000 { a b }\nmove A { (a b) }\ngoal g = oriented".into(), "too large"),
        (format!("{ring}let x = {}1", "1 + ".repeat(100_000)), "too long"),
        (format!("{ring}move {} = A", "B".repeat(1_000_000)), "name is too long"),
        ("orbit p { p[0..999999999999] }".into(), "limit"),
        ("orbit p { p[0..60000, 0..60000, 0..60000] }".into(), "limit"),
        ("orbit p twist 999999999999 { a }".into(), "too many stickers"),
        (format!("{ring}move B = A9999999999999999999"), "number is too long"),
        (format!("{ring}for k in 0..999999999999 {{ }}"), "loops of this definition"),
        (
            format!("{ring}for a in 0..999, b in 0..999, c in 0..999 if a < 0 {{ }}"),
            "loops of this definition",
        ),
        (format!("{ring}metric m = powers <A{{0..999999999}}>"), "loops of this definition"),
        (format!("{ring}for k in 0..20000 {{ move B{{k}} = A }}"), "too many moves"),
        (
            format!("{ring}for k in 0..2000 {{ move B{{k}}x = A }}\nnotation \"<move>+\" = <move>"),
            "too many patterns",
        ),
        (format!("{ring}goal g0 = solved(p[0])\n{doubling}"), "goal is too large"),
        (
            format!("{ring}rotation x {{ (p[0..60]) }}\nrotation y {{ (p[0] p[1]) }}"),
            "ways to hold",
        ),
    ] {
        folder.write("a.puz", &text);
        assert_refused(&folder, "check a.puz", words);
    }
    (0..40).for_each(|n| folder.write(&format!("{n}.puz"), &format!("use \"{}\"", n + 1)));
    assert_refused(&folder, "check 0.puz", "chain of `use` lines is too long");
    assert_refused(&folder, "check /dev/zero", "is too large");
}

#[test]
fn a_list_past_a_limit_is_refused() {
    let folder = Folder::new();
    assert_refused(&folder, "solve 222 --input /dev/zero", "`/dev/zero` is not text");
    folder.write("list.txt", &format!("R\n{}", "R U ".repeat((1 << 20) + 1)));
    let args = "solve 222 --input list.txt --memory 8G";
    assert_refused(&folder, args, "the position on line 2 is longer than 4.0 MiB");
    folder.write("list.txt", &format!("R\n{}", "(".repeat(1_000_000)));
    assert_refused(&folder, args, "nested too deeply");
}

#[test]
fn commutators_of_nothing_are_not_played_for_ever() {
    let nested = format!("{}{}", "[".repeat(60), ",]".repeat(60));
    assert_refused(&Folder::new(), &format!("apply square1 '{nested}'"), "too many moves");
}

#[test]
fn a_goal_takes_time_in_proportion_to_its_stickers() {
    let folder = Folder::new();
    folder.write("a.puz", "orbit p { p[0..65000] }\nmove A { (p[0] p[1]) }\ngoal g = solved & solved & solved & solved");
    assert_eq!(capped(&folder, "check a.puz").0, Some(0));
}

#[test]
fn a_repeat_is_taken_by_powers_in_every_command() {
    let folder = Folder::new();
    // 10^9 + 51 is 1 more than a multiple of 105, the order of `R U`.
    let many = "(R U)1000000051";
    folder.write("list.txt", many);
    folder.write("a.puz", &format!("use \"333\"\nmove X = {many}\nexpect order(X ({many})14) 7"));
    for (args, words) in [
        (format!("apply 333 '{many}'"), "2000000102 htm"),
        (format!("apply 333 '(({many})1000000051)1000000051'"), "105"),
        (format!("solve 333 '{many}'"), "U' R'"),
        (format!("solve 333 '{many}' --niss"), "Length  2 htm"),
        (format!("solve 333 '' --goal 'after({many})'"), "R U"),
        ("solve 333 --input list.txt".into(), "U' R'"),
        (format!("memo studies/bld '{many}'"), "corners"),
        (format!("analyze 333 --goal 'after({many})' --depth 1"), "18"),
        (format!("algs 333 --from 'after({many})'"), "U' R'"),
        (format!("scramble 333 --from 'after({many})'"), "R U"),
        ("test a.puz".into(), "1 passed"),
        // Blocked moves are played until the shape repeats.
        ("apply square1 '((1,0) / (-1,0))1000000000'".into(), "Solved      yes"),
        ("solve sliding '(R D L U)3000000000'".into(), "Length  0"),
    ] {
        let (code, said) = capped(&folder, &args);
        assert!(code == Some(0) && said.contains(words), "`{args}`: {code:?} {said}");
    }
}
