//! The three sections that a block has for one side's winning. docs/store.md gives their bytes.
//!
//! Only the winner's depths are kept. The loser's follow from his moves, which are few.

mod read;
mod write;

use shakmaty::Color;

pub(super) use self::read::{find_win, read_verdict};
use crate::engine::atlas::{Block, Layout, Strip, has_bit};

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

    /// A chart has the losses, but the positions that are not won. XOR with this turns either into the other.
    fn flip_for_chart(self) -> u64 {
        if self == Section::Losses { 0 } else { !0 }
    }
}

/// Writes and reads the sections of one block, for the question whether one side wins.
#[derive(Clone, Copy)]
pub(super) struct BlockCodec<'a> {
    pub layout: &'a Layout,
    pub block: &'a Block,
    pub winner: Color,
}

impl BlockCodec<'_> {
    /// Whether the strip's men stand on different squares.
    #[inline(always)]
    fn has_strip(self, strip: usize) -> bool {
        has_bit(self.layout.strips_of(self.block), strip)
    }

    /// The legal positions of a strip that a section lists.
    #[inline(always)]
    fn listed(self, strip: usize, section: Section) -> Strip {
        if !self.has_strip(strip) {
            return Strip::EMPTY;
        }
        let turn = if section == Section::Losses {
            !self.winner
        } else {
            self.winner
        };
        self.layout.listed_legal(self.block, strip, turn)
    }
}
