//! Duplicate detection among one coset's products, by radix partitioning and hashing.
//!
//! A product is kept as its hash and the numbers of its two halves. Products are dealt by hash into
//! partitions that fit the cache, and each partition then goes through a small hash table. Two with
//! one hash are made again and compared whole, so the count is exact. When the partitions do not
//! all fit in memory, the products are made once for each range of partitions.
//!
//! A processor that guards against speculative store bypass holds each load until it knows where
//! all earlier stores go. So several slots are worked out before any is stored to.

use bytemuck::{Pod, Zeroable};
use puzzlec_base::Result;
use puzzlec_space::simd::prefetch;
use puzzlec_space::table::Table;

/// The most passes over one coset.
pub(super) const PASSES: usize = 64;
/// The bytes in a partition, for each product that it is expected to get.
pub(super) const PRODUCT_BYTES: f64 = SLACK * size_of::<Product>() as f64;
const SLACK: f64 = 1.125;
/// The products that a partition should hold, and the most partitions in one pass.
const PARTITION: usize = 1 << 11;
const PARTITIONS: usize = 1 << 10;
/// The fewest slots of the hash table, for each product of a partition.
const SLOTS: usize = 6;
/// The addresses that are worked out together.
const ABREAST: usize = 8;
/// By how many products a prefetch is ahead as a partition is read.
const AHEAD: usize = 256;
/// The clashes whose halves are prefetched together.
const CLASHES: usize = 64;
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
    #[inline(always)]
    pub fn new(hash: u64, state: u32, word: u32) -> Self {
        Self { hash: (hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32, state, word }
    }
}

#[derive(Default)]
pub(super) struct Deduplicator {
    products: Option<Table<Product>>,
    partitions: Vec<Partition>,
    /// The capacity of a partition.
    stride: usize,
    scratch: HashScratch,
}

/// Scratch for finding the duplicates in one partition.
#[derive(Default)]
struct HashScratch {
    /// A hash table. A slot has where its product ends in the partition, or 0.
    slots: Vec<u32>,
    /// The products whose own slots were taken.
    clashes: Vec<usize>,
    repeats: Vec<usize>,
}

/// Compares products that have the same hash.
pub(super) trait Absorbs {
    /// Gets a kept product and another, and says whether they are the same state.
    fn absorbs(&mut self, old: &mut Product, new: Product) -> bool;

    /// Prefetches what that reads of a product.
    fn prefetch(&self, product: Product);
}

#[derive(Clone, Copy, Default)]
struct Partition {
    end: usize,
    limit: usize,
}

/// The partitions of one pass.
pub(super) struct Partitions<'a> {
    products: &'a mut [Product],
    partitions: &'a mut [Partition],
    stride: usize,
    scratch: &'a mut HashScratch,
    /// The number of the first partition, and of the partitions of all passes.
    first: usize,
    all: u64,
}

/// A partition has more distinct products than room.
pub(super) struct Overflow;

pub(super) type Outcome<T = ()> = std::result::Result<T, Overflow>;

impl Deduplicator {
    /// The fewest passes in which `products` fit `room` bytes.
    pub fn passes(products: usize, room: f64) -> usize {
        let fits = |&passes: &usize| {
            let (partitions, each) = Self::shape(products, passes);
            (each * (size_of::<Product>() * partitions + 2 * SLOTS * size_of::<u32>())) as f64
                <= room
        };
        (1..=PASSES).find(fits).unwrap_or(PASSES + 1)
    }

    /// The partitions of a pass, and the products that each can hold.
    fn shape(products: usize, passes: usize) -> (usize, usize) {
        // The hash table takes more than its partition does, so even a few products make several.
        let each = products / passes;
        let partitions = (each / PARTITION).max(each.isqrt() / 8).clamp(1, PARTITIONS);
        (partitions, (products as f64 * SLACK) as usize / passes / partitions + 64)
    }

    /// Makes room for one of `passes` over `products`.
    pub fn prepare(&mut self, products: usize, passes: usize) -> Result<()> {
        let partitions;
        (partitions, self.stride) = Self::shape(products, passes);
        self.partitions.resize(partitions, Partition::default());
        if self.products.as_ref().is_none_or(|room| room.len() < partitions * self.stride) {
            self.products = None;
            self.products = Some(Table::zeroed(partitions * self.stride)?);
        }
        Ok(())
    }

    /// Empty partitions for one of the passes.
    pub fn partitions(&mut self, pass: usize, passes: usize) -> Partitions<'_> {
        let Self { products, partitions, stride, scratch } = self;
        for (at, partition) in partitions.iter_mut().enumerate() {
            *partition = Partition { end: at * *stride, limit: (at + 1) * *stride };
        }
        let (first, all) = (pass * partitions.len(), (passes * partitions.len()) as u64);
        let products = products.as_deref_mut().unwrap_or_default();
        Partitions { products, partitions, stride: *stride, scratch, first, all }
    }
}

impl Partitions<'_> {
    /// Deals those of `products` that belong to this pass. A partition that fills is
    /// rid of duplicates, as a state near the goal comes very many times.
    #[inline(never)]
    pub fn deal(
        &mut self,
        products: impl Iterator<Item = Product>,
        absorbs: &mut impl Absorbs,
    ) -> Outcome {
        let (first, all) = (self.first, self.all);
        let (mut partitions, mut dealt) = (&mut *self.partitions, &mut *self.products);
        for product in products {
            let at = (((u64::from(product.hash) * all) >> 32) as usize).wrapping_sub(first);
            let Some(Partition { end, limit }) = partitions.get_mut(at) else { continue };
            dealt[*end] = product;
            prefetch(dealt.as_ptr().wrapping_add(*end + ABREAST));
            *end += 1;
            if end == limit {
                self.make_room(at, absorbs)?;
                (partitions, dealt) = (&mut *self.partitions, &mut *self.products);
            }
        }
        Ok(())
    }

    #[cold]
    fn make_room(&mut self, partition: usize, absorbs: &mut impl Absorbs) -> Outcome {
        let kept = self.deduplicate(partition, absorbs).len();
        if kept + self.stride / 32 < self.stride { Ok(()) } else { Err(Overflow) }
    }

    pub fn len(&self) -> usize {
        self.partitions.len()
    }

    /// Rids a partition of repeats.
    #[inline(never)]
    pub fn deduplicate(&mut self, partition: usize, absorbs: &mut impl Absorbs) -> &[Product] {
        let start = partition * self.stride;
        let products = &mut self.products[start..self.partitions[partition].end];
        let bits = (SLOTS * products.len() + 2).next_power_of_two().ilog2().min(u32::BITS);
        self.scratch.slots.clear();
        self.scratch.slots.resize(1 << bits, 0);
        let slots = &mut self.scratch.slots[..];
        let slot_of = |it: &Product| (it.hash.wrapping_mul(SPREAD) >> (u32::BITS - bits)) as usize;
        // Most products find their slot free. The others are only marked, which takes no branch.
        self.scratch.clashes.clear();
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
                (0..2).for_each(|line| {
                    prefetch(batch.as_ptr().wrapping_add(AHEAD).wrapping_byte_add(64 * line))
                });
                batch.each_ref().map(slot_of).into_iter().for_each(&mut claim);
            }
            rest.iter().map(slot_of).for_each(claim);
            while clashes != 0 {
                self.scratch
                    .clashes
                    .push(block * u64::BITS as usize + clashes.trailing_zeros() as usize);
                clashes &= clashes - 1;
            }
        }
        self.scratch.repeats.clear();
        for clashes in self.scratch.clashes.chunks(CLASHES) {
            // Most repeats meet their match in their own slot.
            let (mut alike, mut count) = ([[Product::zeroed(); 2]; CLASHES], 0);
            for product in clashes.iter().map(|&at| products[at]) {
                let old = products[slots[slot_of(&product)] as usize - 1];
                alike[count] = [old, product];
                count += usize::from(old.hash == product.hash);
            }
            alike[..count].as_flattened().iter().for_each(|&product| absorbs.prefetch(product));
            'products: for &at in clashes {
                let (product, mut slot) = (products[at], slot_of(&products[at]));
                while let Some(old) = (slots[slot] as usize).checked_sub(1) {
                    if products[old].hash == product.hash
                        && absorbs.absorbs(&mut products[old], product)
                    {
                        self.scratch.repeats.push(at);
                        continue 'products;
                    }
                    slot = (slot + 1) & (slots.len() - 1);
                }
                slots[slot] = at as u32 + 1;
            }
        }
        let mut kept = products.len();
        for &at in self.scratch.repeats.iter().rev() {
            kept -= 1;
            products[at] = products[kept];
        }
        self.partitions[partition].end = start + kept;
        &products[..kept]
    }
}
