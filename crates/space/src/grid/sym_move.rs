//! Sym-moves: the entries of a sym-coordinate's move table, each in one word.

use bytemuck::{Pod, Zeroable};

/// The action of a step or a self-symmetry on a row. It leads to another row, and permutes the
/// columns: by a symmetry, and then by an element of the row group.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct SymMove {
    pub(super) row: u32,
    code: u32,
}

impl SymMove {
    #[inline(always)]
    pub fn row(self) -> usize {
        self.row as usize
    }
}

/// The sym-moves of one row.
#[derive(Clone, Copy)]
pub struct SymMoves<'a> {
    /// One sym-move for each step that the row allows.
    pub steps: &'a [SymMove],
    /// The conjugations that keep the row, except the identity.
    pub self_symmetries: &'a [SymMove],
}

impl<'a> SymMoves<'a> {
    /// Splits `sym_moves`, of which the last `self_symmetries` are self-symmetries.
    #[inline(always)]
    pub(super) fn new(sym_moves: &'a [SymMove], self_symmetries: usize) -> Self {
        let (steps, self_symmetries) = sym_moves.split_at(sym_moves.len() - self_symmetries);
        Self { steps, self_symmetries }
    }
}

/// How a sym-move holds the numbers of its symmetry, its cost and its element, from the low bits
/// up.
#[derive(Clone, Copy)]
pub(super) struct Code {
    cost_shift: u32,
    element_shift: u32,
}

impl Code {
    pub fn new(symmetries: usize, costs: usize) -> Self {
        let [symmetry, cost] = [symmetries, costs].map(|it| it.next_power_of_two().ilog2());
        Self { cost_shift: symmetry, element_shift: symmetry + cost }
    }

    /// The greatest number that there is room for. No element has it.
    #[inline(always)]
    pub fn no_element(self) -> usize {
        (u32::MAX >> self.element_shift) as usize
    }

    #[inline(always)]
    pub fn sym_move(self, row: u32, symmetry: usize, cost: usize, element: usize) -> SymMove {
        debug_assert!(
            symmetry >> self.cost_shift == 0 && cost << self.cost_shift >> self.element_shift == 0
        );
        let code = symmetry | cost << self.cost_shift | element << self.element_shift;
        SymMove { row, code: code as u32 }
    }

    #[inline(always)]
    pub fn symmetry(self, sym_move: SymMove) -> usize {
        sym_move.code as usize & ((1 << self.cost_shift) - 1)
    }

    #[inline(always)]
    pub fn cost(self, sym_move: SymMove) -> usize {
        (sym_move.code as usize & ((1 << self.element_shift) - 1)) >> self.cost_shift
    }

    #[inline(always)]
    pub fn element(self, sym_move: SymMove) -> usize {
        (sym_move.code >> self.element_shift) as usize
    }
}
