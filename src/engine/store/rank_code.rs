//! The code of a list of small numbers, the smallest most often. Any one can be read without the others.
//!
//! It is a Rice code laid out by levels. Each low bit of all the numbers comes first. Then a level has a bit for each
//! number whose high part has got that far, set if it goes further.
//!
//! With one low bit, the numbers 1, 4, 2 have the low bits `100` and the high parts 0, 2, 1. The levels are `011` for
//! all three, `10` for the last two, and `0` for the middle one.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64};

use super::records::Damaged;
use crate::engine::atlas::bits_below;
use crate::system::machine::vectorized;

/// So that no number takes more than 32 levels.
const MOST_HIGH: usize = 31;

/// How many low bits make the code shortest, given how often each number occurs.
pub(super) fn best_low_bits(counts: &[u64; 256]) -> u8 {
    let greatest = counts.iter().rposition(|&count| count > 0).unwrap_or(0);
    let length = |&low_bits: &u8| {
        let mut bits = 0;
        for (number, count) in counts[..=greatest].iter().enumerate() {
            bits += count * (u64::from(low_bits) + (number as u64 >> low_bits));
        }
        bits
    };
    let allowed = (0..8).filter(|low_bits| greatest >> low_bits <= MOST_HIGH);
    allowed.min_by_key(length).expect("seven low bits will always do")
}

/// Appends bits, the least first.
struct BitWriter<'a> {
    out: &'a mut Vec<u8>,
    pending: u64,
    /// Fewer than 64.
    pending_count: usize,
}

impl BitWriter<'_> {
    /// `bits` has none set above the first `count`, which is at most 64.
    #[inline(always)]
    fn put(&mut self, bits: u64, count: usize) {
        self.pending |= bits << self.pending_count;
        if self.pending_count + count >= 64 {
            self.out.extend_from_slice(&self.pending.to_le_bytes());
            self.pending = bits.unbounded_shr(64 - self.pending_count as u32);
        }
        self.pending_count = (self.pending_count + count) % 64;
    }

    #[inline(always)]
    fn finish(self) {
        self.out
            .extend_from_slice(&self.pending.to_le_bytes()[..self.pending_count.div_ceil(8)]);
    }
}

/// Appends the code of the first `len` of `numbers`, which has 64 more and is used up.
pub(super) fn encode(numbers: &mut [u8], mut len: usize, low_bits: u8, out: &mut Vec<u8>) {
    vectorized!(|simd| {
        let mut writer = BitWriter {
            out,
            pending: 0,
            pending_count: 0,
        };
        for bit in 0..low_bits {
            for at in (0..len).step_by(64) {
                let count = (len - at).min(64);
                let some = u8x64::from_slice(simd, &numbers[at..at + 64]);
                let have_the_bit = (some & (1 << bit)).simd_ne(0).to_bitmask();
                writer.put(have_the_bit & bits_below(count), count);
            }
        }

        // Each level moves the numbers that go further to the front, and the next looks only at those.
        let mut greatest_that_stops = (1 << low_bits) - 1u8;
        while len > 0 {
            let mut further = 0;
            for at in (0..len).step_by(64) {
                let count = (len - at).min(64);
                let some = u8x64::from_slice(simd, &numbers[at..at + 64]);
                let goes_on = some.simd_gt(greatest_that_stops).to_bitmask() & bits_below(count);
                writer.put(goes_on, count);
                some.compress(mask8x64::from_bitmask(simd, goes_on))
                    .store_slice(&mut numbers[further..further + 64]);
                further += goes_on.count_ones() as usize;
            }
            len = further;
            greatest_that_stops = greatest_that_stops.saturating_add(1 << low_bits);
        }
        writer.finish();
    });
}

#[inline(always)]
fn bit(code: &[u8], at: usize) -> Result<bool, Damaged> {
    let byte = code.get(at / 8).ok_or(Damaged)?;
    Ok((byte >> (at % 8)) & 1 != 0)
}

/// How many bits are set among `len` from `start` on. At least eight bytes must follow them.
#[inline(always)]
fn ones(code: &[u8], start: usize, len: usize) -> Option<usize> {
    // Counts from the start of the first byte, and takes off what came too early.
    let words = code.get(start / 8..)?.as_chunks::<8>().0;
    let end = start % 8 + len;
    let (last, whole) = words.get(..=end / 64)?.split_last()?;
    let mut count = (u64::from_le_bytes(*last) & bits_below(end % 64)).count_ones();
    for word in whole {
        count += u64::from_le_bytes(*word).count_ones();
    }
    let too_early = (u64::from(words[0][0]) & bits_below(start % 8)).count_ones();
    Some((count - too_early) as usize)
}

/// The number at `place` among `len`.
pub(super) fn decode(code: &[u8], mut place: usize, mut len: usize, low_bits: u8) -> Result<usize, Damaged> {
    // A damaged file may name more.
    let low_bits = low_bits.min(8);
    vectorized!(|_| {
        let mut number = 0;
        let mut level_start = 0;
        for low in 0..low_bits {
            number |= usize::from(bit(code, level_start + place)?) << low;
            level_start += len;
        }
        while bit(code, level_start + place)? {
            number += 1 << low_bits;
            // The next level has only the numbers whose bit is set in this one.
            let before = ones(code, level_start, place).ok_or(Damaged)?;
            let from_here_on = ones(code, level_start + place, len - place).ok_or(Damaged)?;
            level_start += len;
            place = before;
            len = before + from_here_on;
        }
        Ok(number)
    })
}
