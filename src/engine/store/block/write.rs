//! Codes a block's sections.

use std::cell::RefCell;

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64};

use super::{BlockCodec, Section};
use crate::engine::atlas::{MAX_ROWS, Strip, Wide, set_bits};
use crate::engine::memory::BlockLayer;
use crate::engine::store::plane_code::PartialStrip;
use crate::engine::store::ranking::RankedDepths;
use crate::engine::store::records::Records;
use crate::engine::store::{plane_code, rank_code};
use crate::system::machine::{outlined_for_sse2, vectorized};

/// Room to code a block.
struct Scratch {
    strips: Vec<PartialStrip>,
    /// The slow wins, or the positions that the rule draws.
    noted: Box<[Strip; 64]>,
    /// By row and lane: for each slow win, a byte of its depth's rank.
    ranks: Vec<[u8; 64]>,
    /// Those of one strip's slow wins, side by side, with room for a whole vector past the end.
    packed: Vec<u8>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::new(Scratch {
        strips: Vec::new(),
        noted: Box::new([Strip::EMPTY; 64]),
        ranks: vec![[0; 64]; MAX_ROWS],
        packed: vec![0; 64 * 64 + 64],
    });
}

/// Sets the bytes of some lanes to `value`.
#[inline(always)]
fn set_lanes<S: Simd>(simd: S, bytes: &mut [u8; 64], lanes: u64, value: u8) {
    outlined_for_sse2!(S, {
        let earlier = u8x64::load_array_ref(simd, bytes);
        mask8x64::from_bitmask(simd, lanes)
            .select(u8x64::splat(simd, value), earlier)
            .store_array(bytes);
    });
}

impl Scratch {
    /// Notes each slow win, and the first or the second byte of its rank.
    fn note_ranks(&mut self, ranking: &RankedDepths, byte: usize) {
        vectorized!(|simd| {
            for (rank, wins) in ranking.by_rank.iter().enumerate() {
                let value = (rank >> (8 * byte)) as u8;
                for (_, found) in wins.layers {
                    for (row, lanes) in found.iter() {
                        self.noted[row / 64].rows[row % 64] |= lanes;
                        set_lanes(simd, &mut self.ranks[row], lanes, value);
                    }
                }
            }
        });
    }

    /// Appends the code of those bytes for one strip.
    fn write_ranks(&mut self, strip: usize, low_bits: u8, out: &mut Vec<u8>) {
        let slow = &self.noted[strip];
        let mut len = 0;
        vectorized!(|simd| {
            for row in set_bits(Wide::load(simd, slow).filled_rows()) {
                let lanes = slow.rows[row];
                let ranks = u8x64::load_array_ref(simd, &self.ranks[64 * strip + row]);
                ranks
                    .compress(mask8x64::from_bitmask(simd, lanes))
                    .store_slice(&mut self.packed[len..len + 64]);
                len += lanes.count_ones() as usize;
            }
        });
        rank_code::encode(&mut self.packed, len, low_bits, out);
    }
}

impl BlockCodec<'_> {
    /// Appends `Wins` or `Losses`, given the block in the chart's plane of theory, and its layers by rising depth.
    /// Nothing, if no position is decided.
    pub fn write_verdicts(self, section: Section, theory: &[Strip], layers: &[BlockLayer], out: &mut Vec<u8>) {
        let cursed_layers = &layers[layers.partition_point(|(label, _)| !label.depth.cursed)..];
        SCRATCH.with_borrow_mut(
            |Scratch {
                 strips, noted: cursed, ..
             }| {
                if !self.find_decided(section, theory, strips) {
                    return;
                }
                if !cursed_layers.is_empty() {
                    cursed[..strips.len()].fill(Strip::EMPTY);
                    for (_, found) in cursed_layers {
                        for (row, lanes) in found.iter() {
                            cursed[row / 64].rows[row % 64] |= lanes;
                        }
                    }
                }

                let mut records = Records::new(out, 1 + strips.len());
                let pattern = plane_code::encode_pattern(strips, records.out);
                records.end_record();
                for (strip, decided) in strips.iter().enumerate() {
                    if self.has_strip(strip) {
                        plane_code::encode(&decided.set, &decided.care, &pattern, records.out);
                        if cursed_layers.is_empty() {
                            records.out.push(plane_code::EMPTY);
                        } else {
                            plane_code::encode(&cursed[strip], &decided.set, &Strip::EMPTY, records.out);
                        }
                    }
                    records.end_record();
                }
            },
        );
    }

    /// Fills `strips` with the decided positions among the listed ones, and returns whether there is any.
    fn find_decided(self, section: Section, theory: &[Strip], strips: &mut Vec<PartialStrip>) -> bool {
        strips.resize(theory.len(), PartialStrip::EMPTY);
        let mut any = false;
        vectorized!(|simd| {
            for (number, (strip, theory)) in strips.iter_mut().zip(theory).enumerate() {
                strip.care = self.listed(number, section);
                let decided = Wide::load(simd, theory) ^ Wide::splat(simd, section.flip_for_chart());
                let decided = decided & Wide::load(simd, &strip.care);
                any |= !decided.is_empty();
                decided.store(&mut strip.set);
            }
        });
        any
    }

    /// Appends `Depths`, given the block's unwon positions, and its wins by rising depth. Nothing, if none is slow.
    pub fn write_depths(self, unwon: &[Strip], wins: &[BlockLayer], out: &mut Vec<u8>) {
        let slow_wins = &wins[wins.partition_point(|(label, _)| !label.is_slow())..];
        if slow_wins.is_empty() {
            return;
        }
        let ranking = RankedDepths::new(slow_wins);
        let strips = self.layout.strips;
        let mut records = Records::new(out, 2 + ranking.rank_bytes() * strips);

        SCRATCH.with_borrow_mut(|scratch| {
            scratch.noted[..strips].fill(Strip::EMPTY);
            scratch.note_ranks(&ranking, 0);
            scratch.strips.resize(strips, PartialStrip::EMPTY);
            for (number, slow) in scratch.strips.iter_mut().enumerate() {
                slow.set = scratch.noted[number];
                slow.care = self.listed(number, Section::Wins);
                slow.care.remove(&unwon[number]);
            }

            let pattern = plane_code::encode_pattern(&scratch.strips, records.out);
            records.end_record();
            for strip in 0..strips {
                if self.has_strip(strip) {
                    let slow = &scratch.strips[strip];
                    plane_code::encode(&slow.set, &slow.care, &pattern, records.out);
                }
                scratch.write_ranks(strip, ranking.low_bits[0], records.out);
                records.end_record();
            }
            ranking.write_alphabet(records.out);
            records.end_record();

            if ranking.rank_bytes() > 1 {
                scratch.note_ranks(&ranking, 1);
                for strip in 0..strips {
                    scratch.write_ranks(strip, ranking.low_bits[1], records.out);
                    records.end_record();
                }
            }
        });
    }
}
