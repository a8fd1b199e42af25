//! Pulls a class of positions out of an endgame. Mirror images count once, and so do like pieces.

mod pick;
mod query;
mod scan;
mod sieve;
mod zugzwang;

use shakmaty::{Bitboard, Chess};

use self::scan::{Matches, Scanner};
use crate::chess::fen::with_clock;
use crate::chess::material::Material;
use crate::engine::plan::{Method, Source};
use crate::error::Result;

pub use pick::Order;
pub use pick::Pick;
pub use pick::pick;
pub use query::{Delay, Query};

pub use zugzwang::Zugzwang;
pub use zugzwang::ZugzwangKind;

/// Positions handed over at a time.
pub const BATCH: usize = 1 << 14;

/// A position that meets a [`Query`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Found {
    /// At the query's clock.
    pub position: Chess,
    /// Its exact distance or cursed depth; 0 for a draw.
    pub plies: u32,
}

impl Query {
    /// How many positions of an endgame meet it.
    pub fn count(&self, source: &Source, material: Material) -> Result<u64> {
        let scanner = Scanner::new(source, material, self)?;
        let mut total = 0;
        source.view(material, self.view(false), &mut |slice| {
            let add = |count: &mut u64, group: Matches| *count += u64::from(group.lanes.count_ones());
            scanner.scan(slice, add, |count| {
                total += count;
                Ok(())
            })
        })?;
        Ok(total)
    }

    /// Hands every such position to `take`, a batch at a time and always in the same order.
    pub fn stream(
        &self,
        source: &Source,
        material: Material,
        mut take: impl FnMut(Vec<Found>) -> Result<()>,
    ) -> Result<()> {
        let scanner = Scanner::new(source, material, self)?;
        // Whoever takes the matches will judge them, and cannot wait for the end of this very tracing.
        if source.method_of_whole(material) == Method::Solver {
            source.solve([material])?;
        }
        let mut batch = Vec::new();
        source.view(material, self.view(true), &mut |slice| {
            scanner.scan(slice, Vec::push, |mut groups| {
                groups.sort_unstable_by_key(|group| (group.row, group.plies, group.lanes));
                for group in groups {
                    for lane in Bitboard(group.lanes) {
                        let position = with_clock(
                            &slice
                                .layout
                                .position(&slice.blocks()[group.block], group.row, lane, group.turn),
                            self.clock,
                        );
                        batch.push(Found {
                            position,
                            plies: group.plies,
                        });
                    }
                    if batch.len() >= BATCH {
                        take(std::mem::take(&mut batch))?;
                    }
                }
                Ok(())
            })
        })?;
        take(batch)
    }
}
