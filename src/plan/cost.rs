//! What solving an endgame takes, estimated from its men and its published statistics. The factors are fitted to runs.

use super::View;
use crate::{
    Material,
    atlas::Layout,
    published::Published,
    solve::{Done, winners_of},
};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Cost {
    /// Of one core.
    pub milliseconds: u64,
    /// Bytes at the peak, with room to spare.
    pub memory: u64,
    pub disk: u64,
    /// The share of the time that goes to the positions that take more than a ply, and how many they are.
    slow_share: f64,
    slow: u64,
}

/// What the program takes before it solves anything.
pub(super) const BASE_MEMORY: u64 = 40 << 20;

impl Cost {
    pub fn of(material: Material) -> Cost {
        let ((rows, slice), repeats) = (Layout::size(material), Layout::repeats(material));
        let halves = 1 + u64::from(material == material.swapped());
        let (slow, entropy) =
            Published::of(material).map_or((0, 0), |known| (known.slow / halves, known.entropy / halves));
        let traced = rows * winners_of(material).len() as u64;
        let nanoseconds = [traced * (40 + 25 * material.pawns() as u64), slow / repeats * 60];
        let (at_once, waiting) = if material.pawns() == 0 { (slice, 0) } else { (slice.max(1 << 20).min(rows), rows) };
        Cost {
            milliseconds: 1 + nanoseconds.iter().sum::<u64>() / 1_000_000,
            memory: (130 * at_once + 12 * waiting).min(6_000_000_000),
            disk: traced + 2 * entropy / repeats,
            slow_share: nanoseconds[1] as f64 / nanoseconds.iter().sum::<u64>() as f64,
            slow: slow.max(1),
        }
    }

    /// The share of the time that this part of the work takes.
    pub(super) fn share_of(self, done: Done) -> f64 {
        match done {
            Done::Share(share) => share * (1.0 - self.slow_share),
            Done::Slow(positions) => positions as f64 / self.slow as f64 * self.slow_share,
        }
    }

    /// The memory of a process that does nothing else.
    pub fn peak(self) -> u64 {
        self.memory + BASE_MEMORY
    }

    /// The same where both sides' winning is held at once, to be looked at or set against files.
    pub(super) fn of_view(material: Material, view: View) -> Cost {
        let cost = Cost::of(material);
        let memory = cost.memory * if view == View::Verdicts && material.pawns() == 0 { 3 } else { 4 } / 2;
        Cost { memory: memory.min(7_500_000_000), ..cost }
    }
}
