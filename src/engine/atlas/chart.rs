//! A set of an endgame's positions, kept for the endgames and pawn placements that lead into it.

use std::sync::Arc;

use shakmaty::{Bitboard, Color};

use super::address::SliceId;
use super::layout::{Layout, Squares, moved};
use super::plane::{Stage, Staged};
use super::scope::Scope;
use super::strip::{Strip, Wide};
use crate::chess::attacks::bit;
use crate::chess::symmetry::Symmetry;
use crate::engine::parallel;
use crate::error::Result;
use crate::system::machine::{prefetch, vectorized};

/// What one side's winning makes of the positions with one side to move: those that are good for whoever moves into
/// them. So where the winner is to move, the legal ones that he does not win; otherwise those that are lost.
pub(crate) struct Chart {
    pub layout: Arc<Layout>,
    /// Without strips where a slice is not yet filled, or no longer needed.
    pub slices: Vec<Staged>,
}

/// A row as a chart has it, not yet read from memory.
#[derive(Clone, Copy)]
struct StoredRow<'a> {
    lanes: &'a u64,
    /// The symmetry that brings it back to the squares that were asked for.
    back: Symmetry,
}

impl StoredRow<'_> {
    #[inline(always)]
    fn read(self) -> u64 {
        self.back.squares(*self.lanes)
    }
}

impl Chart {
    pub fn empty(layout: Arc<Layout>) -> Chart {
        Chart {
            slices: layout.slices().map(|_| Staged::default()).collect(),
            layout,
        }
    }

    /// The slices that `of_slice` gives, as far as they are in `scope`.
    pub fn within(
        layout: Arc<Layout>,
        scope: Scope,
        of_slice: &(dyn Fn(SliceId) -> Result<Staged> + Sync),
    ) -> Result<Chart> {
        let mut chart = Chart::empty(layout);
        let all = chart.layout.slices().zip(&mut chart.slices);
        parallel::try_for_each(all.filter(|&(slice, _)| scope.has_slice(slice)), |(slice, planes)| {
            *planes = of_slice(slice)?;
            Ok(())
        })?;
        Ok(chart)
    }

    /// The chart where the winner has a bare king, and so never wins.
    pub fn unwinnable(layout: Arc<Layout>, turn: Color, winner: Color, scope: Scope) -> Result<Chart> {
        if turn != winner {
            return Ok(Chart::empty(layout));
        }
        Chart::within(Arc::clone(&layout), scope, &|slice| {
            let legal = layout.plane_within(slice, scope, &|at, block| layout.legal(block, at.strip, turn));
            Ok(Staged::alike(legal))
        })
    }

    /// Whether the stages differ.
    pub fn has_curses(&self) -> bool {
        self.slices.iter().any(|slice| slice.theory.is_some())
    }

    /// Without the planes of the rule.
    pub fn in_theory(mut self) -> Chart {
        for slice in &mut self.slices {
            if let Some(theory) = slice.theory.take() {
                slice.rule = theory;
            }
        }
        self
    }

    /// The lanes of a row, whichever of its images is stored.
    #[inline(always)]
    pub fn row(&self, stage: Stage, squares: &Squares) -> u64 {
        self.stored_row(stage, squares).read()
    }

    #[inline(always)]
    fn stored_row(&self, stage: Stage, squares: &Squares) -> StoredRow<'_> {
        let home = self.layout.home(squares);
        let row = self.layout.row_at(home, squares);
        let plane = self.slices[home.slice].at(stage);
        let strip = plane.get(usize::from(home.block) * self.layout.strips + row / 64);
        StoredRow {
            lanes: strip.map_or(&0, |strip| &strip.rows[row % 64]),
            back: home.symmetry.inverse(),
        }
    }

    /// The rows in which the man of this number takes every square.
    pub(super) fn strip(&self, stage: Stage, squares: &Squares, man: usize) -> Strip {
        let mut strip = Strip::EMPTY;
        if man < self.layout.anchors {
            self.gather_across_blocks(stage, squares, man, &mut strip);
        } else {
            self.gather_within_block(stage, squares, man, &mut strip);
        }
        strip
    }

    /// Each square of an anchor is another block, so all the rows are asked for from memory before any is used.
    fn gather_across_blocks(&self, stage: Stage, squares: &Squares, anchor: usize, strip: &mut Strip) {
        let others = (0..self.layout.anchors).filter(|&other| other != anchor);
        let taken = others.fold(0, |taken, other| taken | bit(squares[other]));
        vectorized!(|_| {
            let mut rows = [StoredRow {
                lanes: &0,
                back: Symmetry::IDENTITY,
            }; 64];
            for square in Bitboard(!taken) {
                let row = self.stored_row(stage, &moved(squares, anchor, square));
                prefetch(std::slice::from_ref(row.lanes));
                rows[square as usize] = row;
            }
            for (lanes, row) in strip.rows.iter_mut().zip(rows) {
                *lanes = row.read();
            }
        });
    }

    /// A block is a table of rows by the squares of its two men. The last man's are a line of it, the other's a column.
    fn gather_within_block(&self, stage: Stage, squares: &Squares, man: usize, strip: &mut Strip) {
        let layout = &*self.layout;
        let home = layout.home(squares);
        let first = usize::from(home.block) * layout.strips;
        let Some(block) = self.slices[home.slice].at(stage).get(first..first + layout.strips) else {
            return;
        };
        let other_man = layout.anchors + layout.last_man() - man;
        let other_square = home.symmetry.square(squares[other_man]) as usize;

        vectorized!(|simd| {
            let stored = if man == layout.last_man() || layout.twins {
                &block[other_square & (layout.strips - 1)]
            } else {
                for (lanes, stored) in strip.rows.iter_mut().zip(block) {
                    *lanes = stored.rows[other_square];
                }
                &*strip
            };
            Wide::load(simd, stored).image(home.symmetry.inverse()).store(strip);
        });
    }
}
