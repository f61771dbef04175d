//! Drawing from goals that are rare.

use puzzlec_group::random;

use crate::plan::framed::{FramedDefinition, Region};
use crate::puzzle::{Condition, Puzzle};

/// Draws from a goal, and counts for each position the stickers of `face` that show its colour.
fn shown(name: &str, goal: &str, face: &str, draws: usize) -> Vec<usize> {
    let puzzle = Puzzle::load(name).unwrap();
    let framed = FramedDefinition::new(&puzzle, &puzzle.frame, 1 << 28);
    let read = |text: &str| framed.condition(&puzzle.read_goal("goal", text).unwrap());
    let region = Region::new(&framed, framed.positions().unwrap(), &read(goal)).unwrap();
    let one = read(&format!("count(stickers({face}) showing {face}) == 2"));
    let stickers = one.atoms().into_iter().find_map(|atom| match atom {
        Condition::Count { stickers, least: 2, .. } => Some(stickers.clone()),
        _ => None,
    });
    let (stickers, mut random) = (stickers.unwrap(), random());
    let count = |_| {
        let position = region.draw(&mut random, 10_000).unwrap();
        stickers.iter().filter(|&&s| stickers.contains(&position.images()[s as usize])).count()
    };
    (0..draws).map(count).collect()
}

#[test]
fn rare_goals_are_drawn_from_in_few_tries() {
    let top = "oriented & among(U_F U_R U_BR U_BL U_L U_F_R U_R_BR U_BR_BL U_BL_L U_L_F)";
    assert_eq!(shown("megaminx", top, "U", 20), [11; 20]);
    let nearly = shown("megaminx", "count(stickers(U) showing U) == 10", "U", 20);
    assert_eq!(nearly, [10; 20]);
}

/// For one pattern with all nine, 4 × 17 have an edge wrong (flipped, or in any of 8 slots) and
/// 4 × 14 a corner (twisted, or in any of 4). So 1 in 125 has nine.
#[test]
fn a_rare_count_has_its_true_shares() {
    let counts = shown("333", "count(stickers(U) showing U) >= 8", "U", 12_500);
    assert!(counts.iter().all(|&count| count >= 8));
    let nine = counts.iter().filter(|&&count| count == 9).count();
    assert!((70..130).contains(&nine), "{nine}");
}
