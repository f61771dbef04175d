//! A row's states as a bucket holds them: a word with the row's number and their count, and then a
//! list of their columns or, if that is shorter, a bit for each column.

use puzzlec_space::table::append_packed;

use crate::column_list::{ColumnList, count};

#[derive(Clone, Copy)]
pub(super) struct StoredRow<'a> {
    pub row: usize,
    pub count: usize,
    /// All its words, the first included.
    pub whole: &'a [u64],
    pub states: States<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum States<'a> {
    Columns(&'a [u16]),
    Bits(&'a [u64]),
}

fn is_list(count: usize, words: usize) -> bool {
    count < 4 * words
}

impl<'a> StoredRow<'a> {
    /// The rows in a bucket, where a row's bits take `words` words.
    #[inline(always)]
    pub fn all(mut bucket: &'a [u64], words: usize) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let (row, count) = (*bucket.first()? as u32 as usize, (bucket[0] >> 32) as usize);
            let is_list = is_list(count, words);
            let whole = bucket.split_off(..=if is_list { count.div_ceil(4) } else { words })?;
            let states = match is_list {
                true => States::Columns(&bytemuck::cast_slice(&whole[1..])[..count]),
                false => States::Bits(&whole[1..]),
            };
            Some(Self { row, count, whole, states })
        })
    }

    /// Appends a row with these `bits` to a bucket, and returns their count.
    #[inline(always)]
    pub fn append(row: usize, bits: &[u64], list: &mut ColumnList, bucket: &mut Vec<u64>) -> u64 {
        debug_assert!(u32::try_from(row).is_ok());
        let count = count(bits.iter().copied());
        bucket.push(row as u64 | count << 32);
        if is_list(count as usize, bits.len()) {
            list.set_to(bits);
            append_packed(list, bucket);
        } else {
            bucket.extend_from_slice(bits);
        }
        count
    }

    pub fn has(&self, column: usize) -> bool {
        match self.states {
            States::Columns(columns) => columns.contains(&(column as u16)),
            States::Bits(bits) => bits[column / 64] >> (column % 64) & 1 == 1,
        }
    }

    /// Levels share no state, so this both adds one to a row and takes it out again.
    pub fn flip(&self, bits: &mut [u64]) {
        match self.states {
            States::Columns(all) => {
                all.iter().for_each(|&c| bits[c as usize / 64] ^= 1 << (c % 64))
            }
            States::Bits(own) => bits.iter_mut().zip(own).for_each(|(bits, word)| *bits ^= word),
        }
    }
}
