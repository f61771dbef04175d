//! Vector instructions, chosen at run time.
//!
//! The kernels are plain Rust over fixed-size arrays. [`Simd::run`] compiles each of them once for
//! every instruction set, and the compiler does the rest. What it cannot be led to, shuffles and
//! some ways of comparing, is written here, once, with `fearless_simd`. A kernel that is written
//! with that crate throughout takes its token from [`with_token`](crate::with_token), and only it
//! uses AVX-512: the others gain nothing by it.

use bytemuck::cast;
#[cfg(target_arch = "x86_64")]
use fearless_simd::x86::{Avx2, Avx512};
use fearless_simd::{
    Fallback, Level, Simd as Token, i8x32, prelude::*, u8x16, u8x32, u64x4, u64x8,
};

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct Simd(pub Instructions);

/// Each token is the proof that the processor has those instructions.
#[derive(Clone, Copy, Debug)]
pub enum Instructions {
    Portable(Fallback),
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::aarch64::Neon),
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    Simd128(fearless_simd::wasm32::WasmSimd128),
}

/// Evaluates an expression with the token of an instruction set. Within [`Simd::run`] the set is a
/// constant, so only one arm is left.
#[macro_export]
macro_rules! with_token {
    ($simd:expr, $token:ident => $body:expr) => {
        match $simd.0 {
            $crate::simd::Instructions::Portable($token) => $body,
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Instructions::Avx2($token) => $body,
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Instructions::Avx512($token) => $body,
            #[cfg(target_arch = "aarch64")]
            $crate::simd::Instructions::Neon($token) => $body,
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            $crate::simd::Instructions::Simd128($token) => $body,
        }
    };
}

impl Simd {
    /// The instructions that every processor has.
    pub const PORTABLE: Self = Self(Instructions::Portable(Fallback::new()));

    /// The best instructions that this processor has, unless `PUZZLEC_PORTABLE` asks for the
    /// portable ones.
    pub fn detect() -> Self {
        let is_asked = |value: std::ffi::OsString| !value.is_empty() && value != "0";
        let portable = std::env::var_os("PUZZLEC_PORTABLE").is_some_and(is_asked);
        Self::all().next().filter(|_| !portable).unwrap_or(Self::PORTABLE)
    }

    /// Every instruction set that this processor has, the best first.
    pub fn all() -> impl Iterator<Item = Self> {
        let sets = [
            #[cfg(target_arch = "x86_64")]
            Level::new().as_avx512().map(Instructions::Avx512),
            #[cfg(target_arch = "x86_64")]
            Level::new().as_avx2().map(Instructions::Avx2),
            #[cfg(target_arch = "aarch64")]
            Level::new().as_neon().map(Instructions::Neon),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Level::new().as_wasm_simd128().map(Instructions::Simd128),
            Some(Self::PORTABLE.0),
        ];
        sets.into_iter().flatten().map(Self)
    }

    #[inline(always)]
    pub fn is_portable(self) -> bool {
        matches!(self.0, Instructions::Portable(_))
    }

    pub fn name(self) -> &'static str {
        match self.0 {
            Instructions::Portable(_) => "portable",
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2(_) => "AVX2",
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512(_) => "AVX-512",
            #[cfg(target_arch = "aarch64")]
            Instructions::Neon(_) => "NEON",
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Instructions::Simd128(_) => "SIMD128",
        }
    }

    /// Runs a kernel, with AVX2 in place of AVX-512. It and all that it calls must be
    /// `#[inline(always)]` to gain anything.
    #[inline]
    pub fn run<R>(self, kernel: impl FnOnce(Simd) -> R) -> R {
        #[cfg(target_arch = "x86_64")]
        if let Some(token) = with_token!(self, token => token.level().as_avx2()) {
            return token.vectorize(
                #[inline(always)]
                move || kernel(Self(Instructions::Avx2(token))),
            );
        }
        #[cfg(target_arch = "aarch64")]
        if let Instructions::Neon(token) = self.0 {
            return kernel(Self(Instructions::Neon(token)));
        }
        // WebAssembly has one copy of each kernel, which keeps the page small.
        kernel(if cfg!(target_family = "wasm") { self } else { Self::PORTABLE })
    }

    /// For each half of `places`, the bytes of its page at those places, each below 16.
    #[inline(always)]
    pub fn shuffle(self, pages: [[u8; 16]; 2], places: &[u8; 32]) -> [u8; 32] {
        with_token!(self, token => {
            load(token, cast(pages)).swizzle_dyn_within_blocks(load(token, *places)).into()
        })
    }

    /// The bytes of a table at these places. A place past its end gives 0.
    #[inline(always)]
    pub fn gather(self, table: &[[u8; 16]], places: &[u8; 32]) -> [u8; 32] {
        if self.is_portable() {
            return places.map(|at| table.as_flattened().get(at as usize).copied().unwrap_or(0));
        }
        let (pairs, odd) = table.as_chunks::<2>();
        with_token!(self, token => {
            let (mut places, mut found) = (load(token, *places), u8x32::splat(token, 0));
            for &pair in pairs {
                found |= load(token, cast(pair)).swizzle_dyn_precise(places);
                places -= 32;
            }
            if let [page] = *odd {
                found |= load(token, cast([page, [0; 16]])).swizzle_dyn_precise(places);
            }
            found.into()
        })
    }

    /// `sum`, with the bits of two blocks added. Each is first shuffled, if a shuffle is given.
    #[inline(always)]
    pub fn or_shuffled(
        self,
        sum: Vector,
        blocks: [&[u8; 16]; 2],
        shuffle: Option<&BitShuffle>,
    ) -> Vector {
        with_token!(self, token => {
            let half = |block: &[u8; 16]| u8x16::simd_from(token, *block);
            let mut bits = half(blocks[0]).combine(half(blocks[1]));
            if let Some(BitShuffle(planes)) = shuffle {
                let blocks = std::mem::replace(&mut bits, u8x32::splat(token, 0));
                for [bytes, masks] in planes.iter().rev() {
                    let picked = blocks.swizzle_dyn_within_blocks(u8x32::block_splat(half(bytes)));
                    bits = bits + bits + (picked & u8x32::block_splat(half(masks))).min(1);
                }
            }
            cast(<[u8; 32]>::from(load(token, cast(sum)) | bits))
        })
    }

    /// Whether both vectors have all the bits of `mask`.
    #[inline(always)]
    pub fn have_all(self, [a, b]: [Vector; 2], mask: Vector) -> bool {
        with_token!(self, token => {
            let mask = load(token, cast(mask));
            (load(token, cast(a)) & load(token, cast(b)) & mask).simd_eq(mask).all_true()
        })
    }

    /// How many bytes of up to 255 blocks equal `value`.
    #[inline(always)]
    pub fn count(self, blocks: &[[u8; 32]], value: u8) -> u64 {
        debug_assert!(blocks.len() <= u8::MAX.into(), "each lane counts in a byte");
        with_token!(self, token => {
            let mut lanes = i8x32::splat(token, 0);
            for &block in blocks {
                lanes -= token.to_vector_mask8x32(load(token, block).simd_eq(value));
            }
            token.pairwise_widening_add_u8x32(lanes.bitcast()).reduce_sum().into()
        })
    }

    /// One bit for each of `sets`, set where it has no bit of `mask`.
    #[inline(always)]
    pub fn lack(self, sets: &[u64; 8], mask: u64) -> u8 {
        with_token!(self, token => {
            (u64x8::simd_from(token, *sets) & mask).simd_eq(0).to_bitmask() as u8
        })
    }

    /// The hash NH, of UMAC: the key is added, and neighbouring halves of words are multiplied.
    #[inline(always)]
    pub fn nh(self, bytes: [u8; 32], key: [u64; 4]) -> u64 {
        with_token!(self, token => {
            let words = u64x4::simd_from(token, cast::<_, [u64; 4]>(bytes)) + u64x4::simd_from(token, key);
            ((words & 0xffff_ffff) * (words >> 32)).reduce_sum()
        })
    }

    /// One bit for each byte, set where it equals `value`.
    #[inline(always)]
    pub fn equal(self, bytes: &[u8; 32], value: u8) -> u32 {
        with_token!(self, token => load(token, *bytes).simd_eq(value).to_bitmask() as u32)
    }
}

#[inline(always)]
fn load<T: Token>(token: T, bytes: [u8; 32]) -> u8x32<T> {
    u8x32::simd_from(token, bytes)
}

/// 32 bytes, of a type that stays in a register through a loop with branches.
#[cfg(target_arch = "x86_64")]
pub type Vector = std::arch::x86_64::__m256i;
#[cfg(not(target_arch = "x86_64"))]
pub type Vector = [u8; 32];

/// Any permutation of 128 bits. For each bit of a byte, it has the bytes and masks of its sources.
#[derive(Clone, PartialEq, Eq, Hash)]
#[repr(align(64))]
pub struct BitShuffle([[[u8; 16]; 2]; 8]);

impl BitShuffle {
    /// The shuffle that fills each bit from `source(bit)`.
    pub fn new(source: impl Fn(usize) -> usize) -> Self {
        Self(std::array::from_fn(|bit| {
            let sources: [u8; 16] = std::array::from_fn(|byte| source(8 * byte + bit) as u8);
            [sources.map(|it| it / 8), sources.map(|it| 1 << (it % 8))]
        }))
    }
}

/// Evaluates an expression with a small number as a constant, so that its loops are unrolled.
#[macro_export]
macro_rules! with_constant {
    ($name:ident in $($constant:literal),* => $body:expr) => {
        match $name {
            $($constant => {
                let $name: usize = $constant;
                $body
            })*
            _ => $body,
        }
    };
}

/// Starts to bring a value into the cache. It changes no result.
#[inline(always)]
pub fn prefetch<T>(value: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has this instruction, and it cannot fault.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(value.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: every AArch64 processor has this instruction. It cannot fault, and changes no memory,
    // flag or register. Its intrinsic is not yet stable.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) value, options(nostack, readonly, preserves_flags));
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = value;
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::{BitShuffle, Simd, cast};

    #[test]
    #[cfg(target_arch = "aarch64")]
    fn every_arm_processor_has_vectors() {
        assert_eq!(Simd::all().map(Simd::name).collect::<Vec<_>>(), ["NEON", "portable"]);
    }

    #[test]
    fn all_instruction_sets_count_alike() {
        let mut random = puzzlec_group::random();
        for (blocks, values) in [(0, 1), (1, 2), (64, 3), (255, 1), (255, 200)] {
            let mut block = |_| std::array::from_fn(|_| 255 - random.random_range(0..values));
            let blocks: Vec<[u8; 32]> = (0..blocks).map(&mut block).collect();
            let expected = blocks.iter().flatten().filter(|&&byte| byte == 255).count() as u64;
            for simd in Simd::all() {
                assert_eq!(simd.count(&blocks, 255), expected);
            }
        }
    }

    #[test]
    fn all_instruction_sets_shuffle_alike() {
        let mut random = puzzlec_group::random();
        for _ in 0..1000 {
            let pages: [[u8; 16]; 2] = random.random();
            let places: [u8; 32] = std::array::from_fn(|_| random.random_range(0..16));
            let expected = std::array::from_fn(|i| pages[usize::from(i >= 16)][places[i] as usize]);
            for simd in Simd::all() {
                assert_eq!(simd.shuffle(pages, &places), expected);
            }
        }
    }

    #[test]
    fn all_instruction_sets_find_equal_bytes() {
        let mut random = puzzlec_group::random();
        for _ in 0..1000 {
            let bytes: [u8; 32] = std::array::from_fn(|_| random.random_range(126..130));
            let expected: u32 = (0..32).filter(|&i| bytes[i] == 128).map(|i| 1 << i).sum();
            for simd in Simd::all() {
                assert_eq!(simd.equal(&bytes, 128), expected);
            }
        }
    }

    #[test]
    fn all_instruction_sets_test_and_hash_words_alike() {
        let mut random = puzzlec_group::random();
        for _ in 0..1000 {
            let (sets, mask): ([u64; 8], u64) = (random.random(), 3 << random.random_range(0..63));
            let lacking: u8 = (0..8).filter(|&i| sets[i] & mask == 0).map(|i| 1 << i).sum();
            let (words, key): ([u64; 4], [u64; 4]) = random.random();
            let sums = (0..4).map(|i| words[i].wrapping_add(key[i]));
            let hash = sums.map(|it| (it >> 32) * (it % (1 << 32))).fold(0, u64::wrapping_add);
            for simd in Simd::all() {
                assert_eq!((simd.lack(&sets, mask), simd.nh(cast(words), key)), (lacking, hash));
            }
        }
    }

    #[test]
    fn all_instruction_sets_gather_from_tables_of_any_length() {
        let mut random = puzzlec_group::random();
        for pages in (0..=16).cycle().take(1000) {
            let table: Vec<[u8; 16]> = (0..pages).map(|_| random.random()).collect();
            let places: [u8; 32] = random.random();
            let read = |at: u8| table.get(at as usize / 16).map_or(0, |it| it[at as usize % 16]);
            for simd in Simd::all() {
                assert_eq!(simd.gather(&table, &places), places.map(read));
            }
        }
    }

    #[test]
    fn all_instruction_sets_shuffle_bits_and_compare_them() {
        let mut random = puzzlec_group::random();
        for _ in 0..200 {
            let sources: [usize; 128] = std::array::from_fn(|_| random.random_range(0..128));
            let (shuffle, blocks) = (BitShuffle::new(|bit| sources[bit]), random.random());
            let ([a, b], sum): ([[u8; 16]; 2], [u128; 2]) = (blocks, random.random());
            let expected = [(a, sum[0]), (b, sum[1])].map(|(block, sum)| {
                let bit = |at: usize| (u128::from_le_bytes(block) >> sources[at] & 1) << at;
                sum | (0..128).map(bit).sum::<u128>()
            });
            for simd in Simd::all() {
                let made = simd.or_shuffled(cast(sum), [&a, &b], Some(&shuffle));
                assert_eq!(cast::<_, [u128; 2]>(made), expected);
                assert!(simd.have_all([made, cast(sum)], cast(sum)));
                assert!(!simd.have_all([made, cast(sum)], made));
            }
        }
    }
}
