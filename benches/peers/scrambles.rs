//! The cases that solvers are given.

use std::fs;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;

use crate::Result;
use crate::programs::SCRAMBLES;

pub const CUBE_TURNS: &[&str] = &["", "2", "'"];
pub const MINX_TURNS: &[&str] = &["", "2", "2'", "'"];

/// A kind of 3x3x3 scramble: its file, and its number of turns.
pub type Cubes = (&'static str, usize);
pub const FIFTEEN_TURNS: Cubes = ("333-depth15.txt", 15);
pub const RANDOM: Cubes = ("333-random.txt", 60);

pub fn cubes((file, length): Cubes, count: usize) -> Result<Vec<String>> {
    let Ok(path) = SCRAMBLES.path().map(|folder| folder.join(file)) else {
        return Ok(seeded(&["U", "D", "F", "B", "R", "L"], CUBE_TURNS, length, count));
    };
    let text = fs::read_to_string(&path).map_err(|error| format!("{path:?}: {error}"))?;
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    Ok(lines.take(count).map(str::to_owned).collect())
}

/// Random turns, of which no two in a row are of one face.
pub fn seeded(faces: &[&str], turns: &[&str], length: usize, count: usize) -> Vec<String> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let scramble = |_| {
        let (mut last, mut made) = ("", Vec::new());
        while made.len() < length {
            let [face, turn] =
                [faces, turns].map(|all| *all.choose(&mut random).expect("there are some"));
            if std::mem::replace(&mut last, face) != face {
                made.push(format!("{face}{turn}"));
            }
        }
        made.join(" ")
    };
    (0..count).map(scramble).collect()
}
