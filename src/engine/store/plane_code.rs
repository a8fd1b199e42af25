//! The code of a strip of bits, of which only some matter.
//!
//! Most rows of a strip are, in the lanes that matter, empty, full or as predicted. The prediction is one *base* row,
//! with some lanes toggled wherever the block's *pattern* is set: what most of its strips have in common. The other
//! rows are given by the bytes in which they differ from the prediction. One bit can be read without the rest.

use fearless_simd::prelude::*;
use fearless_simd::{i8x64, mask8x64, u64x8};
use shakmaty::{Bitboard, Square};

use super::records::record;
use crate::engine::atlas::{Strip, Wide, put_nonzero, spread};

/// The flag, beside those of the five words, of a base that is left out because it is full.
const FULL_BASE: u8 = 32;

/// A set that need be right only within `care`.
#[derive(Clone, Copy)]
pub(super) struct Loose {
    pub set: Strip,
    pub care: Strip,
}

/// Appends the code of the pattern that a block's strips have, and returns it as a reader will have it.
#[inline(always)]
pub(super) fn encode_pattern<S: Simd>(simd: S, strips: &[Loose], out: &mut Vec<u8>) -> Strip {
    // For each position the bits of a count: strips without it, less those with it. Plain rows cost little anyway.
    let none = Wide::splat(simd, 0);
    let start = out.len();
    let mut count = [Strip::EMPTY; 6];
    for loose in strips.iter().skip(1).step_by(3) {
        let set = Wide::load(simd, &loose.set);
        let care = Wide::load(simd, &loose.care);
        let mut carry = care.only_rows((set & care).rows() & (!set & care).rows());
        for bit in &mut count {
            let before = Wide::load(simd, bit);
            (before ^ carry).store(bit);
            carry = carry & (before ^ set);
        }
    }
    let mut is_voted = none;
    for bit in &count {
        is_voted = is_voted | Wide::load(simd, bit);
    }
    encode(Wide::load(simd, &count[5]), is_voted, none, out);
    let end = out.len();
    out.resize(end + 64, 0);
    let pattern = Coded::at(simd, &out[start..])
        .expect("the code is whole")
        .unfold(none)
        .expect("the code is whole");
    out.truncate(end);
    pattern.strip()
}

/// Appends the code of `set`, which need be right only within `care`.
#[inline(always)]
pub(super) fn encode<S: Simd>(set: Wide<S>, care: Wide<S>, pattern: Wide<S>, out: &mut Vec<u8>) {
    let simd = set.simd();
    let ones = set & care;
    let zeros = !set & care;
    let with_ones = ones.rows();
    let with_zeros = zeros.rows();
    if with_ones == 0 || with_zeros == 0 {
        return out.push(if with_ones == 0 { 0 } else { FULL_BASE });
    }
    let ones = ones.strip();
    let zeros = zeros.strip();
    let held = pattern.strip();
    // Outside the pattern and within it: the rows that have each lane, less those that lack it.
    let mut votes = [i8x64::splat(simd, 0); 2];
    for (votes, outside) in votes.iter_mut().zip([!0, 0]) {
        let mut against = *votes;
        for row in Bitboard(with_ones & with_zeros).into_iter().map(usize::from) {
            let voters = held.0[row] ^ outside;
            *votes = mask8x64::from_bitmask(simd, ones.0[row] & voters).select(*votes + 1, *votes);
            against = mask8x64::from_bitmask(simd, zeros.0[row] & voters).select(against + 1, against);
        }
        *votes -= against;
    }
    let base = votes[0].simd_gt(0).to_bitmask();
    let toggled = (base ^ votes[1].simd_gt(0).to_bitmask()) & votes[1].simd_ne(0).to_bitmask();
    let differences = (set ^ Wide::splat(simd, base) ^ (pattern & Wide::splat(simd, toggled))) & care;
    let differing = differences.rows();
    let words = [
        base,
        toggled,
        differing & !with_ones,
        differing & !with_zeros,
        differing & with_ones & with_zeros,
    ];
    let flags = out.len();
    out.push(0);
    for (number, word) in words.into_iter().enumerate() {
        if word != 0 {
            out[flags] |= 1 << number;
            out.extend_from_slice(&word.to_le_bytes());
        }
    }
    if words[4] == 0 {
        return;
    }
    let differences = differences.only_rows(words[4]);
    let mut masks = [0; 8];
    for (mask, rank) in masks.iter_mut().zip(differences.0) {
        *mask = rank.to_bytes().simd_ne(0).to_bitmask();
    }
    put_nonzero(u64x8::load_array(simd, masks), out);
    for rank in differences.0 {
        put_nonzero(rank, out);
    }
}

/// A strip's code, found but not unfolded.
pub(super) struct Coded<'a> {
    base: u64,
    toggled: u64,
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
    #[inline(always)]
    pub fn at<S: Simd>(simd: S, bytes: &'a [u8]) -> Option<Coded<'a>> {
        let (&flags, mut bytes) = bytes.split_first()?;
        let mut words = [if flags & FULL_BASE != 0 { !0 } else { 0 }, 0, 0, 0, 0];
        for (number, word) in words.iter_mut().enumerate() {
            let is_given = flags >> number & 1;
            let given = u64::from_le_bytes(*bytes.first_chunk()?);
            *word |= given & u64::from(is_given).wrapping_neg();
            bytes = &bytes[8 * usize::from(is_given)..];
        }
        let [base, toggled, empty, full, differing] = words;
        let masks = spread(simd, bytes, differing)?.to_array();
        Some(Coded {
            base,
            toggled,
            empty,
            full,
            masks,
            bytes: &bytes[differing.count_ones() as usize..],
        })
    }

    /// How many of the strip's first `bytes` bytes differ from the prediction.
    #[inline(always)]
    fn differing_before(&self, bytes: usize) -> usize {
        let mut count = 0;
        for (number, mask) in self.masks.iter().enumerate() {
            let taken = bytes.saturating_sub(64 * number).min(64) as u32;
            count += (mask & !u64::MAX.unbounded_shl(taken)).count_ones();
        }
        count as usize
    }

    /// What follows the code.
    #[inline(always)]
    pub fn rest(&self) -> Option<&'a [u8]> {
        self.bytes.get(self.differing_before(512)..)
    }

    /// `in_pattern` says whether the pattern has the same position.
    #[inline(always)]
    pub fn has(&self, row: usize, lane: Square, in_pattern: impl FnOnce() -> Option<bool>) -> Option<bool> {
        let (lane, byte) = (lane as usize, 8 * row + lane as usize / 8);
        if (self.empty | self.full) >> row & 1 != 0 {
            return Some(self.full >> row & 1 != 0);
        }
        let differs = self.masks[byte / 64] >> (byte % 64) & 1 != 0
            && self.bytes.get(self.differing_before(byte))? >> (lane % 8) & 1 != 0;
        Some((self.base >> lane & 1 != 0) ^ differs ^ (self.toggled >> lane & 1 != 0 && in_pattern()?))
    }

    #[inline(always)]
    pub fn unfold<S: Simd>(&self, pattern: Wide<S>) -> Option<Wide<S>> {
        let simd = pattern.simd();
        let predicted = Wide::splat(simd, self.base) ^ (pattern & Wide::splat(simd, self.toggled));
        let mut strip = predicted.only_rows(!self.empty) | Wide::splat(simd, !0).only_rows(self.full);
        let mut bytes = self.bytes;
        for (rank, mask) in strip.0.iter_mut().zip(self.masks) {
            *rank ^= spread(simd, bytes, mask)?;
            bytes = &bytes[mask.count_ones() as usize..];
        }
        Some(strip)
    }
}

/// The pattern of a section: its first record.
#[inline(always)]
pub(super) fn pattern<S: Simd>(simd: S, section: &[u8]) -> Option<Wide<S>> {
    Coded::at(simd, record(section, 0)?)?.unfold(Wide::splat(simd, 0))
}

/// Whether the set of a section has a row's lane, and the code of that row's strip.
#[inline(always)]
pub(super) fn look_up<S: Simd>(simd: S, section: &[u8], row: usize, lane: Square) -> Option<(bool, Coded<'_>)> {
    let coded = Coded::at(simd, record(section, 1 + row / 64)?)?;
    let has = coded.has(
        row % 64,
        lane,
        #[inline(always)]
        || Coded::at(simd, record(section, 0)?)?.has(row % 64, lane, || None),
    )?;
    Some((has, coded))
}
