//! Puzzles made by cutting a solid, against other programs' figures and the listed definitions.

use itertools::Itertools;
use num_bigint::BigUint;
use puzzlec::Puzzle;
use serde_json::Value;

use crate::common::Folder;

/// As built by PuzzleGeometry in cubing.js 0.56.0, with orders from a separate Schreier-Sims: a
/// name, the solid, its cuts, its pieces, its tracks as PIECESxSTICKERS*COUNT, the moves without and
/// with the middle layers, how many times larger those make the group, and its order without them.
const CUT_PUZZLES: &str = "\
2x2x2 | cube | face 0 | 8 | 8x3 | 6 | 6 | 1 | 88179840
3x3x3 | cube | face 0.333333333333333 | 26 | 8x3 12x2 | 6 | 9 | 24 | 43252003274489856000
4x4x4 | cube | face 0.5, face 0 | 56 | 8x3 24x2 24x1 | 12 | 12 | 1 | 16972688908618238933770849245964147960401887232000000000
5x5x5 | cube | face 0.6, face 0.2 | 98 | 8x3 24x2 12x2 24x1*2 | 12 | 15 | 24 | 2582636272886959379162819698174683585918088940054237132144778804568925405184000000000000000
skewb | cube | vertex 0 | 14 | 4x3*2 6x1 | 8 | 8 | 1 | 37791360
master skewb | cube | vertex 0.275 | 50 | 4x3*2 12x2 12x1*2 6x1 | 8 | 12 | 1 | 519174587406715854331576320000000
dino | cube | vertex 1/sqrt(3) | 12 | 12x2 | 8 | 12 | 1 | 239500800
compy cube | cube | vertex 0.915641442663986 | 26 | 1x3*8 12x2 | 8 | 12 | 12 | 1571364748800
helicopter | cube | edge sqrt(1/2) | 32 | 8x3 6x1*4 | 12 | 18 | 24 | 11848661611315200000
curvy copter | cube | edge 0.83 | 50 | 8x3 1x2*12 6x1*4 | 12 | 18 | 24 | 3033257372496691200000
little chop | cube | edge 0 | 24 | 24x1 | 12 | 12 | 1 | 310224200866619719680000
pyramorphix | tetrahedron | edge 0 | 8 | 4x3 4x1 | 6 | 6 | 1 | 96
mastermorphix | tetrahedron | edge 0.346184634065199 | 26 | 4x3 1x2*6 4x1*4 | 6 | 9 | 4 | 5308416
tetraminx | tetrahedron | vertex 0.333333333333333 | 10 | 4x3 6x2 | 8 | 8 | 1 | 11197440
pyraminx | tetrahedron | vertex 0.333333333333333, vertex 1.66666666666667 | 14 | 4x3*2 6x2 | 8 | 12 | 3 | 302330880
master pyraminx | tetrahedron | vertex 0, vertex 1, vertex 2 | 30 | 4x3*2 12x2 6x2 4x1 | 16 | 16 | 1 | 2606705554489344000
Jing pyraminx | tetrahedron | face 0 | 14 | 4x3 6x2 4x1 | 8 | 8 | 1 | 44789760
skewb diamond | octahedron | face 0 | 14 | 6x4 4x1*2 | 8 | 8 | 1 | 1658880
FTO | octahedron | face 0.333333333333333 | 42 | 6x4 12x2 12x1*2 | 8 | 12 | 1 | 158260810061489362698240000000
Christopher's jewel | octahedron | vertex 0.577350269189626 | 18 | 1x4*6 12x2 | 6 | 9 | 24 | 2009078326886400
Trajber's octahedron | octahedron | vertex 0.433012701892219 | 26 | 1x4*6 12x2 8x1 | 6 | 9 | 24 | 40503019070029824000
megaminx | dodecahedron | face 0.7 | 62 | 20x3 30x2 | 12 | 18 | 60 | 100669616553523347122516032313645505168688116411019768627200000000000
pyraminx crystal | dodecahedron | face 0.447213595499989 | 50 | 20x3 30x2 | 12 | 18 | 1 | 100669616553523347122516032313645505168688116411019768627200000000000
pentultimate | dodecahedron | face 0 | 32 | 20x3 12x1 | 12 | 12 | 1 | 338614404853905491534363492352000000
starminx | dodecahedron | vertex 0.937962370425399 | 62 | 1x3*20 30x2 | 20 | 30 | 60 | 248270459431215031814452911028288348886138880000000
gigaminx | dodecahedron | face 0.64, face 0.82 | 242 | 20x3 60x2 30x2 60x1*2 | 24 | 30 | 60 | 7249916014473550219780653917055651740579044062997458931288300761579821507662188022238339961601464114791112991896140479809177394189178437806247299326117445956040790258304955085960206737145295599860877721433824947980952619371440451393889368335790480258259904102400000000000000000000000000000000000000000000000000000
icosamate | icosahedron | vertex 0 | 32 | 12x5 20x1 | 12 | 12 | 1 | 71128171054676736000000000000000000
2x2x2 + dino | cube | face 0, vertex 0.577350269189626 | 24 | 24x2 | 14 | 18 | 1 | 620448401733239439360000
";

/// The published hardest positions: a puzzle, a metric, the distance and a scramble.
const WITNESSES: &str = "\
cubes/nxn | sstm | 28 | 2R2 U2 2R U2 2R2 U 2R' U2 2R' U2 2R U 2R' U' 2R2 U' 2R' U2 2R U' 2R U2 2R U 2R U' 2R' U'
cubes/nxn | sqtm | 35 | U' 2R' U2 2R U' 2R' U2 2R U2 2R' U' 2R' U 2R' U' 2R' U 2R U 2R' U 2R U' 2R U 2R' U2 2R' U' 2R' U'
cubes/nxn | obqtm | 62 | r U2 r U r' U' r2 U' r' U2 r2 U2 r U' r' U' r' U2 r' U r U' r' U r U2 r U r' U r' U r2 U2 r U' r2 U2 r U r U r' U2 r U' r U2 r'
pyraminxes/tips | htm | 15 | U R U R' U L' R' L' U' L B' u l r b
pyraminxes/master | obtm | 20 | Uw Rw Lw Bw' L R' Rw Bw U' Rw Uw' B' L' Uw' R' U' Rw' B' L' Bw
cubes/cuboid --set width=2 --set height=2 --set depth=1 | htm | 3 | R U R
cubes/cuboid --set width=3 --set height=2 --set depth=1 | htm | 6 | R U R U R U
cubes/cuboid --set width=3 --set height=3 --set depth=1 | htm | 8 | U L U R L U L D
cubes/cuboid --set width=2 --set height=3 --set depth=2 | htm | 14 | U R2 U R2 U2 R2 F2 U F2 D2 R2 U R2 D
cubes/cuboid --set width=2 --set height=3 --set depth=2 | qtm | 15 | U R2 U R2 U' R2 F2 U' R2 U' R2 U F2 U' R2
cubes/cuboid --set width=3 --set height=2 --set depth=3 | htm | 18 | U R2 U F2 U2 R2 U' B2 L2 U2 L2 U' L2 F2 U' L2 F2 L2
cubes/cuboid --set width=3 --set height=2 --set depth=3 | qtm | 19 | U R2 U R2 U2 F2 U' F2 L2 B2 R2 D L2 U2 F2 U' R2
";

const CUBE: &str = "solid cube\ncut face into 3\n";

fn rows<const N: usize>(table: &str) -> impl Iterator<Item = [&str; N]> {
    table.lines().map(|line| line.split(" | ").collect_array().unwrap())
}

/// Runs a command in a folder where `p.puz` is `definition`.
fn json(definition: &str, arguments: &str) -> Value {
    let folder = Folder::new();
    folder.write("p.puz", definition);
    let run = folder.run(&format!("{arguments} --format json"));
    assert_eq!(run.code, 0, "{definition}\n{arguments}\n{}", run.stderr);
    serde_json::from_str(&run.stdout).unwrap()
}

fn apply(definition: &str, sequence: &str) -> Value {
    json(definition, &format!("apply p.puz \"{sequence}\""))
}

/// Checks the `expect` lines of a definition, or of the shipped ones that `arguments` name.
fn claims(definition: &str, arguments: &str) {
    let folder = Folder::new();
    folder.write("p.puz", definition);
    let run = folder.run(&format!("test {arguments}"));
    let is_sound = run.stdout.starts_with("ok") && run.stdout.ends_with(" passed, 0 failed\n");
    assert!(is_sound, "{definition}\n{arguments}\n{}{}", run.stdout, run.stderr);
}

fn holds(definition: &str) {
    claims(definition, "p.puz");
}

fn orbits(definition: &str) -> String {
    let summary = json(definition, "check p.puz");
    let orbit = |orbit: &Value| format!("{} {}", orbit["pieces"], orbit["name"].as_str().unwrap());
    summary["orbits"].as_array().unwrap().iter().map(orbit).join(", ")
}

#[test]
fn pieces_tracks_and_orders_are_those_of_puzzle_geometry() {
    for [name, solid, cuts, pieces, tracks, moves, slices, index, order] in rows(CUT_PUZZLES) {
        let definition = format!("solid {solid}\ncut {}\n", cuts.replace(", ", "\ncut "));
        let geometry = json(&definition, "check p.puz")["geometry"].take();
        assert_eq!(geometry["pieces"].to_string(), pieces, "{name}");

        let found = geometry["tracks"].as_array().unwrap().iter().flat_map(|track| {
            let size = format!("{}x{}", track["pieces"], track["stickers"]);
            vec![size; track["count"].as_u64().unwrap() as usize]
        });
        let wanted = tracks.split(' ').flat_map(|track| {
            let (size, count) = track.split_once('*').unwrap_or((track, "1"));
            vec![size; count.parse().unwrap()]
        });
        assert_eq!(found.sorted().collect_vec(), wanted.sorted().collect_vec(), "{name}");

        let with_middle = order.parse::<BigUint>().unwrap() * index.parse::<BigUint>().unwrap();
        let lists =
            [("", moves, order.to_owned()), ("--moves slices", slices, with_middle.to_string())];
        for (list, moves, order) in lists {
            let analysis =
                json(&definition, &format!("analyze p.puz --depth 0 --no-symmetry {list}"));
            assert_eq!(analysis["group_order"], order, "{name} {list}");
            let listed = analysis["studies"][0]["moves"].as_array().unwrap().len();
            assert_eq!(listed.to_string(), moves, "{name} {list}");
        }
    }
}

#[test]
fn the_shipped_definitions_meet_their_claims() {
    claims("", "cubes/nxn cubes/cuboid pyraminxes/master fto redi");
    claims("", "minxes/kilominx minxes/master-kilominx minxes/elite-kilominx");
    claims("", "minxes/gigaminx minxes/teraminx minxes/crystal");
    for size in [2, 3, 5] {
        claims("", &format!("cubes/nxn --set n={size}"));
    }
    for (width, height, depth) in [(2, 2, 1), (3, 2, 1), (3, 3, 1), (3, 2, 3)] {
        let sizes = format!("--set width={width} --set height={height} --set depth={depth}");
        claims("", &format!("cubes/cuboid {sizes}"));
    }
    // The whole table of the first takes too long here. The sizes are the published ones.
    holds(
        "use \"pyraminxes/tips\"\nexpect positions 75582720\nexpect solved htm [1 16 136 896 5456]",
    );
    for (moves, positions) in [("U,2R", "274337280000"), ("U,r", "11531051654234112000000")] {
        let analysis = json("", &format!("analyze cubes/nxn --moves {moves} --depth 0"));
        assert_eq!(analysis["positions"], positions);
    }
}

#[test]
fn witnesses_cost_what_is_published() {
    for [puzzle, metric, distance, scramble] in rows(WITNESSES) {
        let applied = json("", &format!("apply {puzzle} \"{scramble}\""));
        assert_eq!(applied["lengths"][metric].to_string(), distance, "{puzzle} {metric}");
    }
}

/// The published counts of canonical sequences. Of the 2,073 in `btm`, three pairs make one position
/// each, since half turns of two middle blocks commute.
#[test]
fn families_make_the_metrics_of_big_cubes() {
    holds(
        "use \"cubes/nxn\"
         expect solved obtm [1 27 567]
         expect solved obqtm [1 18]
         expect solved sstm [1 36 999]
         expect solved sqtm [1 24]
         expect solved btm [1 54 2070]",
    );
}

#[test]
fn a_cut_cube_is_the_listed_cube() {
    let sequences = ["R U F' D2 L B'", "M E' S2 r u' f l2 d b'", "x R y' U z2 Rw Lv [m: R U F]"];
    for sequence in sequences {
        let [cut, listed] = [CUBE, "use \"333\""].map(|definition| apply(definition, sequence));
        assert_eq!(cut["facelets"], listed["facelets"], "{sequence}");
        assert_eq!(cut["lengths"]["qtm"], listed["lengths"]["qtm"], "{sequence}");
    }
    // These depend on the reference stickers and on the frame.
    holds(&format!(
        "{CUBE}study eo {{ goal oriented(edges) }}
         study cross {{ goal solved(DF DR DB DL) }}
         expect eo htm [1 2 25 202 620 900 285 13]
         expect cross htm [1 15 158 1394 9809 46381 97254 34966 102]"
    ));
}

#[test]
fn renamed_moves_are_the_listed_puzzles_moves() {
    let skewb = "solid cube\ncut vertex 0\nmove U = UBL\nmove L = FDL\nmove R = RBD\nmove B = DLB";
    let pyraminx = "use \"pyraminxes/tips\"\nhide tips";
    for (cut, listed) in [(skewb, "use \"skewb\""), (pyraminx, "use \"pyraminx\"")] {
        let [cut, listed] = [cut, listed].map(|definition| apply(definition, "U L' R B U' R L B'"));
        assert_eq!(cut["order"], listed["order"]);
        let letters = |applied: &Value| applied["facelets"].as_str().unwrap().chars().collect_vec();
        // A face's letters are the same, though a listed puzzle's rows only follow from its names.
        let faces = |applied| {
            let letters = letters(applied);
            let size = if letters.len() == 30 { 5 } else { 6 };
            letters.chunks(size).map(|face| face.iter().sorted().join("")).collect_vec()
        };
        assert_eq!(faces(&cut), faces(&listed));
    }
    // `Rv` turns as the file's `R` does, and not as the face R.
    assert_eq!(apply(skewb, "Rv")["cycles"], apply(skewb, "DBRv")["cycles"]);
    assert_eq!(apply(pyraminx, "Rv")["cycles"], apply(pyraminx, "FRDv")["cycles"]);
    holds(&format!("{skewb}\nexpect positions 3149280\nexpect solved htm [1 8 48 288 1728 10248]"));
    assert_eq!(json(skewb, "solve p.puz \"UBL DFL\"")["solution"], "L' U'");
}

#[test]
fn every_spelling_of_a_block_is_the_same_turn() {
    let definition = "solid cube\ncut face into 5";
    let spellings: [&[&str]; 6] = [
        &["Rw", "r", "2Rw", "2r", "1-2Rw", "R 2R", "4-5Lw'", "3Lw x"],
        &["3Rw", "3r", "1-3r", "Rw M'", "Lw x"],
        &["2-3Rw", "2-3r", "2-3R", "2R 3R", "3-4l'"],
        &["M E S", "3L 3D 3F", "3R' 3U' 3B'"],
        &["R", "1R", "5L'"],
        &["x y z", "Rv Uv Fv", "Lv' Dv' Bv'", "4Rw L' 4Uw D' 4Fw B'"],
    ];
    for same in spellings {
        let cycles = same.iter().map(|sequence| apply(definition, sequence)["cycles"].to_string());
        assert_eq!(cycles.unique().count(), 1, "{same:?}");
    }
}

#[test]
fn pieces_and_orbits_have_their_usual_names() {
    assert_eq!(orbits("solid cube\ncut face into 4"), "8 corners, 24 wings, 24 centers");
    assert_eq!(
        orbits("solid cube\ncut face into 6"),
        "8 corners, 24 wings1, 24 wings2, 24 x_centers1, 24 x_centers2, 48 obliques"
    );
    assert_eq!(orbits("solid tetrahedron\ncut vertex into 3"), "4 corners, 4 tips, 6 edges");
    // Two caps, and three rings of which the middle is the core and so is in six parts.
    let rings = json("solid octahedron\ncut U D at 0.7, 0.9", "check p.puz");
    assert_eq!(rings["geometry"]["pieces"], 10);

    let cycles = apply("solid cube\ncut face into 6", "2R")["cycles"].take();
    assert_eq!(cycles["wings1"], "(UFr2 BUr2 DBr2 FDr2)");
    assert_eq!(cycles["obliques"], "(Uf3r2 Bu3r2 Db3r2 Fd3r2) (Ub3r2 Bd3r2 Df3r2 Fu3r2)");
    // Names are read in any order.
    let written = "solid cube\ncut face into 6\ngoal some = solved(FUr2 Ur2f3)\nfuse Uf2r2 Ur2f3";
    assert_eq!(apply(written, "2R")["solved"], false);
}

#[test]
fn a_file_changes_what_the_cuts_yield() {
    holds(&format!(
        "{CUBE}show twist\nexpect positions 88580102706155225088000\nexpect order(R U) 420"
    ));
    holds(&format!(
        "{CUBE}alike faces U D\nalike faces F B\nalike faces R L\nexpect positions 10863756288000"
    ));
    holds(&format!("{CUBE}hide edges centers\nexpect positions 3674160"));
    holds(&format!("{CUBE}hide edges centers\nframe fixed\nexpect positions 88179840"));
    holds(&format!("{CUBE}rotation w = faces (U R F) (D L B)\nexpect order(w y' x') 1"));
    holds(&format!("{CUBE}move r = 2R\nexpect order(r M) 1\nexpect order(Rw M R') 1"));
    holds(&format!(
        "{CUBE}orbit beads {{ a b c }}\nmove A {{ beads (a b c) }}\nexpect order(A R) 12"
    ));
    // Marked, the 24 centres are all distinct: the group's order, in any of 24 grips.
    holds(
        "solid cube\ncut face into 4\nshow twist centers
         expect positions 707195371192426622240452051915172831683411968000000000",
    );
}

#[test]
fn positions_are_read_from_facelets() {
    let floppy = "solid cuboid 3x3x1\ncut R U into 3";
    for (definition, scramble) in
        [(floppy, "R2 U2 L2"), ("solid cube\ncut face into 4", "Rw U' 2F")]
    {
        let facelets = apply(definition, scramble)["facelets"].take();
        let solution =
            json(definition, &format!("solve p.puz --optimal {facelets}"))["solution"].take();
        let undone = apply(definition, &format!("{scramble} {}", solution.as_str().unwrap()));
        assert_eq!(undone["solved"], true, "{definition}");
    }
}

#[test]
fn mistakes_name_their_cause() {
    let sources = [
        "cut face 0",
        "solid cube\ncut face 1\ncut vertex -1.8",
        "solid cuboid 2 by 2 by 3\ncut vertex 0",
        "solid cube\ncut U into 2\ncut R F into 3",
        "solid dodecahedron\ncut U F at 0.7",
        "solid octahedron\ncut face 0.3333333",
        "solid cube\ncut face into 2.5\ncut face into 1000000000\ncut UD at 0\ncut vertx 0",
        "solid cube\ncut face into 1",
        "solid icosahedron\ncut edge into 49",
        "solid cube\ncut face into 50\ncut edge 0.3",
        "solid cube\ncut face 0.5 -0.5",
        "solid cube\ncut face",
        "solid cuboid\ncut face 0",
        "solid cuboid 2 by 0 by 2\ncut face 0",
        "solid cube\ncut face 0\nhide corner",
        "solid cube\ncut face 0\nhide corners",
        "solid cube\ncut face 0\norbit corners { a b }",
        "use \"333\"\nshow twist centers",
        "solid cuboid 2x3x2\ncut face 0\nrotation x = faces (F U B D)\nmetric m = powers <R slice>",
    ];
    let folder = Folder::new();
    let shown = |source: &&str| {
        folder.write("bad.puz", source);
        let run = folder.run("check bad.puz");
        assert_eq!(run.code, 1, "{source}");
        let errors = run.stderr.lines().map(str::trim_end).join("\n");
        format!("----- source\n{source}\n----- errors\n{errors}\n")
    };
    let text = sources.iter().map(shown).join("\n");
    insta::with_settings!({ omit_expression => true }, { insta::assert_snapshot!(text) });
}

#[test]
fn any_depth_gives_a_puzzle_or_a_message() {
    for solid in ["tetrahedron", "cube", "octahedron", "dodecahedron", "icosahedron"] {
        for (feature, depth) in
            ["face", "edge", "vertex"].iter().cartesian_product([0.55, 0.8, 0.97])
        {
            let definition = format!("solid {solid}\ncut {feature} {depth}\nshow twist");
            assert!(Puzzle::parse("p", &definition).is_ok(), "{definition}");
        }
    }
    // Between 7 and 12 digits of 1/sqrt(3), a Dino Cube turns from slivers into the real thing.
    for digits in 7..=15 {
        let definition = format!("solid cube\ncut vertex {:.digits$}", 3f64.sqrt().recip());
        match Puzzle::parse("p", &definition) {
            Ok(_) => assert_eq!(orbits(&definition), "12 edges"),
            Err(error) => assert!(digits < 12 && error.to_string().contains("sliver"), "{error}"),
        }
    }
}
