//! How many positions of an endgame have each verdict and depth.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use shakmaty::{Bitboard, Board, ByColor, Color, Position};

use crate::chess::rules::{Depth, Verdict, position};
use crate::engine::atlas::{Label, Layer, Layout, SliceId};
use crate::engine::parallel;
use crate::system::machine::vectorized;

/// Of a slice's longest positions, how many rows are looked through for the record.
pub(crate) const RECORD_ROWS: usize = 16;

/// The positions with one side to move. Counts are weights, as `Layout::weigh` gives them.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct SideCensus {
    pub legal: u64,
    /// By whether the side to move wins, and by depth.
    pub decided: BTreeMap<(bool, Depth), u64>,
    /// For each decided verdict, its greatest depth and a board that has it.
    pub records: BTreeMap<Verdict, (Depth, Board)>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Census {
    pub by_turn: ByColor<SideCensus>,
}

/// A block's number, a row's number there, and some of its lanes.
pub(crate) type RowOfBlock = (usize, usize, u64);

/// Counts the layers of one side's winning in one slice, as they come by rising depth.
#[derive(Default)]
pub(super) struct SliceCensus {
    census: Census,
    /// The latest layer of each verdict.
    deepest: Vec<DeepestRows>,
}

/// The first few rows of a layer.
struct DeepestRows {
    label: Label,
    rows: Vec<RowOfBlock>,
}

impl SliceCensus {
    pub fn add(&mut self, layer: &Layer) {
        let label = layer.label;
        self.census.add(label, layer.weight);

        let block = layer
            .blocks
            .iter()
            .position(|found| !found.is_empty())
            .expect("no layer is empty");
        let first_rows = layer.blocks[block].iter().take(RECORD_ROWS);
        let rows = first_rows.map(|(row, lanes)| (block, row, lanes)).collect();
        self.deepest
            .retain(|deepest| deepest.label.verdict() != label.verdict());
        self.deepest.push(DeepestRows { label, rows });
    }

    pub fn finish(mut self, layout: &Layout, slice: SliceId) -> Census {
        for DeepestRows { label, rows } in self.deepest {
            self.census.add_records(layout, slice, label, rows);
        }
        self.census
    }
}

/// Of equally long positions, one that a game can reach; and then the same one in any order of offers.
fn merit(turn: Color, board: &Board) -> impl Ord + use<> {
    let is_out_of_check = position(board.clone(), turn).is_some_and(|position| !position.is_check());
    (is_out_of_check, Reverse(board.to_string()))
}

impl SideCensus {
    /// Makes a board, with `turn` to move, the record of its verdict if it beats the holder.
    fn offer(&mut self, turn: Color, verdict: Verdict, depth: Depth, board: Board) {
        let beats = |(held_depth, held_board): &(Depth, Board)| {
            depth > *held_depth || (depth == *held_depth && merit(turn, &board) > merit(turn, held_board))
        };
        if self.records.get(&verdict).is_none_or(beats) {
            self.records.insert(verdict, (depth, board));
        }
    }

    fn merge(&mut self, turn: Color, other: SideCensus) {
        self.legal += other.legal;
        for (kind, weight) in other.decided {
            *self.decided.entry(kind).or_default() += weight;
        }
        for (verdict, (depth, board)) in other.records {
            self.offer(turn, verdict, depth, board);
        }
    }
}

impl Census {
    /// Counts the legal positions of a whole endgame.
    pub(super) fn add_legal(&mut self, layout: &Layout) {
        let blocks: Vec<_> = layout.slices().flat_map(|slice| layout.blocks(slice)).collect();
        for turn in Color::ALL {
            let weights = parallel::map(blocks.len(), &|number| {
                let legal = layout.legal_strips(blocks[number], turn);
                vectorized!(|_| layout.weigh(blocks[number], 0.., bytemuck::cast_slice(&legal)))
            });
            self.by_turn[turn].legal += weights.into_iter().sum::<u64>();
        }
    }

    fn depths(&self) -> impl Iterator<Item = Depth> {
        self.by_turn
            .iter()
            .flat_map(|side| side.decided.keys())
            .map(|&(_, depth)| depth)
    }

    pub(crate) fn has_curses(&self) -> bool {
        self.depths().any(|depth| depth.cursed)
    }

    /// The greatest distance.
    pub(crate) fn longest(&self) -> u32 {
        self.depths()
            .filter(|depth| !depth.cursed)
            .map(|depth| depth.plies)
            .max()
            .unwrap_or(0)
    }

    pub(crate) fn add(&mut self, label: Label, weight: u64) {
        *self.by_turn[label.turn]
            .decided
            .entry((label.wins, label.depth))
            .or_default() += weight;
    }

    /// Offers as records the first few of some rows of a layer.
    pub(crate) fn add_records(
        &mut self,
        layout: &Layout,
        slice: SliceId,
        label: Label,
        rows: impl IntoIterator<Item = RowOfBlock>,
    ) {
        for (block, row, lanes) in rows.into_iter().take(RECORD_ROWS) {
            let squares = layout.squares(&layout.blocks(slice)[block], row);
            let lane = Bitboard(lanes).first();
            let board = layout.board(&squares, lane.expect("no entry is empty"));
            self.by_turn[label.turn].offer(label.turn, label.verdict(), label.depth, board);
        }
    }

    pub(crate) fn merge(&mut self, other: Census) {
        let ByColor { white, black } = other.by_turn;
        self.by_turn.white.merge(Color::White, white);
        self.by_turn.black.merge(Color::Black, black);
    }

    /// The same for the endgame with its colours swapped.
    pub(crate) fn swapped(mut self) -> Census {
        for side in self.by_turn.iter_mut() {
            for (_, board) in side.records.values_mut() {
                board.mirror();
            }
        }
        Census {
            by_turn: self.by_turn.into_swapped(),
        }
    }
}
