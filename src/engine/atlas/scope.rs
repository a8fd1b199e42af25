//! The part of an endgame that will be looked at, so that the rest need not be read.

use std::ops::Range;

use shakmaty::{Piece, Square};

use super::address::SliceId;
use super::layout::Layout;
use crate::chess::symmetry::EDGE;

#[derive(Clone, Copy, Default)]
pub(crate) struct Scope<'a> {
    /// In ascending order; `None` for all.
    pub slices: Option<&'a [SliceId]>,
    /// Of each slice; `None` for all.
    pub blocks: Option<Stretch>,
    /// Only positions just after a promotion to this piece.
    pub promoted: Option<Piece>,
}

impl<'a> Scope<'a> {
    /// All of these slices, which ascend.
    pub fn of_slices(slices: &'a [SliceId]) -> Scope<'a> {
        Scope {
            slices: Some(slices),
            ..Scope::default()
        }
    }

    pub fn is_whole(&self) -> bool {
        self.slices.is_none() && self.blocks.is_none() && self.promoted.is_none()
    }

    pub fn has_slice(&self, slice: SliceId) -> bool {
        self.slices.is_none_or(|slices| slices.binary_search(&slice).is_ok())
    }

    pub fn has_block(&self, block: usize) -> bool {
        self.blocks.is_none_or(|stretch| stretch.range().contains(&block))
    }

    /// Whether a position in which the layout's first men stand on `squares` may be looked at.
    #[inline(always)]
    pub fn admits(&self, layout: &Layout, squares: &[Square]) -> bool {
        let Some(piece) = self.promoted else { return true };
        // Without pawns, any edge is a mirror image of the last rank.
        let reached = if layout.pawns > 0 {
            (!piece.color).backrank().into()
        } else {
            EDGE
        };
        let mut like_men = (0..layout.men.len()).filter(|&man| layout.men[man] == piece);
        like_men.any(|man| squares.get(man).is_none_or(|&square| reached.contains(square)))
    }
}

/// Some blocks in a row. Unlike a `Range` it can be copied.
#[derive(Clone, Copy)]
pub(crate) struct Stretch {
    pub first: usize,
    /// One past the last.
    pub end: usize,
}

impl Stretch {
    pub fn range(self) -> Range<usize> {
        self.first..self.end
    }
}
