//! How many wins a limit only delays.

use shakmaty::ByColor;

use crate::chess::filter::Filter;
use crate::chess::material::Material;
use crate::chess::symmetry::Symmetry;
use crate::engine::atlas::{Entries, Seen};
use crate::engine::delays::Delays;
use crate::engine::plan::{Source, View};
use crate::error::Result;

/// The positions with one side to move that a limit changes without drawing them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DelayCounts {
    /// Wins that take longer than with no limit.
    pub wins: u64,
    /// Losses that do.
    pub losses: u64,
    /// Wins that every move which is best with no limit throws away. They are among the delayed ones.
    pub misleading: u64,
}

/// By side to move.
pub(super) fn count(source: &Source, material: Material, filter: &Filter) -> Result<ByColor<DelayCounts>> {
    let delays = Delays::new(source, material)?;
    let mut weights = ByColor::<[u64; 3]>::default();
    if delays.are_possible() {
        source.view(material, View::Layers, &mut |slice| {
            let delayed = delays.of(slice, 0)?;
            filter.turns().try_for_each(|turn| {
                let look = |seen: Seen| {
                    let kept = filter.rows(slice.zeroing, seen.block, turn);
                    let verdicts = seen.verdicts(0);
                    let weigh = |set: &Entries, wins: bool| {
                        let of_side = |row: usize| if wins { verdicts[row].wins } else { verdicts[row].losses };
                        let lanes: Vec<_> = set
                            .iter()
                            .map(|(row, lanes)| lanes & kept[row] & of_side(row))
                            .collect();
                        slice.layout.weigh(seen.block, set.rows(), &lanes)
                    };
                    let block = &delayed[turn][seen.number];
                    Ok([
                        weigh(&block.later, true),
                        weigh(&block.later, false),
                        weigh(&block.misleading, true),
                    ])
                };
                slice.each_block(turn, look, |more| {
                    weights[turn].iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
                    Ok(())
                })
            })
        })?;
    }
    let symmetries = Symmetry::all(material.pawns() > 0).len() as u64;
    Ok(weights
        .map(|weights| weights.map(|weight| weight / symmetries))
        .map(|[wins, losses, misleading]| DelayCounts {
            wins,
            losses,
            misleading,
        }))
}
