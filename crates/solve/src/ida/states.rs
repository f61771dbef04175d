//! The states of a batch of nodes.

use crate::problem::{CubieIndex, MoveTable, Problem, STRIDE};
use crate::prune::{Keys, add};

/// States end to end, each cubie index times the number of moves.
pub(super) struct States {
    cubies: Vec<CubieIndex>,
    /// None of them is greater.
    greatest: CubieIndex,
    /// The length of one state.
    stride: usize,
    is_sorted: bool,
}

impl States {
    /// A state that `is_sorted` is listed by piece, and then again by slot. A view that sees only a
    /// few of either can then pick them out.
    pub fn new(problem: &Problem, is_sorted: bool) -> Self {
        let stride = problem.cubies.width() << usize::from(is_sorted);
        Self { cubies: Vec::new(), greatest: 0, stride, is_sorted }
    }

    #[inline(always)]
    pub fn is_sorted(&self) -> bool {
        self.is_sorted
    }

    pub fn clear(&mut self) {
        self.cubies.clear();
    }

    #[inline(always)]
    pub fn get(&self, at: usize) -> &[CubieIndex] {
        &self.cubies[at * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub fn push(&mut self, problem: &Problem, state: impl Iterator<Item = CubieIndex>) {
        let (start, moves) = (self.cubies.len(), problem.moves as CubieIndex);
        if self.is_sorted {
            self.cubies.resize(start + self.stride, 0);
            let (by_piece, by_slot) = self.cubies[start..].split_at_mut(self.stride / 2);
            for cubie in state.filter(|&cubie| cubie != 0) {
                let [piece, slot] = problem.cubies.numbers(cubie);
                (by_piece[piece], by_slot[slot]) = (cubie * moves, cubie * moves);
                self.greatest = self.greatest.max(cubie * moves);
            }
        } else {
            let mut greatest = self.greatest;
            let note = |cubie: &CubieIndex| greatest = greatest.max(*cubie);
            self.cubies.extend(state.map(move |cubie| cubie * moves).inspect(note));
            self.greatest = greatest;
        }
    }

    /// The sum of the `terms` of a state after a move: of the parts that are `seen`, or of all if none
    /// is listed. It is the inner loop of every search, so its bounds are checked once for all.
    #[inline(always)]
    pub fn sum(
        &self,
        at: usize,
        (table, move_index): (&MoveTable, usize),
        terms: &[Keys],
        seen: &[u32],
    ) -> Keys {
        let (state, moved) = (self.get(at), &table[move_index..]);
        assert!(
            (self.greatest as usize) < moved.len() && (table.greatest() as usize) < terms.len()
        );
        // SAFETY: each cubie is one of a state. Neither it nor an entry of the table is past the
        // greatest, and both of those are in bounds.
        let term = |cubie: CubieIndex| unsafe {
            terms.get_unchecked(*moved.get_unchecked(cubie as usize) as usize)
        };
        let mut sum = [0; 4];
        if seen.is_empty() {
            for cubies in
                state[..self.stride >> usize::from(self.is_sorted)].as_chunks::<STRIDE>().0
            {
                for &cubie in cubies {
                    sum = add(sum, term(cubie));
                }
            }
        }
        for &at in seen {
            sum = add(sum, term(state[at as usize]));
        }
        sum
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    /// Two states of eight cubies, a table of ten cubie indices and three moves, and its terms.
    fn example() -> (States, MoveTable, Vec<Keys>) {
        let mut random = puzzlec_group::random();
        let cubies = (0..16).map(|at| 3 * (at * 7 % 10)).collect();
        let table = MoveTable::new((0..30).map(|at| at * at % 10).collect());
        let terms = (0..10).map(|_| random.random()).collect();
        (States { cubies, greatest: 27, stride: 8, is_sorted: false }, table, terms)
    }

    #[test]
    fn a_sum_is_that_of_checked_reads() {
        let (states, table, terms) = example();
        for (at, move_index) in itertools::iproduct!(0..2, 0..3) {
            let plain = |parts: &[u32]| {
                let cubies = parts.iter().map(|&part| states.get(at)[part as usize] as usize);
                let terms = cubies.map(|cubie| terms[table[cubie + move_index] as usize]);
                std::array::from_fn(|key| {
                    terms.clone().fold(0, |sum, it| it[key].wrapping_add(sum))
                })
            };
            let sum = |seen| states.sum(at, (&table, move_index), &terms, seen);
            assert_eq!(
                [sum(&[]), sum(&[7, 2])],
                [plain(&[0, 1, 2, 3, 4, 5, 6, 7]), plain(&[7, 2])]
            );
        }
    }

    #[test]
    fn a_sum_that_could_read_out_of_bounds_is_refused() {
        let (states, table, terms) = example();
        for (move_index, terms) in [(3, &terms[..]), (0, &terms[..9])] {
            let sum = || states.sum(0, (&table, move_index), terms, &[]);
            assert!(std::panic::catch_unwind(sum).is_err());
        }
    }
}
