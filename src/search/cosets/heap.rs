//! Ridding one coset's products of repeats.
//!
//! A product is kept as its hash and the numbers of its two halves. Products are dealt by hash into
//! piles that fit the cache, and each pile is then sifted through a small hash table. Two with one
//! hash are made again and compared whole, so the count is exact. When the piles do not all fit in
//! memory, the products are made once for each range of piles.

use bytemuck::{Pod, Zeroable};

use crate::error::Result;
use crate::table::Table;

/// The most passes over one coset.
pub(super) const PASSES: usize = 64;
/// The bytes in a pile, for each product that it is expected to get.
pub(super) const PRODUCT_BYTES: f64 = SLACK * size_of::<Product>() as f64;
const SLACK: f64 = 1.125;
/// The products that a pile should hold, and the most piles in one pass.
const PILE: usize = 1 << 11;
const PILES: usize = 1 << 10;
/// The fewest slots of the sifting table, for each product of a pile.
const SLOTS: usize = 6;
/// An odd number whose multiples have evenly spread top bits.
const SPREAD: u32 = 0x9e37_79b1;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Product {
    pub hash: u32,
    pub state: u32,
    pub word: u32,
}

#[derive(Default)]
pub(super) struct Heap {
    products: Option<Table<Product>>,
    piles: Vec<Pile>,
    /// The room in a pile.
    stride: usize,
    /// For each slot of the sifting table: where its product ends in the pile, or 0.
    slots: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct Pile {
    end: usize,
    limit: usize,
}

/// The piles of one pass.
pub(super) struct Piles<'a> {
    products: &'a mut [Product],
    piles: &'a mut [Pile],
    stride: usize,
    slots: &'a mut Vec<u32>,
    /// The number of the first pile, and of the piles of all passes.
    first: usize,
    all: u64,
}

/// A pile has more distinct products than room.
pub(super) struct Overflow;

pub(super) type Outcome<T = ()> = std::result::Result<T, Overflow>;

impl Heap {
    /// The fewest passes in which so many products fit `room` bytes.
    pub fn passes(products: usize, room: f64) -> usize {
        let fits = |&passes: &usize| {
            let (piles, each) = Self::shape(products, passes);
            (each * (size_of::<Product>() * piles + 2 * SLOTS * size_of::<u32>())) as f64 <= room
        };
        (1..=PASSES).find(fits).unwrap_or(PASSES + 1)
    }

    /// The piles of a pass, and the products that each can hold.
    fn shape(products: usize, passes: usize) -> (usize, usize) {
        let piles = (products / passes / PILE).clamp(1, PILES);
        (piles, (products as f64 * SLACK) as usize / passes / piles + 64)
    }

    /// Makes room for one of so many passes.
    pub fn prepare(&mut self, products: usize, passes: usize) -> Result<()> {
        let piles;
        (piles, self.stride) = Self::shape(products, passes);
        self.piles.resize(piles, Pile::default());
        if self.products.as_ref().is_none_or(|room| room.len() < piles * self.stride) {
            self.products = None;
            self.products = Some(Table::zeroed(piles * self.stride)?);
        }
        Ok(())
    }

    /// Empty piles for one of the passes.
    pub fn piles(&mut self, (pass, passes): (usize, usize)) -> Piles<'_> {
        let Self { products, piles, stride, slots } = self;
        for (at, pile) in piles.iter_mut().enumerate() {
            *pile = Pile { end: at * *stride, limit: (at + 1) * *stride };
        }
        let (first, all) = (pass * piles.len(), (passes * piles.len()) as u64);
        let products = products.as_deref_mut().unwrap_or_default();
        Piles { products, piles, stride: *stride, slots, first, all }
    }
}

impl Piles<'_> {
    /// Adds a product if it is `wanted` and belongs to this pass, and says whether it did. Returns
    /// the number of a pile that is now full, which must be sifted before it gets another.
    #[inline(always)]
    pub fn add(&mut self, product: Product, wanted: bool) -> (bool, Option<usize>) {
        let at = (((u64::from(product.hash) * self.all) >> 32) as usize).wrapping_sub(self.first);
        let Some(pile) = self.piles.get_mut(at) else { return (false, None) };
        // Which are wanted is all but random, so an unwanted one is written too, and written over.
        self.products[pile.end] = product;
        pile.end += usize::from(wanted);
        (wanted, (pile.end == pile.limit).then_some(at))
    }

    pub fn len(&self) -> usize {
        self.piles.len()
    }

    /// Whether a sifted pile has enough room to go on with.
    pub fn has_room(&self, pile: usize) -> bool {
        self.piles[pile].end + self.stride / 32 < self.piles[pile].limit
    }

    /// Rids a pile of repeats. `absorbs` gets a kept product and a later one with the same hash, and
    /// says whether they are the same state.
    #[inline(always)]
    pub fn sift(
        &mut self,
        pile: usize,
        mut absorbs: impl FnMut(&mut Product, Product) -> bool,
    ) -> &[Product] {
        let start = pile * self.stride;
        let products = &mut self.products[start..self.piles[pile].end];
        let bits = (SLOTS * products.len() + 2).next_power_of_two().ilog2().min(u32::BITS);
        self.slots.clear();
        self.slots.resize(1 << bits, 0);
        let (slots, mut kept) = (&mut self.slots[..], 0);
        'products: for at in 0..products.len() {
            let product = products[at];
            let mut slot = (product.hash.wrapping_mul(SPREAD) >> (u32::BITS - bits)) as usize;
            while let Some(old) = (slots[slot] as usize).checked_sub(1) {
                if products[old].hash == product.hash && absorbs(&mut products[old], product) {
                    continue 'products;
                }
                slot = (slot + 1) & (slots.len() - 1);
            }
            products[kept] = product;
            kept += 1;
            slots[slot] = kept as u32;
        }
        self.piles[pile].end = start + kept;
        &products[..kept]
    }
}
