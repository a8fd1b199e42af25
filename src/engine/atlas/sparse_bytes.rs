//! Sixty-four bytes without their zeros: `[0, 7, 0, 9, 0, ...]` is the bytes `[7, 9]` and the mask `0b1010`.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64, u64x8};

use crate::system::machine::outlined_for_sse2;

/// Appends the bytes that are not zero, and returns the mask.
#[inline(always)]
pub(crate) fn put_nonzero<S: Simd>(words: u64x8<S>, out: &mut Vec<u8>) -> u64 {
    outlined_for_sse2!(S, {
        let bytes = words.to_bytes();
        let start = out.len();
        let kept = bytes.simd_ne(0);
        out.extend_from_slice(bytes.compress(kept).as_slice());
        out.truncate(start + kept.to_bitmask().count_ones() as usize);
        kept.to_bitmask()
    })
}

/// The reverse: spreads the first bytes over the places that `mask` names. There must be at least 64.
#[inline(always)]
pub(crate) fn spread<S: Simd>(simd: S, bytes: &[u8], mask: u64) -> Option<u64x8<S>> {
    let bytes = bytes.first_chunk()?;
    Some(outlined_for_sse2!(S, {
        let packed = u8x64::load_array_ref(simd, bytes);
        u64x8::from_bytes(packed.expand(mask8x64::from_bitmask(simd, mask)))
    }))
}
