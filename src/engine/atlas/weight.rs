//! How many positions on the whole board the stored ones stand for.

use std::cmp::Ordering;

use shakmaty::Square;

use super::address::SliceId;
use super::layer::Entries;
use super::layout::{Block, Layout, Squares};
use super::order::permutations;
use crate::chess::attacks::bit;
use crate::chess::symmetry::{LONG_DIAGONAL, Symmetry};
use crate::system::machine::vectorized;

impl Layout {
    /// How many placements on the whole board, like men in each order, a listed position of the block stands for.
    #[inline(always)]
    pub fn placements(&self, block: &Block) -> u64 {
        u64::from(block.images) << u32::from(self.twins)
    }

    /// What some lanes of some rows add to a published count, times the number of symmetries.
    /// By Burnside's lemma a position that is its own mirror image weighs double.
    #[inline(always)]
    pub fn weigh(&self, block: &Block, rows: impl Iterator<Item = usize>, lanes: &[u64]) -> u64 {
        let mut count = 0;
        for lanes in lanes {
            count += u64::from(lanes.count_ones());
        }
        if self.pawns == 0 && block.occupied & !LONG_DIAGONAL == 0 {
            for (row, lanes) in rows.zip(lanes) {
                if self.row_squares(row) & !LONG_DIAGONAL == 0 {
                    count += u64::from((lanes & LONG_DIAGONAL).count_ones());
                }
            }
        }
        self.placements(block) * count
    }

    /// The same for some positions of a block.
    pub fn weigh_entries(&self, block: &Block, found: &Entries) -> u64 {
        vectorized!(|_| self.weigh(block, found.rows(), found.lanes()))
    }

    /// The same for some positions in each block of a slice.
    pub fn weigh_all(&self, slice: SliceId, found: &[Entries]) -> u64 {
        let blocks = self.blocks(slice).iter().zip(found);
        blocks.map(|(block, found)| self.weigh_entries(block, found)).sum()
    }

    /// The lanes of a row that represent their position: no other stored image, like men sorted, is less.
    #[inline(always)]
    pub fn distinct(&self, block: &Block, squares: &Squares) -> u64 {
        let (anchors, inside) = self.men.split_at(self.anchors);
        let splits_a_kind = inside.iter().any(|man| anchors.contains(man));
        let is_asymmetric = block.images as usize == permutations(anchors) * self.symmetries().len();
        if is_asymmetric && !splits_a_kind {
            return !0;
        }
        self.least_of_their_images(squares)
    }

    fn least_of_their_images(&self, squares: &Squares) -> u64 {
        let men = self.men.len();
        let mut lanes = !0;
        for symmetry in self.symmetries() {
            match self.image(squares, symmetry, men)[..men].cmp(&squares[..men]) {
                Ordering::Less => return 0,
                // The row is its own image, so the black king decides.
                Ordering::Equal if symmetry != Symmetry::IDENTITY => {
                    for lane in Square::ALL {
                        if symmetry.square(lane) < lane {
                            lanes &= !bit(lane);
                        }
                    }
                }
                _ => {}
            }
        }
        lanes
    }
}
