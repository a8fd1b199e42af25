//! Sparse sets of positions, and the layers of equal depth that are made of them.

use fearless_simd::prelude::*;
use fearless_simd::{mask16x32, u16x32};
use shakmaty::{Color, Square};

use super::bits::{has_bit, set_bits};
use super::layout::MAX_ROWS;
use super::strip::Wide;
use crate::chess::rules::{Depth, Verdict};

/// Some lanes of some rows of a block, by ascending row.
#[derive(Clone, Default)]
pub(crate) struct Entries {
    /// The lanes, and then the rows' numbers, four to a word.
    words: Box<[u64]>,
}

impl Entries {
    pub fn new(rows: &[u16], lanes: &[u64]) -> Entries {
        let mut words = Vec::with_capacity(lanes.len() + lanes.len().div_ceil(4));
        words.extend_from_slice(lanes);
        words.resize(words.capacity(), 0);
        bytemuck::cast_slice_mut(&mut words[lanes.len()..])[..rows.len()].copy_from_slice(rows);
        Entries { words: words.into() }
    }

    pub(super) fn of_words(words: &[u64]) -> Entries {
        Entries { words: words.into() }
    }

    pub fn words(&self) -> &[u64] {
        &self.words
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        // Four rows take five words.
        self.words.len() * 4 / 5
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    #[inline(always)]
    pub fn lanes(&self) -> &[u64] {
        &self.words[..self.len()]
    }

    #[inline(always)]
    fn row_numbers(&self) -> &[u16] {
        bytemuck::cast_slice(&self.words[self.len()..])
    }

    /// Up to three zeros may follow the rows' numbers.
    #[inline(always)]
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        // The remainder tells the compiler that they are in range.
        self.row_numbers().iter().map(|&row| usize::from(row) % MAX_ROWS)
    }

    pub fn has(&self, row: usize, lane: Square) -> bool {
        let rows = self.row_numbers();
        let rows = &rows[..self.len().min(rows.len())];
        rows.binary_search(&(row as u16))
            .is_ok_and(|at| has_bit(self.lanes()[at], lane as usize))
    }

    /// How many positions there are.
    #[inline(always)]
    pub fn count(&self) -> u64 {
        let mut count = 0;
        for lanes in self.lanes() {
            count += u64::from(lanes.count_ones());
        }
        count
    }

    /// Each row's number and lanes.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (usize, u64)> {
        self.rows().zip(self.lanes().iter().copied())
    }
}

impl FromIterator<(usize, u64)> for Entries {
    /// Leaves out the empty rows.
    fn from_iter<I: IntoIterator<Item = (usize, u64)>>(rows: I) -> Entries {
        let filled = rows.into_iter().filter(|&(_, lanes)| lanes != 0);
        let (rows, lanes): (Vec<_>, Vec<_>) = filled.map(|(row, lanes)| (row as u16, lanes)).unzip();
        Entries::new(&rows, &lanes)
    }
}

/// Makes entries of a block's strips.
pub(crate) struct Gatherer {
    /// With room for whole vectors to be written past the end.
    rows: Box<[u16; MAX_ROWS + 32]>,
    lanes: Box<[u64; MAX_ROWS + 8]>,
    len: usize,
}

impl Default for Gatherer {
    fn default() -> Gatherer {
        Gatherer {
            rows: Box::new([0; _]),
            lanes: Box::new([0; _]),
            len: 0,
        }
    }
}

impl Gatherer {
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, strip: usize, found: Wide<S>) {
        // Only AVX-512 has an instruction that compresses a vector.
        if const { S::u64s::LEN < 8 } {
            self.add_row_by_row(strip, found);
        } else {
            self.add_by_compressing(strip, found);
        }
    }

    #[inline(always)]
    fn add_row_by_row<S: Simd>(&mut self, strip: usize, found: Wide<S>) {
        let lanes = found.strip().rows;
        let mut len = self.len;
        for row in set_bits(found.filled_rows()) {
            self.rows[len] = (64 * strip + row) as u16;
            self.lanes[len] = lanes[row];
            len += 1;
        }
        self.len = len;
    }

    #[inline(always)]
    fn add_by_compressing<S: Simd>(&mut self, strip: usize, found: Wide<S>) {
        let simd = found.simd();
        let start = self.len;
        let mut filled_rows = 0;
        for (rank, lanes) in found.ranks.into_iter().enumerate() {
            let filled = lanes.simd_ne(0);
            lanes
                .compress(filled)
                .store_slice(&mut self.lanes[self.len..self.len + 8]);
            self.len += filled.to_bitmask().count_ones() as usize;
            filled_rows |= filled.to_bitmask() << (8 * rank);
        }

        // A vector holds the numbers of half the rows.
        let first_half = u16x32::from_fn(
            simd,
            #[inline(always)]
            |row| row as u16,
        ) + 64 * strip as u16;
        let second_half = first_half + 32;
        let middle = start + (filled_rows as u32).count_ones() as usize;
        first_half
            .compress(mask16x32::from_bitmask(simd, filled_rows & 0xffff_ffff))
            .store_slice(&mut self.rows[start..start + 32]);
        second_half
            .compress(mask16x32::from_bitmask(simd, filled_rows >> 32))
            .store_slice(&mut self.rows[middle..middle + 32]);
    }

    /// All that was added since the last time.
    pub fn take(&mut self) -> Entries {
        let len = std::mem::take(&mut self.len);
        Entries::new(&self.rows[..len], &self.lanes[..len])
    }
}

/// What the positions of a layer have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Label {
    pub turn: Color,
    /// Whether the side to move is the one that wins in theory.
    pub wins: bool,
    pub depth: Depth,
    /// Whether these are the wins that a zeroing move gives.
    pub by_zeroing: bool,
}

impl Label {
    /// Of positions that need a limit of so many moves. Where needs are kept, they stand in the place of the plies.
    pub fn needing(moves: u32, turn: Color, winner: Color) -> Label {
        Label {
            turn,
            wins: turn == winner,
            depth: Depth {
                cursed: false,
                plies: moves,
            },
            by_zeroing: false,
        }
    }

    pub fn verdict(self) -> Verdict {
        self.depth.verdict(self.wins)
    }

    /// Whether it takes more than one ply.
    pub fn is_slow(self) -> bool {
        self.depth > Depth::AT_ONCE
    }
}

/// Positions of a slice that have one side to move, one verdict and one depth.
#[derive(Clone)]
pub(crate) struct Layer {
    pub label: Label,
    pub blocks: Vec<Entries>,
    /// As `Layout::weigh` counts them.
    pub weight: u64,
}
