//! Sixty-four bytes without their zeros.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64, u64x8};

/// Appends the bytes that are not zero, and returns which those are.
#[inline(always)]
pub(crate) fn put_nonzero<S: Simd>(words: u64x8<S>, out: &mut Vec<u8>) -> u64 {
    let bytes = words.to_bytes();
    let start = out.len();
    let kept = bytes.simd_ne(0);
    out.extend_from_slice(bytes.compress(kept).as_slice());
    out.truncate(start + kept.to_bitmask().count_ones() as usize);
    kept.to_bitmask()
}

/// The reverse: spreads the first bytes over the places that `kept` names. There must be at least 64.
#[inline(always)]
pub(crate) fn spread<S: Simd>(simd: S, bytes: &[u8], kept: u64) -> Option<u64x8<S>> {
    Some(u64x8::from_bytes(
        u8x64::from_slice(simd, bytes.get(..64)?).expand(mask8x64::from_bitmask(simd, kept)),
    ))
}
