//! What solving an endgame takes, estimated from its men and its published statistics. The factors are fitted to runs.

use super::{UNASKED_MEN, View};
use crate::chess::material::Material;
use crate::engine::atlas::Layout;
use crate::engine::solve::{Done, winners_of};
use crate::syzygy::published::Published;

#[derive(Debug, Clone, Copy)]
pub struct Cost {
    /// Of one core.
    pub milliseconds: u64,
    /// Bytes at the peak, with room to spare.
    pub memory: u64,
    pub disk: u64,
    /// The share of the time that goes to finding layers, and how widely those are spread.
    layers_share: f64,
    spread: f64,
}

/// What the program takes before it solves anything.
pub(super) const BASE_MEMORY: u64 = 40 << 20;

impl Cost {
    pub fn of(material: Material) -> Cost {
        let (rows, slice) = Layout::size(material);
        let listed = Layout::listed_size(material) as f64;
        let winners = winners_of(material).len() as f64;
        let pawns = material.pawns();
        let is_large = material.men() > UNASKED_MEN;
        let sides = if material == material.swapped() { 2.0 } else { 1.0 };
        let [wins, losses] =
            Published::of(material).map_or([0.0; 2], |known| known.spread.map(|spread| spread / sides));
        // Five men stay mostly in the processor's cache.
        let nanoseconds_a_row = match is_large {
            true => [winners * if pawns > 0 { 80.0 } else { 38.0 }, 74.0 * (wins + losses)],
            false => [winners * (30.0 + 20.0 * pawns as f64), 20.0 * (wins + losses)],
        };
        let all: f64 = nanoseconds_a_row.iter().sum();
        let memory = match (is_large, pawns) {
            (false, 0) => 130 * rows,
            (false, _) => 130 * slice.max(1 << 20).min(rows) + 12 * rows,
            (true, 0) => 800_000_000 + 24 * rows + 20 * listed as u64,
            // The most is held while an endgame without pawns is read, to see what promotions lead to.
            (true, 1) => 6_500_000_000,
            (true, _) => 5_000_000_000,
        };
        Cost {
            milliseconds: 1 + (listed * all / 1e6) as u64,
            memory,
            disk: 1000 + (listed * (0.1 * winners + 3.0 * wins)) as u64,
            layers_share: nanoseconds_a_row[1] / all,
            spread: (wins + losses).max(0.01),
        }
    }

    /// The same for finding what each position needs, which traces it many times over.
    pub(super) fn of_needs(material: Material) -> Cost {
        let cost = Cost::of(material);
        let memory = if material.men() > UNASKED_MEN {
            cost.memory + 3_000_000_000
        } else {
            3 * cost.memory
        };
        Cost {
            milliseconds: 15 * cost.milliseconds,
            memory,
            disk: 3 * cost.disk,
            layers_share: 0.0,
            ..cost
        }
    }

    /// The same for a view in which each slice is also looked at under other limits.
    pub(super) fn of_contrast(material: Material) -> Cost {
        let cost = Cost::of_view(material, View::Layers);
        Cost {
            memory: if material.men() > UNASKED_MEN {
                cost.memory + 2_000_000_000
            } else {
                2 * cost.memory
            },
            ..cost
        }
    }

    /// The share of the time that this part of the work takes.
    pub(super) fn share_of(self, done: Done) -> f64 {
        match done {
            Done::Share(share) => share * (1.0 - self.layers_share),
            Done::Spread(spread) => spread / self.spread * self.layers_share,
        }
    }

    /// The memory of a process that does nothing else.
    pub fn peak(self) -> u64 {
        self.memory + BASE_MEMORY
    }

    /// The same where both sides' winning is held at once, to be looked at or set against files.
    pub fn of_view(material: Material, view: View) -> Cost {
        let cost = Cost::of(material);
        let memory = match view {
            _ if material.men() > UNASKED_MEN => cost.memory + 1_000_000_000,
            View::Verdicts if material.pawns() == 0 => cost.memory * 3 / 2,
            _ => cost.memory * 2,
        };
        Cost { memory, ..cost }
    }
}
