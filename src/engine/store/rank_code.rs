//! The code of a list of small numbers, the smallest most often. Any one can be read without the others.
//!
//! It is a Rice code laid out by levels. Each low bit of all the numbers comes first. Then a level has a bit for each
//! number whose high part has got that far, set if it goes further.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64};

/// So that no number takes more than 32 levels.
const MOST_HIGH: usize = 31;

/// How many low bits make the code shortest, given how often each number occurs.
pub(super) fn best_low_bits(counts: &[u64; 256]) -> u8 {
    let used = counts.iter().rposition(|&count| count > 0).unwrap_or(0);
    let length = |&low: &u8| {
        counts[..=used]
            .iter()
            .zip(0..)
            .map(|(count, number): (_, u64)| count * (u64::from(low) + (number >> low)))
            .sum::<u64>()
    };
    (0..8)
        .filter(|low| used >> low <= MOST_HIGH)
        .min_by_key(length)
        .expect("seven low bits will always do")
}

struct Bits<'a> {
    out: &'a mut Vec<u8>,
    /// Fewer than 64.
    pending: u64,
    count: u32,
}

impl Bits<'_> {
    #[inline(always)]
    fn put(&mut self, bits: u64, count: u32) {
        self.pending |= bits << self.count;
        if self.count + count >= 64 {
            self.out.extend_from_slice(&self.pending.to_le_bytes());
            self.pending = bits.unbounded_shr(64 - self.count);
        }
        self.count = (self.count + count) % 64;
    }
}

/// Appends the code of the first `len` of `numbers`, which has 64 more and is used up.
#[inline(always)]
pub(super) fn encode<S: Simd>(simd: S, numbers: &mut [u8], mut len: usize, low_bits: u8, out: &mut Vec<u8>) {
    let mut bits = Bits {
        out,
        pending: 0,
        count: 0,
    };
    // How many of 64 numbers from a place on count, and a bit for each.
    let counted = |at: usize, len: usize| ((len - at).min(64) as u32, !u64::MAX.unbounded_shl((len - at) as u32));
    for bit in 0..low_bits {
        for at in (0..len).step_by(64) {
            let (count, valid) = counted(at, len);
            bits.put(
                (u8x64::from_slice(simd, &numbers[at..at + 64]) & (1 << bit))
                    .simd_ne(0)
                    .to_bitmask()
                    & valid,
                count,
            );
        }
    }
    let mut reach = (1 << low_bits) - 1u8;
    while len > 0 {
        let mut further = 0;
        for at in (0..len).step_by(64) {
            let (count, valid) = counted(at, len);
            let some = u8x64::from_slice(simd, &numbers[at..at + 64]);
            let goes_on = some.simd_gt(reach).to_bitmask() & valid;
            bits.put(goes_on, count);
            some.compress(mask8x64::from_bitmask(simd, goes_on))
                .store_slice(&mut numbers[further..further + 64]);
            further += goes_on.count_ones() as usize;
        }
        len = further;
        reach = reach.saturating_add(1 << low_bits);
    }
    bits.out
        .extend_from_slice(&bits.pending.to_le_bytes()[..bits.count.div_ceil(8) as usize]);
}

#[inline(always)]
fn bit(code: &[u8], at: usize) -> Option<bool> {
    Some(code.get(at / 8)? >> (at % 8) & 1 != 0)
}

/// The set bits among `len` from `start` on. At least eight bytes must follow them.
#[inline(always)]
fn ones(code: &[u8], start: usize, len: usize) -> Option<usize> {
    let words = code.get(start / 8..)?.as_chunks::<8>().0;
    let end = start % 8 + len;
    let (last, whole) = words.get(..=end / 64)?.split_last()?;
    let mut count = (u64::from_le_bytes(*last) & !(u64::MAX << (end % 64))).count_ones();
    for word in whole {
        count += u64::from_le_bytes(*word).count_ones();
    }
    Some((count - (words[0][0] & !(u8::MAX << (start % 8))).count_ones()) as usize)
}

/// The number at `place` among `len`.
#[inline(always)]
pub(super) fn decode(code: &[u8], mut place: usize, mut len: usize, low_bits: u8) -> Option<usize> {
    let mut number = 0;
    let mut level = 0;
    for low in 0..low_bits.min(8) {
        number |= usize::from(bit(code, level + place)?) << low;
        level += len;
    }
    while bit(code, level + place)? {
        let before = ones(code, level, place)?;
        (place, len, level) = (before, before + ones(code, level + place, len - place)?, level + len);
        number += 1 << low_bits.min(8);
    }
    Some(number)
}
