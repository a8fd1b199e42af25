//! A filled slice, as the analyses read it.

use shakmaty::{Bitboard, ByColor, Chess, Color, Square};

use super::{
    chart::{Chart, Stage},
    exits::Exits,
    lanes::Verdicts,
    layer::Layer,
    layout::{Block, Layout},
    zeroing::Zeroing,
};
use crate::{Limit, machine::vectorized, rules::position};

/// Every position of an endgame with one placement of the pawns, and either side to move.
pub(crate) struct Slice<'a> {
    pub layout: &'a Layout,
    pub number: usize,
    pub limit: Limit,
    pub zeroing: &'a Zeroing<'a>,
    /// By winner, then by side to move.
    pub charts: ByColor<&'a ByColor<Chart>>,
    /// The decided positions, if they were asked for. Those of one verdict and side to move come by rising depth.
    pub layers: &'a [Layer],
    /// By winner, if moves are to be counted.
    pub exits: Option<ByColor<&'a Exits<'a>>>,
}

impl Slice<'_> {
    pub fn blocks(&self) -> &[Block] {
        self.layout.blocks(self.number)
    }

    pub fn layers(&self, turn: Color) -> impl Iterator<Item = &Layer> {
        self.layers.iter().filter(move |layer| layer.turn == turn)
    }

    /// The verdicts of a block's listed rows. A clock above 0 takes the layers.
    pub fn verdicts(&self, turn: Color, block: usize, clock: u32) -> Vec<Verdicts> {
        let legal = self.layout.legal_rows(&self.blocks()[block], turn);
        let rows = |winner: Color, stage| {
            let strips = self.charts[winner][turn].slices[self.number].at(stage);
            bytemuck::cast_slice::<_, u64>(strips).get(block * legal.len()..).unwrap_or_default()
        };
        let planes = [turn, !turn].map(|winner| [Stage::Rule, Stage::Theory].map(|stage| rows(winner, stage)));
        let of_row = |(row, legal): (usize, &u64)| {
            let at = |plane: &[u64]| plane.get(row).copied().unwrap_or(0);
            let ([unwon, unwon_in_theory], [lost, lost_in_theory]) = (planes[0].map(at), planes[1].map(at));
            Verdicts {
                wins: legal & !unwon_in_theory,
                losses: legal & lost_in_theory,
                firm: legal & !((unwon ^ unwon_in_theory) | (lost ^ lost_in_theory)),
            }
        };
        let mut verdicts: Vec<_> = legal.iter().enumerate().map(of_row).collect();
        let is_late =
            |layer: &&Layer| layer.verdict().at_clock(layer.depth.plies, clock, self.limit) != layer.verdict();
        for (row, lanes) in self.layers(turn).filter(is_late).flat_map(|layer| layer.blocks[block].iter()) {
            verdicts[row].firm &= !lanes;
        }
        verdicts
    }

    /// For each row of a block, the lanes in which `turn` is not in check and has no capture; and some illegal ones.
    pub fn calm(&self, turn: Color, block: &Block) -> Vec<u64> {
        // A placement is legal with the other side to move just where this side is not in check.
        let mut calm = self.layout.legal_rows(block, !turn);
        for strip in Bitboard(self.layout.strips_of(block)).into_iter().map(usize::from) {
            let captures = self.zeroing.legal_captures(block, strip, turn).once;
            vectorized!(|_| calm[64 * strip..]
                .iter_mut()
                .zip(captures.0)
                .for_each(|(calm, captures)| *calm &= !captures));
        }
        calm
    }
}

impl Layout {
    /// The position in a legal lane, at clock 0.
    pub fn position(&self, block: &Block, row: usize, lane: Square, turn: Color) -> Chess {
        position(self.board(&self.squares(block, row), lane), turn).expect("the lane is legal")
    }
}
