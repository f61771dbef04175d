//! Goals and studies, against tables that were counted without puzzlec.

use puzzlec::{AnalyzeOptions, Puzzle, Reach, Silent, Study};

use crate::common::Folder;

const CUBE: &str = "
use \"333\"
goal cross = solved(DF DR DB DL)
goal pair  = solved(DFR FR)
";

const CROSS: &[u64] = &[1, 15, 158, 1394, 9809, 46381, 97254, 34966, 102];
const PAIR: &[u64] = &[1, 9, 54, 195, 265, 50, 2];
const EO: &[u64] = &[1, 2, 25, 202, 620, 900, 285, 13];

fn analyze(definition: &str, ask: impl FnOnce(&mut AnalyzeOptions)) -> Vec<Study> {
    let mut options = AnalyzeOptions::default();
    options.reach = Reach::Complete;
    ask(&mut options);
    let puzzle = Puzzle::parse("test.puz", definition).unwrap();
    puzzle.analyze(&options, &Silent).unwrap().studies().to_vec()
}

fn counts(study: &Study) -> Vec<u64> {
    study.counts().iter().map(|count| count.try_into().unwrap()).collect()
}

/// The whole table of a study with these items, which must be the same with symmetry off.
fn table(definition: &str, items: &str) -> Vec<u64> {
    let definition = format!("{definition}\nstudy it {{ {items} }}");
    let [on, off] = [false, true].map(|no_symmetry| {
        let studies = analyze(&definition, |options| {
            options.studies = vec!["it".to_owned()];
            options.no_symmetry = no_symmetry;
        });
        assert!(studies[0].is_complete(), "{items}");
        counts(&studies[0])
    });
    assert_eq!(on, off, "{items}");
    on
}

/// Runs `puzzlec test` on a file, which must hold so many claims.
fn assert_claims(folder: &Folder, file: &str, claims: usize) {
    let run = folder.run(&format!("test {file} --format csv"));
    assert_eq!(run.code, 0, "{}{}", run.stdout, run.stderr);
    assert_eq!(run.stdout.matches("expect ").count(), claims, "{}", run.stdout);
}

fn assert_holds(definition: &str) {
    let folder = Folder::new();
    folder.write("test.puz", definition);
    assert_claims(&folder, "test.puz", definition.matches("expect ").count());
}

#[test]
fn the_shipped_3x3x3_steps_have_their_tables() {
    assert_claims(&Folder::new(), "studies/steps", 12);
}

#[test]
fn the_shipped_2x2x2_steps_have_their_tables() {
    assert_claims(&Folder::new(), "studies/222-steps", 10);
}

#[test]
fn the_fixed_and_opposite_crosses_are_as_lars_vandenbergh_counted_them() {
    let shipped = include_str!("../../puzzles/studies/cross.puz");
    let (all_but_neutral, _) = shipped.split_once("expect cases neutral").unwrap();
    let folder = Folder::new();
    folder.write("cross.puz", all_but_neutral);
    assert_claims(&folder, "cross.puz", 6);
}

#[test]
fn other_readings_of_guimonds_first_step() {
    let step = |test| {
        let goal = format!("count(stickers(D) showing U D) {test} under <x y>");
        table("use \"222\"", &format!("goal {goal}  cases corners"))
    };
    assert_eq!(step(">= 3"), [3223440, 445536, 5184]);
    assert_eq!(step("== 4"), [699984, 2189088, 762048, 23040]);
}

#[test]
fn thistlethwaites_four_phases() {
    let groups =
        ["<U D R L F B>", "<U D R L F2 B2>", "<U D R2 L2 F2 B2>", "<U2 D2 R2 L2 F2 B2>", "solved"];
    let tables: [&[u64]; 4] = [
        EO,
        &[1, 2, 17, 134, 1065, 8190, 54694, 267576, 560568, 187204, 3114],
        &[1, 2, 9, 36, 124, 530, 1806, 3732, 5158, 7070, 7218, 3202, 488, 24],
        &[
            1, 6, 27, 120, 519, 1932, 6484, 20310, 55034, 113892, 178495, 179196, 89728, 16176,
            1488, 144,
        ],
    ];
    for (phase, expected) in groups.windows(2).zip(tables) {
        assert_eq!(table(CUBE, &format!("moves {}  goal {}", phase[0], phase[1])), expected);
    }
}

#[test]
fn cases_are_told_apart_only_by_what_the_goal_looks_at() {
    assert_holds(&format!(
        "{CUBE}
        goal domino = oriented(edges corners) & among(FR FL BR BL)

        study fixed      {{ goal cross }}
        study opposite   {{ goal cross under <x2> }}
        study first_pair {{ from cross  goal cross & pair }}
        study two_gen    {{ moves <U R>  goal solved  metric qtm }}
        study domino     {{ goal domino }}
        study pair       {{ goal pair }}

        expect cases fixed 190_080
        expect cases opposite 5_109_350_400
        expect cases first_pair 384             # 8 * 3 * 8 * 2
        expect cases two_gen 73_483_200
        expect cases domino 2_217_093_120       # 2^11 * 3^7 * 12! / (8! 4!)
        expect cases pair 576
        "
    ));
}

#[test]
fn alike_pieces_need_not_be_declared_together() {
    assert_holds(
        "orbit beads { p[7] p[30] p[8] p[31] p[32] }
        alike p[7] p[8]
        alike p[30..=32]
        move A { (p[7] p[30] p[8] p[31] p[32]) }
        move B { (p[7] p[30]) }
        study all { }
        expect positions 10
        expect cases all 10",
    );
}

#[test]
fn one_goal_in_other_words_has_the_same_table() {
    let stickers = "count(stickers(DF) showing DF) == 1 & count(stickers(DR) showing DR) > 0";
    assert_eq!(table(CUBE, &format!("goal {stickers} & solved(BD LD)")), CROSS);
    assert_eq!(table(CUBE, "goal among(DFR) & among(FR) & oriented(DFR FR)"), PAIR);
    assert_eq!(table(CUBE, "goal !(!solved(DFR) | !!!solved(FR))"), PAIR);
    assert_eq!(
        table(CUBE, "goal pair under <m>"),
        table(CUBE, "goal solved(DFR FR) | solved(DFL FL)")
    );
    assert_eq!(
        table("use \"222\"", "goal oriented"),
        table("use \"222\"", "goal oriented(corners)")
    );
}

/// Every arrangement of four beads is reached, and the first row counts those in which a goal holds.
const BEADS: &str = "
orbit beads { a b c d }
move A { (a b c d) }
move B { (a b) }
";

fn holding(goal: &str) -> u64 {
    let table = table(BEADS, &format!("goal {goal}  cases beads"));
    assert_eq!(table.iter().sum::<u64>(), 24, "{goal}");
    table[0]
}

#[test]
fn not_binds_before_and_and_and_before_or() {
    assert_eq!(holding("!solved(a) & solved(b)"), 6 - 2);
    assert_eq!(holding("!(solved(a) & solved(b))"), 24 - 2);
    assert_eq!(holding("solved(a) | solved(b) & solved(c)"), 6 + 2 - 1);
    assert_eq!(holding("(solved(a) | solved(b)) & solved(c)"), 2 + 2 - 1);
}

#[test]
fn under_binds_last() {
    let either = table(CUBE, "goal solved(DF DR) | solved(DB DL)");
    assert_eq!(table(CUBE, "goal solved(DF) & solved(DR) under <y2>"), either);
}

#[test]
fn a_count_takes_every_comparison() {
    // Of the 24 arrangements, 4 have neither of a and b in those two slots, 16 one, and 4 both.
    let tests = [("== 1", 16), ("!= 1", 8), ("< 1", 4), ("<= 1", 20), ("> 1", 4), (">= 1", 20)];
    for (test, expected) in tests {
        assert_eq!(
            holding(&format!("count(stickers(a b) showing a b) {test}")),
            expected,
            "{test}"
        );
    }
    assert_eq!(holding("count(stickers(a b) showing a) < 1"), 12);
    assert_eq!(holding("count(stickers(a b c) showing a) > 0"), 18);
}

#[test]
fn subgroups_positions_and_places_are_goals() {
    assert_eq!(holding("<A>"), 4);
    assert_eq!(holding("after(A B)"), 1);
    assert_eq!(holding("among(a b)"), 4);
    // A takes a to b, so only one reading of `after` and `count` lets both hold.
    assert_eq!(holding("after(A) & count(stickers(b) showing a) == 1"), 1);
}

#[test]
fn use_brings_goals_but_not_studies_and_a_goal_can_be_replaced() {
    let folder = Folder::new();
    let base = "goal both = first & solved(b)\ngoal first = solved(a)\nstudy old { goal both }";
    folder.write("base.puz", &format!("{BEADS}{base}"));
    let derived = "use \"base\"\ngoal first = solved(a c)\nstudy new { goal both }";
    folder.write("derived.puz", &format!("{derived}\nexpect cases new 24"));
    assert_claims(&folder, "derived.puz", 1);
    let run = folder.run("analyze derived.puz --study old");
    assert!(run.stderr.contains("there is no study named `old`"), "{run:?}");
}

const STUDIES: &str = "
study one { goal solved(a) }
study two slow { goal solved(a b) }
slow study three { goal solved(a b c) }
study turn {
  moves <A>
  metric qtm; goal solved(b)
}
study late { slow }
";

fn ran(ask: impl FnOnce(&mut AnalyzeOptions)) -> Vec<(String, Vec<u64>)> {
    let studies = analyze(&format!("{BEADS}{STUDIES}"), ask);
    studies.iter().map(|study| (study.name().to_owned(), counts(study))).collect()
}

fn sizes(ask: impl FnOnce(&mut AnalyzeOptions)) -> String {
    let size = |(name, counts): (_, Vec<u64>)| format!("{name}: {}", counts.iter().sum::<u64>());
    ran(ask).into_iter().map(size).collect::<Vec<_>>().join(", ")
}

#[test]
fn the_options_choose_the_studies() {
    assert_eq!(sizes(|_| ()), "solved: 24, one: 4, turn: 4");
    let named = ["three", "SOLVED", "two", "late", "three"].map(str::to_owned).to_vec();
    assert_eq!(sizes(|o| o.studies = named), "three: 24, solved: 24, two: 12, late: 24");
    assert_eq!(sizes(|o| o.goal = Some(" among(a  b)".to_owned())), "among(a b): 6");
    assert_eq!(sizes(|o| o.from = Some("solved(a)".to_owned())), "solved: 6");
}

#[test]
fn the_options_override_a_studys_own_items() {
    let turn = |ask: fn(&mut AnalyzeOptions)| {
        let mut studies = ran(|options| {
            options.studies = vec!["turn".to_owned()];
            ask(options);
        });
        studies.pop().unwrap().1
    };
    assert_eq!(turn(|_| ()), [1, 2, 1]);
    assert_eq!(turn(|o| o.metric = Some("htm".to_owned())), [1, 3]);
    assert_eq!(turn(|o| o.moves = Some("B".to_owned())), [1, 1]);
    assert_eq!(turn(|o| o.goal = Some("solved | after(A2)".to_owned())), [2, 2]);
}

#[test]
fn claims_about_a_study_are_checked() {
    let definition = format!("{BEADS}{STUDIES}study order {{ moves <B> }}\n");
    assert_holds(&format!(
        "{definition}expect turn qtm [1 2]
        expect turn qtm <B> [1 1]
        expect order htm [1 1]
        expect gods_number turn qtm 2
        expect gods_number turn htm 1
        expect cases turn 4
        expect cases solved 24"
    ));
    let folder = Folder::new();
    for wrong in ["turn qtm [1 3]", "turn qtm [1 2 1 1]", "gods_number turn qtm 1", "cases one 5"] {
        folder.write("wrong.puz", &format!("{definition}expect {wrong}"));
        let run = folder.run("test wrong.puz");
        assert_eq!(run.code, 1, "{wrong}");
        assert!(run.stdout.contains(wrong), "{run:?}");
    }
}

/// A subgroup goal holds in every free rotation, also where the study's moves cannot turn the cube.
#[test]
fn a_subgroup_is_reached_however_the_case_is_held() {
    assert_eq!(table("use \"222\"", "moves <U R F>  from after(R x)  goal <U R>"), [1]);
    let step = "from solved(UFR URB UBL ULF)  goal <U R>";
    assert_eq!(table("use \"222\"", &format!("moves <U R F>  {step}")), table("use \"222\"", step));
}

/// The moves make the even permutations, so the odd rotation joins no two cases: `a` is home, one
/// move away in two places, or two moves away in the other two.
#[test]
fn a_rotation_that_only_looks_reached_joins_no_cases() {
    let even = "orbit p { a b c d e }
        rotation r { p (a b) }
        move A { p (a c d) }
        move B { p (b c d) }
        move C { p (c d e) }";
    assert_eq!(table(even, "goal <A B C> & solved(a)"), [1, 2, 2]);
}

#[test]
fn a_symmetry_of_the_moves_alone_shares_no_table_beyond_them() {
    let pairs = "orbit p { a b c g }
        orbit q { d e f h }
        move A { p (a b) (c g) }
        move B { q (d e) (f h) }
        move C { q (d f) }";
    let goal = "count(stickers(b) showing c) == 1 | count(stickers(e) showing f) == 1";
    assert_eq!(table(pairs, &format!("moves <A B>  from after(C)  goal {goal}")), [0, 1]);
}

/// A plain listing of the 8! orders of the corners splits them into 116 double cosets of the two
/// layers' turns and the rotations.
#[test]
fn cosets_that_rotations_fix_are_counted() {
    let cosets = table(
        "use \"222\"\norbit corners twist 1 { UFR URB UBL ULF DRF DFL DLB DBR }",
        "goal <U D>",
    );
    assert_eq!((cosets[0], cosets.iter().sum::<u64>()), (1, 116));
}

#[test]
fn a_position_is_the_same_after_a_slice_turn_as_after_its_faces() {
    assert_eq!(table("use \"333\"", "from after(M)  goal solved(DFR DFL)"), [0, 0, 1]);
}

#[test]
fn a_face_stands_for_its_pieces_and_words_for_signs() {
    let with = |goal: &str| table(CUBE, &format!("moves <U R>  goal {goal}"));
    assert_eq!(with("solved(face F)"), with("solved(UFR ULF DRF DFL UF DF FR FL F)"));
    assert_eq!(table(CUBE, "goal not (not solved(DF DR) or not solved(DB DL)) and cross"), CROSS);
}
