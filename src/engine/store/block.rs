//! The three sections that a block has for one side's winning: how they are written, and how they are read.
//!
//! Only the winner's depths are kept. The loser's follow from his moves, which are few.

use std::borrow::Cow;
use std::cell::RefCell;

use fearless_simd::prelude::*;
use fearless_simd::{Simd, mask8x64, u8x64};
use shakmaty::{Bitboard, Color};

use super::plane_code::{Coded, Loose};
use super::ranking::RankedDepths;
use super::records::{Records, record};
use super::{plane_code, rank_code};
use crate::chess::rules::Depth;
use crate::engine::atlas::{Block, Entries, Label, Layout, Place, Strip, Wide};
use crate::system::machine::vectorized;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Section {
    /// With the winner to move: the wins in theory, and of those the cursed ones.
    Wins,
    /// With the other side to move: the losses in theory, and of those the blessed ones.
    Losses,
    /// The wins that take more than a ply, and their depths.
    Depths,
}

impl Section {
    pub const ALL: [Section; 3] = [Section::Wins, Section::Losses, Section::Depths];

    /// The one that says which positions are decided.
    pub fn of(winner: Color, turn: Color) -> Section {
        if turn == winner { Section::Wins } else { Section::Losses }
    }
}

/// A block of an endgame, for the question whether one side wins.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub layout: &'a Layout,
    pub block: &'a Block,
    pub winner: Color,
}

/// A block's positions in each layer, by rising depth.
type Layers<'a> = [(Label, Cow<'a, Entries>)];

/// Room to code a block.
struct Scratch {
    loose: Vec<Loose>,
    /// The slow wins, or the positions that the rule draws.
    noted: Box<[Strip; 64]>,
    /// For each slow win, a byte of its depth's rank.
    ranks: Vec<[u8; 64]>,
    packed: Vec<u8>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::new(Scratch {
        loose: Vec::new(),
        noted: Box::new([Strip::EMPTY; 64]),
        ranks: vec![[0; 64]; 4096],
        packed: vec![0; 4096 + 64],
    });
}

impl Scratch {
    /// Notes each slow win, and one byte of its rank.
    #[inline(always)]
    fn scatter<S: Simd>(&mut self, simd: S, ranking: &RankedDepths, digit: usize) {
        for (rank, (_, layers)) in ranking.by_rank.iter().enumerate() {
            let byte = u8x64::splat(simd, (rank >> (8 * digit)) as u8);
            for layer in layers {
                for (row, lanes) in layer.iter() {
                    self.noted[row / 64].0[row % 64] |= lanes;
                    let earlier = u8x64::load_array_ref(simd, &self.ranks[row]);
                    mask8x64::from_bitmask(simd, lanes)
                        .select(byte, earlier)
                        .store_array(&mut self.ranks[row]);
                }
            }
        }
    }

    /// Appends the code of those bytes for one strip.
    #[inline(always)]
    fn write_ranks<S: Simd>(&mut self, simd: S, strip: usize, low_bits: u8, out: &mut Vec<u8>) {
        let slow = &self.noted[strip];
        let mut len = 0;
        for row in Bitboard(Wide::load(simd, slow).rows()).into_iter().map(usize::from) {
            let ranks = u8x64::load_array_ref(simd, &self.ranks[64 * strip + row]);
            ranks
                .compress(mask8x64::from_bitmask(simd, slow.0[row]))
                .store_slice(&mut self.packed[len..len + 64]);
            len += slow.0[row].count_ones() as usize;
        }
        rank_code::encode(simd, &mut self.packed, len, low_bits, out);
    }
}

impl Subject<'_> {
    /// The legal positions of a strip that the file lists.
    #[inline(always)]
    fn listed<S: Simd>(self, simd: S, strip: usize, section: Section) -> Wide<S> {
        if !self.has_strip(strip) {
            return Wide::splat(simd, 0);
        }
        let legal = self
            .layout
            .legal(self.block, strip, self.winner ^ (section == Section::Losses));
        Wide::load(simd, &legal).only_rows(self.layout.listed_rows(strip))
    }

    #[inline(always)]
    fn has_strip(self, strip: usize) -> bool {
        self.layout.strips_of(self.block) >> strip & 1 != 0
    }

    /// Appends `Wins` or `Losses`, given the block in the chart's plane of theory. Nothing, if there are none.
    pub fn write_verdicts(self, section: Section, theory: &[Strip], layers: &Layers, out: &mut Vec<u8>) {
        let strips = self.layout.strips;
        let mut any = false;
        let cursed = &layers[layers.partition_point(|(label, _)| !label.depth.cursed)..];
        SCRATCH.with_borrow_mut(|Scratch { loose, noted, .. }| {
            if !cursed.is_empty() {
                noted[..strips].fill(Strip::EMPTY);
                let rows = cursed.iter().flat_map(|(_, found)| found.iter());
                rows.for_each(|(row, lanes)| noted[row / 64].0[row % 64] |= lanes);
            }
            vectorized!(|simd| {
                loose.clear();
                for (strip, theory) in theory.iter().enumerate() {
                    let legal = self.listed(simd, strip, section);
                    let theory = Wide::load(simd, theory);
                    let decided = legal & if section == Section::Wins { !theory } else { theory };
                    any |= !decided.is_empty();
                    loose.push(Loose {
                        set: decided.strip(),
                        care: legal.strip(),
                    });
                }
                if !any {
                    return;
                }
                let mut records = Records::new(out, 1 + strips);
                let pattern = plane_code::encode_pattern(simd, loose, records.out);
                records.end_record();
                for (strip, Loose { set, care }) in loose.iter().enumerate() {
                    if self.has_strip(strip) {
                        let decided = Wide::load(simd, set);
                        plane_code::encode(decided, Wide::load(simd, care), Wide::load(simd, &pattern), records.out);
                        if cursed.is_empty() {
                            records.out.push(0);
                        } else {
                            let cursed = Wide::load(simd, &noted[strip]);
                            plane_code::encode(cursed, decided, Wide::splat(simd, 0), records.out);
                        }
                    }
                    records.end_record();
                }
            })
        });
    }

    /// Appends `Depths`, given the block's unwon positions and its wins.
    pub fn write_depths(self, unwon: &[Strip], wins: &Layers, out: &mut Vec<u8>) {
        let by_depth = wins
            .chunk_by(|a, b| a.0.depth == b.0.depth)
            .filter(|layers| layers[0].0.is_slow());
        let slow_wins: Vec<_> = by_depth
            .map(|layers| (layers[0].0.depth, layers.iter().map(|(_, found)| &**found).collect()))
            .collect();
        if slow_wins.is_empty() {
            return;
        }
        let ranking = RankedDepths::new(slow_wins);
        let strips = self.layout.strips;
        let mut records = Records::new(out, 2 + ranking.digits() * strips);
        SCRATCH.with_borrow_mut(|scratch| {
            vectorized!(|simd| {
                scratch.noted[..strips].fill(Strip::EMPTY);
                scratch.scatter(simd, &ranking, 0);
                scratch.loose.clear();
                for (strip, (&slow, unwon)) in scratch.noted.iter().zip(unwon).enumerate() {
                    let won = self.listed(simd, strip, Section::Wins) & !Wide::load(simd, unwon);
                    scratch.loose.push(Loose {
                        set: slow,
                        care: won.strip(),
                    });
                }
                let pattern = plane_code::encode_pattern(simd, &scratch.loose, records.out);
                records.end_record();
                for strip in 0..strips {
                    if self.has_strip(strip) {
                        let Loose { set, care } = &scratch.loose[strip];
                        let slow = Wide::load(simd, set);
                        let won = Wide::load(simd, care);
                        plane_code::encode(slow, won, Wide::load(simd, &pattern), records.out);
                    }
                    scratch.write_ranks(simd, strip, ranking.low_bits[0], records.out);
                    records.end_record();
                }
                ranking.write_alphabet(records.out);
                records.end_record();
                if ranking.digits() > 1 {
                    scratch.scatter(simd, &ranking, 1);
                    for strip in 0..strips {
                        scratch.write_ranks(simd, strip, ranking.low_bits[1], records.out);
                        records.end_record();
                    }
                }
            })
        });
    }

    /// Fills a block of the chart's planes from `Wins` or `Losses`. `theory` may have no strips.
    pub fn read_verdicts(
        self,
        section: Section,
        bytes: Option<&[u8]>,
        rule: &mut [Strip],
        theory: &mut [Strip],
    ) -> Option<()> {
        vectorized!(|simd| {
            let none = Wide::splat(simd, 0);
            let pattern = if let Some(bytes) = bytes {
                plane_code::pattern(simd, bytes)?
            } else {
                none
            }
            .strip();
            for strip in Bitboard(self.layout.strips_of(self.block)).into_iter().map(usize::from) {
                let legal = self.listed(simd, strip, section);
                let mut decided = none;
                let mut cursed = none;
                if let Some(bytes) = bytes {
                    let coded = Coded::at(simd, record(bytes, 1 + strip)?)?;
                    decided = coded.unfold(Wide::load(simd, &pattern))?;
                    if !theory.is_empty() {
                        cursed = Coded::at(simd, coded.rest()?)?.unfold(none)?;
                    }
                }
                let flip = Wide::splat(simd, if section == Section::Wins { !0 } else { 0 });
                (((decided & !cursed) ^ flip) & legal).store(&mut rule[strip]);
                if let Some(theory) = theory.get_mut(strip) {
                    ((decided ^ flip) & legal).store(theory);
                }
            }
            Some(())
        })?;
        [rule, theory]
            .into_iter()
            .filter(|block| !block.is_empty())
            .for_each(|block| self.layout.add_unlisted(block));
        Some(())
    }

    /// The slow wins of a strip, given its code in `Wins` and in `Depths`, each with its section.
    #[inline(always)]
    pub fn slow_wins<S: Simd>(self, simd: S, strip: usize, codes: [(&Coded, &[u8]); 2]) -> Option<Strip> {
        let mut slow = self.listed(simd, strip, Section::Wins);
        for (coded, section) in codes {
            slow = slow & coded.unfold(plane_code::pattern(simd, section)?)?;
        }
        Some(slow.strip())
    }

    /// The depth of the slow win at `place` among the `len` of a strip, whose code in `depths` is `slow`.
    #[inline(always)]
    pub fn slow_depth(self, depths: &[u8], (strip, slow): (usize, &Coded), place: usize, len: usize) -> Option<Depth> {
        let strips = self.layout.strips;
        let (&[digits, low_bits, second_low_bits], alphabet) = record(depths, 1 + strips)?.split_first_chunk()?;
        let mut rank = rank_code::decode(slow.rest()?, place, len, low_bits)?;
        if digits > 1 {
            rank += 256 * rank_code::decode(record(depths, 2 + strips + strip)?, place, len, second_low_bits)?;
        }
        let code = u16::from_le_bytes(*alphabet.as_chunks().0.get(rank)?);
        Some(Depth {
            cursed: code % 2 == 1,
            plies: u32::from(code / 2),
        })
    }

    /// The depth of a position, if it is won. `depths` gives that section, should it be needed.
    pub fn read_depth<'b, E>(
        self,
        wins: &[u8],
        depths: impl FnOnce() -> Result<Option<&'b [u8]>, E>,
        Place { row, lane, .. }: Place,
    ) -> Result<Option<Option<Depth>>, E> {
        let won = match vectorized!(|simd| plane_code::look_up(simd, wins, row, lane)) {
            Some((true, won)) => won,
            other => return Ok(other.map(|_| None)),
        };
        let Some(depths) = depths()? else {
            return Ok(Some(Some(Depth::AT_ONCE)));
        };
        Ok(vectorized!(|simd| {
            let (true, coded) = plane_code::look_up(simd, depths, row, lane)? else {
                return Some(Some(Depth::AT_ONCE));
            };
            let strip = row / 64;
            let row = row % 64;
            let slow = self.slow_wins(simd, strip, [(&won, wins), (&coded, depths)])?;
            let mut place = (slow.0[row] & !(u64::MAX << lane as u32)).count_ones() as usize;
            let mut len = 0;
            for (other, lanes) in slow.0.iter().enumerate() {
                len += lanes.count_ones() as usize;
                place += if other < row { lanes.count_ones() as usize } else { 0 };
            }
            Some(Some(self.slow_depth(depths, (strip, &coded), place, len)?))
        }))
    }
}

/// From `Wins` or `Losses`: whether a position is decided so in theory, and if it is, whether the rule draws it.
pub(super) fn read_verdict(bytes: &[u8], Place { row, lane, .. }: Place) -> Option<Option<bool>> {
    vectorized!(|simd| {
        let (true, decided) = plane_code::look_up(simd, bytes, row, lane)? else {
            return Some(None);
        };
        Some(Some(Coded::at(simd, decided.rest()?)?.has(row % 64, lane, || None)?))
    })
}
