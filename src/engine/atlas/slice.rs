//! A filled slice, as the analyses read it.

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;
use shakmaty::{ByColor, Chess, Color, Square};

use super::SliceId;
use super::archive::Archive;
use super::chart::{Chart, Stage};
use super::exits::Exits;
use super::lanes::Verdicts;
use super::layer::{Entries, Label};
use super::layout::{Block, Layout};
use super::zeroing::Zeroing;
use crate::chess::rules::{Limit, position};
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
    pub layers: Vec<(Label, Cow<'a, Entries>)>,
}

impl Seen<'_> {
    /// The verdicts of the listed rows. A clock above 0 takes the layers.
    pub fn verdicts(&self, clock: u32) -> Vec<Verdicts> {
        let slice = self.slice;
        let turn = self.turn;
        let legal = slice.layout.legal_rows(self.block, turn);
        let mut verdicts: Vec<_> = legal
            .iter()
            .map(|&firm| Verdicts {
                firm,
                ..Verdicts::default()
            })
            .collect();
        if let Some(charts) = slice.charts {
            let rows = |winner: Color, stage| {
                let strips = charts[winner][turn].slices[slice.number].at(stage);
                bytemuck::cast_slice::<_, u64>(strips)
                    .get(self.number * legal.len()..)
                    .unwrap_or_default()
            };
            let planes = [turn, !turn].map(|winner| [Stage::Rule, Stage::Theory].map(|stage| rows(winner, stage)));
            for (row, (verdicts, legal)) in verdicts.iter_mut().zip(&legal).enumerate() {
                let at = |plane: &[u64]| plane.get(row).copied().unwrap_or(0);
                let [unwon, unwon_in_theory] = planes[0].map(at);
                let [lost, lost_in_theory] = planes[1].map(at);
                *verdicts = Verdicts {
                    wins: legal & !unwon_in_theory,
                    losses: legal & lost_in_theory,
                    firm: legal & !((unwon ^ unwon_in_theory) | (lost ^ lost_in_theory)),
                };
            }
        }
        for (label, found) in &self.layers {
            if slice.charts.is_none() {
                for (row, lanes) in found.iter() {
                    *if label.wins {
                        &mut verdicts[row].wins
                    } else {
                        &mut verdicts[row].losses
                    } |= lanes;
                }
            }
            if label
                .verdict()
                .at_clock(label.depth.plies, clock, slice.limit)
                .is_drawn_by_rule()
            {
                found.iter().for_each(|(row, lanes)| verdicts[row].firm &= !lanes);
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
            let some = (first..self.stretch.end.min(first + BLOCKS_AT_ONCE)).into_par_iter();
            let made: Vec<_> = some
                .map(|number| look(self.see(number, turn)?))
                .collect::<Result<_>>()?;
            made.into_iter().try_for_each(&mut take)?;
        }
        Ok(())
    }
}

impl Layout {
    /// The position in a legal lane, at clock 0.
    pub fn position(&self, block: &Block, row: usize, lane: Square, turn: Color) -> Chess {
        position(self.board(&self.squares(block, row), lane), turn).expect("the lane is legal")
    }
}
