//! Finds where two copies of some memory differ.

use std::ops::Range;

pub const BLOCK: usize = 64;
/// Runs closer than this are joined, where the bytes between them cannot be the GPU's.
const JOINED_GAP: usize = 8;

/// Reports the runs in which two copies differ. Unless `exact`, a run may hold bytes that are the same.
#[inline]
pub unsafe fn differences(
    new: *const u8,
    old: *const u8,
    range: Range<usize>,
    exact: bool,
    mut report: impl FnMut(Range<usize>),
) {
    let (mut run, gap) = (0..0, if exact { 0 } else { JOINED_GAP });
    for start in range.clone().step_by(BLOCK) {
        let (new, old) = (new.wrapping_add(start), old.wrapping_add(start));
        let mut mask = match range.end - start {
            BLOCK.. => {
                differing_bytes(new.cast::<[u64; 8]>().read_unaligned(), old.cast::<[u64; 8]>().read_unaligned())
            }
            rest => (0..rest).fold(0, |mask, index| mask | u64::from(*new.add(index) != *old.add(index)) << index),
        };
        while mask != 0 {
            let first = mask.trailing_zeros();
            let end = if exact { first + (mask >> first).trailing_ones() } else { 64 - mask.leading_zeros() };
            mask = mask.unbounded_shr(end).unbounded_shl(end);
            let found = start + first as usize..start + end as usize;
            if run.is_empty() {
                run = found;
            } else if found.start - run.end <= gap {
                run.end = found.end;
            } else {
                report(std::mem::replace(&mut run, found));
            }
        }
    }
    if !run.is_empty() {
        report(run);
    }
}

/// One bit for each byte that differs.
#[inline(always)]
fn differing_bytes(new: [u64; 8], old: [u64; 8]) -> u64 {
    const LOW_BITS: u64 = 0x7f7f_7f7f_7f7f_7f7f;
    const GATHER: u64 = 0x0002_0408_1020_4081;
    let words: [u64; 8] = std::array::from_fn(|index| new[index] ^ old[index]);
    if words.iter().fold(0, |any, word| any | word) == 0 {
        return 0;
    }
    let top_bits = words.map(|word| (((word & LOW_BITS) + LOW_BITS) | word) & !LOW_BITS);
    top_bits.iter().rev().fold(0, |mask, bits| mask << 8 | bits.wrapping_mul(GATHER) >> 56)
}
