//! Coordinates that are too large for a move table, and are numbered by arithmetic: a subset of
//! places, and the permutation of one orbit relative to another.

use std::borrow::Borrow;

use itertools::Itertools;
use num_integer::binomial;
use puzzlec_group::Perm;

/// Each place's number in its orbit.
pub(super) struct Slots(Vec<Option<u8>>);

impl Slots {
    /// Numbers `places` in order, with `each` of them in a slot.
    pub fn new(degree: usize, places: &[usize], each: usize) -> Self {
        let mut slots = vec![None; degree];
        places.iter().enumerate().for_each(|(at, &place)| slots[place] = Some((at / each) as u8));
        Self(slots)
    }

    /// The slot to which a step takes each.
    fn images(&self, step: &Perm) -> [u8; 32] {
        let mut images = [0; 32];
        for (place, slot) in self.0.iter().enumerate() {
            if let Some((slot, image)) = slot.zip(self.0[step.image(place)]) {
                images[usize::from(slot)] = image;
            }
        }
        images
    }
}

/// The sets of so many slots, in the order of their bit masks. A mask is ranked by its two halves.
pub(super) struct Subsets {
    slots: Slots,
    chosen: u32,
    half: u32,
    /// For each upper half, the rank of its first set; and last, the number of sets.
    firsts: Vec<u32>,
    /// Each lower half's rank among those with as many bits, and those halves by bits and rank.
    ranks: Vec<u16>,
    lows: Vec<Vec<u16>>,
    /// For each byte of a mask and each value of it, its image under each step.
    images: Vec<u32>,
    steps: usize,
}

impl Subsets {
    pub const MOST_SLOTS: usize = 30;

    pub fn new(slots: Slots, count: usize, chosen: usize, steps: &[Perm]) -> Self {
        let half = count as u32 / 2;
        let (mut lows, mut ranks) = (vec![Vec::new(); 33], Vec::new());
        for low in 0..1u16 << half {
            ranks.push(lows[low.count_ones() as usize].len() as u16);
            lows[low.count_ones() as usize].push(low);
        }
        let mut firsts = vec![0];
        for high in 0..1usize << (count - half as usize) {
            let left = chosen.checked_sub(high.count_ones() as usize);
            firsts.push(firsts[high] + left.map_or(0, |left| lows[left].len() as u32));
        }
        let moved = steps.iter().map(|step| slots.images(step)).collect_vec();
        let images = itertools::iproduct!(0..4, 0..256, &moved).map(|(byte, value, moved)| {
            let bits = (0..8).filter(|bit| value >> bit & 1 == 1);
            bits.fold(0, |mask, bit| mask | 1 << moved[8 * byte + bit])
        });
        let (images, chosen, steps) = (images.collect(), chosen as u32, steps.len());
        Self { slots, chosen, half, firsts, ranks, lows, images, steps }
    }

    pub fn size(&self) -> usize {
        self.firsts[self.firsts.len() - 1] as usize
    }

    pub fn encode(&self, mut places: impl Iterator<Item = usize>) -> Option<u32> {
        let mask = places.try_fold(0, |mask, place| Some(mask | 1 << self.slots.0[place]?))?;
        Some(self.rank(mask))
    }

    #[inline(always)]
    fn rank(&self, mask: u32) -> u32 {
        let (high, low) = (mask >> self.half, mask & ((1 << self.half) - 1));
        self.firsts[high as usize] + u32::from(self.ranks[low as usize])
    }

    /// Writes what the steps from `first` on make of a value.
    #[inline(always)]
    pub fn successors(&self, value: u32, first: usize, out: &mut [u32]) {
        let high = self.firsts.partition_point(|&it| it <= value) - 1;
        let lows = &self.lows[(self.chosen - high.count_ones()) as usize];
        let mask = high << self.half | usize::from(lows[(value - self.firsts[high]) as usize]);
        let row = |byte: usize| {
            &self.images[(256 * byte + (mask >> (8 * byte) & 255)) * self.steps + first..]
        };
        for (out, a, b, c, d) in itertools::izip!(out, row(0), row(1), row(2), row(3)) {
            *out = self.rank(a | b | c | d);
        }
    }
}

/// The slots of some pieces in one orbit, and for each the slot of its partner in another. The second
/// list is ranked by its Lehmer code, without the last digit if every step keeps its parity.
pub(super) struct Relatives {
    slots: [Slots; 2],
    count: usize,
    chosen: usize,
    digits: usize,
    /// The masks of the first slots, and the number of lists that go with each.
    masks: Vec<u16>,
    lists: u32,
    /// For each mask and step: the next mask's index, and where each item of its list comes from.
    moves: Vec<(u32, [u8; 16])>,
    /// For each step, where each of the second slots goes.
    images: Vec<[u8; 32]>,
}

/// The numbers from 0 to 15, in four bits each.
const NIBBLES: u64 = 0xfedc_ba98_7654_3210;

impl Relatives {
    /// Partners have the same number in the two orbits of `count` slots. `None` if there would be
    /// more values than twelve pieces have.
    pub fn new(slots: [Slots; 2], count: usize, chosen: usize, steps: &[Perm]) -> Option<Self> {
        let lists = |digits| (0..digits).map(|at| (count - at) as f64).product::<f64>();
        let fits = count <= 16 && binomial(count, chosen) as f64 * lists(chosen) <= 479_001_600.0;
        let masks = (0..=u16::MAX >> (16 - fits.then_some(count)?))
            .filter(|it| it.count_ones() as usize == chosen);
        let masks = masks.collect_vec();
        let [firsts, images] =
            slots.each_ref().map(|it| steps.iter().map(|step| it.images(step)).collect_vec());
        let after = |(mask, images): (&u16, &[u8; 32])| {
            let moved = bits(*mask)
                .map(|slot| images[slot])
                .enumerate()
                .sorted_by_key(|it| it.1)
                .collect_vec();
            let next = masks.binary_search(&moved.iter().map(|it| 1 << it.1).sum());
            let from = std::array::from_fn(|at| moved.get(at).map_or(0, |it| it.0 as u8));
            (next.expect("a step keeps the number of pieces") as u32, from)
        };
        let moves = masks.iter().cartesian_product(&firsts).map(after).collect();
        let is_even =
            firsts.iter().zip(&images).all(|(a, b)| is_odd(&a[..count]) == is_odd(&b[..count]));
        let digits = if chosen == count { count - 1 - usize::from(is_even) } else { chosen };
        Some(Self {
            slots,
            count,
            chosen,
            digits,
            masks,
            lists: lists(digits) as u32,
            moves,
            images,
        })
    }

    pub fn size(&self) -> usize {
        self.masks.len() * self.lists as usize
    }

    /// The value, from the places of each sticker and its partner in turn.
    pub fn encode(&self, places: impl Iterator<Item = usize>) -> Option<u32> {
        let (mut mask, mut partners, mut list) = (0, [0; 16], [0; 16]);
        for (own, other) in places.tuples() {
            let slot = self.slots[0].0[own]?;
            (mask, partners[usize::from(slot)]) = (mask | 1 << slot, self.slots[1].0[other]?);
        }
        list.iter_mut().zip(bits(mask)).for_each(|(item, slot)| *item = partners[slot]);
        let is_ranked = self.digits + 1 >= self.chosen || !is_odd(&list[..self.chosen]);
        let mask = self.masks.binary_search(&mask).ok().filter(|_| is_ranked)?;
        Some(self.rank(mask as u32, |at| list[at]))
    }

    #[inline(always)]
    fn rank(&self, mask: u32, list: impl Fn(usize) -> u8) -> u32 {
        let (mut rank, mut lower) = (mask, NIBBLES);
        for at in 0..self.digits.min(16) {
            let shift = 4 * (list(at) & 15);
            rank = rank * (self.count - at) as u32 + (lower >> shift) as u32 % 16;
            lower = lower.wrapping_sub(0x1111_1111_1111_1110 << shift);
        }
        rank
    }

    /// Writes what the steps from `first` on make of a value.
    #[inline(always)]
    pub fn successors(&self, mut value: u32, first: usize, out: &mut [u32]) {
        let (mut list, mut sum) = ([0; 16], 0);
        for at in (0..self.digits).rev() {
            let radix = (self.count - at) as u32;
            (list[at], value) = ((value % radix) as u8, value / radix);
            sum += list[at];
        }
        if self.digits + 2 == self.chosen {
            list[self.digits] = sum % 2;
        }
        let mut unused = NIBBLES;
        for item in &mut list[..self.chosen] {
            let (shift, below) = (4 * *item, (1 << (4 * *item)) - 1);
            *item = (unused >> shift) as u8 % 16;
            unused = unused & below | unused >> 4 & !below;
        }
        let moves = &self.moves[value as usize * self.images.len() + first..];
        for (out, (mask, from), to) in itertools::izip!(out, moves, &self.images[first..]) {
            *out = self.rank(*mask, |at| to[list[from[at] as usize % 16] as usize % 16]);
        }
    }
}

fn bits(mask: u16) -> impl Iterator<Item = usize> {
    (0..16).filter(move |bit| mask >> bit & 1 == 1)
}

/// Whether a list of distinct numbers below 128 has an odd number of inversions.
pub(super) fn is_odd(list: impl IntoIterator<Item: Borrow<u8>>) -> bool {
    let inversions = list.into_iter().scan(0u128, |seen, item| {
        *seen |= 1 << item.borrow();
        Some((*seen >> item.borrow()).count_ones() - 1)
    });
    inversions.sum::<u32>() % 2 == 1
}
