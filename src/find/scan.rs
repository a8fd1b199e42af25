//! Applies a query to the rows of a slice.

use shakmaty::Color;

use super::{Delay, Query, sieve::Sieve};
use crate::{
    Material, Result, Source, Verdict,
    atlas::{MoveCounter, Seen, Slice, Verdicts},
    machine::vectorized,
};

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

/// The lanes of each row of a block that meet every condition but that on plies, and the verdicts.
fn matches(
    seen: &Seen,
    query: &Query,
    sifted: impl Fn(Color) -> Vec<u64>,
    moves: Option<&MoveCounter>,
) -> Result<(Vec<u64>, Vec<Verdicts>)> {
    let &Seen { slice, number, block, turn, .. } = seen;
    let layout = slice.layout;
    let allowed = if query.verdicts.is_empty() { &Verdict::ALL[..] } else { &query.verdicts };
    let matching = |verdicts: Verdicts| {
        let lanes = allowed.iter().fold(0, |lanes, &verdict| lanes | verdicts.of(verdict));
        match query.delay {
            // A later clock may take away what the limit only delays.
            Some(Delay::Misleading) => lanes & verdicts.of(Verdict::Win),
            Some(Delay::Delayed) => lanes & verdicts.firm,
            None if query.plies.is_some() => lanes & (verdicts.wins | verdicts.losses),
            None => lanes,
        }
    };
    let verdicts = seen.verdicts(query.clock);
    let mut kept: Vec<_> =
        verdicts.iter().zip(sifted(turn)).map(|(&verdicts, sifted)| matching(verdicts) & sifted).collect();
    if let Some(kind) = query.zugzwang {
        let others = slice.see(number, !turn)?.verdicts(query.clock);
        for ((kept, &verdicts), (other, sifted)) in
            kept.iter_mut().zip(&verdicts).zip(others.into_iter().zip(sifted(!turn)))
        {
            *kept &= kind.lanes(verdicts, other);
            // A placement that matches with either side to move is listed once: with a side that loses, White first.
            if *kept != 0 && query.filter.turn.is_none() {
                let (loses, rival_loses) = (verdicts.of(Verdict::Loss), other.of(Verdict::Loss));
                *kept &= !(matching(other) & sifted) | (loses & turn.fold_wb(!0, !rival_loses));
            }
        }
    }
    if kept.iter().any(|&lanes| lanes != 0) {
        for (row, (kept, filtered)) in kept.iter_mut().zip(query.filter.rows(slice.zeroing, block, turn)).enumerate() {
            *kept &= filtered;
            if *kept != 0 {
                *kept &= layout.distinct(block, &layout.squares(block, row));
            }
        }
        moves.inspect(|moves| moves.keep_only_moves(number, &verdicts, &mut kept));
    }
    Ok((kept, verdicts))
}

pub(super) struct Scanner<'a> {
    query: &'a Query,
    sieves: Vec<Sieve>,
}

impl<'a> Scanner<'a> {
    pub fn new(source: &Source, material: Material, query: &'a Query) -> Result<Scanner<'a>> {
        query.filter.check(material)?;
        Ok(Scanner { query, sieves: Sieve::all(source, material, query)? })
    }

    /// Folds the matches of each block, for each side to move, into a `T`, and hands those to `take` in order.
    pub fn scan<T: Default + Send>(
        &self,
        slice: &Slice,
        add: impl Fn(&mut T, Matches) + Sync,
        mut take: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let (query, passing) =
            (self.query, self.sieves.iter().map(|sieve| sieve.passing(slice)).collect::<Result<Vec<_>>>()?);
        for turn in query.filter.turns() {
            let moves = query.only_move.map(|kind| MoveCounter::new(slice, turn, query.clock, kind)).transpose()?;
            let look = |seen: Seen| {
                let sifted = |turn| {
                    passing.iter().fold(vec![!0; slice.layout.rows()], |sifted, sets| {
                        let (mut rows, sets) =
                            (vec![0; sifted.len()], sets[turn].iter().filter_map(|blocks| blocks.get(seen.number)));
                        sets.flat_map(|set| set.iter()).for_each(|(row, lanes)| rows[row] |= lanes & sifted[row]);
                        rows
                    })
                };
                let ((kept, verdicts), mut result) = (matches(&seen, query, sifted, moves.as_ref())?, T::default());
                let mut found = |row, lanes, plies| {
                    if lanes != 0 {
                        add(&mut result, Matches { turn, block: seen.number, row, lanes, plies });
                    }
                };
                vectorized!(|_| {
                    for (row, (kept, verdicts)) in kept.iter().zip(verdicts).enumerate() {
                        found(row, kept & if seen.layers.is_empty() { !0 } else { verdicts.of(Verdict::Draw) }, 0);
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
