//! What solving an endgame takes, estimated from its men and its published statistics.
//!
//! The factors are fitted to the runs in docs/performance.md. `pace` carries the times over to another machine.

use super::UNASKED_MEN;
use crate::chess::material::Material;
use crate::engine::atlas::{Layout, Size};
use crate::engine::solve::{Done, winners_of};
use crate::syzygy::published::Published;

const GIGABYTE: u64 = 1_000_000_000;
/// What the program takes before it solves anything.
pub(super) const BASE_MEMORY: u64 = 40 << 20;

/// How much of an endgame an analysis needs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum View {
    /// The verdicts at clock 0.
    Verdicts,
    /// Every position's depth too.
    Layers,
    /// And how many moves keep each verdict.
    Moves,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Cost {
    /// Of one core.
    pub milliseconds: u64,
    /// Bytes at the peak, with room to spare.
    pub memory: u64,
    /// The bytes that stay in the store, and those that are needed only during the work.
    pub disk: u64,
    pub temporary_disk: u64,
    /// The share of the time that goes to finding layers, and how widely those are spread.
    layers_share: f64,
    spread: f64,
}

/// Five men stay mostly in the processor's cache, and fit the memory whole.
fn is_large(material: Material) -> bool {
    material.men() > UNASKED_MEN
}

fn memory_to_solve(material: Material) -> u64 {
    let Size { rows, rows_of_a_slice } = Layout::size(material);
    match (is_large(material), material.pawns()) {
        (false, 0) => 130 * rows,
        (false, _) => 130 * rows_of_a_slice.max(1 << 20).min(rows) + 12 * rows,
        (true, 0) => 800_000_000 + 24 * rows + 20 * Layout::listed_size(material),
        // The most is held while an endgame without pawns is read, to see what promotions lead to.
        (true, 1) => 6_500_000_000,
        (true, _) => 5 * GIGABYTE,
    }
}

/// A drawn position is looked at again at every ply, and a long endgame has many plies.
fn slowness_of_six_men(material: Material, published: Published) -> f64 {
    let all: u64 = published.counts.iter().flatten().sum();
    let draws: u64 = published.counts.iter().map(|[_, _, draws, _, _]| draws).sum();
    let drawn_share = draws as f64 / all as f64;
    let for_draws = match material.pawns() {
        0 => 1.0 + 0.55 * drawn_share,
        _ => 0.75 + 0.85 * drawn_share,
    };
    for_draws + f64::from(published.longest_phase) / 550.0
}

impl Cost {
    pub fn of(material: Material) -> Cost {
        let rows = Layout::listed_size(material) as f64;
        let winners = winners_of(material).len() as f64;
        let pawns = material.pawns() as f64;
        // Of like sides only White's winning is traced.
        let traced_share = if material == material.swapped() { 0.5 } else { 1.0 };
        let published = Published::of(material);
        let spread_of_wins = published.map_or(0.0, |known| traced_share * known.spread_of_wins);
        let spread = spread_of_wins + published.map_or(0.0, |known| traced_share * known.spread_of_losses);

        // In nanoseconds a row: what every position takes, and what the layers do.
        let (for_positions, for_layers) = match (is_large(material), material.pawns()) {
            (false, _) => (winners * (28.0 + 19.0 * pawns), 19.0 * spread),
            (true, 0) => (winners * 38.0, 74.0 * spread),
            (true, _) => (winners * 80.0, 74.0 * spread),
        };
        let for_all = for_positions + for_layers;
        let slowness = match published {
            Some(published) if is_large(material) => slowness_of_six_men(material, published),
            _ => 1.0,
        };
        let disk = 1000 + (rows * (0.11 * winners + 3.3 * spread_of_wins)) as u64;
        // Layers that do not fit the memory wait in a file, a slice at a time.
        let spills = is_large(material) && material.pawns() == 0;
        Cost {
            milliseconds: 1 + (slowness * rows * for_all / 1e6) as u64,
            memory: memory_to_solve(material),
            disk,
            temporary_disk: if spills { 3 * disk } else { 0 },
            layers_share: for_layers / for_all,
            spread: spread.max(0.01),
        }
    }

    /// The same for finding what each position needs, which traces it many times over.
    pub(super) fn of_needs(material: Material) -> Cost {
        let mut cost = Cost::of(material);
        cost.milliseconds *= 15;
        cost.memory += if is_large(material) {
            3 * GIGABYTE
        } else {
            2 * cost.memory
        };
        cost.disk *= 4;
        cost.layers_share = 0.0;
        cost
    }

    /// The same where both sides' winning is held at once, to be looked at or set against files.
    pub fn of_view(material: Material, view: View) -> Cost {
        let mut cost = Cost::of(material);
        cost.memory += match view {
            _ if is_large(material) => GIGABYTE,
            View::Verdicts if material.pawns() == 0 => cost.memory / 2,
            _ => cost.memory,
        };
        cost
    }

    /// The same for a view in which each slice is also looked at under other limits.
    pub(super) fn of_contrast(material: Material) -> Cost {
        let mut cost = Cost::of_view(material, View::Layers);
        cost.memory += if is_large(material) { 2 * GIGABYTE } else { cost.memory };
        cost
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
}
