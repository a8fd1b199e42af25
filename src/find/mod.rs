//! Pulls a class of positions out of an endgame. Mirror images count once, and so do like pieces.

mod pick;
mod scan;

use std::{fmt, ops::RangeInclusive};

pub(crate) use pick::{Order, Pick, pick};
use shakmaty::{Bitboard, Chess};

use self::scan::{Group, scan};
use crate::{Filter, Material, Method, Result, Source, Verdict, fen::with_clock, plan::View};

/// Positions handed over at a time.
pub(crate) const BATCH: usize = 1 << 14;

/// Which positions to find.
#[derive(Debug, Clone, Default)]
pub(crate) struct Query {
    pub filter: Filter,
    /// At `clock`; empty for any.
    pub verdicts: Vec<Verdict>,
    pub clock: u32,
    /// The distance or cursed depth. A draw has none.
    pub plies: Option<RangeInclusive<u32>>,
    pub zugzwang: bool,
    pub only_move: bool,
}

impl Query {
    /// How much of the endgame it takes to tell the matches, and to list them with their plies.
    fn view(&self, lists: bool) -> View {
        match () {
            () if self.only_move => View::Moves,
            () if lists || self.clock > 0 || self.plies.is_some() => View::Layers,
            () => View::Verdicts,
        }
    }
}

/// The conditions in words.
impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts =
            vec![format!("clock {}", self.clock), self.filter.to_string(), crate::error::list(&self.verdicts)];
        parts.extend(self.plies.iter().map(|range| match range.end() {
            &u32::MAX => format!("{} plies or more", range.start()),
            most => format!("{} to {most} plies", range.start()),
        }));
        parts.extend(
            [(self.zugzwang, "reciprocal zugzwang"), (self.only_move, "only move")]
                .into_iter()
                .filter(|(asked, _)| *asked)
                .map(|(_, name)| name.into()),
        );
        parts.retain(|part| !part.is_empty());
        f.write_str(&parts.join("; "))
    }
}

pub(crate) struct Found {
    /// At the query's clock.
    pub position: Chess,
    pub plies: u32,
}

pub(crate) fn count(source: &Source, material: Material, query: &Query) -> Result<u64> {
    query.filter.check(material)?;
    let mut total = 0;
    source.view(material, query.view(false), &mut |slice| {
        let add = |count: &mut u64, group: Group| *count += u64::from(group.lanes.count_ones());
        scan(slice, query, add, |count| {
            total += count;
            Ok(())
        })
    })?;
    Ok(total)
}

/// Hands over every match in the atlas's order, a batch at a time.
pub(crate) fn stream(
    source: &Source,
    material: Material,
    query: &Query,
    take: &mut dyn FnMut(Vec<Found>) -> Result<()>,
) -> Result<()> {
    query.filter.check(material)?;
    // Whoever takes the matches will judge them, and cannot wait for the end of this very tracing.
    if source.method_of_whole(material) == Method::Solver {
        source.solve([material])?;
    }
    let mut batch = Vec::new();
    source.view(material, query.view(true), &mut |slice| {
        scan(slice, query, Vec::push, |mut groups| {
            groups.sort_unstable_by_key(|group| (group.row, group.plies, group.lanes));
            for group in groups {
                for lane in Bitboard(group.lanes) {
                    let position = with_clock(
                        &slice.layout.position(&slice.blocks()[group.block], group.row, lane, group.turn),
                        query.clock,
                    );
                    batch.push(Found { position, plies: group.plies });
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
