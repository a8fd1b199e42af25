//! A set of an endgame's positions, kept for the endgames and pawn placements that lead into it.

use std::sync::Arc;

use rayon::prelude::*;
use shakmaty::{Bitboard, Color, Piece, Role, Square};

use super::SliceId;
use super::layer::{Entries, Gatherer};
use super::layout::{Block, Layout, Squares};
use super::scope::Scope;
use super::strip::{Strip, Wide};
use super::zeroing::moved;
use crate::chess::attacks::bit;
use crate::chess::symmetry::Symmetry;
use crate::error::Result;
use crate::system::machine::{Pages, prefetch, vectorized};

/// A bit for each position of a slice, block after block. One without strips has no position.
pub(crate) type Plane = Pages<Strip>;

/// Whether wins are those under the limits, or those in theory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Rule,
    Theory,
}

/// A plane for each stage.
#[derive(Clone, Default)]
pub struct Staged {
    pub rule: Plane,
    /// `None` where it is the same.
    pub theory: Option<Plane>,
}

impl Staged {
    pub fn new(rule: Plane, theory: Plane) -> Staged {
        let differs = rule
            .par_chunks(256)
            .zip(theory.par_chunks(256))
            .any(|(rule, theory)| rule != theory);
        Staged {
            rule,
            theory: differs.then_some(theory),
        }
    }

    #[inline(always)]
    pub fn at(&self, stage: Stage) -> &[Strip] {
        self.theory
            .as_ref()
            .filter(|_| stage == Stage::Theory)
            .unwrap_or(&self.rule)
    }
}

impl Layout {
    pub fn empty_plane(&self, slice: SliceId) -> Plane {
        Plane::zeroed(self.blocks(slice).len() * self.strips)
    }

    /// A plane of the strips that `strip` gives for a block's number, the block and a strip's number.
    pub fn plane(&self, slice: SliceId, strip: impl Fn(usize, &Block, usize) -> Strip + Sync) -> Plane {
        self.plane_within(slice, Scope::default(), strip)
    }

    fn plane_within(
        &self,
        slice: SliceId,
        scope: Scope,
        strip: impl Fn(usize, &Block, usize) -> Strip + Sync,
    ) -> Plane {
        let mut plane = self.empty_plane(slice);
        let blocks = plane
            .par_chunks_mut(self.strips)
            .zip(self.blocks(slice))
            .enumerate()
            .with_max_len(256);
        blocks
            .filter(|&(number, _)| scope.has_block(number))
            .for_each(|(number, (strips, block))| {
                Bitboard(self.strips_of(block)).for_each(|at| strips[at as usize] = strip(number, block, at as usize));
            });
        plane
    }

    /// Flips some positions in a block's strips, with twins in both orders.
    pub fn toggle(&self, block: &mut [Strip], positions: &Entries) {
        for (row, lanes) in positions.iter() {
            block[(row / 64) & (self.strips - 1)].0[row % 64] ^= lanes;
            if self.twins {
                block[row % 64].0[row / 64] ^= lanes;
            }
        }
    }

    /// For each block, the listed positions in which two planes differ. A plane without strips is empty.
    pub fn differences(&self, one: &[Strip], other: &[Strip]) -> Vec<Entries> {
        let of_block = |found: &mut Gatherer, number: usize| {
            vectorized!(|simd| for strip in 0..self.strips {
                let load = |plane: &[Strip]| {
                    Wide::load(simd, plane.get(number * self.strips + strip).unwrap_or(&Strip::EMPTY))
                };
                let one = load(one);
                let other = load(other);
                let differing = (one & !other) | (other & !one);
                if !differing.is_empty() {
                    found.add(strip, differing.only_rows(self.listed_rows(strip)));
                }
            });
            found.take()
        };
        (0..one.len().max(other.len()) / self.strips)
            .into_par_iter()
            .with_min_len(32)
            .map_init(Gatherer::default, of_block)
            .collect()
    }

    /// Adds to a block's listed rows those with twins in the other order.
    pub fn add_unlisted(&self, block: &mut [Strip]) {
        for first in 0..if self.twins { 64 } else { 0 } {
            for second in first + 1..64 {
                block[second].0[first] = block[first].0[second];
            }
        }
    }
}

/// What one side's winning makes of the positions with one side to move: those that are good for whoever moves into
/// them. So where the winner is to move, the legal ones that he does not win; otherwise those that are lost.
pub struct Chart {
    pub layout: Arc<Layout>,
    /// Without strips where a slice is not yet filled, or no longer needed.
    pub slices: Vec<Staged>,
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
        of_slice: impl Fn(SliceId) -> Result<Staged> + Sync,
    ) -> Result<Chart> {
        let wanted = |slice| {
            if scope.has_slice(slice) {
                of_slice(slice)
            } else {
                Ok(Staged::default())
            }
        };
        Ok(Chart {
            slices: Vec::from_iter(layout.slices())
                .into_par_iter()
                .map(wanted)
                .collect::<Result<_>>()?,
            layout,
        })
    }

    /// The chart where the winner has a bare king, and so never wins.
    pub fn unwinnable(layout: Arc<Layout>, turn: Color, winner: Color, scope: Scope) -> Result<Chart> {
        let legal = |slice| layout.plane_within(slice, scope, |_, block, strip| layout.legal(block, strip, turn));
        let rule = |slice| if turn == winner { legal(slice) } else { Plane::default() };
        Chart::within(Arc::clone(&layout), scope, |slice| {
            Ok(Staged {
                rule: rule(slice),
                theory: None,
            })
        })
    }

    /// Whether the stages differ.
    pub fn has_curses(&self) -> bool {
        self.slices.iter().any(|slice| slice.theory.is_some())
    }

    /// The lanes of a row, whichever of its images is stored.
    #[inline(always)]
    pub(super) fn row(&self, stage: Stage, squares: &Squares) -> u64 {
        let (lanes, back) = self.stored_row(stage, squares);
        back.squares(*lanes)
    }

    /// A row as it is stored, and the symmetry that brings it back.
    #[inline(always)]
    fn stored_row(&self, stage: Stage, squares: &Squares) -> (&u64, Symmetry) {
        let (home, row) = self.layout.locate(squares);
        let strip = self.slices[home.slice]
            .at(stage)
            .get(usize::from(home.block) * self.layout.strips + row / 64);
        (strip.map_or(&0, |strip| &strip.0[row % 64]), home.symmetry.inverse())
    }

    /// The rows in which the man of this number takes every square.
    pub(super) fn strip(&self, stage: Stage, squares: &Squares, man: usize) -> Strip {
        let layout = &*self.layout;
        let mut strip = Strip::EMPTY;
        vectorized!(|simd| if man < layout.anchors {
            let others = (0..layout.anchors).filter(|&other| other != man);
            // Each row is in another block, so all are asked for from memory before any is used.
            let mut rows = [(&0, Symmetry::IDENTITY); 64];
            for square in Bitboard(!others.fold(0, |taken, other| taken | bit(squares[other]))) {
                rows[square as usize] = self.stored_row(stage, &moved(squares, man, square));
                prefetch(std::slice::from_ref(rows[square as usize].0));
            }
            for (lanes, (stored, back)) in strip.0.iter_mut().zip(rows) {
                *lanes = back.squares(*stored);
            }
        } else {
            let home = layout.home(squares);
            let first = usize::from(home.block) * layout.strips;
            if let Some(block) = self.slices[home.slice].at(stage).get(first..first + layout.strips) {
                let other = home.symmetry.square(squares[layout.anchors + layout.last_man() - man]) as usize;
                let stored = if man == layout.last_man() || layout.twins {
                    &block[other & (layout.strips - 1)]
                } else {
                    strip
                        .0
                        .iter_mut()
                        .zip(block)
                        .for_each(|(lanes, strip)| *lanes = strip.0[other]);
                    &strip
                };
                Wide::load(simd, stored)
                    .image(home.symmetry.inverse())
                    .store(&mut strip);
            }
        });
        strip
    }

    /// The chart of the other colouring than that of `stored`, made from what `read` gives for the part that it is
    /// asked for. The kings change places, so rows become lanes.
    pub fn swapped(stored: &Layout, scope: Scope, read: impl FnOnce(Scope) -> Result<Chart>) -> Result<Chart> {
        let layout = Layout::with_king_last(stored.material.swapped());
        let other = |man: Piece| man.role.of(!man.color);
        let there = |&slice: &SliceId| {
            stored.slice_with(
                layout
                    .pawns_of(slice)
                    .map(|(pawn, square)| (other(pawn), square.flip_vertical())),
            )
        };
        let mut slices: Option<Vec<_>> = scope.slices.map(|slices| slices.iter().map(there).collect());
        slices.iter_mut().for_each(|slices| slices.sort_unstable());
        let chart = read(Scope {
            slices: slices.as_deref(),
            promoted: scope.promoted.map(other),
            blocks: None,
        })?;
        let swap = |&man: &Piece| Some(if man.role == Role::King { man } else { other(man) });
        let link = Link::new(stored, layout.men.iter().map(swap).collect());
        chart.remade(layout, scope, |chart, stage, squares| {
            let mut strip = link.strip(chart, stage, &squares.map(Square::flip_vertical));
            transpose(&mut strip.0);
            Strip(Square::ALL.map(|king| strip.0[king.flip_vertical() as usize].swap_bytes()))
        })
    }

    /// Without the planes of the rule.
    pub(super) fn in_theory(mut self) -> Chart {
        for slice in &mut self.slices {
            slice.theory.take().into_iter().for_each(|theory| slice.rule = theory);
        }
        self
    }

    /// The same chart in its endgame's usual layout.
    pub fn laid_out(self, scope: Scope) -> Result<Chart> {
        let layout = Layout::new(self.layout.material);
        if layout.men == self.layout.men {
            return Ok(self);
        }
        let link = Link::new(&self.layout, layout.men.iter().copied().map(Some).collect());
        self.remade(layout, scope, |chart, stage, squares| link.strip(chart, stage, squares))
    }

    fn remade(
        mut self,
        layout: Layout,
        scope: Scope,
        strip: impl Fn(&Chart, Stage, &Squares) -> Strip + Sync,
    ) -> Result<Chart> {
        let layout = Arc::new(layout);
        let at = |old: &Chart, stage| {
            let of_strip = |_, block: &Block, at| {
                let squares = layout.fixed(block, at);
                if scope.admits(&layout, &squares[..layout.last_man()]) {
                    strip(old, stage, &squares)
                } else {
                    Strip::EMPTY
                }
            };
            Chart::within(Arc::clone(&layout), scope, |slice| {
                Ok(Staged {
                    rule: layout.plane(slice, of_strip),
                    theory: None,
                })
            })
        };
        // The old planes of theory go before the new ones of the rule are made.
        let theory = self.has_curses().then(|| at(&self, Stage::Theory)).transpose()?;
        self.slices.iter_mut().for_each(|slice| slice.theory = None);
        let mut chart = at(&self, Stage::Rule)?;
        for (slice, theory) in chart
            .slices
            .iter_mut()
            .zip(theory.into_iter().flat_map(|theory| theory.slices))
        {
            slice.theory = Some(theory.rule).filter(|plane| !plane.is_empty());
        }
        Ok(chart)
    }
}

/// Exchanges rows with lanes, by swapping ever smaller corners.
fn transpose(rows: &mut [u64; 64]) {
    vectorized!(|_| {
        let mut low = u64::from(u32::MAX);
        for width in [32, 16, 8, 4, 2, 1] {
            for pair in rows.chunks_exact_mut(2 * width) {
                let (upper, lower) = pair.split_at_mut(width);
                for (upper, lower) in upper.iter_mut().zip(lower) {
                    let moved = (*upper >> width ^ *lower) & low;
                    *upper = *upper ^ moved << width;
                    *lower = *lower ^ moved;
                }
            }
            low ^= low << (width / 2);
        }
    });
}

/// The way from the men of one endgame to those of the next.
pub(super) struct Link {
    /// For each man there, its number here.
    order: [u8; 5],
    /// The number there of the last man here, if he is still on the board.
    last: usize,
}

impl Link {
    /// `survivors` are this endgame's men as they are after the move.
    pub fn new(there: &Layout, mut survivors: Vec<Option<Piece>>) -> Link {
        let mut link = Link { order: [0; 5], last: 0 };
        for (number, man) in there.men.iter().enumerate() {
            let at = survivors
                .iter()
                .position(|survivor| survivor.as_ref() == Some(man))
                .expect("the men match");
            survivors[at] = None;
            link.order[number] = at as u8;
            link.last = if at + 1 == survivors.len() { number } else { link.last };
        }
        link
    }

    #[inline(always)]
    fn arrange(&self, squares: &Squares) -> Squares {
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
