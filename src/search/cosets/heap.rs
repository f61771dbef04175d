//! Ridding one coset's products of repeats.
//!
//! A product is kept as its hash and the numbers of its two halves. Products are dealt by hash into
//! piles that fit the cache, and each pile is then sifted through a small hash table. Two with one
//! hash are made again and compared whole, so the count is exact. When the piles do not all fit in
//! memory, the products are made once for each range of piles.
//!
//! A processor that guards against speculative store bypass holds each load until it knows where all
//! earlier stores go. So these loops work out several addresses before they store to any.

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
/// The addresses that are worked out together.
const ABREAST: usize = 8;
/// An odd number whose multiples have evenly spread top bits.
const SPREAD: u32 = 0x9e37_79b1;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Product {
    pub hash: u32,
    pub state: u32,
    pub word: u32,
}

impl Product {
    /// The word of a product that is not wanted.
    pub const SKIPPED: u32 = u32::MAX;
}

#[derive(Default)]
pub(super) struct Heap {
    products: Option<Table<Product>>,
    piles: Vec<Pile>,
    /// The room in a pile.
    stride: usize,
    sieve: Sieve,
}

/// Room for sifting one pile.
#[derive(Default)]
struct Sieve {
    /// A hash table. A slot has where its product ends in the pile, or 0.
    slots: Vec<u32>,
    /// A bit for each product whose own slot was taken.
    clashes: Vec<u64>,
    repeats: Vec<usize>,
}

/// Gets a kept product and another with the same hash, and says whether they are the same state.
pub(super) trait Absorbs: FnMut(&mut Product, Product) -> bool {}

impl<F: FnMut(&mut Product, Product) -> bool> Absorbs for F {}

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
    sieve: &'a mut Sieve,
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
        // The sifting table takes more than its pile does, so even a few products make several.
        let each = products / passes;
        let piles = (each / PILE).max(each.isqrt() / 8).clamp(1, PILES);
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
        let Self { products, piles, stride, sieve } = self;
        for (at, pile) in piles.iter_mut().enumerate() {
            *pile = Pile { end: at * *stride, limit: (at + 1) * *stride };
        }
        let (first, all) = (pass * piles.len(), (passes * piles.len()) as u64);
        let products = products.as_deref_mut().unwrap_or_default();
        Piles { products, piles, stride: *stride, sieve, first, all }
    }
}

impl Piles<'_> {
    /// Deals those of `products` that are wanted and belong to this pass. A pile that fills is sifted,
    /// as a state near the goal comes very many times.
    #[inline(never)]
    pub fn deal(&mut self, products: &[Product], absorbs: &mut impl Absorbs) -> Outcome {
        let (first, all) = (self.first, self.all);
        let pile_of =
            |it: &Product| (((u64::from(it.hash) * all) >> 32) as usize).wrapping_sub(first);
        let (batches, rest) = products.as_chunks::<ABREAST>();
        for batch in batches {
            let piles = batch.each_ref().map(pile_of);
            for at in 0..ABREAST {
                self.add(batch[at], piles[at], absorbs)?;
            }
        }
        rest.iter().try_for_each(|product| self.add(*product, pile_of(product), absorbs))
    }

    #[inline(always)]
    fn add(&mut self, product: Product, at: usize, absorbs: &mut impl Absorbs) -> Outcome {
        let Some(pile) = self.piles.get_mut(at) else { return Ok(()) };
        // Which are wanted is all but random, so the others are written too, and written over.
        let end = pile.end;
        pile.end += usize::from(product.word != Product::SKIPPED);
        self.products[end] = product;
        if pile.end == pile.limit { self.make_room(at, absorbs) } else { Ok(()) }
    }

    #[cold]
    fn make_room(&mut self, pile: usize, absorbs: &mut impl Absorbs) -> Outcome {
        let kept = self.sift(pile, absorbs).len();
        if kept + self.stride / 32 < self.stride { Ok(()) } else { Err(Overflow) }
    }

    pub fn len(&self) -> usize {
        self.piles.len()
    }

    /// Rids a pile of repeats.
    #[inline(never)]
    pub fn sift(&mut self, pile: usize, absorbs: &mut impl Absorbs) -> &[Product] {
        let start = pile * self.stride;
        let products = &mut self.products[start..self.piles[pile].end];
        let bits = (SLOTS * products.len() + 2).next_power_of_two().ilog2().min(u32::BITS);
        self.sieve.slots.clear();
        self.sieve.slots.resize(1 << bits, 0);
        let slots = &mut self.sieve.slots[..];
        let slot_of = |it: &Product| (it.hash.wrapping_mul(SPREAD) >> (u32::BITS - bits)) as usize;
        // Most products find their slot free. The others are only marked, which takes no branch.
        self.sieve.clashes.clear();
        for (block, products) in products.chunks(u64::BITS as usize).enumerate() {
            let (mut clashes, mut at) = (0u64, block as u32 * u64::BITS);
            let mut claim = |slot: usize| {
                let old = slots[slot];
                clashes |= u64::from(old != 0) << (at % u64::BITS);
                at += 1;
                slots[slot] = std::hint::select_unpredictable(old == 0, at, old);
            };
            let (batches, rest) = products.as_chunks::<ABREAST>();
            for batch in batches {
                batch.each_ref().map(slot_of).into_iter().for_each(&mut claim);
            }
            rest.iter().map(slot_of).for_each(claim);
            self.sieve.clashes.push(clashes);
        }
        self.sieve.repeats.clear();
        for (block, mut clashes) in self.sieve.clashes.iter().copied().enumerate() {
            'products: while clashes != 0 {
                let at = block * u64::BITS as usize + clashes.trailing_zeros() as usize;
                clashes &= clashes - 1;
                let (product, mut slot) = (products[at], slot_of(&products[at]));
                while let Some(old) = (slots[slot] as usize).checked_sub(1) {
                    if products[old].hash == product.hash && absorbs(&mut products[old], product) {
                        self.sieve.repeats.push(at);
                        continue 'products;
                    }
                    slot = (slot + 1) & (slots.len() - 1);
                }
                slots[slot] = at as u32 + 1;
            }
        }
        let mut kept = products.len();
        for &at in self.sieve.repeats.iter().rev() {
            kept -= 1;
            products[at] = products[kept];
        }
        self.piles[pile].end = start + kept;
        &products[..kept]
    }
}
