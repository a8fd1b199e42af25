//! What solving an endgame takes, estimated from its men alone. The factors are fitted to the five-man endgames.

use super::View;
use crate::{Material, atlas::Layout, solve::winners_of};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Cost {
    /// Of one core.
    pub milliseconds: u64,
    /// Bytes at the peak, with room to spare.
    pub memory: u64,
    pub disk: u64,
}

/// What the program takes before it solves anything.
pub(super) const BASE_MEMORY: u64 = 40 << 20;

impl Cost {
    pub fn of(material: Material) -> Cost {
        let (rows, slice) = Layout::size(material);
        let nanoseconds_a_row = if winners_of(material).len() == 2 { 140 } else { 90 } * material.pawns().max(1) as u64;
        let (at_once, waiting) = if material.pawns() == 0 { (slice, 0) } else { (slice.max(1 << 20).min(rows), rows) };
        Cost {
            milliseconds: 1 + rows * nanoseconds_a_row / 1_000_000,
            memory: 130 * at_once + 12 * waiting,
            disk: 6 * rows,
        }
    }

    /// The memory of a process that does nothing else.
    pub fn peak(self) -> u64 {
        self.memory + BASE_MEMORY
    }

    /// The same where both sides' winning is held at once, to be looked at or set against files.
    pub(super) fn of_view(material: Material, view: View) -> Cost {
        let cost = Cost::of(material);
        Cost { memory: cost.memory * if view == View::Verdicts && material.pawns() == 0 { 3 } else { 4 } / 2, ..cost }
    }
}
