//! Where the first phase's solutions leave the pieces that the second looks at.
//!
//! Nearly every solution of the first phase is thrown away after one look-up in the second, so
//! working out its position would cost more than finding it did. Only one sticker of each piece is
//! followed, and only through the steps in which a solution differs from the one before.

use itertools::Itertools;
use puzzlec_group::{Perm, Point};

use crate::problem::{CubieIndex, Problem, Word};

/// The most pairs of a piece and a place.
const PAIRS: usize = 1 << 22;

/// The stickers that decide the second phase's state.
pub(super) struct Followed {
    stickers: Vec<usize>,
    /// For each of them and each place, the second phase's cubie index.
    cubies: Vec<CubieIndex>,
    /// Cubie indices in a state.
    width: usize,
}

impl Followed {
    /// The stickers to follow through the `steps` of a direct first phase. `None` unless those
    /// leave the puzzle just as `second` holds it.
    pub fn new(first: &Problem, steps: &[Perm], second: &Problem) -> Option<Self> {
        let Problem { space, cubies, .. } = second;
        let [held, needed] = [&first.space, space].map(|space| space.held().unwrap_or_default());
        let (degree, whole) = (steps.first()?.degree(), space.kept_stickers());
        let upright = needed.iter().all(|sticker| held.contains(sticker));
        if !upright || space.piece_orbits().is_empty() || cubies.width() * degree > PAIRS {
            return None;
        }
        let mut followed = Self { stickers: Vec::new(), cubies: Vec::new(), width: cubies.width() };
        for orbit in space.piece_orbits() {
            for piece in orbit {
                let mut row = vec![0; degree];
                for place in orbit.iter().cloned().flatten() {
                    row[whole[place]] = cubies.of(piece.start, place);
                }
                followed.stickers.push(whole[piece.start]);
                followed.cubies.extend(row);
            }
        }
        Some(followed)
    }
}

pub(super) struct Trail<'a> {
    followed: &'a Followed,
    steps: &'a [Perm],
    /// The last word, and the stickers' places before it and after each of its steps.
    word: Word,
    places: Vec<Point>,
}

impl<'a> Trail<'a> {
    pub fn new(followed: &'a Followed, steps: &'a [Perm], start: &Perm) -> Self {
        let places = followed.stickers.iter().map(|&sticker| start.images()[sticker]).collect_vec();
        Self { followed, steps, word: Word::new(), places }
    }

    /// The second phase's state after a word of the first.
    pub fn state(&mut self, word: &[usize]) -> impl Iterator<Item = CubieIndex> {
        let Followed { stickers, cubies, width } = self.followed;
        let (count, degree) = (stickers.len(), self.steps[0].degree());
        let shared = self.word.iter().zip(word).take_while(|(a, b)| a == b).count();
        self.places.resize((word.len() + 1) * count, 0);
        for (at, &step) in word.iter().enumerate().skip(shared) {
            let (before, after) = self.places[at * count..][..2 * count].split_at_mut(count);
            let images = self.steps[step].images();
            after.iter_mut().zip(before).for_each(|(to, from)| *to = images[*from as usize]);
        }
        word.clone_into(&mut self.word);
        let places = self.places[word.len() * count..].iter().enumerate();
        let cubies = places.map(move |(at, &place)| cubies[at * degree + place as usize]);
        cubies.chain(std::iter::repeat_n(0, width - count))
    }
}
