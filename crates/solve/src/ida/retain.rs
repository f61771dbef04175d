//! Filtering a list where no branch predictor could guess which items stay.

/// As [`Vec::retain_mut`], with each item's index. The verdicts are gathered as bits before any
/// item moves, so that no read waits to learn where an earlier item was written.
#[inline(always)]
pub(super) fn retain<T: Copy>(items: &mut Vec<T>, mut keeps: impl FnMut(usize, &mut T) -> bool) {
    let (length, mut kept) = (items.len(), 0);
    let all = &mut items[..];
    for start in (0..length).step_by(64) {
        let mut verdicts = 0;
        for (at, item) in all[start..length.min(start + 64)].iter_mut().enumerate() {
            verdicts |= u64::from(keeps(start + at, item)) << at;
        }
        while verdicts != 0 {
            all[kept] = all[start + verdicts.trailing_zeros() as usize];
            kept += 1;
            verdicts &= verdicts - 1;
        }
    }
    items.truncate(kept);
}
