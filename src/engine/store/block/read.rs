//! Decodes a block's sections: whole, or for one position. Each section comes with all that follows it in the file.

use super::{BlockCodec, Section};
use crate::chess::rules::Depth;
use crate::engine::atlas::{Place, Strip, Wide, bits_below, set_bits};
use crate::engine::store::plane_code::{self, Coded, SectionStrip};
use crate::engine::store::rank_code;
use crate::engine::store::ranking::Alphabet;
use crate::engine::store::records::{Damaged, record};
use crate::system::machine::vectorized;

/// From `Wins` or `Losses`: if a position is decided so in theory, a depth that tells only whether the rule draws it.
pub(in crate::engine::store) fn read_verdict(section: &[u8], place: Place) -> Result<Option<Depth>, Damaged> {
    let decided = SectionStrip::find(section, place.row / 64)?;
    if !decided.has(place.row % 64, place.lane)? {
        return Ok(None);
    }
    let cursed = Coded::at(decided.code.rest()?)?.has_without_pattern(place.row % 64, place.lane)?;
    Ok(Some(Depth { cursed, plies: 1 }))
}

/// From `Wins`: the code of a position's strip, if the position is won in theory.
pub(in crate::engine::store) fn find_win(wins: &[u8], place: Place) -> Result<Option<SectionStrip<'_>>, Damaged> {
    let won = SectionStrip::find(wins, place.row / 64)?;
    Ok(won.has(place.row % 64, place.lane)?.then_some(won))
}

/// Where a position comes among those of a strip, by row and then lane.
struct Ordinal {
    before: usize,
    of: usize,
}

fn ordinal(strip: &Strip, place: Place) -> Ordinal {
    let own_row = place.row % 64;
    vectorized!(|_| {
        let mut before = (strip.rows[own_row] & bits_below(place.lane as usize)).count_ones() as usize;
        let mut of = 0;
        for (row, lanes) in strip.rows.iter().enumerate() {
            let count = lanes.count_ones() as usize;
            of += count;
            before += if row < own_row { count } else { 0 };
        }
        Ordinal { before, of }
    })
}

impl BlockCodec<'_> {
    /// Fills a block of the chart's planes from `Wins` or `Losses`, whose `bytes` are `None` if it is empty.
    /// `theory` has no strips if the endgame has no curses.
    pub fn read_verdicts(
        self,
        section: Section,
        bytes: Option<&[u8]>,
        rule: &mut [Strip],
        theory: &mut [Strip],
    ) -> Result<(), Damaged> {
        let mut pattern = Strip::EMPTY;
        if let Some(bytes) = bytes {
            plane_code::read_pattern(bytes, &mut pattern)?;
        }
        let mut decided = Strip::EMPTY;
        let mut cursed = Strip::EMPTY;
        for strip in set_bits(self.layout.strips_of(self.block)) {
            if let Some(bytes) = bytes {
                let code = SectionStrip::find(bytes, strip)?.code;
                code.unfold(&pattern, &mut decided)?;
                if !theory.is_empty() {
                    Coded::at(code.rest()?)?.unfold(&Strip::EMPTY, &mut cursed)?;
                }
            }
            let listed = self.listed(strip, section);
            vectorized!(|simd| {
                let listed = Wide::load(simd, &listed);
                let decided = Wide::load(simd, &decided);
                let flip = Wide::splat(simd, section.flip_for_chart());
                (((decided & !Wide::load(simd, &cursed)) ^ flip) & listed).store(&mut rule[strip]);
                if let Some(theory) = theory.get_mut(strip) {
                    ((decided ^ flip) & listed).store(theory);
                }
            });
        }
        self.layout.add_unlisted(rule);
        self.layout.add_unlisted(theory);
        Ok(())
    }

    /// The slow wins of a strip, given its codes in `Wins` and in `Depths`.
    pub fn slow_wins(self, strip: usize, won: &SectionStrip, slow: &SectionStrip) -> Result<Strip, Damaged> {
        let mut slow_wins = self.listed(strip, Section::Wins);
        let mut unfolded = Strip::EMPTY;
        for plane in [won, slow] {
            plane.unfold(&mut unfolded)?;
            slow_wins.keep(&unfolded);
        }
        Ok(slow_wins)
    }

    /// The depth of a position that `find_win` has found in `won`.
    pub fn read_depth(self, won: &SectionStrip, depths: &[u8], place: Place) -> Result<Depth, Damaged> {
        let strips = self.layout.strips;
        let strip = place.row / 64;
        let slow = SectionStrip::find(depths, strip)?;
        if !slow.has(place.row % 64, place.lane)? {
            return Ok(Depth::AT_ONCE);
        }

        let Ordinal { before, of } = ordinal(&self.slow_wins(strip, won, &slow)?, place);
        let alphabet = Alphabet::read(record(depths, 1 + strips)?)?;
        let mut rank = rank_code::decode(slow.code.rest()?, before, of, alphabet.low_bits[0])?;
        if alphabet.rank_bytes > 1 {
            let second_bytes = record(depths, 2 + strips + strip)?;
            rank += 256 * rank_code::decode(second_bytes, before, of, alphabet.low_bits[1])?;
        }
        alphabet.depth(rank)
    }
}
