//! What is written reads back as the same thing.

use itertools::Itertools;
use puzzlec_group::Perm;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::{Random, rounds};
use crate::plan::Reader;
use crate::puzzle::{FaceNames, MoveKind, PRIMES, Power, Puzzle, Sequence, Term};

/// Names that run into each other and into amounts, and phrases that look like moves.
const AWKWARD: &str = "
    orbit beads { p[0..13] }
    move A { (p[0..7]) }
    move A2 { (p[3..12]) }
    move AB { (p[0] p[12] p[5]) }
    move B { (p[8..13]) }
    move 2B { (p[1] p[9]) }
    notation \"B\" = A
    notation \"B2\" = AB'
    notation \"<n>!\" = A2<n> 2B<n>
    notation \"A<a>/<b>\" = A<a> AB<b>'
";

fn sequence(puzzle: &Puzzle, depth: usize, random: &mut Random) -> Sequence {
    let bases = puzzle.moves.iter().positions(|m| m.kind != MoveKind::Mirror).collect_vec();
    let term = |random: &mut Random| {
        let inner = |random: &mut Random| sequence(puzzle, depth - 1, random);
        match random.random_range(0..if depth > 0 { 10 } else { 7 }) {
            7 => {
                Term::Repeat(inner(random), *[1, -1, 2, -3, 1_000_000_007].choose(random).unwrap())
            }
            8 => Term::Commutator(inner(random), inner(random)),
            9 => Term::Conjugate(inner(random), inner(random)),
            _ => Term::Power(Power {
                base: *bases.choose(random).unwrap(),
                amount: random.random_range(-13..=13),
            }),
        }
    };
    Sequence((0..random.random_range(0..7)).map(|_| term(random)).collect())
}

#[test]
fn a_written_sequence_reads_back_however_it_is_pasted() {
    let shipped = ["333", "megaminx", "clock", "square1"].map(|name| Puzzle::load(name).unwrap());
    for mut puzzle in shipped.into_iter().chain([Puzzle::parse("awkward", AWKWARD).unwrap()]) {
        // Random moves would soon be blocked.
        (puzzle.bandages, puzzle.requirements) = Default::default();
        puzzle.moves.pop_if(|last| last.is_guarded());
        for mut random in rounds(150) {
            let sequence = sequence(&puzzle, 2, &mut random);
            let (effect, written) = (puzzle.perform(&sequence), puzzle.write(&sequence));
            let space = *["  ", "\t", "\u{A0}", "\r\n", " # a note\n"].choose(&mut random).unwrap();
            let prime = PRIMES.choose(&mut random).unwrap().to_string();
            for text in [written.clone(), written.replace(' ', space).replace('\'', &prime)] {
                assert_eq!(puzzle.read_scramble(&text, false).expect(&text), effect, "{text}");
            }
            let inverse = puzzle.write(&sequence.inverse());
            assert_eq!(
                puzzle.read_scramble(&inverse, false).unwrap(),
                effect.inverse(),
                "{inverse}"
            );
        }
    }
}

#[test]
fn a_printed_position_reads_back_in_every_form() {
    for name in ["333", "222", "skewb", "pyraminx", "megaminx", "cubes/supercube", "clock"] {
        let puzzle = Puzzle::load(name).unwrap();
        let (reader, rotations) = (Reader::new(&puzzle), puzzle.rotation_group());
        let read = |text: &str| match reader.read(text, None, false) {
            Ok(position) => position.perm,
            Err(refusal) => panic!("{name}: {text}: {}", refusal.error),
        };
        let faces = FaceNames::of(puzzle.solid.as_ref());
        for mut random in rounds(12) {
            let parts = (0..6).map(|_| puzzle.perform(&sequence(&puzzle, 1, &mut random)));
            let position = parts.reduce(|all, part| all.then(&part)).unwrap();
            let cycles = puzzle.cycles_of(&position).into_iter();
            assert_eq!(
                read(&cycles.map(|(orbit, cycles)| format!("{orbit} {cycles}")).join(" ")),
                position
            );

            let Some(facelets) = puzzle.facelets(&position) else { continue };
            assert_eq!(puzzle.facelets(&read(&facelets.to_lowercase())).unwrap(), facelets);

            // Any letters will do for colours, and leave open only how the solved puzzle is held.
            let mut letters = "WYGOPKMNCXQZ".chars().collect_vec();
            letters.shuffle(&mut random);
            let marks = match faces.are_letters() {
                true => facelets.split_inclusive(|_| true).collect_vec(),
                false => facelets.split(' ').collect(),
            };
            let colours = marks.iter().map(|mark| letters[faces.find(mark).unwrap()]);
            let colours = colours.format(["", " "].choose(&mut random).unwrap()).to_string();
            let found = puzzle.facelets(&read(&colours));
            let is_found = |rotation: &Perm| puzzle.facelets(&rotation.then(&position)) == found;
            assert!(rotations.iter().any(is_found), "{name}: {colours}");
        }
    }
}
