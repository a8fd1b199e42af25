//! How many wins a limit only delays.

use serde::{Deserialize, Serialize};
use shakmaty::ByColor;

use crate::chess::filter::Filter;
use crate::chess::material::Material;
use crate::chess::symmetry::Symmetry;
use crate::engine::atlas::{Entries, Verdicts};
use crate::engine::delays::{Delayed, Delays};
use crate::engine::plan::{Source, View};
use crate::engine::solve::Seen;
use crate::error::Result;

/// The positions with one side to move that a limit changes without drawing them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DelayCounts {
    /// Wins that take longer than with no limit.
    pub wins: u64,
    /// Losses that do.
    pub losses: u64,
    /// Wins that every move which is best with no limit throws away. They are among the delayed ones.
    pub misleading: u64,
}

impl DelayCounts {
    fn add(&mut self, more: DelayCounts) {
        self.wins += more.wins;
        self.losses += more.losses;
        self.misleading += more.misleading;
    }
}

/// By side to move.
pub(super) fn count(source: &Source, material: Material, filter: &Filter) -> Result<ByColor<DelayCounts>> {
    let delays = Delays::new(source, material)?;
    let mut weights = ByColor::<DelayCounts>::default();
    if delays.are_possible() {
        source.view(material, View::Layers, &mut |slice| {
            let delayed = delays.of(slice, 0)?;
            for turn in filter.turns() {
                let look = |seen: Seen| {
                    let kept = filter.rows(slice.zeroing, seen.block, turn);
                    Ok(weigh_block(&seen, &delayed[turn][seen.number], &kept))
                };
                slice.each_block(turn, look, |of_block| {
                    weights[turn].add(of_block);
                    Ok(())
                })?;
            }
            Ok(())
        })?;
    }
    let symmetries = Symmetry::all(material.pawns() > 0).len() as u64;
    Ok(weights.map(|weights| DelayCounts {
        wins: weights.wins / symmetries,
        losses: weights.losses / symmetries,
        misleading: weights.misleading / symmetries,
    }))
}

/// The weights of a block's delayed positions, among the `kept` lanes of each row.
fn weigh_block(seen: &Seen, delayed: &Delayed, kept: &[u64]) -> DelayCounts {
    let verdicts = seen.verdicts(0);
    let weigh = |set: &Entries, of_verdict: fn(&Verdicts) -> u64| {
        let counted = set
            .iter()
            .map(|(row, lanes)| lanes & kept[row] & of_verdict(&verdicts[row]));
        seen.slice
            .layout
            .weigh(seen.block, set.rows(), &counted.collect::<Vec<_>>())
    };
    DelayCounts {
        wins: weigh(&delayed.later, |row| row.wins),
        losses: weigh(&delayed.later, |row| row.losses),
        misleading: weigh(&delayed.misleading, |row| row.wins),
    }
}
