//! Pulls a class of positions out of an endgame. Mirror images count once, and so do like pieces.
//!
//! The endgame is scanned in rows. A row is a placement of every man but one king, and its 64 lanes are the squares of
//! that king, so that one `u64` says which of 64 positions meet a condition.

mod list;
mod pick;
mod query;
mod scan;
mod sieve;
mod zugzwang;

use std::mem;

use serde::{Deserialize, Serialize};
use shakmaty::{Bitboard, Chess};

use self::scan::{Matches, Scanner};
use crate::analysis::table::Table;
use crate::chess::as_text;
use crate::chess::fen::with_clock;
use crate::chess::material::Material;
use crate::engine::plan::{Method, Source};
use crate::error::Result;

pub use crate::engine::atlas::MoveKind;
pub use list::{ListOptions, Sort};
pub(crate) use pick::{Order, Pick, pick};
pub use query::{Delay, Query};
pub use zugzwang::ZugzwangKind;

/// About so many positions are handed over at a time.
const BATCH: usize = 1 << 14;

/// A position that meets a [`Query`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Found {
    /// At the query's clock.
    #[serde(with = "as_text")]
    pub position: Chess,
    /// Its exact distance or cursed depth; 0 for a draw.
    pub plies: u32,
}

impl Query {
    /// How many positions of an endgame meet it.
    pub fn count(&self, source: &Source, material: Material) -> Result<u64> {
        let scanner = Scanner::new(source, material, self)?;
        let add = |count: &mut u64, matches: Matches| *count += u64::from(matches.lanes.count_ones());
        let mut total = 0;
        source.view(material, self.view_to_count(), &mut |slice| {
            scanner.scan(slice, add, |count| {
                total += count;
                Ok(())
            })
        })?;
        Ok(total)
    }

    /// The table `count`, of one row, for what [`count`](Query::count) gave.
    pub fn count_table(&self, source: &Source, material: Material, count: u64) -> Table {
        Table::of(&[count])
            .with("material", |_| material)
            .with("limit", |_| source.limits().to_string())
            .with("positions", |&count| count)
            .with("source", |_| source.method_of_whole(material).name())
            .with("sample", |_| false)
            .with("filter", |_| self.to_string())
            .done()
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
        source.view(material, self.view_to_list(), &mut |slice| {
            scanner.scan(slice, Vec::push, |mut of_block: Vec<Matches>| {
                of_block.sort_unstable_by_key(|matches| (matches.row, matches.plies, matches.lanes));
                for matches in of_block {
                    let block = &slice.blocks()[matches.block];
                    for lane in Bitboard(matches.lanes) {
                        let position = slice.layout.position(block, matches.row, lane, matches.turn);
                        batch.push(self.found(&position, matches.plies));
                    }
                    if batch.len() >= BATCH {
                        source.cancel().check()?;
                        take(mem::take(&mut batch))?;
                    }
                }
                Ok(())
            })
        })?;
        take(batch)
    }

    fn found(&self, position: &Chess, plies: u32) -> Found {
        Found {
            position: with_clock(position, self.clock),
            plies,
        }
    }
}
