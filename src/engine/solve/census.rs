//! How many positions of an endgame have each verdict and depth.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use shakmaty::{Bitboard, Board, ByColor, Color, Position};

use crate::chess::rules::{Depth, Verdict, position};
use crate::engine::atlas::{Label, Layer, Layout, SliceId};
use crate::system::machine::vectorized;

/// Of a slice's longest positions, how many rows are looked through for the record.
pub(crate) const RECORD_ROWS: usize = 16;

/// The positions with one side to move. Counts are weights, as `Layout::weigh` gives them.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SideCensus {
    pub legal: u64,
    /// By whether the side to move wins, and by depth.
    pub decided: BTreeMap<(bool, Depth), u64>,
    /// For each decided verdict, its greatest depth and a board that has it.
    pub records: BTreeMap<Verdict, (Depth, Board)>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Census(pub ByColor<SideCensus>);

/// A block's number, a row's number there, and some of its lanes.
pub(crate) type RowOfBlock = (usize, usize, u64);

/// The rows of a layer that `Census::add_records` takes.
pub(super) fn first_rows(layer: &Layer) -> Vec<RowOfBlock> {
    let (block, first) = layer
        .blocks
        .iter()
        .enumerate()
        .find(|(_, found)| !found.is_empty())
        .expect("no layer is empty");
    first
        .iter()
        .take(RECORD_ROWS)
        .map(|(row, lanes)| (block, row, lanes))
        .collect()
}

/// Of equally long positions, one that a game can reach; and then the same one in any order of offers.
fn merit(turn: Color, (depth, board): &(Depth, Board)) -> impl Ord + use<> {
    (
        *depth,
        position(board.clone(), turn).is_some_and(|position| !position.is_check()),
        Reverse(board.to_string()),
    )
}

impl Census {
    /// Counts the legal positions of a slice.
    pub fn add_legal(&mut self, layout: &Layout, slice: SliceId) {
        for turn in Color::ALL {
            let weigh = |block| {
                let legal = layout.legal_rows(block, turn);
                vectorized!(|_| layout.weigh(block, 0.., &legal))
            };
            self.0[turn].legal += layout.blocks(slice).par_iter().map(weigh).sum::<u64>();
        }
    }

    fn depths(&self) -> impl Iterator<Item = Depth> {
        self.0
            .iter()
            .flat_map(|side| side.decided.keys())
            .map(|&(_, depth)| depth)
    }

    pub fn has_curses(&self) -> bool {
        self.depths().any(|depth| depth.cursed)
    }

    /// The greatest distance.
    pub fn longest(&self) -> u32 {
        self.depths()
            .filter(|depth| !depth.cursed)
            .map(|depth| depth.plies)
            .max()
            .unwrap_or(0)
    }

    pub fn add(&mut self, label: Label, weight: u64) {
        *self.0[label.turn].decided.entry((label.wins, label.depth)).or_default() += weight;
    }

    /// Offers as records the first few of some rows of a layer.
    pub fn add_records(
        &mut self,
        (layout, slice): (&Layout, SliceId),
        label: Label,
        rows: impl IntoIterator<Item = RowOfBlock>,
    ) {
        for (block, row, lanes) in rows.into_iter().take(RECORD_ROWS) {
            let squares = layout.squares(&layout.blocks(slice)[block], row);
            let lane = Bitboard(lanes).first();
            let board = layout.board(&squares, lane.expect("no entry is empty"));
            self.offer(label.turn, label.verdict(), (label.depth, board));
        }
    }

    fn offer(&mut self, turn: Color, verdict: Verdict, record: (Depth, Board)) {
        let records = &mut self.0[turn].records;
        let beats = |holder: &(Depth, Board)| {
            record.0 > holder.0 || (record.0 == holder.0 && merit(turn, &record) > merit(turn, holder))
        };
        if records.get(&verdict).is_none_or(beats) {
            records.insert(verdict, record);
        }
    }

    pub fn merge(&mut self, other: Census) {
        for (turn, side) in Color::ALL.into_iter().map(|turn| (turn, other.0[turn].clone())) {
            self.0[turn].legal += side.legal;
            side.decided
                .into_iter()
                .for_each(|(kind, weight)| *self.0[turn].decided.entry(kind).or_default() += weight);
            side.records
                .into_iter()
                .for_each(|(verdict, record)| self.offer(turn, verdict, record));
        }
    }

    /// The same for the endgame with its colours swapped.
    pub fn swapped(mut self) -> Census {
        self.0
            .iter_mut()
            .flat_map(|side| side.records.values_mut())
            .for_each(|(_, board)| board.mirror());
        Census(ByColor {
            white: self.0.black,
            black: self.0.white,
        })
    }
}
