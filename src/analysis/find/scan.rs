//! Applies a query to the rows of a slice.

use shakmaty::{ByColor, Color};

use super::sieve::Sieve;
use super::{Delay, Query};
use crate::chess::material::Material;
use crate::chess::rules::Verdict;
use crate::engine::atlas::{Entries, MoveCounter, Seen, Slice, Verdicts};
use crate::engine::plan::Source;
use crate::error::Result;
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
}

/// A query, with what it needs to know of one slice.
struct Conditions<'a> {
    query: &'a Query,
    /// What passes each sieve.
    passing: Vec<ByColor<Vec<Vec<Entries>>>>,
    moves: ByColor<Option<MoveCounter<'a>>>,
}

/// Keeps only what is in one of these sets.
fn narrow<'a>(kept: &mut Vec<u64>, sets: impl Iterator<Item = &'a Entries>) {
    let mut within = vec![0; kept.len()];
    sets.for_each(|set| set.iter().for_each(|(row, lanes)| within[row] |= lanes & kept[row]));
    *kept = within;
}

impl Conditions<'_> {
    /// The lanes of each row of a block that meet them all. `others` are the verdicts with the other side to move.
    fn met(&self, seen: &Seen, verdicts: &[Verdicts], others: &[Verdicts]) -> Vec<u64> {
        let &Seen {
            slice,
            number,
            block,
            turn,
            ..
        } = seen;
        let query = self.query;
        let allowed = if query.verdicts.is_empty() {
            &Verdict::ALL[..]
        } else {
            &query.verdicts
        };
        let matching = |verdicts: &Verdicts| {
            let lanes = allowed.iter().fold(0, |lanes, &verdict| lanes | verdicts.of(verdict));
            // A later clock may take away what the limit only delays.
            match query.delay {
                Some(Delay::Misleading) => lanes & verdicts.of(Verdict::Win),
                Some(Delay::Delayed) => lanes & verdicts.firm,
                None => lanes,
            }
        };
        let mut kept: Vec<_> = verdicts.iter().map(matching).collect();
        if let Some(kind) = query.zugzwang {
            kept.iter_mut()
                .zip(verdicts.iter().zip(others))
                .for_each(|(kept, (&own, &other))| *kept &= kind.lanes(own, other));
        }
        if let Some(range) = &query.plies {
            let layers = seen
                .layers
                .iter()
                .filter(|(label, _)| range.contains(&label.depth.shown(slice.limit)));
            narrow(&mut kept, layers.map(|(_, found)| &**found));
        }
        self.passing
            .iter()
            .for_each(|sets| narrow(&mut kept, sets[turn].iter().filter_map(|blocks| blocks.get(number))));
        if kept.iter().any(|&lanes| lanes != 0) {
            for (row, (kept, filtered)) in kept
                .iter_mut()
                .zip(query.filter.rows(slice.zeroing, block, turn))
                .enumerate()
            {
                *kept &= filtered;
                if *kept != 0 {
                    *kept &= slice.layout.distinct(block, &slice.layout.squares(block, row));
                }
            }
            self.moves[turn]
                .as_ref()
                .inspect(|moves| moves.keep_only_moves(number, verdicts, &mut kept));
        }
        kept
    }

    /// The lanes of each row of a block that are listed, and its verdicts.
    fn listed(&self, seen: &Seen) -> Result<(Vec<u64>, Vec<Verdicts>)> {
        let verdicts = seen.verdicts(self.query.clock);
        if self.query.zugzwang.is_none() {
            return Ok((self.met(seen, &verdicts, &[]), verdicts));
        }
        let rival = seen.slice.see(seen.number, !seen.turn)?;
        let others = rival.verdicts(self.query.clock);
        let mut kept = self.met(seen, &verdicts, &others);
        // A placement that matches with either side to move is listed once: with a side that loses, White first.
        if self.query.filter.turn.is_none() && kept.iter().any(|&lanes| lanes != 0) {
            for (row, also) in self.met(&rival, &others, &verdicts).into_iter().enumerate() {
                kept[row] &=
                    !also | (verdicts[row].of(Verdict::Loss) & seen.turn.fold_wb(!0, !others[row].of(Verdict::Loss)));
            }
        }
        Ok((kept, verdicts))
    }
}

impl<'a> Scanner<'a> {
    pub fn new(source: &Source, material: Material, query: &'a Query) -> Result<Scanner<'a>> {
        query.filter.check(material)?;
        Ok(Scanner {
            query,
            sieves: Sieve::all(source, material, query)?,
        })
    }

    /// Folds the matches of each block, for each side to move, into a `T`, and hands those to `take` in order.
    pub fn scan<T: Default + Send>(
        &self,
        slice: &Slice,
        add: impl Fn(&mut T, Matches) + Sync,
        mut take: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let query = self.query;
        let passing = self
            .sieves
            .iter()
            .map(|sieve| sieve.passing(slice))
            .collect::<Result<_>>()?;
        let mut conditions = Conditions {
            query,
            passing,
            moves: ByColor::default(),
        };
        for turn in query.filter.turns() {
            // Counting one side's moves takes gigabytes at six men, so the other's are kept only for zugzwangs.
            for side in [!turn, turn] {
                let kind = query.only_move.filter(|_| side == turn || query.zugzwang.is_some());
                let earlier = conditions.moves[side].take().filter(|_| kind.is_some());
                conditions.moves[side] = earlier
                    .map(Ok)
                    .or_else(|| kind.map(|kind| MoveCounter::new(slice, side, query.clock, kind)))
                    .transpose()?;
            }
            let look = |seen: Seen| {
                let (kept, verdicts) = conditions.listed(&seen)?;
                let mut result = T::default();
                let mut found = |row, lanes, plies| {
                    if lanes != 0 {
                        add(
                            &mut result,
                            Matches {
                                turn,
                                block: seen.number,
                                row,
                                lanes,
                                plies,
                            },
                        );
                    }
                };
                vectorized!(|_| {
                    for (row, (kept, verdicts)) in kept.iter().zip(verdicts).enumerate() {
                        found(
                            row,
                            kept & if seen.layers.is_empty() {
                                !0
                            } else {
                                verdicts.of(Verdict::Draw)
                            },
                            0,
                        );
                    }
                    for (label, entries) in &seen.layers {
                        let plies = label.depth.shown(slice.limit);
                        if query.plies.as_ref().is_none_or(|range| range.contains(&plies)) {
                            for (row, lanes) in entries.iter() {
                                found(row, lanes & kept[row], plies);
                            }
                        }
                    }
                });
                Ok(result)
            };
            slice.each_block(turn, look, &mut take)?;
        }
        Ok(())
    }
}
