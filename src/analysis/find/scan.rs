//! Applies a query to the rows of a slice.

use shakmaty::{ByColor, Color};

use super::sieve::{Passing, Sieve};
use super::{Delay, Query};
use crate::chess::material::Material;
use crate::chess::rules::Verdict;
use crate::engine::atlas::{Entries, Verdicts};
use crate::engine::plan::Source;
use crate::engine::solve::{MoveCounter, Seen, Slice};
use crate::error::Result;
use crate::system::cancel::Cancel;
use crate::system::machine::vectorized;

/// Matching positions of one row that share their plies.
#[derive(Clone, Copy)]
pub(super) struct Matches {
    pub turn: Color,
    pub block: usize,
    pub row: usize,
    pub lanes: u64,
    /// 0 where the slice has no layers.
    pub plies: u32,
}

pub(super) struct Scanner<'a> {
    query: &'a Query,
    sieves: Vec<Sieve>,
    cancel: Cancel,
}

impl<'a> Scanner<'a> {
    pub fn new(source: &Source, material: Material, query: &'a Query) -> Result<Scanner<'a>> {
        query.filter.check(material)?;
        Ok(Scanner {
            query,
            sieves: Sieve::all(source, material, query)?,
            cancel: source.cancel().clone(),
        })
    }

    /// Folds the matches of each block, for each side to move, into a `T`, and hands those to `take` in order.
    pub fn scan<T: Default + Send>(
        &self,
        slice: &Slice,
        add: impl Fn(&mut T, Matches) + Sync,
        mut take: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let mut conditions = Conditions {
            query: self.query,
            passing: Vec::new(),
            move_counters: ByColor::default(),
        };
        for sieve in &self.sieves {
            conditions.passing.push(sieve.passing(slice)?);
        }

        for turn in self.query.filter.turns() {
            conditions.count_moves(slice, turn)?;
            let fold_block = |seen: Seen| {
                self.cancel.check()?;
                let verdicts = seen.verdicts(self.query.clock);
                let listed = conditions.listed(&seen, &verdicts)?;
                Ok(self.fold(&seen, &listed, &verdicts, &add))
            };
            slice.each_block(turn, fold_block, &mut take)?;
        }
        Ok(())
    }

    /// Gives the `listed` lanes of each row their plies, and folds them into a `T`.
    fn fold<T: Default>(
        &self,
        seen: &Seen,
        listed: &[u64],
        verdicts: &[Verdicts],
        add: &impl Fn(&mut T, Matches),
    ) -> T {
        let mut folded = T::default();
        let mut add_lanes = |row: usize, lanes: u64, plies: u32| {
            if lanes != 0 {
                let matches = Matches {
                    turn: seen.turn,
                    block: seen.number,
                    row,
                    lanes,
                    plies,
                };
                add(&mut folded, matches);
            }
        };

        vectorized!(|_| {
            // The layers hold the decided positions, if plies are wanted at all.
            let has_layers = !seen.layers.is_empty();
            for (row, (&lanes, verdicts)) in listed.iter().zip(verdicts).enumerate() {
                let in_no_layer = if has_layers { verdicts.of(Verdict::Draw) } else { !0 };
                add_lanes(row, lanes & in_no_layer, 0);
            }
            for (label, entries) in &seen.layers {
                let plies = label.depth.shown(seen.slice.limit);
                if self.query.plies.as_ref().is_none_or(|range| range.contains(&plies)) {
                    for (row, lanes) in entries.iter() {
                        add_lanes(row, lanes & listed[row], plies);
                    }
                }
            }
        });
        folded
    }
}

/// A query, with what it needs to know of one slice.
struct Conditions<'a> {
    query: &'a Query,
    /// One for each sieve.
    passing: Vec<Passing>,
    /// By side to move, where only moves are asked for.
    move_counters: ByColor<Option<MoveCounter<'a>>>,
}

impl<'a> Conditions<'a> {
    /// Makes ready to tell the only moves of the side to move.
    fn count_moves(&mut self, slice: &'a Slice, turn: Color) -> Result<()> {
        let Some(kind) = self.query.only_move else {
            return Ok(());
        };

        // Counting one side's moves takes gigabytes at six men, so the other's are kept only for zugzwangs.
        for side in [!turn, turn] {
            if side != turn && self.query.zugzwang.is_none() {
                self.move_counters[side] = None;
            } else if self.move_counters[side].is_none() {
                self.move_counters[side] = Some(MoveCounter::new(slice, side, self.query.clock, kind)?);
            }
        }
        Ok(())
    }

    /// The lanes of each row of a block that are listed.
    fn listed(&self, seen: &Seen, verdicts: &[Verdicts]) -> Result<Vec<u64>> {
        if self.query.zugzwang.is_none() {
            return Ok(self.met(seen, verdicts, &[]));
        }

        let other_side = seen.slice.see(seen.number, !seen.turn)?;
        let others = other_side.verdicts(self.query.clock);
        let mut kept = self.met(seen, verdicts, &others);
        if self.query.filter.turn.is_some() || is_empty(&kept) {
            return Ok(kept);
        }

        // A placement that matches with either side to move is listed once: with a side that loses, White first.
        let met_by_other_side = self.met(&other_side, &others, verdicts);
        for (row, kept) in kept.iter_mut().enumerate() {
            let mut preferred = verdicts[row].of(Verdict::Loss);
            if seen.turn.is_black() {
                preferred &= !others[row].of(Verdict::Loss);
            }
            *kept &= preferred | !met_by_other_side[row];
        }
        Ok(kept)
    }

    /// The lanes of each row of a block that meet every condition. `others` are the verdicts with the other side to move.
    fn met(&self, seen: &Seen, verdicts: &[Verdicts], others: &[Verdicts]) -> Vec<u64> {
        let query = self.query;
        let mut kept: Vec<u64> = verdicts
            .iter()
            .map(|verdicts| self.lanes_by_verdict(verdicts))
            .collect();

        if let Some(kind) = query.zugzwang {
            for (row, kept) in kept.iter_mut().enumerate() {
                *kept &= kind.lanes(verdicts[row], others[row]);
            }
        }
        if let Some(range) = &query.plies {
            let layers = seen.layers.iter();
            let in_range = layers.filter(|(label, _)| range.contains(&label.depth.shown(seen.slice.limit)));
            keep_only(&mut kept, in_range.map(|(_, entries)| entries.as_ref()));
        }
        for passing in &self.passing {
            keep_only(&mut kept, passing.in_block(seen.turn, seen.number));
        }

        // The other conditions cost more.
        if is_empty(&kept) {
            return kept;
        }
        self.keep_filtered_and_distinct(seen, &mut kept);
        if let Some(counter) = &self.move_counters[seen.turn] {
            counter.keep_only_moves(seen.number, verdicts, &mut kept);
        }
        kept
    }

    #[inline(always)]
    fn lanes_by_verdict(&self, verdicts: &Verdicts) -> u64 {
        let allowed = match &self.query.verdicts[..] {
            [] => &Verdict::ALL,
            chosen => chosen,
        };
        let mut lanes = 0;
        for &verdict in allowed {
            lanes |= verdicts.of(verdict);
        }

        // A later clock may take away what the limit only delays.
        match self.query.delay {
            Some(Delay::Misleading) => lanes & verdicts.of(Verdict::Win),
            Some(Delay::Delayed) => lanes & verdicts.firm,
            None => lanes,
        }
    }

    fn keep_filtered_and_distinct(&self, seen: &Seen, kept: &mut [u64]) {
        let layout = &seen.slice.layout;
        let filtered = self.query.filter.rows(seen.slice.zeroing, seen.block, seen.turn);
        for (row, (kept, filtered)) in kept.iter_mut().zip(filtered).enumerate() {
            *kept &= filtered;
            if *kept != 0 {
                *kept &= layout.distinct(seen.block, &layout.squares(seen.block, row));
            }
        }
    }
}

fn is_empty(rows: &[u64]) -> bool {
    rows.iter().all(|&lanes| lanes == 0)
}

/// Keeps only what is in one of these sets.
fn keep_only<'a>(kept: &mut Vec<u64>, sets: impl Iterator<Item = &'a Entries>) {
    let mut within = vec![0; kept.len()];
    for set in sets {
        for (row, lanes) in set.iter() {
            within[row] |= lanes & kept[row];
        }
    }
    *kept = within;
}
