//! A block's layers as bytes. Stored files depend on this code.

use fearless_simd::prelude::*;
use fearless_simd::u64x8;

use super::layer::Entries;
use super::sparse_bytes::{put_nonzero, spread};
use crate::system::machine::vectorized;

/// The decoder loads whole vectors, so this many bytes of any value must follow a code.
pub(crate) const OVERREAD: usize = 64;

/// Appends each layer as a word with its number and its length, and then its own words. `words` is scratch space.
pub(crate) fn encode<'a>(
    layers: impl IntoIterator<Item = (u32, &'a Entries)>,
    words: &mut Vec<u64>,
    out: &mut Vec<u8>,
) {
    words.clear();
    for (number, found) in layers {
        words.push((u64::from(number) << 32) | found.words().len() as u64);
        words.extend_from_slice(found.words());
    }
    words.resize(words.len().next_multiple_of(8), 0);
    pack(words, out);
}

/// Appends each eight words as the mask of their bytes that are not zero, and then those bytes.
fn pack(words: &[u64], out: &mut Vec<u8>) {
    vectorized!(|simd| {
        for eight in words.as_chunks::<8>().0 {
            let mask_at = out.len();
            out.extend_from_slice(&[0; 8]);
            let mask = put_nonzero(u64x8::load_array_ref(simd, eight), out);
            out[mask_at..mask_at + 8].copy_from_slice(&mask.to_le_bytes());
        }
    });
}

fn unpack(mut bytes: &[u8]) -> Option<Vec<u64>> {
    let mut words = Vec::with_capacity(bytes.len() / 3);
    vectorized!(|simd| {
        while bytes.len() > OVERREAD {
            let (mask, rest) = bytes.split_first_chunk()?;
            let mask = u64::from_le_bytes(*mask);
            words.extend_from_slice(&spread(simd, rest, mask)?.to_array());
            bytes = &rest[mask.count_ones() as usize..];
        }
        Some(words)
    })
}

/// Each layer with its number, or `None` if the code is damaged. `bytes` has `OVERREAD` more than the code.
pub(crate) fn decode(bytes: &[u8]) -> Option<Vec<(u32, Entries)>> {
    let words = unpack(bytes)?;
    let mut words = &words[..];
    let mut layers = Vec::new();
    // Zeros pad the last eight words.
    while let Some((&head, rest)) = words.split_first()
        && head != 0
    {
        let number = (head >> 32) as u32;
        let length = head as u32;
        let (found, rest) = rest.split_at_checked(length as usize)?;
        layers.push((number, Entries::of_words(found)));
        words = rest;
    }
    Some(layers)
}
