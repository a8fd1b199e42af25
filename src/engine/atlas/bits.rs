//! A word as a set of numbers below 64: of lanes, of rows or of strips.

use shakmaty::Bitboard;

#[inline(always)]
pub(crate) fn has_bit(word: u64, number: usize) -> bool {
    (word >> number) & 1 != 0
}

/// The numbers of the bits that are set, in ascending order.
#[inline(always)]
pub(crate) fn set_bits(word: u64) -> impl Iterator<Item = usize> {
    Bitboard(word).into_iter().map(usize::from)
}

/// The word of the `count` lowest bits: `0b111` for 3, and all of them from 64 on.
#[inline(always)]
pub(crate) fn bits_below(count: usize) -> u64 {
    !u64::MAX.unbounded_shl(count as u32)
}

/// Every bit or none, so that `&` can stand in for a branch.
#[inline(always)]
pub(super) fn all_if(condition: bool) -> u64 {
    u64::from(condition).wrapping_neg()
}
