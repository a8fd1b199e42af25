//! Reads a chart through another layout than its own: after a capture or a promotion, or with the colours swapped.

use std::sync::Arc;

use shakmaty::{Piece, Role, Square};

use super::address::{SliceId, StripAt};
use super::chart::Chart;
use super::layout::{Block, Layout, Squares};
use super::plane::{Stage, Staged};
use super::scope::Scope;
use super::strip::Strip;
use crate::error::Result;
use crate::system::machine::vectorized;

/// The way from the men of one layout, *here*, to those of another, *there*.
pub(super) struct Link {
    /// For each man there, its number here.
    order: [u8; 5],
    /// The number there of the last man here, if he is still on the board.
    last: usize,
}

impl Link {
    /// `survivors` are the men here as they are after the move.
    pub fn new(there: &Layout, mut survivors: Vec<Option<Piece>>) -> Link {
        let mut link = Link { order: [0; 5], last: 0 };
        for (number_there, &man) in there.men.iter().enumerate() {
            let number_here = survivors
                .iter()
                .position(|&survivor| survivor == Some(man))
                .expect("the men match");
            survivors[number_here] = None;
            link.order[number_there] = number_here as u8;
            if number_here + 1 == survivors.len() {
                link.last = number_there;
            }
        }
        link
    }

    #[inline(always)]
    fn arrange(&self, squares: &Squares) -> Squares {
        // `min` spares the check of the bounds.
        let square = |man: usize| squares[usize::from(self.order[man]).min(4)];
        [square(0), square(1), square(2), square(3), square(4)]
    }

    #[inline(always)]
    pub fn row(&self, chart: &Chart, stage: Stage, squares: &Squares) -> u64 {
        chart.row(stage, &self.arrange(squares))
    }

    #[inline(always)]
    pub fn strip(&self, chart: &Chart, stage: Stage, squares: &Squares) -> Strip {
        chart.strip(stage, &self.arrange(squares), self.last)
    }
}

/// Reads from a chart the strip that has these squares in some other layout.
type StripReader<'a> = &'a (dyn Fn(&Chart, Stage, &Squares) -> Strip + Sync);

fn recolored(man: Piece) -> Piece {
    man.role.of(!man.color)
}

impl Chart {
    /// The chart of the other colouring than that of `stored`, made from what `read` gives for the part that it is
    /// asked for. The kings change places, so rows become lanes.
    pub fn swapped(stored: &Layout, scope: Scope, read: &dyn Fn(Scope) -> Result<Chart>) -> Result<Chart> {
        let layout = Layout::with_king_last(stored.material.swapped());
        let stored_slice = |&slice: &SliceId| {
            let pawns = layout.pawns_of(slice);
            stored.slice_with(pawns.map(|(pawn, square)| (recolored(pawn), square.flip_vertical())))
        };
        let mut slices: Option<Vec<_>> = scope.slices.map(|slices| slices.iter().map(stored_slice).collect());
        if let Some(slices) = &mut slices {
            slices.sort_unstable();
        }
        let chart = read(Scope {
            slices: slices.as_deref(),
            promoted: scope.promoted.map(recolored),
            blocks: None,
        })?;

        // The white king stays the last man, and is read where the black one stands.
        let as_stored = |&man: &Piece| Some(if man.role == Role::King { man } else { recolored(man) });
        let link = Link::new(stored, layout.men.iter().map(as_stored).collect());
        chart.remade(layout, scope, &|chart, stage, squares| {
            let mut strip = link.strip(chart, stage, &squares.map(Square::flip_vertical));
            transpose(&mut strip.rows);
            let rows = Square::ALL.map(|king| strip.rows[king.flip_vertical() as usize].swap_bytes());
            Strip { rows }
        })
    }

    /// The same chart in its endgame's usual layout.
    pub fn laid_out(self, scope: Scope) -> Result<Chart> {
        let layout = Layout::new(self.layout.material);
        if layout.men == self.layout.men {
            return Ok(self);
        }
        let link = Link::new(&self.layout, layout.men.iter().copied().map(Some).collect());
        self.remade(layout, scope, &|chart, stage, squares| {
            link.strip(chart, stage, squares)
        })
    }

    fn remade(mut self, layout: Layout, scope: Scope, read: StripReader) -> Result<Chart> {
        let layout = Arc::new(layout);
        if !self.has_curses() {
            return self.stage_remade(Stage::Rule, &layout, scope, read);
        }
        let in_theory = self.stage_remade(Stage::Theory, &layout, scope, read)?;
        // To spare memory, the old planes of theory go before the new ones of the rule are made.
        for slice in &mut self.slices {
            slice.theory = None;
        }
        let mut chart = self.stage_remade(Stage::Rule, &layout, scope, read)?;
        for (slice, theory) in chart.slices.iter_mut().zip(in_theory.slices) {
            if !theory.rule.is_empty() {
                slice.theory = Some(theory.rule);
            }
        }
        Ok(chart)
    }

    fn stage_remade(&self, stage: Stage, layout: &Arc<Layout>, scope: Scope, read: StripReader) -> Result<Chart> {
        let of_strip = |at: StripAt, block: &Block| {
            let squares = layout.fixed(block, at.strip);
            if scope.admits(layout, &squares[..layout.last_man()]) {
                read(self, stage, &squares)
            } else {
                Strip::EMPTY
            }
        };
        Chart::within(Arc::clone(layout), scope, &|slice| {
            Ok(Staged::alike(layout.plane(slice, &of_strip)))
        })
    }
}

/// Exchanges rows with lanes. The upper right quarter of the 64 by 64 bits changes places with the lower left, then the
/// same happens within each quarter, and so on down to single bits.
fn transpose(rows: &mut [u64; 64]) {
    vectorized!(|_| {
        // The lower `width` of every `2 * width` lanes.
        let mut lower_lanes = u64::from(u32::MAX);
        for width in [32, 16, 8, 4, 2, 1] {
            for square in rows.chunks_exact_mut(2 * width) {
                let (upper, lower) = square.split_at_mut(width);
                for (upper, lower) in upper.iter_mut().zip(lower) {
                    let differing = ((*upper >> width) ^ *lower) & lower_lanes;
                    *upper ^= differing << width;
                    *lower ^= differing;
                }
            }
            lower_lanes ^= lower_lanes << (width / 2);
        }
    });
}
