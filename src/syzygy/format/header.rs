//! The header of a Syzygy file: which parts it has, and where each keeps its codes and blocks.

use std::fmt;
use std::ops::Range;

use shakmaty::{Board, Color};

use super::scheme::Scheme;
use crate::chess::material::Material;
use crate::chess::rules::Verdict;
use crate::chess::table_name::Metric;

// A part's flags.
const BLACK_TO_MOVE: u8 = 1;
pub(super) const MAPPED: u8 = 2;
const WINS_IN_PLIES: u8 = 4;
const LOSSES_IN_PLIES: u8 = 8;
pub(super) const WIDE_MAP: u8 = 16;
pub(super) const CONSTANT: u8 = 128;

/// All that comes before the values of a file.
pub struct Header {
    pub(super) metric: Metric,
    /// The colouring that the parts use, which need not be the name's.
    pub(super) material: Material,
    /// By the leading pawn's distance from the edge, then by side to move.
    pub(super) parts: Vec<Vec<Subtable>>,
}

/// One part of a file.
pub(crate) struct Subtable {
    /// The leading pawn's distance from the edge.
    pub from_edge: usize,
    pub(super) scheme: Scheme,
    pub(super) coding: Coding,
    pub(super) flags: u8,
    /// For wins, losses, cursed wins and blessed losses: the number behind each stored value.
    pub(super) maps: Option<[Vec<u16>; 4]>,
    /// No stored value is larger.
    pub(super) largest: u16,
}

pub(super) enum Coding {
    Constant(u8),
    Huffman(Huffman),
}

/// The ranges are of the file's bytes.
#[derive(Default)]
pub(super) struct Huffman {
    /// The bits of the shortest code.
    pub shortest: u32,
    /// The first symbol of each code length, shortest first.
    pub first_symbols: Vec<u16>,
    /// Three bytes for each `Symbol`.
    pub symbols: Range<usize>,
    pub block_bytes: usize,
    pub blocks: usize,
    /// Two bytes a block: its values, less one.
    pub block_lengths: Range<usize>,
    pub data: Range<usize>,
    /// The lengths of two lists that only the probing of single positions needs.
    pub sparse_entries: usize,
    pub spare_lengths: usize,
}

/// What a symbol stands for.
#[derive(Clone, Copy)]
pub(super) enum Symbol {
    Value(u16),
    /// The values of two other symbols, one after the other.
    Pair {
        left: u16,
        right: u16,
    },
}

impl Symbol {
    /// The bytes hold two numbers of twelve bits.
    pub fn read([low, middle, high]: [u8; 3]) -> Symbol {
        let left = u16::from_le_bytes([low, middle]) & 0xfff;
        let right = u16::from_le_bytes([middle, high]) >> 4;
        if right == 0xfff {
            Symbol::Value(left)
        } else {
            Symbol::Pair { left, right }
        }
    }
}

impl fmt::Debug for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Header")
            .field("material", &self.material)
            .finish_non_exhaustive()
    }
}

impl Header {
    /// Whether the parts see a position of `material` with the colours swapped.
    pub(crate) fn swaps_colors(&self, material: Material, turn: Color) -> bool {
        if material == material.swapped() {
            turn.is_black()
        } else {
            material != self.material
        }
    }

    /// The part for positions of `material` with these pawns, unless the file leaves out that side to move.
    pub(crate) fn part(&self, material: Material, turn: Color, pawns: &Board) -> Option<&Subtable> {
        let swapped = self.swaps_colors(material, turn);
        let leading_side = self.parts[0][0].scheme.men[0].color ^ swapped;
        let leading = pawns.by_piece(leading_side.pawn());
        let from_edge = leading
            .into_iter()
            .map(|pawn| pawn.file().min(pawn.file().flip_horizontal()) as usize)
            .min();
        let sides = self.parts.get(from_edge.unwrap_or(0))?;
        let black = turn.is_black() ^ swapped;
        match self.metric {
            Metric::Wdl => sides.get(usize::from(black)),
            Metric::Dtz if material == material.swapped() && material.pawns() == 0 => sides.first(),
            Metric::Dtz => sides.first().filter(|part| (part.flags & BLACK_TO_MOVE != 0) == black),
        }
    }
}

impl Subtable {
    /// Whether this DTZ part gives whole moves for `verdict`, so that the truth may be one ply more.
    pub fn rounds(&self, verdict: Verdict) -> bool {
        match verdict {
            Verdict::Win => self.flags & WINS_IN_PLIES == 0,
            Verdict::Loss => self.flags & LOSSES_IN_PLIES == 0,
            _ => true,
        }
    }

    fn plies_a_unit(&self, verdict: Verdict) -> u32 {
        if self.rounds(verdict) { 2 } else { 1 }
    }

    /// The number behind each stored value under `verdict`, unless the values are the numbers.
    fn map(&self, verdict: Verdict) -> Option<&[u16]> {
        let [wins, losses, cursed_wins, blessed_losses] = self.maps.as_ref()?;
        Some(match verdict {
            Verdict::Win | Verdict::Draw => wins,
            Verdict::Loss => losses,
            Verdict::CursedWin => cursed_wins,
            Verdict::BlessedLoss => blessed_losses,
        })
    }

    /// A bound on the distance of every win and loss, rounding included.
    pub fn longest(&self) -> u32 {
        let longest_of = |verdict| {
            let largest = match self.map(verdict) {
                Some(map) => map.iter().max().copied(),
                None => Some(self.largest),
            };
            largest.map_or(1, |number| (u32::from(number) + 1) * self.plies_a_unit(verdict))
        };
        longest_of(Verdict::Win).max(longest_of(Verdict::Loss))
    }

    /// The DTZ that a stored value stands for under `verdict`.
    pub fn plies(&self, verdict: Verdict, stored: u8) -> Option<u32> {
        let number = match self.map(verdict) {
            Some(map) => *map.get(usize::from(stored))?,
            None => stored.into(),
        };
        let least = if verdict.is_drawn_by_rule() { 101 } else { 1 };
        Some(least + u32::from(number) * self.plies_a_unit(verdict))
    }
}
