//! The code of a strip of bits, of which only some matter.
//!
//! Most rows of a strip are, in the lanes that matter, empty, full or as predicted. The prediction is one *base* row,
//! with some lanes toggled wherever the block's *pattern* is set: what most of its strips have in common. The other
//! rows are given by the bytes in which they differ from the prediction. One bit can be read without the rest.

use fearless_simd::prelude::*;
use fearless_simd::{i8x64, mask8x64, u64x8};
use shakmaty::Square;

use super::records::{Damaged, record};
use crate::engine::atlas::{Strip, Wide, bits_below, has_bit, put_nonzero, set_bits, spread};
use crate::system::machine::{outlined_for_sse2, vectorized};

/// The whole code of an empty strip.
pub(super) const EMPTY: u8 = 0;
/// The flag, beside those of the five words, of a base that is left out because it is full.
const FULL_BASE: u8 = 32;
/// Every third strip has a vote on the pattern: at most 21, so that six bits hold the balance with its sign.
const VOTING_STRIPS: usize = 3;
const BALANCE_BITS: usize = 6;

/// A set that need be right only within `care`.
#[derive(Clone, Copy)]
pub(super) struct PartialStrip {
    pub set: Strip,
    pub care: Strip,
}

impl PartialStrip {
    pub const EMPTY: PartialStrip = PartialStrip {
        set: Strip::EMPTY,
        care: Strip::EMPTY,
    };
}

/// Appends the code of the pattern that a block's strips have, and returns it as a reader will have it.
pub(super) fn encode_pattern(strips: &[PartialStrip], out: &mut Vec<u8>) -> Strip {
    // For each position, the strips without it less those with it: a number whose bits lie in one strip each.
    let mut balance = [Strip::EMPTY; BALANCE_BITS];
    for strip in strips.iter().skip(1).step_by(VOTING_STRIPS) {
        add_votes(&mut balance, strip);
    }
    let is_negative = &balance[BALANCE_BITS - 1];
    let mut is_not_zero = Strip::EMPTY;
    for bit in &balance {
        is_not_zero.add(bit);
    }
    let start = out.len();
    encode(is_negative, &is_not_zero, &Strip::EMPTY, out);

    // Where the votes are even the code may hold anything, so it must be read back.
    let end = out.len();
    out.resize(end + 64, 0);
    let mut pattern = Strip::EMPTY;
    let code = Coded::at(&out[start..]).expect("the code is whole");
    code.unfold(&Strip::EMPTY, &mut pattern).expect("the code is whole");
    out.truncate(end);
    pattern
}

/// Counts down where the strip has a position and up where it has not, for all 4,096 at once. Counting up carries past
/// each bit that was set, and counting down borrows past each that was clear.
fn add_votes(balance: &mut [Strip; BALANCE_BITS], strip: &PartialStrip) {
    vectorized!(|simd| {
        let set = Wide::load(simd, &strip.set);
        let care = Wide::load(simd, &strip.care);
        // Empty and full rows cost little anyway, and do not vote.
        let mixed_rows = (set & care).filled_rows() & (!set & care).filled_rows();
        let mut carry = care.only_rows(mixed_rows);
        for bit in balance {
            let before = Wide::load(simd, bit);
            (before ^ carry).store(bit);
            carry = carry & (before ^ set);
        }
    });
}

/// The lanes that a row is expected to have: `base`, but for the lanes of `toggled` wherever the pattern is set.
#[derive(Clone, Copy)]
struct Prediction {
    base: u64,
    toggled: u64,
}

impl Prediction {
    /// What most of `mixed_rows` have in each lane, outside the pattern and within it.
    #[inline(always)]
    fn by_majority<S: Simd>(simd: S, ones: &Strip, zeros: &Strip, pattern: &Strip, mixed_rows: u64) -> Prediction {
        let outside = balance_of_lanes(simd, ones, zeros, mixed_rows, pattern, !0);
        let within = balance_of_lanes(simd, ones, zeros, mixed_rows, pattern, 0);
        let base = outside.simd_gt(0).to_bitmask();
        let toggled = (base ^ within.simd_gt(0).to_bitmask()) & within.simd_ne(0).to_bitmask();
        Prediction { base, toggled }
    }

    #[inline(always)]
    fn of_strip<S: Simd>(self, pattern: Wide<S>) -> Wide<S> {
        let simd = pattern.simd();
        Wide::splat(simd, self.base) ^ (pattern & Wide::splat(simd, self.toggled))
    }
}

/// For each lane, how many of `rows` have a one there, less those with a zero. Only `pattern ^ flip` is counted.
#[inline(always)]
fn balance_of_lanes<S: Simd>(simd: S, ones: &Strip, zeros: &Strip, rows: u64, pattern: &Strip, flip: u64) -> i8x64<S> {
    outlined_for_sse2!(S, {
        let mut with_one = i8x64::splat(simd, 0);
        let mut with_zero = with_one;
        for row in set_bits(rows) {
            let counted = pattern.rows[row] ^ flip;
            with_one = mask8x64::from_bitmask(simd, ones.rows[row] & counted).select(with_one + 1, with_one);
            with_zero = mask8x64::from_bitmask(simd, zeros.rows[row] & counted).select(with_zero + 1, with_zero);
        }
        with_one - with_zero
    })
}

/// Appends a byte with a flag for each word that is not zero, and then those words.
#[inline(always)]
fn put_words(words: [u64; 5], out: &mut Vec<u8>) {
    let flags_at = out.len();
    out.push(0);
    for (number, word) in words.into_iter().enumerate() {
        if word != 0 {
            out[flags_at] |= 1 << number;
            out.extend_from_slice(&word.to_le_bytes());
        }
    }
}

/// Appends the code of `set`, which need be right only within `care`.
pub(super) fn encode(set: &Strip, care: &Strip, pattern: &Strip, out: &mut Vec<u8>) {
    vectorized!(|simd| {
        let set = Wide::load(simd, set);
        let care = Wide::load(simd, care);
        let ones = set & care;
        let zeros = !set & care;
        let with_ones = ones.filled_rows();
        let with_zeros = zeros.filled_rows();
        if with_ones == 0 {
            return out.push(EMPTY);
        }
        if with_zeros == 0 {
            return out.push(FULL_BASE);
        }

        let mixed_rows = with_ones & with_zeros;
        let prediction = Prediction::by_majority(simd, &ones.strip(), &zeros.strip(), pattern, mixed_rows);
        let differences = (set ^ prediction.of_strip(Wide::load(simd, pattern))) & care;
        let mispredicted = differences.filled_rows();
        let empty = mispredicted & !with_ones;
        let full = mispredicted & !with_zeros;
        let differing = mispredicted & mixed_rows;
        put_words([prediction.base, prediction.toggled, empty, full, differing], out);
        if differing == 0 {
            return;
        }

        // A rank's mask has a byte for each of its rows, which is zero unless that row differs.
        let differences = differences.only_rows(differing);
        let mut masks = [0; 8];
        for (mask, rank) in masks.iter_mut().zip(differences.ranks) {
            *mask = rank.to_bytes().simd_ne(0).to_bitmask();
        }
        put_nonzero(u64x8::load_array(simd, masks), out);
        for rank in differences.ranks {
            put_nonzero(rank, out);
        }
    });
}

/// A strip's code, found but not unfolded.
pub(super) struct Coded<'a> {
    prediction: Prediction,
    /// A bit for each row that is empty, and for each that is full.
    empty: u64,
    full: u64,
    /// A bit for each byte of the strip that differs from the prediction.
    masks: [u64; 8],
    /// Those differences, and all that follows them in the file.
    bytes: &'a [u8],
}

impl<'a> Coded<'a> {
    /// At least 64 bytes must follow the code.
    pub fn at(bytes: &'a [u8]) -> Result<Coded<'a>, Damaged> {
        let (&flags, mut bytes) = bytes.split_first().ok_or(Damaged)?;
        let mut words = [0; 5];
        for (number, word) in words.iter_mut().enumerate() {
            // Without a branch, since the flags cannot be foreseen.
            let is_given = (flags >> number) & 1;
            *word = u64::from_le_bytes(*bytes.first_chunk().ok_or(Damaged)?) * u64::from(is_given);
            bytes = &bytes[8 * usize::from(is_given)..];
        }
        let [mut base, toggled, empty, full, differing] = words;
        if flags & FULL_BASE != 0 {
            base = !0;
        }
        vectorized!(|simd| {
            let masks = spread(simd, bytes, differing).ok_or(Damaged)?.to_array();
            let bytes = &bytes[differing.count_ones() as usize..];
            Ok(Coded {
                prediction: Prediction { base, toggled },
                empty,
                full,
                masks,
                bytes,
            })
        })
    }

    /// How many of the strip's first `bytes` bytes differ from the prediction.
    fn differing_before(&self, bytes: usize) -> usize {
        vectorized!(|_| {
            let mut count = 0;
            for (number, mask) in self.masks.iter().enumerate() {
                count += (mask & bits_below(bytes.saturating_sub(64 * number))).count_ones();
            }
            count as usize
        })
    }

    /// What follows the code.
    pub fn rest(&self) -> Result<&'a [u8], Damaged> {
        self.bytes
            .get(self.differing_before(size_of::<Strip>())..)
            .ok_or(Damaged)
    }

    /// Whether the strip has a position. `in_pattern` says whether the pattern has it, should that matter.
    #[inline(always)]
    pub fn has(
        &self,
        row: usize,
        lane: Square,
        in_pattern: impl FnOnce() -> Result<bool, Damaged>,
    ) -> Result<bool, Damaged> {
        if has_bit(self.empty | self.full, row) {
            return Ok(has_bit(self.full, row));
        }
        let lane = lane as usize;
        let mut has = has_bit(self.prediction.base, lane);
        if has_bit(self.prediction.toggled, lane) {
            has ^= in_pattern()?;
        }
        let byte = 8 * row + lane / 8;
        if has_bit(self.masks[byte / 64], byte % 64) {
            let difference = self.bytes.get(self.differing_before(byte)).ok_or(Damaged)?;
            has ^= has_bit(u64::from(*difference), lane % 8);
        }
        Ok(has)
    }

    /// The same for a strip that was coded against an empty pattern, and so has nothing toggled.
    pub fn has_without_pattern(&self, row: usize, lane: Square) -> Result<bool, Damaged> {
        self.has(row, lane, || Err(Damaged))
    }

    pub fn unfold(&self, pattern: &Strip, out: &mut Strip) -> Result<(), Damaged> {
        vectorized!(|simd| {
            let predicted = self.prediction.of_strip(Wide::load(simd, pattern));
            let mut strip = predicted.only_rows(!self.empty) | Wide::splat(simd, !0).only_rows(self.full);
            let mut bytes = self.bytes;
            for (rank, mask) in strip.ranks.iter_mut().zip(self.masks) {
                *rank ^= spread(simd, bytes, mask).ok_or(Damaged)?;
                bytes = &bytes[mask.count_ones() as usize..];
            }
            strip.store(out);
            Ok(())
        })
    }
}

/// The pattern of a section is its first record.
fn pattern_code(section: &[u8]) -> Result<Coded<'_>, Damaged> {
    Coded::at(record(section, 0)?)
}

pub(super) fn read_pattern(section: &[u8], out: &mut Strip) -> Result<(), Damaged> {
    pattern_code(section)?.unfold(&Strip::EMPTY, out)
}

/// The first plane of a strip's record, with the section whose pattern it goes by.
pub(super) struct SectionStrip<'a> {
    pub code: Coded<'a>,
    section: &'a [u8],
}

impl<'a> SectionStrip<'a> {
    #[inline(always)]
    pub fn find(section: &'a [u8], strip: usize) -> Result<SectionStrip<'a>, Damaged> {
        Ok(SectionStrip {
            code: Coded::at(record(section, 1 + strip)?)?,
            section,
        })
    }

    pub fn has(&self, row: usize, lane: Square) -> Result<bool, Damaged> {
        self.code
            .has(row, lane, || pattern_code(self.section)?.has_without_pattern(row, lane))
    }

    pub fn unfold(&self, out: &mut Strip) -> Result<(), Damaged> {
        let mut pattern = Strip::EMPTY;
        if self.code.prediction.toggled != 0 {
            read_pattern(self.section, &mut pattern)?;
        }
        self.code.unfold(&pattern, out)
    }
}
