//! A filled slice, as the analyses read it.

use std::ops::Range;

use shakmaty::{ByColor, Color};

use crate::chess::rules::Limit;
use crate::engine::atlas::{Block, Chart, Exits, Layout, SliceId, Stage, Verdicts, Zeroing};
use crate::engine::memory::{Archive, BlockLayer};
use crate::engine::parallel;
use crate::error::Result;

/// Blocks that are looked at before what was made of them is handed on.
const BLOCKS_AT_ONCE: usize = 256;

/// Every position of an endgame with one placement of the pawns, and either side to move.
pub(crate) struct Slice<'a> {
    pub layout: &'a Layout,
    pub number: SliceId,
    /// The blocks that are shown now. Only verdicts from the store ever come in several stretches.
    pub stretch: Range<usize>,
    pub limit: Limit,
    pub zeroing: &'a Zeroing<'a>,
    /// By winner, then by side to move. Where they would not fit in memory, the layers give the verdicts.
    pub charts: Option<ByColor<&'a ByColor<Chart>>>,
    /// By side to move: the decided positions, if they were asked for.
    pub layers: ByColor<Vec<&'a Archive<'a>>>,
    /// By winner, if moves are to be counted.
    pub exits: Option<ByColor<&'a Exits<'a>>>,
}

/// One block of a slice, with one side to move.
pub(crate) struct Seen<'a> {
    pub slice: &'a Slice<'a>,
    pub number: usize,
    pub block: &'a Block,
    pub turn: Color,
    /// Those of one verdict come by rising depth.
    pub layers: Vec<BlockLayer<'a>>,
}

impl Seen<'_> {
    /// The verdicts of the listed rows. A clock above 0 takes the layers.
    pub fn verdicts(&self, clock: u32) -> Vec<Verdicts> {
        let legal = self.slice.layout.legal_strips(self.block, self.turn);
        let legal: &[u64] = bytemuck::cast_slice(&legal);
        let mut verdicts = match self.slice.charts {
            Some(charts) => self.verdicts_from_charts(charts, legal),
            None => self.verdicts_in_theory_from_layers(legal),
        };
        for (label, found) in &self.layers {
            let verdict = label.verdict().at_clock(label.depth.plies, clock, self.slice.limit);
            if verdict.is_drawn_by_rule() {
                for (row, lanes) in found.iter() {
                    verdicts[row].firm &= !lanes;
                }
            }
        }
        verdicts
    }

    /// At clock 0.
    fn verdicts_from_charts(&self, charts: ByColor<&ByColor<Chart>>, legal: &[u64]) -> Vec<Verdicts> {
        let turn = self.turn;
        let rows_of = |winner: Color, stage| {
            let plane = charts[winner][turn].slices[self.slice.number].at(stage);
            let rows: &[u64] = bytemuck::cast_slice(plane);
            rows.get(self.number * legal.len()..).unwrap_or_default()
        };
        let unwon = rows_of(turn, Stage::Rule);
        let unwon_in_theory = rows_of(turn, Stage::Theory);
        let lost = rows_of(!turn, Stage::Rule);
        let lost_in_theory = rows_of(!turn, Stage::Theory);

        let of_row = |(row, &legal): (usize, &u64)| {
            // A plane without strips has no position.
            let lanes = |rows: &[u64]| rows.get(row).copied().unwrap_or(0);
            let cursed = lanes(unwon) ^ lanes(unwon_in_theory);
            let blessed = lanes(lost) ^ lanes(lost_in_theory);
            Verdicts {
                wins: legal & !lanes(unwon_in_theory),
                losses: legal & lanes(lost_in_theory),
                firm: legal & !(cursed | blessed),
            }
        };
        legal.iter().enumerate().map(of_row).collect()
    }

    fn verdicts_in_theory_from_layers(&self, legal: &[u64]) -> Vec<Verdicts> {
        let drawn = |&firm: &u64| Verdicts {
            firm,
            ..Verdicts::default()
        };
        let mut verdicts: Vec<_> = legal.iter().map(drawn).collect();
        for (label, found) in &self.layers {
            for (row, lanes) in found.iter() {
                if label.wins {
                    verdicts[row].wins |= lanes;
                } else {
                    verdicts[row].losses |= lanes;
                }
            }
        }
        verdicts
    }
}

impl Slice<'_> {
    pub fn blocks(&self) -> &[Block] {
        self.layout.blocks(self.number)
    }

    pub fn see(&self, number: usize, turn: Color) -> Result<Seen<'_>> {
        let mut layers = Vec::new();
        for archive in &self.layers[turn] {
            layers.append(&mut archive.block(number)?);
        }
        Ok(Seen {
            slice: self,
            number,
            block: &self.blocks()[number],
            turn,
            layers,
        })
    }

    /// Shows `look` each block, on all threads, and hands `take` what it made of them, in order.
    pub fn each_block<T: Send>(
        &self,
        turn: Color,
        look: impl Fn(Seen) -> Result<T> + Sync,
        mut take: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        for first in self.stretch.clone().step_by(BLOCKS_AT_ONCE) {
            let count = BLOCKS_AT_ONCE.min(self.stretch.end - first);
            for made in parallel::try_map(count, &|at| look(self.see(first + at, turn)?))? {
                take(made)?;
            }
        }
        Ok(())
    }
}
