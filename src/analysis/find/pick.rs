//! The first so many matches in some order. Ties, and samples, go by a seeded hash of the position.

use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use shakmaty::{Bitboard, Color, Square};

use super::scan::Scanner;
use super::{Found, Query};
use crate::chess::fen::with_clock;
use crate::chess::material::Material;
use crate::chess::rules::position;
use crate::engine::atlas::Squares;
use crate::engine::plan::{Source, View};
use crate::error::{Result, invalid};

/// The most positions that can be sorted or sampled at once.
const MAX_PICKED: usize = 2_000_000;
/// Candidates that a thread gathers before it hands them in.
const HANDFUL: usize = 1 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Longest,
    Shortest,
    Random,
}

pub struct Pick {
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

/// The `most` least candidates, gathered from all threads.
struct Shortlist {
    most: usize,
    candidates: Mutex<Vec<Candidate>>,
    /// No greater key can still be among them.
    bound: AtomicU64,
}

impl Shortlist {
    fn new(most: Option<usize>) -> Shortlist {
        Shortlist {
            most: most.unwrap_or(usize::MAX),
            candidates: Mutex::default(),
            bound: u64::MAX.into(),
        }
    }

    fn take_in(&self, more: &mut Vec<Candidate>) {
        let mut candidates = self.candidates.lock().expect("no holder panics");
        candidates.append(more);
        if self.most.min(candidates.len()) > MAX_PICKED {
            // `check` will refuse, so the rest need not be looked at.
            self.bound.store(0, Relaxed);
        } else if candidates.len() > self.most.saturating_mul(2) {
            let (_, first_dropped, _) = candidates.select_nth_unstable_by_key(self.most, |candidate| candidate.key);
            self.bound.fetch_min(first_dropped.key, Relaxed);
            candidates.truncate(self.most);
        }
    }

    fn check(&self) -> Result<()> {
        if self.most.min(self.candidates.lock().expect("no holder panics").len()) > MAX_PICKED {
            invalid!(
                "more than {MAX_PICKED} positions to sort or sample; narrow the search, or ask for fewer with --top"
            );
        }
        Ok(())
    }

    fn sorted(self) -> Vec<Candidate> {
        let mut candidates = self.candidates.into_inner().expect("no holder panics");
        candidates.sort_unstable_by_key(|candidate| candidate.key);
        candidates.truncate(self.most);
        candidates
    }
}

/// Makes every pick in one pass over the endgame.
pub fn pick(source: &Source, material: Material, picks: &[Pick]) -> Result<Vec<Vec<Found>>> {
    let scanners = picks
        .iter()
        .map(|pick| Scanner::new(source, material, &pick.query))
        .collect::<Result<Vec<_>>>()?;
    let chosen: Vec<_> = picks.iter().map(|pick| Shortlist::new(pick.most)).collect();
    let mut layout = None;
    let view = picks
        .iter()
        .map(|pick| pick.query.view(true))
        .fold(View::Layers, View::max);
    source.view(material, view, &mut |slice| {
        layout.get_or_insert_with(|| slice.layout.clone());
        for ((pick, scanner), best) in picks.iter().zip(&scanners).zip(&chosen) {
            let salt = mix(pick.seed.wrapping_add(1));
            scanner.scan(
                slice,
                #[inline(always)]
                |found: &mut Vec<Candidate>, group| {
                    let rank = match pick.order {
                        Order::Longest => 4095u64.saturating_sub(group.plies.into()),
                        Order::Shortest => u64::from(group.plies.min(4095)),
                        Order::Random => 0,
                    };
                    let limit = best.bound.load(Relaxed);
                    if rank << 52 > limit {
                        return;
                    }
                    let squares = slice.layout.squares(&slice.blocks()[group.block], group.row);
                    let row = squares[..slice.layout.men.len()]
                        .iter()
                        .fold(u64::from(group.turn.is_white()), |row, &square| {
                            row << 6 | square as u64
                        });
                    for lane in Bitboard(group.lanes) {
                        let key = rank << 52 | mix((row << 6 | lane as u64) ^ salt) >> 12;
                        if key <= limit {
                            found.push(Candidate {
                                key,
                                squares,
                                lane,
                                turn: group.turn,
                                plies: group.plies,
                            });
                        }
                    }
                    if found.len() >= HANDFUL {
                        best.take_in(found);
                    }
                },
                |mut found| {
                    best.take_in(&mut found);
                    best.check()
                },
            )?;
        }
        Ok(())
    })?;
    let layout = layout.expect("an endgame has a slice");
    let finish = |(pick, best): (&Pick, Shortlist)| {
        let found = |candidate: Candidate| {
            let position =
                position(layout.board(&candidate.squares, candidate.lane), candidate.turn).expect("the lane is legal");
            Found {
                position: with_clock(&position, pick.query.clock),
                plies: candidate.plies,
            }
        };
        best.sorted().into_iter().map(found).collect()
    };
    Ok(picks.iter().zip(chosen).map(finish).collect())
}
