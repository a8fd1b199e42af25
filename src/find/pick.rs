//! The first so many matches in some order. Ties, and samples, go by a seeded hash of the position.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use shakmaty::{Bitboard, Color, Square};

use super::{Found, Query, scan::Scanner};
use crate::{Material, Result, Source, atlas::Squares, error::invalid, fen::with_clock, plan::View, rules::position};

/// The most positions that can be sorted or sampled at once.
const MAX_PICKED: usize = 2_000_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    Longest,
    Shortest,
    Random,
}

pub(crate) struct Pick {
    pub query: Query,
    pub order: Order,
    /// `None` for all of them.
    pub most: Option<usize>,
    pub seed: u64,
}

#[derive(Clone, Copy)]
struct Candidate {
    key: u64,
    squares: Squares,
    lane: Square,
    turn: Color,
    plies: u32,
}

/// SplitMix64's mixing function.
#[inline(always)]
fn mix(mut x: u64) -> u64 {
    x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

/// Keeps the `most` least candidates, and lowers `bound` to the last of them.
fn prune(candidates: &mut Vec<Candidate>, most: usize, bound: &AtomicU64) {
    if candidates.len() > most {
        let (_, first_dropped, _) = candidates.select_nth_unstable_by_key(most, |candidate| candidate.key);
        bound.fetch_min(first_dropped.key, Relaxed);
        candidates.truncate(most);
    }
}

/// Makes every pick in one pass over the endgame.
pub(crate) fn pick(source: &Source, material: Material, picks: &[Pick]) -> Result<Vec<Vec<Found>>> {
    let scanners = picks.iter().map(|pick| Scanner::new(source, material, &pick.query)).collect::<Result<Vec<_>>>()?;
    let mut chosen: Vec<_> = picks.iter().map(|_| (Vec::new(), AtomicU64::new(u64::MAX))).collect();
    let mut layout = None;
    source.view(material, picks.iter().map(|pick| pick.query.view(true)).fold(View::Layers, View::max), &mut |slice| {
        layout.get_or_insert_with(|| slice.layout.clone());
        for ((pick, scanner), (best, bound)) in picks.iter().zip(&scanners).zip(&mut chosen) {
            let (most, salt) = (pick.most.unwrap_or(usize::MAX).min(MAX_PICKED + 1), mix(pick.seed.wrapping_add(1)));
            let gathered = AtomicU64::new(best.len() as u64);
            scanner.scan(slice,
                #[inline(always)]
                |found: &mut Vec<Candidate>, group| {
                    let rank = match pick.order {
                        Order::Longest => 4095u64.saturating_sub(group.plies.into()),
                        Order::Shortest => u64::from(group.plies.min(4095)),
                        Order::Random => 0,
                    };
                    let (limit, had) = (bound.load(Relaxed), found.len());
                    if rank << 52 > limit || (most > MAX_PICKED && gathered.load(Relaxed) > MAX_PICKED as u64) {
                        return;
                    }
                    let squares = slice.layout.squares(&slice.blocks()[group.block], group.row);
                    let row = squares[..slice.layout.men.len()]
                        .iter()
                        .fold(u64::from(group.turn.is_white()), |row, &square| row << 6 | square as u64);
                    for lane in Bitboard(group.lanes) {
                        let key = rank << 52 | mix((row << 6 | lane as u64) ^ salt) >> 12;
                        if key <= limit {
                            found.push(Candidate { key, squares, lane, turn: group.turn, plies: group.plies });
                        }
                    }
                    if most > MAX_PICKED {
                        gathered.fetch_add((found.len() - had) as u64, Relaxed);
                    } else if found.len() > 2 * most {
                        prune(found, most, bound);
                    }
                },
                |found| {
                    best.extend(found);
                    if best.len() > 2 * most {
                        prune(best, most, bound);
                    }
                    Ok(())
                },
            )?;
            prune(best, most, bound);
            if best.len() > MAX_PICKED {
                invalid!(
                    "more than {MAX_PICKED} positions to sort or sample; narrow the search, or ask for fewer with --top"
                );
            }
        }
        Ok(())
    })?;
    let layout = layout.expect("an endgame has a slice");
    let finish = |(pick, (mut best, _)): (&Pick, (Vec<Candidate>, _))| {
        best.sort_unstable_by_key(|candidate| candidate.key);
        let found = |candidate: Candidate| {
            let position =
                position(layout.board(&candidate.squares, candidate.lane), candidate.turn).expect("the lane is legal");
            Found { position: with_clock(&position, pick.query.clock), plies: candidate.plies }
        };
        best.into_iter().map(found).collect()
    };
    Ok(picks.iter().zip(chosen).map(finish).collect())
}
