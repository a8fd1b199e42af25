//! A block's layers as bytes. Stored files depend on this code.

use fearless_simd::prelude::*;
use fearless_simd::u64x8;

use super::layer::Entries;
use super::sparse_bytes::{put_nonzero, spread};
use crate::system::machine::vectorized;

/// Appends each layer's number, length and words, without their zero bytes. Returns the length of `out`.
pub(crate) fn encode<'a>(
    held: impl IntoIterator<Item = (u32, &'a Entries)>,
    words: &mut Vec<u64>,
    out: &mut Vec<u8>,
) -> usize {
    words.clear();
    for (layer, found) in held {
        words.push(u64::from(layer) << 32 | found.words().len() as u64);
        words.extend_from_slice(found.words());
    }
    words.resize(words.len().next_multiple_of(8), 0);
    vectorized!(|simd| for eight in words.as_chunks::<8>().0 {
        let at = out.len();
        out.extend_from_slice(&[0; 8]);
        let kept = put_nonzero(u64x8::load_array_ref(simd, eight), out);
        out[at..at + 8].copy_from_slice(&kept.to_le_bytes());
    });
    out.len()
}

/// `bytes` has 64 more than the code.
pub(crate) fn decode(mut bytes: &[u8], mut take: impl FnMut(usize, Entries) -> Option<()>) -> Option<()> {
    let mut words = Vec::with_capacity(bytes.len() / 3);
    vectorized!(|simd| {
        while bytes.len() > 64 {
            let (kept, rest) = bytes.split_first_chunk()?;
            let kept = u64::from_le_bytes(*kept);
            words.extend_from_slice(&spread(simd, rest, kept)?.to_array());
            bytes = &rest[kept.count_ones() as usize..];
        }
        Some(())
    })?;
    let mut words = &words[..];
    while let Some((&head, rest)) = words.split_first().filter(|(head, _)| **head != 0) {
        let (found, rest) = rest.split_at_checked(head as u32 as usize)?;
        take((head >> 32) as usize, Entries::of_words(found))?;
        words = rest;
    }
    Some(())
}
