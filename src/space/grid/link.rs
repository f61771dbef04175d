//! What a step, or a mirroring that keeps a row, does to that row's states, in one word.

use bytemuck::{Pod, Zeroable};

/// It takes the row to another, and shuffles the columns: by a symmetry, and then by a member of the
/// row group.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Link {
    pub(super) row: u32,
    code: u32,
}

impl Link {
    #[inline(always)]
    pub fn row(self) -> usize {
        self.row as usize
    }
}

/// The links of one row.
#[derive(Clone, Copy)]
pub(crate) struct Links<'a> {
    /// Where each step that the row allows leads.
    pub steps: &'a [Link],
    /// The mirrorings that keep the row, except the identity.
    pub keepers: &'a [Link],
}

impl<'a> Links<'a> {
    /// The last so many of `links` are keepers.
    #[inline(always)]
    pub(super) fn new(links: &'a [Link], keepers: usize) -> Self {
        let (steps, keepers) = links.split_at(links.len() - keepers);
        Self { steps, keepers }
    }
}

/// How a link holds the numbers of its symmetry, its cost and its shuffle, from the low bits up.
#[derive(Clone, Copy)]
pub(super) struct Code {
    cost_shift: u32,
    shuffle_shift: u32,
}

impl Code {
    pub fn new(symmetries: usize, costs: usize) -> Self {
        let [symmetry, cost] = [symmetries, costs].map(|it| it.next_power_of_two().ilog2());
        Self { cost_shift: symmetry, shuffle_shift: symmetry + cost }
    }

    /// The greatest number that there is room for. No shuffle has it.
    #[inline(always)]
    pub fn no_shuffle(self) -> usize {
        (u32::MAX >> self.shuffle_shift) as usize
    }

    #[inline(always)]
    pub fn link(self, row: u32, symmetry: usize, cost: usize, shuffle: usize) -> Link {
        let code = symmetry | cost << self.cost_shift | shuffle << self.shuffle_shift;
        Link { row, code: code as u32 }
    }

    #[inline(always)]
    pub fn symmetry(self, link: Link) -> usize {
        link.code as usize & ((1 << self.cost_shift) - 1)
    }

    #[inline(always)]
    pub fn cost(self, link: Link) -> usize {
        (link.code as usize & ((1 << self.shuffle_shift) - 1)) >> self.cost_shift
    }

    #[inline(always)]
    pub fn shuffle(self, link: Link) -> usize {
        (link.code >> self.shuffle_shift) as usize
    }
}
