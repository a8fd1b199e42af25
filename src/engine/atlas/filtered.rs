//! Which positions of a block a filter keeps.

use shakmaty::Color;

use super::layout::{Block, LANE_SIDE};
use super::zeroing::Zeroing;
use crate::chess::filter::Filter;

impl Filter {
    /// The lanes that are kept in each row of a block, legal or not.
    pub(crate) fn rows(&self, zeroing: &Zeroing, block: &Block, turn: Color) -> Vec<u64> {
        let layout = zeroing.layout;
        let mut rows = if self.calm {
            zeroing.calm(turn, block)
        } else {
            vec![!0; layout.rows()]
        };
        if self.goes_by_squares() {
            for (row, lanes) in rows.iter_mut().enumerate().filter(|&(row, _)| layout.lists(block, row)) {
                *lanes &= self.placement_lanes(&layout.men, &layout.squares(block, row), LANE_SIDE.king());
            }
        }
        rows
    }
}
